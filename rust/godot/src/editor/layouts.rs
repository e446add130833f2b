//! The lines and handles of each class's gizmo.

use super::handle::{Handle, Motion, vector_of};
use crate::class::rules::HUGE;
use crate::class::{listed_ids, node_from};
use crate::scene::drawing::{Sketch, palette};
use crate::scene::{Geometry, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::{Rail, Swing};
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::nav::bake::Ladder;
use prowl_core::nav::mesh::LinkKind;
use prowl_core::perception::sight::Eye;
use prowl_core::platformer::JumpParameters;

/// In global space.
#[derive(Default)]
pub struct Layout {
    pub sketch: Sketch,
    pub handles: Vec<Handle>,
}

struct Draft<'a> {
    node: &'a Node,
    transform: Affine3A,
    metre: f32,
    /// Those that the dimension has.
    axes: &'static [usize],
    sketch: Sketch,
    handles: Vec<Handle>,
}

type Drawer = fn(&mut Draft) -> Option<()>;

const DRAWERS: [(&str, Drawer); 23] = [
    ("FovDetector", cone::<ThreeD>),
    ("FovDetector2D", cone::<TwoD>),
    ("LedgeDetector", ledge),
    ("LedgeDetector2D", side_ledge),
    ("PlatformerLadder2D", side_ladder),
    ("VineClimber", limbs),
    ("PursuitMap", bake_bounds::<ThreeD>),
    ("PursuitTerrain", terrain),
    ("PursuitLadder", ladder),
    ("PursuitLink", link),
    ("PursuitDoor", door),
    ("PursuitObstacle", obstacle),
    ("PursuitPlatform", stops::<ThreeD>),
    ("PursuitMap2D", bake_bounds::<TwoD>),
    ("PursuitTerrain2D", terrain),
    ("PursuitLink2D", link),
    ("PursuitDoor2D", door),
    ("PursuitObstacle2D", obstacle),
    ("PursuitPlatform2D", stops::<TwoD>),
    ("ProwlWaypoint", waypoint::<ThreeD>),
    ("ProwlWaypoint2D", waypoint::<TwoD>),
    ("ProwlHidingSpot", hiding_spot),
    ("ProwlHidingSpot2D", hiding_spot),
];

fn drawer_of(node: &Node) -> Option<Drawer> {
    DRAWERS.into_iter().find(|(class, _)| node.is_class(*class)).map(|(_, drawer)| drawer)
}

impl Layout {
    pub fn exists_for(node: &Node) -> bool {
        drawer_of(node).is_some()
    }

    /// Empty for a node that has no gizmo, is out of the tree or has collapsed.
    pub fn of<D: Geometry>(spatial: &Gd<D::Spatial>) -> Self {
        let node = spatial.upcast_ref::<Node>();
        let Some(drawer) = drawer_of(node).filter(|_| node.is_inside_tree()) else {
            return Self::default();
        };
        let transform = D::global_transform(spatial);
        let (metre, axes) = (D::METRE, if D::IS_3D { &[0, 1, 2][..] } else { &[0, 2] });
        let mut draft =
            Draft { node, transform, metre, axes, sketch: Sketch::default(), handles: Vec::new() };
        if transform.inverse().is_finite() {
            drawer(&mut draft);
        }
        Self { sketch: draft.sketch, handles: draft.handles }
    }
}

impl Draft<'_> {
    fn number(&self, property: &str) -> f32 {
        self.node.get(property).try_to::<f64>().unwrap_or_default() as f32
    }

    fn vector(&self, property: &str) -> Vec3 {
        vector_of(&self.node.get(property))
    }

    fn origin(&self) -> Vec3 {
        self.transform.translation.into()
    }

    /// Each of these adds a handle and returns its position.
    fn length(&mut self, property: &'static str, origin: Vec3, step: Vec3, max: f32) -> Vec3 {
        let rail = Rail { origin, step };
        self.add(property, rail.at(self.number(property)), Motion::Length { rail, max })
    }

    fn angle(&mut self, property: &'static str, swing: Swing, max: f32) -> Vec3 {
        self.add(property, swing.at(self.number(property)), Motion::Angle { swing, max })
    }

    fn point(&mut self, property: &'static str, motion: Motion) -> Vec3 {
        self.add(property, self.transform.transform_point3(self.vector(property)), motion)
    }

    fn add(&mut self, property: &'static str, position: Vec3, motion: Motion) -> Vec3 {
        self.handles.push(Handle { property, position, motion });
        position
    }
}

