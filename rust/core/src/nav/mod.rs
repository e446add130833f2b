//! Navigation. Each of `mesh`, `bake`, `query`, `world`, `side`, `air` and `graph` uses only those before it.
//! Outside this module a mesh is seen only through `query::MeshQuery`.

pub mod air;
pub mod bake;
pub mod graph;
pub mod mesh;
pub mod query;
pub mod side;
pub mod world;

#[cfg(test)]
pub(crate) mod testing;
