//! Right of way by priority inheritance: settles who backs off where two cannot pass. Whoever gives way
//! takes on the other's rank, so that those behind it give way too. Whoever follows does as well, so that
//! a file goes through together.

use super::body::AvoidanceBody;
use super::escape::{Escape, RequestedLane};
use super::push::{Push, Rank, are_rivals};
use crate::base::{on_plane, tuning};
use glam::{Vec2, Vec3, Vec3Swizzles};

tuning! {
    /// A clearance is the distance that two agents like to keep, and also half the width of a lane.
    SETTINGS: RightOfWaySettings {
        /// Seconds for which an agent goes on giving way once nobody asks. Less lets it step back too soon.
        linger_time: f32 = 0.3,
        /// Seconds for which a turn still counts, so that whoever has passed a door is not sent back through it.
        turn_memory: f32 = 10.0,
        /// Clearances of mesh across its way under which an agent has no room to pass another.
        passing_width: f32 = 1.3,
        /// Seconds of being held up after which an agent gives way to an oncoming one, however much room there
        /// seems to be. Avoidance is symmetric, so it cannot end a stand-off. Less slows crowds in the open.
        standoff_time: f32 = 1.0,
        /// Clearances to either side of a lane's middle within which an agent is in the way.
        lane_half_width: f32 = 0.9,
        /// Clearances ahead within which an agent that walks is asked for room.
        walking_range: f32 = 1.5,
        /// Clearances ahead within which an agent that stands is asked for room.
        standing_range: f32 = 2.0,
        /// How many times as wide a lane a wedged agent asks for.
        wedged_widening: f32 = 1.3,
        /// The cosine between two headings above which one agent follows the other. Less hands a rank to
        /// those who only cross.
        following_cosine: f32 = 0.5,
        /// Clearances along a lane at which its owner has gone by. At 0 an agent would step back into
        /// its side.
        passed_distance: f32 = -0.3,
        /// Clearances from a lane's middle within which an agent stays aside. Near 1 it would step in
        /// and out.
        beside_distance: f32 = 2.0,
    }
}

#[derive(Clone, Copy)]
struct GivingWay {
    rank: Rank,
    time_left: f32,
    escape: Escape,
}

/// What an agent would do if nobody asked it for room.
pub(super) struct Intent {
    pub rank: Rank,
    /// The agent's unit direction. It is zero if the agent stands, or only strolls back to where it
    /// stood.
    pub heading: Vec2,
    pub destination: Option<Vec3>,
    /// How far the agent goes before it stops, if it is on its last straight stretch. Otherwise infinite.
    pub distance_left: f32,
    /// Others have slowed the agent lately.
    pub is_stalled: bool,
    /// Others have slowed the agent for long enough that it asks for room.
    pub is_held_up: bool,
}

#[derive(Default)]
pub(super) struct RightOfWay {
    is_confined: bool,
    /// Seconds for which others have held the agent up without a break.
    held_for: f32,
    turn_left: f32,
    following: Option<Rank>,
    giving: Option<GivingWay>,
}

impl RightOfWay {
    pub fn is_giving_way(&self) -> bool {
        self.giving.is_some()
    }

    pub fn note_turn(&mut self, has_turn: bool, delta: f32) {
        self.turn_left = if has_turn { SETTINGS.turn_memory } else { self.turn_left - delta };
    }

    pub fn forget_turn(&mut self) {
        self.turn_left = 0.0;
    }

    pub fn has_had_turn(&self) -> bool {
        self.turn_left > 0.0
    }

    fn rank(&self, intent: &Intent) -> Rank {
        let following = self.following.filter(|&rank| rank > intent.rank);
        self.giving.map(|giving| giving.rank).or(following).unwrap_or(intent.rank)
    }

    /// The direction in which the agent steps aside, if it is giving way.
    pub fn escape(&self) -> Option<Vec2> {
        Some(self.giving?.escape.direction)
    }

    pub fn push(&self, intent: &Intent) -> Option<Push> {
        let direction = self.escape().unwrap_or(intent.heading);
        (direction != Vec2::ZERO).then(|| Push {
            rank: self.rank(intent),
            direction,
            is_urgent: intent.is_held_up || self.is_giving_way(),
            is_confined: self.is_confined || self.is_giving_way(),
            destination: intent.destination.filter(|_| !self.is_giving_way()),
            distance_left: if self.is_giving_way() { f32::INFINITY } else { intent.distance_left },
        })
    }

