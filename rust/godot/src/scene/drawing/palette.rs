//! Defines the colours that all debug drawings and gizmos share.

use godot::builtin::Color;
use prowl_core::nav::mesh::LinkKind;

/// Blue, for ordinary shapes such as cones, waypoints and stops.
pub const CALM: Color = Color::from_rgb(0.35, 0.8, 1.0);
/// Red, for what is blocked, refused or dangerous.
pub const ALARM: Color = Color::from_rgb(1.0, 0.3, 0.25);
/// Green, for what has been found or accepted.
pub const GOOD: Color = Color::from_rgb(0.3, 1.0, 0.45);
/// Yellow, for hits, volumes and other things to notice.
pub const NOTE: Color = Color::from_rgb(1.0, 0.8, 0.2);
/// Translucent grey, for misses and construction lines.
pub const FAINT: Color = Color::from_rgba(0.8, 0.8, 0.85, 0.6);

pub fn of_link(kind: LinkKind) -> Color {
    match kind {
        LinkKind::Walk => Color::WHITE,
        LinkKind::Jump => NOTE,
        LinkKind::Drop => ALARM,
        LinkKind::Climb => GOOD,
        LinkKind::Platform => CALM,
        LinkKind::Ladder | LinkKind::Bridge => Color::from_rgb(0.85, 0.5, 1.0),
    }
}
