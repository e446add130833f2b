//! Plans a route's legs as a guard would walk them, and draws those.

use crate::bridge::guards::RouteNode;
use crate::bridge::maps::{MapNode, SideMapNode};
use crate::bridge::{Phase, Task, TaskHandle, is_shown};
use crate::class::{Instance, Shared, node_from};
use crate::scene::drawing::{Overlay, Sketch, palette};
use crate::scene::{Dimension, Geometry, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::behaviour::guard::{RouteOrder, Waypoint};
use prowl_core::glam::Vec3;
use prowl_core::nav::query::{Path, PathStatus};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// Seconds between two plans of all the legs.
const INTERVAL: f64 = 0.25;
const LIFT: Vec3 = Vec3::new(0.0, 0.15, 0.0);

struct Leg {
    ends: [usize; 2],
    places: [Vec3; 2],
    /// `None` until there is a mesh.
    path: Option<Path>,
}

impl Leg {
    fn is_broken(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.status == PathStatus::Unreachable)
    }
}

/// The nearest navmesh in the tree, of the space that the waypoints are in.
fn map_of<D: Dimension>(route: &Instance<RouteNode>) -> Option<Shared<MapNode<D>>> {
    MapNode::find(None, D::space_of(&node_from(route.waypoint_at(0)?)?), route.as_node())
}

fn side_map_of<D: Dimension>(route: &Instance<RouteNode>) -> Option<Shared<SideMapNode>> {
    SideMapNode::find(None, D::space_of(&node_from(route.waypoint_at(0)?)?), route.as_node())
}

fn waypoints<D: Dimension>(route: &Instance<RouteNode>) -> Vec<(usize, Waypoint)> {
    let count = route.with_waypoints(<[_]>::len);
    (0..count).filter_map(|index| Some((index, route.read::<D>(index)?))).collect()
}

fn legs<D: Dimension>(route: &Instance<RouteNode>) -> Vec<Leg> {
    let stops = waypoints::<D>(route);
    let map = map_of::<D>(route).filter(|map| map.is_ready() && map.get().colliders().is_some());
    let map = map.filter(|map| !map.is_baking());
    let side_on = side_map_of::<D>(route).filter(|map| !map.is_baking());
    let forth = (1..stops.len()).map(|index| [index - 1, index]);
    let back: Vec<_> = match route.get().settings.order {
        RouteOrder::PingPong => forth.clone().map(|[from, to]| [to, from]).collect(),
        _ => stops
            .len()
            .checked_sub(1)
            .filter(|&last| last > 0)
            .map(|last| [last, 0])
            .into_iter()
            .collect(),
    };
    let leg = |pair: [usize; 2]| {
        let places = pair.map(|index| stops[index].1.place);
        let path = map.as_ref().and_then(|map| map.find_path(places.map(D::from_metres), None));
        let path =
            path.or_else(|| side_on.as_ref()?.find_path(places.map(TwoD::from_metres), None));
        Leg { ends: pair.map(|index| stops[index].0), places, path }
    };
    forth.chain(back).map(leg).collect()
}

/// The names of the ends of each leg that cannot be walked, as far as the map is baked.
pub(super) fn broken_legs(route: &Instance<RouteNode>) -> Vec<[String; 2]> {
    let name = |index: usize| {
        let node = route.waypoint_at(index).and_then(node_from::<Node>);
        node.map(|node| node.get_name().to_string()).unwrap_or_default()
    };
    let all = legs::<ThreeD>(route).into_iter().chain(legs::<TwoD>(route));
    all.filter(Leg::is_broken).map(|leg| leg.ends.map(name)).collect()
}

fn sketch<D: Dimension>(route: &Instance<RouteNode>) -> Sketch {
    let mut sketch = Sketch::default();
    for leg in legs::<D>(route) {
        let [from, to] = leg.places.map(|place| place + LIFT);
        let Some(path) = &leg.path else {
            sketch.line(from, to, palette::FAINT);
            continue;
        };
        let color = if leg.is_broken() { palette::ALARM } else { palette::GOOD };
        path.points
            .windows(2)
            .for_each(|pair| sketch.ribbon(pair[0] + LIFT, pair[1] + LIFT, 0.06, color));
        if leg.is_broken() {
            let end = path.points.last().map_or(from, |&end| end + LIFT);
            sketch.line(end, to, color);
            for arm in [Vec3::new(0.4, 0.0, 0.4), Vec3::new(0.4, 0.0, -0.4)] {
                sketch.ribbon(end - arm, end + arm, 0.08, color);
            }
        }
    }
    for (_, Waypoint { place, facing, wait_time, .. }) in waypoints::<D>(route) {
        sketch.ring(place + LIFT, Vec3::X * 0.4, Vec3::Z * 0.4, palette::CALM);
        if wait_time > 0.0 {
            sketch.arrow(place + LIFT, place + LIFT + facing * 1.2, palette::CALM);
        }
    }
    sketch
}

pub(super) struct RoutePreview {
    route: Weak<Instance<RouteNode>>,
    overlays: RefCell<[Overlay; 2]>,
    wait: Cell<f64>,
    _task: TaskHandle,
}

impl RoutePreview {
    pub fn start(route: &Shared<RouteNode>) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            route: Rc::downgrade(route),
            overlays: RefCell::default(),
            wait: Cell::new(0.0),
            _task: TaskHandle::new::<Self>(Phase::Drawing, this.clone()),
        })
    }
}

impl Task for RoutePreview {
    fn tick(self: Rc<Self>, delta: f64) {
        let Some(route) = self.route.upgrade() else { return };
        let [in_3d, in_2d] = &mut *self.overlays.borrow_mut();
        let has_chosen_stop =
            || route.with_waypoints(|all| all.iter().any(|&node| is_shown(false, || node)));
        if !route.is_shown(route.get().settings.show_debug) && !has_chosen_stop() {
            self.wait.set(0.0);
            return [in_3d, in_2d].into_iter().for_each(Overlay::hide);
        }
        if let Some(map) = map_of::<ThreeD>(&route) {
            map.get_mut().is_wanted = true;
        }
        if let Some(map) = map_of::<TwoD>(&route) {
            map.get_mut().is_wanted = true;
        }
        if let Some(map) = side_map_of::<TwoD>(&route) {
            map.get_mut().is_wanted = true;
        }
        if self.wait.replace(self.wait.get() - delta) <= 0.0 {
            self.wait.set(INTERVAL);
            in_3d.show_in_metres::<ThreeD>(route.as_node(), sketch::<ThreeD>(&route));
            in_2d.show_in_metres::<TwoD>(route.as_node(), sketch::<TwoD>(&route));
        }
    }
}
