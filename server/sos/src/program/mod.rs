//! Semidefinite programs for sums of squares, from the choice of monomials to exact identities.

mod basis;
mod conjecture;
mod face;
mod rounding;
mod sparsity;
mod squares;
mod table;
mod vertex;

use rug::Rational;

pub use basis::{Plan, Setting};
pub use conjecture::{on_basis, refine};
pub use sparsity::Sparsity;
pub use squares::ldl;
pub use table::Program;

use crate::Budget;
use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;
use crate::numeric::interior::{Path, Progress};
use crate::numeric::lattice::Lattice;
use crate::numeric::matrix::Matrix;
use crate::system::Identity;
use face::{Equations, Face};

/// The gaps at which the iterate is searched for a smaller face.
const GAPS: [f64; 5] = [1e-3, 1e-6, 1e-9, 1e-12, 2e-14];
/// How many faces one program may try.
const FACES: usize = 12;

/// Weights, each with the root of its square.
pub type Squares = Vec<(Rational, Poly)>;

/// A Gram matrix to be found, whose sum of squares is multiplied by some constraints.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
struct Block {
    factors: Vec<usize>,
    monomials: Vec<Monomial>,
    /// It belongs to the target's multiplier.
    multiplies: bool,
    /// Of the blocks that witness one need, such as strictness, at least one must be positive.
    witnesses: Option<usize>,
}

impl Program<'_> {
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
