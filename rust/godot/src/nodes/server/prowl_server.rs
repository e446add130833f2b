use super::debug_switch::{is_debug_switch_on, set_debug_switch};
use super::ground_scale;
use super::saving::{collect_state, restore_state};
use crate::bridge::guards::make_danger;
use crate::bridge::maps::{MapNode, SideMapNode};
use crate::bridge::sight::{team_number, update_allies};
use crate::bridge::{make_noise, simulation};
use crate::class::{EnumValue, Warnings, class_enum, id_of, in_editor};
use crate::ffi::registration;
use crate::nodes::sight::{has_headless_cones, set_headless_cones};
use crate::scene::{Dimension, ThreeD, TwoD, node_in_tree};
use godot::classes::ProjectSettings;
use godot::global::Error;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::{perception, save};
use std::cell::{OnceCell, RefCell};

/// Makes noises and dangers, sets teams against each other, saves and loads what the guards know, shows what they are thinking, and makes runs
/// repeatable.
///
/// It is a singleton: call `ProwlServer.make_noise(self, 10.0)` from anywhere.
#[derive(GodotClass)]
#[class(tool, init, singleton, base = Object)]
pub struct ProwlServer {
    load_error: RefCell<String>,
    warnings: OnceCell<Warnings>,
    base: Base<Object>,
}

class_enum!(ProwlServer.Relation {
    /// A `ProwlGuard` looks for the other team's members as well as for its group.
    HOSTILE = perception::Relation::Hostile,
    /// Members are seen only if they are in a detector's group or list. Teams start so.
    NEUTRAL = perception::Relation::Neutral,
    /// Detectors neither see nor hear the other team, as with their own.
    ALLY = perception::Relation::Ally,
});

#[godot_api]
impl ProwlServer {
    /// Sets how two teams stand to each other, both ways. A character is on its `PerceptionTarget`'s `team`.
    #[func]
    fn set_relation(&self, team: StringName, other: StringName, relation: EnumValue<Relation>) {
        let all = [
            perception::Relation::Hostile,
            perception::Relation::Neutral,
            perception::Relation::Ally,
        ];
        let relation = all.into_iter().find(|&known| known as i64 == relation.0);
        let are_two = team != other && !team.is_empty() && !other.is_empty();
        let is_usable =
            self.warnings().check("set_relation", are_two, "the names of two different teams")
                && self.warnings().check("set_relation", relation.is_some(), "a Relation");
        if let Some(relation) = relation.filter(|_| is_usable) {
            simulation().relate(team_number(&team), team_number(&other), relation);
            update_allies::<ThreeD>();
            update_allies::<TwoD>();
        }
    }

    /// What `set_relation` has set, or `NEUTRAL`. A team is its own `ALLY`.
    #[func]
    fn get_relation(&self, team: StringName, other: StringName) -> EnumValue<Relation> {
        EnumValue::new(simulation().teams.relation(team_number(&team), team_number(&other)) as i64)
    }

    /// Makes a noise at a 2D or 3D node. Listeners within `radius` hear it before this returns.
    #[func]
    fn make_noise(
        &self,
        source: Option<Gd<Node>>,
        radius: f64,
        #[opt(default = "")] tag: StringName,
    ) {
        self.sound("make_noise", source, None, radius, tag);
    }

    /// Makes a noise at a global `Vector2` or `Vector3`, in the world of a node of that dimension.
    #[func]
    fn make_noise_at(
        &self,
        world_node: Option<Gd<Node>>,
        position: Variant,
        radius: f64,
        #[opt(default = "")] tag: StringName,
    ) {
        self.sound("make_noise_at", world_node, Some(position), radius, tag);
    }

    /// Marks the ground within `radius` of a 2D or 3D node as dangerous for `duration` seconds, or until the node leaves the
    /// tree. The danger moves with the node, and replaces any that it has. Guards get clear, and plan round it.
    #[func]
    fn make_danger(&self, source: Option<Gd<Node>>, radius: f64, duration: f64) {
        self.endanger("make_danger", source, None, radius, duration);
    }

