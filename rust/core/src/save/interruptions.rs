//! Stores what interrupts a guard's mode: an evasion, a suppression and a detour.

use super::format;
use super::number::{Point, point, vector};
use crate::behaviour::guard::{Detour, Evasion, Suppression, Way};
use crate::tactics::{Cover, PathPoint};

impl Way {
    pub(super) fn save(&self) -> Vec<(Point, bool)> {
        self.points.iter().map(|one| (point(one.place), one.is_shelter)).collect()
    }

    pub(super) fn load(saved: &[(Point, bool)]) -> Self {
        let points =
            saved.iter().map(|&(place, is_shelter)| PathPoint { place: vector(place), is_shelter });
        Self { points: points.collect() }
    }
}

impl Evasion {
    pub(super) fn save(&self) -> format::Evasion {
        format::Evasion { way: self.way.save(), time: self.time.into() }
    }

    pub(super) fn load(saved: &format::Evasion) -> Self {
        Self { way: Way::load(&saved.way), time: saved.time.seconds() }
    }
}

impl Suppression {
    pub(super) fn save(&self) -> format::Suppression {
        format::Suppression {
            time_left: self.time_left.into(),
            cover: self.cover.map(|cover| point(cover.place)),
            low_cover: self.cover.is_some_and(|cover| cover.is_low),
        }
    }

    pub(super) fn load(saved: &format::Suppression) -> Self {
        let cover =
            saved.cover.map(|place| Cover { place: vector(place), is_low: saved.low_cover });
        Self { time_left: saved.time_left.seconds(), cover }
    }
}

impl Detour {
    pub(super) fn save(&self) -> format::Detour {
        format::Detour {
            goal: point(self.goal),
            way: self.way.save(),
            dead_end: self.is_dead_end,
            waited: self.waited.into(),
        }
    }

    pub(super) fn load(saved: &format::Detour) -> Self {
        Self {
            goal: vector(saved.goal),
            way: Way::load(&saved.way),
            is_dead_end: saved.dead_end,
            waited: saved.waited.seconds(),
            ..Self::default()
        }
    }
}
