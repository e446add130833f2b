//! Which way an agent faces, and how it turns its body, another node or a sprite.

use crate::agent::movement::{
    AgentSettings, Compass, Gait, Posture, Scene, Turn, TurnMode, turn_toward,
};
use crate::base::{NodeId, View, tuning};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

tuning! {
    /// How agents turn.
    TURNING: TurnTuning {
        /// The highest turning rate of a guard that is looking about, as a share of the turn per 1/60 s.
        wary_rate: f32 = 0.08,
        /// Metres a second below which a side view's body only drifts, and does not turn for that.
        drift_speed: f32 = 0.375,
        /// Metres to either side within which a point is straight overhead in a side view.
        overhead: f32 = 0.09375,
        /// Metres a second squared: the sideways acceleration at which a flier leans by its whole `max_bank`.
        full_bank_acceleration: f32 = 4.0,
        /// Seconds in which a flier does most of leaning. With less, each twitch of its way rocks it.
        bank_time: f32 = 0.2,
    }
}

/// How an agent turns in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Turning {
    /// The point that it faces in place of its way.
    pub focus: Option<Vec3>,
    pub turn_node: Option<NodeId>,
    pub mode: TurnMode,
    pub gait: Gait,
}

impl Turning {
    /// Takes from `other` whatever this leaves unset, as a flank tactic does from the agent that it leads.
    pub fn or(self, other: Self) -> Self {
        Self {
            focus: self.focus.or(other.focus),
            turn_node: self.turn_node.or(other.turn_node),
            mode: if self.mode == TurnMode::Rotate { other.mode } else { self.mode },
            gait: self.gait.or(other.gait),
        }
    }

    /// Snaps the focus and a heading to left or right, which are the only ways to face in a side view.
    pub fn sideways(self, origin: Vec3, heading: f32) -> (Self, Vec2) {
        let side = |gap: f32, least: f32| if gap.abs() > least { gap.signum() } else { 0.0 };
        let focus =
            self.focus.map(|point| origin + Vec3::X * side(point.x - origin.x, TURNING.overhead));
        (Self { focus, ..self }, Vec2::X * side(heading, TURNING.drift_speed))
    }
}

/// What a 2D agent's sprite is to show.
#[derive(Clone, Copy, Debug)]
pub(super) struct SpriteAim {
    /// The facing before the agent first turned.
    first: Vec2,
    wanted: Vec2,
}

/// What a 2D agent keeps of its facing. In 3D the turned node itself tells.
#[derive(Default)]
pub(super) struct Sprite {
    /// The facing, while no node is rotated to show it.
    own_facing: Option<Vec2>,
    pub aim: Option<SpriteAim>,
    /// Left or right, for a mirrored node.
    mirror: Compass,
    /// One of the directions that the game has sprites for.
    compass: Compass,
}

impl Sprite {
    fn aim_at(&mut self, facing: Vec2, way: Vec2) {
        let aim = self.aim.get_or_insert(SpriteAim { first: facing, wanted: facing });
        if way != Vec2::ZERO {
            aim.wanted = way;
        }
    }

    fn is_mirrored(&mut self, delta: f32) -> Option<bool> {
        let aim = self.aim?;
        self.mirror.follow(aim.first, aim.wanted, 2, delta);
        Some(self.mirror.index(2)? == 1)
    }

    /// Returns the sprite's new direction, if that has changed.
    pub fn update_direction(&mut self, directions: u8, delta: f32) -> Option<u8> {
        let aim = self.aim.filter(|_| directions > 0)?;
        self.compass.follow(aim.first, aim.wanted, directions, delta)
    }

    /// The direction that the game was last told of.
    pub fn direction(&self, directions: u8) -> Option<u8> {
        self.compass.index(directions)
    }
}

/// All that a turn depends on, besides the sprite.
pub(super) struct Turner<'a> {
    pub scene: &'a dyn Scene,
    pub view: View,
    pub settings: &'a AgentSettings,
    pub posture: &'a Posture,
    pub body: Option<NodeId>,
}

