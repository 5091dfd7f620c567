//! The completions at one cursor, in the order in which they are offered.

use std::collections::HashSet;

use tiller_lean::Edit;

#[derive(Debug, Clone)]
pub struct Completion {
    /// Replaces what is typed of the tactic, and starts with that.
    pub edit: Edit,
    pub tactic: String,
    /// The model's thought, as the comment that `edit` holds.
    pub comment: Option<String>,
    /// The goals that would remain.
    pub goals: Vec<String>,
    /// Why this is no proof, although no goal remains.
    pub caveat: Option<String>,
    pub(super) keys: Vec<usize>,
    pub(super) cost: f32,
}

impl Completion {
    pub fn closes(&self) -> bool {
        self.goals.is_empty() && self.caveat.is_none()
    }

    /// A proof, then a step, then what rests on `sorry`.
    fn class(&self) -> (bool, bool) {
        (self.caveat.is_some(), !self.closes())
    }
}

#[derive(Default)]
pub struct Ranking {
    /// The best first.
    pub completions: Vec<Completion>,
    /// The fast candidates have had their turn, so the first may be on the screen.
    pub is_ready: bool,
    pub error: Option<String>,
}

impl Ranking {
    /// What is on the screen gives way only to a better class, however long the user waits.
    pub fn add(&mut self, completion: Completion) {
        let shown =
            self.completions.first().filter(|_| self.is_ready).map(|first| first.tactic.clone());
        self.is_ready |= completion.closes();
        let all = &mut self.completions;
        all.retain(|other| other.tactic != completion.tactic);
        all.push(completion);
        let rank = |c: &Completion| (c.class(), Some(&c.tactic) != shown.as_ref());
        all.sort_by(|a, b| rank(a).cmp(&rank(b)).then(a.cost.total_cmp(&b.cost)));
        // Of tactics that leave the same goals, the first will do.
        let mut seen = HashSet::new();
        all.retain(|c| c.keys.is_empty() || seen.insert(c.keys.clone()) || c.comment.is_some());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn completion(tactic: &str, cost: f32, keys: &[usize]) -> Completion {
        let edit = Edit { range: 0..0, text: tactic.into() };
        let goals = keys.iter().map(usize::to_string).collect();
        Completion {
            edit,
            tactic: tactic.into(),
            comment: None,
            goals,
            caveat: None,
            keys: keys.into(),
            cost,
        }
    }

    #[test]
    fn the_first_suggestion_sinks_only_below_a_proof() {
        let mut ranking = Ranking { is_ready: true, ..Ranking::default() };
        let mut first_after = |tactic, cost, keys: &[usize]| {
            ranking.add(completion(tactic, cost, keys));
            ranking.completions[0].tactic.clone()
        };
        assert_eq!(first_after("intro h", 1.0, &[1]), "intro h");
        assert_eq!(first_after("simp", 0.0, &[2]), "intro h");
        assert_eq!(first_after("omega", 2.0, &[]), "omega");
        assert_eq!(first_after("grind [a]", 1.0, &[]), "omega");
    }
}
