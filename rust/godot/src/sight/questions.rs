//! What a game can ask a detector at any moment.

use super::detector::Detector;
use super::world::Scene;
use crate::class::{Instance, describe};
use crate::engine::{Dimension, id_of, instance_id, listed_ids, node_from};
use godot::prelude::*;
use prowl_core::glam::Vec3;
use prowl_core::sight::{Inspection, PointVerdict, Viewer, inspect, inspect_point};
use std::collections::BTreeSet;

type Refusal = &'static str;

impl<D: Dimension> Instance<Detector<D>> {
    /// Nearest first.
    pub fn visible_targets(&self) -> Vec<Gd<D::Spatial>> {
        let in_tree = |node: &Gd<D::Spatial>| node.upcast_ref::<Node>().is_inside_tree();
        let mut targets: Vec<_> =
            self.get().tracker.detected().filter_map(node_from).filter(in_tree).collect();
        if targets.len() > 1 {
            let eye = D::position(&self.node);
            // The bits of non-negative floats sort as the floats do.
            targets
                .sort_by_cached_key(|target| D::position(target).distance_squared(eye).to_bits());
        }
        targets
    }

    pub fn can_see_point(&self, point: Vec3) -> bool {
        let look = |_: &Detector<D>, viewer: &Viewer, scene: &mut Scene<D>| {
            Ok(inspect_point(viewer, point, false, &mut scene.space))
        };
        self.warnings.check("can_see_point", !point.is_nan(), "a point that is not NaN")
            && self.look(Some("can_see_point"), look) == Ok(PointVerdict::InSight)
    }

    pub fn visibility(&self, target: Option<Gd<D::Spatial>>) -> f64 {
        self.inspect(Some("get_visibility"), target)
            .map_or(0.0, |(inspection, _)| inspection.visibility())
    }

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
            scene.finder.find(detector, viewer, &mut scene.space, &mut slots);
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
        let detected =
            target.as_ref().is_some_and(|target| self.get().tracker.is_detected(id_of(target)));
        let (inspection, is_candidate) = match self.inspect(method, target) {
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

    /// Also tells whether the detector looks for this target by itself, or why not.
    fn inspect(
        &self,
        method: Option<&'static str>,
        node: Option<Gd<D::Spatial>>,
    ) -> Result<(Inspection, Result<(), String>), Refusal> {
        let node = node.ok_or("the target is null")?;
        self.look(method, |detector, viewer, scene| {
            let id = id_of(&node);
            let elsewhere = "the target is not in the detector's world";
            let slot = scene.finder.pool.slot_of(id).ok_or(elsewhere)?;
            let target = scene.finder.pool.shaped(slot).ok_or(elsewhere)?;
            if !viewer.may_see(target) {
                return Err("the target is an exception, is on its team, or carries the detector");
            }
            let inspection =
                inspect(viewer, target, detector.tracker.is_detected(id), &mut scene.space);
            let is_candidate = if method == Some("get_visibility") {
                Ok(())
            } else {
                candidacy(detector, &node, slot, scene)
            };
            Ok((inspection, is_candidate))
        })
    }

    /// Runs `question` with the scene as it is now. `method` is the one to name in a warning.
    pub fn look<T>(
        &self,
        method: Option<&'static str>,
        question: impl FnOnce(&Detector<D>, &Viewer, &mut Scene<D>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let detector = self.get();
        let world = detector
            .world()
            .filter(|_| self.is_in_tree())
            .ok_or("the detector is not in the tree")?;
        if !detector.settings.enabled {
            return Err("the detector is disabled");
        }
        let scene = &mut *world.scene.borrow_mut();
        if !match method {
            Some(method) => scene.space.open_for(method, &self.warnings),
            None => scene.space.open(),
        } {
            return Err("physics can only be asked during a physics tick");
        }
        scene.finder.begin_pass(detector.cone.range);
        let veils = world.veils();
        let viewer = detector
            .viewer(&self.node, &veils)
            .ok_or("the detector's transform has no direction")?;
        question(&detector, &viewer, scene)
    }
}

fn candidacy<D: Dimension>(
    detector: &Detector<D>,
    node: &Gd<D::Spatial>,
    slot: usize,
    scene: &mut Scene<D>,
) -> Result<(), String> {
    let settings = &detector.settings;
    if settings.targets.ids().contains(&id_of(node)) {
        return Ok(());
    }
    let layers = node.upcast_ref::<Object>().get("collision_layer").try_to::<u32>().unwrap_or(0);
    if !node.upcast_ref::<Node>().is_in_group(&settings.target_group)
        && layers & settings.target_mask == 0
    {
        return Err(format!(
            "not in the group \"{}\", in targets or on target_mask",
            settings.target_group
        ));
    }
    let Some(area) = detector.helpers.area() else { return Ok(()) };
    let mut slots = vec![slot];
    scene.finder.narrow_to_area(detector, &mut scene.space, &mut slots);
    if slots.is_empty() {
        return Err(format!(
            "outside the area {} or not on its mask",
            area.upcast_ref::<Node>().get_name()
        ));
    }
    Ok(())
}
