//! What a mesh is baked for, and how it is cut into tiles.

use super::tile_key::{MAX_INDEX, TileKey, TileRange};
use crate::collision::Aabb;
use glam::Vec3;

/// The fewest and the most cells along a tile's side.
const TILE_CELLS: std::ops::RangeInclusive<f32> = 8.0..=512.0;
/// The greatest radius of an agent, in cells. Each tile is baked with a border that wide.
const MAX_RADIUS_CELLS: f32 = 100.0;
/// The least and the greatest height of an agent, in cells. Recast counts headroom in a byte.
const HEIGHT_CELLS: std::ops::RangeInclusive<f32> = 3.0..=250.0;
/// The longest jump that can be generated, in metres. Every tile reads the colliders this far round it.
const MAX_LINK_LIMIT: f32 = 50.0;

/// What a 2D level has for a floor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FloorSource {
    /// The floor is all that no wall covers.
    #[default]
    Everywhere,
    /// The floor is the outlines that are marked as floors.
    Navigation,
}

/// The settings that only a 2D bake has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    pub floor: FloorSource,
    /// The data layer whose painted tiles give terrains, as in `Paint::source`.
    pub paint: Option<u32>,
}

/// The agent that a mesh is baked for, and the mesh's resolution. Lengths are metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BakeSettings {
    pub agent_radius: f32,
    pub agent_height: f32,
    pub max_step: f32,
    /// The steepest walkable slope, in degrees.
    pub max_slope: f32,
    pub cell_size: f32,
    pub cell_height: f32,
    /// The side of a tile. A 3D bake rounds it to whole cells.
    pub tile_size: f32,
    pub mask: u32,
    /// The longest jump, from rim to rim. As with the heights of drops and climbs, 0 generates no such links.
    pub max_jump_distance: f32,
    /// How much higher a jump may land.
    pub max_jump_height: f32,
    pub max_drop_height: f32,
    pub max_climb_height: f32,
    /// The settings of a 2D mesh. That is baked from outlines and not from voxels, and its cell size serves
    /// only as a tolerance.
    pub plane: Option<Plane>,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self {
            agent_radius: 0.4,
            agent_height: 1.8,
            max_step: 0.35,
            max_slope: 45.0,
            cell_size: 0.15,
            cell_height: 0.05,
            tile_size: 16.0,
            mask: u32::MAX,
            max_jump_distance: 0.0,
            max_jump_height: 1.0,
            max_drop_height: 0.0,
            max_climb_height: 0.0,
            plane: None,
        }
    }
}

impl BakeSettings {
    pub fn flat(agent_radius: f32, tile_size: f32, mask: u32, plane: Plane) -> Self {
        /// The least radius in metres. It keeps even a point from passing between tiles that touch at a
        /// corner.
        const MIN_RADIUS: f32 = 1.0 / 128.0;
        let agent_radius = agent_radius.max(MIN_RADIUS);
        let cell_size = agent_radius / 4.0;
        // Many steps go through all the tiles within a few radii of a place, so those have to be few.
        let tile_size = tile_size.max(agent_radius);
        Self { agent_radius, cell_size, tile_size, mask, plane: Some(plane), ..Self::default() }
    }

    /// The same settings with the nearest cell size and tile size that can be baked.
    pub(super) fn with_cells_in_limits(self) -> Self {
        let cell_size = self.cell_size.max(self.agent_radius / MAX_RADIUS_CELLS * 1.01);
        let (fewest, most) = TILE_CELLS.into_inner();
        Self {
            cell_size,
            tile_size: self.tile_size.clamp(fewest * cell_size, most * cell_size),
            ..self
        }
    }

    pub fn has_endless_floor(&self) -> bool {
        self.plane.is_some_and(|plane| plane.floor == FloorSource::Everywhere)
    }

    /// Whether ground on these layers can change the mesh. Floors and paint are on all of them.
    pub fn heeds(&self, layers: u32) -> bool {
        layers & self.mask != 0 || self.plane.is_some() && layers == u32::MAX
    }

    /// Returns the metres round all other ground within which an endless or oversized floor is baked.
    pub fn vast_margin(&self) -> f32 {
        self.plane.map_or(48.0, |_| (4.0 * self.agent_radius).max(8.0))
    }

