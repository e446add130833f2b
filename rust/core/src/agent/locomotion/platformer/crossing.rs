//! Takes a follower across a link, from its start to its end or a miss.

use super::follower::Follower;
use super::motion::{SideMotion, Situation};
use super::waiting::{SLIDING_LEAF, hold_lift};
use crate::agent::movement::{AgentEvent, AgentStatus, LinkProgress, RepathReason};
use crate::base::tuning;
use crate::nav::mesh;
use crate::nav::side::{
    Airborne, Flight, FloorId, METRE, Rect, SideLeg, SideLink, SideMap, Span, Traversal, to_metres,
    to_pixels,
};
use crate::traffic::Traffic;
use glam::Vec2;

tuning! {
    /// The tolerances at the start and the end of a link.
    CROSSING: SideCrossingSettings {
        /// The share of a flight's margin by which a body may be off its take-off. More leaves too
        /// little margin for the flight.
        takeoff_share: f32 = 0.3,
        /// Pixels before its take-off at which a body may already fall off a brink. Less lets it fall without a plan.
        brink_reach: f32 = 1.0,
        /// Pixels over the floor at which a carried body is put down. At 0 it could end inside a one-way
        /// platform.
        end_lift: f32 = 0.1,
        /// Pixels within which a carried body is across. At 0 rounding would keep it from arriving.
        end_reach: f32 = 0.05,
        /// Pixels within which a link's ends have to match those of a saved one. More can resume the
        /// wrong link.
        saved_reach: f32 = 1.0,
        /// Pixels that a body has to gain on a ladder or placed link to count as moving. At 0 jitter
        /// would hide that it is stuck.
        least_headway: f32 = 1.0,
        /// The most ticks of a saved flight that are gone through again, to find how fast the body falls.
        max_resumed_ticks: f32 = 4096.0,
    }
}

pub(super) struct SideCrossing {
    /// The floor that the link starts from. It is `None` for a fall that was not planned.
    pub floor: Option<FloorId>,
    pub link: SideLink,
    pub from: Vec2,
    pub to: Vec2,
    pub time: f32,
    /// Where the body last got nearer to the end, and at what `time`.
    pub headway: (Vec2, f32),
    pub revision: u32,
    /// The body has left the ground, or on a ladder has come level with the end.
    pub is_under_way: bool,
    /// The body has been loaded in mid-air, and until it moves the engine may take it to be on a floor.
    pub is_resumed: bool,
    /// How many ticks the body has lingered before gates that it would have missed.
    pub lingered: u32,
    /// The floor that the goal was on when the direction along a ladder was last chosen.
    pub goal_floor: Option<Option<FloorId>>,
    /// The body's speed downward before it lingered.
    pub held_speed: Option<f32>,
    /// How many jumps the body has made in the air, and whether the button was down in the last tick.
    pub arc: u8,
    pub was_jump_pressed: bool,
}

pub(super) enum CrossingResult {
    Going,
    Across,
    Missed,
}

impl SideCrossing {
    fn new(floor: Option<FloorId>, link: SideLink, [from, to]: [Vec2; 2], revision: u32) -> Self {
        Self {
            floor,
            link,
            from,
            to,
            time: 0.0,
            headway: (from, 0.0),
            revision,
            is_under_way: false,
            is_resumed: false,
            lingered: 0,
            goal_floor: None,
            held_speed: None,
            arc: 0,
            was_jump_pressed: false,
        }
    }

    /// Starts across a leg's link, if a body at `x` is near enough to the `takeoff`.
    pub fn begin(
        map: &SideMap,
        SideLeg { from, link }: &SideLeg,
        takeoff: Span,
        (x, speed): (f32, f32),
    ) -> Option<Self> {
        // A body that can no longer stop before the brink that it is to step off had better go on.
        let step_off = link.step_off();
        let beyond = (x + speed * map.parameters.tick - takeoff.low) * step_off;
        let is_committed = speed * step_off > 0.0 && beyond >= -CROSSING.brink_reach;
        if !is_committed
            && link.run_up().is_some_and(|run_up| !run_up.is_ready(x, speed, &map.parameters))
        {
            return None;
        }
        let slack = match &link.way {
            Traversal::Flight(flight) if flight.run_up.is_some() => f32::INFINITY,
            Traversal::Flight(flight) if flight.step_off != 0.0 => map.parameters.footing(),
            Traversal::Flight(flight) => CROSSING.takeoff_share * flight.margin,
            _ => map.parameters.tick_margin(),
        };
        if !takeoff.grown(slack).holds(x) {
            return None;
        }
        let start = map.floor(*from)?.at(takeoff.nearest(x));
        let end = map.floor(link.to)?.at(link.landing.nearest(start.x));
        Some(Self::new(Some(*from), link.clone(), [start, end], map.revision))
    }

