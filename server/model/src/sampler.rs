//! Draws many distinct answers to one prompt, as walks down a shared tree of tokens.
//!
//! Walks that have drawn the same tokens wait at the same node, which is one row of the next
//! batch. When an answer ends, its probability leaves the tree. A walk that would repeat it
//! starts again from the root, where following known nodes costs the model nothing. This is
//! sampling without replacement (Shi, Bieber and Sutton, 2020), in batches.

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use crate::batch::{Batch, Row};
use crate::kernels::Top;
use crate::prompt::{Answer, Reader, Stage};
use crate::vocabulary::Vocabulary;

const ROOT: usize = 0;

struct Node {
    parent: usize,
    token: u32,
    logprob: f32,
    depth: usize,
    slot: u32,
    /// The share of the probability below this node that no answer has taken yet.
    left: f32,
    /// Empty until the model has seen this node.
    edges: Vec<Edge>,
}

struct Edge {
    token: u32,
    logprob: f32,
    /// The probability under the temperature and the constraints.
    weight: f32,
    child: Option<usize>,
}

/// Takes each answer as it ends, and says whether it counts as a sample.
pub type Accept<'a> = dyn FnMut(&Answer) -> bool + 'a;

pub struct Sampler<'a> {
    vocabulary: &'a Vocabulary,
    reader: &'a Reader<'a>,
    temperature: f32,
    rng: StdRng,
    nodes: Vec<Node>,
    /// The nodes that the model must see next, each with its number of walks.
    waiting: Vec<(usize, usize)>,
    prefix: usize,
    next_slot: usize,
    steps: usize,
}

impl<'a> Sampler<'a> {
    /// `prefix` is the number of slots that the prompt fills.
    pub fn new(
        vocabulary: &'a Vocabulary,
        reader: &'a Reader<'a>,
        prefix: usize,
        samples: usize,
        temperature: f32,
        seed: u64,
    ) -> Self {
        let root = Node {
            parent: ROOT,
            token: 0,
            logprob: 0.0,
            depth: 0,
            slot: 0,
            left: 1.0,
            edges: Vec::new(),
        };
        Self {
            vocabulary,
            reader,
            temperature,
            rng: StdRng::seed_from_u64(seed),
            nodes: vec![root],
            waiting: vec![(ROOT, samples)],
            prefix,
            next_slot: prefix,
            steps: 0,
        }
    }

    /// Takes the predictions for the last batch, or at first for the prompt, and returns the next.
    pub fn step(&mut self, predictions: Vec<Top>, accept: &mut Accept) -> Option<Batch> {
        let seen = std::mem::take(&mut self.waiting);
        for (&(node, _), top) in seen.iter().zip(predictions) {
            self.nodes[node].edges = self.edges(node, top);
            if self.nodes[node].edges.is_empty() {
                self.spend(node);
            }
        }
        for (node, walks) in seen {
            (0..walks).for_each(|_| self.walk(node, accept));
        }
        self.steps += 1;

        let mut batch = Batch { start: self.next_slot, rows: Vec::new() };
        for index in 0..self.waiting.len() {
            let node = self.waiting[index].0;
            self.nodes[node].slot = batch.end() as u32;
            let branch = self.path(node).map(|node| node.slot).collect();
            batch.rows.push(Row { token: self.nodes[node].token, prefix: self.prefix, branch });
        }
        self.next_slot = batch.end();
        (!batch.rows.is_empty()).then_some(batch)
    }

