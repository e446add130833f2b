//! The lights of a 2D world, as the engine draws them. Its points are pixels on the subject's canvas.

use super::occluders::CanvasOccluders;
use super::survey::{Reach, Survey};
use super::{FAINTEST, Lights, ShadowSource, Subject, first_below};
use crate::class::{ancestors, id_of, node_from};
use crate::scene::{Census, Geometry, Physics, Queries, ResourceWatch, TwoD};
use godot::classes::light_2d::BlendMode;
use godot::classes::{
    CanvasItem, CanvasModulate, DirectionalLight2D, Light2D, PointLight2D, Texture2D, image,
};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use prowl_core::perception::{Blend, LightTexture};
use rustc_hash::FxHashMap;
use std::cell::{Cell, LazyCell};
use std::rc::Rc;

/// Pixels along the side of a texture's copy, at most.
const MAX_SIDE: i32 = 256;
/// Pixels that a light may move between two measurements.
pub(super) const SLACK: f32 = 256.0;
const SPRITES: [&str; 4] = ["Sprite2D", "AnimatedSprite2D", "Polygon2D", "MeshInstance2D"];

struct KnownTexture {
    copy: Option<LightTexture>,
    has_changed: Rc<Cell<bool>>,
    _watch: ResourceWatch,
}

pub struct CanvasLights {
    lights: Survey<Light2D>,
    occluders: CanvasOccluders,
    modulates: Census,
    textures: FxHashMap<NodeId, KnownTexture>,
}

/// What decides which lights fall on the subject.
pub(super) struct Surface {
    pub item: Gd<CanvasItem>,
    mask: i32,
    z_index: i32,
    layer: i32,
}

impl Surface {
    /// That of its first sprite that shows and can be lit, since a drop shadow often comes first.
    /// Failing that, of any sprite, or its own.
    fn of(node: &Gd<Node2D>) -> Self {
        let as_sprite = |node: &Gd<Node>| {
            let item = node.clone().try_cast::<CanvasItem>().ok()?;
            (SPRITES.iter().any(|&class| item.is_class(class)) && !item.is_class("FovDisplay2D"))
                .then_some(item)
        };
        let as_lit = |node: &Gd<Node>| {
            as_sprite(node).filter(|item| item.is_visible() && item.get_light_mask() != 0)
        };
        let item = first_below(node.clone().upcast(), as_lit)
            .or_else(|| first_below(node.clone().upcast(), as_sprite))
            .unwrap_or_else(|| node.clone().upcast());
        let (mut z_index, mut is_relative) = (item.get_z_index(), item.is_z_relative());
        for above in ancestors(&item).map_while(|above| above.try_cast::<CanvasItem>().ok()) {
            z_index += if is_relative { above.get_z_index() } else { break };
            is_relative = above.is_z_relative();
        }
        let layer = item.get_canvas_layer_node().map_or(0, |layer| layer.get_layer());
        Self { mask: item.get_light_mask(), z_index, layer, item }
    }

    /// From a node's own space to this canvas.
    pub fn transform_of(&self, node: &CanvasItem) -> Transform2D {
        if node.get_canvas() == self.item.get_canvas() {
            node.get_global_transform()
        } else {
            self.item.get_canvas_transform().affine_inverse()
                * node.get_global_transform_with_canvas()
        }
    }

    fn takes(&self, light: &Light2D, is_sun: bool) -> bool {
        (light.get_layer_range_min()..=light.get_layer_range_max()).contains(&self.layer)
            && (is_sun
                || light.get_item_cull_mask() & self.mask != 0
                    && (light.get_z_range_min()..=light.get_z_range_max()).contains(&self.z_index))
    }
}

pub(super) fn plain(vector: Vector2) -> Vec2 {
    vector.to_array().into()
}

/// A ball round a node that holds what is within `radius` of it in its own space.
pub(super) fn reach_round(node: &CanvasItem, radius: f32) -> Reach {
    let Transform2D { a, b, origin } = node.get_global_transform();
    Reach {
        center: plain(origin).extend(0.0),
        radius: radius * a.length().max(b.length()),
        canvas: node.get_canvas(),
    }
}

