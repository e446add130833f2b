//! Reads the 3D colliders that are nodes, for the body tracker.

use super::body_watcher::BodyWatcher;
use super::grid_map::{GridBudget, GridMapReader};
use super::server_body::{own_shapes, placement_of};
use super::shape_cache::{ShapeCache, SolidStore};
use crate::class::{id_of, in_editor, node_from};
use crate::scene::colliders::{
    BodyReader, CachedBody, LocalShape, NodeBody, SceneChanges, are_same, owner_for,
};
use crate::scene::{Count, Geometry, Queries, Shapes, ThreeD, monitors, shape_data};
use godot::classes::{
    CollisionObject3D, ConcavePolygonShape3D, CsgShape3D, GridMap, Mesh, PhysicsBody3D,
    PhysicsServer3D, SoftBody3D,
};
use godot::prelude::*;
use prowl_core::base::{NodeId, RoundRobin};
use prowl_core::collision::upkeep::AUDIT_PERIOD;
use prowl_core::collision::{Owner, Shape};
use prowl_core::glam::Affine3A;
use smallvec::SmallVec;
use std::sync::Arc;

/// The fewest bodies that are audited in a tick, so that a small level is checked far sooner than promised.
const MIN_AUDITS: usize = 4;
/// The most by which the transforms of a node and its cached body may differ and still count as
/// equal, in metres.
const PLACE_TOLERANCE: f32 = 1e-4;

/// What the reader keeps about each 3D body.
pub struct SolidSource {
    class: SolidClass,
    pub watcher: Option<BodyWatcher>,
}

enum SolidClass {
    Body(ShapedBody),
    /// A soft body's points can be anywhere, so every ray on its layers is left to the engine.
    Soft(Gd<SoftBody3D>),
    /// The root of a CSG tree, which makes a new mesh each time that it is rebuilt.
    Csg {
        node: Gd<CsgShape3D>,
        mesh: Option<InstanceId>,
    },
    /// A GridMap has no shapes of its own. Its cells are kept by a `GridMapReader`.
    Grid(Gd<GridMap>),
}

/// A `PhysicsBody3D`, and the shapes that it had when it was last read.
struct ShapedBody {
    node: Gd<CollisionObject3D>,
    rid: Rid,
    shape_rids: SmallVec<[Rid; 1]>,
    /// The number of the body's shapes on the server, disabled ones included.
    shape_count: i32,
    /// Whether the body is a *host*: some of its shapes were added through the server, and are read
    /// from there.
    is_host: bool,
}

impl SolidSource {
    fn is_host(&self) -> bool {
        matches!(&self.class, SolidClass::Body(body) if body.is_host)
    }
}

impl ShapedBody {
    fn has_same_shapes(&self, cached: &CachedBody, space: Rid) -> bool {
        let mut known = self.shape_rids.iter().zip(&cached.shapes);
        let mut is_same = true;
        ThreeD::for_each_shape(&self.node, |shape, local| {
            is_same &= known
                .next()
                .is_some_and(|(rid, known)| known.1 == local && *rid == shape.get_rid());
        });
        let server = PhysicsServer3D::singleton();
        is_same
            && known.next().is_none()
            && server.body_get_space(self.rid) == space
            && server.body_get_shape_count(self.rid) == self.shape_count
    }

    /// Returns the body's enabled shapes, or none if the body is not wanted or not in `space`.
    fn read_shapes(
        &mut self,
        is_wanted: bool,
        space: Rid,
        cache: &mut ShapeCache,
    ) -> SmallVec<[LocalShape; 1]> {
        let id = id_of(&self.node);
        let server = PhysicsServer3D::singleton();
        let earlier = std::mem::take(&mut self.shape_rids);
        let mut shapes = SmallVec::new();
        self.is_host = false;
        if is_wanted && server.body_get_space(self.rid) == space {
            ThreeD::for_each_shape(&self.node, |resource, local| {
                self.shape_rids.push(resource.get_rid());
                shapes.extend(cache.of_resource(&resource, id).map(|shape| (shape, local)));
            });
            self.shape_count = server.body_get_shape_count(self.rid);
            let count = self.shape_count as usize;
            self.is_host = count > self.shape_rids.len() && count > own_shapes(&self.node).len();
        }
        if earlier != self.shape_rids {
            for rid in earlier.into_iter().filter(|rid| !self.shape_rids.contains(rid)) {
                cache.release(rid, id);
            }
        }
        shapes
    }
}

