//! Adds up the lights of a 3D world at a point.

use super::environment::{ambient_around, linear};
use super::proximity::{BoundingSphere, ProximityIndex};
use super::subject::{Lights, MIN_LIGHT_LEVEL, ShadowSource, Subject, first_below};
use crate::scene::{Geometry, Physics, Queries, ThreeD};
use godot::classes::directional_light_3d::SkyMode;
use godot::classes::light_3d::Param;
use godot::classes::{DirectionalLight3D, GeometryInstance3D, Light3D, OmniLight3D};
use godot::prelude::*;
use prowl_core::glam::Vec3;
use prowl_core::perception::{Beam, Light, brightness};
use std::cell::LazyCell;

/// The mask of the 20 render layers that the Inspector offers.
const ALL_LAYERS: u32 = (1 << 20) - 1;
/// The metres that a light may move between two measurements of its bounds, and still be found.
const MOVE_MARGIN: f32 = 8.0;

pub struct SpatialLights(ProximityIndex<Light3D>);

fn bounds_of(light: &Gd<Light3D>) -> BoundingSphere {
    let is_sun = light.clone().try_cast::<DirectionalLight3D>().is_ok();
    let radius = if is_sun { f32::INFINITY } else { light.get_param(Param::RANGE) };
    BoundingSphere {
        center: ThreeD::position(&light.clone().upcast()),
        radius,
        canvas: Rid::Invalid,
    }
}

/// Converts a light to core's form. Returns `None` if it is off, or does not reach the point.
fn read(light: &Gd<Light3D>, point: Vec3) -> Option<Light> {
    let BoundingSphere { center: position, radius: range, .. } = bounds_of(light);
    let reaches =
        position.distance(point) < range && light.is_visible_in_tree() && !light.is_editor_only();
    if !reaches {
        return None;
    }
    let [decay, angle, angle_decay] =
        [Param::ATTENUATION, Param::SPOT_ANGLE, Param::SPOT_ATTENUATION]
            .map(|param| light.get_param(param));
    let beam = match_class! { light.clone(),
        sun @ DirectionalLight3D => (sun.get_sky_mode() != SkyMode::SKY_ONLY).then_some(Beam::Sun)?,
        _ @ OmniLight3D => Beam::Omni { range, decay },
        _ => Beam::Spot { range, decay, angle, angle_decay },
    };
    let transform = ThreeD::global_transform(&light.clone().upcast());
    let direction = transform.transform_vector3(Vec3::NEG_Z).normalize_or_zero();
    let energy = light.get_param(Param::ENERGY) * if light.is_negative() { -1.0 } else { 1.0 };
    Some(Light { position, direction, energy, beam })
}

impl Lights<ThreeD> for SpatialLights {
    fn new(tree: &Gd<SceneTree>) -> Self {
        Self(ProximityIndex::new(tree, MOVE_MARGIN, bounds_of))
    }

    fn light_on(&mut self, subject: &Subject<ThreeD>, physics: &mut Physics<ThreeD>) -> Vec3 {
        let layers = LazyCell::new(|| {
            let layers_of = |node: &Gd<Node>| {
                Some(node.clone().try_cast::<GeometryInstance3D>().ok()?.get_layer_mask())
            };
            first_below(subject.node.clone().upcast(), layers_of).unwrap_or(ALL_LAYERS)
        });
        let point = subject.point;
        let ambient =
            ambient_around(subject.node).filter(|&color| brightness(color) > subject.ambient);
        let mut sum = ambient.unwrap_or(Vec3::splat(subject.ambient));
        for node in self.0.near(BoundingSphere { center: point, radius: 0.0, canvas: Rid::Invalid })
        {
            let Some(light) = read(&node, point) else { continue };
            let is_torch =
                !matches!(light.beam, Beam::Sun) && light.energy > 0.0 && subject.carries(&node);
            if is_torch {
                sum += linear(node.get_color()) * light.energy;
                continue;
            }
            let level = light.level_at(point);
            if level.abs() <= MIN_LIGHT_LEVEL {
                continue;
            }
            let mask = node.get_cull_mask();
            let casts_shadows =
                subject.shadow_source == ShadowSource::Colliders || node.has_shadow();
            if (mask & ALL_LAYERS == ALL_LAYERS || mask & *layers != 0)
                && ThreeD::space_of(&node.clone().upcast()) == physics.rid
                && !(casts_shadows
                    && subject.is_screened_from(&node, light.source_for(point), physics))
            {
                sum += linear(node.get_color()) * level;
            }
        }
        sum
    }
}