    /// Decides whether the agent follows or gives way to one of its neighbours. `reach` gives where a
    /// short move toward a point would end.
    pub fn heed<'a>(
        &mut self,
        own: &AvoidanceBody,
        intent: &Intent,
        near: impl Iterator<Item = &'a AvoidanceBody> + Clone,
        delta: f32,
        reach: impl Fn(Vec3) -> Vec3,
    ) {
        let pushes = || {
            near.clone().filter_map(|other| {
                let push = other.push?;
                // Whoever is wedged needs more than a straight way through.
                let is_wedged = other.is_pinned && push.is_urgent && intent.heading == Vec2::ZERO;
                let half_width =
                    own.clearance(other) * if is_wedged { SETTINGS.wedged_widening } else { 1.0 };
                let lane =
                    RequestedLane { origin: other.feet, direction: push.direction, half_width };
                Some((push, lane, lane.offset_of(own.feet)))
            })
        };
        let width = || {
            let side = on_plane(intent.heading.perp() * 2.0 * own.clearance(own));
            (reach(own.feet + side) - reach(own.feet - side)).dot(side.normalize_or_zero())
        };
        self.is_confined = intent.is_stalled
            && intent.heading != Vec2::ZERO
            && width() < SETTINGS.passing_width * own.clearance(own);
        self.held_for = if intent.is_held_up { self.held_for + delta } else { 0.0 };
        let by_rank = |a: &Rank, b: &Rank| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal);
        let leaders = pushes().filter(|(push, _, offset)| {
            push.rank.is_advancing
                && offset.x < 0.0
                && push.direction.dot(intent.heading) > SETTINGS.following_cosine
        });
        self.following = leaders.filter_map(|(push, ..)| push.rank.handed_on(true)).max_by(by_rank);

        let rank = self.rank(intent);
        let is_heeded =
            |request: &(Push, RequestedLane, Vec2)| self.yields_to(request, rank, own, intent);
        // The agent gets out of the way of the nearest, which may have inherited its rank from someone
        // further off.
        let heeded = pushes().filter(is_heeded).max_by(|a, b| {
            let urgency = |(push, _, offset): &(Push, RequestedLane, Vec2)| {
                (push.rank.source, offset.y < 1.0, -offset.x.abs())
            };
            urgency(a).partial_cmp(&urgency(b)).unwrap_or(std::cmp::Ordering::Equal)
        });
        if let Some((push, lane, _)) = heeded
            && let Some(rank) = push.rank.handed_on(false)
        {
            let mut escape = self.giving.map(|giving| giving.escape).unwrap_or_default();
            escape.note_pinned(own.is_pinned, delta);
            escape.choose(own, lane, near, reach);
            self.giving = Some(GivingWay { rank, time_left: SETTINGS.linger_time, escape });
        } else if let Some(giving) = &mut self.giving {
            giving.time_left -= delta;
            giving.escape.direction = Vec2::ZERO;
            self.giving.take_if(|giving| giving.time_left <= 0.0);
        }
    }

    /// Whether an agent of this `rank` has to get out of a lane, in which it is at `offset`.
    fn yields_to(
        &self,
        (push, lane, offset): &(Push, RequestedLane, Vec2),
        rank: Rank,
        own: &AvoidanceBody,
        intent: &Intent,
    ) -> bool {
        let is_in_lane =
            |range: f32| (0.0..range).contains(&offset.x) && offset.y < SETTINGS.lane_half_width;
        if self.is_giving_way() && push.rank.source == rank.source {
            // The agent stays aside until whoever it gives way to has gone by.
            let is_beside =
                offset.x > SETTINGS.passed_distance && offset.y < SETTINGS.beside_distance;
            return if push.rank > rank { is_beside } else { is_in_lane(SETTINGS.walking_range) };
        }
        // In the open, a settled agent is shouldered aside, which disturbs its neighbours far less.
        if !self.is_giving_way() && own.is_settled && !(push.is_urgent && push.is_confined) {
            return false;
        }
        if !self.is_giving_way() && intent.heading == Vec2::ZERO {
            let beyond_end = (offset.x - push.distance_left / lane.half_width).max(0.0);
            return own.makes_room
                && is_in_lane(SETTINGS.standing_range)
                && Vec2::new(beyond_end, offset.y).length() < SETTINGS.lane_half_width
                && !are_rivals(intent.destination, push.destination, lane.half_width);
        }
        // Rivals for one place are not in a stand-off, since they do not want to pass each other.
        let is_standoff = self.held_for > SETTINGS.standoff_time
            && !are_rivals(intent.destination, push.destination, lane.half_width);
        // Two agents that enter a door abreast can wedge each other, though neither is oncoming. The rule needs a turn at a
        // door, link or lift: in a large crowd at a plain gap all agents converge, and giving way would stop the flow.
        let is_converging = is_standoff
            && self.has_had_turn()
            && intent.heading.dot((lane.origin - own.feet).xz()) > 0.0;
        push.is_urgent
            && (push.is_confined || self.is_confined || is_standoff)
            && push.rank > rank
            && is_in_lane(SETTINGS.walking_range)
            && (self.is_giving_way() || push.direction.dot(intent.heading) < 0.0 || is_converging)
    }
}
