//! Who hears a noise, and how loud. Rays count the walls on the straight line, and a flood of the navmesh
//! finds the way round them.

use super::listener_grid::ListenerGrid;
use crate::base::{Filter, NodeId, RayCaster, trim};
use crate::nav::graph::Passages;
use crate::nav::world::Door;
use glam::Vec3;
use rustc_hash::FxHashMap;

/// The most walls that muffle one noise.
const MAX_WALLS: i32 = 16;
/// The most surfaces that one noise is traced through. Characters, and the tiles of a thick wall, take a ray each.
const MAX_SURFACES: usize = 128;
/// The side of the grid cells in which listeners are found, in metres.
const CELL_SIZE: f32 = 12.0;

#[derive(Clone, Copy, Debug)]
pub struct Listener {
    /// The factor on the radius of every noise.
    pub sensitivity: f32,
    /// The layers of the walls that muffle a noise.
    pub mask: u32,
    /// The factor on the radius for each wall in the way.
    pub wall_damping: f32,
    /// The listener's team. 0 is none.
    pub team: u32,
    /// The body that carries the listener, and whose noises it does not hear.
    pub carrier: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Noise {
    pub position: Vec3,
    pub radius: f32,
    /// The source's own body, then the source and its ancestors. Empty for a noise made at a point.
    pub lineage: Vec<NodeId>,
    pub team: u32,
}

/// What hearing asks about a scene, besides rays.
pub trait Acoustics {
    /// Returns where a listener is now, which may differ from its place in the grid.
    fn ear_of(&self, listener: NodeId) -> Option<Vec3>;
    /// Whether a collider muffles noise. A character does not.
    fn is_wall(&self, collider: NodeId) -> bool;
    fn are_allies(&self, team: u32, other: u32) -> bool;
}

/// A listener within the radius of a noise.
struct Reception {
    node: NodeId,
    ear: Vec3,
    radius: f32,
    loudness: f32,
    /// A wall or a door is on the straight line.
    is_hindered: bool,
}

/// The listeners of one world.
pub struct Hearing {
    listeners: FxHashMap<NodeId, Listener>,
    grid: ListenerGrid,
    max_sensitivity: f32,
    margin: f32,
}

impl Hearing {
    /// Makes an empty set of listeners. `metre` is a metre in world units, and `margin` is a length too small
    /// to matter.
    pub fn new(metre: f32, margin: f32) -> Self {
        Self {
            listeners: FxHashMap::default(),
            grid: ListenerGrid::new(CELL_SIZE * metre),
            max_sensitivity: 0.0,
            margin,
        }
    }

    /// Adds, changes or moves a listener.
    pub fn set(&mut self, node: NodeId, listener: Listener, position: Vec3) {
        self.listeners.insert(node, listener);
        self.grid.place(node, Some(position));
        self.max_sensitivity = self.max_sensitivity.max(listener.sensitivity);
    }

    /// Moves a listener, if there is such a one.
    pub fn place(&mut self, node: NodeId, position: Vec3) {
        if self.listeners.contains_key(&node) {
            self.grid.place(node, Some(position));
        }
    }

    pub fn remove(&mut self, node: NodeId) {
        self.listeners.remove(&node);
        self.grid.place(node, None);
    }

    /// Returns each listener that hears a noise, oldest first, with a loudness above 0. That is the louder of
    /// what comes through the walls and what comes round them.
    pub fn hear(
        &self,
        noise: &Noise,
        scene: &impl Acoustics,
        rays: &mut impl RayCaster,
        mut passages: Passages,
    ) -> Vec<(NodeId, f32)> {
        let near = self.grid.near(noise.position, noise.radius * self.max_sensitivity).into_iter();
        let doors =
            &passages.nav.shut_doors_near(noise.position, noise.radius * self.max_sensitivity);
        let mut heard = Vec::from_iter(
            near.filter_map(|node| self.hear_directly(node, (noise, doors), scene, rays)),
        );
        let mut hindered = Vec::from_iter(heard.iter_mut().filter(|heard| heard.is_hindered));
        if let Some(reach) = hindered.iter().map(|heard| heard.radius).reduce(f32::max) {
            // The shortest way may lead through a shut door, and a longer one round it be louder.
            for passes_doors in [true].into_iter().chain((!doors.is_empty()).then_some(false)) {
                let ears = hindered.iter().map(|heard| heard.ear);
                let ways = passages.ways_of_sound((noise.position, reach), ears, passes_doors);
                for (heard, way) in hindered.iter_mut().zip(ways) {
                    let Some(way) = way else { continue };
                    let legs = way.points.windows(2).map(|leg| damping(doors, leg[0], leg[1]));
                    let length = way.length.max(heard.ear.distance(noise.position));
                    let around = loudness(length, heard.radius * legs.product::<f32>());
                    heard.loudness = heard.loudness.max(around);
                }
            }
        }
        heard.retain(|heard| heard.loudness > 0.0);
        heard.into_iter().map(|heard| (heard.node, heard.loudness)).collect()
    }

