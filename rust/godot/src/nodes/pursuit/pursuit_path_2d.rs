use crate::scene::TwoD;

super::path_class::path_class! {
    /// A path on a `PursuitMap2D`, pulled taut.
    PursuitPath2D, TwoD, PackedVector2Array
}
