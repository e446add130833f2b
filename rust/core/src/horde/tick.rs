//! One tick of all the hordes in a world.

use super::grid::{Grid, GridShare, Kind};
use super::member::{Activity, MemberId};
use super::spacing::SPACING;
use super::state::{Horde, HordeSettings};
use super::striding::{Jobs, MainThreadJob, Striding, TargetZone};
use super::threads::PIECE;
use crate::base::{NodeId, OrderedMap, flat_distance, tuning};
use crate::collision::{Aabb, BoundingVolume, CollisionCache};
use crate::nav::query::{Census, Costs, FlowField, FlowFieldGoal, MeshQuery, Planner};
use crate::nav::world::NavWorld;
use crate::traffic::{Doors, RoundObstacle};
use glam::{Vec3, Vec3A};
use std::sync::Arc;

tuning! {
    /// The budgets of a horde's tick, and its least stop distance.
    HORDE: HordeTuning {
        /// The most steps that a tick is split into, for members that are fast for their size. Fewer
        /// lets them overlap.
        max_steps: f32 = 4.0,
        /// The nodes of the flow fields that are settled in any tick. Fewer makes a horde slow to follow its target.
        flow_field_budget: usize = 256,
        /// One more node is settled for each this many members, so that the field keeps its share of a
        /// large horde's tick.
        members_per_node: usize = 64,
        /// Ticks between two counts of the congestion.
        census_ticks: u32 = 16,
        /// Ticks between two sorts of a horde's members. With more, neighbours drift apart in memory.
        sort_ticks: u32 = 16,
        /// How many lost members the whole mesh is searched for in a tick. More makes a slow tick after
        /// a large edit.
        max_rescues: usize = 256,
        /// The least stop distance, in radii. With less, a ring of members could keep each other from
        /// arriving.
        least_stop_distance: f32 = 1.5,
    }
}

pub const MAX_TARGETS: usize = 256;

/// What a horde is told in each tick.
#[derive(Clone, Copy)]
pub struct HordeScene<'a> {
    pub nav: &'a NavWorld,
    pub doors: &'a Doors,
    pub mesh: MeshQuery<'a>,
    pub colliders: Option<&'a CollisionCache>,
    /// At most [`MAX_TARGETS`] targets, each with its place. A target keeps its number while others go.
    pub targets: &'a [Option<(NodeId, Vec3)>],
    /// The mesh is baked only round the targets.
    pub is_in_bubble: bool,
    /// A number that names the horde's profile, or 0 without one.
    pub profile: u64,
}

impl HordeScene<'_> {
    fn has_same_field_as(&self, other: &Self) -> bool {
        self.mesh.is_same_as(other.mesh)
            && self.profile == other.profile
            && self.targets == other.targets
    }
}

#[derive(Default)]
pub struct HordeEvents {
    /// By the target's number, those who have come within reach of it in this tick.
    pub arrivals: OrderedMap<usize, Vec<MemberId>>,
    /// Shut doors that members stand at, and may open.
    pub doors: Vec<NodeId>,
}

/// One horde's part in a tick.
pub struct HordeTick<'a> {
    horde: &'a mut Horde,
    scene: HordeScene<'a>,
    costs: Costs,
    /// The doors that are shut, or whose leaves are still in the way.
    barred: Vec<NodeId>,
    /// The zone round each target, indexed by the target's number.
    target_zones: Vec<Option<TargetZone>>,
    /// The index of the horde whose flow field this one follows.
    leader: usize,
    pub events: HordeEvents,
}

