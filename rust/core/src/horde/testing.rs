//! A level with a horde on it, for tests.

use super::*;
use crate::base::{NodeId, Random};
use crate::collision::{Collider, Shape};
use crate::nav::mesh::BakeSettings;
use crate::nav::query::{Costs, MeshQuery};
use crate::nav::world::{
    BakeTiming, Ground, ManualGround, MapInput, MapKey, MapSettings, NavMap, NavWorld,
};
use crate::testing::{block, placed};
use crate::traffic::RoundObstacle;
use glam::{Affine3A, Quat, Vec3};

pub(super) const DELTA: f32 = 1.0 / 60.0;

pub(super) struct Arena {
    pub ground: ManualGround,
    pub nav: NavWorld,
    pub map: MapKey,
    pub horde: Horde,
    /// Hordes of other kinds, with the same targets.
    pub others: Vec<Horde>,
    pub targets: Vec<Vec3>,
    pub obstacles: Vec<RoundObstacle>,
    /// A target's number, and who has reached it.
    pub arrivals: Vec<(usize, MemberId)>,
}

pub(super) fn floor() -> Collider {
    block([-30.0, -1.0, -30.0], [30.0, 0.0, 30.0])
}

pub(super) fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

impl Arena {
    pub(super) fn new(colliders: impl IntoIterator<Item = Collider>, target: Vec3) -> Self {
        let mut nav = NavWorld::default();
        let (ground, map) = (ManualGround::from_iter(colliders), nav.add_map(NavMap::default()));
        let (horde, obstacles, arrivals) = Default::default();
        let mut arena = Self {
            ground,
            nav,
            map,
            horde,
            others: Vec::new(),
            targets: vec![target],
            obstacles,
            arrivals,
        };
        while !arena.nav.map(map).unwrap().is_ready() {
            arena.tick();
        }
        arena
    }

    pub(super) fn mesh(&self) -> MeshQuery<'_> {
        self.nav.map(self.map).unwrap().mesh()
    }

    pub(super) fn spawn(&mut self, position: Vec3) -> MemberId {
        self.horde.spawn(position, self.nav.map(self.map).map(NavMap::mesh)).unwrap()
    }

    /// A square with this many on each side.
    pub(super) fn muster(&mut self, corner: Vec3, side: usize) {
        (0..side * side).for_each(|index| {
            _ = self.spawn(corner + at((index % side) as f32, (index / side) as f32) * 0.7)
        });
    }

    pub(super) fn tick(&mut self) {
        let settings = MapSettings {
            usual_size: None,
            bake: BakeSettings { tile_size: 8.0, ..BakeSettings::default() },
            bubble_radius: 0.0,
        };
        let input = MapInput {
            settings,
            delta: DELTA.into(),
            timing: BakeTiming::Fixed,
            ..MapInput::default()
        };
        self.nav.step(self.map, &input, &mut self.ground);
        let (mesh, cache) = (self.nav.map(self.map).unwrap().mesh(), self.ground.cache());
        let targets = &Vec::from_iter(self.targets.iter().map(|&target| Some((NodeId(9), target))));
        let scene = HordeScene {
            nav: &self.nav,
            doors: &crate::traffic::Doors::default(),
            mesh,
            colliders: Some(&cache),
            targets,
            is_in_bubble: false,
            profile: 0,
        };
        let hordes = [&mut self.horde].into_iter().chain(&mut self.others);
        let mut ticks =
            Vec::from_iter(hordes.map(|horde| HordeTick::new(horde, scene, Costs::plain(mesh))));
        tick_hordes(&mut ticks, &self.obstacles, DELTA);
        for (target, ids) in ticks.swap_remove(0).events.arrivals {
            self.arrivals.extend(ids.into_iter().map(|id| (target, id)));
        }
    }

    pub(super) fn run(&mut self, seconds: f32) {
        (0..(seconds / DELTA) as u32).for_each(|_| self.tick());
    }

    /// The seconds until all have arrived, each being taken away as it does.
    pub(super) fn drain(&mut self, limit: f32) -> f32 {
        let mut time = 0.0;
        while self.horde.count() > 0 {
            assert!(
                time < limit,
                "{} are left, one at {}",
                self.horde.count(),
                self.positions()[0]
            );
            self.tick();
            self.arrivals.drain(..).for_each(|(_, id)| _ = self.horde.despawn(id));
            time += DELTA;
        }
        time
    }

    pub(super) fn positions(&self) -> Vec<Vec3> {
        self.horde.members().map(|(_, position)| position).collect()
    }

    /// The share of members that have another within 1.5 radii.
    pub(super) fn squeezed(&self) -> f32 {
        let (all, least) = (self.positions(), 1.5 * self.horde.settings.radius);
        let is_squeezed =
            |one: &&Vec3| all.iter().filter(|other| one.distance(**other) < least).count() > 1;
        all.iter().filter(is_squeezed).count() as f32 / all.len() as f32
    }

    pub(super) fn assert_on_mesh(&self) {
        for position in self.positions() {
            assert!(
                self.mesh().locate(position, 1e-3, 0.01, 0.01).is_some(),
                "{position} is off the mesh"
            );
        }
    }

    pub(super) fn assert_at_rest(&mut self) {
        let before = self.positions();
        self.run(1.0);

        assert_eq!(
            before.iter().zip(self.positions()).filter(|(a, b)| *a != b).count(),
            0,
            "have moved"
        );
    }
}

pub(super) fn rocks(random: &mut Random, count: usize) -> Vec<Collider> {
    let mut rock = |_| {
        let half_size = Vec3::new(0.3 + random.f32().powi(3) * 6.0, 3.0, 0.3 + random.f32());
        let (turn, place) = (Quat::from_rotation_y(random.f32() * 7.0), spot(random));
        placed(Shape::Box { half_size }, Affine3A::from_rotation_translation(turn, place))
    };
    (0..count).map(&mut rock).chain([floor()]).collect()
}

pub(super) fn spot(random: &mut Random) -> Vec3 {
    at(random.f32() - 0.5, random.f32() - 0.5) * 56.0
}
