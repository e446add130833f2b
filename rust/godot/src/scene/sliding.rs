//! `move_and_slide`, with a way round the cases in which the engine flings a character away or moves it twice.
//!
//! - After a tick with `Engine.time_scale` at 0, every platform's velocity is NaN.
//! - Characters on one spot are each pushed out of the others in the same direction, tick after tick.
//!   So a character that is inside another is not slid. It is stepped aside until it is clear.
//! - A prop that topples under a character's feet counts as a moving floor, and throws it metres high.
//! - A game's script may still call `move_and_slide` itself, with the velocity that the agent has left. That
//!   second step is taken back.

use super::bodies::{Bodies, Parent, is_out_of_physics};
use super::physics::Physics;
use super::shapes::placed_shapes;
use crate::class::{id_of, node_from};
use crate::ffi::direct::{self, Character};
use godot::prelude::*;
use prowl_core::agent::movement::parting_direction;
use prowl_core::base::NodeId;
use prowl_core::glam::{Affine3A, Vec3};
use std::cell::{Cell, RefCell};

/// Metres. A body that has gone this much further than it was asked to has been put somewhere by the
/// game, or pushed out of something by the engine.
const JUMP_THRESHOLD: f32 = 0.12;
/// Metres a second at which characters that are inside each other move apart.
const PARTING_SPEED: f32 = 3.0;
/// The multiple of a step up to which the game's own slide counts as a repeat. More is a dash or a knockback.
const REPEAT_SLACK: f32 = 1.1;
/// Kilograms from which a loose body counts as a floor that carries a character, as a raft does.
const RAFT_MASS: f32 = 100.0;
/// For how many slides after a touch a loose prop may still get under the character's feet.
const TOPPLING_SLIDES: u8 = 30;
/// The share of a step that a wall has to take before the body counts as caught on it.
const CAUGHT_SHARE: f32 = 0.1;
/// Metres above its place at which a body's overlaps are looked for, so that its floor is not one.
const PROBE_LIFT: f32 = 0.06;

thread_local! {
    /// Whether no time passed in the last tick, and in this one.
    static FROZEN: Cell<[bool; 2]> = const { Cell::new([false; 2]) };
}

/// Call it at the start of each tick.
pub fn note_tick(delta: f64) {
    FROZEN.set([FROZEN.get()[1], delta <= 0.0]);
}

/// What a character's slides keep from tick to tick.
#[derive(Default)]
pub struct Sliding<D: Bodies> {
    /// Where it was last known to be inside no other character. Looking costs a query, so that is done
    /// only when it has come somewhere else by other means than a slide.
    clear_at: Cell<Option<Vec3>>,
    parting: RefCell<Option<Box<Parting<D>>>>,
    /// Where its last move ended, and how long a step it was asked for.
    last_move: Cell<Option<(Vec3, Vec3)>>,
    /// For so many slides, the engine may take another character or a toppling prop for its platform.
    slides_without_platforms: Cell<u8>,
    /// What stopped the character as it last slid on along a wall. The engine's list of collisions lacks that.
    pub(super) met_after_slide: Cell<Option<NodeId>>,
}

/// The state of a character that is inside others.
struct Parting<D: Bodies> {
    physics: Physics<D>,
    /// Where it last was while in no wall.
    last_free: Option<Vec3>,
}

/// What a body is inside of.
#[derive(Default)]
struct Overlaps {
    characters: Vec<(NodeId, Vec3)>,
    has_wall: bool,
}

impl<D: Bodies> Parent<D> {
    /// Has it look whether it is inside another character, before it next slides.
    pub fn expect_overlaps(&self) {
        self.sliding.clear_at.set(None);
    }

    /// Notes that the character is inside nothing at a place.
    pub fn note_clear_at(&self, place: Vec3) {
        self.sliding.clear_at.set(Some(place));
    }

