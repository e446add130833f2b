//! Says in words why a detector sees a target or not.

use super::detector::DetectorNode;
use super::pass::SightScene;
use crate::class::{Instance, describe, id_of, instance_id, listed_ids, node_from};
use crate::scene::Dimension;
use godot::prelude::*;
use std::collections::BTreeSet;

impl<D: Dimension> Instance<DetectorNode<D>> {
    pub fn explain(&self, target: Option<Gd<D::Spatial>>) -> String {
        self.explain_for(Some("explain"), target)
    }

    /// For our own messages, where a closed space is nobody's mistake.
    pub fn explain_quietly(&self, target: Option<Gd<D::Spatial>>) -> String {
        self.explain_for(None, target)
    }

    /// A line for each of the nearest targets, in range or not.
    pub fn explain_nearest(&self) -> Vec<String> {
        const MAX_LINES: usize = 4;
        let found = self.look(None, |detector, viewer, scene| {
            let mut slots = Vec::new();
            scene.finder.find(detector, viewer, &mut scene.physics, &mut slots);
            let members =
                self.as_node().get_tree().get_nodes_in_group(&detector.settings.target_group);
            let pool = &mut scene.finder.pool;
            slots.extend(listed_ids(&members).filter_map(|id| pool.slot_of(id)));
            let measured = |slot| {
                let target = pool.placed(slot).filter(|target| viewer.may_see(target))?;
                Some((target.position().distance(viewer.eye.position).to_bits(), target.id()))
            };
            Ok(slots.into_iter().filter_map(measured).collect::<BTreeSet<_>>())
        });
        let line = |target: Gd<D::Spatial>| {
            format!(
                "{}: {}",
                target.upcast_ref::<Node>().get_name(),
                self.explain_quietly(Some(target.clone()))
            )
        };
        match found {
            Err(refusal) => vec![refusal.to_owned()],
            Ok(found) if found.is_empty() => {
                vec![format!(
                    "nothing that it may see is in the group \"{}\"",
                    self.get().settings.target_group
                )]
            }
            Ok(found) => found
                .into_iter()
                .take(MAX_LINES)
                .filter_map(|(_, id)| node_from(id))
                .map(line)
                .collect(),
        }
    }

    fn explain_for(&self, method: Option<&'static str>, target: Option<Gd<D::Spatial>>) -> String {
        let Some(target) = target else { return "the target is null".to_owned() };
        let detected = self.get().is_detected(id_of(&target));
        let found = self.look(method, |detector, viewer, scene| {
            let (inspection, slot) = detector.inspect(id_of(&target), viewer, scene)?;
            Ok((inspection, candidacy(detector, &target, slot, scene)))
        });
        let (inspection, is_candidate) = match found {
            Ok(found) => found,
            Err(refusal) => return refusal.to_owned(),
        };
        let sentence = inspection.explain(D::UNIT, |blocker| describe(instance_id(blocker)));
        let in_sight = inspection.points_in_sight() > 0;
        let settings = &self.get().settings;
        let remark = match is_candidate {
            _ if !in_sight && detected => format!(
                ", but still detected until min_lost_time ({} s) has passed at an update",
                settings.min_lost_time
            ),
            _ if !in_sight => return sentence,
            Err(why) => format!(", but {why}"),
            Ok(()) if detected => return sentence,
            Ok(()) if !self.is_running() => ", but the detector is paused".to_owned(),
            Ok(()) => format!(
                ", but not detected until min_visible_time ({} s) has passed at an update",
                settings.min_visible_time
            ),
        };
        sentence + &remark
    }
}

/// Whether the detector looks for this target by itself, or why not.
fn candidacy<D: Dimension>(
    detector: &DetectorNode<D>,
    node: &Gd<D::Spatial>,
    slot: usize,
    scene: &mut SightScene<D>,
) -> Result<(), String> {
    let settings = &detector.settings;
    if settings.targets.ids().contains(&id_of(node)) {
        return Ok(());
    }
    let layers = node.upcast_ref::<Object>().get("collision_layer").try_to::<u32>().unwrap_or(0);
    if !node.upcast_ref::<Node>().is_in_group(&settings.target_group)
        && layers & settings.target_mask == 0
        && !scene
            .finder
            .pool
            .shaped(slot)
            .is_some_and(|own| detector.orders.hostile_teams.contains(&own.team))
    {
        return Err(format!(
            "not in the group \"{}\", in targets or on target_mask",
            settings.target_group
        ));
    }
    let Some(area) = detector.children.area() else { return Ok(()) };
    let mut slots = vec![slot];
    scene.finder.narrow_to_area(detector, &mut scene.physics, &mut slots);
    if slots.is_empty() {
        return Err(format!(
            "outside the area {} or not on its mask",
            area.upcast_ref::<Node>().get_name()
        ));
    }
    Ok(())
}
