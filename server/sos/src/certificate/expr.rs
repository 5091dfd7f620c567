//! The expressions of a certificate.

use std::sync::Arc;

use rug::Rational;

use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;

/// An expression in numerals, atoms and the names of facts. Cloning one is cheap.
#[derive(Clone, PartialEq, Debug)]
pub enum Expr {
    Number(Rational),
    /// An index into `Problem::atoms`, and that atom's text.
    Atom(usize, Arc<str>),
    /// The greater side less the lesser of a fact; for `l = r` and `l ≠ r`, `l - r`.
    Fact(Arc<str>),
    Sum(Arc<[Expr]>),
    /// At most one factor is a number, and it comes first. Negation is a factor of -1.
    Product(Arc<[Expr]>),
    Quotient(Arc<[Expr; 2]>),
    Power(Arc<Expr>, u32),
    /// The cofactor of an equation, written `_` since the tactic can find it again.
    Hole(Arc<Expr>),
}

impl Expr {
    pub fn number(value: impl Into<Rational>) -> Self {
        Self::Number(value.into())
    }

    pub fn is(&self, value: i32) -> bool {
        matches!(self, Self::Number(n) if *n == value)
    }

    pub fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        let mut terms: Vec<_> = terms.into_iter().filter(|term| !term.is(0)).collect();
        match terms.len() {
            0 => Self::number(0),
            1 => terms.remove(0),
            _ => Self::Sum(terms.into()),
        }
    }

    pub fn product(factors: impl IntoIterator<Item = Self>) -> Self {
        let mut constant = Rational::from(1);
        let mut others = Vec::new();
        for factor in factors {
            for part in factor.factors() {
                match part {
                    Self::Number(n) => constant *= n,
                    _ => others.push(part.clone()),
                }
            }
        }
        if constant == 0 || others.is_empty() {
            return Self::Number(constant);
        }
        if constant != 1 {
            others.insert(0, Self::Number(constant));
        }
        if others.len() == 1 { others.remove(0) } else { Self::Product(others.into()) }
    }

    /// The terms of a sum; anything else is its own only term.
    pub fn summands(&self) -> &[Self] {
        if let Self::Sum(terms) = self { terms } else { std::slice::from_ref(self) }
    }

    /// The factors of a product; anything else is its own only factor.
    pub fn factors(&self) -> &[Self] {
        if let Self::Product(factors) = self { factors } else { std::slice::from_ref(self) }
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::product([self.clone(), other.clone()])
    }

    pub fn scaled(&self, factor: &Rational) -> Self {
        self.times(&Self::number(factor))
    }

    pub fn negated(&self) -> Self {
        self.times(&Self::number(-1))
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        Self::sum(self.summands().iter().chain([other]).cloned())
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    pub fn over(&self, divisor: &Self) -> Self {
        match (self, divisor) {
            (_, Self::Number(n)) if *n != 0 => self.scaled(&n.clone().recip()),
            _ => Self::Quotient(Arc::new([self.clone(), divisor.clone()])),
        }
    }

    pub fn pow(&self, exponent: u32) -> Self {
        match exponent {
            0 => Self::number(1),
            1 => self.clone(),
            _ if let Self::Number(n) = self => {
                Self::Number(rug::ops::Pow::pow(n.clone(), exponent))
            }
            _ => Self::Power(Arc::new(self.clone()), exponent),
        }
    }

    pub(crate) fn of_monomial(monomial: &Monomial, variables: &[Self]) -> Self {
        Self::product(monomial.powers().map(|(v, e)| variables[v].pow(e)))
    }

    /// The polynomial written out, from a term with a plus sign if it has one.
    pub fn of_poly(poly: &Poly, variables: &[Self]) -> Self {
        let mut terms: Vec<_> = poly.terms().rev().collect();
        if let Some(first) = terms.iter().position(|(_, c)| **c > 0) {
            terms[..=first].rotate_right(1);
        }
        Self::sum(terms.into_iter().map(|(m, c)| Self::of_monomial(m, variables).scaled(c)))
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::Atom(..) | Self::Fact(_) => &[],
            Self::Sum(parts) | Self::Product(parts) => parts,
            Self::Quotient(parts) => &parts[..],
            Self::Power(inner, _) | Self::Hole(inner) => std::slice::from_ref(inner),
        }
    }

    /// The set of atoms that occur, as bits.
    pub(crate) fn atoms(&self) -> u64 {
        match self {
            Self::Atom(v, _) => 1 << v,
            _ => self.children().iter().fold(0, |set, child| set | child.atoms()),
        }
    }

    /// The expression with each of its children replaced.
    pub fn map(&self, mut image: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Number(_) | Self::Atom(..) | Self::Fact(_) => self.clone(),
            Self::Sum(terms) => Self::sum(terms.iter().map(image)),
            Self::Product(factors) => Self::product(factors.iter().map(image)),
            Self::Quotient(parts) => image(&parts[0]).over(&image(&parts[1])),
            Self::Power(base, exponent) => image(base).pow(*exponent),
            Self::Hole(inner) => Self::Hole(Arc::new(image(inner))),
        }
    }
}
