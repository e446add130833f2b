use super::{Follower, SideBody, SideMoveRequest, Situation};
use crate::agent::movement::{AgentEvent, AgentStatus};
use crate::base::{NodeId, Random};
use crate::collision::{Collider, CollisionCache, Cover, Flat, GroundChange, Shape};
use crate::nav::query::PathStatus;
use crate::nav::side::{
    Floor, JumpParameters, METRE, QueryFilter, Rect, SideEvent, SideGoal, SideLevel, SideLink,
    SideMap,
};
use crate::testing::{placed, seeded};
use crate::traffic::Traffic;
use glam::{Affine3A, Vec2, Vec3};
use proptest::prelude::*;

const TICK: f32 = 1.0 / 60.0;

/// A rectangle, and whether it is one-way.
type Block = (Rect, bool);

fn block(x: i32, y: i32, width: i32, height: i32, is_one_way: bool) -> Block {
    let [min, max] =
        [(x, y), (x + width, y + height)].map(|(x, y)| Vec2::new(x as f32, y as f32) * 16.0);
    (Rect { min, max }, is_one_way)
}

/// A room of 1,024 by 640 px with ledges in it. Its lower left corner is clear.
fn room() -> impl Strategy<Value = Vec<Block>> {
    let ledge =
        (4..60, 3..20, 1..10, 1..5, any::<bool>()).prop_map(|(x, y, width, height, is_thin)| {
            block(x, 2 * y, width, if is_thin { 1 } else { height }, is_thin)
        });
    let walls =
        [block(-2, 40, 68, 2, false), block(-2, 0, 2, 40, false), block(64, 0, 2, 40, false)];
    prop::collection::vec(ledge, 5..25).prop_map(move |ledges| [&ledges[..], &walls].concat())
}

const START: Vec2 = Vec2::new(24.0, 640.0);

fn collider_of(&(Rect { min, max }, is_one_way): &Block) -> Collider {
    let ring = [min, min.with_x(max.x), max, max.with_x(min.x)].map(|corner| corner / METRE);
    let flat = Flat::new(Cover::Wall, [ring.to_vec()]).unwrap().one_way(is_one_way);
    placed(Shape::Flat(flat), Affine3A::IDENTITY)
}

fn level_of(cache: &CollisionCache) -> SideLevel<'_> {
    SideLevel {
        interest: Rect::between(START, START),
        ..SideLevel::plain(cache, JumpParameters::default())
    }
}

fn step(map: &mut SideMap, cache: &CollisionCache, changes: &[GroundChange]) {
    map.step(&SideLevel { changes, ..level_of(cache) });
}

fn catch_up(map: &mut SideMap, blocks: &[Block], changed: &[Block]) -> CollisionCache {
    let cache = CollisionCache::from_iter(blocks.iter().map(collider_of));
    let changes = changed.iter().filter_map(|block| GroundChange::of(&collider_of(block), true));
    step(map, &cache, &Vec::from_iter(changes));
    while map.is_baking() {
        step(map, &cache, &[]);
    }
    cache
}

/// Moves a box of 24 by 48 px in small steps, one axis at a time. The engine keeps a body 0.08 px off the floor, so the
/// box does not fit through a gap of just its own height.
fn slide(body: &mut SideBody, blocks: &[Block]) {
    let covers = |feet: Vec2, rect: Rect| {
        let shadow =
            Rect { min: rect.min - Vec2::X * 12.0, max: rect.max + Vec2::new(12.0, 48.08) };
        shadow.grown(Vec2::splat(-1e-3)).holds(feet)
    };
    body.is_on_floor = false;
    for _ in 0..16 {
        let step = body.velocity * TICK / 16.0;
        let beside = body.feet + step.with_y(0.0);
        if !blocks.iter().any(|&(rect, is_one_way)| !is_one_way && covers(beside, rect)) {
            body.feet = beside;
        }
        let next = body.feet + Vec2::Y * if step.y == 0.0 { 0.01 } else { step.y };
        let stops = |&&(rect, is_one_way): &&Block| {
            covers(next, rect) && (!is_one_way || step.y >= 0.0 && body.feet.y <= rect.min.y + 1e-3)
        };
        match blocks.iter().find(stops) {
            Some((rect, _)) if step.y >= 0.0 => {
                (body.feet.y, body.velocity.y, body.is_on_floor) = (rect.min.y, 0.0, true)
            }
            Some(_) => body.velocity.y = 0.0,
            None => (body.feet.y, body.is_on_floor) = (body.feet.y + step.y, false),
        }
    }
}

