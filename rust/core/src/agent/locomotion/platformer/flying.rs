//! Takes a follower through a jump or a drop.

use super::crossing::{CrossingResult, SideCrossing};
use super::motion::{SideMotion, Situation};
use crate::base::tuning;
use crate::nav::side::{Airborne, Flight};
use crate::nav::side::{FloorId, SideMap};

tuning! {
    /// When a flight has failed, and how a body leaves the ground.
    FLYING: FlyingSettings {
        /// Seconds within which a body has to leave the ground. Less counts a slow controller's jump as
        /// a miss.
        takeoff_time: f32 = 0.3,
        /// Seconds beyond twice its duration after which a flight is missed. Less gives up on a body
        /// that falls slowly.
        overtime: f32 = 2.0,
        /// Pixels under its landing's height at which a body has fallen past that. Less gives up on a landing on a slope.
        sag: f32 = 12.0,
        /// The ticks of one flight for which a driven body may linger before a gate that it would miss.
        /// More shows as hovering.
        max_lingering: u32 = 4,
        /// Agent widths that a body may walk before it has to have left a brink. Less counts a wide
        /// body's drop as a miss.
        step_off_widths: f32 = 2.0,
        /// Pixels by which a body is first put into a one-way platform to drop through. Less lets the
        /// engine lift it back.
        first_sink: f32 = 1.5,
        /// Pixels that each further try adds. At 0 a platform with a deep margin could never be dropped
        /// through.
        sink_per_tick: f32 = 2.0,
        /// The fewest seconds that steering takes to be left. Near 0 a late body would swerve at full
        /// speed.
        least_time_left: f32 = 0.1,
        /// The fewest pixels that a body walks beyond a brink. At 0 it would stay on the edge of a
        /// narrow gap.
        least_overstep: f32 = 0.2,
        /// The shortest step toward a brink, in pixels. At 0 a body that is wider than the map's would
        /// never fall.
        least_step: f32 = 0.5,
    }
}

impl SideCrossing {
    fn has_landed_on(&self, floor: FloorId, map: &SideMap) -> bool {
        let is_near = |from: FloorId| {
            let walks = map.floor(from).into_iter().flat_map(|from| &from.links);
            walks.filter(|link| link.is_walk()).map(|link| link.to)
        };
        let platform =
            |floor| map.moving_platform_of(floor).map(|(platform_stop, _)| platform_stop.platform);
        let to = self.link.to;
        floor == to
            || is_near(to).any(|next| next == floor || is_near(next).any(|next| next == floor))
            || platform(floor).is_some() && platform(floor) == platform(to)
    }

