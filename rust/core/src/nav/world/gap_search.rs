//! Finds the gap that is too tight for an agent, between its own ground and its goal's.
//!
//! A few tiles are baked for a much smaller body, the *probe*. The probe's path is followed to where it leaves
//! the agent's ground for good, and rays measure the room from there on.

use crate::base::{Filter, OFF_GRID, on_plane, tuning};
use crate::collision::CollisionCache;
use crate::nav::bake::{Cuboid, TileJob};
use crate::nav::mesh::{AgentSize, BakeSettings, NavMesh};
use crate::nav::query::{Costs, Hindrance, MeshQuery, PathStatus, Planner};
use glam::{Vec2, Vec3};
use parry3d::bounding_volume::Aabb;

tuning! {
    /// How a gap is looked for.
    GAPS: GapSettings {
        /// The probe's size as a share of the agent's. With more, a gap has to be nearly wide enough to be found.
        probe_share: f32 = 0.3,
        /// Metres: the least and the greatest radius of a 3D probe. Less makes the bake slow.
        probe_radii: [f32; 2] = [0.1, 0.25],
        /// The share of a tile that is baked round the two ends. With less, a gap round the corner is missed.
        margin: f32 = 0.75,
        /// The most tiles that are baked. The game waits for them.
        max_tiles: u64 = 16,
        /// Agent radii between two places that are measured. With more, a thin wall's gap is missed.
        spacing: f32 = 0.1,
        /// The directions in which a width is measured, over a half turn.
        directions: u32 = 24,
    }
}

/// The tiles that have been baked for a probe. They serve until the level changes.
pub(super) struct ProbeMesh {
    mesh: NavMesh,
    bounds: Option<Cuboid>,
}

impl ProbeMesh {
    pub fn new(agent: &BakeSettings, bounds: Option<Cuboid>) -> Self {
        let mut size = agent.agent_size().scaled(GAPS.probe_share);
        if agent.plane.is_none() {
            let [least, greatest] = GAPS.probe_radii;
            // The probe has to be tall enough for the agent's steps.
            size = AgentSize::new(
                size.radius.clamp(least, greatest),
                size.height.max(1.5 * agent.max_step),
            );
        }
        let mut mesh = NavMesh::default();
        mesh.reset(agent.for_size(size));
        Self { mesh, bounds }
    }

    /// The corners of the probe's path between two points that are near each other.
    fn path(&mut self, ends: [Vec3; 2], walls: &CollisionCache) -> Option<Vec<Vec3>> {
        let settings = self.mesh.settings;
        let tiles =
            settings.tiles_near(&Aabb::from_points(ends), GAPS.margin * settings.tile_side());
        if tiles.count() > GAPS.max_tiles {
            return None;
        }
        for key in tiles.keys() {
            if !self.mesh.is_baked(key) {
                self.mesh.install(
                    TileJob::new(key, settings, walls, std::iter::empty())
                        .within(self.bounds)
                        .bake(),
                );
            }
        }
        let mesh = MeshQuery::new(&self.mesh).among(Some(walls), None);
        let path = Planner::default().find_path(mesh, &Costs::plain(mesh), ends[0], ends[1]);
        (path.status == PathStatus::Complete).then_some(path.points)
    }
}

pub(super) struct GapSearch<'a> {
    /// The agent's own mesh.
    pub mesh: MeshQuery<'a>,
    pub costs: &'a Costs,
    pub planner: &'a mut Planner,
    pub walls: &'a CollisionCache,
}

