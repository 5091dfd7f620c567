//! Division by equations, with Buchberger's completion as far as it stays small.

use std::collections::{BTreeMap, VecDeque};

use rug::Rational;

use super::monomial::Monomial;
use super::poly::Poly;
use crate::budget::Budget;

/// The most rules that completion may add, and the most terms in one.
const ADDED_RULES: usize = 24;
const RULE_TERMS: usize = 400;

/// A monomial order: by weight, then by degree in the roots, so that their squares are rewritten.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Grading {
    pub weights: Vec<i32>,
    pub roots: u64,
}

type Key = (i32, u32, Monomial);

impl Grading {
    pub fn uniform(variables: usize) -> Self {
        Self { weights: vec![1; variables], roots: 0 }
    }

    /// The weight of a variable that is no root.
    pub fn unit(&self) -> i32 {
        self.weights.get(self.roots.trailing_ones() as usize).map_or(1, |weight| *weight)
    }

    pub fn weight(&self, poly: &Poly) -> i32 {
        poly.weights(&self.weights).1
    }

    pub fn is_homogeneous(&self, poly: &Poly) -> bool {
        let (least, most) = poly.weights(&self.weights);
        least == most
    }

    fn key(&self, m: &Monomial) -> Key {
        let in_roots = super::monomial::members(self.roots).map(|v| m.exponent(v)).sum();
        (m.weight(&self.weights), in_roots, *m)
    }
}

/// A member of the ideal whose leading coefficient is 1.
#[derive(Clone)]
struct Rule {
    lead: Monomial,
    poly: Poly,
    /// How it is made from the equations.
    cofactors: Vec<Poly>,
}

#[derive(Clone)]
pub struct Ideal {
    grading: Grading,
    equations: usize,
    rules: Vec<Rule>,
}

impl Ideal {
    pub fn new(equations: &[Poly], grading: &Grading, budget: &Budget) -> Self {
        let mut ideal =
            Self { grading: grading.clone(), equations: equations.len(), rules: Vec::new() };
        let unit = |i| (0..equations.len()).map(|j| Poly::constant(u8::from(i == j))).collect();
        let mut order: Vec<_> = (0..equations.len()).collect();
        order.sort_by_key(|&i| equations[i].degree());
        order.into_iter().for_each(|i| ideal.add(&equations[i], unit(i), budget));
        let degree = 2 * equations.iter().map(Poly::degree).max().unwrap_or(0) + 2;
        let pairs_with = |j: usize| (0..j).map(move |i| (i, j));
        let mut pairs: VecDeque<_> = (0..ideal.rules.len()).flat_map(pairs_with).collect();
        while let Some((i, j)) = pairs.pop_front() {
            let (a, b, count) = (&ideal.rules[i], &ideal.rules[j], ideal.rules.len());
            let lcm = a.lead.lcm(&b.lead);
            if count >= equations.len() + ADDED_RULES || budget.is_spent() {
                break;
            }
            if lcm == a.lead * b.lead || lcm.degree() > degree.min(100) {
                continue;
            }
            let shifts = [a, b].map(|rule| Poly::term(lcm.over(&rule.lead), 1));
            let cancel = |a: &Poly, b: &Poly| &(a * &shifts[0]) - &(b * &shifts[1]);
            let cofactors =
                a.cofactors.iter().zip(&b.cofactors).map(|(a, b)| cancel(a, b)).collect();
            ideal.add(&cancel(&a.poly, &b.poly), cofactors, budget);
            if ideal.rules.get(count).is_some_and(|rule| rule.poly.size() > RULE_TERMS) {
                ideal.rules.pop();
            }
            pairs.extend((count..ideal.rules.len()).flat_map(pairs_with));
        }
        ideal
    }

    fn add(&mut self, poly: &Poly, cofactors: Vec<Poly>, budget: &Budget) {
        let Some((rest, used)) = self.divide(poly, budget) else { return };
        let Some(&lead) = rest.monomials().max_by_key(|m| self.grading.key(m)) else { return };
        let scale = rest.coefficient(&lead).recip();
        let cofactors = cofactors.iter().zip(&used).map(|(c, u)| (c - u).scaled(&scale)).collect();
        self.rules.push(Rule { lead, poly: rest.scaled(&scale), cofactors });
    }

    pub fn is_zero(&self) -> bool {
        self.rules.is_empty()
    }

    /// Whether division leaves the monomial as it is.
    pub fn is_standard(&self, monomial: &Monomial) -> bool {
        !self.rules.iter().any(|rule| rule.lead.divides(monomial))
    }

    pub fn remainder(&self, poly: &Poly, budget: &Budget) -> Option<Poly> {
        self.rewrite(poly, budget, |_, _, _| {})
    }

    /// The remainder, and the cofactor of each equation.
    pub fn divide(&self, poly: &Poly, budget: &Budget) -> Option<(Poly, Vec<Poly>)> {
        let mut quotients = vec![Poly::default(); self.rules.len()];
        let rest = self
            .rewrite(poly, budget, |rule, shift, factor| quotients[rule].add_term(shift, factor))?;
        let cofactor = |i: usize| {
            let parts = self.rules.iter().zip(&quotients).map(|(rule, q)| q * &rule.cofactors[i]);
            parts.fold(Poly::default(), |sum, part| &sum + &part)
        };
        Some((rest, (0..self.equations).map(cofactor).collect()))
    }

    /// Gives up when the budget is spent or a degree grows past what a monomial holds.
    fn rewrite(
        &self,
        poly: &Poly,
        budget: &Budget,
        mut note: impl FnMut(usize, Monomial, Rational),
    ) -> Option<Poly> {
        let keyed = poly.terms().map(|(m, c)| (self.grading.key(m), c.clone()));
        let (mut terms, mut rest): (BTreeMap<Key, Rational>, _) =
            (keyed.collect(), Poly::default());
        while let Some(((.., m), c)) = terms.pop_last() {
            let rule = self.rules.iter().position(|rule| rule.lead.divides(&m)).filter(|_| c != 0);
            let Some(index) = rule else {
                rest.add_term(m, c);
                continue;
            };
            if m.degree() > 120 || budget.is_spent() {
                return None;
            }
            let Rule { lead, poly, .. } = &self.rules[index];
            let shift = m.over(lead);
            for (n, d) in poly.terms().filter(|(n, _)| *n != lead) {
                *terms.entry(self.grading.key(&(*n * shift))).or_default() -=
                    Rational::from(&c * d);
            }
            note(index, shift, c);
        }
        Some(rest)
    }
}
