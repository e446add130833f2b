//! Gizmos, their handles and the Bake button. The editor loads the plugin by itself, so there is nothing to enable.

mod bake_bar;
mod gizmos;
mod handle;
mod layouts;
mod outlines;
mod plugin;
