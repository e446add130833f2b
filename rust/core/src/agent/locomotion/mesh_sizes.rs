//! The meshes that one map keeps for agents of different sizes, and which of them an agent walks on.

use crate::base::tuning;
use crate::nav::mesh::AgentSize;
use std::rc::Rc;

/// The most meshes of one map, its own included.
pub const MAX_MESHES: usize = 8;

tuning! {
    /// When agents of different sizes share a mesh.
    SHARING: SharingSettings {
        /// How much larger than an agent a shared mesh may be. With more, it misses doors that it fits through.
        ratio: f32 = 1.25,
        /// How much wider than an agent the map's own mesh may be, if the game has chosen its size.
        own_ratio: f32 = 2.0,
        /// Until a map has this many meshes, each size gets one that is just its own.
        exact_meshes: usize = 4,
        /// Seconds for which a mesh is kept after its last user has gone, since the next wave may follow.
        keep_time: f32 = 30.0,
    }
}

/// The size that a map's own mesh is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UsualSize {
    pub size: AgentSize,
    /// The size is a default in pixels, which says nothing of how large a game's characters are.
    pub is_guess: bool,
}

impl Default for UsualSize {
    fn default() -> Self {
        Self { size: crate::nav::mesh::BakeSettings::default().agent_size(), is_guess: false }
    }
}

impl UsualSize {
    pub fn suits(self, size: AgentSize) -> bool {
        if self.is_guess {
            return size.is_like(self.size) && size.fits_in(self.size);
        }
        size.fits_in(self.size) && size.radius * SHARING.own_ratio >= self.size.radius
    }
}

fn can_share(size: AgentSize, mesh: AgentSize) -> bool {
    size.fits_in(mesh) && mesh.fits_in(size.scaled(SHARING.ratio))
}

/// Keeps a mesh from being dropped for as long as it is held.
#[derive(Clone, Default)]
pub struct MeshLease(Rc<()>);

impl MeshLease {
    /// Adds to the seconds for which only the lender has held the lease, and tells whether that has been too long.
    pub(super) fn has_lapsed(&self, unused_for: &mut f32, delta: f32) -> bool {
        *unused_for = if Rc::strong_count(&self.0) > 1 { 0.0 } else { *unused_for + delta };
        *unused_for > SHARING.keep_time
    }
}

struct ExtraMesh<K> {
    key: K,
    size: AgentSize,
    lease: MeshLease,
    /// Seconds since its last user went.
    unused_for: f32,
}

/// `K` names a mesh.
pub struct MeshSizes<K> {
    pub own: K,
    pub usual: UsualSize,
    extras: Vec<ExtraMesh<K>>,
    /// Some agent has been refused a mesh for its size.
    pub has_run_out: bool,
}

impl<K: Copy + PartialEq> MeshSizes<K> {
    pub fn new(own: K) -> Self {
        Self { own, usual: UsualSize::default(), extras: Vec::new(), has_run_out: false }
    }

    /// The meshes besides the map's own.
    pub fn extras(&self) -> impl Iterator<Item = (K, AgentSize)> + Clone {
        self.extras.iter().map(|extra| (extra.key, extra.size))
    }

    pub fn size_of(&self, key: K) -> AgentSize {
        self.extras().find(|&(extra, _)| extra == key).map_or(self.usual.size, |(_, size)| size)
    }

    pub fn keys(&self) -> impl Iterator<Item = K> {
        [self.own].into_iter().chain(self.extras().map(|(key, _)| key))
    }

    /// The index of the extra mesh that serves a size.
    fn extra_for(&self, size: AgentSize) -> Option<usize> {
        let may_share = self.extras.len() + 1 >= SHARING.exact_meshes;
        let serves = |mesh: AgentSize| size.is_like(mesh) || may_share && can_share(size, mesh);
        let serving = self.extras.iter().enumerate().filter(|(_, extra)| serves(extra.size));
        serving.min_by_key(|(_, extra)| extra.size.radius.to_bits()).map(|(index, _)| index)
    }

