//! Holds a vine climber's state, runs its queries, moves its character and emits its signals.

use super::hold::{HangingBody, Hold};
use super::prober::{ProbeSession, Prober};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, node_from};
use crate::ffi::cached_name;
use crate::nodes::setup;
use crate::scene::drawing::palette;
use crate::scene::parent_warning;
use crate::scene::{Geometry, ThreeD};
use godot::prelude::*;
use prowl_core::agent::movement::turn_toward;
use prowl_core::base::{Filter, NodeId, RayCaster, RayHit};
use prowl_core::glam::{Vec2, Vec3, Vec3Swizzles};
use prowl_core::tactics::{Climber, CornerTurn, Grip, Limb, Resolved, VineEnd, Vines};

/// The metres that an area may be behind a wall's surface, and still count as lying on it.
const AREA_DEPTH: f32 = 0.02;
/// The share of the remaining turn toward the wall that is made per 1/60 s.
const TURN_RATE: f32 = 0.5;
/// The speed in metres per second at which the character returns to `wall_distance`.
const SETTLE_SPEED: f32 = 2.0;

pub struct Settings {
    pub climbable_group: StringName,
    pub collision_mask: u32,
    pub climb_speed: f64,
    pub wall_distance: f64,
    pub reach: f64,
    pub left_hand: Vector3,
    pub right_hand: Vector3,
    pub left_foot: Vector3,
    pub right_foot: Vector3,
    pub show_debug: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            climbable_group: "climbable".into(),
            collision_mask: u32::MAX,
            climb_speed: 1.5,
            wall_distance: 0.55,
            reach: 0.9,
            left_hand: Vector3::new(-0.3, 1.6, 0.0),
            right_hand: Vector3::new(0.3, 1.6, 0.0),
            left_foot: Vector3::new(-0.2, 0.2, 0.0),
            right_foot: Vector3::new(0.2, 0.2, 0.0),
            show_debug: false,
        }
    }
}

#[derive(Default)]
pub struct VineState {
    pub settings: Settings,
    prober: Prober,
    /// The end of the vine that was last signalled, so that it is not signalled twice in a row.
    announced: Option<VineEnd>,
    hold: Option<Hold>,
}

