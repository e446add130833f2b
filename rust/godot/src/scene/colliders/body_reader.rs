//! Defines `BodyReader`, through which the body tracker reads the bodies of 2D or 3D.

use super::inbox::SceneChanges;
use super::store::{CachedBody, ColliderStore};
use crate::scene::{Geometry, Queries};
use godot::prelude::*;
use prowl_core::glam::Affine3A;

/// A collider that is a node.
pub struct NodeBody<R: BodyReader> {
    pub node: Gd<<R::Dimension as Geometry>::Spatial>,
    pub cached: CachedBody,
    pub source: R::BodySource,
}

/// Reads the body nodes of one dimension. The tracker decides when.
pub trait BodyReader: Sized + 'static {
    type Dimension: Queries;
    /// What the reader keeps about each body.
    type BodySource;
    /// The shapes that have been read, which bodies share.
    type Shapes;

    /// Whether bodies are given watchers, which report their moves. Without watchers, a body that has
    /// moved once is polled in every tick from then on.
    const HAS_WATCHERS: bool;
    /// How many of the bodies without a watcher are checked for a move in one tick.
    const MOVE_CHECKS_PER_TICK: usize;

    /// How many of `count` bodies are audited in a tick of `delta` seconds.
    fn audits_per_tick(count: usize, delta: f64) -> usize;

    /// Records a node that has entered or left the tree, if it can affect a collider. This runs for
    /// every spatial node, so it has to be cheap.
    fn note_node(
        changes: &mut SceneChanges,
        node: &Gd<<Self::Dimension as Geometry>::Spatial>,
        is_added: bool,
    );

    /// Returns the body that a node is, or is a part of, without reading its shapes.
    fn body_of(
        &mut self,
        node: Gd<<Self::Dimension as Geometry>::Spatial>,
        store: &ColliderStore<Self::Shapes>,
    ) -> Option<NodeBody<Self>>;

    /// Reads everything about a body into the store. Returns whether the body has to be polled.
    fn read(&mut self, body: &mut NodeBody<Self>, store: &mut ColliderStore<Self::Shapes>) -> bool;

    /// Returns true if a check that is quicker than `read` shows that there is nothing new to read.
    fn looks_unchanged(&self, _body: &NodeBody<Self>, _: &ColliderStore<Self::Shapes>) -> bool {
        false
    }

    /// Releases all that the reader holds for a body. The tracker erases the body's own colliders.
    fn release(&mut self, body: NodeBody<Self>, store: &mut ColliderStore<Self::Shapes>);

    /// Returns the global transform at which a body collides now.
    fn placement(body: &NodeBody<Self>) -> Affine3A;

    /// Whether a body's node is no longer where the collision cache has the body.
    fn has_moved(body: &NodeBody<Self>) -> bool;

    /// Whether a body has anything in the collision cache that has to follow its moves.
    fn needs_following(&self, body: &NodeBody<Self>) -> bool;

    /// Moves whatever else belongs to a body, after a poll has moved its own colliders.
    fn follow_move(&mut self, _body: &NodeBody<Self>, _: &mut ColliderStore<Self::Shapes>) {}

    /// Switches a body's watcher on or off.
    fn set_listening(_body: &mut NodeBody<Self>, _is_listening: bool) {}

    /// Whether a body gets its new shape only some time after an edit, and has to be audited until then.
    fn is_rebuilt_late(_body: &NodeBody<Self>) -> bool {
        false
    }

    /// Whether the fallback for moving bodies may leave a body out of the collision cache.
    fn can_withdraw(_body: &NodeBody<Self>) -> bool {
        true
    }
}
