use super::corridor::stretches;
use super::navmesh::NONE;
use super::path::{Journey, Request};
use super::search::{Outcome, Query};
use super::*;
use crate::NodeId;
use crate::mirror::{Collider, Mesh, Mirror, Shape};
use crate::motion::on_plane;
use crate::rays::{Capsule, Filter};
use crate::testing::{block, placed, seeded};
use glam::{Affine3A, Quat};
use proptest::prelude::*;

pub(super) fn bake(
    settings: BakeSettings,
    colliders: Vec<Collider>,
    volumes: &[Volume],
) -> (NavMesh, Mirror) {
    let (mut mesh, mirror) = (NavMesh::default(), Mirror::from_iter(colliders));
    mesh.reset(settings);
    for key in settings.tiles_around(Vec3::ZERO, 15.0).keys() {
        let tile = TileJob::new(key, settings, &mirror, volumes.iter()).bake();
        assert_eq!(tile.problem, None);
        mesh.install(tile);
    }
    (mesh, mirror)
}

pub(super) fn small_tiles() -> BakeSettings {
    BakeSettings { tile_size: 8.0, ..BakeSettings::default() }
}

pub(super) fn floor() -> Collider {
    block([-15.0, -1.0, -15.0], [15.0, 0.0, 15.0])
}

pub(super) fn plain(mesh: &NavMesh) -> Costs {
    mesh.costs(ALL_LINKS, |terrain| (terrain.travel, terrain.entry))
}

pub(super) fn path(mesh: &NavMesh, from: [f32; 3], to: [f32; 3]) -> Path {
    Planner::default().find_path(mesh, &plain(mesh), from.into(), to.into())
}

/// That of an agent with the default settings, which does not explore.
pub(super) fn wish(feet: Vec3, goal: Vec3) -> Wish {
    Wish {
        feet,
        goal,
        speed: 3.5,
        snap_distance: 3.0,
        max_nodes: 500,
        stuck_time: 2.0,
        max_explore_distance: 0.0,
        side: 0.0,
    }
}

fn volume(center: Vec3, half_size: f32, kind: &str, travel: f32, entry: f32) -> Volume {
    let transform =
        Affine3A::from_scale_rotation_translation(Vec3::splat(half_size), Quat::IDENTITY, center);
    Volume { transform, terrain: Terrain { kind: kind.into(), travel, entry }, priority: 0 }
}

fn place() -> impl Strategy<Value = Vec3> {
    (-14.0f32..14.0, -14.0f32..14.0).prop_map(|(x, z)| Vec3::new(x, 0.0, z))
}

/// Walls at any angle, some low enough to climb.
fn level() -> impl Strategy<Value = Vec<(Vec3, f32, f32, f32)>> {
    prop::collection::vec((place(), 0.0f32..3.0, 0.5f32..6.0, 0.6f32..3.0), 5..25)
}

fn colliders(walls: &[(Vec3, f32, f32, f32)]) -> Vec<Collider> {
    let wall = |&(at, angle, length, height): &(Vec3, f32, f32, f32)| {
        placed(
            Shape::Box { half_size: Vec3::new(length, height, 1.0) },
            Affine3A::from_rotation_translation(Quat::from_rotation_y(angle), at),
        )
    };
    walls.iter().map(wall).chain([floor()]).collect()
}

/// Relaxes every gate until nothing improves.
fn brute_force_cost(query: &Query) -> f32 {
    let mesh = query.mesh;
    let mut costs = vec![f32::INFINITY; mesh.gates.capacity()];
    let mut best = f32::INFINITY;
    let mut pending =
        std::collections::VecDeque::from([(query.start.polygon, query.start.point, 0.0)]);
    while let Some((id, point, cost)) = pending.pop_front() {
        if id == query.goal.polygon {
            best = best.min(cost + query.last_stretch(point));
        }
        for exit in &mesh.polygon(id).exits {
            let cost = cost + query.cost_through(mesh.polygon(id).terrain, point, exit);
            if cost < costs[exit.gate as usize] {
                costs[exit.gate as usize] = cost;
                pending.push_back((mesh.gate(exit.gate).to, query.arrival(exit), cost));
            }
        }
    }
    best
}

