//! Picks a ledge's top out of a row of downward hits, as the flattest run of hits on one plane. That skips a
//! rim of any shape.

use crate::base::RayHit;
use glam::Vec3;
use std::ops::Range;

/// Two hits can lie on one plane only if the cosine between their normals is at least this, which is 5°.
const PLANE_COSINE: f32 = 0.996;
/// Metres from a plane within which a hit lies on it.
const PLANE_DISTANCE: f32 = 0.02;

/// Runs whose slopes differ by less than this many degrees are equally flat.
const SLOPE_TIE: f32 = 1.5;

/// The facets of a rough top are taken to differ from its mean by this many degrees.
const ROUGHNESS: f32 = 14.0;

#[derive(Clone, Copy)]
pub struct Probe {
    /// How far the hit is in from the wall, in metres.
    pub depth: f32,
    pub hit: RayHit,
}

pub fn slope_of(normal: Vec3) -> f32 {
    normal.y.clamp(-1.0, 1.0).acos().to_degrees()
}

pub fn mean_normal(probes: &[Probe]) -> Vec3 {
    probes.iter().map(|probe| probe.hit.normal).sum::<Vec3>().normalize_or(Vec3::Y)
}

/// The flattest run of hits on one plane, the nearest on a tie. A lone hit, which may be the crest
/// of a rim or one facet of a rock, counts only where no longer run is level enough.
pub fn flattest_run(probes: &[Probe], max_slope: f32) -> Option<Range<usize>> {
    let mut best: Option<(bool, f32, Range<usize>)> = None;
    let mut start = 0;
    while let Some(first) = probes.get(start) {
        let is_on_plane = |probe: &&Probe| {
            probe.hit.normal.dot(first.hit.normal) >= PLANE_COSINE
                && (probe.hit.position - first.hit.position).dot(first.hit.normal).abs()
                    <= PLANE_DISTANCE
        };
        let run = start..start + 1 + probes[start + 1..].iter().take_while(is_on_plane).count();
        let slope = slope_of(mean_normal(&probes[run.clone()]));
        let is_sound = run.len() > 1 && slope <= max_slope;
        let is_better = |&(sound, flattest, _): &(bool, f32, _)| {
            // On rough rock only the rim has long runs, and the top is far flatter than that.
            let lone_wins = |lone: f32, long: f32| {
                lone < long - 10.0
                    && probes.len() > 2
                    && slope_of(mean_normal(&probes[start..])) < long - 5.0
            };
            match (sound, is_sound) {
                (false, true) => slope < flattest + 10.0,
                (true, false) => lone_wins(slope, flattest),
                _ => slope < flattest - SLOPE_TIE,
            }
        };
        let end = run.end;
        if best.as_ref().is_none_or(is_better) {
            best = Some((is_sound, slope, run));
        }
        start = end;
    }
    let (_, _, mut run) = best?;
    if run.end < probes.len() {
        // The top is rough, and it begins before its flattest facet.
        let usual_slope = slope_of(mean_normal(&probes[run.start..]));
        let is_top =
            |probe: &&Probe| slope_of(probe.hit.normal) < (usual_slope + ROUGHNESS).min(max_slope);
        run.start -= probes[..run.start].iter().rev().take_while(is_top).count();
    }
    Some(run)
}
