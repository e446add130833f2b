//! The bodies that have no node of their own: those of CSG shapes, GridMaps and terrain plugins.
//!
//! Nothing announces them, and reading a freed RID prints an error. So they are found by overlap
//! queries, a cell of space at a time, and read only when a query has just returned them.

use super::AUDIT_PERIOD;
use super::node_bodies::NodeBodies;
use super::store::{Mirrored, Store, placement_of};
use crate::engine::{Geometry, Overlap, Space, ThreeD, node_from};
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{BoxShape3D, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::mirror::Aabb;
use rustc_hash::FxHashMap;

/// Metres. Small enough that Godot Physics' limit of 2,048 shapes in a query is rarely met.
const CELL_SIZE: f32 = 32.0;

/// Half the side of the box that looks for a body where it was.
const PROBE_REACH: f32 = 0.05;

/// The most cells that one region is scanned in; a larger one is left to later surveys.
const MAX_CELLS: i64 = 8192;

/// The grid is set off from round coordinates, where levels put their floors.
const GRID_OFFSET: f32 = CELL_SIZE / 4.0;

type Cell = [i32; 3];

pub struct ServerBodies {
    space: Space<ThreeD>,
    bodies: FxHashMap<Rid, Mirrored>,
    /// Until when each cell counts as surveyed.
    surveyed: FxHashMap<Cell, f64>,
    invalidated: Vec<Aabb>,
    now: f64,
    round: u64,
    cell_box: Gd<BoxShape3D>,
    probe_box: Gd<BoxShape3D>,
}

impl ServerBodies {
    pub fn new(space: Space<ThreeD>) -> Self {
        let [cell_box, probe_box] = [CELL_SIZE, 2.0 * PROBE_REACH].map(|side| {
            let mut shape = BoxShape3D::new_gd();
            shape.set_size(Vector3::splat(side));
            shape
        });
        Self {
            space,
            bodies: FxHashMap::default(),
            surveyed: FxHashMap::default(),
            invalidated: Vec::new(),
            now: 0.0,
            round: 0,
            cell_box,
            probe_box,
        }
    }

    pub fn forget_surveys(&mut self) {
        self.surveyed.clear();
    }

    pub fn invalidate(&mut self, region: Aabb) {
        self.invalidated.push(region);
    }

    pub fn remove_owned_by(&mut self, node: NodeId, store: &mut Store) {
        for (_, mut body) in self.bodies.extract_if(|_, body| body.owner.id() == node) {
            store.erase(&mut body);
        }
    }

    pub fn tick(&mut self, delta: f64, store: &mut Store, nodes: &NodeBodies) {
        let period = |time: f64| (time / AUDIT_PERIOD) as u64;
        if period(self.now) != period(self.now + delta) {
            self.surveyed.retain(|_, until| *until > self.now);
        }
        self.now += delta;
        self.round += 1;
        let regions = std::mem::take(&mut self.invalidated);
        for region in &regions {
            match cells_of(region) {
                Some(cells) => cells.for_each(|cell| {
                    self.surveyed.remove(&cell);
                }),
                None => self.surveyed.clear(),
            }
        }
        regions.iter().for_each(|region| self.survey(region, store, nodes));
    }

    pub fn survey(&mut self, region: &Aabb, store: &mut Store, nodes: &NodeBodies) {
        for cell in cells_of(region).into_iter().flatten() {
            if self.surveyed.get(&cell).is_none_or(|&until| until <= self.now) && self.space.open()
            {
                // Cells first met in the same tick fall due in different ones.
                let spread = f64::from(
                    (self.surveyed.len() as u32 + self.round as u32).wrapping_mul(0x9E37_79B9),
                ) / f64::from(u32::MAX);
                self.surveyed.insert(cell, self.now + AUDIT_PERIOD * (1.0 - spread / 3.0));
                self.scan(cell, store, nodes);
            }
        }
    }

    fn scan(&mut self, cell: Cell, store: &mut Store, nodes: &NodeBodies) {
        let center = (Vec3::from(cell.map(|index| index as f32)) + 0.5) * CELL_SIZE - GRID_OFFSET;
        let region = Aabb::from_half_extents(center, Vec3::splat(CELL_SIZE / 2.0));
        let (mut known, mut expected) = (Vec::new(), false);
        for collider in store.mirror.within(&region) {
            let rid = nodes.rid_of(collider.owner.id());
            expected |= rid.is_none();
            known.extend(rid);
        }
        let mut found: Vec<Overlap> = Vec::new();
        self.space.bodies_in(
            self.cell_box.get_rid(),
            center,
            store.wanted_ground,
            &known,
            |overlap| {
                let has_own_node = node_from::<PhysicsBody3D>(overlap.collider)
                    .is_some_and(|body| body.get_rid() == overlap.rid);
                if !has_own_node
                    && nodes.rid_of(overlap.collider) != Some(overlap.rid)
                    && !found.contains(&overlap)
                {
                    found.push(overlap);
                }
            },
        );
        if expected {
            let is_missing = |&(rid, body): &(&Rid, &Mirrored)| {
                store.touches(body, &region) && found.iter().all(|overlap| overlap.rid != *rid)
            };
            let missing: Vec<Rid> =
                self.bodies.iter().filter(is_missing).map(|(&rid, _)| rid).collect();
            found.extend(missing.into_iter().filter_map(|rid| self.probe(rid, store)));
        }
        found.into_iter().for_each(|overlap| self.read(overlap, store));
    }

    /// Looks for a body where it was, and drops it if it is not there.
    fn probe(&mut self, rid: Rid, store: &mut Store) -> Option<Overlap> {
        let anchor = store.colliders(self.bodies.get(&rid)?).next()?.anchor();
        let mut found = None;
        self.space.bodies_in(
            self.probe_box.get_rid(),
            anchor,
            store.wanted_ground,
            &[],
            |overlap| {
                found = found.or((overlap.rid == rid).then_some(overlap));
            },
        );
        if found.is_none() {
            let mut body = self.bodies.remove(&rid)?;
            // It may only have moved or changed, in which case another of its cells still has it.
            let places: Vec<_> =
                store.colliders(&body).filter_map(|collider| collider.bounds()).collect();
            for cell in places.iter().filter_map(cells_of).flatten() {
                self.surveyed.remove(&cell);
            }
            self.invalidated.extend(places);
            store.erase(&mut body);
        }
        found
    }

    fn read(&mut self, Overlap { rid, collider }: Overlap, store: &mut Store) {
        let server = PhysicsServer3D::singleton();
        let is_ground =
            || matches!(server.body_get_mode(rid), BodyMode::STATIC | BodyMode::KINEMATIC);
        let body = self.bodies.entry(rid).or_insert_with(|| Mirrored::new(collider, is_ground()));
        let read_shape = |index| -> Option<(_, Affine3A)> {
            let shape = store.shapes.of_rid(server.body_get_shape(rid, index), self.round)?;
            Some((shape, ThreeD::transform_to_core(server.body_get_shape_transform(rid, index))))
        };
        body.shapes = (0..server.body_get_shape_count(rid)).filter_map(read_shape).collect();
        (body.owner.layers, body.placement) =
            (server.body_get_collision_layer(rid), placement_of(rid));
        store.write(body);
        if store.colliders(body).next().is_none() {
            self.bodies.remove(&rid);
        }
    }
}

/// `None` if there are too many.
fn cells_of(region: &Aabb) -> Option<impl Iterator<Item = Cell> + use<>> {
    let index = |corner: Vec3| {
        ((corner + GRID_OFFSET) / CELL_SIZE).floor().to_array().map(|part| part as i32)
    };
    let (low, high) = (index(region.mins), index(region.maxs));
    let count = (0..3).fold(1i64, |count, axis| {
        count.saturating_mul(i64::from(high[axis]) - i64::from(low[axis]) + 1)
    });
    let layer =
        move |x| (low[1]..=high[1]).flat_map(move |y| (low[2]..=high[2]).map(move |z| [x, y, z]));
    (count <= MAX_CELLS).then(|| (low[0]..=high[0]).flat_map(layer))
}