fn csg_root_of(mut node: Gd<CsgShape3D>) -> Gd<CsgShape3D> {
    while let Some(Ok(parent)) = node.get_parent().map(Gd::try_cast) {
        node = parent;
    }
    node
}

/// Returns the mesh of a CSG root, if it collides on any of these layers.
fn colliding_mesh(node: &Gd<CsgShape3D>, layers: u32) -> Option<Gd<Mesh>> {
    if !node.is_using_collision() || node.get_collision_layer() & layers == 0 {
        return None;
    }
    node.get_meshes().back()?.try_to().ok()
}

fn csg_shape(node: &mut Gd<CsgShape3D>, mesh: &Gd<Mesh>) -> Option<Arc<Shape>> {
    // Godot has this method from 4.4 on. It spares reading the mesh back from the graphics card.
    const BAKE: &str = "bake_collision_shape";
    let faces = if node.has_method(BAKE) {
        node.call(BAKE, &[]).try_to::<Gd<ConcavePolygonShape3D>>().ok()?.get_faces()
    } else {
        mesh.get_faces()
    };
    shape_data::mesh(faces, false)
}

pub struct SolidReader {
    space: Rid,
    /// The GridMaps. Their order rotates, so that each in turn gets the first share of a tick's
    /// budget.
    grids: RoundRobin<NodeId, GridMapReader>,
    /// The hosts that have been read or have moved since `take_hosts`.
    hosts: Vec<NodeId>,
}

impl SolidReader {
    pub fn new(space: Rid) -> Self {
        Self { space, grids: RoundRobin::default(), hosts: Vec::new() }
    }

    /// Whether a body that a query has returned is read from its node. A GridMap takes note of such a body.
    pub fn claims(&mut self, node: NodeId, body: Rid, store: &mut SolidStore) -> bool {
        if let Some(grid) = self.grids.get_mut(node) {
            grid.note_octant(body, store);
            return true;
        }
        // The node itself is examined, because it may have entered the tree in this tick and not be
        // tracked yet.
        let Some(node) = node_from::<Node3D>(node) else { return false };
        match_class! { node,
            node @ PhysicsBody3D => node.get_rid() == body,
            _ @ SoftBody3D => true,
            _ @ CsgShape3D => true,
            _ @ GridMap => true,
            _ => false,
        }
    }

    pub fn take_hosts(&mut self) -> Vec<NodeId> {
        std::mem::take(&mut self.hosts)
    }

    pub fn for_each_grid(&mut self, mut visit: impl FnMut(&mut GridMapReader)) {
        self.grids.for_each_mut(|grid| {
            if !grid.is_freed() {
                visit(grid);
            }
        });
    }

    pub fn tick_grids(&mut self, delta: f64, store: &mut SolidStore) {
        let mut budget = GridBudget::TICK;
        self.grids.next_turn();
        self.for_each_grid(|grid| grid.tick(delta, &mut budget, store));
    }

    /// Whether every GridMap has been read once.
    pub fn is_settled(&self) -> bool {
        self.grids.iter().all(|(_, grid)| grid.is_settled())
    }

    fn grid_of(&mut self, node: &Gd<GridMap>, owner: &Owner) -> Option<&mut GridMapReader> {
        if !self.grids.contains(owner.id()) {
            self.grids.insert(owner.id(), GridMapReader::new(node.clone(), owner.clone()));
        }
        self.grids.get_mut(owner.id())
    }

