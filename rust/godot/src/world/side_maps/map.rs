//! A side view's map: its state, its tick and its signals.

use super::drawing::SideDrawing;
use crate::class::{Instance, Row, Shared, Warnings, in_editor, instance_id};
use crate::ffi::cached_name;
use crate::scene::colliders::Colliders;
use crate::scene::outlines::FlatScene;
use crate::scene::{Geometry, Reader, TwoD};
use crate::world::{Space, World, WorldDimension, world};
use godot::classes::Engine;
use godot::prelude::*;
use prowl_core::base::{NodeId, Random, on_plane};
use prowl_core::collision::GroundChange;
use prowl_core::glam::{Vec2, Vec3, Vec3Swizzles};
use prowl_core::nav::world::{Feature, NavWorld, origin_shift};
use prowl_core::platformer::{
    JumpParameters, Level, MAX_CHUNKS, Passages, QueryFilter, Rect, SideEvent, SideMap,
    TargetGoals, WORLD,
};
use prowl_core::tactics::{Floors, PositionQuery, QueryContext, Walker};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Ticks in a row with a change of the level, after which some body is taken to move for good.
const RESTLESS: u32 = 600;
/// Ticks that a game has to build its level in.
const EMPTY: u32 = 30;

pub struct SideMapProperties {
    pub agent_size: Vector2,
    pub run_speed: f64,
    pub jump_velocity: f64,
    pub gravity: f64,
    pub max_fall_speed: f64,
    pub max_slope: f64,
    pub max_fall_height: f64,
    pub drop_through: bool,
    pub collision_mask: u32,
    pub show_debug: bool,
}

impl Default for SideMapProperties {
    fn default() -> Self {
        let parameters = JumpParameters::default();
        Self {
            agent_size: Vector2::new(parameters.size.x, parameters.size.y),
            run_speed: parameters.run_speed.into(),
            jump_velocity: parameters.jump_velocity.into(),
            gravity: parameters.gravity.into(),
            max_fall_speed: parameters.max_fall_speed.into(),
            max_slope: parameters.max_slope.into(),
            max_fall_height: parameters.max_fall_height.into(),
            drop_through: parameters.drops_through,
            collision_mask: parameters.mask,
            show_debug: false,
        }
    }
}

impl SideMapProperties {
    /// Pixels along each side.
    pub const SIZES: [f32; 2] = [2.0, 1024.0];

    pub fn parameters(&self) -> JumpParameters {
        let [least, most] = Self::SIZES.map(Vec2::splat);
        JumpParameters {
            size: Vec2::from(self.agent_size.to_array()).clamp(least, most),
            run_speed: self.run_speed as f32,
            jump_velocity: self.jump_velocity as f32,
            gravity: self.gravity as f32,
            max_fall_speed: self.max_fall_speed as f32,
            max_slope: self.max_slope as f32,
            max_fall_height: self.max_fall_height as f32,
            drops_through: self.drop_through,
            mask: self.collision_mask,
            tick: (Engine::singleton().get_physics_ticks_per_second() as f32).recip(),
        }
    }
}

/// What a map shares with its agents while it bakes.
pub struct SideGround {
    pub map: RefCell<SideMap>,
    pub target_goals: RefCell<TargetGoals>,
    /// Round its agents and their goals, since its last tick.
    interest: Cell<Rect>,
    /// How far the map and its level were moved together in this tick, in pixels.
    pub shift: Cell<Vec2>,
    /// Where the map's node was in the last tick, in metres.
    origin: Cell<Option<Vec3>>,
    pub colliders: Rc<FlatScene>,
    changes: Reader<GroundChange>,
    space: Rc<Space<TwoD>>,
}

impl SideGround {
    fn note_origin(&self, origin: Vec3) {
        let has_level_moved = |jump: Vec3| {
            self.colliders.find_moves();
            GroundChange::shows_move(&self.changes.borrow(), jump)
        };
        let shift = origin_shift(self.origin.replace(Some(origin)), origin, has_level_moved);
        self.shift.set(shift.xz() * TwoD::METRE);
    }

    /// Has endless floors baked round a point, unless that lies where nothing can be.
    pub fn attend_to(&self, point: Vec2) {
        if WORLD.holds(point) {
            self.interest.set(self.interest.get().with(Rect::between(point, point)));
        }
    }

