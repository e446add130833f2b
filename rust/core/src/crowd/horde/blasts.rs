//! Members that have been thrown: they fly, land, slide, and go on.

use super::flight::{Airspace, Ball};
use super::member::Activity;
use super::tick::{Horde, HordeScene};
use crate::base::{NodeId, OrderedMap};
use crate::nav::query::Costs;
use glam::{Vec3, Vec3Swizzles};

/// Any more than this many in the air slide instead.
const MAX_FLYING: usize = 4096;
const MAX_SPEED: f32 = 100.0;
/// Seconds after which one that has not landed on the mesh is put on the nearest.
const MAX_FLIGHT: f32 = 8.0;
/// A slide's speed falls by a factor of e in this many seconds, and it ends at this many radii a second.
const SLIDE_TIME: f32 = 0.2;
const LEAST_SLIDE: f32 = 2.0;

pub(super) struct Throw {
    pub velocity: Vec3,
    ball: Option<Ball>,
    pub is_sliding: bool,
    age: f32,
}

#[derive(Default)]
pub(super) struct Throws {
    /// By slot.
    pub all: OrderedMap<u32, Throw>,
    /// While anyone flies, so that each blast meets the level as it is then.
    airspace: Option<Box<Airspace>>,
}

impl Throws {
    pub fn start(&mut self, slot: u32, velocity: Vec3, is_sliding: bool) {
        self.end(slot);
        self.all.insert(
            slot,
            Throw {
                velocity: velocity.clamp_length_max(MAX_SPEED),
                ball: None,
                is_sliding,
                age: 0.0,
            },
        );
    }

    pub fn end(&mut self, slot: u32) {
        let ball = self.all.swap_remove(&slot).and_then(|throw| throw.ball);
        ball.zip(self.airspace.as_mut())
            .into_iter()
            .for_each(|(ball, airspace)| airspace.remove(ball));
    }

    /// The flights go on from their members' places.
    pub fn forget_level(&mut self) {
        self.airspace = None;
        self.all.values_mut().for_each(|throw| throw.ball = None);
    }
}

impl Horde {
    /// Throws those within `radius` outward and upward: at `speed` in the middle, and half that at the rim.
    pub fn apply_blast(&mut self, center: Vec3, radius: f32, speed: f32) {
        for id in self.members_in(center, radius) {
            let member = self.roster.in_slot(id.slot());
            let gap = (member.position - center).with_y(0.0);
            let outward = gap.normalize_or(crate::base::on_plane(member.facing)) * speed.signum();
            let speed = speed.abs().min(MAX_SPEED) * (1.0 - gap.length() / radius.max(1e-6) / 2.0);
            let (is_flat, is_on_link) =
                (self.settings.gravity.is_none(), member.activity == Activity::OnLink);
            if speed > 0.0 && !(is_flat && is_on_link) {
                member.activity = Activity::Thrown;
                let way = if is_flat { outward } else { (outward + Vec3::Y).normalize() };
                self.links.crossings.swap_remove(&id.slot());
                self.throws.start(id.slot(), way * speed, is_flat);
            }
        }
    }

    pub(super) fn fly(&mut self, scene: &HordeScene, barred: &[NodeId], delta: f32) {
        let (radius, mesh, Throws { all, airspace }) =
            (self.settings.radius, scene.mesh, &mut self.throws);
        let mut flying = all.values().filter(|throw| throw.ball.is_some()).count();
        let level = scene.colliders.zip(self.settings.gravity);
        for (&slot, throw) in
            all.iter_mut().filter(|(_, throw)| !throw.is_sliding && throw.ball.is_none())
        {
            // One that stands at a shut door is partly inside its leaf, and might come out on either side.
            let door = mesh.doorway_at(self.roster.in_slot(slot).polygon);
            throw.is_sliding = flying >= MAX_FLYING
                || level.is_none()
                || door.is_some_and(|door| barred.contains(&door));
            if !throw.is_sliding {
                let center = self.roster.in_slot(slot).position
                    + Vec3::Y * (radius + mesh.settings.cell_height);
                throw.ball =
                    Some(airspace.get_or_insert_default().launch(center, radius, throw.velocity));
                flying += 1;
            }
        }
        airspace.take_if(|_| flying == 0);
        let Some((airspace, (mirror, gravity))) = airspace.as_mut().zip(level) else { return };
        airspace.step((mirror, mesh.settings.mask), radius, gravity, delta);
        for (&slot, throw) in all.iter_mut() {
            let Some(ball) = throw.ball else { continue };
            let ((center, velocity), member) = (airspace.motion(ball), self.roster.in_slot(slot));
            let is_still = velocity.length().max(throw.velocity.length()) < 0.05 && throw.age > 0.2;
            let has_struck = velocity.y > throw.velocity.y - gravity * delta / 2.0;
            (throw.velocity, throw.age) = (velocity, throw.age + delta);
            (member.position, member.speed) = (center - Vec3::Y * radius, velocity.length());
            let (beside, step) = (mesh.settings.setback(), mesh.settings.max_step.max(radius));
            let ground =
                has_struck.then(|| mesh.locate(member.position, beside, step, step)).flatten();
            if ground.is_some() || is_still || throw.age > MAX_FLIGHT {
                airspace.remove(ball);
                (throw.ball, throw.is_sliding) = (None, true);
                if let Some(ground) = ground.or_else(|| mesh.closest(member.position)) {
                    (member.polygon, member.position) = (ground.polygon, ground.point);
                }
                throw.velocity *= f32::from(ground.is_some());
            }
        }
    }

    pub(super) fn slide(
        &mut self,
        scene: &HordeScene,
        costs: &Costs,
        barred: &[NodeId],
        delta: f32,
    ) {
        let (mesh, least) = (scene.mesh, LEAST_SLIDE * self.settings.radius);
        self.throws.all.retain(|&slot, throw| {
            if !throw.is_sliding {
                return true;
            }
            let member = self.roster.in_slot(slot);
            let height = mesh.settings.seam_height();
            let known = mesh.outline(member.polygon).map(|_| member.location());
            let Some(from) = known
                .or_else(|| mesh.locate(member.position, mesh.settings.setback(), height, height))
            else {
                member.activity = Activity::Unplaced;
                return false;
            };
            throw.velocity = throw.velocity.with_y(0.0) * (-delta / SLIDE_TIME).exp();
            member.put(mesh.slide_as(from, from.point + throw.velocity * delta, costs, barred));
            member.speed = throw.velocity.xz().length();
            member.activity =
                if member.speed > least { Activity::Thrown } else { Activity::Walking };
            member.speed > least
        });
    }
}
