//! Finds places to hide from a threat, and places to shoot from. Candidates come from a Dijkstra flood,
//! and are tested with rays, cheapest first.

use super::position_query::{
    CHEST, PositionQuery, QueryContext, closest_pass, runs_at, sort_by_cost,
};
use crate::base::{flat_distance, on_plane, tuning};
use crate::nav::graph::Flood;
use crate::nav::mesh::Location;
use crate::nav::query::Reached;
use glam::{Vec2, Vec3};

tuning! {
    /// Which places are tried, and what counts as cover.
    COVER: CoverQuerySettings {
        /// Agent radii between the places that are tried along a wall. More misses narrow cover.
        wall_spacing: f32 = 1.0,
        /// Agent radii from the mesh's rim within which a wall counts as cover. More accepts places that
        /// one step by the threat exposes.
        close_reach: f32 = 2.5,
        /// The steps out of cover that are tried for a shot, in agent radii. Each costs several rays.
        sidesteps: [f32; 7] = [0.0, 2.0, -2.0, 3.0, -3.0, 4.0, -4.0],
        /// The least cosine between the way to a wall and the way to the threat. Less spends rays on
        /// walls that hide nothing.
        least_facing: f32 = 0.1,
        /// How many open places are tried for a shot, for each metre of the longest walk. More makes the query slower.
        open_places_per_metre: f32 = 48.0,
        /// About how many are tried at most.
        max_open_places: f32 = 4096.0,
        /// The share of its radius at which an agent's shoulders are tested. Less lets them stick out.
        shoulder_width: f32 = 0.95,
        /// Further points between its shoulders that are tested, as shares of the way from its middle to one. Fewer accept
        /// a place behind a slit between two walls.
        between_shoulders: [f32; 4] = [-0.67, -0.33, 0.33, 0.67],
        /// The share of the height to hide at which the shoulders are tested. Less accepts cover that
        /// narrows toward its top.
        shoulder_height: f32 = 0.8,
        /// The share of that height at which the legs are tested. At 0 the floor itself would hide them.
        shin_height: f32 = 0.15,
        /// The share of its height that an agent has when it crouches. More rules out waist-high crates.
        crouch_height: f32 = 0.5,
    }
}

fn level_toward(from: Vec3, to: Vec3) -> Vec3 {
    (to - from).with_y(0.0).normalize_or_zero()
}

impl QueryContext<'_> {
    /// The same context for an agent that crouches behind cover, and stands up to shoot over it.
    pub fn crouching(self) -> Self {
        if self.cover_height > 0.0 || self.is_flat() {
            return self;
        }
        Self { cover_height: COVER.crouch_height * self.graph.agent_height(), ..self }
    }

    /// Whether a wall close by hides an agent at a place from a threat.
    pub fn is_cover(&self, place: Vec3, threat: Vec3) -> bool {
        self.shelters(place, self.figure_at(threat))
    }

    /// The places along walls that face a threat, cheapest first.
    fn places_behind_walls(&self, flood: &Flood, threat: Vec3) -> Vec<Reached> {
        let faces = |point: Vec3, outward: Vec3| {
            outward.dot(level_toward(point, threat)) > COVER.least_facing
        };
        let rim = flood.rim(COVER.wall_spacing * self.girth(), faces).into_iter();
        let facing = rim.filter(|&(place, outward)| faces(place.at.point, outward));
        let mut places = Vec::from_iter(facing.map(|(place, _)| place));
        sort_by_cost(&mut places, |&place| place);
        places
    }

    /// Whether a wall close by hides all of an agent from someone's eye and chest.
    fn shelters(&self, place: Vec3, [eye, chest]: [Vec3; 2]) -> bool {
        let graph = self.graph;
        let tall = if self.cover_height > 0.0 { self.cover_height } else { graph.agent_height() };
        let up = graph.view().up() * tall;
        let middle = place + up / 2.0;
        let reach =
            (graph.setback() + COVER.close_reach * self.girth()).min(flat_distance(place, eye));
        let aside = self.across(place, eye) * graph.agent_radius() * COVER.shoulder_width;
        let shoulders = place + up * COVER.shoulder_height;
        let parts = [
            shoulders + aside,
            shoulders - aside,
            place + up,
            middle,
            place + up * COVER.shin_height,
        ];
        let parts = &parts[..if self.is_flat() { 3 } else { 5 }];
        // A wall may have only one face, and a thick one is not hit from inside.
        let is_close = |part: Vec3, reach: f32| {
            let beyond = part + level_toward(part, eye) * reach;
            self.is_walled_off(part, beyond) || self.is_walled_off(beyond, part)
        };
        is_close(middle, reach)
            && parts[..2].iter().all(|&shoulder| is_close(shoulder, 2.0 * reach))
            && parts.iter().all(|&part| self.is_walled_off(eye, part))
            && (self.is_flat() || self.is_walled_off(chest, middle))
            && COVER
                .between_shoulders
                .iter()
                .all(|&share| self.is_walled_off(eye, shoulders + aside * share))
    }
}

/// A place to hide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cover {
    pub place: Vec3,
    /// The place hides an agent only while it crouches.
    pub is_low: bool,
}

/// What a shot needs.
#[derive(Clone, Copy)]
pub struct Shot {
    pub target: Vec3,
    pub min_range: f32,
    pub max_range: f32,
}

