//! Certificates, and the exact check that alone can make one.

mod abbreviate;
pub mod expr;
pub mod print;
pub mod scope;
pub mod sign;

use std::sync::Arc;

use serde::Deserialize;

use expr::Expr;
use scope::Scope;
use sign::Sign;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Deserialize)]
pub enum Relation {
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "≤")]
    AtMost,
    #[serde(rename = "=")]
    Equal,
    #[serde(rename = "≠")]
    Unequal,
}

impl Relation {
    /// The sign that the relation gives to `Claim::difference`.
    pub fn sign(self) -> Sign {
        match self {
            Self::Less => Sign::POSITIVE,
            Self::AtMost => Sign::NONNEGATIVE,
            Self::Equal => Sign::ZERO,
            Self::Unequal => Sign::NONZERO,
        }
    }
}

/// A relation between two terms, in which no fact's name occurs.
#[derive(Clone, PartialEq, Debug)]
pub struct Claim {
    pub lhs: Expr,
    pub relation: Relation,
    pub rhs: Expr,
}

impl Claim {
    /// The claim whose difference is `term`.
    pub fn about(term: Expr, relation: Relation) -> Self {
        match relation {
            Relation::Less | Relation::AtMost => Self { lhs: Expr::number(0), relation, rhs: term },
            _ => Self { lhs: term, relation, rhs: Expr::number(0) },
        }
    }

    /// What the name of this claim stands for.
    pub fn difference(&self) -> Expr {
        match self.relation {
            Relation::Less | Relation::AtMost => self.rhs.minus(&self.lhs),
            Relation::Equal | Relation::Unequal => self.lhs.minus(&self.rhs),
        }
    }

    pub fn negation(&self) -> Self {
        let Self { lhs, rhs, relation } = self.clone();
        match relation {
            Relation::Less => Self { lhs: rhs, relation: Relation::AtMost, rhs: lhs },
            Relation::AtMost => Self { lhs: rhs, relation: Relation::Less, rhs: lhs },
            Relation::Equal => Self { lhs, relation: Relation::Unequal, rhs },
            Relation::Unequal => Self { lhs, relation: Relation::Equal, rhs },
        }
    }

    /// An equation's `≤` and `≥`.
    pub fn halves(&self) -> [Self; 2] {
        let at_most = |lhs: &Expr, rhs: &Expr| Self {
            lhs: lhs.clone(),
            relation: Relation::AtMost,
            rhs: rhs.clone(),
        };
        [at_most(&self.lhs, &self.rhs), at_most(&self.rhs, &self.lhs)]
    }
}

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
        print::tactic(&self.root, column)
    }
}