    /// Steers the flight for one tick. `aim` is the X that the agent goes to after it lands.
    pub fn fly(
        &mut self,
        flight: &Flight,
        aim: f32,
        map: &SideMap,
        now: &Situation,
        motion: &mut SideMotion,
    ) -> CrossingResult {
        let body = now.body;
        let parameters = &map.parameters;
        let delta = now.delta;
        let is_settling =
            flight.launch > 0.0 && body.velocity.y >= 0.0 && self.time < FLYING.takeoff_time;
        if is_settling && !(self.is_under_way || body.is_on_floor || now.is_driven) {
            return CrossingResult::Going;
        }
        self.is_under_way |= !body.is_on_floor;
        if body.is_on_floor && self.time > 0.0 {
            let floor = map.locate(body.feet).map(|spot| spot.floor);
            let is_level = (body.feet.y - self.from.y).abs() < 0.5 && !self.is_under_way;
            let walked = if flight.step_off == 0.0 {
                0.0
            } else {
                FLYING.step_off_widths * parameters.size.x
                    / flight.run_up.as_ref().map_or(now.speed, |run_up| run_up.speed.abs()).max(1.0)
            };
            if floor
                .is_some_and(|floor| self.has_landed_on(floor, map) && Some(floor) != self.floor)
                && !is_level
            {
                return CrossingResult::Across;
            }
            // A rounded body leaves a brink in little hops.
            let is_rolling = flight.step_off != 0.0 && floor == self.floor;
            if self.is_under_way && !is_rolling || self.time > FLYING.takeoff_time + walked {
                return CrossingResult::Missed;
            }
        }
        // A body that has fallen past its landing has to choose another in time, or it may come down on a hazard.
        let has_fallen_past = map.has_hazards
            && flight.is_past(body.feet.y - FLYING.sag, self.arc)
            && body.velocity.y > 0.0
            && map.moving_platform_of(self.link.to).is_none();
        if has_fallen_past
            || self.time > 2.0 * flight.duration + FLYING.overtime && self.is_under_way
        {
            return CrossingResult::Missed;
        }
        if body.is_on_floor && flight.step_off != 0.0 {
            self.step_off(flight, map, now, motion);
            return CrossingResult::Going;
        }
        if body.is_on_floor && flight.launch > 0.0 {
            motion.velocity.y = -flight.launch + parameters.gravity * delta / 2.0;
        } else if body.is_on_floor {
            // How deep the body has to sink depends on the platform's own margin, so each tick tries
            // deeper.
            motion.buttons.drop = true;
            motion.sink = FLYING.first_sink + FLYING.sink_per_tick * self.time / delta;
        } else if let Some(speed) = self.held_speed.take() {
            motion.velocity.y = speed;
        }
        let gravity = parameters.gravity_at(body.velocity.y);
        let speed = motion.velocity.y - if motion.sink > 0.0 { 0.0 } else { gravity * delta / 2.0 };
        let speed =
            if body.velocity.y == 0.0 && !body.is_on_floor { speed.max(0.0) } else { speed };
        let mut air = Airborne { feet: body.feet, speed, arc: self.arc };
        // A game's own controller jumps again only for a new press.
        if !body.is_on_floor
            && flight.is_jump_due(air, delta)
            && (now.is_driven || !self.was_jump_pressed)
        {
            self.arc += 1;
            air = Airborne { speed: -parameters.launch_speed(), arc: self.arc, ..air };
            motion.velocity.y = air.speed + parameters.gravity * delta / 2.0;
        }
        let is_short = flight.launch < parameters.launch_speed() && self.arc == 0;
        let has_risen = is_short && body.feet.y + motion.velocity.y * delta < flight.top;
        let has_jumped = flight.launch > 0.0 || self.arc > 0;
        // The button is let go a tick before the top, so that it can be pressed again right there.
        let has_next_jump = usize::from(self.arc) < flight.air_jumps.len();
        let is_rising = air.speed < if has_next_jump { -parameters.gravity * delta } else { 0.0 };
        motion.buttons.jump = has_jumped && (body.is_on_floor || is_rising && !has_risen);
        self.was_jump_pressed = motion.buttons.jump;

        let left = (flight.duration - self.time).max(FLYING.least_time_left);
        let wanted =
            ((self.link.landing.nearest(aim) - body.feet.x) / left).clamp(-now.speed, now.speed);
        let moving_platform = map.moving_platform_of(self.link.to);
        let shift = moving_platform.map_or(0.0, |(platform_stop, moving_platform)| {
            moving_platform.offset_after(platform_stop.stop, left).x
        });
        let speeds = [now.run_speed, wanted, shift];
        let with_inertia = parameters
            .has_inertia()
            .then(|| flight.steer_with_inertia(air, speeds, body.is_on_floor, parameters));
        motion.velocity.x = with_inertia
            .flatten()
            .unwrap_or_else(|| flight.steer(air, wanted, shift, parameters, delta));
        if let Some((_, moving_platform)) = moving_platform {
            let way = moving_platform.clear_way(body.feet, parameters.size.x);
            motion.velocity.x =
                (way.nearest(body.feet.x + motion.velocity.x * delta) - body.feet.x) / delta;
        }
        let may_linger = now.is_driven && self.lingered < FLYING.max_lingering && !body.is_on_floor;
        let next_y = body.feet.y + motion.velocity.y * delta;

        if may_linger
            && moving_platform.is_none()
            && let Some(y) = flight.hitch(air, next_y, parameters)
        {
            self.held_speed = Some(motion.velocity.y);
            self.lingered += 1;
            motion.velocity.y = (y - body.feet.y) / delta + 1e-3f32.copysign(motion.velocity.y);
        }
        CrossingResult::Going
    }

    /// Walks the body off a brink, but no further over it than a narrow gap allows.
    fn step_off(&self, flight: &Flight, map: &SideMap, now: &Situation, motion: &mut SideMotion) {
        if let Some(run_up) = &flight.run_up {
            motion.velocity.x = run_up.speed;
            return;
        }
        let way = flight.step_off;
        let brink = self.link.takeoff.low;
        let near =
            flight.gates.iter().take_while(|gate| gate.y <= self.from.y + map.parameters.size.y);
        let room = near.chain(flight.gates.first()).map(|gate| (gate.span.end(way) - brink) * way);
        let beyond = room.fold(now.speed * now.delta, f32::min).max(FLYING.least_overstep);
        let drift = self.floor.map_or(0.0, |floor| map.drift_of(floor).x);
        // A body that is wider than the map's has further to go.
        let length = (beyond + (brink + drift - now.body.feet.x) * way).max(FLYING.least_step);
        motion.velocity.x = way * now.speed.min(length / now.delta);
    }
}