    /// Returns the layers and the shapes that a body has now.
    fn read_shapes(
        &mut self,
        body: &mut NodeBody<Self>,
        placement: Affine3A,
        store: &mut SolidStore,
    ) -> (u32, SmallVec<[LocalShape; 1]>) {
        let space = self.space;
        let is_present = || ThreeD::space_of(&body.node) == space;
        let kept = || body.cached.shapes.first().cloned();
        let mut shapes = SmallVec::new();
        let layers = match &mut body.source.class {
            SolidClass::Body(shaped) => {
                let layers = shaped.node.get_collision_layer();
                let is_wanted = layers & store.wanted_for(&body.cached.owner) != 0;
                shapes = shaped.read_shapes(is_wanted, space, &mut store.shapes);
                layers
            }
            SolidClass::Soft(soft) => {
                if is_present() {
                    shapes.push(
                        kept().unwrap_or_else(|| (shape_data::anywhere(), Affine3A::IDENTITY)),
                    );
                }
                soft.get_collision_layer()
            }
            SolidClass::Csg { node, mesh } => {
                let latest = colliding_mesh(node, store.wanted_ground);
                let latest_id = latest.as_ref().map(Gd::instance_id);
                let is_same = std::mem::replace(mesh, latest_id) == latest_id;
                if let Some(latest) = latest.filter(|_| is_present()) {
                    let read = || Some((csg_shape(node, &latest)?, Affine3A::IDENTITY));
                    shapes.extend(kept().filter(|_| is_same).or_else(read));
                }
                node.get_collision_layer()
            }
            SolidClass::Grid(node) => {
                if let Some(grid) = self.grid_of(node, &body.cached.owner) {
                    grid.read(placement, is_present(), store);
                }
                0
            }
        };
        (layers, shapes)
    }
}

impl BodyReader for SolidReader {
    type Dimension = ThreeD;
    type BodySource = SolidSource;
    type Shapes = ShapeCache;

    const HAS_WATCHERS: bool = true;
    /// A body lacks a watcher only for a short while, and its moves have to show on the next tick.
    const MOVE_CHECKS_PER_TICK: usize = usize::MAX;

    fn audits_per_tick(count: usize, delta: f64) -> usize {
        let due = (count as f64 * delta / (AUDIT_PERIOD - delta).max(delta)).ceil() as usize;
        due.max(MIN_AUDITS)
    }

    fn note_node(changes: &mut SceneChanges, node: &Gd<Node3D>, is_added: bool) {
        /// The classes whose nodes add shapes to their parent.
        const SHAPES: [&str; 3] = ["CollisionShape3D", "CollisionPolygon3D", "CSGShape3D"];
        // Any node can own bodies on the server.
        changes.note_collider(id_of(node), is_added);
        if SHAPES.iter().any(|&class| node.is_class(class)) {
            changes.note_shape(node);
        }
    }

    fn body_of(&mut self, mut node: Gd<Node3D>, store: &SolidStore) -> Option<NodeBody<Self>> {
        let (rid, is_ground, class) = match_class! { node.clone(),
            body @ PhysicsBody3D => {
                let rid = body.get_rid(); let is_ground = body.is_class("StaticBody3D");
                let node = body.upcast(); let shape_rids = SmallVec::new();
                let shaped = ShapedBody { node, rid, shape_rids, shape_count: 0, is_host: false };
                (rid, is_ground, SolidClass::Body(shaped))
            },
            body @ SoftBody3D => (body.get_physics_rid(), false, SolidClass::Soft(body)),
            part @ CsgShape3D => {
                let root = csg_root_of(part);
                node = root.clone().upcast();
                (Rid::Invalid, true, SolidClass::Csg { node: root, mesh: None })
            },
            node @ GridMap => (Rid::Invalid, true, SolidClass::Grid(node)),
            _ => return None,
        };
        let mut owner = owner_for(id_of(&node), rid, is_ground);
        owner.is_ground &= !store.unbaked.is_carried::<ThreeD>(&owner);
        let cached = CachedBody::of(owner);
        Some(NodeBody { node, cached, source: SolidSource { class, watcher: None } })
    }

