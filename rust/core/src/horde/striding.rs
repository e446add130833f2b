//! One member's step on foot. It reads only what the last step left, so any thread can take any member.

use super::grid::{Body, GridShare};
use super::member::{Activity, HordeMember, NO_TARGET, spread};
use super::spacing::{SPACING, Spacing};
use super::state::HordeSettings;
use crate::base::{NodeId, flat_distance, on_plane, tuning};
use crate::nav::mesh::{LinkId, Location};
use crate::nav::query::{Bearing, Costs, FlowField, FlowFieldGoal, Gate, Lane, MeshQuery};

use glam::{Vec2, Vec3, Vec3Swizzles};

tuning! {
    /// How a member follows the flow field.
    STRIDING: StridingSettings {
        /// The most ticks for which a walking member keeps one step. More is cheaper, and jerkier in a crowd.
        max_coast: u8 = 3,
        /// Ticks between a member's regular looks at the flow field. One that is at rest sleeps in between. More
        /// is cheaper, and slower to follow a target.
        bearing_ticks: u8 = 9,
        /// The sideways part that a heading needs to mirror a sprite. At 0, one that walks straight up would flicker.
        least_flip: f32 = 0.2,
        /// The width of the front that turns a corner, in radii. Less squeezes a horde into single file
        /// there.
        front_width: f32 = 40.0,
        /// The length of a walk cycle, in radii. It sets only the pace of `Pose::phase`.
        walk_cycle: f32 = 5.0,
        /// The share of a full step under which a member is held up. Near 1 all would take corners wide.
        held_up_share: f32 = 0.7,
        /// How much a member's crowding rises in a second while it is held up. Less lets a jam form
        /// before the front widens.
        crowding_rise: f32 = 2.0,
        /// How much its crowding falls in a second otherwise. More makes members swing in and out.
        crowding_fall: f32 = 0.2,
        /// Radii that a member steps aside. Under 2 it would not get into the next file.
        sidestep_length: f32 = 2.4,
        /// How far a sidestep goes backward for each unit sideways. At 0 the member ahead would block
        /// it.
        sidestep_backing: f32 = 0.3,
        /// How many sidesteps a member takes without having got any further. More keeps a crowd stirring
        /// for longer.
        max_sidesteps: u8 = 8,
        /// Ticks of the sidestep budget that it costs to turn back along those who rest. At 0 a member could swing
        /// between two polygons for ever.
        turn_back_cost: u8 = 8,
        /// The shortest step that counts as moving, in radii. Anything less is rounding, between a
        /// neighbour and a wall.
        least_move: f32 = 2e-4,
        /// An arrived member sets off again at this multiple of the stop distance. At 1 it would jitter.
        restart_factor: f32 = 1.25,
        /// The share of the way to a member's heading, and to its speed, that its pose makes up in a
        /// second. More makes poses twitch.
        easing: f32 = 10.0,
    }
}

/// The most neighbours that a member takes notice of.
const MAX_NEIGHBOURS: usize = 32;

/// What a step leaves for the main thread, by the member's slot.
#[derive(Clone, Copy)]
pub(super) enum MainThreadJob {
    Arrived(u16),
    AtLink(LinkId),
    AtDoor(NodeId),
    FindGround,
}

pub(super) type Jobs = Vec<(u32, MainThreadJob)>;

#[derive(Clone, Copy)]
pub(super) struct TargetZone {
    pub ground: Location,
    pub stop_distance: f32,
    /// The target is on that ground, and not high above it or far out over a pit.
    pub is_in_reach: bool,
}

pub(super) struct Striding<'a> {
    pub grid: &'a GridShare,
    pub mesh: MeshQuery<'a>,
    pub costs: &'a Costs,
    pub flow_field: &'a FlowField,
    pub settings: HordeSettings,
    /// The goals and the targets are both listed by the targets' numbers.
    pub goals: &'a [Option<FlowFieldGoal>],
    pub target_zones: &'a [Option<TargetZone>],

    /// The doors that are shut, or whose leaves are still in the way.
    pub barred: &'a [NodeId],
    /// Ground that has not been baked is beyond a bubble, so nobody waits for it.
    pub is_in_bubble: bool,
    pub tick: u32,
    pub delta: f32,
}

