//! The polynomial that conjectures aim at: how each is scored, and how the best become exact.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::conjecture::Conjecture;
use super::reader::Reader;
use super::text;
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::program::{self, Squares};

/// The most monomials in a conjecture that is refined.
const BASIS: usize = 128;

/// What is tried on a conjecture that is not exact, besides rounding it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refinement {
    GaussNewton,
    /// The semidefinite program whose basis is the conjecture's monomials.
    Semidefinite,
}

/// A polynomial in `x1`, `x2` and so on. It displays as a model is shown it.
#[derive(Clone, Debug, PartialEq)]
pub struct Target(pub(super) Poly);

impl Display for Target {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&text::polynomial(&self.0))
    }
}

impl Target {
    pub(super) fn read(text: &str) -> Option<Self> {
        Some(Self(Reader::new().read(text)?.value)).filter(|target| !target.0.is_zero())
    }

    pub fn variables(&self) -> usize {
        self.0.variables().count_ones() as usize
    }

    /// The 2-norm of the difference.
    pub(super) fn error(&self, conjecture: &Conjecture) -> f64 {
        let difference = &self.0 - &conjecture.value;
        difference.terms().map(|(_, c)| c.to_f64().powi(2)).sum::<f64>().sqrt()
    }

    /// NSPI's reward: accuracy and format, less the penalty for the wrong structure if asked.
    pub fn reward(&self, conjecture: Option<&Conjecture>, penalise: bool) -> f64 {
        // No answer may gain by being unreadable, so that earns the least that any can.
        let Some(conjecture) = conjecture else { return if penalise { -1.0 } else { 0.0 } };
        let accuracy = 0.9 / (1.0 + 0.5 * self.error(conjecture));
        let format = 0.1 * f64::from(conjecture.is_well_formed);
        let [required, given] =
            [&self.0, &conjecture.value].map(|poly| poly.monomials().collect::<BTreeSet<_>>());
        let astray = required.symmetric_difference(&given).count() as f64 / required.len() as f64;
        let is_alien = conjecture.value.degree() > self.0.degree()
            || conjecture.value.variables() & !self.0.variables() != 0;
        let penalty = 0.5 * astray.min(1.0) + 0.5 * f64::from(is_alien);
        accuracy + format - if penalise { penalty } else { 0.0 }
    }

    /// Whether products of the conjecture's monomials reach every term. If not, nothing can mend it.
    fn is_spanned_by(&self, conjecture: &Conjecture) -> bool {
        let basis = conjecture.basis();
        let reached = |term| basis.iter().any(|m| m.divides(term) && basis.contains(&term.over(m)));
        basis.len() <= BASIS && self.0.monomials().all(reached)
    }

    /// Exact squares, from one of the `best` conjectures that have the least error.
    pub(super) fn squares(
        &self,
        conjectures: &[Conjecture],
        best: usize,
        refinements: &[Refinement],
        budget: &Budget,
    ) -> Option<Squares> {
        let is_own =
            |conjecture: &&Conjecture| conjecture.value.variables() & !self.0.variables() == 0;
        let hopeful = conjectures.iter().filter(is_own).filter(|c| self.is_spanned_by(c));
        let mut ranked: Vec<_> = hopeful.map(|hopeful| (self.error(hopeful), hopeful)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.truncate(best);
        let timely = || ranked.iter().map(|ranked| ranked.1).take_while(|_| !budget.is_spent());
        let iterate = refinements.contains(&Refinement::GaussNewton);
        let refined = timely().find_map(|conjecture| match conjecture.value == self.0 {
            true => Some(conjecture.squares.clone()),
            false => program::refine(&self.0, &conjecture.roots(), iterate, budget),
        });
        if refined.is_some() || !refinements.contains(&Refinement::Semidefinite) {
            return refined;
        }
        let mut tried = BTreeSet::new();
        let mut bases = timely().map(Conjecture::basis).filter(|basis| tried.insert(basis.clone()));
        bases.find_map(|basis| program::on_basis(&self.0, &Vec::from_iter(basis), budget))
    }

    /// Whether Gauss–Newton makes the best of the conjectures exact.
    pub fn is_solved_by(&self, conjectures: &[Conjecture]) -> bool {
        self.squares(conjectures, 1, &[Refinement::GaussNewton], &Budget::endless()).is_some()
    }
}
