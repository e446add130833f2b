//! Declares `LedgeHit`, the result of a 3D ledge probe.

use crate::class::node_from;
use crate::scene::{Geometry, ThreeD};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::collision::Ledge;

/// A ledge that a `LedgeDetector` found: everything an animation needs to line up with it.
///
/// Positions are global, as they were at the time of the probe.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct LedgeHit {
    /// The point where the forward ray hit the wall.
    #[var(no_set)]
    #[init(val = Vector3::INF)]
    wall_position: Vector3,
    /// The wall's normal at `wall_position`.
    #[var(no_set)]
    wall_normal: Vector3,
    /// The nearest probed point of the top, past any rim.
    #[var(no_set)]
    #[init(val = Vector3::INF)]
    top_position: Vector3,
    /// The top's normal.
    #[var(no_set)]
    top_normal: Vector3,
    /// The point where the hands go: on the wall's face, at the top's height.
    #[var(no_set)]
    #[init(val = Vector3::INF)]
    edge_position: Vector3,
    /// The height of the top above the detector.
    #[var(no_set)]
    height: f64,
    /// The transform of a character that stands on the top: its feet are at the origin, and -Z
    /// points straight into the wall.
    #[var(no_set)]
    stand_transform: Transform3D,
    /// Whether the character can stand on the top. It is false for a top that is too thin, which
    /// only `allow_vault` accepts.
    #[var(no_set)]
    can_stand: bool,
    /// The body that the top belongs to, or null once that is freed.
    #[var(no_set, get = get_collider)]
    collider: PhantomVar<Option<Gd<Node3D>>>,
    collider_id: Option<NodeId>,
}

#[godot_api]
impl LedgeHit {
    #[func]
    fn get_collider(&self) -> Option<Gd<Node3D>> {
        node_from(self.collider_id?)
    }

    pub(super) fn from_ledge(ledge: &Ledge) -> Gd<Self> {
        let vector = ThreeD::to_engine;
        Gd::from_object(Self {
            wall_position: vector(ledge.wall_position),
            wall_normal: vector(ledge.wall_normal),
            top_position: vector(ledge.top_position),
            top_normal: vector(ledge.top_normal),
            edge_position: vector(ledge.edge_position),
            height: ledge.height.into(),
            stand_transform: ThreeD::facing(ledge.stand_position, ledge.inward),
            can_stand: ledge.can_stand,
            collider: PhantomVar::default(),
            collider_id: Some(ledge.collider),
        })
    }
}
