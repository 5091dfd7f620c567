//! Changes to a frame that keep square roots out of denominators.

use super::context::Root;
use super::frame::Frame;
use crate::algebra::monomial::{Monomial, members};
use crate::algebra::poly::Poly;
use crate::certificate::expr::Expr;
use crate::limits;

/// `poly` at `v = v / below`, times the power of `below` that clears it, with that exponent.
fn cleared(poly: &Poly, v: usize, below: &Poly) -> Option<(Poly, u32)> {
    let degree = poly.degree_in(v);
    let term = |sum: Poly, exponent: u32| {
        let part = poly.filtered(|m| m.exponent(v) == exponent);
        Some(&limits::product(&sum, below).ok()? + &part)
    };
    Some(((0..=degree).try_fold(Poly::default(), term)?, degree))
}

impl Frame {
    /// Replaces the root of a quotient `A / B` by that of `A * B`.
    pub fn with_whole_root(&self, root: &Root) -> Option<Self> {
        let (v, below) = (root.variable, &root.below);
        if below.degree() == 0 || self.system.variables() >> v & 1 == 0 {
            return None;
        }
        let mut frame = self.clone();
        let system = &mut frame.system;
        for (constraint, proof) in system.constraints.iter_mut().zip(&mut frame.proofs) {
            let (poly, power) = cleared(&constraint.poly, v, below)?;
            (constraint.poly, *proof) = (poly, proof.times(&root.divisor.pow(power)));
        }
        for equation in &mut system.equations {
            let poly = cleared(equation, v, below)?.0;
            *equation = poly.divided(below).unwrap_or(poly);
        }
        let (target, power) = cleared(&system.target, v, below)?;
        let divided = target.divided(below).filter(|_| power > 0);
        frame.scale = frame.scale.times(&root.divisor.pow(power - u32::from(divided.is_some())));
        system.target = divided.unwrap_or(target);
        system.grading.weights[v] =
            (system.grading.weight(&root.above) + system.grading.weight(below) + 1) / 2;
        frame.variables[v] = frame.variables[v].times(&root.divisor);
        Some(frame.tidied())
    }

    /// Multiplies the target by the roots among `divisors`, and rewrites their squares, so that a
    /// sum of quotients by roots has one root in each term.
    pub fn rationalized(&self, divisors: u64) -> Option<Self> {
        let roots = divisors & self.system.grading.roots & self.system.signed_variables(true);
        let mut frame = self.clone();
        for v in members(roots) {
            let (square, target) = (Monomial::ONE.with(v, 2), &frame.system.target);
            let gives_square =
                |e: &&Poly| e.filtered(|m| m.exponent(v) > 0).monomials().eq([&square]);
            let equation = self
                .system
                .equations
                .iter()
                .find(gives_square)
                .filter(|_| target.degree_in(v) == 1)?;
            let radicand =
                equation.coefficient_of(v, 0).scaled(&-equation.coefficient(&square).recip());
            let odd = limits::product(&target.coefficient_of(v, 1), &radicand).ok()?;
            frame.system.target = &odd + &(&target.coefficient_of(v, 0) * &Poly::variable(v));
            frame.scale = frame.scale.times(&Expr::of_poly(&Poly::variable(v), &self.variables));
        }
        (frame.system.roots_in_a_term() < self.system.roots_in_a_term()).then(|| frame.tidied())
    }
}
