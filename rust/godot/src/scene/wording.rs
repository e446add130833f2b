//! Spells nodes, places and lengths for the sentences of `explain`.

use super::Dimension;
use crate::class::node_from;
use godot::prelude::*;
use prowl_core::agent::Wording;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec3;
use std::marker::PhantomData;

#[derive(Default)]
pub struct SceneWording<D>(PhantomData<D>);

/// Rounds to so many decimals, so that none is printed that is 0.
fn rounded(number: f32, decimals: i32) -> f32 {
    let factor = 10f32.powi(decimals);
    // Adding 0 takes the sign off a negative zero.
    (number * factor).round() / factor + 0.0
}

impl<D: Dimension> Wording for SceneWording<D> {
    fn node(&self, node: NodeId) -> String {
        match node_from::<Node>(node) {
            Some(node) if node.is_inside_tree() => {
                node.get_path().to_string().trim_start_matches("/root/").to_owned()
            }
            Some(node) => node.get_name().to_string(),
            None => "a body without a node".to_owned(),
        }
    }

    fn place(&self, place: Vec3) -> String {
        let on_screen = D::in_units(D::unsquash().inverse().transform_vector3(place));
        let [x, y, z] = on_screen.to_array().map(|part| rounded(part, D::IS_3D.into()));
        if D::IS_3D { format!("({x}, {y}, {z})") } else { format!("({x}, {z})") }
    }

    fn length(&self, metres: f32) -> String {
        format!("{} {}", rounded(D::in_units(metres), if D::IS_3D { 2 } else { 0 }), D::UNIT)
    }
}
