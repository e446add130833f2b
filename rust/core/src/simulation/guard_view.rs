//! The level as one guard's mind asks about it: partly from the simulation, and partly from the engine.

use crate::agent::Agent;
use crate::agent::locomotion::{SpaceKey, Spaces};
use crate::agent::movement::Scene;
use crate::base::{EntryKey, NodeId, Registry, View, tuning};
use crate::behaviour::guard::{GuardScene, RouteOrder, Waypoint};
use crate::behaviour::{Alert, FieldOfView};
use crate::perception::{Evidence, Relation, Teams};
use crate::tactics::PositionQuery;
use glam::Vec3;
use std::cell::{Cell, OnceCell, RefCell};

tuning! {
    /// How far a guard looks for evidence and for help.
    LOOKING_ROUND: LookingRoundTuning {
        /// Metres beyond an eye's range within which the origin of something large may be.
        bulk: f32 = 3.0,
        /// How many of the nearest guards a civilian chooses from.
        max_helpers: usize = 8,
    }
}

/// What a guard has its eyes do, besides what the game has set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EyeOrders {
    /// The teams whose members the eye looks for too.
    pub hostile_teams: Vec<u32>,
    /// The team whose members the eye sees past, if it has none of its own.
    pub team: u32,
    /// As in a `Cone`, in metres.
    pub combat_reach: Option<f32>,
}

/// What guards ask of the engine, in one dimension. Lengths are metres. A `detector` may be an ear or
/// belong to the other dimension, in which case it sees nothing.
pub trait GuardHost {
    fn scene(&self) -> &dyn Scene;
    /// The view of a character that has no agent to tell.
    fn view(&self) -> View;
    fn space_of(&self, node: NodeId) -> Option<SpaceKey>;
    /// A number from the engine's own random generator.
    fn random_seed(&self) -> u64;

    /// A route's order, and how many waypoints it has.
    fn route(&self, route: NodeId) -> (RouteOrder, usize);
    fn waypoint(&self, route: NodeId, index: usize) -> Option<Waypoint>;
    fn hiding_spots(&self, space: SpaceKey) -> Vec<(NodeId, Vec3)>;

    /// The team that a character is on, or else the one that its detectors are. 0 is none.
    fn team_of(&self, character: NodeId, detectors: &[NodeId]) -> u32;
    fn give_orders(&self, detector: NodeId, orders: &EyeOrders);
    fn field_of_view(&self, detector: NodeId) -> Option<FieldOfView>;
    fn range_of(&self, detector: NodeId) -> Option<f32>;
    /// The layers that block a detector's sight.
    fn sight_mask(&self, detector: NodeId) -> Option<u32>;
    /// Where a node is, if a detector has it in sight now, whatever its team.
    fn spots(&self, detector: NodeId, node: NodeId) -> Option<Vec3>;
    /// Whether a detector would take a body for an intruder, if it could see that.
    fn looks_for(&self, detector: NodeId, body: NodeId) -> bool;
    /// Whether nothing but characters is between two points, on these layers.
    fn is_line_clear(&self, space: SpaceKey, from: Vec3, to: Vec3, mask: u32) -> bool;
}

struct EvidencePiece {
    node: NodeId,
    team: u32,
    place: Vec3,
}

/// What the guards of one tick share. Each array has an entry for 3D and one for 2D.
#[derive(Default)]
pub(super) struct GuardRound {
    /// How many more position queries may be made.
    pub queries_left: [Cell<usize>; 2],
    /// The characters of the guards that would answer a civilian.
    pub helpers: Vec<NodeId>,
    /// The characters of the guards that have gone down since the last tick.
    pub fallen: Vec<NodeId>,
    /// The evidence, once some guard has asked for it.
    evidence: [OnceCell<Vec<EvidencePiece>>; 2],
    /// The squads in which someone has taken up a target, with that target and the view.
    pub regrouped: Vec<(EntryKey, NodeId, View)>,
}

pub(super) struct GuardView<'a, H> {
    pub host: &'a H,
    pub guard: NodeId,
    pub character: NodeId,
    pub feet: Vec3,
    pub agent: Option<&'a Agent>,
    pub route: Option<NodeId>,
    pub hostile_teams: &'a [u32],
    /// In a cell because a position query needs the map's planner, and the mind holds the view shared.
    pub spaces: RefCell<&'a mut Spaces>,
    pub alerts: &'a Registry<Alert>,
    pub teams: &'a Teams,
    pub evidence: &'a Evidence,
    pub round: &'a GuardRound,
}

/// The detectors that feed a character's alert.
pub(super) fn detectors_of(alerts: &Registry<Alert>, character: NodeId) -> &[NodeId] {
    alerts.children_of(character).first().map_or(&[], |&key| &alerts[key].detectors)
}

