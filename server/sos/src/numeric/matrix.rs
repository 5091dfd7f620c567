//! The few operations on faer's dense matrices that the algorithms here share.

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::cholesky::llt::solve::solve_in_place;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, ColMut, Mat, MatMut, MatRef, Par, Side};

pub type Matrix = Mat<f64>;
pub type Column = faer::Col<f64>;

pub fn diagonal(entries: &[f64]) -> Matrix {
    Mat::from_fn(entries.len(), entries.len(), |i, j| if i == j { entries[i] } else { 0.0 })
}

/// Writes the lower triangle of `A Aᵀ`, with `damping` and a little more on its diagonal, so that
/// rounding leaves it definite.
fn write_row_products(mut products: MatMut<f64>, a: MatRef<f64>, damping: f64) {
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let (out, b) = (products.rb_mut(), a.transpose());
    triangular::matmul(out, lower, Accum::Replace, a, whole, b, whole, 1.0, Par::Seq);
    (0..a.nrows()).for_each(|i| products[(i, i)] = products[(i, i)] * (1.0 + 1e-12) + damping);
}

/// That triangle with no damping.
pub fn row_products(a: &Matrix) -> Matrix {
    let mut products = Mat::zeros(a.nrows(), a.nrows());
    write_row_products(products.as_mut(), a.as_ref(), 0.0);
    products
}

/// The shortest `x` with `A x = b`, or a shorter one as `damping` grows: `Aᵀ (A Aᵀ + damping)⁻¹ b`.
///
/// It works in plain vectors, since for a few equations the aligned allocation of faer's own
/// matrices takes longer than the arithmetic.
pub fn shortest_solution(a: MatRef<f64>, mut b: Vec<f64>, damping: f64) -> Option<Vec<f64>> {
    let (m, n) = a.shape();
    let (mut entries, mut x) = (vec![0.0; m * m], vec![0.0; n]);
    let mut factor = MatMut::from_column_major_slice_mut(&mut entries, m, m);
    write_row_products(factor.rb_mut(), a, damping);
    let needed = cholesky_in_place_scratch::<f64>(m, Par::Seq, Default::default());
    let mut bytes = Box::new_uninit_slice(needed.unaligned_bytes_required());
    let stack = MemStack::new(&mut bytes);
    cholesky_in_place(factor.rb_mut(), Default::default(), Par::Seq, stack, Default::default())
        .ok()?;
    let mut y = ColMut::from_slice_mut(&mut b);
    solve_in_place(factor.rb(), y.rb_mut().as_mat_mut(), Par::Seq, stack);
    matmul(ColMut::from_slice_mut(&mut x), Accum::Replace, a.transpose(), y, 1.0, Par::Seq);
    Some(x)
}

/// The lower triangular `L` with `A = L Lᵀ`, read from the lower triangle of `A`.
pub fn cholesky(a: &Matrix) -> Option<Matrix> {
    Some(a.llt(Side::Lower).ok()?.L().to_owned())
}

/// The inverse of that factor.
pub fn inverse_cholesky(a: &Matrix) -> Option<Matrix> {
    let mut inverse = Mat::zeros(a.nrows(), a.nrows());
    invert_lower_triangular(inverse.as_mut(), a.llt(Side::Lower).ok()?.L(), Par::Seq);
    Some(inverse)
}

/// The least eigenvalue of a symmetric matrix and the greatest, unless an entry is not finite.
pub fn extremes(a: &Matrix) -> Option<(f64, f64)> {
    let values = a.self_adjoint_eigenvalues(Side::Lower).ok()?;
    Some((*values.first()?, *values.last()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_factor_makes_rows_orthonormal() {
        let mut rng = fastrand::Rng::with_seed(0);
        for (rows, columns) in [(0, 3), (1, 1), (150, 400)] {
            let a = Matrix::from_fn(rows, columns, |_, _| rng.f64() - 0.5);
            let b = inverse_cholesky(&row_products(&a)).unwrap() * a;
            assert!((&b * b.transpose() - Matrix::identity(rows, rows)).norm_max() < 1e-10);
        }
    }

    #[test]
    fn the_shortest_solution_is_in_the_span_of_the_rows() {
        let a = faer::mat![[1.0, 1.0, 0.0], [0.0, 1.0, 1.0]];
        let x = shortest_solution(a.as_ref(), vec![3.0, 3.0], 0.0).unwrap();
        assert!(x.iter().zip([1.0, 2.0, 1.0]).all(|(x, exact)| (x - exact).abs() < 1e-10), "{x:?}");
    }

    #[test]
    fn a_factor_is_triangular_and_needs_a_definite_matrix() {
        let definite = faer::mat![[4.0, 2.0], [2.0, 10.0]];
        assert_eq!(cholesky(&definite), Some(faer::mat![[2.0, 0.0], [1.0, 3.0]]));
        assert_eq!(cholesky(&diagonal(&[1.0, 0.0])), None);
    }

    #[test]
    fn what_has_overflowed_has_no_factor_and_no_eigenvalues() {
        assert_eq!(extremes(&diagonal(&[3.0, -1.0, 2.0])), Some((-1.0, 3.0)));
        for entry in [f64::NAN, f64::INFINITY] {
            let a = diagonal(&[1.0, entry, 1.0]);
            assert!(inverse_cholesky(&a).is_none() && extremes(&a).is_none());
        }
    }
}
