//! Runs all Prowl nodes from one signal, before any script's `_physics_process`.

use super::Subscription;
use godot::prelude::*;
use slab::Slab;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// In the order they run.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Mirror,
    Maps,
    Sight,
    Alert,
    Squads,
    Tactics,
    Agents,
    Drawing,
}

const PHASES: usize = Phase::Drawing as usize + 1;

pub trait Ticked {
    fn tick(self: Rc<Self>, delta: f64);
}

thread_local! {
    static ROSTERS: RefCell<[Slab<Weak<dyn Ticked>>; PHASES]> = RefCell::default();
    static TREE_CHANGES: Cell<u64> = const { Cell::new(0) };
    static MOMENT: Cell<u64> = const { Cell::new(0) };
    static CLOCK: RefCell<Option<[Subscription; 2]>> = const { RefCell::new(None) };
}

/// A place in every tick, until it is dropped.
pub struct Enrolment {
    phase: Phase,
    slot: usize,
}

impl Enrolment {
    pub fn new<T: Ticked + 'static>(phase: Phase, member: Weak<T>) -> Self {
        let slot = ROSTERS.with_borrow_mut(|rosters| rosters[phase as usize].insert(member));
        Self { phase, slot }
    }

    /// Makes or ends the enrolment in `held`, so that it exists exactly when `wanted`.
    pub fn keep<T: Ticked + 'static>(
        held: &mut Option<Self>,
        wanted: bool,
        phase: Phase,
        member: &Rc<T>,
    ) {
        if wanted != held.is_some() {
            *held = wanted.then(|| Self::new(phase, Rc::downgrade(member)));
        }
    }
}

impl Drop for Enrolment {
    fn drop(&mut self) {
        ROSTERS.with_borrow_mut(|rosters| rosters[self.phase as usize].try_remove(self.slot));
    }
}

/// Starts ticking, if it has not yet. `node` is in the tree.
pub fn start(node: &Node) {
    CLOCK.with_borrow_mut(|clock| {
        clock.get_or_insert_with(|| {
            crate::monitors::add();
            let tree = node.get_tree();
            let root = tree.get_root().expect("a tree with a node in it has a root");
            [
                Subscription::new(&tree, "physics_frame", move |_| {
                    crate::monitors::measure_tick(|| tick(root.get_physics_process_delta_time()))
                }),
                Subscription::new(&tree, "tree_changed", |_| {
                    TREE_CHANGES.set(TREE_CHANGES.get() + 1)
                }),
            ]
        });
    });
}

/// Changes whenever a script may have run, so that what was read from the scene can be kept till then.
pub fn moment() -> u64 {
    MOMENT.get()
}

/// Changes whenever a node enters, leaves or moves in the tree.
pub fn tree_revision() -> u64 {
    TREE_CHANGES.get()
}

pub fn note_script_ran() {
    MOMENT.set(MOMENT.get() + 1);
}

pub fn shut_down() {
    if CLOCK.take().is_some() {
        crate::monitors::remove();
    }
}

/// Goes by index, because a signal handler can enrol and remove members meanwhile.
fn tick(delta: f64) {
    /// How many members ahead of the one that runs are being loaded into the cache.
    const LOOKAHEAD: usize = 4;
    note_script_ran();
    for phase in 0..PHASES {
        let last =
            ROSTERS.with_borrow(|rosters| rosters[phase].iter().next_back().map(|(slot, _)| slot));
        for slot in 0..last.map_or(0, |last| last + 1) {
            let member = ROSTERS.with_borrow(|rosters| {
                rosters[phase]
                    .get(slot + LOOKAHEAD)
                    .inspect(|ahead| super::prefetch(ahead.as_ptr().cast::<u8>(), 448));
                rosters[phase].get(slot)?.upgrade()
            });
            if let Some(member) = member {
                member.tick(delta);
            }
        }
    }
}