    /// The place that `asker` has claimed is free, and only `mask` blocks its sight.
    pub fn position_query<T>(
        &self,
        asker: NodeId,
        mask: u32,
        query_filter: &QueryFilter,
        work: impl FnOnce(&mut PositionQuery) -> T,
    ) -> T {
        let (map, walls) = (&*self.map.borrow(), &*self.colliders.cache());
        let taken = &self.space.claims_but(Some(asker));
        let context = QueryContext {
            floors: Floors::Side(map),
            walls,
            mask: mask & map.parameters().mask,
            cover_height: 0.0,
            taken,
        };
        work(&mut PositionQuery { context, walker: Walker::SideOn(query_filter) })
    }
}

pub struct SideMapNode {
    pub settings: SideMapProperties,
    pub space: Option<Rc<Space<TwoD>>>,
    /// In the editor, only while it is drawn or wanted.
    pub ground: Option<Rc<SideGround>>,
    pub random: Random,
    /// A route's preview has asked for its floors since the last tick.
    pub is_wanted: bool,
    restless_ticks: u32,
    empty_ticks: u32,
    drawing: SideDrawing,
}

impl Default for SideMapNode {
    fn default() -> Self {
        Self {
            settings: SideMapProperties::default(),
            space: None,
            ground: None,
            random: Random::with_seed(0),
            is_wanted: false,
            restless_ticks: 0,
            empty_ticks: 0,
            drawing: SideDrawing::default(),
        }
    }
}

/// The oldest.
pub fn side_map_in(space: Rid) -> Option<Shared<SideMapNode>> {
    let rows = world().side_maps.rows();
    let is_here =
        |row: &&Row<SideMapNode>| row.state.space.as_ref().is_some_and(|own| own.rid == space);
    rows.values().filter(is_here).map(|row| &row.node).min_by_key(|node| node.id()).cloned()
}

impl<D: WorldDimension> Space<D> {
    pub fn with_passages<T>(&self, work: impl FnOnce(Passages) -> T) -> T {
        let ground = side_map_in(self.rid)
            .filter(|map| map.is_ready())
            .and_then(|map| map.get().ground.clone());
        let held = ground.as_ref().map(|ground| (ground.map.borrow(), ground.colliders.cache()));
        let side = held.as_ref().map(|(map, walls)| (&**map, &**walls));
        work(Passages { nav: &mut self.nav.borrow_mut(), side })
    }
}

impl SideMapNode {
    /// `None` takes it out of any space.
    pub fn move_to(&mut self, space: Option<Rc<Space<TwoD>>>) {
        self.space = space;
        self.ground = None;
        self.drawing = SideDrawing::default();
        self.random.seed(world().repeatability.get().seed);
    }

    /// Whether its node, which is now at `position`, was elsewhere in the last tick.
    pub fn has_moved(&self, position: Vec3) -> bool {
        let last = self.ground.as_ref().and_then(|ground| ground.origin.get());
        last.is_some_and(|last| last != position / TwoD::METRE)
    }

    /// How far it and its level were moved together in this tick.
    pub fn shift(&self) -> Vec3 {
        self.ground.as_ref().map_or(Vec3::ZERO, |ground| on_plane(ground.shift.get()))
    }

    pub fn is_baking(&self) -> bool {
        let is_behind = |ground: &SideGround| {
            let (map, mask) = (ground.map.borrow(), self.settings.collision_mask);
            map.is_baking()
                || *map.parameters() != self.settings.parameters()
                || ground.changes.borrow().iter().any(|change| change.layers & mask != 0)
        };
        self.space.is_some() && self.ground.as_deref().is_none_or(is_behind)
    }

