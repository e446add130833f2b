//! Gizmos and their handles. The editor loads the plugin by itself, so there is nothing to enable.

mod gizmos;
mod handle;
mod layouts;
mod outlines;
mod plugin;
