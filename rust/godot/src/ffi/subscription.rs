//! Connects a handler to a signal until the connection is dropped. The handler always runs on the
//! main thread.

use super::callable_for_any_thread;
use godot::prelude::*;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};

struct Handler<F: ?Sized>(F);
type WeakHandler = Weak<Handler<dyn Fn(&[&Variant])>>;

// SAFETY: a handler is called only on the main thread. Other threads hold it weakly and never
// upgrade, so it is dropped by the subscription's owner or at the end of such a call.
unsafe impl<F: ?Sized> Send for Handler<F> {}
// SAFETY: other threads never call or read a handler.
unsafe impl<F: ?Sized> Sync for Handler<F> {}

pub struct Subscription {
    source: InstanceId,
    signal: &'static str,
    callable: Callable,
    _handler: Arc<dyn std::any::Any>,
}

/// The handlers of signals that came from other threads. A deferred call would not do: a loader thread
/// has a message queue of its own, and runs such a call itself.
static POSTPONED: Mutex<Vec<WeakHandler>> = Mutex::new(Vec::new());

/// Calls a handler, or postpones it if this is not the main thread, as when a worker resizes a
/// shape. A postponed signal arrives in the next tick, without its arguments.
fn deliver(handler: &WeakHandler, arguments: &[&Variant]) {
    if godot::init::is_main_thread() {
        if let Some(handler) = handler.upgrade() {
            handler.0(arguments);
        }
    } else {
        POSTPONED.lock().push(handler.clone());
    }
}

impl Subscription {
    pub fn new<T: Inherits<Object>>(
        source: &Gd<T>,
        signal: &'static str,
        handler: impl Fn(&[&Variant]) + 'static,
    ) -> Self {
        let handler = Arc::new(Handler(handler));
        let weak = Arc::downgrade(&handler) as WeakHandler;
        let callable = callable_for_any_thread("Prowl", move |arguments| deliver(&weak, arguments));
        // The bindings' own `connect` keeps a list in the editor, and warns about it on exit.
        source.clone().upcast::<Object>().call("connect", vslice![signal, callable]);
        Self { source: source.instance_id(), signal, callable, _handler: handler }
    }

    /// Delivers the signals that other threads have emitted. Call it on the main thread, with nothing borrowed.
    pub fn deliver_postponed() {
        let postponed = std::mem::take(&mut *POSTPONED.lock());
        postponed.iter().for_each(|handler| deliver(handler, &[]));
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if let Ok(mut source) = Gd::<Object>::try_from_instance_id(self.source)
            && source.is_connected(self.signal, &self.callable)
        {
            source.disconnect(self.signal, &self.callable);
        }
    }
}