impl Behaviour for VineState {
    type Node = Node3D;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            this.get_mut().prober.attach(&this.node, this.is_in_tree());
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let mut state = this.get_mut();
        if !this.is_shown(state.settings.show_debug) {
            state.prober.hide();
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let settings = &this.get().settings;
        let short = (settings.reach <= settings.wall_distance).then(|| {
            "reach is no more than wall_distance, so the limbs let go. Lengthen it.".to_owned()
        });
        [
            parent_warning::<ThreeD>(this.as_node()),
            setup::empty_mask(settings.collision_mask),
            setup::missing_group(this.as_node(), &settings.climbable_group, "the vines"),
            short,
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// Answers core's questions about vines with the engine's rays.
struct SceneVines<'a, 'b> {
    session: &'a mut ProbeSession<'b>,
    filter: Filter<'a>,
    group: &'a StringName,
    /// The last collider that was found to be climbable. It spares a group look-up, because most
    /// rays of one move hit the same body.
    last_climbable: Option<NodeId>,
}

impl Vines for SceneVines<'_, '_> {
    fn grip(&mut self, from: Vec3, to: Vec3) -> Option<Grip> {
        let is_climbable = |id| {
            self.last_climbable == Some(id)
                || node_from::<Node>(id).is_some_and(|node| node.is_in_group(self.group))
        };
        let solid = self.session.probes.cast(from, to, self.filter);
        let mut grip = solid.map(|hit| Grip { hit, is_climbable: is_climbable(hit.collider) });
        if !grip.is_some_and(|grip| grip.is_climbable) {
            let heading = (to - from).normalize_or_zero();
            let end = solid.map_or(to, |hit| hit.position + heading * AREA_DEPTH);
            if let Some(area) =
                self.session.probes.cast_at_areas(from, end, self.filter.mask, is_climbable)
            {
                // The hands go on the wall behind an area, if there is one.
                let hit =
                    solid.unwrap_or(RayHit { normal: area.normal.normalize_or(-heading), ..area });
                grip = Some(Grip { hit, is_climbable: true });
            }
        } else {
            self.last_climbable = solid.map(|hit| hit.collider);
        }
        let color =
            if grip.is_some_and(|grip| grip.is_climbable) { palette::GOOD } else { palette::ALARM };
        self.session.draw_ray(from, to, grip.map(|grip| grip.hit), color);
        grip
    }

    fn obstacle(&mut self, from: Vec3, to: Vec3) -> Option<RayHit> {
        let hit = self.session.probes.cast(from, to, self.filter);
        self.session.draw_ray(from, to, hit, palette::ALARM);
        hit
    }
}

impl Instance<VineState> {
    /// Runs `queries` with the climber's current pose and its origin. Returns `None` if the engine
    /// cannot be queried, or if the node's transform is unusable.
    fn query<T>(
        &self,
        method: &'static str,
        drawn: bool,
        queries: impl FnOnce(Climber, Vec3, &mut SceneVines) -> Option<T>,
    ) -> Option<T> {
        let VineState { settings, prober, .. } = &mut *self.get_mut();
        let drawn_on = (drawn && self.is_shown(settings.show_debug)).then(|| self.as_node());
        prober.run(
            (method, &self.warnings),
            settings.collision_mask,
            drawn_on,
            |session, filter| {
                let transform = Some(ThreeD::global_transform(&self.node))
                    .filter(|transform| transform.is_finite())?;
                let limbs = [
                    settings.left_hand,
                    settings.right_hand,
                    settings.left_foot,
                    settings.right_foot,
                ];
                let [right, up, forward] = [Vec3::X, Vec3::Y, Vec3::NEG_Z]
                    .map(|axis| transform.transform_vector3(axis).try_normalize());
                let climber = Climber {
                    limbs: limbs.map(|limb| transform.transform_point3(ThreeD::to_core(limb))),
                    right: right?,
                    up: up?,
                    forward: forward?,
                    reach: settings.reach as f32,
                };
                queries(
                    climber,
                    transform.translation.into(),
                    &mut SceneVines {
                        session,
                        filter,
                        group: &settings.climbable_group,
                        last_climbable: None,
                    },
                )
            },
        )?
    }

    /// Returns the corner that the character is in the middle of rounding.
    fn corner(&self) -> Option<CornerTurn> {
        self.get().hold.filter(|hold| hold.is_kept_by(&self.node))?.corner
    }

    pub fn is_on_vine(&self) -> bool {
        self.corner().is_some()
            || self
                .query("is_on_vine", false, |climber, _, vines| Some(climber.is_on_vine(vines)))
                .unwrap_or(false)
    }

    pub fn limb_target(&self, limb: i64) -> Option<Transform3D> {
        let limb = usize::try_from(limb).ok().and_then(|index| Limb::ALL.get(index));
        self.warnings.check("get_limb_target", limb.is_some(), "a value of VineClimber.Limb");
        let pivot = self.corner().and_then(|corner| corner.pivot);
        let hit = self.query("get_limb_target", false, |climber, _, vines| {
            climber.hold(*limb?, vines).or_else(|| climber.hold_near(*limb?, pivot?, vines))
        })?;
        Some(ThreeD::facing(hit.position, -hit.normal))
    }

    /// Checks a move's arguments. Returns the input capped at a length of 1, and the metres that
    /// full input would cover.
    fn checked_move(
        &self,
        method: &'static str,
        input: Vector2,
        delta: f64,
    ) -> Option<(Vec2, f32)> {
        let usable = input.is_finite() && delta.is_finite() && delta >= 0.0;
        let length = (self.get().settings.climb_speed * delta).min(1e6) as f32;
        let input = Vec2::new(input.x, input.y).clamp_length_max(1.0);
        if !self.warnings.check(method, usable, "a finite input and a finite delta of 0 or more") {
            return None;
        }
        Some((input, length))
    }

    pub fn resolve_move(&self, input: Vector2, delta: f64) -> Vec3 {
        let Some((input, length)) = self.checked_move("resolve_move", input, delta) else {
            return Vec3::ZERO;
        };
        let resolved = self
            .query("resolve_move", true, |climber, _, vines| {
                Some(climber.resolve(input, length, vines))
            })
            .unwrap_or_default();
        self.announce_end(resolved);
        resolved.displacement
    }

    pub fn climb(&self, input: Vector2, delta: f64) -> Vec3 {
        let Some((input, length)) = self.checked_move("climb", input, delta) else {
            return Vec3::ZERO;
        };
        let character = HangingBody::of(&self.node);
        self.warnings.check("climb", character.is_some(), "a Node3D parent in the tree");
        let Some(mut character) = character else { return Vec3::ZERO };
        let last = self.get().hold;
        let hold = character.follow(last);
        let start = ThreeD::position(&character.body);
        let mut corner = hold.and_then(|hold| hold.corner);
        let (count, piece) = Climber::pieces(input.length() * length);
        let count = count.max(1);
        let mut end = None;
        let time = delta as f32 / count as f32;
        let wall_distance = self.get().settings.wall_distance as f32;
        for _ in 0..count {
            if let Some(turn) = corner {
                corner = character.round_corner(turn, input.normalize_or_zero().x * piece);
                continue;
            }
            let Some((step, settling, turn)) =
                self.query("climb", true, |mut climber, origin, vines| {
                    let step = climber.resolve(input.normalize_or_zero(), piece, vines);
                    corner = climber.corner(origin, wall_distance, input, &step, vines);
                    climber.limbs = climber.limbs.map(|limb| limb + step.displacement);
                    let (normal, gap) = climber
                        .surface(origin + step.displacement, vines)
                        .unwrap_or((-climber.forward, wall_distance));
                    let settling = climber.forward
                        * (gap - wall_distance).clamp(-SETTLE_SPEED * time, SETTLE_SPEED * time);
                    Some((
                        step,
                        settling,
                        turn_toward(climber.forward.xz(), -normal.xz(), TURN_RATE, time),
                    ))
                })
            else {
                break;
            };
            if corner.is_some() {
                continue;
            }
            let landed = character.slide(step.displacement + settling);
            character.turn(turn);
            end = step.end.or((landed && step.displacement.y < 0.0).then_some(VineEnd::Bottom));
            if step.displacement == Vec3::ZERO {
                break;
            }
        }
        let held = self.query("climb", false, |climber, _, vines| {
            Limb::ALL.into_iter().find_map(|limb| Some(climber.hold(limb, vines)?.collider))
        });
        let held = held.or(corner.and(hold).map(|hold| hold.collider));
        self.get_mut().hold = held.map(|collider| character.hold(collider, corner));
        let displacement = ThreeD::position(&character.body) - start;
        self.announce_end(Resolved { displacement, end });
        displacement
    }

    /// Emits `top_reached` or `bottom_reached` if a move has come to an end that has not been
    /// signalled yet.
    fn announce_end(&self, Resolved { displacement, end }: Resolved) {
        let mut state = self.get_mut();
        let is_level_move = end.is_none() && displacement.y.abs() < 1e-3;
        if is_level_move || state.announced == end {
            return;
        }
        state.announced = end;
        drop(state);
        match end {
            Some(VineEnd::Top) => self.emit(cached_name!(c"top_reached"), &[]),
            Some(VineEnd::Bottom) => self.emit(cached_name!(c"bottom_reached"), &[]),
            None => {}
        }
    }
}
