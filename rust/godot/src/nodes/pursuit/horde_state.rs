//! A horde's lifecycle, the checks on what a game asks it, and its saved state.

use super::pursuit_profile::PursuitProfile;
use crate::bridge::Space;
use crate::bridge::hordes::HordeNode;
use crate::class::{
    Behaviour, EnumValue, Instance, Lifecycle, NodeList, Shared, Table, id_of, node_from,
};
use crate::nodes::setup::missing_map_warning;
use crate::nodes::{Paths, Persists};
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::agent::locomotion::MapKind;
use prowl_core::agent::movement::TurnMode;
use prowl_core::glam::Vec3;
use prowl_core::horde::{MAX_MEMBERS, MemberId};
use prowl_core::nav::query::MeshQuery;
use prowl_core::save::{self, NodePaths};

/// The most metres from the origin that a point may be.
const FARTHEST: f32 = 1e7;

impl<D: Dimension> Behaviour for HordeNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            let space = this.is_in_tree().then(|| Space::<D>::of(&this.node));
            let mut state = this.get_mut();
            state.space = space;
            state.lease = None;
            state.read_gravity();
            state.horde.leave_map();
        }
    }

    fn on_settings_changed(_: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let state = this.get();
        let has_no_mesh = state
            .settings
            .multimesh
            .as_ref()
            .is_some_and(|multimesh| multimesh.get_mesh().is_none());
        let unseen = has_no_mesh
            .then(|| "Its multimesh has no mesh, so nothing is drawn. Give it one.".to_owned());
        [unseen, missing_map_warning::<D>(this.as_node(), &[MapKind::Mesh])]
            .into_iter()
            .flatten()
            .collect()
    }
}

impl<D: Dimension> Instance<HordeNode<D>> {
    pub fn map<M: GodotClass>(&self) -> Option<Gd<M>> {
        node_from(self.get().chosen_map?)
    }

    pub fn set_map<M: GodotClass>(&self, map: Option<Gd<M>>) {
        self.get_mut().chosen_map = map.as_ref().map(id_of);
    }

    pub fn profile(&self) -> Option<Gd<PursuitProfile>> {
        Some(self.get().profile.as_ref()?.resource.clone().cast())
    }

    pub fn set_profile(&self, profile: Option<Gd<PursuitProfile>>) {
        let held = profile.map(PursuitProfile::hold::<D>);
        // Letting go of the old one can run its script.
        let _old = std::mem::replace(&mut self.get_mut().profile, held);
    }

    pub fn turn_mode<E>(&self) -> EnumValue<E> {
        EnumValue::new(self.get().settings.turn_mode as i64)
    }

    pub fn set_turn_mode<E>(&self, mode: EnumValue<E>) {
        self.get_mut().settings.turn_mode = TurnMode::ALL[mode.0 as usize];
    }

    /// Whether a method's points and numbers, in metres, are usable; warns if not.
    fn accepts(&self, method: &'static str, points: &[Vec3], numbers: &[f32]) -> bool {
        let is_usable = points.iter().all(|point| point.length() <= FARTHEST)
            && !numbers.iter().any(|number| number.is_nan());
        self.get_mut().read_settings();
        self.warnings.check(method, is_usable, "finite arguments, and points nearer the origin")
    }

    /// Adds a member at each position, or none at all.
    pub fn spawn(&self, method: &'static str, positions: &[D::Vector]) -> Option<Vec<MemberId>> {
        if self.get().horde.count() + positions.len() > MAX_MEMBERS {
            self.warnings.once(method, "size", || {
                format!("would make more than {MAX_MEMBERS} members; the call was ignored.")
            });
            return None;
        }
        let positions = Vec::from_iter(positions.iter().map(|&position| D::to_metres(position)));
        if !self.accepts(method, &positions, &[]) {
            return None;
        }
        self.with_mesh(|state, mesh| {
            let ids = Vec::from_iter(
                positions.into_iter().filter_map(|position| state.horde.spawn(position, mesh)),
            );
            ids.iter().for_each(|&id| state.instances.note_change(id));
            Some(ids)
        })
    }

    fn with_mesh<T>(&self, work: impl FnOnce(&mut HordeNode<D>, Option<MeshQuery>) -> T) -> T {
        let state = &mut *self.get_mut();
        let map = state.prepare(self.as_node());
        let held = map.as_ref().map(|(space, key)| (space.core(), *key));
        work(state, held.as_ref().and_then(|(space, key)| Some(space.nav.map(*key)?.mesh())))
    }

