//! Adds up the lights of a 3D world at a point.

use super::environment::{Exposure, ambient_around, linear};
use super::proximity::{BoundingSphere, ProximityIndex};
use super::subject::{Lights, MIN_LIGHT_LEVEL, ShadowSource, Subject, first_below};
use crate::class::{id_of, node_from};
use crate::scene::{Geometry, Physics, Queries, ThreeD};
use godot::classes::directional_light_3d::SkyMode;
use godot::classes::light_3d::Param;
use godot::classes::{DirectionalLight3D, GeometryInstance3D, Light3D, OmniLight3D, SpotLight3D};
use godot::prelude::*;
use prowl_core::glam::Vec3;
use prowl_core::perception::{Beam, Light, brightness};
use std::cell::LazyCell;

/// The mask of the 20 render layers that the Inspector offers.
const ALL_LAYERS: u32 = (1 << 20) - 1;
/// The metres that a light may move between two measurements of its bounds, and still be found.
const MOVE_MARGIN: f32 = 8.0;

pub struct SpatialLights(ProximityIndex<Light3D>);

/// The size of an `AreaLight3D`. Godot has that class from 4.7 on, so it is known only by name.
fn area_of(light: &Gd<Light3D>) -> Option<Vector2> {
    let is_other = node_from::<OmniLight3D>(id_of(light)).is_some()
        || node_from::<SpotLight3D>(id_of(light)).is_some();
    if is_other { None } else { light.get("area_size").try_to().ok() }
}

fn bounds_of(light: &Gd<Light3D>) -> BoundingSphere {
    let is_sun = light.clone().try_cast::<DirectionalLight3D>().is_ok();
    let spread = area_of(light).map_or(0.0, |size| size.length() / 2.0);
    let radius = if is_sun { f32::INFINITY } else { light.get_param(Param::RANGE) + spread };
    BoundingSphere {
        center: ThreeD::position(&light.clone().upcast()),
        radius,
        canvas: Rid::Invalid,
    }
}

/// Converts a light to core's form. Returns `None` if it is off, or does not reach the point.
fn read(light: &Gd<Light3D>, point: Vec3, exposure: Exposure) -> Option<Light> {
    let BoundingSphere { center: position, radius, .. } = bounds_of(light);
    let reaches =
        position.distance(point) < radius && light.is_visible_in_tree() && !light.is_editor_only();
    if !reaches {
        return None;
    }
    let transform = ThreeD::global_transform(&light.clone().upcast());
    let mut energy = light.get_param(Param::ENERGY) * if light.is_negative() { -1.0 } else { 1.0 };
    let [range, decay, angle, angle_decay] =
        [Param::RANGE, Param::ATTENUATION, Param::SPOT_ANGLE, Param::SPOT_ATTENUATION]
            .map(|param| light.get_param(param));
    let beam = match_class! { light.clone(),
        sun @ DirectionalLight3D => (sun.get_sky_mode() != SkyMode::SKY_ONLY).then_some(Beam::Sun)?,
        _ @ OmniLight3D => Beam::Omni { range, decay },
        _ => match area_of(light) {
            Some(size) => {
                energy *= if light.get("area_normalize_energy").booleanize() { 1.0 } else { size.x * size.y };
                let half_side = |axis: Vec3, length: f32| transform.transform_vector3(axis).normalize_or_zero() * length / 2.0;
                Beam::Area { range, decay, half_sides: [half_side(Vec3::X, size.x), half_side(Vec3::Y, size.y)] }
            }
            None => Beam::Spot { range, decay, angle, angle_decay },
        },
    };
    let direction = transform.transform_vector3(Vec3::NEG_Z).normalize_or_zero();
    if exposure.has_physical_units {
        energy *= light.get_param(Param::INTENSITY) * beam.energy_per_unit();
    }
    Some(Light { position, direction, energy: energy * exposure.factor, beam })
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
        let exposure = Exposure::around(subject.node);
        let ambient = ambient_around(subject.node, exposure)
            .filter(|&color| brightness(color) > subject.ambient);
        let mut sum = ambient.unwrap_or(Vec3::splat(subject.ambient));
        for node in self.0.near(BoundingSphere { center: point, radius: 0.0, canvas: Rid::Invalid })
        {
            let Some(light) = read(&node, point, exposure) else { continue };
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
