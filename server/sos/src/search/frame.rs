//! A system together with its meaning in a certificate, read off the facts in scope.

use rug::Rational;

use super::context::Context;
use crate::algebra::ideal::Grading;
use crate::algebra::monomial::{Monomial, members};
use crate::algebra::poly::Poly;
use crate::certificate::expr::Expr;
use crate::certificate::scope::Known;
use crate::certificate::sign::Sign;
use crate::certificate::value::Value;
use crate::system::{Constraint, System};

/// Where a field is said to equal a polynomial, it does so modulo the equations in scope.
#[derive(Clone)]
pub struct Frame {
    pub system: System,
    /// What each variable equals.
    pub variables: Vec<Expr>,
    /// For each constraint, an expression that equals it and evidently has its sign.
    pub proofs: Vec<Expr>,
    /// `factor * target` equals `scale` times the goal's numerator. Both are evidently positive,
    /// though `factor` may be zero if the goal is not strict.
    pub scale: Expr,
    pub factor: Expr,
}

impl Frame {
    pub fn new(context: &Context, facts: &[&Known], goal: &Value, strict: bool) -> Self {
        let system = System {
            target: goal.numerator.clone(),
            strict,
            constraints: Vec::new(),
            equations: Vec::new(),
            grading: context.grading(),
        };
        let (variables, one) = (context.statement.atoms.clone(), Expr::number(1));
        let mut frame =
            Self { system, variables, proofs: Vec::new(), scale: one.clone(), factor: one };
        for Known { name, value, .. } in facts {
            let (poly, fact) = (&value.numerator, Expr::Fact(name.clone()));
            let sign = context.scope.sign(&fact);
            let proof = match poly.as_variable().filter(|_| value.denominator.is_empty()) {
                Some(v) => frame.variables[v].scaled(&poly.content()),
                None => fact.times(&value.denominator_proof()),
            };
            match value.sign {
                Sign::ZERO => frame.system.equations.push(poly.clone()),
                Sign::NONZERO if sign != Sign::NONZERO || poly.degree() > 8 || poly.size() > 40 => {
                }
                Sign::NONZERO => frame.assume(poly.pow(2), proof.pow(2), true, true),
                _ => {
                    frame.assume(
                        poly.clone(),
                        proof,
                        sign == Sign::POSITIVE && !context.is_split(name),
                        false,
                    );
                    frame.assume_ends(poly, &fact.times(&value.denominator_proof()));
                }
            }
        }
        frame.tidied()
    }

    pub fn assume(&mut self, poly: Poly, proof: Expr, strict: bool, redundant: bool) {
        self.system.constraints.push(Constraint { poly, strict, redundant });
        self.proofs.push(proof);
    }

    /// A concave quadratic in one variable bounds it on both sides.
    fn assume_ends(&mut self, poly: &Poly, proof: &Expr) {
        let Some((v, low, high)) = interval(poly) else { return };
        let (x, width) = (Poly::variable(v), Rational::from(&high - &low));
        let steepness = -poly.coefficient(&Monomial::ONE.with(v, 2));
        for gap in [&x - &Poly::constant(low), &Poly::constant(high) - &x] {
            let square = Expr::of_poly(&gap, &self.variables).pow(2);
            let sum = square.plus(&proof.scaled(&steepness.clone().recip()));
            self.assume(gap, sum.scaled(&width.clone().recip()), false, false);
        }
    }

    /// With primitive polynomials, in a fixed order, and without what says nothing.
    pub fn tidied(mut self) -> Self {
        let content = self.system.target.content().recip();
        self.system.target = self.system.target.scaled(&content);
        self.scale = self.scale.scaled(&content);
        let signed = self.system.signed_variables(false);
        let pairs = std::mem::take(&mut self.system.constraints).into_iter().zip(self.proofs);
        let mut pairs: Vec<_> = pairs
            .map(|(c, proof)| {
                let redundant = c.redundant
                    || c.poly.as_variable().is_none() && is_nonnegative(&c.poly, signed);
                (
                    Constraint { poly: c.poly.primitive(), redundant, ..c },
                    proof.scaled(&c.poly.content().recip()),
                )
            })
            .collect();
        let positive = pairs
            .iter()
            .filter(|(c, _)| c.strict)
            .filter_map(|(c, _)| c.poly.as_variable())
            .fold(0, |set, v| set | 1 << v);
        let is_plain = |c: &Constraint| {
            c.poly.as_variable().is_none() && is_positive(&c.poly, signed, positive)
        };
        pairs.retain(|(c, _)| (c.strict || !c.redundant) && !is_plain(c));
        let rank = |c: &Constraint| (c.poly.degree(), c.poly.size());
        pairs.sort_by(|(a, _), (b, _)| {
            rank(a).cmp(&rank(b)).then(b.poly.cmp(&a.poly)).then(b.strict.cmp(&a.strict))
        });
        pairs.dedup_by(|(later, _), (earlier, _)| {
            (later.poly == earlier.poly).then(|| earlier.redundant &= later.redundant).is_some()
        });
        (self.system.constraints, self.proofs) = pairs.into_iter().unzip();

        let equations = &mut self.system.equations;
        *equations = equations.iter().filter(|e| !e.is_zero()).map(Poly::normalized).collect();
        equations.sort();
        equations.dedup();
        self
    }