    fn read(&mut self, body: &mut NodeBody<Self>, store: &mut SolidStore) -> bool {
        if !body.node.is_inside_tree() {
            return false;
        }
        let was_host = body.source.is_host();
        let placement = Self::placement(body);
        let (layers, shapes) = self.read_shapes(body, placement, store);
        if was_host || body.source.is_host() {
            self.hosts.push(id_of(&body.node));
        }
        let cached = &mut body.cached;
        if layers == cached.owner.layers
            && placement == cached.placement
            && are_same(&shapes, &cached.shapes)
        {
            return false;
        }
        cached.owner.layers = layers;
        cached.placement = placement;
        cached.shapes = shapes;
        store.write(cached);
        // If the server's body still lags behind its node, the watcher has already fired and will
        // not again. So the body has to be polled.
        self.needs_following(body) && Self::has_moved(body)
    }

    /// Checks only for the edits that give no notice. Signals report the others.
    fn looks_unchanged(&self, body: &NodeBody<Self>, store: &SolidStore) -> bool {
        monitors::count(Count::ColliderReads, 1);
        if !body.node.is_instance_valid() {
            return true;
        }
        let owner = &body.cached.owner;
        match &body.source.class {
            SolidClass::Body(shaped) if shaped.node.get_collision_layer() != owner.layers => false,
            SolidClass::Body(_) if owner.layers & store.wanted_for(owner) == 0 => {
                body.cached.shapes.is_empty()
            }
            SolidClass::Body(shaped) => shaped.has_same_shapes(&body.cached, self.space),
            SolidClass::Soft(_) => false,
            SolidClass::Csg { node, mesh } => {
                node.get_collision_layer() == owner.layers
                    && colliding_mesh(node, store.wanted_ground).map(|mesh| mesh.instance_id())
                        == *mesh
            }
            SolidClass::Grid(_) => {
                self.grids.get(owner.id()).is_some_and(|grid| grid.looks_unchanged(store))
            }
        }
    }

    fn release(&mut self, body: NodeBody<Self>, store: &mut SolidStore) {
        let id = body.cached.owner.id();
        if let SolidClass::Body(shaped) = body.source.class {
            shaped.shape_rids.into_iter().for_each(|rid| store.shapes.release(rid, id));
        } else if let Some(mut grid) = self.grids.remove(id) {
            grid.erase(store);
        }
    }

    /// Asks the server where a body is. The editor does not step physics, so there the node is
    /// asked.
    fn placement(body: &NodeBody<Self>) -> Affine3A {
        match &body.source.class {
            SolidClass::Body(shaped) if !in_editor() => placement_of(shaped.rid),
            _ => ThreeD::global_transform(&body.node),
        }
    }

    fn has_moved(body: &NodeBody<Self>) -> bool {
        !body.cached.placement.abs_diff_eq(ThreeD::global_transform(&body.node), PLACE_TOLERANCE)
    }

    fn needs_following(&self, body: &NodeBody<Self>) -> bool {
        !body.cached.shapes.is_empty()
            || body.source.is_host()
            || self.grids.get(id_of(&body.node)).is_some_and(GridMapReader::is_wanted)
    }

    fn follow_move(&mut self, body: &NodeBody<Self>, store: &mut SolidStore) {
        if body.source.is_host() {
            self.hosts.push(id_of(&body.node));
        } else if let Some(grid) = self.grids.get_mut(id_of(&body.node)) {
            grid.place(body.cached.placement, store);
        }
    }

    fn set_listening(body: &mut NodeBody<Self>, is_listening: bool) {
        if let Some(watcher) = &mut body.source.watcher {
            watcher.set_listening(is_listening);
        }
    }

    /// Godot rebuilds a CSG tree at the end of a frame.
    fn is_rebuilt_late(body: &NodeBody<Self>) -> bool {
        matches!(body.source.class, SolidClass::Csg { .. })
    }

    fn can_withdraw(body: &NodeBody<Self>) -> bool {
        matches!(&body.source.class, SolidClass::Body(shaped) if !shaped.is_host)
    }
}