#[test]
fn open_ground_is_one_straight_line_across_seams() {
    let (mesh, _) = bake(small_tiles(), vec![floor()], &[]);
    for (from, to) in [
        ([-13.0, 0.0, -12.0], [13.0, 0.0, 5.0]),
        ([-10.0, 0.0, -10.0], [10.0, 0.0, 10.0]),
        ([0.0, 0.0, -9.0], [0.0, 0.0, 9.0]),
    ] {
        let path = path(&mesh, from, to);
        assert_eq!((path.points.len(), path.status), (2, Status::Complete), "{path:?}");
        assert!(
            (path.cost - Vec3::from(from).distance(to.into())).abs() < 1e-3
                && path.points[0].y.abs() < 0.05,
            "{path:?}"
        );
    }
}

#[test]
fn an_entry_is_paid_once_and_not_for_starting_inside() {
    let fields = [-3.0, 3.0].map(|x| volume(Vec3::X * x, 3.1, "rocks", 1.0, 50.0));
    let (mesh, _) = bake(small_tiles(), vec![floor()], &fields);
    assert!((path(&mesh, [-10.0, 0.0, 1.0], [5.0, 0.0, 1.0]).cost - 65.0).abs() < 0.01);
    assert!((path(&mesh, [-5.0, 0.0, 1.0], [10.0, 0.0, 1.0]).cost - 15.0).abs() < 0.01);
    let around = path(&mesh, [-10.0, 0.0, 1.0], [10.0, 0.0, 1.0]);
    assert!(around.cost == around.length || (around.cost - around.length).abs() < 0.01);
    assert!((21.0..21.5).contains(&around.length), "{around:?}");
}

#[test]
fn nothing_forms_inside_a_box_or_a_closed_mesh() {
    let mut faces = Vec::new();
    let cube = block([3.0, -0.5, -3.0], [9.0, 4.0, 3.0]);
    cube.for_each_triangle(&cube.bounds().unwrap(), |face| faces.push(face));
    let closed = placed(Shape::Mesh(Mesh::new(faces, false).unwrap()), Affine3A::IDENTITY);
    let (mesh, _) = bake(
        small_tiles(),
        vec![floor(), block([-9.0, -0.5, -3.0], [-3.0, 4.0, 3.0]), closed],
        &[],
    );
    for x in [-6.0, 6.0] {
        assert_eq!(mesh.locate(Vec3::X * x, 2.0, 1.0, 1.0), None);
        assert!(mesh.locate(Vec3::new(x, 4.0, 0.0), 0.1, 0.1, 0.1).is_some());
    }
}

#[test]
fn an_unreachable_goal_leads_to_the_nearest_point_without_a_flood() {
    let (mesh, _) =
        bake(small_tiles(), vec![floor(), block([4.0, 0.0, -2.0], [8.0, 1.0, 9.0])], &[]);
    let path = path(&mesh, [-10.0, 0.0, 3.0], [5.0, 1.0, 3.0]);
    assert_eq!((path.status, path.visited_nodes), (Status::Unreachable, 0));
    assert!(path.points[1].distance(Vec3::new(3.5, 0.0, 3.0)) < 0.2, "{path:?}");
}

#[test]
fn a_ladder_is_a_bridge_below_45_degrees() {
    let at = |degrees: f32| {
        Ladder {
            foot: Vec3::ZERO,
            tip: Quat::from_rotation_z(degrees.to_radians()) * Vec3::X * 5.0,
        }
        .is_bridge()
    };
    assert_eq!(
        [0.0, 44.0, 44.98, 44.995, 45.0, 90.0, -90.0, 170.0].map(at),
        [true, true, true, false, false, false, false, true]
    );
}

#[test]
fn dropped_tiles_stay_small_and_leave_no_gate_behind() {
    let pillars =
        (0..170).map(|index| Vec3::new((index % 13) as f32, 0.0, (index / 13) as f32) * 2.3 - 14.0);
    let pillars = pillars.map(|at| block([at.x, 0.0, at.z], [at.x + 0.5, 1.0, at.z + 0.5]));
    let (mut mesh, _) = bake(BakeSettings::default(), pillars.chain([floor()]).collect(), &[]);
    mesh.baked_tiles().collect::<Vec<_>>().into_iter().for_each(|key| mesh.drop_tile(key));
    assert!(
        mesh.dropped_tile_sizes().count() == 4
            && mesh.dropped_tile_sizes().all(|size| size <= 1024)
    );
    assert_eq!((mesh.gates.len(), mesh.polygon_count()), (0, 0));
}

