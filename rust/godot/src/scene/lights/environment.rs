//! Reads the ambient light of a 3D world's `Environment`.

use godot::classes::environment::{AmbientSource, BgMode};
use godot::classes::{Environment, ProceduralSkyMaterial, ProjectSettings};
use godot::prelude::*;
use prowl_core::glam::Vec3;
use prowl_core::perception::SkyGradient;

pub(super) fn linear(color: Color) -> Vec3 {
    let Color { r, g, b, .. } = color.srgb_to_linear();
    Vec3::new(r, g, b)
}

/// The ambient light that a node is drawn in. `None` if there is none.
pub(super) fn ambient_around(node: &Gd<Node3D>) -> Option<Vec3> {
    let environment = environment_of(node)?;
    let background_energy = environment.get_bg_energy_multiplier();
    let own =
        linear(environment.get_ambient_light_color()) * environment.get_ambient_light_energy();
    match (environment.get_ambient_source(), environment.get_background()) {
        (AmbientSource::COLOR, _) => Some(own),
        (AmbientSource::BG, BgMode::COLOR) => {
            Some(linear(environment.get_bg_color()) * background_energy)
        }
        (AmbientSource::BG, BgMode::CLEAR_COLOR) => {
            let color = ProjectSettings::singleton()
                .get_setting("rendering/environment/defaults/default_clear_color");
            Some(linear(color.try_to().ok()?) * background_energy)
        }
        (AmbientSource::SKY, _) | (AmbientSource::BG, BgMode::SKY) => {
            let sky = mean_of_sky(&environment).unwrap_or_default() * background_energy;
            Some(own.lerp(sky, environment.get_ambient_light_sky_contribution()))
        }
        _ => None,
    }
}

/// A camera's environment replaces the world's, as it does on screen.
fn environment_of(node: &Gd<Node3D>) -> Option<Gd<Environment>> {
    let camera = node.get_viewport().and_then(|viewport| viewport.get_camera_3d());
    camera.and_then(|camera| camera.get_environment()).or_else(|| {
        let world = node.get_world_3d()?;
        world.get_environment().or_else(|| world.get_fallback_environment())
    })
}

/// `None` for any sky but a procedural one.
fn mean_of_sky(environment: &Environment) -> Option<Vec3> {
    let sky = environment.get_sky()?.get_material()?.try_cast::<ProceduralSkyMaterial>().ok()?;
    let above = SkyGradient {
        horizon: linear(sky.get_sky_horizon_color()),
        pole: linear(sky.get_sky_top_color()),
        curve: sky.get_sky_curve(),
    };
    let below = SkyGradient {
        horizon: linear(sky.get_ground_horizon_color()),
        pole: linear(sky.get_ground_bottom_color()),
        curve: sky.get_ground_curve(),
    };
    let upper = above.mean() * sky.get_sky_energy_multiplier();
    let lower = below.mean() * sky.get_ground_energy_multiplier();
    Some(upper.midpoint(lower) * sky.get_energy_multiplier())
}
