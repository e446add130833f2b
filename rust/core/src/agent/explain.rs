//! What an agent is doing, or what stops it, in a sentence.

use super::locomotion::Spaces;
use super::movement::{AgentStatus, Failure, Locomotion};
use super::{Agent, Agents, MoverKind};
use crate::base::{EntryKey, NodeId, flat_distance};
use crate::nav::mesh::{AgentSize, BakeSettings, LinkKind};
use crate::nav::query::Hindrance;
use crate::traffic::RoundObstacle;
use glam::Vec3;

/// Radii of its own within which someone who stands ahead of an agent blocks it.
const BLOCKING_GAP: f32 = 2.0;

/// Metres under a falling body within which ground is looked for.
const DEEPEST_GROUND: f32 = 2000.0;

const FALLING: &str = "It is falling, and no collider that its body can land on is under it.";

/// Puts things into the game's own words and units.
pub trait Wording {
    fn node(&self, node: NodeId) -> String;
    fn place(&self, place: Vec3) -> String;
    fn length(&self, metres: f32) -> String;
}

impl Agents {
    /// What an agent in the tree is doing, or what stops it.
    pub fn explain(&self, key: EntryKey, spaces: &mut Spaces, words: &impl Wording) -> String {
        let agent = &self.of_kind(MoverKind::Agent)[key];
        if !agent.settings.is_enabled {
            return "It is not enabled.".to_owned();
        }
        if agent.is_falling_into_void() {
            return FALLING.to_owned();
        }
        let status = agent.status();
        if matches!(status, AgentStatus::Unreachable | AgentStatus::Blocked)
            && let Some(failure) = self.explain_last_move(agent, spaces, words)
        {
            return failure;
        }
        let goal = agent.requested_goal().or(agent.target_position());
        let target = agent.current.request.and_then(|request| request.target).or(agent.target());
        let goal = target.map(|node| words.node(node)).or(goal.map(|place| words.place(place)));
        let Some(goal) = goal.filter(|_| status != AgentStatus::Idle) else {
            return "It has no goal.".to_owned();
        };
        let facility = agent.facility(spaces).map(|node| words.node(node));
        match (status, facility) {
            _ if target.is_some_and(|node| !agent.scene.is_in_tree(node)) => {
                format!("It waits, because {goal} is not in the tree.")
            }
            (AgentStatus::Arrived, _) => format!("It has reached {goal}."),
            (AgentStatus::OnLink, Some(link)) => format!("It takes {link} on its way to {goal}."),
            (AgentStatus::OnLink, None) => format!("It crosses a link on its way to {goal}."),
            (AgentStatus::Queued, Some(facility)) => {
                format!("It waits at {facility} on its way to {goal}.")
            }
            (AgentStatus::Queued, None) => {
                format!("It lets another agent pass on its way to {goal}.")
            }
            (AgentStatus::Moving, _) if !agent.settings.moves_body => {
                format!("It steers for {goal}, and leaves the moving to the game.")
            }
            (AgentStatus::Moving, _) if agent.body_state.contact.is_pushing() => {
                let prop =
                    agent.body_state.contact.met().map(|node| words.node(node)).unwrap_or_default();
                format!("It pushes {prop} out of its way to {goal}.")
            }
            (AgentStatus::Moving, _) => {
                // A path can end short of the goal, as at the edge of a bubble. Its length would then understate the way.
                let straight = agent
                    .feet()
                    .zip(agent.requested_goal())
                    .map_or(0.0, |(feet, goal)| flat_distance(feet, goal));
                let left = agent.way_left(spaces).map(|left| {
                    if straight > left + agent.settings.planning.snap_distance {
                        format!(", with at least {} to go", words.length(straight))
                    } else {
                        format!(", with {} to go", words.length(left))
                    }
                });
                format!("It is on its way to {goal}{}.", left.unwrap_or_default())
            }
            _ if agent.map.is_some_and(|map| !spaces[map.space].is_ready(map.map)) => {
                format!("It waits for its map to be baked, to go to {goal}.")
            }
            _ => format!("It waits for a path to {goal}."),
        }
    }

    /// Why an agent is falling, or why its last move has failed. `None` if it has been on its way since.
    pub fn explain_failure(
        &self,
        key: EntryKey,
        spaces: &mut Spaces,
        words: &impl Wording,
    ) -> Option<String> {
        let agent = &self.of_kind(MoverKind::Agent)[key];
        if agent.is_falling_into_void() {
            return Some(FALLING.to_owned());
        }
        self.explain_last_move(agent, spaces, words)
    }

    fn explain_last_move(
        &self,
        agent: &Agent,
        spaces: &mut Spaces,
        words: &impl Wording,
    ) -> Option<String> {
        let (failure, goal) = agent.status.last_failure?;
        if failure == Failure::Blocked {
            let state = &agent.body_state;
            let felt = state.stuck_on.or(agent.touching());
            let blocker = agent
                .facility(spaces)
                .or_else(|| self.standing_ahead_of(agent, goal, spaces))
                .or(felt);
            return Some(match blocker.filter(|&node| agent.scene.exists(node)) {
                Some(node) => format!("It is blocked by {}.", words.node(node)),
                None => {
                    format!("It is blocked: its body does not get nearer to {}.", words.place(goal))
                }
            });
        }
        let map = agent.find_map(spaces)?;
        let asker = agent.asker(map, spaces);
        let space = &mut spaces[map.space];
        let hindrance = space.hindrance(
            map.map,
            &asker,
            [agent.feet()?, goal],
            agent.settings.planning.snap_distance,
        );
        let mesh_size = space.listing(map.node)?.sizes.size_of(map.map);
        let goal = words.place(goal);
        Some(match hindrance {
            Some(hindrance) => {
                format!("It cannot reach {goal}: {}.", agent.describe(hindrance, mesh_size, words))
            }
            None => format!(
                "It found no way to {goal} when it last planned, and has yet to plan again."
            ),
        })
    }

