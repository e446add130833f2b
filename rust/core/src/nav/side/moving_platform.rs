//! A moving platform, and what has been learnt of its timetable by watching it.

use super::floor_id::FloorId;
use super::span::{Rect, Span};
use super::to_pixels;
use crate::collision::CollisionCache;
use crate::nav::world::Platform;
use glam::Vec2;

/// Pixels within which it is at a stop, and seconds there that count as a pause.
const AT_STOP: f32 = 4.0;
const PAUSE: f32 = 0.25;

/// A platform in a side view. Agents stand on its deck, which is the top of its widest shape.
#[derive(Clone, Debug, Default)]
pub(crate) struct MovingPlatform {
    /// About the body's origin.
    pub deck: Rect,
    pub is_one_way: bool,
    pub stops: Vec<Option<Vec2>>,
    pub capacity: usize,
    pub position: Vec2,
    pub velocity: Vec2,
    pub platform_stops: Vec<Option<FloorId>>,
    pub is_stale: bool,
    /// It has turned round at a stop too soon to be walked off.
    pub is_fleeting: bool,
    /// Seconds for which it has not moved.
    pub still_for: f32,
    is_braking: bool,
    /// Seconds for which it has stood at a stop, and for which it stood at the one before.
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

    /// Returns whether it has turned out to pause, or not to.
    pub fn move_to(&mut self, position: Vec2, delta: f32) -> bool {
        let velocity = (position - self.position) / delta.max(1e-6);
        self.is_braking = velocity.length() < 0.998 * self.velocity.length();
        self.velocity = velocity;
        self.position = position;
        self.still_for = if velocity.length() > 1.0 { 0.0 } else { self.still_for + delta };
        let was_fleeting = self.is_fleeting;
        let reach = AT_STOP + velocity.length() * delta;
        let is_at_stop = self.stops.iter().flatten().any(|stop| stop.distance(position) < reach);
        if is_at_stop {
            self.dwell += if velocity.length() < 1.0 { delta } else { 0.0 };
            self.is_fleeting &= self.dwell < PAUSE;
        } else if self.was_at_stop {
            // It need not pause at a stop that it only passes.
            let behind =
                self.stops.iter().flatten().filter(|&&stop| velocity.dot(stop - position) < 0.0);
            self.is_fleeting |= behind.count() == 1 && self.dwell < PAUSE;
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

    /// From a stop to where the body is.
    pub fn offset_from(&self, stop: usize) -> Option<Vec2> {
        Some(self.position - (*self.stops.get(stop)?)?)
    }

    /// Seconds until it is at a stop that it is heading for.
    pub fn time_to(&self, stop: usize) -> Option<f32> {
        let offset = self.offset_from(stop)?;
        let closing = -offset.normalize_or_zero().dot(self.velocity);
        (closing > 1.0).then(|| offset.length() / closing * if self.is_braking { 2.0 } else { 1.0 })
    }

    /// Whether it stands at a stop and, to judge by its last pause, will for so many seconds more.
    pub fn stays_at(&self, stop: usize, time: f32) -> bool {
        let is_there = self.offset_from(stop).is_some_and(|offset| offset.length() < AT_STOP);
        // One that outstays its last pause waits to be called.
        let has_time = self.dwell + time < self.last_dwell || self.dwell > self.last_dwell + PAUSE;
        is_there
            && self.velocity.length() < 1.0
            && (has_time || self.dwell < 0.1 && self.last_dwell >= PAUSE)
    }

    /// Where a jumper may be along X without getting under a solid deck that is coming down.
    pub fn clear_way(&self, feet: Vec2, width: f32) -> Span {
        let is_overhead = self.velocity.y > 1.0 && feet.y > self.position.y + self.deck.min.y;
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

    /// From a stop to where it will be after so many seconds.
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
