//! Debounces sightings into detections and losses, and remembers where each target was last seen.

use crate::base::{NodeId, TIME_SLACK};
use crate::perception::Memory;
use glam::Vec3;

/// How many targets' last seen positions are kept after they are lost.
pub const REMEMBERED_TARGETS: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct MinimumTimes {
    pub visible: f64,
    pub lost: f64,
}

/// A target with a sample point in sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    pub target: NodeId,
    pub position: Vec3,
    /// Which sample point was seen.
    pub point: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Announcement {
    Detected(NodeId),
    Lost(NodeId),
}

/// What is known of one target, with times counted back from now.
#[derive(Default)]
pub(crate) struct TrackHistory {
    pub position: Vec3,
    pub velocity: Vec3,
    pub in_sight: bool,
    pub detected: bool,
    /// Seconds since `in_sight` last changed.
    pub unchanged_for: f64,
    pub seen_ago: f64,
}

#[derive(Clone, Copy, Debug)]
struct Track {
    last: Sighting,
    /// When `in_sight` last changed.
    since: f64,
    seen_at: f64,
    /// The target's velocity between its last two sightings, if those were in a row.
    velocity: Vec3,
    in_sight: bool,
    seen_in_this_update: bool,
    detected: bool,
    /// What the game was last told. Keeping it apart from `detected` is what makes the signals
    /// alternate, whatever their handlers do in between.
    announced: bool,
    /// The target or the detector has left the tree since the last update. The game is told of a loss,
    /// but the detection goes on unbroken if the next update has the target in sight.
    is_suspended: bool,
}

impl Track {
    /// What the game should have been told.
    fn is_to_announce(&self) -> bool {
        self.detected && !self.is_suspended
    }

    fn is_confirmed(&self) -> bool {
        self.announced && self.is_to_announce()
    }
}

/// One detector's knowledge of its targets.
#[derive(Default, Debug)]
pub struct Tracker {
    /// The targets that are followed, sorted by their ids.
    tracks: Vec<Track>,
    /// Where each lost target was last seen, oldest first.
    remembered: Vec<(NodeId, Vec3)>,
}

impl Tracker {
    /// Takes everything in sight at `now`. Returns when a minimum time next runs out.
    pub fn update(
        &mut self,
        now: f64,
        times: MinimumTimes,
        sightings: impl Iterator<Item = Sighting>,
    ) -> Option<f64> {
        for last in sightings {
            let index = self.search(last.target).unwrap_or_else(|index| {
                let track = Track {
                    last,
                    since: now,
                    seen_at: now,
                    velocity: Vec3::ZERO,
                    in_sight: false,
                    seen_in_this_update: true,
                    detected: false,
                    announced: false,
                    is_suspended: false,
                };
                self.tracks.insert(index, track);
                index
            });
            let track = &mut self.tracks[index];
            if now > track.seen_at {
                track.velocity = if track.in_sight {
                    (last.position - track.last.position) / (now - track.seen_at) as f32
                } else {
                    Vec3::ZERO
                };
            }
            track.last = last;
            track.seen_at = now;
            track.seen_in_this_update = true;
        }
        let mut deadline: Option<f64> = None;
        for track in &mut self.tracks {
            if std::mem::take(&mut track.is_suspended) {
                track.detected &= track.seen_in_this_update;
            }
            if std::mem::take(&mut track.seen_in_this_update) != track.in_sight {
                track.in_sight = !track.in_sight;
                track.since = now;
            }
            if track.in_sight != track.detected {
                let due = track.since + if track.in_sight { times.visible } else { times.lost };
                if due <= now + TIME_SLACK {
                    track.detected = track.in_sight;
                } else {
                    deadline = Some(deadline.map_or(due, |sooner| sooner.min(due)));
                }
            }
        }
        self.retire_finished();
        deadline
    }

    /// Forgets a detection that the game was about to be told of.
    pub fn drop_target(&mut self, target: NodeId) {
        if let Ok(index) = self.search(target) {
            let track = &mut self.tracks[index];
            track.in_sight = false;
            track.detected = false;
            track.announced = false;
            self.retire_finished();
        }
    }

    /// Suspends the detection of a target that is leaving the tree.
    pub fn suspend(&mut self, target: NodeId) {
        if let Ok(index) = self.search(target) {
            self.tracks[index].is_suspended = true;
        }
    }

    /// Suspends all detections, because the detector is out of the tree.
    pub fn suspend_all(&mut self) {
        self.tracks.iter_mut().for_each(|track| track.is_suspended = true);
    }

    pub fn has_suspended(&self) -> bool {
        self.tracks.iter().any(|track| track.is_suspended)
    }

    /// Returns whether the game has yet to be told that a target is lost, and takes it as told.
    pub fn take_loss(&mut self, target: NodeId) -> bool {
        let Ok(index) = self.search(target) else { return false };
        let track = &mut self.tracks[index];
        !track.is_to_announce() && std::mem::take(&mut track.announced)
    }

