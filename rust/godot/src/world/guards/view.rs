//! The scene as one guard's mind asks about it.

use super::route::RouteNode;
use crate::class::{Instance, RowKey, Shared, node_from};
use crate::scene::outlines::feet_of;
use crate::world::appearance::team_among;
use crate::world::maps::MapNode;
use crate::world::sight::DetectorNode;
use crate::world::{Handle, Space, WorldDimension, alert_on, world};
use godot::prelude::*;
use prowl_core::base::{NodeId, on_plane};
use prowl_core::behaviour::FieldOfView;
use prowl_core::behaviour::guard::{GuardScene, RouteOrder, Waypoint};
use prowl_core::glam::{Vec3, Vec3Swizzles};
use prowl_core::perception::Relation;
use prowl_core::perception::sight::Eye;
use prowl_core::tactics::PositionQuery;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

/// Metres beyond a detector's range within which the origin of something large may be.
const BULK: f32 = 3.0;
const MAX_HELPERS: usize = 8;

/// A guard that would answer a civilian: its character, and its team.
pub(super) type Helper = (NodeId, u32);

/// What the guards of one tick share.
#[derive(Default)]
pub(super) struct Round<D: WorldDimension> {
    pub queries_left: Cell<usize>,
    pub helpers: Vec<Helper>,
    /// Each piece of evidence, with its team and its position in metres.
    evidence: OnceCell<Vec<(NodeId, u32, Vec3)>>,
    map: Cell<Option<Shared<MapNode<D>>>>,
}

pub(super) struct View<'a, D: WorldDimension> {
    pub guard: NodeId,
    pub character: NodeId,
    pub feet: Vec3,
    pub agent: Option<RowKey>,
    pub route: Option<&'a Instance<RouteNode>>,
    pub round: &'a Round<D>,
}

/// The node, if it is of this dimension and in the tree.
pub(super) fn placed<D: WorldDimension>(node: NodeId) -> Option<Gd<D::Spatial>> {
    node_from::<D::Spatial>(node).filter(|node| node.upcast_ref::<Node>().is_inside_tree())
}

/// The offset from a 2D target's origin to its feet. The origin may be well above those, and so beyond a wall.
pub(super) fn way_to_feet<D: WorldDimension>(
    target: Option<NodeId>,
    agent: Option<RowKey>,
) -> Vec3 {
    let is_side_on =
        agent.is_some_and(|key| D::world().agents.rows()[key].state.settings.is_side_on);
    let offset = |target: NodeId| {
        let node = node_from::<D::Spatial>(target)
            .filter(|node| node.upcast_ref::<Node>().is_inside_tree())?;
        Some(D::global_transform(&node).transform_vector3(feet_of(target, is_side_on)?))
    };
    target.filter(|_| !D::IS_3D).and_then(offset).unwrap_or_default()
}

/// The floor under someone who jumps in a side view, which is where a guard should go.
pub(super) fn ground_under_jump<D: WorldDimension>(
    feet: Vec3,
    agent: Option<RowKey>,
) -> Option<Vec3> {
    let agents = D::world().agents.rows();
    let own = agents.get(agent?)?.state.platforming.as_ref()?;
    own.on_map(|_, map| Some(on_plane(map.ground_under_jump(feet.xz()))))
}

impl<D: WorldDimension> View<'_, D> {
    fn eyes(&self) -> impl Iterator<Item = Shared<DetectorNode<D>>> {
        let alert = alert_on(self.character).and_then(|key| world().alerts.node(key));
        let listed = alert.map(|alert| alert.get().listed.clone()).unwrap_or_default();
        listed.into_iter().filter_map(|eye| D::world().detectors.find(eye))
    }

    fn space(&self) -> Option<Rc<Space<D>>> {
        D::world().find_space(D::space_of(&placed::<D>(self.character)?))
    }

    /// The layers that block the guard's sight.
    fn mask(&self) -> u32 {
        self.eyes().find_map(|eye| eye.get().gaze()).map_or(u32::MAX, |gaze| gaze.mask)
    }

    fn is_hostile(&self, team: u32) -> bool {
        self.eyes().any(|eye| eye.get().hostile_teams.contains(&team))
    }

    fn map(&self) -> Option<Shared<MapNode<D>>> {
        let id = D::world().agents.rows().get(self.agent?)?.state.membership.as_ref()?.map_node;
        let map =
            self.round.map.take().filter(|map| map.id() == id).or_else(|| D::world().maps.find(id));
        self.round.map.set(map.clone());
        map
    }
}

