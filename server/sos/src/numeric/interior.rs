//! An interior-point method for `A(X) = 0` with `X` block diagonal and positive semidefinite.
//!
//! It follows the central path of the self-dual embedding (Nesterov–Todd directions, Mehrotra's
//! corrector), which ends at a solution of the greatest rank. The data are kept in the coordinates
//! where `X` and its dual `Z` are one diagonal matrix, and the rows near orthonormal. So the path
//! can be followed to a gap near the machine's precision, even where no solution is definite.

use std::f64::consts::SQRT_2;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par, Side};

use super::matrix::{self, Column, Matrix};
use super::packing::{position, triangle};
use crate::budget::Budget;

/// How much of the way to the boundary a step goes.
const REACH: f64 = 0.95;
/// A solution counts as interior if it is at least this share of the iterate.
const MARGIN: f64 = 0.2;
/// The condition of the normal equations past which the rows are made orthonormal again.
const CONDITION: f64 = 1e6;
const ITERATIONS: usize = 80;

/// One block, with `X = W Λ Wᵀ` and `Z = W⁻ᵀ Λ W⁻¹`.
struct Cone {
    start: usize,
    lambda: Vec<f64>,
    scaling: Matrix,
    inverse: Matrix,
}

pub struct Path {
    /// A column for each entry of each upper triangle, in the isometric packing.
    equations: Matrix,
    cones: Vec<Cone>,
    iterations: usize,
    scratch: [Vec<f64>; 2],
}

pub enum Progress {
    /// A definite solution, block by block.
    Interior(Vec<Matrix>),
    /// The gap is as small as was asked.
    Reached,
    Stalled,
}

fn packing(i: usize, j: usize) -> f64 {
    if i == j { 1.0 } else { SQRT_2 }
}

fn scale_column(matrix: &mut Matrix, j: usize, factor: f64) {
    matrix.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry *= factor);
}

impl Cone {
    fn entry(&self, packed: &Column, i: usize, j: usize) -> f64 {
        packed[self.start + position(i, j)] / packing(i, j)
    }

    fn unpack(&self, packed: &Column) -> Matrix {
        let n = self.lambda.len();
        Matrix::from_fn(n, n, |i, j| self.entry(packed, i, j))
    }

    /// The interval, widened to hold the eigenvalues of a direction relative to the iterate.
    fn widened(&self, (least, most): (f64, f64), direction: &Column) -> Option<(f64, f64)> {
        let n = self.lambda.len();
        let relative = |i: usize, j: usize| {
            self.entry(direction, i, j) / (self.lambda[i] * self.lambda[j]).sqrt()
        };
        // Gershgorin's discs often show that the eigenvalues need not be computed.
        let is_inside = |i: usize| {
            let radius: f64 = (0..n).filter(|j| *j != i).map(|j| relative(i, j).abs()).sum();
            least <= relative(i, i) - radius && relative(i, i) + radius <= most
        };
        let (low, high) = match n {
            1 => (relative(0, 0), relative(0, 0)),
            _ if (0..n).all(is_inside) => (least, most),
            _ => matrix::extremes(&Matrix::from_fn(n, n, relative))?,
        };
        Some((least.min(low), most.max(high)))
    }

    /// Moves to new points, and returns the change of coordinates that makes them equal again.
    fn rescale(&mut self, x: &Column, z: &Column) -> Option<Matrix> {
        let factor = matrix::cholesky(&self.unpack(x))?;
        let product = factor.transpose() * (self.unpack(z) * &factor);
        let eigen = product.self_adjoint_eigen(Side::Lower).ok()?;
        let root = |square: &f64| (*square > 0.0).then(|| square.sqrt());
        self.lambda = eigen.S().column_vector().iter().map(root).collect::<Option<_>>()?;
        let (mut change, mut undo) = (&factor * eigen.U(), eigen.U().to_owned());
        factor.transpose().solve_upper_triangular_in_place(&mut undo);
        for (j, lambda) in self.lambda.iter().enumerate() {
            scale_column(&mut change, j, lambda.sqrt().recip());
            scale_column(&mut undo, j, lambda.sqrt());
        }
        self.scaling = &self.scaling * &change;
        self.inverse = undo.transpose() * &self.inverse;
        Some(change)
    }
}

/// Replaces each row's matrix `A` on the block from column `start` by `changeᵀ A change`.
fn transform(rows: &mut Matrix, start: usize, change: &Matrix, [full, half]: &mut [Vec<f64>; 2]) {
    let (m, n) = (rows.nrows(), change.nrows());
    if n == 1 {
        return scale_column(rows, start, change[(0, 0)].powi(2));
    }
    full.clear();
    for (i, j) in (0..n).flat_map(|j| (0..n).map(move |i| (i, j))) {
        let factor = SQRT_2 / packing(i, j);
        full.extend(rows.col_as_slice(start + position(i, j)).iter().map(|entry| entry * factor));
    }
    half.resize(half.len().max(full.len()), 0.0);
    let stacked = MatRef::from_column_major_slice(full, m * n, n);
    let product = MatMut::from_column_major_slice_mut(&mut half[..full.len()], m * n, n);
    matmul(product, Accum::Replace, stacked, change, 1.0, Par::Seq);
    for j in 0..n {
        let slice = MatRef::from_column_major_slice(&half[j * m * n..][..m * n], m, n);
        let out = rows.subcols_mut(start + position(0, j), j + 1);
        matmul(out, Accum::Replace, slice, change.subcols(0, j + 1), 1.0, Par::Seq);
        scale_column(rows, start + position(j, j), SQRT_2.recip());
    }
}

