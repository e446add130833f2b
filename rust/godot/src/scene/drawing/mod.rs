//! Debug drawing. Shapes go straight to the rendering server, so they add no node to anyone's scene.

mod captions;
pub mod guard;
mod navmesh;
mod overlay;
pub mod palette;
mod side_map;
mod sketch;

pub use captions::{Captions, cursor_in, on_screen};
pub use navmesh::MapDrawing;
pub use overlay::Overlay;
pub use side_map::SideDrawing;
pub use sketch::Sketch;
