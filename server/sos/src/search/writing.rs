//! Writes an identity as the sum that a certificate shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use rug::Rational;

use super::context::Context;
use super::frame::Frame;
use crate::algebra::ideal::Ideal;
use crate::algebra::linear::content;
use crate::algebra::monomial::members;
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::certificate::expr::Expr;
use crate::certificate::sign::Sign;
use crate::certificate::value::Value;
use crate::numeric::packing::triangle;
use crate::system::{Identity, Term};

/// Collecting takes quadratic time, and does not make a longer sum fit to read.
const MOST_COLLECTED: usize = 120;
/// A longer common denominator is not taken out of a sum.
const SHORT_BITS: u32 = 48;

/// The product, with equal factors as powers.
pub fn powers(factors: impl IntoIterator<Item = Expr>) -> Expr {
    let mut counted: Vec<(Expr, u32)> = Vec::new();
    for factor in Expr::product(factors).factors() {
        let (base, exponent) = match factor {
            Expr::Power(base, exponent) => (&**base, *exponent),
            _ => (factor, 1),
        };
        match counted.iter_mut().find(|(other, _)| other == base) {
            Some((_, count)) => *count += exponent,
            None => counted.push((base.clone(), exponent)),
        }
    }
    counted.sort_by_key(|(base, _)| match base {
        Expr::Atom(_, text) => (0, Some(text.clone())),
        Expr::Fact(name) => (1, Some(name.clone())),
        _ => (2, None),
    });
    Expr::product(counted.iter().map(|(base, exponent)| base.pow(*exponent)))
}

/// The number that a product starts with, and the rest.
pub fn split(product: &Expr) -> (Rational, Expr) {
    match product.factors() {
        [Expr::Number(n), rest @ ..] => (n.clone(), Expr::product(rest.iter().cloned())),
        _ => (1.into(), product.clone()),
    }
}

/// A positive number, and the sum divided by it, with coprime whole coefficients.
fn primitive(terms: &[Expr]) -> (Rational, Vec<Expr>) {
    let content = content(terms.iter().map(|term| split(term).0).collect::<Vec<_>>().iter());
    let unit = content.clone().recip();
    (content, terms.iter().map(|term| term.scaled(&unit)).collect())
}

/// Takes a factor that several terms share out of them, for as long as that saves characters.
fn collected(mut terms: Vec<Expr>) -> Vec<Expr> {
    let mut done = Vec::new();
    while terms.len() <= MOST_COLLECTED {
        let mut counts = BTreeMap::<String, (isize, &Expr)>::new();
        for factor in
            terms.iter().flat_map(Expr::factors).filter(|factor| !matches!(factor, Expr::Number(_)))
        {
            counts.entry(factor.to_string()).or_insert((0, factor)).0 += 1;
        }
        let savings = counts
            .into_iter()
            .map(|(text, (count, factor))| ((count - 1) * (text.len() as isize + 1), factor));
        let Some((_, shared)) =
            savings.filter(|(saved, _)| *saved > 5).max_by_key(|(saved, _)| *saved)
        else {
            break;
        };
        let shared = shared.clone();
        let without = |term: Expr| {
            Expr::product(term.factors().iter().filter(|factor| **factor != shared).cloned())
        };
        let sharing: Vec<_> = terms
            .extract_if(.., |term| {
                term.factors().iter().filter(|factor| **factor == shared).count() == 1
            })
            .map(without)
            .collect();
        if sharing.is_empty() {
            break;
        }
        let (content, cofactors) = Some(primitive(&sharing))
            .filter(|(content, _)| content.denom().significant_bits() <= SHORT_BITS)
            .unwrap_or((1.into(), sharing));
        done.push(Expr::sum(collected(cofactors)).times(&shared).scaled(&content));
    }
    done.into_iter().chain(terms).collect()
}

impl Frame {
    /// The square of a polynomial, in factors as far as that is shorter.
    fn square(&self, root: &Poly) -> Expr {
        let written = |poly: &Poly| Expr::of_poly(poly, &self.variables);
        let common = root.common_monomial();
        let whole = root.map_monomials(|m| m.over(&common));
        let (mut rest, mut factors) = (whole.clone(), Vec::new());
        let variables: Vec<_> = members(whole.variables()).map(Poly::variable).collect();
        if whole.degree() > 1 && (3..=24).contains(&whole.size()) && variables.len() <= 6 {
            let ends = [&variables[..], &[Poly::constant(1)]].concat();
            for difference in
                triangle(ends.len()).filter(|(i, j)| i != j).map(|(i, j)| &ends[i] - &ends[j])
            {
                while let Some(quotient) = rest.divided(&difference) {
                    factors.push(written(&difference));
                    rest = quotient;
                }
            }
        }
        let factored = powers(factors.into_iter().chain([written(&rest.normalized())]));
        let squared = |product: &Expr| {
            Expr::product(product.factors().iter().map(|factor| match factor {
                Expr::Power(base, exponent) => base.pow(2 * exponent),
                _ => factor.pow(2),
            }))
        };
        let shorter =
            std::cmp::min_by_key(squared(&factored), written(&whole).pow(2), Expr::length);
        squared(&Expr::of_monomial(&common, &self.variables)).times(&shorter)
    }

