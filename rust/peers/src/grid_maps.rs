//! Game maps in the format of the Moving AI benchmarks, and a winding map of the benchmark's own. A cell is a metre.

use crate::level::bake_with;
use prowl_core::base::NodeId;
use prowl_core::collision::{Collider, Cover, Flat, Owner, Shape};
use prowl_core::glam::{Affine3A, Vec2, Vec3};
use prowl_core::nav::mesh::{BakeSettings, Plane};
use prowl_core::nav::world::{ManualGround, NavMap};
use std::path::Path;

pub struct GridMap {
    pub name: String,
    /// Whether each cell is open, row by row.
    rows: Vec<Vec<bool>>,
    pub trips: Vec<[Vec3; 2]>,
}

fn middle_of(x: f32, y: f32) -> Vec3 {
    Vec3::new(x + 0.5, 0.0, y + 0.5)
}

impl GridMap {
    /// Reads a `.map` file, and `count` trips of all lengths from the `.scen` file beside it.
    pub fn read(path: &Path, count: usize) -> std::io::Result<Self> {
        let cells = std::fs::read_to_string(path)?;
        let rows = cells
            .lines()
            .skip(4)
            .map(|row| row.chars().map(|cell| ".G".contains(cell)).collect())
            .collect();
        let scenarios = std::fs::read_to_string(path.with_extension("map.scen"))?;
        let trip =
            |line: &str| match Vec::from_iter(line.split_whitespace().skip(4).flat_map(str::parse))
                [..]
            {
                [x, y, to_x, to_y, _] => Some([middle_of(x, y), middle_of(to_x, to_y)]),
                _ => None,
            };
        let all = Vec::from_iter(scenarios.lines().filter_map(trip));
        let trips = all.iter().copied().step_by(all.len().div_ceil(count).max(1)).collect();
        Ok(Self { name: path.file_stem().unwrap_or_default().display().to_string(), rows, trips })
    }

    /// Caves that a random walker has dug.
    pub fn caves(rng: &mut fastrand::Rng, side: usize, count: usize) -> Self {
        let mut rows = vec![vec![false; side]; side];
        let mut dug = Vec::new();
        let mut place = Vec2::splat(side as f32 / 2.0);
        let mut heading = 0.0;
        for _ in 0..side * side / 12 {
            heading += rng.f32() * 1.6 - 0.8;
            place = (place + Vec2::from_angle(heading))
                .clamp(Vec2::splat(4.0), Vec2::splat(side as f32 - 5.0));
            let [x, y] = place.to_array().map(|part| part as usize);
            rows[y - 1..=y + 1].iter_mut().for_each(|row| row[x - 1..=x + 1].fill(true));
            dug.push(middle_of(x as f32, y as f32));
        }
        let trips = (0..count).map(|_| [(); 2].map(|()| dug[rng.usize(..dug.len())])).collect();
        Self { name: "caves".to_owned(), rows, trips }
    }

    /// Bakes the map as `PursuitMap2D` does for tiles of 32 px.
    pub fn bake(&self) -> NavMap {
        let width = self.rows[0].len() as f32;
        let depth = self.rows.len() as f32;
        let mut walls = vec![
            [-2.0, -2.0, width + 2.0, 0.0],
            [-2.0, depth, width + 2.0, depth + 2.0],
            [-2.0, 0.0, 0.0, depth],
            [width, 0.0, width + 2.0, depth],
        ];
        for (row, y) in self.rows.iter().zip(0u16..) {
            let mut x = 0.0;
            for run in row.chunk_by(PartialEq::eq) {
                walls.extend((!run[0]).then_some([
                    x,
                    y.into(),
                    x + run.len() as f32,
                    (y + 1).into(),
                ]));
                x += run.len() as f32;
            }
        }
        let owner = Owner::ground(NodeId(1), 1);
        let collider = |[left, top, right, bottom]: [f32; 4]| {
            let ring = [[left, top], [right, top], [right, bottom], [left, bottom]].map(Vec2::from);
            let shape = Shape::Flat(Flat::new(Cover::Wall, [ring.into()])?);
            Collider::of_body(&owner, Affine3A::IDENTITY, &[(shape.into(), Affine3A::IDENTITY)])
                .next()
        };
        let settings = BakeSettings::flat(
            0.375,
            BakeSettings::default().tile_size,
            u32::MAX,
            Plane::default(),
        );
        bake_with(
            &mut ManualGround::from_iter(walls.into_iter().filter_map(collider)),
            settings,
            None,
        )
    }
}
