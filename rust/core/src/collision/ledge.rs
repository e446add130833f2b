//! Ledge detection with rays and capsules: find the wall, find the top, and then check for room.

use super::ledge_top::{Probe, flattest_run, mean_normal, slope_of};
use crate::base::{Capsule, Clearance, Filter, NodeId, OFF_GRID, RayCaster, RayHit};
use glam::Vec3;
use smallvec::SmallVec;

/// The most downward rays in one row.
const MAX_PROBES: usize = 256;
/// Metres by which a height may pass its limit, for rounding.
const HEIGHT_SLACK: f32 = 1e-3;
/// Degrees by which an angle may pass its limit, for rounding.
const ANGLE_SLACK: f32 = 0.05;
/// Metres above a surface at which a capsule is placed, so that roughness does not count as an obstacle.
const SKIN: f32 = 0.04;
/// A hit that is this many metres below the one before it is past the far edge of the top.
const DROP: f32 = 0.25;
/// The radius in metres of the thin capsule that is swept to find a face with nothing under it.
const SWEEP_RADIUS: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    NoWall = 1,
    WallTilted,
    TooLow,
    TooHigh,
    TopTooSteep,
    NoRoom,
}

/// What counts as a ledge. Lengths are metres and angles are degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LedgeRules {
    pub min_height: f32,
    pub max_height: f32,
    pub reach: f32,
    pub max_wall_tilt: f32,
    pub max_top_slope: f32,
    pub probe_step: f32,
    pub max_probe_depth: f32,
    pub clearance_radius: f32,
    pub clearance_height: f32,
    pub allow_vault: bool,
}

impl Default for LedgeRules {
    fn default() -> Self {
        Self {
            min_height: 0.5,
            max_height: 2.2,
            reach: 0.8,
            max_wall_tilt: 30.0,
            max_top_slope: 30.0,
            probe_step: 0.05,
            max_probe_depth: 0.6,
            clearance_radius: 0.3,
            clearance_height: 1.8,
            allow_vault: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ledge {
    pub wall_position: Vec3,
    pub wall_normal: Vec3,
    pub top_position: Vec3,
    pub top_normal: Vec3,
    /// Where the wall's plane meets the top's height.
    pub edge_position: Vec3,
    pub height: f32,
    pub stand_position: Vec3,
    /// The level direction that points square into the wall.
    pub inward: Vec3,
    pub can_stand: bool,
    pub collider: NodeId,
}

impl LedgeRules {
    /// Looks for a ledge in front of someone's feet. `forward` is level and of unit length.
    pub fn find(
        &self,
        feet: Vec3,
        forward: Vec3,
        filter: Filter,
        world: &mut (impl RayCaster + Clearance),
    ) -> Result<Ledge, Rejection> {
        let feet = feet + forward.cross(Vec3::Y) * OFF_GRID;
        let mut search = LedgeSearch { rules: self, feet, filter, world };
        let wall = search.find_wall(forward)?;
        let top = search.find_top(&wall)?;
        search.check_room(&wall, &top)
    }

    fn is_upright(&self, normal: Vec3) -> bool {
        (90.0 - slope_of(normal)).abs() <= self.max_wall_tilt + ANGLE_SLACK
            && normal.y.abs() < 0.999
    }

    fn checks_room(&self) -> bool {
        self.clearance_radius > 0.0 && self.clearance_height > 0.0
    }
}

struct Wall {
    hit: RayHit,
    inward: Vec3,
    /// Metres from the wall to the character.
    gap: f32,
}

impl Wall {
    fn at(&self, depth: f32, y: f32) -> Vec3 {
        (self.hit.position + self.inward * depth).with_y(y)
    }

    fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.hit.position).dot(self.inward)
    }

    /// Returns the depth of the wall's plane at a height, measured inward from the hit.
    fn depth_at(&self, y: f32) -> f32 {
        (y - self.hit.position.y) * self.hit.normal.y / -self.hit.normal.dot(self.inward)
    }
}

struct Top {
    probes: SmallVec<[Probe; 16]>,
    run: std::ops::Range<usize>,
    /// The row ended at the far edge.
    falls_away: bool,
    /// The height that the rays started from.
    ray_height: f32,
}

struct LedgeSearch<'a, W> {
    rules: &'a LedgeRules,
    feet: Vec3,
    filter: Filter<'a>,
    world: &'a mut W,
}

