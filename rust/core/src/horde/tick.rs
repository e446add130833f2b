//! A horde's state, and the order of its tick.

use super::blasts::Throws;
use super::grid::Grid;
use super::links::LinkTraffic;
use super::member::{Activity, HordeMember, MemberId, NO_OBSTACLE};
use super::roster::HordeRoster;
use super::spacing::SPACING;
use super::striding::{Jobs, MainThreadJob, Striding, TargetZone};
use super::threads::{PIECE, Threads};
use crate::base::{Filter, NodeId, Occluders, OrderedMap, flat_distance, tuning};
use crate::collision::{Aabb, BoundingVolume, CollisionCache};
use crate::nav::mesh::{Location, NONE};
use crate::nav::query::{Costs, FlowField, FlowFieldGoal, MeshQuery, Planner};
use crate::nav::world::{NavMap, NavWorld};
use crate::traffic::{Doors, RoundObstacle};
use glam::{Vec3, Vec3Swizzles};

tuning! {
    /// The budgets of a horde's tick, and its least stop distance.
    HORDE: HordeTuning {
        /// The most steps that a tick is split into, for members that are fast for their size. Fewer
        /// lets them overlap.
        max_steps: f32 = 4.0,
        /// The nodes of the flow field that are settled in any tick. Fewer makes the horde slow to
        /// follow its target.
        flow_field_budget: usize = 512,
        /// One more node is settled for each this many members, so that the field keeps its share of a
        /// large horde's tick.
        members_per_node: usize = 64,
        /// How many lost members the whole mesh is searched for in a tick. More makes a slow tick after
        /// a large edit.
        max_rescues: usize = 256,
        /// The least stop distance, in radii. With less, a ring of members could keep each other from
        /// arriving.
        least_stop_distance: f32 = 1.5,
    }
}

pub const MAX_TARGETS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HordeSettings {
    pub speed: f32,
    /// The share by which a member may be faster or slower.
    pub speed_variation: f32,
    pub radius: f32,
    pub height: f32,
    pub stop_distance: f32,
    /// The pull on thrown members. `None` on a plane, where they slide instead of flying.
    pub gravity: Option<f32>,
    /// The most threads that a tick uses. 0 is all cores.
    pub max_threads: usize,
}

impl Default for HordeSettings {
    fn default() -> Self {
        Self {
            speed: 3.0,
            speed_variation: 0.1,
            radius: 0.3,
            height: 1.8,
            stop_distance: 1.0,
            gravity: Some(9.8),
            max_threads: 0,
        }
    }
}

impl HordeSettings {
    pub(super) fn speed_of(&self, member: &HordeMember) -> f32 {
        self.speed * (1.0 + self.speed_variation * member.speed_offset())
    }
}

/// What a horde is told in each tick.
#[derive(Clone, Copy)]
pub struct HordeScene<'a> {
    pub nav: &'a NavWorld,
    pub doors: &'a Doors,
    pub mesh: MeshQuery<'a>,
    pub colliders: Option<&'a CollisionCache>,
    /// At most [`MAX_TARGETS`] targets, each with its place. A target keeps its number while others go.
    pub targets: &'a [Option<(NodeId, Vec3)>],
    pub obstacles: &'a [RoundObstacle],
}

#[derive(Default)]
pub struct HordeEvents {
    /// By the target's number, those who have come within reach of it in this tick.
    pub arrivals: OrderedMap<usize, Vec<MemberId>>,
    /// Shut doors that members stand at, and may open.
    pub doors: Vec<NodeId>,
}

#[derive(Default)]
pub struct Horde {
    pub settings: HordeSettings,
    pub(super) roster: HordeRoster,
    pub(super) grid: Grid,
    /// The furthest that anyone has moved since the grid was sorted.
    pub(super) drift: f32,
    pub(super) links: LinkTraffic,
    pub(super) throws: Throws,
    pub(super) threads: Threads,
    /// The members as they were before the step.
    sorted: Vec<HordeMember>,
    flow_field: FlowField,
    goals: Vec<Option<FlowFieldGoal>>,
    bounds: Option<Aabb>,
    steps: u32,
}

impl Horde {
    /// Adds a member on the nearest ground, or there once that is baked. `None` if the horde is full.
    pub fn spawn(&mut self, position: Vec3, mesh: Option<MeshQuery>) -> Option<MemberId> {
        let id = self.roster.add(position)?;
        let baked = mesh.filter(|mesh| !mesh.awaits_ground(position));
        if let Some(ground) = baked.and_then(|mesh| nearest_ground(mesh, position)) {
            self.roster.in_slot(id.slot()).put(ground);
        }
        Some(id)
    }

    /// Returns whether there was such a member.
    pub fn despawn(&mut self, id: MemberId) -> bool {
        let was_there = self.roster.remove(id);
        if was_there {
            self.links.crossings.swap_remove(&id.slot());
            self.throws.end(id.slot());
        }
        was_there
    }

