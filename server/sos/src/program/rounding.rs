//! Peyrl–Parrilo rounding: a definite solution stays definite when its free entries are rounded
//! and the others are solved for exactly.

use rug::Rational;

use super::face::{Equations, Face};
use super::table::Program;
use crate::Budget;
use crate::numeric::matrix::{Matrix, position, triangle};
use crate::system::Identity;

/// The bits kept in an entry, relative to the diagonal. Fewer make a shorter certificate.
const PRECISIONS: [i32; 8] = [2, 5, 8, 12, 18, 26, 36, 50];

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
        let unit = grams.last()?.data[0];
        for bits in PRECISIONS {
            let rounded = |gram: &Matrix, i: usize, j: usize| {
                let size = (gram[(i, i)] * gram[(j, j)]).sqrt() / unit;
                let step = (size.log2().round() - f64::from(bits)).exp2();
                Rational::from_f64((gram[(i, j)] / unit / step).round() * step)
            };
            let each = grams
                .iter()
                .flat_map(|gram| triangle(gram.rows).map(move |(i, j)| rounded(gram, i, j)));
            let mut entries: Vec<_> = each.collect::<Option<_>>()?;
            bound.iter().for_each(|&k| entries[k] = Rational::new());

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
            for (&k, entry) in bound.iter().zip(echelon.solve(&exact, &missing, budget)?) {
                entries[k] = entry;
            }

            let mut rest = &entries[..];
            let triangles: Vec<_> =
                grams.iter().filter_map(|gram| rest.split_off(..position(0, gram.rows))).collect();
            let is_definite = |(entries, gram): (&&[Rational], &Matrix)| {
                Matrix::from_fn(gram.rows, gram.rows, |i, j| entries[position(i, j)].to_f64())
                    .cholesky()
                    .is_some()
            };
            if triangles.iter().zip(grams).all(is_definite) {
                trace!(
                    "    rounded at {bits} bits, longest {}",
                    entries.iter().map(|e| e.denom().significant_bits()).max().unwrap_or(0)
                );
                return self.identity(face, &triangles, budget);
            }
        }
        None
    }
}
