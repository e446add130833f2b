//! Sends a sketch to the rendering server, to be shown in a node's 2D or 3D world.

use super::sketch::{Sketch, Vertices};
use crate::scene::{Geometry, ThreeD, TwoD};
use godot::classes::base_material_3d::{CullMode, Flags, ShadingMode, Transparency};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{
    ArrayMesh, CanvasItemMaterial, RenderingServer, StandardMaterial3D, canvas_item_material,
};
use godot::obj::IndexEnum;
use godot::prelude::*;

/// The z-index of 2D sketches, which is high so that they cover the game's sprites.
const CANVAS_Z_INDEX: i32 = 1000;

/// One sketch on screen. A hidden overlay holds no resources of the rendering server.
#[derive(Default)]
pub struct Overlay(Option<Box<Shown>>);

struct Shown {
    sketch: Sketch,
    /// The server's object: a scenario instance in 3D, or a canvas item in 2D.
    item: Rid,
    mesh: Option<(Gd<ArrayMesh>, Gd<StandardMaterial3D>)>,
    _canvas_material: Option<Gd<CanvasItemMaterial>>,
}

impl Overlay {
    pub fn hide(&mut self) {
        self.0 = None;
    }

    /// Shows a sketch in the world of `node`, which must be in the tree. An unchanged sketch is not
    /// sent again, which lets the editor idle.
    pub fn show<D: Geometry>(&mut self, node: &Node, sketch: Sketch) {
        if sketch.is_empty() {
            return self.hide();
        }
        let shown = self.0.get_or_insert_with(|| {
            Box::new(if D::IS_3D { Shown::in_scenario() } else { Shown::on_canvas() })
        });
        if shown.sketch != sketch {
            shown.sketch = sketch;
            if D::IS_3D { shown.send_mesh(node) } else { shown.send_canvas(node) }
        }
    }

    /// Like `show`, for a sketch in metres.
    pub fn show_in_metres<D: Geometry>(&mut self, node: &Node, sketch: Sketch) {
        self.show::<D>(node, sketch.scaled(D::METRE));
    }
}

impl Shown {
    fn on_canvas() -> Self {
        let mut server = RenderingServer::singleton();
        let item = server.canvas_item_create();
        server.canvas_item_set_z_index(item, CANVAS_Z_INDEX);
        let mut material = CanvasItemMaterial::new_gd();
        material.set_light_mode(canvas_item_material::LightMode::UNSHADED);
        server.canvas_item_set_material(item, material.get_rid());
        Self { sketch: Sketch::default(), item, mesh: None, _canvas_material: Some(material) }
    }

    fn in_scenario() -> Self {
        let mut material = StandardMaterial3D::new_gd();
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_transparency(Transparency::ALPHA);
        material.set_cull_mode(CullMode::DISABLED);
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
        let mut server = RenderingServer::singleton();
        let mesh = ArrayMesh::new_gd();
        let item = server.instance_create();
        server.instance_set_base(item, mesh.get_rid());
        server.instance_geometry_set_material_override(item, material.get_rid());
        server.instance_geometry_set_cast_shadows_setting(item, ShadowCastingSetting::OFF);
        Self {
            sketch: Sketch::default(),
            item,
            mesh: Some((mesh, material)),
            _canvas_material: None,
        }
    }

    fn send_mesh(&mut self, node: &Node) {
        let world = node.get_viewport().and_then(|viewport| viewport.find_world_3d());
        let (Some(world), Some((mesh, _))) = (world, &mut self.mesh) else { return };
        RenderingServer::singleton().instance_set_scenario(self.item, world.get_scenario());
        mesh.clear_surfaces();
        for (vertices, primitive) in [
            (&self.sketch.triangles, PrimitiveType::TRIANGLES),
            (&self.sketch.lines, PrimitiveType::LINES),
        ] {
            if !vertices.points.is_empty() {
                let mut arrays = VarArray::new();
                arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
                arrays.set(ArrayType::VERTEX.to_index(), &packed::<ThreeD>(vertices).to_variant());
                arrays.set(
                    ArrayType::COLOR.to_index(),
                    &PackedColorArray::from(&vertices.colors[..]).to_variant(),
                );
                mesh.add_surface_from_arrays(primitive, &arrays);
            }
        }
    }

    fn send_canvas(&mut self, node: &Node) {
        let Some(world) = node.get_viewport().and_then(|viewport| viewport.find_world_2d()) else {
            return;
        };
        let layer = crate::class::ancestors(node)
            .find_map(|node| node.try_cast::<godot::classes::CanvasItem>().ok());
        let mut server = RenderingServer::singleton();
        server.canvas_item_set_parent(
            self.item,
            layer.map_or(world.get_canvas(), |item| item.get_canvas()),
        );
        server.canvas_item_clear(self.item);
        let Sketch { lines, triangles } = &self.sketch;
        if !triangles.points.is_empty() {
            let indices = (0..triangles.points.len() as i32).collect();
            let colors = PackedColorArray::from(&triangles.colors[..]);
            server.canvas_item_add_triangle_array(
                self.item,
                &indices,
                &packed::<TwoD>(triangles),
                &colors,
            );
        }
        if !lines.points.is_empty() {
            let colors = lines.colors.iter().step_by(2).copied().collect();
            server.canvas_item_add_multiline(self.item, &packed::<TwoD>(lines), &colors);
        }
    }
}

fn packed<D: Geometry>(vertices: &Vertices) -> PackedArray<D::Vector> {
    vertices.points.iter().map(|&point| D::to_engine(point)).collect()
}

impl Drop for Shown {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.item);
    }
}
