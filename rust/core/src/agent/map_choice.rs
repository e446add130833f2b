//! Which map an agent walks on, and on which of that map's meshes.
//!
//! The engine gives no notice when a body is resized, so agents take turns at being measured again.

use super::Agent;
use super::locomotion::{Asker, MapId, MapRef, MapUser, MeshLease, PlatformerLocomotor, Spaces};
use super::movement::BodySize;
use crate::base::{NodeId, View};
use crate::nav::graph::terrain_rules_for;
use crate::nav::mesh::{AgentSize, TerrainRules};
use crate::nav::query::Path;
use crate::tactics::PositionQuery;
use glam::Vec3;

#[derive(Default)]
pub(super) struct MapChoice {
    /// The map that the game has named.
    chosen: Option<NodeId>,
    lease: Option<MeshLease>,
    /// A mesh that suits the agent better, and is still being baked.
    awaited: Option<MeshLease>,
    /// The size that the agent's mesh was chosen for, and the revision of its space's maps then.
    pub size: AgentSize,
    revision: u32,
    /// A size that needs a new mesh, and has been measured only once. It has to be measured twice, or a
    /// growing body would have a mesh baked at every measurement.
    unconfirmed: Option<AgentSize>,
    /// The `thinking_scale` of the agent's mesh.
    scale: Option<f32>,
    /// See `AgentSize::ignored_layers`.
    ignored_layers: u32,
    terrain_rules: TerrainRules,
    /// The revision of the doors and terrains that those rules are for.
    features_revision: u32,
    /// The agent is to choose again in its next tick.
    pub is_due: bool,
}

impl MapChoice {
    /// Holds a mesh or an air map that has been chosen for a size.
    pub fn hold(&mut self, lease: MeshLease, size: AgentSize, thinking_scale: f32) {
        self.lease = Some(lease);
        self.size = size;
        self.scale = Some(thinking_scale);
    }
}

impl Agent {
    pub fn choose_map(&mut self, map: Option<NodeId>, spaces: &mut Spaces) {
        self.map_choice.chosen = map;
        if self.map.is_some_and(|joined| Some(joined.node) != map) {
            self.leave_map(spaces);
        }
    }

    /// The map that the game has chosen, or else the one that the agent has joined.
    pub fn map_node(&self) -> Option<NodeId> {
        self.map_choice.chosen.or(self.map.map(|map| map.node))
    }

    pub fn joined_map(&self) -> Option<MapRef> {
        self.map
    }

    /// The map that the agent has joined, or else the one that it would.
    pub fn find_map(&self, spaces: &Spaces) -> Option<MapRef> {
        let is_there =
            |map: &MapRef| spaces.get(map.space).is_some_and(|space| space.has_map(map.map));
        self.map.filter(is_there).or_else(|| self.best_map(spaces))
    }

    fn best_map(&self, spaces: &Spaces) -> Option<MapRef> {
        let chosen = self.map_choice.chosen.filter(|&map| self.scene.exists(map));
        let user = || MapUser {
            ancestors: self.scene.ancestors_of(self.node),
            place: self.feet(),
            size: self.size(),
        };
        MapRef::find(spaces, self.locomotor.map_kind()?, chosen, self.space, user)
    }

    /// The size that the agent plans for. A length that neither the game nor the body gives is 0.
    pub fn size(&self) -> AgentSize {
        if self.is_flying() {
            let own = self.settings.size.radius;
            let radius = if own > 0.0 { own } else { self.body_state.ball.unwrap_or_default().1 };
            return AgentSize::new(radius, 2.0 * radius);
        }
        let body = self.body_state.size.unwrap_or_default();
        let MapChoice { ignored_layers, terrain_rules, .. } = self.map_choice;
        self.settings.size.or(AgentSize {
            radius: body.radius,
            height: body.height,
            ignored_layers,
            terrain_rules,
        })
    }

    /// See `AgentSize::thinking_scale`. It goes by the size of the agent's mesh.
    pub(crate) fn thinking_scale(&self) -> f32 {
        self.map_choice.scale.unwrap_or(1.0)
    }

