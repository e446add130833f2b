//! What is in a flier's way besides the level: props, platforms and the leaves of open doors. Each is mapped
//! while it stands still. One that moves is left to the flier's own steering.

use crate::base::{NodeId, OrderedMap};
use crate::collision::{Aabb, Collider, ColliderKey, CollisionCache};
use crate::nav::world::{NavWorld, Prop};

/// Seconds for which a leaf or a platform has to be still to be mapped.
const REST_TIME: f32 = 0.25;

/// A door's leaf or a platform's body, as it was in the last tick.
#[derive(Default)]
struct Fixture {
    parts: Vec<Collider>,
    still_for: f32,
}

#[derive(Default)]
pub(super) struct RestingObstacles {
    pub cache: CollisionCache,
    keys: OrderedMap<NodeId, Vec<ColliderKey>>,
    fixtures: OrderedMap<NodeId, Fixture>,
    props: OrderedMap<NodeId, Prop>,
    props_revision: Option<u32>,
}

impl RestingObstacles {
    /// Catches up with the world, and returns the places where something has come or gone.
    pub fn follow(
        &mut self,
        nav: &NavWorld,
        walls: &CollisionCache,
        mask: u32,
        delta: f32,
    ) -> Vec<Aabb> {
        let mut changes = Vec::new();
        self.follow_props(nav, &mut changes);
        let open_doors = nav.doors().filter(|(_, door)| door.access.is_open).map(|(node, _)| node);
        let mut before = std::mem::take(&mut self.fixtures);
        for node in open_doors.chain(nav.platforms().map(|(_, platform)| platform.body)) {
            let mut fixture = before.swap_remove(&node).unwrap_or_default();
            if !walls.parts_of(node, mask).eq(&fixture.parts) {
                fixture = Fixture {
                    parts: walls.parts_of(node, mask).cloned().collect(),
                    still_for: 0.0,
                };
                self.replace(node, Vec::new(), &mut changes);
            }
            let was_moving = fixture.still_for < REST_TIME;
            fixture.still_for += delta;
            if was_moving && fixture.still_for >= REST_TIME {
                // A leaf that has yet to swing would close the doorway.
                let bars_door =
                    |part: &Collider| nav.door(node).is_some_and(|door| door.is_barred_by(part));
                let parts = fixture.parts.iter().filter(|part| !bars_door(part)).cloned().collect();
                self.replace(node, parts, &mut changes);
            }
            self.fixtures.insert(node, fixture);
        }
        before.into_keys().for_each(|node| self.replace(node, Vec::new(), &mut changes));
        changes
    }

    fn follow_props(&mut self, nav: &NavWorld, changes: &mut Vec<Aabb>) {
        if self.props_revision.replace(nav.props_revision()) == Some(nav.props_revision()) {
            return;
        }
        let mut known = std::mem::take(&mut self.props);
        known.retain(|&node, prop| {
            let is_unchanged = nav.props().get(&node) == Some(prop);
            if !is_unchanged {
                self.replace(node, Vec::new(), changes);
            }
            is_unchanged
        });
        for (&node, prop) in nav.props() {
            known.entry(node).or_insert_with(|| {
                self.replace(node, prop.colliders(node), changes);
                prop.clone()
            });
        }
        self.props = known;
    }

    fn replace(&mut self, node: NodeId, parts: Vec<Collider>, changes: &mut Vec<Aabb>) {
        for key in self.keys.swap_remove(&node).unwrap_or_default() {
            changes.extend(self.cache.get(key).bounds());
            self.cache.remove(key);
        }
        if !parts.is_empty() {
            changes.extend(parts.iter().filter_map(Collider::bounds));
            self.keys.insert(node, parts.into_iter().map(|part| self.cache.insert(part)).collect());
        }
    }
}
