//! Rational functions over positive denominators, and their arithmetic with that of their signs.

use std::sync::Arc;

use rug::Rational;

use super::derivation::{Rule, Trace};
use super::expr::Expr;
use super::sign::Sign;
use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;
use crate::limits::{self, Limit};

/// A primitive polynomial, with an evidently positive expression that equals it.
#[derive(Clone, Debug)]
pub struct Factor<T = ()> {
    pub poly: Poly,
    pub proof: Expr,
    pub trace: T,
}

/// A rational function over a positive denominator, with its evident sign.
#[derive(Clone, Debug)]
pub struct Value<T = ()> {
    pub numerator: Poly,
    /// Each factor as often as it divides.
    pub denominator: Vec<Arc<Factor<T>>>,
    pub sign: Sign,
    pub trace: T,
}

fn number_trace<T: Trace>(number: &Rational) -> T {
    T::of(Sign::of(number), || Rule::Leaf(Expr::number(number)))
}

impl<T: Trace> Value<T> {
    pub(super) fn number(number: &Rational) -> Self {
        let (numerator, trace) = (Poly::constant(number), number_trace(number));
        Self { numerator, denominator: Vec::new(), sign: Sign::of(number), trace }
    }

    /// The variable `v`, which is written as `atom`.
    pub(super) fn variable(v: usize, atom: &Expr) -> Self {
        let (sign, trace) = (Sign::UNKNOWN, T::of(Sign::UNKNOWN, || Rule::Leaf(atom.clone())));
        Self { numerator: Poly::variable(v), denominator: Vec::new(), sign, trace }
    }

    /// The same function, with the sign that `rule` gives it.
    pub(super) fn signed(self, sign: Sign, rule: impl FnOnce() -> Rule<T>) -> Self {
        Self { sign, trace: T::of(sign, rule), ..self }
    }

    pub fn denominator_proof(&self) -> Expr {
        Expr::product(self.denominator.iter().map(|factor| factor.proof.clone()))
    }

    /// The factors of this denominator that the other's lacks, and those that this one lacks.
    pub(super) fn unshared(&self, other: &Self) -> [Vec<Arc<Factor<T>>>; 2] {
        let (mut own, mut theirs) = (self.denominator.clone(), Vec::new());
        for factor in &other.denominator {
            match own.iter().position(|own| own.poly == factor.poly) {
                Some(i) => drop(own.swap_remove(i)),
                None => theirs.push(Arc::clone(factor)),
            }
        }
        [own, theirs]
    }

    pub(super) fn times(mut self, other: &Self) -> Result<Self, Limit> {
        self.numerator = limits::product(&self.numerator, &other.numerator)?;
        self.denominator.extend_from_slice(&other.denominator);
        limits::degree(self.denominator.len())?;
        self.sign = self.sign.times(other.sign);
        self.trace = T::of(self.sign, || Rule::Product(vec![self.trace, other.trace.clone()]));
        Ok(self)
    }

    pub(super) fn plus(mut self, mut other: Self) -> Result<Self, Limit> {
        let [own, theirs] = self.unshared(&other);
        for factor in theirs {
            self.numerator = limits::product(&self.numerator, &factor.poly)?;
            self.denominator.push(factor);
        }
        for factor in own {
            other.numerator = limits::product(&other.numerator, &factor.poly)?;
        }
        self.numerator.add_multiple(&1.into(), Monomial::ONE, &other.numerator);
        limits::within(self.numerator.size(), limits::TERMS, Limit::Terms)?;
        self.sign = self.sign.plus(other.sign);
        self.trace = T::of(self.sign, || Rule::Sum(vec![self.trace, other.trace]));
        Ok(self)
    }

    /// The inverse of this value of `expr`, which is evidently not zero. It keeps the trace.
    pub(super) fn reciprocal(self, expr: &Expr) -> Result<Self, Limit> {
        let product = |sign, factors: [T; 2]| T::of(sign, || Rule::Product(factors.into()));
        let body = expr.times(&self.denominator_proof());
        let trace = (self.denominator.iter())
            .fold(self.trace.clone(), |body, f| product(self.sign, [body, f.trace.clone()]));
        let (above, proof, trace) = match self.sign {
            Sign::POSITIVE => (Poly::constant(1), body, trace),
            Sign::NEGATIVE => {
                let trace = product(Sign::POSITIVE, [trace, number_trace(&(-1).into())]);
                (Poly::constant(-1), body.negated(), trace)
            }
            _ => {
                let trace = T::of(Sign::POSITIVE, || Rule::Power(trace, 2));
                (self.numerator.clone(), body.pow(2), trace)
            }
        };
        let below = limits::product(&above, &self.numerator)?;
        let scale = below.content().recip();
        let factor = Factor {
            poly: below.scaled(&scale),
            proof: proof.scaled(&scale),
            trace: product(Sign::POSITIVE, [trace, number_trace(&scale)]),
        };
        let mut factors = self.denominator.iter();
        let numerator =
            factors.try_fold(above.scaled(&scale), |p, f| limits::product(&p, &f.poly))?;
        let is_one = factor.poly == Poly::constant(1);
        let denominator = if is_one { Vec::new() } else { vec![Arc::new(factor)] };
        Ok(Self { numerator, denominator, ..self })
    }
}
