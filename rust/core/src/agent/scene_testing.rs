//! An engine for tests: a scene of boxes, and characters that slide along them one axis at a time.
//!
//! Characters pass through each other, and nothing but their own steering stops fliers.
//! As in Godot, a lift carries a rider only when the rider is moved.

use super::movement::{ObstacleKind, Passers};
use crate::agent::locomotion::ColliderSource;
use crate::agent::movement::{
    Body, BodyCommand, BodyKind, BodyMovement, BodySize, Scene, TouchProbe, Turn,
};
use crate::base::{Filter, NodeId, RayCaster, View};
use crate::collision::{
    Collider, ColliderKey, CollisionCache, Cover, Flat, GroundChange, Owner, Shape,
};
use crate::nav::world::Ground;
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

/// The layer of whatever blocks sight and sound.
pub const WALLS: u32 = 1;
/// The layer of water, which stops only bodies.
const WATER: u32 = 2;
/// The gap between the ids of two nodes. Those between are the first node's children.
pub const ID_STRIDE: u64 = 10;
/// Metres by which two boxes may overlap and still only touch.
const SKIN: f32 = 1e-3;
/// Metres under its feet within which a character finds a floor.
const FLOOR_SNAP: f32 = 0.01;
const GRAVITY: f32 = 9.8;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub position: Vec3,
    /// Radians from X toward Z.
    pub angle: f32,
    pub is_mirrored: bool,
    pub is_out_of_tree: bool,
    pub velocity: Vec3,
    /// The offset from the origin to the feet.
    pub to_feet: Vec3,
    /// The radius within which others touch the node. A marker has none.
    pub radius: f32,
    /// Other bodies hem the node in, so it stays where it is however it is told to move.
    pub is_pinned: bool,
    floor: Option<NodeId>,
    floor_velocity: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Material {
    Wall,
    Water,
    DoorLeaf,
    Lift,
    /// The floor of a platform that is seen from above.
    Raft,
}

/// A box round the node of the same id.
struct Solid {
    material: Material,
    half_size: Vec3,
    shape: Arc<Shape>,
    key: Option<ColliderKey>,
    /// How far the box has moved in this tick.
    step: Vec3,
}

pub struct Level {
    pub view: View,
    pub nodes: RefCell<BTreeMap<NodeId, Node>>,
    solids: RefCell<BTreeMap<NodeId, Solid>>,
    cache: RefCell<CollisionCache>,
    pub changes: RefCell<Vec<GroundChange>>,
    last_id: Cell<u64>,
    scripts: RefCell<BTreeMap<NodeId, Box<dyn FnOnce()>>>,
}

impl Level {
    pub fn new(view: View) -> Self {
        Self {
            view,
            nodes: RefCell::default(),
            solids: RefCell::default(),
            cache: RefCell::default(),
            changes: RefCell::default(),
            last_id: Cell::new(0),
            scripts: RefCell::default(),
        }
    }

    pub fn add_node(&self, position: Vec3) -> NodeId {
        self.last_id.set(self.last_id.get() + ID_STRIDE);
        let id = NodeId(self.last_id.get());
        self.nodes.borrow_mut().insert(id, Node { position, ..Node::default() });
        id
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.nodes.borrow()[&id].clone()
    }

