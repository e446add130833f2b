use crate::class::rules::Any;
use crate::class::{EnumValue, Warnings, class_enum, properties};
use godot::prelude::*;
use prowl_core::pursuit::{ALL_LINKS, Costs, LinkKind, NavMesh};
use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

/// How one kind of pursuer weighs terrain, and which links it can use.
///
/// Give it to a `PursuitAgent`, or pass it to `PursuitMap.find_path`. It is read at each search.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct PursuitProfile {
    state: Rc<Profile>,
    base: Base<Resource>,
}

class_enum!(PursuitProfile.LinkFlags {
    /// Jumps over gaps.
    LINK_JUMP = LinkKind::Jump.flag(),
    /// Drops from rims.
    LINK_DROP = LinkKind::Drop.flag(),
    /// Climbs onto ledges.
    LINK_CLIMB = LinkKind::Climb.flag(),
    /// Ladders.
    LINK_LADDER = LinkKind::Ladder.flag(),
    /// Ladders that lie flat enough to walk.
    LINK_BRIDGE = LinkKind::Bridge.flag(),
});

struct Settings {
    travel_costs: VarDictionary,
    entry_costs: VarDictionary,
    allowed_links: EnumValue<LinkFlags>,
}

struct Contents {
    settings: Settings,
}

/// What `properties!` needs, for an object that is not a node.
struct Profile {
    contents: RefCell<Contents>,
    warnings: Warnings,
}

impl Profile {
    fn get(&self) -> Ref<'_, Contents> {
        self.contents.borrow()
    }

    fn get_mut(&self) -> RefMut<'_, Contents> {
        self.contents.borrow_mut()
    }

    fn settings_changed(&self) {
        if let Ok(mut resource) = Gd::<Resource>::try_from_instance_id(self.warnings.owner()) {
            resource.emit_changed();
        }
    }

    /// Scripts edit the dictionaries in place, so entries are checked as they are used.
    fn cost(
        &self,
        name: &'static str,
        costs: &VarDictionary,
        kind: &str,
        least: f32,
    ) -> Option<f32> {
        let entry = (!costs.is_empty()).then(|| costs.get(kind)).flatten()?;
        let cost = entry.try_to_relaxed::<f32>().ok().filter(|cost| !cost.is_nan());
        if cost.is_none_or(|cost| cost < least) {
            let outcome = if cost.is_some() { "clamped" } else { "ignored" };
            self.warnings.once(name, "entry", || format!("gives \"{kind}\" the cost {entry}, which is not a number of {least} or more and is {outcome}."));
        }
        cost.map(|cost| cost.max(least))
    }
}

#[godot_api]
impl IResource for PursuitProfile {
    fn init(base: Base<Resource>) -> Self {
        let settings = Settings {
            travel_costs: VarDictionary::new(),
            entry_costs: VarDictionary::new(),
            allowed_links: EnumValue::new(ALL_LINKS.into()),
        };
        let warnings = Warnings::new(crate::class::registration::id_while_constructing(&base));
        Self {
            state: Rc::new(Profile { contents: RefCell::new(Contents { settings }), warnings }),
            base,
        }
    }
}

#[godot_api]
impl PursuitProfile {}

properties! { PursuitProfile;
    "" {
        /// From a terrain's kind to the travel cost that replaces its own. `INF` forbids it.
        travel_costs: VarDictionary = Any;
        /// From a terrain's kind to the entry cost that replaces its own. `INF` forbids it.
        entry_costs: VarDictionary = Any;
        /// The kinds of link that it can use.
        allowed_links: EnumValue<LinkFlags> = Any;
    }
}

/// What the mesh costs someone with this profile, or with none.
pub fn costs_for(profile: Option<&Gd<PursuitProfile>>, mesh: &NavMesh) -> Costs {
    let Some(profile) = profile.map(|profile| profile.bind().state.clone()) else {
        return mesh.costs(ALL_LINKS, |terrain| (terrain.travel, terrain.entry));
    };
    let settings = &profile.get().settings;
    mesh.costs(settings.allowed_links.0 as u32, |terrain| {
        let travel = profile.cost("travel_costs", &settings.travel_costs, &terrain.kind, 0.01);
        let entry = profile.cost("entry_costs", &settings.entry_costs, &terrain.kind, 0.0);
        (travel.unwrap_or(terrain.travel), entry.unwrap_or(terrain.entry))
    })
}
