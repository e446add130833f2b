//! The lights of a world, and their sum at a point.

use super::Dimension;
use super::carrier::carrier_of;
use super::physics::Physics;
use crate::class::{id_of, node_from};
use crate::ffi::Subscription;
use godot::classes::light_3d::Param;
use godot::classes::{DirectionalLight3D, Light3D, OmniLight3D, PointLight2D};
use godot::prelude::*;
use prowl_core::base::{Filter, NodeId, Occluders, trim};
use prowl_core::glam::Vec3;
use prowl_core::perception::{Beam, Light};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

/// A light that adds less than this is not worth a ray.
const FAINTEST: f32 = 1e-3;

pub struct Lights<D: Dimension> {
    pub physics: RefCell<Physics<D>>,
    /// The lights of the whole tree; some may have left it since.
    known: Rc<RefCell<BTreeSet<NodeId>>>,
    _subscription: Subscription,
}

impl<D: Dimension> Lights<D> {
    pub fn new(space: Rid, tree: &Gd<SceneTree>) -> Self {
        let class = if D::IS_3D { "Light3D" } else { "PointLight2D" };
        let present =
            tree.get_root().map(|root| root.find_children_ex("*").type_(class).owned(false).done());
        let known = Rc::new(RefCell::new(
            present
                .iter()
                .flat_map(Array::iter_shared)
                .map(|light| id_of(&light))
                .collect::<BTreeSet<_>>(),
        ));
        let added = known.clone();
        let _subscription = Subscription::new(tree, "node_added", move |arguments| {
            let light = arguments
                .first()
                .and_then(|node| node.try_to::<Gd<Node>>().ok())
                .filter(|node| node.is_class(class));
            added.borrow_mut().extend(light.map(|light| id_of(&light)));
        });
        Self { physics: RefCell::new(Physics::new(space)), known, _subscription }
    }

    /// Not clamped. `body` casts no shadow on the point. The space is open.
    pub fn level_at(&self, point: Vec3, body: NodeId) -> f32 {
        let (mut level, physics) = (0.0, &mut *self.physics.borrow_mut());
        self.known.borrow_mut().retain(|&id| {
            let Some(node) = node_from::<D::Spatial>(id)
                .filter(|node| node.upcast_ref::<Node>().is_inside_tree())
            else {
                return false;
            };
            if let Some(light) = read::<D>(&node, point).filter(|light| {
                light.level_at(point).abs() > FAINTEST && D::space_of(&node) == physics.rid
            }) {
                let ignored = [
                    body,
                    carrier_of::<D>(node.upcast_ref()).map_or(body, |carrier| id_of(&carrier)),
                ];
                let ray = trim(light.source_for(point), point, D::RAY_MARGIN);
                if ray.is_none_or(|(from, to)| {
                    physics
                        .blocker(from, to, Filter { mask: u32::MAX, ignored: &ignored })
                        .is_none()
                }) {
                    level += light.level_at(point);
                }
            }
            true
        });
        level
    }
}

/// `None` if it is off, or plainly too far from `point`.
fn read<D: Dimension>(node: &Gd<D::Spatial>, point: Vec3) -> Option<Light> {
    let transform = D::global_transform(node);
    let (position, direction) = (
        Vec3::from(transform.translation),
        transform.transform_vector3(Vec3::NEG_Z).normalize_or_zero(),
    );
    let (energy, beam) = if D::IS_3D {
        let light = node_from::<Light3D>(id_of(node))?;
        let (range, is_sun) =
            (light.get_param(Param::RANGE), node_from::<DirectionalLight3D>(id_of(node)).is_some());
        ((is_sun || position.distance(point) < range)
            && light.is_visible_in_tree()
            && !light.is_editor_only())
        .then_some(())?;
        let [decay, angle, angle_decay] =
            [Param::ATTENUATION, Param::SPOT_ANGLE, Param::SPOT_ATTENUATION]
                .map(|param| light.get_param(param));
        let beam = match node_from::<OmniLight3D>(id_of(node)) {
            _ if is_sun => Beam::Sun,
            Some(_) => Beam::Omni { range, decay },
            None => Beam::Spot { range, decay, angle, angle_decay },
        };
        (light.get_param(Param::ENERGY) * if light.is_negative() { -1.0 } else { 1.0 }, beam)
    } else {
        let light = node_from::<PointLight2D>(id_of(node))
            .filter(|light| light.is_enabled() && light.is_visible_in_tree())?;
        let radius = light.get_texture()?.get_width() as f32 / 2.0
            * light.get_texture_scale()
            * transform.x_axis.length();
        (light.get_energy(), Beam::Disc { radius })
    };
    Some(Light { position, direction, energy, beam })
}
