//! Ties the ladders, links, doors and platforms that a game has placed to the floors of a side view.

use super::edge::Edge;
use super::floor::{Floor, PlatformStop, Spot};
use super::floor_id::FloorId;
use super::link::{SideLink, Traversal};
use super::map::SideMap;
use super::moving_platform::MovingPlatform;
use super::span::{Rect, Span};
use super::{METRE, to_pixels};
use crate::base::{NodeId, tuning};
use crate::nav::world::{Door, Feature};
use glam::Vec2;

tuning! {
    /// How placed features meet floors, and what they cost.
    PLACED: PlacedFeatureSettings {
        /// Pixels within which a floor is looked for at each end of a placed link. More can tie it to
        /// the wrong floor.
        link_snap: f32 = 40.0,
        /// Pixels by which a ladder may end under the floor that it serves. At 0 it would have to be
        /// placed exactly.
        ladder_shortfall: f32 = 8.0,
        /// Pixels of running that waiting for a platform is worth. Less makes agents wait where they
        /// could walk.
        ride_cost: f32 = 200.0,
        /// Pixels of running that getting on a ladder is worth. At 0 agents would climb where a hop
        /// would do.
        mounting_cost: f32 = 24.0,
        /// The share of its height at which an agent grips a ladder. More has it climb thin air under
        /// the lowest rung.
        grip_share: f32 = 0.75,
        /// The share of its jump height that an agent uses to get to the lowest rung. At 1 it would only
        /// just miss.
        jump_share: f32 = 0.9,
        /// Pixels that a waiting agent keeps from a door's leaf. At 0 the leaf would touch it.
        doorway_margin: f32 = 3.0,
        /// Ticks of a platform's rise or fall by which a rider may be off its deck. Under 1 a fast lift
        /// would lose its riders.
        lag_ticks: f32 = 1.5,
    }
}

impl SideMap {
    /// The places where the box is in the way of a door's leaf.
    pub(crate) fn doorway(&self, door: &Door) -> Rect {
        let half = (door.front.perp() * door.size.x).abs() + (door.front * door.size.z).abs();
        let middle = to_pixels(door.foot);
        let leaf = Rect::between(middle, middle).grown(half * METRE / 2.0);
        self.parameters.shadow_of(leaf).grown(Vec2::new(PLACED.doorway_margin, -1.0))
    }

    pub(crate) fn doorways(&self) -> impl Iterator<Item = (NodeId, Rect)> {
        let features = self.placed.features.iter();
        features.filter_map(|(&node, feature)| Some((node, self.doorway(feature.as_door()?))))
    }

    /// The box round all the floors that a ladder or a link could leave from.
    pub(crate) fn reach_of(&self, feature: &Feature) -> Rect {
        let parameters = &self.parameters;
        match feature {
            Feature::Ladder { ladder, .. } => {
                let rect = Rect::between(to_pixels(ladder.foot), to_pixels(ladder.tip));
                let under = PLACED.grip_share * parameters.size.y
                    + PLACED.jump_share * parameters.jump_height();
                let [min, max] = [rect.min.y - PLACED.ladder_shortfall, rect.max.y + under]
                    .map(|y| Vec2::new(rect.across().middle(), y));
                Rect { min, max }.grown(Vec2::X * parameters.size.x)
            }
            Feature::Links { links, .. } => {
                let ends = links.iter().flat_map(|link| [link.from, link.to]).map(to_pixels);
                Rect::around(ends).grown(Vec2::splat(PLACED.link_snap + parameters.size.y))
            }
            _ => Rect::default(),
        }
    }

    pub(crate) fn platform_stops(&self) -> impl Iterator<Item = &Floor> {
        let ids = self
            .placed
            .moving_platforms
            .values()
            .flat_map(|moving_platform| &moving_platform.platform_stops);
        ids.filter_map(|&id| self.floor(id?))
    }

    pub(crate) fn moving_platform_of(
        &self,
        floor: FloorId,
    ) -> Option<(PlatformStop, &MovingPlatform)> {
        let platform_stop = self.floor(floor)?.platform_stop?;
        Some((platform_stop, self.placed.moving_platforms.get(&platform_stop.platform)?))
    }

    /// How far a floor is from where the map has it. That is zero except for a deck between its stops.
    pub(crate) fn drift_of(&self, floor: FloorId) -> Vec2 {
        let moving_platform = self.moving_platform_of(floor);
        moving_platform
            .and_then(|(platform_stop, moving_platform)| {
                moving_platform.offset_from(platform_stop.stop)
            })
            .unwrap_or_default()
    }

    /// The outline of a deck at its stop. It is empty for any other floor.
    pub(crate) fn deck_edges(&self, floor: &Floor) -> Vec<Edge> {
        let Some((platform_stop, moving_platform)) = self.moving_platform_of(floor.id) else {
            return Vec::new();
        };
        let stop = moving_platform.stops[platform_stop.stop].unwrap_or_default();
        let Rect { min, max } = self.parameters.shadow_of(moving_platform.deck.shifted(stop));
        let min = min.with_y(floor.edge.a.y);
        let corners = [min.with_x(max.x), max, max.with_x(min.x), min];
        let hull =
            corners.windows(2).map(|pair| Edge::new(pair[0], pair[1], self.parameters.max_slope));
        hull.filter(|_| !moving_platform.is_one_way).chain([floor.edge]).collect()
    }

