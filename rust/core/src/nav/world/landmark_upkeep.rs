//! Keeps a mesh's landmarks up to date. They are measured once the mesh is baked. After a change they are measured
//! again, but only once searches have done about as much work as that will take of the calling thread.

use crate::base::{lock, run_in_background, tuning};
use crate::nav::mesh::NavMesh;
use crate::nav::query::LandmarkFloods;
use std::sync::{Arc, Mutex};

tuning! {
    /// When landmarks are measured, and how fast.
    UPKEEP: UpkeepSettings {
        /// The fewest polygons of a mesh that gets landmarks. Any search of a smaller one is short.
        min_polygons: usize = 400,
        /// The portals that are worked through in a tick when no other thread does it: about half a millisecond's work.
        work_per_tick: usize = 3000,
        /// The portals that another thread works through before it looks whether it is still wanted.
        work_per_turn: usize = 20_000,
        /// After a change, searches have to expand this many nodes for each polygon. Less measures again at every edit.
        nodes_per_polygon: usize = 2,
    }
}

/// The floods, and whether they are over. The lock is held by whoever works on them.
type SharedFloods = Arc<Mutex<(LandmarkFloods, bool)>>;

struct Measurement {
    floods: SharedFloods,
    is_in_background: bool,
    ground_revision: u32,
}

#[derive(Default)]
pub(super) struct LandmarkUpkeep {
    measurement: Option<Measurement>,
    /// The mesh's revision when the last measurement began.
    measured_revision: Option<u32>,
    /// The nodes that searches have expanded since the mesh has differed from that.
    nodes_since_change: usize,
}

impl LandmarkUpkeep {
    /// Call it in each tick. `nodes` is how many the last tick's searches have expanded. In a repeatable run the work
    /// stays on the calling thread, so that it ends in the same tick every time.
    pub fn step(&mut self, mesh: &mut NavMesh, nodes: usize, is_baked: bool, is_repeatable: bool) {
        self.measurement.take_if(|running| running.ground_revision != mesh.ground_revision());
        if let Some(running) = self.measurement.as_ref().filter(|running| !running.is_in_background)
        {
            let (floods, is_over) = &mut *lock(&running.floods);
            *is_over = floods.advance(UPKEEP.work_per_tick);
        }
        self.collect(mesh);
        if self.measured_revision == Some(mesh.revision()) {
            return;
        }
        self.nodes_since_change += nodes;
        let pays = self.measured_revision.is_none()
            || self.nodes_since_change > UPKEEP.nodes_per_polygon * mesh.polygon_count();
        if pays
            && is_baked
            && self.measurement.is_none()
            && mesh.polygon_count() >= UPKEEP.min_polygons
        {
            self.begin(mesh, is_repeatable);
        }
    }

    pub fn is_measuring(&self) -> bool {
        self.measurement.is_some()
    }

    /// Gives the mesh its landmarks, if their measurement is over.
    pub fn collect(&mut self, mesh: &mut NavMesh) {
        let is_over =
            |running: &mut Measurement| running.floods.try_lock().is_ok_and(|floods| floods.1);
        if let Some(done) = self.measurement.take_if(is_over) {
            let (floods, _) = &mut *lock(&done.floods);
            if done.ground_revision == mesh.ground_revision() {
                mesh.set_landmarks(std::mem::take(&mut floods.table), &floods.portals);
            }
        }
    }

    fn begin(&mut self, mesh: &NavMesh, is_repeatable: bool) {
        let floods = Arc::new(Mutex::new((LandmarkFloods::new(mesh.copy_portals()), false)));
        let is_in_background = !is_repeatable && work_in_background(&floods);
        self.measurement =
            Some(Measurement { floods, is_in_background, ground_revision: mesh.ground_revision() });
        self.measured_revision = Some(mesh.revision());
        self.nodes_since_change = 0;
    }
}

/// Has another thread work on the floods for as long as someone else holds them. Returns false if there is no thread.
fn work_in_background(floods: &SharedFloods) -> bool {
    let wanted = Arc::downgrade(floods);
    run_in_background(false, move || {
        while let Some(shared) = wanted.upgrade() {
            let (floods, is_over) = &mut *lock(&shared);
            *is_over = floods.advance(UPKEEP.work_per_turn);
            if *is_over {
                return;
            }
        }
    })
}
