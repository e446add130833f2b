//! A Dijkstra flood through the air, for a flying guard's searches and position queries.
//!
//! Those ask for places all over an area. A volume has too many, so the flood offers one over each point of a
//! lattice on the ground, at the height that the flier cruises at.

use super::locate::INSET;
use super::map::{AirQuery, BoxRef};
use super::planner::{AirPlanner, BoxProblem, Entry};
use crate::base::cells_between;
use crate::nav::mesh::Location;
use crate::nav::query::{MAX_LATTICE, Reached, Visit};
use glam::{BVec3, Vec3};

/// The most boxes that a flood takes in.
const MAX_BOXES: usize = 6000;

/// Everywhere that costs at most so much to reach. Its methods take and give metres.
pub struct AirFlood<'a> {
    query: AirQuery<'a>,
    planner: &'a AirPlanner,
    start: Vec3,
    max_cost: f32,
    cruise_height: f32,
}

impl AirPlanner {
    /// `start` is a point of the free space.
    pub fn flood<'a>(
        &'a mut self,
        query: AirQuery<'a>,
        start: Vec3,
        max_cost: f32,
        cruise_height: f32,
    ) -> AirFlood<'a> {
        let start = query.map.settings.to_voxels(start);
        self.restart([query.map.box_at(start).map(|own| (own, start)), None]);
        let Self { searches: [search, _], numbering, .. } = self;
        let problem = &mut BoxProblem {
            query,
            numbering,
            goal: None,
            estimate_rate: 0.0,
            is_backward: false,
        };
        while search.peek().is_some_and(|(cost, _)| cost <= max_cost)
            && search.settled().len() < MAX_BOXES
        {
            search.advance(problem);
        }
        AirFlood { query, planner: self, start, max_cost, cruise_height }
    }
}

