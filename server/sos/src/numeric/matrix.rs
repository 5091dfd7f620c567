//! Dense matrices, stored by columns.

use std::ops::{Index, IndexMut, Range};

/// Below this many multiplications, packing for the vector kernel costs more than it saves.
const SMALL_PRODUCT: usize = 400;
/// The order at which factorisation stops halving.
const SMALL_ORDER: usize = 24;

#[derive(Clone, Default, Debug)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub data: Vec<f64>,
}

/// A matrix within a slice, with a stride for each direction.
#[derive(Clone, Copy)]
pub struct View<'a> {
    data: &'a [f64],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<'a> View<'a> {
    pub fn new(data: &'a [f64], rows: usize, columns: usize) -> Self {
        Self { data, shape: [rows, columns], strides: [1, rows] }
    }

    pub fn t(self) -> Self {
        let Self { data, shape: [rows, columns], strides: [down, across] } = self;
        Self { data, shape: [columns, rows], strides: [across, down] }
    }

    pub fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let start = rows.start * self.strides[0] + columns.start * self.strides[1];
        Self { data: &self.data[start..], shape: [rows.len(), columns.len()], ..self }
    }

    fn at(&self, i: usize, j: usize) -> f64 {
        self.data[i * self.strides[0] + j * self.strides[1]]
    }

    pub fn times(self, other: View) -> Matrix {
        let mut product = Matrix::zeros(self.shape[0], other.shape[1]);
        multiply(&mut product.data, self.shape[0], self, other);
        product
    }
}