    /// If nothing can be baked, returns the property that is at fault and what is wrong with it.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        let across = (self.tile_size / self.cell_size).round();
        let up = self.agent_height / self.cell_height;
        if self.plane.is_some() {
            None
        } else if !TILE_CELLS.contains(&across) {
            let (least, most) = TILE_CELLS.into_inner();
            Some((
                "cell_size",
                format!(
                    "gives {across} cells along a tile, and the limits are {least} and {most}. Change it or tile_size."
                ),
            ))
        } else if self.agent_radius / self.cell_size > MAX_RADIUS_CELLS {
            Some((
                "agent_radius",
                format!("is more than {MAX_RADIUS_CELLS} cells. Raise cell_size."),
            ))
        } else if !HEIGHT_CELLS.contains(&up) {
            let (least, most) = HEIGHT_CELLS.into_inner();
            Some((
                "cell_height",
                format!(
                    "makes the agent {up:.0} cells tall, and the limits are {least} and {most}. Change it."
                ),
            ))
        } else {
            (self.max_jump_distance > MAX_LINK_LIMIT).then(|| {
                (
                    "max_jump_distance",
                    format!("is above {MAX_LINK_LIMIT} m. Use a PursuitLink for such a leap."),
                )
            })
        }
    }

    /// Returns a property and a warning for each way in which the cells are too coarse for the slope or the
    /// step.
    pub fn coarseness(&self) -> Vec<(&'static str, String)> {
        let step = self.climb_cells() as f32 * self.cell_height;
        let finest = step / self.max_slope.to_radians().tan();
        let slope = (self.cell_size > finest * 1.001 && step > 0.0).then(|| ("cell_size", format!("is too coarse for max_slope, so steep ground is left out. Lower it to {finest:.3} or raise max_step.")));
        let lost = self.max_step - step > 0.2 * self.max_step;
        let steps = lost.then(|| {
            (
                "cell_height",
                format!(
                    "is too coarse for max_step, so only steps of {step:.2} m are taken. Lower it."
                ),
            )
        });
        slope.into_iter().chain(steps).filter(|_| self.plane.is_none()).collect()
    }

    pub fn tile_cells(&self) -> i32 {
        (self.tile_size / self.cell_size).round().max(1.0) as i32
    }

    /// Returns the agent's radius in cells. It is at least one, so that a polygon on a tile's border always
    /// has ground beyond it.
    pub fn radius_cells(&self) -> i32 {
        (self.agent_radius / self.cell_size - 1e-3).ceil().max(1.0) as i32
    }

    pub fn border_cells(&self) -> i32 {
        self.radius_cells() + 3
    }

    pub fn climb_cells(&self) -> i32 {
        (self.max_step.min(self.agent_height) / self.cell_height + 1e-3) as i32
    }

    pub fn headroom_cells(&self) -> i32 {
        (self.agent_height / self.cell_height - 1e-3).ceil() as i32
    }

    /// The bottom of the cell that a height is in. Cells begin just under round heights, where levels
    /// put their floors, so that rounding does not make one step of a flight a cell taller.
    pub fn cell_floor(&self, height: f32) -> f32 {
        /// The share of a cell's height by which cells begin under round heights.
        const OFFSET: f32 = 0.02;
        ((height / self.cell_height + OFFSET).floor() - OFFSET) * self.cell_height
    }

    /// Returns the height of the mesh over a level floor.
    pub fn mesh_height(&self, floor: f32) -> f32 {
        self.cell_floor(floor) + self.cell_height / 2.0
    }

    pub fn is_walkable(&self, [a, b, c]: &[Vec3; 3]) -> bool {
        (b - a).cross(c - a).normalize_or_zero().y >= (self.max_slope + 0.01).to_radians().cos()
    }

    /// The agent's size, as a multiple of the default one's.
    pub fn scale(&self) -> f32 {
        self.agent_radius.max(self.cell_size) / 0.4
    }

    /// The longest edge between two terrains. A path takes an edge once, so along a longer one it could
    /// not step onto a road and off it again.
    pub fn max_terrain_edge(&self) -> f32 {
        4.0 * self.scale()
    }

    /// Returns the difference of height below which two edges at a seam are the same floor. It is half an
    /// agent's height, or a step of a small agent's, because two floors are at least a whole height apart.
    pub fn seam_height(&self) -> f32 {
        self.max_step.min(self.agent_height * 0.9).max(self.agent_height / 2.0)
    }

    /// How far the mesh keeps from walls and rims, at most.
    pub fn setback(&self) -> f32 {
        let by_cells = || (self.radius_cells() + 2) as f32 * self.cell_size;
        self.plane.map_or_else(by_cells, |_| 1.3 * self.agent_radius)
    }

    pub fn generates_links(&self) -> bool {
        self.max_jump_distance.max(self.max_drop_height).max(self.max_climb_height) > 0.0
    }

    /// Whether a generated jump may land more than a step higher than it starts.
    pub fn generates_upward_jumps(&self) -> bool {
        self.max_jump_distance > 0.0 && self.max_jump_height > self.max_step
    }

    /// How far beyond a tile a collider can change it.
    pub fn influence(&self) -> f32 {
        if self.plane.is_some() {
            return 2.2 * self.agent_radius + 0.05;
        }
        let links = if self.generates_links() {
            self.max_jump_distance.max(0.6) + 2.0 * self.setback() + self.agent_radius
        } else {
            0.0
        };
        links.max(self.border_cells() as f32 * self.cell_size)
    }

    /// Returns the side of a tile, after any rounding to whole cells.
    pub fn tile_side(&self) -> f32 {
        self.plane.map_or_else(|| self.tile_cells() as f32 * self.cell_size, |_| self.tile_size)
    }

    pub fn tile_at(&self, point: Vec3) -> TileKey {
        let index = |coordinate: f32| {
            ((coordinate / self.tile_side()).floor() as i32).clamp(-MAX_INDEX, MAX_INDEX)
        };
        TileKey { x: index(point.x), z: index(point.z) }
    }

    /// The tiles within `margin` of a zone.
    pub fn tiles_near(&self, zone: &Aabb, margin: f32) -> TileRange {
        TileRange { low: self.tile_at(zone.mins - margin), high: self.tile_at(zone.maxs + margin) }
    }

    pub fn tiles_around(&self, point: Vec3, margin: f32) -> TileRange {
        self.tiles_near(&Aabb::new(point, point), margin)
    }

    /// A tile's square, from far below to far above.
    pub fn tile_bounds(&self, key: TileKey) -> Aabb {
        let line = |tile: i32| {
            self.plane.map_or_else(
                || self.line(tile * self.tile_cells()),
                |_| tile as f32 * self.tile_size,
            )
        };
        let corner = |x: i32, y: f32, z: i32| Vec3::new(line(x), y, line(z));
        Aabb::new(corner(key.x, -1e6, key.z), corner(key.x + 1, 1e6, key.z + 1))
    }

    /// The coordinate of a line between cells. Neighbouring tiles get the very same number for it.
    pub fn line(&self, cell: i32) -> f32 {
        (f64::from(cell) * f64::from(self.cell_size)) as f32
    }
}
