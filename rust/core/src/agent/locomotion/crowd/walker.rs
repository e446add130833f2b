//! The working state of an agent that is on its feet, which the passes of one tick hand to each other.

use super::agent::CrowdKey;
use super::body::NearBodies;
use super::corridor::{CORRIDOR, PathRequest};
use crate::base::NodeId;
use crate::nav::mesh::Location;
use crate::nav::query::{FilteredMesh, MeshQuery};
use crate::nav::world::{MapKey, NavWorld, PlatformNavmesh};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

/// The platform that a walker is on.
pub(super) struct Footing {
    pub platform: NodeId,
    pose: Affine3A,
    to_platform_mesh: Affine3A,
    pub carriage: Vec3,
    pub spin: f32,
}

impl Footing {
    /// The footing of an agent that the last tick left at `feet`.
    pub fn on(platform: NodeId, platform_mesh: &PlatformNavmesh, feet: Vec3) -> Box<Self> {
        let [before, now] =
            [platform_mesh.last_pose, platform_mesh.pose].map(|pose| pose.matrix3.x_axis.xz());
        Box::new(Self {
            platform,
            pose: platform_mesh.pose,
            to_platform_mesh: platform_mesh.pose.inverse(),
            carriage: platform_mesh.carriage(feet),
            spin: before.perp_dot(now).atan2(before.dot(now)),
        })
    }
}

/// One agent in one tick. Its path request and location are in the space of its platform navmesh, and
/// all else is in the world's.
#[derive(Default)]
pub(super) struct Walker {
    /// The index of the agent's input.
    pub index: usize,
    pub key: CrowdKey,
    pub map: MapKey,
    pub footing: Option<Box<Footing>>,
    pub feet: Vec3,
    pub speed: f32,
    /// This is `None` while the agent is idle or boarding.
    pub path_request: Option<PathRequest>,
    pub needs_plan: bool,
    pub location: Option<Location>,
    /// Where the agent's path ends, if that is its goal and the way there is straight.
    pub end: Option<Vec3>,
    /// The velocity that would follow the path.
    pub wanted: Vec2,
    /// The velocity that the agent takes, after sidesteps and avoidance.
    pub velocity: Vec2,
    /// `wanted` is known to keep to the mesh.
    pub is_on_course: bool,
    pub near: NearBodies,
}

impl Walker {
    pub fn platform(&self) -> Option<NodeId> {
        self.footing.as_ref().map(|footing| footing.platform)
    }

    pub fn mesh<'a>(&self, nav: &'a NavWorld) -> Option<MeshQuery<'a>> {
        nav.map(self.map)?.mesh_of(self.platform())
    }

    pub fn to_world(&self, point: Vec3) -> Vec3 {
        self.footing.as_ref().map_or(point, |footing| footing.pose.transform_point3(point))
    }

    pub fn to_mesh(&self, point: Vec3) -> Vec3 {
        self.footing
            .as_ref()
            .map_or(point, |footing| footing.to_platform_mesh.transform_point3(point))
    }

    /// The level offset from the agent's feet to a point of its mesh.
    pub fn gap_to(&self, point: Vec3) -> Vec2 {
        (self.to_world(point) - self.feet).xz()
    }

    /// The ground under its feet, which need not be in its corridor. An agent that has only clipped the
    /// corner of forbidden terrain counts as standing beside it.
    pub fn ground(&self, mesh: &FilteredMesh) -> Option<Location> {
        let feet = self.to_mesh(self.feet);
        let settings = mesh.query.settings;
        let ground = match self.location {
            Some(location) => mesh.slide(location, feet),
            None => {
                let height = settings.seam_height();
                mesh.query.locate(feet, settings.setback(), height, height)?
            }
        };
        Some(mesh.nearest_permitted(ground, CORRIDOR.corner_reach * settings.scale()))
    }
}