impl Turner<'_> {
    /// How the agent's own settings have it turn. `goal` is where it is bound.
    pub fn turning(&self, goal: Option<Vec3>) -> Turning {
        let own = &self.settings.turning;
        let looked_at = own.look_target.and_then(|node| self.scene.position_of(node));
        Turning {
            focus: looked_at.or(self.posture.glance).or(goal.filter(|_| own.faces_goal)),
            turn_node: own.turn_node.filter(|&node| Some(node) != self.body),
            mode: own.mode,
            gait: self.settings.gait,
        }
    }

    /// The unit direction that the agent faces. `pose` is its body's.
    pub fn facing(&self, sprite: &Sprite, pose: &Affine3A, turning: &Turning) -> Vec2 {
        if let Some(own) = sprite.own_facing.filter(|_| turning.mode != TurnMode::Rotate) {
            return own;
        }
        let forward = self.view.forward();
        let front = if self.settings.turning.is_front_reversed { -forward } else { forward };
        let pose = turning.turn_node.and_then(|node| self.scene.pose_of(node)).unwrap_or(*pose);
        pose.transform_vector3(front).xz().normalize_or_zero()
    }

    /// The agent's facing, if it turns so slowly that it can walk only the way that it faces.
    pub fn binding_facing(
        &self,
        sprite: &Sprite,
        pose: &Affine3A,
        turning: &Turning,
    ) -> Option<Vec2> {
        let own = &self.settings.turning;
        let is_bound = turning.gait.max_turn_speed > 0.0 && turning.focus.is_none();
        if !(is_bound && own.faces_motion && self.settings.moves_body && own.rate > 0.0) {
            return None;
        }
        Some(self.facing(sprite, pose, turning)).filter(|&facing| facing != Vec2::ZERO)
    }

    /// The node that leans into a flier's turn, and this tick's roll about its own Z.
    pub fn bank(
        &self,
        pose: &Affine3A,
        turn: &Turn,
        speed: f32,
        delta: f32,
    ) -> Option<(NodeId, f32)> {
        let (node, angle, pose) = match turn.other_node {
            Some((node, angle)) => (node, angle, self.scene.pose_of(node)?),
            None => (self.body?, turn.angle, *pose),
        };
        let share = (angle / delta * speed / TURNING.full_bank_acceleration).clamp(-1.0, 1.0);
        // A turn from X toward Z is one to the right, and that lowers the right side.
        let right = if self.settings.turning.is_front_reversed { -1.0 } else { 1.0 };
        let wanted = -right * share * self.settings.max_bank;
        let current = pose.x_axis.normalize_or_zero().y.clamp(-1.0, 1.0).asin();
        Some((node, (wanted - current) * (1.0 - (-delta / TURNING.bank_time).exp())))
    }

    /// This tick's turn toward the focus, or else toward `heading`.
    pub fn turn(
        &self,
        sprite: &mut Sprite,
        pose: &Affine3A,
        turning: &Turning,
        heading: Vec2,
        delta: f32,
    ) -> Turn {
        let own = &self.settings.turning;
        let focus = turning.focus.map(|point| (point - Vec3::from(pose.translation)).xz());
        let wanted = focus.or(own.faces_motion.then_some(heading));
        let facing = wanted.map_or(Vec2::ZERO, |_| self.facing(sprite, pose, turning));
        let rate = if self.posture.is_wary { own.rate.min(TURNING.wary_rate) } else { own.rate };
        let angle = turn_toward(facing, wanted.unwrap_or_default(), rate, delta);
        let angle = turning.gait.limit_turn(angle, delta);
        let rotates = turning.mode == TurnMode::Rotate;
        if let Some(wanted) = wanted.filter(|_| self.view.is_2d()) {
            let next = Vec2::from_angle(angle).rotate(facing).normalize_or(Vec2::X);
            sprite.own_facing = (!rotates).then_some(next);
            // A turn that takes no time to speak of passes through no directions between.
            sprite.aim_at(facing, if turning.gait.max_turn_speed > 0.0 { next } else { wanted });
        }
        if let Some(aim) = sprite.aim.filter(|_| self.view == View::Side && !rotates) {
            sprite.own_facing = Some(aim.wanted);
        }
        match turning.mode {
            TurnMode::None => Turn::default(),
            TurnMode::FlipX => Turn {
                mirrored: turning.turn_node.or(self.body).zip(sprite.is_mirrored(delta)),
                ..Turn::default()
            },
            TurnMode::Rotate => {
                match turning.turn_node.filter(|&node| self.scene.pose_of(node).is_some()) {
                    Some(node) => Turn { other_node: Some((node, angle)), ..Turn::default() },
                    None => Turn { angle, is_controlled: wanted.is_some(), ..Turn::default() },
                }
            }
        }
    }
}
