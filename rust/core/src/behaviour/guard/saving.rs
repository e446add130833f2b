//! A mind in a saved state.

use super::mind::{Lead, Mind, Stride};
use crate::base::NodePaths;
use crate::base::saved_state::{self, Mode, Number, point, vector};
use crate::perception::Memory;

impl Mind {
    pub fn save(&self, paths: &impl NodePaths) -> saved_state::Mind {
        let lead = |Lead { memory, cause, alarm, is_new }: Lead| saved_state::Lead {
            memory: memory.save(paths),
            cause,
            alarm: alarm.into(),
            is_new,
        };
        saved_state::Mind {
            mode: self.mode,
            mode_time: self.mode_time.into(),
            stage: self.stage,
            stage_time: self.stage_time.into(),
            lead: self.lead.map(lead),
            goal: self.goal.map(point),
            bound_for: self.bound_for.map(point),
            look: self.look.map(point),
            look_left: self.look_left.into(),
            subject: self.subject.and_then(|node| paths.path_of(node)),
            stood_at: point(self.stood_at),
            stood_for: self.stood_for.into(),
            way_out: self.way_out.map(point),
            is_away: self.is_away,
            has_chased: self.has_chased,
            post_facing: self.post_facing.map(point),
            waypoint: Number(self.waypoint as f64),
            is_backward: self.is_backward,
            luck: Number(self.luck.into()),
            search: self.search.map(|id| Number(id.into())),
            search_left: self.search_left.into(),
            caution_left: self.caution_left.into(),
            pulse: self.pulse.into(),
            pulses: Number(self.pulses.into()),
        }
    }

    pub fn load(saved: &saved_state::Mind, paths: &impl NodePaths) -> Self {
        let lead = |saved: &saved_state::Lead| Lead {
            memory: Memory::load(&saved.memory, paths),
            cause: saved.cause,
            alarm: saved.alarm.0 as f32,
            is_new: saved.is_new,
        };
        let lead = saved.lead.as_ref().map(lead);
        // An attacker that has no place to go to is closing in. Its next tick sets the speed and range.
        let is_closing_in = saved.mode == Mode::Attack && saved.bound_for.is_none();
        let stride = match lead.and_then(|lead| lead.quarry()).filter(|_| is_closing_in) {
            Some(target) => Stride::After { target, speed: 0.0, within: 0.0 },
            None => Stride::Stand,
        };
        Self {
            mode: saved.mode,
            mode_time: saved.mode_time.seconds(),
            stage: saved.stage,
            stage_time: saved.stage_time.seconds(),
            lead,
            goal: saved.goal.map(vector),
            stride,
            bound_for: saved.bound_for.map(vector),
            look: saved.look.map(vector),
            look_left: saved.look_left.seconds(),
            subject: saved.subject.as_ref().and_then(|path| paths.node_at(path)),
            stood_at: vector(saved.stood_at),
            stood_for: saved.stood_for.seconds(),
            way_out: saved.way_out.map(vector),
            is_away: saved.is_away,
            has_chased: saved.has_chased,
            post_facing: saved.post_facing.map(|facing| vector(facing).normalize_or_zero()),
            waypoint: saved.waypoint.0 as u32 as usize,
            is_backward: saved.is_backward,
            luck: saved.luck.0 as u32,
            search: saved.search.map(|id| id.0 as u32),
            search_left: saved.search_left.seconds(),
            caution_left: saved.caution_left.seconds(),
            pulse: saved.pulse.seconds(),
            pulses: saved.pulses.0 as u32,
        }
    }
}
