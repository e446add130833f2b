//! Races Prowl's paths against those of Detour, landmass and polyanya on the same meshes, its horde and its crowd
//! against Detour's crowd, and its flight paths against A* over voxels.
//!
//! The argument is a JSON file to write. `PROWL_MAPS` may name a folder of Moving AI maps, and `PROWL_FILTER` picks one
//! of the parts `rocks`, `maps`, `crowds` and `flight`.

mod contenders;
mod crowds;
mod grid_maps;
mod level;
mod paths;
mod voxel_maps;

use grid_maps::GridMap;
use std::path::PathBuf;
use voxel_maps::VoxelMap;

/// The files in the folder `PROWL_MAPS` that have an extension, in the order of their names.
fn map_files(extension: &str) -> std::io::Result<Vec<PathBuf>> {
    let Some(folder) = std::env::var_os("PROWL_MAPS") else { return Ok(Vec::new()) };
    let mut files = std::fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    Ok(files)
}

fn main() -> std::io::Result<()> {
    let filter = std::env::var("PROWL_FILTER").unwrap_or_default();
    let wants = |part: &str| filter.is_empty() || filter == part;
    let mut rows = Vec::new();
    paths::print_heading();
    if wants("rocks") {
        rows.extend(paths::among_rocks());
    }
    if wants("maps") {
        for file in map_files("map")? {
            rows.extend(paths::on_grid_map(&GridMap::read(&file, paths::TRIPS)?));
        }
        let caves = GridMap::caves(&mut fastrand::Rng::with_seed(1), 400, paths::TRIPS);
        rows.extend(paths::on_grid_map(&caves));
    }
    if wants("crowds") {
        rows.extend(crowds::compare());
    }
    if wants("flight") {
        for file in map_files("3dmap")? {
            rows.push(voxel_maps::race(&VoxelMap::read(&file)?));
        }
        rows.push(voxel_maps::race(&VoxelMap::hulks(&mut fastrand::Rng::with_seed(1))));
    }
    std::env::args()
        .nth(1)
        .map_or(Ok(()), |file| std::fs::write(file, serde_json::to_string_pretty(&rows)?))
}
