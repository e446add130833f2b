//! All that one tile is mapped from, which any thread can work on.

use super::grid::{AirSettings, Medium, corner_of, is_water};
use super::layers::{HeightCuts, Heights, Layer, combine};
use super::merging::merge;
use super::tile::{AirBox, AirTile, AirZone};
use super::voxelising::{Voxeliser, slab_of};
use crate::base::{Digest, NodeId, View};
use crate::collision::{BoundingVolume, Collider, Cover};
use crate::nav::bake::Cuboid;
use crate::nav::mesh::{SavedBake, TileKey};
use crate::nav::world::{Door, Feature};
use glam::{Affine3A, Vec3};

/// Voxels by which each half of a doorway is deeper than the door. It is over a voxel's diagonal, so that no way
/// skips a half.
const DOORWAY_DEPTH: f32 = 1.8;
/// The share of a voxel to which a recipe rounds places.
const GRAIN: f32 = 1.0 / 32.0;

pub(super) struct AirTileJob {
    pub key: TileKey,
    settings: AirSettings,
    colliders: Vec<Collider>,
    /// Of two zones that overlap, the earlier has the air.
    zones: Vec<(AirZone, Cuboid)>,
    water: Vec<Cuboid>,
    bounds: Option<Cuboid>,
}

/// The front and the back half of a doorway.
fn halves_of(
    node: NodeId,
    door: &Door,
    settings: &AirSettings,
) -> impl Iterator<Item = (AirZone, Cuboid)> {
    let voxel = settings.voxel();
    let depth = door.size.z / 2.0 + DOORWAY_DEPTH * voxel;
    let front = Vec3::new(door.front.x, 0.0, door.front.y) * depth / 2.0;
    let aside = Vec3::new(-door.front.y, 0.0, door.front.x) * (door.size.x / 2.0 + voxel);
    let up = Vec3::Y * (door.size.y / 2.0 + voxel);
    let middle = door.foot + Vec3::Y * if settings.view.is_2d() { 0.0 } else { door.size.y / 2.0 };
    [true, false].into_iter().filter_map(move |is_front| {
        let center = if is_front { middle + front } else { middle - front };
        let cube = Affine3A::from_cols(aside.into(), up.into(), front.into(), center.into());
        Some((AirZone::Doorway { door: node, is_front }, Cuboid::new(cube)?))
    })
}

impl AirTileJob {
    /// `colliders` and `features` may include some that are not near the tile.
    pub fn new<'a>(
        key: TileKey,
        settings: AirSettings,
        colliders: impl Iterator<Item = &'a Collider>,
        features: impl Iterator<Item = (NodeId, &'a Feature)>,
        bounds: Option<Cuboid>,
    ) -> Self {
        let surroundings = settings.surroundings_of(key);
        let is_near = |cuboid: &Cuboid| cuboid.bounds().intersects(&surroundings);
        let is_in_the_way = |collider: &&Collider| {
            collider.owner.layers & settings.mask != 0
                && collider.cover().is_none_or(|cover| cover == Cover::Wall)
        };
        let colliders = colliders.filter(is_in_the_way).cloned().collect();
        let (mut zones, mut volumes, mut water) = (Vec::new(), Vec::new(), Vec::new());
        for (node, feature) in features {
            match feature {
                Feature::Door(door) => zones.extend(halves_of(node, door, &settings)),
                Feature::Terrain(volume) => volumes.push(volume),
                _ => {}
            }
        }
        volumes.sort_by_key(|volume| volume.priority);
        for volume in volumes.into_iter().rev() {
            let Some(cuboid) = Cuboid::new(volume.transform) else { continue };
            if is_water(&volume.terrain) {
                water.push(cuboid);
            } else {
                // The zone takes in every voxel that the terrain touches.
                zones.push((
                    AirZone::Terrain(volume.terrain.clone()),
                    cuboid.grown(0.87 * settings.voxel()),
                ));
            }
        }
        zones.retain(|(_, cuboid)| is_near(cuboid));
        zones.truncate(u16::MAX as usize - 1);
        // From above, a flier is over the water and not in it.
        let heeds_water = settings.medium == Medium::Water || settings.view != View::TopDown;
        water.retain(|cuboid| heeds_water && is_near(cuboid));
        Self { key, settings, colliders, zones, water, bounds }
    }

    /// Whether the tile takes so little work that it is not worth a thread.
    pub fn is_plain(&self) -> bool {
        let surroundings = self.settings.surroundings_of(self.key);
        self.zones.is_empty()
            && self.colliders.iter().all(|one| slab_of(one, &surroundings).is_some())
    }

    fn is_one_way(&self, collider: &Collider) -> bool {
        self.settings.view == View::Side && collider.is_one_way()
    }

    /// The zones, in the order that the boxes number them.
    fn zone_list(&self) -> Vec<AirZone> {
        let has_one_way = self.colliders.iter().any(|collider| self.is_one_way(collider));
        let placed = self.zones.iter().map(|(zone, _)| zone.clone());
        has_one_way.then_some(AirZone::OneWay).into_iter().chain(placed).collect()
    }

    /// A swimmer's middle is in the water only where these points round it are too. So boxes of water can adjoin.
    fn swimmer_extremes(&self) -> impl Iterator<Item = Vec3> {
        let reach = self.settings.clearance() + self.settings.voxel() / 2.0;
        let axes =
            Vec3::AXES.into_iter().filter(|&axis| axis != Vec3::Y || !self.settings.view.is_2d());
        axes.flat_map(move |axis| [axis * reach, axis * -reach])
    }