impl<H: GuardHost> GuardView<'_, H> {
    fn detectors(&self) -> impl Iterator<Item = NodeId> {
        detectors_of(self.alerts, self.character).iter().copied()
    }

    fn sight_mask(&self) -> u32 {
        self.detectors().find_map(|eye| self.host.sight_mask(eye)).unwrap_or(u32::MAX)
    }

    fn dimension(&self) -> usize {
        self.host.view().is_2d().into()
    }

    fn space(&self) -> Option<SpaceKey> {
        self.agent.and_then(Agent::space).or_else(|| self.host.space_of(self.character))
    }
}

impl<H: GuardHost> GuardScene for GuardView<'_, H> {
    fn route(&self) -> (RouteOrder, usize) {
        self.route.map(|route| self.host.route(route)).unwrap_or_default()
    }

    fn waypoint(&self, index: usize) -> Option<Waypoint> {
        self.host.waypoint(self.route?, index)
    }

    fn post(&self) -> Option<Vec3> {
        self.agent?.home_place()
    }

    fn facing(&self) -> Vec3 {
        self.agent.map_or(Vec3::ZERO, Agent::facing)
    }

    fn fields_of_view(&self) -> Vec<FieldOfView> {
        self.detectors().filter_map(|eye| self.host.field_of_view(eye)).collect()
    }

    fn is_active(&self, character: NodeId) -> bool {
        self.host.scene().is_in_tree(character) && !self.evidence.contains(character)
    }

    fn evidence_in_sight(&self, is_known: impl Fn(NodeId) -> bool) -> Option<(NodeId, Vec3)> {
        let read = |node: NodeId| {
            Some(EvidencePiece {
                node,
                place: self.position_of(node)?,
                team: self.host.team_of(node, &[]),
            })
        };
        let pieces = self.round.evidence[self.dimension()]
            .get_or_init(|| self.evidence.iter().filter_map(read).collect());
        if pieces.is_empty() {
            return None;
        }
        self.detectors().find_map(|eye| {
            let reach = self.host.range_of(eye)? + LOOKING_ROUND.bulk;
            let near = pieces
                .iter()
                .filter(|piece| piece.place.distance_squared(self.feet) < reach * reach);
            // An enemy's body is no cause for alarm.
            let mut news = near
                .filter(|piece| !is_known(piece.node) && !self.hostile_teams.contains(&piece.team));
            news.find_map(|piece| Some((piece.node, self.host.spots(eye, piece.node)?)))
        })
    }

    fn hiding_spots_near(&self, center: Vec3, radius: f32) -> Vec<(NodeId, Vec3)> {
        let mut spots = self.space().map(|space| self.host.hiding_spots(space)).unwrap_or_default();
        spots.retain(|(_, place)| place.distance(center) <= radius);
        spots
    }

    fn helpers(&self) -> Vec<(NodeId, Vec3)> {
        let own_team = self.host.team_of(self.character, &[]);
        let space = self.host.space_of(self.character);
        let is_willing = |&helper: &NodeId| {
            let team = self.host.team_of(helper, detectors_of(self.alerts, helper));
            self.teams.relation(own_team, team) != Relation::Hostile
                && self.host.space_of(helper) == space
        };
        let willing = self.round.helpers.iter().copied().filter(is_willing);
        let mut found =
            Vec::from_iter(willing.filter_map(|helper| Some((helper, self.position_of(helper)?))));
        found.sort_by_key(|(_, place)| place.distance_squared(self.feet).to_bits());
        found.truncate(LOOKING_ROUND.max_helpers);
        found
    }

    fn position_of(&self, node: NodeId) -> Option<Vec3> {
        self.host.scene().position_of(node)
    }

    fn ride_end(&self, place: Vec3, rise: f32, up: Vec3) -> Option<Vec3> {
        let spaces = self.spaces.borrow();
        spaces
            .get(self.space()?)?
            .nav
            .platforms()
            .find_map(|(_, platform)| platform.ride_end(place, rise, up))
    }

    fn take_query_budget(&self) -> bool {
        let left = &self.round.queries_left[self.dimension()];
        left.replace(left.get().saturating_sub(1)) > 0
    }

    fn position_query<T>(&self, work: impl FnOnce(&mut PositionQuery) -> T) -> Option<T> {
        self.agent?.position_query(
            &mut self.spaces.borrow_mut(),
            (Some(self.guard), self.sight_mask()),
            work,
        )
    }

    fn is_line_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.space().is_none_or(|space| self.host.is_line_clear(space, from, to, self.sight_mask()))
    }
}
