//! Follows the props of a world. Agents steer round one that moves, and one at rest is carved out of the navmesh.
//!
//! A moving prop is looked at in every tick. Those at rest take turns, so that a thousand cost next to nothing.

use super::body::AvoidanceBody;
use crate::base::{NodeId, OrderedSet, RoundRobin, tuning};
use crate::nav::world::{NavWorld, Prop, PropKind, PropPart};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

tuning! {
    /// When a prop counts as moving or as still, and how often it is looked at.
    PROPS: PropSettings {
        /// Seconds for which a prop has to be still before it is planned round. Less changes the mesh at every pause.
        carve_delay: f32 = 0.5,
        /// The share of its radius by which a still prop may creep, and the radians by which it may turn. At 0 a
        /// body that jitters would never be carved.
        creep: f32 = 0.1,
        /// Radii a second above which a prop is a projectile. Without this limit, agents would dodge bullets.
        max_speed: f32 = 40.0,
        /// How many props at rest are checked for a move in each tick. More notices one sooner, and costs more.
        checks_per_tick: usize = 16,
        /// How many new props are measured in each tick.
        newcomers_per_tick: usize = 256,
        /// The fewest ticks between two measurements of one prop, which find the edits that give no notice.
        audit_interval: usize = 30,
    }
}

/// What is cheap to find out about a prop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PropState {
    pub pose: Affine3A,
    pub kind: PropKind,
    pub layers: u32,
}

/// The rigid bodies and the characters of a scene. Lengths are metres.
pub trait PropSource {
    /// `None` for a body that has gone.
    fn state_of(&self, node: NodeId) -> Option<PropState>;
    /// The body's shapes where they are now. There are none if it is no prop, such as an agent's character.
    fn parts_of(&self, node: NodeId) -> Vec<PropPart>;
    /// Whether some eye is looking for this body.
    fn is_watched(&self, node: NodeId) -> bool;
}

/// Which moving props an agent steers round.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PropFilter {
    /// The layers that the agent's body collides with.
    pub mask: u32,
    /// The agent is a guard, which must not give away that someone stands in the dark.
    pub is_guard: bool,
    /// The body that the agent has last run into, and so knows of.
    pub met: Option<NodeId>,
    /// The agent is shoving its way through, and steers round no loose prop.
    pub is_pushing: bool,
}

/// What tells whether an agent heeds a moving prop.
#[derive(Clone, Copy)]
pub(super) struct PropTag {
    pub node: NodeId,
    layers: u32,
    is_loose: bool,
    is_watched: bool,
}

impl PropFilter {
    pub(super) fn heeds(&self, prop: &PropTag) -> bool {
        let is_ignored = self.is_pushing && prop.is_loose
            || self.is_guard && prop.is_watched && self.met != Some(prop.node);
        prop.layers & self.mask != 0 && !is_ignored
    }
}

struct TrackedProp {
    state: PropState,
    /// The prop's shapes when it was last measured, and its pose then.
    parts: Vec<PropPart>,
    measured_pose: Affine3A,
    /// The middle of the underside of the prop's widest shape as an offset from its origin, and that shape's radius.
    to_foot: Vec3,
    radius: f32,
    velocity: Vec2,
    /// Where the prop has been standing, and for how many seconds.
    rest_pose: Affine3A,
    rest_time: f32,
    is_watched: bool,
    /// See `Prop::wedged_radius`.
    wedged_radius: f32,
}

impl TrackedProp {
    fn at_rest(&self) -> Prop {
        let Self { state, wedged_radius, .. } = *self;
        Prop { kind: state.kind, layers: state.layers, parts: self.parts.clone(), wedged_radius }
    }

    fn has_left(&self, pose: &Affine3A) -> bool {
        let now = &self.state.pose;
        now.translation.distance(pose.translation) > PROPS.creep * self.radius
            || !now.matrix3.abs_diff_eq(pose.matrix3, PROPS.creep)
    }

    fn measure(&mut self, node: NodeId, source: &impl PropSource) {
        self.parts = source.parts_of(node);
        self.measured_pose = self.state.pose;
        self.is_watched = self.state.kind == PropKind::Character
            && !self.parts.is_empty()
            && source.is_watched(node);
        if let Some(widest) = self.parts.iter().max_by_key(|part| part.radius().to_bits()) {
            self.to_foot = widest.foot() - Vec3::from(self.state.pose.translation);
            self.radius = widest.radius();
        }
    }

