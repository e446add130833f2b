//! Lays out the lines and handles of each class's gizmo, for the 2D and the 3D editor.

use super::handle::{DragMode, Handle, vector_of};
use crate::class::rules::HUGE;
use crate::class::{listed_ids, node_from};
use crate::scene::drawing::{Sketch, palette};
use crate::scene::{Dimension, Geometry, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::{Rail, Swing};
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::nav::bake::Ladder;
use prowl_core::nav::mesh::LinkKind;
use prowl_core::nav::side::JumpParameters;
use prowl_core::perception::sight::Eye;

/// The lines and handles of one node's gizmo, in global space.
#[derive(Default)]
pub struct Layout {
    pub sketch: Sketch,
    pub handles: Vec<Handle>,
}

/// A layout under construction, and the node that it is for.
struct LayoutBuilder<'a> {
    node: &'a Node,
    transform: Affine3A,
    /// Converts a length in metres to the units of the node's world.
    from_metres: fn(f32) -> f32,
    /// The indices of the axes that the node's dimension has.
    axes: &'static [usize],
    sketch: Sketch,
    handles: Vec<Handle>,
}

/// A function that adds one class's lines and handles to a layout.
type DrawFn = fn(&mut LayoutBuilder);

/// Each class that has a gizmo, with the function that draws it.
const GIZMOS: [(&str, DrawFn); 23] = [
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

fn draw_fn_of(node: &Node) -> Option<DrawFn> {
    GIZMOS.into_iter().find(|(class, _)| node.is_class(*class)).map(|(_, draw)| draw)
}

impl Layout {
    pub fn exists_for(node: &Node) -> bool {
        draw_fn_of(node).is_some()
    }

    /// Lays out a node's gizmo. The layout is empty if the node has no gizmo, is out of the tree or
    /// is scaled to nothing.
    pub fn of<D: Dimension>(spatial: &Gd<D::Spatial>) -> Self {
        let node = spatial.upcast_ref::<Node>();
        let Some(draw) = draw_fn_of(node).filter(|_| node.is_inside_tree()) else {
            return Self::default();
        };
        let transform = D::global_transform(spatial);
        let mut builder = LayoutBuilder {
            node,
            transform,
            from_metres: D::in_units,
            axes: if D::IS_3D { &[0, 1, 2] } else { &[0, 2] },
            sketch: Sketch::default(),
            handles: Vec::new(),
        };
        if transform.inverse().is_finite() {
            draw(&mut builder);
        }
        Self { sketch: builder.sketch, handles: builder.handles }
    }
}

impl LayoutBuilder<'_> {
    fn number(&self, property: &str) -> f32 {
        self.node.get(property).try_to::<f64>().unwrap_or_default() as f32
    }

    fn vector(&self, property: &str) -> Vec3 {
        vector_of(&self.node.get(property))
    }

    fn origin(&self) -> Vec3 {
        self.transform.translation.into()
    }

    /// Returns a length of so many metres in the units of the node's world.
    fn metres(&self, length: f32) -> f32 {
        (self.from_metres)(length)
    }

    /// Adds a handle for a length, and returns its position.
    fn length(&mut self, property: &'static str, origin: Vec3, step: Vec3, max: f32) -> Vec3 {
        let rail = Rail { origin, step };
        self.add(property, rail.at(self.number(property)), DragMode::Length { rail, max })
    }

    /// Adds a handle for an angle, and returns its position.
    fn angle(&mut self, property: &'static str, swing: Swing, max: f32) -> Vec3 {
        self.add(property, swing.at(self.number(property)), DragMode::Angle { swing, max })
    }

    /// Adds a handle for a local position, and returns its global position.
    fn point(&mut self, property: &'static str, mode: DragMode) -> Vec3 {
        self.add(property, self.transform.transform_point3(self.vector(property)), mode)
    }

    fn add(&mut self, property: &'static str, position: Vec3, mode: DragMode) -> Vec3 {
        self.handles.push(Handle { property, position, mode });
        position
    }
}

/// Draws a small vision cone that can be clicked to select the detector, and its handles. A selected
/// detector draws its full cone itself, cut by walls.
fn cone<D: Geometry>(builder: &mut LayoutBuilder) {
    let ahead = builder.transform.transform_vector3(D::FORWARD);
    let eye = Eye::new(builder.origin(), ahead, builder.transform.y_axis.into());
    let Some(Eye { position: pivot, forward, up, .. }) = eye else { return };
    // The angle handles sit short of the rim, to stay clear of the range handle in a narrow cone.
    let radius = builder.number("detection_range") * 0.7;
    let level = Swing { pivot, forward, side: forward.cross(up), radius };
    builder.length("detection_range", pivot, forward, HUGE as f32);
    for side in [level.side, -level.side] {
        builder.angle("fov_angle", Swing { side, ..level }, 360.0);
    }
    if builder.number("vertical_fov_angle") > 0.0 {
        builder.angle("vertical_fov_angle", Swing { side: up, ..level }, 180.0);
    }
    for property in ["near_range", "lose_range"] {
        if builder.number(property) > 0.0 {
            builder.length(property, pivot, forward, HUGE as f32);
        }
    }
    let small_cone = Swing { radius: builder.metres(0.8), ..level };
    let angle = builder.number("fov_angle");
    let rim = (-8..=8).map(|step| small_cone.at(angle * step as f32 / 8.0));
    let outline: Vec<_> = [pivot].into_iter().chain(rim).chain([pivot]).collect();
    builder.sketch.polyline(&outline, palette::CALM);
}

