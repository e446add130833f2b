use crate::bridge::{HeldProfile, ProfileState};
use crate::class::rules::Any;
use crate::class::{EnumValue, class_enum, properties};
use crate::ffi::registration;
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::nav::mesh::LinkKind;
use std::sync::Arc;

/// How one kind of pursuer weighs terrain, and which links it can use.
///
/// Give it to a `PursuitAgent`, or pass it to `PursuitMap.find_path`. It is read at each search.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct PursuitProfile {
    state: Arc<ProfileState>,
    base: Base<Resource>,
}

class_enum!(flags PursuitProfile.LinkFlags {
    /// Jumps over gaps.
    LINK_JUMP = LinkKind::Jump.flag().bits(),
    /// Drops from rims.
    LINK_DROP = LinkKind::Drop.flag().bits(),
    /// Climbs onto ledges.
    LINK_CLIMB = LinkKind::Climb.flag().bits(),
    /// Ladders.
    LINK_LADDER = LinkKind::Ladder.flag().bits(),
    /// Ladders that lie flat enough to walk.
    LINK_BRIDGE = LinkKind::Bridge.flag().bits(),
});

#[godot_api]
impl IResource for PursuitProfile {
    fn init(base: Base<Resource>) -> Self {
        #[expect(clippy::arc_with_non_send_sync, reason = "its dictionaries are behind its lock")]
        let state = Arc::new(ProfileState::new(registration::id_while_constructing(&base)));
        Self { state, base }
    }
}

#[godot_api]
impl PursuitProfile {
    /// The profile as a node of one dimension holds it.
    pub(crate) fn hold<D: Dimension>(this: Gd<Self>) -> HeldProfile {
        let state = this.bind().state.clone();
        HeldProfile::new::<D>(this.upcast(), state)
    }
}

properties! { PursuitProfile;
    "" {
        /// From a terrain's kind to the travel cost that replaces its own. `INF` forbids it.
        travel_costs: VarDictionary = Any;
        /// From a terrain's kind to the entry cost that replaces its own. `INF` forbids it.
        entry_costs: VarDictionary = Any;
        /// The kinds of link that it can use.
        allowed_links(custom): EnumValue<LinkFlags> = Any;
        /// The keys of the locked doors that it passes.
        keys: Array<StringName> = Any;
        /// If off, it passes only doors that are open.
        opens_doors: bool = Any;
    }
}

impl ProfileState {
    fn allowed_links(&self) -> EnumValue<LinkFlags> {
        EnumValue::new(self.get().settings.allowed_links)
    }

    fn set_allowed_links(&self, flags: EnumValue<LinkFlags>) {
        self.get_mut().settings.allowed_links = flags.0;
    }
}
