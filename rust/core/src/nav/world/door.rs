//! A doorway, and the zones that it stamps into the navmesh. Zones are cut into the baked polygons, so a
//! door never calls for a bake.

use crate::base::{flat_distance, on_plane};
use crate::collision::{Aabb, Collider};
use crate::nav::mesh::{BakeSettings, DoorAccess, Zone, ZoneRole};
use crate::nav::query::MeshQuery;
use glam::{Vec2, Vec3, Vec3Swizzles};

#[derive(Clone, Debug, PartialEq)]
pub struct Door {
    /// The middle of the door's threshold.
    pub foot: Vec3,
    /// The unit direction that the door's front faces.
    pub front: Vec2,
    /// The doorway's width, height and depth.
    pub size: Vec3,
    pub access: DoorAccess,
    pub closes_behind: bool,
    pub sound_damping: f32,
}

impl Door {
    /// The same door with its lengths multiplied by `factor`, for a change of units.
    pub fn scaled(&self, factor: f32) -> Self {
        Self { foot: self.foot * factor, size: self.size * factor, ..self.clone() }
    }

    /// How far a point is to the side, above, and in front.
    pub fn offset_of(&self, point: Vec3) -> Vec3 {
        let gap = point - self.foot;
        Vec3::new(gap.xz().dot(self.front.perp()), gap.y, gap.xz().dot(self.front))
    }

    /// Whether a segment goes through the doorway.
    pub fn is_crossed_by(&self, from: Vec3, to: Vec3) -> bool {
        let [from, to] = [from, to].map(|point| self.offset_of(point));
        let through = from.lerp(to, from.z / (from.z - to.z));
        (from.z < 0.0) != (to.z < 0.0)
            && through.x.abs() <= self.size.x / 2.0
            && (-0.25..=1.0).contains(&(through.y / self.size.y))
    }

    /// The radius of a ball round `foot` that holds the doorway and the ground that its leaf sweeps.
    pub fn reach(&self) -> f32 {
        1.5 * self.size.x + self.size.z / 2.0
    }

    /// How far from the doorway its leaf may swing. A wide one slides or has two leaves.
    pub fn leaf_reach(&self) -> f32 {
        self.size.x.min(self.size.y / 2.0) + self.size.z / 2.0
    }

    /// The same doorway, whatever state its door is in.
    pub(in crate::nav) fn shut(&self) -> Self {
        Self { access: DoorAccess { is_open: false, lock: None, open_time: 0.0 }, ..self.clone() }
    }

    /// Whether one collider of the leaf is still in the middle of the doorway.
    pub(in crate::nav) fn is_barred_by(&self, part: &Collider) -> bool {
        let is_in_doorway = |bounds: Aabb| {
            let offset = self.offset_of(bounds.center()).abs();
            offset.x < self.size.x / 3.0 && offset.z < self.size.z && offset.y < self.size.y
        };
        part.bounds().is_some_and(is_in_doorway) || part.has_inside(self.foot)
    }

    /// Whether someone of this radius would be in the leaf's way.
    pub fn is_obstructed_by(&self, feet: Vec3, radius: f32) -> bool {
        self.offset_of(feet).abs().cmplt(self.size / 2.0 + radius).all()
    }

    /// Whether the door lies along the passage that it should bar: walls are before and behind it, and
    /// none beside.
    pub fn is_sideways(&self, mesh: MeshQuery) -> bool {
        let settings = mesh.settings;
        let height = settings.seam_height();
        let Some(foot) = mesh.locate(self.foot, settings.agent_radius, height, height) else {
            return false;
        };
        let is_free = |way: Vec2| {
            let end = foot.point + on_plane(way) * (self.size.x / 2.0 + settings.agent_radius);
            flat_distance(mesh.slide(foot, end).point, foot.point) > self.size.x / 2.0
        };
        [1.0, -1.0]
            .iter()
            .all(|&sign| is_free(self.front.perp() * sign) && !is_free(self.front * sign))
    }

    fn floors(&self, settings: &BakeSettings) -> [f32; 2] {
        [-settings.seam_height(), settings.seam_height()].map(|by| self.foot.y + by)
    }

    /// The zones before and behind the door. Each reaches as far as someone can stand and touch the
    /// leaf.
    pub(super) fn halves(&self, settings: &BakeSettings) -> [Zone; 2] {
        let [front, side] = [self.front, self.front.perp()].map(on_plane);
        let side = side * self.size.x / 2.0;
        [true, false].map(|is_front| {
            let depth = self.size.z / 2.0 + settings.agent_radius.max(settings.cell_size);
            let out = front * if is_front { depth } else { -depth };
            let corners = [side, -side, out + side, out - side].map(|by| self.foot + by);
            let role = ZoneRole::Doorway { is_front };
            Zone::around(role, &corners, (self.front, 4), 0.0, self.floors(settings))
        })
    }

    /// The zone round one collider of an open leaf, if a walker would meet it.
    pub(super) fn leaf_zone(&self, part: &Collider, settings: &BakeSettings) -> Option<Zone> {
        let bounds: Aabb = part.bounds()?;
        let is_in_the_way = bounds.maxs.y > self.foot.y + settings.max_step
            && bounds.mins.y < self.foot.y + settings.agent_height;
        let mut points = Vec::new();
        part.for_each_triangle(&bounds, |triangle| points.extend(triangle));
        let has_swung = points.iter().any(|&point| self.offset_of(point).z.abs() > self.size.z);
        (is_in_the_way && has_swung).then(|| {
            let margin = settings.agent_radius;
            let floors = self.floors(settings);
            Zone::around(ZoneRole::Leaf, &points, (self.front, 8), margin, floors)
        })
    }
}