impl AirFlood<'_> {
    fn visit_at(&self, point: Vec3) -> Option<Visit<Entry>> {
        let node = self.planner.numbering.known(self.query.map.box_at(point)?)?;
        let search = &self.planner.searches[0];
        let entry = search.trail_from(node).next().filter(|_| search.is_settled(node))?;
        Some(Visit { node, cost: search.cost_of(node), entry })
    }

    fn reached(&self, point: Vec3) -> Option<Reached> {
        let Visit { cost, entry, .. } = self.visit_at(point)?;
        let settings = &self.query.map.settings;
        let rest = entry.point.distance(point)
            * settings.voxel()
            * self.query.costs.rate(self.query.map.get(entry.id).zone());
        (cost + rest <= self.max_cost)
            .then(|| Reached { at: Location::in_air(settings.to_metres(point)), cost: cost + rest })
    }

    pub fn cost_to(&self, point: Vec3) -> Option<f32> {
        Some(self.reached(self.query.map.settings.to_voxels(point))?.cost)
    }

    pub fn way_to(&self, point: Vec3) -> Vec<Vec3> {
        let settings = &self.query.map.settings;
        let end = settings.to_voxels(point);
        let visit =
            self.visit_at(end).filter(|_| self.query.cost_of(self.start, end).is_infinite());
        let corners =
            visit.into_iter().flat_map(|visit| self.planner.searches[0].trail_from(visit.node));
        let points = [end].into_iter().chain(corners.map(|entry| entry.point)).chain([self.start]);
        let mut way = Vec::from_iter(points.map(|point| settings.to_metres(point)));
        way.dedup();
        way.reverse();
        way
    }

    /// Each box, with the corners of the part of it that may be in reach.
    fn boxes(&self) -> impl Iterator<Item = (BoxRef<'_>, [Vec3; 2])> {
        self.planner.searches[0].settled().map(|Visit { cost, entry, .. }| {
            let own = self.query.map.get(entry.id);
            let reach = (self.max_cost - cost) / self.query.map.settings.voxel();
            (own, [-reach, reach].map(|by| own.nearest(entry.point + by, INSET)))
        })
    }

    /// The axes along which a lattice spreads: all but the vertical, and but Y in 2D.
    fn level_axes(&self) -> BVec3 {
        self.query.map.settings.view.up().cmpeq(Vec3::ZERO) & BVec3::new(true, false, true)
    }

    /// Square metres of ground under the flood, roughly.
    pub fn area(&self) -> f32 {
        let voxel = self.query.map.settings.voxel();
        let is_at_start_height = |&(_, [low, high]): &(BoxRef, [Vec3; 2])| {
            (self.level_axes() | (low.cmple(self.start + INSET) & high.cmpge(self.start - INSET)))
                .all()
        };
        let footprint = |(_, [low, high]): (BoxRef, [Vec3; 2])| {
            Vec3::select(self.level_axes(), (high - low) * voxel, Vec3::ONE).element_product()
        };
        self.boxes().filter(is_at_start_height).map(footprint).sum()
    }

    /// The points of a box over a level lattice, at the height of `level`.
    fn points_in(
        &self,
        [low, high]: [Vec3; 2],
        spacing: f32,
        level: Vec3,
    ) -> impl Iterator<Item = Vec3> {
        let axes = self.level_axes();
        let step = spacing / self.query.map.settings.voxel();
        let [first, last] = [(low / step).ceil(), (high / step).floor()];
        let [first, last] = [first, last].map(|end| Vec3::select(axes, end, Vec3::ZERO).as_ivec3());
        cells_between(first, last).map(move |cell| Vec3::select(axes, cell.as_vec3() * step, level))
    }

    /// A box's lowest point.
    fn bottom_of(&self, own: BoxRef) -> Vec3 {
        own.nearest(self.start - self.query.map.settings.view.up() * 1e9, INSET)
    }

    /// `None` if there would be more than `MAX_LATTICE` places.
    pub fn lattice(&self, spacing: f32) -> Option<Vec<Reached>> {
        let map = self.query.map;
        let up = map.settings.view.up();
        let mut places = Vec::new();
        for (own, corners) in self.boxes() {
            let bottom = self.bottom_of(own);
            let is_over_ground = |point: &Vec3| {
                up != Vec3::ZERO && map.box_beside(own, (point - up * 0.5).into()).is_none()
            };
            let is_near = (bottom - self.start).dot(up).abs() * map.settings.voxel()
                < self.max_cost + self.cruise_height;
            let grounded = self
                .points_in(corners, spacing, bottom)
                .filter(|point| is_near && is_over_ground(point));
            let raised = grounded.map(|point| {
                map.settings.to_voxels(
                    self.query.at_height(map.settings.to_metres(point), self.cruise_height),
                )
            });
            // Where no ground is within reach, the flier keeps the height that it has.
            let is_aloft = |point: &Vec3| {
                let altitude = || self.query.altitude(map.settings.to_metres(*point));
                own.nearest(*point, 0.0) == *point
                    && altitude()
                        .is_none_or(|altitude| altitude > self.max_cost + self.cruise_height)
            };
            let aloft = self.points_in(corners, spacing, self.start).filter(is_aloft);
            places.extend(
                raised.chain(aloft).filter_map(|point| self.reached(point)).take(MAX_LATTICE + 1),
            );
            if places.len() > MAX_LATTICE {
                return None;
            }
        }
        Some(places)
    }

    /// Places beside walls, each with the level direction to its wall. They are at the start's height, and just
    /// over the ground, where low cover is.
    pub fn rim(&self, spacing: f32, faces: impl Fn(Vec3, Vec3) -> bool) -> Vec<(Reached, Vec3)> {
        let map = self.query.map;
        let axes = self.level_axes();
        let mut places = Vec::new();
        for (own, [low, high]) in self.boxes() {
            let heights = [self.start, self.bottom_of(own) + map.settings.view.up() * 0.5];
            let heights = heights.map(|point| point.max(low).min(high));
            let count = 1 + usize::from(!(axes | heights[0].cmpeq(heights[1])).all());
            let directions =
                Vec3::AXES.into_iter().filter(|axis| (axis.cmpne(Vec3::ZERO) & axes).any());
            for outward in directions.flat_map(|axis| [axis, -axis]) {
                let is_across = outward.cmpne(Vec3::ZERO);
                let face = own.nearest(self.start + outward * 1e9, INSET);
                // The face's own coordinate is set afterwards, so any one point of the lattice will do for it.
                let corners = [low, high].map(|corner| Vec3::select(is_across, Vec3::ZERO, corner));
                for point in heights[..count]
                    .iter()
                    .flat_map(|&height| self.points_in(corners, spacing, height))
                {
                    let point = Vec3::select(is_across, face, point);
                    if faces(map.settings.to_metres(point), outward)
                        && map.box_beside(own, (point + outward * 0.5).into()).is_none()
                    {
                        places.extend(self.reached(point).map(|place| (place, outward)));
                    }
                }
            }
        }
        places
    }
}
