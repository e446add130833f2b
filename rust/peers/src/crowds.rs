//! A horde and a crowd of agents beside Detour's crowd, each on one thread, chasing a target that walks in a circle.

use crate::contenders::detour_mesh;
use crate::level::{bake, rocks, spot};
use prowl_core::agent::locomotion::crowd::{
    Crowd, CrowdInput, CrowdOutput, CrowdSettings, CrowdWorld,
};
use prowl_core::agent::movement::{Motion, MoveRequest, Shove, Spiral};
use prowl_core::base::{NodeId, on_plane};
use prowl_core::glam::{Vec2, Vec3};
use prowl_core::horde::{Horde, HordeScene, HordeTick, tick_hordes};
use prowl_core::nav::query::{Costs, MeshQuery};
use prowl_core::nav::world::{ManualGround, MapEvent, MapInput, NavMap, NavWorld};
use prowl_core::traffic::{Doors, Traffic};
use recastnavigation_rs::detour::{DtNavMeshQuery, DtQueryFilter};
use recastnavigation_rs::detour_crowd::{DtCrowd, DtCrowdAgentDebugInfo, DtCrowdAgentParams};
use std::time::Instant;

const DELTA: f32 = 1.0 / 60.0;
/// Detour's flags. Separation alone is its cheapest way to keep agents apart.
const AVOIDANCE: u8 = 2;
const SEPARATION: u8 = 4;

/// The samples of the demo's lowest and highest avoidance quality in Detour: divisions, rings and depth.
const LOW_QUALITY: [u8; 3] = [5, 2, 1];
const HIGH_QUALITY: [u8; 3] = [7, 3, 3];
const SECONDS: u32 = 6;
/// Metres that the average chaser has to gain on its target in that time.
const LEAST_GAIN: f32 = 6.0;

/// Takes the target's place, and gives the chasers' places.
type Tick<'a> = Box<dyn FnMut(Vec3) -> Vec<Vec3> + 'a>;

fn horde<'a>(mesh: MeshQuery<'a>, starts: &[Vec3]) -> Tick<'a> {
    let mut horde = Horde::default();
    let nav = NavWorld::default();
    let doors = Doors::default();
    horde.settings.max_threads = 1;
    starts.iter().for_each(|&start| _ = horde.spawn(start, Some(mesh)));
    Box::new(move |target| {
        let targets = &[Some((NodeId(2), target))];
        let scene = HordeScene {
            nav: &nav,
            doors: &doors,
            mesh,
            colliders: None,
            targets,
            is_in_bubble: false,
            profile: 0,
        };
        tick_hordes(&mut [HordeTick::new(&mut horde, scene, Costs::plain(mesh))], &[], DELTA);
        horde.members().map(|(_, place)| place).collect()
    })
}

/// The map goes on ticking, since that renews its budget for searches.
fn agents<'a>(mut ground: ManualGround, starts: &[Vec3]) -> Tick<'a> {
    let mut nav = NavWorld::default();
    let mut crowd = Crowd::default();
    let mut traffic = Traffic::default();
    let mut output = CrowdOutput::default();
    let key = nav.add_map(NavMap::default());
    while !nav.step(key, &MapInput::default(), &mut ground).contains(&MapEvent::Baked) {}
    let input = |&feet: &Vec3| CrowdInput {
        agent: crowd.add(key, feet),
        feet,
        request: None,
        facing: None,
        shove: Shove::default(),
        settings: CrowdSettings::default(),
    };
    let mut inputs = Vec::from_iter(starts.iter().map(input));
    Box::new(move |goal| {
        let approach = Spiral { lean: 0.0, stop_distance: 1.0 };
        let request = MoveRequest {
            goal_velocity: Vec3::ZERO,
            is_passing: false,
            source: NodeId(1),
            serial: 0,
            target: Some(NodeId(2)),
            goal,
            speed: 3.5,
            approach,
            has_arrived: false,
        };
        inputs.iter_mut().for_each(|input| input.request = Some(request));
        nav.step(key, &MapInput { delta: DELTA.into(), ..MapInput::default() }, &mut ground);
        traffic.begin_tick(DELTA);
        let world = CrowdWorld { nav: &mut nav, traffic: &mut traffic, walls: None };
        crowd.step(world, &inputs, |_, mesh| Costs::plain(mesh), DELTA, &mut output);
        for (input, motion) in inputs.iter_mut().zip(&output.motions) {
            if let Motion::Walk(walk) = motion {
                input.feet += walk.velocity * DELTA;
            }
        }
        inputs.iter().map(|input| input.feet).collect()
    })
}

