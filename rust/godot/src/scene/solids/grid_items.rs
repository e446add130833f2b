//! Reads and caches the collision shapes of the items in a GridMap's library.

use super::shape_cache::SolidStore;
use crate::scene::colliders::{LocalShape, are_same};
use crate::scene::{Geometry, ResourceWatch, ThreeD};
use godot::classes::{MeshLibrary, Shape3D};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap};
use prowl_core::collision::transformed;
use std::cell::Cell;
use std::rc::Rc;

#[derive(Default)]
pub struct GridItems {
    shapes: OrderedMap<i32, Vec<LocalShape>>,
    /// How far the shapes reach from the middle of a cell, along any axis.
    pub reach: f32,
    rids: Vec<Rid>,
    is_stale: Rc<Cell<bool>>,
    watch: Option<ResourceWatch>,
}

impl GridItems {
    pub fn is_stale(&self) -> bool {
        self.is_stale.get()
    }

    pub fn shapes_of(&self, item: i32) -> &[LocalShape] {
        self.shapes.get(&item).map_or(&[], Vec::as_slice)
    }

    /// Reads the library, and returns whether any item's shapes have changed.
    pub fn read(
        &mut self,
        library: &Gd<MeshLibrary>,
        user: NodeId,
        store: &mut SolidStore,
    ) -> bool {
        let is_stale = self.is_stale.clone();
        ResourceWatch::follow(&mut self.watch, Some(library.clone()), move || is_stale.set(true));
        self.is_stale.set(false);
        let mut rids = Vec::new();
        let mut shapes_of = |item: i32| -> Vec<LocalShape> {
            let listed: Vec<Variant> = library.get_item_shapes(item).iter_shared().collect();
            let read = |[shape, local]: &[Variant; 2]| {
                let shape = shape.try_to::<Gd<Shape3D>>().ok()?;
                rids.push(shape.get_rid());
                let local = ThreeD::transform_to_core(local.try_to().ok()?);
                Some((store.shapes.of_resource(&shape.upcast(), user)?, local))
            };
            listed.as_chunks().0.iter().filter_map(read).collect()
        };
        let listed = library.get_item_list();
        let latest = listed.as_slice().iter().map(|&item| (item, shapes_of(item))).collect();
        let old = std::mem::replace(&mut self.shapes, latest);
        rids.sort_unstable();
        for rid in std::mem::replace(&mut self.rids, rids) {
            if self.rids.binary_search(&rid).is_err() {
                store.shapes.release(rid, user);
            }
        }
        let reach = |(shape, local): &LocalShape| {
            let bounds = transformed(&shape.bounds()?, local);
            Some(bounds.mins.abs().max(bounds.maxs.abs()).max_element())
        };
        self.reach = self.shapes.values().flatten().filter_map(reach).fold(0.0, f32::max);
        old.len() != self.shapes.len()
            || old.iter().any(|(&item, shapes)| !are_same(shapes, self.shapes_of(item)))
    }

    pub fn release(self, user: NodeId, store: &mut SolidStore) {
        self.rids.into_iter().for_each(|rid| store.shapes.release(rid, user));
    }
}
