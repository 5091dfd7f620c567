//! The sizes past which a problem is refused at once.

use crate::algebra::monomial::VARIABLES;
use crate::algebra::poly::Poly;

/// A few variables are kept back for the solver's own changes of coordinates.
pub const ATOMS: usize = VARIABLES - 3;
pub const DEGREE: usize = 100;
pub const TERMS: usize = 50_000;
pub const DIGITS: usize = 20_000;
/// Of a statement written out as a tree.
pub const SYMBOLS: usize = 200_000;
pub const NESTING: usize = 200;
/// Pairs of terms in one multiplication.
const PAIRS: usize = 2_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Limit {
    #[error("more than {ATOMS} variables")]
    Variables,
    #[error("a degree or an exponent above {DEGREE}")]
    Degree,
    #[error("more than {TERMS} terms once expanded")]
    Terms,
    #[error("a number of more than {DIGITS} digits")]
    Digits,
    #[error("more than {SYMBOLS} symbols")]
    Symbols,
    #[error("brackets nested more than {NESTING} deep")]
    Nesting,
}

pub fn within(size: usize, most: usize, limit: Limit) -> Result<(), Limit> {
    if size <= most { Ok(()) } else { Err(limit) }
}

pub fn degree(degree: usize) -> Result<(), Limit> {
    within(degree, DEGREE, Limit::Degree)
}

pub fn bits(bits: usize) -> Result<(), Limit> {
    within(bits * 3 / 10, DIGITS, Limit::Digits)
}

pub fn product(a: &Poly, b: &Poly) -> Result<Poly, Limit> {
    degree((a.degree() + b.degree()) as usize)?;
    bits((a.bits() + b.bits()) as usize)?;
    within(a.size() * b.size(), PAIRS, Limit::Terms)?;
    let product = a * b;
    within(product.size(), TERMS, Limit::Terms).map(|()| product)
}

/// The number of monomials of degree `picks` in `kinds` variables.
pub fn choices(kinds: usize, picks: usize) -> f64 {
    (1..=picks).map(|i| (kinds + i - 1) as f64 / i as f64).product()
}

/// Refuses a power before it is expanded.
pub fn power(base: &Poly, exponent: u32) -> Result<(), Limit> {
    let exponent = exponent as usize;
    degree(base.degree().max(1) as usize * exponent)?;
    let variables = base.variables().count_ones() as usize;
    let by_degree = choices(variables + 1, base.degree() as usize * exponent);
    let terms = choices(base.size(), exponent).min(by_degree);
    // A square's terms often merge, and `product` bounds its work.
    within(if exponent > 2 { terms as usize } else { 0 }, TERMS, Limit::Terms)
}
