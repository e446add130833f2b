//! The limits that the manual gives for a map's settings, and how space is cut into tiles.

use super::{BakeSettings, Plane, TileKey};
use crate::base::random_testing::{Scatter, for_seeds};
use crate::collision::BoundingVolume;
use glam::Vec3;

fn changed(change: impl FnOnce(&mut BakeSettings)) -> BakeSettings {
    let mut settings = BakeSettings::default();
    change(&mut settings);
    settings
}

fn fault_after(change: impl FnOnce(&mut BakeSettings)) -> Option<&'static str> {
    changed(change).fault().map(|(property, _)| property)
}

#[test]
fn each_limit_allows_its_own_value_and_names_the_property_beyond_it() {
    let cells_along = |cells: f32| fault_after(|settings| settings.tile_size = cells * 0.15);
    assert_eq!(
        [7.0, 8.0, 512.0, 513.0].map(cells_along),
        [Some("cell_size"), None, None, Some("cell_size")]
    );
    let cells_tall = |cells: f32| fault_after(|settings| settings.agent_height = cells * 0.05);
    assert_eq!(
        [2.9, 3.1, 249.0, 251.0].map(cells_tall),
        [Some("cell_height"), None, None, Some("cell_height")]
    );
    let cells_wide = |cells: f32| fault_after(|settings| settings.agent_radius = cells * 0.15);
    assert_eq!([99.0, 101.0].map(cells_wide), [None, Some("agent_radius")]);
    let jump = |metres: f32| fault_after(|settings| settings.max_jump_distance = metres);
    assert_eq!([50.0, 50.1].map(jump), [None, Some("max_jump_distance")]);
}

#[test]
fn cells_without_a_size_are_a_fault() {
    for size in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(fault_after(|settings| settings.cell_size = size), Some("cell_size"));
        assert_eq!(fault_after(|settings| settings.cell_height = size), Some("cell_height"));
    }
}

#[test]
fn coarse_cells_are_warned_of_in_3d_only() {
    let warned = |settings: BakeSettings| {
        Vec::from_iter(settings.coarseness().into_iter().map(|(property, _)| property))
    };
    assert!(warned(BakeSettings::default()).is_empty());
    assert_eq!(warned(changed(|settings| settings.max_slope = 75.0)), ["cell_size"]);
    assert_eq!(warned(changed(|settings| settings.cell_height = 0.2)), ["cell_height"]);
    assert!(warned(BakeSettings::flat(5.0, 16.0, 1, Plane::default())).is_empty());
}

#[test]
fn a_point_is_in_its_tile_and_neighbouring_tiles_share_their_border_exactly() {
    for_seeds(300, |random| {
        let (cell_size, tile_size) = (random.between(0.05, 0.5), random.between(4.0, 25.0));
        let plane = random.bool().then(Plane::default);
        let settings = BakeSettings { cell_size, tile_size, plane, ..BakeSettings::default() };
        let point = random.place(5000.0);
        let key = settings.tile_at(point);
        let bounds = settings.tile_bounds(key);
        assert!(bounds.loosened(2e-3).contains_local_point(point));
        let [west, south, east, north] =
            [0, 1, 2, 3].map(|side| settings.tile_bounds(key.beside(side)));
        assert_eq!([west.maxs.x, east.mins.x], [bounds.mins.x, bounds.maxs.x]);
        assert_eq!([north.maxs.z, south.mins.z], [bounds.mins.z, bounds.maxs.z]);
    });
}

#[test]
fn the_tile_of_a_point_at_infinity_still_has_neighbours_and_bounds() {
    let settings = BakeSettings::default();
    for far in [Vec3::INFINITY, Vec3::NEG_INFINITY, Vec3::NAN, Vec3::splat(1e30)] {
        let keys = settings.tile_at(far).around(1).keys();
        assert!(
            keys.map(|key| settings.tile_bounds(key)).all(|bounds| bounds.mins.x < bounds.maxs.x)
        );
    }
}

#[test]
fn ranges_of_tiles_meet_and_join_as_their_lists_of_tiles_do() {
    for_seeds(200, |random| {
        let mut range =
            || TileKey { x: random.i32(-5..5), z: random.i32(-5..5) }.around(random.i32(0..4));
        let (a, b) = (range(), range());
        let shared = Vec::from_iter(a.keys().filter(|&key| b.keys().any(|other| other == key)));
        assert_eq!(
            Vec::from_iter(a.intersection(b).into_iter().flat_map(|both| both.keys())),
            shared
        );
        assert_eq!(a.intersection(b).map_or(0, |both| both.count()), shared.len() as u64);
        assert!(a.keys().chain(b.keys()).all(|key| a.union(b).contains(key)));
    });
}

#[test]
fn an_agent_of_any_size_spans_few_tiles_of_a_flat_mesh() {
    for radius in [0.4, 40.0, 3e7] {
        let settings = BakeSettings::flat(radius, 1.0, 1, Plane::default());
        assert!(settings.tiles_around(glam::Vec3::ZERO, settings.influence()).count() <= 36);
    }
}
