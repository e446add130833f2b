//! `FovDisplay` and `FovDisplay2D`.

use super::cone_display::{Display, Displays};
use crate::class::{Shared, in_editor};
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD, TwoD};
use godot::classes::base_material_3d::{ShadingMode, Transparency};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D, Polygon2D, StandardMaterial3D};
use godot::prelude::*;
use prowl_core::glam::Vec3;

const TINT: Color = Color::from_rgba(1.0, 0.82, 0.4, 0.25);

/// Shows the player a detector's cone on the ground, cut by walls.
///
/// Make it a child of a `FovDetector` and style it with `material_override`. `UV.x` runs from 0 at
/// the eye to 1 at the range. It is brought up to date only while it is on screen.
#[derive(GodotClass)]
#[class(tool, base = MeshInstance3D)]
pub struct FovDisplay {
    state: Shared<Display<ThreeD>>,
    base: Base<MeshInstance3D>,
}

/// Shows the player a 2D detector's cone, cut by walls.
///
/// Make it a child of a `FovDetector2D` and style it with `color`. A `texture` runs from its left edge
/// at the eye to its right at the range. It is brought up to date only while it is on screen.
#[derive(GodotClass)]
#[class(tool, base = Polygon2D)]
pub struct FovDisplay2D {
    state: Shared<Display<TwoD>>,
    base: Base<Polygon2D>,
}

#[godot_api]
impl FovDisplay {}
node_class!(FovDisplay<Display<ThreeD>>: MeshInstance3D, Node3DNotification);

#[godot_api]
impl FovDisplay2D {}
node_class!(FovDisplay2D<Display<TwoD>>: Polygon2D, CanvasItemNotification);

/// The corners of the triangles of a fan that has this many points.
fn triangles_of(points: usize) -> impl Iterator<Item = [i32; 3]> {
    (2..points as i32).map(|index| [0, index - 1, index])
}

fn surface_of(fan: &[Vec3], range: f32) -> VarArray {
    let vertices = Vec::from_iter(fan.iter().map(|&point| ThreeD::to_engine(point)));
    let uvs =
        Vec::from_iter(fan.iter().map(|point| Vector2::new(point.distance(fan[0]) / range, 0.0)));
    let indices = Vec::from_iter(triangles_of(fan.len()).flatten());
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    for (kind, array) in [
        (ArrayType::VERTEX, PackedArray::from(&vertices[..]).to_variant()),
        (ArrayType::NORMAL, PackedArray::from(&vec![Vector3::UP; fan.len()][..]).to_variant()),
        (ArrayType::TEX_UV, PackedArray::from(&uvs[..]).to_variant()),
        (ArrayType::INDEX, PackedArray::from(&indices[..]).to_variant()),
    ] {
        arrays.set(kind.ord() as usize, &array);
    }
    arrays
}

impl Displays for ThreeD {
    type Buffers = Option<Gd<ArrayMesh>>;

    fn show(node: &Gd<Node3D>, own_mesh: &mut Self::Buffers, fan: &[Vec3], range: f32) {
        let Ok(mut instance) = node.clone().try_cast::<MeshInstance3D>() else { return };
        if fan.is_empty() && in_editor() {
            return instance.set_mesh(Gd::<Mesh>::null_arg());
        }
        // A duplicate of the node comes with the original's mesh, so each makes one of its own.
        let mesh = own_mesh.get_or_insert_with(ArrayMesh::new_gd);
        mesh.clear_surfaces();
        if fan.len() > 2 {
            mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &surface_of(fan, range));
        }
        instance.set_mesh(&*mesh);
    }

    fn is_visible(node: &Gd<Node3D>) -> bool {
        node.is_visible_in_tree()
    }

    fn dress(node: &Gd<Node3D>) {
        let Ok(mut instance) = node.clone().try_cast::<MeshInstance3D>() else { return };
        if instance.get_material_override().is_none() && instance.get_material_overlay().is_none() {
            let mut material = StandardMaterial3D::new_gd();
            material.set_transparency(Transparency::ALPHA);
            material.set_shading_mode(ShadingMode::UNSHADED);
            material.set_albedo(TINT);
            instance.set_material_override(&material);
            instance.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        }
    }
}

impl Displays for TwoD {
    type Buffers = Option<VarArray>;

    fn show(node: &Gd<Node2D>, triangles: &mut Self::Buffers, fan: &[Vec3], range: f32) {
        let Ok(mut polygon) = node.clone().try_cast::<Polygon2D>() else { return };
        // Given as triangles, because the engine cannot triangulate an outline with edges that meet.
        let triangles = triangles.get_or_insert_default();
        triangles.shrink(fan.len().saturating_sub(2));
        for corners in triangles_of(fan.len()).skip(triangles.len()) {
            triangles.push(&PackedInt32Array::from(&corners).to_variant());
        }
        let size = Self::uv_size(node);
        let uv = |point: &Vec3| Vector2::new(point.distance(fan[0]) / range * size.x, size.y / 2.0);
        polygon.set_polygon(
            &Vec::from_iter(fan.iter().map(|&point| Self::to_engine(point)))[..].into(),
        );
        polygon.set_uv(&Vec::from_iter(fan.iter().map(uv))[..].into());
        polygon.set_polygons(&*triangles);
    }

    fn is_visible(node: &Gd<Node2D>) -> bool {
        node.is_visible_in_tree()
    }

    fn is_on_own_canvas(node: &Gd<Node2D>) -> bool {
        node.get_canvas_layer_node().is_some()
    }

    /// A polygon's UVs are in its texture's pixels.
    fn uv_size(node: &Gd<Node2D>) -> Vector2 {
        let texture =
            node.clone().try_cast::<Polygon2D>().ok().and_then(|polygon| polygon.get_texture());
        texture.map_or(Vector2::RIGHT, |texture| texture.get_size())
    }

    fn dress(node: &Gd<Node2D>) {
        let Ok(mut polygon) = node.clone().try_cast::<Polygon2D>() else { return };
        let tints = [polygon.get_color(), polygon.get_modulate(), polygon.get_self_modulate()];
        if tints == [Color::WHITE; 3]
            && polygon.get_material().is_none()
            && polygon.get_texture().is_none()
        {
            polygon.set_color(TINT);
        }
    }
}
