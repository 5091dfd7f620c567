//! The simplex method on a dense tableau, with steepest-edge pricing, for `A x = b` and `x ≥ 0`.

use faer::linalg::matmul::dot::inner_prod;
use faer::linalg::matmul::matmul;
use faer::{Accum, Conj, Par};

use super::matrix::{Column, Matrix};
use crate::budget::Budget;

/// Smaller entries are taken for zero. Rows are orthonormal at first, and columns of like length.
const TINY: f64 = 1e-9;
/// How far `b` is moved into the cone, so that no vertex is degenerate.
const PERTURBATION: f64 = 1e-8;

pub struct Tableau {
    /// `A`, then the perturbed `b`, then `b`.
    entries: Matrix,
    /// The column of each row, once it has one.
    basis: Vec<Option<usize>>,
    /// The pivots that may still be taken.
    pub pivots: usize,
}

impl Tableau {
    /// A tableau at some vertex, from `A` with `b` as a last column.
    pub fn feasible(program: &Matrix, pivots: usize, budget: &Budget) -> Option<Self> {
        let (m, n) = (program.nrows(), program.ncols() - 1);
        let mut rng = fastrand::Rng::with_seed(0);
        let size = program.col(n).norm_l2();
        let shift = |j| if j < n { rng.f64() * size * PERTURBATION } else { 1.0 };
        let perturbed = program * Column::from_fn(n + 1, shift);
        let entries = Matrix::from_fn(m, n + 2, |i, j| {
            perturbed[i].signum() * if j == n { perturbed[i] } else { program[(i, j.min(n))] }
        });
        let mut tableau = Self { entries, basis: vec![None; m], pivots };
        tableau.minimize(&vec![0.0; n], budget);
        tableau.basis.iter().all(Option::is_some).then_some(tableau)
    }

    /// The positive entries of the vertex.
    pub fn vertex(&self) -> Vec<(usize, f64)> {
        let values = self.entries.col(self.entries.ncols() - 1);
        let least = TINY * values.norm_l2();
        let each = self.basis.iter().flatten().zip(values.iter());
        each.filter(|(_, value)| **value > least).map(|(j, value)| (*j, *value)).collect()
    }

    /// A row that has no column yet costs 1.
    pub fn minimize(&mut self, costs: &[f64], budget: &Budget) {
        let n = costs.len();
        while self.pivots > 0 && !budget.is_spent() {
            self.pivots -= 1;
            let basic: Column = self.basis.iter().map(|j| j.map_or(1.0, |j| costs[j])).collect();
            let savings = self.entries.transpose() * basic;
            let slope = |j: usize| {
                let (column, gain) = (self.entries.col(j), savings[j] - costs[j]);
                (gain > TINY * (1.0 + costs[j])).then(|| {
                    (
                        j,
                        gain * gain
                            / (1.0 + inner_prod(column.transpose(), Conj::No, column, Conj::No)),
                    )
                })
            };
            let Some((j, _)) = (0..n).filter_map(slope).max_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            let (mut entering, values) = (self.entries.col(j).to_owned(), self.entries.col(n));
            let blocking = (0..values.nrows()).filter(|&i| entering[i] > 100.0 * TINY);
            let ratio = |i: &usize| values[*i].max(0.0) / entering[*i];
            let Some(row) = blocking.min_by(|a, b| ratio(a).total_cmp(&ratio(b))) else { return };
            let factors = self.entries.row(row).iter().map(|entry| entry / entering[row]);
            let factors: Column = factors.collect();
            entering[row] -= 1.0;
            matmul(
                &mut self.entries,
                Accum::Add,
                entering.as_mat(),
                factors.as_mat().transpose(),
                -1.0,
                Par::Seq,
            );
            self.basis[row] = Some(j);
        }
    }
}
