//! A moving platform, and what has been learnt of its timetable by watching it. Its deck is the top, on which an agent stands.

use super::floor_id::FloorId;
use super::span::{Rect, Span};
use super::to_pixels;
use crate::base::tuning;
use crate::collision::CollisionCache;
use crate::nav::world::Platform;
use glam::Vec2;

tuning! {
    /// How a platform's timetable is read from its movement.
    PLATFORM: MovingPlatformSettings {
        /// Pixels within which a platform is at a stop. Less misses the stops of one that eases in.
        stop_reach: f32 = 4.0,
        /// Seconds at a stop that count as a pause. Less lets agents walk onto a deck that is already
        /// leaving.
        least_pause: f32 = 0.25,
        /// Pixels a second under which a platform stands still. At 0 rounding would keep it moving.
        still_speed: f32 = 1.0,
        /// The share of the last tick's speed under which a platform is braking. At 1 rounding would
        /// pass for braking.
        braking_share: f32 = 0.998,
        /// Seconds into a pause in which an agent sets off however long it needs. At 0 a slow one would
        /// never board.
        fresh_pause: f32 = 0.1,
    }
}

/// A platform in a side view. Agents stand on its deck, which is the top of its widest shape.
#[derive(Clone, Debug, Default)]
pub(crate) struct MovingPlatform {
    /// The deck's box, relative to the origin of the platform's body.
    pub deck: Rect,
    pub is_one_way: bool,
    pub stops: Vec<Option<Vec2>>,
    pub capacity: usize,
    pub position: Vec2,
    pub velocity: Vec2,
    /// For each stop, the floor that stands for the deck while it is there.
    pub platform_stops: Vec<Option<FloorId>>,
    /// The floors of the stops have to be traced again.
    pub is_stale: bool,
    /// The platform has turned round at a stop too soon to be walked off.
    pub is_fleeting: bool,
    /// Seconds for which the platform has not moved.
    pub still_for: f32,
    is_braking: bool,
    /// Seconds for which the platform has stood at this stop, and for which it stood at the one before.
    dwell: f32,
    last_dwell: f32,
    was_at_stop: bool,
}

impl MovingPlatform {
    pub fn read(platform: &Platform, cache: &CollisionCache, mask: u32) -> Self {
        let position = to_pixels(platform.placement.translation.into());
        let mut deck = Rect::default();
        let mut is_one_way = false;
        for part in cache.parts_of(platform.body, mask) {
            let Some(bounds) = part.bounds() else { continue };
            part.for_each_ring(&bounds, |ring| {
                let rect = Rect::around(ring.iter().map(|&at| to_pixels(at) - position));
                if rect.across().width() > deck.across().width() {
                    deck = rect;
                    is_one_way = part.is_one_way();
                }
            });
        }
        let stops = platform.stops.iter().map(|stop| stop.map(to_pixels)).collect();
        let capacity = platform.capacity;
        Self { deck, is_one_way, stops, capacity, position, is_stale: true, ..Self::default() }
    }

    pub fn is_built_like(&self, other: &Self) -> bool {
        let is_near = |a: Vec2, b: Vec2| a == b || a.distance(b) < 0.5;
        (self.is_one_way, &self.stops) == (other.is_one_way, &other.stops)
            && is_near(self.deck.min, other.deck.min)
            && is_near(self.deck.max, other.deck.max)
    }

    /// Follows the platform for one tick. Returns whether `is_fleeting` has changed.
    pub fn move_to(&mut self, position: Vec2, delta: f32) -> bool {
        let velocity = (position - self.position) / delta.max(1e-6);
        self.is_braking = velocity.length() < PLATFORM.braking_share * self.velocity.length();
        self.velocity = velocity;
        self.position = position;
        self.still_for =
            if velocity.length() > PLATFORM.still_speed { 0.0 } else { self.still_for + delta };
        let was_fleeting = self.is_fleeting;
        let reach = PLATFORM.stop_reach + velocity.length() * delta;
        let is_at_stop = self.stops.iter().flatten().any(|stop| stop.distance(position) < reach);
        if is_at_stop {
            self.dwell += if velocity.length() < PLATFORM.still_speed { delta } else { 0.0 };
            self.is_fleeting &= self.dwell < PLATFORM.least_pause;
        } else if self.was_at_stop {
            // A platform need not pause at a stop that it only passes.
            let behind =
                self.stops.iter().flatten().filter(|&&stop| velocity.dot(stop - position) < 0.0);
            self.is_fleeting |= behind.count() == 1 && self.dwell < PLATFORM.least_pause;
            self.last_dwell = std::mem::take(&mut self.dwell);
        }
        self.was_at_stop = is_at_stop;
        self.is_fleeting != was_fleeting
    }

    /// The stop that the platform is at.
    pub fn stop(&self) -> Option<usize> {
        let is_here = |stop: &Option<Vec2>| stop.is_some_and(|at| at.distance(self.position) < 1.0);
        self.stops.iter().position(is_here)
    }

    /// The offset from a stop to where the platform is.
    pub fn offset_from(&self, stop: usize) -> Option<Vec2> {
        Some(self.position - (*self.stops.get(stop)?)?)
    }

    /// Seconds until the platform is at a stop, or `None` unless it is heading there.
    pub fn time_to(&self, stop: usize) -> Option<f32> {
        let offset = self.offset_from(stop)?;
        let closing = -offset.normalize_or_zero().dot(self.velocity);
        (closing > PLATFORM.still_speed)
            .then(|| offset.length() / closing * if self.is_braking { 2.0 } else { 1.0 })
    }

    /// Whether the platform stands at a stop and, to judge by its last pause, will for `time` seconds
    /// more.
    pub fn stays_at(&self, stop: usize, time: f32) -> bool {
        let is_there =
            self.offset_from(stop).is_some_and(|offset| offset.length() < PLATFORM.stop_reach);
        // A platform that outstays its last pause is taken to be waiting for a call.
        let has_time = self.dwell + time < self.last_dwell
            || self.dwell > self.last_dwell + PLATFORM.least_pause;
        is_there
            && self.velocity.length() < PLATFORM.still_speed
            && (has_time
                || self.dwell < PLATFORM.fresh_pause && self.last_dwell >= PLATFORM.least_pause)
    }

    /// Where a jumper may be along X without getting under a solid deck that is coming down.
    pub fn clear_way(&self, feet: Vec2, width: f32) -> Span {
        let is_overhead =
            self.velocity.y > PLATFORM.still_speed && feet.y > self.position.y + self.deck.min.y;
        let shaft = self.deck.across().grown(width / 2.0 + 1.0);
        let x = feet.x - self.position.x;
        if self.is_one_way || !is_overhead {
            Span::ALL
        } else if x < (shaft.low + shaft.high) / 2.0 {
            Span { high: (self.position.x + shaft.low).max(feet.x), ..Span::ALL }
        } else {
            Span { low: (self.position.x + shaft.high).min(feet.x), ..Span::ALL }
        }
    }

    /// The offset from a stop to where the platform will be after `time` seconds.
    pub fn offset_after(&self, stop: usize, time: f32) -> Vec2 {
        let offset = self.offset_from(stop).unwrap_or_default();
        match self.time_to(stop) {
            Some(left) if left > time => offset * (1.0 - time / left),
            Some(left) if self.is_fleeting => -self.velocity * (time - left),
            Some(_) => Vec2::ZERO,
            None => offset + self.velocity * time,
        }
    }
}
