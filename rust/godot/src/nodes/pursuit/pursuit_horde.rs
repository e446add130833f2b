use super::pursuit_map::PursuitMap;
use super::pursuit_map_2d::PursuitMap2D;
use super::pursuit_profile::PursuitProfile;
use crate::bridge::hordes::HordeNode;
use crate::class::rules::{Any, Named, Within, exact};
use crate::class::{EnumValue, NodeList, Shared, class_enum, properties};
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD, TwoD, Units};
use godot::classes::MultiMesh;
use godot::prelude::*;
use prowl_core::agent::movement::TurnMode as Turning;
use prowl_core::base::MAX_THREADS;
use prowl_core::horde::MemberId;

/// Tens of thousands of chasers on a `PursuitMap`, with no node or body for each.
///
/// Set `targets`, call `spawn_many`, and give it the `multimesh` of a `MultiMeshInstance3D` that is its child.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitHorde {
    state: Shared<HordeNode<ThreeD>>,
    base: Base<Node3D>,
}

/// Tens of thousands of chasers on a `PursuitMap2D`, with no node or body for each.
///
/// Set `targets`, call `spawn_many`, and give it the `multimesh` of a `MultiMeshInstance2D` that is its child.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct PursuitHorde2D {
    state: Shared<HordeNode<TwoD>>,
    base: Base<Node2D>,
}

fn packed(ids: impl IntoIterator<Item = MemberId>) -> PackedInt64Array {
    ids.into_iter().map(|id| id.0 as i64).collect()
}

