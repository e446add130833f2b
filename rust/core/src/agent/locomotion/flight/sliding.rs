//! Keeps a flier off colliders, wherever steering takes it. Each convex piece near it lies behind a plane, and a
//! step that crosses none of those planes is safe.

use super::tuning::WALLS;
use crate::base::View;
use crate::collision::{Aabb, CollisionCache, Separation};
use crate::nav::air::AirWorld;
use glam::Vec3;

/// How often the limits are applied in turn. Each may undo some of another.
const ROUNDS: usize = 4;

/// A limit on a velocity: its part along `normal` is at least `least`.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub normal: Vec3,
    pub least: f32,
}

impl Limit {
    /// The limit that keeps a gap from closing within a tick, or that opens one which is negative.
    pub fn for_gap(normal: Vec3, gap: f32, radius: f32, delta: f32) -> Self {
        Self { normal, least: (-gap / delta).min(WALLS.push_speed * radius) }
    }
}

#[derive(Default)]
pub(super) struct WallSense {
    /// The place of the last look, and how far the flier can go from there and touch nothing.
    looked_from: Vec3,
    room: f32,
    /// Seconds for which that holds, and the map's revision that it holds for.
    time_left: f32,
    revision: u32,
    limits: Vec<Limit>,
}

impl WallSense {
    /// Whether a collider has limited the last step.
    pub fn is_touching(&self) -> bool {
        !self.limits.is_empty()
    }

    /// Finds the colliders that a step of at most `speed` could touch.
    fn look(
        &mut self,
        (position, radius): (Vec3, f32),
        speed: f32,
        (world, walls): (&AirWorld, &CollisionCache),
        delta: f32,
    ) {
        self.limits.clear();
        self.time_left -= delta;
        let step = speed * delta;
        let is_known = self.time_left > 0.0 && self.revision == world.revision;
        if is_known && position.distance(self.looked_from) + step < self.room {
            return;
        }
        let settings = &world.map.settings;
        let clearance = WALLS.clearance * radius;
        let reach = WALLS.reach * radius + step;
        let region = Aabb::from_half_extents(position, Vec3::splat(reach));
        let mut nearest = reach;
        let near = walls.within(&region).chain(world.resting_obstacles().within(&region));
        for collider in
            near.filter(|one| one.owner.is_ground && one.owner.layers & settings.mask != 0)
        {
            let is_one_way = settings.view == View::Side && collider.is_one_way();
            collider.for_each_piece(&region, |piece| {
                let Some(Separation { normal, distance }) = piece.separation(position) else {
                    return;
                };
                nearest = nearest.min(if collider.owner.is_level() { distance } else { 0.0 });
                // A one-way platform stops only a flier that is wholly over it.
                let stops = !is_one_way
                    || normal.z < -0.5 && distance >= radius && !collider.has_inside(position);
                // A flier that is sunk in a surface may be on the wrong side of it, so its path decides the way out.
                if stops
                    && distance > WALLS.sunk_depth * radius
                    && distance - clearance < step.max(WALLS.push_speed * radius * delta)
                {
                    self.limits.push(Limit::for_gap(normal, distance - clearance, radius, delta));
                }
            });
        }
        self.looked_from = position;
        self.room = nearest - clearance;
        self.time_left = WALLS.lease;
        self.revision = world.revision;
    }

    /// The velocity that slides along walls, and as far as those allow along the `contacts` with other fliers.
    pub fn slide(
        &mut self,
        ball @ (_, radius): (Vec3, f32),
        wanted: Vec3,
        contacts: &[Limit],
        level: (&AirWorld, &CollisionCache),
        delta: f32,
    ) -> Vec3 {
        let speed = if contacts.is_empty() {
            wanted.length()
        } else {
            wanted.length().max(WALLS.push_speed * radius)
        };
        self.look(ball, speed, level, delta);
        if self.limits.is_empty() && contacts.is_empty() {
            return wanted;
        }
        let mut velocity = wanted;
        for _ in 0..ROUNDS {
            for limit in contacts.iter().chain(&self.limits) {
                velocity += limit.normal * (limit.least - velocity.dot(limit.normal)).max(0.0);
            }
        }
        let most =
            if self.limits.is_empty() { speed } else { speed.max(WALLS.push_speed * radius) };
        let velocity = velocity.clamp_length_max(most);
        // In a crease the rounds may not agree. A shorter step is always safe, and the slack covers rounding.
        let slack = 1e-3 * radius / delta;
        let share = |limit: &Limit| {
            let allowed = (-limit.least).max(0.0) + slack;
            allowed / (-velocity.dot(limit.normal)).max(allowed)
        };
        velocity * self.limits.iter().map(share).fold(1.0, f32::min)
    }
}
