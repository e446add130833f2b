//! A detector's properties and their defaults.

use crate::class::WatchedList;
use crate::scene::Dimension;
use godot::classes::Curve;
use godot::prelude::*;

pub struct DetectorSettings<D: Dimension> {
    pub enabled: bool,
    pub fov_angle: f64,
    pub vertical_fov_angle: f64,
    pub detection_range: f64,
    pub lose_range: f64,
    pub near_range: f64,
    pub target_group: StringName,
    pub targets: WatchedList<D::Spatial>,
    pub target_mask: u32,
    pub sample_offsets: PackedArray<D::Vector>,
    pub occlusion_enabled: bool,
    pub occlusion_mask: u32,
    pub one_way_blocks_sight: bool,
    pub update_interval: f64,
    pub min_visible_time: f64,
    pub min_lost_time: f64,
    pub team: StringName,
    pub distance_falloff: Option<Gd<Curve>>,
    pub angle_falloff: Option<Gd<Curve>>,
    pub min_visibility: f64,
    pub show_debug: bool,
    pub log_debug: bool,
}

impl<D: Dimension> Default for DetectorSettings<D> {
    fn default() -> Self {
        let (fov_angle, detection_range, min_time) =
            if D::IS_3D { (120.0, 15.0, 0.0) } else { (90.0, 300.0, 0.2) };
        Self {
            enabled: true,
            fov_angle,
            vertical_fov_angle: 0.0,
            detection_range,
            lose_range: 0.0,
            near_range: 0.0,
            target_group: "player".into(),
            targets: WatchedList::default(),
            target_mask: 0,
            sample_offsets: PackedArray::new(),
            occlusion_enabled: true,
            occlusion_mask: u32::MAX,
            one_way_blocks_sight: true,
            update_interval: 0.1,
            min_visible_time: min_time,
            min_lost_time: min_time,
            team: StringName::default(),
            distance_falloff: None,
            angle_falloff: None,
            min_visibility: 0.05,
            show_debug: false,
            log_debug: false,
        }
    }
}
