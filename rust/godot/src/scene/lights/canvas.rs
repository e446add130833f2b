//! Adds up the lights of a 2D world at a point, as the engine draws them. Points are in pixels on
//! the subject's canvas.

use super::occluders::CanvasOccluders;
use super::proximity::{BoundingSphere, ProximityIndex};
use super::subject::{Lights, MIN_LIGHT_LEVEL, ShadowSource, Subject};
use super::surface::{LitSurface, MOVE_MARGIN, sphere_around, to_vec2};
use crate::class::{id_of, node_from};
use crate::scene::{Census, Geometry, Physics, Queries, ResourceWatch, TwoD};
use godot::classes::light_2d::BlendMode;
use godot::classes::{CanvasModulate, DirectionalLight2D, Light2D, PointLight2D, Texture2D, image};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use prowl_core::perception::{Blend, LightTexture};
use rustc_hash::FxHashMap;
use std::cell::{Cell, LazyCell};
use std::rc::Rc;

/// The most pixels along each side of a light texture's copy. Larger textures are scaled down.
const MAX_SIDE: i32 = 256;

struct KnownTexture {
    copy: Option<LightTexture>,
    has_changed: Rc<Cell<bool>>,
    _watch: ResourceWatch,
}

pub struct CanvasLights {
    lights: ProximityIndex<Light2D>,
    occluders: CanvasOccluders,
    modulates: Census,
    textures: FxHashMap<NodeId, KnownTexture>,
}

fn size_of(light: &PointLight2D) -> Vector2 {
    light
        .get_texture()
        .map_or(Vector2::ZERO, |texture| texture.get_size() * light.get_texture_scale())
}

fn bounds_of(light: &Gd<Light2D>) -> BoundingSphere {
    let lamp = light.clone().try_cast::<PointLight2D>();
    sphere_around(
        light,
        lamp.map_or(f32::INFINITY, |lamp| {
            size_of(&lamp).length() / 2.0 + lamp.get_texture_offset().length()
        }),
    )
}

fn channels(Color { r, g, b, a }: Color) -> Vec4 {
    Vec4::new(r, g, b, a)
}

/// Copies a light's texture for sampling. Returns `None` if its pixels cannot be read.
fn copy_of(texture: &Texture2D) -> Option<LightTexture> {
    let mut image = texture.get_image().filter(|image| !image.is_empty())?.duplicate_resource();
    if image.is_compressed() && image.decompress() != godot::global::Error::OK {
        return None;
    }
    image.clear_mipmaps();
    image.convert(image::Format::RGBA8);
    let width = image.get_width().min(MAX_SIDE);
    let height = image.get_height().min(MAX_SIDE);
    image.resize(width, height);
    LightTexture::new(width as usize, image.get_data().as_slice())
}

impl CanvasLights {
    /// Samples a lamp's texture at a point in the lamp's own space. Returns `None` outside the
    /// texture.
    fn texel_of(&mut self, lamp: &PointLight2D, local: Vector2) -> Option<Vec4> {
        let uv = to_vec2((local - lamp.get_texture_offset()) / size_of(lamp)) + 0.5;
        let texture = lamp
            .get_texture()
            .filter(|_| uv.cmpge(Vec2::ZERO).all() && uv.cmplt(Vec2::ONE).all())?;
        if self.textures.get(&id_of(&texture)).is_none_or(|known| known.has_changed.get()) {
            let copy = copy_of(&texture);
            let has_changed = Rc::<Cell<bool>>::default();
            let flag = has_changed.clone();
            let _watch = ResourceWatch::new(&texture, move || flag.set(true));
            self.textures.retain(|&id, _| node_from::<Texture2D>(id).is_some());
            self.textures.insert(id_of(&texture), KnownTexture { copy, has_changed, _watch });
        }
        let copy = self.textures[&id_of(&texture)].copy.as_ref();
        Some(copy.map_or_else(|| LightTexture::sample_disc(uv), |copy| copy.sample(uv)))
    }

