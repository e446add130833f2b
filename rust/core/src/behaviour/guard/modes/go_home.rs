//! The guard walks back to its route or its post.

use super::mode::{GuardMode, Mode, Namer, Transition};
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::tick::{GuardScene, GuardTick};

#[derive(Clone, Debug)]
pub(crate) struct GoHome;

impl GuardMode for GoHome {
    fn mode(&self) -> Mode {
        Mode::GoHome
    }

    fn enter(&self, shared: &mut SharedState) {
        shared.route.is_away = true;
        shared.stimulus.take_if(|stimulus| !stimulus.is_new);
    }

    fn update(
        &mut self,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        let home = match shared.route.current(tick.scene) {
            Some((_, waypoint)) => Some((waypoint.place, tick.senses.loose_reach())),
            // A guard that roams does so from wherever it is.
            None if tick.settings.roam_radius > 0.0 => None,
            None => tick.scene.post().map(|post| (post, tick.senses.close_reach())),
        };
        if let Some((place, within)) = home
            && shared.commands.go_to(&tick.senses, place, tick.settings.walk_speed, within)
                == MoveResult::Underway
        {
            return None;
        }
        Some(Transition::To(Mode::Patrol))
    }

    fn describe(&self, _: &SharedState, _: Namer) -> String {
        "It goes back to its route or post".to_owned()
    }
}
