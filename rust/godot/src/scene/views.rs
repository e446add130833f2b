//! Frustum culling: tells whether a place in a world is on screen in any viewport.

use super::census::Census;
use super::geometry::{Geometry, ThreeD, TwoD};
use super::queries::Queries;
use crate::class::node_from;
use godot::classes::Viewport;
use godot::prelude::*;
use prowl_core::collision::Aabb;
use prowl_core::glam::Vec3;

/// The planes that bound a view, each as its outward normal and its distance from the origin.
type Frustum = Vec<(Vec3, f32)>;

pub struct Views {
    space: Rid,
    viewports: Census,
    frustums: Vec<Frustum>,
}

fn camera_view(viewport: &Viewport) -> Option<Frustum> {
    let planes = viewport.get_camera_3d().filter(|camera| camera.is_inside_tree())?.get_frustum();
    Some(planes.iter_shared().map(|plane| (ThreeD::to_core(plane.normal), plane.d)).collect())
}

fn canvas_view(viewport: &Viewport) -> Option<Frustum> {
    let to_world =
        Some(viewport.get_canvas_transform()).filter(|transform| transform.determinant() != 0.0)?;
    let seen = to_world.affine_inverse() * viewport.get_visible_rect();
    let Aabb { mins, maxs } = Aabb::from_points([seen.position, seen.end()].map(TwoD::to_core));
    Some(vec![(Vec3::X, maxs.x), (Vec3::Z, maxs.z), (Vec3::NEG_X, -mins.x), (Vec3::NEG_Z, -mins.z)])
}

impl Views {
    pub fn new(space: Rid, tree: &Gd<SceneTree>) -> Self {
        Self { space, viewports: Census::of::<Viewport>(tree), frustums: Vec::new() }
    }

    /// Reads the current view of each viewport that shows this world.
    pub fn refresh<D: Queries>(&mut self) {
        let view = |&id| {
            let viewport =
                node_from::<Viewport>(id).filter(|viewport| D::space_in(viewport) == self.space)?;
            if D::IS_3D { camera_view(&viewport) } else { canvas_view(&viewport) }
        };
        self.frustums = self.viewports.members().iter().filter_map(view).collect();
    }

    /// Whether any part of a sphere may be on screen. In a world without a camera, everything is.
    pub fn may_show(&self, center: Vec3, radius: f32) -> bool {
        let holds = |sides: &Frustum| {
            sides.iter().all(|(normal, distance)| normal.dot(center) - distance < radius)
        };
        self.frustums.is_empty() || self.frustums.iter().any(holds)
    }
}
