//! A guard's properties and their defaults.

use crate::scene::Dimension;
use prowl_core::behaviour::guard::{GuardSettings, Role};

pub struct GuardProperties {
    pub enabled: bool,
    pub pauses_with_parent: bool,
    pub role: Role,
    pub first_waypoint: i64,
    pub walk_speed: f64,
    pub run_speed: f64,
    pub attack_range: f64,
    pub look_time: f64,
    pub search_time: f64,
    pub caution_time: f64,
    pub fire_time: f64,
    pub cover_time: f64,
    pub follow_distance: f64,
    pub leash_distance: f64,
    pub roam_radius: f64,
    pub show_debug: bool,
}

impl Default for GuardProperties {
    fn default() -> Self {
        Self {
            enabled: true,
            pauses_with_parent: false,
            role: Role::Melee,
            first_waypoint: 0,
            walk_speed: 0.0,
            run_speed: 0.0,
            attack_range: 0.0,
            look_time: 1.5,
            search_time: 20.0,
            caution_time: 60.0,
            fire_time: 4.0,
            cover_time: 2.0,
            follow_distance: 0.0,
            leash_distance: 0.0,
            roam_radius: 0.0,
            show_debug: false,
        }
    }
}

impl GuardProperties {
    pub fn for_core<D: Dimension>(&self) -> GuardSettings {
        // A length of 0 stands for the default of the guard's dimension.
        let metres = |given: f64, [in_3d, in_2d]: [f64; 2]| {
            let default = if D::IS_3D { in_3d } else { in_2d };
            D::setting_in_metres(if given > 0.0 { given } else { default })
        };
        let range = if self.role == Role::Ranged { [10.0, 250.0] } else { [1.5, 40.0] };
        GuardSettings {
            role: self.role,
            walk_speed: metres(self.walk_speed, [1.5, 60.0]),
            run_speed: metres(self.run_speed, [3.5, 150.0]),
            attack_range: metres(self.attack_range, range),
            look_time: self.look_time as f32,
            search_time: self.search_time as f32,
            caution_time: self.caution_time as f32,
            fire_time: self.fire_time as f32,
            cover_time: self.cover_time as f32,
            follow_distance: metres(self.follow_distance, [3.0, 96.0]),
            leash_distance: D::setting_in_metres(self.leash_distance),
            roam_radius: D::setting_in_metres(self.roam_radius),
            max_attackers: 0,
            has_usual_range: self.attack_range <= 0.0,
        }
    }
}
