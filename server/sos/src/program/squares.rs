//! From exact Gram matrices to sums of squares, with each orbit written out.

use std::collections::BTreeMap;

use rug::{Integer, Rational};

use super::face::Vector;
use super::table::Program;
use crate::algebra::linear::{denominator, numerator_over};
use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;
use crate::algebra::symmetry::renamed;
use crate::budget::Budget;
use crate::numeric::packing::position;
use crate::system::{Identity, Term};

/// Weights, each with the root of its square.
pub type Squares = Vec<(Rational, Poly)>;

/// The squares of a Gram matrix, given as its upper triangle by columns, if it is positive
/// semidefinite. The elimination is Bareiss's, so it stays in the integers.
pub fn ldl(basis: &[Poly], gram: &[Rational], budget: &Budget) -> Option<Squares> {
    let below = denominator(gram.iter());
    let mut entries: Vec<_> = gram.iter().map(|entry| numerator_over(entry, &below)).collect();
    let (mut squares, mut previous) = (Squares::new(), Integer::from(1));
    for k in 0..basis.len() {
        let row: Vec<_> =
            (k..basis.len()).map(|j| std::mem::take(&mut entries[position(k, j)])).collect();
        if row.iter().all(Integer::is_zero) {
            continue;
        }
        if row[0] <= 0 {
            return None;
        }
        for j in 1..row.len() {
            for i in 1..=j {
                let entry = &mut entries[position(k + i, k + j)];
                *entry *= &row[0];
                *entry -= &row[i] * &row[j];
                entry.div_exact_mut(&previous);
            }
            if budget.is_spent() {
                return None;
            }
        }
        let mut root = Poly::default();
        row.iter()
            .zip(&basis[k..])
            .for_each(|(factor, poly)| root.add_multiple(&factor.into(), Monomial::ONE, poly));
        squares.push((Rational::from((1, previous * &row[0] * &below)), root));
        previous = row[0].clone();
    }
    Some(squares)
}

/// The same sum with primitive roots, no two alike.
fn gathered(squares: impl IntoIterator<Item = (Rational, Poly)>) -> Squares {
    let mut weights = BTreeMap::<Poly, Rational>::new();
    for (weight, root) in squares {
        *weights.entry(root.normalized()).or_default() += weight * root.content().square();
    }
    weights.into_iter().rev().map(|(root, weight)| (weight, root)).collect()
}

impl Program<'_> {
    pub(super) fn poly(&self, block: usize, vector: &Vector) -> Poly {
        vector.iter().map(|&(i, value)| (self.blocks[block].monomials[i], value.into())).collect()
    }

    /// The sum of the images of each block's squares under the group.
    pub(super) fn spread(&self, squares: Vec<Squares>) -> Identity {
        let mut sums = BTreeMap::<(bool, Vec<usize>), Squares>::new();
        for (block, squares) in self.blocks.iter().zip(squares) {
            let squares = gathered(squares);

            for symmetry in self.group {
                let images = squares
                    .iter()
                    .map(|(weight, root)| (weight.clone(), renamed(root, &symmetry.variables)));
                sums.entry((block.multiplies, symmetry.image(&block.factors)))
                    .or_default()
                    .extend(images);
            }
        }
        let mut identity = Identity::default();
        for ((multiplies, factors), squares) in sums {
            let terms = if multiplies { &mut identity.multiplier } else { &mut identity.terms };
            terms.extend(gathered(squares).into_iter().map(|(weight, root)| Term {
                weight,
                factors: factors.clone(),
                root,
            }));
        }
        identity
    }
}
