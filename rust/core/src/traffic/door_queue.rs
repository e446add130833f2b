//! Who goes through a doorway when. A narrow one is passed in one direction at a time.

use super::claim::{Claimant, Stage, Want};
use super::doors::Doors;
use crate::base::{NodeId, tuning};
use crate::nav::world::Door;

tuning! {
    /// How agents share a doorway.
    DOOR_QUEUE: DoorQueueTuning {
        /// Seconds for which others may follow through, while someone waits on the far side.
        max_flow_time: f32 = 2.0,
        /// The width, in agent radii, from which on a doorway is passed both ways at once.
        two_abreast: f32 = 5.0,
    }
}

/// Tells each claimant to go or to wait. Returns the index of the one that asks for the door to be opened.
///
/// `queue` is oldest first. `swept` tells whether the leaf swings out at the back, and at the front.
pub fn serve_door(
    doors: &mut Doors,
    (node, door): (NodeId, &Door),
    swept: [bool; 2],
    queue: &mut [Claimant],
) -> Option<usize> {
    doors.note_use(node, swept);
    let is_clear = doors.is_passable(node, door);
    let side_of = |one: &Claimant| one.claim.want == Want::Door { is_front: true };
    let mut flow = queue.iter().find(|one| one.claim.stage != Stage::Waiting).map(side_of);
    let mut is_overdue = false;
    let mut asker = None;
    let mut places = [0; 2];
    for one in queue {
        let side = side_of(one);
        let claim = &mut one.claim;
        let may_go = claim.stage != Stage::Waiting
            || door.size.x >= DOOR_QUEUE.two_abreast * claim.radius
            || *flow.get_or_insert(side) == side && !is_overdue;
        let place = places[usize::from(side)];
        if !may_go {
            is_overdue |= claim.held_time > DOOR_QUEUE.max_flow_time;
            claim.queue_at(place);
            let is_in_the_way = door.is_obstructed_by(one.feet, 2.5 * claim.radius);
            claim.retreat = is_in_the_way.then_some(if side { door.front } else { -door.front });
        } else {
            claim.grant();
            if is_clear || claim.stage == Stage::UnderWay {
                continue;
            }
            let leaf =
                if swept[usize::from(side)] { door.size.x.min(4.0 * claim.radius) } else { 0.0 };
            let stand_off = (leaf + 1.2 * claim.radius).max(door.size.z / 2.0 + 2.0 * claim.radius);
            claim.hold = Some(stand_off + 2.0 * claim.radius * place as f32);
            claim.has_asked &= !door.access.is_open;
            let is_there = claim.distance < stand_off + claim.radius / 2.0 || claim.is_held;
            if is_there && !(door.access.is_open || claim.has_asked || asker.is_some()) {
                claim.has_asked = true;
                asker = Some(one.index);
            }
        }
        places[usize::from(side)] += 1;
    }
    if asker.is_some() {
        doors.note_found_shut(node);
    }
    asker
}
