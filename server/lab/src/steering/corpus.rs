//! The bundled pairs: each commented step of the proofs in `Pairs.lean`.

use tiller_model::steering::Pair;

const PROOFS: &str = include_str!("Pairs.lean");

/// No theorem has steps in two of these.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// For the vector and the adapter.
    Training,
    /// For choosing blocks and strength.
    Validation,
    /// For the comparison with controls.
    Test,
}

impl Split {
    fn of(theorem: usize) -> Self {
        match theorem % 8 {
            1 => Self::Validation,
            3 | 6 => Self::Test,
            _ => Self::Training,
        }
    }

    /// Each has a source, and no goal until Lean gives it.
    pub fn pairs(self) -> Vec<Pair> {
        let proofs = PROOFS.replace("\r\n", "\n");
        let theorems = proofs.split("\n\n").filter(|text| text.starts_with("example"));
        let own = theorems.enumerate().filter(|&(index, _)| Self::of(index) == self);
        own.flat_map(|(_, theorem)| steps(theorem)).collect()
    }
}

/// A step is a comment, and a tactic on the next line.
fn steps(theorem: &str) -> Vec<Pair> {
    let lines: Vec<_> = theorem.lines().collect();
    let step = |at: usize| {
        let (margin, thought) = lines[at - 1].split_once("-- ")?;
        let hole = format!("{}sorry", " ".repeat(margin.chars().count()));
        let source = [&lines[..at], &[&hole], &lines[at + 1..], &[""]].concat().join("\n");
        Some(Pair {
            goal: String::new(),
            thought: thought.to_owned(),
            tactic: lines[at].trim().to_owned(),
            source: Some(source),
        })
    };
    (1..lines.len()).filter_map(step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_leaves_a_sorry_in_its_theorem() {
        let pairs =
            steps("example : p ∧ q := by\n  constructor\n  · -- Known.\n    exact hp\n  · rfl");
        let source = "example : p ∧ q := by\n  constructor\n  · -- Known.\n    sorry\n  · rfl\n";
        assert_eq!(pairs.len(), 1);
        assert_eq!((&*pairs[0].thought, &*pairs[0].tactic), ("Known.", "exact hp"));
        assert_eq!(pairs[0].source.as_deref(), Some(source));
    }
}
