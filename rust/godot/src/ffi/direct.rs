//! Makes the few engine calls that run thousands of times a tick, without the bindings in between.
//! The bindings take a global lock on each call, which makes a ray slower than it is from GDScript.

use godot::classes::{CharacterBody3D, PhysicsDirectSpaceState3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};
use smallvec::SmallVec;
use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

/// An engine method, identified by its hash in the 4.3 API. Later versions of Godot keep those
/// hashes working.
struct Method {
    class: &'static CStr,
    name: &'static CStr,
    hash: i64,
    bind: OnceLock<usize>,
}

struct RayMethods {
    set_from: Method,
    set_to: Method,
    set_mask: Method,
    intersect: Method,
}

static RAY_2D: RayMethods = RayMethods {
    set_from: Method::new(c"PhysicsRayQueryParameters2D", c"set_from", 743155724),
    set_to: Method::new(c"PhysicsRayQueryParameters2D", c"set_to", 743155724),
    set_mask: Method::new(c"PhysicsRayQueryParameters2D", c"set_collision_mask", 1286410249),
    intersect: Method::new(c"PhysicsDirectSpaceState2D", c"intersect_ray", 1590275562),
};

static RAY_3D: RayMethods = RayMethods {
    set_from: Method::new(c"PhysicsRayQueryParameters3D", c"set_from", 3460891852),
    set_to: Method::new(c"PhysicsRayQueryParameters3D", c"set_to", 3460891852),
    set_mask: Method::new(c"PhysicsRayQueryParameters3D", c"set_collision_mask", 1286410249),
    intersect: Method::new(c"PhysicsDirectSpaceState3D", c"intersect_ray", 3957970750),
};

struct CharacterMethods {
    velocity: Method,
    set_velocity: Method,
    move_and_slide: Method,
    is_on_floor: Method,
    platform_velocity: Method,
}

static CHARACTER_2D: CharacterMethods = CharacterMethods {
    velocity: Method::new(c"CharacterBody2D", c"get_velocity", 3341600327),
    set_velocity: Method::new(c"CharacterBody2D", c"set_velocity", 743155724),
    move_and_slide: Method::new(c"CharacterBody2D", c"move_and_slide", 2240911060),
    is_on_floor: Method::new(c"CharacterBody2D", c"is_on_floor", 36873697),
    platform_velocity: Method::new(c"CharacterBody2D", c"get_platform_velocity", 3341600327),
};

static CHARACTER_3D: CharacterMethods = CharacterMethods {
    velocity: Method::new(c"CharacterBody3D", c"get_velocity", 3360562783),
    set_velocity: Method::new(c"CharacterBody3D", c"set_velocity", 3460891852),
    move_and_slide: Method::new(c"CharacterBody3D", c"move_and_slide", 2240911060),
    is_on_floor: Method::new(c"CharacterBody3D", c"is_on_floor", 36873697),
    platform_velocity: Method::new(c"CharacterBody3D", c"get_platform_velocity", 3360562783),
};

static ON_FLOOR_ONLY: Method = Method::new(c"CharacterBody3D", c"is_on_floor_only", 36873697);
static COLLISION_MASK: Method =
    Method::new(c"CollisionObject3D", c"get_collision_mask", 3905245786);
static SET_QUERY_TRANSFORM: Method =
    Method::new(c"PhysicsShapeQueryParameters3D", c"set_transform", 2952846383);
static INTERSECT_SHAPE: Method =
    Method::new(c"PhysicsDirectSpaceState3D", c"intersect_shape", 3762137681);
static EMIT_SIGNAL: Method = Method::new(c"Object", c"emit_signal", 4047867050);
static CAN_PROCESS: Method = Method::new(c"Node", c"can_process", 36873697);
static IS_INSIDE_TREE: Method = Method::new(c"Node", c"is_inside_tree", 36873697);
static GLOBAL_TRANSFORM_2D: Method =
    Method::new(c"CanvasItem", c"get_global_transform", 3814499831);
static GLOBAL_TRANSFORM_3D: Method = Method::new(c"Node3D", c"get_global_transform", 3229777777);
static SET_GLOBAL_TRANSFORM_2D: Method =
    Method::new(c"Node2D", c"set_global_transform", 2761652528);
static SET_GLOBAL_TRANSFORM_3D: Method =
    Method::new(c"Node3D", c"set_global_transform", 2952846383);
static CELL_ITEM: Method = Method::new(c"GridMap", c"get_cell_item", 3724960147);

impl Method {
    const fn new(class: &'static CStr, name: &'static CStr, hash: i64) -> Self {
        Self { class, name, hash, bind: OnceLock::new() }
    }

    fn bind(&self) -> sys::GDExtensionMethodBindPtr {
        let look_up = || {
            let [class, name] =
                [self.class, self.name].map(|text| StringName::from(&*text.to_string_lossy()));
            // SAFETY: both names outlive the call.
            let bind = unsafe {
                interface_fn!(classdb_get_method_bind)(
                    class.string_sys(),
                    name.string_sys(),
                    self.hash,
                )
            };

            bind as usize
        };
        *self.bind.get_or_init(look_up) as sys::GDExtensionMethodBindPtr
    }