/// Its agents get the target again each time that it has moved a metre.
fn detour<'a>(
    mesh: MeshQuery,
    starts: &[Vec3],
    params: DtCrowdAgentParams,
    [divisions, rings, depth]: [u8; 3],
) -> Tick<'a> {
    let tiles = detour_mesh(mesh);
    let mut crowd = DtCrowd::new();
    let mut last = Vec3::INFINITY;
    let count = starts.len() as i32;
    assert!(crowd.init(count, params.radius, tiles));
    let kind = params.obstacle_avoidance_type.into();
    let mut quality = crowd.get_obstacle_avoidance_params(kind).clone();
    // The binding's names for these fields lack their first letters.
    quality.el_bias = 0.5;
    quality.daptive_divs = divisions;
    quality.daptive_rings = rings;
    quality.daptive_depth = depth;
    crowd.set_obstacle_avoidance_params(kind, &quality);
    let query = DtNavMeshQuery::with_mesh(tiles, 2048).expect("a query");
    starts.iter().for_each(|start| _ = crowd.add_agent(&start.to_array(), &params));
    // SAFETY: it is numbers and a pointer that may be null, and the binding has no constructor.
    let mut debug: DtCrowdAgentDebugInfo = unsafe { std::mem::zeroed() };
    debug.idx = -1;
    Box::new(move |target| {
        if target.distance(last) > 1.0 {
            let nearest = query.find_nearest_poly_1(
                &target.into(),
                &[3.0, 0.5, 3.0],
                &DtQueryFilter::default(),
            );
            let (polygon, point) = nearest.expect("a polygon");
            (0..count).for_each(|agent| _ = crowd.request_move_target(agent, polygon, &point));
            last = target;
        }
        crowd.update(DELTA, &mut debug);
        (0..count).map(|agent| Vec3::from(*crowd.get_agent_mut(agent).npos())).collect()
    })
}

fn starts(mesh: MeshQuery, rng: &mut fastrand::Rng, side: f32, count: usize) -> Vec<Vec3> {
    let grounds = std::iter::repeat_with(|| mesh.locate(spot(rng, side), 0.0, 0.2, 0.2));
    grounds.flatten().take(count).map(|ground| ground.point).collect()
}

/// They take turns, a second at a time.
fn race(title: &str, mut contenders: [Tick; 2]) -> serde_json::Value {
    let mut sums = [0.0; 2];
    let mut gaps = [const { Vec::new() }; 2];
    for (second, index) in (0..SECONDS).flat_map(|second| [(second, 0), (second, 1)]) {
        let start = Instant::now();
        for number in second * 60..(second + 1) * 60 {
            let target = on_plane(Vec2::from_angle(number as f32 / 300.0)) * 20.0;
            let places = contenders[index](target);
            gaps[index].push(
                places.iter().map(|place| place.distance(target)).sum::<f32>()
                    / places.len() as f32,
            );
        }
        sums[index] += start.elapsed().as_secs_f64();
    }
    let gains = gaps.map(|gaps| gaps[0] - gaps[gaps.len() - 1]);
    assert!(
        gains.iter().all(|&gain| gain > LEAST_GAIN),
        "in {title}, they gained only {gains:?} m"
    );
    let [prowl, detour] = sums.map(|sum| sum * 1e3 / f64::from(SECONDS * 60));
    println!("| {title} | {prowl:.2} | {detour:.2} | {:.1} |", detour / prowl);
    serde_json::json!({ "chasers": title, "prowl_ms": prowl, "detour_ms": detour })
}

pub fn compare() -> [serde_json::Value; 3] {
    println!(
        "\n### Chasers: mean ms per tick\n\n| chasers | Prowl | Detour's crowd | ratio |\n|---|---|---|---|"
    );
    let rng = &mut fastrand::Rng::with_seed(1);
    let map = bake(&mut rocks(rng, 200.0, 1500), None);
    let members = starts(map.mesh(), rng, 200.0, 10_000);
    let apart = DtCrowdAgentParams {
        radius: 0.3,
        max_speed: 3.0,
        collision_query_range: 0.72,
        update_flags: SEPARATION,
        ..Default::default()
    };
    let hordes = race(
        "a horde of 10,000",
        [horde(map.mesh(), &members), detour(map.mesh(), &members, apart, LOW_QUALITY)],
    );

    let ground = || rocks(&mut fastrand::Rng::with_seed(2), 256.0, 3000);
    let map = bake(&mut ground(), None);
    let walkers = starts(map.mesh(), rng, 256.0 / 3.0, 1000);
    // It looks as far as Prowl's agents do.
    let avoiding = DtCrowdAgentParams {
        radius: 0.4,
        collision_query_range: 2.9,
        update_flags: AVOIDANCE,
        ..Default::default()
    };
    let [low, high] = [("low", LOW_QUALITY), ("high", HIGH_QUALITY)].map(|(name, quality)| {
        let peer = detour(map.mesh(), &walkers, avoiding.clone(), quality);
        race(
            &format!("1,000 agents, Detour's avoidance {name}"),
            [agents(ground(), &walkers), peer],
        )
    });
    [hordes, low, high]
}
