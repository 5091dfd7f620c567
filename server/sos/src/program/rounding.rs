//! Peyrl–Parrilo rounding: a definite solution stays definite when its free entries are rounded
//! and the others are solved for exactly.

use rug::{Integer, Rational};

use super::face::{Equations, Face};
use super::squares::{Squares, ldl};
use super::table::Program;
use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::numeric::matrix::{self, Matrix};
use crate::numeric::packing::{position, triangle};
use crate::system::Identity;

/// The bits kept in an entry, at first and at most. Fewer make a shorter certificate.
const FIRST_BITS: f64 = 1.0;
const MOST_BITS: f64 = 52.0;
/// The numbers of an exact LDLᵀ grow with the order. Past this one, the factor is rounded instead.
const SMALL_ORDER: usize = 6;

/// A Gram matrix in rationals.
struct Rounded {
    /// The upper triangle.
    entries: Vec<Rational>,
    factored: Option<Factored>,
}

/// Short squares that leave a diagonally dominant rest.
struct Factored {
    /// Powers of two near the roots of the diagonal, in which dominance is measured.
    units: Vec<f64>,
    /// Whole coefficients on the scaled basis, each column with its step.
    columns: Vec<(f64, Vec<f64>)>,
    /// The Gram matrix of those squares.
    entries: Vec<Rational>,
}

fn power_of_two(near: f64) -> f64 {
    near.log2().round().exp2()
}

impl Rounded {
    fn new(gram: &Matrix, bits: f64) -> Option<Self> {
        let n = gram.nrows();
        if n <= SMALL_ORDER {
            let rounded = |(i, j): (usize, usize)| {
                let step = power_of_two((gram[(i, i)] * gram[(j, j)]).sqrt()) / bits.exp2();
                Rational::from_f64((gram[(i, j)] / step).round() * step)
            };
            return Some(Self {
                entries: triangle(n).map(rounded).collect::<Option<_>>()?,
                factored: None,
            });
        }
        let units: Vec<_> = (0..n).map(|i| power_of_two(gram[(i, i)].sqrt())).collect();
        let mut scaled = Matrix::from_fn(n, n, |i, j| gram[(i, j)] / units[i] / units[j]);
        let margin = power_of_two(matrix::extremes(&scaled)?.0 / 2.0);
        (0..n).for_each(|i| scaled[(i, i)] -= margin);
        let factor = matrix::cholesky(&scaled)?;
        let column = |k: usize| {
            let largest = factor.col(k).iter().fold(0.0, |most, x| x.abs().max(most));
            let step = power_of_two(margin / largest) / bits.exp2();
            (step, factor.col(k).iter().map(|x| (x / step).round()).collect::<Vec<_>>())
        };
        let columns: Vec<_> = (0..n).map(column).collect();
        let finest = columns.iter().map(|(step, _)| *step).reduce(f64::min)?;
        let whole = |i: usize| {
            columns[..=i]
                .iter()
                .map(|(step, column)| Integer::from_f64(column[i] * step / finest))
                .collect()
        };
        let rows: Vec<Vec<_>> = (0..n).map(whole).collect::<Option<_>>()?;
        let entry = |(i, j): (usize, usize)| {
            let sum: Integer = Integer::dot(rows[i].iter().zip(&rows[j])).into();
            Some(Rational::from_f64(finest * finest * units[i] * units[j])? * sum)
        };
        let squares: Vec<_> = triangle(n).map(entry).collect::<Option<_>>()?;
        let mut entries = squares.clone();
        for i in 0..n {
            entries[position(i, i)] += Rational::from_f64(margin * units[i] * units[i])?;
        }
        Some(Self { entries, factored: Some(Factored { units, columns, entries: squares }) })
    }

    /// By what factor `exact` is too far from these entries. Below 1, it is likely to be definite.
    fn excess(&self, exact: &[Rational], gram: &Matrix) -> f64 {
        let n = gram.nrows();
        let Some(Factored { units, entries, .. }) = &self.factored else {
            let floats = Matrix::from_fn(n, n, |i, j| exact[position(i, j)].to_f64());
            let error = |(i, j): (usize, usize)| {
                (floats[(i, j)] - gram[(i, j)]).abs() / (gram[(i, i)] * gram[(j, j)]).sqrt()
            };
            let worst = triangle(n).map(error).fold(1.0, f64::max);
            return if matrix::cholesky(&floats).is_some() { 0.0 } else { worst };
        };
        let change = |from: &[Rational], to: &[Rational], i: usize, j: usize| {
            Rational::from(&to[position(i, j)] - &from[position(i, j)]).to_f64()
                / units[i]
                / units[j]
        };
        let row = |i: usize| {
            let taken = |j: usize| {
                let moved = change(&self.entries, exact, i, j);
                if i == j { -moved } else { moved.abs() }
            };
            (0..n).map(taken).sum::<f64>() / change(entries, &self.entries, i, i)
        };
        (0..n).map(row).fold(0.0, f64::max) * (1.0 + 1e-9)
    }

