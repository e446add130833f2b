//! Races Prowl's flight paths against A* over 26 neighbours, on maps of solid voxels.

use pathfinding::prelude::astar;
use prowl_core::base::{NodeId, View, cells_between};
use prowl_core::collision::{Collider, Owner, Shape};
use prowl_core::glam::{Affine3A, IVec3, Vec3};
use prowl_core::nav::air::{
    AirCosts, AirInput, AirPathRequest, AirQuery, AirSettings, AirWorld, Medium,
};
use prowl_core::nav::query::PathStatus;
use prowl_core::nav::world::{BakeTiming, Ground, ManualGround, NavWorld};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

/// A voxel is a metre, and a gap of one is four radii.
const RADIUS: f32 = 0.25;
/// How many of a map's trips A* is given, since it takes seconds on some. Prowl solves them all.
const RACED_TRIPS: usize = 200;
/// The lengths of a step along one, two and three axes, in thousandths.
const STEP_COSTS: [u32; 4] = [0, 1000, 1414, 1732];

pub struct VoxelMap {
    pub name: String,
    size: IVec3,
    is_solid: Vec<bool>,
    /// Each trip's ends, and the length of its shortest path over 26 neighbours if that is known.
    trips: Vec<([IVec3; 2], Option<f32>)>,
}

