//! What a numerical search suggests of a claim, to guide the search for its certificate.

use super::descent::{CLEARLY_NEGATIVE, Landscape, Low};
use crate::budget::Budget;
use crate::certificate::Claim;
use crate::problem::{Carrier, Statement};

/// The low points of a claim where the statement's hypotheses and some others hold.
pub struct Estimate(Landscape);

impl Estimate {
    /// It may take about so many operations.
    pub fn new(statement: &Statement, assumed: &[Claim], claim: &Claim, operations: f64) -> Self {
        let hypotheses = [&statement.hypotheses, assumed].concat();
        let mut landscape = Landscape::new(statement, &hypotheses, std::slice::from_ref(claim));
        landscape.allowance = operations;
        // A certificate in a field cannot tell the cast of an integer from any other atom.
        if statement.carrier == Carrier::Field {
            landscape.integers = 0;
        }
        Self(landscape)
    }

    fn lows(mut self, budget: &Budget) -> impl Iterator<Item = Low> {
        std::iter::from_fn(move || self.0.next_low(budget))
    }

    /// Whether the claim fails somewhere, in floating point.
    pub fn seems_false(self, budget: &Budget) -> bool {
        self.lows(budget).any(|low| low.value < CLEARLY_NEGATIVE)
    }

    /// For a claim over the integers, an atom and its fractional value at a point that refutes the
    /// claim over the rationals.
    pub fn fraction(mut self, budget: &Budget) -> Option<(usize, f64)> {
        self.0.integers = 0;
        let low = self.lows(budget).find(|low| low.value < CLEARLY_NEGATIVE)?;
        let fractional =
            low.point.into_iter().enumerate().filter(|(_, x)| (x - x.round()).abs() > 1e-3);
        fractional.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
    }

    /// The least value found for the claim's difference.
    pub fn least(mut self, budget: &Budget) -> Option<f64> {
        self.0.always_absolute = true;
        self.lows(budget).map(|low| low.objective).reduce(f64::min)
    }
}