impl Striding<'_> {
    /// Gives a member one tick. `index` is its place in its horde's list.
    #[inline]
    pub fn advance(&self, index: usize, member: &mut HordeMember, jobs: &mut Jobs) {
        if !member.is_on_foot() && member.activity != Activity::Unplaced {
            return;
        }
        let is_jostled = || {
            member.step == Vec3::ZERO
                && self.grid.all.nearest_large(self.grid.entry_of(index)).is_some()
        };
        if member.coast == 0 || is_jostled() {
            self.decide(index, member, jobs);
        }
        member.coast -= 1;
        member.until_bearing = member.until_bearing.saturating_sub(1);
        member.position += member.step;
        member.phase += member.step.xz().length() / (STRIDING.walk_cycle * self.settings.radius);
        member.phase -= member.phase as i32 as f32;
        let alignment = member.facing.dot(member.heading);
        // One who waits in a crowd does not turn with each change of the flow field.
        if alignment < 0.9999 && member.may_turn() {
            let aim = if alignment < -0.9 { member.facing.perp() } else { member.heading };
            member.facing = member.facing.lerp(aim, self.easing(1)).normalize_or(member.facing);
        }
    }

    fn easing(&self, ticks: u8) -> f32 {
        (STRIDING.easing * self.delta * f32::from(ticks)).min(1.0)
    }

    /// Sets a member's step, and for how many ticks it keeps that.
    #[inline(never)]
    fn decide(&self, index: usize, member: &mut HordeMember, jobs: &mut Jobs) {
        let last_step = std::mem::take(&mut member.step);
        if !self.keep_footing(index, member, jobs) {
            member.coast = STRIDING.max_coast;
        } else if member.is_frozen() {
            member.coast = STRIDING.bearing_ticks;
        } else {
            self.choose_step(index, member, last_step.xz(), jobs);
        }
        let speed = member.step.xz().length() / self.delta;
        member.speed += (speed - member.speed) * self.easing(member.coast);
        member.speed *= f32::from(member.speed > 1e-3);
        if member.heading.x.abs() > STRIDING.least_flip && member.may_turn() {
            member.faces_left = member.heading.x < 0.0;
        }
    }

    #[inline]
    fn choose_step(
        &self,
        index: usize,
        member: &mut HordeMember,
        last_step: Vec2,
        jobs: &mut Jobs,
    ) {
        let radius = self.settings.radius;
        let tick_stride = self.settings.speed_of(member) * self.delta;
        let is_due = member.needs_bearing || member.until_bearing == 0;
        let short_step = if is_due { self.take_bearing(member, tick_stride, jobs) } else { None };
        // The slot shortens a first coast, so that members which were spawned together decide in different ticks.
        let most = if member.speed == 0.0 {
            1 + (member.slot % u32::from(STRIDING.max_coast)) as u8
        } else {
            STRIDING.max_coast
        };
        let is_careful = member.needs_bearing || short_step.is_some();
        let ticks = if is_careful {
            1
        } else {
            ((SPACING.safe_step * radius / tick_stride) as u8).clamp(1, most)
        };
        let stride = tick_stride * f32::from(ticks);
        let spacing = self.spacing(index, member, stride);
        let mut step = Vec2::ZERO;
        let wants_to_walk = matches!(member.activity, Activity::Walking | Activity::Blocked);
        if wants_to_walk {
            let free = self
                .sidestep(member, &spacing, (tick_stride, ticks))
                .or_else(|| step_on(member, &spacing, (stride, ticks), last_step));
            member.activity = if free.is_some() { Activity::Walking } else { Activity::Blocked };
            step = free.unwrap_or_default();
        }
        // Only a member in front needs the shorter step, since steps behind others vary anyway.
        if let Some(most) = short_step.filter(|_| spacing.is_in_front()) {
            step = step.clamp_length_max(most);
        }
        self.walk(member, step, ticks, &spacing);

        let least_progress = STRIDING.held_up_share * tick_stride;
        if member.step.xz().dot(member.heading) > least_progress {
            member.sidestep_budget = member.sidestep_budget.saturating_add(member.coast);
        }
        if wants_to_walk {
            let is_held_up = step.dot(member.heading) < STRIDING.held_up_share * stride;
            let rate = if is_held_up { STRIDING.crowding_rise } else { -STRIDING.crowding_fall };
            member.crowding = (member.crowding + rate * self.delta * f32::from(member.coast))
                .clamp(0.0, f32::from(!spacing.is_behind_rest));
        }
        let has_settled = member.is_at_rest() && member.speed == 0.0 && member.step == Vec3::ZERO;
        if has_settled && !member.needs_bearing {
            member.coast = member.until_bearing.max(1);
        }
    }

    /// Has a member that stands behind those who rest try the next file, so that a queue spreads round its target.
    #[inline]
    fn sidestep(
        &self,
        member: &mut HordeMember,
        spacing: &Spacing,
        (stride, ticks): (f32, u8),
    ) -> Option<Vec2> {
        if member.sidestep == 0 && member.activity != Activity::Blocked {
            return None;
        }
        // A sidestep goes a little backward, to get clear of the member ahead.
        let toward = |side: i8| {
            (member.heading.perp() * f32::from(side) - member.heading * STRIDING.sidestep_backing)
                .normalize_or_zero()
        };
        if member.sidestep == 0 {
            let steps =
                (STRIDING.sidestep_length * self.settings.radius / stride).clamp(1.0, 100.0) as u8;
            let sidestep_budget = member
                .sidestep_budget
                .min(steps.saturating_mul(STRIDING.max_sidesteps))
                .checked_sub(steps)?;
            let first = if member.slot.is_multiple_of(2) { 1 } else { -1 };
            let side = [first, -first]
                .into_iter()
                .find(|&side| spacing.free_step(toward(side)).is_some())?;
            member.sidestep = side * steps as i8;
            member.sidestep_budget = sidestep_budget;
        }
        let side = member.sidestep.signum();
        let step = spacing.free_step(toward(side));
        let left =
            if step.is_some() { member.sidestep.unsigned_abs().saturating_sub(ticks) } else { 0 };
        member.sidestep = side * left as i8;
        step
    }

    /// Finds a member's polygon again after a rebake. Returns whether it has one.
    #[inline]
    fn keep_footing(&self, index: usize, member: &mut HordeMember, jobs: &mut Jobs) -> bool {
        if member.is_on_foot() && self.mesh.outline(member.polygon).is_some() {
            return true;
        }
        let setback = self.mesh.settings.setback();
        let height = self.mesh.settings.seam_height();
        if self.mesh.awaits_ground(member.position) {
            // A member that has arrived stays so, or it would be announced again.
            if member.activity != Activity::Arrived {
                member.activity = Activity::Unplaced;
                self.cross_unbaked_ground(index, member);
            }
        } else if let Some(ground) = self.mesh.locate(member.position, setback, height, height) {
            member.put(ground);
            return true;
        } else {
            jobs.push((member.slot, MainThreadJob::FindGround));
        }
        false
    }

    /// Has a member beyond a bubble go straight for the nearest target.
    fn cross_unbaked_ground(&self, index: usize, member: &mut HordeMember) {
        let walks = self.is_in_bubble && !member.is_frozen();
        if let Some(gap) = self.gap_to_nearest_target(member).filter(|_| walks) {
            member.heading = gap.normalize_or_zero();
            let ticks = f32::from(STRIDING.max_coast);
            let spacing =
                self.spacing(index, member, self.settings.speed_of(member) * self.delta * ticks);
            member.step =
                on_plane(spacing.step(member.heading).unwrap_or_default() + spacing.push()) / ticks;
        }
    }

    fn gap_to_nearest_target(&self, member: &HordeMember) -> Option<Vec2> {
        let gaps = self.goals.iter().flatten().map(|goal| goal.point - member.position);
        gaps.min_by_key(|gap| gap.length_squared().to_bits()).map(|gap| gap.xz())
    }

    /// Turns a member along the flow field. Returns the longest step that it should take next, if that is less than usual.
    fn take_bearing(&self, member: &mut HordeMember, stride: f32, jobs: &mut Jobs) -> Option<f32> {
        let radius = self.settings.radius;
        let bearing = self.flow_field.bearing(
            member.location(),
            Lane { share: member.crowding, width: STRIDING.front_width * radius },
        );
        let has_goal = |bearing: &Bearing| {
            self.goals.get(usize::from(bearing.goal)).is_some_and(Option::is_some)
        };
        member.needs_bearing = false;
        // The turns are spread over the slots, or those who came to rest together would all wake in one tick.
        member.until_bearing = STRIDING.bearing_ticks
            - (self.tick.wrapping_add(member.slot) % u32::from(STRIDING.bearing_ticks)) as u8
                % STRIDING.max_coast;
        let Some(Bearing { heading, goal, gate, distance }) = bearing.filter(has_goal) else {
            self.stray(member);
            return None;
        };
        let has_turned_back = heading.dot(member.heading) < 0.0;
        let had_arrived = member.activity == Activity::Arrived && member.target == goal;
        let leeway = if had_arrived || member.activity == Activity::Halted {
            STRIDING.restart_factor
        } else {
            1.0
        };
        let ahead = f32::from(STRIDING.bearing_ticks + STRIDING.max_coast) * stride;
        let was_blocked = member.activity == Activity::Blocked;
        member.heading = heading;
        member.target = goal;
        member.activity = Activity::Walking;
        if let Some(target_zone) = self.target_zones[usize::from(goal)] {
            let gap = member.position.distance(target_zone.ground.point)
                - target_zone.stop_distance.max(stride) * leeway;
            member.needs_bearing = (0.0..ahead).contains(&gap) && !was_blocked;
            if gap <= 0.0 && self.is_in_touch(member, target_zone.ground) {
                member.heading =
                    (target_zone.ground.point - member.position).xz().normalize_or_zero();
                member.activity =
                    if target_zone.is_in_reach { Activity::Arrived } else { Activity::Halted };
                if target_zone.is_in_reach && !had_arrived {
                    jobs.push((member.slot, MainThreadJob::Arrived(goal)));
                }
                return None;
            }
        }
        let is_there = distance < (SPACING.reach * radius).max(stride) * leeway;
        match gate {
            Gate::Edge => {}
            Gate::Door(door) if !self.barred.contains(&door) => {}
            _ if !is_there => {
                member.needs_bearing |= distance < ahead + SPACING.reach * radius && !was_blocked
            }
            Gate::Door(door) => {
                member.activity = Activity::Halted;
                jobs.push((member.slot, MainThreadJob::AtDoor(door)));
            }
            Gate::Link(link) => {
                member.activity = Activity::Queued;
                member.needs_bearing = true;
                jobs.push((member.slot, MainThreadJob::AtLink(link)));
            }
            Gate::End if distance > self.settings.stop_distance.max(stride) * leeway => {
                member.needs_bearing = !was_blocked
            }
            Gate::End => member.activity = Activity::Halted,
        }
        // The member may have stepped right over a thin polygon that its way leads along. Steps of one
        // length could go to and fro over that for ever.
        let past = spread(member.slot.wrapping_add(self.tick), 0x9E37_79B9);
        has_turned_back.then_some(distance * (1.0 + past) + 0.05 * stride * past)
    }

    fn is_in_touch(&self, member: &HordeMember, ground: Location) -> bool {
        member.polygon == ground.polygon || {
            let end = self.mesh.slide_as(member.location(), ground.point, self.costs, self.barred);
            end.point.distance(ground.point) < 0.05
                && self.mesh.walk_straight(member.location(), ground.point).is_some()
        }
    }

    /// Sends a member without a way straight for the nearest target, unless the flow field has yet to get here.
    fn stray(&self, member: &mut HordeMember) {
        let nearest = self.gap_to_nearest_target(member);
        if nearest.is_none() || self.flow_field.has_tried(member.polygon) {
            let gap = nearest
                .filter(|gap| gap.length() > self.settings.stop_distance.max(self.settings.radius));
            member.heading = gap.unwrap_or_default().normalize_or_zero();
            member.activity = if gap.is_some() { Activity::Walking } else { Activity::Halted };
            member.target = NO_TARGET;
        }
    }

    #[inline]
    fn spacing(&self, index: usize, member: &HordeMember, stride: f32) -> Spacing {
        let grid = &*self.grid.all;
        let entry = self.grid.entry_of(index);
        let own = grid.bodies[entry];
        let heeds_all = member.sidestep != 0 || member.activity == Activity::Blocked;
        let mut spacing = Spacing::new(own, stride, self.mesh.settings.seam_height(), heeds_all);
        // The grid has already judged the height of a large neighbour.
        if let Some(large) = grid.nearest_large(entry) {
            let [first, second] =
                large.map(|large| Body { bulk: large.bulk.with_x(own.bulk.x), ..*large });
            spacing.meet([&first, &second, &Body::NOBODY, &Body::NOBODY], |_| {
                way_apart(entry, usize::MAX)
            });
        }
        let mut neighbours = [u32::MAX; MAX_NEIGHBOURS];
        let mut count = 0;
        grid.for_each_neighbour(entry, |other| {
            neighbours[count % MAX_NEIGHBOURS] = other as u32;
            count += 1;
        });
        for batch in neighbours.as_chunks::<4>().0.iter().take(count.div_ceil(4)) {
            let bodies =
                batch.map(|other| grid.bodies.get(other as usize).unwrap_or(&Body::NOBODY));
            spacing.meet(bodies, |lane| way_apart(entry, batch[lane] as usize));
        }
        spacing
    }

    /// Sets the member off on a step that is meant for some ticks. It coasts only if that stays on its polygon.
    #[inline]
    fn walk(&self, member: &mut HordeMember, step: Vec2, ticks: u8, spacing: &Spacing) {
        let radius = self.settings.radius;
        let push = spacing.push();
        let least = radius
            * if step == Vec2::ZERO { SPACING.least_push / 2.0 } else { STRIDING.least_move };
        // One who stands gives way at once, or a heap would press against it for long.
        let is_pressed = spacing.is_squeezed || step == Vec2::ZERO && push != Vec2::ZERO;
        member.coast = if is_pressed { 1 } else { ticks };
        if (step + push).length_squared() < least * least {
            return;
        }
        let end = member.position + on_plane(step + push);
        if let Some(outline) =
            self.mesh.outline(member.polygon).filter(|outline| !is_pressed && outline.contains(end))
        {
            member.step = (outline.grounded(end) - member.position) / f32::from(ticks);
            return;
        }
        member.coast = 1;
        let end = self.slide(member, (step, f32::from(ticks)), push, spacing);
        if let Some(end) = end.filter(|end| flat_distance(member.position, end.point) >= least) {
            member.needs_bearing |= end.polygon != member.polygon;
            member.polygon = end.polygon;
            member.step = end.point - member.position;
        }
    }

    /// Where the first tick's part of a step ends, along walls and over edges. `None` if the member stops instead.
    fn slide(
        &self,
        member: &mut HordeMember,
        (step, ticks): (Vec2, f32),
        push: Vec2,
        spacing: &Spacing,
    ) -> Option<Location> {
        let step = step / ticks;
        let start = member.location();
        let slide = |by: Vec2| {
            self.mesh.slide_as(start, start.point + on_plane(by), self.costs, self.barred)
        };
        let mut end = slide(step + push);
        if push == Vec2::ZERO && end.point.xz() != start.point.xz() + step {
            let turned = (end.point - start.point).xz();
            if member.target == NO_TARGET && turned.dot(step) < 0.1 * step.length_squared() {
                member.activity = Activity::Halted;
                return None;
            }
            let Some(shorter) = spacing.step_along_wall(turned, ticks) else {
                member.activity = Activity::Blocked;
                return None;
            };
            if shorter != turned {
                end = slide(shorter);
            }
        }
        let barred_at =
            |polygon| self.mesh.doorway_at(polygon).filter(|door| self.barred.contains(door));
        if member.target == NO_TARGET && barred_at(end.polygon) > barred_at(member.polygon) {
            member.activity = Activity::Halted;
            return None;
        }
        Some(end)
    }
}

/// A member's step along its heading, or round whoever is in the way. A dodge along those who rest is paid for from
/// the sidestep budget, or it could go to and fro for ever.
#[inline]
fn step_on(
    member: &mut HordeMember,
    spacing: &Spacing,
    (stride, ticks): (f32, u8),
    last_step: Vec2,
) -> Option<Vec2> {
    let step = spacing.step(member.heading)?;
    let share = step.dot(member.heading) / stride;
    if !spacing.is_behind_rest || share >= STRIDING.held_up_share {
        return Some(step);
    }
    let spare = member.sidestep_budget.checked_sub(STRIDING.turn_back_cost)?;
    if step.dot(last_step) < 0.0 {
        member.sidestep_budget = spare;
    } else if share < SPACING.least_step {
        member.sidestep_budget = member.sidestep_budget.saturating_sub(2 * ticks);
    }
    Some(step)
}

/// The direction from one entry of the grid to another in the very same place. The two part in opposite directions.
fn way_apart(entry: usize, other: usize) -> Vec2 {
    let turn = spread(entry.wrapping_add(other) as u32, 0x9E37_79B9);
    let way = Vec2::from_angle(turn * std::f32::consts::TAU);
    if entry < other { way } else { -way }
}
