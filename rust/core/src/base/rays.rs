//! The traits by which the rules cast rays and capsules, whether the engine or the collision cache answers.

use super::{NodeId, TeamRoster};
use glam::Vec3;

/// Which colliders a query meets.
#[derive(Clone, Copy, Debug)]
pub struct Filter<'a> {
    pub mask: u32,
    /// These nodes and all their descendants are passed through.
    pub ignored: &'a [NodeId],
    /// Whether 2D one-way platforms are passed through too.
    pub passes_one_way: bool,
    /// The members of this team, and all that they carry, are passed through too.
    pub teammates: Option<(&'a TeamRoster, u32)>,
}

impl<'a> Filter<'a> {
    pub const ALL: Filter<'static> = Filter::new(u32::MAX, &[]);

    pub const fn new(mask: u32, ignored: &'a [NodeId]) -> Self {
        Self { mask, ignored, passes_one_way: false, teammates: None }
    }

    pub fn is_teammate(&self, node: NodeId) -> bool {
        self.teammates.is_some_and(|(roster, team)| roster.is_on(node, team))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub position: Vec3,
    pub normal: Vec3,
    pub collider: NodeId,
}

/// Finds the first surface on a segment. A convex shape that holds `from` is not hit.
pub trait RayCaster {
    fn cast(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<RayHit>;
}

/// Tells whether a segment is blocked, which is cheaper than finding where.
pub trait Occluders {
    /// Returns a collider that blocks the segment, which need not be the first.
    fn blocker(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<NodeId>;
}

/// Shortens a segment by `margin` at both ends, so that a surface under either end does not block it. Returns
/// `None` if nothing is left.
pub fn trim(from: Vec3, to: Vec3, margin: f32) -> Option<(Vec3, Vec3)> {
    let length = from.distance(to);
    (length > 2.0 * margin).then(|| {
        let inset = (to - from) * (margin / length);
        (from + inset, to - inset)
    })
}

/// An upright capsule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The capsule's lowest point.
    pub feet: Vec3,
    pub radius: f32,
    /// The height with both caps. Less than twice the radius counts as twice the radius.
    pub height: f32,
}

impl Capsule {
    /// The centres of its two caps, the lower first.
    pub fn spine(&self) -> [Vec3; 2] {
        [self.radius, (self.height - self.radius).max(self.radius)]
            .map(|up| self.feet + Vec3::Y * up)
    }
}

/// Asks whether a body would fit.
pub trait Clearance {
    fn fits(&mut self, capsule: Capsule, filter: Filter) -> bool;

    /// The share of `motion` after which a capsule that fits where it starts first touches something.
    fn sweep(&mut self, capsule: Capsule, motion: Vec3, filter: Filter) -> Option<f32>;
}

/// Metres by which rays are set off from round coordinates. Jolt lets a ray that runs exactly along
/// the seam between two triangles through, and art is modelled on a grid.
pub const OFF_GRID: f32 = 0.00037;
