//! Makes a ladder's off-mesh links. It samples the ladder for places where one can get on and off, and links
//! each pair of those.

use crate::base::{Filter, Occluders, flat_distance, trim};
use crate::collision::Aabb;
use crate::nav::mesh::{Link, LinkKind, Location, NavMesh};
use glam::Vec3;

/// Metres between the points of a ladder at which mesh is looked for.
const SAMPLE_SPACING: f32 = 0.5;
/// Degrees from level at which a bridge becomes a ladder, less its tolerance.
const CLIMBING_ANGLE: f32 = 45.0 - 0.01;
/// Every pair of stops is linked, so only this many, spread along the ladder, are used.
const MAX_STOPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ladder {
    pub foot: Vec3,
    pub tip: Vec3,
}

struct Stop {
    sample: Vec3,
    location: Location,
}

impl Ladder {
    /// The longest ladder, in metres.
    pub const MAX_LENGTH: f32 = 200.0;

    pub fn is_bridge(&self) -> bool {
        (self.tip.y - self.foot.y).abs().atan2(flat_distance(self.foot, self.tip)).to_degrees()
            < CLIMBING_ANGLE
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_points([self.foot, self.tip])
    }

    pub(in crate::nav) fn links(
        &self,
        mesh: &NavMesh,
        filter: Filter,
        world: &mut impl Occluders,
    ) -> Vec<Link> {
        let mut is_open = |from: Vec3, to: Vec3| {
            trim(from, to, 0.005).is_none_or(|(from, to)| world.blocker(from, to, filter).is_none())
        };
        let stops = self.stops(mesh, &mut is_open);
        let kind = if self.is_bridge() { LinkKind::Bridge } else { LinkKind::Ladder };
        let mut links = Vec::new();
        for (index, a) in stops.iter().enumerate() {
            for b in &stops[index + 1..] {
                let (low, high) = if a.sample.y <= b.sample.y { (a, b) } else { (b, a) };
                // A climber hangs in front of the rungs: over a leaning ladder, and on either side of an upright one.
                let lean = (low.sample - high.sample).with_y(0.0);
                let fronts = if lean.length() > 0.2 {
                    [lean; 2]
                } else {
                    [high.sample - high.location.point, low.location.point - low.sample]
                };
                let knee = Vec3::Y * (mesh.settings.max_step + 0.1);
                let course = fronts.into_iter().find_map(|front| {
                    let offset = if self.is_bridge() {
                        Vec3::ZERO
                    } else {
                        front.with_y(0.0).normalize_or_zero() * mesh.settings.agent_radius
                    };
                    let [on, off] = [low, high].map(|stop| {
                        stop.sample.with_y(stop.sample.y.max(stop.location.point.y)) + offset
                    });
                    let is_worthwhile = on.distance(off) > SAMPLE_SPACING / 2.0
                        && (self.is_bridge()
                            || high.location.point.y - low.location.point.y
                                > mesh.settings.max_step);
                    let legs = [(low.location.point, on), (on, off), (high.location.point, off)];
                    (is_worthwhile
                        && legs.into_iter().all(|(from, to)| is_open(from + knee, to + knee)))
                    .then_some([on, off])
                });
                if let Some([on, off]) = course {
                    links.push(Link {
                        via: Some([on, off]),
                        ..Link::new(kind, low.location.point, high.location.point)
                    });
                    links.push(Link {
                        via: Some([off, on]),
                        ..Link::new(kind, high.location.point, low.location.point)
                    });
                }
            }
        }
        links
    }

    /// Returns a stop for each polygon in reach of the ladder, at the nearest sample with no wall in between.
    fn stops(&self, mesh: &NavMesh, is_open: &mut impl FnMut(Vec3, Vec3) -> bool) -> Vec<Stop> {
        let settings = &mesh.settings;
        let length = self.foot.distance(self.tip).min(Self::MAX_LENGTH);
        let reach = settings.setback() + 0.35;
        let mut stops: Vec<Stop> = Vec::new();
        for index in 0..=(length / SAMPLE_SPACING).ceil() as u32 {
            let sample = self.foot.move_towards(self.tip, index as f32 * SAMPLE_SPACING);
            for location in mesh.locations_near(sample, reach, SAMPLE_SPACING + 0.1) {
                // The rays start at the mesh, because a ladder may be set into the surface of its wall.
                let floor = sample.y.max(location.point.y);
                let heights = [
                    settings.max_step + 0.1,
                    settings.agent_height / 2.0,
                    settings.agent_height - 0.3,
                ];
                if !heights
                    .into_iter()
                    .all(|up| is_open(location.point.with_y(floor + up), sample.with_y(floor + up)))
                    || !is_open(
                        location.point + Vec3::Y * 0.1,
                        location.point.with_y(floor + heights[0]),
                    )
                {
                    continue;
                }
                match stops.iter_mut().find(|stop| stop.location.polygon == location.polygon) {
                    Some(stop)
                        if sample.distance(location.point)
                            < stop.sample.distance(stop.location.point) - 1e-3 =>
                    {
                        *stop = Stop { sample, location }
                    }
                    Some(_) => {}
                    None => stops.push(Stop { sample, location }),
                }
            }
        }
        while stops.len() > MAX_STOPS {
            let crowding = |&index: &usize| {
                stops[index].location.point.distance(stops[index - 1].location.point).to_bits()
            };
            stops.remove((1..stops.len()).min_by_key(crowding).unwrap_or(0));
        }
        stops
    }
}
