//! Has a flier open the door on its way, and wait clear of the leaf until that has swung.

use crate::agent::movement::AgentEvent;
use crate::base::NodeId;
use crate::nav::world::NavWorld;
use crate::traffic::Doors;
use glam::Vec3;

#[derive(Default)]
pub(super) struct DoorWatch {
    /// The door that the flier is at, which is not shut until it is clear of that.
    near: Option<NodeId>,
    has_asked: bool,
}

impl DoorWatch {
    pub fn door(&self) -> Option<NodeId> {
        self.near
    }

    /// Returns how much further the flier may go, if it has to wait for the door `ahead` on its path.
    pub fn step(
        &mut self,
        ahead: Option<NodeId>,
        (position, radius): (Vec3, f32),
        (nav, doors): (&NavWorld, &mut Doors),
        events: &mut Vec<AgentEvent>,
    ) -> Option<f32> {
        // The distance is to the doorway, less the room that a leaf needs to swing.
        let gap_to = |node: NodeId| {
            let door = nav.door(node)?;
            let offset = door.offset_of(position);
            let outside = Vec3::new(
                offset.x.abs() - door.size.x / 2.0,
                (offset.y - door.size.y).max(-offset.y),
                offset.z.abs(),
            );
            Some((door, outside.max(Vec3::ZERO).length() - door.leaf_reach() - 1.5 * radius))
        };
        let is_near = |node: &NodeId| gap_to(*node).is_some_and(|(_, gap)| gap < radius);
        self.near = ahead.filter(is_near).or(self.near.filter(is_near));
        self.near.into_iter().for_each(|node| doors.note_use(node, [true; 2]));
        let node = ahead?;
        let (door, gap) = gap_to(node)?;
        self.has_asked &= self.near == Some(node) && !door.access.is_open;
        if self.near == Some(node)
            && !door.access.is_open
            && !std::mem::replace(&mut self.has_asked, true)
        {
            doors.note_found_shut(node);
            events.push(AgentEvent::DoorAsked(node));
        }
        (!doors.is_passable(node, door)).then_some(gap.max(0.0))
    }
}
