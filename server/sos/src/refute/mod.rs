//! Counterexamples: a numerical search, then rounding to a simple point that is checked exactly.

mod descent;
pub mod estimate;
mod exact;
mod rounding;
mod tape;

use rug::Rational;

use crate::budget::Budget;
use crate::certificate::expr::Expr;
use crate::certificate::{Claim, Relation};
use crate::problem::Statement;
use rounding::Hunt;

/// Looks for a point where a statement's hypotheses hold and one of its goals does not.
pub struct Refuter<'a> {
    hunts: Vec<Hunt<'a>>,
}

impl<'a> Refuter<'a> {
    pub fn new(statement: &'a Statement) -> Self {
        let mut hunts = vec![Hunt::new(statement, &[], &statement.goals)];
        // `l ≠ r` fails only on an equation, which is better solved than approached.
        let falsehood = [Claim::about(Expr::number(-1), Relation::AtMost)];
        let unequal = statement.goals.iter().filter(|goal| goal.relation == Relation::Unequal);
        hunts.extend(unequal.map(|goal| Hunt::new(statement, &[goal.negation()], &falsehood)));
        Self { hunts }
    }

    /// Searches on for about so many operations.
    pub fn counterexample(&mut self, operations: f64, budget: &Budget) -> Option<Vec<Rational>> {
        let share = operations / self.hunts.len() as f64;
        self.hunts.iter_mut().find_map(|hunt| hunt.counterexample(share, budget))
    }
}
