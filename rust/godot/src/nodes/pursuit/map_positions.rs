//! The checks on a game's questions about positions. The answers are in metres.

use super::pursuit_profile::PursuitProfile;
use crate::bridge::Space;
use crate::bridge::maps::{MapNode, SideMapNode};
use crate::class::{Instance, Warnings};
use crate::scene::{Dimension, TwoD};
use godot::prelude::*;
use prowl_core::agent::locomotion::{Asker, MapId};
use prowl_core::glam::Vec3;
use prowl_core::nav::query::DoorSkill;
use prowl_core::tactics::{PositionQuery, Shot};
use std::rc::Rc;

type Profile = Option<Gd<PursuitProfile>>;

/// The longest distance that a query takes, in metres. A longer one counts as this.
const LONGEST: f32 = 10_000.0;

/// The speed of a traveller that a query is made for, in metres a second.
pub fn usual_speed<D: Dimension>() -> f32 {
    if D::IS_3D { DoorSkill::default().speed } else { D::in_metres(150.0) }
}

fn metres<D: Dimension>(length: f64) -> f32 {
    D::setting_in_metres(length).min(LONGEST)
}

/// A map node that can be asked about positions.
pub trait PositionQuestions<D: Dimension> {
    fn warnings(&self) -> &Warnings;

    /// The map's space, and its own mesh or floors in that.
    fn own_map(&self) -> Option<(Rc<Space<D>>, MapId)>;

    /// Whether a query's points are usable; warns if not.
    fn accepts(&self, method: &'static str, points: &[Vec3]) -> bool {
        let is_usable = points.iter().all(|point| point.length_squared().is_finite());
        self.warnings().check(method, is_usable, "finite arguments, and points nearer the origin")
    }

    fn ask<T>(
        &self,
        method: &'static str,
        (points, lengths): (&[Vec3], &[f64]),
        profile: Profile,
        question: impl FnOnce(&mut PositionQuery) -> Option<T>,
    ) -> Option<T> {
        let has_lengths = || {
            self.warnings().check(
                method,
                lengths.iter().all(|&length| length >= 0.0),
                "distances of 0 or more",
            )
        };
        if !self.accepts(method, points) || !has_lengths() {
            return None;
        }
        let profile = profile.map(PursuitProfile::hold::<D>);
        let asker =
            Asker::anyone(profile.as_ref().map(|profile| &*profile.in_metres), usual_speed::<D>());
        let (space, map) = self.own_map()?;
        space.core().position_query(map, &asker, question)?
    }

    fn find_cover(&self, points: [D::Vector; 2], radius: f64, profile: Profile) -> Option<Vec3> {
        let points @ [from, threat] = points.map(D::to_metres);
        let find = |position_query: &mut PositionQuery| {
            position_query.find_cover(from, threat, metres::<D>(radius))
        };
        self.ask("find_cover", (&points, &[radius]), profile, find)
    }

    fn find_firing_position(
        &self,
        points: [D::Vector; 2],
        ranges: [f64; 2],
        profile: Profile,
    ) -> Option<Vec3> {
        const METHOD: &str = "find_firing_position";
        let points @ [from, target] = points.map(D::to_metres);
        let [min_range, max_range] = ranges.map(metres::<D>);
        if !self.warnings().check(
            METHOD,
            min_range <= max_range,
            "a min_range that is at most max_range",
        ) {
            return None;
        }
        let (space, _) = self.own_map()?;
        let find = |position_query: &mut PositionQuery| {
            let shot = Shot { target, min_range, max_range };
            let mask = position_query.context.mask;
            position_query
                .find_firing_position(from, shot, |from, to| space.is_line_clear(from, to, mask))
        };
        self.ask(METHOD, (&points, &ranges), profile, find)
    }

    fn find_flee_position(
        &self,
        from: D::Vector,
        threats: &[D::Vector],
        distance: f64,
        profile: Profile,
    ) -> Option<Vec3> {
        let points = Vec::from_iter([from].iter().chain(threats).map(|&point| D::to_metres(point)));
        let find = |position_query: &mut PositionQuery| {
            position_query.find_flee_position(points[0], &points[1..], metres::<D>(distance))
        };
        self.ask("find_flee_position", (&points, &[distance]), profile, find)
    }

    fn reachable_points(
        &self,
        from: D::Vector,
        lengths: [f64; 2],
        profile: Profile,
    ) -> Option<Vec<Vec3>> {
        const METHOD: &str = "get_reachable_points";
        let from = D::to_metres(from);
        let [max_cost, spacing] = lengths.map(metres::<D>);
        self.ask(METHOD, (&[from], &lengths), profile, |position_query| {
            let points = (spacing >= 1e-3)
                .then(|| position_query.reachable_points(from, max_cost, spacing))
                .flatten();
            self.warnings().check(
                METHOD,
                points.is_some(),
                "a spacing that gives at most 65,536 points",
            );
            points
        })
    }
}

impl PositionQuestions<TwoD> for Instance<SideMapNode> {
    fn warnings(&self) -> &Warnings {
        &self.warnings
    }

    fn own_map(&self) -> Option<(Rc<Space<TwoD>>, MapId)> {
        self.get().own_floors()
    }
}

impl<D: Dimension> PositionQuestions<D> for Instance<MapNode<D>> {
    fn warnings(&self) -> &Warnings {
        &self.warnings
    }

    fn own_map(&self) -> Option<(Rc<Space<D>>, MapId)> {
        self.get().handle.as_ref().map(|handle| (handle.space.clone(), MapId::Mesh(handle.key)))
    }
}

impl<D: Dimension> Instance<MapNode<D>> {
    pub fn is_line_walkable(&self, points: [D::Vector; 2], profile: Profile) -> Option<bool> {
        let points @ [from, to] = points.map(D::to_metres);
        self.ask("is_line_walkable", (&points, &[]), profile, |position_query| {
            position_query
                .search
                .on_mesh()
                .map(|(mesh, costs, _)| mesh.is_line_walkable(from, to, costs))
        })
    }
}
