//! State that the nodes of one physics world share, and that lasts while any of them holds it.

use godot::prelude::*;
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::{Rc, Weak};

type Entry = (Rid, TypeId, Weak<dyn Any>);

thread_local! {
    static SHARED: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
}

/// The world's `T`, if some node holds one.
pub fn existing<T: Any>(space: Rid) -> Option<Rc<T>> {
    SHARED.with_borrow(|shared| {
        let mut own =
            shared.iter().filter(|entry| (entry.0, entry.1) == (space, TypeId::of::<T>()));
        own.find_map(|entry| entry.2.upgrade()?.downcast().ok())
    })
}

/// The world's `T`, made if need be.
pub fn per_world<T: Any>(space: Rid, make: impl FnOnce(&Weak<T>) -> T) -> Rc<T> {
    existing(space).unwrap_or_else(|| {
        let made = Rc::new_cyclic(make);
        SHARED.with_borrow_mut(|shared| {
            shared.retain(|entry| entry.2.strong_count() > 0);
            shared.push((space, TypeId::of::<T>(), Rc::<T>::downgrade(&made)));
        });
        made
    })
}