impl PositionQuery<'_> {
    /// The nearest place within a walk of `radius` that is hidden from the threat, close behind its
    /// cover, and not reached by running at it.
    pub fn find_cover(&mut self, from: Vec3, threat: Vec3, radius: f32) -> Option<Vec3> {
        self.find_cover_where(from, threat, radius, |_| true)
    }

    fn find_cover_where(
        &mut self,
        from: Vec3,
        threat: Vec3,
        radius: f32,
        is_allowed: impl Fn(Vec3) -> bool,
    ) -> Option<Vec3> {
        let context = self.context;
        let figure = self.context.figure_at(threat);
        let flood = self.flood(from, radius)?;
        let is_cover = |Reached { at, .. }: &Reached| {
            is_allowed(at.point)
                && context.shelters(at.point, figure)
                && context.is_free(at.point)
                && !runs_at(&flood.way_to(*at), threat)
        };
        Some(context.places_behind_walls(&flood, threat).into_iter().find(is_cover)?.at.point)
    }

    /// As `find_cover`, among the places that are allowed. Cover that hides a crouching agent counts too.
    pub fn find_cover_of_any_height(
        &mut self,
        from: Vec3,
        threat: Vec3,
        radius: f32,
        is_allowed: impl Fn(Vec3) -> bool,
    ) -> Option<Cover> {
        let context = self.context;
        let place =
            self.within(context.crouching()).find_cover_where(from, threat, radius, is_allowed)?;
        let upright = QueryContext { cover_height: 0.0, ..context };
        Some(Cover { place, is_low: !upright.is_cover(place, threat) })
    }

    /// The nearest place in range with a clear line, or one beside cover that is at most `max_range`
    /// further to walk. `is_open` has the last word on a line, for what the collision cache lacks.
    pub fn find_firing_position(
        &mut self,
        from: Vec3,
        shot: Shot,
        is_open: impl FnMut(Vec3, Vec3) -> bool,
    ) -> Option<Vec3> {
        let max_walk = 2.0 * (from.distance(shot.target) + shot.max_range) + 10.0;
        self.find_firing_position_within(from, shot, max_walk, is_open)
    }

    /// The same, among the places that cost at most `max_walk` to reach.
    pub fn find_firing_position_within(
        &mut self,
        from: Vec3,
        Shot { target, min_range, max_range }: Shot,
        max_walk: f32,
        mut is_open: impl FnMut(Vec3, Vec3) -> bool,
    ) -> Option<Vec3> {
        let context = self.context;
        let figure @ [_, chest] = self.context.figure_at(target);
        let flood = self.flood(from, max_walk)?;
        let is_in_range = |place: Vec3| {
            flat_distance(place, target) >= min_range && place.distance(target) <= max_range
        };
        let kept = min_range.min(flat_distance(from, target)) * 2.0 / 3.0;
        let mut will_do = |at: Location| {
            let eye = context.eye_over(at.point);
            let aside = level_toward(eye, chest).cross(Vec3::Y) * context.girth() / 2.0;
            let gun = if context.cover_height > 0.0 { eye } else { context.over(at.point, CHEST) };
            is_in_range(at.point)
                && context.is_free(at.point)
                && [eye, gun + aside, gun - aside]
                    .iter()
                    .all(|&muzzle| context.is_clear(muzzle, chest))
                && context.is_clear(chest, eye)
                && closest_pass(&flood.way_to(at), target) >= kept
                && is_open(eye, chest)
        };

        let count = (COVER.open_places_per_metre * max_walk / context.graph.thinking_scale())
            .min(COVER.max_open_places);
        let spacing = (flood.area() / count).sqrt().max(2.0 * context.girth());
        let mut open = flood.lattice(spacing)?;
        open.extend(flood.rim(spacing, |_, _| true).into_iter().map(|(place, _)| place));
        // The lattice can miss a narrow band of ranges.
        let band = (0..64).filter_map(|step| {
            let bearing = Vec2::from_angle(step as f32 * std::f32::consts::TAU / 64.0);
            let point = target + on_plane(bearing) * (min_range + max_range) / 2.0;
            let is_near = flat_distance(point, from) <= max_walk;
            is_near.then(|| context.graph.locate(point, 0.01, max_range)).flatten()
        });
        let extras = band.chain(context.graph.ground_at(from));
        open.extend(extras.filter_map(|at| Some(Reached { at, cost: flood.cost_to(at)? })));
        open.retain_mut(|place| {
            place.at = context.graph.stance_at(place.at);
            is_in_range(place.at.point)
        });
        sort_by_cost(&mut open, |&place| place);
        let nearest = open.into_iter().find(|place| will_do(place.at))?;

        let walls = context.places_behind_walls(&flood, target).into_iter();
        let beside_cover = walls
            .take_while(|wall| wall.cost <= nearest.cost + max_range)
            .filter(|wall| is_in_range(wall.at.point) && context.shelters(wall.at.point, figure))
            .find_map(|Reached { at, .. }| {
                let aside = level_toward(at.point, target).cross(Vec3::Y) * context.girth();
                let step = |share: f32| context.graph.step_aside(at, aside * share);
                let steps = COVER
                    .sidesteps
                    .into_iter()
                    .filter_map(step)
                    .map(|out| context.graph.stance_at(out));
                steps.filter(|&out| flood.cost_to(out).is_some()).find(|&out| will_do(out))
            });
        Some(beside_cover.unwrap_or(nearest.at).point)
    }
}
