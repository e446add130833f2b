//! The three ways in which a game shows its world.

use glam::Vec3;

/// Core is 3D throughout. Both 2D views lie in the XZ plane, with +Z down the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    /// A 3D game.
    #[default]
    Spatial,
    TopDown,
    Side,
}

impl View {
    /// The direction from a character's feet to its head. It is zero in a view from above.
    pub fn up(self) -> Vec3 {
        match self {
            Self::Spatial => Vec3::Y,
            Self::TopDown => Vec3::ZERO,
            Self::Side => Vec3::NEG_Z,
        }
    }

    /// The direction that a node faces, in its own space.
    pub fn forward(self) -> Vec3 {
        if self.is_2d() { Vec3::X } else { Vec3::NEG_Z }
    }

    pub fn is_2d(self) -> bool {
        self != Self::Spatial
    }
}
