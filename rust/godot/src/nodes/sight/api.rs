//! The members that `FovDetector` and `FovDetector2D` share.

macro_rules! detector_api {
    ($class:ident, $dimension:ident, $node:ident, $vector:ident, $layers:ident, $distance:expr,
        cone { $($cone:tt)* } occlusion { $($occlusion:tt)* }
    ) => {
        use $crate::class::rules::{Any, Points};
        use $crate::class::{NodeList, id_of};
        use $crate::scene::Geometry;

        #[godot_api]
        impl $class {
            /// A target has been in sight for `min_visible_time`.
            #[signal]
            fn target_detected(target: Gd<$node>);

            /// A detected target has been out of sight for `min_lost_time`, or is leaving the tree.
            /// It is still a valid node.
            #[signal]
            fn target_lost(target: Gd<$node>);

            /// The detected targets, nearest first.
            #[func]
            fn get_visible_targets(&self) -> Array<Gd<$node>> {
                self.state.visible_targets().into_iter().collect()
            }

            /// Whether `target` is detected.
            #[func]
            fn is_target_visible(&self, target: Option<Gd<Node>>) -> bool {
                target.is_some_and(|target| self.state.get().is_detected(id_of(&target)))
            }

            /// Whether a global point is in range, in the cone and not hidden. Casts a ray now.
            #[func]
            fn can_see_point(&self, point: $vector) -> bool {
                self.state.can_see_point($dimension::to_core(point))
            }

            /// Where `target` stood when it was last really in sight, or `INF` if it never was. The
            /// 32 targets that were lost most recently are remembered.
            #[func]
            fn get_last_seen_position(&self, target: Option<Gd<Node>>) -> $vector {
                let last_seen = |id| self.state.get().tracker(|tracker| tracker.last_seen_position(id));
                $dimension::or_nowhere(target.and_then(|target| last_seen(id_of(&target))))
            }

            /// Looks now instead of at the next update, and emits any signals before it returns. With
            /// physics on its own thread and outside a physics tick, it looks on the next tick.
            #[func(gd_self)]
            fn force_update(this: Gd<Self>) {
                let state = this.bind().state.clone();
                state.force_update();
            }

            /// From now on `node` and its descendants neither block sight nor are seen.
            #[func]
            fn add_exception(&self, node: Option<Gd<Node>>) {
                self.state.set_exception("add_exception", node, true);
            }

            /// Undoes `add_exception`.
            #[func]
            fn remove_exception(&self, node: Option<Gd<Node>>) {
                self.state.set_exception("remove_exception", node, false);
            }

            /// How well `target` is seen, from 0 to 1, with light, concealment and falloff. Casts rays now.
            #[func]
            fn get_visibility(&self, target: Option<Gd<$node>>) -> f64 {
                target.map_or(0.0, |target| self.state.visibility(id_of(&target)))
            }

            /// Why `target` is seen or not, such as "blocked by /root/Level/Crate". Casts rays now.
            #[func]
            fn explain(&self, target: Option<Gd<$node>>) -> GString {
                GString::from(&self.state.explain(target))
            }
        }

        $crate::class::properties! { $class;
            "" {
                /// Switching it off loses every target, with signals.
                enabled: bool = Any;
            }
            "Cone" {
                /// The full angle of the cone.
                fov_angle: f64 = Within::new(0.0, 360.0, "°");
                $($cone)*
                /// How far it sees, in world units whatever the node's scale.
                detection_range: f64 = $distance;
                /// If larger than `detection_range`, a detected target is kept out to here.
                lose_range: f64 = $distance;
                /// Inside this distance the angle is ignored. Walls still count.
                near_range: f64 = $distance;
            }
            "Targets" {
                /// Members of this group are looked for, whenever they join it. Empty for none.
                target_group: StringName = Any;
                /// More nodes to look for.
                targets: NodeList<$node> = Any;
                /// Bodies and areas on these layers are looked for too, by an overlap query.
                target_mask: u32 = $layers;
                /// The points to look for, in the target's own space; 64 at most. If empty, they come
                /// from its collision shapes.
                sample_offsets: PackedArray<$vector> = Points(prowl_core::perception::sight::MAX_SAMPLE_POINTS);
            }
            "Occlusion" {
                /// If off, it sees through everything.
                occlusion_enabled: bool = Any;
                /// The layers that block sight. A ray cast child overrides it with its own mask.
                occlusion_mask: u32 = $layers;
                $($occlusion)*
            }
            "Dimming" {
                /// It ignores targets whose `PerceptionTarget` is on this team. Empty matches none.
                team: StringName = Any;
                /// How well it sees, from the eye (0) to `detection_range` (1).
                distance_falloff: Option<Gd<godot::classes::Curve>> = Any;
                /// How well it sees, from the axis (0) to the side of the cone (1).
                angle_falloff: Option<Gd<godot::classes::Curve>> = Any;
                /// A sample point that is seen less well than this is not in sight.
                min_visibility: f64 = Within::new(0.0, 1.0, "");
            }
            "Timing" {
                /// Time between looks; 0 or less is every physics tick. Detectors spread over the ticks.
                update_interval: f64 = Within::positive(1.0, "s").or_less();
                /// Unbroken time in sight before `target_detected`.
                min_visible_time: f64 = Within::positive(5.0, "s");
                /// Unbroken time out of sight before `target_lost`.
                min_lost_time: f64 = Within::positive(5.0, "s");
            }
            "Debug" {
                /// Draws the cone, cut by walls, and the rays. The editor always shows a selected cone.
                show_debug: bool = Any;
                /// Prints each detection and loss with its reason.
                log_debug: bool = Any;
            }
        }
    };
}
pub(crate) use detector_api;
