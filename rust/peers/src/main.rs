//! Races Prowl's paths against those of Detour, landmass and polyanya on the same meshes, and its horde and its crowd
//! against Detour's crowd.
//!
//! The argument is a JSON file to write. `PROWL_MAPS` may name a folder of Moving AI maps, and `PROWL_FILTER` picks one
//! of the parts `rocks`, `maps` and `crowds`.

mod contenders;
mod crowds;
mod grid_maps;
mod level;
mod paths;

use grid_maps::GridMap;

fn grid_maps() -> std::io::Result<Vec<GridMap>> {
    let mut maps = vec![GridMap::caves(&mut fastrand::Rng::with_seed(1), 400, paths::TRIPS)];
    let Some(folder) = std::env::var_os("PROWL_MAPS") else { return Ok(maps) };
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "map") {
            maps.push(GridMap::read(&path, paths::TRIPS)?);
        }
    }
    maps.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(maps)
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
        rows.extend(grid_maps()?.iter().flat_map(paths::on_grid_map));
    }
    if wants("crowds") {
        rows.extend(crowds::compare());
    }
    std::env::args()
        .nth(1)
        .map_or(Ok(()), |file| std::fs::write(file, serde_json::to_string_pretty(&rows)?))
}