    pub fn clear(&mut self) {
        let roster = HordeRoster::restored(std::iter::empty(), self.roster.era + 1);
        *self = Self { settings: self.settings, roster, ..Self::default() };
    }

    /// Forgets the members' polygons. Call it when the horde gets another map, whose polygons may have the same numbers.
    pub fn leave_map(&mut self) {
        self.flow_field = Default::default();
        self.goals = Default::default();
        self.threads = Default::default();
        self.roster.members.iter_mut().for_each(|member| member.polygon.index = NONE);
    }

    /// Has an endless floor laid under the newcomers, and from one member after another to each target.
    pub fn extend_floor(&self, map: &mut NavMap, targets: &[Option<(NodeId, Vec3)>]) {
        let members = &self.roster.members;
        if members.is_empty() || !map.mesh().settings.has_endless_floor() {
            return;
        }
        let mut targets = targets.iter().flatten().map(|&(_, place)| place);
        let first_target = targets.clone().next();
        for member in
            members.iter().rev().take_while(|member| member.activity == Activity::Unplaced)
        {
            if map.mesh().awaits_ground(member.position) {
                map.extend_floor(member.position, first_target.unwrap_or(member.position));
            }
        }
        let turn = self.steps as usize;
        let place = members[turn % members.len()].position;
        let count = targets.clone().count().max(1);
        map.extend_floor(place, targets.nth(turn % count).unwrap_or(place));
    }

    /// Moves everyone, as the level has been moved.
    pub fn shift(&mut self, by: Vec3) {
        self.roster.members.iter_mut().for_each(|member| member.position += by);
        self.links.crossings.values_mut().for_each(|crossing| crossing.shift(by));
        self.drift += by.length();
        self.leave_map();
    }

