//! String pulling: the funnel algorithm, which finds the shortest line through a corridor's portals.

use super::step::Step;
use crate::base::{nearest_on_segment, turn};
use glam::{Vec3, Vec3Swizzles};

/// Returns the first corner of the shortest line from `from` through the portals of `steps` to `end`, and the
/// number of portals up to and including the corner's own. Returns `None` if the line is straight.
pub fn first_corner(from: Vec3, steps: &[Step], end: Vec3) -> Option<(Vec3, usize)> {
    let is_underfoot = |step: &&Step| {
        nearest_on_segment(step.left, step.right, from).xz().distance_squared(from.xz()) < 1e-6
    };
    let passed = steps.iter().take_while(is_underfoot).count();
    let first = steps.get(passed)?;
    let mut left = (first.left, passed + 1);
    let mut right = (first.right, passed + 1);
    let portals =
        steps[passed + 1..].iter().map(|step| (step.left, step.right)).chain([(end, end)]);
    for ((new_left, new_right), count) in portals.zip(passed + 2..) {
        if turn(left.0 - from, new_right - from) < 0.0
            && turn(right.0 - from, new_right - from) <= 0.0
        {
            return Some(left);
        } else if turn(right.0 - from, new_left - from) > 0.0
            && turn(left.0 - from, new_left - from) >= 0.0
        {
            return Some(right);
        }
        if turn(right.0 - from, new_right - from) <= 0.0 {
            right = (new_right, count);
        }
        if turn(left.0 - from, new_left - from) >= 0.0 {
            left = (new_left, count);
        }
    }
    None
}

/// Returns every corner of the shortest line, each with the number of portals up to and including its own.
pub fn corners(from: Vec3, steps: &[Step], end: Vec3) -> impl Iterator<Item = (Vec3, usize)> {
    let next = move |&(point, passed): &(Vec3, usize)| {
        first_corner(point, steps.get(passed..)?, end)
            .map(|(corner, count)| (corner, passed + count))
    };
    std::iter::successors(Some((from, 0)), next).skip(1)
}

/// Splits a corridor at its links. Returns each stretch's steps, of which the first is the polygon that it
/// starts in, and its two ends.
pub fn stretches(
    start: Vec3,
    steps: &[Step],
    end: Vec3,
) -> impl Iterator<Item = (&[Step], Vec3, Vec3)> {
    let mut done = 0;
    steps.chunk_by(|_, next| next.link.is_none()).map(move |stretch| {
        let from =
            stretch[0].link.as_ref().filter(|_| done > 0).map_or(start, |placed| placed.link.to);
        done += stretch.len();
        (stretch, from, steps.get(done).map_or(end, |next| next.left))
    })
}
