//! The steps of a certificate, and what each proves.

use std::sync::Arc;

use super::claim::{Claim, Relation};
use super::expr::Expr;
use super::scope::Scope;

/// A node of a certificate's tree.
#[derive(Clone, Debug)]
pub enum Step {
    /// Identical to the goal's difference, and evidently of its sign.
    Sum(Expr),
    /// One step for each conjunct; for an equation, `≤` and then `≥`.
    Each(Vec<Step>),
    Have {
        name: Arc<str>,
        claim: Claim,
        proof: Box<Step>,
        rest: Box<Step>,
    },
    /// In `otherwise`, the name is that of the claim's negation.
    If {
        name: Arc<str>,
        claim: Claim,
        then: Box<Step>,
        otherwise: Box<Step>,
    },
    /// Identically zero, yet evidently not.
    Absurd(Expr),
}

impl Step {
    pub(crate) fn have(name: &Arc<str>, claim: &Claim, proof: Self, rest: Self) -> Self {
        let (name, claim) = (name.clone(), claim.clone());
        Self::Have { name, claim, proof: Box::new(proof), rest: Box::new(rest) }
    }

    pub(crate) fn cases(name: &Arc<str>, claim: &Claim, then: Self, otherwise: Self) -> Self {
        let (name, claim) = (name.clone(), claim.clone());
        Self::If { name, claim, then: Box::new(then), otherwise: Box::new(otherwise) }
    }

    pub(crate) fn proves(&self, scope: &Scope, goals: &[Claim]) -> bool {
        let each = |steps: &[Self], goals: &[Claim]| {
            let mut pairs = steps.iter().zip(goals.chunks(1));
            steps.len() == goals.len() && pairs.all(|(step, goal)| step.proves(scope, goal))
        };
        match (self, goals) {
            (Self::Sum(sum), [goal]) => scope.establishes(sum, &goal.difference(), goal.relation),
            (Self::Sum(_), _) => false,
            (Self::Each(steps), [goal]) => {
                goal.relation == Relation::Equal && each(steps, &goal.halves())
            }
            (Self::Each(steps), _) => each(steps, goals),
            (Self::Have { name, claim, proof, rest }, _) => {
                proof.proves(scope, std::slice::from_ref(claim))
                    && rest.proves(&scope.assuming(name, claim), goals)
            }
            (Self::If { name, claim, then, otherwise }, _) => {
                then.proves(&scope.assuming(name, claim), goals)
                    && otherwise.proves(&scope.assuming(name, &claim.negation()), goals)
            }
            (Self::Absurd(sum), _) => scope.establishes(sum, &Expr::number(0), Relation::Unequal),
        }
    }
}
