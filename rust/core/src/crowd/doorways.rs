//! Who goes through a door when, who opens it and who shuts it.

use super::avoidance::Body;
use super::claim::{Claimant, Stage, Want};
use super::request::{AgentEvent, CrowdOutput, FixtureEvent};
use crate::base::NodeId;
use crate::nav::world::{Door, NavWorld};
use glam::Vec3;
use std::collections::BTreeMap;

/// Seconds for which others may follow through, while someone waits on the far side.
const MAX_FLOW_TIME: f32 = 2.0;
/// Agent radii from which on a doorway is passed both ways at once.
const TWO_ABREAST: f32 = 5.0;

#[derive(Default)]
struct Usage {
    /// Seconds until the leaf is out of the way.
    swing: f32,
    is_found_shut: bool,
    is_claimed: bool,
    /// Whether the leaf swings out at the back, and at the front.
    swept: [bool; 2],
    /// It was loaded, and its agents have yet to find their paths again.
    grace: f32,
}

/// The doors that agents are at.
#[derive(Default)]
pub(super) struct Doorways(BTreeMap<NodeId, Usage>);

impl Doorways {
    pub fn set_found_shut(&mut self, door: NodeId, is_found_shut: bool) {
        self.0.insert(door, Usage { is_found_shut, grace: 1.0, ..Usage::default() });
    }

    /// `queue` is oldest first. `swept` tells whether the leaf swings out at the back, and at the front.
    pub fn serve(
        &mut self,
        (node, door): (NodeId, &Door),
        swept: [bool; 2],
        queue: &mut [Claimant],
        delta: f32,
        output: &mut CrowdOutput,
    ) {
        let usage = self.0.entry(node).or_default();
        (usage.is_claimed, usage.swept) = (true, swept);
        usage.swing = if door.access.is_open { usage.swing - delta } else { door.access.open_time };
        let is_clear = door.access.is_open && usage.swing <= 1e-4;
        let side_of = |one: &Claimant| one.claim.want == Want::Door { is_front: true };
        let mut flow = queue.iter().find(|one| one.claim.stage != Stage::Waiting).map(side_of);
        let mut is_overdue = false;
        let mut has_asked = false;
        let mut places = [0; 2];
        for one in queue {
            let (side, claim) = (side_of(one), &mut one.claim);
            let may_go = claim.stage != Stage::Waiting
                || door.size.x >= TWO_ABREAST * claim.radius
                || *flow.get_or_insert(side) == side && !is_overdue;
            let place = places[usize::from(side)];
            if !may_go {
                is_overdue |= claim.held_time > MAX_FLOW_TIME;
                claim.queue_at(place);
                let is_in_the_way = door.is_obstructed_by(one.feet, 2.5 * claim.radius);
                claim.retreat =
                    is_in_the_way.then_some(if side { door.front } else { -door.front });
            } else {
                claim.grant();
                if is_clear || claim.stage == Stage::UnderWay {
                    continue;
                }
                let leaf = if swept[usize::from(side)] {
                    door.size.x.min(4.0 * claim.radius)
                } else {
                    0.0
                };
                let stand_off =
                    (leaf + 1.2 * claim.radius).max(door.size.z / 2.0 + 2.0 * claim.radius);
                claim.hold = Some(stand_off + 2.0 * claim.radius * place as f32);
                claim.has_asked &= !door.access.is_open;
                let is_there = claim.distance < stand_off + claim.radius / 2.0 || claim.is_held;
                if is_there && !(door.access.is_open || claim.has_asked || has_asked) {
                    claim.has_asked = true;
                    has_asked = true;
                    usage.is_found_shut = true;
                    output.events.push((one.index, AgentEvent::DoorAsked(node)));
                }
            }
            places[usize::from(side)] += 1;
        }
    }

    /// Lets go of the doors that nobody has claimed in this tick.
    pub fn finish<'a>(
        &mut self,
        nav: &NavWorld,
        bodies: impl Iterator<Item = &'a Body> + Clone,
        delta: f32,
        output: &mut CrowdOutput,
    ) {
        self.0.retain(|&node, usage| {
            usage.grace -= delta;
            let Some(door) = nav.door(node) else { return false };
            if std::mem::take(&mut usage.is_claimed) || usage.grace > 0.0 {
                return true;
            }
            let is_to_shut = usage.is_found_shut && door.closes_behind && door.access.is_open;
            let is_in_the_way = |body: &Body| {
                let offset = door.offset_of(body.feet);
                let sweep =
                    if usage.swept[usize::from(offset.z > 0.0)] { door.size.x } else { 0.0 };
                let nearer =
                    door.foot + (body.feet - door.foot).move_towards(Vec3::Y * offset.y, sweep);
                door.is_obstructed_by(nearer, 1.25 * body.radius)
            };
            let is_obstructed = is_to_shut && bodies.clone().any(is_in_the_way);
            output
                .fixture_events
                .extend((is_to_shut && !is_obstructed).then_some(FixtureEvent::DoorLeft(node)));
            is_obstructed
        });
    }
}
