//! Gauss–Newton refinement of a Gram matrix's factor, damped as Levenberg and Marquardt do.

use super::matrix::{Matrix, add_multiple, dot};
use crate::budget::Budget;

/// The backward error to reach, relative to the values.
const TOLERANCE: f64 = 1e-15;
/// An error below this is worth handing on even if it has stopped falling.
const USABLE: f64 = 1e-9;
const ITERATIONS: usize = 100;
/// The most entries of a Jacobian.
const ENTRIES: usize = 8_000_000;

/// Equations that set sums of entries of `L Lᵀ` to values.
pub struct Fit {
    /// An equation and an entry of its sum. An entry's mirror image is listed too.
    pub pairs: Vec<[usize; 3]>,
    pub values: Vec<f64>,
}

impl Fit {
    fn errors(&self, factor: &Matrix) -> Vec<f64> {
        let (gram, mut errors) = (factor.view().times(factor.t()), self.values.clone());
        self.pairs.iter().for_each(|&[row, i, j]| errors[row] -= gram[(i, j)]);
        errors
    }

    pub fn refine(&self, mut factor: Matrix, budget: &Budget) -> Option<Matrix> {
        let (m, norm) = (self.values.len(), |x: &[f64]| dot(x, x).sqrt());
        let (size, mut errors) = (norm(&self.values), self.errors(&factor));
        let (mut damping, mut slow) = (0.1, 0);
        for _ in 0..ITERATIONS {
            let error = norm(&errors);
            if error <= TOLERANCE * size
                || slow == 8
                || m * factor.data.len().max(m) > ENTRIES
                || budget.is_spent()
            {
                break;
            }
            let mut jacobian = Matrix::zeros(m, factor.data.len());
            for k in 0..factor.columns {
                self.pairs.iter().for_each(|&[row, i, j]| {
                    jacobian[(row, i + k * factor.rows)] += 2.0 * factor[(j, k)]
                });
            }
            let mut products = jacobian.row_products();
            (0..m).for_each(|i| products[(i, i)] += damping * error + 1e-12 * size);
            let whitening = products.inverse_cholesky()?;
            let step =
                jacobian.apply_transposed(&whitening.apply_transposed(&whitening.apply(&errors)));
            let mut next = factor.clone();
            add_multiple(&mut next.data, 1.0, &step);
            let next_errors = self.errors(&next);
            slow = if norm(&next_errors) < 0.9 * error { 0 } else { slow + 1 };
            if norm(&next_errors) < error {
                (factor, errors, damping) = (next, next_errors, (damping / 3.0).max(1e-3));
            } else {
                damping *= 8.0;
            }
        }
        (norm(&errors) <= USABLE * size).then_some(factor)
    }
}