    pub fn node_mut(&self, id: NodeId) -> RefMut<'_, Node> {
        RefMut::map(self.nodes.borrow_mut(), |nodes| nodes.get_mut(&id).expect("a living node"))
    }

    /// Runs a game's script in the middle of a body's next move.
    pub fn on_next_move(&self, character: NodeId, script: impl FnOnce() + 'static) {
        self.scripts.borrow_mut().insert(character, Box::new(script));
    }

    /// Gives a node a box.
    pub fn add_solid(&self, id: NodeId, half_size: Vec3, material: Material) {
        let shape = if self.view.is_2d() {
            let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
            let ring = corners.map(|(x, z)| half_size.xz() * Vec2::new(x, z));
            let cover =
                if material == Material::Raft { Cover::Floor { growth: 0.0 } } else { Cover::Wall };
            Shape::Flat(Flat::new(cover, [ring.to_vec()]).expect("a sound outline"))
        } else {
            Shape::Box { half_size }
        };
        let half_size = if self.view.is_2d() { half_size.with_y(1.0) } else { half_size };
        let solid = Solid { material, half_size, shape: shape.into(), key: None, step: Vec3::ZERO };
        self.solids.borrow_mut().insert(id, solid);
        self.add_collider(id);
    }

    pub fn remove_solid(&self, id: NodeId) {
        self.remove_collider(id);
        self.solids.borrow_mut().remove(&id);
    }

    /// Moves a platform by one tick's step.
    pub fn move_solid(&self, id: NodeId, step: Vec3) {
        self.solids.borrow_mut().get_mut(&id).expect("a solid").step = step;
        if step != Vec3::ZERO {
            self.node_mut(id).position += step;
            self.remove_collider(id);
            self.add_collider(id);
        }
    }

    /// Moves everything at once, as a game does to stay near the origin.
    pub fn shift(&self, by: Vec3) {
        self.nodes.borrow_mut().values_mut().for_each(|node| node.position += by);
        let solids = Vec::from_iter(self.solids.borrow().keys().copied());
        for id in solids {
            self.remove_collider(id);
            self.add_collider(id);
        }
    }

    fn add_collider(&self, id: NodeId) {
        let mut solids = self.solids.borrow_mut();
        let solid = solids.get_mut(&id).expect("a solid");
        let owner = match solid.material {
            Material::Wall => Owner::ground(id, WALLS),
            Material::Water => Owner::ground(id, WATER),
            Material::Raft => Owner { fixture: Some(id), ..Owner::ground(id, u32::MAX) },
            Material::DoorLeaf | Material::Lift => {
                Owner { fixture: Some(id), ..Owner::ground(id, WALLS) }
            }
        };
        let placement = Affine3A::from_translation(self.node(id).position);
        let shapes = [(solid.shape.clone(), Affine3A::IDENTITY)];
        let collider = Collider::of_body(&owner, placement, &shapes).next().expect("a sound box");
        self.changes.borrow_mut().extend(GroundChange::of(&collider, true));
        solid.key = Some(self.cache.borrow_mut().insert(collider));
    }

    fn remove_collider(&self, id: NodeId) {
        let key = self.solids.borrow_mut().get_mut(&id).and_then(|solid| solid.key.take());
        if let Some(key) = key {
            let mut cache = self.cache.borrow_mut();
            self.changes.borrow_mut().extend(GroundChange::of(cache.get(key), false));
            cache.remove(key);
        }
    }

    /// The first point on a segment that is on these layers.
    pub fn cast(&self, from: Vec3, to: Vec3, mask: u32) -> Option<Vec3> {
        Some((&*self.cache.borrow()).cast(from, to, Filter::new(mask, &[]))?.position)
    }

    /// The lowest and the highest corner of a character's box.
    fn box_at(&self, feet: Vec3) -> [Vec3; 2] {
        // On a navmesh the box is the square inside the agent's circle.
        let corners = match self.view {
            View::Spatial => [[-0.28, 0.0, -0.28], [0.28, 1.8, 0.28]],
            View::TopDown => [[-0.28, 0.0, -0.28], [0.28, 0.5, 0.28]],
            View::Side => [[-0.375, 0.0, -1.5], [0.375, 0.5, 0.0]],
        };
        corners.map(|corner| feet + Vec3::from(corner))
    }

    /// How far a character gets along one axis, and what stops it.
    fn sweep(&self, feet: Vec3, direction: Vec3, mut distance: f32) -> (f32, Option<NodeId>) {
        let [low, high] = self.box_at(feet);
        let mut blocker = None;
        for (&id, solid) in self.solids.borrow().iter() {
            let offset = self.node(id).position - low.midpoint(high);
            let gaps = offset.abs() - solid.half_size - (high - low) / 2.0;
            let is_in_line = (0..3).all(|axis| direction[axis] != 0.0 || gaps[axis] < -SKIN);
            let gap = gaps.dot(direction.abs());
            let is_ahead = offset.dot(direction) > 0.0 && (-SKIN..=distance).contains(&gap);
            if solid.material != Material::Raft && is_in_line && is_ahead {
                distance = gap;
                blocker = Some(id);
            }
        }
        (distance, blocker)
    }

    /// Moves a character at its velocity, after its floor has carried it.
    fn slide(&self, node: &mut Node, delta: f32) {
        let carriage = node.floor.and_then(|floor| Some(self.solids.borrow().get(&floor)?.step));
        node.floor_velocity = carriage.unwrap_or_default() / delta;
        node.position += carriage.unwrap_or_default();

        let up = self.view.up();
        for axis in [Vec3::X, Vec3::Z].into_iter().filter(|axis| axis.dot(up) == 0.0) {
            let speed = node.velocity.dot(axis);
            let direction = axis * speed.signum();
            let feet = node.position + node.to_feet;
            node.position += direction * self.sweep(feet, direction, speed.abs() * delta).0;
        }
        if up == Vec3::ZERO {
            return;
        }

        let rise = node.velocity.dot(up) * delta;
        let feet = node.position + node.to_feet;
        let blocker = if rise > 0.0 {
            let (distance, ceiling) = self.sweep(feet, up, rise);
            node.position += up * distance;
            node.floor = None;
            ceiling
        } else {
            let (distance, floor) = self.sweep(feet, -up, FLOOR_SNAP - rise);
            node.position -= up * if floor.is_some() { distance } else { -rise };
            node.floor = floor;
            floor
        };
        if blocker.is_some() {
            node.velocity = node.velocity.reject_from_normalized(up);
        }
    }

    fn turn(&self, character: NodeId, turn: Turn) {
        self.node_mut(character).angle += turn.angle;
        if let Some((node, angle)) = turn.other_node {
            self.node_mut(node).angle += angle;
        }
        if let Some((node, is_left)) = turn.mirrored {
            self.node_mut(node).is_mirrored = is_left;
        }
    }
}

