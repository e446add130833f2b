//! Reads the ambient light of a 3D world's `Environment`, and the exposure of its camera.

use godot::classes::environment::{AmbientSource, BgMode};
use godot::classes::image::Format;
use godot::classes::{
    CameraAttributesPhysical, Environment, Image, PanoramaSkyMaterial, ProceduralSkyMaterial,
    ProjectSettings, Texture2D,
};
use godot::prelude::*;
use prowl_core::glam::Vec3;
use prowl_core::perception::SkyGradient;
use std::cell::Cell;

pub(super) fn linear(color: Color) -> Vec3 {
    let Color { r, g, b, .. } = color.srgb_to_linear();
    Vec3::new(r, g, b)
}

/// How the energies of a world's lights are scaled on screen.
#[derive(Clone, Copy)]
pub(super) struct Exposure {
    pub has_physical_units: bool,
    pub factor: f32,
}

impl Exposure {
    pub fn around(node: &Gd<Node3D>) -> Self {
        thread_local! {
            /// Godot reads this setting only at the start.
            static IS_PHYSICAL: bool = ProjectSettings::singleton()
                .get_setting("rendering/lights_and_shadows/use_physical_light_units")
                .booleanize();
        }
        let has_physical_units = IS_PHYSICAL.with(|is_physical| *is_physical);
        let factor = has_physical_units.then(|| camera_exposure(node)).flatten().unwrap_or(1.0);
        Self { has_physical_units, factor }
    }
}

/// The factor from nits to the screen. Auto exposure is left out, since it would make every dark room bright.
fn camera_exposure(node: &Gd<Node3D>) -> Option<f32> {
    /// The ISO at which a camera with an aperture of f/16 and a shutter of 1/100 s has a factor of 1.
    const UNIT_SENSITIVITY: f32 = 3_072_000.0;
    let camera = node.get_viewport().and_then(|viewport| viewport.get_camera_3d());
    let attributes = camera
        .and_then(|camera| camera.get_attributes())
        .or_else(|| node.get_world_3d()?.get_camera_attributes())?;
    let factor = attributes.get_exposure_multiplier() * attributes.get_exposure_sensitivity()
        / UNIT_SENSITIVITY;
    let lens = attributes.try_cast::<CameraAttributesPhysical>().ok();
    Some(
        factor
            * lens.map_or(1.0, |lens| {
                (16.0 / lens.get_aperture()).powi(2) * 100.0 / lens.get_shutter_speed()
            }),
    )
}

/// The ambient light that a node is drawn in. `None` if there is none.
pub(super) fn ambient_around(node: &Gd<Node3D>, exposure: Exposure) -> Option<Vec3> {
    let environment = environment_of(node)?;
    let nits = if exposure.has_physical_units { environment.get_bg_intensity() } else { 1.0 };
    let background_energy = environment.get_bg_energy_multiplier() * nits * exposure.factor;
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

/// `None` for a sky that only its shader knows.
fn mean_of_sky(environment: &Environment) -> Option<Vec3> {
    match_class! { environment.get_sky()?.get_material()?,
        sky @ ProceduralSkyMaterial => Some(mean_of_gradients(&sky)),
        sky @ PanoramaSkyMaterial => Some(mean_of_panorama(&sky.get_panorama()?)? * sky.get_energy_multiplier()),
        _ => None,
    }
}

/// Reading a texture back is slow, so the last one's mean is kept.
fn mean_of_panorama(texture: &Gd<Texture2D>) -> Option<Vec3> {
    thread_local! {
        static LAST: Cell<Option<(InstanceId, Option<Vec3>)>> = const { Cell::new(None) };
    }
    let known = LAST.get().filter(|&(id, _)| id == texture.instance_id());
    let (id, mean) = known
        .unwrap_or_else(|| (texture.instance_id(), texture.get_image().and_then(mean_of_image)));
    LAST.set(Some((id, mean)));
    mean
}

/// The mean over the sphere of an equirectangular image, from a grid of its pixels.
fn mean_of_image(image: Gd<Image>) -> Option<Vec3> {
    const ROWS: i32 = 16;
    let mut image = image.duplicate_resource();
    if image.is_empty() || image.decompress() != godot::global::Error::OK {
        return None;
    }
    let is_linear = ![Format::RGB8, Format::RGBA8, Format::L8].contains(&image.get_format());
    let mut sum = Vec3::ZERO;
    for row in 0..ROWS {
        // Each row stands for a band of equal area.
        let height = 1.0 - (2 * row + 1) as f32 / ROWS as f32;
        let y = (height.acos() / std::f32::consts::PI * image.get_height() as f32) as i32;
        for column in 0..2 * ROWS {
            let color = image.get_pixel(column * image.get_width() / (2 * ROWS), y);
            sum += if is_linear { Vec3::new(color.r, color.g, color.b) } else { linear(color) };
        }
    }
    Some(sum / (2 * ROWS * ROWS) as f32)
}

fn mean_of_gradients(sky: &ProceduralSkyMaterial) -> Vec3 {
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
    upper.midpoint(lower) * sky.get_energy_multiplier()
}
