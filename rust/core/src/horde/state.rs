//! A horde's state and settings, and the coming and going of its members.

use super::blasts::Throws;
use super::condition::Condition;
use super::grid::GridShare;
use super::links::LinkTraffic;
use super::member::{Activity, HordeMember, MemberId};
use super::roster::HordeRoster;
use super::threads::Threads;
use crate::collision::Aabb;
use crate::nav::mesh::NONE;
use crate::nav::query::{FlowField, FlowFieldGoal, MeshQuery, Planner};
use glam::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HordeSettings {
    pub speed: f32,
    /// The share by which a member may be faster or slower.
    pub speed_variation: f32,
    pub radius: f32,
    pub height: f32,
    pub stop_distance: f32,
    /// The health of a new member.
    pub max_health: f32,
    /// The pull on thrown members. `None` on a plane, where they slide instead of flying.
    pub gravity: Option<f32>,
    /// The most threads that a tick uses. 0 is all cores.
    pub max_threads: usize,
}

impl Default for HordeSettings {
    fn default() -> Self {
        Self {
            speed: 3.0,
            speed_variation: 0.1,
            radius: 0.3,
            height: 1.8,
            stop_distance: 1.0,
            max_health: 1.0,
            gravity: Some(9.8),
            max_threads: 0,
        }
    }
}

impl HordeSettings {
    pub(super) fn speed_of(&self, member: &HordeMember) -> f32 {
        self.speed * (1.0 + self.speed_variation * member.speed_offset()) * member.speed_scale
    }
}

#[derive(Default)]
pub struct Horde {
    pub settings: HordeSettings,
    pub(super) roster: HordeRoster,
    pub(super) grid: GridShare,
    /// The furthest that anyone has moved since the grid was made.
    pub(super) drift: f32,
    pub(super) links: LinkTraffic,
    pub(super) throws: Throws,
    pub(super) threads: Threads,
    /// This stays empty while the horde follows another's.
    pub(super) flow_field: FlowField,
    pub(super) goals: Vec<Option<FlowFieldGoal>>,
    /// It tells islands from the mainland. Most hordes never need one.
    pub(super) planner: Option<Box<Planner>>,
    pub(super) bounds: Option<Aabb>,
    pub(super) ticks: u32,
    pub(super) deaths: Vec<(MemberId, Vec3)>,
    pub(super) has_colors: bool,
}

impl Horde {
    /// Adds a member on the nearest ground, or there once that is baked. `None` if the horde is full.
    pub fn spawn(&mut self, position: Vec3, mesh: Option<MeshQuery>) -> Option<MemberId> {
        let id = self.roster.add(position, Condition::fresh(self.settings.max_health))?;
        self.roster.in_slot(id.slot()).put_near(position, mesh);
        Some(id)
    }

    /// Moves a member as `spawn` would place it. Returns whether there was such a member.
    pub fn set_position(&mut self, id: MemberId, position: Vec3, mesh: Option<MeshQuery>) -> bool {
        if self.roster.find(id).is_none() {
            return false;
        }
        self.end_motions(id);
        let member = self.roster.move_to_end(id.slot());
        member.activity = Activity::Unplaced;
        member.put_near(position, mesh);
        self.compact_if_wasteful();
        true
    }

    /// Returns whether there was such a member.
    pub fn despawn(&mut self, id: MemberId) -> bool {
        let was_there = self.roster.remove(id);
        if was_there {
            self.end_motions(id);
            self.compact_if_wasteful();
        }
        was_there
    }

    fn end_motions(&mut self, id: MemberId) {
        self.links.crossings.swap_remove(&id.slot());
        self.throws.end(id.slot());
    }

    /// Drops those who have gone, if they far outnumber the rest. A horde that gets no tick would grow without end.
    fn compact_if_wasteful(&mut self) {
        if self.roster.members.len() > 4 * self.count() + 4096 {
            self.sort_members();
        }
    }

    /// Puts the members in the grid's order, so that neighbours lie side by side in memory. The grid is lost.
    pub(super) fn sort_members(&mut self) {
        let share = std::mem::take(&mut self.grid);
        self.roster.reorder(share.members().chain(share.len()..self.roster.members.len()));
        self.roster.trim();
        self.grid = share.emptied();
    }

    pub fn clear(&mut self) {
        let roster = HordeRoster::restored(std::iter::empty(), self.roster.era + 1);
        let Self { settings, has_colors, .. } = *self;
        *self =
            Self { settings, has_colors, roster, deaths: self.take_deaths(), ..Self::default() };
    }

    /// Forgets the members' polygons. Call it when the horde gets another map, whose polygons may have the same numbers.
    pub fn leave_map(&mut self) {
        self.flow_field = Default::default();
        self.goals = Default::default();
        self.threads = Default::default();
        for member in &mut self.roster.members {
            member.polygon.index = NONE;
            member.wake();
        }
    }

    /// Moves everyone, as the level has been moved.
    pub fn shift(&mut self, by: Vec3) {
        self.roster.members.iter_mut().for_each(|member| member.position += by);
        self.links.crossings.values_mut().for_each(|crossing| crossing.shift(by));
        self.sort_members();
        self.leave_map();
    }

    /// A box round everyone's feet, as of the last tick.
    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }
}
