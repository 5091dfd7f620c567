//! The AND-OR graph of a search: a goal is solved by any one step whose goals are all solved.

use std::collections::HashMap;

use crate::candidates::rules;
use crate::text::{Script, Step};

pub type NodeId = usize;
pub const ROOT: NodeId = 0;

struct Edge {
    from: NodeId,
    step: Step,
    to: Vec<NodeId>,
    /// Lean's recheck refused it.
    is_refused: bool,
    /// At which its goals are opened.
    cost: f32,
}

pub struct Node<S> {
    pub state: S,
    /// Of the cheapest way here, once the goals before it are solved. Until then, nothing is tried.
    pub cost: Option<f32>,
    edges: Vec<usize>,
    parents: Vec<usize>,
    solution: Option<usize>,
    is_false: bool,
}

pub struct Graph<S> {
    pub nodes: Vec<Node<S>>,
    edges: Vec<Edge>,
    /// States with the same key are one node.
    known: HashMap<usize, NodeId>,
    key: fn(&S) -> usize,
}

impl<S> Graph<S> {
    pub fn new(root: S, key: fn(&S) -> usize) -> Self {
        let mut graph = Self { nodes: Vec::new(), edges: Vec::new(), known: HashMap::new(), key };
        graph.node(root);
        graph.nodes[ROOT].cost = Some(0.0);
        graph
    }

    fn node(&mut self, state: S) -> NodeId {
        *self.known.entry((self.key)(&state)).or_insert_with(|| {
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
    pub fn add(&mut self, from: NodeId, step: Step, states: Vec<S>, cost: f32) -> Vec<NodeId> {
        let to: Vec<_> = states.into_iter().map(|state| self.node(state)).collect();
        let is_known = self.nodes[from]
            .edges
            .iter()
            .map(|&edge| &self.edges[edge])
            .any(|edge| edge.to == to && (!edge.is_refused || edge.step.tactic == step.tactic));
        if is_known || to.contains(&from) {
            return Vec::new();
        }
        let edge = self.edges.len();
        to.iter().for_each(|&node| self.nodes[node].parents.push(edge));
        self.nodes[from].edges.push(edge);
        self.edges.push(Edge { from, step, to, is_refused: false, cost });
        self.advance(vec![edge])
    }

    /// Opens the first unsolved goal of each edge, or else solves the goal that it came from.
    fn advance(&mut self, mut edges: Vec<usize>) -> Vec<NodeId> {
        let mut opened = Vec::new();
        while let Some(edge) = edges.pop() {
            let Edge { from, to, is_refused, cost, .. } = &self.edges[edge];
            if *is_refused || self.nodes[*from].solution.is_some() {
                continue;
            }
            match to.iter().position(|&node| self.nodes[node].solution.is_none()) {
                Some(solved) if self.nodes[to[solved]].cost.is_none() => {
                    self.nodes[to[solved]].cost =
                        Some(cost + rules::SIBLING * solved.min(2) as f32);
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

    /// The edges of a node's proof, in the order of its text.
    fn solution(&self, node: NodeId) -> Vec<usize> {
        let below = |edge: usize| self.edges[edge].to.iter().flat_map(|&next| self.solution(next));
        self.nodes[node]
            .solution
            .into_iter()
            .flat_map(|edge| [edge].into_iter().chain(below(edge)))
            .collect()
    }

    /// Drops the step at this position of the proof, and gives the nodes on which work can begin instead.
    pub fn refuse(&mut self, position: usize) -> Vec<NodeId> {
        let edge = self.solution(ROOT)[position];
        self.edges[edge].is_refused = true;
        self.nodes.iter_mut().for_each(|node| node.solution = None);
        self.advance((0..self.edges.len()).rev().collect())
    }

    /// The tactics on the first way that was found from the root to `node`.
    pub fn path(&self, mut node: NodeId) -> Vec<String> {
        let mut tactics = Vec::new();
        while node != ROOT {
            let edge = &self.edges[self.nodes[node].parents[0]];
            tactics.insert(0, edge.step.tactic.to_string());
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
            None => self.proof(node).unwrap_or_else(Script::sorry),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each state is its own key, and they are met in order, so that it is its node too.
    fn graph(steps: &[(NodeId, &str, &[usize])]) -> Graph<usize> {
        let mut graph = Graph::new(ROOT, |state| *state);
        for (from, tactic, to) in steps {
            graph.add(*from, Step::plain(*tactic), to.to_vec(), 1.0);
        }
        graph
    }

    fn text(script: Option<Script>) -> Option<String> {
        script.map(|script| script.write(0))
    }

    #[test]
    fn a_goal_is_opened_once_those_before_it_are_solved() {
        let mut graph = graph(&[]);
        assert_eq!(graph.add(ROOT, Step::plain("split"), vec![1, 2], 1.0), [1]);
        assert_eq!(graph.add(1, Step::plain("one"), vec![], 1.0), [2]);
        assert_eq!(text(graph.partial_proof()).unwrap(), "split\n· one\n· sorry");
        assert_eq!(
            (graph.is_needed(1), graph.is_needed(2), graph.proof(ROOT)),
            (false, true, None)
        );
    }

    #[test]
    fn equal_goals_are_solved_once_and_a_circle_proves_nothing() {
        let mut graph = graph(&[(ROOT, "go", &[1]), (1, "back", &[ROOT]), (1, "both", &[2, 2])]);
        assert_eq!((graph.nodes.len(), graph.proof(ROOT)), (3, None));
        graph.add(2, Step::plain("done"), vec![], 1.0);
        assert_eq!(text(graph.proof(ROOT)).unwrap(), "go\nboth\n· done\n· done");
    }

    #[test]
    fn a_false_goal_ends_the_work_on_its_siblings() {
        let mut graph = graph(&[(ROOT, "split", &[1, 2]), (1, "on", &[3])]);
        graph.mark_false(2);
        assert!(!graph.is_needed(3));
    }

    #[test]
    fn a_refused_step_goes_and_the_others_stay() {
        let steps: [(_, _, &[_]); 3] =
            [(ROOT, "split", &[1, 2]), (1, "bad", &[]), (2, "last", &[])];
        let mut graph = graph(&steps);
        graph.refuse(1);
        graph.add(1, Step::plain("bad"), vec![], 1.0);
        assert_eq!((graph.proof(ROOT), graph.is_needed(1)), (None, true));
        graph.add(1, Step::plain("good"), vec![], 1.0);
        assert_eq!(text(graph.proof(ROOT)).unwrap(), "split\n· good\n· last");
    }
}
