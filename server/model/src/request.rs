//! What the prover asks of a model, and what it gets.

/// The most samples in one request.
pub const MAX_SAMPLES: usize = 256;

#[derive(Clone, Debug)]
pub struct Request {
    /// The goals as Lean prints them, with a blank line between two.
    pub goal: String,
    /// The name of the theorem.
    pub name: String,
    pub proof_before: String,
    /// Names of lemmas, best first.
    pub premises: Vec<String>,
    pub informal: Option<String>,
    /// The tactic must start with this.
    pub typed: String,
    pub samples: usize,
    /// Whether to ask for a thought. Without this the model may still give one.
    pub thoughts: bool,
    pub seed: u64,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            goal: String::new(),
            name: String::new(),
            proof_before: String::new(),
            premises: Vec::new(),
            informal: None,
            typed: String::new(),
            samples: 8,
            thoughts: false,
            seed: 0,
        }
    }
}

impl Request {
    pub(crate) fn theorem_name(&self) -> &str {
        if self.name.is_empty() { "goal" } else { &self.name }
    }
}

/// Untrusted until Lean has run it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Proposal {
    /// One line, without the `--`.
    pub thought: Option<String>,
    /// Later lines are indented relative to the first.
    pub tactic: String,
    /// The mean over the tactic's tokens alone; 0 from a server that reports none.
    pub logprob: f32,
    /// Whether the model meant it to close the goal.
    pub whole_proof: bool,
}
