//! Gauss–Newton refinement of a Gram matrix's factor, damped as Levenberg and Marquardt do.

use faer::ColRef;

use super::matrix::{self, Column, Matrix};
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
    fn errors(&self, factor: &Matrix) -> Column {
        let gram = factor * factor.transpose();
        let mut errors = ColRef::from_slice(&self.values).to_owned();
        self.pairs.iter().for_each(|&[row, i, j]| errors[row] -= gram[(i, j)]);
        errors
    }

    pub fn refine(&self, mut factor: Matrix, budget: &Budget) -> Option<Matrix> {
        let (m, (n, rank)) = (self.values.len(), factor.shape());
        let (size, mut errors) = (ColRef::from_slice(&self.values).norm_l2(), self.errors(&factor));
        let (mut damping, mut slow) = (0.1, 0);
        for _ in 0..ITERATIONS {
            let error = errors.norm_l2();
            if error <= TOLERANCE * size
                || slow == 8
                || m * m.max(n * rank) > ENTRIES
                || budget.is_spent()
            {
                break;
            }
            let mut jacobian = Matrix::zeros(m, n * rank);
            for k in 0..rank {
                self.pairs
                    .iter()
                    .for_each(|&[row, i, j]| jacobian[(row, i + k * n)] += 2.0 * factor[(j, k)]);
            }
            let (wanted, added) =
                (errors.iter().copied().collect(), damping * error + 1e-12 * size);
            let step = matrix::shortest_solution(jacobian.as_ref(), wanted, added)?;
            let next = Matrix::from_fn(n, rank, |i, k| factor[(i, k)] + step[i + k * n]);
            let next_errors = self.errors(&next);
            slow = if next_errors.norm_l2() < 0.9 * error { 0 } else { slow + 1 };
            if next_errors.norm_l2() < error {
                (factor, errors, damping) = (next, next_errors, (damping / 3.0).max(1e-3));
            } else {
                damping *= 8.0;
            }
        }
        (errors.norm_l2() <= USABLE * size).then_some(factor)
    }
}
