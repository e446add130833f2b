//! Finds the Prowl nodes of one class that are children of a node, without walking its children.

use super::{Behaviour, Instance, Shared};
use prowl_core::NodeId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::{Rc, Weak};

/// A parent can have several, if only while a new one replaces an old one.
#[derive(Default)]
pub struct ByParent<B: Behaviour>(FxHashMap<NodeId, SmallVec<[Weak<Instance<B>>; 1]>>);

impl<B: Behaviour> ByParent<B> {
    pub fn reparent(&mut self, child: &Shared<B>, from: Option<NodeId>, to: Option<NodeId>) {
        if from == to {
            return;
        }
        if let Some((parent, siblings)) = from.and_then(|id| Some((id, self.0.get_mut(&id)?))) {
            siblings.retain(|other| other.as_ptr() != Rc::as_ptr(child));
            if siblings.is_empty() {
                self.0.remove(&parent);
            }
        }
        to.into_iter().for_each(|id| self.0.entry(id).or_default().push(Rc::downgrade(child)));
    }

    /// The newest first.
    pub fn children_of(&self, parent: NodeId) -> impl Iterator<Item = Shared<B>> {
        self.0.get(&parent).into_iter().flatten().rev().filter_map(Weak::upgrade)
    }
}
