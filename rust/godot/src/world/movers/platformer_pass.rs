//! The tick of an agent in a side view: reads its body, steps its follower, and moves it or presses its buttons.

use super::agent::AgentNode;
use super::agent_pass::{check_arrival, draw_path, note_status, queue_event, take_request};
use super::drive::{Drive, Move, Turning};
use super::mover::LastTarget;
use super::platformer::NO_SIDE_MAP;
use super::signals::Signals;
use super::sprite::TurnMode;
use crate::class::{Instance, Row, RowKey, node_from};
use crate::scene::colliders::Colliders;
use crate::scene::{Bodies, Geometry, Parent, TwoD, turn_node};
use crate::world::WorldDimension;
use crate::world::side_maps::SideGround;
use godot::classes::character_body_2d::MotionMode;
use godot::classes::{CharacterBody2D, RigidBody2D};
use godot::prelude::*;
use prowl_core::base::{NodeId, on_plane};
use prowl_core::crowd::{AgentEvent, AgentStatus, Gap, MoveRequest};
use prowl_core::glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use prowl_core::platformer::{Body, Buttons, SideMotion, SideMoveRequest, Situation};
use smallvec::SmallVec;
use std::rc::Rc;

/// Pixels a second below which a move does not turn it, and pixels within which a point is straight overhead.
const DRIFTING: f32 = 12.0;
const OVERHEAD: f32 = 3.0;
/// Pixels beyond its `stop_distance` within which it may touch a large target.
const TOUCH_RANGE: f32 = 160.0;

/// What is done to the parent once nothing is borrowed.
struct Step<D: WorldDimension> {
    body: Gd<CharacterBody2D>,
    parent: Rc<Parent<D>>,
    motion: SideMotion,
    turning: Move<D>,
}

pub(super) fn step_platformer<D: WorldDimension>(
    key: RowKey,
    last_target: &mut LastTarget,
    delta: f32,
    signals: &mut Signals,
) -> Option<()> {
    let mut rows = D::world().agents.rows_mut();
    let row = rows.get_mut(key)?;
    let request = take_request(row, last_target);
    let (motion, step) = match row.state.join_side_map() {
        Some(ground) => think(row, request, &ground, delta).unwrap_or_default(),
        None => {
            request.inspect(|_| warn_of_standstill(&row.state, &row.node));
            row.state.platforming.as_mut()?.leave_map();
            if row.state.is_link_announced && row.state.link_progress().is_none() {
                queue_event(row, AgentEvent::LinkExited, request, signals);
            }
            Default::default()
        }
    };
    if let Some(step) = step {
        // Moving a node can run its script.
        drop(rows);
        let is_aloft = step.apply(delta);
        rows = D::world().agents.rows_mut();
        rows.get_mut(key)?.state.platforming.as_mut()?.is_aloft = is_aloft;
    }
    let (row, mut results) = (rows.get_mut(key)?, Signals::default());
    let own = row.state.platforming.as_mut()?;
    own.buttons = motion.buttons;
    for event in SmallVec::<[_; 4]>::from_iter(own.follower.take_events()) {
        let is_result = matches!(event, AgentEvent::Unreachable | AgentEvent::Blocked);
        queue_event(row, event, request, if is_result { &mut results } else { signals });
    }
    let is_near = |gap: &Vec2| {
        request.is_some_and(|request| gap.x.abs() < request.approach.stop_distance + TOUCH_RANGE)
    };
    let own = row.state.platforming.as_ref()?;
    let with_gap = |(request, feet): (MoveRequest, Vec2)| {
        let gap = Gap {
            straight: (request.goal.xz() - feet).extend(0.0),
            walkable: motion.gap.filter(is_near).map(|gap| gap.extend(0.0)),
            is_waiting: own.follower.status() == AgentStatus::Waiting,
        };
        (request, gap)
    };
    let walked = request.zip(own.last_feet).map(with_gap);
    let has_arrived = check_arrival(row, walked, &mut results);
    note_status(row, request, has_arrived, signals);
    signals.append(results);
    draw_path(row, Vec3::NAN);
    Some(())
}

