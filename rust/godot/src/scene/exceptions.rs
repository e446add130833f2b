//! The collision exceptions that Prowl adds to a body.

use super::Dimension;
use crate::class::{instance_id, node_from};
use godot::prelude::*;
use prowl_core::base::NodeId;
use std::marker::PhantomData;

/// The exceptions end when this is dropped. Those that the game has added itself are left alone.
pub(super) struct Exceptions<D: Dimension> {
    body: NodeId,
    added: Vec<(NodeId, Rid)>,
    dimension: PhantomData<D>,
}

impl<D: Dimension> Exceptions<D> {
    pub fn of(body: NodeId) -> Self {
        Self { body, added: Vec::new(), dimension: PhantomData }
    }

    /// Makes these the bodies that pass through.
    pub fn set(&mut self, others: &[NodeId]) {
        self.retain(|other| others.contains(&other));
        let is_added = |other: &NodeId| self.added.iter().any(|(added, _)| added == other);
        if others.iter().all(is_added) {
            return;
        }
        let Some((body, collider)) = node_from(self.body).zip(node_from(self.body)) else { return };
        let before = D::exceptions(&body);
        for &other in others.iter().filter(|other| !before.contains(other)) {
            if let Some(rid) = node_from(other).map(|other| D::rid_of(&other)) {
                D::set_exception(D::rid_of(&collider), rid, true);
                self.added.push((other, rid));
            }
        }
    }

    /// The engine prints an error when it lists an exception whose body has been freed.
    pub fn forget_freed(&mut self) {
        self.retain(|other| instance_id(other).lookup_validity());
    }

    fn retain(&mut self, is_kept: impl Fn(NodeId) -> bool) {
        for (_, other) in self.added.extract_if(.., |&mut (other, _)| !is_kept(other)) {
            if let Some(own) = node_from(self.body) {
                D::set_exception(D::rid_of(&own), other, false);
            }
        }
    }
}

impl<D: Dimension> Drop for Exceptions<D> {
    fn drop(&mut self) {
        self.retain(|_| false);
    }
}
