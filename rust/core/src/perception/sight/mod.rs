//! Who sees whom: range, then angle, then a ray, for each sample point of each target.

mod batch;
mod clarity;
mod cone;
mod detectors;
mod inspect;
pub mod outline;
mod ray_source;
mod target;
mod timer;
mod tracker;
mod viewer;
mod visibility_polygon;

pub use batch::SightBatch;
pub use clarity::{Acuity, Concealment, FACTOR_NAMES, Factors, Falloff};
pub use cone::{Cone, Eye, OutOfView};
pub use detectors::{Detector, DetectorKey, Gaze, Look, Optics, Schedule, Sight, Surroundings};
pub use inspect::{Inspection, PointVerdict, has_point_in_sight, inspect, inspect_point};
pub use ray_source::RaySource;
pub use target::{Part, Sampling, ShapeOutline, Target};
pub use timer::UpdateTimer;
pub(crate) use tracker::TrackHistory;
pub use tracker::{Announcement, MinimumTimes, REMEMBERED_TARGETS, Sighting, Tracker};
pub use viewer::{MAX_SAMPLE_POINTS, Viewer};

#[cfg(test)]
mod clarity_tests;
#[cfg(test)]
mod detector_tests;
#[cfg(test)]
mod outline_tests;
#[cfg(test)]
mod sample_point_tests;
#[cfg(test)]
mod scene_testing;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod timer_tests;
#[cfg(test)]
mod tracker_tests;
