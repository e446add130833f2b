//! Reads the volumes that dim sight.

use crate::bridge::space::Space;
use crate::class::{Row, id_of, node_from, table};
use crate::scene::{Dimension, ResourceWatch, placed_shapes};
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

struct VolumeShape {
    id: NodeId,
    solid: Option<(Arc<Shape>, Affine3A)>,
    _watch: ResourceWatch,
}

#[derive(Default)]
pub struct ConcealmentNode<D: Dimension> {
    pub settings: ConcealmentSettings,
    pub space: Option<Rc<Space<D>>>,
    shapes: Vec<VolumeShape>,
    shape_changed: Rc<Cell<bool>>,
}

table!(ConcealmentNode<D: Dimension>);

/// The volumes of one world, as they are now.
pub(super) fn read_concealments<D: Dimension>(world: Rid) -> Vec<Concealment> {
    let mut rows = ConcealmentNode::<D>::all().rows_mut();
    let is_here = |row: &&mut Row<ConcealmentNode<D>>| {
        row.state.space.as_ref().is_some_and(|space| space.rid == world)
    };
    rows.values_mut().filter(is_here).filter_map(|row| row.state.read(row.node.id())).collect()
}

impl<D: Dimension> ConcealmentNode<D> {
    pub fn read(&mut self, node: NodeId) -> Option<Concealment> {
        let Self { settings, shapes, shape_changed, .. } = self;
        let placed = placed_shapes::<D>(&node_from(node)?);
        if shape_changed.take()
            || placed.iter().map(|(shape, _)| id_of(shape)).ne(shapes.iter().map(|known| known.id))
        {
            let know = |(shape, _): &(Gd<Resource>, Affine3A)| {
                let changed = shape_changed.clone();
                VolumeShape {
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
            area_layers: 0,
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
