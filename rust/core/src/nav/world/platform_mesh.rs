//! The mesh of one platform, which is baked in the platform's own space and moves with it.

use crate::base::{Filter, NodeId, Occluders, flat_distance, on_plane};
use crate::collision::{Aabb, BoundingVolume, Collider, CollisionCache, transformed};
use crate::nav::bake::TileJob;
use crate::nav::mesh::{
    Across, BakeSettings, FloorSource, Location, NavMesh, Plane, TileKey, Zone, ZoneRole,
};
use crate::nav::query::MeshQuery;
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

/// Cells along the side of a platform's tile. They are few enough that the main thread can bake one.
const TILE_CELLS: f32 = 48.0;
pub const MAX_PLATFORM_TILES: u64 = 1024;
/// Metres a second below which a platform stands still.
const STILL_SPEED: f32 = 0.05;

/// What a game tells of a platform in each tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Platform {
    pub body: NodeId,
    pub placement: Affine3A,
    /// Where the body's origin pauses. `None` is an empty entry.
    pub stops: Vec<Option<Vec3>>,
    /// 0 is any number.
    pub capacity: usize,
}

impl Platform {
    /// Where a rider at `place` will be when this lift next stops, or `None` if that place is not aboard.
    /// `rise` is the rider's speed along `up`, which is a unit direction.
    pub fn ride_end(&self, place: Vec3, rise: f32, up: Vec3) -> Option<Vec3> {
        /// Metres from the lift's origin within which someone counts as aboard.
        const CAR: f32 = 2.5;
        let origin = Vec3::from(self.placement.translation);
        let across = (place - origin).reject_from_normalized(up);
        let is_aboard = across.length() < CAR && (place - origin).dot(up).abs() < CAR;
        let stops = self.stops.iter().flatten();
        let is_under_way = stops.clone().all(|stop| stop.distance(origin) > 0.05);
        let ahead = stops.filter(|stop| (**stop - origin).dot(up) * rise > 0.0);
        let next = ahead.min_by_key(|stop| stop.distance(origin).to_bits())?;
        (is_aboard && is_under_way).then(|| *next + across)
    }
}

/// A place at the edge of a platform's navmesh, from which the way out is open.
#[derive(Clone, Copy)]
pub(super) struct PlatformRimPoint {
    pub location: Location,
    pub outward: Vec3,
}

pub struct PlatformNavmesh {
    pub platform: Platform,
    /// From the platform navmesh's space to the world's: now, and a tick ago, when its riders were last carried.
    pub pose: Affine3A,
    pub last_pose: Affine3A,
    /// Seconds for which the platform has stood still.
    pub still_for: f32,
    /// How many agents it has floor for.
    pub room: usize,
    pub(super) mesh: NavMesh,
    pub(super) colliders: CollisionCache,
    /// Round its colliders, in its own space.
    pub(super) bounds: Option<Aabb>,
    pub(super) rim: Vec<PlatformRimPoint>,
    /// For each stop, how it was turned when it last stood there.
    turns: Vec<Option<Quat>>,
    /// Keeps the platform navmesh's space upright on a body that lies on its side.
    upright: Quat,
    islands: Vec<u32>,
    unbaked: Vec<TileKey>,
}

impl PlatformNavmesh {
    pub(super) fn new(platform: &Platform, settings: &BakeSettings) -> Self {
        let (_, rotation, _) = platform.placement.to_scale_rotation_translation();
        let upright =
            if (rotation * Vec3::Y).y > 0.7 { Quat::IDENTITY } else { rotation.inverse() };
        let mut mesh = NavMesh::default();
        let pose = pose_of(platform, upright);
        mesh.reset(BakeSettings {
            tile_size: settings
                .plane
                .map_or(TILE_CELLS * settings.cell_size, |_| settings.tile_size),
            plane: settings.plane.map(|_| Plane { floor: FloorSource::Navigation, paint: None }),
            max_jump_distance: 0.0,
            max_drop_height: 0.0,
            max_climb_height: 0.0,
            ..*settings
        });
        Self {
            platform: platform.clone(),
            pose,
            last_pose: pose,
            still_for: 0.0,
            room: 0,
            mesh,
            colliders: CollisionCache::default(),
            bounds: None,
            rim: Vec::new(),
            turns: Vec::new(),
            upright,
            islands: Vec::new(),
            unbaked: Vec::new(),
        }
    }