    /// Works out what one listener hears along the straight line. `doors` are those that are shut.
    fn hear_directly(
        &self,
        node: NodeId,
        (noise, doors): (&Noise, &[(NodeId, Door)]),
        scene: &impl Acoustics,
        rays: &mut impl RayCaster,
    ) -> Option<Reception> {
        let (listener, ear) = (&self.listeners[&node], scene.ear_of(node)?);
        let radius = noise.radius * listener.sensitivity;
        let distance = ear.distance(noise.position);
        let is_own = listener.carrier.is_some_and(|carrier| noise.lineage.contains(&carrier))
            || scene.are_allies(listener.team, noise.team);
        let is_in_range = distance < radius && !is_own;
        if !is_in_range {
            return None;
        }
        // A door's leaf muffles by its door's damping, so it must not count as a wall too.
        let crossed = doors.iter().filter(|(_, door)| door.is_crossed_by(ear, noise.position));
        let own = listener.carrier.into_iter().chain(noise.lineage.first().copied());
        let ignored = Vec::from_iter(own.chain(crossed.map(|&(node, _)| node)));
        let filter = Filter::new(listener.mask, &ignored);
        let walls = walls_between([ear, noise.position], self.margin, filter, scene, rays);
        let direct = listener.wall_damping.powi(walls) * damping(doors, ear, noise.position);
        let loudness = loudness(distance, radius * direct);
        let is_hindered = direct < 1.0;
        Some(Reception { node, ear, radius, loudness, is_hindered })
    }
}

fn damping(doors: &[(NodeId, Door)], from: Vec3, to: Vec3) -> f32 {
    let crossed = doors.iter().filter(|(_, door)| door.is_crossed_by(from, to));
    crossed.map(|(_, door)| door.sound_damping).product()
}

/// A noise's loudness, from 1 at the source to 0 at the radius.
fn loudness(distance: f32, radius: f32) -> f32 {
    if radius > 0.0 { (1.0 - distance / radius).max(0.0) } else { 0.0 }
}

/// Counts the walls on a line. Colliders with no air between them are one. `margin` is a length too small to matter.
fn walls_between(
    [mut from, to]: [Vec3; 2],
    margin: f32,
    filter: Filter,
    scene: &impl Acoustics,
    rays: &mut impl RayCaster,
) -> i32 {
    let step = (to - from).normalize_or_zero() * margin;
    // `behind` is the end of the backward ray that looks for air between this wall and the last.
    let mut walls = 0;
    let mut behind = None;
    for _ in 0..MAX_SURFACES {
        let hit = trim(from, to, margin).and_then(|(start, end)| rays.cast(start, end, filter));
        let Some(hit) = hit.filter(|_| walls < MAX_WALLS) else { break };
        from = hit.position + step;
        if !scene.is_wall(hit.collider) {
            behind = None;
            continue;
        }
        // A backward ray that starts inside the last collider meets nothing, so then the two touch.
        let is_joined =
            behind.is_some_and(|behind| rays.cast(hit.position - step, behind, filter).is_none());
        walls += i32::from(!is_joined);
        // A wall may be a single face, so the next backward ray reaches just past this one.
        behind = Some(if is_joined { hit.position + step / 2.0 } else { hit.position - step });
    }
    walls
}

#[cfg(test)]
#[path = "hearing_tests.rs"]
mod hearing_tests;