    /// What each variable equals, written so that its sign is evident if it has one.
    fn with_signs(&self) -> Vec<Expr> {
        let mut variables = self.variables.clone();
        for (constraint, proof) in self.system.constraints.iter().zip(&self.proofs) {
            if let Some(v) = constraint.poly.as_variable() {
                variables[v] = proof.clone();
            }
        }
        variables
    }

    /// Takes the powers of signed variables that divide the target out of it.
    pub fn without_common_factor(mut self) -> Self {
        let signed = self.system.signed_variables(self.system.strict);
        let common = self.system.target.common_monomial();
        let common = Monomial::from_powers(common.powers().filter(|(v, _)| signed >> v & 1 == 1));
        self.system.target = self.system.target.map_monomials(|m| m.over(&common));
        self.factor = self.factor.times(&Expr::of_monomial(&common, &self.with_signs()));
        self
    }

    /// Numbers the variables by their part in the target, so that the cases of a symmetric goal
    /// become one system.
    pub fn renumbered(mut self) -> Self {
        let System { target, constraints, equations, grading, .. } = &mut self.system;
        let mut order: Vec<_> = (0..self.variables.len()).collect();
        order.sort_by_cached_key(|&v| {
            let mut uses: Vec<_> =
                target.terms().map(|(m, c)| (m.exponent(v), c.to_f64().to_bits())).collect();
            uses.sort_unstable();
            (grading.roots >> v & 1, uses)
        });
        let mut images = order.clone();
        order.iter().enumerate().for_each(|(place, &v)| images[v] = place);
        let polys = constraints.iter_mut().map(|c| &mut c.poly).chain(equations).chain([target]);
        polys.for_each(|poly| *poly = crate::algebra::symmetry::renamed(poly, &images));
        *grading = Grading {
            weights: order.iter().map(|&v| grading.weights[v]).collect(),
            roots: members(grading.roots).fold(0, |set, v| set | 1 << images[v]),
        };
        self.variables = order.iter().map(|&v| self.variables[v].clone()).collect();
        self.tidied()
    }

    /// An evidently positive expression for the polynomial, if its terms show that it is positive.
    pub fn positive(&self, poly: &Poly) -> Option<Expr> {
        let [signed, positive] = [false, true].map(|strict| self.system.signed_variables(strict));
        let known =
            || self.system.constraints.iter().position(|c| c.strict && c.poly == poly.primitive());
        is_positive(poly, signed, positive)
            .then(|| Expr::of_poly(poly, &self.with_signs()))
            .or_else(|| Some(self.proofs[known()?].scaled(&poly.content())))
    }
}

/// Whether every term is nonnegative where the variables in `signed` are.
pub fn is_nonnegative(poly: &Poly, signed: u64) -> bool {
    poly.terms().all(|(m, c)| *c > 0 && m.parity() & !signed == 0)
}

fn is_positive(poly: &Poly, signed: u64, positive: u64) -> bool {
    is_nonnegative(poly, signed) && poly.monomials().any(|m| m.variables() & !positive == 0)
}

/// The variable of a concave quadratic, and its two rational zeros.
fn interval(poly: &Poly) -> Option<(usize, Rational, Rational)> {
    let v = poly.variables().checked_ilog2().filter(|v| poly.variables() == 1 << v)? as usize;
    let zeros = poly.rational_zeros(v);
    let is_concave = poly.degree() == 2 && *poly.leading()?.1 < 0;
    let [low, high] = zeros.try_into().ok().filter(|_| is_concave)?;
    Some((v, low, high))
}
