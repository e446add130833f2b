//! Meshes for the tests of every part of `nav`.

use crate::collision::{Collider, CollisionCache};
use crate::nav::bake::{TileJob, Volume};
use crate::nav::mesh::{BakeSettings, NavMesh};
use crate::nav::query::{Costs, MeshQuery, Path, Planner};
use crate::testing::block;
use glam::Vec3;

pub(in crate::nav) fn bake(
    settings: BakeSettings,
    colliders: Vec<Collider>,
    volumes: &[Volume],
) -> (NavMesh, CollisionCache) {
    let (mut mesh, cache) = (NavMesh::default(), CollisionCache::from_iter(colliders));
    mesh.reset(settings);
    for key in settings.tiles_around(Vec3::ZERO, 15.0).keys() {
        let tile = TileJob::new(key, settings, &cache, volumes.iter()).bake();
        assert_eq!(tile.problem, None);
        mesh.install(tile);
    }
    (mesh, cache)
}

pub(in crate::nav) fn small_tiles() -> BakeSettings {
    BakeSettings { tile_size: 8.0, ..BakeSettings::default() }
}

pub(in crate::nav) fn floor() -> Collider {
    block([-15.0, -1.0, -15.0], [15.0, 0.0, 15.0])
}

pub(in crate::nav) fn path(mesh: &NavMesh, from: [f32; 3], to: [f32; 3]) -> Path {
    let mesh = MeshQuery::new(mesh);
    Planner::default().find_path(mesh, &Costs::plain(mesh), from.into(), to.into())
}

/// A mesh that tests outside `nav` can query.
pub(crate) struct BakedLevel {
    mesh: NavMesh,
    pub walls: CollisionCache,
}

impl BakedLevel {
    /// A floor of 30 by 30 m round the origin, with these walls on it.
    pub fn new(walls: impl IntoIterator<Item = Collider>) -> Self {
        let (mesh, walls) = bake(small_tiles(), walls.into_iter().chain([floor()]).collect(), &[]);
        Self { mesh, walls }
    }

    pub fn mesh(&self) -> MeshQuery<'_> {
        MeshQuery::new(&self.mesh)
    }
}