    pub fn unplanned(link: SideLink, feet: Vec2) -> Self {
        let end = feet.with_x(link.landing.nearest(feet.x));
        Self { is_under_way: true, ..Self::new(None, link, [feet, end], 0) }
    }

    /// The crossing as a game sees and saves it, in metres. For a flight, `travelled` stands for its
    /// seconds.
    pub fn progress(&self) -> LinkProgress {
        let link = mesh::Link::new(self.link.kind(), to_metres(self.from), to_metres(self.to));
        let time = if self.is_under_way || self.link.kind() == mesh::LinkKind::Jump {
            self.time
        } else {
            0.0
        };
        LinkProgress { link, node: self.link.node(), travelled: time / METRE }
    }

    fn glide(&self, now: &Situation, motion: &mut SideMotion) -> CrossingResult {
        let gap = self.to - Vec2::Y * CROSSING.end_lift - now.body.feet;
        motion.is_carried = true;
        motion.velocity = (gap / now.delta).clamp_length_max(now.speed);
        if gap.length() < CROSSING.end_reach {
            CrossingResult::Across
        } else {
            CrossingResult::Going
        }
    }
}

impl Follower {
    /// The link that the agent is on, in metres. A fall that was not planned does not count.
    pub fn link_progress(&self) -> Option<LinkProgress> {
        let planned = self.crossing.as_ref().filter(|crossing| crossing.floor.is_some());
        planned.map(SideCrossing::progress).or(self.loaded)
    }

    pub fn load_link(&mut self, link: Option<LinkProgress>) {
        *self = Self::default();
        self.loaded = link;
    }

    /// Forgets the link without an event, because the game has taken the agent across or off it.
    pub fn leave_link(&mut self) {
        self.crossing = None;
        self.loaded = None;
        self.admitted = None;
        self.commitment_time = 0.0;
    }

    pub fn end_crossing(&mut self) {
        if self.link_progress().is_some() {
            self.events.push(AgentEvent::LinkExited);
        }
        self.leave_link();
    }

    pub(super) fn is_flying(&self) -> bool {
        self.crossing
            .as_ref()
            .is_some_and(|crossing| matches!(crossing.link.way, Traversal::Flight(_)))
    }

    /// Whether the agent waits for the game to take it across.
    pub(super) fn is_held(&self, now: &Situation) -> bool {
        self.crossing.as_ref().is_some_and(|crossing| {
            let is_placed = matches!(crossing.link.way, Traversal::Placed { .. });
            crossing.floor.is_some() && (!now.crosses_links || is_placed && !now.is_driven)
        })
    }

    /// Takes up a link from a saved state.
    pub(super) fn resume(&mut self, map: &SideMap, now: &Situation, motion: &mut SideMotion) {
        let Some(saved) = self.loaded else { return };
        let [from, to] = [saved.link.from, saved.link.to].map(to_pixels);
        // A body from a pool may have been put anywhere since.
        let reach = from.distance(to)
            + map.parameters.jump_height()
            + 2.0 * map.parameters.size.max_element();
        if now.body.feet.distance(from) > reach {
            self.end_crossing();
            return;
        }
        let near =
            map.floors_in(Rect::between(from, from).grown(Vec2::ONE)).chain(map.platform_stops());
        let legs = near.flat_map(|floor| floor.links.iter().map(move |link| (floor, link)));
        let legs = legs.filter(|(floor, link)| {
            let end = map.floor(link.to).map(|end| end.at(link.landing.nearest(to.x)));
            (link.kind(), link.node()) == (saved.link.kind, saved.node)
                && floor.at(link.takeoff.nearest(from.x)).distance(from) < CROSSING.saved_reach
                && end.is_some_and(|end| end.distance(to) < CROSSING.saved_reach)
        });
        let time = saved.travelled * METRE;
        let ticks = (time / now.delta).round().min(CROSSING.max_resumed_ticks) as u32;
        let body_on = |flight: &Flight| {
            let start = Airborne { feet: from, speed: -flight.launch, arc: 0 };
            (0..ticks).fold(start, |body, _| flight.advanced(body, now.delta, &map.parameters))
        };
        // Of several flights between the same places, the one is chosen whose arc the body is on.
        let miss = |link: &SideLink| match &link.way {
            Traversal::Flight(flight) => (body_on(flight).feet.y - now.body.feet.y).abs().to_bits(),
            _ => 0,
        };
        let Some((floor, link)) = legs.min_by_key(|(_, link)| miss(link)) else {
            self.end_crossing();
            return;
        };
        let mut crossing =
            SideCrossing::new(Some(floor.id), link.clone(), [from, to], map.revision);
        if let Traversal::Flight(flight) = &link.way
            && time > 0.0
            && (now.body.feet.y - from.y).abs() + time / now.delta > 1.5
        {
            let Airborne { speed, arc, .. } = body_on(flight);
            motion.velocity.y = speed + map.parameters.gravity_at(speed) * now.delta / 2.0;
            crossing.arc = arc;
            self.air_jumps_made = arc;
            crossing.time = time;
            crossing.is_under_way = true;
            crossing.is_resumed = true;
        }
        self.crossing = Some(crossing);
        self.loaded = None;
    }

