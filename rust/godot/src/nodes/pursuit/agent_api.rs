//! The members that all agents share, and those that the two on a mesh have besides.

macro_rules! agent_api {
    ($class:ident, $dimension:ident, $node:ident, $vector:ident, $map:ident, $path:ident, $speed:expr,
        members { $($members:tt)* } movement { $($movement:tt)* } turning { $($turning:tt)* }
        planning { $($planning:tt)* } groups { $($groups:tt)* }
    ) => {
        use $crate::class::rules::{Any, PositionOrNone, Within};
        use $crate::class::{EnumValue, class_enum, node_from};
        use $crate::nodes::pursuit::PursuitProfile;
        use $crate::scene::{Geometry, Units};
        use prowl_core::agent::movement::{AgentStatus as Status, Locomotion as Medium, RepathReason as Reason};

        /// A length whose slider ends at so many metres.
        fn length(metres: f64) -> Within {
            Within::positive($dimension::limit_in_units(metres), $dimension::UNIT)
        }

        class_enum!($class.RepathReason {
            /// It was given another target.
            NEW_TARGET = Reason::NewTarget,
            /// It was pushed, or slid, out of its corridor.
            LEFT_PATH = Reason::LeftPath,
            /// The target left the polygon that the path ends in.
            TARGET_MOVED = Reason::TargetMoved,
            /// A polygon or link on its path is gone, or the way to an unreachable target has opened.
            MESH_CHANGED = Reason::MeshChanged,
            /// It made no progress for `stuck_time`.
            STUCK = Reason::Stuck,
            /// It nears the end of a path that the node cap or the bubble cut short.
            SEARCH_LIMIT = Reason::SearchLimit,
        });

        class_enum!($class.Locomotion {
            /// It moves over the ground.
            WALK = Medium::Walk,
            /// It flies through any free space, and keeps out of water.
            FLY = Medium::Fly,
            /// It keeps inside the terrains of the kind `water`.
            SWIM = Medium::Swim,
        });

        class_enum!($class.AgentStatus {
            /// It has no goal, or is disabled.
            IDLE = Status::Idle,
            /// It waits for mesh or for a search.
            WAITING = Status::Waiting,
            /// It follows its path.
            MOVING = Status::Moving,
            /// It waits for a door, a platform or its turn on a link, or lets another pass.
            QUEUED = Status::Queued,
            /// It crosses a link, or boards or rides a platform.
            ON_LINK = Status::OnLink,
            /// It is at its goal, with no wall or floor between.
            ARRIVED = Status::Arrived,
            /// There is no way to its goal. It goes as near as it can.
            UNREACHABLE = Status::Unreachable,
            /// It has got no nearer for three `stuck_time`s. It goes on when there is room.
            BLOCKED = Status::Blocked,
        });

        $crate::nodes::mover::mover_api! { $class, $dimension, $node, $vector, $speed, length(10.0),
            members {
                $($members)*

                /// It has arrived after `return_home`.
                #[signal]
                fn home_reached();

                /// There is no way to the goal. It goes to the nearest point and keeps the goal.
                #[signal]
                fn target_unreachable();

                /// Something has stood in its way for three `stuck_time`s. It rests, and goes on when there is room.
                #[signal]
                fn blocked();

                /// What `get_status` gives has changed. Each still goal ends in `ARRIVED`, `UNREACHABLE` or `BLOCKED`.
                #[signal]
                fn status_changed(status: EnumValue<AgentStatus>);

                /// It has planned a new path.
                #[signal]
                fn path_changed(reason: EnumValue<RepathReason>);

                /// It is at the start of a link. With `auto_traverse_links` off, it now waits for `finish_link`.
                #[signal]
                fn link_entered(kind: EnumValue<LinkKind>, from: $vector, to: $vector);

                /// It is across the link, or the link has gone from under it.
                #[signal]
                fn link_exited();

                /// What it is doing.
                #[func]
                fn get_status(&self) -> EnumValue<AgentStatus> {
                    EnumValue::new(self.state.with_agent(|agent, _| agent.status()) as i64)
                }

                /// What it is doing, or what stops it, in a sentence that names the cause and the node. It is for
                /// debugging: to measure a gap, it may bake a few tiles.
                #[func]
                fn explain(&self) -> GString {
                    GString::from(&self.state.explain())
                }

                /// The length of what is left of its path, or `INF` without one.
                #[func]
                fn get_remaining_distance(&self) -> f64 {
                    let left = self.state.with_agent(|agent, spaces| agent.remaining_distance(spaces));
                    $dimension::in_units(left.unwrap_or(f32::INFINITY)).into()
                }

                /// The level unit direction that the parent, or `turn_node`, faces.
                #[func]
                fn get_facing(&self) -> $vector {
                    $dimension::to_engine(self.state.with_agent(|agent, _| agent.facing())).normalized_or_zero()
                }

                /// Shoves the parent with a velocity that dies away in half a second. It can push a body off a
                /// rim or a link.
                #[func(gd_self)]
                fn add_impulse(this: Gd<Self>, velocity: $vector) {
                    let state = this.bind().state.clone();
                    state.add_impulse(velocity);
                }

                /// The link, ladder, door or platform that it uses or waits for. Null for a generated link.
                #[func]
                fn get_current_link(&self) -> Option<Gd<$node>> {
                    node_from(self.state.with_agent(|agent, spaces| agent.facility(spaces))?)
                }

                /// Lets go of a link where it is, and plans again from there.
                #[func(gd_self)]
                fn cancel_link(this: Gd<Self>) {
                    let state = this.bind().state.clone();
                    state.leave_link(false);
                }

                /// The global point that it is heading for, or `INF` without a path.
                #[func]
                fn get_next_path_position(&self) -> $vector {
                    $dimension::place_or_nowhere(self.state.with_agent(|agent, spaces| agent.next_position(spaces)))
                }

                /// What is left of its path. Without one, `points` is empty.
                #[func]
                fn get_current_path(&self) -> Gd<$path> {
                    $path::from_path(&self.state.with_agent(|agent, spaces| agent.path(spaces)).unwrap_or_default())
                }

                /// The best path between two global points for this agent: for its size and its `profile`.
                #[func]
                fn find_path(&self, from: $vector, to: $vector) -> Gd<$path> {
                    $path::from_path(&self.state.find_path([from, to]).unwrap_or_default())
                }

                /// How many times it has planned.
                #[func]
                fn get_search_count(&self) -> i64 {
                    self.state.with_agent(|agent, _| agent.search_count()).into()
                }

                /// Makes `home_position` the goal. `home_reached` fires in place of `target_reached`.
                #[func]
                fn return_home(&self) {
                    self.state.return_home();
                }

                /// Says that your own code has carried the parent across the link.
                #[func(gd_self)]
                fn finish_link(this: Gd<Self>) {
                    let state = this.bind().state.clone();
                    let was_on_link = state.leave_link(true);
                    state.warnings.check("finish_link", was_on_link, "the agent to be on a link");
                }
            }
            movement {
                /// Whether it walks, flies or swims. A flier that is set to `WALK` lands first.
                locomotion(custom): EnumValue<Locomotion> = $crate::class::rules::Named;
                $($movement)*
                /// If on, it carries its parent across links. If off, it waits for your animation and `finish_link`.
                auto_traverse_links: bool = Any;
                /// With no goal it still falls, rides platforms, and steps aside for others and back.
                idle_physics: bool = Any;
            }
            turning {
                $($turning)*
            }
            debug {
                /// Draws what is left of its path, and the free space near a flier.
                show_debug: bool = Any;
            }
            groups {
                "Planning" {
                    /// The map to use. If unset, the one that covers it and is nearest in the tree.
                    map(custom): Option<Gd<$map>> = Any;
                    /// Its own terrain costs, and the links that it can use.
                    profile(custom): Option<Gd<PursuitProfile>> = Any;
                    /// The radius that it plans for. At 0 it is that of the parent's shapes, or the map's if there are none.
                    radius: f64 = length(2.0);
                    /// Where `return_home` leads. If left at `INF`, it becomes where the parent stands on the first tick.
                    home_position(custom): $vector = PositionOrNone;
                    /// How far below or beside the goal its ground may be.
                    target_snap_distance: f64 = length(10.0);
                    /// Time without progress before it plans again.
                    stuck_time: f64 = Within::positive(10.0, "s").at_least(0.1);
                    $($planning)*
                }
                $($groups)*
            }
        }
    };
}
pub(super) use agent_api;

