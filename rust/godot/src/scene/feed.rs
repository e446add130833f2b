//! Publish and subscribe: events that each of several readers takes in its own time.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// The events that have been published since this reader was last emptied.
pub type Reader<T> = Rc<RefCell<Vec<T>>>;

pub struct Feed<T>(RefCell<Vec<Weak<RefCell<Vec<T>>>>>);

impl<T> Default for Feed<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> Feed<T> {
    pub fn reader(&self) -> Reader<T> {
        let reader = Reader::default();
        let mut readers = self.0.borrow_mut();
        readers.retain(|reader| reader.strong_count() > 0);
        readers.push(Rc::downgrade(&reader));
        reader
    }

    pub fn has_readers(&self) -> bool {
        self.0.borrow().iter().any(|reader| reader.strong_count() > 0)
    }

    pub fn publish(&self, event: T) {
        self.0
            .borrow()
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(|reader| reader.borrow_mut().push(event.clone()));
    }
}