    /// A body that has lost its shapes, as a dead one often has, keeps its last size.
    fn measure(&mut self, spaces: &Spaces) {
        let measured = self.body().and_then(|body| body.measure(self.view));
        if let Some(body) = self.body().filter(|_| self.map.is_none()) {
            body.ignore_own_parts();
        }
        let is_sound = |size: &BodySize| (size.radius + size.height).is_finite();
        self.body_state.size =
            Some(measured.filter(is_sound).or(self.body_state.size).unwrap_or_default());
        if let Some(body) = self.body().filter(|_| self.is_flying()) {
            let ball = self
                .scene
                .ball_round(body.node())
                .filter(|(middle, radius)| (middle + radius).is_finite());
            self.body_state.ball = ball.or(self.body_state.ball);
        }
        // Only a side view leaves out the colliders that the body passes through, since it would fall through
        // such a floor. From above, a game may use one to mark a pit.
        let space = self.space.filter(|_| self.view == View::Side);
        let colliders = space.and_then(|space| spaces.get(space)?.colliders());
        let mask = self.body_state.size.map_or(0, |size| size.mask);
        self.map_choice.ignored_layers =
            colliders.map_or(0, |colliders| colliders.cache().layers_missed_by(mask));
        if let Some(space) = space.and_then(|space| spaces.get(space)) {
            self.map_choice.terrain_rules = terrain_rules_for(self.profile.as_deref(), &space.nav);
            self.map_choice.features_revision = space.nav.features_revision();
        }
    }

    /// The mesh for the agent as it is now, which is added to its map if need be. The agent holds it, but does not join it.
    pub fn reserve_mesh(&mut self, spaces: &mut Spaces) -> Option<MapRef> {
        self.review_locomotion(spaces);
        if self.map.is_some() {
            return self.find_map(spaces);
        }
        self.measure(spaces);
        self.lease_mesh(self.best_map(spaces)?, spaces)
    }

    fn lease_mesh(&mut self, map: MapRef, spaces: &mut Spaces) -> Option<MapRef> {
        if self.is_flying() {
            return self.lease_air(map, spaces);
        }
        let (mesh, lease) = spaces[map.space].lease_mesh(map.node, self.size())?;
        let scale = spaces[map.space].listing(map.node)?.sizes.size_of(mesh).thinking_scale();
        self.map_choice.hold(lease, self.size(), scale);
        Some(MapRef { map: mesh, ..map })
    }

    /// Whether the agent has no map, or has cause to choose again.
    pub(super) fn needs_map_review(&self, spaces: &Spaces) -> bool {
        let Some(map) = self.map else { return self.map_kind().is_some() };
        let space = spaces.get(map.space).filter(|space| space.has_map(map.map));
        let heeds_terrains = self.view == View::Side && self.profile.is_some();
        space.is_none_or(|space| {
            space.maps_revision != self.map_choice.revision
                || heeds_terrains
                    && space.nav.features_revision() != self.map_choice.features_revision
        }) || self.map_choice.is_due
    }

    /// Measures the body, and moves the agent to the map and the mesh that suit it. Returns whether there is any map.
    pub(super) fn review_map(&mut self, spaces: &mut Spaces) -> bool {
        if self.map.is_some() && self.find_map(spaces) != self.map {
            self.leave_map(spaces);
        }
        // An agent that changed meshes on a link or a platform would lose its place there.
        if self.map.is_some() && (self.link_progress(spaces).is_some() || self.is_aboard()) {
            return true;
        }
        // An agent without a map comes here in every tick, and is not worth measuring.
        if self.map.is_some() || !self.lacked_map || self.best_map(spaces).is_some() {
            self.measure(spaces);
        }
        let Some(best) = self.best_map(spaces) else { return false };
        let size = self.size();
        let space = &spaces[best.space];
        let choice = &mut self.map_choice;
        let has_same_maps =
            std::mem::replace(&mut choice.revision, space.maps_revision) == space.maps_revision;
        let earlier = choice.unconfirmed.take();
        choice.is_due = false;
        // An air map also depends on the medium and the mask, and asking for one that is there costs little.
        if self.walker.is_some() {
            self.move_to_fitting_mesh(best, spaces);
            return true;
        }
        if has_same_maps
            && choice.awaited.is_none()
            && size.is_like(choice.size)
            && self.map.is_some_and(|map| map.node == best.node)
        {
            return true;
        }
        let needs_new_mesh = space.listing(best.node).is_some_and(|map| map.sizes.lacks(size));
        // A body that grows slowly changes by little in one tick, so the two sizes have to be very near.
        let is_steady = earlier.is_some_and(|earlier| {
            (earlier.radius - size.radius).abs() + (earlier.height - size.height).abs()
                <= size.radius * 1e-3
        });
        if !needs_new_mesh || is_steady {
            self.move_to_fitting_mesh(best, spaces);
        } else if earlier.is_none() {
            choice.unconfirmed = Some(size);
            choice.size = AgentSize::default();
            choice.is_due = true;
        } else if self.map.is_none() {
            self.join(best, spaces);
        }
        true
    }