    /// Moves every place that the tracker knows, after the level has been moved by as much.
    pub fn shift(&mut self, by: Vec3) {
        self.tracks.iter_mut().for_each(|track| track.last.position += by);
        self.remembered.iter_mut().for_each(|(_, place)| *place += by);
    }

    pub fn lose_all(&mut self) {
        for track in &mut self.tracks {
            track.in_sight = false;
            track.detected = false;
        }
        self.retire_finished();
    }

    pub fn has_announcements(&self) -> bool {
        self.tracks.iter().any(|track| track.announced != track.is_to_announce())
    }

    /// The next thing to tell the game. Losses come first, so that a handler which drops the old
    /// target does not undo one which takes up the new.
    pub fn next_announcement(&mut self) -> Option<Announcement> {
        let untold =
            self.tracks.iter_mut().filter(|track| track.announced != track.is_to_announce());
        let track = untold.min_by_key(|track| track.is_to_announce())?;
        track.announced = track.is_to_announce();
        let target = track.last.target;
        if track.announced {
            return Some(Announcement::Detected(target));
        }
        self.retire_finished();
        Some(Announcement::Lost(target))
    }

    pub fn is_detected(&self, target: NodeId) -> bool {
        self.track(target).is_some_and(Track::is_confirmed)
    }

    pub fn detected(&self) -> impl Iterator<Item = NodeId> {
        let detected = self.tracks.iter().filter(|track| track.is_confirmed());
        detected.map(|track| track.last.target)
    }

    /// The detected targets that were really in sight at the last update.
    pub fn in_sight(&self) -> impl Iterator<Item = Memory> {
        let seen = self.tracks.iter().filter(|track| track.is_confirmed() && track.in_sight);
        seen.map(|track| Memory {
            velocity: track.velocity,
            ..Memory::at(track.last.position, Some(track.last.target))
        })
    }

    /// All that the tracker knows: first the targets that it only remembers, and then those that it follows.
    pub(crate) fn histories(&self, now: f64) -> impl Iterator<Item = (NodeId, TrackHistory)> {
        let remembered = self.remembered.iter().map(|&(target, position)| {
            (target, TrackHistory { position, ..TrackHistory::default() })
        });
        remembered.chain(self.tracks.iter().map(move |track| {
            let history = TrackHistory {
                position: track.last.position,
                velocity: track.velocity,
                in_sight: track.in_sight,
                detected: track.detected,
                unchanged_for: now - track.since,
                seen_ago: now - track.seen_at,
            };
            (track.last.target, history)
        }))
    }

    /// Replaces all that the tracker knows. What the game has been told stays, so the differences are announced.
    pub(crate) fn set_histories(
        &mut self,
        now: f64,
        histories: impl Iterator<Item = (NodeId, TrackHistory)>,
    ) {
        self.lose_all();
        self.remembered.clear();
        for (target, history) in histories {
            let track = Track {
                last: Sighting { target, position: history.position, point: 0 },
                since: now - history.unchanged_for,
                seen_at: now - history.seen_ago,
                velocity: history.velocity,
                in_sight: history.in_sight,
                seen_in_this_update: false,
                detected: history.detected,
                announced: self.track(target).is_some_and(|track| track.announced),
                is_suspended: false,
            };
            match self.search(target) {
                Ok(index) => self.tracks[index] = track,
                Err(index) => self.tracks.insert(index, track),
            }
        }
        self.retire_finished();
    }

    pub fn last_seen_position(&self, target: NodeId) -> Option<Vec3> {
        let remembered = || self.remembered.iter().find(|(id, _)| *id == target).map(|&(_, at)| at);
        self.track(target).map(|track| track.last.position).or_else(remembered)
    }

    /// Whether the target counts as detected for its range, whether it was in sight, and the sample point to try first.
    pub(super) fn hints(&self, target: NodeId) -> (bool, bool, u8) {
        self.track(target)
            .map_or((false, false, 0), |track| (track.detected, track.in_sight, track.last.point))
    }

    fn search(&self, target: NodeId) -> Result<usize, usize> {
        self.tracks.binary_search_by_key(&target, |track| track.last.target)
    }

    fn track(&self, target: NodeId) -> Option<&Track> {
        self.search(target).ok().map(|index| &self.tracks[index])
    }

    fn retire_finished(&mut self) {
        let remembered = &mut self.remembered;
        self.tracks.retain(|track| {
            let live = track.in_sight || track.detected || track.announced;
            if !live {
                remembered.retain(|(id, _)| *id != track.last.target);
                if remembered.len() == REMEMBERED_TARGETS {
                    remembered.remove(0);
                }
                remembered.push((track.last.target, track.last.position));
            }
            live
        });
    }
}
