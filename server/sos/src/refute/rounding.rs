//! Turns a low point into the simplest rational one nearby that still refutes the goal.

use rug::Rational;
use rustc_hash::{FxHashMap, FxHashSet};

use super::descent::{CLEARLY_NEGATIVE, Landscape, Low, NOISE};
use super::exact;
use crate::algebra::monomial::members;
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::certificate::scope::Scope;
use crate::certificate::{Claim, Relation};
use crate::problem::Statement;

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

/// The search for a point where some hypotheses hold and one of some goals does not.
pub struct Hunt<'a> {
    statement: &'a Statement,
    hypotheses: Vec<Claim>,
    goals: Vec<Claim>,
    landscape: Landscape,
    checked: FxHashSet<Vec<Rational>>,
    /// The numerators of the equations among the hypotheses.
    equations: Option<Vec<Poly>>,
    /// A rational point on each quadric that has needed one.
    bases: FxHashMap<Poly, Vec<Rational>>,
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
    let curvature = Some(ahead.clone() + &behind).filter(|sum| *sum != 0)?;
    Some(along(&((behind - ahead) / curvature)))
}

impl<'a> Hunt<'a> {
    /// The hypotheses are the statement's and `assumed`.
    pub fn new(statement: &'a Statement, assumed: &[Claim], goals: &[Claim]) -> Self {
        let hypotheses = [&statement.hypotheses, assumed].concat();
        Self {
            statement,
            landscape: Landscape::new(statement, &hypotheses, goals),
            hypotheses,
            goals: goals.to_vec(),
            checked: FxHashSet::default(),
            equations: None,
            bases: FxHashMap::default(),
        }
    }

    /// Searches on for about so many operations.
    pub fn counterexample(&mut self, operations: f64, budget: &Budget) -> Option<Vec<Rational>> {
        self.landscape.allowance += operations;
        loop {
            let low = self.landscape.next_low(budget)?;
            if let Some(point) = self.rounded(&low, budget) {
                return Some(point);
            }
        }
    }

    fn rounded(&mut self, low: &Low, budget: &Budget) -> Option<Vec<Rational>> {
        let has_fractions = self.landscape.has_fractions();
        let count = match low.value {
            value if value > NEARLY_ZERO => return None,
            _ if !has_fractions => 1,
            value if value < -NOISE => DENOMINATORS.len(),
            _ => 4,
        };
        let integers = self.statement.integers;
        for below in &DENOMINATORS[..count] {
            let fraction = |(v, x): (usize, &f64)| {
                let below = if integers >> v & 1 == 1 { 1 } else { *below };
                ((x * below as f64).round(), below)
            };
            let fractions = low.point.iter().enumerate().map(fraction);
            let near: Vec<_> =
                fractions.clone().map(|(above, below)| above / below as f64).collect();
            let point = || -> Vec<_> {
                fractions
                    .clone()
                    .map(|(above, below)| Rational::from((above as i128, below)))
                    .collect()
            };
            if self.is_promising(&near) && self.is_new_refutation(&point()) {
                return Some(point());
            }
            if low.value >= CLEARLY_NEGATIVE || !has_fractions || budget.is_spent() {
                continue;
            }
            let found = (self.on_equations(point(), budget).into_iter())
                .find(|point| self.is_promising(&floats(point)) && self.is_new_refutation(point));
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// The equations in the variables that may be fractions, with the other atoms as at `point`.
    fn equations(&mut self, point: &[Rational], budget: &Budget) -> Vec<Poly> {
        let statement = self.statement;
        let numerators = || {
            let scope = <Scope>::within(statement.facts.clone(), Some(budget));
            let equations =
                self.hypotheses.iter().filter(|claim| claim.relation == Relation::Equal);
            equations
                .filter_map(|claim| Some(scope.evaluate(&claim.difference()).ok()?.numerator))
                .collect()
        };
        let is_held =
            |v: &usize| statement.integers >> v & 1 == 1 || statement.definitions[*v].is_some();
        let reduced = |equation: &Poly| {
            members(equation.variables()).filter(is_held).try_fold(equation.clone(), |poly, v| {
                let value = exact::rational(&statement.atoms[v], statement, point)?;
                Some(poly.at(v, &Poly::constant(value)))
            })
        };
        let equations = self.equations.get_or_insert_with(numerators);
        self.landscape.allowance -= EXACT_COST * equations.len() as f64;
        let mut polys: Vec<_> = equations.iter().filter_map(reduced).collect();
        polys.retain(|poly| !poly.is_zero());
        polys.sort_by_key(|poly| poly.variables().count_ones());
        polys
    }

    /// Rational points on the equations, near `point` and with the same integers.
    fn on_equations(&mut self, point: Vec<Rational>, budget: &Budget) -> Vec<Vec<Rational>> {
        let equations = self.equations(&point, budget);
        let mut points: Vec<_> =
            (0..3).filter_map(|first| repaired(point.clone(), &equations, first)).collect();
        if let ([quadric], []) = (&equations[..], &points[..])
            && quadric.degree() == 2
        {
            let zero = self.bases.entry(quadric.clone()).or_insert_with(|| {
                self.landscape.allowance -= EXACT_COST;
                small_zero(quadric, point.len())
            });
            let mut base = point.clone();
            members(quadric.variables()).for_each(|v| base[v] = zero[v].clone());
            points.extend(chord(&base, &point, quadric));
        }
        points
    }

    fn is_promising(&mut self, point: &[f64]) -> bool {
        let score = self.landscape.score(point);
        score.violation == 0.0 && score.relative < NOISE
    }

    fn is_new_refutation(&mut self, point: &[Rational]) -> bool {
        let is_new = self.checked.insert(point.to_vec());
        self.landscape.allowance -= if is_new { EXACT_COST } else { EXACT_COST / 20.0 };
        is_new && self.is_refutation(point)
    }

    /// The exact check, on which alone a counterexample rests.
    fn is_refutation(&self, point: &[Rational]) -> bool {
        let holds = |claim: &Claim| exact::holds(claim, self.statement, point);
        members(self.statement.integers).all(|v| point[v].is_integer())
            && self.goals.iter().any(|goal| holds(&goal.negation()))
            && self.hypotheses.iter().all(holds)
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