impl Scene for Level {
    fn units_per_metre(&self) -> f32 {
        if self.view.is_2d() { 32.0 } else { 1.0 }
    }

    fn exists(&self, node: NodeId) -> bool {
        self.nodes.borrow().contains_key(&node)
    }

    fn can_be_target(&self, node: NodeId) -> bool {
        self.exists(node)
    }

    fn is_in_tree(&self, node: NodeId) -> bool {
        self.nodes.borrow().get(&node).is_some_and(|node| !node.is_out_of_tree)
    }

    fn pose_of(&self, node: NodeId) -> Option<Affine3A> {
        let nodes = self.nodes.borrow();
        let node = nodes.get(&node).filter(|node| !node.is_out_of_tree)?;
        let scale = Vec3::ONE.with_x(if node.is_mirrored { -1.0 } else { 1.0 });
        let rotation = Quat::from_rotation_y(-node.angle);
        Some(Affine3A::from_scale_rotation_translation(scale, rotation, node.position))
    }

    fn feet_of(&self, node: NodeId, _: View) -> Option<Vec3> {
        Some(self.nodes.borrow().get(&node)?.to_feet)
    }

    fn ball_round(&self, node: NodeId) -> Option<(Vec3, f32)> {
        Some((Vec3::ZERO, self.nodes.borrow().get(&node)?.radius))
            .filter(|&(_, radius)| radius > 0.0)
    }

    fn ancestors_of(&self, _: NodeId) -> Vec<NodeId> {
        Vec::new()
    }

    fn body_of(&self, target: NodeId) -> NodeId {
        target
    }
}

impl ColliderSource for Level {
    fn cache(&self) -> Ref<'_, CollisionCache> {
        self.cache.borrow()
    }
}

/// A level as its map follows it.
pub struct LevelGround<'a>(pub &'a Level);

impl Ground for LevelGround<'_> {
    fn watch(&mut self, _: u32) {
        let cache = self.0.cache.borrow();
        let all = cache.colliders().filter_map(|collider| GroundChange::of(collider, false));
        self.0.changes.replace(all.collect());
    }

    fn take_changes(&mut self) -> Vec<GroundChange> {
        self.0.changes.take()
    }

    fn has_moved_by(&self, offset: Vec3) -> bool {
        GroundChange::shows_move(&self.0.changes.borrow(), offset)
    }

    fn is_settled(&self) -> bool {
        true
    }

    fn cache(&self) -> impl Deref<Target = CollisionCache> {
        self.0.cache.borrow()
    }
}

/// One node of a level, as an agent moves it.
pub struct BoxBody {
    pub level: Rc<Level>,
    pub id: NodeId,
    pub kind: BodyKind,
}

impl Body for BoxBody {
    fn node(&self) -> NodeId {
        self.id
    }

    fn kind(&self) -> BodyKind {
        self.kind
    }

    fn can_collide(&self) -> bool {
        self.kind != BodyKind::Plain
    }