macro_rules! mesh_agent_api {
    ($class:ident, $dimension:ident, $node:ident, $vector:ident, $map:ident, $path:ident, $speed:expr,
        members { $($members:tt)* } movement { $($movement:tt)* } turning { $($turning:tt)* }
        $(planning { $($planning:tt)* })?
    ) => {
        $crate::nodes::pursuit::agent_api::agent_api! { $class, $dimension, $node, $vector, $map, $path, $speed,
            members {
                $($members)*

                /// With `move_parent` off: moves the parent by your own level velocity, such as root motion,
                /// and in 3D with steps and gravity. Call it once in each physics tick.
                #[func(gd_self, rename = move)]
                fn move_by(this: Gd<Self>, velocity: $vector, delta: f64) {
                    let state = this.bind().state.clone();
                    state.move_by(velocity, delta as f32);
                }
            }
            movement {
                $($movement)*
                /// Extra room that it keeps from walls and rims, where there is some. Corners become curves.
                wall_margin: f64 = length(2.0);
            }
            turning { $($turning)* }
            planning {
                $($($planning)*)?
                /// The most nodes that one search of the polygons expands. A longer way is planned in parts.
                max_search_nodes: i64 = Within::positive(5000.0, "").at_least(1.0);
                /// How far it explores unbaked ground without getting any nearer, before it gives up.
                max_explore_distance: f64 = length(5000.0);
            }
            groups {
                "Avoidance" {
                    /// Steers round the world's other agents and its obstacles.
                    avoidance_enabled: bool = Any;
                    /// Of two agents, the one with the higher priority gives way less.
                    avoidance_priority: f64 = Within::positive(10.0, "");
                }
            }
        }
    };
}
pub(super) use mesh_agent_api;
