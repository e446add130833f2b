//! The questions about a map that need no search.

use super::air::AirGraph;
use crate::base::View;
use crate::collision::CollisionCache;
use crate::nav::mesh::{AgentSize, Location, PolygonRef};
use crate::nav::query::{MeshQuery, Planner};
use crate::nav::side::{FloorId, METRE, SideMap, Spot, to_metres, to_pixels};
use glam::Vec3;

/// The most places at which a straight walk in a side view is tested.
const MAX_STRIDES: f32 = 64.0;

#[derive(Clone, Copy)]
pub enum Graph<'a> {
    Mesh(MeshQuery<'a>),
    /// A side view needs its level's colliders to tell which floor a point belongs to.
    Side(&'a SideMap, &'a CollisionCache),
    Air(AirGraph<'a>),
}

pub(super) fn location_of(Spot { floor: FloorId { index, salt }, point }: Spot) -> Location {
    Location { polygon: PolygonRef { index, salt }, point: to_metres(point) }
}

pub(super) fn spot_of(Location { polygon: PolygonRef { index, salt }, point }: Location) -> Spot {
    Spot { floor: FloorId { index, salt }, point: to_pixels(point) }
}

impl Graph<'_> {
    pub fn view(self) -> View {
        match self {
            Self::Mesh(mesh) if mesh.settings.plane.is_some() => View::TopDown,
            Self::Mesh(_) => View::Spatial,
            Self::Side(..) => View::Side,
            Self::Air(air) => air.query.map.settings.view,
        }
    }

    pub fn agent_radius(self) -> f32 {
        match self {
            Self::Mesh(mesh) => mesh.settings.agent_radius,
            Self::Side(map, _) => map.parameters().size.x / 2.0 / METRE,
            Self::Air(air) => air.query.map.settings.radius,
        }
    }

    /// See `AgentSize::thinking_scale`.
    pub fn thinking_scale(self) -> f32 {
        // A small flier ranges as far as a walker does.
        let least = if let Self::Air(air) = self { air.figure.radius } else { 0.0 };
        AgentSize::new(self.agent_radius().max(least), 0.0).thinking_scale()
    }

    /// The height of someone who stands on the ground.
    pub fn figure_height(self) -> f32 {
        if let Self::Air(air) = self { air.figure.height } else { self.agent_height() }
    }

    /// The ground under a place, which is the place itself unless that is in the air. `None` if it is far below.
    pub fn ground_under(self, place: Vec3) -> Option<Vec3> {
        let Self::Air(air) = self else { return Some(place) };
        air.ground_under(place, air.cruise_height + air.figure.height)
    }

    /// How far an agent reaches up from its place.
    pub fn agent_height(self) -> f32 {
        match self {
            Self::Mesh(mesh) => mesh.settings.agent_height,
            Self::Side(map, _) => map.parameters().size.y / METRE,
            Self::Air(_) => self.agent_radius(),
        }
    }

    /// The distance from a wall to the nearest place where an agent can stand.
    pub fn setback(self) -> f32 {
        match self {
            Self::Mesh(mesh) => mesh.settings.setback(),
            Self::Side(..) => self.agent_radius(),
            Self::Air(air) => air.query.map.settings.clearance() + air.query.map.settings.voxel(),
        }
    }

    /// The ground within `across` of a point, and within `height` over or under it.
    pub fn locate(self, point: Vec3, across: f32, height: f32) -> Option<Location> {
        match self {
            Self::Mesh(mesh) => mesh.locate(point, across, height, height),
            Self::Side(map, walls) => {
                let ground = map.ground_of(to_pixels(point), height * METRE, walls);
                ground.or_else(|| Some(map.ladder_at(to_pixels(point), false)?.1)).map(location_of)
            }
            Self::Air(air) => air.locate(point, across.max(height)),
        }
    }

    /// The ground that an agent would go to, if it were sent to a point.
    pub fn ground_at(self, point: Vec3) -> Option<Location> {
        match self {
            Self::Mesh(mesh) => mesh.locate_goal(point, Planner::SNAP_DISTANCE),
            Self::Side(..) | Self::Air(_) => self.locate(point, 0.0, Planner::SNAP_DISTANCE),
        }
    }

    /// The feet of someone at a point, which may be its feet or its middle.
    pub fn feet_under(self, point: Vec3) -> Vec3 {
        let setback = self.setback();
        let height = self.figure_height();
        match self {
            Self::Mesh(mesh) => mesh
                .locate(point, setback, height, mesh.settings.max_step)
                .map_or(point, |floor| point.with_y(floor.point.y)),
            Self::Side(..) => self
                .locate(point, setback, height)
                .map_or(point, |floor| point.with_z(floor.point.z)),
            Self::Air(air) => {
                air.ground_under(point, height).unwrap_or(point - self.view().up() * height / 2.0)
            }
        }
    }

    /// The ground within `reach` of a platform's stop that does not move with the platform.
    pub fn landing_near(self, stop: Vec3, reach: f32) -> Option<Vec3> {
        let landing = match self {
            Self::Mesh(mesh) => mesh.locate(stop, reach, 1.0, 1.0)?,
            Self::Side(map, _) => Some(location_of(map.closest(to_pixels(stop))?))
                .filter(|at| at.point.distance(stop) <= reach)?,
            Self::Air(air) => air.locate(stop, reach)?,
        };
        Some(landing.point)
    }

    /// False in a doorway and in the way of a lift, where nobody is to stop.
    pub fn is_fit_to_stand(self, at: Location) -> bool {
        match self {
            Self::Mesh(mesh) => mesh.is_fit_to_stand(at),
            Self::Side(map, _) => map.is_fit_to_stand(spot_of(at)),
            Self::Air(air) => !air.query.is_in_doorway(at.point),
        }
    }

    /// Where a straight, level walk ends. `None` if a wall, a drop or a gap is in its way.
    pub fn walk_straight(self, from: Location, step: Vec3) -> Option<Location> {
        match self {
            Self::Mesh(_) => return self.step_aside(from, step.with_y(0.0)),
            Self::Air(air) => return air.fly_straight(from, step),
            Self::Side(..) => {}
        }
        let strides = (step.x.abs() / self.agent_radius().max(0.1)).ceil().clamp(1.0, MAX_STRIDES);
        let stride = step.x / strides;
        (0..strides as u32).try_fold(from, |at, _| {
            // A stride starts over the floor, so that it finds a slope that rises.
            let over = at.point + Vec3::X * stride + View::Side.up() * stride.abs();
            let next = self.locate(over, 0.0, 2.0 * stride.abs())?;
            let is_level = (next.point.z - at.point.z).abs() <= stride.abs() + 1e-3;
            let is_ahead = (next.point.x - over.x).abs() < stride.abs() / 2.0 + 1e-3;
            (is_level && is_ahead).then_some(next)
        })
    }

    /// The place at which an agent would stand to shoot. A flier rises to the height at which it cruises.
    pub fn stance_at(self, place: Location) -> Location {
        let Self::Air(air) = self else { return place };
        Location::in_air(air.query.at_least_at(place.point, air.cruise_height))
    }

    /// Where a straight step ends. A side view has no way aside.
    pub fn step_aside(self, from: Location, step: Vec3) -> Option<Location> {
        let mesh = match self {
            Self::Mesh(mesh) => mesh,
            Self::Air(air) => return air.fly_straight(from, step),
            Self::Side(..) => return None,
        };
        let out = mesh.walk_straight(from, from.point + step)?;
        Some(Location { point: mesh.outline(out.polygon)?.grounded(out.point), ..out })
    }
}