    fn step(&mut self, node: &Instance<Self>, delta: f64) -> Option<Vec<SideEvent>> {
        let (space, is_drawn) = (self.space.as_ref()?, node.is_shown(self.settings.show_debug));
        if !is_drawn {
            self.drawing = SideDrawing::default();
            if in_editor() && !std::mem::take(&mut self.is_wanted) {
                self.ground = None;
                return None;
            }
        }
        let Some(ground) = &self.ground else {
            let colliders = space.colliders();
            colliders.want_layers(self.settings.collision_mask, true);
            let (map, target_goals, interest, shift, origin) = Default::default();
            let (changes, space) = (colliders.ground_changes(), space.clone());
            // The collision cache fills before the next tick's maps.
            self.ground = Some(Rc::new(SideGround {
                map,
                target_goals,
                interest,
                shift,
                origin,
                colliders,
                changes,
                space,
            }));
            return None;
        };
        ground.colliders.want_layers(self.settings.collision_mask, true);
        ground.target_goals.borrow_mut().begin_tick();
        let nav = &*space.nav.borrow();
        let map = &mut *ground.map.borrow_mut();
        let origin = TwoD::position(&node.node).xz();
        ground.note_origin(on_plane(origin) / TwoD::METRE);
        ground.attend_to(origin);
        let changes = ground.changes.take();
        let level = Level {
            parameters: self.settings.parameters(),
            cache: &ground.colliders.cache(),
            changes: &changes,
            features: nav.features(),
            platforms: &Vec::from_iter(nav.platforms()),
            interest: ground.interest.take(),
            delta: delta as f32,
        };
        let events = map.step(&level);
        let change = changes.iter().find(|change| change.layers & level.parameters.mask != 0);
        self.restless_ticks = change.map_or(0, |_| self.restless_ticks + 1);
        self.empty_ticks = if map.floors().next().is_some() { 0 } else { self.empty_ticks + 1 };
        if !in_editor() {
            if self.empty_ticks > EMPTY && !map.is_baking() {
                node.warnings.once("the level", "empty", || {
                    "has no floors. Give its tiles collision polygons, or add static bodies, on the layers of collision_mask.".to_owned()
                });
            }
            warn_of_restless(change.filter(|_| self.restless_ticks > RESTLESS), &node.warnings);
            events.iter().for_each(|&event| warn_of(event, (map, nav), &node.warnings));
        }
        if is_drawn {
            self.drawing.update(&node.node, map);
        }
        Some(events)
    }
}

fn warn_of_restless(change: Option<&GroundChange>, warnings: &Warnings) -> Option<()> {
    let place = TwoD::from_metres(change?.bounds?.center()).round().to_variant();
    warnings.once("the level", "restless", || {
        format!("changes in every tick, as at {place}, and is baked again each time. Give a body that keeps moving a PursuitPlatform2D, or take its layer out of collision_mask.")
    });
    Some(())
}

fn warn_of(event: SideEvent, (map, nav): (&SideMap, &NavWorld), warnings: &Warnings) {
    match event {
        SideEvent::Overfull => warnings.once("the level", "size", || {
            format!("reaches more than 262,144 px from the origin, or covers more than {MAX_CHUNKS} chunks, and some of it was left out. Keep its colliders and the stops of its platforms nearer, and shrink the largest.")
        }),
        SideEvent::FlightsShortened(place) => warnings.once("the level", "flights", || {
            let place = Vector2::new(place.x, place.y).round().to_variant();
            format!("has more floors within one jump or fall than can be followed, as from {place}, so its longest flights were left out. Raise gravity, or lower jump_velocity, run_speed or max_fall_height.")
        }),
        SideEvent::Baked => {
            for node in map.idle_fittings() {
                let cause = match nav.features().get(&node) {
                    Some(Feature::Ladder { .. }) => "joins no two floors. Let it reach from one to the other, through a gap or a one-way platform that the agent fits.",
                    Some(Feature::Door(_)) => "is in nobody's way. Stand it on a floor, turned by 90°.",
                    Some(_) => "leads nowhere. Put each end within 40 px of a floor.",
                    None => "takes nobody anywhere. Give its body a shape, and list at least two stops.",
                };
                Warnings::new(instance_id(node)).once("it", "idle", || cause.to_owned());
            }
        }
        _ => {}
    }
}

impl World {
    /// Maps bake behind a paused loading screen too.
    pub(in crate::world) fn step_side_maps(&self, delta: f64) {
        let is_repeatable = self.repeatability.get().is_deterministic && !in_editor();
        let step = |Row { state, node, is_running, .. }: &mut Row<SideMapNode>| {
            let is_ready =
                state.ground.as_ref().is_some_and(|ground| ground.map.borrow().is_ready());
            if !*is_running && is_repeatable && is_ready {
                return None;
            }
            Some((node.clone(), state.step(node, if *is_running { delta } else { 0.0 })?))
        };
        let stepped = Vec::from_iter(self.side_maps.rows_mut().values_mut().filter_map(step));
        for (node, events) in stepped {
            for event in events {
                match event {
                    // A handler may have taken the map out of the tree.
                    SideEvent::Baked if node.is_ready() => node.emit(cached_name!(c"baked"), &[]),
                    SideEvent::Fixture(event) => TwoD::world().carry_out(event),
                    _ => {}
                }
            }
        }
    }
}

impl Instance<SideMapNode> {
    pub fn is_ready(&self) -> bool {
        self.get().ground.as_ref().is_some_and(|ground| ground.map.borrow().is_ready())
    }
}