impl GapSearch<'_> {
    /// The first gap on the probe's way from the agent's ground at one end to the other end.
    pub fn find(mut self, ends: [Vec3; 2], probe: &mut ProbeMesh) -> Option<Hindrance> {
        let settings = *self.mesh.settings;
        let corners = probe.path(ends, self.walls)?;
        let spacing = GAPS.spacing * settings.agent_radius;
        let along = |leg: &[Vec3]| {
            let [from, to] = [leg[0], leg[1]];
            (0..=(from.distance(to) / spacing) as u32)
                .map(move |step| from.move_towards(to, step as f32 * spacing))
        };
        let places = Vec::from_iter(corners.windows(2).flat_map(along));
        let last_reached = self.last_reached(&places)?;
        let beyond =
            &places[last_reached.saturating_sub((settings.setback() / spacing) as usize)..];

        // The mesh is baked to the cell, so it can lack a gap that is that much larger than the agent.
        let least_width = 2.0 * settings.agent_radius + settings.cell_size;
        let narrow = first_dip(beyond, least_width, |place| self.width_at(place));
        let least_height = settings.agent_size().height + settings.cell_height;
        let low = first_dip(beyond, least_height, |place| self.headroom_at(place));
        Some(match (narrow, low) {
            (_, Some((index, height))) if narrow.is_none_or(|(first, _)| index <= first + 1) => {
                Hindrance::LowGap { place: beyond[index], height }
            }
            (Some((index, width)), _) => Hindrance::NarrowGap { place: beyond[index], width },
            _ => Hindrance::TightSpot(places[last_reached]),
        })
    }

    /// The index of the last place that has ground beside it which the agent can reach from the first.
    fn last_reached(&mut self, places: &[Vec3]) -> Option<usize> {
        let start = self.mesh.locate_goal(*places.first()?, 0.0)?;
        let mut last_refused = None;
        places.iter().rposition(|&place| {
            let ground = self
                .mesh
                .locate_goal(place, 0.0)
                .filter(|ground| Some(ground.polygon) != last_refused);
            ground.is_some_and(|ground| {
                last_refused = Some(ground.polygon);
                self.planner.connects(self.mesh, self.costs, start, ground)
            })
        })
    }

    /// How far a ray gets, up to `reach`.
    fn room(&self, from: Vec3, direction: Vec3, reach: f32) -> f32 {
        let from = from + OFF_GRID;
        let hit = self.walls.cast_at_level(
            from,
            from + direction * reach,
            Filter::new(self.mesh.settings.mask, &[]),
        );
        hit.map_or(reach, |hit| hit.position.distance(from))
    }

    /// The shortest level line from wall to wall through a place, at the height of a knee or a chest.
    fn width_at(&self, place: Vec3) -> f32 {
        let BakeSettings { agent_radius, agent_height, max_step, cell_height, .. } =
            *self.mesh.settings;
        let mut least = f32::MAX;
        for height in [max_step + cell_height, agent_height / 2.0] {
            for index in 0..GAPS.directions {
                let direction = on_plane(Vec2::from_angle(
                    index as f32 * std::f32::consts::PI / GAPS.directions as f32,
                ));
                let room =
                    |direction| self.room(place + Vec3::Y * height, direction, 4.0 * agent_radius);
                least = least.min(room(direction) + room(-direction));
            }
        }
        least
    }

    fn headroom_at(&self, place: Vec3) -> f32 {
        let BakeSettings { agent_height, max_step, plane, .. } = *self.mesh.settings;
        if plane.is_some() {
            return f32::MAX;
        }
        let knee = place + Vec3::Y * max_step;
        self.room(knee, Vec3::NEG_Y, 2.0 * max_step) + self.room(knee, Vec3::Y, 2.0 * agent_height)
    }
}

/// In the first run of places where a measure is under `limit`, the index at which the run starts and the least measure.
fn first_dip(places: &[Vec3], limit: f32, measure: impl Fn(Vec3) -> f32) -> Option<(usize, f32)> {
    let measured = places.iter().map(|&place| measure(place)).enumerate();
    let run = measured.skip_while(|&(_, room)| room >= limit).take_while(|&(_, room)| room < limit);
    run.reduce(|(first, least), (_, room)| (first, least.min(room)))
}