    /// The nearest character or obstacle that is just ahead of an agent.
    fn standing_ahead_of(&self, agent: &Agent, goal: Vec3, spaces: &Spaces) -> Option<NodeId> {
        let feet = agent.feet()?;
        let own = agent.size();
        let heading = agent.next_position(spaces).unwrap_or(goal) - feet;
        let others = self.of_kind(MoverKind::Agent).iter().map(|(_, entry)| &entry.value);
        let others = others.filter(|other| {
            other.node != agent.node && other.space == agent.space && !other.posture.is_down
        });
        let others = others.filter_map(|other| {
            Some((
                other.body()?.node(),
                RoundObstacle { feet: other.feet()?, radius: other.size().or(own).radius },
            ))
        });
        let all = others.chain(spaces.get(agent.space?)?.crowd.loose_bodies());
        let radius = own.or(BakeSettings::default().agent_size()).radius;
        let gaps = all.filter_map(|(node, other)| {
            let offset = other.feet - feet;
            let gap = flat_distance(other.feet, feet) - other.radius - radius;
            let is_ahead = offset.with_y(0.0).dot(heading) > 0.0
                && offset.y.abs() < own.height.max(2.0 * radius);
            (is_ahead && gap < BLOCKING_GAP * radius).then_some((node, gap))
        });
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(node, _)| node)
    }
}

impl Agent {
    /// Whether a walker in 3D has fallen through the level or off it.
    fn is_falling_into_void(&self) -> bool {
        let (Some(body), Some(feet)) = (self.body(), self.feet()) else { return false };
        self.settings.locomotion == Locomotion::Walk
            && feet.y < self.body_state.felt_at.y
            && !body.is_on_floor()
            && body.cast_for_floor(feet, feet - Vec3::Y * DEEPEST_GROUND).is_none()
    }

    /// `mesh_size` is what the agent's mesh is baked for, which may be more than the agent's own size.
    fn describe(&self, hindrance: Hindrance, mesh_size: AgentSize, words: &impl Wording) -> String {
        let size = self.size().or(mesh_size);
        let compare = |room: f32, own: f32, baked: f32| {
            if own > room {
                format!("it is {}", words.length(own))
            } else if baked > room {
                format!("its map keeps room for {}", words.length(baked))
            } else {
                format!("its map needs a little more than {}", words.length(baked))
            }
        };
        let swims = self.settings.locomotion == Locomotion::Swim;
        let medium = if swims { "terrain of the kind 'water'" } else { "air" };
        let radius = words.length(size.radius);
        match hindrance {
            Hindrance::NoGround => "its map has no ground for its size".to_owned(),
            Hindrance::NoGroundAtGoal => {
                "there is no ground near there that it can stand on".to_owned()
            }
            Hindrance::NoSpace => {
                format!(
                    "there is no {medium} near it, or none with room for its radius of {radius}"
                )
            }
            Hindrance::NoSpaceAtGoal => {
                format!(
                    "there is no {medium} near there, or none with room for its radius of {radius}"
                )
            }
            Hindrance::TooHigh(rise) => format!("that is {} above the ground", words.length(rise)),
            Hindrance::Door(door, lock) => {
                let door = words.node(door);
                let opens_doors =
                    self.profile.as_ref().is_none_or(|profile| profile.door_skill(0.0).opens_doors);
                match lock.filter(|_| opens_doors) {
                    Some(key) if key.is_empty() => format!("{door} is locked"),
                    Some(key) => format!("{door} is locked, and it has no key '{key}'"),
                    None => format!("{door} is shut, and its profile opens no doors"),
                }
            }
            Hindrance::Link(_, Some(link)) => {
                format!("the way leads over {}, which its profile does not allow", words.node(link))
            }
            Hindrance::Link(kind, None) => {
                format!("the way needs {}, which its profile does not allow", noun_for(kind))
            }
            Hindrance::ClosedLink(link) => {
                format!("the way leads over {}, which is switched off", words.node(link))
            }
            Hindrance::Terrain(kind) => {
                format!("the way leads over the terrain '{kind}', which it may not enter")
            }
            Hindrance::Obstacle(node) => format!("{} is in the way", words.node(node)),
            Hindrance::NarrowGap { place, width } => {
                let own = compare(width, 2.0 * size.radius, 2.0 * mesh_size.radius);
                format!(
                    "the gap at {} is {} wide and {own}",
                    words.place(place),
                    words.length(width)
                )
            }
            Hindrance::LowGap { place, height } => {
                let own = compare(height, size.height, mesh_size.height);
                format!(
                    "the gap at {} is {} high and {own}",
                    words.place(place),
                    words.length(height)
                )
            }
            Hindrance::TightSpot(place) => {
                format!("the way beyond {} is too tight for its size", words.place(place))
            }
            Hindrance::NoWayBack => "it would have no way back".to_owned(),
            Hindrance::CutOff { nearest, wall } => {
                let wall = wall.map(|wall| format!(", where {} is in between", words.node(wall)));
                format!(
                    "no way leads further than {}{}",
                    words.place(nearest),
                    wall.unwrap_or_default()
                )
            }
        }
    }
}

fn noun_for(kind: LinkKind) -> &'static str {
    match kind {
        LinkKind::Jump => "a jump",
        LinkKind::Drop => "a drop",
        LinkKind::Climb => "a climb",
        LinkKind::Ladder => "a ladder",
        LinkKind::Walk | LinkKind::Bridge | LinkKind::Platform => "a link",
    }
}
