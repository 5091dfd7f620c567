//! Looks for low values of a goal where the hypotheses hold: small numbers first, then an
//! evolution strategy that learns the shape of the valley that it is in, (1+1)-CMA-ES.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatRef, Par};

use super::tape::Tape;
use crate::algebra::monomial::members;
use crate::budget::Budget;
use crate::certificate::{Claim, Relation};
use crate::numeric::matrix::{self, Column};
use crate::problem::Statement;

const SMALL: [f64; 12] = [0.0, 1.0, 1.0, 2.0, 3.0, -1.0, 0.5, -2.0, -3.0, 4.0, 10.0, -0.5];
/// A relative error that rounding can explain.
pub const NOISE: f64 = 1e-13;
/// A relative value below this is no rounding error.
pub const CLEARLY_NEGATIVE: f64 = -1e-7;

/// A point where the hypotheses hold, with the least relative value of a goal.
pub struct Low {
    pub point: Vec<f64>,
    pub value: f64,
    /// The value that was lowered, relative or not.
    pub objective: f64,
}

/// Compared in order: by how much the hypotheses fail, then the goal.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Score {
    pub violation: f64,
    objective: f64,
    pub relative: f64,
}

pub struct Landscape {
    /// The hypotheses' differences and then the goals'.
    claims: Tape,
    relations: Vec<Relation>,
    hypotheses: usize,
    equations: Tape,
    variables: Vec<usize>,
    atoms: usize,
    /// The set of atoms that keep to whole values.
    pub integers: u64,
    /// Whether this descent lowers the goal's own value, rather than its relative one.
    absolute: bool,
    pub always_absolute: bool,
    rng: fastrand::Rng,
    starts: usize,
    /// The operations that may still be spent.
    pub allowance: f64,
}

impl Landscape {
    pub fn new(statement: &Statement, hypotheses: &[Claim], goals: &[Claim]) -> Self {
        let halves = |goal: &Claim| {
            if goal.relation == Relation::Equal { goal.halves().into() } else { vec![goal.clone()] }
        };
        let all = hypotheses.iter().cloned().chain(goals.iter().flat_map(halves));
        let (differences, relations): (Vec<_>, Vec<_>) =
            all.map(|claim| (claim.difference(), claim.relation)).unzip();
        let equations = differences.iter().zip(&relations).filter(|(_, r)| **r == Relation::Equal);
        let claims = Tape::new(statement, differences.iter());
        Self {
            equations: Tape::new(statement, equations.map(|(difference, _)| difference)),
            variables: members(claims.inputs).collect(),
            claims,
            relations,
            hypotheses: hypotheses.len(),
            atoms: statement.atoms.len(),
            integers: statement.integers,
            absolute: false,
            always_absolute: false,
            rng: fastrand::Rng::with_seed(0),
            starts: 0,
            allowance: 0.0,
        }
    }

    /// Whether some variable may be a fraction.
    pub fn has_fractions(&self) -> bool {
        self.claims.inputs & !self.integers != 0
    }

    pub fn score(&mut self, point: &[f64]) -> Score {
        self.allowance -= self.claims.length() as f64 + 10.0;
        let mut score = Score { violation: 0.0, objective: f64::INFINITY, relative: f64::INFINITY };
        for (i, (sized, relation)) in self.claims.run(point).zip(&self.relations).enumerate() {
            let relative = sized.relative();
            if !relative.is_finite() || sized.size > 1e200 {
                score.violation = f64::INFINITY;
            } else if i >= self.hypotheses {
                let signed =
                    |value: f64| if *relation == Relation::Unequal { value.abs() } else { value };
                score.relative = score.relative.min(signed(relative));
                score.objective =
                    score.objective.min(signed(if self.absolute { sized.value } else { relative }));
            } else if !match relation {
                Relation::Less => relative > NOISE,
                Relation::AtMost => relative >= -NOISE,
                Relation::Equal => relative.abs() <= NOISE,
                Relation::Unequal => relative.abs() > NOISE,
            } {
                score.violation += 1e-3 + sized.value.abs().ln_1p();
            }
        }
        score
    }

    /// Moves the point onto the equations by Newton's method, with steps of least length in this
    /// set of variables.
    fn project(&mut self, point: &mut [f64], set: u64) -> Option<()> {
        let moving: Vec<_> = members(Some(set).filter(|set| *set != 0)?).collect();
        for _ in 0..12 {
            let values: Vec<_> = self.equations.run(point).collect();
            if values.iter().all(|sized| sized.relative().abs() < NOISE / 10.0) {
                break;
            }
            self.allowance -= ((moving.len() + 1) * self.equations.length() + 100) as f64;
            let mut slopes = Vec::with_capacity(values.len() * moving.len());
            let units: Vec<_> = moving.iter().map(|&v| point[v].abs() + 1e-9).collect();
            for (j, &v) in moving.iter().enumerate() {
                let before = point[v];
                point[v] += 1e-7 * units[j].max(1e-3);
                let pairs = self.equations.run(point).zip(&values);
                slopes
                    .extend(pairs.map(|(new, old)| {
                        (new.value - old.value) / (point[v] - before) * units[j]
                    }));
                point[v] = before;
            }
            let slopes = MatRef::from_column_major_slice(&slopes, values.len(), moving.len());
            let errors = values.iter().map(|sized| sized.value).collect();
            let step = matrix::shortest_solution(slopes, errors, 1e-200)?;
            moving.iter().enumerate().for_each(|(j, &v)| point[v] -= step[j] * units[j]);
        }
        Some(())
    }

