//! Finds out why a goal cannot be reached in a side view.

use super::route::RoutePlanner;
use super::{QueryFilter, SideMap, to_metres};
use crate::base::Filter;
use crate::collision::CollisionCache;
use crate::nav::query::{DoorSkill, Hindrance};
use crate::nav::world::Feature;
use glam::Vec2;

impl SideMap {
    /// What keeps a traveller from getting from one point to another. `None` if there is a way. The
    /// arguments are in pixels.
    pub fn diagnose(
        &self,
        [from, to]: [Vec2; 2],
        depth: f32,
        walls: &CollisionCache,
        filter: &QueryFilter,
    ) -> Option<Hindrance> {
        let Some(start) = self.ground_of(from, depth, walls).or_else(|| self.closest(from)) else {
            return Some(Hindrance::NoGround);
        };
        let Some(goal) = self.ground_of(to, depth, walls) else {
            return Some(Hindrance::NoGroundAtGoal);
        };
        let spent = self.search.borrow().spent;
        let own = RoutePlanner { map: self, query_filter: filter, misses: None };
        let route = own.plan(start, (Some(goal), to), false);
        let lenient = RoutePlanner { query_filter: &self.lenient_filter(filter), ..own }.plan(
            start,
            (Some(goal), to),
            false,
        );
        self.search.borrow_mut().spent = spent;
        if route.is_complete {
            return None;
        }
        if !lenient.is_complete {
            let [near_side, far_side] = [route.end, goal]
                .map(|end| to_metres(end.point - Vec2::Y * self.parameters.size.y / 2.0));
            let filter = Filter { passes_one_way: true, ..Filter::new(self.parameters.mask, &[]) };
            let way = (goal.point.x - route.end.point.x).signum();
            if let Some(gap) = self.low_gap_beside(route.end.point, way, walls, filter) {
                return Some(gap);
            }
            let wall = walls.cast_at_level(near_side, far_side, filter).map(|hit| hit.collider);
            return Some(Hindrance::CutOff { nearest: to_metres(route.end.point), wall });
        }
        let rule = lenient.legs.iter().find_map(|leg| {
            let door = leg.link.door.and_then(|node| Some((node, &self.placed.door(node)?.access)));
            if let Some((node, access)) =
                door.filter(|(_, access)| filter.doors.cost_of(access).is_infinite())
            {
                return Some(Hindrance::Door(node, access.lock.clone()));
            }
            let kind = leg.link.kind();
            (!filter.links.contains(kind.flag())).then(|| Hindrance::Link(kind, leg.link.node()))
        });
        rule.or(Some(Hindrance::NoWayBack))
    }

    /// The opening that is too low for the body, just beyond the end of a floor. `way` is -1 or 1.
    fn low_gap_beside(
        &self,
        end: Vec2,
        way: f32,
        walls: &CollisionCache,
        filter: Filter,
    ) -> Option<Hindrance> {
        /// Pixels over the floor, and into the opening, at which that is measured.
        const INSET: f32 = 2.0;
        let size = self.parameters.size;
        let cast =
            |from: Vec2, to: Vec2| walls.cast_at_level(to_metres(from), to_metres(to), filter);
        let ankle = end - Vec2::Y * INSET;
        let inside = ankle + Vec2::X * way * (size.x / 2.0 + INSET);
        let roof =
            cast(inside, inside - Vec2::Y * size.y).filter(|_| cast(ankle, inside).is_none())?;
        let place = to_metres(inside.with_y(end.y));
        Some(Hindrance::LowGap { place, height: roof.position.distance(place) })
    }

    /// The same body with every key, and leave to take any link.
    fn lenient_filter(&self, own: &QueryFilter) -> QueryFilter {
        let doors = self.placed.features.values().filter_map(Feature::as_door);
        let keys = doors.filter_map(|door| Some(door.access.lock.as_ref()?.to_string())).collect();
        QueryFilter {
            doors: DoorSkill { keys, ..DoorSkill::default() },
            margin: own.margin,
            cuts_jumps: own.cuts_jumps,
            ..QueryFilter::default()
        }
    }
}