    /// An agent that has a mesh of this map goes on using it until the new one is baked, so that it does not stop.
    fn move_to_fitting_mesh(&mut self, map: MapRef, spaces: &mut Spaces) {
        let held = self.map_choice.lease.clone();
        let Some(mesh) = self.lease_mesh(map, spaces) else { return };
        let has_old_mesh = self.map.is_some_and(|old| old.node == map.node);
        if has_old_mesh && self.map != Some(mesh) && !spaces[map.space].is_ready(mesh.map) {
            let choice = &mut self.map_choice;
            choice.awaited = std::mem::replace(&mut choice.lease, held);
            choice.is_due = true;
        } else {
            self.map_choice.awaited = None;
            self.join(mesh, spaces);
        }
    }

    fn join(&mut self, map: MapRef, spaces: &mut Spaces) {
        if self.map == Some(map) {
            return;
        }
        let lease = self.map_choice.lease.take();
        self.leave_map(spaces);
        self.map_choice.lease = lease;
        self.map = Some(map);
        let feet = self.feet().unwrap_or_default();
        let space = &mut spaces[map.space];
        self.locomotor.join(map.map, feet, space);
        self.locomotor.restart(self.parked_link.take(), space);
    }

    pub(super) fn leave_map(&mut self, spaces: &mut Spaces) {
        self.map_choice.lease = None;
        self.map_choice.awaited = None;
        if let Some(space) = self.map.take().and_then(|map| spaces.get_mut(map.space)) {
            self.locomotor.leave(space);
        }
    }

    /// Describes the agent for a query on a map.
    pub(super) fn asker(&self, map: MapRef, spaces: &Spaces) -> Asker<'_> {
        let profile = self.profile.as_deref();
        let side_filter = match map.map {
            MapId::Side(key) => spaces[map.space].side_maps.get(key).map(|side| {
                let size = self.body_state.size.unwrap_or_default();
                PlatformerLocomotor::query_filter(
                    &side.map,
                    &size,
                    &self.settings,
                    &self.posture,
                    profile,
                )
            }),
            _ => None,
        };
        let speed = if self.current.has_stepped { self.current.speed } else { self.speed() };
        let prop_mask = self.body_state.size.map_or(0, |size| size.mask);
        Asker {
            side_filter,
            prop_mask,
            hover_height: self.settings.hover_height,
            home: self.home.place(),
            ..Asker::anyone(profile, speed)
        }
    }

    /// The best path between two points for this agent. `None` without a map.
    pub fn find_path(&mut self, ends: [Vec3; 2], spaces: &mut Spaces) -> Option<Path> {
        let map = self.reserve_mesh(spaces)?;
        let asker = self.asker(map, spaces);
        spaces[map.space].find_path(map.map, &asker, ends)
    }

    /// The same on the map that the agent has joined, which needs no change to the agent.
    pub(crate) fn path_between(&self, ends: [Vec3; 2], spaces: &mut Spaces) -> Option<Path> {
        let map = self.map?;
        let asker = self.asker(map, spaces);
        spaces[map.space].find_path(map.map, &asker, ends)
    }

    /// Runs a position query on the agent's map, for what this agent can do. `None` without a map.
    pub(crate) fn position_query<T>(
        &self,
        spaces: &mut Spaces,
        (guard, sight_mask): (Option<NodeId>, u32),
        work: impl FnOnce(&mut PositionQuery) -> T,
    ) -> Option<T> {
        let map = self.find_map(spaces)?;
        let asker = Asker { node: guard, sight_mask, ..self.asker(map, spaces) };
        spaces[map.space].position_query(map.map, &asker, work)
    }
}