impl Path {
    /// `equations` has a column for each entry of each block's upper triangle, and independent
    /// rows. `sizes` is the diagonal of the first `X`.
    pub fn new(mut equations: Matrix, sizes: &[Vec<f64>]) -> Self {
        let (mut cones, mut start) = (Vec::new(), 0);
        for sizes in sizes {
            let roots: Vec<_> = sizes.iter().map(|size| size.sqrt()).collect();
            for (k, (i, j)) in triangle(sizes.len()).enumerate() {
                scale_column(&mut equations, start + k, roots[i] * roots[j] / packing(i, j));
            }
            let inverse = matrix::diagonal(&roots.iter().map(|r| r.recip()).collect::<Vec<_>>());
            let (lambda, scaling) = (vec![1.0; sizes.len()], matrix::diagonal(&roots));
            cones.push(Cone { start, lambda, scaling, inverse });
            start += position(0, sizes.len());
        }
        Self { equations, cones, iterations: 0, scratch: Default::default() }
    }

    /// The mean product of `X` and `Z`, which starts at 1.
    pub fn gap(&self) -> f64 {
        let order: usize = self.cones.iter().map(|cone| cone.lambda.len()).sum();
        self.cones.iter().flat_map(|cone| &cone.lambda).map(|x| x * x).sum::<f64>() / order as f64
    }

    /// For each block, an `F` with `Fᵀ F = X⁻¹`.
    pub fn inverse_factors(&self) -> impl Iterator<Item = Matrix> {
        self.cones.iter().map(|Cone { lambda, inverse, .. }| {
            Matrix::from_fn(lambda.len(), lambda.len(), |i, j| inverse[(i, j)] / lambda[i].sqrt())
        })
    }

    pub fn follow(&mut self, gap: f64, budget: &Budget) -> Progress {
        while self.gap() > gap {
            self.iterations += 1;
            let allowed = self.iterations <= ITERATIONS && !budget.is_spent();
            match allowed.then(|| self.step(budget)).flatten() {
                Some(None) => {}
                Some(Some(solution)) => return Progress::Interior(solution),
                None => return Progress::Stalled,
            }
        }
        Progress::Reached
    }

    /// A matrix whose product with the equations has orthonormal rows.
    fn whitening(&mut self, budget: &Budget) -> Option<Matrix> {
        for _ in 0..5 {
            let products = matrix::row_products(&self.equations);
            let whitening = matrix::inverse_cholesky(&products).filter(|_| !budget.is_spent())?;
            let growth = |j: usize| whitening.col(j).squared_norm_l2() * products[(j, j)];
            if (0..products.nrows()).all(|j| growth(j) < CONDITION) {
                return Some(whitening);
            }
            self.equations = whitening * &self.equations;
        }
        None
    }

    /// One predictor and corrector. Returns a definite solution if the predictor lands on one.
    fn step(&mut self, budget: &Budget) -> Option<Option<Vec<Matrix>>> {
        let whitening = self.whitening(budget)?;
        let project = |x: &Column| {
            let y = whitening.transpose() * (&whitening * (&self.equations * x));
            self.equations.transpose() * y
        };
        let mut point = Column::zeros(self.equations.ncols());
        for cone in &self.cones {
            let diagonal = cone.lambda.iter().enumerate();
            diagonal.for_each(|(i, lambda)| point[cone.start + position(i, i)] = *lambda);
        }

        // The predictor takes `residual` from `X`, and `solution` from `Z`.
        let residual = project(&point);
        let solution = &point - &residual;
        let (least, most) = self.widened((1.0, 1.0), &solution)?;
        if least > MARGIN {
            let solution = &solution - project(&solution);
            let unscaled = |c: &Cone| &c.scaling * c.unpack(&solution) * c.scaling.transpose();
            return Some(Some(self.cones.iter().map(unscaled).collect()));
        }
        let centring = (1.0 - most.max(1.0 - least).recip()).powi(2).max(0.01);
        let target = centring * self.gap();

        let mut sum = Column::zeros(point.nrows());
        for cone in &self.cones {
            let second_order = cone.unpack(&residual) * cone.unpack(&solution);
            for (i, j) in triangle(cone.lambda.len()) {
                let centre = if i == j { 2.0 * (target - cone.lambda[i].powi(2)) } else { 0.0 };
                let wanted = centre - second_order[(i, j)] - second_order[(j, i)];
                sum[cone.start + position(i, j)] =
                    wanted / (cone.lambda[i] + cone.lambda[j]) * packing(i, j);
            }
        }
        let dual = project(&sum) + (1.0 - centring) * (residual - solution);
        let primal = sum - &dual;
        let interval = self.widened((-REACH, f64::INFINITY), &primal)?;
        let length = -REACH / self.widened(interval, &dual)?.0;
        if length < 1e-3 || budget.is_spent() {
            return None;
        }

        let (x, z) = (&point + length * primal, &point + length * dual);
        for cone in &mut self.cones {
            let change = cone.rescale(&x, &z)?;
            transform(&mut self.equations, cone.start, &change, &mut self.scratch);
        }
        Some(None)
    }

    fn widened(&self, interval: (f64, f64), direction: &Column) -> Option<(f64, f64)> {
        self.cones.iter().try_fold(interval, |interval, cone| cone.widened(interval, direction))
    }
}