/// A selected detector draws its own cone, cut by walls. This small one is there to be clicked.
fn cone<D: Geometry>(draft: &mut Draft) -> Option<()> {
    let ahead = draft.transform.transform_vector3(D::FORWARD);
    let Eye { position: pivot, forward, up } =
        Eye::new(draft.origin(), ahead, draft.transform.y_axis.into())?;
    // Short of the rim, so that a narrow cone's handles stay apart.
    let radius = draft.number("detection_range") * 0.7;
    let level = Swing { pivot, forward, side: forward.cross(up), radius };
    draft.length("detection_range", pivot, forward, HUGE as f32);
    for side in [level.side, -level.side] {
        draft.angle("fov_angle", Swing { side, ..level }, 360.0);
    }
    if draft.number("vertical_fov_angle") > 0.0 {
        draft.angle("vertical_fov_angle", Swing { side: up, ..level }, 180.0);
    }
    for property in ["near_range", "lose_range"] {
        if draft.number(property) > 0.0 {
            draft.length(property, pivot, forward, HUGE as f32);
        }
    }
    let (token, angle) = (Swing { radius: 0.8 * D::METRE, ..level }, draft.number("fov_angle"));
    let rim = (-8..=8).map(|step| token.at(angle * step as f32 / 8.0));
    let outline: Vec<_> = [pivot].into_iter().chain(rim).chain([pivot]).collect();
    draft.sketch.polyline(&outline, palette::CALM);
    Some(())
}

fn ledge(draft: &mut Draft) -> Option<()> {
    let forward = draft.transform.transform_vector3(Vec3::NEG_Z).with_y(0.0).try_normalize()?;
    ledge_window(draft, forward, Vec3::Y, forward.cross(Vec3::Y) * 0.4)
}

fn side_ledge(draft: &mut Draft) -> Option<()> {
    let forward = Vec3::X * draft.transform.x_axis.x.signum();
    ledge_window(draft, forward, Vec3::NEG_Z, forward * 3.0)
}

fn ledge_window(draft: &mut Draft, forward: Vec3, up: Vec3, across: Vec3) -> Option<()> {
    let feet = draft.origin();
    let wall = draft.length("reach", feet, forward, HUGE as f32);
    let [low, high] =
        ["min_height", "max_height"].map(|height| draft.length(height, wall, up, HUGE as f32));
    draft.sketch.polyline(&[feet, wall, low], palette::FAINT);
    let window = [low - across, low + across, high + across, high - across, low - across];
    draft.sketch.polyline(&window, palette::GOOD);
    Some(())
}

fn limbs(draft: &mut Draft) -> Option<()> {
    let forward = draft.transform.transform_vector3(Vec3::NEG_Z).try_normalize()?;
    let motion = Motion::InPlane { node: draft.transform, normal: forward };
    let limbs = ["left_hand", "right_hand", "left_foot", "right_foot"]
        .map(|limb| draft.point(limb, motion));
    let (waist, reach) = (limbs.iter().sum::<Vec3>() / 4.0, draft.number("reach"));
    for limb in limbs {
        draft.sketch.line(waist, limb, palette::FAINT);
        draft.sketch.arrow(limb, limb + forward * reach, palette::GOOD);
    }
    Some(())
}

/// Draws a box in the node's own space, with a handle on each face.
fn cuboid(
    draft: &mut Draft,
    property: &'static str,
    [center, size]: [Vec3; 2],
    motion: impl Fn(Rail, usize, f32) -> Motion,
) {
    let center = draft.transform.transform_point3(center);
    let steps = Vec3::AXES.map(|axis| draft.transform.transform_vector3(axis));
    let halves = [0, 1, 2].map(|axis| steps[axis] * size[axis] / 2.0);
    for (axis, half) in draft.axes.iter().map(|&axis| (axis, halves[axis])) {
        for sign in [1.0, -1.0] {
            let rail = Rail { origin: center - half * sign, step: steps[axis] * sign };
            draft.add(property, center + half * sign, motion(rail, axis, sign));
        }
        let (a, b) = (halves[(axis + 1) % 3], halves[(axis + 2) % 3]);
        for middle in [a + b, a - b, b - a, -a - b].map(|offset| center + offset) {
            draft.sketch.line(middle - half, middle + half, palette::NOTE);
        }
    }
}

fn terrain(draft: &mut Draft) -> Option<()> {
    let size = draft.vector("size");
    cuboid(draft, "size", [Vec3::ZERO, size], |rail, axis, _| Motion::Face { rail, axis });
    Some(())
}

fn bake_bounds<D: Geometry>(draft: &mut Draft) -> Option<()> {
    let bounds = draft.node.get("bake_bounds").try_to::<D::Bounds>().ok()?;
    let [corner, size] = D::bounds_to_core(bounds);
    (bounds != D::Bounds::default()).then(|| {
        let place = [corner + size / 2.0, size];
        cuboid(draft, "bake_bounds", place, |rail, axis, sign| Motion::Side {
            rail,
            axis,
            is_far: sign > 0.0,
        })
    })
}

fn ladder(draft: &mut Draft) -> Option<()> {
    rungs(draft, draft.transform.y_axis.into(), Ladder::MAX_LENGTH)
}

fn side_ladder(draft: &mut Draft) -> Option<()> {
    rungs(draft, (-draft.transform.z_axis).into(), JumpParameters::MAX_HEIGHT)
}

