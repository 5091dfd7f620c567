//! Certificates, and the exact check that alone can make one.

mod abbreviate;
mod claim;
pub mod derivation;
pub mod expr;
pub mod layout;
mod print;
pub mod scope;
pub mod sign;
mod step;
pub mod value;

pub use claim::{Claim, Relation};
use scope::Scope;
pub use step::Step;

/// A proof of a problem's goals that has passed the exact check.
#[derive(Clone, Debug)]
pub struct Certificate {
    root: Step,
}

impl Certificate {
    pub(crate) fn check(root: Step, scope: &Scope, goals: &[Claim]) -> Option<Self> {
        root.proves(scope, goals).then_some(Self { root })
    }

    pub fn root(&self) -> &Step {
        &self.root
    }

    /// The `llm_ineq` call, for a tactic that starts at `column`. Later lines carry their whole
    /// indentation.
    pub fn tactic(&self, column: usize) -> String {
        layout::tactic(&self.root, column)
    }
}
