//! The signals of one tick's movers, which wait until everything has moved.

use super::flanker::step_flankers;
use super::mover::Drives;
use super::sprite::announce_facings;
use crate::class::{Instance, Row};
use crate::scene::{ThreeD, TwoD};
use crate::world::{World, WorldDimension};
use godot::prelude::*;

#[derive(Default)]
pub(super) struct Signals(Vec<Box<dyn FnOnce()>>);

impl Signals {
    pub fn push(&mut self, emit: impl FnOnce() + 'static) {
        self.0.push(Box::new(emit));
    }

    pub fn append(&mut self, mut later: Self) {
        self.0.append(&mut later.0);
    }

    /// It is dropped if an earlier handler gives the mover another goal.
    pub fn arrival<B: Drives>(&mut self, row: &Row<B>, signal: &'static StringName) {
        let (node, serial) = (row.node.clone(), row.state.mover().goal_serial);
        self.push(move || {
            if node.get().mover().goal_serial == serial {
                node.emit_result(signal, &[]);
            }
        });
    }
}

impl<B: Drives> Instance<B> {
    /// Whatever a handler assigns is the next goal, however near it is.
    pub(super) fn emit_result(&self, signal: &'static StringName, arguments: &[Variant]) {
        self.get_mut().mover_mut().goal_clock.note_result();
        self.get_mut().mover_mut().goal_clock.is_answering = true;
        self.emit(signal, arguments);
        self.get_mut().mover_mut().goal_clock.is_answering = false;
    }
}

impl World {
    pub fn step_movers(&self, delta: f64) {
        let mut signals = Signals::default();
        step_flankers::<ThreeD>(delta, &mut signals);
        step_flankers::<TwoD>(delta, &mut signals);
        ThreeD::world().step_agents(delta as f32, &mut signals);
        TwoD::world().step_agents(delta as f32, &mut signals);
        announce_facings(&TwoD::world().flankers, delta as f32, &mut signals);
        announce_facings(&TwoD::world().agents, delta as f32, &mut signals);
        signals.0.into_iter().for_each(|emit| emit());
    }
}