fn size_of(light: &PointLight2D) -> Vector2 {
    light
        .get_texture()
        .map_or(Vector2::ZERO, |texture| texture.get_size() * light.get_texture_scale())
}

fn reach_of(light: &Gd<Light2D>) -> Reach {
    let lamp = light.clone().try_cast::<PointLight2D>();
    reach_round(
        light,
        lamp.map_or(f32::INFINITY, |lamp| {
            size_of(&lamp).length() / 2.0 + lamp.get_texture_offset().length()
        }),
    )
}

fn channels(Color { r, g, b, a }: Color) -> Vec4 {
    Vec4::new(r, g, b, a)
}

fn copy_of(texture: &Texture2D) -> Option<LightTexture> {
    let mut image = texture.get_image().filter(|image| !image.is_empty())?.duplicate_resource();
    if image.is_compressed() && image.decompress() != godot::global::Error::OK {
        return None;
    }
    image.clear_mipmaps();
    image.convert(image::Format::RGBA8);
    let (width, height) = (image.get_width().min(MAX_SIDE), image.get_height().min(MAX_SIDE));
    image.resize(width, height);
    LightTexture::new(width as usize, image.get_data().as_slice())
}

impl CanvasLights {
    /// `local` is in the lamp's own space. `None` outside its texture.
    fn texel_of(&mut self, lamp: &PointLight2D, local: Vector2) -> Option<Vec4> {
        let uv = plain((local - lamp.get_texture_offset()) / size_of(lamp)) + 0.5;
        let texture = lamp
            .get_texture()
            .filter(|_| uv.cmpge(Vec2::ZERO).all() && uv.cmplt(Vec2::ONE).all())?;
        if self.textures.get(&id_of(&texture)).is_none_or(|known| known.has_changed.get()) {
            let (copy, has_changed) = (copy_of(&texture), Rc::<Cell<bool>>::default());
            let flag = has_changed.clone();
            let _watch = ResourceWatch::new(&texture, move || flag.set(true));
            self.textures.retain(|&id, _| node_from::<Texture2D>(id).is_some());
            self.textures.insert(id_of(&texture), KnownTexture { copy, has_changed, _watch });
        }
        let copy = self.textures[&id_of(&texture)].copy.as_ref();
        Some(copy.map_or_else(|| LightTexture::sample_disc(uv), |copy| copy.sample(uv)))
    }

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
            lights: Survey::new(tree, SLACK, reach_of),
            occluders: CanvasOccluders::new(tree),
            modulates: Census::of::<CanvasModulate>(tree),
            textures: FxHashMap::default(),
        }
    }

    fn light_on(&mut self, subject: &Subject<TwoD>, physics: &mut Physics<TwoD>) -> Vec3 {
        let (point, mut sum) = (TwoD::to_engine(subject.point), self.ambient_of(subject));
        let surface = LazyCell::new(|| Surface::of(subject.node));
        let mut lights = self.lights.near(reach_round(subject.node, 0.0));
        lights.retain(|light| {
            light.is_enabled() && light.is_visible_in_tree() && !light.is_editor_only()
        });
        // In the engine's order, which matters to a light that mixes.
        lights.sort_by_cached_key(|light| light.clone().try_cast::<PointLight2D>().is_ok());
        for light in lights {
            let (transform, sun) =
                (surface.transform_of(&light), light.clone().try_cast::<DirectionalLight2D>().ok());
            let texel = match light.clone().try_cast::<PointLight2D>() {
                Ok(lamp) if transform.determinant() != 0.0 => {
                    self.texel_of(&lamp, transform.affine_inverse() * point)
                }
                _ => sun.is_some().then_some(Vec4::ONE),
            };
            let mut color = texel.unwrap_or_default()
                * channels(light.get_color())
                * Vec4::ONE.with_w(light.get_energy());
            if color.w.abs() < FAINTEST
                || !surface.takes(&light, sun.is_some())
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
                // Under a sun that cast them unasked, any walled level would be in shadow.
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