    /// The nodes from below the root down to `node`.
    fn path(&self, node: usize) -> impl Iterator<Item = &Node> {
        let upwards = std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent));
        let upwards: Vec<_> = upwards.take_while(|&node| node != ROOT).collect();
        upwards.into_iter().rev().map(|node| &self.nodes[node])
    }

    fn answer(&self, node: usize) -> Answer {
        let mut answer = Answer { text: self.reader.opening().into(), ..Answer::default() };
        for node in self.path(node) {
            answer.text.extend(self.vocabulary.piece(node.token).unwrap_or_default());
            answer.tokens.push((answer.text.len(), node.logprob));
        }
        answer
    }

    fn edges(&self, node: usize, Top(mut tokens): Top) -> Vec<Edge> {
        tokens.retain(|(_, logprob)| logprob.is_finite());
        let stage = self.reader.stage(&self.answer(node).text);
        let floor = tokens.last().map_or(0.0, |last| last.1);
        match stage {
            // A model that was trained on bare tactics would end its answer with the comment.
            Stage::Thought { .. } => {
                let ends =
                    tokens.iter_mut().filter(|(token, _)| self.vocabulary.piece(*token).is_none());
                ends.for_each(|end| end.0 = self.vocabulary.longest(b"\n").unwrap_or(end.0));
            }
            Stage::Forced(rest) => {
                tokens.extend(self.vocabulary.longest(rest).map(|token| (token, floor)))
            }
            _ => {}
        }
        let mut edges: Vec<Edge> = Vec::new();
        for (token, logprob) in tokens {
            if stage.allows(self.vocabulary.piece(token))
                && edges.iter().all(|edge| edge.token != token)
            {
                let weight = match edges.first() {
                    None => 1.0,
                    Some(_) if self.temperature == 0.0 => break,
                    Some(best) => ((logprob - best.logprob) / self.temperature).exp(),
                };
                edges.push(Edge { token, logprob, weight, child: None });
            }
        }
        let total: f32 = edges.iter().map(|edge| edge.weight).sum();
        edges.iter_mut().for_each(|edge| edge.weight /= total);
        edges
    }

    fn untaken(&self, edge: &Edge) -> f32 {
        edge.weight * edge.child.map_or(1.0, |child| self.nodes[child].left)
    }

    /// Takes the probability of the leaf `node` out of the tree.
    fn spend(&mut self, mut node: usize) {
        self.nodes[node].left = 0.0;
        while node != ROOT {
            node = self.nodes[node].parent;
            self.nodes[node].left =
                self.nodes[node].edges.iter().map(|edge| self.untaken(edge)).sum();
        }
    }

    /// Moves one walk on from `node`, until it waits for the model or has its answer.
    fn walk(&mut self, mut node: usize, accept: &mut Accept) {
        // The walk came here before any answer below was taken, so it draws as if none were.
        let mut afresh = false;
        loop {
            let edges: Vec<_> = self.nodes[node].edges.iter().enumerate().collect();
            let weight =
                |(_, edge): &(usize, &Edge)| if afresh { self.untaken(edge) } else { edge.weight };
            let weights: Vec<_> = edges.iter().map(|edge| (edge.0, weight(edge))).collect();
            if let Ok(&(edge, _)) = weights.choose_weighted(&mut self.rng, |edge| edge.1) {
                let (child, counted) = self.follow(node, edge, accept);
                if counted {
                    return;
                }
                if self.nodes[child].left > 0.0 {
                    if self.nodes[child].edges.is_empty() {
                        return self.wait(child);
                    }
                    node = child;
                    continue;
                }
            }
            // A late restart would keep the model running for a row or two.
            if self.nodes[ROOT].left < 1e-9 || self.steps > self.reader.max_tokens() / 3 {
                return;
            }
            (node, afresh) = (ROOT, true);
        }
    }

    /// The child along an edge, and whether it has just ended an answer that counts.
    fn follow(&mut self, parent: usize, edge: usize, accept: &mut Accept) -> (usize, bool) {
        let Edge { token, logprob, child, .. } = self.nodes[parent].edges[edge];
        if let Some(child) = child {
            return (child, false);
        }
        let (child, depth) = (self.nodes.len(), self.nodes[parent].depth + 1);
        self.nodes[parent].edges[edge].child = Some(child);
        self.nodes.push(Node {
            parent,
            token,
            logprob,
            depth,
            slot: 0,
            left: 1.0,
            edges: Vec::new(),
        });
        let mut answer = self.answer(child);
        let ended = self.vocabulary.piece(token).is_none()
            || self.reader.stage(&answer.text) == Stage::Done;
        answer.cut_short = !ended;
        if ended || depth >= self.reader.max_tokens() {
            self.spend(child);
            return (child, accept(&answer));
        }
        (child, false)
    }

    fn wait(&mut self, node: usize) {
        match self.waiting.iter_mut().find(|(waiting, _)| *waiting == node) {
            Some((_, walks)) => *walks += 1,
            None => self.waiting.push((node, 1)),
        }
    }
}
