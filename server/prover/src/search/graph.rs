//! The AND-OR graph of a search: a goal is solved by any one step whose goals are all solved.

use std::collections::HashMap;

use tiller_lean::State;

use crate::script::{Script, Step};

pub type NodeId = usize;
pub const ROOT: NodeId = 0;

struct Edge {
    from: NodeId,
    step: Step,
    to: Vec<NodeId>,
    /// Lean's recheck refused a proof that ended with it.
    is_refused: bool,
}

pub struct Node {
    pub state: State,
    /// Of the cheapest way here, once the goals before it are solved. Until then, nothing is tried.
    pub cost: Option<f32>,
    edges: Vec<usize>,
    parents: Vec<usize>,
    solution: Option<usize>,
    is_false: bool,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// The cost at which each edge's goals are opened.
    costs: Vec<f32>,
    /// Equal states are one node.
    known: HashMap<String, NodeId>,
}

/// A goal that follows a solved sibling is that much nearer to a proof.
const SIBLING_BONUS: f32 = 0.5;

impl Graph {
    pub fn new(root: State) -> Self {
        let mut graph =
            Self { nodes: Vec::new(), edges: Vec::new(), costs: Vec::new(), known: HashMap::new() };
        graph.node(root);
        graph.nodes[ROOT].cost = Some(0.0);
        graph
    }

    fn node(&mut self, state: State) -> NodeId {
        *self.known.entry(state.text().to_owned()).or_insert_with(|| {
            let (edges, parents) = (Vec::new(), Vec::new());
            self.nodes.push(Node {
                state,
                cost: None,
                edges,
                parents,
                solution: None,
                is_false: false,
            });
            self.nodes.len() - 1
        })
    }

    /// Records a step, and gives the nodes on which work can now begin.
    pub fn add(&mut self, from: NodeId, step: Step, states: Vec<State>, cost: f32) -> Vec<NodeId> {
        let to: Vec<_> = states.into_iter().map(|state| self.node(state)).collect();
        let is_known = self.nodes[from]
            .edges
            .iter()
            .any(|&e| self.edges[e].to == to && !self.edges[e].is_refused);
        if is_known || to.contains(&from) {
            return Vec::new();
        }
        let edge = self.edges.len();
        to.iter().for_each(|&node| self.nodes[node].parents.push(edge));
        self.nodes[from].edges.push(edge);
        self.edges.push(Edge { from, step, to, is_refused: false });
        self.costs.push(cost);
        self.advance(vec![edge])
    }

    /// Opens the first unsolved goal of each edge, or else solves the goal that it came from.
    fn advance(&mut self, mut edges: Vec<usize>) -> Vec<NodeId> {
        let mut opened = Vec::new();
        while let Some(edge) = edges.pop() {
            let Edge { from, to, is_refused, .. } = &self.edges[edge];
            if *is_refused || self.nodes[*from].solution.is_some() {
                continue;
            }
            match to.iter().position(|&node| self.nodes[node].solution.is_none()) {
                Some(solved) if self.nodes[to[solved]].cost.is_none() => {
                    self.nodes[to[solved]].cost =
                        Some(self.costs[edge] - SIBLING_BONUS * solved.min(2) as f32);
                    opened.push(to[solved]);
                }
                Some(_) => {}
                None => {
                    self.nodes[*from].solution = Some(edge);
                    edges.extend(&self.nodes[*from].parents);
                }
            }
        }
        opened
    }

    pub fn mark_false(&mut self, node: NodeId) {
        self.nodes[node].is_false = true;
    }

    /// Whether solving `node` could still help the root.
    pub fn is_needed(&self, node: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![node], vec![]);
        while let Some(id) = pending.pop() {
            let node = &self.nodes[id];
            if node.solution.is_some() || node.is_false || seen.contains(&id) {
                continue;
            }
            if id == ROOT {
                return true;
            }
            seen.push(id);
            let edges = node.parents.iter().map(|&edge| &self.edges[edge]);
            let live =
                edges.filter(|e| !e.is_refused && e.to.iter().all(|&n| !self.nodes[n].is_false));
            pending.extend(live.map(|edge| edge.from));
        }
        false
    }

    pub fn proof(&self, node: NodeId) -> Option<Script> {
        let edge = &self.edges[self.nodes[node].solution?];
        let rest = edge.to.iter().map(|&node| self.proof(node)).collect::<Option<_>>()?;
        Some(Script { step: edge.step.clone(), rest })
    }

    /// Drops the step that completed the proof, and gives the nodes on which work can begin instead.
    pub fn refuse_last(&mut self) -> Vec<NodeId> {
        if let Some(last) = self.edges.last_mut() {
            last.is_refused = true;
        }
        self.nodes.iter_mut().for_each(|node| node.solution = None);
        self.advance((0..self.edges.len()).rev().collect())
    }

    /// The tactics on the first way that was found from the root to `node`.
    pub fn path(&self, mut node: NodeId) -> Vec<&str> {
        let mut tactics = Vec::new();
        while node != ROOT {
            let edge = &self.edges[self.nodes[node].parents[0]];
            tactics.insert(0, edge.step.tactic.as_str());
            node = edge.from;
        }
        tactics
    }

    /// The script, with `sorry`s, that solves the largest share of its cases, if any solves one.
    pub fn partial_proof(&self) -> Option<Script> {
        let mut best: Vec<(f32, Option<&Edge>)> =
            self.nodes.iter().map(|node| (f32::from(node.solution.is_some()), None)).collect();
        // A node is younger than its first parent, so edges to younger nodes make no cycle.
        for (id, node) in self.nodes.iter().enumerate().rev().filter(|(_, n)| n.solution.is_none())
        {
            for edge in node.edges.iter().map(|&edge| &self.edges[edge]) {
                let is_sound =
                    |&to: &NodeId| !self.nodes[to].is_false && (to > id || best[to].0 == 1.0);
                let share = 0.7 * edge.to.iter().map(|&to| best[to].0).sum::<f32>()
                    / edge.to.len().max(1) as f32;
                if !edge.is_refused && edge.to.iter().all(is_sound) && share > best[id].0 {
                    best[id] = (share, Some(edge));
                }
            }
        }
        best[ROOT].1.map(|_| self.partial_from(ROOT, &best))
    }

    fn partial_from(&self, node: NodeId, best: &[(f32, Option<&Edge>)]) -> Script {
        match best[node].1 {
            Some(edge) => Script {
                step: edge.step.clone(),
                rest: edge.to.iter().map(|&to| self.partial_from(to, best)).collect(),
            },
            None => self.proof(node).unwrap_or_else(|| Script::leaf("sorry")),
        }
    }
}