fn numbers(line: &str) -> Vec<f32> {
    line.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

impl VoxelMap {
    fn empty(name: String, size: IVec3) -> Self {
        Self {
            name,
            size,
            is_solid: vec![false; size.element_product() as usize],
            trips: Vec::new(),
        }
    }

    fn index_of(&self, voxel: IVec3) -> usize {
        ((voxel.z * self.size.y + voxel.y) * self.size.x + voxel.x) as usize
    }

    fn is_open(&self, voxel: IVec3) -> bool {
        (voxel.cmpge(IVec3::ZERO) & voxel.cmplt(self.size)).all()
            && !self.is_solid[self.index_of(voxel)]
    }

    fn fill(&mut self, voxel: IVec3) {
        let index = self.index_of(voxel);
        self.is_solid[index] = true;
    }

    /// Reads a Moving AI `.3dmap` and the `.3dscen` beside it.
    pub fn read(path: &Path) -> std::io::Result<Self> {
        let voxel = |numbers: &[f32]| Vec3::from_slice(numbers).as_ivec3();
        let text = std::fs::read_to_string(path)?;
        let mut voxels =
            text.lines().map(numbers).filter(|line| line.len() == 3).map(|line| voxel(&line));
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        let mut map = Self::empty(name, voxels.next().unwrap_or_default());
        voxels.for_each(|solid| map.fill(solid));
        let scenarios = std::fs::read_to_string(path.with_added_extension("3dscen"))?;
        let trips = scenarios.lines().map(numbers).filter(|line| line.len() == 8);
        map.trips = trips.map(|line| ([voxel(&line), voxel(&line[3..])], Some(line[6]))).collect();
        Ok(map)
    }

    /// Hollow balls with a hole in each, and trips between any two open voxels near them.
    pub fn hulks(rng: &mut fastrand::Rng) -> Self {
        let mut map = Self::empty("hulks".into(), IVec3::splat(160));
        let mut any = |low: i32, high: i32| IVec3::from([(); 3].map(|()| rng.i32(low..high)));
        let middles = Vec::from_iter(
            cells_between(IVec3::ZERO, IVec3::splat(2)).map(|cell| cell * 44 + any(30, 40)),
        );
        for &middle in &middles {
            let hole = (any(-9, 10).as_vec3() + 0.5).normalize() * 14.0;
            let shell = cells_between(IVec3::splat(-16), IVec3::splat(16)).filter(|offset| {
                (13.0..15.0).contains(&offset.as_vec3().length())
                    && offset.as_vec3().distance(hole) > 4.0
            });
            shell.for_each(|offset| map.fill(middle + offset));
        }
        while map.trips.len() < RACED_TRIPS {
            let ends = [(); 2].map(|()| middles[any(0, 27).x as usize] + any(-18, 19));
            if ends.iter().all(|&end| map.is_open(end)) {
                map.trips.push((ends, None));
            }
        }
        map
    }

    /// One box for each run of solid voxels along X.
    fn colliders(&self) -> ManualGround {
        let owner = Owner::ground(NodeId(1), 1);
        let mut colliders = Vec::new();
        for (row, voxels) in self.is_solid.chunks(self.size.x as usize).enumerate() {
            let mut corner = IVec3::new(0, row as i32 % self.size.y, row as i32 / self.size.y);
            for run in voxels.chunk_by(|a, b| a == b) {
                if run[0] {
                    let half_size = Vec3::new(run.len() as f32, 1.0, 1.0) / 2.0;
                    let shapes = [(Arc::new(Shape::Box { half_size }), Affine3A::IDENTITY)];
                    colliders.extend(Collider::of_body(
                        &owner,
                        Affine3A::from_translation(corner.as_vec3() + half_size),
                        &shapes,
                    ));
                }
                corner.x += run.len() as i32;
            }
        }
        ManualGround::from_iter(colliders)
    }

    /// The length of the shortest path over 26 neighbours. As in the published lengths, no step cuts a corner.
    fn a_star(&self, [from, to]: [IVec3; 2]) -> Option<f32> {
        let bit_of = |step: IVec3| 1u32 << (step + 1).dot(IVec3::new(9, 3, 1));
        let steps = Vec::from_iter(cells_between(IVec3::NEG_ONE, IVec3::ONE).map(|step| {
            let swept = cells_between(step.min(IVec3::ZERO), step.max(IVec3::ZERO))
                .map(bit_of)
                .sum::<u32>();
            (step, swept, STEP_COSTS[step.abs().element_sum() as usize])
        }));
        let successors = |&voxel: &IVec3| {
            let open: u32 = steps
                .iter()
                .filter(|step| self.is_open(voxel + step.0))
                .map(|step| bit_of(step.0))
                .sum();
            let allowed =
                steps.iter().filter(move |&&(_, swept, cost)| cost > 0 && open & swept == swept);
            allowed.map(move |&(step, _, cost)| (voxel + step, cost))
        };
        let estimate = |&voxel: &IVec3| {
            let mut gaps = (to - voxel).abs().as_uvec3().to_array();
            gaps.sort_unstable();
            STEP_COSTS[3] * gaps[0]
                + STEP_COSTS[2] * (gaps[1] - gaps[0])
                + STEP_COSTS[1] * (gaps[2] - gaps[1])
        };
        Some(astar(&from, successors, estimate, |&voxel| voxel == to)?.1 as f32 / 1000.0)
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

/// The median and the 99th percentile.
fn percentiles(mut times: Vec<f64>) -> [f64; 2] {
    times.sort_by(f64::total_cmp);
    [50, 99].map(|percent| times[(times.len() - 1) * percent / 100])
}

pub fn race(map: &VoxelMap) -> Value {
    let mut ground = map.colliders();
    let mut world = AirWorld::new(AirSettings {
        radius: RADIUS,
        medium: Medium::Air,
        view: View::Spatial,
        mask: 1,
    });
    let nav = NavWorld::default();
    let ((), mapping) = timed(|| {
        while world.is_busy(&nav) {
            world.step(
                &AirInput { timing: BakeTiming::Prompt, ..AirInput::default() },
                &nav,
                &[],
                &mut ground,
            );
        }
    });
    let query = AirQuery { map: &world.map, walls: &ground.cache(), costs: AirCosts::NONE };
    let flights = Vec::from_iter(map.trips.iter().map(|&(ends, _)| {
        let [from, to] = ends.map(|voxel| voxel.as_vec3() + 0.5);
        timed(|| {
            world.planner.find_path(
                query,
                AirPathRequest { from, to, snap_distance: 0.0, hover_height: 0.0 },
            )
        })
    }));
    let raced = Vec::from_iter((0..map.trips.len()).step_by(map.trips.len().div_ceil(RACED_TRIPS)));
    let (lengths, peer_times): (Vec<_>, Vec<_>) =
        raced.iter().map(|&trip| timed(|| map.a_star(map.trips[trip].0))).unzip();
    let listed = map.trips.iter().map(|&(_, listed)| listed).collect::<Option<Vec<f32>>>();
    let optimum: f32 =
        listed.unwrap_or_else(|| lengths.iter().flatten().copied().collect()).iter().sum();
    let [own, peer] =
        [raced.iter().map(|&trip| flights[trip].1).collect(), peer_times].map(percentiles);
    let row = json!({
        "map": map.name,
        "mapping ms": mapping.round(),
        "trips": flights.len(),
        "solved": flights.iter().filter(|(path, _)| path.status == PathStatus::Complete).count(),
        "solved by A*": format!("{} of {}", lengths.iter().flatten().count(), raced.len()),
        "length / optimum": flights.iter().map(|(path, _)| path.length).sum::<f32>() / optimum,
        "median and p99 ms": own,
        "A* median and p99 ms": peer,
        "times faster": [peer[0] / own[0], peer[1] / own[1]],
        "worst ms": flights.iter().map(|&(_, time)| time).fold(0.0, f64::max),
    });
    println!("{row:#}");
    row
}
