//! Defines the colours that all debug drawings and gizmos share.

use godot::builtin::Color;
use prowl_core::nav::mesh::LinkKind;

pub const CALM: Color = Color::from_rgb(0.35, 0.8, 1.0);
pub const ALARM: Color = Color::from_rgb(1.0, 0.3, 0.25);
pub const GOOD: Color = Color::from_rgb(0.3, 1.0, 0.45);
pub const NOTE: Color = Color::from_rgb(1.0, 0.8, 0.2);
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
