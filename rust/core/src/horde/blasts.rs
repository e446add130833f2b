//! Members that have been thrown: they fly, land, slide, and go on.

use super::flight::{Airspace, Ball};
use super::member::{Activity, MemberId};
use super::state::Horde;
use super::tick::{HORDE, HordeScene};
use crate::base::{NodeId, OrderedMap, tuning};
use crate::nav::mesh::{Link, LinkKind, Location};
use crate::nav::query::{Costs, MeshQuery};
use glam::{Vec3, Vec3Swizzles};

tuning! {
    /// The limits of a throw, and when it ends.
    THROWS: ThrowSettings {
        /// The most members that fly at once. Any more slide instead, because each flier costs a sweep
        /// in every tick.
        max_flying: usize = 4096,
        /// The fastest throw, in metres a second. More makes each sweep cross much of the level.
        max_speed: f32 = 100.0,
        /// Seconds after which a member that has not landed on the mesh is put on the nearest part of
        /// it. Less cuts high throws short.
        max_flight_time: f32 = 8.0,
        /// Seconds in which a slide's speed falls by a factor of e. More makes the ground seem icy.
        slide_time: f32 = 0.2,
        /// Radii a second at which a slide ends. Less keeps members down for longer.
        least_slide_speed: f32 = 2.0,
        /// Seconds that a member has to fly before it can count as lying still. At 0 one that starts to
        /// fall would count.
        settle_time: f32 = 0.2,
        /// The most places that a member on an island tries, for ground to jump down to.
        max_probes: f32 = 32.0,
        /// Radii a second under which a flier lies still. More takes the top of an arc for rest.
        still_speed: f32 = 0.17,
    }
}

pub(super) struct Throw {
    pub velocity: Vec3,
    pub is_sliding: bool,
    /// Seconds that the member has been in the air. `None` until it has taken off.
    flight_time: Option<f32>,
    /// Where the member stood before.
    origin: Location,
}

#[derive(Default)]
pub(super) struct Throws {
    /// The throws in progress, by their members' slots.
    pub all: OrderedMap<u32, Throw>,
}

impl Throws {
    pub fn end(&mut self, slot: u32) {
        self.all.swap_remove(&slot);
    }
}

impl Horde {
    pub(super) fn throw(&mut self, slot: u32, velocity: Vec3, is_sliding: bool) {
        let member = self.roster.in_slot(slot);

        member.activity = Activity::Thrown;
        member.wake();
        self.links.crossings.swap_remove(&slot);
        let origin = self.throws.all.get(&slot).map_or(member.location(), |earlier| earlier.origin);
        let velocity = velocity.clamp_length_max(THROWS.max_speed);
        self.throws.all.insert(slot, Throw { velocity, is_sliding, flight_time: None, origin });
    }

    /// Adds to a member's velocity. It slides, unless the push lifts it. One that is on a link holds on.
    pub fn push(&mut self, id: MemberId, velocity: Vec3) {
        let Some(member) = self.roster.find(id) else { return };
        if velocity == Vec3::ZERO || member.activity == Activity::OnLink {
            return;
        }
        let lifts = velocity.y > 0.0 && self.settings.gravity.is_some();
        match self.throws.all.get_mut(&id.slot()) {
            Some(throw) if !(throw.is_sliding && lifts) => {
                throw.velocity = (throw.velocity + velocity).clamp_length_max(THROWS.max_speed);
            }
            _ => self.throw(id.slot(), velocity, !lifts),
        }
    }

    /// Throws those within `radius` outward and upward: at `speed` in the middle, and half that at the rim.
    pub fn apply_blast(&mut self, center: Vec3, radius: f32, speed: f32) {
        for id in self.members_in(center, radius) {
            let member = self.roster.in_slot(id.slot());
            let gap = (member.position - center).with_y(0.0);
            let outward = gap.normalize_or(crate::base::on_plane(member.facing)) * speed.signum();
            let speed = speed.abs().min(THROWS.max_speed)
                * (1.0 - (gap.length() / radius.max(1e-6)).min(1.0) / 2.0);
            let is_flat = self.settings.gravity.is_none();
            let is_on_link = member.activity == Activity::OnLink;
            if speed > 0.0 && !(is_flat && is_on_link) {
                let way = if is_flat { outward } else { (outward + Vec3::Y).normalize() };
                self.throw(id.slot(), way * speed, is_flat);
            }
        }
    }

    /// Lifts the newly thrown off the ground, or has them slide if they cannot fly.
    fn take_off(&mut self, scene: &HordeScene, barred: &[NodeId]) {
        let mesh = scene.mesh;
        let is_flying = |throw: &&Throw| !throw.is_sliding && throw.flight_time.is_some();
        let mut flying = self.throws.all.values().filter(is_flying).count();
        for (&slot, throw) in &mut self.throws.all {
            if throw.is_sliding || throw.flight_time.is_some() {
                continue;
            }
            let member = self.roster.in_slot(slot);
            // A member at a shut door is partly inside its leaf, and might come out on either side.
            let is_at_door =
                || mesh.doorway_at(member.polygon).is_some_and(|door| barred.contains(&door));
            // Beyond a bubble there is no mesh to land on.
            let is_beyond_bubble = scene.is_in_bubble && mesh.awaits_ground(member.position);
            throw.is_sliding = flying >= THROWS.max_flying || is_at_door() || is_beyond_bubble;
            if !throw.is_sliding {
                // The mesh can lie up to a cell below the ground.
                member.position.y += mesh.settings.cell_height;
                throw.flight_time = Some(0.0);
                flying += 1;
            }
        }
    }

