//! Which of the tactics that need an import a file has.

use tiller_lean::{Error, State};

/// A call of each, which Lean can parse just if the file has the tactic.
const CALLS: [&str; 21] = [
    "llm_ineq 0",
    "grind",
    "ring",
    "ring_nf",
    "linarith",
    "nlinarith",
    "norm_num",
    "positivity",
    "aesop",
    "tauto",
    "field_simp",
    "gcongr",
    "fun_prop",
    "abel",
    "group",
    "interval_cases n",
    "bound",
    "order",
    "grw [h]",
    "filter_upwards",
    "contrapose! h",
];

pub struct Toolbox {
    missing: Vec<&'static str>,
}

impl Toolbox {
    pub async fn at(state: &State) -> Result<Self, Error> {
        let present = state.in_scope(&CALLS).await?;
        let missing = CALLS.into_iter().filter(|call| !present.iter().any(|known| known == call));
        Ok(Self { missing: missing.filter_map(|call| call.split(' ').next()).collect() })
    }

    pub fn has(&self, tactic: &str) -> bool {
        !self.missing.contains(&tactic)
    }
}
