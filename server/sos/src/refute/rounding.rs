//! Turns a low point into the simplest rational one nearby that still refutes the goal.

use rug::Rational;
use rustc_hash::FxHashSet;

use super::descent::{Low, NOISE};
use super::{CLEARLY_NEGATIVE, Refuter};
use crate::Budget;
use crate::algebra::monomial::members;
use crate::algebra::poly::Poly;
use crate::certificate::Relation;
use crate::certificate::scope::Scope;

const DENOMINATORS: [i64; 16] = [
    1,
    2,
    3,
    4,
    5,
    6,
    10,
    12,
    20,
    60,
    100,
    1000,
    10_000,
    1_000_000,
    100_000_000,
    1_000_000_000_000,
];
/// A low this close to zero may be just beside a point where the goal barely fails.
const NEARLY_ZERO: f64 = 1e-3;
/// What an exact check costs, in floating-point evaluations' operations.
const EXACT_COST: f64 = 5e3;

#[derive(Default)]
pub struct Memory {
    checked: FxHashSet<Vec<Rational>>,
    /// The numerators of the equations among the hypotheses.
    equations: Option<Vec<Poly>>,
    /// A rational point on them.
    base: Option<Vec<Rational>>,
}

fn floats(point: &[Rational]) -> Vec<f64> {
    point.iter().map(Rational::to_f64).collect()
}

/// Solves each equation in turn for a variable that no earlier one has, from the `first` on.
fn repaired(mut point: Vec<Rational>, equations: &[Poly], first: usize) -> Option<Vec<Rational>> {
    let mut fixed = 0;
    for equation in equations {
        if equation.value(&point) != 0 {
            let mut free: Vec<_> = members(equation.variables() & !fixed).collect();
            let turn = first % free.len().max(1);
            free.rotate_left(turn);
            let (v, zero) = free.into_iter().find_map(|v| {
                let others = members(equation.variables()).filter(|&other| other != v);
                let alone = others.fold(equation.clone(), |poly, other| {
                    poly.at(other, &Poly::constant(&point[other]))
                });
                Some((
                    v,
                    alone
                        .rational_zeros(v)
                        .into_iter()
                        .min_by_key(|zero| (zero.clone() - &point[v]).abs())?,
                ))
            })?;
            point[v] = zero;
        }
        fixed |= equation.variables();
    }
    Some(point)
}

/// Where the line from `base` through `point` meets a quadric again.
fn chord(base: &[Rational], point: &[Rational], quadric: &Poly) -> Option<Vec<Rational>> {
    let along = |t: &Rational| -> Vec<_> {
        base.iter().zip(point).map(|(b, p)| (p.clone() - b) * t + b).collect()
    };
    let [ahead, behind] = [1, -1].map(|t| quadric.value(&along(&t.into())));
    let curvature =
        Some(ahead.clone() + &behind).filter(|sum| *sum != 0 && quadric.degree() == 2)?;
    Some(along(&((behind - ahead) / curvature)))
}

impl Refuter<'_> {
    fn equations(&mut self, budget: &Budget) -> Vec<Poly> {
        let numerators = || {
            let scope = Scope { budget: Some(budget.clone()), ..Scope::default() }
                .with(self.statement.facts.clone());
            let equations =
                self.hypotheses.iter().filter(|claim| claim.relation == Relation::Equal);
            let mut polys: Vec<_> = equations
                .filter_map(|claim| Some(scope.evaluate(&claim.difference()).ok()?.numerator))
                .collect();
            polys.sort_by_key(|poly| poly.variables().count_ones());
            polys
        };
        self.rounding.equations.get_or_insert_with(numerators).clone()
    }

    pub(super) fn rounded(&mut self, low: &Low, budget: &Budget) -> Option<Vec<Rational>> {
        let is_clear = low.value < CLEARLY_NEGATIVE;
        let count = match (self.landscape.integral, low.value) {
            (_, value) if value > NEARLY_ZERO => return None,
            (true, _) => 1,
            (_, value) if value < -NOISE => DENOMINATORS.len(),
            _ => 4,
        };
        for below in &DENOMINATORS[..count] {
            let above: Vec<_> = low.point.iter().map(|x| (x * *below as f64).round()).collect();
            let near: Vec<_> = above.iter().map(|x| x / *below as f64).collect();
            let point =
                || above.iter().map(|&x| Rational::from((x as i128, *below))).collect::<Vec<_>>();
            if self.is_promising(&near) && self.is_new_refutation(&point()) {
                return Some(point());
            }
            if !is_clear || self.landscape.integral || budget.is_spent() {
                continue;
            }
            let equations = self.equations(budget);
            self.landscape.allowance -= EXACT_COST * equations.len() as f64;
            let mut candidates: Vec<_> =
                (0..3).filter_map(|first| repaired(point(), &equations, first)).collect();
            if let ([quadric], None) = (&equations[..], candidates.first()) {
                let base =
                    self.rounding.base.get_or_insert_with(|| small_zero(quadric, near.len()));
                candidates.extend(chord(base, &point(), quadric));
            }
            let found = candidates
                .into_iter()
                .find(|point| self.is_promising(&floats(point)) && self.is_new_refutation(point));
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn is_promising(&mut self, point: &[f64]) -> bool {
        let score = self.landscape.score(point);
        score.violation == 0.0 && score.relative < NOISE
    }

    fn is_new_refutation(&mut self, point: &[Rational]) -> bool {
        let is_new = self.rounding.checked.insert(point.to_vec());
        self.landscape.allowance -= if is_new { EXACT_COST } else { EXACT_COST / 20.0 };
        is_new && self.refutes(point)
    }
}

/// A rational zero with small coordinates, or the origin if none is found.
fn small_zero(equation: &Poly, atoms: usize) -> Vec<Rational> {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut sample =
        || (0..atoms).map(|_| Rational::from((rng.i8(-4..=4), rng.u8(1..=2)))).collect();
    let mut zeros =
        (0..200).filter_map(|first| repaired(sample(), std::slice::from_ref(equation), first));
    zeros.find(|zero| zero.iter().any(|x| *x != 0)).unwrap_or_else(|| vec![Rational::new(); atoms])
}
