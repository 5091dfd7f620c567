//! The simplex method on a dense tableau, with steepest-edge pricing, for `A x = b` and `x ≥ 0`.

use super::matrix::{Matrix, add_multiple, dot};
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
    pub fn feasible(mut entries: Matrix, pivots: usize, budget: &Budget) -> Option<Self> {
        let (m, n) = (entries.rows, entries.columns - 1);
        let mut rng = fastrand::Rng::with_seed(0);
        let size = dot(entries.column(n), entries.column(n)).sqrt();
        let shifts: Vec<_> = (0..n).map(|_| rng.f64() * size * PERTURBATION).chain([1.0]).collect();
        let perturbed = entries.apply(&shifts);
        entries.data.splice(m * n..m * n, perturbed.iter().copied());
        entries.columns += 1;
        for (k, entry) in entries.data.iter_mut().enumerate() {
            *entry *= perturbed[k % m].signum();
        }
        let mut tableau = Self { entries, basis: vec![None; m], pivots };
        tableau.minimize(&vec![0.0; n], budget);
        tableau.basis.iter().all(Option::is_some).then_some(tableau)
    }

    /// The positive entries of the vertex.
    pub fn vertex(&self) -> Vec<(usize, f64)> {
        let values = self.entries.column(self.entries.columns - 1);
        let least = TINY * dot(values, values).sqrt();
        let each = self.basis.iter().flatten().zip(values);
        each.filter(|(_, value)| **value > least).map(|(j, value)| (*j, *value)).collect()
    }

    /// A row that has no column yet costs 1.
    pub fn minimize(&mut self, costs: &[f64], budget: &Budget) {
        let n = costs.len();
        while self.pivots > 0 && !budget.is_spent() {
            self.pivots -= 1;
            let basic: Vec<_> = self.basis.iter().map(|j| j.map_or(1.0, |j| costs[j])).collect();
            let slope = |j: usize| {
                let column = self.entries.column(j);
                let gain = dot(column, &basic) - costs[j];
                (gain > TINY * (1.0 + costs[j]))
                    .then(|| (j, gain * gain / (1.0 + dot(column, column))))
            };
            let Some((j, _)) = (0..n).filter_map(slope).max_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            let (mut entering, values) = (self.entries.column(j).to_vec(), self.entries.column(n));
            let blocking = (0..values.len()).filter(|&i| entering[i] > 100.0 * TINY);
            let ratio = |i: &usize| values[*i].max(0.0) / entering[*i];
            let Some(row) = blocking.min_by(|a, b| ratio(a).total_cmp(&ratio(b))) else { return };
            let pivot = entering[row];
            entering[row] -= 1.0;
            for column in self
                .entries
                .data
                .chunks_exact_mut(entering.len())
                .filter(|column| column[row] != 0.0)
            {
                add_multiple(column, -column[row] / pivot, &entering);
            }
            self.basis[row] = Some(j);
        }
    }
}