    /// Keeps a character from being flung by a loose prop that it has run into, and may yet tread on.
    pub fn expect_toppling(&self) {
        self.sliding.slides_without_platforms.set(TOPPLING_SLIDES);
    }

    /// Notes where a move has left a character, which had been given this `step`.
    pub fn note_move(&self, end: Vec3, step: Vec3) {
        self.sliding.last_move.set(Some((end, step)));
    }

    /// Puts a character back if the game has repeated its last step, and returns its transform then.
    pub fn undo_repeated_step(&self, transform: Affine3A) -> Affine3A {
        let Some((body, (end, step))) = self.character().zip(self.sliding.last_move.take()) else {
            return transform;
        };
        let extra = Vec3::from(transform.translation) - end;
        let level = |vector: Vec3| if D::IS_3D { vector.with_y(0.0) } else { vector };
        // The game's script may add its own gravity, so only the part along the step counts.
        let share = level(extra).dot(level(step)) / level(step).length_squared();
        let is_repeat = (0.01..=REPEAT_SLACK).contains(&share)
            && D::position_delta(body).distance(extra) < 0.1 * extra.length();
        if !is_repeat {
            return transform;
        }
        let undone = Affine3A { translation: end.into(), ..transform };
        D::set_global_transform(&self.node, &undone);
        undone
    }

    /// Slides a character that is at `start` with this `velocity`. Returns where it is afterwards.
    pub fn slide(&self, start: Vec3, velocity: Vec3, delta: f32) -> Vec3 {
        let Some(body) = self.character() else { return start };
        self.sliding.met_after_slide.set(None);
        D::set_velocity(body, velocity);
        let left = &self.sliding.slides_without_platforms;
        if left.replace(left.get().saturating_sub(1)) > 0 || FROZEN.get()[0] {
            D::without_platforms(&mut body.clone(), |body| Character::move_and_slide(body));
        } else {
            Character::move_and_slide(body);
        }
        let Some(end) = position_of::<D>(&self.node) else { return start };
        if D::to_core(Character::platform_velocity(body)) != Vec3::ZERO && self.is_on_light_prop() {
            self.expect_toppling();
        }
        if start.distance(end) > velocity.length() * delta + JUMP_THRESHOLD * D::METRE
            && let Some(place) = self.step_out_of_characters(start, velocity, delta)
        {
            return place;
        }
        self.sliding.clear_at.set(Some(end));
        end
    }

    /// Whether the body stands on a loose rigid body that is too light to count as a moving floor.
    pub fn is_on_light_prop(&self) -> bool {
        // Down on the screen is +Z in core's 2D.
        let down = if D::IS_3D { Vec3::NEG_Y } else { Vec3::Z } * PROBE_LIFT * D::METRE;
        let floor =
            node_from(id_of(&self.node)).and_then(|mut body| D::would_meet(&mut body, down));
        floor
            .and_then(node_from)
            .is_some_and(|prop| !D::is_frozen(&prop) && D::mass_of(&prop) < RAFT_MASS)
    }

    /// Spends what a wall has taken from a step in sliding along that wall. Returns where the character is then.
    ///
    /// A path keeps a circle's distance from corners, so a box catches on them, and would creep round or stick.
    pub fn slide_on(&self, start: Vec3, end: Vec3, step: Vec3) -> Vec3 {
        let (heading, length) = step.normalize_and_length();
        let lost = length - start.distance(end);
        let Some(body) = self
            .character()
            .filter(|body| lost > CAUGHT_SHARE * length && body.is_instance_valid())
        else {
            return end;
        };
        let met = D::slid_against(body, heading);
        let is_wall = |node: NodeId| {
            node_from::<D::Character>(node).is_none()
                && node_from(node).is_none_or(|prop| D::is_frozen(&prop))
        };
        let Some(&(_, normal)) = met.first().filter(|_| met.iter().all(|&(node, _)| is_wall(node)))
        else {
            return end;
        };
        let along = heading.reject_from(normal).normalize_or_zero() * lost;
        self.sliding.met_after_slide.set(D::move_until_hit(&mut body.clone(), along));
        position_of::<D>(&self.node).unwrap_or(end)
    }