    /// Marks the ground round a global `Vector2` or `Vector3` as dangerous, in the world of a node of that dimension.
    #[func]
    fn make_danger_at(
        &self,
        world_node: Option<Gd<Node>>,
        position: Variant,
        radius: f64,
        duration: f64,
    ) {
        self.endanger("make_danger_at", world_node, Some(position), radius, duration);
    }

    /// JSON with the state of the Prowl nodes under `root`, by relative path. The root need not be in the tree.
    #[func]
    fn save_state(&self, root: Option<Gd<Node>>) -> GString {
        self.warnings().check("save_state", root.is_some(), "a root, not null");
        let Some(text) = root.map(|root| collect_state(&root).to_json()) else {
            return GString::new();
        };
        self.warnings().check(
            "save_state",
            text.is_some(),
            "a root with at most 64 MB of state; save its parts one by one",
        );
        GString::from(&text.unwrap_or_default())
    }

    /// Restores what `save_state` wrote, with the usual signals for each difference. Restore your own
    /// transforms first. `ERR_SKIP` means that some of the state had no node to go to, and the rest was restored.
    /// On any other error nothing changes. `get_load_error` says why.
    #[func]
    fn load_state(&self, root: Option<Gd<Node>>, json: GString) -> Error {
        let parsed = if json.len() > save::MAX_BYTES {
            Err(save::LoadError::TooLarge(json.len()))
        } else {
            save::Save::from_json(&json.to_string())
        };
        let (code, cause) = match (root, parsed) {
            (None, _) => (Error::ERR_INVALID_PARAMETER, "the root is null".to_owned()),
            (_, Err(error @ save::LoadError::Malformed(_))) => {
                (Error::ERR_PARSE_ERROR, error.to_string())
            }
            (_, Err(error)) => (Error::ERR_INVALID_DATA, error.to_string()),
            (Some(root), Ok(saved)) => restore_state(&root, &saved).outcome(),
        };
        self.load_error.replace(cause);
        code
    }

    /// The cause and place of the last `load_state`'s error, or an empty string.
    #[func]
    fn get_load_error(&self) -> GString {
        GString::from(&*self.load_error.borrow())
    }

    #[func]
    fn get_show_debug(&self) -> bool {
        is_debug_switch_on()
    }

    #[func]
    fn set_show_debug(&self, value: bool) {
        set_debug_switch(value && !in_editor());
    }

    #[func]
    fn get_headless_cones(&self) -> bool {
        has_headless_cones()
    }

    #[func]
    fn set_headless_cones(&self, value: bool) {
        set_headless_cones(value);
    }

    #[func]
    fn get_deterministic(&self) -> bool {
        simulation().repeatability.is_deterministic
    }

    #[func]
    fn set_deterministic(&self, value: bool) {
        simulation().repeatability.is_deterministic = value;
    }

    #[func]
    fn get_random_seed(&self) -> i64 {
        simulation().repeatability.seed as i64
    }

    #[func]
    fn set_random_seed(&self, value: i64) {
        simulation().repeatability.seed = value as u64;
        for map in MapNode::<ThreeD>::all().nodes() {
            map.get_mut().random.seed(value as u64);
        }
        for map in MapNode::<TwoD>::all().nodes() {
            map.get_mut().random.seed(value as u64);
        }
        for map in SideMapNode::all().nodes() {
            map.get_mut().random.seed(value as u64);
        }
    }

    #[func]
    fn get_ground_scale(&self) -> Vector2 {
        TwoD::ground_scale()
    }

    #[func]
    fn set_ground_scale(&self, value: Vector2) {
        ground_scale::set(value, self.warnings());
    }

    fn warnings(&self) -> &Warnings {
        self.warnings.get_or_init(|| Warnings::new(self.base().instance_id()))
    }

