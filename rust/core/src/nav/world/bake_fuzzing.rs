//! The fuzz target for saved bakes: loads any bytes as one, and uses the mesh as a game would. The fuzzer and
//! a seeded test both call it.

use crate::base::NodeId;
use crate::nav::mesh::{BakeSettings, NavMesh, SavedBake, Zone, ZoneRole, save_meshes, seal};
use crate::nav::query::{Costs, FlowField, FlowFieldGoal, MeshQuery, Planner};
use glam::{Vec2, Vec3};

/// Returns the settings of the bake that the fuzzer starts from.
pub fn settings() -> BakeSettings {
    BakeSettings {
        tile_size: 8.0,
        max_drop_height: 2.0,
        max_climb_height: 1.5,
        ..BakeSettings::default()
    }
}

/// Loads and uses a bake, and returns how many tiles were accepted. The checksum is put right and every tile
/// is taken to match, so that damage gets as far as it can.
pub fn load_and_use(bytes: &[u8]) -> usize {
    /// The bytes of a saved bake's header.
    const HEADER: usize = 16;
    drop(SavedBake::read(Box::new(bytes.to_vec())));
    let Ok(saved) = SavedBake::read(Box::new(seal(bytes.get(HEADER..).unwrap_or_default()))) else {
        return 0;
    };
    let (mut mesh, settings) = (NavMesh::default(), settings());
    mesh.reset(settings);
    let level = settings.tiles_around(Vec3::ZERO, 100.0);
    let recipes = saved.recipes().filter(|&(key, _)| level.contains(key));
    let tiles = recipes.filter_map(|(key, recipe)| saved.tile(key, &settings, || recipe).ok());
    let count = tiles.map(|tile| mesh.install(tile)).filter(|&is_new| is_new).count();
    walk(MeshQuery::new(&mesh));
    let zone = Zone::around(ZoneRole::Obstacle, &[Vec3::X], (Vec2::X, 8), 3.0, [-1.0, 3.0]);
    mesh.set_zones(NodeId(1), vec![zone]);
    while mesh.restamp().is_some() {}
    walk(MeshQuery::new(&mesh));
    drop(save_meshes([&mesh], Vec::new()));
    Vec::from_iter(mesh.baked_tiles()).into_iter().for_each(|key| mesh.drop_tile(key));
    count
}

fn walk(mesh: MeshQuery) {
    let (costs, mut planner) = (Costs::plain(mesh), Planner::default());
    let places =
        [[-6.0, 0.0, -6.0], [6.0, 0.0, 5.0], [-3.0, 1.0, 3.0], [6.0, 0.0, -6.0]].map(Vec3::from);
    for (from, to) in places.into_iter().zip(places.into_iter().cycle().skip(1)) {
        planner.find_path(mesh, &costs, from, to);
        if let Some(ground) = mesh.closest(from) {
            mesh.slide(ground, to);
            planner.flood((mesh, &costs), ground, 20.0).lattice(2.0);
        }
    }
    let goal = FlowFieldGoal { point: places[0], ground: mesh.closest(places[0]) };
    FlowField::default().update(mesh, &costs, &[Some(goal)], 10_000);
}
