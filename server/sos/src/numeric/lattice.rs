//! Finds the rational face of the cone that a Gram matrix tends to, by lattice reduction (LLL).
//!
//! As `X` nears a singular limit, `cᵀ X⁻¹ c` stays bounded for the integer vectors `c` in the
//! limit's range, and for no others. This holds where the kernel is irrational too.

use faer::{unzip, zip};

use super::matrix::Matrix;

const LOVASZ: f64 = 0.9;
/// Entries stay exact in floating point, and their products fit in 128 bits.
const LARGEST: f64 = 1e9;

/// A basis of the integer vectors, reduced in the latest norm.
pub struct Lattice {
    /// As columns.
    pub basis: Matrix,
    /// The squared length of each vector, once those before it are projected away.
    pub heights: Vec<f64>,
    pub squared_lengths: Vec<f64>,
}

impl Lattice {
    pub fn new(order: usize) -> Self {
        let ones = vec![1.0; order];
        Self { basis: Matrix::identity(order, order), heights: ones.clone(), squared_lengths: ones }
    }

    /// Reduces the basis in the norm `|factor c|`. Returns the factor by which each height grew.
    pub fn reduce(&mut self, factor: &Matrix) -> Vec<f64> {
        let n = self.heights.len();
        let mut r = (factor * &self.basis).qr().thin_R().to_owned();
        let mut k = 1;
        for _ in 0..100 * n * n {
            if k >= n {
                break;
            }
            for j in (0..k).rev() {
                if r[(j, k)].abs() > 0.51 * r[(j, j)].abs() {
                    self.subtract(&mut r, j, k);
                }
            }
            let (above, pivot) = (r[(k - 1, k)], r[(k, k)]);
            let length = (above * above + pivot * pivot).sqrt();
            if length * length < LOVASZ * r[(k - 1, k - 1)].powi(2) {
                for matrix in [&mut r, &mut self.basis] {
                    faer::perm::swap_cols_idx(matrix.as_mut(), k - 1, k);
                }
                let (cosine, sine) = (above / length, pivot / length);
                for j in k - 1..n {
                    let (a, b) = (r[(k - 1, j)], r[(k, j)]);
                    (r[(k - 1, j)], r[(k, j)]) = (cosine * a + sine * b, cosine * b - sine * a);
                }
                k = (k - 1).max(1);
            } else {
                k += 1;
            }
        }
        self.squared_lengths = r.col_iter().map(|column| column.squared_norm_l2()).collect();
        let before =
            std::mem::replace(&mut self.heights, (0..n).map(|j| r[(j, j)].powi(2)).collect());
        self.heights.iter().zip(before).map(|(now, before)| now / before).collect()
    }

    /// Takes the nearest multiple of vector `j` from vector `k`.
    fn subtract(&mut self, r: &mut Matrix, j: usize, k: usize) {
        let times = (r[(j, k)] / r[(j, j)]).round();
        let [short, long] = [j, k].map(|column| self.basis.col_as_slice(column));
        if short.iter().zip(long).all(|(s, l)| (l - times * s).abs() < LARGEST) {
            for matrix in [self.basis.as_mut(), r.subrows_mut(0, j + 1)] {
                let (short, long) = matrix.two_cols_mut(j, k);
                zip!(long, short).for_each(|unzip!(long, short)| *long -= times * *short);
            }
        }
    }
}
