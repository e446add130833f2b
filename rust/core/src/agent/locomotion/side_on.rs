//! The locomotor of an agent in a side view. It converts between the agent's metres and its `Follower`'s pixels.

use super::locomotor::{Locomotor, LocomotorInput, Moved};
use super::map_listing::{MapId, MapKind, SideMapKey};
use super::space::Space;
use crate::agent::locomotion::platformer::{
    Buttons, Follower, SideBody, SideMotion, SideMoveRequest, Situation, Stander,
};
use crate::agent::movement::{
    AgentEvent, AgentSettings, AgentStatus, BodySize, Gap, LinkProgress, Motion, MoveRequest,
    ObstacleKind, Posture, Run,
};
use crate::base::{NodeId, View, tuning};
use crate::collision::CollisionCache;
use crate::nav::graph::{Profile, query_filter_for};
use crate::nav::query::Path;
use crate::nav::side::{METRE, QueryFilter, SideMap, SideWorld, to_metres, to_pixels};
use crate::traffic::RoundObstacle;
use glam::{Vec2, Vec3};

tuning! {
    /// How a side view's agent judges its own body.
    SIDE_BODY: SideBodyTuning {
        /// Pixels beyond its stop distance within which the body may touch a large target.
        touch_range: f32 = 160.0,
        /// The share of a rounded underside that is level enough to stand on.
        firm_share: f32 = 0.55,
    }
}

#[derive(Default)]
pub struct PlatformerLocomotor {
    follower: Follower,
    map: SideMapKey,
    /// What the follower decided in this tick.
    motion: SideMotion,
    /// Where the body stood at the start of this tick, in pixels.
    feet: Vec2,
    /// The body was in the air after its last move, and has to be seen down.
    is_aloft: bool,
    has_stood: bool,
}

impl PlatformerLocomotor {
    /// The buttons that a game's own controller would have to be given in this tick.
    pub fn buttons(&self) -> Buttons {
        self.motion.buttons
    }

    /// What one body can do on a map.
    pub fn query_filter(
        map: &SideMap,
        size: &BodySize,
        settings: &AgentSettings,
        posture: &Posture,
        profile: Option<&dyn Profile>,
    ) -> QueryFilter {
        let parameters = map.parameters();
        let rounded_width = 2.0 * size.radius - size.sole_width;
        let firm_width = size.sole_width * METRE + SIDE_BODY.firm_share * rounded_width * METRE;
        // A game's own controller acts on a button a tick late.
        let least_margin = if settings.moves_body { 0.0 } else { parameters.tick_margin() };
        QueryFilter {
            margin: ((parameters.size.x - firm_width) / 2.0).max(least_margin) - 0.01,
            cuts_jumps: settings.moves_body,
            takes_steps: settings.moves_body,
            is_careful: posture.is_wary,
            ..query_filter_for(profile, map)
        }
    }

    fn is_needed(&self, input: &LocomotorInput, map: &SideMap) -> bool {
        let is_busy =
            self.is_aloft || self.follower.link_progress().is_some() || !input.shove.is_over();
        // A guard that is down is never left hanging in a shaft.
        let rides = || input.posture.is_down && map.locate_aboard(self.feet, 0.0).is_some();
        input.settings.is_enabled
            && (input.request.is_some() || is_busy || input.has_idle_physics || rides())
    }

    /// Finds the floor that the request's goal belongs to.
    fn locate_request(
        &self,
        request: &MoveRequest,
        input: &LocomotorInput,
        world: &mut SideWorld,
        walls: &CollisionCache,
    ) -> SideMoveRequest {
        world.attend_to_goal(to_pixels(request.goal));
        let key = request.target.map_or((input.node, false), |target| (target, true));
        let place = (to_pixels(request.goal), input.settings.planning.snap_distance * METRE);
        let goal = world.target_goals.goal_of(key, place, (&world.map, walls), input.delta);
        let stop_distance = request.approach.stop_distance * METRE;
        let gap = self.feet - goal.point;
        let is_beside =
            gap.abs().cmplt(Vec2::new(2.0 * stop_distance, world.map.parameters().size.y)).all();
        let share = match request.target {
            Some(target) if is_beside => world.target_goals.share_of_distance(target, gap.x > 0.0),
            _ => 1.0,
        };
        SideMoveRequest {
            id: request.id(),
            goal,
            stop_distance: stop_distance.max(0.0),
            has_arrived: request.has_arrived,
            is_fixed: request.target.is_none(),
            share,
        }
    }

