use crate::scene::ThreeD;

super::path_class::path_class! {
    /// A path on a `PursuitMap`, pulled taut.
    PursuitPath, ThreeD, PackedVector3Array
}
