//! Stores a horde's members.

use super::format;
use super::number::{Number, point, vector};
use crate::base::OrderedMap;
use crate::horde::{Condition, Horde, MemberId, MemberSnapshot};
use crate::nav::mesh::Link;
use glam::Vec2;

impl Horde {
    /// The targets are left to the caller.
    pub fn save(&self) -> format::Horde {
        let fresh = Condition::fresh(self.settings.max_health);
        let mut saved = format::Horde {
            era: Number(self.era() as f64),
            health: Some(fresh.health.into()),
            ..Default::default()
        };
        for MemberSnapshot { id, position, facing, condition, speed_scale, reached, throw, link } in
            self.snapshots()
        {
            let id = id.0 as f64;
            // Rounding to a tenth of a millimetre halves the text.
            let [x, y, z, angle] = [position.x, position.y, position.z, facing.to_angle()]
                .map(|part| (f64::from(part) * 1e4).round() / 1e4);
            saved.members.push([id, x, y, z, angle, reached.map_or(-1.0, f64::from)].map(Number));
            if condition != fresh || speed_scale != 1.0 {
                saved.conditions.push((
                    Number(id),
                    condition.health.into(),
                    speed_scale.into(),
                    condition.color.map(Number::from),
                ));
            }
            if let Some((velocity, is_sliding)) = throw {
                saved.thrown.push((Number(id), point(velocity), is_sliding));
            }
            if let Some((link, travelled)) = link {
                saved.on_links.push((Number(id), link.save(travelled)));
            }
        }
        saved
    }

    /// Returns how many members were left out, for an id that no horde gives or that is there twice.
    pub fn load(&mut self, saved: &format::Horde) -> usize {
        let throws =
            OrderedMap::from_iter(saved.thrown.iter().map(|&(id, velocity, is_sliding)| {
                (id.0.to_bits(), (vector(velocity), is_sliding))
            }));
        let links = OrderedMap::from_iter(saved.on_links.iter().filter_map(|(id, crossing)| {
            Some((id.0.to_bits(), (Link::load(crossing)?, crossing.travelled.0 as f32)))
        }));
        let health_of = |health: Number| (health.0 as f32).clamp(f32::MIN_POSITIVE, f32::MAX);
        let fresh = Condition::fresh(saved.health.map_or(self.settings.max_health, health_of));
        let conditions = OrderedMap::from_iter(saved.conditions.iter().map(
            |&(id, health, speed_scale, color)| {
                let condition =
                    Condition { health: health_of(health), color: color.map(|part| part.0 as f32) };
                (id.0.to_bits(), (condition, speed_scale.0 as f32))
            },
        ));
        let has_whole_id = |[id, ..]: &&[Number; 6]| id.0 >= 0.0 && id.0.fract() == 0.0;
        let snapshot = |&[Number(id), x, y, z, angle, reached]: &[Number; 6]| MemberSnapshot {
            id: MemberId(id as u64),
            position: vector([x, y, z]),
            facing: Vec2::from_angle(angle.0 as f32),
            condition: conditions.get(&id.to_bits()).map_or(fresh, |own| own.0),
            speed_scale: conditions.get(&id.to_bits()).map_or(1.0, |own| own.1),
            reached: (reached.0 >= 0.0).then_some(reached.0 as u16),
            throw: throws.get(&id.to_bits()).copied(),
            link: links.get(&id.to_bits()).copied(),
        };
        let snapshots = Vec::from_iter(saved.members.iter().filter(has_whole_id).map(snapshot));
        self.restore(&snapshots, saved.era.0.min(1e9) as u64);
        saved.members.len() - self.count()
    }
}