fn ledge(builder: &mut LayoutBuilder) {
    let ahead = builder.transform.transform_vector3(Vec3::NEG_Z);
    let Some(forward) = ahead.with_y(0.0).try_normalize() else { return };
    ledge_window(builder, forward, Vec3::Y, forward.cross(Vec3::Y) * 0.4);
}

fn side_ledge(builder: &mut LayoutBuilder) {
    /// Half the window's width in metres. A side view shows the window edge-on, as a thin bar.
    const HALF_WIDTH: f32 = 0.09375;
    let forward = Vec3::X * builder.transform.x_axis.x.signum();
    let across = forward * builder.metres(HALF_WIDTH);
    ledge_window(builder, forward, Vec3::NEG_Z, across);
}

/// Draws the rectangle in which a ledge detector accepts a top, with handles for its reach and heights.
fn ledge_window(builder: &mut LayoutBuilder, forward: Vec3, up: Vec3, across: Vec3) {
    let feet = builder.origin();
    let wall = builder.length("reach", feet, forward, HUGE as f32);
    let [low, high] =
        ["min_height", "max_height"].map(|height| builder.length(height, wall, up, HUGE as f32));
    builder.sketch.polyline(&[feet, wall, low], palette::FAINT);
    let window = [low - across, low + across, high + across, high - across, low - across];
    builder.sketch.polyline(&window, palette::GOOD);
}

fn limbs(builder: &mut LayoutBuilder) {
    let ahead = builder.transform.transform_vector3(Vec3::NEG_Z);
    let Some(forward) = ahead.try_normalize() else { return };
    let mode = DragMode::InPlane { node: builder.transform, normal: forward };
    let limbs = ["left_hand", "right_hand", "left_foot", "right_foot"]
        .map(|limb| builder.point(limb, mode));
    let waist = limbs.iter().sum::<Vec3>() / 4.0;
    let reach = builder.number("reach");
    for limb in limbs {
        builder.sketch.line(waist, limb, palette::FAINT);
        builder.sketch.arrow(limb, limb + forward * reach, palette::GOOD);
    }
}

/// Draws a box in the node's own space, with a handle on each face.
fn cuboid(
    builder: &mut LayoutBuilder,
    property: &'static str,
    [center, size]: [Vec3; 2],
    mode: impl Fn(Rail, usize, f32) -> DragMode,
) {
    let center = builder.transform.transform_point3(center);
    let steps = Vec3::AXES.map(|axis| builder.transform.transform_vector3(axis));
    let halves = [0, 1, 2].map(|axis| steps[axis] * size[axis] / 2.0);
    for (axis, half) in builder.axes.iter().map(|&axis| (axis, halves[axis])) {
        for sign in [1.0, -1.0] {
            let rail = Rail { origin: center - half * sign, step: steps[axis] * sign };
            builder.add(property, center + half * sign, mode(rail, axis, sign));
        }
        let a = halves[(axis + 1) % 3];
        let b = halves[(axis + 2) % 3];
        for middle in [a + b, a - b, b - a, -a - b].map(|offset| center + offset) {
            builder.sketch.line(middle - half, middle + half, palette::NOTE);
        }
    }
}

fn terrain(builder: &mut LayoutBuilder) {
    let size = builder.vector("size");
    cuboid(builder, "size", [Vec3::ZERO, size], |rail, axis, _| DragMode::Face { rail, axis });
}

fn bake_bounds<D: Geometry>(builder: &mut LayoutBuilder) {
    let Ok(bounds) = builder.node.get("bake_bounds").try_to::<D::Bounds>() else { return };
    if bounds == D::Bounds::default() {
        return;
    }
    let [corner, size] = D::bounds_to_core(bounds);
    let mode = |rail, axis, sign: f32| DragMode::Side { rail, axis, is_far: sign > 0.0 };
    cuboid(builder, "bake_bounds", [corner + size / 2.0, size], mode);
}

fn ladder(builder: &mut LayoutBuilder) {
    rungs(builder, builder.transform.y_axis.into(), Ladder::MAX_LENGTH);
}

fn side_ladder(builder: &mut LayoutBuilder) {
    rungs(builder, (-builder.transform.z_axis).into(), JumpParameters::MAX_HEIGHT);
}

