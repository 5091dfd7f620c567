//! Relations between two terms.

use serde::Deserialize;

use super::expr::Expr;
use super::sign::Sign;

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

/// A relation between two terms.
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
