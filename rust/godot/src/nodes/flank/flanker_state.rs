//! A flank tactic's lifecycle and saved state.

use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, id_of};
use crate::nodes::{Paths, Persists};
use crate::world::WorldDimension;
use crate::world::movers::{FlankerNode, grounded_warning, parent_warning};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::save;

impl<D: WorldDimension> Behaviour for FlankerNode<D> {
    type Node = Node;
    const IS_FOUND_BY_PARENT: bool = true;

    fn table() -> Option<&'static Table<Self>> {
        Some(&D::world().flankers)
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        let mut flanker = this.get_mut();
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            flanker.settings.attach(this.is_in_tree().then(|| this.as_node()));
            flanker.overlay.hide();
        } else if event == Lifecycle::PauseChanged {
            flanker.settings.parent.iter().for_each(|parent| parent.expect_overlaps());
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        this.get_mut().settings.let_go_if_idle();
    }

    fn is_transient(this: &Instance<Self>, property: &StringName) -> bool {
        this.get().settings.is_guards_goal(property)
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let settings = &this.get().settings;
        let parent = settings.parent.as_ref().map(|parent| id_of(&parent.node));
        let is_alone = |&parent: &NodeId| {
            settings.move_parent && D::world().agents.newest_child_of(parent).is_none()
        };
        let flies = parent.filter(is_alone).and_then(|parent| grounded_warning(parent, false));
        parent_warning::<D>(this.as_node()).into_iter().chain(flies).collect()
    }
}

impl<D: WorldDimension> Persists for Instance<FlankerNode<D>> {
    fn save(&self, paths: &Paths) -> save::Saved {
        let settings = &self.get().settings;
        let lean = Some(save::Number(settings.flank_strength * f64::from(settings.side)));
        let squad_lean = settings.squad_lean.map(save::Number::from);
        save::Saved {
            mover: Some(save::Mover { lean, squad_lean, ..settings.save(paths) }),
            ..save::Saved::default()
        }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> Option<()> {
        let (saved, flanker) = (saved.mover.as_ref()?, &mut *self.get_mut());
        flanker.set_lean(saved.lean?.0);
        flanker.settings.load(saved, paths);
        flanker.settings.squad_lean = saved.squad_lean.map(|lean| lean.0 as f32);
        Some(())
    }
}
