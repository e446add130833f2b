//! Navigation. Each of `mesh`, `bake`, `query` and `world` uses only those before it. Outside this
//! module a mesh is seen only through `query::MeshQuery`.

pub mod bake;
pub mod mesh;
pub mod query;
pub mod world;

#[cfg(test)]
pub(crate) mod testing;