    /// Whether no mesh serves this size yet. A length of 0 is the map's.
    pub fn lacks(&self, size: AgentSize) -> bool {
        let size = size.or(self.usual.size);
        !self.usual.suits(size) && self.extra_for(size).is_none()
    }

    /// The mesh for a size. `add` makes a new one if that is needed and allowed.
    pub fn lease(&mut self, size: AgentSize, add: impl FnOnce() -> K) -> (K, MeshLease) {
        let size = size.or(self.usual.size);
        let index = if !self.lacks(size) {
            self.extra_for(size).filter(|_| !self.usual.suits(size))
        } else if self.extras.len() + 1 < MAX_MESHES {
            self.extras.push(ExtraMesh {
                key: add(),
                size,
                lease: MeshLease::default(),
                unused_for: 0.0,
            });
            Some(self.extras.len() - 1)
        } else {
            self.has_run_out = true;
            self.nearest_larger(size)
        };
        index.map_or((self.own, MeshLease::default()), |index| {
            (self.extras[index].key, self.extras[index].lease.clone())
        })
    }

    /// The narrowest mesh that a size fits in, or else the widest. `None` is the map's own.
    fn nearest_larger(&self, size: AgentSize) -> Option<usize> {
        let extras = self.extras.iter().enumerate().map(|(index, extra)| (Some(index), extra.size));
        let all = extras.chain([(None, self.usual.size)]);
        let by_radius = |(_, mesh): &(Option<usize>, AgentSize)| mesh.radius.to_bits();
        let larger = all.clone().filter(|&(_, mesh)| size.fits_in(mesh)).min_by_key(by_radius);
        larger.or_else(|| all.max_by_key(by_radius))?.0
    }

    /// Lets time pass, and returns the meshes that have now been without a user for too long.
    pub fn take_unused(&mut self, delta: f32) -> Vec<K> {
        let unused = self
            .extras
            .extract_if(.., |extra| extra.lease.has_lapsed(&mut extra.unused_for, delta));
        unused.map(|extra| extra.key).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    fn lease(sizes: &mut MeshSizes<usize>, size: AgentSize) -> (usize, MeshLease) {
        let next = sizes.keys().max().unwrap_or(0) + 1;
        sizes.lease(size, || next)
    }

    proptest! {
           #![proptest_config(seeded(256))]

           #[test]
           fn a_body_gets_a_mesh_that_it_fits_and_that_is_not_much_larger(
               bodies in prop::collection::vec((0.1f32..1.5, 1.0f32..4.0), 1..12),
           ) {
               let mut sizes = MeshSizes::new(0);
               for (radius, slenderness) in bodies {
                   let size = AgentSize::new(radius, 2.0 * radius * slenderness);
                   let (key, _) = lease(&mut sizes, size);
                   let mesh = sizes.size_of(key);
                   prop_assert!(sizes.keys().count() <= MAX_MESHES);
                   if sizes.has_run_out {
                       let could_fit = sizes.keys().any(|key| size.fits_in(sizes.size_of(key)));
                       prop_assert_eq!(size.fits_in(mesh), could_fit);
                   } else {
                       prop_assert!(size.fits_in(mesh));
                       let most = if key == 0 { 2.0 } else { 1.3 };
    prop_assert!(mesh.radius <= most * radius);
                   }
               }
           }
       }

    #[test]
    fn a_mesh_outlasts_its_last_user_by_half_a_minute() {
        let mut sizes = MeshSizes::new(0);
        let (key, held) = lease(&mut sizes, AgentSize::new(1.0, 3.0));
        assert!(sizes.take_unused(100.0).is_empty());
        drop(held);
        assert!(sizes.take_unused(29.0).is_empty());
        assert_eq!(sizes.take_unused(2.0), [key]);
    }

    #[test]
    fn a_default_in_pixels_serves_only_its_own_size() {
        let usual = UsualSize { size: AgentSize::new(0.375, 0.0), is_guess: true };
        assert_eq!(
            [0.375, 0.3].map(|radius| usual.suits(AgentSize::new(radius, 0.0))),
            [true, false]
        );
    }
}
