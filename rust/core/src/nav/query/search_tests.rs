//! Compares the best-first search with the Bellman-Ford algorithm, on random graphs.

use super::search::{Limits, Outcome, Problem, Search, Visit};
use crate::base::Random;
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use glam::Vec3;

const NODES: u32 = 60;

/// One-way edges between points. Each costs at least its length, so distance is a consistent estimate.
struct Graph {
    points: Vec<Vec3>,
    edges: Vec<(u32, u32, f32)>,
    goal: Option<u32>,
    estimates: bool,
}

impl Graph {
    fn new(random: &mut Random) -> Self {
        let points = Vec::from_iter((0..NODES).map(|_| random.place(20.0)));
        let mut edge = || {
            let (from, to) = (random.u32(0..NODES), random.u32(1..NODES));
            let length = points[from as usize].distance(points[to as usize]);
            (from, to, length * random.between(1.0, 2.0))
        };
        let edges = (0..3 * NODES).map(|_| edge()).collect();
        Self { points, edges, goal: None, estimates: false }
    }

    /// The least cost of each node from node 0.
    fn least_costs(&self) -> Vec<f32> {
        let mut costs = vec![f32::INFINITY; NODES as usize];
        costs[0] = 0.0;
        for _ in 0..NODES {
            for &(from, to, cost) in &self.edges {
                costs[to as usize] = costs[to as usize].min(costs[from as usize] + cost);
            }
        }
        costs
    }

    fn cost_along(&self, nodes: &[u32]) -> f32 {
        let cheapest = |pair: &[u32]| {
            let between = self.edges.iter().filter(|edge| [edge.0, edge.1] == pair);
            between.map(|edge| edge.2).fold(f32::INFINITY, f32::min)
        };
        nodes.windows(2).map(cheapest).sum()
    }
}

impl Problem for Graph {
    type Entry = u32;

    fn expand(&mut self, from: Visit<u32>, search: &mut Search<u32>) {
        for &(_, node, cost) in self.edges.iter().filter(|edge| edge.0 == from.entry) {
            let estimate = || match self.goal.filter(|_| self.estimates) {
                Some(goal) => self.points[node as usize].distance(self.points[goal as usize]),
                None => 0.0,
            };
            search.offer(from.node, Visit { node, cost: from.cost + cost, entry: node }, estimate);
        }
    }

    fn cost_to_finish(&self, &node: &u32) -> Option<f32> {
        (Some(node) == self.goal).then_some(0.0)
    }
}

#[test]
fn it_finds_the_cheapest_way_and_an_estimate_saves_it_work() {
    let (mut search, mut work) = (Search::default(), [0; 2]);
    for_seeds(30, |random| {
        let mut graph = Graph::new(random);
        let least = graph.least_costs();
        for (goal, estimates) in (1..NODES).flat_map(|goal| [(goal, false), (goal, true)]) {
            graph.goal = Some(goal);
            graph.estimates = estimates;
            let outcome = search.run(&mut graph, 0, Limits::default());
            work[usize::from(estimates)] += search.settled().len();
            let Outcome::Found { node, cost } = outcome else {
                assert_eq!((outcome, least[goal as usize]), (Outcome::Exhausted, f32::INFINITY));
                continue;
            };
            let mut way = Vec::from_iter(search.trail_from(node).chain([0]));
            way.reverse();
            assert_near(cost, least[goal as usize], 1e-3);
            assert_near(graph.cost_along(&way), cost, 1e-3);
        }
    });
    assert!(work[1] < work[0], "{work:?}");
}

#[test]
fn with_a_cost_limit_it_settles_just_the_nodes_within_it_cheapest_first() {
    let mut search = Search::default();
    for_seeds(100, |random| {
        let (mut graph, limit) = (Graph::new(random), random.between(0.0, 150.0));
        let least = graph.least_costs();
        search.run(&mut graph, 0, Limits { max_nodes: None, max_cost: Some(limit) });
        let mut within = Vec::from_iter((1..NODES).filter(|&node| least[node as usize] <= limit));
        within.sort_by(|&a, &b| least[a as usize].total_cmp(&least[b as usize]));
        assert_eq!(Vec::from_iter(search.settled().map(|visit| visit.node)), within);
    });
}

#[test]
fn at_its_node_cap_it_names_the_node_that_would_have_been_next() {
    for_seeds(100, |random| {
        let (mut graph, mut search) = (Graph::new(random), Search::default());
        search.run(&mut graph, 0, Limits::default());
        let (order, cap) = (Vec::from_iter(search.settled()), random.usize(0..NODES as usize));
        let outcome = search.run(&mut graph, 0, Limits { max_nodes: Some(cap), max_cost: None });
        let next =
            order.get(cap).map(|next| Outcome::OutOfNodes { node: next.node, key: next.cost });
        assert_eq!(outcome, next.unwrap_or(Outcome::Exhausted));
        assert_eq!(search.settled().len(), cap.min(order.len()));
    });
}