    pub fn set_member_position(&self, id: MemberId, position: D::Vector) {
        let position = D::to_metres(position);
        if self.accepts("set_member_position", &[position], &[]) {
            self.with_mesh(|state, mesh| {
                if state.horde.set_position(id, position, mesh) {
                    state.instances.note_change(id);
                }
            });
        }
    }

    pub fn damage(&self, ids: &[i64], amount: f64) {
        if self.accepts("damage_members", &[], &[amount as f32]) {
            let state = &mut *self.get_mut();
            for id in ids.iter().map(|&id| MemberId(id as u64)) {
                if state.horde.damage(id, amount as f32) {
                    state.instances.note_change(id);
                }
            }
        }
    }

    pub fn push(&self, ids: &[i64], velocity: D::Vector) {
        let velocity = D::to_metres(velocity);
        if self.accepts("push_members", &[velocity], &[]) {
            let horde = &mut self.get_mut().horde;
            ids.iter().for_each(|&id| horde.push(MemberId(id as u64), velocity));
        }
    }

    pub fn set_speed_scale(&self, id: MemberId, scale: f64) {
        if self.warnings.check("set_member_speed_scale", scale >= 0.0, "a scale of 0 or more") {
            self.get_mut().horde.set_speed_scale(id, scale as f32);
        }
    }

    pub fn set_color(&self, id: MemberId, Color { r, g, b, a }: Color) {
        let is_usable = [r, g, b, a].iter().all(|part| part.is_finite());
        if self.warnings.check("set_member_color", is_usable, "a finite colour") {
            self.get_mut().horde.set_color(id, [r, g, b, a]);
        }
    }

    pub fn despawn(&self, id: i64) -> bool {
        let state = &mut *self.get_mut();
        let id = MemberId(id as u64);
        state.horde.despawn(id).then(|| state.instances.note_change(id)).is_some()
    }

    pub fn members_in(&self, center: D::Vector, radius: f64) -> Vec<MemberId> {
        let center = D::to_metres(center);
        let radius = D::setting_in_metres(radius);
        let is_usable = self.accepts("get_members_in", &[center], &[radius]);
        if is_usable {
            self.get().horde.members_in(center, radius.clamp(-1.0, FARTHEST))
        } else {
            Vec::new()
        }
    }

    pub fn intersect_ray(&self, ends: [D::Vector; 2]) -> Option<MemberId> {
        let [from, to] = ends.map(D::to_metres);
        self.accepts("intersect_ray", &[from, to], &[])
            .then(|| self.get().horde.intersect_ray(from, to))?
    }

    pub fn intersect_segment(&self, ends: [D::Vector; 2], width: f64) -> Vec<MemberId> {
        let [from, to] = ends.map(D::to_metres);
        let width = D::setting_in_metres(width);
        if !self.accepts("intersect_segment", &[from, to], &[width]) {
            return Vec::new();
        }
        self.get().horde.intersect_segment(from, to, width.min(FARTHEST))
    }

    pub fn apply_blast(&self, center: D::Vector, radius: f64, speed: f64) {
        let center = D::to_metres(center);
        let [radius, speed] = [radius, speed].map(D::setting_in_metres);
        if self.accepts("apply_blast", &[center], &[radius, speed]) {
            self.get_mut().horde.apply_blast(center, radius.clamp(-1.0, FARTHEST), speed);
        }
    }
}

impl<D: Dimension> Persists for Instance<HordeNode<D>> {
    fn save(&self, paths: &Paths) -> save::Saved {
        let state = self.get();
        let targets =
            state.settings.targets.entries().map(|target| paths.path_of(target?)).collect();
        save::Saved {
            horde: Some(save::Horde { targets, ..state.horde.save() }),
            ..save::Saved::default()
        }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> bool {
        let Some(saved) = &saved.horde else { return false };
        let targets: NodeList<D::Spatial> =
            saved.targets.iter().map(|path| node_from(paths.node_at(path.as_ref()?)?)).collect();
        let mut state = self.get_mut();
        state.settings.targets = targets.into();
        state.instances.forget_motion();
        let skipped = state.horde.load(saved);
        drop(state);
        if skipped > 0 {
            let cause =
                format!("has {skipped} members with wrong or repeated ids, which were skipped");
            paths.note_loss(&paths.path_of(self.id()).unwrap_or_default(), &cause);
        }
        true
    }
}