/// Seconds until two crowds of 50 discs, which cannot push each other, have changed sides.
fn crossing_time(spacing: f32) -> f32 {
    let (mesh, _) = bake(
        small_tiles(),
        vec![
            floor(),
            block([-15.0, 0.0, -0.5], [-2.0, 3.0, 0.5]),
            block([2.0, 0.0, -0.5], [15.0, 3.0, 0.5]),
        ],
        &[],
    );
    let (costs, mut planner, mut crowd, delta) =
        (plain(&mesh), Planner::default(), Crowd::default(), 1.0 / 60.0);
    let mut agents: Vec<_> = (0..100)
        .map(|index| {
            let feet = Vec3::new(
                ((index % 10) as f32 - 4.5) * spacing,
                0.0,
                (5.0 + (index % 50 / 10) as f32 * 1.3) * if index < 50 { 1.0 } else { -1.0 },
            );
            let mut navigator = Navigator::default();
            navigator.start_over();
            (
                crowd.walkers.insert(Walker { feet, priority: Some(1.0), ..Walker::default() }),
                navigator,
                Vec3::new(feet.x * 1.5, 0.0, -13.0 * feet.z.signum()),
            )
        })
        .collect();
    let ticks = (0..5400).take_while(|_| {
        crowd.index();
        agents.retain_mut(|(slot, navigator, goal)| {
            let feet = crowd.walkers[*slot].feet;
            let wish = wish(feet, *goal);
            navigator.observe(&mesh, &wish, delta, false, |_, _| false);
            navigator.replan(&mut planner, &mesh, &costs, &wish);
            let Steering::Toward { point, .. } = navigator.steer(feet, 3.5 * delta) else {
                panic!("no path")
            };
            crowd.walkers[*slot].heading = (point - feet).xz().normalize_or_zero();
            let wanted = crowd.walkers[*slot].heading * 3.5;
            let velocity = crowd.avoid(*slot, wanted, [0.4, 1.8], delta);
            let velocity = if velocity == wanted {
                velocity
            } else {
                mesh.slide(navigator.spot().unwrap(), velocity)
            };
            let mut next = feet + on_plane(velocity) * delta;
            for (_, other) in crowd.walkers.iter().filter(|(other, _)| other != slot) {
                next = other.feet
                    + (next - other.feet).clamp_length_min(0.8f32.min(feet.distance(other.feet)));
            }
            (crowd.walkers[*slot].feet, crowd.walkers[*slot].velocity) = (next, velocity);
            next.distance(*goal) > 2.0 || crowd.walkers.try_remove(*slot).is_none()
        });
        !agents.is_empty()
    });
    ticks.count() as f32 * delta
}

#[test]
fn crowds_form_lanes_through_a_gap() {
    let times = [1.1, 1.5, 2.0].map(crossing_time);
    assert!(times.iter().all(|&time| time < 45.0), "{times:?}");
}