    pub(super) fn fly(&mut self, scene: &HordeScene, barred: &[NodeId], delta: f32) {
        let mesh = scene.mesh;
        let radius = self.settings.radius;
        let Some((cache, gravity)) = scene.colliders.zip(self.settings.gravity) else {
            self.throws.all.values_mut().for_each(|throw| throw.is_sliding = true);
            return;
        };
        self.take_off(scene, barred);
        let airspace = Airspace { cache, mask: mesh.settings.mask, gravity };
        let beside = mesh.settings.setback();
        let step = mesh.settings.max_step.max(radius);
        let mut rescues = 0..HORDE.max_rescues;
        for (&slot, throw) in self.throws.all.iter_mut().filter(|(_, throw)| !throw.is_sliding) {
            let member = self.roster.in_slot(slot);
            let center = member.position + Vec3::Y * radius;
            let mut ball = Ball { center, radius, velocity: throw.velocity };
            let has_struck = airspace.fly(&mut ball, delta);
            let time = throw.flight_time.unwrap_or(0.0) + delta;
            let is_still = time > THROWS.settle_time
                && ball.velocity.length().max(throw.velocity.length())
                    < THROWS.still_speed * radius;
            throw.velocity = ball.velocity;
            throw.flight_time = Some(time);
            member.position = ball.center - Vec3::Y * radius;
            member.speed = ball.velocity.length();

            let mut ground =
                has_struck.then(|| mesh.locate(member.position, beside, step, step)).flatten();
            throw.is_sliding = ground.is_some();
            if ground.is_none()
                && (is_still || time > THROWS.max_flight_time)
                && rescues.next().is_some()
            {
                ground = mesh.closest(member.position);
                throw.velocity = Vec3::ZERO;
                throw.is_sliding = true;
            }
            if let Some(ground) = ground {
                member.polygon = ground.polygon;
                member.position = ground.point;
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
        let mesh = scene.mesh;
        let least = THROWS.least_slide_speed * self.settings.radius;
        let mut landed = Vec::new();
        self.throws.all.retain(|&slot, throw| {
            if !throw.is_sliding {
                return true;
            }
            let member = self.roster.in_slot(slot);
            let height = mesh.settings.seam_height();
            let known = mesh.outline(member.polygon).map(|_| member.location());
            throw.velocity = throw.velocity.with_y(0.0) * (-delta / THROWS.slide_time).exp();
            let Some(from) = known
                .or_else(|| mesh.locate(member.position, mesh.settings.setback(), height, height))
            else {
                let slides = scene.is_in_bubble
                    && mesh.awaits_ground(member.position)
                    && throw.velocity.length() > least;
                if slides {
                    member.position += throw.velocity * delta;
                } else {
                    member.activity = Activity::Unplaced;
                }
                return slides;
            };
            member.put(mesh.slide_as(from, from.point + throw.velocity * delta, costs, barred));
            member.speed = throw.velocity.xz().length();
            member.activity =
                if member.speed > least { Activity::Thrown } else { Activity::Walking };
            if member.speed <= least && throw.flight_time.is_some() {
                landed.push((slot, throw.origin));
            }
            member.speed > least
        });
        for (slot, origin) in landed {
            self.leave_island(slot, origin, mesh, costs);
        }
    }

    /// Has a member jump back toward where it was thrown from, if it has landed on a crate or in a pen. One that has
    /// been thrown down a cliff stays there.
    fn leave_island(&mut self, slot: u32, origin: Location, mesh: MeshQuery, costs: &Costs) {
        let landing = self.roster.in_slot(slot).location();
        let planner = self.planner.get_or_insert_default();
        let rise = landing.point.y - origin.point.y;
        let mut exits = self.goals.iter().flatten().filter_map(|goal| goal.ground).chain([origin]);
        if rise < -mesh.settings.max_step
            || mesh.outline(origin.polygon).is_none()
            || exits.any(|exit| planner.connects(mesh, costs, landing, exit))
        {
            return;
        }
        let steps = (landing.point.distance(origin.point) / (2.0 * self.settings.radius))
            .ceil()
            .min(THROWS.max_probes);
        let places = (1..steps as u32).map(|step| {
            landing.point.lerp(origin.point.with_y(landing.point.y), step as f32 / steps)
        });
        let mut below = places
            .filter_map(|place| mesh.locate(place, 0.0, rise + mesh.settings.agent_height, 0.0));
        let end =
            below.find(|&ground| planner.connects(mesh, costs, ground, origin)).unwrap_or(origin);
        self.put_on_link(slot, Link::new(LinkKind::Jump, landing.point, end.point), 0.0);
    }
}
