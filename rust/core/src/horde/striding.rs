//! One member's step on foot. It reads only what the last step left, so any thread can take any member.

use super::grid::Grid;
use super::member::{Activity, HordeMember, NO_TARGET, spread};
use super::spacing::{SPACING, Spacing};
use super::tick::HordeSettings;
use crate::base::{NodeId, flat_distance, on_plane, tuning};
use crate::nav::mesh::{LinkId, Location, NONE};
use crate::nav::query::{Bearing, Costs, FlowField, FlowFieldGoal, Gate, Lane, MeshQuery};
use crate::traffic::RoundObstacle;
use glam::{Vec2, Vec3Swizzles};

tuning! {
    /// How a member follows the flow field.
    STRIDING: StridingSettings {
        /// Steps between a member's regular looks at the flow field. More is cheaper, and slower to
        /// follow a target.
        bearing_steps: u32 = 8,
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
        max_sidesteps: u8 = 12,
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
    pub members: &'a [HordeMember],
    pub grid: &'a Grid,
    pub mesh: MeshQuery<'a>,
    pub costs: &'a Costs,
    pub flow_field: &'a FlowField,
    pub settings: HordeSettings,
    /// The goals and the targets are both listed by the targets' numbers.
    pub goals: &'a [Option<FlowFieldGoal>],
    pub target_zones: &'a [Option<TargetZone>],
    pub obstacles: &'a [RoundObstacle],
    /// The doors that are shut, or whose leaves are still in the way.
    pub barred: &'a [NodeId],
    pub step: u32,
    pub delta: f32,
}

impl Striding<'_> {
    #[inline]
    pub fn advance(&self, index: usize, jobs: &mut Jobs) -> HordeMember {
        let mut member = self.members[index];
        if !(member.is_on_foot() || member.activity == Activity::Unplaced)
            || !self.keep_footing(&mut member, jobs)
        {
            return member;
        }
        let stride = self.settings.speed_of(&member) * self.delta;
        let is_due = self.step.wrapping_add(member.slot).is_multiple_of(STRIDING.bearing_steps);
        let short_step = if member.needs_bearing || is_due {
            self.take_bearing(&mut member, stride, jobs)
        } else {
            None
        };
        let spacing = self.spacing(index, &member, stride);
        let before = member.position;
        let mut step = Vec2::ZERO;
        if matches!(member.activity, Activity::Walking | Activity::Blocked) {
            let free = self
                .sidestep(&mut member, &spacing, stride)
                .or_else(|| spacing.step(member.heading));
            member.activity = if free.is_some() { Activity::Walking } else { Activity::Blocked };
            step = free.unwrap_or_default();
            let is_held_up = step.dot(member.heading) < STRIDING.held_up_share * stride;
            let rate = if is_held_up { STRIDING.crowding_rise } else { -STRIDING.crowding_fall };
            member.crowding = (member.crowding + rate * self.delta)
                .clamp(0.0, f32::from(!spacing.is_behind_rest));
        }
        // Only a member in front needs the shorter step, since steps behind others vary anyway.
        if let Some(most) = short_step.filter(|_| spacing.is_in_front()) {
            step = step.clamp_length_max(most);
        }
        self.walk(&mut member, step, &spacing);
        let has_got_on =
            (member.position - before).xz().dot(member.heading) > STRIDING.held_up_share * stride;
        member.sidestep_budget = member.sidestep_budget.saturating_add(has_got_on.into());

        let walked = flat_distance(before, member.position);
        let easing = (STRIDING.easing * self.delta).min(1.0);
        member.speed += (walked / self.delta - member.speed) * easing;
        member.speed *= f32::from(member.speed > 1e-3);
        member.phase += walked / (STRIDING.walk_cycle * self.settings.radius);
        member.phase -= member.phase as u32 as f32;
        let is_backward = member.facing.dot(member.heading) < -0.9;
        let aim = if is_backward { member.facing.perp() } else { member.heading };
        if member.facing.dot(aim) < 0.9999 {
            member.facing = member.facing.lerp(aim, easing).normalize_or(member.facing);
        }
        member
    }

    /// Has a member that stands behind those who rest try the next file, so that a queue spreads round its target.
    #[inline]
    fn sidestep(&self, member: &mut HordeMember, spacing: &Spacing, stride: f32) -> Option<Vec2> {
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
        member.sidestep = if step.is_some() { member.sidestep - side } else { 0 };
        step
    }

    /// Finds a member's polygon again after a rebake. Returns whether it has one.
    #[inline]
    fn keep_footing(&self, member: &mut HordeMember, jobs: &mut Jobs) -> bool {
        if member.is_on_foot() && self.mesh.outline(member.polygon).is_some() {
            return true;
        }
        let setback = self.mesh.settings.setback();
        let height = self.mesh.settings.seam_height();
        if self.mesh.awaits_ground(member.position) {
            member.speed = 0.0;
            // A member that has arrived stays so, or it would be announced again.
            if member.activity != Activity::Arrived {
                member.activity = Activity::Unplaced;
            }
        } else if let Some(ground) =
            self.mesh.locate(member.position, 2.0 * setback, height, height)
        {
            member.put(ground);
            return true;
        } else {
            jobs.push((member.slot, MainThreadJob::FindGround));
        }
        false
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
        let ahead = STRIDING.bearing_steps as f32 * stride;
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
        let past = spread(member.slot.wrapping_add(self.step), 0x9E37_79B9);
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
        let gaps = self.goals.iter().flatten().map(|goal| goal.point - member.position);
        let nearest = gaps.min_by_key(|gap| gap.length_squared().to_bits()).map(|gap| gap.xz());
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
        let radius = self.settings.radius;
        let storey = self.mesh.settings.seam_height();
        let mut spacing = Spacing::new(radius, stride);
        spacing.heeds_all = member.sidestep != 0 || member.activity == Activity::Blocked;
        // Both of a pair must judge by the same headings.
        let place = member.position.xz();
        let heading = self.members[index].heading;
        self.grid.for_each_neighbour(index, |other| {
            let other = &self.members[other];
            if other.is_in_the_way() & ((other.position.y - member.position.y).abs() < storey) {
                let (toward, distance) =
                    split(other.position.xz() - place, member.slot, other.slot);
                let is_ahead = (heading + other.heading).dot(toward) > 0.0;
                spacing.meet(toward, distance, is_ahead, other.is_at_rest());
            }
        });
        if let Some(obstacle) = self.obstacles.get(member.obstacle as usize) {
            let (toward, distance) = split(obstacle.feet.xz() - place, member.slot, NONE);
            spacing.meet_obstacle(toward, distance - obstacle.radius - radius);
        }
        spacing
    }

    #[inline]
    fn walk(&self, member: &mut HordeMember, step: Vec2, spacing: &Spacing) {
        let start = member.location();
        let push = spacing.push();
        if step + push == Vec2::ZERO {
            return;
        }
        let slide = |by: Vec2| {
            self.mesh.slide_as(start, start.point + on_plane(by), self.costs, self.barred)
        };
        let mut end = slide(step + push);
        if push == Vec2::ZERO && end.point.xz() != start.point.xz() + step {
            let turned = (end.point - start.point).xz();
            if member.target == NO_TARGET && turned.dot(step) < 0.1 * step.length_squared() {
                member.activity = Activity::Halted;
                return;
            }
            match spacing.step_along_wall(turned) {
                None => {
                    member.activity = Activity::Blocked;
                    return;
                }
                Some(shorter) if shorter != turned => end = slide(shorter),
                Some(_) => {}
            }
        }
        let least = if step == Vec2::ZERO { SPACING.least_push / 2.0 } else { STRIDING.least_move };
        if flat_distance(start.point, end.point) < least * self.settings.radius {
            return;
        }
        if end.polygon != member.polygon {
            let barred_at =
                |polygon| self.mesh.doorway_at(polygon).filter(|door| self.barred.contains(door));
            if member.target == NO_TARGET && barred_at(end.polygon) > barred_at(member.polygon) {
                member.activity = Activity::Halted;
                return;
            }
            member.needs_bearing = true;
        }
        member.position = end.point;
        member.polygon = end.polygon;
    }
}

/// A gap's direction and length. Two in the very same place part in opposite directions.
#[inline]
fn split(gap: Vec2, slot: u32, other: u32) -> (Vec2, f32) {
    let distance = gap.length();
    if distance > 1e-5 {
        return (gap * distance.recip(), distance);
    }
    let way =
        Vec2::from_angle(spread(slot.wrapping_add(other), 0x9E37_79B9) * std::f32::consts::TAU);
    (if slot < other { way } else { -way }, distance)
}
