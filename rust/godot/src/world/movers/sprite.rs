//! The facing of a 2D mover that shows it with a sprite.

use super::mover::Drives;
use super::signals::Signals;
use crate::class::Table;
use crate::ffi::cached_name;
use godot::prelude::*;
use prowl_core::crowd::Compass;
use prowl_core::glam::Vec2;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum TurnMode {
    #[default]
    Rotate,
    FlipX,
    None,
}

#[derive(Clone, Copy, Default)]
pub struct Sprite {
    /// Its facing, while no node is turned to show that.
    pub own: Option<Vec2>,
    /// Its facing before it first turned, and the way that it is to be shown facing.
    pub aim: Option<[Vec2; 2]>,
    pub mirror: Compass,
    pub compass: Compass,
}

impl Sprite {
    pub fn aim_at(&mut self, facing: Vec2, way: Vec2) {
        let [first, last] = self.aim.unwrap_or([facing; 2]);
        self.aim = Some([first, if way == Vec2::ZERO { last } else { way }]);
    }

    pub fn is_mirrored(&mut self, delta: f32) -> Option<bool> {
        let [first, way] = self.aim?;
        self.mirror.follow(first, way, 2, delta);
        Some(self.mirror.index(2)? == 1)
    }
}

pub(super) fn announce_facings<B: Drives>(table: &Table<B>, delta: f32, signals: &mut Signals) {
    for row in table.rows_mut().values_mut().filter(|row| row.is_running) {
        let mover = row.state.mover_mut();
        let (count, sprite) = (mover.facing_directions as u8, &mut mover.sprite);
        let aim = sprite.aim.filter(|_| count > 0);
        if let Some(index) =
            aim.and_then(|[first, way]| sprite.compass.follow(first, way, count, delta))
        {
            let node = row.node.clone();
            signals.push(move || {
                node.emit(cached_name!(c"facing_changed"), vslice![i64::from(index)])
            });
        }
    }
}