impl<D: WorldDimension> GuardScene for View<'_, D> {
    fn route(&self) -> (RouteOrder, usize) {
        let read = |route: &Instance<RouteNode>| {
            (route.get().settings.order, route.with_waypoints(<[_]>::len))
        };
        self.route.map(read).unwrap_or_default()
    }

    fn waypoint(&self, index: usize) -> Option<Waypoint> {
        self.route?.read::<D>(index)
    }

    fn post(&self) -> Option<Vec3> {
        let home = D::world().agents.rows().get(self.agent?)?.state.settings.home_position;
        Some(D::to_metres(home)).filter(|home| home.is_finite())
    }

    fn facing(&self) -> Vec3 {
        let agents = D::world().agents.rows();
        let agent = self.agent.and_then(|key| agents.get(key)).map(|row| &row.state);
        agent.map_or(Vec3::ZERO, |agent| on_plane(agent.settings.present_facing(agent.gaze)))
    }

    fn fields_of_view(&self) -> Vec<FieldOfView> {
        let field_of_view = |eye: Shared<DetectorNode<D>>| {
            let detector = eye.get();
            let (Handle { space, key }, eye) = (detector.handle.as_ref()?, detector.gaze()?.eye);
            let cone = space.sight.borrow()[*key].optics.cone.scaled(D::METRE.recip());
            Some(FieldOfView { eye: Eye { position: eye.position / D::METRE, ..eye }, cone })
        };
        self.eyes().filter_map(field_of_view).collect()
    }

    fn is_active(&self, target: NodeId) -> bool {
        node_from::<Node>(target).is_some_and(|node| node.is_inside_tree())
            && !world().is_evidence(target)
    }

    fn evidence_in_sight(&self, is_known: impl Fn(NodeId) -> bool) -> Option<(NodeId, Vec3)> {
        let read = |node: NodeId| Some((node, team_among(&[node]), self.position_of(node)?));
        let all = self
            .round
            .evidence
            .get_or_init(|| world().evidence.borrow().iter().filter_map(read).collect());
        all.first()?;
        self.eyes().find_map(|eye| {
            let reach = eye.get().settings.detection_range as f32 / D::METRE + BULK;
            let near =
                all.iter().filter(|(.., place)| place.distance_squared(self.feet) < reach * reach);
            // An enemy's body is no cause for alarm.
            let mut news =
                near.filter(|&&(node, team, _)| !is_known(node) && !self.is_hostile(team));
            news.find_map(|&(node, ..)| Some((node, eye.spots(node)? / D::METRE)))
        })
    }

    fn hiding_spots_near(&self, center: Vec3, radius: f32) -> Vec<(NodeId, Vec3)> {
        let (rows, space) = (D::world().hiding_spots.rows(), self.space().map(|space| space.rid));
        let here = rows.values().filter(|row| row.state.space.as_ref().map(|own| own.rid) == space);
        let spots = here.map(|row| (row.node.id(), D::position(&row.node.node) / D::METRE));
        spots.filter(|(_, place)| place.distance(center) <= radius).collect()
    }

    fn helpers(&self) -> Vec<(NodeId, Vec3)> {
        let (own, space) = (team_among(&[self.character]), self.space().map(|space| space.rid));
        let is_here = |node: NodeId| placed::<D>(node).map(|node| D::space_of(&node)) == space;
        let willing = self.round.helpers.iter().filter(|&&(node, team)| {
            world().teams.borrow().relation(own, team) != Relation::Hostile && is_here(node)
        });
        let mut found =
            Vec::from_iter(willing.filter_map(|&(node, _)| Some((node, self.position_of(node)?))));
        found.sort_by_key(|(_, place)| place.distance_squared(self.feet).to_bits());
        found.truncate(MAX_HELPERS);
        found
    }

    fn position_of(&self, node: NodeId) -> Option<Vec3> {
        Some(D::position(&placed::<D>(node)?) / D::METRE).filter(|place| place.is_finite())
    }

    fn ride_end(&self, place: Vec3, rise: f32, up: Vec3) -> Option<Vec3> {
        let space = self.space()?;
        space.nav.borrow().platforms().find_map(|(_, platform)| platform.ride_end(place, rise, up))
    }

    fn take_query_budget(&self) -> bool {
        let left = &self.round.queries_left;
        left.replace(left.get().saturating_sub(1)) > 0
    }

    fn position_query<T>(&self, work: impl FnOnce(&mut PositionQuery) -> T) -> Option<T> {
        let (mask, agents) = (self.mask(), D::world().agents.rows());
        let agent = &agents.get(self.agent?)?.state;
        if let Some(own) = &agent.platforming {
            let ground = own.ground().filter(|ground| ground.map.borrow().is_ready())?;
            let query_filter = agent.query_filter(ground.map.borrow().parameters());
            return Some(ground.position_query(self.guard, mask, &query_filter, work));
        }
        self.map()?.get().position_query(Some(self.guard), mask, |mesh| agent.costs(mesh), work)
    }

    fn is_line_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.space().is_none_or(|space| space.is_open(from, to, self.mask()))
    }
}