    /// # Safety
    /// `object` is alive and of the method's class, and the pointers are of the types it takes and returns.
    unsafe fn call<T: GodotClass>(
        &self,
        object: &Gd<T>,
        arguments: &[*const c_void],
        result: *mut c_void,
    ) {
        // SAFETY: the caller guarantees the object and the pointers.
        unsafe {
            interface_fn!(object_method_bind_ptrcall)(
                self.bind(),
                object.obj_sys(),
                arguments.as_ptr().cast(),
                result.cast(),
            )
        }
    }

    /// Calls a method that takes nothing. An object that has been freed gives the default.
    ///
    /// # Safety
    /// `object` is of the method's class, and `R` has the layout of what the method returns.
    unsafe fn get<T: GodotClass, R: Default>(&self, object: &Gd<T>) -> R {
        let mut result = R::default();
        if object.is_instance_valid() {
            // SAFETY: the object is alive, and the caller guarantees the rest.
            unsafe { self.call(object, &[], (&raw mut result).cast()) };
        }
        result
    }

    /// Calls a method that takes one value and returns nothing, unless the object has been freed.
    ///
    /// # Safety
    /// `object` is of the method's class, and `V` has the layout of what the method takes.
    unsafe fn set<T: GodotClass, V>(&self, object: &Gd<T>, value: V) {
        if object.is_instance_valid() {
            // SAFETY: the object is alive, and the caller guarantees the rest.
            unsafe { self.call(object, &[address(&value)], std::ptr::null_mut()) };
        }
    }
}

fn address<T>(value: &T) -> *const c_void {
    std::ptr::from_ref(value).cast()
}

/// The ray query of one dimension.
pub trait RayQuery: GodotClass {
    type State: GodotClass;
    type Vector;

    fn aim(query: &Gd<Self>, from: Self::Vector, to: Self::Vector, mask: u32);
    /// Casts the ray, and returns the engine's result, which is empty for a miss.
    fn intersect(query: &Gd<Self>, state: &Gd<Self::State>) -> VarDictionary;
}

macro_rules! ray_query {
    ($query:ident, $state:ident, $vector:ident, $methods:ident) => {
        impl RayQuery for godot::classes::$query {
            type State = godot::classes::$state;
            type Vector = $vector;

            fn aim(query: &Gd<Self>, from: $vector, to: $vector, mask: u32) {
                // SAFETY: a query is reference-counted and so alive, and integers are passed as 64 bits.
                unsafe {
                    $methods.set_from.call(query, &[address(&from)], std::ptr::null_mut());
                    $methods.set_to.call(query, &[address(&to)], std::ptr::null_mut());
                    $methods.set_mask.call(
                        query,
                        &[address(&i64::from(mask))],
                        std::ptr::null_mut(),
                    );
                }
            }

            fn intersect(query: &Gd<Self>, state: &Gd<Self::State>) -> VarDictionary {
                let mut result = VarDictionary::new();
                if state.is_instance_valid() {
                    let pointer = query.obj_sys();
                    // SAFETY: an object is passed as the address of its pointer.
                    unsafe {
                        $methods.intersect.call(
                            state,
                            &[address(&pointer)],
                            result.sys_mut().cast(),
                        )
                    };
                }
                result
            }
        }
    };
}

ray_query!(PhysicsRayQueryParameters2D, PhysicsDirectSpaceState2D, Vector2, RAY_2D);
ray_query!(PhysicsRayQueryParameters3D, PhysicsDirectSpaceState3D, Vector3, RAY_3D);

/// A character body of one dimension. One that has been freed does nothing, and gives zero or false.
pub trait Character: GodotClass {
    type Vector;

    fn velocity(body: &Gd<Self>) -> Self::Vector;
    fn set_velocity(body: &Gd<Self>, velocity: Self::Vector);
    fn move_and_slide(body: &Gd<Self>);
    fn is_on_floor(body: &Gd<Self>) -> bool;
    fn platform_velocity(body: &Gd<Self>) -> Self::Vector;
}

macro_rules! character {
    ($class:ident, $vector:ident, $methods:ident) => {
        // SAFETY: each method is of this class, and vectors and `bool` have the engine's layout.
        impl Character for godot::classes::$class {
            type Vector = $vector;

            fn velocity(body: &Gd<Self>) -> $vector {
                unsafe { $methods.velocity.get(body) }
            }

            fn set_velocity(body: &Gd<Self>, velocity: $vector) {
                unsafe { $methods.set_velocity.set(body, velocity) }
            }

            fn move_and_slide(body: &Gd<Self>) {
                let _has_collided: bool = unsafe { $methods.move_and_slide.get(body) };
            }

            fn is_on_floor(body: &Gd<Self>) -> bool {
                unsafe { $methods.is_on_floor.get(body) }
            }

            fn platform_velocity(body: &Gd<Self>) -> $vector {
                unsafe { $methods.platform_velocity.get(body) }
            }
        }
    };
}