    /// Returns the light that the subject has without any lamp.
    fn ambient_of(&self, subject: &Subject<TwoD>) -> Vec3 {
        let is_in_force = |node: &Gd<CanvasModulate>| {
            node.is_visible_in_tree() && node.get_canvas() == subject.node.get_canvas()
        };
        if subject.shadow_source != ShadowSource::Rendered {
            return Vec3::splat(subject.ambient);
        }
        let members = self.modulates.members();
        let modulate = members.iter().filter_map(|&id| node_from(id)).find(is_in_force);
        modulate.map_or(Vec3::ONE, |node| channels(node.get_color()).xyz())
    }
}

impl Lights<TwoD> for CanvasLights {
    fn new(tree: &Gd<SceneTree>) -> Self {
        Self {
            lights: ProximityIndex::new(tree, MOVE_MARGIN, bounds_of),
            occluders: CanvasOccluders::new(tree),
            modulates: Census::of::<CanvasModulate>(tree),
            textures: FxHashMap::default(),
        }
    }

    fn light_on(&mut self, subject: &Subject<TwoD>, physics: &mut Physics<TwoD>) -> Vec3 {
        let point = TwoD::to_engine(subject.point);
        let mut sum = self.ambient_of(subject);
        let surface = LazyCell::new(|| LitSurface::of(subject.node));
        let mut lights = self.lights.near(sphere_around(subject.node, 0.0));
        lights.retain(|light| {
            light.is_enabled() && light.is_visible_in_tree() && !light.is_editor_only()
        });
        // Directional lights come first, as in the engine. The order matters to a light in Mix
        // mode.
        lights.sort_by_cached_key(|light| light.clone().try_cast::<PointLight2D>().is_ok());
        for light in lights {
            let transform = surface.transform_of(&light);
            let sun = light.clone().try_cast::<DirectionalLight2D>().ok();
            if sun.is_none() && light.get_blend_mode() == BlendMode::ADD && subject.carries(&light)
            {
                let color = channels(light.get_color()) * Vec4::ONE.with_w(light.get_energy());
                sum = Blend::Add.apply(sum, color);
                continue;
            }
            let texel = match light.clone().try_cast::<PointLight2D>() {
                Ok(lamp) if transform.determinant() != 0.0 => {
                    self.texel_of(&lamp, transform.affine_inverse() * point)
                }
                _ => sun.is_some().then_some(Vec4::ONE),
            };
            let mut color = texel.unwrap_or_default()
                * channels(light.get_color())
                * Vec4::ONE.with_w(light.get_energy());
            if color.w.abs() < MIN_LIGHT_LEVEL
                || !surface.is_lit_by(&light, sun.is_some())
                || TwoD::space_of(&light.clone().upcast()) != physics.rid
            {
                continue;
            }
            let toward_sun = |sun: &Gd<DirectionalLight2D>| {
                point - transform.b.normalized_or_zero() * sun.get_max_distance()
            };
            let source = sun.as_ref().map_or(transform.origin, toward_sun);
            let shadow_mask = light.get_item_shadow_cull_mask();
            let is_shaded = match subject.shadow_source {
                // A directional light casts shadows only if they are enabled. Otherwise any walled
                // level would be in shadow.
                ShadowSource::Colliders => {
                    (sun.is_none() || light.is_shadow_enabled())
                        && subject.is_screened_from(&light, TwoD::to_core(source), physics)
                }
                ShadowSource::Rendered => {
                    light.is_shadow_enabled()
                        && (sun.is_some() || shadow_mask & surface.mask != 0)
                        && self.occluders.shade(
                            [source, point],
                            shadow_mask,
                            &surface,
                            (subject.body, physics.rid),
                        )
                }
            };
            if is_shaded {
                color = channels(light.get_shadow_color()) * Vec4::ONE.with_w(color.w);
            }
            let blend = match light.get_blend_mode() {
                BlendMode::SUB => Blend::Subtract,
                BlendMode::MIX => Blend::Mix,
                _ => Blend::Add,
            };
            sum = blend.apply(sum, color);
        }
        sum
    }
}