    /// Whether the same shapes would carve about the same hole.
    fn is_shaped_like(&self, parts: &[PropPart]) -> bool {
        let slack = PROPS.creep * self.radius;
        let is_like = |(a, b): (&PropPart, &PropPart)| {
            a.foot().distance(b.foot()) <= 2.0 * slack && (a.radius() - b.radius()).abs() <= slack
        };
        self.parts.len() == parts.len() && self.parts.iter().zip(parts).all(is_like)
    }
}

#[derive(Default)]
pub struct Props {
    /// Every rigid body and character, in the order of their audits.
    all: RoundRobin<NodeId, TrackedProp>,
    /// The bodies that have yet to be measured.
    newcomers: OrderedSet<NodeId>,
    moving: OrderedSet<NodeId>,
    /// The props that are carved, or that no agent collides with.
    resting: RoundRobin<NodeId>,
    /// The layers that some agent has collided with.
    wanted_layers: u32,
    /// The props that have been an agent's target in this tick. A hole round one would only be in the way.
    pursued: OrderedSet<NodeId>,
    ticks: usize,
    /// The bodies that were there at the start have all been measured.
    has_begun: bool,
}

impl Props {
    /// Has a body measured, because it is new or may have become a prop or stopped being one.
    pub fn note_change(&mut self, node: NodeId) {
        self.newcomers.insert(node);
    }

    pub fn remove(&mut self, node: NodeId, nav: &mut NavWorld) {
        self.all.remove(node);
        self.moving.swap_remove(&node);
        self.resting.remove(node);
        nav.set_prop(node, None);
    }

    /// Has the props on these layers followed from now on.
    pub fn want_layers(&mut self, layers: u32) {
        if layers & !self.wanted_layers != 0 {
            self.wanted_layers |= layers;
            self.newcomers.extend(self.resting.keys());
        }
    }

    pub(super) fn note_pursued(&mut self, node: NodeId) {
        if self.pursued.last() != Some(&node) && self.all.contains(node) {
            self.pursued.insert(node);
        }
    }

    /// Whether an agent is pushing a loose prop that gives way.
    pub(super) fn is_being_shifted(&self, filter: &PropFilter) -> bool {
        let prop = filter.met.filter(|_| filter.is_pushing).and_then(|node| self.all.get(node));
        prop.is_some_and(|prop| {
            prop.state.kind == PropKind::Loose && prop.rest_time < PROPS.carve_delay
        })
    }

    /// The props that agents steer round.
    pub(super) fn avoidance_bodies(&self) -> impl Iterator<Item = (AvoidanceBody, PropTag)> {
        self.moving.iter().filter_map(|&node| {
            let prop = self
                .all
                .get(node)
                .filter(|prop| prop.velocity.length() < PROPS.max_speed * prop.radius)?;
            let foot = Vec3::from(prop.state.pose.translation) + prop.to_foot;
            let tag = PropTag {
                node,
                layers: prop.state.layers,
                is_loose: prop.state.kind == PropKind::Loose,
                is_watched: prop.is_watched,
            };
            Some((AvoidanceBody::of_obstacle(foot, prop.radius, prop.velocity), tag))
        })
    }

    /// Follows the props for one tick.
    pub fn step(&mut self, source: &impl PropSource, nav: &mut NavWorld, delta: f32) {
        if self.wanted_layers == 0 {
            return;
        }
        self.ticks = self.ticks.wrapping_add(1);
        let count = self.newcomers.len().min(PROPS.newcomers_per_tick);
        for node in Vec::from_iter(self.newcomers.drain(..count)) {
            self.admit(node, source, nav);
        }
        self.has_begun |= self.newcomers.is_empty();
        self.audit(source);
        self.wake_those_that_changed(source, nav);
        for index in (0..self.moving.len()).rev() {
            self.follow(self.moving[index], source, nav, delta);
        }
        self.pursued.clear();
    }