/// Where a player with legs a tenth weaker has stood, once for each height.
fn wander(blocks: &[Block], seed: u64) -> Vec<Vec2> {
    let (mut random, mut body, mut run) =
        (Random::with_seed(seed), SideBody { feet: START, ..SideBody::default() }, 180.0);
    let mut places = Vec::<Vec2>::new();
    for _ in 0..6000 {
        run *= if random.u32(..70) == 0 { -1.0 } else { 1.0 };
        let jump = if random.u32(..12) == 0 { -405.0 } else { 0.0 };
        body.velocity =
            Vec2::new(run, if body.is_on_floor { jump } else { body.velocity.y + 980.0 * TICK });
        slide(&mut body, blocks);
        if body.is_on_floor && places.iter().all(|place| place.y != body.feet.y) {
            places.push(body.feet);
        }
    }
    places
}

/// The links that it took until it arrived.
fn follow(
    map: &mut SideMap,
    (blocks, cache): (&[Block], &CollisionCache),
    point: Vec2,
) -> Option<usize> {
    let (mut follower, mut body, mut links) =
        (Follower::default(), SideBody { feet: START, ..SideBody::default() }, 0);
    let goal = SideGoal {
        point,
        velocity: Vec2::ZERO,
        spot: map.ground_of(point, 96.0, cache),
        is_airborne: false,
        ladder: None,
    };
    let request = Some(SideMoveRequest {
        id: (NodeId(1), 1),
        goal,
        stop_distance: 2.0,
        is_fixed: true,
        has_arrived: false,
        share: 1.0,
    });
    for _ in 0..3600 {
        step(map, cache, &[]);
        let query_filter = &QueryFilter::default();
        let now = Situation {
            standers: Default::default(),
            run_speed: 0.0,
            body,
            request,
            query_filter,
            speed: 200.0,
            acceleration: 0.0,
            stuck_time: 2.0,
            is_driven: true,
            crosses_links: true,
            halts_on_ladders: true,
            delta: TICK,
        };
        let motion = follower.step(map, &mut Traffic::default(), &now);
        links += follower
            .take_events()
            .filter(|event| matches!(event, AgentEvent::LinkEntered(_)))
            .count();
        if motion.gap.is_some_and(|gap| gap.x.abs() < 2.5)
            || follower.status() == AgentStatus::Unreachable
        {
            return Some(links).filter(|_| body.feet.y == point.y);
        }
        (body.feet.y, body.velocity) = (body.feet.y + motion.sink, motion.velocity);
        slide(&mut body, blocks);
    }
    None
}

/// Each floor's ends, with where its links lead, in an order that does not depend on ids.
fn account(map: &SideMap) -> Vec<String> {
    let ends = |floor: &Floor| [floor.edge.a, floor.edge.b];
    let describe = |floor: &Floor| {
        let link = |link: &SideLink| {
            format!("{:?} {:?} {}", map.floor(link.to).map(ends), link.kind(), link.cost)
        };
        let mut links = Vec::from_iter(floor.links.iter().map(link));
        links.sort();
        format!("{:?}: {links:?}", ends(floor))
    };
    let mut floors = Vec::from_iter(map.floors().map(describe));
    floors.sort();
    floors
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_follower_gets_wherever_a_weaker_player_has_stood(blocks in room(), seed in any::<u64>()) {
        let mut map = SideMap::default();
        let cache = catch_up(&mut map, &blocks, &[]);
        for place in wander(&blocks, seed) {
            prop_assert!(follow(&mut map, (&blocks, &cache), place).is_some(), "{place}");
        }
    }

    #[test]
    fn an_edited_map_is_as_one_baked_afresh(blocks in room(), count in 1..5usize) {
        let (changed, kept) = blocks.split_at(count);
        for (before, after) in [(&blocks[..], kept), (kept, &blocks[..])] {
            let (mut edited, mut fresh) = (SideMap::default(), SideMap::default());
            catch_up(&mut edited, before, &[]);
            catch_up(&mut edited, after, changed);
            catch_up(&mut fresh, after, &[]);
            prop_assert_eq!(account(&edited), account(&fresh));
        }
    }
}

#[test]
fn a_gap_is_jumped_up_to_the_length_that_the_parameters_give() {
    let longest = JumpParameters::default().jump_length() + 24.0;
    for (gap, status) in
        [(longest - 3.0, PathStatus::Complete), (longest + 3.0, PathStatus::Unreachable)]
    {
        let near = block(0, 40, 8, 2, false);
        let (mut map, far) = (SideMap::default(), (near.0.shifted(Vec2::X * (128.0 + gap)), false));
        let cache = catch_up(&mut map, &[near, far], &[]);
        let [from, to] = [START, START + Vec2::X * (160.0 + gap)]
            .map(|at| map.ground_of(at, 9.0, &cache).unwrap());
        assert_eq!(
            map.find_path(from, Some(to), to.point, &QueryFilter::default()).status,
            status,
            "{gap}"
        );
    }
}