    /// Goes on with the crossing, if there is one. Returns whether that takes up this tick.
    pub(super) fn cross(
        &mut self,
        map: &SideMap,
        traffic: &mut Traffic,
        now: &Situation,
        motion: &mut SideMotion,
    ) -> bool {
        let is_held = self.is_held(now);
        let Some(crossing) = &mut self.crossing else { return false };
        if crossing.floor.is_some() && self.status != AgentStatus::Unreachable {
            self.status = AgentStatus::OnLink;
        }
        for floor in crossing.floor.into_iter().chain([crossing.link.to]) {
            if let Some((stop, _)) = map.moving_platform_of(floor) {
                hold_lift(map, traffic, stop);
                self.facility = Some(stop.platform);
            }
        }
        let own_door = crossing.floor.and_then(|floor| map.floor(floor)?.door);
        for door in own_door.into_iter().chain(crossing.link.door) {
            traffic.doors.note_use(door, SLIDING_LEAF);
        }
        self.facility = crossing.link.node().or(self.facility);
        if let Some(node) = self.facility {
            traffic.occupancy.occupy(node);
        }
        self.reconsider_ladder(map, now);
        let Some(crossing) = &mut self.crossing else { return false };
        if is_held {
            motion.is_held = true;
            return true;
        }
        if std::mem::take(&mut crossing.is_resumed) {
            return true;
        }
        if std::mem::replace(&mut crossing.revision, map.revision) != map.revision
            && crossing.floor.is_some()
        {
            let from = crossing.floor.and_then(|floor| map.floor(floor));
            let is_gone = match crossing.link.node() {
                Some(node) => {
                    !map.placed.features.contains_key(&node)
                        || map.floor(crossing.link.to).is_none()
                            && !map.is_baking()
                            && map.locate(crossing.to).is_none()
                }
                None => {
                    from.is_none_or(|from| !from.links.contains(&crossing.link))
                        || map.floor(crossing.link.to).is_none()
                }
            };
            if is_gone {
                self.end_crossing();
                self.allow_steering_fall();
                return false;
            }
        }
        let route = self.route.as_ref();
        let next =
            route.and_then(|route| route.legs.iter().find(|leg| leg.from == crossing.link.to));
        let aim = next.map(|leg| leg.link.takeoff.nearest(crossing.to.x));
        let aim = aim.or(route.map(|route| route.end.point.x)).unwrap_or(crossing.to.x);
        let before = *motion;
        let arc_before = crossing.arc;
        let mut progress = match crossing.link.way.clone() {
            Traversal::Flight(flight) => crossing.fly(&flight, aim, map, now, motion),
            Traversal::Ladder { x, grip, .. } => crossing.climb(x, grip, map, now, motion),
            _ => crossing.glide(now, motion),
        };
        crossing.time += now.delta;
        self.air_jumps_made += crossing.arc - arc_before;
        let has_gained = now.body.feet.distance(crossing.to)
            < crossing.headway.0.distance(crossing.to) - CROSSING.least_headway;
        if has_gained || crossing.link.node().is_none() || now.speed <= 0.0 {
            crossing.headway = (now.body.feet, crossing.time);
        } else if crossing.time - crossing.headway.1 > now.stuck_time {
            progress = CrossingResult::Missed;
        }
        match progress {
            CrossingResult::Going => return true,
            CrossingResult::Across => {
                let is_next = |leg: &mut SideLeg| {
                    Some(leg.from) == crossing.floor && leg.link == crossing.link
                };
                if let Some(route) = &mut self.route {
                    route.legs.pop_front_if(is_next);
                }
            }
            CrossingResult::Missed => {
                if let Some(floor) = crossing.floor {
                    self.misses.add(floor, &crossing.link);
                }
                self.route = None;
                self.pending_repath = Some(RepathReason::LeftPath);
            }
        }
        *motion = before;
        if crossing.link.node().is_some() {
            motion.velocity.y = 0.0;
        }
        self.end_crossing();
        false
    }
}