    /// Moves a character that cannot be slid, and returns where it is then. `None` if it can be slid.
    pub fn move_without_sliding(&self, start: Vec3, velocity: Vec3, delta: f32) -> Option<Vec3> {
        self.character()?;
        if is_out_of_physics(&self.node) {
            return Some(start);
        }
        // A climb of stairs moves it up between two slides.
        let is_near = |last: Vec3| (last - start).with_y(0.0).length() < JUMP_THRESHOLD * D::METRE;
        if self.sliding.clear_at.get().is_some_and(is_near) {
            return None;
        }
        self.step_out_of_characters(start, velocity, delta)
    }

    /// `None` if it is inside no character at `start`.
    fn step_out_of_characters(&self, start: Vec3, velocity: Vec3, delta: f32) -> Option<Vec3> {
        let body = self.character()?;
        let mut parting = self.sliding.parting.take().unwrap_or_else(|| {
            Box::new(Parting { physics: Physics::new(D::space_of(&self.node)), last_free: None })
        });
        let transform = D::global_transform(&self.node);
        let is_side_on = D::is_side_on(body);
        // Up on the screen is -Z in core's 2D, where nothing has a Y.
        let up = if is_side_on { Vec3::NEG_Z } else { Vec3::Y * f32::from(D::IS_3D) };
        let offset = start - Vec3::from(transform.translation) + up * PROBE_LIFT * D::METRE;
        let overlaps = self.overlaps(offset, &mut parting.physics);
        let level = if is_side_on { velocity * Vec3::X } else { velocity.with_y(0.0) };
        let end = match parting.last_free {
            Some(free) if overlaps.has_wall => free,
            _ if overlaps.has_wall || overlaps.characters.is_empty() => {
                self.sliding.clear_at.set(Some(start));
                return None;
            }
            _ => {
                let own = (id_of(&self.node), start);
                let aside = parting_direction(own, &overlaps.characters, is_side_on);
                start + (level + aside * PARTING_SPEED * D::METRE) * delta
            }
        };
        parting.last_free = (!overlaps.has_wall).then_some(start);
        self.sliding.parting.replace(Some(parting));
        self.sliding.slides_without_platforms.set(1);
        self.expect_overlaps();
        D::set_velocity(body, level);
        let placed = Affine3A { translation: end.into(), ..transform };
        D::set_global_transform(&self.node, &placed);
        Some(end)
    }

    /// What it would be inside of, if it were moved by `offset`.
    fn overlaps(&self, offset: Vec3, physics: &mut Physics<D>) -> Overlaps {
        let own = id_of(&self.node);
        let mut found = Vec::new();
        let mut overlaps = Overlaps::default();
        let Some(collider) = node_from::<D::Collider>(own).filter(|_| physics.open()) else {
            return overlaps;
        };
        if let Some((shape, transform)) = placed_shapes::<D>(&collider).first() {
            let probe = Affine3A::from_translation(offset) * *transform;
            physics.overlaps(shape.get_rid(), &probe, D::mask_of(&collider), false, &mut found);
        }
        let exceptions = node_from(own).map(|body| D::exceptions(&body)).unwrap_or_default();
        for other in found.into_iter().filter(|other| *other != own && !exceptions.contains(other))
        {
            let is_character = node_from::<D::Character>(other).is_some();
            let place =
                node_from(other).filter(|_| is_character).as_ref().and_then(position_of::<D>);
            overlaps.characters.extend(place.map(|place| (other, place)));
            overlaps.has_wall |= !is_character;
        }
        overlaps
    }
}

/// `None` if a script has freed the node, or taken it out of the tree.
pub(super) fn position_of<D: Bodies>(node: &Gd<D::Spatial>) -> Option<Vec3> {
    direct::is_inside_tree(node).then(|| D::position(node))
}