#[test]
fn a_ledge_overhead_takes_one_jump_out_and_back() {
    let (mut map, blocks) =
        (SideMap::default(), [block(0, 40, 6, 2, false), block(0, 35, 6, 1, false)]);
    let cache = catch_up(&mut map, &blocks, &[]);
    assert_eq!(follow(&mut map, (&blocks, &cache), Vec2::new(48.0, 560.0)), Some(1));
}

/// Ledges strewn at random, about one to a square of 200 px.
fn strewn_ledges(count: i32) -> Vec<Block> {
    let (mut random, side) = (Random::with_seed(1), 10 * count.isqrt());
    let ledge = |_| {
        let (x, y) = (random.i32(0..2 * side), 2 * random.i32(0..side / 2));
        block(x, y, random.i32(2..9), 1, random.u8(..3) == 0)
    };
    (0..count).map(ledge).collect()
}

#[test]
fn no_parameters_make_a_tick_sweep_more_than_its_budget() {
    let cache = CollisionCache::from_iter(strewn_ledges(1500).iter().map(collider_of));
    let usual = JumpParameters::default();
    let is_shortened_with = |parameters: JumpParameters| {
        let (mut map, level) = (SideMap::default(), SideLevel { parameters, ..level_of(&cache) });
        let mut is_shortened = false;
        while map.work_done().1 < 10 {
            let events = map.step(&level);
            is_shortened |=
                events.iter().any(|event| matches!(event, SideEvent::FlightsShortened(_)));
            let work = map.backlog.sweep_work;
            assert!(work < 5_200_000, "{work} with {parameters:?}");
        }
        let with_links = map.floors().filter(|floor| floor.links.len() > 2).count();
        assert!(with_links >= 8, "{with_links} with {parameters:?}");
        is_shortened
    };
    assert!(!is_shortened_with(usual));
    assert!(is_shortened_with(JumpParameters { gravity: 1.0, ..usual }));
    // These keep to the budget too, whether or not their flights fit.
    is_shortened_with(JumpParameters { jump_velocity: 1e9, ..usual });
    is_shortened_with(JumpParameters { run_speed: 1e9, ..usual });
    is_shortened_with(JumpParameters { max_fall_speed: 1.0, ..usual });
}

#[test]
fn an_edit_while_a_floor_is_partly_linked_is_not_missed() {
    let (blocks, parameters) =
        (strewn_ledges(80), JumpParameters { gravity: 60.0, ..JumpParameters::default() });
    let (added, kept) = blocks.split_at(3);
    let [before, after] =
        [kept, &blocks].map(|blocks| CollisionCache::from_iter(blocks.iter().map(collider_of)));
    let changes = added.iter().filter_map(|block| GroundChange::of(&collider_of(block), true));
    let (mut edited, mut fresh) = (SideMap::default(), SideMap::default());
    while edited.work_done().1 < 20 {
        edited.step(&SideLevel { parameters, ..level_of(&before) });
    }
    assert!(edited.is_baking());
    edited.step(&SideLevel { parameters, changes: &Vec::from_iter(changes), ..level_of(&after) });
    for map in [&mut edited, &mut fresh] {
        while map.is_baking() {
            map.step(&SideLevel { parameters, ..level_of(&after) });
        }
    }
    assert_eq!(account(&edited), account(&fresh));
}

#[test]
fn an_endless_floor_is_traced_only_along_its_surface() {
    let ground = Shape::Boundary { normal: Vec3::NEG_Z, distance: -START.y / METRE };
    let cache = CollisionCache::from_iter([placed(ground, Affine3A::IDENTITY)]);
    let level =
        SideLevel { interest: Rect::between(START, Vec2::new(1e5, -1e5)), ..level_of(&cache) };
    let mut map = SideMap::default();
    while map.is_baking() {
        assert!(!map.step(&level).contains(&SideEvent::Overfull));
    }
    let [from, to] = [START, START.with_x(1e5)].map(|at| map.ground_of(at, 9.0, &cache).unwrap());
    assert_eq!(to.point.y, START.y);
    assert_ne!(
        map.find_path(from, Some(to), to.point, &QueryFilter::default()).status,
        PathStatus::Unreachable
    );
    assert!(map.work_done().0 < 4 * map.floors().count() as u64, "{:?}", map.work_done());
}
