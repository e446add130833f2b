//! Keeps the mesh out of solid shapes, of which Recast sees only the surface. Convex solids are filled with
//! voxels, and polygons inside closed triangle meshes are dropped.

use crate::collision::{Aabb, Collider};
use crate::nav::mesh::{Across, BakeSettings, BakedPolygon};
use glam::Vec3;

/// The cells of a square field whose centres may lie under a box.
pub(super) fn cells_under(
    bounds: &Aabb,
    cell_size: f32,
    cells: i32,
) -> impl Iterator<Item = (i32, i32)> + use<> {
    let span = move |low: f32, high: f32| {
        ((low / cell_size) as i32).max(0)..((high / cell_size + 1.0) as i32).min(cells)
    };
    let columns = span(bounds.mins.x, bounds.maxs.x);
    let rows = span(bounds.mins.z, bounds.maxs.z);
    rows.flat_map(move |z| columns.clone().map(move |x| (x, z)))
}

/// Visits the inside of a convex solid, column by column, with its bottom and top in cells.
pub(super) fn for_each_column(
    faces: &[[Vec3; 3]],
    settings: &BakeSettings,
    cells: i32,
    mut visit: impl FnMut(i32, i32, u16, u16),
) {
    let bounds = Aabb::from_points(faces.iter().flatten().copied());
    // A solid that is lower than the agent needs no filling, because it has no headroom inside.
    if faces.is_empty()
        || bounds.maxs.y - bounds.mins.y.max(0.0)
            < settings.agent_height - 2.0 * settings.cell_height
    {
        return;
    }
    let plane = |&[a, b, c]: &[Vec3; 3]| {
        (b - a).cross(c - a).try_normalize().map(|normal| (normal, normal.dot(a)))
    };
    let planes: Vec<_> = faces.iter().filter_map(plane).collect();
    for (x, z) in cells_under(&bounds, settings.cell_size, cells) {
        let center = Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * settings.cell_size;
        let column = planes.iter().try_fold(
            (bounds.mins.y, bounds.maxs.y),
            |(low, high), &(normal, distance)| {
                let room = distance - normal.dot(center);
                let (low, high) = match normal.y {
                    y if y > 1e-4 => (low, high.min(room / y)),
                    y if y < -1e-4 => (low.max(room / y), high),
                    _ => (low, if room < 0.0 { low } else { high }),
                };
                (low < high).then_some((low, high))
            },
        );
        if let Some((low, high)) = column {
            visit(
                x,
                z,
                (low / settings.cell_height).ceil() as u16,
                (high / settings.cell_height) as u16,
            );
        }
    }
}

/// Drops the polygons inside closed triangle meshes, such as CSG shapes.
pub(super) fn remove_buried(polygons: &mut Vec<BakedPolygon>, colliders: &[Collider]) {
    let is_buried = |polygon: &BakedPolygon| {
        let point = polygon.outline.grounded(polygon.outline.center()) + Vec3::Y * 0.5;
        colliders.iter().any(|collider| collider.encloses(point))
    };
    let mut kept = 0;
    let numbers: Vec<Option<u16>> = polygons
        .iter()
        .map(|polygon| {
            (!is_buried(polygon)).then(|| {
                kept += 1;
                kept - 1
            })
        })
        .collect();
    let mut is_kept = numbers.iter().map(Option::is_some);
    polygons.retain(|_| is_kept.next() == Some(true));
    for across in polygons.iter_mut().flat_map(|polygon| &mut polygon.across) {
        if let Across::Polygon(other) = *across {
            *across = numbers[other as usize].map_or(Across::Wall, Across::Polygon);
        }
    }
}