/// Writes `a * b` to `out`, whose columns start `stride` apart.
pub fn multiply(out: &mut [f64], stride: usize, a: View, b: View) {
    let ([m, k], n) = (a.shape, b.shape[1]);
    assert!(b.shape[0] == k && stride >= m);
    if m * k * n < SMALL_PRODUCT {
        for (i, j) in (0..n).flat_map(|j| (0..m).map(move |i| (i, j))) {
            out[i + j * stride] = (0..k).map(|l| a.at(i, l) * b.at(l, j)).sum();
        }
        return;
    }
    let fits =
        |v: View| (v.shape[0] - 1) * v.strides[0] + (v.shape[1] - 1) * v.strides[1] < v.data.len();
    assert!(fits(a) && fits(b) && (n - 1) * stride + m <= out.len());
    let ([ai, aj], [bi, bj]) = (a.strides.map(|s| s as isize), b.strides.map(|s| s as isize));
    let (a, b, c) = (a.data.as_ptr(), b.data.as_ptr(), out.as_mut_ptr());
    // SAFETY: the assertions keep every element within its slice and the columns of `out` apart,
    // and `out` is borrowed mutably, so it overlaps neither factor.
    unsafe { matrixmultiply::dgemm(m, k, n, 1.0, a, ai, aj, b, bi, bj, 0.0, c, 1, stride as isize) }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|i| sums[i] + a[i] * b[i]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Adds `factor * x` to `sum`.
pub fn add_multiple(sum: &mut [f64], factor: f64, x: &[f64]) {
    sum.iter_mut().zip(x).for_each(|(s, x)| *s += factor * x);
}

pub fn scale(x: &mut [f64], factor: f64) {
    x.iter_mut().for_each(|x| *x *= factor);
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, data: vec![0.0; rows * columns] }
    }

    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let mut data = Vec::with_capacity(rows * columns);
        (0..columns).for_each(|j| data.extend((0..rows).map(|i| entry(i, j))));
        Self { rows, columns, data }
    }

    pub fn diagonal(entries: &[f64]) -> Self {
        Self::from_fn(entries.len(), entries.len(), |i, j| if i == j { entries[i] } else { 0.0 })
    }

    pub fn view(&self) -> View<'_> {
        View::new(&self.data, self.rows, self.columns)
    }

    pub fn t(&self) -> View<'_> {
        self.view().t()
    }

    pub fn times(&self, other: &Self) -> Self {
        self.view().times(other.view())
    }

    pub fn column(&self, j: usize) -> &[f64] {
        &self.data[j * self.rows..][..self.rows]
    }

    pub fn column_mut(&mut self, j: usize) -> &mut [f64] {
        &mut self.data[j * self.rows..][..self.rows]
    }

    /// Two different columns.
    pub fn columns_mut(&mut self, i: usize, j: usize) -> [&mut [f64]; 2] {
        let ranges = [i, j].map(|k| k * self.rows..(k + 1) * self.rows);
        self.data.get_disjoint_mut(ranges).expect("the columns differ")
    }

    pub fn apply(&self, x: &[f64]) -> Vec<f64> {
        let mut image = vec![0.0; self.rows];
        x.iter().enumerate().for_each(|(j, &x)| add_multiple(&mut image, x, self.column(j)));
        image
    }

    pub fn apply_transposed(&self, y: &[f64]) -> Vec<f64> {
        (0..self.columns).map(|j| dot(self.column(j), y)).collect()
    }

    /// `self * selfᵀ`, right in its lower triangle only.
    pub fn row_products(&self) -> Self {
        let (m, all) = (self.rows, 0..self.columns);
        let mut products = Self::zeros(m, m);
        let width = 64.max(m / 4);
        for start in (0..m).step_by(width) {
            let below = self.view().part(start..m, all.clone());
            let panel = self.view().part(start..m.min(start + width), all.clone());
            multiply(&mut products.data[start * (m + 1)..], m, below, panel.t());
        }
        products
    }

    /// The lower triangular `L` with `self = L Lᵀ`, read from the lower triangle.
    pub fn cholesky(mut self) -> Option<Self> {
        for j in 0..self.rows {
            for k in 0..j {
                let [earlier, column] = self.columns_mut(k, j);
                add_multiple(&mut column[j..], -earlier[j], &earlier[j..]);
            }
            let column = self.column_mut(j);
            let pivot = Some(column[j]).filter(|pivot| *pivot > 0.0)?;
            column[..j].fill(0.0);
            scale(column, pivot.sqrt().recip());
        }
        Some(self)
    }

    /// The inverse of a lower triangular matrix.
    pub fn lower_inverse(&self) -> Self {
        let mut inverse = Self::diagonal(&vec![1.0; self.rows]);
        for j in 0..self.rows {
            let column = inverse.column_mut(j);
            for k in j..self.rows {
                column[k] /= self[(k, k)];
                let factor = -column[k];
                add_multiple(&mut column[k + 1..], factor, &self.column(k)[k + 1..]);
            }
        }
        inverse
    }

    /// The inverse of the Cholesky factor, by halves, so that most of the work is in products.
    pub fn inverse_cholesky(self) -> Option<Self> {
        let (n, h) = (self.rows, self.rows / 2);
        if n <= SMALL_ORDER {
            return Some(self.cholesky()?.lower_inverse());
        }
        let first = Self::from_fn(h, h, |i, j| self[(i, j)]).inverse_cholesky()?;
        let below = self.view().part(h..n, 0..h).times(first.t());
        let known = below.row_products();
        let rest = Self::from_fn(n - h, n - h, |i, j| self[(h + i, h + j)] - known[(i, j)]);
        let second = rest.inverse_cholesky()?;
        let corner = second.times(&below.times(&first));
        Some(Self::from_fn(n, n, |i, j| match (i < h, j < h) {
            (true, true) => first[(i, j)],
            (true, false) => 0.0,
            (false, true) => -corner[(i - h, j)],
            (false, false) => second[(i - h, j - h)],
        }))
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.data[i + j * self.rows]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.data[i + j * self.rows]
    }
}

/// The places of an upper triangle, by columns.
pub fn triangle(order: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..order).flat_map(|j| (0..=j).map(move |i| (i, j)))
}

/// The position of an entry of a symmetric matrix in `triangle`.
pub fn position(i: usize, j: usize) -> usize {
    i.max(j) * (i.max(j) + 1) / 2 + i.min(j)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(rows: usize, columns: usize) -> Matrix {
        let mut rng = fastrand::Rng::with_seed((rows * columns) as u64);
        Matrix::from_fn(rows, columns, |_, _| rng.f64() - 0.5)
    }

    #[test]
    fn the_kernel_agrees_with_plain_sums() {
        let (a, b) = (random(37, 21), random(40, 30));
        let product = a.t().times(b.view().part(2..39, 5..24));
        for (i, j) in (0..21).flat_map(|i| (0..19).map(move |j| (i, j))) {
            let plain: f64 = (0..37).map(|k| a[(k, i)] * b[(k + 2, j + 5)]).sum();
            assert!((product[(i, j)] - plain).abs() < 1e-12);
        }
    }

    #[test]
    fn the_inverse_factor_makes_rows_orthonormal() {
        let a = random(150, 400);
        let rows = a.row_products().inverse_cholesky().unwrap().times(&a).row_products();
        assert!(triangle(150).all(|(i, j)| (rows[(j, i)] - f64::from(i == j)).abs() < 1e-10));
    }
}
