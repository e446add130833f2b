//! Reads a corridor ahead of its agent: lengths, corners, and what has to be waited for.

use super::corridor::Corridor;
use crate::base::{NodeId, flat_distance, nearest_on_segment};
use crate::nav::mesh::PlacedLink;
use crate::nav::query::{MeshQuery, Step, corners, stretches};
use glam::Vec3;

/// How many steps ahead a checkpoint is looked for.
const MAX_STEPS: usize = 40;

/// A place on a path at which an agent may have to wait.
pub(super) enum Checkpoint {
    Door { node: NodeId, is_front: bool },
    Link(PlacedLink),
    End,
}

fn length_of(start: Vec3, steps: &[Step], end: Vec3) -> f32 {
    let mut last = start;
    let mut length = 0.0;
    for (stretch, from, to) in stretches(start, steps, end) {
        let turns = corners(from, &stretch[1..], to).map(|(corner, _)| corner);
        for point in [from].into_iter().chain(turns).chain([to]) {
            length += std::mem::replace(&mut last, point).distance(point);
        }
    }
    length
}

impl Corridor {
    pub fn remaining(&self) -> f32 {
        let (here, steps) = self.ahead();
        length_of(here, steps, self.end())
    }

    pub fn length_beyond_link(&self) -> f32 {
        let (_, steps) = self.ahead();
        let link =
            steps.iter().enumerate().skip(1).find_map(|(at, step)| Some((at, step.link.as_ref()?)));
        link.map_or(0.0, |(at, placed)| length_of(placed.link.to, &steps[at..], self.end()))
    }

    /// The agent's point, the steps that it walks into before any link, and where that walk ends.
    fn walk(&self) -> (Vec3, &[Step], Vec3) {
        let (here, steps) = self.ahead();
        let steps = steps.get(1..).unwrap_or_default();
        let walked = steps.iter().take_while(|step| step.link.is_none()).count();
        (here, &steps[..walked], steps.get(walked).map_or(self.end(), |step| step.left))
    }

    /// The corners up to the next link or the path's end, followed by that link's start or that end.
    pub fn waypoints(&self) -> impl Iterator<Item = Vec3> {
        let (here, steps, end) = self.walk();
        corners(here, steps, end).map(|(corner, _)| corner).chain([end])
    }

    /// The point that is `distance` along the waypoints, or the last one, and the metres left after it,
    /// up to `limit`.
    pub fn point_ahead(&self, distance: f32, limit: f32) -> (Vec3, f32) {
        let mut last = self.ahead().0;
        let mut walked = 0.0;
        let mut found = None;
        for point in self.waypoints() {
            if found.is_none() && walked + last.distance(point) >= distance {
                found = Some(last.move_towards(point, distance - walked));
            }
            walked += std::mem::replace(&mut last, point).distance(point);
            if walked >= distance + limit {
                break;
            }
        }
        (found.unwrap_or(last), (walked - distance).clamp(0.0, limit))
    }

    /// Whether a shut door is between the agent and the path's end.
    pub fn has_shut_door(&self, mesh: MeshQuery) -> bool {
        let mut pairs = self.ahead().1.windows(2);
        mesh.has_doors()
            && pairs.any(|pair| {
                mesh.threshold(pair[0].polygon, pair[1].polygon).is_some_and(|door| !door.2.is_open)
            })
    }

    /// The first checkpoint within `reach`, and how far along the path it is. The path's end counts as
    /// one if `is_end_wanted`.
    pub fn checkpoint(
        &self,
        mesh: MeshQuery,
        reach: f32,
        is_end_wanted: bool,
    ) -> Option<(Checkpoint, f32)> {
        let steps = self.ahead().1;
        let has_doors = mesh.has_doors();
        if !has_doors && !is_end_wanted && !mesh.has_links() {
            return None;
        }
        let found = steps.windows(2).take(MAX_STEPS).enumerate().find_map(|(passed, pair)| {
            let door = || {
                let (node, is_front, _) =
                    has_doors.then(|| mesh.threshold(pair[0].polygon, pair[1].polygon))??;
                Some(Checkpoint::Door { node, is_front })
            };
            let checkpoint =
                pair[1].link.as_deref().map(|&placed| Checkpoint::Link(placed)).or_else(door)?;
            Some((checkpoint, passed, [pair[1].left, pair[1].right]))
        });
        let is_end_next = is_end_wanted && (1..=MAX_STEPS).contains(&steps.len());
        let (checkpoint, passed, [left, right]) = found
            .or_else(|| is_end_next.then(|| (Checkpoint::End, steps.len(), [self.end(); 2])))?;
        let (mut last, steps, end) = self.walk();
        let gap_from = |point: Vec3| flat_distance(nearest_on_segment(left, right, point), point);
        let is_in_reach = gap_from(last) < reach;
        if !is_in_reach {
            return None;
        }
        let mut length = 0.0;
        for (corner, _) in corners(last, steps, end).take_while(|&(_, count)| count <= passed) {
            length += std::mem::replace(&mut last, corner).distance(corner);
        }
        Some((checkpoint, length + gap_from(last))).filter(|&(_, distance)| distance < reach)
    }
}
