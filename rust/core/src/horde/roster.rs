//! Who is in a horde, and where each is kept.

use super::condition::Condition;
use super::member::{Activity, HordeMember, MemberId};
use crate::nav::mesh::NONE;
use glam::Vec3;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub const MAX_MEMBERS: usize = 200_000;
/// An id is an era followed by this many bits of a slot.
const SLOT_BITS: u32 = 18;

#[derive(Default)]
pub(super) struct HordeRoster {
    /// The members roughly in the order of the grid, followed by those who have come since the last sort.
    pub members: Vec<HordeMember>,
    /// For each slot, its member's place in that list or `NONE`.
    pub places: Vec<u32>,
    ids: Vec<MemberId>,
    /// Each member's condition, indexed by slot.
    pub conditions: Vec<Condition>,
    free: BinaryHeap<Reverse<u32>>,
    /// A count that rises whenever a slot is freed, which makes that slot's next id a new one.
    pub era: u64,
}

impl MemberId {
    pub(super) fn slot(self) -> u32 {
        (self.0 % (1 << SLOT_BITS)) as u32
    }
}

impl HordeRoster {
    /// A roster of these members, whose slots must be within the limit. Of two in one slot, the first is kept.
    pub fn restored(
        members: impl Iterator<Item = (MemberId, HordeMember, Condition)>,
        era: u64,
    ) -> Self {
        let mut roster = Self { era, ..Self::default() };
        for (id, member, condition) in members {
            let slot = id.slot() as usize;
            let slots = roster.ids.len().max(id.slot() as usize + 1);
            roster.places.resize(slots, NONE);
            roster.ids.resize(slots, id);
            roster.conditions.resize(slots, condition);
            if roster.places[slot] == NONE {
                roster.places[slot] = roster.members.len() as u32;
                roster.ids[slot] = id;
                roster.conditions[slot] = condition;
                roster.members.push(member);
                roster.era = roster.era.max((id.0 >> SLOT_BITS) + 1);
            }
        }
        let slots = roster.places.iter().zip(0..);
        roster.free =
            slots.filter(|&(&place, _)| place == NONE).map(|(_, slot)| Reverse(slot)).collect();
        roster
    }

    pub fn count(&self) -> usize {
        self.places.len() - self.free.len()
    }

    /// Gives back most of the room that growing has left over.
    pub fn trim(&mut self) {
        fn trim<T>(list: &mut Vec<T>) {
            if list.capacity() > list.len() + list.len() / 8 {
                list.shrink_to(list.len() + list.len() / 32);
            }
        }

        trim(&mut self.places);
        trim(&mut self.ids);
        trim(&mut self.conditions);
    }

    pub fn add(&mut self, position: Vec3, condition: Condition) -> Option<MemberId> {
        if self.count() >= MAX_MEMBERS {
            return None;
        }
        let slot = self.free.pop().map_or(self.places.len() as u32, |Reverse(slot)| slot);
        let id = MemberId(self.era << SLOT_BITS | u64::from(slot));
        let slots = self.ids.len().max(slot as usize + 1);
        self.places.resize(slots, NONE);
        self.ids.resize(slots, id);
        self.conditions.resize(slots, condition);
        self.places[slot as usize] = self.members.len() as u32;
        self.ids[slot as usize] = id;
        self.conditions[slot as usize] = condition;
        self.members.push(HordeMember::new(slot, position));
        Some(id)
    }

    /// Returns whether there was such a member.
    pub fn remove(&mut self, id: MemberId) -> bool {
        if self.find(id).is_none() {
            return false;
        }
        self.in_slot(id.slot()).activity = Activity::Gone;
        self.places[id.slot() as usize] = NONE;
        self.free.push(Reverse(id.slot()));
        self.era += 1;
        true
    }

    pub fn find(&self, id: MemberId) -> Option<&HordeMember> {
        let slot = id.slot() as usize;
        self.members.get(*self.places.get(slot).filter(|_| self.ids[slot] == id)? as usize)
    }

    pub fn find_mut(&mut self, id: MemberId) -> Option<&mut HordeMember> {
        self.find(id)?;
        Some(self.in_slot(id.slot()))
    }

    /// Moves a member to the end of the list, among those who are not in the grid. Call it for one that jumps far.
    pub fn move_to_end(&mut self, slot: u32) -> &mut HordeMember {
        let old = self.in_slot(slot);
        let member = *old;
        old.activity = Activity::Gone;
        self.places[slot as usize] = self.members.len() as u32;
        self.members.push(member);
        self.in_slot(slot)
    }

    /// Puts the list in an order, which has each of its indices once, and drops those who have gone.
    pub fn reorder(&mut self, order: impl Iterator<Item = usize>) {
        let mut sorted = Vec::with_capacity(self.count() + self.count() / 32);
        for member in order.map(|index| &self.members[index]) {
            if member.activity != Activity::Gone {
                self.places[member.slot as usize] = sorted.len() as u32;
                sorted.push(*member);
            }
        }
        self.members = sorted;
    }

    /// The member in a slot, which must be taken.
    pub fn in_slot(&mut self, slot: u32) -> &mut HordeMember {
        &mut self.members[self.places[slot as usize] as usize]
    }

    pub fn id_in(&self, slot: u32) -> MemberId {
        self.ids[slot as usize]
    }

    /// The members, in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (MemberId, &HordeMember)> {
        let slots = self.ids.iter().zip(&self.places);
        slots.filter_map(|(&id, &place)| Some((id, self.members.get(place as usize)?)))
    }
}