fn warn_of_standstill<D: WorldDimension>(agent: &AgentNode<D>, node: &Instance<AgentNode<D>>) {
    if agent.settings.parent.as_ref().is_none_or(|parent| parent.character().is_none()) {
        node.warnings.once("its parent", "no character", || {
            "is not a CharacterBody2D, so the agent cannot move it. Make it a child of one."
                .to_owned()
        });
    } else if agent.find_side_map().is_none() {
        node.warnings.once("map", "missing", || {
            format!("is missing, so the agent stands still. {NO_SIDE_MAP}")
        });
    }
}

fn warn_of_no_footing<D: WorldDimension>(
    body: &CharacterBody2D,
    has_fallen: bool,
    node: &Instance<AgentNode<D>>,
) {
    if body.get_motion_mode() != MotionMode::GROUNDED {
        node.warnings.once("its parent", "floating", || {
            "has the motion_mode Floating, so it never finds a floor. Set it to Grounded."
                .to_owned()
        });
    } else if has_fallen {
        node.warnings.once("its parent", "fallen", || {
            "has fallen out of the level without touching a floor. Start it over one, with a shape and with the level's layers in its collision_mask.".to_owned()
        });
    }
}

/// Whether its last slide met a body that is no part of the level.
fn is_crowded(body: &Gd<CharacterBody2D>) -> bool {
    let is_mover = |id: NodeId| {
        node_from::<CharacterBody2D>(id).is_some() || node_from::<RigidBody2D>(id).is_some()
    };
    TwoD::slid_into(&mut body.clone(), is_mover)
}

/// `None` for one that leaves its parent alone.
fn think<D: WorldDimension>(
    Row { state: agent, node, .. }: &mut Row<AgentNode<D>>,
    request: Option<MoveRequest>,
    ground: &SideGround,
    delta: f32,
) -> Option<(SideMotion, Option<Step<D>>)> {
    let transform = D::global_transform(&agent.settings.parent.as_ref()?.node);
    let feet = Some(agent.feet_in(&transform).xz()).filter(|feet| feet.is_finite())?;
    let (map, settings) = (&*ground.map.borrow(), &agent.settings);
    let (query_filter, own) = (&agent.query_filter(map.parameters()), agent.platforming.as_mut()?);
    own.last_feet = Some(feet);
    if !settings.enabled || settings.is_limp == Some(true) && own.follower.is_on_ladder() {
        own.follower.end_crossing();
    }
    let is_busy = own.is_aloft || own.follower.link_progress().is_some() || !agent.shove.is_over();
    let is_active =
        settings.enabled && (request.is_some() || is_busy || settings.has_idle_physics());
    if !is_active {
        own.follower.rest();
        own.is_aloft = false;
        agent.settings.rest();
        return None;
    }
    ground.attend_to(feet);
    request.inspect(|request| ground.attend_to(request.goal.xz()));
    let request = request.map(|request| {
        let key = request.target.map_or((node.id(), false), |target| (target, true));
        let place = (request.goal.xz(), settings.target_snap_distance as f32);
        let (target_goals, reach) =
            (&mut *ground.target_goals.borrow_mut(), request.approach.stop_distance);
        let goal = target_goals.goal_of(key, place, (map, &ground.colliders.cache()), delta);
        let gap = feet - goal.point;
        let met = request
            .target
            .filter(|_| gap.abs().cmplt(Vec2::new(2.0 * reach, map.parameters().size.y)).all());
        SideMoveRequest {
            id: (request.source, request.serial),
            goal,
            stop_distance: reach.max(0.0),
            has_arrived: request.has_arrived,
            share: met.map_or(1.0, |target| target_goals.share_of_distance(target, gap.x > 0.0)),
        }
    });
    let body = own.body.as_ref()?;
    let now = Situation {
        body: Body {
            feet,
            velocity: body.get_velocity().to_array().into(),
            is_on_floor: body.is_on_floor(),
            is_crowded: own.follower.is_stalled() && is_crowded(body),
        },
        request,
        query_filter,
        speed: if agent.speed > 0.0 { agent.speed } else { map.parameters().run_speed },
        acceleration: agent.gaze.gait.acceleration,
        stuck_time: settings.stuck_time as f32,
        is_driven: settings.move_parent,
        crosses_links: settings.auto_traverse_links,
        // A guard is between two goals for an instant now and then.
        halts_on_ladders: settings.is_limp.is_none(),
        delta,
    };
    own.has_stood |= now.body.is_on_floor;
    if !own.has_stood {
        warn_of_no_footing(body, map.is_under_the_level(feet), node);
    }
    let mut motion = own.follower.step(map, &now);
    if motion.is_held {
        agent.settings.rest();
        return Some((SideMotion { buttons: Buttons::default(), ..motion }, None));
    }
    let (body, heading) = (body.clone(), motion.velocity.x);
    motion.velocity.x = agent.shove.joined_by(Vec2::X * heading).x;
    // A game's own controller may take a while to follow the stick.
    let heading = if now.is_driven { heading } else { now.body.velocity.x };
    let turning = turn(agent, &transform, motion.velocity, heading, delta);
    let parent = agent.settings.parent.clone()?;
    Some((motion, turning.map(|turning| Step { body, parent, motion, turning })))
}