character!(CharacterBody2D, Vector2, CHARACTER_2D);
character!(CharacterBody3D, Vector3, CHARACTER_3D);

/// Whether a character's last slide met a floor, and no wall or ceiling.
pub fn is_on_floor_only(body: &Gd<CharacterBody3D>) -> bool {
    // SAFETY: `bool` has the engine's layout.
    unsafe { ON_FLOOR_ONLY.get(body) }
}

pub fn collision_mask(body: &Gd<CharacterBody3D>) -> u32 {
    // SAFETY: integers are returned as 64 bits.
    unsafe { COLLISION_MASK.get::<_, i64>(body) as u32 }
}

/// Moves a query's shape, and tells whether it overlaps anything there. `result` is only scratch space.
pub fn overlaps_any(
    state: &Gd<PhysicsDirectSpaceState3D>,
    query: &Gd<PhysicsShapeQueryParameters3D>,
    transform: Transform3D,
    result: &mut Array<VarDictionary>,
) -> bool {
    if !state.is_instance_valid() {
        return true;
    }
    let pointer = query.obj_sys();
    // SAFETY: a query is reference-counted and so alive, an object is passed as the address of its pointer, and
    // the engine assigns to `result`, which has the type that it returns.
    unsafe {
        SET_QUERY_TRANSFORM.call(query, &[address(&transform)], std::ptr::null_mut());
        INTERSECT_SHAPE.call(state, &[address(&pointer), address(&1i64)], result.sys_mut().cast());
    }
    !result.is_empty()
}

/// Emits a signal, unless the object has been freed.
pub fn emit_signal<T: GodotClass>(object: &Gd<T>, signal: &StringName, arguments: &[Variant]) {
    if !object.is_instance_valid() {
        return;
    }
    let signal = signal.to_variant();
    let all = std::iter::once(&signal).chain(arguments);
    let pointers = SmallVec::<[_; 6]>::from_iter(all.map(Variant::var_sys));
    let mut result = Variant::nil();
    let mut error = sys::default_call_error();
    // SAFETY: the object is alive, the arguments outlive the call, and a nil variant may be overwritten.
    unsafe {
        interface_fn!(object_method_bind_call)(
            EMIT_SIGNAL.bind(),
            object.obj_sys(),
            pointers.as_ptr(),
            pointers.len() as i64,
            result.var_sys_mut().cast(),
            &raw mut error,
        );
    }
}

/// False too for a node that has been freed.
pub fn is_inside_tree<T: Inherits<Node>>(node: &Gd<T>) -> bool {
    // SAFETY: the object is a node, and `bool` has the engine's layout.
    unsafe { IS_INSIDE_TREE.get(node) }
}

/// False too for a node that has been freed.
pub fn can_process<T: Inherits<Node>>(node: &Gd<T>) -> bool {
    // SAFETY: the object is a node, and `bool` has the engine's layout.
    unsafe { CAN_PROCESS.get(node) }
}

/// Returns a node's global transform, or the identity if the node has been freed.
pub fn global_transform_2d(node: &Gd<Node2D>) -> Transform2D {
    // SAFETY: the type has the engine's layout.
    unsafe { GLOBAL_TRANSFORM_2D.get(node) }
}

/// Returns a node's global transform, or the identity if the node has been freed.
pub fn global_transform_3d(node: &Gd<Node3D>) -> Transform3D {
    // SAFETY: the type has the engine's layout.
    unsafe { GLOBAL_TRANSFORM_3D.get(node) }
}

pub fn set_global_transform_2d(node: &Gd<Node2D>, transform: Transform2D) {
    // SAFETY: the type has the engine's layout.
    unsafe { SET_GLOBAL_TRANSFORM_2D.set(node, transform) }
}

pub fn set_global_transform_3d(node: &Gd<Node3D>, transform: Transform3D) {
    // SAFETY: the type has the engine's layout.
    unsafe { SET_GLOBAL_TRANSFORM_3D.set(node, transform) }
}

/// Returns those of `cells` that hold an item, each with its item.
pub fn filled_cells(
    map: &Gd<godot::classes::GridMap>,
    cells: impl Iterator<Item = Vector3i>,
) -> Vec<(Vector3i, i32)> {
    let item_in = |cell: Vector3i| {
        let mut item = -1i64;
        // SAFETY: the node is alive, no script runs meanwhile, and integers are passed as 64 bits.
        unsafe { CELL_ITEM.call(map, &[address(&cell)], (&raw mut item).cast()) };
        (item >= 0).then_some((cell, item as i32))
    };
    if map.is_instance_valid() { cells.filter_map(item_in).collect() } else { Vec::new() }
}

/// Reads a field of a query's result, with one look-up and no copy. A missing key is added, as
/// null.
pub fn field<T: FromGodot + Default>(result: &mut VarDictionary, key: &Variant) -> T {
    // SAFETY: the engine returns the address of the entry, which lives as long as the dictionary.
    let value = unsafe {
        &*interface_fn!(dictionary_operator_index)(result.sys_mut(), key.var_sys())
            .cast::<Variant>()
    };
    value.try_to().unwrap_or_default()
}
