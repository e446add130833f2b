//! Keeps the editor's warning sign true. Most causes lie in other nodes, which give no notice.

use crate::bridge::{Phase, Task, TaskHandle};
use crate::class::{Behaviour, Instance, Shared};
use godot::prelude::*;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// Seconds between two looks.
pub(super) const WATCH_INTERVAL: f64 = 0.5;

pub(super) struct WarningWatch<B: Behaviour> {
    node: Weak<Instance<B>>,
    shown: RefCell<PackedStringArray>,
    wait: Cell<f64>,
    _task: TaskHandle,
}

impl<B: Behaviour> WarningWatch<B> {
    pub fn start(node: &Shared<B>) -> Rc<Self> {
        Rc::new_cyclic(|watch| Self {
            node: Rc::downgrade(node),
            shown: RefCell::default(),
            wait: Cell::new(0.0),
            _task: TaskHandle::new::<Self>(Phase::Drawing, watch.clone()),
        })
    }
}

impl<B: Behaviour> Task for WarningWatch<B> {
    fn tick(self: Rc<Self>, delta: f64) {
        if let Some(node) =
            self.node.upgrade().filter(|_| self.wait.replace(self.wait.get() - delta) <= 0.0)
        {
            self.wait.set(WATCH_INTERVAL);
            let warnings = node.setup_warnings();
            if self.shown.replace(warnings.clone()) != warnings {
                node.node.clone().upcast_mut::<Node>().update_configuration_warnings();
            }
        }
    }
}
