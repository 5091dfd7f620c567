//! A model's guess at a sum of squares.

use std::collections::BTreeSet;

use rug::Rational;

use super::reader::{BYTES, Formula, Reader};
use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;
use crate::program::Squares;

#[derive(Clone, Debug, PartialEq)]
pub struct Conjecture {
    /// Not empty. Every weight is positive, and no root is zero.
    pub(super) squares: Squares,
    /// Their sum.
    pub(super) value: Poly,
    /// The text was one whole line that held these squares and nothing else.
    pub(super) is_well_formed: bool,
}

pub fn expand(squares: &[(Rational, Poly)]) -> Poly {
    let mut sum = Poly::default();
    for (weight, root) in squares {
        for (monomial, coefficient) in root.terms() {
            sum.add_multiple(&Rational::from(weight * coefficient), *monomial, root);
        }
    }
    sum
}

impl Conjecture {
    /// The squares in the last formula of `text` that has any. Other summands are left out.
    pub fn read(text: &str) -> Option<Self> {
        (text.len() <= BYTES).then_some(())?;
        let mut reader = Reader::new();
        for part in text.rsplit(['=', ':', '<', '>', '≥', '≤', '≈']) {
            let Formula { value: whole, mut squares } = reader.read(part)?;
            squares.retain(|(_, root)| !root.is_zero());
            if !squares.is_empty() && reader.affords(&squares) {
                let value = expand(&squares);
                let is_plain = text.chars().all(|letter| "x0123456789+-*/^(). \n".contains(letter));
                let is_well_formed = is_plain && text.ends_with(")^2\n") && value == whole;
                return Some(Self { squares, value, is_well_formed });
            }
        }
        None
    }

    /// The monomials of the roots.
    pub(super) fn basis(&self) -> BTreeSet<Monomial> {
        self.squares.iter().flat_map(|(_, root)| root.monomials().copied()).collect()
    }

    /// The roots, with the weights folded in.
    pub(super) fn roots(&self) -> Vec<Vec<(Monomial, f64)>> {
        let root = |(weight, root): &(Rational, Poly)| {
            let scale = weight.to_f64().sqrt();
            root.terms().map(|(monomial, c)| (*monomial, scale * c.to_f64())).collect()
        };
        self.squares.iter().map(root).collect()
    }
}
