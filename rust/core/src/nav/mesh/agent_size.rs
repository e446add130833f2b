//! The size of an agent, and the bake settings that suit one of another size than the map's own.

use super::BakeSettings;
use crate::base::tuning;

tuning! {
    /// How a map's settings are fitted to another size.
    SIZING: SizingSettings {
        /// The factor by which a body may exceed a size and still fit it. It covers the rounding of a measurement.
        slack: f32 = 1.025,
        /// Metres: the least radius that a 3D mesh is baked for. A bake's cost rises with the inverse square of that.
        least_radius: f32 = 0.05,
        /// The cells by which the radius falls short of a whole number of them, as it does with the default settings.
        /// Near 0, erosion shuts doors that the agent fits through.
        spare_cells: f32 = 1.0 / 3.0,
        /// The widest cell of a large agent, as a share of the run of the steepest step. With wider ones it
        /// misses steep stairs.
        run_share: f32 = 0.7,
        /// The highest step of a small agent, as a share of its height. At 1 a step could not be told from a roof.
        step_share: f32 = 0.75,
        /// The fewest and the most cells over an agent's height. Rounding can take three cells from a doorway's height,
        /// so fewer would shut doorways that a small agent fits through.
        height_cells: [f32; 2] = [18.0, 240.0],
    }
}

/// The kinds of terrain that a profile forbids though they are open, and that it allows though they are forbidden.
/// Each has one bit for each of a world's `terrain_kinds`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TerrainRules {
    pub forbidden: u64,
    pub allowed: u64,
}

/// Lengths are metres. A view from above has no heights, so there the height is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AgentSize {
    pub radius: f32,
    pub height: f32,
    /// In a side view, the level's layers that the body falls through.
    pub ignored_layers: u32,
    /// In a side view, what is forbidden shapes the jumps, so other rules need other floors.
    pub terrain_rules: TerrainRules,
}

impl AgentSize {
    pub fn new(radius: f32, height: f32) -> Self {
        Self { radius, height, ..Self::default() }
    }

    pub fn fits_in(self, room: Self) -> bool {
        self.ignored_layers == room.ignored_layers
            && self.terrain_rules == room.terrain_rules
            && self.radius <= room.radius * SIZING.slack
            && self.height <= room.height * SIZING.slack
    }

    /// Whether two sizes differ by no more than rounding.
    pub fn is_like(self, other: Self) -> bool {
        self.fits_in(other) && other.fits_in(self)
    }

    /// The factor on the lengths by which a guard of this size thinks. It is a power of two, so that the members of
    /// a squad, who differ a little, agree on the cells of their search.
    pub fn thinking_scale(self) -> f32 {
        let ratio = self.radius / BakeSettings::default().agent_radius;
        if ratio.is_normal() { ratio.log2().round().exp2() } else { 1.0 }
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self { radius: self.radius * factor, height: self.height * factor, ..self }
    }

    /// Takes the other's value for each length that is not above 0.
    pub fn or(self, other: Self) -> Self {
        let pick = |own: f32, other: f32| if own > 0.0 { own } else { other };
        Self {
            radius: pick(self.radius, other.radius),
            height: pick(self.height, other.height),
            ignored_layers: self.ignored_layers | other.ignored_layers,
            terrain_rules: if self.terrain_rules == TerrainRules::default() {
                other.terrain_rules
            } else {
                self.terrain_rules
            },
        }
    }
}

impl BakeSettings {
    pub fn agent_size(&self) -> AgentSize {
        let height = if self.plane.is_some() { 0.0 } else { self.agent_height };
        AgentSize::new(self.agent_radius, height)
    }

    /// The settings for the same level and an agent of another size. The cells follow the size, so that a
    /// rat finds its holes and an ogre's mesh is cheap.
    pub fn for_size(&self, size: AgentSize) -> Self {
        if let Some(plane) = self.plane {
            return Self::flat(size.radius, self.tile_size, self.mask, plane);
        }
        let agent_radius = size.radius.max(SIZING.least_radius);
        let agent_height = size.height.max(2.0 * SIZING.least_radius);
        let max_step = self.max_step.min(SIZING.step_share * agent_height);
        let run = max_step / self.max_slope.to_radians().tan();
        let widest = if agent_radius > self.agent_radius {
            let in_proportion = self.cell_size * agent_radius / self.agent_radius;
            in_proportion.min(SIZING.run_share * run).max(self.cell_size)
        } else {
            self.cell_size
        };
        let cells = (agent_radius / widest + SIZING.spare_cells - 1e-3).ceil().max(2.0);
        let cell_size = agent_radius / (cells - SIZING.spare_cells);
        let [fewest, most] = SIZING.height_cells;
        let cell_height = self.cell_height.clamp(agent_height / most, agent_height / fewest);
        // A tile keeps its number of cells, or its border would take up much of a large agent's bake.
        let tile_size = self.tile_size * (cell_size / self.cell_size).max(1.0);
        Self { agent_radius, agent_height, max_step, cell_size, cell_height, tile_size, ..*self }
            .with_cells_in_limits()
    }
}