macro_rules! members {
    ($class:ident, $dimension:ident, $node:ident, $vector:ident, $points:ident, $map:ident, $length:literal, $speed:literal, { $($drawing:tt)* }) => {
        #[godot_api]
        impl $class {
            /// These members have just come within `stop_distance` of a target. It comes at most once a tick for each.
            #[signal]
            fn members_arrived(target: Gd<$node>, ids: PackedInt64Array);

            /// These members have run out of health at these global places, and are gone. It comes at most once a tick.
            #[signal]
            fn members_died(ids: PackedInt64Array, positions: $points);

            /// Adds a member on the mesh nearest to a global point, and returns its id, which is never reused.
            /// It gives -1 beyond 200,000 members.
            #[func]
            fn spawn(&self, position: $vector) -> i64 {
                self.state.spawn("spawn", &[position]).and_then(|ids| ids.first().copied()).map_or(-1, |id| id.0 as i64)
            }

            /// `spawn` for each point. It adds all of them or none.
            #[func]
            fn spawn_many(&self, positions: $points) -> PackedInt64Array {
                packed(self.state.spawn("spawn_many", positions.as_slice()).unwrap_or_default())
            }

            /// Removes a member. Returns whether it was there.
            #[func]
            fn despawn(&self, id: i64) -> bool {
                self.state.despawn(id)
            }

            /// Removes all members.
            #[func]
            fn clear(&self) {
                self.state.get_mut().horde.clear();
            }

            /// The number of members.
            #[func]
            fn get_count(&self) -> i64 {
                self.state.get().horde.count() as i64
            }

            /// The global position of a member's feet, or `INF` if there is no such member.
            #[func]
            fn get_member_position(&self, id: i64) -> $vector {
                $dimension::place_or_nowhere(self.state.get().horde.position_of(MemberId(id as u64)))
            }

            /// Moves a member to the mesh nearest to a global point.
            #[func]
            fn set_member_position(&self, id: i64, position: $vector) {
                self.state.set_member_position(MemberId(id as u64), position);
            }

            /// A member's health, or 0 if there is no such member.
            #[func]
            fn get_member_health(&self, id: i64) -> f64 {
                self.state.get().horde.health_of(MemberId(id as u64)).map_or(0.0, exact)
            }

            /// Takes health from each of these members. One that falls to 0 is despawned, and `members_died` tells of it.
            #[func]
            fn damage_members(&self, ids: PackedInt64Array, amount: f64) {
                self.state.damage(ids.as_slice(), amount);
            }

            /// Knocks these members back at a velocity, which dies away. Walls stop them.
            #[func]
            fn push_members(&self, ids: PackedInt64Array, velocity: $vector) {
                self.state.push(ids.as_slice(), velocity);
            }

            /// Multiplies a member's speed, by up to 16. At 0 it is frozen, and the others go round it.
            #[func]
            fn set_member_speed_scale(&self, id: i64, scale: f64) {
                self.state.set_speed_scale(MemberId(id as u64), scale);
            }

            /// Sets the colour of a member's instance, as for a flash when it is hit.
            #[func]
            fn set_member_color(&self, id: i64, color: Color) {
                self.state.set_color(MemberId(id as u64), color);
            }

            /// The global positions of all members, in the order of `get_ids`.
            #[func]
            fn get_positions(&self) -> $points {
                Vec::from_iter(self.state.get().horde.members().map(|(_, at)| $dimension::from_metres(at))).into()
            }

            /// The ids of all members.
            #[func]
            fn get_ids(&self) -> PackedInt64Array {
                packed(self.state.get().horde.members().map(|(id, _)| id))
            }

            /// The members that reach to within `radius` of a global point, nearest first. Walls make no difference.
            #[func]
            fn get_members_in(&self, center: $vector, radius: f64) -> PackedInt64Array {
                packed(self.state.members_in(center, radius))
            }

            /// The first member between two global points, or -1. Walls make no difference, so end the ray at the first.
            #[func]
            fn intersect_ray(&self, from: $vector, to: $vector) -> i64 {
                self.state.intersect_ray([from, to]).map_or(-1, |id| id.0 as i64)
            }

            /// All the members that a beam of this `width` touches between two global points, nearest first.
            #[func]
            fn intersect_segment(&self, from: $vector, to: $vector, #[opt(default = 0.0)] width: f64) -> PackedInt64Array {
                packed(self.state.intersect_segment([from, to], width))
            }

            /// Throws the members within `radius` outward: at `speed` in the middle, and at half that at the rim.
            #[func]
            fn apply_blast(&self, center: $vector, radius: f64, speed: f64) {
                self.state.apply_blast(center, radius, speed);
            }
        }

        properties! { $class;
            "" {
                /// Each member goes for the one that is nearest on foot.
                targets: NodeList<$node> = Any;
                /// Of an average member.
                move_speed: f64 = Within::positive($dimension::limit_in_units(10.0), $speed);
                /// The share of that by which a member may be faster or slower.
                speed_variation: f64 = Within::new(0.0, 1.0, "");
                /// Members keep twice this apart. Of two hordes, the one with the smaller radius gives way.
                radius: f64 = Within::positive($dimension::limit_in_units(2.0), $length).at_least($dimension::limit_in_units(0.01));
                /// How near to its target a member stops.
                stop_distance: f64 = Within::positive($dimension::limit_in_units(10.0), $length);
                /// The health of a new member.
                max_health: f64 = Within::positive(100.0, "").at_least(0.001);
            }
            "Drawing" {
                /// It is filled on each tick, in this node's own space. The custom data of an instance are its speed, the
                /// phase of its walk, a number of its own from 0 to 1, and 1 while it is thrown.
                multimesh: Option<Gd<MultiMesh>> = Any;
                /// Turns each instance to where it is going.
                auto_rotate: bool = Any;
                $($drawing)*
            }
            "Planning" {
                /// The map to use. If unset, the one that is nearest in the tree.
                map(custom): Option<Gd<$map>> = Any;
                /// Its terrain costs, its keys, and the links that it can use.
                profile(custom): Option<Gd<PursuitProfile>> = Any;
                /// The most threads that it is spread over; 0 is one for each core, up to 8. The result is the same.
                max_threads: i64 = Within::new(0.0, MAX_THREADS as f64, "");
            }
        }
    };
}

members!(PursuitHorde, ThreeD, Node3D, Vector3, PackedVector3Array, PursuitMap, "m", "m/s", {
    /// Takes +Z as the mesh's front instead of -Z, as in `look_at`.
    use_model_front: bool = Any;
});
node_class!(PursuitHorde<HordeNode<ThreeD>>: Node3D, Node3DNotification);
class_enum!(PursuitHorde2D.TurnMode {
    /// Rotates each instance so that its +X is its front.
    ROTATE = Turning::Rotate,
    /// Mirrors each instance while it faces left.
    FLIP_X = Turning::FlipX,
    /// Leaves the instances upright.
    NONE = Turning::None,
});

members!(PursuitHorde2D, TwoD, Node2D, Vector2, PackedVector2Array, PursuitMap2D, "px", "px/s", {
    /// How an instance shows the way that it faces, while `auto_rotate` is on.
    turn_mode(custom): EnumValue<TurnMode> = Named;
    /// Draws lower members over higher ones.
    y_sort: bool = Any;
});
node_class!(PursuitHorde2D<HordeNode<TwoD>>: Node2D, CanvasItemNotification);
