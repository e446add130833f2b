//! Work that a single node does in each tick, outside core's passes.

use crate::class::global;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Probes run with the senses.
    Probes,
    /// Drawing runs after everything has moved.
    Drawing,
}

pub trait Task {
    fn tick(self: Rc<Self>, delta: f64);
}

/// A phase, and a number that rises with each new task.
type Turn = (Phase, u64);

global!(pub(super) fn tasks() -> Tasks);

#[derive(Default)]
pub(super) struct Tasks {
    turns: RefCell<BTreeMap<Turn, Weak<dyn Task>>>,
    count: Cell<u64>,
}

impl Tasks {
    /// Runs a phase's tasks, oldest first. A signal's handler can add and remove tasks meanwhile.
    pub(super) fn run(&self, phase: Phase, delta: f64) {
        let turns = Vec::from_iter(
            self.turns.borrow().range((phase, 0)..=(phase, u64::MAX)).map(|(&turn, _)| turn),
        );
        for turn in turns {
            let task = self.turns.borrow().get(&turn).and_then(Weak::upgrade);
            if let Some(task) = task {
                task.tick(delta);
            }
        }
    }
}

/// Keeps a task running until it is dropped.
pub struct TaskHandle(&'static Tasks, Turn);

impl TaskHandle {
    pub fn new<T: Task + 'static>(phase: Phase, task: Weak<T>) -> Self {
        let tasks = tasks();
        let turn = (phase, tasks.count.replace(tasks.count.get() + 1));
        tasks.turns.borrow_mut().insert(turn, task);
        Self(tasks, turn)
    }

    /// Makes or drops the handle in `held`, so that it exists exactly when `wanted`.
    pub fn keep<T: Task + 'static>(
        held: &mut Option<Self>,
        wanted: bool,
        phase: Phase,
        task: &Rc<T>,
    ) {
        if wanted != held.is_some() {
            *held = wanted.then(|| Self::new(phase, Rc::downgrade(task)));
        }
    }
}

impl Drop for TaskHandle {
    fn drop(&mut self) {
        self.0.turns.borrow_mut().remove(&self.1);
    }
}