impl<W: RayCaster + Clearance> LedgeSearch<'_, W> {
    fn cast(&mut self, from: Vec3, to: Vec3) -> Option<RayHit> {
        self.world.cast(from, to, self.filter)
    }

    fn cast_forward(&mut self, height: f32, travel: Vec3) -> Option<RayHit> {
        let from = self.feet + Vec3::Y * height;
        self.cast(from, from + travel)
    }

    fn find_wall(&mut self, forward: Vec3) -> Result<Wall, Rejection> {
        let rules = self.rules;
        let travel = forward * rules.reach;
        let height = (rules.min_height - 0.05).max(rules.min_height / 2.0).max(0.02);
        let first =
            self.cast_forward(height, travel).or_else(|| self.find_hanging_face(height, forward));
        // It tries again lower down, to find the wall under a wide rim, or a kerb that is too low.
        let hit = first.filter(|hit| rules.is_upright(hit.normal)).or_else(|| {
            let lower = [0.5, 0.1].into_iter().skip(usize::from(first.is_none()));
            lower
                .filter_map(|share| self.cast_forward(height * share, travel))
                .find(|hit| rules.is_upright(hit.normal))
        });
        let hit =
            hit.ok_or(if first.is_some() { Rejection::WallTilted } else { Rejection::NoWall })?;
        let inward = -hit.normal.with_y(0.0).normalize_or(-forward);
        Ok(Wall { hit, inward, gap: (hit.position - self.feet).dot(inward) })
    }

    /// Finds the face of something with nothing under it. A sweep tells how far off it is, and rays tell how
    /// high.
    fn find_hanging_face(&mut self, bottom: f32, forward: Vec3) -> Option<RayHit> {
        let rules = self.rules;
        let pole = Capsule {
            feet: self.feet + Vec3::Y * bottom,
            radius: SWEEP_RADIUS,
            height: rules.max_height - bottom,
        };
        let distance = self.world.sweep(pole, forward * rules.reach, self.filter)? * rules.reach;
        let inside = self.feet + forward * (distance + 2.5 * SWEEP_RADIUS);
        let low = inside + Vec3::Y * bottom;
        let high = inside + Vec3::Y * (rules.max_height + SKIN);
        let [under, over] = [self.cast(low, high), self.cast(high, low)]
            .map(|hit| hit.map(|hit| hit.position.y - self.feet.y));
        let under = under.unwrap_or(bottom);
        let over = over.unwrap_or(rules.max_height);
        let travel = forward * (distance + 10.0 * SWEEP_RADIUS);
        let faces =
            [0.5, 0.1, 0.9].map(|share| self.cast_forward(under + (over - under) * share, travel));
        faces.into_iter().flatten().min_by(|a, b| a.normal.y.abs().total_cmp(&b.normal.y.abs()))
    }

    /// Finds the top with rays that start well above the height limit, so that a top just over the limit is
    /// refused as too high. Failing that it looks from lower down, for a sill under a lintel.
    fn find_top(&mut self, wall: &Wall) -> Result<Top, Rejection> {
        let rules = self.rules;
        let limit = self.feet.y + rules.max_height;
        let outside = wall.at(-wall.gap, wall.hit.position.y);
        let ceiling = self
            .cast(outside, outside.with_y(limit + 0.5))
            .map_or(f32::INFINITY, |hit| hit.position.y - 0.01);
        let mut ray_height = (limit + 0.5).min(ceiling);
        loop {
            let found = self.probe_top(wall, ray_height);
            let opening = rules.clearance_height.max(0.5);
            ray_height = if ray_height > limit + SKIN {
                limit + SKIN
            } else if ray_height > self.feet.y + rules.min_height + opening
                && ray_height - opening < ray_height
            {
                (ray_height - opening).min(self.feet.y + 32.0 * opening)
            } else {
                return found;
            };
            if !matches!(found, Err(Rejection::TooHigh)) {
                return found;
            }
        }
    }

    fn probe_top(&mut self, wall: &Wall, ray_height: f32) -> Result<Top, Rejection> {
        let rules = self.rules;
        let furthest = wall.depth_at(ray_height).max(0.0) + rules.max_probe_depth;
        // A ray that started inside the wall would see nothing of it.
        let barrier = self
            .cast(wall.at(-wall.gap, ray_height), wall.at(furthest, ray_height))
            .map(|hit| wall.depth_of(hit.position));
        let mut probes = SmallVec::<[Probe; 16]>::new();
        let mut falls_away = false;
        let mut end = rules.max_probe_depth;
        let first_depth = (rules.probe_step / 2.0).min(0.015);
        let mut reached_barrier = false;
        for depth in (0..MAX_PROBES).map(|index| first_depth + index as f32 * rules.probe_step) {
            reached_barrier = barrier.is_some_and(|barrier| depth > barrier - 0.005);
            if reached_barrier || depth > end.max(first_depth) {
                break;
            }
            let hit = self.cast(wall.at(depth, ray_height), wall.at(depth, self.feet.y + 0.01));
            let last_height = probes.last().map(|last| last.hit.position.y);
            match hit.filter(|hit| last_height.is_none_or(|last| hit.position.y > last - DROP)) {
                // A wall that leans back does not use up the depth.
                Some(hit) if probes.is_empty() && hit.normal.dot(wall.hit.normal) > 0.996 => {
                    end = (depth + rules.max_probe_depth).min(furthest)
                }
                Some(hit) => probes.push(Probe { depth, hit }),
                None if probes.is_empty() => {}
                None => {
                    falls_away = true;
                    break;
                }
            }
        }
        if reached_barrier
            && probes.last().is_none_or(|last| {
                last.hit.position.y > ray_height - DROP || rules.is_upright(last.hit.normal)
            })
        {
            return Err(Rejection::TooHigh);
        }
        let run = flattest_run(&probes, rules.max_top_slope).ok_or(Rejection::NoRoom)?;
        let highest =
            probes[..=run.start].iter().map(|probe| probe.hit.position.y).fold(f32::MIN, f32::max);
        // One level facet does not make a steep rock a place to stand.
        let underfoot = probes[run.start..]
            .iter()
            .take_while(|probe| probe.depth <= probes[run.start].depth + 0.3)
            .count();
        let around =
            run.start.min(probes.len().saturating_sub(4))..run.end.max(run.start + underfoot);
        let around = if falls_away || run.len() > 3 { run.clone() } else { around };
        let slope =
            slope_of(mean_normal(&probes[run.clone()])).max(slope_of(mean_normal(&probes[around])));
        if highest > self.feet.y + rules.max_height + HEIGHT_SLACK {
            Err(Rejection::TooHigh)
        } else if slope > rules.max_top_slope + ANGLE_SLACK {
            Err(Rejection::TopTooSteep)
        } else if probes[run.start].hit.position.y < self.feet.y + rules.min_height - HEIGHT_SLACK {
            Err(Rejection::TooLow)
        } else {
            Ok(Top { probes, run, falls_away, ray_height })
        }
    }

    fn check_room(&mut self, wall: &Wall, top: &Top) -> Result<Ledge, Rejection> {
        let rules = self.rules;
        let radius = self.rules.clearance_radius;
        let first = top.probes[top.run.start];
        let last = top.probes[top.probes.len() - 1];
        let top_y = first.hit.position.y;
        let top_normal = mean_normal(&top.probes[top.run.clone()]);
        let lip = self.cast(wall.at(-wall.gap, top_y - 0.02), wall.at(first.depth, top_y - 0.02));
        let edge = lip
            .map_or(first.depth, |hit| wall.depth_of(hit.position))
            .min(wall.depth_at(top_y).max(0.0));

        let can_stand = !(top.falls_away
            && rules.checks_room()
            && last.depth - edge + rules.probe_step / 2.0 < radius);
        let mut depth = (edge + radius + 0.02).max(first.depth);
        if top.falls_away {
            depth = depth.min((first.depth + last.depth) / 2.0);
        }
        let ground = self.cast(wall.at(depth, top.ray_height), wall.at(depth, top_y - DROP));
        let stand_position = ground.map_or(wall.at(depth, top_y), |hit| hit.position);
        if !(can_stand || rules.allow_vault)
            || rules.checks_room() && !self.has_room(wall, top, edge, stand_position, top_normal)
        {
            return Err(Rejection::NoRoom);
        }
        Ok(Ledge {
            wall_position: wall.hit.position,
            wall_normal: wall.hit.normal,
            top_position: first.hit.position,
            top_normal,
            edge_position: wall.at(edge, top_y),
            height: top_y - self.feet.y,
            stand_position,
            inward: wall.inward,
            can_stand,
            collider: first.hit.collider,
        })
    }

    /// Checks for room to rise in front of the edge, to cross it, and to stand.
    fn has_room(&mut self, wall: &Wall, top: &Top, edge: f32, stand: Vec3, normal: Vec3) -> bool {
        let LedgeRules { clearance_radius: radius, clearance_height: height, .. } = *self.rules;
        let depth = wall.depth_of(stand);
        let on_the_way = top
            .probes
            .iter()
            .take_while(|probe| probe.depth <= depth)
            .map(|probe| probe.hit.position.y);
        let floor =
            on_the_way.fold(stand.y, f32::max) + SKIN + radius * (1.0 / normal.y.max(0.5) - 1.0);
        let head = stand.y + height;
        let outside = edge.min(0.0) - radius - SKIN;
        let waist = (self.feet.y + height / 2.0).min(floor);
        let between = |depth: f32, bottom: f32| Capsule {
            feet: wall.at(depth, bottom),
            radius,
            height: head - bottom,
        };
        self.world.fits(between(depth, floor), self.filter)
            && self
                .world
                .fits(Capsule { radius: radius * 0.9, ..between(outside, waist) }, self.filter)
            && self
                .world
                .sweep(
                    Capsule { radius: radius * 0.9, ..between(outside, floor) },
                    wall.inward * (depth - outside),
                    self.filter,
                )
                .is_none()
    }
}
