//! Draws what a guard is thinking: where its target may be, its lead, and where it looks.

use super::guard::GuardNode;
use crate::class::Instance;
use crate::scene::drawing::{Sketch, palette};
use crate::world::{WorldDimension, world};
use prowl_core::behaviour::OccupancyMap;
use prowl_core::behaviour::guard::MoveCommand;
use prowl_core::glam::Vec3;

const LIFT: Vec3 = Vec3::new(0.0, 0.12, 0.0);

fn shade(sketch: &mut Sketch, map: &OccupancyMap) {
    for (place, odds) in map.odds().filter(|&(_, odds)| odds > 0.01) {
        let (middle, half) = (place + LIFT, 0.15 + 0.45 * odds.sqrt());
        let color = palette::NOTE.lerp(palette::ALARM, odds.into()).with_alpha(0.7);
        sketch.ribbon(middle - Vec3::X * half, middle + Vec3::X * half, half, color);
    }
}

impl GuardNode {
    /// Draws the guard's debug shapes, if they are shown. `feet` is in metres.
    pub(super) fn draw<D: WorldDimension>(&mut self, node: &Instance<Self>, feet: Vec3) {
        if !world().is_shown(self.settings.show_debug, || node.id()) {
            return self.overlay.hide();
        }
        let mut sketch = Sketch::default();
        let squads = world().squads.rows();
        let mind = &self.mind;
        let squad = self.squad_row.and_then(|key| squads.get(key));
        let blackboard = squad.map_or(&self.blackboard, |row| &row.state.squad.blackboard);
        mind.search().and_then(|id| blackboard.search(id)).inspect(|map| shade(&mut sketch, map));
        if let Some(lead) = mind.stimulus_position() {
            sketch.ring(lead + LIFT, Vec3::X * 0.5, Vec3::Z * 0.5, palette::ALARM);
        }
        if let MoveCommand::GoTo { place, .. } = mind.move_command() {
            sketch.ring(place + LIFT, Vec3::X * 0.3, Vec3::Z * 0.3, palette::GOOD);
            sketch.line(feet + LIFT, place + LIFT, palette::FAINT);
        }
        if let Some(look) = mind.look_at() {
            let direction = (look - feet).with_y(0.0).normalize_or_zero();
            sketch.arrow(feet + LIFT, feet + LIFT + direction * 2.0, palette::CALM);
        }
        self.overlay.show::<D>(node.as_node(), sketch.scaled(D::METRE));
    }
}
