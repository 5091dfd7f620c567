//! Solves a program by facial reduction, and says beforehand what that will cost.

use super::face::{Equations, Face};
use super::table::Program;
use crate::budget::Budget;
use crate::numeric::interior::{Path, Progress};
use crate::numeric::lattice::Lattice;
use crate::numeric::matrix::Matrix;
use crate::numeric::packing::position;
use crate::system::Identity;

/// The most entries in the matrix of equations, which the solver holds a few copies of, and in that
/// matrix before its dependent rows are dropped.
const MATRIX_ENTRIES: [usize; 2] = [6_000_000, 20_000_000];
/// The gaps at which the iterate is searched for a smaller face.
const GAPS: [f64; 5] = [1e-3, 1e-6, 1e-9, 1e-12, 2e-14];
/// How many faces one program may try.
const FACES: usize = 12;

impl Program<'_> {
    /// About how many multiplications one iteration takes. There is none if the program plainly
    /// has no solution, or would take too much memory.
    pub fn cost(&self) -> Option<f64> {
        let face = self.whole_cone();
        let orders = face.parts.iter().map(|part| part.vectors.len());
        let entries: usize = orders.clone().map(|n| position(0, n)).sum();
        let (m, cubes) =
            (self.rank.min(entries) as f64, orders.map(|n| (n as f64).powi(3)).sum::<f64>());
        let fits =
            entries * self.rank <= MATRIX_ENTRIES[0] && entries * self.rows <= MATRIX_ENTRIES[1];
        let cost =
            m * m * (entries as f64 + m) + (m + 100.0) * (2.0 * cubes + 50.0 * entries as f64);
        (fits && !self.blocks.is_empty() && self.has_witnesses(&face)).then_some(cost)
    }

    pub fn solve(&self, budget: &Budget) -> Option<Identity> {
        self.descend(&self.whole_cone(), &mut { FACES }, budget)
    }

    /// An exact identity near a definite solution, unless Lean could not check it in the time left.
    fn shortest(
        &self,
        face: &Face,
        equations: &Equations,
        grams: &[Matrix],
        budget: &Budget,
    ) -> Option<Identity> {
        let vertex = self.at_vertex(face, equations, grams, budget);
        let is_neat = |(all, weights): (f64, f64)| weights < all / 3.0;
        if vertex.as_ref().is_some_and(|vertex| is_neat(vertex.length())) {
            return vertex;
        }
        let both = vertex.into_iter().chain(self.round(face, equations, grams, budget));
        let shorter = both.min_by(|a, b| a.length().0.total_cmp(&b.length().0));
        shorter.filter(|identity| identity.can_be_checked(budget))
    }

    /// Facial reduction: follows the central path, and starts again on the smaller face that it
    /// points to, until there is a definite solution. That one can be rounded.
    fn descend(&self, face: &Face, allowed: &mut usize, budget: &Budget) -> Option<Identity> {
        *allowed = allowed.checked_sub(1)?;
        let equations = self.equations(face, budget)?;
        let mut path =
            Path::new(self.floats(&equations.columns, &equations.echelon.pivots), &face.sizes());
        let mut lattices: Vec<_> =
            face.parts.iter().map(|part| Lattice::new(part.vectors.len())).collect();
        let mut tried = Vec::new();
        for gap in GAPS {
            let before = path.gap();
            let progress = path.follow(gap, budget);
            if let Progress::Interior(grams) = progress {
                return self.shortest(face, &equations, &grams, budget);
            }
            let shrinkage = before / path.gap();
            if shrinkage > 20.0 && !budget.is_spent() {
                let rate = |growth: &f64| growth.ln() / shrinkage.ln();
                let reduce = |(lattice, factor): (&mut Lattice, _)| {
                    lattice.reduce(&factor).iter().map(rate).collect()
                };
                let rates: Vec<Vec<f64>> =
                    lattices.iter_mut().zip(path.inverse_factors()).map(reduce).collect();
                if gap == GAPS[0] {
                    continue;
                }

                if self.is_hopeless(face, &rates) {
                    return None;
                }
                let smaller =
                    face.without_growing(&lattices, &rates).filter(|face| self.has_witnesses(face));
                if let Some(smaller) =
                    smaller.filter(|smaller| !tried.contains(&smaller.fingerprint()))
                {
                    tried.push(smaller.fingerprint());
                    if let Some(identity) = self.descend(&smaller, allowed, budget) {
                        return Some(identity);
                    }
                }
            }
            if matches!(progress, Progress::Stalled) || *allowed == 0 {
                break;
            }
        }
        None
    }
}
