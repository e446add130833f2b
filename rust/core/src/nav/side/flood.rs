//! A Dijkstra flood of a side view: everywhere that can be reached from one spot within a cost. Guards
//! and sound use it.

use super::floor::{Floor, Spot};
use super::floor_id::FloorId;
use super::map::SideMap;
use super::route::{QueryFilter, RoutePlanner};
use super::router::Router;
use super::span::Span;
use crate::nav::mesh::NONE;
use crate::nav::query::Path;
use glam::Vec2;
use std::cell::RefMut;

/// The result of a flood. It borrows the map's router, so the map can make no other search while it
/// lasts.
pub struct SideFlood<'a> {
    planner: RoutePlanner<'a>,
    router: RefMut<'a, Router>,
    start: Spot,
    max_cost: f32,
    /// Each floor's index, the X at which it is entered, and what that costs, sorted by floor.
    entries: Vec<(u32, f32, f32)>,
}

impl SideMap {
    pub fn flood<'a>(
        &'a self,
        start: Spot,
        max_cost: f32,
        query_filter: &'a QueryFilter,
    ) -> SideFlood<'a> {
        let planner = RoutePlanner { map: self, query_filter, misses: None };
        let mut router = self.search.borrow_mut();
        planner.search(&mut router, start, None, Some(max_cost));
        let others = router.search.settled().filter(|visit| visit.node != start.floor.index);
        let mut entries =
            Vec::from_iter(others.map(|visit| (visit.node, visit.entry.x, visit.cost)));
        entries.push((start.floor.index, start.point.x, 0.0));
        entries.sort_unstable_by_key(|entry| entry.0);
        SideFlood { planner, router, start, max_cost, entries }
    }
}

impl SideFlood<'_> {
    pub fn reaches(&self, floor: FloorId) -> bool {
        self.entries.binary_search_by_key(&floor.index, |entry| entry.0).is_ok()
    }

    /// The cost of getting to a spot, or `None` if the flood does not reach it.
    pub fn cost_to(&self, spot: Spot) -> Option<f32> {
        self.planner.map.floor(spot.floor)?;
        let found = self.entries.binary_search_by_key(&spot.floor.index, |entry| entry.0).ok()?;
        let (_, x, cost) = self.entries[found];
        Some(cost + (spot.point.x - x).abs()).filter(|&cost| cost <= self.max_cost)
    }

    /// The path from the flood's start to a spot, in metres.
    pub fn path_to(&self, spot: Spot) -> Path {
        let node = if spot.floor == self.start.floor { NONE } else { spot.floor.index };
        let legs = self.planner.legs_to(&self.router, node);
        self.planner.map.path_along(self.start.point, legs.iter(), spot.point)
    }

    /// The parts of floors that the flood reaches and that are fit to stand on.
    fn stretches(&self) -> impl Iterator<Item = (&Floor, Span)> {
        let map = self.planner.map;
        self.entries.iter().filter_map(|&(index, x, cost)| {
            let floor = Some(&map.floors[index as usize])
                .filter(|floor| floor.door.is_none() && floor.platform_stop.is_none())?;
            Some((
                floor,
                floor
                    .safe_span(map.parameters.footing())?
                    .meet(Span::at(x).grown(self.max_cost - cost))?,
            ))
        })
    }

    pub fn length(&self) -> f32 {
        self.stretches().map(|(_, span)| span.width()).sum()
    }

    fn reached(&self, floor: FloorId, point: Vec2) -> Option<(Spot, f32)> {
        Some((Spot { floor, point }, self.cost_to(Spot { floor, point })?))
    }

    /// Spots at most `spacing` apart, and at least one on each floor, with their costs.
    pub fn spots(&self, spacing: f32) -> impl Iterator<Item = (Spot, f32)> {
        self.stretches().flat_map(move |(floor, span)| {
            let count = (span.width() / spacing).ceil().clamp(1.0, 256.0);
            let x = move |step: u32| span.low + span.width() * (step as f32 + 0.5) / count;
            (0..count as u32).filter_map(move |step| self.reached(floor.id, floor.at(x(step))))
        })
    }

    /// The places where walking ends at a wall or a brink, each with the direction of that.
    pub fn ends(&self) -> impl Iterator<Item = ((Spot, f32), f32)> {
        self.stretches().flat_map(move |(floor, _)| {
            let is_end = |&way: &f32| {
                !floor.links.iter().any(|link| link.way == super::Traversal::Walk(way))
            };
            [-1.0, 1.0].into_iter().filter(is_end).filter_map(move |way| {
                let point =
                    floor.foothold(floor.span().end(way) - way, &self.planner.map.parameters);
                Some((self.reached(floor.id, point)?, way))
            })
        })
    }
}
