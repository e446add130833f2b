//! Tells a user what a map has found wrong with its level.

use crate::bridge::fixtures::{DoorNode, PlatformNode};
use crate::class::{Warnings, in_editor, instance_id};
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::agent::locomotion::{MAX_MESHES, MapListing};
use prowl_core::nav::mesh::BakeFault;
use prowl_core::nav::side::{MAX_CHUNKS, SideEvent, SideMap};
use prowl_core::nav::world::{
    Feature, MAX_PLATFORM_TILES, MAX_TILES, MapEvent, MapInput, NavMap, NavWorld,
};

/// In the editor a bake is outdated by any edit, and a node's own warnings tell of the other faults.
pub(super) fn warn_of_bake(fault: BakeFault, warnings: &Warnings) {
    if !in_editor() {
        warnings.once("baked_data", "fault", || {
            format!("{fault}, so the level is baked afresh. Select the map in the editor and press Bake, or clear it.")
        });
    }
}

pub(super) fn warn_of_mesh_event<D: Dimension>(
    event: &MapEvent,
    input: &MapInput,
    warnings: &Warnings,
) {
    let bake = &input.settings.bake;
    match *event {
        MapEvent::TileProblem(key, problem) => {
            let center = D::in_units(bake.tile_bounds(key).center());
            let problem = problem.description();
            let axis = if D::IS_3D { "z" } else { "y" };
            warnings.once("the tile", problem, || format!("at x = {:.0}, {axis} = {:.0} {problem}.", center.x, center.z));
        }
        MapEvent::PlatformTooLarge(node) => {
            let Some(platform) = PlatformNode::<D>::all().find(node) else { return };
            platform.warnings.once("its body", "size", || {
                let tile = bake.plane.map_or(48.0 * bake.cell_size, |_| bake.tile_size);
                let side = format!("{:.0} {}", D::in_units((MAX_PLATFORM_TILES as f32).sqrt() * tile), D::UNIT);
                format!("covers more than about {side} by {side}, and has no mesh. Split it into several platforms.")
            });
        }
        MapEvent::SavedBakeFault(fault) => warn_of_bake(fault, warnings),
        MapEvent::Overfull => warnings.once("bubble_radius", "size", || {
            format!("is 0, but the level has more than {MAX_TILES} tiles, and some ground was left out. Set it above 0, or set bake_bounds.")
        }),
        MapEvent::Empty { has_colliders } if !in_editor() => {
            let place = if input.bounds.is_some() { " in bake_bounds" } else { "" };
            warnings.once("the mesh", "empty", || if bake.has_endless_floor() {
                format!("is empty, because the colliders on the layers of collision_mask cover everything{place}. Take the floor's layer out of the mask.")
            } else if !D::IS_3D {
                format!("is empty, because floor_source is NAVIGATION and no painted tile or NavigationRegion2D{place} is wider than twice agent_radius. Paint some, or choose EVERYWHERE.")
            } else if has_colliders {
                format!("is empty, because no collider{place} has room to stand on. Check that floors face up and are wider than twice agent_radius.")
            } else {
                format!("is empty, because there are no colliders{place} on the layers of collision_mask. A visible mesh is not enough: give the level static bodies, or switch on use_collision for CSG shapes.")
            });
        }
        _ => {}
    }
}

pub(super) fn warn_of_too_many_sizes(listing: Option<&MapListing>, warnings: &Warnings) {
    if listing.is_some_and(|listing| listing.sizes.has_run_out) {
        warnings.once("its agents", "sizes", || {
format!("come in more than {MAX_MESHES} sizes, so some take the mesh of the nearest larger one, or else the largest. Give those that are nearly alike the same radius.")
});
    }
}

pub(super) fn warn_of_sideways_doors<D: Dimension>(nav: &NavWorld, map: &NavMap) {
    let sideways = nav.doors().filter(|(_, door)| door.is_sideways(map.mesh()));
    for door in sideways.filter_map(|(node, _)| DoorNode::<D>::all().find(node)) {
        door.warnings.once("rotation", "sideways", || {
            "leaves it along the passage, so paths lead past it. Turn it by 90°.".to_owned()
        });
    }
}

pub(super) fn warn_of_side_event(
    event: SideEvent,
    map: &SideMap,
    nav: &NavWorld,
    warnings: &Warnings,
) {
    match event {
        SideEvent::Empty => warnings.once("the level", "empty", || {
            "has no floors. Give its tiles collision polygons, or add static bodies, on the layers of collision_mask.".to_owned()
        }),
        SideEvent::Restless(place) => warnings.once("the level", "restless", || {
            let place = Vector2::new(place.x, place.y).round().to_variant();
            format!("changes in every tick, as at {place}, and is baked again each time. Give a body that keeps moving a PursuitPlatform2D, or take its layer out of collision_mask.")
        }),
        SideEvent::Overfull => warnings.once("the level", "size", || {
            format!("reaches more than 262,144 px from the origin, or covers more than {MAX_CHUNKS} chunks, and some of it was left out. Keep its colliders and the stops of its platforms nearer, and shrink the largest.")
        }),
        SideEvent::FlightsShortened(place) => warnings.once("the level", "flights", || {
            let place = Vector2::new(place.x, place.y).round().to_variant();
            format!("has more floors within one jump or fall than can be followed, as from {place}, so its longest flights were left out. Raise gravity, or lower jump_velocity, run_speed or max_fall_height.")
        }),
        SideEvent::Baked => {
            for node in map.idle_features() {
                let cause = match nav.features().get(&node) {
                    Some(Feature::Ladder { .. }) => "joins no two floors. Let it reach from one to the other, through a gap or a one-way platform that the agent fits.",
                    Some(Feature::Door(_)) => "is in nobody's way. Stand it on a floor, turned by 90°.",
                    Some(_) => "leads nowhere. Put each end within 40 px of a floor.",
                    None => "takes nobody anywhere. Give its body a shape, and list at least two stops.",
                };
                Warnings::new(instance_id(node)).once("it", "idle", || cause.to_owned());
            }
        }
        SideEvent::Settled => {}
    }
}

pub(super) fn warn_of_unknown_cost_layer(paint: &StringName, warnings: &Warnings) {
    warnings.once("cost_layer", "unknown", || {
        format!("is \"{paint}\", but no TileSet in the level has a custom data layer of that name.")
    });
}
