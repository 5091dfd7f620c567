//! Counterexamples: a numerical search, then rounding to a simple point that is checked exactly.

mod descent;
mod exact;
mod rounding;
mod tape;

use rug::Rational;

use crate::Budget;
use crate::certificate::{Claim, Relation};
use crate::problem::Statement;
use descent::Landscape;

/// A relative value below this is no rounding error.
const CLEARLY_NEGATIVE: f64 = -1e-7;

pub struct Refuter<'a> {
    statement: &'a Statement,
    hypotheses: Vec<Claim>,
    goals: Vec<Claim>,
    landscape: Landscape,
    rounding: rounding::Memory,
}

impl<'a> Refuter<'a> {
    /// Looks for a point where the statement's hypotheses and `assumed` hold, and a goal does not.
    pub fn new(statement: &'a Statement, assumed: &[Claim], goals: &[Claim]) -> Self {
        let hypotheses = [&statement.hypotheses, assumed].concat();
        let halves = |goal: &Claim| {
            if goal.relation == Relation::Equal { goal.halves().into() } else { vec![goal.clone()] }
        };
        let goals: Vec<_> = goals.iter().flat_map(halves).collect();
        let landscape = Landscape::new(statement, &hypotheses, &goals);
        Self { statement, hypotheses, goals, landscape, rounding: Default::default() }
    }

    /// Whether about so many more operations find a point that fails in floating point.
    pub fn seems_false(&mut self, operations: f64, budget: &Budget) -> bool {
        self.landscape.allowance += operations;
        std::iter::from_fn(|| self.landscape.next_low(budget))
            .any(|low| low.value < CLEARLY_NEGATIVE)
    }

    /// For a goal over the integers, an atom and its fractional value at a point that refutes the
    /// goal over the rationals.
    pub fn fraction(mut self, operations: f64, budget: &Budget) -> Option<(usize, f64)> {
        (self.landscape.integral, self.landscape.allowance) = (false, operations);
        let low = std::iter::from_fn(|| self.landscape.next_low(budget))
            .find(|low| low.value < CLEARLY_NEGATIVE)?;
        let fractional =
            low.point.into_iter().enumerate().filter(|(_, x)| (x - x.round()).abs() > 1e-3);
        fractional.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
    }

    /// The least value found for the only goal's difference, in about so many operations.
    pub fn least(mut self, operations: f64, budget: &Budget) -> Option<f64> {
        self.landscape.allowance = operations;
        self.landscape.always_absolute = true;
        std::iter::from_fn(|| self.landscape.next_low(budget))
            .map(|low| low.objective)
            .reduce(f64::min)
    }

    /// Searches on for about so many operations.
    pub fn counterexample(&mut self, operations: f64, budget: &Budget) -> Option<Vec<Rational>> {
        self.landscape.allowance += operations;
        loop {
            let low = self.landscape.next_low(budget)?;
            if let Some(point) = self.rounded(&low, budget) {
                return Some(point);
            }
        }
    }

    fn refutes(&self, point: &[Rational]) -> bool {
        let holds = |claim: &Claim| exact::holds(claim, self.statement, point);
        self.goals.iter().any(|goal| holds(&goal.negation())) && self.hypotheses.iter().all(holds)
    }
}
