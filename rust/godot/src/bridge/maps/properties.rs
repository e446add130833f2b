//! A map's properties and their defaults.

use crate::class::rules::exact;
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::agent::locomotion::UsualSize;
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::nav::bake::Cuboid;
use prowl_core::nav::mesh::{BakeSettings, FloorSource, Plane};
use prowl_core::nav::query::SearchMode;
use prowl_core::nav::world::{CoverSettings, MapSettings};

/// Pixels.
const DEFAULT_RADIUS_2D: f64 = 12.0;

pub struct MapProperties<D: Dimension> {
    pub collision_mask: u32,
    pub bubble_radius: f64,
    pub bake_bounds: D::Bounds,
    pub floor_source: FloorSource,
    pub cost_layer: StringName,
    pub search_mode: SearchMode,
    pub agent_radius: f64,
    pub agent_height: f64,
    pub max_step: f64,
    pub max_slope: f64,
    pub max_jump_distance: f64,
    pub max_jump_height: f64,
    pub max_drop_height: f64,
    pub max_climb_height: f64,
    pub cell_size: f64,
    pub cell_height: f64,
    pub tile_size: f64,
    pub cover_mask: u32,
    pub cover_height: f64,
    pub show_debug: bool,
    /// The editor's Bake button is waiting for the whole level.
    pub is_recording: bool,
}

impl<D: Dimension> Default for MapProperties<D> {
    fn default() -> Self {
        let bake = BakeSettings::default();
        Self {
            collision_mask: bake.mask,
            bubble_radius: 0.0,
            bake_bounds: D::Bounds::default(),
            floor_source: FloorSource::default(),
            cost_layer: StringName::default(),
            search_mode: SearchMode::default(),
            agent_radius: if D::IS_3D { exact(bake.agent_radius) } else { DEFAULT_RADIUS_2D },
            agent_height: exact(bake.agent_height),
            max_step: exact(bake.max_step),
            max_slope: exact(bake.max_slope),
            max_jump_distance: exact(bake.max_jump_distance),
            max_jump_height: exact(bake.max_jump_height),
            max_drop_height: exact(bake.max_drop_height),
            max_climb_height: exact(bake.max_climb_height),
            cell_size: exact(bake.cell_size),
            cell_height: exact(bake.cell_height),
            tile_size: exact(D::in_units(bake.tile_size)),
            cover_mask: u32::MAX,
            cover_height: 0.0,
            show_debug: false,
            is_recording: false,
        }
    }
}

impl<D: Dimension> MapProperties<D> {
    /// The box that is baked, for a map with this transform. `None` is everything.
    pub fn bounds(&self, placement: Affine3A) -> Option<Cuboid> {
        let [corner, size] = D::bounds_to_core(self.bake_bounds).map(D::in_metres);
        let center = corner + size / 2.0;
        Cuboid::new(
            placement * Affine3A::from_translation(center) * Affine3A::from_scale(size / 2.0),
        )
    }

    /// The properties that are set badly, each with what comes of that.
    pub fn flaws(&self) -> Vec<(&'static str, String)> {
        let bake = self.for_baking();
        let size = D::bounds_to_core(self.bake_bounds)[1];
        let is_flat =
            size * Vec3::ONE.with_y(D::IS_3D.into()) != Vec3::ZERO && size.min_element() == 0.0;
        let flat = is_flat.then(|| {
            (
                "bake_bounds",
                if D::IS_3D {
                    "has no volume, so everything is baked. Give it a size along all three axes."
                } else {
                    "has no area, so everything is baked. Give it a width and a height."
                }
                .to_owned(),
            )
        });
        let fault = bake.fault().map(|(name, cause)| (name, cause + " Nothing is baked."));
        fault
            .map_or_else(|| bake.coarseness(), |fault| vec![fault])
            .into_iter()
            .chain(flat)
            .collect()
    }

    pub fn for_core(&self) -> MapSettings {
        let bubble_radius =
            if self.is_recording { 0.0 } else { D::setting_in_metres(self.bubble_radius) };
        MapSettings { bake: self.for_baking(), bubble_radius, usual_size: None }
    }

    pub fn usual_size(&self) -> UsualSize {
        let is_guess = !D::IS_3D && self.agent_radius == DEFAULT_RADIUS_2D;
        UsualSize { size: self.for_baking().agent_size(), is_guess }
    }

    pub fn cover(&self) -> CoverSettings {
        CoverSettings {
            mask: self.cover_mask & self.collision_mask,
            height: self.cover_height as f32,
        }
    }

    pub fn for_baking(&self) -> BakeSettings {
        if !D::IS_3D {
            let paint = (!self.cost_layer.is_empty()).then(|| self.cost_layer.hash_u32());
            let [radius, side] =
                [self.agent_radius, self.tile_size.round()].map(D::setting_in_metres);
            return BakeSettings::flat(
                radius,
                side,
                self.collision_mask,
                Plane { floor: self.floor_source, paint },
            );
        }
        BakeSettings {
            agent_radius: self.agent_radius as f32,
            agent_height: self.agent_height as f32,
            max_step: self.max_step as f32,
            max_slope: self.max_slope as f32,
            cell_size: self.cell_size as f32,
            cell_height: self.cell_height as f32,
            tile_size: self.tile_size as f32,
            mask: self.collision_mask,
            max_jump_distance: self.max_jump_distance as f32,
            max_jump_height: self.max_jump_height as f32,
            max_drop_height: self.max_drop_height as f32,
            max_climb_height: self.max_climb_height as f32,
            plane: None,
        }
    }
}