fn rungs(draft: &mut Draft, up: Vec3, max_length: f32) -> Option<()> {
    const RUNG_SPACING: f32 = 0.3;
    let (foot, color) = (draft.origin(), palette::of_link(LinkKind::Ladder));
    let tip = draft.length("length", foot, up, max_length);
    let across = Vec3::from(draft.transform.x_axis).try_normalize()? * 0.25 * draft.metre;
    for side in [across, -across] {
        draft.sketch.line(foot + side, tip + side, color);
    }
    let rungs = (draft.number("length") / RUNG_SPACING / draft.metre).ceil().max(1.0);
    for middle in (0..=rungs as u32).map(|rung| foot.lerp(tip, rung as f32 / rungs)) {
        draft.sketch.line(middle - across, middle + across, color);
    }
    Some(())
}

fn link(draft: &mut Draft) -> Option<()> {
    let motion = Motion::OnSurface { node: draft.transform };
    // The end comes first, and so is the one that is caught while both are in one place.
    let [end, start] = ["end_position", "start_position"].map(|end| draft.point(end, motion));
    let kind = *LinkKind::ALL.get(draft.node.get("kind").try_to::<i64>().ok()? as usize)?;
    let color = palette::of_link(kind);
    draft.sketch.arrow(start, end, color);
    if draft.node.get("bidirectional").booleanize() {
        draft.sketch.arrow(end, start, color);
    }
    for point in [start, end] {
        draft.sketch.ring(point, Vec3::X * 0.4 * draft.metre, Vec3::Z * 0.4 * draft.metre, color);
    }
    Some(())
}

/// Its handles leave its foot where it is.
fn door(draft: &mut Draft) -> Option<()> {
    let (size, transform) = (draft.vector("size"), draft.transform);
    let [side, up, front] = Vec3::AXES.map(|axis| transform.transform_vector3(axis * size));
    let (foot, middle) = (draft.origin(), draft.origin() + up / 2.0);
    for (axis, origin, share) in [(0, middle, 0.5), (1, foot, 1.0), (2, middle, 0.5)] {
        let rail = Rail { origin, step: transform.transform_vector3(Vec3::AXES[axis]) * share };
        if draft.axes.contains(&axis) {
            draft.add("size", rail.at(size[axis]), Motion::Extent { rail, axis });
        }
    }
    for face in [foot + front / 2.0, foot - front / 2.0] {
        let [left, right] = [face - side / 2.0, face + side / 2.0];
        draft.sketch.polyline(&[left, left + up, right + up, right, left], palette::NOTE);
        draft.sketch.arrow(
            face,
            face + (face - foot).normalize_or(front) * 0.6 * draft.metre,
            palette::GOOD,
        );
    }
    Some(())
}

fn obstacle(draft: &mut Draft) -> Option<()> {
    let (center, radius) = (draft.origin(), draft.number("radius"));
    draft.length("radius", center, Vec3::X, 50.0 * draft.metre);
    draft.sketch.ring(center, Vec3::X * radius, Vec3::Z * radius, palette::ALARM);
    Some(())
}

fn stops<D: Geometry>(draft: &mut Draft) -> Option<()> {
    let stops = listed_ids(&draft.node.get("stops").try_to().ok()?)
        .filter_map(node_from::<D::Spatial>)
        .collect::<Vec<_>>();
    let places = Vec::from_iter(
        stops.iter().filter(|stop| stop.upcast_ref::<Node>().is_inside_tree()).map(D::position),
    );
    places.iter().for_each(|&at| {
        draft.sketch.ring(at, Vec3::X * 0.5 * D::METRE, Vec3::Z * 0.5 * D::METRE, palette::CALM)
    });
    draft.sketch.polyline(&places, palette::CALM);
    Some(())
}

fn waypoint<D: Geometry>(draft: &mut Draft) -> Option<()> {
    let forward = draft.transform.transform_vector3(D::FORWARD).with_y(0.0).try_normalize()?;
    let (pivot, size) = (draft.origin(), 0.4 * D::METRE);
    draft.sketch.ring(pivot, Vec3::X * size, Vec3::Z * size, palette::CALM);
    draft.sketch.arrow(pivot, pivot + forward * 2.5 * size, palette::CALM);
    let swing = Swing { pivot, forward, side: forward.cross(Vec3::Y), radius: 3.5 * size };
    draft.angle("look_around", swing, 360.0);
    let angle = draft.number("look_around");
    draft.sketch.polyline(
        &Vec::from_iter((-8..=8).map(|step| swing.at(angle * step as f32 / 8.0))),
        palette::NOTE,
    );
    Some(())
}

fn hiding_spot(draft: &mut Draft) -> Option<()> {
    let (center, size) = (draft.origin(), 0.5 * draft.metre);
    let corners =
        [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::X].map(|way| center + way * size);
    draft.sketch.polyline(&corners, palette::NOTE);
    draft.sketch.cross(center, size / 2.0, palette::NOTE);
    Some(())
}
