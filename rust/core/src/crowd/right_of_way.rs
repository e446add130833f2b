//! Settles who backs off where two cannot pass. Whoever gives way takes on the other's rank, so that
//! those behind it give way too, and whoever follows does as well, so that a file goes through together.

use super::avoidance::Body;
use crate::base::{flat_distance, nearest_on_segment, on_plane};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Seconds for which an agent is held up before it asks for room.
const HOLD_UP_TIME: f32 = 0.4;
/// Seconds for which it goes on giving way once nobody asks.
const LINGER: f32 = 0.3;
/// Seconds for which a turn still counts, so that whoever has passed a door is not sent back through it.
const TURN_MEMORY: f32 = 10.0;
/// How many agents a rank is handed along.
const MAX_CHAIN: i8 = 16;
/// Clearances within which two agents are bound for one place, so that neither makes room for the other.
const SAME_PLACE: f32 = 3.5;

/// Whether two agents are bound for one place.
pub(super) fn are_rivals(a: Option<Vec3>, b: Option<Vec3>, clearance: f32) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.distance(b) < SAME_PLACE * clearance)
}

/// The greater has right of way.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) struct Rank {
    /// Of the agent that it stems from: whether that has its turn, its priority, and how long it has been there.
    source: (bool, f32, i64),
    is_advancing: bool,
    /// One less for each hand that it has passed through.
    nearness: i8,
}

impl Rank {
    pub fn of(has_turn: bool, priority: f32, serial: u32) -> Self {
        Self { source: (has_turn, priority, -i64::from(serial)), is_advancing: true, nearness: 0 }
    }

    fn handed_on(self, is_advancing: bool) -> Option<Self> {
        (self.nearness > -MAX_CHAIN).then_some(Self {
            is_advancing,
            nearness: self.nearness - 1,
            ..self
        })
    }
}

/// An agent's wish for room.
#[derive(Clone, Copy)]
pub(super) struct Push {
    rank: Rank,
    direction: Vec2,
    /// It is held up, so that even those who are going somewhere heed it.
    is_urgent: bool,
    /// There is no room to pass where it is. In the open, avoidance sorts a crowd out faster.
    is_confined: bool,
    destination: Option<Vec3>,
}

impl Push {
    pub fn of_obstacle(direction: Vec2) -> Option<Self> {
        let rank = Rank::of(false, 0.0, u32::MAX);
        (direction != Vec2::ZERO).then_some(Self {
            rank,
            direction,
            is_urgent: false,
            is_confined: false,
            destination: None,
        })
    }
}

/// The strip that someone else wants to walk along.
#[derive(Clone, Copy)]
struct Lane {
    origin: Vec3,
    direction: Vec2,
    half_width: f32,
}

impl Lane {
    /// How far a point is along it, and how far to either side, in half widths.
    fn offset_of(&self, point: Vec3) -> Vec2 {
        let gap = (point - self.origin).xz() / self.half_width;
        Vec2::new(gap.dot(self.direction), gap.perp_dot(self.direction).abs())
    }
}

#[derive(Clone, Copy)]
struct GivingWay {
    rank: Rank,
    lane: Lane,
    time_left: f32,
    escape: Vec2,
}

/// What an agent would do if nobody asked it for room.
pub(super) struct Intent {
    pub rank: Rank,
    /// Zero if it stands, or only strolls back to where it stood.
    pub heading: Vec2,
    pub destination: Option<Vec3>,
}

#[derive(Default)]
pub(super) struct RightOfWay {
    /// Seconds for which others have held it up.
    stall: f32,
    is_confined: bool,
    turn_left: f32,
    /// Seconds for which it still lets someone beside it go first.
    hanging_back: f32,
    following: Option<Rank>,
    giving: Option<GivingWay>,
}

impl RightOfWay {
    pub fn is_held_up(&self) -> bool {
        self.stall >= HOLD_UP_TIME
    }

    pub fn is_giving_way(&self) -> bool {
        self.giving.is_some()
    }

    pub fn is_hanging_back(&self) -> bool {
        self.hanging_back > 0.0
    }

    pub fn note_turn(&mut self, has_turn: bool, delta: f32) {
        self.turn_left = if has_turn { TURN_MEMORY } else { self.turn_left - delta };
    }

    pub fn has_had_turn(&self) -> bool {
        self.turn_left > 0.0
    }

    pub fn note_stall(&mut self, is_stalled: bool, delta: f32) {
        self.stall =
            (self.stall + if is_stalled { delta } else { -delta }).clamp(0.0, 2.0 * HOLD_UP_TIME);
    }

    fn rank(&self, intent: &Intent) -> Rank {
        let following = self.following.filter(|&rank| rank > intent.rank);
        self.giving.map(|giving| giving.rank).or(following).unwrap_or(intent.rank)
    }

    /// The way that it wants to go, if it gives way.
    pub fn escape(&self) -> Option<Vec2> {
        Some(self.giving?.escape)
    }

    pub fn push(&self, intent: &Intent) -> Option<Push> {
        let direction = self.escape().unwrap_or(intent.heading);
        (direction != Vec2::ZERO).then(|| Push {
            rank: self.rank(intent),
            direction,
            is_urgent: self.is_held_up() || self.is_giving_way(),
            is_confined: self.is_confined || self.is_giving_way(),
            destination: intent.destination.filter(|_| !self.is_giving_way()),
        })
    }

