//! What a mesh costs one kind of pursuer.

use crate::class::Warnings;
use crate::scene::Geometry;
use godot::prelude::*;
use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use prowl_core::nav::mesh::LinkFlags;
use prowl_core::nav::query::{Costs, DoorSkill, MeshQuery};
use prowl_core::platformer::{METRE, QueryFilter};

pub struct ProfileProperties {
    pub travel_costs: VarDictionary,
    pub entry_costs: VarDictionary,
    pub allowed_links: i64,
    pub keys: Array<StringName>,
    pub opens_doors: bool,
}

/// What `properties!` expects.
pub struct ProfileState {
    pub settings: ProfileProperties,
}

/// A resource can be loaded, duplicated and set on any thread while agents read it.
pub struct Profile {
    state: RwLock<ProfileState>,
    pub warnings: Warnings,
}

impl Profile {
    pub fn new(owner: InstanceId) -> Self {
        let settings = ProfileProperties {
            travel_costs: VarDictionary::new(),
            entry_costs: VarDictionary::new(),
            allowed_links: LinkFlags::OPTIONAL.bits().into(),
            keys: Array::new(),
            opens_doors: true,
        };
        Self { state: RwLock::new(ProfileState { settings }), warnings: Warnings::new(owner) }
    }

    pub fn get(&self) -> RwLockReadGuard<'_, ProfileState> {
        // A warning names the resource, for which it may read it again.
        self.state.read_recursive()
    }

    pub fn get_mut(&self) -> RwLockWriteGuard<'_, ProfileState> {
        self.state.write()
    }

    pub fn settings_changed(&self) {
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

/// What the mesh costs someone with this profile, or with none. `speed` is in the world's units.
pub fn costs_for<D: Geometry>(profile: Option<&Profile>, mesh: MeshQuery, speed: f32) -> Costs {
    let speed = speed / D::METRE;
    let Some(profile) = profile else {
        return Costs::plain(mesh).with_doors(|| DoorSkill { speed, ..DoorSkill::default() });
    };
    let settings = &profile.get().settings;
    Costs::new(mesh, settings.links(), |terrain| {
        let travel = profile.cost("travel_costs", &settings.travel_costs, &terrain.kind, 0.01);
        let entry = profile.cost("entry_costs", &settings.entry_costs, &terrain.kind, 0.0);
        (travel.unwrap_or(terrain.travel), entry.map_or(terrain.entry, |entry| entry / D::METRE))
    })
    .with_doors(|| settings.door_skill(speed))
}

/// The same for a side view, where `speed` is in pixels.
pub fn query_filter_for(profile: Option<&Profile>, speed: f32) -> QueryFilter {
    let (speed, plain) = (speed / METRE, QueryFilter::default());
    let Some(settings) = profile.map(Profile::get) else {
        return QueryFilter { doors: DoorSkill { speed, ..DoorSkill::default() }, ..plain };
    };
    QueryFilter {
        links: settings.settings.links(),
        doors: settings.settings.door_skill(speed),
        ..plain
    }
}

impl ProfileProperties {
    fn links(&self) -> LinkFlags {
        LinkFlags::KINDS
            - (LinkFlags::OPTIONAL - LinkFlags::from_bits_retain(self.allowed_links as u16))
    }

    fn door_skill(&self, speed: f32) -> DoorSkill {
        let keys = self.keys.iter_shared().map(|key| key.to_string()).collect();
        DoorSkill { opens_doors: self.opens_doors, keys, speed }
    }
}
