//! Steps from the proofs of similar theorems, as they stand and by analogy.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};
use tiller_lean::lexer;

use super::candidate::{Candidate, Proposals};
use super::rules::Rule;
use crate::text::{Declaration, Tactic};

/// Of the steps of all similar proofs, so many are tried alone.
const MOST_STEPS: usize = 24;
/// The words by which lemmas' names speak of symbols.
const SPOKEN: &str = "≤ le < lt = eq ≠ ne + add - sub * mul / div ^ pow • smul 0 zero 1 one ⊔ sup \
    ⊓ inf ∪ union ∩ inter ⊤ top ⊥ bot ∅ empty ∑ sum ∏ prod ⨆ iSup ⨅ iInf ⋃ iUnion ⋂ iInter ∀ forall \
    ∃ exists ∧ and ∨ or ⊆ subset ⊂ ssubset ℕ nat ℤ int ℚ rat ℝ real";

fn spoken(token: &str) -> &str {
    let mut words = SPOKEN.split(' ');
    words.position(|word| word == token).filter(|at| at % 2 == 0).and(words.next()).unwrap_or(token)
}

fn words<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    tokens.iter().flat_map(|token| token.split(['.', '_'])).collect()
}

/// The words that take the place of others where one statement is turned into another.
struct Analogy<'a>(HashMap<&'a str, &'a str>);

impl<'a> Analogy<'a> {
    fn between(model: &Declaration<'a>, goal: &Declaration<'a>) -> Self {
        let (old, new, mut pairs) =
            (words(&model.statement), words(&goal.statement), HashMap::new());
        for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
            if let DiffOp::Replace { old_len, new_len, .. } = change
                && old_len == new_len
            {
                for (old, new) in old[change.old_range()].iter().zip(&new[change.new_range()]) {
                    pairs.entry(*old).or_insert(*new);
                    if spoken(new).chars().nth(1).is_some() {
                        pairs.entry(spoken(old)).or_insert(spoken(new));
                    }
                }
            }
        }
        pairs.retain(|old, _| old.chars().all(|c| !"()[]{}⟨⟩:,".contains(c)));
        Self(pairs)
    }

    fn apply(&self, text: &str) -> String {
        let (mut adapted, mut end) = (String::new(), 0);
        for token in lexer::code(text) {
            adapted += &text[end..token.start];
            for part in token.text.split_inclusive(['.', '_']) {
                let word = part.trim_end_matches(['.', '_']);
                adapted.extend([self.0.get(word).unwrap_or(&word), &part[word.len()..]]);
            }
            end = token.range().end;
        }
        adapted
    }
}

fn script(steps: impl Iterator<Item = String>) -> Tactic {
    Tactic::lines(steps.map(|step| Tactic::read(&step)))
}

/// What similar proofs offer.
#[derive(Default)]
pub struct Borrowed {
    /// For the goal itself.
    pub proofs: Vec<Candidate>,
    /// For any goal on the way.
    pub steps: Vec<Candidate>,
}

/// `own` is the goal's declaration, up to the goal. `neighbours` are whole, the likest first.
pub fn from_similar(own: &str, neighbours: &[String]) -> Borrowed {
    let Some(goal) = Declaration::read(own) else { return Borrowed::default() };
    let (mut proofs, mut pool) = (Proposals::default(), Vec::new());
    // The first block is the one that leads to the goal.
    for (rank, block) in goal.blocks.iter().skip(1).rev().take(6).enumerate() {
        proofs.ranked(Rule::SiblingProof, rank, script(block.iter().cloned()));
        pool.extend(block.iter().cloned());
    }
    let models = neighbours.iter().filter_map(|text| Declaration::read(text));
    for (rank, model) in models.enumerate() {
        let analogy = Analogy::between(&model, &goal);
        if let Some(block) = model.blocks.first() {
            let adapted = block.iter().map(|step| analogy.apply(step));
            proofs.ranked(Rule::AnalogousProof, rank, script(adapted));
            proofs.ranked(Rule::SimilarProof, rank, script(block.iter().cloned()));
        }
        pool.extend(model.blocks.iter().flatten().take(6).map(|step| analogy.apply(step)));
    }
    let mut steps = Proposals::default();
    let mut seen = HashSet::new();
    // A `have` always runs, and the rules propose the tactics of one word.
    pool.retain(|step| {
        let is_claim = ["have", "let", "set", "·"].iter().any(|word| step.starts_with(word));
        !is_claim && step.contains(' ') && !step.contains('\n') && seen.insert(step.clone())
    });
    for (rank, step) in pool.iter().take(MOST_STEPS).enumerate() {
        steps.ranked(Rule::SimilarStep, rank, Tactic::read(step));
    }
    Borrowed { proofs: proofs.0, steps: steps.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_follows_its_statement() {
        let model = "theorem a (x y : α) : f (x ⊔ y) ∈ Icc 0 x := by\n  rw [map_sup, mem_Icc]\n  exact le_sup_left x";
        let goal = "theorem a (z y : α) : f (z ⊓ y) ∈ Ioc 0 z := by\n  ";
        let adapted = &from_similar(goal, &[model.into()]).proofs[0].step.tactic;
        assert_eq!(adapted.to_string(), "rw [map_inf, mem_Ioc]\nexact le_inf_left z");
    }
}
