//! Debug drawing. Shapes go straight to the rendering server, so they add no node to anyone's scene.

mod captions;
mod overlay;
pub mod palette;
mod sketch;

pub use captions::{Captions, cursor_in, on_screen};
pub use overlay::Overlay;
pub use sketch::Sketch;