    /// A box round everyone's feet, as of the last tick.
    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }

    pub fn tick(&mut self, scene: &HordeScene, costs: Costs, delta: f32) -> HordeEvents {
        let mesh = scene.mesh;
        let mut events = HordeEvents::default();
        self.threads.fit(self.settings.max_threads, self.count());
        if self.roster.members.is_empty() || delta <= 0.0 {
            return events;
        }
        let costs =
            &costs.bound_for_all(mesh, scene.targets.iter().flatten().map(|target| target.1));
        self.locate_targets(scene);
        self.flow_field.update(
            mesh,
            costs,
            &self.goals,
            HORDE.flow_field_budget + self.count() / HORDE.members_per_node,
        );
        let barred = scene.nav.doors().filter(|&(node, door)| !scene.doors.is_passable(node, door));
        let barred = &Vec::from_iter(barred.map(|(node, _)| node));
        self.cross_links(delta);
        self.fly(scene, barred, delta);
        self.slide(scene, costs, barred, delta);

        let HordeSettings { speed, speed_variation, radius, .. } = self.settings;
        let steps = (speed * (1.0 + speed_variation) * delta / (SPACING.safe_step * radius))
            .ceil()
            .clamp(1.0, HORDE.max_steps);
        let target_zones =
            &Vec::from_iter(self.goals.iter().map(|goal| self.target_zone((*goal)?, scene)));
        for _ in 0..steps as u32 {
            let jobs = self.stride(scene, costs, target_zones, barred, delta / steps);
            self.run_jobs(jobs, scene, &mut events);
        }
        if self.steps % 64 < steps as u32 {
            self.roster.trim();
        }
        events
    }

    fn locate_targets(&mut self, scene: &HordeScene) {
        self.goals.resize(scene.targets.len(), None);
        for (goal, target) in self.goals.iter_mut().zip(scene.targets) {
            *goal = target.map(|(node, point)| {
                let ground = scene
                    .mesh
                    .among(scene.colliders, Some(node))
                    .locate_goal(point, Planner::SNAP_DISTANCE);
                FlowFieldGoal { point, ground }
            });
        }
    }

    fn target_zone(
        &self,
        FlowFieldGoal { point, ground }: FlowFieldGoal,
        scene: &HordeScene,
    ) -> Option<TargetZone> {
        let ground = ground?;
        let bake = scene.mesh.settings;
        let HordeSettings { radius, height, stop_distance, .. } = self.settings;
        let is_at = |obstacle: &&RoundObstacle| {
            flat_distance(obstacle.feet, point) < obstacle.radius
                && (obstacle.feet.y - point.y).abs() < height
        };
        let bulk = scene
            .obstacles
            .iter()
            .filter(is_at)
            .map(|obstacle| obstacle.radius + (SPACING.reach - 1.0) * radius);
        Some(TargetZone {
            ground,
            stop_distance: bulk
                .fold(stop_distance.max(HORDE.least_stop_distance * radius), f32::max),
            is_in_reach: flat_distance(ground.point, point) <= bake.setback().max(stop_distance)
                && point.y - ground.point.y <= height,
        })
    }

    fn stride(
        &mut self,
        scene: &HordeScene,
        costs: &Costs,
        target_zones: &[Option<TargetZone>],
        barred: &[NodeId],
        delta: f32,
    ) -> Jobs {
        self.grid.sort(
            &mut self.roster,
            &mut self.sorted,
            SPACING.reach * self.settings.radius,
            &self.threads,
        );
        self.mark_obstacles(scene.obstacles);
        self.steps = self.steps.wrapping_add(1);
        let mut next = std::mem::take(&mut self.roster.members);
        let Self { sorted: members, grid, flow_field, goals, .. } = &*self;
        let HordeScene { mesh, obstacles, .. } = *scene;
        let settings = self.settings;
        let step = self.steps;
        let striding = Striding {
            members,
            grid,
            mesh,
            costs,
            flow_field,
            settings,
            goals,
            target_zones,
            obstacles,
            barred,
            step,
            delta,
        };
        next.truncate(members.len());
        let pieces = self.threads.map(&mut next, PIECE, |first, piece| {
            let mut jobs = Jobs::new();
            let mut bounds = Aabb::new_invalid();
            let mut drift = 0f32;
            for (index, member) in (first..).zip(piece) {
                *member =
                    HordeMember { obstacle: NO_OBSTACLE, ..striding.advance(index, &mut jobs) };
                bounds.take_point(member.position);
                drift =
                    drift.max(member.position.xz().distance_squared(members[index].position.xz()));
            }
            (jobs, bounds, drift)
        });
        self.roster.members = next;
        self.bounds = pieces.iter().map(|piece| piece.1).reduce(|a, b| a.merged(&b));
        self.drift = pieces.iter().map(|piece| piece.2).fold(0.0, f32::max).sqrt();
        pieces.into_iter().flat_map(|piece| piece.0).collect()
    }

    /// Tells each member that is near an agent or an obstacle which is the nearest.
    fn mark_obstacles(&mut self, obstacles: &[RoundObstacle]) {
        let reach = (SPACING.reach - 1.0) * self.settings.radius;
        let height = self.settings.height;
        for (obstacle, number) in obstacles.iter().zip(0..NO_OBSTACLE) {
            self.grid.for_each_near(obstacle.feet.xz(), obstacle.radius + reach, |index| {
                let member = &mut self.sorted[index];
                let gap_to = |obstacle: &RoundObstacle| {
                    flat_distance(obstacle.feet, member.position) - obstacle.radius
                };
                let least = obstacles.get(member.obstacle as usize).map_or(reach, gap_to);
                if gap_to(obstacle) < least
                    && (-height / 2.0..height).contains(&(obstacle.feet.y - member.position.y))
                {
                    member.obstacle = number;
                }
            });
        }
    }

    fn run_jobs(&mut self, jobs: Jobs, scene: &HordeScene, events: &mut HordeEvents) {
        let mut rescues = 0..HORDE.max_rescues;
        for (slot, job) in jobs {
            match job {
                MainThreadJob::Arrived(target) => {
                    events.arrivals.entry(target.into()).or_default().push(self.roster.id_in(slot))
                }
                MainThreadJob::AtLink(link) => self.enter_link(slot, link, scene.mesh),
                MainThreadJob::AtDoor(door) if !events.doors.contains(&door) => {
                    events.doors.push(door)
                }
                MainThreadJob::FindGround if rescues.next().is_some() => {
                    self.find_ground(slot, scene)
                }
                _ => {}
            }
        }
    }

    /// Has a member whose floor has gone fall. One that is new, or in a new wall, is put on the nearest mesh.
    fn find_ground(&mut self, slot: u32, scene: &HordeScene) {
        let member = self.roster.in_slot(slot);
        let mesh = scene.mesh;
        let before = member.position;
        let below = mesh.locate(member.position, 0.0, 1e3, 0.0);
        let is_over_void = |colliders: &CollisionCache| {
            let filter = Filter::new(mesh.settings.mask, &[]);
            let reach = Vec3::Y * mesh.settings.seam_height();
            colliders.ground().blocker(before + reach, before - reach, filter).is_none()
        };
        if member.is_on_foot()
            && self.settings.gravity.is_some()
            && (below.is_some() || scene.colliders.is_some_and(is_over_void))
        {
            member.activity = Activity::Thrown;
            self.throws.start(slot, Vec3::ZERO, false);
        } else if let Some(ground) = nearest_ground(mesh, before) {
            member.put(ground);
            self.drift += flat_distance(before, ground.point);
        }
    }
}

fn nearest_ground(mesh: MeshQuery, point: Vec3) -> Option<Location> {
    let near = mesh.settings.setback();
    mesh.locate(point, near, near, near).or_else(|| mesh.closest(point))
}