#[test]
fn a_door_is_open_at_any_angle_if_the_agent_fits() {
    let passed = |width: f32| {
        let cases = (0..150).filter(|&case| {
            let placement = Affine3A::from_rotation_translation(
                Quat::from_rotation_y(case as f32 * 0.37),
                // Every third is where four tiles meet.
                Vec3::new(case as f32 * 0.013 - 1.0, 0.0, case as f32 * 0.007)
                    * (case % 3).min(1) as f32,
            );
            let part = |half_size: Vec3, at: Vec3| {
                placed(Shape::Box { half_size }, placement * Affine3A::from_translation(at))
            };
            let walls = [-1.0, 1.0]
                .map(|side| part(Vec3::new(1.5, 3.0, 0.2), Vec3::X * side * (1.5 + width / 2.0)));
            let (mesh, _) = bake(
                small_tiles(),
                walls.into_iter().chain([part(Vec3::new(3.0, 0.5, 3.0), Vec3::Y * -0.5)]).collect(),
                &[],
            );
            let [from, to] =
                [-2.0, 2.0].map(|z| placement.transform_point3(Vec3::new(2.0, 0.0, z)).to_array());
            path(&mesh, from, to).status == Status::Complete
        });
        cases.count()
    };
    assert_eq!([0.7, 0.95, 1.3].map(passed), [0, 150, 150]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn both_searches_cost_what_brute_force_does_and_keep_to_the_mesh(
        walls in level(),
        fields in prop::collection::vec((place(), 1.0f32..5.0, 0.3f32..4.0, 0.0f32..20.0), 0..5),
        leaps in prop::collection::vec((place(), place(), 0.0f32..3.0), 0..6),
        trips in prop::collection::vec((place(), place()), 25),
        allowed in 0..=ALL_LINKS,
    ) {
        let volumes: Vec<_> = fields.iter().zip(["a", "b", "a", "c", "b"]).map(|(&(at, size, travel, entry), kind)| volume(at, size, kind, travel, entry)).collect();
        let settings = BakeSettings { max_drop_height: 2.5, max_climb_height: 1.2, ..small_tiles() };
        let (mut mesh, _) = bake(settings, colliders(&walls), &volumes);
        mesh.set_links(LinkSource::Node(NodeId(9)), leaps.iter().map(|&(from, to, extra_cost)| Link { extra_cost, ..Link::new(LinkKind::Jump, from, to) }).collect());
        let costs = mesh.costs(allowed, |terrain| (if &*terrain.kind == "c" { f32::INFINITY } else { terrain.travel }, terrain.entry));
        let mut planner = Planner::default();
        for (from, to) in trips {
            let [start, goal] = [from, to].map(|point| mesh.closest(point + Vec3::Y * 2.0).unwrap());
            let query = Query { mesh: &mesh, costs: &costs, start, goal, max_nodes: usize::MAX, side: 0.0, within: &[] };
            let expected = brute_force_cost(&query);
            for mode in [SearchMode::Forward, SearchMode::Bidirectional] {
                match planner.search.run(&query, mode) {
                    Outcome::Found { cost } => prop_assert!((cost - expected).abs() <= 1e-4 * expected, "{:?}: {} for {}", mode, cost, expected),
                    _ => prop_assert_eq!(expected, f32::INFINITY),
                }
            }
            prop_assert_eq!(planner.connects(&mesh, &costs, start, goal), expected.is_finite());
            let path = planner.find_path(&mesh, &costs, start.point, goal.point);
            prop_assert!(path.cost.is_finite() && path.link_kinds.len() + 1 == path.points.len());
            for (pair, _) in path.points.windows(2).zip(&path.link_kinds).filter(|(_, kind)| **kind == LinkKind::Walk) {
                for share in 0..=20 {
                    let point = pair[0].lerp(pair[1], share as f32 / 20.0);
                    prop_assert!(mesh.locate(point, 0.02, 1.0, 1.0).is_some(), "{} of {:?} is off the mesh", point, path);
                }
            }
        }
    }

    #[test]
    fn capped_searches_get_there_in_the_end(walls in level(), from in place(), to in place(), max_nodes in 3usize..40) {
        let (mesh, _) = bake(small_tiles(), colliders(&walls), &[]);
        let (costs, mut planner, mut journey) = (plain(&mesh), Planner::default(), Journey::default());
        let mut request = Request { mesh: &mesh, costs: &costs, from, to, snap_distance: 3.0, max_nodes, side: 0.0, may_explore: true };
        let expected = planner.find_path(&mesh, &costs, from, to).status;
        let last = (0..400).map(|_| {
            let plan = planner.plan(&request, &mut journey);
            assert!(plan.visited_nodes <= max_nodes && stretches(plan.start, &plan.steps, plan.end).count() == 1);
            request.from = plan.end;
            plan.status
        }).find(|&status| status != Status::Partial);
        prop_assert_eq!(last, Some(expected));
    }

    #[test]
    fn generated_links_are_clear_and_within_their_limits(walls in level()) {
        let settings = BakeSettings { max_jump_distance: 2.5, max_drop_height: 2.0, max_climb_height: 1.5, ..small_tiles() };
        let (mesh, mirror) = bake(settings, colliders(&walls), &[]);
        for link in mesh.baked_tiles().flat_map(|key| mesh.links_from(key)) {
            let rise = link.to.y - link.from.y;
            let limits = match link.kind { // An end can be a step from the rim that the limit is measured at.
LinkKind::Drop => -2.4..0.0, LinkKind::Climb => 0.0..1.9, _ => -2.4..0.75 };
            prop_assert!(limits.contains(&rise), "{:?}", link);
            for feet in (0..).map_while(|step| link.point_at(step as f32 * 0.1)) {
                let body = Capsule { feet: feet + Vec3::Y * 0.3, radius: 0.25, height: 1.4 };
                prop_assert!(mirror.is_clear(body, Vec3::ZERO, Filter::ALL), "{:?} at {}", link, feet);
            }
        }
        prop_assert!(mesh.gates.iter().all(|(_, gate)| gate.link == NONE || gate.toll >= gate.left.distance(gate.arrival) - 1e-4));
    }
}
