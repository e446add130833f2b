//! Levels for the tests of `nav`, and slow answers about them that use none of its searches.
//!
//! The oracle reads only the outlines of a mesh's polygons, and none of its portals or regions. It finds
//! shortest paths by Dijkstra's algorithm on the visibility graph of the polygons' corners.

use super::{Costs, MeshQuery, PlanRequest};
use crate::base::Random;
use crate::base::on_plane;
use crate::base::random_testing::Scatter;
use crate::collision::{Collider, Cover, Flat, Shape};
use crate::nav::bake::Volume;
use crate::nav::mesh::{BakeSettings, Location, NavMesh, Outline, Plane, Terrain};
use crate::nav::testing::{bake, floor, small_tiles};
use crate::testing::placed;
use glam::{Affine3A, Quat, Vec2, Vec3};

/// Metres by which a line may stray from the mesh and still count as on it.
const SLACK: f32 = 1e-3;

/// The 2D wall between two corners, which are given as X and Z.
pub fn wall(low: [f32; 2], high: [f32; 2]) -> Collider {
    turned_wall(low.into(), high.into(), Affine3A::IDENTITY)
}

fn turned_wall(low: Vec2, high: Vec2, placement: Affine3A) -> Collider {
    let ring = vec![low, low.with_x(high.x), high, high.with_x(low.x)];
    placed(Shape::Flat(Flat::new(Cover::Wall, [ring]).unwrap()), placement)
}

fn random_placement(random: &mut Random) -> Affine3A {
    let rotation = Quat::from_rotation_y(random.between(0.0, 3.2));
    Affine3A::from_rotation_translation(rotation, random.place(13.0))
}

/// 2D walls at any angle, each up to `length` long.
pub fn random_walls(random: &mut Random, count: usize, length: f32) -> Vec<Collider> {
    let mut wall = || {
        let half_size = Vec2::new(random.between(1.0, length), random.between(0.2, 1.5)) / 2.0;
        turned_wall(-half_size, half_size, random_placement(random))
    };
    (0..count).map(|_| wall()).collect()
}

/// A 3D box that stands on the floor at any angle.
pub fn random_block(random: &mut Random, height: f32) -> Collider {
    let half_size = Vec3::new(random.between(0.5, 3.0), height, random.between(0.2, 1.5));
    placed(Shape::Box { half_size }, random_placement(random))
}

/// The mesh of a 2D level of 32 by 32 m round the origin, in sixteen tiles, for a radius of 0.4 m.
pub(in crate::nav) fn flat_mesh(walls: Vec<Collider>, terrains: &[Volume]) -> NavMesh {
    bake(BakeSettings::flat(0.4, 8.0, 1, Plane::default()), walls, terrains).0
}

/// The mesh of a 3D floor with boxes of several heights on it.
pub(in crate::nav) fn random_3d_mesh(random: &mut Random) -> NavMesh {
    let blocks = [0.2, 1.0, 3.0].repeat(4).into_iter().map(|height| random_block(random, height));
    bake(small_tiles(), blocks.chain([floor()]).collect(), &[]).0
}

/// The terrain between two corners, which are given as X and Z.
pub fn terrain(low: [f32; 2], high: [f32; 2], kind: &str, travel: f32) -> Volume {
    let [low, high] = [low, high].map(|corner| on_plane(corner.into()));
    let half_size = ((high - low) / 2.0).with_y(1.0);
    Volume {
        transform: Affine3A::from_translation(low.midpoint(high)) * Affine3A::from_scale(half_size),
        terrain: Terrain { kind: kind.into(), travel, entry: 0.0 },
        priority: 0,
    }
}

/// The costs of a traveller who may not enter one kind of terrain.
pub fn forbidding(mesh: MeshQuery, kind: &str) -> Costs {
    Costs::new(mesh, crate::nav::mesh::LinkFlags::KINDS, |terrain| {
        (if &*terrain.kind == kind { f32::INFINITY } else { terrain.travel }, terrain.entry)
    })
}

pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// The location of a point that is known to be on the mesh.
#[track_caller]
pub fn ground(mesh: MeshQuery, point: Vec3) -> Location {
    mesh.locate(point, 1e-3, 0.2, 0.2).expect("ground at the point")
}

pub fn random_ground(mesh: MeshQuery, random: &mut Random) -> Location {
    loop {
        if let Some(location) = mesh.locate(random.place(14.5), 0.0, 0.1, 0.1) {
            return location;
        }
    }
}

/// A request with an agent's default snap distance, and no node cap.
pub fn request<'a>(mesh: MeshQuery<'a>, costs: &'a Costs, from: Vec3, to: Vec3) -> PlanRequest<'a> {
    PlanRequest {
        mesh,
        costs,
        from,
        to,
        snap_distance: 3.0,
        max_nodes: None,
        side: 0.0,
        may_explore: true,
    }
}

