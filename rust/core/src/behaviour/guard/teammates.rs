//! Tells whether a teammate stands in a line of fire.

use super::tick::{GuardScene, GuardTick};
use super::tuning::RANGED;
use crate::base::NodeId;
use crate::tactics::CHEST;
use glam::Vec3;

/// The most places along a walk that are tested.
const MAX_STEPS: f32 = 24.0;

/// Someone on a guard's side, as an upright cylinder.
#[derive(Clone, Copy, Debug)]
pub struct Teammate {
    pub node: NodeId,
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
    /// The place that it is going to stand at.
    pub claim: Option<Vec3>,
    /// It fights from a distance, so others keep out from in front of it.
    pub shoots: bool,
}

impl Teammate {
    /// Whether a straight walk to a place leads into a shooter's line of fire. One out of that line does not.
    pub fn spoils_shot_on_way(&self, place: Vec3, shooter: &Self, target: Vec3, up: Vec3) -> bool {
        let blocks_at =
            |feet| Self { feet, ..*self }.blocks(shooter, target, up, RANGED.planned_girth);
        let steps = (self.feet.distance(place) / (2.0 * self.radius)).ceil().min(MAX_STEPS);
        let way =
            (0..=steps as u32).map(|step| self.feet.lerp(place, step as f32 / steps.max(1.0)));
        way.map(blocks_at).skip_while(|&blocks| blocks).any(|blocks| blocks)
    }

    /// Whether the cylinder, `girth` times as wide, is in the way of a shot from `shooter` at someone's feet.
    pub fn blocks(&self, shooter: &Self, target: Vec3, up: Vec3, girth: f32) -> bool {
        let level = |vector: Vec3| vector - up * vector.dot(up);
        let (direction, length) = level(target - shooter.feet).normalize_and_length();
        let offset = self.feet - shooter.feet;
        let along = level(offset).dot(direction);
        // In a side view teammates overlap, and one that stands in the same place is beside the line.
        let is_between = along > self.radius / 2.0 && along < length - self.radius / 2.0;
        let line_height = CHEST * shooter.height + (target - shooter.feet).dot(up) * along / length
            - offset.dot(up);
        is_between
            && level(offset).distance(direction * along) < girth * self.radius
            && (up == Vec3::ZERO || (0.0..self.height).contains(&line_height))
    }
}

/// Whether a teammate is between the guard and its target now.
pub(super) fn is_teammate_in_line(
    target: Vec3,
    girth: f32,
    tick: &GuardTick<impl GuardScene>,
) -> bool {
    let own = tick.scene.own_figure();
    let reach = own.feet.distance(target) / 2.0 + own.height.max(2.0 * own.radius);
    let mut is_blocked = false;
    tick.scene.for_each_teammate(own.feet.midpoint(target), reach, |mate| {
        is_blocked = is_blocked || mate.blocks(&own, target, tick.senses.up, girth);
    });
    is_blocked
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::flat_distance;
    use crate::base::random_testing::{Scatter, for_seeds, points_along};

    #[test]
    fn a_teammate_blocks_the_shots_that_pass_through_its_cylinder() {
        let person = |feet| Teammate {
            node: NodeId(0),
            feet,
            radius: 0.4,
            height: 1.8,
            claim: None,
            shoots: true,
        };
        for_seeds(2000, |random| {
            let target = Vec3::new(8.0, random.between(-3.0, 3.0), 0.0);
            let mate = person(Vec3::new(
                random.between(1.0, 7.0),
                random.between(-3.0, 3.0),
                random.between(-0.8, 0.8),
            ));
            let chest = Vec3::Y * CHEST * 1.8;
            let is_hit_within = |slack: f32| {
                points_along(chest, target + chest, 400).any(|point| {
                    flat_distance(point, mate.feet) < 0.4 + slack / 10.0
                        && (-slack..1.8 + slack).contains(&(point.y - mate.feet.y))
                })
            };
            let blocks = mate.blocks(&person(Vec3::ZERO), target, Vec3::Y, 1.0);
            assert!(if blocks { is_hit_within(0.2) } else { !is_hit_within(-0.2) });
        });
    }
}
