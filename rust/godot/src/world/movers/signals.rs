//! The signals of one tick's movers, which wait until everything has moved.

use super::flanker::step_flankers;
use super::mover::Drives;
use crate::class::Row;
use crate::scene::{ThreeD, TwoD};
use crate::world::World;
use godot::prelude::*;

#[derive(Default)]
pub(super) struct Signals(Vec<Box<dyn FnOnce()>>);

impl Signals {
    pub fn push(&mut self, emit: impl FnOnce() + 'static) {
        self.0.push(Box::new(emit));
    }

    /// It is dropped if an earlier handler gives the mover another goal.
    pub fn arrival<B: Drives>(&mut self, row: &Row<B>, signal: &'static StringName) {
        let (node, serial) = (row.node.clone(), row.state.mover().goal_serial);
        self.push(move || {
            if node.get().mover().goal_serial == serial {
                node.emit(signal, &[]);
            }
        });
    }
}

impl World {
    pub fn step_movers(&self, delta: f64) {
        let mut signals = Signals::default();
        step_flankers::<ThreeD>(delta, &mut signals);
        step_flankers::<TwoD>(delta, &mut signals);
        self.step_agents(delta as f32, &mut signals);
        signals.0.into_iter().for_each(|emit| emit());
    }
}