    /// The lists of boxes of which a voxel has to be in one each, and the boxes that it must not be in.
    fn limits(&self) -> (Vec<Vec<Cuboid>>, Vec<Cuboid>) {
        let mut required = Vec::from_iter(self.bounds.map(|bounds| vec![bounds]));
        if self.settings.medium == Medium::Air {
            return (
                required,
                self.water.iter().map(|water| water.grown(self.settings.influence())).collect(),
            );
        }
        let water_at = |offset| self.water.iter().map(|water| water.moved(offset)).collect();
        required.extend(self.swimmer_extremes().map(water_at));
        (required, Vec::new())
    }

    pub fn run(&self) -> AirTile {
        let voxeliser = Voxeliser::new(self.settings, self.key);
        let (mut solids, mut platforms) = (Vec::new(), Vec::new());
        for collider in &self.colliders {
            voxeliser.blockers_of(
                collider,
                if self.is_one_way(collider) { &mut platforms } else { &mut solids },
            );
        }
        let (required, forbidden) = self.limits();
        let mut cuts = HeightCuts::between(self.settings.heights());
        solids.iter().for_each(|blocker| voxeliser.cut_for(blocker, &mut cuts));
        let cuboids = required
            .iter()
            .flatten()
            .chain(&forbidden)
            .chain(self.zones.iter().map(|zone| &zone.1));
        cuboids.for_each(|cuboid| voxeliser.cut_for_box(cuboid, &mut cuts));
        let heights = &cuts.finish();

        let painted = |cuboids: &[Cuboid]| {
            let mut marked = heights.blank();
            cuboids.iter().for_each(|cuboid| voxeliser.paint(cuboid, heights, &mut marked));
            marked
        };
        let mut blocked = painted(&forbidden);
        for cuboids in &required {
            combine(&mut blocked, &painted(cuboids), |blocked, inside| blocked | !inside);
        }
        solids.iter().for_each(|blocker| voxeliser.block(blocker, heights, &mut blocked));

        let zones = self.zone_list();
        let one_way = zones.contains(&AirZone::OneWay).then(|| {
            let mut marked = heights.blank();
            platforms.iter().for_each(|blocker| voxeliser.block(blocker, heights, &mut marked));
            marked
        });
        let marks =
            one_way.into_iter().chain(self.zones.iter().map(|&(_, cuboid)| painted(&[cuboid])));
        AirTile::new(boxes_of(blocked, marks, heights), zones)
            .without_pockets(|first| self.is_in_solid(first))
    }

    fn is_in_solid(&self, one: &AirBox) -> bool {
        // The point is off the grid, because a ray through an edge of a mesh counts twice.
        let voxel = (corner_of(self.key) + one.low()).as_vec3() + Vec3::new(0.47, 0.51, 0.43);
        let point = self.settings.to_metres(voxel);
        self.colliders
            .iter()
            .any(|collider| !self.is_one_way(collider) && collider.has_inside(point))
    }

    /// A digest of all that the boxes follow from. A saved tile is used if that is unchanged.
    pub fn recipe(&self) -> u64 {
        let AirSettings { radius, medium, view, .. } = self.settings;
        let grain = GRAIN * self.settings.voxel();
        let surroundings = self.settings.surroundings_of(self.key);
        let digest = &mut Digest::default();
        digest
            .text("air")
            .roughly(&[Vec3::splat(radius)], 1e-4)
            .number(medium as u64)
            .number(view as u64);
        for (_, cuboid) in &self.zones {
            digest.number(cuboid.digest(grain));
        }
        let of_collider =
            |one: &Collider| one.digest(&surroundings, grain) ^ u64::from(self.is_one_way(one));
        digest
            .all(self.bounds.iter().map(|bounds| bounds.digest(grain)))
            .all(self.water.iter().map(|water| water.digest(grain)))
            .all(self.colliders.iter().map(of_collider))
            .finish()
    }

    /// The tile from a saved bake and its recipe, if the bake has a sound one that still matches.
    pub fn load(&self, saved: &SavedBake) -> Option<(AirTile, u64)> {
        let (recipe, bytes) = saved.bytes_of(self.key, || self.recipe())?;
        let boxes: Vec<AirBox> = postcard::from_bytes(bytes).ok()?;
        let zones = self.zone_list();
        boxes
            .iter()
            .all(|one| one.is_sound(zones.len()))
            .then(|| (AirTile::new(boxes, zones), recipe))
    }
}

/// The boxes of the voxels that are not blocked. `marks` has the voxels of each zone.
fn boxes_of(
    blocked: Vec<Layer>,
    marks: impl Iterator<Item = Vec<Layer>>,
    heights: &Heights,
) -> Vec<AirBox> {
    let mut open = blocked;
    open.as_flattened_mut().iter_mut().for_each(|row| *row = !*row);
    let mut in_zones = Vec::new();
    for (mut marked, zone) in marks.zip(1..) {
        combine(&mut marked, &open, |marked, open| marked & open);
        combine(&mut open, &marked, |open, marked| open & !marked);
        merge(&mut marked, heights, zone, &mut in_zones);
    }
    let mut boxes = Vec::new();
    merge(&mut open, heights, 0, &mut boxes);
    boxes.append(&mut in_zones);
    boxes
}
