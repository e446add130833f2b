//! Takes an agent across a link.

use super::agent::Agent;
use super::features::Feature;
use super::map::MapState;
use crate::class::{Instance, Shared};
use crate::engine::{Geometry, ThreeD, cached_name};
use crate::motion::Parent;
use godot::prelude::*;
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::pursuit::{Link, LinkSource};

pub struct Crossing {
    link: Link,
    source: LinkSource,
    /// The ladder or link node as it was when the crossing began.
    feature: Option<Feature>,
    speed: f32,
    travelled: f32,
}

/// A generated link has none: it lasts for as long as it is being crossed.
fn feature_behind(map: &Shared<MapState>, source: LinkSource) -> Option<Feature> {
    let LinkSource::Node(node) = source else { return None };
    map.get().baking.as_ref()?.features.items.borrow().get(&node).cloned()
}

fn is_same(before: &Option<Feature>, now: &Option<Feature>) -> bool {
    match (before, now) {
        // One that rests on a rigid body is never quite still.
        (Some(Feature::Ladder(a)), Some(Feature::Ladder(b))) => {
            a.foot.distance(b.foot).max(a.tip.distance(b.tip)) < 0.25
        }
        _ => before == now,
    }
}

impl Instance<Agent> {
    pub fn enter_link(&self, map: &Shared<MapState>, link: Link, source: LinkSource, speed: f32) {
        if self.is_in_tree() {
            let mut agent = self.get_mut();
            agent.crossing = Some(Crossing {
                link,
                source,
                feature: feature_behind(map, source),
                speed,
                travelled: 0.0,
            });
            agent.next_position = Some(link.to);
            agent.settings.rest();
            drop(agent);
            let [from, to] = [link.from, link.to].map(|end| ThreeD::to_engine(end).to_variant());
            self.emit(cached_name!(c"link_entered"), &[(link.kind as i64).to_variant(), from, to]);
        }
    }

    /// Returns whether this tick was spent on a link.
    pub fn cross_link(
        &self,
        map: &Shared<MapState>,
        parent: &Parent<ThreeD>,
        transform: Affine3A,
        delta: f32,
    ) -> bool {
        let mut guard = self.get_mut();
        let Agent { crossing: Some(crossing), settings, origin_height, .. } = &mut *guard else {
            return false;
        };
        if !settings.enabled || !is_same(&crossing.feature, &feature_behind(map, crossing.source)) {
            drop(guard);
            return self.leave_link(false);
        } else if !(settings.auto_traverse_links && settings.move_parent) {
            return true;
        }
        let lift = Vec3::Y * *origin_height;
        if crossing.travelled == 0.0 {
            crossing.link.from = Vec3::from(transform.translation) - lift;
        }
        crossing.travelled += crossing.speed * delta;
        let (feet, link) = (crossing.link.point_at(crossing.travelled), crossing.link);
        drop(guard);
        self.carry(parent, transform, feet.unwrap_or(link.to) + lift, link.to - link.from, delta);
        if feet.is_none() {
            self.leave_link(true);
        }
        true
    }

    /// Returns whether it was on one.
    pub fn leave_link(&self, is_across: bool) -> bool {
        let mut agent = self.get_mut();
        if agent.crossing.take().is_none() {
            return false;
        }
        if is_across {
            agent.navigator.pass_link()
        } else {
            agent.navigator.fall()
        }
        drop(agent);
        self.emit(cached_name!(c"link_exited"), &[]);
        true
    }
}
