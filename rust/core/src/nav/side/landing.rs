//! Finds where a body that is already in the air can still land, as after a shove or a missed jump.

use super::flight::Airborne;
use super::link::SideLink;
use super::map::SideMap;
use super::span::Span;
use super::sweep::{AirJumps, Sweep};
use super::takeoff::Takeoff;

impl SideMap {
    /// A flight to each floor that a body in the air can still steer to, from a `run_speed` along X. It uses the
    /// fewest of its `spare_jumps` with which there is any.
    pub(crate) fn ways_down(
        &self,
        body: Airborne,
        run_speed: f32,
        spare_jumps: u8,
    ) -> Vec<SideLink> {
        let Airborne { feet, speed, .. } = body;
        let mut sweep = Sweep::new(self);
        let takeoff = Takeoff {
            span: Span::at(feet.x),
            y: feet.y,
            height_error: 0.0,
            speed,
            step_off: 0.0,
            brinks: Span::ALL,
            runway: Span::ALL,
            run_speed: Some(run_speed),
        };
        let ways_with = |count: u8| {
            let air_jumps = AirJumps { count, delay: 0.0 };
            sweep.run(takeoff.span, feet.y, speed, self.parameters.deepest_fall(), air_jumps);
            let landings = sweep.landings.iter().filter(|landing| landing.mark.gate.arc == count);
            Vec::from_iter(landings.filter_map(|landing| {
                let floor = self.floor(landing.floor)?;
                let attempt =
                    takeoff.attempt(&sweep, landing, floor, &self.parameters, |_| true, &mut 0)?;
                Some(takeoff.link(attempt, &sweep, landing, &self.parameters))
            }))
        };
        (0..=spare_jumps).map(ways_with).find(|ways| !ways.is_empty()).unwrap_or_default()
    }
}