    fn squares(&self, basis: &[Poly], exact: &[Rational], budget: &Budget) -> Option<Squares> {
        let Some(Factored { units, columns, entries }) = &self.factored else {
            return ldl(basis, exact, budget);
        };
        let units: Vec<_> =
            units.iter().map(|unit| Rational::from_f64(*unit)).collect::<Option<_>>()?;
        let basis: Vec<_> =
            basis.iter().zip(&units).map(|(poly, unit)| poly.scaled(unit)).collect();
        let mut squares = Squares::new();
        for (step, column) in columns {
            let mut root = Poly::default();
            for (poly, factor) in basis.iter().zip(column).filter(|(_, factor)| **factor != 0.0) {
                root.add_multiple(&Rational::from_f64(*factor)?, Monomial::ONE, poly);
            }
            squares.push((Rational::from_f64(step * step)?, root));
        }
        let rest = |i: usize, j: usize| {
            Rational::from(&exact[position(i, j)] - &entries[position(i, j)])
                / &units[i]
                / &units[j]
        };
        let mut diagonal: Vec<_> = (0..basis.len()).map(|i| rest(i, i)).collect();
        for (i, j) in triangle(basis.len())
            .filter(|&(i, j)| i != j && exact[position(i, j)] != entries[position(i, j)])
        {
            let root = if rest(i, j) > 0 { &basis[i] + &basis[j] } else { &basis[i] - &basis[j] };
            let weight = rest(i, j).abs();
            [i, j].into_iter().for_each(|k| diagonal[k] -= &weight);
            squares.push((weight, root));
        }
        squares.extend(diagonal.into_iter().zip(basis));
        squares.retain(|(weight, root)| *weight != 0 && !root.is_zero());
        squares.iter().all(|(weight, _)| *weight > 0).then_some(squares)
    }
}

impl Program<'_> {
    pub(super) fn round(
        &self,
        face: &Face,
        equations: &Equations,
        grams: &[Matrix],
        budget: &Budget,
    ) -> Option<Identity> {
        let Equations { columns, echelon, bound } = equations;
        let exact: Vec<_> = bound.iter().map(|&k| self.exact(&columns[k])).collect();
        // The last block is a witness for the multiplier.
        let unit = grams.last()?[(0, 0)];
        let grams: Vec<_> = grams
            .iter()
            .map(|gram| Matrix::from_fn(gram.nrows(), gram.ncols(), |i, j| gram[(i, j)] / unit))
            .collect();
        let mut bits = FIRST_BITS;
        while bits <= MOST_BITS {
            let rounded: Vec<_> =
                grams.iter().map(|gram| Rounded::new(gram, bits)).collect::<Option<_>>()?;
            let mut entries: Vec<_> =
                rounded.iter().flat_map(|part| part.entries.iter().cloned()).collect();
            let mut totals = vec![Rational::new(); self.products.len()];
            for (entry, column) in entries.iter().zip(columns).filter(|(entry, _)| **entry != 0) {
                column.iter().for_each(|&(product, factor)| {
                    totals[product] += Rational::from(entry * factor)
                });
            }
            let mut missing = vec![Rational::new(); self.rows];
            for (total, product) in
                totals.iter().zip(&self.products).filter(|(total, _)| **total != 0)
            {
                product
                    .exact
                    .iter()
                    .for_each(|(row, value)| missing[*row] -= Rational::from(total * value));
            }
            for (&k, correction) in bound.iter().zip(echelon.solve(&exact, &missing, budget)?) {
                entries[k] += correction;
            }

            let mut rest = &entries[..];
            let parts = rounded
                .iter()
                .filter_map(|part| Some((part, rest.split_off(..part.entries.len())?)));
            let parts: Vec<_> = parts.collect();
            let excess = parts
                .iter()
                .zip(&grams)
                .map(|((part, exact), gram)| part.excess(exact, gram))
                .fold(0.0, f64::max);
            if excess < 1.0 {
                let mut squares = vec![Squares::new(); self.blocks.len()];
                for (part, (rounded, exact)) in face.parts.iter().zip(parts) {
                    let basis: Vec<_> =
                        part.vectors.iter().map(|vector| self.poly(part.block, vector)).collect();
                    squares[part.block].extend(rounded.squares(&basis, exact, budget)?);
                }
                return Some(self.spread(squares));
            }
            // The error halves with each bit.
            bits += excess.log2().ceil().max(1.0 + (bits / 3.0).floor());
        }
        None
    }
}
