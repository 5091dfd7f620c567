//! What a user can set.

use serde::{Deserialize, Serialize};
use tiller_sos::synth::Refinement;

#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub lean: tiller_lean::Settings,
    pub model: tiller_model::Settings,
    pub search: SearchSettings,
    pub conjecturer: ConjecturerSettings,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    #[default]
    BestFirst,
    /// Lean-STaR's: one sampled tactic after another, with no backtracking.
    Sampling,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    /// Seconds for each goal.
    pub timeout: u32,
    pub strategy: Strategy,
    /// N: how often one attempt may ask the model.
    pub expansions: usize,
    /// K: attempts for each goal.
    pub attempts: usize,
    /// S: tactics that the model draws at a time.
    pub samples: usize,
    /// Whether tiller's own candidates join the model's.
    pub builtin: bool,
    /// Whether the model's tactics come with a commented thought.
    pub thoughts: bool,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            timeout: 30,
            strategy: Strategy::default(),
            expansions: 600,
            attempts: 1,
            samples: 16,
            builtin: true,
            thoughts: true,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConjecturerSettings {
    /// With one, the model source races the numerical source.
    pub model: tiller_model::Settings,
    /// K: conjectures for each goal.
    pub samples: usize,
    /// How many of them are refined, the least error first.
    pub best: usize,
    pub refinements: Vec<Refinement>,
}

impl Default for ConjecturerSettings {
    fn default() -> Self {
        let refinements = vec![Refinement::GaussNewton, Refinement::Semidefinite];
        Self { model: tiller_model::Settings::default(), samples: 32, best: 8, refinements }
    }
}
