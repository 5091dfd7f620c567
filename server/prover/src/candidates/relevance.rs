//! Which theorems a goal's proof is likely to cite: those that resemble the goal, that could match
//! it, and that the proofs of similar theorems cite, as in Sledgehammer's MaSh.

use std::collections::{HashMap, HashSet};

use tiller_lean::{Entry, Feature, Index, Query};

/// How many similar theorems vote for what they cite.
const VOTERS: usize = 48;
/// How much more a theorem of the goal's own file counts as a neighbour.
const LOCALITY: f32 = 1.5;

/// The imported theorems, followed by those of the file above the goal.
pub struct Theorems<'a> {
    pub index: &'a Index,
    pub own: &'a [Entry],
}

pub struct Relevant {
    pub position: usize,
    /// The logarithm of the odds that a proof names it, less a constant.
    pub score: f32,
    /// Its conclusion, or a side of that, has no symbol that the goal lacks.
    pub may_match: bool,
}

fn best<T>(mut all: Vec<T>, count: usize, score: impl Fn(&T) -> f32) -> Vec<T> {
    let order = |a: &T, b: &T| score(b).total_cmp(&score(a));
    if all.len() > count {
        all.select_nth_unstable_by(count, order);
        all.truncate(count);
    }
    all.sort_by(order);
    all
}

/// The size of the largest of `patterns` that could occur in a term with this skeleton.
fn largest_match(patterns: &[Box<[Feature]>], skeleton: &HashSet<Feature>) -> f32 {
    let fitting = patterns.iter().filter(|pattern| pattern.iter().all(|f| skeleton.contains(f)));
    fitting.map(|pattern| pattern.len()).max().unwrap_or(0) as f32
}

/// The weights of the features that a goal and each theorem have, and share.
struct Overlap {
    goal: f32,
    /// What is shared, and all that the theorem has.
    theorems: Vec<(f32, f32)>,
}

impl<'a> Theorems<'a> {
    pub fn entry(&self, position: usize) -> &'a Entry {
        let imported = &self.index.entries;
        imported.get(position).unwrap_or_else(|| &self.own[position - imported.len()])
    }

    /// How many theorems stand between this one and the goal, if it is of the same file.
    fn distance(&self, position: usize) -> Option<usize> {
        position.checked_sub(self.index.entries.len()).map(|own| self.own.len() - 1 - own)
    }

    fn overlap(&self, query: &Query) -> Overlap {
        let index = self.index;
        let goal: HashSet<_> = query.target.iter().chain(&query.context).copied().collect();
        let mut theorems: Vec<_> = index.weights.iter().map(|&weight| (0.0, weight)).collect();
        for &feature in &goal {
            let weight = index.weight(feature);
            index.having(feature).iter().for_each(|&at| theorems[at as usize].0 += weight);
        }
        theorems.extend(self.own.iter().map(|entry| {
            let weighed = entry.likeness.iter().map(|f| (goal.contains(f), index.weight(*f)));
            weighed.fold((0.0, 0.0), |(shared, all), (is_shared, weight)| {
                (shared + weight * f32::from(is_shared), all + weight)
            })
        }));
        Overlap { goal: goal.iter().map(|&feature| index.weight(feature)).sum(), theorems }
    }

    fn nearest(&self, overlap: &Overlap, count: usize) -> Vec<(usize, f32)> {
        let similar = overlap.theorems.iter().enumerate().filter(|(_, (shared, _))| *shared > 0.0);
        let similar = similar.map(|(position, (shared, all))| {
            let nearness = self
                .distance(position)
                .map_or(1.0, |distance| LOCALITY * (1.0 + 1.0 / (2.0 + distance as f32)));
            (position, nearness * shared / (all + overlap.goal - shared + 1.0))
        });
        best(similar.collect(), count, |&(_, similarity)| similarity)
    }

    /// The theorems whose statements are most like the goal, the likest first.
    pub fn neighbours(&self, query: &Query, count: usize) -> Vec<usize> {
        let nearest = self.nearest(&self.overlap(query), count);
        nearest.into_iter().map(|(position, _)| position).collect()
    }

    fn votes(&self, overlap: &Overlap) -> HashMap<u32, f32> {
        let (voters, mut votes) = (self.nearest(overlap, VOTERS), HashMap::new());
        let total: f32 = voters.iter().map(|(_, similarity)| similarity.powi(2)).sum();
        for (position, similarity) in voters {
            for &id in &self.entry(position).cites {
                *votes.entry(id).or_default() += similarity.powi(2) / total;
            }
        }
        votes
    }

    /// The likeliest first.
    pub fn relevant(&self, query: &Query, count: usize) -> Vec<Relevant> {
        let overlap = self.overlap(query);
        let votes = self.votes(&overlap);
        let target: HashSet<_> = query.target_skeleton.iter().copied().collect();
        let anywhere = target.iter().chain(&query.context_skeleton).copied().collect();
        let judge = |(position, &(shared, all)): (usize, &(f32, f32))| {
            let entry = self.entry(position);
            let (votes, coverage) = (votes.get(&entry.id).copied(), shared / (all + 1.0));
            if votes.is_none() && coverage < 0.15 {
                return None;
            }
            let concludes = largest_match(&entry.patterns[..1], &target);
            let occurs = largest_match(&entry.patterns[1..], &anywhere);
            let fame = (*self.index.citations.get(position).unwrap_or(&0) as f32).ln_1p();
            let distance = self.distance(position).map(|distance| distance as f32);
            let (is_own, may_match) = (f32::from(distance.is_some()), concludes + occurs > 0.0);
            let support = (100.0 * votes.unwrap_or(0.0)).ln_1p();
            // From a logistic regression on the lemmas that 600 of Mathlib's tactic proofs name.
            let evidence = [
                (1.75, coverage),
                (1.36, shared / (overlap.goal + 1.0)),
                (0.17, all.ln_1p()),
                (1.88 - 0.12 * fame - 1.23 * is_own, support),
                (0.78 - 0.05 * fame, fame),
                (0.47, occurs.ln_1p()),
                (0.36, f32::from(may_match)),
                (1.94, is_own),
                (3.42, distance.map_or(0.0, |distance| 1.0 / (1.0 + distance).sqrt())),
            ];
            let score = evidence.iter().map(|(weight, value)| weight * value).sum();
            Some(Relevant { position, score, may_match })
        };
        let judged = overlap.theorems.iter().enumerate().filter_map(judge);
        best(judged.collect(), count, |relevant| relevant.score)
    }
}
