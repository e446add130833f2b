//! Reads the volumes that dim sight.

use super::root::WorldDimension;
use super::space::{Handle, Space};
use crate::class::{Row, RowKey, id_of, node_from};
use crate::scene::{ResourceWatch, placed_shapes};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::collision::{Collider, Owner, Shape};
use prowl_core::glam::Affine3A;
use prowl_core::perception::sight::Concealment;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

pub struct ConcealmentSettings {
    pub density: f64,
}

impl Default for ConcealmentSettings {
    fn default() -> Self {
        Self { density: 1.0 }
    }
}

struct KnownShape {
    id: NodeId,
    solid: Option<(Arc<Shape>, Affine3A)>,
    _watch: ResourceWatch,
}

#[derive(Default)]
pub struct ConcealmentNode<D: WorldDimension> {
    pub settings: ConcealmentSettings,
    pub handle: Option<Handle<D, RowKey>>,
    shapes: Vec<KnownShape>,
    shape_changed: Rc<Cell<bool>>,
}

impl<D: WorldDimension> Space<D> {
    /// As they are now.
    pub fn read_concealments(&self) -> Vec<Concealment> {
        let (keys, mut rows) = (self.concealments.borrow(), D::world().concealments.rows_mut());
        let read =
            |&key| rows.get_mut(key).and_then(|Row { state, node, .. }| state.read(node.id()));
        keys.iter().filter_map(read).collect()
    }
}

impl<D: WorldDimension> ConcealmentNode<D> {
    pub fn read(&mut self, node: NodeId) -> Option<Concealment> {
        let Self { settings, shapes, shape_changed, .. } = self;
        let placed = placed_shapes::<D>(&node_from(node)?);
        if shape_changed.take()
            || placed.iter().map(|(shape, _)| id_of(shape)).ne(shapes.iter().map(|known| known.id))
        {
            let know = |(shape, _): &(Gd<Resource>, Affine3A)| {
                let changed = shape_changed.clone();
                KnownShape {
                    id: id_of(shape),
                    solid: D::solid(shape),
                    _watch: ResourceWatch::new(shape, move || changed.set(true)),
                }
            };
            *shapes = placed.iter().map(know).collect();
        }
        let solids = shapes.iter().zip(&placed).filter_map(|(known, (_, placement))| {
            known.solid.clone().map(|(shape, local)| (shape, *placement * D::unsquash() * local))
        });
        let owner = Owner {
            lineage: Arc::default(),
            handle: 0,
            layers: 1,
            is_ground: false,
            fixture: None,
        };
        let shapes =
            Collider::of_body(&owner, Affine3A::IDENTITY, &solids.collect::<Vec<_>>()).collect();
        Some(Concealment { shapes, density: settings.density as f32 })
    }
}