    /// The spot on a deck for feet that are on it, or up to `height` over it.
    pub(crate) fn locate_aboard(&self, feet: Vec2, height: f32) -> Option<Spot> {
        self.placed.moving_platforms.values().find_map(|moving_platform| {
            let deck =
                self.parameters.shadow_of(moving_platform.deck.shifted(moving_platform.position));
            // The engine moves a rider a tick after its platform.
            let lag =
                2.0 + PLACED.lag_ticks * moving_platform.velocity.y.abs() * self.parameters.tick;
            let is_on = (-height - lag..=lag + 0.3 * self.parameters.size.x)
                .contains(&(feet.y - deck.min.y));
            if !is_on || !deck.across().holds(feet.x) {
                return None;
            }
            let platform_stops =
                moving_platform.platform_stops.iter().filter_map(|&id| self.floor(id?));
            let floor =
                platform_stops.min_by_key(|floor| self.drift_of(floor.id).length().to_bits())?;
            Some(Spot { floor: floor.id, point: floor.at(feet.x - self.drift_of(floor.id).x) })
        })
    }

    /// The floor at one end of a placed link.
    fn link_end(&self, point: Vec2) -> Option<Spot> {
        let under = self.floor_under(point, PLACED.link_snap + self.parameters.size.y / 2.0);
        let spot = under.or_else(|| {
            self.closest(point).filter(|at| at.point.distance(point) <= PLACED.link_snap)
        })?;
        Some(Spot {
            point: self.floor(spot.floor)?.foothold(spot.point.x, &self.parameters),
            ..spot
        })
    }

    pub(crate) fn add_placed_links(
        &self,
        floor: &Floor,
        links: &mut Vec<SideLink>,
        explored: &mut Rect,
    ) {
        let link = |from: Vec2, to: Spot, cost: f32, way: Traversal| SideLink {
            to: to.floor,
            takeoff: Span::at(from.x),
            landing: Span::at(to.point.x),
            cost: cost + from.distance(to.point),
            door: None,
            way,
        };
        if let Some((platform_stop, moving_platform)) = self.moving_platform_of(floor.id) {
            let middle = |floor: &Floor| floor.at(floor.span().middle());
            let others = moving_platform.platform_stops.iter().filter_map(|&id| self.floor(id?));
            for other in others.filter(|other| other.platform_stop != Some(platform_stop)) {
                links.push(link(
                    middle(floor),
                    Spot { floor: other.id, point: middle(other) },
                    PLACED.ride_cost,
                    Traversal::Ride,
                ));
                *explored = explored.with(other.edge.bounds());
            }
            return;
        }
        for (&node, feature) in &self.placed.features {
            let reach = self.reach_of(feature);
            if !reach.touches(floor.edge.bounds()) {
                continue;
            }
            *explored = explored.with(reach);
            match feature {
                Feature::Ladder { ladder, .. } => {
                    let grip = to_pixels(ladder.foot.max(ladder.tip)).y
                        + PLACED.grip_share * self.parameters.size.y;
                    for other in self.floors_in(reach) {
                        let Some((from, x, point)) = self.climb(floor, other, reach, grip) else {
                            continue;
                        };
                        let way = Traversal::Ladder { node, x, grip };
                        links.push(link(
                            from,
                            Spot { floor: other.id, point },
                            PLACED.mounting_cost,
                            way,
                        ));
                    }
                }
                Feature::Links { links: placed, .. } => {
                    for placed in placed.iter().filter(|placed| placed.is_open()) {
                        let ends =
                            [placed.from, placed.to].map(|end| self.link_end(to_pixels(end)));
                        let [Some(from), Some(to)] = ends else { continue };
                        let way = Traversal::Placed { node, kind: placed.kind };
                        let made = link(from.point, to, placed.extra_cost * METRE, way);
                        if from.floor == floor.id {
                            links.push(made);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// Where an agent gets on a ladder, the X at which it climbs, and where it gets off.
    fn climb(&self, from: &Floor, to: &Floor, reach: Rect, grip: f32) -> Option<(Vec2, f32, Vec2)> {
        // A ladder on a wall is climbed beside its middle.
        let step = self.parameters.size.x / 8.0 + 0.1;
        let shifts = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0, -4.0];
        shifts.into_iter().map(|shift| reach.across().middle() + shift * step).find_map(|x| {
            let [on, off] = [from, to].map(|floor| floor.foothold(x, &self.parameters));
            let is_served = [from, to].iter().all(|floor| reach.holds(floor.at(x)));
            let has_rungs =
                (on.y - off.y).abs() > PLACED.ladder_shortfall && on.y.min(off.y) < grip;
            let course = [on, on.with_x(x), off.with_x(x), off].map(|at| at - Vec2::Y * 0.2);
            // An agent can jump for the lowest rung only from straight under it.
            let is_in_reach = [on, off].iter().all(|end| end.y <= grip || end.x == x);
            let is_clear = || course.windows(2).all(|leg| self.is_clear(leg[0], leg[1]));
            (is_served && has_rungs && is_in_reach && is_clear()).then_some((on, x, off))
        })
    }

    /// The ladders, links and platforms that lead nowhere, and the doors that stand on no floor.
    pub fn idle_features(&self) -> Vec<NodeId> {
        let mut used = crate::base::OrderedSet::default();
        for floor in self.floors() {
            used.extend(floor.links.iter().filter_map(SideLink::node).chain(floor.door));
            let is_ridden = floor.links.iter().any(|link| link.way == Traversal::Ride);
            used.extend(
                floor
                    .platform_stop
                    .filter(|_| is_ridden)
                    .map(|platform_stop| platform_stop.platform),
            );
        }
        let is_wanted = |feature: &Feature| match feature {
            Feature::Links { links, .. } => links.iter().any(|link| link.is_open()),
            Feature::Ladder { .. } | Feature::Door(_) => true,
            _ => false,
        };
        let features = self.placed.features.iter().filter(|(_, feature)| is_wanted(feature));
        let nodes = features.map(|(node, _)| node).chain(self.placed.moving_platforms.keys());
        nodes.copied().filter(|node| !used.contains(node)).collect()
    }
}
