//! Who hears a noise, and how loud it is to each.

use super::listener_grid::ListenerGrid;
use crate::base::{Filter, NodeId, RayCaster, trim};
use crate::nav::query::PathStatus;
use crate::nav::world::{Door, NavWorld};
use glam::Vec3;
use rustc_hash::FxHashMap;

const MAX_WALLS: i32 = 16;
/// Metres.
const CELL_SIZE: f32 = 12.0;

#[derive(Clone, Copy, Debug)]
pub struct Listener {
    /// Scales the radius of every noise.
    pub sensitivity: f32,
    /// The layers that muffle.
    pub mask: u32,
    /// Each wall scales the radius by this.
    pub wall_damping: f32,
    /// 0 is no team.
    pub team: u32,
    /// It does not hear the body that carries it.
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

/// The listeners of one world.
pub struct Hearing {
    listeners: FxHashMap<NodeId, Listener>,
    grid: ListenerGrid,
    keenest: f32,
    margin: f32,
}

impl Hearing {
    /// `metre` is in world units, and `margin` is a length too small to matter.
    pub fn new(metre: f32, margin: f32) -> Self {
        Self {
            listeners: FxHashMap::default(),
            grid: ListenerGrid::new(CELL_SIZE * metre),
            keenest: 0.0,
            margin,
        }
    }

    /// Adds, changes or moves a listener.
    pub fn set(&mut self, node: NodeId, listener: Listener, position: Vec3) {
        self.listeners.insert(node, listener);
        self.grid.place(node, Some(position));
        self.keenest = self.keenest.max(listener.sensitivity);
    }

    pub fn remove(&mut self, node: NodeId) {
        self.listeners.remove(&node);
        self.grid.place(node, None);
    }

    /// Each listener that hears a noise, oldest first, with a loudness above 0. `ear_of` tells exactly
    /// where one is now.
    pub fn hear(
        &self,
        noise: &Noise,
        ear_of: impl Fn(NodeId) -> Option<Vec3>,
        rays: &mut impl RayCaster,
        nav: &mut NavWorld,
    ) -> Vec<(NodeId, f32)> {
        let near = self.grid.near(noise.position, noise.radius * self.keenest).into_iter();
        let doors = &nav.shut_doors_near(noise.position, noise.radius * self.keenest);
        let heard = |node| {
            Some((
                node,
                self.loudness_for(
                    &self.listeners[&node],
                    ear_of(node)?,
                    (noise, doors),
                    rays,
                    nav,
                )?,
            ))
        };
        near.filter_map(heard).collect()
    }

    /// The louder of what comes through the walls and what comes round them. `doors` are shut.
    fn loudness_for(
        &self,
        listener: &Listener,
        ear: Vec3,
        (noise, doors): (&Noise, &[(NodeId, Door)]),
        rays: &mut impl RayCaster,
        nav: &mut NavWorld,
    ) -> Option<f32> {
        let (radius, distance) =
            (noise.radius * listener.sensitivity, ear.distance(noise.position));
        let is_own = listener.carrier.is_some_and(|carrier| noise.lineage.contains(&carrier))
            || listener.team != 0 && listener.team == noise.team;
        (distance < radius && !is_own).then_some(())?;
        let crossed = |from: Vec3, to: Vec3| {
            doors.iter().filter(move |(_, door)| door.is_crossed_by(from, to))
        };
        let damping =
            |from, to| crossed(from, to).map(|(_, door)| door.sound_damping).product::<f32>();
        // A leaf has its door's damping, and is no wall besides.
        let leaves = crossed(ear, noise.position).map(|&(node, _)| node);
        let own = listener.carrier.into_iter().chain(noise.lineage.first().copied());
        let ignored = Vec::from_iter(own.chain(leaves));
        let filter = Filter { mask: listener.mask, ignored: &ignored };
        let walls = walls_between(ear, noise.position, self.margin, filter, rays);
        let direct = listener.wall_damping.powi(walls) * damping(ear, noise.position);
        let through = loudness(distance, radius * direct);
        let mut by_the_mesh = |passes_doors: bool| {
            let path = nav.way_of_sound(noise.position, ear, passes_doors)?;
            let damped: f32 = path.points.windows(2).map(|leg| damping(leg[0], leg[1])).product();
            (path.status == PathStatus::Complete)
                .then(|| loudness(path.length.max(distance), radius * damped))
        };
        let is_hindered = walls > 0 || direct < 1.0;
        let ways = [true, false]
            .into_iter()
            .take(usize::from(is_hindered) << usize::from(!doors.is_empty()));
        let around = ways.filter_map(&mut by_the_mesh).fold(0.0, f32::max);
        Some(through.max(around)).filter(|&loudness| loudness > 0.0)
    }
}

/// From 1 at the source to 0 at the radius.
fn loudness(distance: f32, radius: f32) -> f32 {
    if radius > 0.0 { (1.0 - distance / radius).max(0.0) } else { 0.0 }
}

/// The surfaces between two points that face `from`. `margin` is a length too small to matter.
fn walls_between(
    mut from: Vec3,
    to: Vec3,
    margin: f32,
    filter: Filter,
    rays: &mut impl RayCaster,
) -> i32 {
    let mut next_wall = || {
        let (start, end) = trim(from, to, margin)?;
        from = rays.cast(start, end, filter)?.position.move_towards(to, margin);
        Some(())
    };
    (0..MAX_WALLS).map_while(|_| next_wall()).count() as i32
}