    fn pose(&self) -> Affine3A {
        self.level.pose_of(self.id).expect("an agent asks only about a body that is in the tree")
    }

    fn measure(&self, view: View) -> Option<BodySize> {
        let feet = self.level.node(self.id).to_feet;
        let none = BodySize { mask: WALLS, ..BodySize::default() };
        let size = match view {
            View::Spatial => BodySize { radius: 0.4, height: 1.8, origin_height: -feet.y, ..none },
            View::TopDown => BodySize { radius: 0.4, feet, ..none },
            View::Side => BodySize { radius: 0.375, height: 1.5, feet, sole_width: 0.75, ..none },
        };
        self.can_collide().then_some(size)
    }

    fn apply(&self, command: &BodyCommand) -> Vec3 {
        let BodyCommand { movement, turn, has_gravity, delta, .. } = *command;
        let mut node = self.level.node(self.id);
        match movement {
            BodyMovement::Slide { velocity, carriage, .. } if self.kind == BodyKind::Plain => {
                node.position += velocity * delta + carriage;
            }
            BodyMovement::Slide { velocity, .. } => {
                let rise = node.velocity.y - if has_gravity { GRAVITY * delta } else { 0.0 };
                node.velocity = velocity.with_y(rise);
                self.level.slide(&mut node, delta);
            }
            BodyMovement::Place { origin, velocity } => {
                node.position = origin;
                node.velocity = velocity;
            }
            BodyMovement::Fly { velocity, .. } => {
                node.position += velocity * delta;
                node.velocity = velocity;
            }
            BodyMovement::Run(run) if run.is_carried => {
                node.position += run.velocity * delta;
                node.velocity = run.velocity;
            }
            BodyMovement::Run(run) => {
                node.position.z += run.sink;
                node.velocity = run.velocity;
                self.level.slide(&mut node, delta);
            }
        }
        if !node.is_pinned {
            *self.level.node_mut(self.id) = node;
        }
        self.level.turn(self.id, turn);

        let end = self.level.node(self.id).position;
        let script = self.level.scripts.borrow_mut().remove(&self.id);
        if let Some(script) = script {
            script();
        }
        end
    }

    fn halt(&self, view: View, _: bool, flies: bool) {
        let mut node = self.level.node_mut(self.id);
        node.velocity *= view.up().abs() * f32::from(!flies);
    }

    fn toss(&self, view: View, speed: f32) {
        self.level.node_mut(self.id).velocity += view.up() * speed;
    }

    fn velocity(&self) -> Vec3 {
        self.level.node(self.id).velocity
    }

    fn is_on_floor(&self) -> bool {
        self.level.node(self.id).floor.is_some()
    }

    fn floor_velocity(&self) -> Vec3 {
        self.level.node(self.id).floor_velocity
    }

    fn touches(&self, probe: TouchProbe) -> bool {
        let [own, target] = [self.id, probe.target].map(|id| self.level.node(id));
        target.radius > 0.0 && own.position.distance(target.position) <= own.radius + target.radius
    }

    fn obstacle_along(&self, motion: Vec3) -> Option<(NodeId, ObstacleKind)> {
        let node = self.level.node(self.id);
        let along = |axis: Vec3| {
            let step = motion.dot(axis);
            let feet = node.position + node.to_feet;
            self.level.sweep(feet, axis * step.signum(), step.abs()).1.filter(|_| step != 0.0)
        };
        let met = along(Vec3::X).or_else(|| along(Vec3::Z)).map(|node| (node, ObstacleKind::Level));
        met.or(node.is_pinned.then_some((NodeId(0), ObstacleKind::Character)))
    }

    fn push(&self, prop: NodeId, velocity: Vec3, max_impulse: f32) {
        /// Kilograms.
        const MASS: f32 = 10.0;
        self.level.node_mut(prop).position += velocity.clamp_length_max(max_impulse / MASS) / 60.0;
    }

    fn set_passable(&self, _: Option<Passers>) {}

    fn cast_for_floor(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        self.level.cast(from, to, u32::MAX)
    }

    fn platform_under(&self, point: Vec3, view: View, platforms: &[NodeId]) -> Option<NodeId> {
        let solids = self.level.solids.borrow();
        let inside = point - view.up() * 0.05;
        let holds = |id: &NodeId| {
            (inside - self.level.node(*id).position).abs().cmple(solids[id].half_size).all()
        };
        platforms.iter().copied().find(holds)
    }
}
