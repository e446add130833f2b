use super::bake_pool::BakeTiming;
use super::streaming::{Demand, Progress, Streamer};
use crate::collision::{Aabb, Collider, CollisionCache, GroundChange, Shape};
use crate::nav::bake::{Cuboid, TileJob};
use crate::nav::mesh::{BakeSettings, NavMesh};
use crate::nav::query::{MeshQuery, PathStatus};
use crate::nav::testing::path;
use crate::testing::{block, placed};
use glam::{Affine3A, Vec3};

struct Level {
    cache: CollisionCache,
    mesh: NavMesh,
    streamer: Streamer,
    agent: Vec3,
}

impl Level {
    fn new(colliders: Vec<Collider>, bounds: Option<Cuboid>) -> Self {
        let mut mesh = NavMesh::default();
        let streamer = Streamer::new(&mut mesh, 0.0, bounds);
        mesh.coverage.is_incomplete = false;
        let mut level =
            Self { cache: CollisionCache::default(), mesh, streamer, agent: Vec3::ZERO };
        level.add(colliders);
        level
    }

    fn add(&mut self, colliders: Vec<Collider>) {
        let changes = colliders.iter().filter_map(|one| GroundChange::of(one, true)).collect();
        colliders.into_iter().for_each(|collider| _ = self.cache.insert(collider));
        self.streamer.follow(&mut self.mesh, changes);
    }

    fn tick(&mut self) -> Progress {
        let demand = Demand {
            agents: &[self.agent],
            goals: &[],
            origin: Vec3::ZERO,
            is_urgent: true,
            timing: BakeTiming::Free,
            saved: None,
        };
        let job_for = |key| TileJob::new(key, BakeSettings::default(), &self.cache, [].iter());
        self.streamer.tick(&mut self.mesh, demand, [].into_iter(), job_for)
    }

    fn finish(&mut self) {
        while self.tick().finished.len() + self.streamer.pending_count() > 0 {
            std::thread::yield_now();
        }
    }

    fn has_mesh(&self, at: [f32; 3]) -> bool {
        self.mesh.locate(at.into(), 0.01, 0.1, 0.1).is_some()
    }
}

fn floor(half: f32) -> Collider {
    block([-half, -1.0, -half], [half, 0.0, half])
}

#[test]
fn a_vast_floor_is_baked_outward_from_the_agent_wherever_it_goes() {
    let mut level = Level::new(vec![floor(1024.0)], None);
    level.agent = Vec3::new(300.0, 0.0, -200.0);
    assert!(MeshQuery::new(&level.mesh).awaits_ground(Vec3::ZERO));
    let own = level.mesh.settings.tile_at(level.agent);
    let first = level.tick().finished;
    assert!(first.len() > 500 && first.is_sorted_by_key(|key| key.distance_squared(own)));
    assert!(!MeshQuery::new(&level.mesh).awaits_ground(level.agent));

    level.agent = Vec3::new(-900.0, 0.0, 900.0);
    assert!(MeshQuery::new(&level.mesh).awaits_ground(level.agent));
    level.tick();
    assert!(!MeshQuery::new(&level.mesh).awaits_ground(level.agent));
}

#[test]
fn a_goal_is_not_unreachable_until_its_tiles_have_come() {
    let mut level =
        Level::new(vec![floor(600.0), block([500.0, 0.0, 0.0], [510.0, 9.0, 9.0])], None);
    let verdicts = |level: &Level| {
        [[520.0, 0.0, 0.0], [505.0, 9.0, 5.0], [700.0, 0.0, 0.0]]
            .map(|goal| path(&level.mesh, [0.0; 3], goal).status)
    };
    level.tick();
    assert_eq!(verdicts(&level), [PathStatus::Partial; 3]);
    level.finish();
    assert_eq!(
        verdicts(&level),
        [PathStatus::Complete, PathStatus::Unreachable, PathStatus::Unreachable]
    );

    level.add(vec![block([590.0, -1.0, -3.0], [604.0, 0.0, 3.0])]);
    let status = |level: &Level| path(&level.mesh, [0.0; 3], [603.4, 0.0, 0.0]).status;
    assert_eq!(status(&level), PathStatus::Partial);
    level.finish();
    assert_eq!(status(&level), PathStatus::Complete);
}

#[test]
fn a_goal_does_not_snap_to_the_mesh_beside_its_own_missing_tile() {
    let mut level = Level::new(vec![block([0.0, -1.0, 0.0], [14.9, 0.0, 14.9])], None);
    level.finish();
    level.add(vec![
        block([16.0, -1.0, 0.0], [30.0, 0.0, 14.9]),
        block([14.0, -1.0, 0.0], [16.0, 0.0, 14.9]),
    ]);
    let way = |level: &Level| path(&level.mesh, [5.0, 0.0, 5.0], [16.5, 0.0, 5.0]);
    assert_eq!(way(&level).status, PathStatus::Partial);
    level.finish();
    assert_eq!((way(&level).status, way(&level).points[1].x), (PathStatus::Complete, 16.5));
}

#[test]
fn a_restless_tile_starves_no_other() {
    let mut level = Level::new(vec![floor(400.0), block([2.0, 0.0, 2.0], [4.0, 1.0, 4.0])], None);
    while level.mesh.coverage.has_tiles_to_come() {
        level.streamer.repaint(&mut level.mesh, &Aabb::new(Vec3::NEG_ONE, Vec3::ONE));
        level.tick();
    }
    assert_eq!(MeshQuery::new(&level.mesh).tile_count(), 50 * 50);
}

#[test]
fn bodies_parked_far_away_leave_an_endless_or_oversized_floor_its_mesh() {
    let endless = placed(Shape::Boundary { normal: Vec3::Y, distance: 0.0 }, Affine3A::IDENTITY);
    for (ground, is_overfull) in [(endless, false), (floor(20_000.0), true)] {
        let crates = [-9000.0, 200.0].map(|x| block([x, 0.0, x], [x + 1.0, 1.0, x + 1.0]));
        let mut level = Level::new(crates.into_iter().chain([ground]).collect(), None);
        level.finish();
        let places = [-9040.0, -4000.0, -40.0, 100.0, 240.0, 300.0];
        assert_eq!(
            places.map(|x| level.has_mesh([x, 0.0, x])),
            [true, false, true, true, true, false]
        );
        assert_eq!(level.streamer.is_overfull, is_overfull);
    }
}

#[test]
fn bounds_make_an_oversized_floor_fit_and_can_be_moved() {
    let around = |x: f32| {
        Cuboid::new(
            Affine3A::from_translation(Vec3::X * x) * Affine3A::from_scale(Vec3::splat(20.0)),
        )
    };
    let mut level = Level::new(vec![floor(20_000.0)], around(0.0));
    let covered =
        |level: &Level| [-21.0, -19.0, 19.0, 21.0, 90.0].map(|x| level.has_mesh([x, 0.0, 0.0]));
    level.finish();
    assert_eq!(
        (covered(&level), level.streamer.is_overfull),
        ([false, true, true, false, false], false)
    );
    assert_eq!(level.streamer.set_bounds(&mut level.mesh, around(100.0)).len(), 16);
    level.add(vec![floor(20_000.0)]);
    level.finish();
    assert_eq!(covered(&level), [false, false, false, false, true]);
}