pub fn length_of(points: &[Vec3]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// Knows a mesh that is level and has no links.
pub struct Oracle {
    /// The half-planes of each polygon, each as a corner and the unit direction into the polygon.
    polygons: Vec<Vec<(Vec3, Vec3)>>,
}

/// The lengths of the shortest paths from one point.
pub struct Distances<'a> {
    oracle: &'a Oracle,
    /// The start and each corner that can be reached from it, with the length of the way there.
    reached: Vec<(Vec3, f32)>,
}

/// A sharp corner gets a half-plane of its own, because the slack would otherwise draw it out into a long spike.
fn half_planes(outline: &Outline) -> Vec<(Vec3, Vec3)> {
    let edges = Vec::from_iter(outline.edges().map(|(a, b)| (a, (b - a).normalize_or_zero())));
    let mut planes = Vec::new();
    for (&(_, before), &(corner, after)) in edges.iter().zip(edges.iter().cycle().skip(1)) {
        planes.push((corner, after.cross(Vec3::Y)));
        if before.dot(after) < 0.0 {
            planes.push((corner, (after - before).normalize()));
        }
    }
    planes
}

impl Oracle {
    pub fn new(mesh: MeshQuery) -> Self {
        Self::of_terrains(mesh, |_| true)
    }

    /// Takes only the polygons whose terrain is wanted for ground.
    pub fn of_terrains(mesh: MeshQuery, is_wanted: impl Fn(&Terrain) -> bool) -> Self {
        let polygons = mesh.baked_tiles().flat_map(|key| mesh.polygons_in(key));
        let wanted = polygons.filter(|(_, terrain)| is_wanted(terrain));
        Self { polygons: wanted.map(|(outline, _)| half_planes(outline)).collect() }
    }

    /// Whether the polygons, each grown by `slack`, cover a segment from end to end.
    pub fn covers(&self, from: Vec3, to: Vec3, slack: f32) -> bool {
        let clipped = |sides: &Vec<(Vec3, Vec3)>| {
            let (mut first, mut last) = (0.0f32, 1.0f32);
            for &(corner, inward) in sides {
                let [start, end] = [from, to].map(|point| (point - corner).dot(inward) + slack);
                match (start < 0.0, end < 0.0) {
                    (true, true) => return None,
                    (true, false) => first = first.max(start / (start - end)),
                    (false, true) => last = last.min(start / (start - end)),
                    (false, false) => {}
                }
            }
            (first <= last).then_some((first, last))
        };
        let mut spans = Vec::from_iter(self.polygons.iter().filter_map(clipped));
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        let extend = |done: f32, &(first, last): &(f32, f32)| {
            if first <= done + 1e-6 { done.max(last) } else { done }
        };
        spans.iter().fold(0.0, extend) >= 1.0
    }

    #[track_caller]
    pub fn assert_covers(&self, points: &[Vec3]) {
        for leg in points.windows(2) {
            assert!(self.covers(leg[0], leg[1], 0.01), "{leg:?} of {points:?} leaves the mesh");
        }
    }

    pub fn distances_from(&self, start: Vec3) -> Distances<'_> {
        let mut open = vec![(start, 0.0)];
        for &(corner, _) in self.polygons.iter().flatten() {
            if open.iter().all(|&(known, _)| known != corner) {
                open.push((corner, f32::INFINITY));
            }
        }
        let mut reached = Vec::new();
        while let Some(nearest) = (0..open.len()).min_by_key(|&index| open[index].1.to_bits())
            && open[nearest].1.is_finite()
        {
            let (here, length) = open.swap_remove(nearest);
            for (corner, best) in &mut open {
                let by_here = length + here.distance(*corner);
                if by_here < *best && self.covers(here, *corner, SLACK) {
                    *best = by_here;
                }
            }
            reached.push((here, length));
        }
        Distances { oracle: self, reached }
    }
}

impl Distances<'_> {
    /// The length of the shortest path to a point, or `None` if there is no path.
    pub fn to(&self, goal: Vec3) -> Option<f32> {
        let mut ways = Vec::from_iter(
            self.reached.iter().map(|&(corner, length)| (corner, length + corner.distance(goal))),
        );
        ways.sort_by(|a, b| a.1.total_cmp(&b.1));
        ways.into_iter()
            .find(|&(corner, _)| self.oracle.covers(corner, goal, SLACK))
            .map(|way| way.1)
    }
}

/// Collects how many times the best possible each of many results is.
#[derive(Default)]
pub struct Ratios(Vec<f32>);

impl Ratios {
    pub fn add(&mut self, found: f32, best: f32) {
        assert!(found >= best - 0.02, "{found} beats the best possible, {best}");
        self.0.push((found + 0.02) / (best + 0.02));
    }

    /// The median, the 95th percentile and the worst must each be within its limit.
    #[track_caller]
    pub fn assert_within(mut self, limits: [f32; 3]) {
        assert!(self.0.len() >= 50, "only {} cases", self.0.len());
        self.0.sort_by(f32::total_cmp);
        let found = [50, 95, 100].map(|percent| self.0[(self.0.len() - 1) * percent / 100]);
        assert!(found.iter().zip(limits).all(|(&ratio, limit)| ratio <= limit), "{found:?}");
    }
}
