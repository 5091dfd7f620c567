//! An interior-point method for `A(X) = 0` with `X` block diagonal and positive semidefinite.
//!
//! It follows the central path of the self-dual embedding (Nesterov–Todd directions, Mehrotra's
//! corrector), which ends at a solution of the greatest rank. The data are kept in the coordinates
//! where `X` and its dual `Z` are one diagonal matrix, and the rows near orthonormal. So the path
//! can be followed to a gap near the machine's precision, even where no solution is definite.

use std::f64::consts::SQRT_2;

use super::eigen;
use super::matrix::{Matrix, View, dot, multiply, position, scale, triangle};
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

impl Cone {
    fn unpack(&self, packed: &[f64]) -> Matrix {
        let n = self.lambda.len();
        Matrix::from_fn(n, n, |i, j| packed[self.start + position(i, j)] / packing(i, j))
    }

    /// The extreme eigenvalues of a direction, relative to the iterate.
    fn extremes(&self, direction: &[f64]) -> (f64, f64) {
        if let [lambda] = self.lambda[..] {
            return (direction[self.start] / lambda, direction[self.start] / lambda);
        }
        let mut relative = self.unpack(direction);
        for (i, j) in triangle(relative.rows) {
            relative[(i, j)] /= (self.lambda[i] * self.lambda[j]).sqrt();
            relative[(j, i)] = relative[(i, j)];
        }
        eigen::extremes(relative)
    }

    /// Moves to new points, and returns the change of coordinates that makes them equal again.
    fn rescale(&mut self, x: &[f64], z: &[f64]) -> Option<Matrix> {
        let factor = self.unpack(x).cholesky()?;
        let (squares, vectors) =
            eigen::decompose(factor.t().times(self.unpack(z).times(&factor).view()));
        if !squares.iter().all(|square| *square > 0.0) {
            return None;
        }
        self.lambda = squares.iter().map(|square| square.sqrt()).collect();
        let (mut change, mut undo) =
            (factor.times(&vectors), factor.lower_inverse().t().times(vectors.view()));
        for (j, lambda) in self.lambda.iter().enumerate() {
            scale(change.column_mut(j), lambda.sqrt().recip());
            scale(undo.column_mut(j), lambda.sqrt());
        }
        self.scaling = self.scaling.times(&change);
        self.inverse = undo.t().times(self.inverse.view());
        Some(change)
    }
}

/// Replaces each row's matrix `A` on one block by `changeᵀ A change`.
fn transform(columns: &mut [f64], m: usize, change: &Matrix, [full, half]: &mut [Vec<f64>; 2]) {
    let n = change.rows;
    if n == 1 {
        return scale(&mut columns[..m], change.data[0].powi(2));
    }
    full.clear();
    for (i, j) in (0..n).flat_map(|j| (0..n).map(move |i| (i, j))) {
        let factor = SQRT_2 / packing(i, j);
        full.extend(columns[position(i, j) * m..][..m].iter().map(|entry| entry * factor));
    }
    half.resize(half.len().max(full.len()), 0.0);
    multiply(half, m * n, View::new(full, m * n, n), change.view());
    for j in 0..n {
        let (out, slice) =
            (&mut columns[position(0, j) * m..], View::new(&half[j * m * n..], m, n));
        multiply(out, m, slice, change.view().part(0..n, 0..j + 1));
        scale(&mut out[j * m..][..m], SQRT_2.recip());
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
                scale(equations.column_mut(start + k), roots[i] * roots[j] / packing(i, j));
            }
            let inverse = Matrix::diagonal(&roots.iter().map(|r| r.recip()).collect::<Vec<_>>());
            let (lambda, scaling) = (vec![1.0; sizes.len()], Matrix::diagonal(&roots));
            cones.push(Cone { start, lambda, scaling, inverse });
            start += position(0, sizes.len());
        }
        Self { equations, cones, iterations: 0, scratch: Default::default() }
    }

    /// The mean product of `X` and `Z`, which starts at 1.
    pub fn gap(&self) -> f64 {
        let order: usize = self.cones.iter().map(|cone| cone.lambda.len()).sum();
        self.cones.iter().map(|cone| dot(&cone.lambda, &cone.lambda)).sum::<f64>() / order as f64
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
            let mut products = self.equations.row_products();
            let norms: Vec<_> = (0..products.rows).map(|i| products[(i, i)]).collect();
            (0..products.rows).for_each(|i| products[(i, i)] *= 1.0 + 1e-12);
            let whitening = products.inverse_cholesky().filter(|_| !budget.is_spent())?;
            let growth = |j: usize| dot(whitening.column(j), whitening.column(j)) * norms[j];
            if (0..norms.len()).all(|j| growth(j) < CONDITION) {
                return Some(whitening);
            }
            self.equations = whitening.times(&self.equations);
        }
        None
    }

    /// One predictor and corrector. Returns a definite solution if the predictor lands on one.
    fn step(&mut self, budget: &Budget) -> Option<Option<Vec<Matrix>>> {
        let whitening = self.whitening(budget)?;
        let project = |x: &[f64]| {
            let y = whitening.apply_transposed(&whitening.apply(&self.equations.apply(x)));
            self.equations.apply_transposed(&y)
        };
        let combine = |a: &[f64], factor: f64, b: &[f64]| -> Vec<f64> {
            a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
        };
        let mut point = vec![0.0; self.equations.columns];
        for cone in &self.cones {
            let diagonal = cone.lambda.iter().enumerate();
            diagonal.for_each(|(i, lambda)| point[cone.start + position(i, i)] = *lambda);
        }

        // The predictor takes `residual` from `X`, and `solution` from `Z`.
        let residual = project(&point);
        let solution = combine(&point, -1.0, &residual);
        let (least, most) = self.extremes(&solution);
        if least > MARGIN {
            let solution = combine(&solution, -1.0, &project(&solution));
            let unscaled =
                |c: &Cone| c.scaling.times(&c.unpack(&solution)).view().times(c.scaling.t());
            return Some(Some(self.cones.iter().map(unscaled).collect()));
        }
        let centring = (1.0 - most.max(1.0 - least).max(1.0).recip()).powi(2).max(0.01);
        let target = centring * self.gap();

        let mut sum = Vec::with_capacity(point.len());
        for cone in &self.cones {
            let second_order = cone.unpack(&residual).times(&cone.unpack(&solution));
            sum.extend(triangle(cone.lambda.len()).map(|(i, j)| {
                let centre = if i == j { 2.0 * (target - cone.lambda[i].powi(2)) } else { 0.0 };
                let wanted = centre - second_order[(i, j)] - second_order[(j, i)];
                wanted / (cone.lambda[i] + cone.lambda[j]) * packing(i, j)
            }));
        }
        let dual = combine(&project(&sum), 1.0 - centring, &combine(&residual, -1.0, &solution));
        let primal = combine(&sum, -1.0, &dual);
        let descent = -self.extremes(&primal).0.min(self.extremes(&dual).0);
        let length = REACH / descent.max(REACH);
        if length < 1e-3 || budget.is_spent() {
            return None;
        }

        let (x, z) = (combine(&point, length, &primal), combine(&point, length, &dual));
        let m = self.equations.rows;
        for cone in &mut self.cones {
            let change = cone.rescale(&x, &z)?;
            transform(&mut self.equations.data[cone.start * m..], m, &change, &mut self.scratch);
        }
        Some(None)
    }

    fn extremes(&self, direction: &[f64]) -> (f64, f64) {
        let each = self.cones.iter().map(|cone| cone.extremes(direction));
        each.fold((f64::INFINITY, f64::NEG_INFINITY), |a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}