    fn follow(
        &mut self,
        input: &LocomotorInput,
        space: &mut Space,
        events: &mut Vec<AgentEvent>,
    ) -> Motion {
        let Some(colliders) = space.colliders() else { return Motion::Hold };
        let LocomotorInput { settings, posture, body, .. } = *input;
        let world = &mut space.side_maps[self.map];
        world.attend_to(self.feet);
        let request = input
            .request
            .map(|request| self.locate_request(&request, input, world, &colliders.cache()));
        let map = &world.map;
        let profile = input.profile.map(|profile| &**profile);
        let situation = Situation {
            body: SideBody {
                feet: self.feet,
                velocity: to_pixels(body.velocity()),
                is_on_floor: body.is_on_floor(),
                is_crowded: input
                    .contact
                    .pressed_kind()
                    .is_some_and(|kind| kind != ObstacleKind::Level),
                is_at_fixed_prop: input.contact.is_at_fixed_prop(),
            },
            request,
            query_filter: &Self::query_filter(map, input.size, settings, posture, profile),
            speed: if input.speed > 0.0 { input.speed * METRE } else { map.parameters().run_speed },
            acceleration: input.gait.acceleration * METRE,
            run_speed: 0.0,
            standers: space.standers.before(input.node),
            stuck_time: settings.planning.stuck_time,
            is_driven: settings.moves_body,
            crosses_links: settings.crosses_links,
            // A guard is between two goals for an instant now and then.
            halts_on_ladders: !posture.is_guarded,
            delta: input.delta,
        };
        self.has_stood |= situation.body.is_on_floor;
        if !self.has_stood {
            events.push(AgentEvent::NoFloor { has_fallen: map.is_under_the_level(self.feet) });
        }
        self.motion = self.follower.step(map, &mut space.traffic, &situation);
        if self.motion.is_standing && !posture.is_down {
            space.standers.note(
                input.node,
                Stander { feet: self.feet, half_width: input.size.radius * METRE },
            );
        }
        if self.motion.is_held {
            self.motion.buttons = Buttons::default();
            return Motion::Rest;
        }
        let wanted = to_metres(self.motion.velocity);
        Motion::Run(Run {
            velocity: wanted.with_x(input.shove.joined_by(Vec2::X * wanted.x).x),
            // A game's own controller may take a while to follow the stick.
            heading: if settings.moves_body { wanted.x } else { body.velocity().x },
            sink: self.motion.sink / METRE,
            is_carried: self.motion.is_carried,
        })
    }
}

impl Locomotor for PlatformerLocomotor {
    fn step(
        &mut self,
        input: &LocomotorInput,
        space: &mut Space,
        events: &mut Vec<AgentEvent>,
    ) -> Motion {
        self.feet = to_pixels(input.feet);
        self.motion = SideMotion::default();
        if !input.settings.is_enabled || input.posture.is_down && self.follower.is_on_ladder() {
            self.follower.end_crossing();
        }
        let middle = input.feet + View::Side.up() * input.size.height / 2.0;
        space.bystanders.push(RoundObstacle { feet: middle, radius: input.size.radius });
        let motion = if self.is_needed(input, &space.side_maps[self.map].map) {
            self.follow(input, space, events)
        } else {
            self.follower.rest();
            self.is_aloft = false;
            Motion::Rest
        };
        events.extend(self.follower.take_events());
        motion
    }

    fn note_move(&mut self, moved: &Moved, _: &mut Space) {
        self.is_aloft = !moved.body.is_on_floor();
    }

    /// The gap is turned upright, because an arrival takes Y for the height.
    fn gap_to(&self, request: &MoveRequest, _: Option<&Moved>, _: &Space) -> Option<Gap> {
        let reach = request.approach.stop_distance * METRE + SIDE_BODY.touch_range;
        let upright = |pixels: Vec2| pixels.extend(0.0) / METRE;
        Some(Gap {
            straight: upright(to_pixels(request.goal) - self.feet),
            walkable: self.motion.gap.filter(|gap| gap.x.abs() < reach).map(upright),
            is_waiting: self.follower.status() == AgentStatus::Waiting,
        })
    }

    fn status(&self, _: &Space) -> AgentStatus {
        self.follower.status()
    }

    fn map_kind(&self) -> Option<MapKind> {
        Some(MapKind::Side)
    }

    fn join(&mut self, map: MapId, _: Vec3, _: &mut Space) {
        if let MapId::Side(map) = map {
            self.map = map;
        }
    }

    fn leave(&mut self, _: &mut Space) {
        *self = Self::default();
    }

    fn restart(&mut self, link: Option<LinkProgress>, _: &mut Space) {
        self.follower.load_link(link);
    }

    fn link_progress(&self, _: &Space) -> Option<LinkProgress> {
        self.follower.link_progress()
    }

    fn leave_link(&mut self, _: bool, _: &mut Space) {
        self.follower.leave_link();
    }

    fn take_shove(&mut self, _: Vec3) -> bool {
        self.follower.shove();
        self.is_aloft = true;
        false
    }

    fn path(&self, space: &Space, _: Option<&dyn Profile>, _: f32) -> Option<Path> {
        self.follower.path(&space.side_maps.get(self.map)?.map)
    }

    fn remaining_distance(&self, space: &Space) -> Option<f32> {
        Some(self.path(space, None, 0.0)?.length)
    }

    fn next_position(&self, space: &Space) -> Option<Vec3> {
        self.follower.next_position(&space.side_maps.get(self.map)?.map)
    }

    fn facility(&self, _: &Space) -> Option<NodeId> {
        self.follower.facility()
    }
}