/// Draws a ladder's rails and rungs, with a handle for its length.
fn rungs(builder: &mut LayoutBuilder, up: Vec3, max_length: f32) {
    /// The largest gap between two drawn rungs, in metres.
    const RUNG_SPACING: f32 = 0.3;
    let foot = builder.origin();
    let color = palette::of_link(LinkKind::Ladder);
    let tip = builder.length("length", foot, up, max_length);
    let Some(right) = Vec3::from(builder.transform.x_axis).try_normalize() else { return };
    let across = right * builder.metres(0.25);
    for side in [across, -across] {
        builder.sketch.line(foot + side, tip + side, color);
    }
    let rungs = (builder.number("length") / builder.metres(RUNG_SPACING)).ceil().max(1.0);
    for middle in (0..=rungs as u32).map(|rung| foot.lerp(tip, rung as f32 / rungs)) {
        builder.sketch.line(middle - across, middle + across, color);
    }
}

fn link(builder: &mut LayoutBuilder) {
    let mode = DragMode::OnSurface { node: builder.transform };
    // The end's handle is added first, so a click picks it while both handles are in one place.
    let [end, start] = ["end_position", "start_position"].map(|end| builder.point(end, mode));
    let Ok(index) = builder.node.get("kind").try_to::<i64>() else { return };
    let Some(&kind) = LinkKind::ALL.get(index as usize) else { return };
    let color = palette::of_link(kind);
    builder.sketch.arrow(start, end, color);
    if builder.node.get("bidirectional").booleanize() {
        builder.sketch.arrow(end, start, color);
    }
    let radius = builder.metres(0.4);
    for point in [start, end] {
        builder.sketch.ring(point, Vec3::X * radius, Vec3::Z * radius, color);
    }
}

/// Draws a doorway and the ways out of it. Its handles resize it without moving its foot.
fn door(builder: &mut LayoutBuilder) {
    let size = builder.vector("size");
    let transform = builder.transform;
    let [side, up, front] = Vec3::AXES.map(|axis| transform.transform_vector3(axis * size));
    let foot = builder.origin();
    let middle = builder.origin() + up / 2.0;
    for (axis, origin, share) in [(0, middle, 0.5), (1, foot, 1.0), (2, middle, 0.5)] {
        let rail = Rail { origin, step: transform.transform_vector3(Vec3::AXES[axis]) * share };
        if builder.axes.contains(&axis) {
            builder.add("size", rail.at(size[axis]), DragMode::Extent { rail, axis });
        }
    }
    let arrow_length = builder.metres(0.6);
    for face in [foot + front / 2.0, foot - front / 2.0] {
        let [left, right] = [face - side / 2.0, face + side / 2.0];
        builder.sketch.polyline(&[left, left + up, right + up, right, left], palette::NOTE);
        let outward = (face - foot).normalize_or(front);
        builder.sketch.arrow(face, face + outward * arrow_length, palette::GOOD);
    }
}

fn obstacle(builder: &mut LayoutBuilder) {
    let center = builder.origin();
    let radius = builder.number("radius");
    builder.length("radius", center, Vec3::X, builder.metres(50.0));
    builder.sketch.ring(center, Vec3::X * radius, Vec3::Z * radius, palette::ALARM);
}

/// Draws a platform's stops, and the line through them.
fn stops<D: Geometry>(builder: &mut LayoutBuilder) {
    let Ok(listed) = builder.node.get("stops").try_to() else { return };
    let stops = Vec::from_iter(listed_ids(&listed).filter_map(node_from::<D::Spatial>));
    let places = Vec::from_iter(
        stops.iter().filter(|stop| stop.upcast_ref::<Node>().is_inside_tree()).map(D::position),
    );
    let radius = builder.metres(0.5);
    for &place in &places {
        builder.sketch.ring(place, Vec3::X * radius, Vec3::Z * radius, palette::CALM);
    }
    builder.sketch.polyline(&places, palette::CALM);
}

fn waypoint<D: Geometry>(builder: &mut LayoutBuilder) {
    let ahead = builder.transform.transform_vector3(D::FORWARD);
    let Some(forward) = ahead.with_y(0.0).try_normalize() else { return };
    let pivot = builder.origin();
    let size = builder.metres(0.4);
    builder.sketch.ring(pivot, Vec3::X * size, Vec3::Z * size, palette::CALM);
    builder.sketch.arrow(pivot, pivot + forward * 2.5 * size, palette::CALM);
    let swing = Swing { pivot, forward, side: forward.cross(Vec3::Y), radius: 3.5 * size };
    builder.angle("look_around", swing, 360.0);
    let angle = builder.number("look_around");
    builder.sketch.polyline(
        &Vec::from_iter((-8..=8).map(|step| swing.at(angle * step as f32 / 8.0))),
        palette::NOTE,
    );
}

fn hiding_spot(builder: &mut LayoutBuilder) {
    let center = builder.origin();
    let size = builder.metres(0.5);
    let corners =
        [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::X].map(|way| center + way * size);
    builder.sketch.polyline(&corners, palette::NOTE);
    builder.sketch.cross(center, size / 2.0, palette::NOTE);
}