    fn endanger(
        &self,
        method: &'static str,
        node: Option<Gd<Node>>,
        position: Option<Variant>,
        radius: f64,
        duration: f64,
    ) {
        let check = |is_met: bool, requirement| self.warnings().check(method, is_met, requirement);
        if !check(radius > 0.0 && duration >= 0.0, "a radius above 0 and a duration of 0 or more") {
            return;
        }
        let had_room = node.as_ref().map(id_of).and_then(|node| {
            make_danger::<ThreeD>(node, position.as_ref(), radius, duration)
                .or_else(|| make_danger::<TwoD>(node, position.as_ref(), radius, duration))
        });
        check(
            had_room.is_some(),
            "a 2D or 3D node in the tree, and any position to be a finite vector of its dimension",
        );
        check(had_room != Some(false), "fewer than 1,000 dangers to last at once");
    }

    fn sound(
        &self,
        method: &'static str,
        node: Option<Gd<Node>>,
        position: Option<Variant>,
        radius: f64,
        tag: StringName,
    ) {
        if self.warnings().check(method, radius >= 0.0, "a radius of 0 or more") {
            let radius = radius.min(1e9) as f32;
            let is_made = node.is_some_and(|node| {
                sound_in::<ThreeD>(id_of(&node), position.as_ref(), radius, &tag)
                    || sound_in::<TwoD>(id_of(&node), position.as_ref(), radius, &tag)
            });
            self.warnings().check(method, is_made, "a 2D or 3D node in the tree, and any position to be a finite vector of its dimension");
        }
    }
}

/// Makes a noise, if the node and any position are of this dimension and usable. Returns whether they are.
fn sound_in<D: Dimension>(
    node: NodeId,
    position: Option<&Variant>,
    radius: f32,
    tag: &StringName,
) -> bool {
    let Some(node) = node_in_tree::<D>(node) else { return false };
    let point = position.and_then(|position| position.try_to().ok()).map(D::to_core);
    if position.is_some() && !point.is_some_and(|point| point.is_finite()) {
        return false;
    }
    make_noise::<D>(&node, point, radius, tag.clone());
    true
}

pub fn register_server() {
    registration::class_enum::<ProwlServer, Relation>();
    registration::property::<ProwlServer, bool>(
        "show_debug",
        None,
        "Draws cones, rays, suspicion, paths and the navmesh in the running game, for the 32 nodes of each class \
         that are nearest the cursor. The guard under it says why it sees each target or not.",
    );
    registration::property::<ProwlServer, bool>(
        "deterministic",
        None,
        "If on, the same inputs give the same positions and signals on every run, with any number of threads \
         and however long a bake takes. A tick then waits for a tile that is late. The engine's own physics \
         is outside the promise. It starts as the project setting `prowl/deterministic`.",
    );
    registration::property::<ProwlServer, bool>(
        "headless_cones",
        None,
        "Builds the shapes of `FovDisplay` nodes in a headless game too, for tests that read them. If off, a \
         server pays nothing for cones.",
    );
    registration::property::<ProwlServer, i64>(
        "random_seed",
        None,
        "Seeds everything that Prowl does at random. Setting it starts each map's `get_random_point` afresh.",
    );
    registration::property::<ProwlServer, Vector2>(
        "ground_scale",
        None,
        "How the ground of a 2D game is squashed on screen, each part from 0.05 to 1. With (1, 0.5), for isometric \
         tiles, a range, an angle, a radius and a speed are all true on the ground. It starts as the project setting \
         `prowl/2d/ground_scale`.",
    );
    ground_scale::follow_project(&project_setting(ground_scale::SETTING, Vector2::ONE));
    let is_deterministic = project_setting("prowl/deterministic", false).booleanize();
    simulation().repeatability.is_deterministic = is_deterministic;
}

/// Lists a setting in the Project Settings, and reads it.
fn project_setting(name: &str, default: impl ToGodot) -> Variant {
    let mut settings = ProjectSettings::singleton();
    let default = default.to_variant();
    if !settings.has_setting(name) {
        settings.set_setting(name, &default);
    }
    settings.set_initial_value(name, &default);
    settings.set_as_basic(name, true);
    settings.get_setting_with_override(name)
}
