//! Spreads a squad round a target, by giving each flanker a logarithmic spiral of its own.

use glam::Vec2;
use std::f32::consts::TAU;

/// The most radians that a flanker goes round its target. At half a turn, two would meet behind it.
const MAX_SWEEP: f32 = 150.0 * TAU / 360.0;

/// A lean for each flanker, given its offset from the target and its stop distance. They arrive
/// evenly spread and in the order that they stand in, so no two paths cross.
pub fn spread_flanks(flankers: &[(Vec2, f32)]) -> Vec<f32> {
    let count = flankers.len() as f32;
    let middle = flankers
        .iter()
        .map(|(offset, _)| offset.normalize_or_zero())
        .sum::<Vec2>()
        .normalize_or(Vec2::X);
    let bearing =
        |index: usize| middle.perp_dot(flankers[index].0).atan2(middle.dot(flankers[index].0));
    let mut order: Vec<usize> = (0..flankers.len()).collect();
    order.sort_by(|&a, &b| bearing(a).total_cmp(&bearing(b)));
    let spacing = (TAU / count).min(2.0 * MAX_SWEEP / (count - 1.0).max(1.0));
    let mut leans = vec![0.0; flankers.len()];
    for (rank, &index) in order.iter().enumerate() {
        let sweep = ((rank as f32 - (count - 1.0) / 2.0) * spacing - bearing(index))
            .clamp(-MAX_SWEEP, MAX_SWEEP);
        let distance = flankers[index].0.length();
        let stop = flankers[index].1;
        // A spiral sweeps its lean times this logarithm.
        leans[index] = -sweep / (distance / stop.max(distance / 100.0)).ln().max(0.5);
    }
    leans
}