    /// Looks at who wants room. `reach` gives where a short move toward a point would end.
    pub fn heed<'a>(
        &mut self,
        own: &Body,
        intent: &Intent,
        near: impl Iterator<Item = &'a Body> + Clone,
        delta: f32,
        reach: impl Fn(Vec3) -> Vec3,
    ) {
        let pushes = || {
            near.clone().filter_map(|other| {
                let push = other.push?;
                // Whoever is wedged needs more than a straight way through.
                let is_wedged = other.is_pinned && push.is_urgent && intent.heading == Vec2::ZERO;
                let half_width = own.clearance(other) * if is_wedged { 1.3 } else { 1.0 };
                let lane = Lane { origin: other.feet, direction: push.direction, half_width };
                Some((push, lane, lane.offset_of(own.feet)))
            })
        };
        let width = || {
            let side = on_plane(intent.heading.perp() * 2.0 * own.clearance(own));
            (reach(own.feet + side) - reach(own.feet - side)).dot(side.normalize_or_zero())
        };
        self.is_confined =
            self.stall > 0.0 && intent.heading != Vec2::ZERO && width() < 1.3 * own.clearance(own);
        // Two who make for one gap side by side wedge each other, so the one behind drops back.
        let is_abreast = |(push, lane, _): (Push, Lane, Vec2)| {
            let gap = (lane.origin - own.feet).xz() / lane.half_width;
            let way = (push.direction + intent.heading).normalize_or_zero();
            push.is_urgent
                && push.rank.is_advancing
                && push.direction.dot(intent.heading) > 0.0
                && gap.length() < 1.05
                && (0.0..0.6).contains(&gap.dot(way))
        };
        let is_wedged = self.is_held_up()
            && !self.is_hanging_back()
            && pushes().any(is_abreast)
            && width() < 3.0 * own.clearance(own);
        self.hanging_back = if is_wedged { LINGER } else { self.hanging_back - delta };
        let by_rank = |a: &Rank, b: &Rank| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal);
        let leaders = pushes().filter(|(push, _, offset)| {
            push.rank.is_advancing && offset.x < 0.0 && push.direction.dot(intent.heading) > 0.5
        });
        self.following = leaders.filter_map(|(push, ..)| push.rank.handed_on(true)).max_by(by_rank);

        let rank = self.rank(intent);
        let is_heeded = |&(push, lane, offset): &(Push, Lane, Vec2)| {
            let is_in_lane = |length: f32| (0.0..length).contains(&offset.x) && offset.y < 0.9;
            let is_rival = || are_rivals(intent.destination, push.destination, lane.half_width);
            match self.giving {
                Some(_) if push.rank.source == rank.source && push.rank > rank => {
                    offset.x > -0.3 && offset.y < 2.0
                }
                Some(_) if push.rank.source == rank.source => is_in_lane(1.5),
                None if intent.heading == Vec2::ZERO => {
                    own.makes_room && is_in_lane(2.0) && !is_rival()
                }
                _ => {
                    push.is_urgent
                        && (push.is_confined || self.is_confined)
                        && push.rank > rank
                        && is_in_lane(1.5)
                        && (self.is_giving_way() || push.direction.dot(intent.heading) < 0.0)
                }
            }
        };
        // It gets out of the way of the nearest, which may speak for someone further off.
        let heeded = pushes().filter(is_heeded).max_by(|a, b| {
            let urgency = |(push, _, offset): &(Push, Lane, Vec2)| {
                (push.rank.source, offset.y < 1.0, -offset.x.abs())
            };
            urgency(a).partial_cmp(&urgency(b)).unwrap_or(std::cmp::Ordering::Equal)
        });
        let escape = self.escape().unwrap_or_default();
        let asked = heeded.and_then(|(push, lane, _)| {
            Some(GivingWay { rank: push.rank.handed_on(false)?, lane, time_left: LINGER, escape })
        });
        let lingering = self.giving.map(|last| GivingWay {
            time_left: last.time_left - delta,
            escape: Vec2::ZERO,
            ..last
        });
        self.giving = asked.or(lingering).filter(|giving| giving.time_left > 0.0);
        if let Some(giving) = self.giving.as_mut().filter(|_| asked.is_some()) {
            giving.escape = way_out(own, giving.lane, escape, near, reach);
            self.stall = 0.0;
        }
    }
}

/// Out of a lane where there is room for that, and otherwise along it.
fn way_out<'a>(
    own: &Body,
    lane: Lane,
    last: Vec2,
    near: impl Iterator<Item = &'a Body> + Clone,
    reach: impl Fn(Vec3) -> Vec3,
) -> Vec2 {
    let start = lane.offset_of(own.feet);
    if start.y >= 1.0 || start.x > 2.2 {
        return Vec2::ZERO;
    }
    let rate = |angle: f32| {
        let end = reach(
            own.feet
                + on_plane(Vec2::from_angle(angle).rotate(lane.direction) * lane.half_width * 1.2),
        );
        let (offset, (way, length)) =
            (lane.offset_of(end), (end - own.feet).xz().normalize_and_length());
        let crowding = near.clone().filter(|other| other.feet != lane.origin).map(|other| {
            let gap = flat_distance(
                nearest_on_segment(own.feet.lerp(end, 0.3), end, other.feet),
                other.feet,
            );
            let is_fixed = other.heading == Vec2::ZERO && !other.makes_room;
            (1.0 - gap / own.clearance(other)).max(0.0) * if is_fixed { 6.0 } else { 0.5 }
        });
        let gain = offset.x - start.x;
        let worth = if offset.y >= 1.0 { 3.0 - 0.2 * gain } else { 0.5 * offset.y + gain };
        (length > 0.05 * lane.half_width)
            .then(|| (worth - crowding.sum::<f32>() + 0.2 * way.dot(last), way))
    };
    let ways = [1.55, -1.55, 1.05, -1.05, 0.5, -0.5, 0.0].into_iter().filter_map(rate);
    ways.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec2::ZERO, |(_, way)| way)
}
