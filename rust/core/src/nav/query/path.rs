//! What the planner gives: a corridor of polygons to follow, and the string-pulled path through it.

use super::costs::Costs;
use super::funnel::{corners, stretches};
use super::shortcuts::cost_of;
use super::step::Step;
use super::view::MeshQuery;
use crate::base::{flat_distance, nearest_on_segment};
use crate::nav::mesh::LinkKind;
use glam::{Affine3A, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PathStatus {
    Complete,
    Partial,
    #[default]
    Unreachable,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub points: Vec<Vec3>,
    /// The kind of each segment between two points.
    pub link_kinds: Vec<LinkKind>,
    pub length: f32,
    pub cost: f32,
    pub visited_nodes: usize,
    pub status: PathStatus,
}

impl Path {
    /// Multiplies all lengths, to give the path in other units.
    pub fn scaled(mut self, factor: f32) -> Self {
        self.points.iter_mut().for_each(|point| *point *= factor);
        Self { length: self.length * factor, cost: self.cost * factor, ..self }
    }

    /// Transforms the path from a platform navmesh's space to the world's.
    pub fn placed(mut self, pose: &Affine3A) -> Self {
        if *pose != Affine3A::IDENTITY {
            self.points.iter_mut().for_each(|point| *point = pose.transform_point3(*point));
        }
        self
    }

    /// Appends the next path, with a segment of `kind` between the two.
    pub fn joined(mut self, kind: LinkKind, next: Self) -> Self {
        let Some((&last, first)) = self.points.last().zip(next.points.first()) else {
            return if self.points.is_empty() { next } else { self };
        };
        let step = last.distance(*first);
        self.points.extend(next.points);
        self.link_kinds.extend([kind].into_iter().chain(next.link_kinds));
        Self {
            length: self.length + step + next.length,
            cost: self.cost + step + next.cost,
            visited_nodes: self.visited_nodes + next.visited_nodes,
            status: next.status,
            ..self
        }
    }
}

fn length_of(points: &[Vec3]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// A corridor with its ends. Without steps, there was no mesh to start from.
#[derive(Clone, Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub start: Vec3,
    pub end: Vec3,
    pub status: PathStatus,
    pub visited_nodes: usize,
    /// The plan's route leads through tiles that have never been baked.
    pub explores: bool,
    /// The plan falls short while tiles are on their way, and is to be made again when they come.
    pub is_provisional: bool,
}

impl Plan {
    /// Pulls the string through the corridor. The path's cost is left at 0 if the mesh has changed under the
    /// plan.
    pub fn to_path(&self, mesh: MeshQuery, costs: &Costs) -> Path {
        let is_current = mesh.still_has(&self.steps);
        let mut path =
            Path { visited_nodes: self.visited_nodes, status: self.status, ..Path::default() };
        path.points.reserve(self.steps.len() / 2 + 2);
        path.link_kinds.reserve(self.steps.len() / 2 + 1);
        let mut last_terrain = None;
        for (stretch, from, to) in stretches(self.start, &self.steps, self.end) {
            let link = stretch[0]
                .link
                .as_ref()
                .filter(|_| !path.points.is_empty())
                .map(|placed| placed.link);
            path.link_kinds.extend(link.map(|link| link.kind));
            let first = path.points.len();
            path.points.push(from);
            for point in corners(from, &stretch[1..], to).map(|(corner, _)| corner).chain([to]) {
                // Portals whose ends line up give corners that do not turn.
                if let [.., before, last] = path.points[..]
                    && path.link_kinds.last() == Some(&LinkKind::Walk)
                    && flat_distance(nearest_on_segment(before, point, last), last) < 1e-3
                {
                    path.points.pop();
                    path.link_kinds.pop();
                }
                if path.points.last() != Some(&point) {
                    path.points.push(point);
                    path.link_kinds.push(LinkKind::Walk);
                }
            }
            if is_current {
                let terrain = |step: &Step| mesh.polygon(step.polygon.index).terrain;
                let entry =
                    last_terrain.map_or(0.0, |last| costs.entry(last, terrain(&stretch[0])));
                let own = terrain(&stretch[0]);
                let walk = if stretch.iter().all(|step| terrain(step) == own) {
                    length_of(&path.points[first..]) * costs.travel(own)
                } else {
                    cost_of(mesh, costs, from, stretch, to)
                };
                path.cost += link.map_or(0.0, |link| link.cost()) + entry + walk;
                last_terrain = stretch.last().map(terrain);
            }
        }
        path.length = length_of(&path.points);
        path
    }
}