/// It faces left or right, and nothing between.
fn turn<D: WorldDimension>(
    agent: &mut AgentNode<D>,
    transform: &Affine3A,
    velocity: Vec2,
    heading: f32,
    delta: f32,
) -> Option<Move<D>> {
    let (origin, mover) = (Vec3::from(transform.translation), &mut agent.settings);
    let side = |gap: f32, least: f32| if gap.abs() > least { gap.signum() } else { 0.0 };
    let focus = agent.gaze.focus.map(|point| origin + Vec3::X * side(point.x - origin.x, OVERHEAD));
    let (gaze, heading) = (Turning { focus, ..agent.gaze }, Vec2::X * side(heading, DRIFTING));
    let turning =
        mover.drive(transform, Drive { velocity: on_plane(velocity), heading, gaze, delta });
    if let Some([_, way]) = mover.sprite.aim.filter(|_| gaze.turn_mode != TurnMode::Rotate) {
        mover.sprite.own = Some(way);
    }
    turning
}

impl<D: WorldDimension> Step<D> {
    /// Returns whether the body is in the air afterwards.
    fn apply(mut self, delta: f32) -> bool {
        let (SideMotion { velocity, sink, is_carried, .. }, body) = (self.motion, &mut self.body);
        let velocity = Vector2::from_array(velocity.into());
        body.set_velocity(velocity);
        if is_carried || sink > 0.0 {
            body.global_translate(if is_carried { velocity * delta } else { Vector2::DOWN * sink });
        }
        if !is_carried && body.is_instance_valid() {
            let (start, velocity) = (D::position(&self.parent.node), TwoD::to_core(velocity));
            if self.parent.move_without_sliding(start, velocity, delta).is_none() {
                self.parent.slide(start, velocity, delta);
            }
        }
        if !body.is_instance_valid() {
            return false;
        }
        if self.turning.is_turning {
            turn_node::<TwoD>(&body.clone().upcast(), self.turning.motion.turn);
        }
        let is_aloft = !body.is_on_floor();
        self.turning.turn_other_node();
        is_aloft
    }
}

impl<D: WorldDimension> AgentNode<D> {
    /// `velocity` is in core's 2D.
    pub(super) fn knock(&mut self, velocity: Vec3) -> Option<()> {
        let own = self.platforming.as_mut()?;
        self.shove.add(Vec2::X * velocity.x);
        own.follower.shove();
        own.is_aloft = true;
        let mut body = own.body.clone().filter(|body| body.is_instance_valid())?;
        let before = body.get_velocity();
        body.set_velocity(before + Vector2::DOWN * velocity.z);
        Some(())
    }
}
