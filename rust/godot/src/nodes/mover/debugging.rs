//! Draws an agent's path, a flier's free space or a flank tactic's curve, and prints a flank tactic's log.

use crate::bridge::agents::AgentNode;
use crate::bridge::{Phase, Task, TaskHandle};
use crate::class::{Instance, Shared, describe, in_editor};
use crate::scene::Dimension;
use crate::scene::drawing::{Overlay, Sketch, palette};
use godot::prelude::*;
use prowl_core::agent::locomotion::Spaces;
use prowl_core::agent::{Agent, MoverKind};
use prowl_core::base::{View, on_plane};
use prowl_core::collision::Aabb;
use prowl_core::glam::{Vec3, Vec3Swizzles};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// Seconds between two lines of the log.
const LOG_INTERVAL: f64 = 0.5;

struct MoverDebugging<D: Dimension> {
    mover: Weak<Instance<AgentNode<D>>>,
    overlay: RefCell<Overlay>,
    log_wait: Cell<f64>,
    has_logged_no_goal: Cell<bool>,
    _task: TaskHandle,
}

/// Starts or stops the drawing and the log, as the mover's properties say.
pub(super) fn keep_debugging<D: Dimension>(mover: &Shared<AgentNode<D>>) {
    let state = &mut *mover.get_mut();
    let is_wanted = mover.is_in_tree()
        && !in_editor()
        && (state.settings.log_debug || mover.is_shown(state.settings.show_debug));
    if !is_wanted {
        state.debugging = None;
    } else if state.debugging.is_none() {
        let task: Rc<MoverDebugging<D>> = Rc::new_cyclic(|this| MoverDebugging {
            mover: Rc::downgrade(mover),
            overlay: RefCell::default(),
            log_wait: Cell::new(0.0),
            has_logged_no_goal: Cell::new(false),
            _task: TaskHandle::new::<MoverDebugging<D>>(Phase::Drawing, this.clone()),
        });
        state.debugging = Some(task);
    }
}

/// Where a mover that is under way stands, and where it is bound.
fn ends_of(agent: &Agent) -> Option<[Vec3; 2]> {
    Some([agent.body()?.pose().translation.into(), agent.goal_in_progress()?])
}

fn sketch_path(agent: &Agent, spaces: &Spaces, position: Vec3) -> Sketch {
    let lift = if agent.is_flying() { Vec3::ZERO } else { Vec3::Y * 0.3 };
    let mut sketch = Sketch::default();
    let path = agent.path(spaces).unwrap_or_default();
    for (pair, &kind) in path.points.windows(2).zip(&path.link_kinds) {
        sketch.ribbon(pair[0] + lift, pair[1] + lift, 0.07, palette::of_link(kind));
    }
    if agent.view() != View::Side {
        sketch.arrow(
            position + lift,
            position + lift + agent.desired_velocity() / 2.0,
            palette::NOTE,
        );
    }
    sketch
}

/// Adds the edges of the boxes near a flier that its middle may be in.
fn sketch_free_space(agent: &Agent, spaces: &Spaces, sketch: &mut Sketch) {
    for bounds in agent.free_space_nearby(spaces) {
        let corners = bounds.vertices();
        for (from, to) in Aabb::EDGES_VERTEX_IDS {
            sketch.line(corners[from], corners[to], palette::CALM.with_alpha(0.35));
        }
    }
}

fn sketch_spiral(agent: &Agent, [position, goal]: [Vec3; 2]) -> Sketch {
    let mut sketch = Sketch::default();
    let spiral = agent.approach();
    let gap = (goal - position).xz();
    let forward = gap.normalize_or_zero();
    let start = position + Vec3::Y * 0.1;
    for (direction, color) in [
        (forward, palette::CALM),
        (forward.perp() * spiral.lean, palette::GOOD),
        (spiral.heading(forward), palette::NOTE),
    ] {
        sketch.arrow(start, start + on_plane(direction) * agent.speed() / 2.0, color);
    }
    let curve = Vec::from_iter(spiral.curve(gap).map(|offset| start + on_plane(offset)));
    sketch.polyline(&curve, palette::NOTE.with_alpha(0.7));
    sketch
}

impl<D: Dimension> MoverDebugging<D> {
    /// The line to print in this tick, if one is due.
    fn log_line(&self, agent: &Agent, delta: f64) -> Option<String> {
        let Some([position, goal]) = ends_of(agent) else {
            let is_news = agent.settings.is_enabled
                && !agent.has_goal()
                && !self.has_logged_no_goal.replace(true);
            return is_news.then(|| "no goal; set target or target_position".to_owned());
        };
        self.log_wait.update(|wait| wait - delta);
        if self.log_wait.get() > 0.0 {
            return None;
        }
        self.log_wait.set(LOG_INTERVAL);
        self.has_logged_no_goal.set(false);
        let direction = D::to_engine(agent.desired_velocity().normalize_or_zero()).to_variant();
        let distance = D::in_units((goal - position).xz().length());
        Some(format!("direction {direction}, distance {distance:.2} {}", D::UNIT))
    }
}

impl<D: Dimension> Task for MoverDebugging<D> {
    fn tick(self: Rc<Self>, delta: f64) {
        let Some(mover) = self.mover.upgrade().filter(|mover| mover.is_running() && delta > 0.0)
        else {
            return;
        };
        let state = mover.get();
        let is_drawn = mover.is_shown(state.settings.show_debug);
        let sketch = state.with_agent(|agent, spaces| {
            let mut sketch = match ends_of(agent).filter(|_| is_drawn) {
                Some(ends) if state.kind == MoverKind::Flanker => sketch_spiral(agent, ends),
                Some([position, _]) => sketch_path(agent, spaces, position),
                None => Sketch::default(),
            };
            if is_drawn {
                sketch_free_space(agent, spaces, &mut sketch);
            }
            sketch
        });
        self.overlay.borrow_mut().show_in_metres::<D>(mover.as_node(), sketch);
        let line = state.settings.log_debug.then(|| self.log_line(&state.agent.borrow(), delta));
        drop(state);
        if let Some(line) = line.flatten() {
            godot_print!("{}: {line}", describe(mover.node.instance_id()));
        }
    }
}
