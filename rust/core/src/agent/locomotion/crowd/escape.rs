//! Where an agent steps when it gives way: out of the other's lane if there is room, and otherwise along it.

use super::body::AvoidanceBody;
use crate::base::{flat_distance, nearest_on_segment, on_plane, tuning};
use glam::{Vec2, Vec3, Vec3Swizzles};

const MOVES: usize = 7;

tuning! {
    /// How the short moves by which an agent can give way are scored. Lengths are half widths of
    /// the lane.
    ESCAPE: EscapeSettings {
        /// Radians off the lane's direction at which moves are tried. Each costs a query of the mesh.
        angles: [f32; MOVES] = [1.55, -1.55, 1.05, -1.05, 0.5, -0.5, 0.0],
        /// The length of each move. Under 1 none would lead out of the lane from its middle.
        length: f32 = 1.2,
        /// A move that a wall cuts shorter than this is dropped, or an agent would press against the
        /// wall.
        least_length: f32 = 0.05,
        /// An agent this far along the lane stands still. More makes it back off further than it needs
        /// to.
        far_enough: f32 = 2.2,
        /// The share of a move at its start in which neighbours do not count. At 0 one that touches
        /// would spoil every move.
        ignored_share: f32 = 0.3,
        /// The score lost for running into a body that will not make room. Under `exit_score` such a
        /// move could win.
        fixed_penalty: f32 = 6.0,
        /// The score lost for running into a body that will make room. More makes a file back off
        /// instead of parting.
        movable_penalty: f32 = 0.5,
        /// The score of a move that leaves the lane. It has to beat any move along the lane.
        exit_score: f32 = 3.0,
        /// The score that such a move loses for each half width along the lane, so that the shortest way
        /// out wins.
        exit_slant_penalty: f32 = 0.2,
        /// The score for each half width from the middle, of a move that stays in the lane. More pins an
        /// agent to the wall.
        sideways_score: f32 = 0.5,
        /// The score for keeping the last direction. At 0 an agent dithers between two equal moves.
        persistence: f32 = 0.2,
        /// Seconds for which a body fails to make a move before another is tried. Less drops a good move while a
        /// body that the game smooths is still starting.
        patience: f32 = 0.5,
    }
}

/// The strip that someone else wants to walk along.
#[derive(Clone, Copy)]
pub(super) struct RequestedLane {
    pub origin: Vec3,
    pub direction: Vec2,
    pub half_width: f32,
}

impl RequestedLane {
    /// How far a point is along the lane, and how far to either side, in half widths.
    pub fn offset_of(&self, point: Vec3) -> Vec2 {
        let gap = (point - self.origin).xz() / self.half_width;
        Vec2::new(gap.dot(self.direction), gap.perp_dot(self.direction).abs())
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Escape {
    /// The unit direction of the chosen move, or zero if the agent stands.
    pub direction: Vec2,
    /// The chosen move's place in `ESCAPE.angles`.
    choice: usize,
    pinned_for: f32,
    /// The moves that the body could not make. The mesh is only as exact as its cells, so it can show a
    /// little room where the body already touches a wall or a door's leaf.
    has_failed: [bool; MOVES],
}

impl Escape {
    pub fn note_pinned(&mut self, is_pinned: bool, delta: f32) {
        self.pinned_for = if is_pinned { self.pinned_for + delta } else { 0.0 };
        if self.pinned_for > ESCAPE.patience {
            self.has_failed[self.choice] = true;
            self.pinned_for = 0.0;
        }
    }

    /// Scores a fan of short moves and takes the best, leaning toward the last choice so as not to dither.
    /// `reach` gives where a move toward a point would end.
    pub fn choose<'a>(
        &mut self,
        own: &AvoidanceBody,
        lane: RequestedLane,
        near: impl Iterator<Item = &'a AvoidanceBody> + Clone,
        reach: impl Fn(Vec3) -> Vec3,
    ) {
        let start = lane.offset_of(own.feet);
        if start.y >= 1.0 || start.x > ESCAPE.far_enough {
            self.direction = Vec2::ZERO;
            return;
        }
        let rate = |angle: f32| {
            let end = reach(
                own.feet
                    + on_plane(
                        Vec2::from_angle(angle).rotate(lane.direction)
                            * lane.half_width
                            * ESCAPE.length,
                    ),
            );
            let offset = lane.offset_of(end);
            let (way, length) = (end - own.feet).xz().normalize_and_length();
            let crowding = near.clone().filter(|other| other.feet != lane.origin).map(|other| {
                let gap = flat_distance(
                    nearest_on_segment(own.feet.lerp(end, ESCAPE.ignored_share), end, other.feet),
                    other.feet,
                );
                let is_fixed = other.heading == Vec2::ZERO && !other.makes_room;
                (1.0 - gap / own.clearance(other)).max(0.0)
                    * if is_fixed { ESCAPE.fixed_penalty } else { ESCAPE.movable_penalty }
            });
            let gain = offset.x - start.x;
            let worth = if offset.y >= 1.0 {
                ESCAPE.exit_score - ESCAPE.exit_slant_penalty * gain
            } else {
                ESCAPE.sideways_score * offset.y + gain
            };
            (length > ESCAPE.least_length * lane.half_width).then(|| {
                (worth - crowding.sum::<f32>() + ESCAPE.persistence * way.dot(self.direction), way)
            })
        };
        let best = (0..MOVES)
            .filter(|&choice| !self.has_failed[choice])
            .filter_map(|choice| Some((choice, rate(ESCAPE.angles[choice])?)))
            .max_by(|(_, (a, _)), (_, (b, _))| a.total_cmp(b));
        match best {
            Some((choice, (_, direction))) => (self.choice, self.direction) = (choice, direction),
            // Whoever was in the way of a failed move may have gone, so all are tried again.
            None => *self = Self::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The direction after each second, for a body in the middle of a lane on open ground.
    fn directions(is_pinned: bool) -> Vec<Vec2> {
        let own = AvoidanceBody { radius: 0.4, ..AvoidanceBody::default() };
        let lane = RequestedLane { origin: Vec3::NEG_X, direction: Vec2::X, half_width: 1.0 };
        let mut escape = Escape::default();
        let after_a_second = |_| {
            for _ in 0..60 {
                escape.note_pinned(is_pinned, 1.0 / 60.0);
                escape.choose(&own, lane, [].iter(), |to| to);
            }
            escape.direction
        };
        (0..4).map(after_a_second).collect()
    }

    #[test]
    fn a_body_keeps_to_a_move_that_it_can_make() {
        let ways = directions(false);
        assert!(ways[0].y.abs() > 0.99 && ways.iter().all(|&way| way == ways[0]), "{ways:?}");
    }

    #[test]
    fn a_body_that_cannot_step_aside_backs_off_along_the_lane() {
        let ways = directions(true);
        assert!(ways.iter().any(|way| way.x > 0.8), "{ways:?}");
    }
}
