//! A signal connection that ends when it is dropped.

use godot::prelude::*;

pub struct Subscription {
    source: InstanceId,
    signal: &'static str,
    callable: Callable,
}

impl Subscription {
    pub fn new<T: Inherits<Object>>(
        source: &Gd<T>,
        signal: &'static str,
        handler: impl Fn(&[&Variant]) + 'static,
    ) -> Self {
        let callable = Callable::from_fn("Prowl", move |arguments| handler(arguments));
        // The bindings' own `connect` keeps a list in the editor, and warns about it on exit.
        source.clone().upcast::<Object>().call("connect", vslice![signal, callable]);
        Self { source: source.instance_id(), signal, callable }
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