/// Steps the hordes of one world, which keep apart from each other and from the `obstacles`.
pub fn tick_hordes(ticks: &mut [HordeTick], obstacles: &[RoundObstacle], delta: f32) {
    let count = ticks.iter().map(|tick| tick.horde.count()).sum();
    if delta <= 0.0 {
        return;
    }
    for index in 0..ticks.len() {
        let leader =
            ticks.iter().position(|other| other.scene.has_same_field_as(&ticks[index].scene));
        let tick = &mut ticks[index];
        tick.leader = leader.unwrap_or(index);
        tick.horde.threads.fit(tick.horde.settings.max_threads, count);
        tick.prepare(delta, obstacles);
    }
    let mut fields =
        Vec::from_iter(ticks.iter_mut().map(|tick| std::mem::take(&mut tick.horde.flow_field)));
    let steps = Vec::from_iter(ticks.iter().map(|tick| tick.horde.settings.steps_in(delta)));
    for step in 0..steps.iter().copied().max().unwrap_or(0) {
        let mut grid = take_grid(ticks);
        let kinds = Vec::from_iter(ticks.iter().map(|tick| Kind {
            members: &tick.horde.roster.members,
            radius: tick.horde.settings.radius,
        }));
        let height = ticks[0].horde.settings.height;
        let plans = Vec::from_iter(ticks.iter().map(FieldPlan::of));
        let update_fields = || {
            if step == 0 && count > 0 {
                update_fields(&plans, &mut fields, delta);
            }
        };
        ticks[0].horde.threads.join(|| grid.rebuild(&kinds, obstacles, height), update_fields);
        share_grid(ticks, grid);
        for (tick, &steps) in ticks.iter_mut().zip(&steps).filter(|&(_, &steps)| step < steps) {
            tick.stride(&fields[tick.leader], delta / steps as f32);
        }
    }
    for (index, (tick, field)) in ticks.iter_mut().zip(fields).enumerate() {
        if tick.leader == index {
            tick.horde.flow_field = field;
        }
    }
}

/// Takes the last grid from the hordes, for its memory.
fn take_grid(ticks: &mut [HordeTick]) -> Grid {
    let shares = ticks.iter_mut().map(|tick| std::mem::take(&mut tick.horde.grid).all);
    shares.filter_map(Arc::into_inner).max_by_key(|grid| grid.bodies.len()).unwrap_or_default()
}

fn share_grid(ticks: &mut [HordeTick], grid: Grid) {
    let all = Arc::new(grid);
    let mut end = 0;
    for HordeTick { horde, .. } in ticks {
        let sources = end..end + horde.roster.members.len();
        end = sources.end;
        horde.grid = GridShare { all: all.clone(), sources };
        horde.drift = 0.0;
    }
}

/// What another thread needs to know of a horde to update its flow field.
struct FieldPlan<'a> {
    horde: &'a Horde,
    mesh: MeshQuery<'a>,
    costs: &'a Costs,
    leader: usize,
}

impl<'a> FieldPlan<'a> {
    fn of(tick: &'a HordeTick) -> Self {
        Self { horde: tick.horde, mesh: tick.scene.mesh, costs: &tick.costs, leader: tick.leader }
    }
}

fn update_fields(plans: &[FieldPlan], fields: &mut [FlowField], delta: f32) {
    let leaders = plans.iter().enumerate().filter(|&(index, plan)| plan.leader == index);
    let budget = HORDE.flow_field_budget / leaders.clone().count();
    for (index, &FieldPlan { horde, mesh, costs, .. }) in leaders {
        let followers = plans.iter().filter(|plan| plan.leader == index).map(|plan| plan.horde);
        let members: usize = followers.clone().map(Horde::count).sum();
        if members == 0 {
            continue;
        }
        let field = &mut fields[index];
        if (horde.ticks + HORDE.census_ticks / 2).is_multiple_of(HORDE.census_ticks) {
            let mut census = Census::default();
            followers.for_each(|follower| follower.count_into(&mut census));
            field.follow_census(
                &census,
                mesh,
                horde.settings.speed * delta * HORDE.census_ticks as f32,
            );
        }
        field.update(mesh, costs, &horde.goals, budget + members / HORDE.members_per_node);
    }
}

impl HordeSettings {
    /// How many steps a tick is split into. A member keeps a decision for two at least, so that neighbours take turns.
    fn steps_in(&self, delta: f32) -> u32 {
        let stride = self.speed * (1.0 + self.speed_variation) * delta;
        (2.0 * stride / (SPACING.safe_step * self.radius)).ceil().clamp(1.0, HORDE.max_steps) as u32
    }
}

impl<'a> HordeTick<'a> {
    pub fn new(horde: &'a mut Horde, scene: HordeScene<'a>, costs: Costs) -> Self {
        let costs =
            costs.bound_for_all(scene.mesh, scene.targets.iter().flatten().map(|target| target.1));
        let barred = scene.nav.doors().filter(|&(node, door)| !scene.doors.is_passable(node, door));
        let barred = barred.map(|(node, _)| node).collect();
        Self {
            horde,
            scene,
            costs,
            barred,
            target_zones: Vec::new(),
            leader: 0,
            events: HordeEvents::default(),
        }
    }

