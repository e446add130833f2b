//! The locomotor of an agent that walks on a navmesh, as one of its space's `Crowd`.

use super::crowd::PropFilter;
use super::locomotor::{Locomotor, LocomotorInput, Moved};
use super::map_listing::{MapId, MapKind};
use super::space::Space;
use crate::agent::locomotion::crowd::{CrowdInput, CrowdKey, CrowdSettings, LinkHandling};
use crate::agent::movement::{
    AgentEvent, AgentStatus, BodyKind, Gap, LinkProgress, Motion, MoveRequest, Shove, Walk,
};
use crate::base::NodeId;
use crate::nav::graph::{Profile, costs_for};
use crate::nav::query::Path;
use crate::nav::world::MapKey;
use glam::Vec3;

#[derive(Default)]
pub struct CrowdLocomotor {
    key: CrowdKey,
    map: MapKey,
    /// The number of the agent's input in this tick's batch.
    index: usize,
    /// `Some` if the agent has walked in this tick, with the end of its path if that is straight ahead.
    walk_end: Option<Option<Vec3>>,
}

fn crowd_settings(input: &LocomotorInput, is_shoving: bool) -> CrowdSettings {
    let settings = input.settings;
    CrowdSettings {
        speed: input.speed,
        gait: input.gait,
        planning: settings.planning,
        has_idle_physics: input.has_idle_physics,
        yields_to_target: input.has_idle_physics && !input.posture.is_guarded,
        is_shoved: !input.shove.is_over(),
        // Others walk through a guard that is down.
        avoidance_priority: settings.avoidance_priority.filter(|_| !input.posture.is_down),
        props: PropFilter {
            mask: input.size.mask,
            is_guard: input.posture.is_guarded,
            met: input.contact.met(),
            is_pushing: input.contact.is_pushing() || is_shoving,
        },
        link_handling: if !settings.is_enabled {
            LinkHandling::LetGo
        } else if settings.carries_across_links() {
            LinkHandling::Carry
        } else {
            LinkHandling::Wait
        },
    }
}

impl CrowdLocomotor {
    /// The crowd is about to shift the agent's link with its map, but the link has been loaded in its new place.
    fn undo_link_shift(&mut self, space: &mut Space) {
        if let Some(progress) = self.link_progress(space) {
            let link = progress.link.shifted(-space.shift_of(MapId::Mesh(self.map)));
            self.restart(Some(LinkProgress { link, ..progress }), space);
        }
    }
}

impl Locomotor for CrowdLocomotor {
    /// Only hands in the agent's input, because a crowd steps all its agents together.
    fn step(
        &mut self,
        input: &LocomotorInput,
        space: &mut Space,
        _: &mut Vec<AgentEvent>,
    ) -> Motion {
        if input.is_loaded_after_shift {
            self.undo_link_shift(space);
        }
        // Physics keeps a shoved body out of walls. Without it, the crowd has to.
        let needs_mesh = input.body.kind() == BodyKind::Plain && input.settings.moves_body;
        space.crowd.props.want_layers(input.size.mask);
        if let Some(prop) = input.contact.wedged_at() {
            space.crowd.props.note_wedged(prop, input.size.radius, &mut space.nav);
        }
        let is_shoving = space.crowd.is_shoving(self.key);
        self.index = space.batch.inputs.len();
        space.batch.travellers.push((input.profile.cloned(), input.speed));
        space.batch.inputs.push(CrowdInput {
            agent: self.key,
            feet: input.feet,
            request: input.request,
            facing: input.facing,
            shove: if needs_mesh { input.shove } else { Shove::default() },
            settings: crowd_settings(input, is_shoving),
        });
        Motion::Hold
    }

    fn collect(&mut self, space: &Space, events: &mut Vec<AgentEvent>) -> Option<Motion> {
        let output = &space.batch.output;
        let first = output.events.partition_point(|&(index, _)| index < self.index);
        let own = output.events[first..].iter().take_while(|&&(index, _)| index == self.index);
        events.extend(own.map(|&(_, event)| event));
        let motion = output.motions[self.index];
        self.walk_end = if let Motion::Walk(Walk { end, .. }) = motion { Some(end) } else { None };
        Some(motion)
    }

    fn note_move(&mut self, moved: &Moved, space: &mut Space) {
        space.crowd.place(self.key, moved.feet);
    }

    fn gap_to(&self, request: &MoveRequest, moved: Option<&Moved>, space: &Space) -> Option<Gap> {
        let end = self.walk_end?;
        let Moved { origin, to_feet, .. } = moved?;
        let position = origin + to_feet.with_y(0.0);
        // A goal anywhere between a tall body's feet and its origin is level with it.
        let rise = request.goal.y - origin.y;
        let rise = rise - rise.clamp(to_feet.y.min(0.0), 0.0);
        Some(Gap {
            straight: (request.goal - position).with_y(rise),
            walkable: end.map(|end| (end - position).with_y(rise)),
            is_waiting: self.status(space) == AgentStatus::Waiting,
        })
    }

    fn status(&self, space: &Space) -> AgentStatus {
        space.crowd.status(self.key)
    }

    fn is_held_up(&self, space: &Space) -> bool {
        space.crowd.is_held_up(self.key)
    }

    fn map_kind(&self) -> Option<MapKind> {
        Some(MapKind::Mesh)
    }

    fn join(&mut self, map: MapId, feet: Vec3, space: &mut Space) {
        if let MapId::Mesh(map) = map {
            *self = Self { key: space.crowd.add(map, feet), map, ..Self::default() };
        }
    }

    fn leave(&mut self, space: &mut Space) {
        space.crowd.remove(self.key);
    }

    fn restart(&mut self, link: Option<LinkProgress>, space: &mut Space) {
        space.crowd.reset(self.key, link);
    }

    fn link_progress(&self, space: &Space) -> Option<LinkProgress> {
        space.crowd.link_progress(self.key)
    }

    fn leave_link(&mut self, is_across: bool, space: &mut Space) {
        space.crowd.leave_link(self.key, is_across);
    }

    fn path(&self, space: &Space, profile: Option<&dyn Profile>, speed: f32) -> Option<Path> {
        space.crowd.path(self.key, space.nav.map(self.map)?, |mesh| costs_for(profile, mesh, speed))
    }

    fn remaining_distance(&self, space: &Space) -> Option<f32> {
        space.crowd.remaining_distance(self.key)
    }

    fn next_position(&self, space: &Space) -> Option<Vec3> {
        space.crowd.next_position(self.key)
    }

    fn facility(&self, space: &Space) -> Option<NodeId> {
        space.crowd.facility(self.key)
    }
}