    /// Moves the point onto the equations and its integers onto whole values, and scores it there.
    fn snap(&mut self, point: &mut [f64]) -> Score {
        let bound = self.equations.inputs;
        self.project(point, bound);
        members(self.integers).for_each(|v| point[v] = point[v].round());
        if bound & self.integers != 0 {
            // The fractions make up for that rounding.
            self.project(point, bound & !self.integers);
        }
        self.score(point)
    }

    fn normal(&mut self) -> f64 {
        (self.rng.f64() + self.rng.f64() + self.rng.f64() - 1.5) * 2.0
    }

    /// Small numbers or random ones, often equal, and all of one sign half of the time.
    fn sample(&mut self) -> Vec<f64> {
        let (kind, is_positive, repeats) = (self.rng.u8(..4), self.rng.bool(), self.rng.f64());
        let (mut point, mut last) = (vec![0.0; self.atoms], None);
        self.rng.shuffle(&mut self.variables);
        for i in 0..self.variables.len() {
            let fresh = match kind {
                0 | 1 => SMALL[self.rng.usize(..if kind == 0 { 6 } else { SMALL.len() })],
                2 => 1.5 * self.normal(),
                _ => (2.5 * self.normal()).exp().copysign(self.normal()),
            };
            let value =
                *last.insert(last.filter(|_| self.rng.f64() < repeats * repeats).unwrap_or(fresh));
            point[self.variables[i]] = if is_positive { value.abs() } else { value };
        }
        point
    }

    /// The best of a few samples, lowered further on every other call.
    pub fn next_low(&mut self, budget: &Budget) -> Option<Low> {
        while self.allowance > 0.0 && !budget.is_spent() {
            self.starts += 1;
            self.absolute = self.always_absolute || self.rng.bool();
            let count = if self.starts % 2 == 1 { 12 } else { self.rng.usize(1..6) };
            let mut best: Option<(Score, Vec<f64>)> = None;
            for _ in 0..count {
                let mut point = self.sample();
                let score = self.snap(&mut point);
                best = best.filter(|(least, _)| *least < score).or(Some((score, point)));
            }
            let (mut score, mut point) = best?;
            if self.starts.is_multiple_of(2) && !self.variables.is_empty() {
                score = self.descend(&mut point, score, budget);
            }
            if score.violation == 0.0 {
                return Some(Low { point, value: score.relative, objective: score.objective });
            }
        }
        None
    }

    fn descend(&mut self, point: &mut Vec<f64>, mut score: Score, budget: &Budget) -> Score {
        let n = self.variables.len();
        let units: Vec<_> = self
            .variables
            .iter()
            .map(|&v| point[v].abs() + if self.integers >> v & 1 == 1 { 2.0 } else { 0.2 })
            .collect();
        let (mut shape, mut length) = (matrix::diagonal(&units), 0.4);
        let (mut draw, mut direction) = (Column::zeros(n), Column::zeros(n));
        let learning = 2.0 / (n * n + 6) as f64;
        let overdraft = self.allowance.max(0.0) * -0.5;
        for turn in 0..100 * n + 20 * n * n {
            let is_over = length < 1e-6 || score.violation == 0.0 && score.relative < -1e-4;
            if is_over || self.allowance < overdraft || turn % 32 == 31 && budget.is_spent() {
                break;
            }
            self.allowance -= (n * (n / 4 + 4)) as f64;
            draw.iter_mut().for_each(|x| *x = self.normal());
            matmul(&mut direction, Accum::Replace, &shape, &draw, 1.0, Par::Seq);
            let mut next = point.clone();
            // A move along one axis can follow a boundary that a move along all would cross.
            let axis = (turn % 4 == 3).then(|| self.rng.usize(..n));
            match axis {
                Some(i) => {
                    next[self.variables[i]] +=
                        point[self.variables[i]].abs().max(length) * draw[i] * draw[0].powi(2)
                }
                None => self
                    .variables
                    .iter()
                    .zip(direction.iter())
                    .for_each(|(&v, step)| next[v] += length * step),
            }
            let tried = self.snap(&mut next);
            let is_better = tried < score && next.iter().all(|x| x.abs() < 1e7);
            if is_better {
                (*point, score) = (next, tried);
            }
            if axis.is_some() {
                continue;
            }
            length *= if is_better { 1.35 } else { 0.93 };
            if is_better {
                let squared = draw.squared_norm_l2();
                let stretch = ((1.0 - learning + learning * squared).sqrt()
                    - (1.0 - learning).sqrt())
                    / squared;
                shape *= (1.0 - learning).sqrt();
                matmul(&mut shape, Accum::Add, &direction, draw.transpose(), stretch, Par::Seq);
            }
        }
        score
    }
}
