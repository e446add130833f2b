//! What the agents of one map want of its doors, links and platforms, and whose turn it is.

use super::fittings::Fittings;
use super::map::{PlatformStop, SideMap};
use crate::base::{NodeId, OrderedMap};
use crate::crowd::FixtureEvent;

/// Seconds after which a platform that has not set off is asked again.
const REPEAT_REQUEST_TIME: f32 = 2.0;

/// Seconds that a loaded door stays open, for its agents to find their routes again.
const RESUME_TIME: f32 = 1.0;

/// Why someone wants a platform at a stop. The last comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Waiting,
    Riding,
    Stepping,
}

#[derive(Default)]
pub(super) struct Traffic {
    /// How many were on each in the last tick, or have got on since, and how many have said so in this.
    users: OrderedMap<NodeId, [usize; 2]>,
    needs: Vec<(PlatformStop, Need)>,
    /// The stop that each platform was last asked for, and how many seconds it has idled since.
    requests: OrderedMap<NodeId, (usize, f32)>,
    /// Seconds until each open door has swung.
    swinging: OrderedMap<NodeId, f32>,
    /// The doors that agents have opened, each with the seconds for which it stays open though unused.
    found_shut: OrderedMap<NodeId, f32>,
    has_begun: bool,
}

impl Traffic {
    /// Call it in each tick in which an agent is on something.
    pub fn occupy(&mut self, node: NodeId) {
        self.users.entry(node).or_default()[1] += 1;
    }

    /// A capacity of 0 is any number.
    pub fn try_enter(&mut self, node: NodeId, capacity: usize) -> bool {
        let [known, told] = self.users.entry(node).or_default();
        let has_room = capacity == 0 || *known < capacity;
        (*known, *told) = (*known + usize::from(has_room), *told + usize::from(has_room));
        has_room
    }

    pub fn need(&mut self, platform_stop: PlatformStop, need: Need) {
        self.needs.push((platform_stop, need));
    }

    pub fn note_shut(&mut self, door: NodeId) {
        self.found_shut.insert(door, 0.0);
    }

    pub fn has_swung(&self, door: NodeId) -> bool {
        self.swinging.get(&door).is_some_and(|&left| left <= 0.0)
    }

    /// Begins a tick, and answers what was wanted in the last.
    pub fn serve(&mut self, fittings: &Fittings, delta: f32) -> Vec<FixtureEvent> {
        let mut events = Vec::new();
        self.users.retain(|_, [known, told]| {
            *known = std::mem::take(told);
            *known > 0
        });
        let was_swinging = std::mem::take(&mut self.swinging);
        for (&node, feature) in &fittings.features {
            let Some(door) = feature.as_door().filter(|door| door.access.is_open) else { continue };
            let fresh = if self.has_begun { door.access.open_time } else { 0.0 };
            self.swinging.insert(node, was_swinging.get(&node).map_or(fresh, |left| left - delta));
            let grace = self.found_shut.get_mut(&node).map(|grace| {
                *grace -= delta;
                *grace
            });
            let is_left = !self.users.contains_key(&node) && grace.is_some_and(|left| left <= 0.0);
            if is_left {
                self.found_shut.swap_remove(&node);
            }
            events.extend((is_left && door.closes_behind).then_some(FixtureEvent::DoorLeft(node)));
        }
        self.has_begun = true;

        let (needs, asked) = (std::mem::take(&mut self.needs), std::mem::take(&mut self.requests));
        for (&node, moving_platform) in &fittings.moving_platforms {
            let last = asked.get(&node).copied();
            let is_kept = |stop: usize| last.is_some_and(|(asked, _)| asked == stop);
            let own = needs.iter().filter(|(platform_stop, _)| platform_stop.platform == node);
            let first =
                own.max_by_key(|(platform_stop, need)| (*need, is_kept(platform_stop.stop)));
            let Some(&(PlatformStop { stop, .. }, _)) = first else { continue };
            let is_there =
                moving_platform.offset_from(stop).is_some_and(|offset| offset.length() < 1.0);
            let idled = last
                .filter(|_| is_kept(stop))
                .map_or(REPEAT_REQUEST_TIME, |(_, idled)| idled + delta);
            let asks = idled >= REPEAT_REQUEST_TIME && !is_there;
            let is_served = asks || moving_platform.velocity.length() > 1.0 && is_kept(stop);
            self.requests.insert(node, (stop, if is_served { 0.0 } else { idled }));
            events.extend(asks.then_some(FixtureEvent::StopRequested(node, stop)));
        }
        events
    }
}

impl SideMap {
    /// Says whether agents are to shut a door once they are through.
    pub fn set_found_shut(&self, door: NodeId, is_found_shut: bool) {
        let found_shut = &mut self.traffic.borrow_mut().found_shut;
        if is_found_shut {
            found_shut.insert(door, RESUME_TIME);
        } else {
            found_shut.swap_remove(&door);
        }
    }
}
