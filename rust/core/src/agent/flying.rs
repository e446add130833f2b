//! An agent that flies or swims: taking off, landing, and its choice of an air map.
//!
//! A flier's "feet" are the middle of the ball round its body, and its size is that ball's radius.

use super::Agent;
use super::locomotion::{FlightLocomotor, MapId, MapRef, Spaces};
use super::movement::{BodyKind, Locomotion};
use crate::base::View;
use crate::collision::Aabb;
use crate::nav::air::{AirSettings, Medium};
use glam::Vec3;

/// The radii round a flier within which its free space is drawn.
const DRAWN_REACH: f32 = 12.0;

impl Agent {
    /// Whether the agent is flying or swimming, which it also is while it lands.
    pub fn is_flying(&self) -> bool {
        self.walker.is_some()
    }

    /// The middle of the body in its own space, unless the agent is to walk.
    pub(super) fn middle_if_flying(&self) -> Option<Vec3> {
        let ball = || self.body_state.ball.or_else(|| self.scene.ball_round(self.body()?.node()));
        (self.settings.locomotion != Locomotion::Walk).then(|| ball().unwrap_or_default().0)
    }

    /// Changes the locomotor, if `locomotion` calls for that and any landing is over.
    pub(super) fn review_locomotion(&mut self, spaces: &mut Spaces) {
        let walks = self.settings.locomotion == Locomotion::Walk;
        if walks != self.is_flying() {
            return;
        }
        let has_landed =
            self.locomotor::<FlightLocomotor>().is_some_and(|own| own.flier().has_landed());
        let is_landing = self.view != View::TopDown
            && self.map.is_some()
            && self.settings.moves_body
            && !has_landed;
        if walks && is_landing {
            return;
        }
        self.leave_map(spaces);
        self.rest();
        match self.walker.take() {
            Some(walker) => {
                self.locomotor = walker;
                self.body().filter(|_| self.settings.moves_body).inspect(|body| body.ground());
            }
            None => {
                self.walker = Some(std::mem::replace(
                    &mut self.locomotor,
                    Box::new(FlightLocomotor::new(self.view)),
                ))
            }
        }
        self.parked_link = None;
        self.goal.forget_target_point();
        self.body_state.is_aboard = false;
        self.body_state.is_falling = false;
        // A body that has landed settles on its feet, even if it has nowhere to go.
        self.body_state.is_reeling = walks && self.view == View::Spatial;
        self.map_choice.is_due = true;
    }

    /// Takes hold of the air map that suits the agent, among those of a level's map.
    pub(super) fn lease_air(&mut self, map: MapRef, spaces: &mut Spaces) -> Option<MapRef> {
        let space = &mut spaces[map.space];
        let listing = space.listing(map.node)?;
        let usual = listing.sizes.usual.size;
        // In 2D a game marks pits and water by layers that a flier's body does not collide with.
        let has_own_mask =
            self.view.is_2d() && self.body().is_some_and(|body| body.kind() != BodyKind::Plain);
        let own_mask =
            self.body_state.size.filter(|_| has_own_mask).map_or(u32::MAX, |size| size.mask);
        let current = self.map.and_then(|joined| space.air_of(joined.map));
        let medium = match self.settings.locomotion {
            Locomotion::Walk => current.map_or(Medium::Air, |world| world.map.settings.medium),
            Locomotion::Fly => Medium::Air,
            Locomotion::Swim => Medium::Water,
        };
        let size = self.size().or(usual);
        let settings = AirSettings {
            radius: size.radius,
            medium,
            view: self.view,
            mask: listing.mask & own_mask,
        };
        let (key, lease) = space.lease_air(map.node, settings);
        self.map_choice.hold(lease, self.size(), size.thinking_scale().max(usual.thinking_scale()));
        Some(MapRef { map: MapId::Air(key), ..map })
    }

    /// Metres from a flying guard down to the ground, or 0 if there is none.
    pub(crate) fn altitude(&self) -> f32 {
        self.locomotor::<FlightLocomotor>().and_then(|own| own.flier().altitude()).unwrap_or(0.0)
    }

    /// The boxes near a flier that its middle may be in.
    pub fn free_space_nearby(&self, spaces: &Spaces) -> Vec<Aabb> {
        let world = self.map.and_then(|map| spaces.get(map.space)?.air_of(map.map));
        let near = |(world, middle): (&crate::nav::air::AirWorld, Vec3)| {
            world.map.free_space_near(middle, DRAWN_REACH * world.map.settings.radius).collect()
        };
        world.zip(self.feet()).map(near).unwrap_or_default()
    }
}
