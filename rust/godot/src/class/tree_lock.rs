//! Keeps scripts from running while the engine has part of the scene tree locked.
//!
//! Godot locks a parent while a child enters or leaves the tree, and while a pause passes down it. A
//! handler that frees a child of a locked node corrupts the heap. So whatever may run a script waits:
//! until the removal is complete if a node is leaving, and otherwise until the next tick.

use super::identity::ancestors;
use crate::ffi::Subscription;
use godot::prelude::*;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

/// A branch that is being taken out of the tree.
struct Removal {
    /// The index in `TreeLock::postponed` of the first job that this removal has caused.
    first_job: usize,
    /// To `tree_exited` of the highest node that is known to be leaving.
    subscription: Subscription,
}

struct TreeLock {
    /// How many of the engine's notifications are being handled, one inside another.
    notifications: Cell<usize>,
    removal: RefCell<Option<Removal>>,
    postponed: RefCell<Vec<Box<dyn FnOnce()>>>,
}

// A thread-local with a destructor would keep the library from being unloaded.
thread_local!(static LOCK: ManuallyDrop<TreeLock> = const {
    ManuallyDrop::new(TreeLock {
        notifications: Cell::new(0),
        removal: RefCell::new(None),
        postponed: RefCell::new(Vec::new()),
    })
});

/// Whether it is unsafe to run a script now.
pub fn is_locked() -> bool {
    LOCK.with(|lock| lock.notifications.get() > 0 || lock.removal.borrow().is_some())
}

/// Runs `work` with the tree counted as locked.
pub fn hold(work: impl FnOnce()) {
    struct Release;
    impl Drop for Release {
        fn drop(&mut self) {
            LOCK.with(|lock| lock.notifications.update(|count| count - 1));
        }
    }
    LOCK.with(|lock| lock.notifications.update(|count| count + 1));
    let _even_on_a_panic = Release;
    work();
}

/// Runs `job` now if the tree is not locked, and otherwise as soon as that is safe.
pub fn when_unlocked(job: impl FnOnce() + 'static) {
    if !is_locked() {
        job();
    } else if godot::init::is_main_thread() {
        // On any other thread a node is out of the tree, and its job comes up again when it enters.
        LOCK.with(|lock| lock.postponed.borrow_mut().push(Box::new(job)));
    }
}

/// Counts the tree as locked until the branch that `node` is leaving with has been removed.
pub fn begin_removal(node: &Gd<Node>) {
    LOCK.with(|lock| {
        lock.removal.borrow_mut().get_or_insert_with(|| Removal {
            first_job: lock.postponed.borrow().len(),
            subscription: await_exit(node),
        });
    });
}

/// `tree_exited` comes to children before parents. Only when it comes to the top of the branch has the
/// engine unlocked everything, and it has not yet freed anything.
fn await_exit(node: &Gd<Node>) -> Subscription {
    let leaving = node.clone();
    Subscription::new(node, "tree_exited", move |_| {
        let Some(mut removal) = LOCK.with(|lock| lock.removal.take()) else { return };
        if let Some(top) = ancestors(&leaving).last() {
            removal.subscription = await_exit(&top);
            LOCK.with(|lock| lock.removal.replace(Some(removal)));
        } else if !is_locked() {
            run_jobs_from(removal.first_job);
        }
    })
}

/// Runs all that is still postponed. A tick starts with it, when the tree is never locked.
pub fn run_postponed() {
    // A node whose signals are blocked leaves without `tree_exited`.
    LOCK.with(|lock| lock.removal.take());
    run_jobs_from(0);
}

fn run_jobs_from(first: usize) {
    let jobs = LOCK.with(|lock| lock.postponed.borrow_mut().split_off(first));
    jobs.into_iter().for_each(|job| job());
}

/// Drops all that is postponed, before the library is unloaded.
pub fn shut_down() {
    LOCK.with(|lock| (lock.removal.take(), lock.postponed.take()));
}
