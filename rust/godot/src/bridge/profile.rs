//! A `PursuitProfile`'s state, and how core reads it.

use crate::class::Warnings;
use crate::scene::Dimension;
use godot::prelude::*;
use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use prowl_core::nav::graph::{Profile, TerrainCosts};
use prowl_core::nav::mesh::LinkFlags;
use prowl_core::nav::query::DoorSkill;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

pub struct ProfileProperties {
    pub travel_costs: VarDictionary,
    pub entry_costs: VarDictionary,
    pub allowed_links: i64,
    pub keys: Array<StringName>,
    pub opens_doors: bool,
}

/// `properties!` expects the properties in a field called `settings`.
pub struct ProfileFields {
    pub settings: ProfileProperties,
}

/// A resource can be loaded, duplicated and set on any thread while agents read it.
pub struct ProfileState {
    state: RwLock<ProfileFields>,
    pub warnings: Warnings,
}

impl ProfileState {
    pub fn new(owner: InstanceId) -> Self {
        let settings = ProfileProperties {
            travel_costs: VarDictionary::new(),
            entry_costs: VarDictionary::new(),
            allowed_links: LinkFlags::OPTIONAL.bits().into(),
            keys: Array::new(),
            opens_doors: true,
        };
        Self { state: RwLock::new(ProfileFields { settings }), warnings: Warnings::new(owner) }
    }

    pub fn get(&self) -> RwLockReadGuard<'_, ProfileFields> {
        // A warning names the resource, for which it may read it again.
        self.state.read_recursive()
    }

    pub fn get_mut(&self) -> RwLockWriteGuard<'_, ProfileFields> {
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

/// A profile that a node has been given.
pub struct HeldProfile {
    /// Letting go of the resource can run its script, so core does not hold it.
    pub resource: Gd<Resource>,
    pub in_metres: Rc<dyn Profile>,
}

impl HeldProfile {
    pub fn new<D: Dimension>(resource: Gd<Resource>, state: Arc<ProfileState>) -> Self {
        Self { resource, in_metres: Rc::new(ProfileInMetres::<D>(state, PhantomData)) }
    }
}

/// One resource can serve both dimensions, and its lengths are in the units of whichever reads it.
struct ProfileInMetres<D>(Arc<ProfileState>, PhantomData<D>);

impl<D: Dimension> Profile for ProfileInMetres<D> {
    fn links(&self) -> LinkFlags {
        let allowed = LinkFlags::from_bits_retain(self.0.get().settings.allowed_links as u16);
        LinkFlags::KINDS - (LinkFlags::OPTIONAL - allowed)
    }

    fn door_skill(&self, speed: f32) -> DoorSkill {
        let settings = &self.0.get().settings;
        let keys = settings.keys.iter_shared().map(|key| key.to_string()).collect();
        DoorSkill { opens_doors: settings.opens_doors, keys, speed }
    }

    fn terrain_costs(&self, kind: &str) -> TerrainCosts {
        let settings = &self.0.get().settings;
        TerrainCosts {
            travel: self.0.cost("travel_costs", &settings.travel_costs, kind, 0.01),
            entry: self.0.cost("entry_costs", &settings.entry_costs, kind, 0.0).map(D::in_metres),
        }
    }
}
