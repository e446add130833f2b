use crate::class::node_from;
use crate::scene::side_probes::laid_down;
use crate::scene::{Geometry, TwoD};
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
    /// Where the forward ray met the wall.
    #[var(no_set)]
    #[init(val = Vector2::INF)]
    wall_position: Vector2,
    /// The wall's normal there.
    #[var(no_set)]
    wall_normal: Vector2,
    /// The nearest probed point of the top, past any rim.
    #[var(no_set)]
    #[init(val = Vector2::INF)]
    top_position: Vector2,
    /// The top's normal.
    #[var(no_set)]
    top_normal: Vector2,
    /// Where the hands go: the wall's face at the top's height.
    #[var(no_set)]
    #[init(val = Vector2::INF)]
    edge_position: Vector2,
    /// Of the top, in pixels above the detector.
    #[var(no_set)]
    height: f64,
    /// Feet on the top, mirrored if the wall is to the left.
    #[var(no_set)]
    stand_transform: Transform2D,
    /// False for a top that is too thin to stand on, which only `allow_vault` accepts.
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
        let place = |point: Vec3| TwoD::to_engine(laid_down(point));
        let direction = |way: Vec3| place(way).normalized_or_zero();
        Gd::from_object(Self {
            wall_position: place(ledge.wall_position),
            wall_normal: direction(ledge.wall_normal),
            top_position: place(ledge.top_position),
            top_normal: direction(ledge.top_normal),
            edge_position: place(ledge.edge_position),
            height: (ledge.height * TwoD::METRE).into(),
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
