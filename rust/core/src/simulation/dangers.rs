//! The dangers that a game has marked, and which guards have noticed each.

use super::guard_view::{GuardHost, detectors_of};
use super::state::Simulation;
use crate::agent::locomotion::SpaceKey;
use crate::base::{EntryKey, NodeId, OrderedSet, tuning};
use crate::behaviour::FieldOfView;
use crate::tactics::Danger;
use glam::Vec3;

/// The most dangers that last at once. Each costs every guard a distance test at each think.
const MAX_DANGERS: usize = 1000;

tuning! {
    /// When a guard notices a danger. Lengths are from its edge, for a guard of a person's size.
    NOTICING: NoticingTuning {
        /// Metres within which a guard with an ear hears a danger, through walls too.
        earshot: f32 = 4.0,
        /// Metres from its middle within which any guard notices a danger, such as a grenade at its heels.
        underfoot: f32 = 1.5,
        /// Metres within which a guard heeds a danger. It has to cover any detour.
        heeded_range: f32 = 20.0,
        /// Metres over its middle at which a danger is looked for, since one on the floor is half in that.
        height: f32 = 0.3,
        /// Metres a second above which a source has been teleported.
        max_speed: f32 = 100.0,
    }
}

pub struct PlacedDanger {
    pub danger: Danger,
    pub is_2d: bool,
    /// A node in the danger's world, which tells the space of one that has been loaded.
    pub witness: NodeId,
    /// `None` until the witness has been in the tree.
    pub space: Option<SpaceKey>,
    /// The characters of the guards that know of the danger.
    pub noticed_by: OrderedSet<NodeId>,
}

impl Simulation {
    /// Adds a danger, in place of any that has the same source. Returns false if there are too many.
    pub fn add_danger(&mut self, mut new: PlacedDanger) -> bool {
        let has_same_source = |old: &PlacedDanger| {
            old.danger.source.is_some() && old.danger.source == new.danger.source
        };
        if let Some(index) = self.dangers.iter().position(has_same_source) {
            let old = self.dangers.remove(index);
            new.noticed_by = old.noticed_by;
            new.danger =
                Danger { center: old.danger.center, velocity: old.danger.velocity, ..new.danger };
        }
        let has_room = self.dangers.len() < MAX_DANGERS;
        if has_room {
            self.dangers.push(new);
        }
        has_room
    }

    /// Lets a tick pass for the dangers of one dimension. One ends early if its source or its world has gone.
    pub fn step_dangers(&mut self, host: &impl GuardHost, delta: f32) {
        let Self { dangers, spaces, .. } = self;
        dangers.retain_mut(|placed| {
            if placed.is_2d != host.view().is_2d() {
                return true;
            }
            placed.space = placed.space.or_else(|| host.space_of(placed.witness));
            let Some(key) = placed.space else { return host.scene().exists(placed.witness) };
            let Some(space) = spaces.get(key) else { return false };
            if space.is_paused && !space.has_running_agents {
                return true;
            }
            let danger = &mut placed.danger;

            if let Some(source) = danger.source {
                let Some(center) = host.scene().position_of(source) else { return false };
                let velocity = (center - std::mem::replace(&mut danger.center, center)) / delta;
                danger.velocity =
                    if velocity.length() < NOTICING.max_speed { velocity } else { Vec3::ZERO };
            }
            danger.time_left -= delta;
            danger.time_left > 0.0
        });
    }

    /// Moves the dangers with their level. One that has yet to have its first tick stays where the game has put it.
    pub(super) fn shift_dangers(&mut self) {
        for placed in &mut self.dangers {
            if let Some(space) = placed.space.and_then(|key| self.spaces.get(key))
                && !self.loaded_after_shift.contains(&placed.witness)
            {
                placed.danger.center +=
                    space.first_ready_map().map_or(Vec3::ZERO, |map| space.shift_of(map));
            }
        }
    }

    /// Brings a guard's list of the dangers near it up to date, with those that it now sees or hears.
    pub(super) fn notice_dangers(
        &mut self,
        key: EntryKey,
        feet: Vec3,
        scale: f32,
        host: &impl GuardHost,
    ) {
        let guard = &mut self.guards[key];
        guard.known_dangers.clear();
        let Some(character) = guard.character.filter(|_| !self.dangers.is_empty()) else { return };
        let Some(space) = host.space_of(character) else { return };
        let detectors = detectors_of(&self.alerts, character);
        for placed in self.dangers.iter_mut().filter(|placed| placed.space == Some(space)) {
            let danger = placed.danger;
            let gap = danger.gap_to(feet);
            let senses = |&detector: &NodeId| {
                let Some(FieldOfView { eye, cone }) = host.field_of_view(detector) else {
                    return gap < NOTICING.earshot * scale && host.is_listening(detector);
                };
                // A large danger, such as a fire, is seen from outside by its near edge too.
                let middle = danger.center + host.view().up() * NOTICING.height * scale;
                let reach = if gap > 0.0 { danger.radius } else { 0.0 };
                let edge = middle.move_towards(eye.position, reach);
                let mask = host.sight_mask(detector).unwrap_or(u32::MAX);
                [middle, edge].into_iter().any(|point| cone.contains(&eye, point, false))
                    && host.is_line_clear(space, eye.position, middle, mask)
            };
            let is_known = gap < NOTICING.heeded_range * scale
                && (placed.noticed_by.contains(&character)
                    || danger.center.distance(feet) < NOTICING.underfoot * scale
                    || detectors.iter().any(senses));
            if is_known {
                placed.noticed_by.insert(character);
                guard.known_dangers.push(danger);
            }
        }
    }
}