    fn admit(&mut self, node: NodeId, source: &impl PropSource, nav: &mut NavWorld) {
        let was_resting = self.resting.contains(node);
        self.remove(node, nav);
        let Some(state) = source.state_of(node) else { return };
        // A level's crates are planned round from the first path on. What comes later may be about to fly off.
        let is_furniture = state.kind != PropKind::Character && !self.has_begun;
        let mut prop = TrackedProp {
            state,
            parts: Vec::new(),
            measured_pose: state.pose,
            to_foot: Vec3::ZERO,
            radius: 0.0,
            velocity: Vec2::ZERO,
            rest_pose: state.pose,
            rest_time: if is_furniture || was_resting { PROPS.carve_delay } else { 0.0 },
            is_watched: false,
            wedged_radius: f32::INFINITY,
        };
        prop.measure(node, source);
        if !prop.parts.is_empty() {
            self.moving.insert(node);
        }
        self.all.insert(node, prop);
    }

    /// Measures one body again, whose shapes may have been edited or switched off.
    fn audit(&mut self, source: &impl PropSource) {
        let count = self.all.len();
        let is_due = self.ticks % count.max(PROPS.audit_interval) < count;
        let Some(node) = is_due.then(|| self.all.next_turn()).flatten() else { return };
        let Some(prop) = self.all.get_mut(node) else { return };
        let is_stale = if self.moving.contains(&node) {
            prop.measure(node, source);
            prop.parts.is_empty()
        } else {
            let is_carved =
                self.resting.contains(node) && prop.state.layers & self.wanted_layers != 0;
            let is_now_watched =
                is_carved && prop.state.kind == PropKind::Character && source.is_watched(node);
            is_now_watched || !prop.is_shaped_like(&source.parts_of(node))
        };
        if is_stale {
            self.newcomers.insert(node);
        }
    }

    fn wake_those_that_changed(&mut self, source: &impl PropSource, nav: &mut NavWorld) {
        let mut changed = Vec::from_iter(
            self.pursued.iter().copied().filter(|&node| self.resting.contains(node)),
        );
        self.resting.take_turns(PROPS.checks_per_tick, |node, ()| {
            let Some((prop, state)) = self.all.get_mut(node).zip(source.state_of(node)) else {
                return;
            };
            let last = std::mem::replace(&mut prop.state, state);
            let is_wanted = state.layers & self.wanted_layers != 0;
            if (last.kind, last.layers) != (state.kind, state.layers)
                || is_wanted && prop.has_left(&prop.measured_pose)
            {
                changed.push(node);
            }
        });
        changed.into_iter().for_each(|node| self.wake(node, nav));
    }

    /// Has agents of this radius keep further from a prop at rest, beside which one of them is wedged.
    pub fn note_wedged(&mut self, node: NodeId, radius: f32, nav: &mut NavWorld) {
        let prop = self.all.get_mut(node).filter(|_| self.resting.contains(node));
        if let Some(prop) = prop.filter(|prop| radius < prop.wedged_radius) {
            prop.wedged_radius = radius;
            nav.set_prop(node, Some(prop.at_rest()));
        }
    }

    /// Takes a prop out of the navmesh, and follows it in every tick.
    pub fn wake(&mut self, node: NodeId, nav: &mut NavWorld) {
        if let Some((prop, ())) = self.all.get_mut(node).zip(self.resting.remove(node)) {
            prop.wedged_radius = f32::INFINITY;
            prop.rest_time = 0.0;
            self.moving.insert(node);
            nav.set_prop(node, None);
        }
    }

    fn follow(&mut self, node: NodeId, source: &impl PropSource, nav: &mut NavWorld, delta: f32) {
        let Some((prop, state)) = self.all.get_mut(node).zip(source.state_of(node)) else {
            return self.remove(node, nav);
        };
        prop.velocity = (state.pose.translation - prop.state.pose.translation).xz() / delta;
        prop.state = state;
        prop.rest_time += delta;
        if prop.has_left(&prop.rest_pose) || self.pursued.contains(&node) {
            prop.rest_pose = state.pose;
            prop.rest_time = 0.0;
        }
        let is_wanted = state.layers & self.wanted_layers != 0;
        if is_wanted && (prop.rest_time < PROPS.carve_delay || prop.is_watched) {
            return;
        }
        prop.measure(node, source);
        // A hole round the player would tell every guard where that stands.
        if is_wanted && prop.is_watched {
            return;
        }

        self.moving.swap_remove(&node);
        self.resting.insert(node, ());
        nav.set_prop(node, is_wanted.then(|| prop.at_rest()));
    }
}
