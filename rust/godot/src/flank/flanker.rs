//! A flank tactic's tick, for both dimensions.

use crate::class::{Behaviour, Instance, Lifecycle, Shared, describe};
use crate::debug::{Overlay, Sketch, is_shown, palette};
use crate::engine::ticker::{Enrolment, Phase, Ticked};
use crate::engine::{Dimension, id_of};
use crate::motion::{Drive, Drives, Mover, Parent, mover_settings, parent_warning};
use crate::pursuit::{Agent, Order, agent_on};
use crate::save::{Paths, Persists};
use godot::prelude::*;
use prowl_core::flank::Flank;
use prowl_core::glam::{Vec3, Vec3Swizzles};
use prowl_core::motion::on_plane;
use prowl_core::save::{self, Saved};
use std::rc::Rc;

const LOG_INTERVAL: f64 = 0.5;

pub struct Settings<D: Dimension> {
    mover: Mover<D>,
    pub flank_strength: f64,
    /// 1 is right and -1 is left.
    pub side: f32,
    pub log_debug: bool,
}

impl<D: Dimension> Default for Settings<D> {
    fn default() -> Self {
        Self { mover: Mover::default(), flank_strength: 1.0, side: 1.0, log_debug: false }
    }
}

mover_settings!(Settings<D>, D: Dimension);

#[derive(Default)]
pub struct Flanker<D: Dimension> {
    pub settings: Settings<D>,
    overlay: Overlay,
    log_wait: f64,
    logged_missing_goal: bool,
    enrolment: Option<Enrolment>,
}

impl<D: Dimension> Flanker<D> {
    fn flank(&self) -> Flank {
        let settings = &self.settings;
        Flank {
            lean: settings.flank_strength as f32 * settings.side,
            stop_distance: settings.stop_distance as f32,
        }
    }
}

impl<D: Dimension> Drives for Flanker<D> {
    type Dimension = D;

    fn mover(&self) -> &Mover<D> {
        &self.settings
    }

    fn mover_mut(&mut self) -> &mut Mover<D> {
        &mut self.settings
    }
}

impl<D: Dimension> Behaviour for Flanker<D> {
    type Node = Node;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        let mut flanker = this.get_mut();
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            flanker.settings.attach(this.is_in_tree().then(|| this.as_node()));
            flanker.overlay.hide();
        }
        Enrolment::keep(&mut flanker.enrolment, this.is_running(), Phase::Tactics, this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        this.get_mut().settings.let_go_if_idle();
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        parent_warning::<D>(this.as_node()).into_iter().collect()
    }
}

impl<D: Dimension> Ticked for Instance<Flanker<D>> {
    fn tick(self: Rc<Self>, delta: f64) {
        let flanker = self.get();
        let settings = &flanker.settings;
        let goal = settings.enabled.then(|| settings.goal_position()).flatten();
        let (Some(goal), Some(parent)) = (goal, settings.parent.clone()) else {
            drop(flanker);
            return self.idle();
        };
        if delta <= 0.0 {
            return;
        }
        if let Some(agent) = agent_on(id_of(&parent.node)) {
            let order = Order::of(self.id(), settings, flanker.flank().lean);
            drop(flanker);
            return self.lead(&agent, &parent, order, delta);
        }
        let transform = D::global_transform(&parent.node);
        let gap = goal - Vec3::from(transform.translation);
        let length = if settings.arrival.is_reached() { 0.0 } else { settings.move_speed * delta };
        let velocity = on_plane(flanker.flank().step(gap.xz(), length as f32)) / delta as f32;
        let is_drawn = is_shown(settings.show_debug, self.id());
        let debugged = is_drawn || settings.log_debug || !flanker.overlay.is_hidden();
        drop(flanker);
        let position = self.drive(
            &parent,
            transform,
            Drive { velocity, goal, face_goal: false, hover: false, delta: delta as f32 },
        );
        if debugged {
            self.debug(position, goal, delta, is_drawn);
        }
        if self.check_arrival(&parent, goal - position) {
            self.emit_target_reached();
        }
    }
}

impl<D: Dimension> Instance<Flanker<D>> {
    /// Flanks through the agent beside it, which alone moves the body.
    fn lead(&self, agent: &Instance<Agent>, parent: &Parent<D>, order: Option<Order>, delta: f64) {
        let serial = self.get().settings.goal_serial;
        let (gap, velocity) = agent.follow(order, delta as f32);
        self.get_mut().settings.desired_velocity = velocity;
        self.get_mut().overlay.hide();
        let is_current = self.is_in_tree() && self.get().settings.goal_serial == serial;
        if gap.is_some_and(|gap| is_current && self.check_arrival(parent, gap)) {
            self.emit_target_reached();
        }
    }

    fn idle(&self) {
        if self.get().settings.parent.is_none() {
            self.warn_of_no_parent();
        }
        let flanker = &mut *self.get_mut();
        let settings = &mut flanker.settings;
        settings.rest();
        flanker.overlay.hide();
        if settings.enabled
            && settings.log_debug
            && !settings.has_goal()
            && !std::mem::replace(&mut flanker.logged_missing_goal, true)
        {
            godot_print!(
                "{}: no goal; set target or target_position",
                describe(self.node.instance_id())
            );
        }
    }

    fn debug(&self, position: Vec3, goal: Vec3, delta: f64, is_drawn: bool) {
        let flanker = &mut *self.get_mut();
        let gap = (goal - position).xz();
        flanker.log_wait -= delta;
        if flanker.settings.log_debug && flanker.log_wait <= 0.0 {
            (flanker.log_wait, flanker.logged_missing_goal) = (LOG_INTERVAL, false);
            let direction =
                D::to_engine(flanker.settings.desired_velocity.normalize_or_zero()).to_variant();
            godot_print!(
                "{}: direction {direction}, distance {:.2} {}",
                describe(self.node.instance_id()),
                gap.length(),
                D::UNIT
            );
        }
        let mut sketch = Sketch::default();
        if is_drawn {
            let (flank, forward) = (flanker.flank(), gap.normalize_or_zero());
            let start = position + Vec3::Y * 0.1;
            let scale = flanker.settings.move_speed as f32 / 2.0;
            for (direction, color) in [
                (forward, palette::CALM),
                (forward.perp() * flank.lean, palette::GOOD),
                (flank.heading(forward), palette::NOTE),
            ] {
                sketch.arrow(start, start + on_plane(direction) * scale, color);
            }
            let curve: Vec<_> = flank.curve(gap).map(|offset| start + on_plane(offset)).collect();
            sketch.polyline(&curve, palette::NOTE.with_alpha(0.7));
        }
        flanker.overlay.show::<D>(self.as_node(), sketch);
    }
}

impl<D: Dimension> Persists for Instance<Flanker<D>> {
    fn save(&self, paths: &Paths) -> Saved {
        let settings = &self.get().settings;
        let lean = Some(save::Number(settings.flank_strength * f64::from(settings.side)));
        Saved { mover: Some(save::Mover { lean, ..settings.save(paths) }), ..Saved::default() }
    }

    fn load(&self, saved: &Saved, paths: &Paths) -> Option<()> {
        let (saved, settings) = (saved.mover.as_ref()?, &mut self.get_mut().settings);
        let save::Number(lean) = saved.lean?;
        (settings.flank_strength, settings.side) = (lean.abs(), lean.signum() as f32);
        settings.load(saved, paths);
        Some(())
    }
}