    pub fn mesh(&self) -> MeshQuery<'_> {
        MeshQuery::new(&self.mesh).among(Some(&self.colliders), None)
    }

    pub fn is_baked(&self) -> bool {
        self.unbaked.is_empty()
    }

    /// The stop that it stands at.
    pub fn stop(&self) -> Option<usize> {
        let origin = self.pose.translation.into();
        let reach = self.mesh.settings.agent_radius / 2.0;
        let is_here = |stop: &Option<Vec3>| stop.is_some_and(|at| at.distance(origin) < reach);
        self.platform.stops.iter().position(is_here).filter(|_| self.still_for > 0.0)
    }

    /// How far a rider at this point of the world has been carried in the last tick.
    pub fn carriage(&self, point: Vec3) -> Vec3 {
        self.pose.transform_point3(self.last_pose.inverse().transform_point3(point)) - point
    }

    pub(super) fn island_of(&self, location: Location) -> u32 {
        self.islands.get(location.polygon.index as usize).copied().unwrap_or(0)
    }

    /// Each stop with its pose there, and without a stop the pose that it has now, if it can be
    /// boarded in that.
    pub(super) fn platform_stops(&self) -> impl Iterator<Item = (Option<(usize, Vec3)>, Affine3A)> {
        let at_stops = self.platform.stops.iter().enumerate().filter_map(|(index, &stop)| {
            let turn = self.turns.get(index).copied().flatten();
            let turn = turn.unwrap_or_else(|| Quat::from_affine3a(&self.pose));
            Some((Some((index, stop?)), Affine3A::from_rotation_translation(turn, stop?)))
        });
        let is_loose = self.platform.stops.iter().all(Option::is_none)
            || self.is_parked() && self.stop().is_none();
        at_stops.chain(is_loose.then_some((None, self.pose)))
    }

    pub(super) fn is_parked(&self) -> bool {
        self.still_for >= 0.5
    }

    pub(super) fn bounds_at(&self, pose: &Affine3A) -> Option<Aabb> {
        Some(transformed(&self.bounds?, pose))
    }

    /// Returns whether its platform stops, apart from a loose one, have changed.
    pub(super) fn follow(&mut self, platform: &Platform, delta: f32) -> bool {
        let was_parked = self.is_parked();
        let has_new_stops = self.platform.stops != platform.stops;
        self.platform.clone_from(platform);
        self.last_pose = std::mem::replace(&mut self.pose, pose_of(platform, self.upright));
        let least = STILL_SPEED * self.mesh.settings.scale() * delta;
        let is_still = self.pose.abs_diff_eq(self.last_pose, least);
        self.still_for = if is_still { self.still_for + delta } else { 0.0 };
        self.turns.resize(platform.stops.len(), None);
        let turn = Quat::from_affine3a(&self.pose);
        let has_turned = self.stop().is_some_and(|stop| {
            let is_new = self.turns[stop].is_none_or(|last| last.angle_between(turn) > 0.02);
            self.turns[stop] = self.turns[stop].filter(|_| !is_new).or(Some(turn));
            is_new
        });
        has_new_stops || has_turned || was_parked != self.is_parked()
    }

    /// Starts baking if the body's colliders are not those that it was baked from. False if it is too large.
    pub(super) fn read_colliders(&mut self, cache: &CollisionCache) -> bool {
        let settings = self.mesh.settings;
        let to_platform_mesh = self.pose.inverse();
        let parts = cache.parts_of(self.platform.body, settings.mask);
        let parts: Vec<Collider> =
            parts.filter_map(|part| part.as_ground_in(to_platform_mesh)).collect();
        // A body's children trail it by a tick.
        let reach = self.bounds.map_or(0.0, |bounds| bounds.extents().length());
        let corner = self.pose.transform_point3(Vec3::X * reach);
        let moved =
            self.carriage(corner).length() + self.carriage(self.pose.translation.into()).length();
        let mut known = self.colliders.colliders();
        let is_known = |part: &Collider| {
            known.next().is_some_and(|old| old.is_like(part, settings.cell_height + 3.0 * moved))
        };
        if parts.iter().all(is_known) && known.next().is_none() {
            return true;
        }
        drop(known);
        self.bounds = parts.iter().filter_map(Collider::bounds).reduce(|a, b| a.merged(&b));
        self.colliders = CollisionCache::from_iter(parts);
        let range = self.bounds.map(|bounds| settings.tiles_near(&bounds, 0.0));
        let fitting = range.filter(|range| range.count() <= MAX_PLATFORM_TILES);
        let stale = Vec::from_iter(self.mesh.baked_tiles());
        let new = fitting.into_iter().flat_map(|range| range.keys());
        self.unbaked = new.filter(|key| !stale.contains(key)).chain(stale.clone()).collect();
        fitting == range
    }

    /// Bakes as many tiles as the budget allows. Returns whether that was the last of them.
    pub(super) fn bake(&mut self, budget: &mut usize) -> bool {
        /// A plain floor costs one.
        const VOXEL_COST: usize = 32;
        let had_work = !self.is_baked();
        while *budget > 0
            && let Some(key) = self.unbaked.pop()
        {
            self.colliders.finish_indexing();
            let job = TileJob::new(key, self.mesh.settings, &self.colliders, [].into_iter());
            let quick = job.bake_at_once();
            *budget = budget.saturating_sub(if quick.is_some() { 1 } else { VOXEL_COST });
            self.mesh.install(quick.unwrap_or_else(|| job.bake()));
        }
        let is_finished = had_work && self.is_baked();
        if is_finished {
            self.number_islands();
            self.measure();
        }
        is_finished
    }

    fn number_islands(&mut self) {
        let count = self.mesh.polygon_numbers().max().map_or(0, |last| last as usize + 1);
        self.islands = vec![u32::MAX; count];
        for first in self.mesh.polygon_numbers() {
            let mut pending = vec![first];
            while let Some(polygon) = pending.pop() {
                if self.islands[polygon as usize] == u32::MAX {
                    self.islands[polygon as usize] = first;
                    pending.extend(self.mesh.exits(polygon).iter().map(|exit| exit.to));
                }
            }
        }
    }

    /// Finds its rim and its room.
    fn measure(&mut self) {
        let mesh = &self.mesh;
        let settings = &self.mesh.settings;
        let spacing = 2.2 * settings.agent_radius.max(settings.cell_size);
        let knee = settings.max_step + settings.cell_size;
        let mut floors = vec![0.0; self.islands.len()];
        self.rim.clear();
        for index in mesh.polygon_numbers() {
            let polygon = mesh.polygon(index);
            let floor = &mut floors[self.islands[index as usize] as usize];
            *floor += polygon.outline.area().abs();
            let edges = polygon.outline.edges().zip(&polygon.across);
            for ((a, b), _) in edges.filter(|(_, across)| **across == Across::Wall) {
                *floor += flat_distance(a, b) * spacing / 2.0;
                let outward = -on_plane((b - a).xz().perp().normalize_or_zero());
                let count = (2.0 * flat_distance(a, b) / spacing).ceil();
                for step in 0..count as u32 {
                    let point = polygon.outline.grounded(a.lerp(b, (step as f32 + 0.5) / count));
                    let from = point + Vec3::Y * knee;
                    let to = from + outward * 1.5 * settings.setback();
                    if self.colliders.ground().blocker(from, to, Filter::ALL).is_none() {
                        self.rim.push(PlatformRimPoint {
                            location: mesh.location(index, point),
                            outward,
                        });
                    }
                }
            }
        }
        let largest = floors.into_iter().fold(0.0, f32::max);
        self.room = ((largest / spacing.powi(2) * 0.75) as usize).max(1);
    }

    /// The ground that it covers in a pose.
    pub(super) fn shaft_at(&self, pose: &Affine3A) -> Option<Zone> {
        let mesh = &self.mesh;
        let settings = &self.mesh.settings;
        let corners = mesh.polygon_numbers().flat_map(|index| &mesh.polygon(index).outline.corners);
        let corners = Vec::from_iter(corners.map(|&corner| pose.transform_point3(corner)));
        let lowest = corners.iter().map(|corner| corner.y).reduce(f32::min)?;
        let floors =
            [self.bounds_at(pose)?.mins.y - settings.agent_height, lowest + settings.max_step];
        let margin = settings.setback() - settings.cell_size + settings.agent_radius;
        let axis = pose.matrix3.x_axis.xz().try_normalize()?;
        Some(Zone::around(ZoneRole::Shaft, &corners, (axis, 8), margin, floors))
    }
}

/// Without the body's scale, which is baked into the mesh.
fn pose_of(platform: &Platform, upright: Quat) -> Affine3A {
    let (_, rotation, origin) = platform.placement.to_scale_rotation_translation();
    Affine3A::from_rotation_translation((rotation * upright).normalize(), origin)
}
