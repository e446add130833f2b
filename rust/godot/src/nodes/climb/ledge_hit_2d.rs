//! Declares `LedgeHit2D`, the result of a 2D ledge probe.

use crate::class::node_from;
use crate::scene::side_probes::from_upright;
use crate::scene::{Geometry, TwoD, Units};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::collision::Ledge;
use prowl_core::glam::Vec3;

/// A ledge that a `LedgeDetector2D` found.
///
/// Positions are global, as they were at the time of the probe.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct LedgeHit2D {
    /// The point where the forward ray hit the wall.
    #[var(no_set)]
    #[init(val = Vector2::INF)]
    wall_position: Vector2,
    /// The wall's normal at `wall_position`.
    #[var(no_set)]
    wall_normal: Vector2,
    /// The nearest probed point of the top, past any rim.
    #[var(no_set)]
    #[init(val = Vector2::INF)]
    top_position: Vector2,
    /// The top's normal.
    #[var(no_set)]
    top_normal: Vector2,
    /// The point where the hands go: on the wall's face, at the top's height.
    #[var(no_set)]
    #[init(val = Vector2::INF)]
    edge_position: Vector2,
    /// The height of the top above the detector, in pixels.
    #[var(no_set)]
    height: f64,
    /// The transform of a character that stands on the top: its feet are at the origin, and it is
    /// mirrored if the wall is to the left.
    #[var(no_set)]
    stand_transform: Transform2D,
    /// Whether the character can stand on the top. It is false for a top that is too thin, which
    /// only `allow_vault` accepts.
    #[var(no_set)]
    can_stand: bool,
    /// The body, the `TileMapLayer` or the `TileMap` that the top belongs to, or null once that is freed.
    #[var(no_set, get = get_collider)]
    collider: PhantomVar<Option<Gd<Node2D>>>,
    collider_id: Option<NodeId>,
}

#[godot_api]
impl LedgeHit2D {
    #[func]
    fn get_collider(&self) -> Option<Gd<Node2D>> {
        node_from(self.collider_id?)
    }

    pub(super) fn from_ledge(ledge: &Ledge) -> Gd<Self> {
        let place = |point: Vec3| TwoD::to_engine(from_upright(point));
        let direction = |way: Vec3| place(way).normalized_or_zero();
        Gd::from_object(Self {
            wall_position: place(ledge.wall_position),
            wall_normal: direction(ledge.wall_normal),
            top_position: place(ledge.top_position),
            top_normal: direction(ledge.top_normal),
            edge_position: place(ledge.edge_position),
            height: TwoD::in_units(ledge.height).into(),
            stand_transform: Transform2D::from_cols(
                direction(ledge.inward),
                Vector2::DOWN,
                place(ledge.stand_position),
            ),
            can_stand: ledge.can_stand,
            collider: PhantomVar::default(),
            collider_id: Some(ledge.collider),
        })
    }
}
