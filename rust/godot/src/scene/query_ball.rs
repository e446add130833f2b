//! The sphere or circle with which the engine is asked what is near a point.

use super::shapes::Shapes;
use crate::ffi::cached_name;
use godot::prelude::*;

/// A ball and its radius. The ball is kept between queries, because a new resource makes every tile
/// layer look for edits.
#[derive(Default)]
pub struct QueryBall(Option<(Gd<Resource>, f32)>);

impl QueryBall {
    /// Gives the ball a radius in the world's units, and returns its shape.
    pub fn with_radius<D: Shapes>(&mut self, radius: f32) -> Rid {
        let (shape, current) = self.0.get_or_insert_with(|| (D::ball(), 0.0));
        if std::mem::replace(current, radius) != radius {
            shape.set(cached_name!(c"radius"), &radius.to_variant());
        }
        shape.get_rid()
    }
}
