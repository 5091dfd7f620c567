//! Random positive semidefinite integer matrices, each as the squares that it makes of a basis.
//! These are the constructions of NSPI (arXiv 2605.15445).

use fastrand::Rng;
use rug::Rational;
use serde::{Deserialize, Serialize};

use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::numeric::matrix::{Matrix, extremes};
use crate::numeric::packing::triangle;
use crate::program::{self, Squares};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// `G − ⌊λ⌋I`, for an integer matrix with the least eigenvalue `λ`.
    Shift,
    /// `LᵀDL`, often of low rank.
    Ldl,
    /// The greatest `λ` with `G − λI ⪰ 0` for a real matrix, and then the difference in integers.
    Lmi,
    /// Diagonally dominant: a sum of `η·uuᵀ`, where `u` has one or two entries, each ±1.
    Dd,
    /// Scaled diagonally dominant: the same, between two copies of a positive diagonal matrix.
    Sdd,
}

pub struct Gram<'a> {
    pub rng: &'a mut Rng,
    /// From the greatest monomial down. Each will occur in some square.
    pub basis: &'a [Monomial],
    /// The chance that an entry off the diagonal is not zero.
    pub density: f64,
    /// The greatest size of an entry that is drawn.
    pub bound: i32,
}

impl Gram<'_> {
    pub fn squares(&mut self, method: Method) -> Squares {
        let size = self.basis.len();
        match method {
            Method::Shift => {
                let matrix = self.symmetric(|rng, bound| f64::from(signed(rng, bound)));
                self.shifted(&matrix)
            }
            Method::Lmi => {
                let real = self.symmetric(|rng, bound| (2.0 * rng.f64() - 1.0) * f64::from(bound));
                let least = least_eigenvalue(&real);
                let rounded = |i, j| (real[(i, j)] - if i == j { least } else { 0.0 }).round();
                self.shifted(&Matrix::from_fn(size, size, rounded))
            }
            Method::Ldl => self.triangular(),
            Method::Dd => self.dominant(&vec![1; size]),
            Method::Sdd => {
                let scales: Vec<_> = (0..size).map(|_| self.positive()).collect();
                self.dominant(&scales)
            }
        }
    }

    fn positive(&mut self) -> i32 {
        self.rng.i32(1..=self.bound)
    }

    /// The columns right of the diagonal where this row has an entry.
    fn partners(&mut self, row: usize) -> Vec<usize> {
        (row + 1..self.basis.len()).filter(|_| self.rng.f64() < self.density).collect()
    }

    fn symmetric(&mut self, entry: impl Fn(&mut Rng, i32) -> f64) -> Matrix {
        let mut matrix = Matrix::zeros(self.basis.len(), self.basis.len());
        for i in 0..self.basis.len() {
            for j in self.partners(i).into_iter().chain([i]) {
                matrix[(i, j)] = entry(self.rng, self.bound);
                matrix[(j, i)] = matrix[(i, j)];
            }
        }
        matrix
    }

    /// The squares of an integer matrix, with its diagonal as low as integers allow.
    fn shifted(&self, matrix: &Matrix) -> Squares {
        let basis: Vec<_> = self.basis.iter().map(|&monomial| Poly::term(monomial, 1)).collect();
        let exact = |shift: i64| {
            let entry = |(i, j)| match matrix[(i, j)] as i64 {
                entry if i == j => Rational::from((entry - shift).max(1)),
                entry => Rational::from(entry),
            };
            program::ldl(
                &basis,
                &Vec::from_iter(triangle(basis.len()).map(entry)),
                &Budget::endless(),
            )
        };
        // An eigenvalue next to an integer may be on either side of it, so exact arithmetic decides.
        let floor = (least_eigenvalue(matrix) + 1e-6).floor() as i64;
        let squares = (0..).find_map(|less| exact(floor - less)).into_iter().flatten();
        squares.map(|(weight, root)| (weight * root.content().square(), root.primitive())).collect()
    }

    fn triangular(&mut self) -> Squares {
        let (mut squares, mut occurs) = (Vec::new(), vec![false; self.basis.len()]);
        for (i, &monomial) in self.basis.iter().enumerate() {
            if occurs[i] && self.rng.bool() {
                continue;
            }
            let mut root = Poly::term(monomial, 1);
            for j in self.partners(i) {
                root.add_term(self.basis[j], signed(self.rng, self.bound).into());
                occurs[j] = true;
            }
            squares.push((self.positive().into(), root));
        }
        squares
    }

    fn dominant(&mut self, scales: &[i32]) -> Squares {
        let (mut squares, mut occurs) = (Vec::new(), vec![false; self.basis.len()]);
        for (i, &monomial) in self.basis.iter().enumerate() {
            for j in self.partners(i) {
                let mut root = Poly::term(monomial, scales[i]);
                root.add_term(self.basis[j], (signed(self.rng, 1) * scales[j]).into());
                squares.push((self.positive().into(), root));
                (occurs[i], occurs[j]) = (true, true);
            }
            if !occurs[i] || self.rng.bool() {
                squares.push((self.positive().into(), Poly::term(monomial, scales[i])));
            }
        }
        squares
    }
}

fn least_eigenvalue(matrix: &Matrix) -> f64 {
    extremes(matrix).map_or(0.0, |(least, _)| least)
}

fn signed(rng: &mut Rng, bound: i32) -> i32 {
    rng.i32(1..=bound) * if rng.bool() { 1 } else { -1 }
}
