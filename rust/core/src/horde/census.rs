//! Counts where members stand and where they queue, for the flow field to lead the others round.

use super::state::Horde;
use crate::base::tuning;
use crate::nav::query::Census;

tuning! {
    /// Who counts toward congestion.
    CENSUS: CensusSettings {
        /// The square radii that a member takes up in a crowd.
        footprint: f32 = 4.4,
        /// The share of its speed under which a member counts as queueing.
        queueing_speed: f32 = 0.6,
    }
}

impl Horde {
    pub(super) fn count_into(&self, census: &mut Census) {
        let footprint = CENSUS.footprint * self.settings.radius.powi(2);
        census.population += self.count();
        for member in self.roster.members.iter().filter(|member| member.is_on_foot()) {
            let rests = member.is_at_rest() || member.is_frozen();
            let queues = member.crowding > 0.0
                && member.speed < CENSUS.queueing_speed * self.settings.speed_of(member);
            census.resting += usize::from(rests);
            if rests || queues {
                census.take_up(member.polygon, footprint);
            }
        }
    }
}
