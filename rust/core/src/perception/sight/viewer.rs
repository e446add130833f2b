//! What one detector needs for a look, and the rules for whom it may see.

use super::clarity::{Acuity, Concealment};
use super::cone::{Cone, Eye};
use super::target::Target;
use crate::base::{Filter, NodeId, TeamRoster};
use glam::Vec3;

/// The most sample points that a target can have.
pub const MAX_SAMPLE_POINTS: usize = 64;

/// One detector, at one moment.
#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    pub eye: Eye,
    pub cone: &'a Cone,
    pub acuity: &'a Acuity,
    pub concealments: &'a [Concealment],
    /// Sample points in a target's local space; empty for the automatic ones.
    pub offsets: &'a [Vec3],
    /// The layers that block sight. With 0 the detector sees through everything.
    pub mask: u32,
    pub passes_one_way: bool,
    /// The nodes that neither block nor are seen: the detector's carrier and its exceptions.
    pub ignored: &'a [NodeId],
    /// The detector's ancestors, which it never sees.
    pub ancestors: &'a [NodeId],
    /// Tells who the detector's teammates are.
    pub roster: Option<&'a TeamRoster>,
    /// World units left off each end of a ray.
    pub margin: f32,
}

impl Viewer<'_> {
    /// Returns the filter for the colliders that block the detector's sight.
    pub fn filter(&self) -> Filter<'_> {
        let teammates = self.roster.map(|roster| (roster, self.acuity.unblocking_team));
        Filter {
            passes_one_way: self.passes_one_way,
            teammates,
            ..Filter::new(self.mask, self.ignored)
        }
    }

    /// Whether the detector may see a target. It may not see one that hides, is on its own team or an allied
    /// one, or is ignored.
    pub fn may_see(&self, target: &Target) -> bool {
        let Acuity { team, allies, .. } = self.acuity;
        (*team == 0 || *team != target.team && !allies.contains(&target.team))
            && !target.is_hidden
            && !self.ignores(target)
    }

    /// Whether a target is an exception, or is the detector itself or something that the detector is part of.
    pub fn ignores(&self, target: &Target) -> bool {
        self.ancestors.contains(&target.id())
            || self.ignored.iter().any(|ignored| target.lineage.contains(ignored))
    }
}
