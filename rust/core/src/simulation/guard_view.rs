//! The level as one guard's mind asks about it: partly from the simulation, and partly from the engine.

use super::teammates::{TeamMembers, figure_of};
use crate::agent::Agent;
use crate::agent::locomotion::{SpaceKey, Spaces};
use crate::agent::movement::Scene;
use crate::base::{EntryKey, NodeId, Registry, TEAMLESS_GUARDS, View, tuning};
use crate::behaviour::guard::{
    Find, GuardScene, HidingSpot, Leader, RouteOrder, Teammate, Waypoint,
};
use crate::behaviour::{Alert, FieldOfView};
use crate::nav::query::Path;
use crate::perception::{Evidence, Relation, Teams};
use crate::tactics::{Danger, PositionQuery, QueryContext};
use glam::Vec3;
use std::cell::{Cell, OnceCell, RefCell};

tuning! {
    /// How far a guard looks for evidence and for help.
    LOOKING_ROUND: LookingRoundTuning {
        /// Metres beyond an eye's range within which the origin of something large may be.
        bulk: f32 = 3.0,
        /// How many of the nearest guards a civilian chooses from.
        max_helpers: usize = 8,
        /// The share of a door's height at which a guard looks to see whether it is open.
        door_height: f32 = 0.5,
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
    /// Radians by which the eye looks up, beyond the way that its node points.
    pub pitch: f32,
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
    fn hiding_spots(&self, space: SpaceKey) -> Vec<HidingSpot>;
    /// The doors that should be shut, and that nobody is about to shut.
    fn open_doors(&self) -> Vec<OpenDoor>;
    /// The factor on the search that a piece of evidence calls for.
    fn severity_of(&self, evidence: NodeId) -> f32;
    /// Every character that has been put on a team, with that team.
    fn team_members(&self) -> Vec<(NodeId, u32)>;

    /// The team that a character is on, or else the one that its detectors are. 0 is none.
    fn team_of(&self, character: NodeId, detectors: &[NodeId]) -> u32;
    fn give_orders(&self, detector: NodeId, orders: &EyeOrders);
    fn field_of_view(&self, detector: NodeId) -> Option<FieldOfView>;
    fn range_of(&self, detector: NodeId) -> Option<f32>;
    /// Whether a detector is an ear that is at work.
    fn is_listening(&self, detector: NodeId) -> bool;
    /// The layers that block a detector's sight.
    fn sight_mask(&self, detector: NodeId) -> Option<u32>;
    /// Where a node is, if a detector has it in sight now, whatever its team.
    fn spots(&self, detector: NodeId, node: NodeId) -> Option<Vec3>;
    /// Whether a detector would take a body for an intruder, if it could see that.
    fn looks_for(&self, detector: NodeId, body: NodeId) -> bool;
    /// Whether nothing but characters is between two points, on these layers.
    fn is_line_clear(&self, space: SpaceKey, from: Vec3, to: Vec3, mask: u32) -> bool;
}

#[derive(Clone, Copy)]
pub struct OpenDoor {
    pub node: NodeId,
    /// The character of the agent that has opened the door. `None` if the game has.
    pub opener: Option<NodeId>,
}

struct EvidencePiece {
    find: Find,
    /// The team that the evidence is on, or that has opened the door.
    team: u32,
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
    /// The character and the target of each guard that attacks, if any guard is a companion.
    pub attacks: Vec<(NodeId, NodeId)>,
    /// The evidence, once some guard has asked for it.
    evidence: [OnceCell<Vec<EvidencePiece>>; 2],
    /// Everyone who is on a team, once some guard is fighting.
    pub team_members: [Option<TeamMembers>; 2],
    /// How many more searches for a covered approach may be made.
    pub approaches_left: Cell<usize>,
    /// The squads in which someone has taken up a target, with that target and the view.
    pub regrouped: Vec<(EntryKey, NodeId, View)>,
}

/// Returns whether a budget had any left.
fn take_one(left: &Cell<usize>) -> bool {
    left.replace(left.get().saturating_sub(1)) > 0
}

pub(super) struct GuardView<'a, H> {
    pub host: &'a H,
    pub guard: NodeId,
    pub character: NodeId,
    pub feet: Vec3,
    pub agent: Option<&'a Agent>,
    pub route: Option<NodeId>,
    pub orders: &'a EyeOrders,
    pub leader: Option<Leader>,
    pub dangers: &'a [Danger],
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

    fn list_evidence(&self) -> Vec<EvidencePiece> {
        let piece = |node: NodeId| {
            let find = Find {
                node,
                place: self.position_of(node)?,
                severity: self.host.severity_of(node),
                is_door: false,
            };
            Some(EvidencePiece { find, team: self.host.team_of(node, &[]) })
        };
        let team_of_opener =
            |opener: NodeId| match self.host.team_of(opener, detectors_of(self.alerts, opener)) {
                0 if !self.alerts.children_of(opener).is_empty() => TEAMLESS_GUARDS,
                team => team,
            };
        let door = |OpenDoor { node, opener }| {
            let find = Find { node, place: self.position_of(node)?, severity: 0.0, is_door: true };
            Some(EvidencePiece { find, team: opener.map_or(0, team_of_opener) })
        };
        let doors = self.host.open_doors().into_iter().filter_map(door);
        self.evidence.iter().filter_map(piece).chain(doors).collect()
    }

    /// Where a door is, if an eye has its doorway in sight.
    fn spots_door(&self, detector: NodeId, node: NodeId) -> Option<Vec3> {
        let FieldOfView { eye, cone } = self.host.field_of_view(detector)?;
        let spaces = self.spaces.borrow();
        let door = spaces.get(self.space()?)?.nav.door(node)?;
        let middle = door.foot + self.host.view().up() * LOOKING_ROUND.door_height * door.size.y;
        (cone.contains(&eye, middle, false) && self.is_line_clear(eye.position, middle))
            .then_some(door.foot)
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

    fn has_in_sight(&self, target: NodeId) -> bool {
        self.detectors().any(|eye| self.host.spots(eye, target).is_some())
    }

    fn evidence_in_sight(&self, is_wanted: impl Fn(&Find) -> bool) -> Option<Find> {
        let pieces = self.round.evidence[self.dimension()].get_or_init(|| self.list_evidence());
        if pieces.is_empty() {
            return None;
        }
        // An enemy's body is no cause for alarm, and nor is a door that a teammate has left open.
        let is_out_of_place = |piece: &&EvidencePiece| {
            if piece.find.is_door {
                !self.teams.are_friends(self.orders.team, piece.team)
            } else {
                !self.orders.hostile_teams.contains(&piece.team)
            }
        };
        self.detectors().find_map(|eye| {
            let reach = self.host.range_of(eye)? + LOOKING_ROUND.bulk;
            let near = pieces
                .iter()
                .filter(|piece| piece.find.place.distance_squared(self.feet) < reach * reach);
            near.filter(is_out_of_place).map(|piece| piece.find).filter(&is_wanted).find_map(
                |find| {
                    let place = if find.is_door {
                        self.spots_door(eye, find.node)
                    } else {
                        self.host.spots(eye, find.node)
                    };
                    Some(Find { place: place?, ..find })
                },
            )
        })
    }

    fn hiding_spots_near(&self, center: Vec3, radius: f32) -> Vec<HidingSpot> {
        let mut spots = self.space().map(|space| self.host.hiding_spots(space)).unwrap_or_default();
        spots.retain(|spot| spot.place.distance(center) <= radius);
        spots
    }

    fn dangers(&self) -> &[Danger] {
        self.dangers
    }

    fn for_each_teammate(&self, center: Vec3, radius: f32, mut visit: impl FnMut(&Teammate)) {
        let leader = self
            .leader
            .map(|leader| Teammate { shoots: true, ..figure_of(leader.node, leader.feet, None) });
        leader.iter().for_each(&mut visit);
        let Some(members) = &self.round.team_members[self.dimension()] else { return };
        let space = self.space();
        members.for_each_within(center, radius, |member| {
            let is_friend = member.team == self.orders.team
                || self.teams.are_friends(self.orders.team, member.team);
            if is_friend && member.space == space && member.figure.node != self.character {
                visit(&member.figure);
            }
        });
    }

    fn own_figure(&self) -> Teammate {
        figure_of(self.character, self.feet, self.agent)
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
        take_one(&self.round.queries_left[self.dimension()])
    }

    fn take_approach_budget(&self) -> bool {
        take_one(&self.round.approaches_left)
    }

    fn path_to(&self, goal: Vec3) -> Option<Path> {
        self.agent?.path_between([self.feet, goal], &mut self.spaces.borrow_mut())
    }

    fn position_query<T>(&self, work: impl FnOnce(&mut PositionQuery) -> T) -> Option<T> {
        let among_dangers = |query: &mut PositionQuery| {
            let context = QueryContext { dangers: self.dangers, ..query.context };
            work(&mut query.within(context))
        };
        self.agent?.position_query(
            &mut self.spaces.borrow_mut(),
            (Some(self.guard), self.sight_mask()),
            among_dangers,
        )
    }

    fn is_line_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.space().is_none_or(|space| self.host.is_line_clear(space, from, to, self.sight_mask()))
    }
}
