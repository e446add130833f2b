//! Tells when a resource has changed, by its `changed` signal and by an audit.
//!
//! Godot withholds that signal while a loader thread reloads a resource in place. So each watched
//! resource is also compared, in turn, with a fingerprint of itself.

use super::fingerprint::Fingerprint;
use crate::class::{id_of, node_from};
use crate::ffi::Subscription;
use godot::prelude::*;
use prowl_core::base::{NodeId, RoundRobin};
use prowl_core::collision::upkeep::AUDIT_PERIOD;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// The seconds in which every resource is compared once. The rest of the audit period is left for
/// acting on a change.
const ROUND_SECONDS: f64 = AUDIT_PERIOD / 2.0;

struct WatchedResource {
    resource: NodeId,
    on_change: Box<dyn Fn()>,
    fingerprint: RefCell<Fingerprint>,
    /// Whether the resource's signal has reported a change that the fingerprint does not have yet.
    is_announced: Cell<bool>,
}

#[derive(Default)]
struct ResourceAudit {
    /// Every watch, keyed by the address of its `WatchedResource`.
    watches: RoundRobin<*const WatchedResource, Weak<WatchedResource>>,
    /// The resources whose signal has come since the last tick.
    announced: Vec<Weak<WatchedResource>>,
    /// The fraction of a comparison that earlier ticks have left over.
    credit: f64,
    is_all_due: bool,
}

thread_local! {
    static AUDIT: RefCell<ResourceAudit> = RefCell::default();
}

/// Watches one resource, and calls a handler on the main thread after each change until it is
/// dropped.
pub struct ResourceWatch {
    watched: Rc<WatchedResource>,
    _subscription: Subscription,
}

impl ResourceWatch {
    pub fn new<T: Inherits<Resource>>(resource: &Gd<T>, on_change: impl Fn() + 'static) -> Self {
        let resource = &resource.clone().upcast::<Resource>();
        let watched = Rc::new(WatchedResource {
            resource: id_of(resource),
            on_change: Box::new(on_change),
            fingerprint: RefCell::new(Fingerprint::of(resource)),
            is_announced: Cell::new(false),
        });
        AUDIT.with_borrow_mut(|audit| {
            audit.watches.insert(Rc::as_ptr(&watched), Rc::downgrade(&watched))
        });
        let told = watched.clone();
        let _subscription = Subscription::new(resource, "changed", move |_| told.announce());
        Self { watched, _subscription }
    }

    /// Makes `slot` watch `resource`, or nothing for `None`. If the slot already watches that
    /// resource, its watch is kept.
    pub fn follow<T: Inherits<Resource>>(
        slot: &mut Option<Self>,
        resource: Option<Gd<T>>,
        on_change: impl Fn() + 'static,
    ) {
        let resource = resource.map(Gd::upcast::<Resource>);
        if slot.as_ref().map(|watch| watch.watched.resource) != resource.as_ref().map(id_of) {
            *slot = resource.map(|resource| Self::new(&resource, on_change));
        }
    }

    /// Makes the next tick compare every resource.
    pub fn audit_all_soon() {
        AUDIT.with_borrow_mut(|audit| audit.is_all_due = true);
    }

    /// Compares the resources that are due. It runs handlers, so nothing may be borrowed.
    pub fn audit(delta: f64) {
        let announced = AUDIT.with_borrow_mut(|audit| std::mem::take(&mut audit.announced));
        for watched in announced.iter().filter_map(Weak::upgrade) {
            watched.is_announced.set(false);
            watched.renew_fingerprint();
        }
        for watched in AUDIT.with_borrow_mut(|audit| audit.take_due(delta)) {
            if watched.renew_fingerprint() {
                (watched.on_change)();
            }
        }
    }
}

impl Drop for ResourceWatch {
    fn drop(&mut self) {
        // When the thread ends, the audit may be dropped before its last watches.
        _ = AUDIT.try_with(|audit| audit.borrow_mut().watches.remove(Rc::as_ptr(&self.watched)));
    }
}

impl WatchedResource {
    fn announce(self: &Rc<Self>) {
        if !self.is_announced.replace(true) {
            AUDIT.with_borrow_mut(|audit| audit.announced.push(Rc::downgrade(self)));
        }
        (self.on_change)();
    }

    /// Takes the fingerprint again, and returns whether it differs from the last.
    fn renew_fingerprint(&self) -> bool {
        node_from::<Resource>(self.resource)
            .is_some_and(|resource| self.fingerprint.borrow_mut().renew(&resource))
    }
}

impl ResourceAudit {
    /// Returns the resources whose turn it is to be compared in a tick of `delta` seconds.
    fn take_due(&mut self, delta: f64) -> Vec<Rc<WatchedResource>> {
        let count = self.watches.len();
        self.credit += count as f64 * delta / ROUND_SECONDS;
        let is_all_due = std::mem::take(&mut self.is_all_due);
        let turns = if is_all_due { count } else { self.credit as usize };
        self.credit = self.credit.fract();
        let mut due = Vec::new();
        self.watches.take_turns(turns, |_, watched| due.extend(watched.upgrade()));
        due
    }
}
