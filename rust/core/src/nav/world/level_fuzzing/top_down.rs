//! The fuzz target for a top-down level: walls, floors, painted tiles, terrains and zones.

use super::choices::Choices;
use super::figure::Figure;
use super::mesh_checks::{
    EXTENT, assert_same_ground, bake, check_zones, choose_volume, choose_zones, depth_in, measure,
    samples,
};
use crate::collision::{CollisionCache, Cover, Paint};
use crate::nav::bake::Volume;
use crate::nav::mesh::{BakeSettings, FloorSource, NavMesh, Plane};
use crate::nav::query::{Costs, MeshQuery, PathStatus, Planner};
use glam::{Vec3, Vec3Swizzles};

/// Metres by which rounding may move an outline.
const ROUNDING: f32 = 4e-3;
/// Metres of a crack between floors that the bake closes, or of a gap between walls.
const CRACK: f32 = 0.04;
/// Radii by which the mesh may keep from a corner.
const OVERSHOOT: f32 = 1.09;

#[derive(Default)]
struct Level {
    walls: Vec<Figure>,
    /// The floors' outlines. With none, the floor is everywhere.
    floors: Vec<Figure>,
    /// The painted figures with their travel costs. Like the volumes, they are listed lowest first.
    paints: Vec<(Figure, f32)>,
    volumes: Vec<Volume>,
}

impl Level {
    fn choose(choices: &mut Choices) -> Self {
        let (mut level, has_floors) = (Self::default(), choices.below(4) == 3);
        while choices.has_more() {
            match choices.below(6) {
                0 | 1 => level.volumes.push(choose_volume(choices, level.volumes.len())),
                2 => level
                    .paints
                    .push((Figure::choose(choices, EXTENT), choices.one_of(&[2.0, 4.0]))),
                3 | 4 if has_floors => level.floors.push(Figure::choose(choices, EXTENT)),
                _ => level.walls.push(Figure::choose(choices, EXTENT)),
            }
        }
        level
    }

    fn cache(&self) -> CollisionCache {
        let walls = self.walls.iter().map(|wall| (wall, Cover::Wall));
        let floors = self.floors.iter().map(|floor| (floor, Cover::Floor { growth: 0.0 }));
        let paints = self.paints.iter().zip(0..).map(|((figure, travel), rank)| {
            (figure, Cover::Paint(Paint { source: 1, rank, kind: "".into(), travel: *travel }))
        });
        let all = walls.chain(floors).chain(paints);
        all.filter_map(|(figure, cover)| figure.collider(cover, false)).collect()
    }

    /// The least and the most metres that a point can be from all walls and from the floor's rim.
    fn room_at(&self, point: Vec3) -> [f32; 2] {
        let nearest = |figures: &[Figure]| {
            figures.iter().map(|figure| figure.signed_distance(point.xz())).fold(f32::MAX, f32::min)
        };
        let (from_walls, from_floors) = (nearest(&self.walls), nearest(&self.floors));
        if self.floors.is_empty() {
            return [from_walls; 2];
        }
        // The rim of several floors together is at least as far as that of any one of them.
        [from_walls.min(-from_floors), if from_floors > CRACK { 0.0 } else { from_walls }]
    }

    /// Returns the travel cost at a point, or `None` on an outline, where either side's would be right.
    fn travel_cost_at(&self, point: Vec3) -> Option<f32> {
        let paints = self
            .paints
            .iter()
            .map(|(figure, travel)| (-figure.signed_distance(point.xz()), *travel));
        let volumes =
            self.volumes.iter().map(|volume| (depth_in(volume, point), volume.terrain.travel));
        let top = paints.chain(volumes).rfind(|&(depth, _)| depth > -ROUNDING);
        top.map_or(Some(1.0), |(depth, travel)| (depth > ROUNDING).then_some(travel))
    }
}

fn check_ground(level: &Level, mesh: &NavMesh) {
    let radius = mesh.settings.agent_radius;
    // Each polygon's middle is checked, because no random sample would hit a sliver.
    for index in mesh.polygon_numbers() {
        let middle = mesh.polygon(index).outline.center();
        let [_, most] = level.room_at(middle);
        assert!(
            most > radius - ROUNDING,
            "the polygon at {middle} has {most} of room for {radius}"
        );
    }
    for point in samples(200) {
        let [least, most] = level.room_at(point);
        let Some(ground) = mesh.locate(point, 1e-4, 1.0, 1.0) else {
            assert!(least < OVERSHOOT * radius + CRACK, "{point} has {least} of room and no mesh");
            continue;
        };
        assert!(most > radius - ROUNDING, "{point} has {most} of room and is on the mesh");
        let travel = MeshQuery::new(mesh).terrain(ground.polygon).map(|terrain| terrain.travel);
        let expected = level.travel_cost_at(point);
        assert!(
            expected.is_none() || travel == expected,
            "{point} costs {travel:?}, not {expected:?}"
        );
    }
}

/// Terrains change what a path costs, but not whether there is one.
fn check_paths(plain: &NavMesh, painted: &NavMesh) {
    let on_mesh = samples(24).filter(|&point| plain.locate(point, 0.0, 1.0, 1.0).is_some());
    for pair in Vec::from_iter(on_mesh).chunks_exact(2) {
        let [is_open, is_still_open] = [plain, painted].map(MeshQuery::new).map(|mesh| {
            let path = Planner::default().find_path(mesh, &Costs::plain(mesh), pair[0], pair[1]);
            path.status != PathStatus::Unreachable
        });
        assert_eq!(is_open, is_still_open, "from {} to {}", pair[0], pair[1]);
    }
}

/// Panics if the bake does, or if its mesh is wrong.
pub fn bake_top_down(bytes: &[u8]) {
    let choices = &mut Choices::new(bytes);
    let radius = choices.one_of(&[0.375, 0.5, 0.25, 0.1, 0.0, 1.0]);
    let (zones, level) = (choose_zones(choices), Level::choose(choices));
    let floor =
        if level.floors.is_empty() { FloorSource::Everywhere } else { FloorSource::Navigation };
    let settings = |paint| BakeSettings::flat(radius, EXTENT, 1, Plane { floor, paint });
    let cache = level.cache();
    let plain = bake(settings(None), &cache, &[]);
    let mut painted = bake(settings(Some(1)), &cache, &level.volumes);
    assert_same_ground(measure(&plain), measure(&painted), "terrains");
    check_ground(&level, &painted);
    check_paths(&plain, &painted);
    check_zones(&mut painted, &zones);
}