    fn term(&self, Term { weight, factors, root }: &Term) -> Expr {
        let constraints = factors.iter().map(|&i| self.proofs[i].clone());
        powers(constraints.chain([self.square(root)])).scaled(weight)
    }

    /// The identity's multiplier, and the quotient by it that equals the goal's difference.
    pub fn write(
        &self,
        identity: &Identity,
        goal: &Value,
        context: &Context,
        budget: &Budget,
    ) -> Option<(Expr, Expr)> {
        let written = |terms: &[Term]| terms.iter().map(|term| self.term(term)).collect::<Vec<_>>();
        let (content, multiplier) = primitive(&written(&identity.multiplier));
        let multiplier = Expr::sum(multiplier);
        let (number, scale) = split(&powers([self.scale.clone(), multiplier.clone()]));
        let unit = (content * number).recip();
        let terms = written(&identity.terms)
            .into_iter()
            .map(|term| powers([self.factor.clone(), term]).scaled(&unit));
        let mut terms = collected(terms.collect());
        if context.equations().next().is_some() {
            let wanted = scale.times(&Expr::of_poly(&goal.numerator, &context.statement.atoms));
            let missing = context.scope.evaluate(&wanted.minus(&Expr::sum(terms.clone()))).ok()?;
            terms.extend(multiples_of_equations(&missing, context, budget)?);
        }
        Some((multiplier, quotient(terms, &powers([scale, goal.denominator_proof()]))))
    }
}

/// The sum over a divisor, with a common denominator if that is shorter.
pub fn quotient(terms: Vec<Expr>, divisor: &Expr) -> Expr {
    let (number, divisor) = split(divisor);
    let (holes, terms): (Vec<_>, Vec<_>) =
        terms.into_iter().partition(|term| matches!(term.factors()[0], Expr::Hole(_)));
    let terms: Vec<_> = terms.iter().map(|term| term.scaled(&number.clone().recip())).collect();
    let written = |below: Rational| {
        let in_hole = |term: &Expr| {
            term.map(|factor| match factor {
                Expr::Hole(inner) => Expr::Hole(Arc::new(inner.scaled(&(below.clone() / &number)))),
                _ => factor.clone(),
            })
        };
        let sum = Expr::sum(
            terms.iter().map(|term| term.scaled(&below)).chain(holes.iter().map(in_hole)),
        );
        let divisor = divisor.scaled(&below);
        if divisor.is(1) || sum.is(0) { sum } else { Expr::Quotient(Arc::new([sum, divisor])) }
    };
    let below = primitive(&terms).0.into_numer_denom().1;
    let plain = written(1.into());
    if below.significant_bits() > SHORT_BITS {
        return plain;
    }
    std::cmp::min_by_key(plain, written(below.into()), Expr::length)
}

/// Terms that add up to a value, each a multiple of an equation. The longest cofactor is left for
/// the tactic to find.
pub fn multiples_of_equations(
    value: &Value,
    context: &Context,
    budget: &Budget,
) -> Option<Vec<Expr>> {
    let (mut numerator, mut divisor) = (value.numerator.clone(), Expr::number(1));
    if numerator.is_zero() {
        return Some(Vec::new());
    }
    for factor in &value.denominator {
        match numerator.divided(&factor.poly) {
            Some(quotient) => numerator = quotient,
            None => divisor = divisor.times(&factor.proof),
        }
    }
    let grading = context.grading();
    context.selections(numerator.variables()).into_iter().find_map(|mut facts| {
        facts.retain(|fact| fact.value.sign == Sign::ZERO);
        let equations: Vec<Poly> = facts.iter().map(|fact| fact.value.numerator.clone()).collect();
        let (_, cofactors) = Ideal::new(&equations, &grading, budget)
            .divide(&numerator, budget)
            .filter(|(rest, _)| rest.is_zero())?;
        let longest = (0..facts.len()).max_by_key(|&i| cofactors[i].size());
        let term = |i: usize| {
            let (content, fact) = (
                cofactors[i]
                    .leading()
                    .map_or(1.into(), |(_, c)| cofactors[i].content() * c.cmp0() as i32),
                facts[i],
            );
            let primitive = Expr::of_poly(&cofactors[i].normalized(), &context.statement.atoms);
            let cofactor =
                primitive.times(&fact.value.denominator_proof()).scaled(&content).over(&divisor);
            let is_hole = longest == Some(i) && cofactors[i].size() > 1;
            (if is_hole { Expr::Hole(Arc::new(cofactor)) } else { cofactor })
                .times(&Expr::Fact(fact.name.clone()))
        };
        Some((0..facts.len()).filter(|&i| !cofactors[i].is_zero()).map(term).collect())
    })
}
