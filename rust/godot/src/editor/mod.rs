//! Adds Prowl's tools to the editor: gizmos and their handles, the Bake button and the check of
//! exports. The editor loads the plugin by itself, so there is nothing to enable.

mod bake_bar;
mod export_check;
mod gizmos;
mod handle;
mod layouts;
mod outlines;
mod plugin;