    /// Does all that comes before the members on foot take their steps.
    fn prepare(&mut self, delta: f32, obstacles: &[RoundObstacle]) {
        let Self { horde, scene, costs, barred, .. } = self;
        horde.ticks = horde.ticks.wrapping_add(1);
        if horde.ticks.is_multiple_of(HORDE.sort_ticks) {
            horde.sort_members();
        }
        horde.goals.clear();
        horde.goals.extend(scene.targets.iter().map(|target| {
            let (node, point) = (*target)?;
            let ground = scene
                .mesh
                .among(scene.colliders, Some(node))
                .locate_goal(point, Planner::SNAP_DISTANCE);
            Some(FlowFieldGoal { point, ground })
        }));
        self.target_zones = horde
            .goals
            .iter()
            .map(|goal| target_zone((*goal)?, &horde.settings, scene.mesh, obstacles))
            .collect();
        horde.cross_links(delta);
        horde.fly(scene, barred, delta);
        horde.slide(scene, costs, barred, delta);
    }

    fn stride(&mut self, flow_field: &FlowField, delta: f32) {
        let Horde { roster, grid, goals, threads, settings, ticks, .. } = &mut *self.horde;
        let striding = Striding {
            grid,
            mesh: self.scene.mesh,
            costs: &self.costs,
            flow_field,
            settings: *settings,
            goals,
            target_zones: &self.target_zones,
            barred: &self.barred,
            is_in_bubble: self.scene.is_in_bubble,
            tick: *ticks,
            delta,
        };
        let pieces = threads.map(&mut roster.members, PIECE, |first, piece| {
            let mut jobs = Jobs::new();
            let [mut low, mut high, mut drift] = [Vec3A::MAX, Vec3A::MIN, Vec3A::ZERO];
            for (index, member) in
                (first..).zip(piece).filter(|(_, member)| member.activity != Activity::Gone)
            {
                let before = Vec3A::from(member.position);
                striding.advance(index, member, &mut jobs);
                let after = Vec3A::from(member.position);
                [low, high, drift] =
                    [low.min(after), high.max(after), drift.max((after - before).abs())];
            }
            (jobs, Aabb::new(low.into(), high.into()), drift.length())
        });
        let bounds = pieces.iter().map(|piece| piece.1).reduce(|a, b| a.merged(&b));
        self.horde.bounds = bounds.filter(|bounds| bounds.mins.x <= bounds.maxs.x);
        self.horde.drift = pieces.iter().map(|piece| piece.2).fold(0.0, f32::max);
        self.run_jobs(pieces.into_iter().flat_map(|piece| piece.0));
    }

    fn run_jobs(&mut self, jobs: impl Iterator<Item = (u32, MainThreadJob)>) {
        let Self { horde, scene, events, .. } = self;
        let mut rescues = 0..HORDE.max_rescues;
        for (slot, job) in jobs {
            match job {
                MainThreadJob::Arrived(target) => {
                    events.arrivals.entry(target.into()).or_default().push(horde.roster.id_in(slot))
                }
                MainThreadJob::AtLink(link) => horde.enter_link(slot, link, scene.mesh),
                MainThreadJob::AtDoor(door) if !events.doors.contains(&door) => {
                    events.doors.push(door)
                }
                MainThreadJob::FindGround if rescues.next().is_some() => {
                    horde.find_ground(slot, scene)
                }
                _ => {}
            }
        }
    }
}

fn target_zone(
    FlowFieldGoal { point, ground }: FlowFieldGoal,
    &HordeSettings { radius, height, stop_distance, .. }: &HordeSettings,
    mesh: MeshQuery,
    obstacles: &[RoundObstacle],
) -> Option<TargetZone> {
    let ground = ground?;
    let is_at = |obstacle: &&RoundObstacle| {
        flat_distance(obstacle.feet, point) < obstacle.radius
            && (obstacle.feet.y - point.y).abs() < height
    };
    let bulk = obstacles
        .iter()
        .filter(is_at)
        .map(|obstacle| obstacle.radius + (SPACING.reach - 1.0) * radius);
    Some(TargetZone {
        ground,
        stop_distance: bulk.fold(stop_distance.max(HORDE.least_stop_distance * radius), f32::max),
        is_in_reach: flat_distance(ground.point, point)
            <= mesh.settings.setback().max(stop_distance)
            && point.y - ground.point.y <= height,
    })
}
