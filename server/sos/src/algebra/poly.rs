//! Sparse polynomials with rational coefficients.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::{Add, Mul, Neg, Sub};

use rug::{Integer, Rational};
use rustc_hash::FxHashMap;

use super::monomial::Monomial;

/// No coefficient is zero.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Poly(BTreeMap<Monomial, Rational>);

impl Poly {
    pub fn term(monomial: Monomial, coefficient: impl Into<Rational>) -> Self {
        [(monomial, coefficient.into())].into_iter().collect()
    }

    pub fn constant(value: impl Into<Rational>) -> Self {
        Self::term(Monomial::ONE, value)
    }

    pub fn variable(v: usize) -> Self {
        Self::term(Monomial::variable(v), 1)
    }

    /// The terms, from the least monomial to the greatest.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&Monomial, &Rational)> + Clone {
        self.0.iter()
    }

    pub fn monomials(&self) -> impl DoubleEndedIterator<Item = &Monomial> + Clone {
        self.0.keys()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn leading(&self) -> Option<(&Monomial, &Rational)> {
        self.0.last_key_value()
    }

    pub fn get(&self, monomial: &Monomial) -> Option<&Rational> {
        self.0.get(monomial)
    }

    pub fn coefficient(&self, monomial: &Monomial) -> Rational {
        self.0.get(monomial).cloned().unwrap_or_default()
    }

    pub fn as_constant(&self) -> Option<Rational> {
        (self.degree() == 0).then(|| self.coefficient(&Monomial::ONE))
    }

    /// The variable of which this is a positive multiple.
    pub fn as_variable(&self) -> Option<usize> {
        let (m, c) = self.leading()?;
        (self.size() == 1 && m.degree() == 1 && *c > 0).then(|| m.variables().ilog2() as usize)
    }

    pub fn degree(&self) -> u32 {
        self.leading().map_or(0, |(m, _)| m.degree())
    }

    pub fn degree_in(&self, v: usize) -> u32 {
        self.monomials().map(|m| m.exponent(v)).max().unwrap_or(0)
    }

    /// The least and the greatest weight of a term.
    pub fn weights(&self, weights: &[i32]) -> (i32, i32) {
        let each = self.monomials().map(|m| m.weight(weights));
        (each.clone().min().unwrap_or(0), each.max().unwrap_or(0))
    }

    pub fn variables(&self) -> u64 {
        self.monomials().fold(0, |set, m| set | m.variables())
    }

    /// The bits of the longest numerator or denominator.
    pub fn bits(&self) -> u32 {
        let bits = |c: &Rational| c.numer().significant_bits().max(c.denom().significant_bits());
        self.0.values().map(bits).max().unwrap_or(0)
    }

    pub fn add_term(&mut self, monomial: Monomial, coefficient: Rational) {
        match self.0.entry(monomial) {
            Entry::Vacant(_) if coefficient == 0 => {}
            Entry::Vacant(entry) => drop(entry.insert(coefficient)),
            Entry::Occupied(mut entry) => {
                *entry.get_mut() += coefficient;
                if *entry.get() == 0 {
                    entry.remove();
                }
            }
        }
    }

    /// Adds `factor * shift * other`.
    pub fn add_multiple(&mut self, factor: &Rational, shift: Monomial, other: &Self) {
        for (m, c) in other.terms() {
            self.add_term(*m * shift, Rational::from(factor * c));
        }
    }

    pub fn scaled(&self, factor: &Rational) -> Self {
        self.terms().map(|(m, c)| (*m, Rational::from(c * factor))).collect()
    }

    pub fn map_monomials(&self, image: impl Fn(&Monomial) -> Monomial) -> Self {
        self.terms().map(|(m, c)| (image(m), c.clone())).collect()
    }

    pub fn filtered(&self, keep: impl Fn(&Monomial) -> bool) -> Self {
        self.terms().filter(|(m, _)| keep(m)).map(|(m, c)| (*m, c.clone())).collect()
    }

    pub fn pow(&self, exponent: u32) -> Self {
        (0..exponent).fold(Self::constant(1), |power, _| &power * self)
    }

    /// The positive number whose removal leaves coprime integer coefficients.
    pub fn content(&self) -> Rational {
        super::linear::content(self.0.values())
    }

    pub fn primitive(&self) -> Self {
        self.scaled(&self.content().recip())
    }

    /// The primitive part with a positive leading coefficient.
    pub fn normalized(&self) -> Self {
        let primitive = self.primitive();
        if self.leading().is_some_and(|(_, c)| *c < 0) { -&primitive } else { primitive }
    }

    /// The greatest monomial that divides every term.
    pub fn common_monomial(&self) -> Monomial {
        self.monomials().copied().reduce(|a, b| a.gcd(&b)).unwrap_or(Monomial::ONE)
    }

    /// The constant `c` with `self = c * other`, for polynomials other than zero.
    pub fn ratio(&self, other: &Self) -> Option<Rational> {
        if self.size() != other.size() || !self.monomials().eq(other.monomials()) {
            return None;
        }
        let ratio = Rational::from(self.leading()?.1 / other.leading()?.1);
        let mut pairs = self.0.values().zip(other.0.values());
        pairs.all(|(a, b)| *a == Rational::from(b * &ratio)).then_some(ratio)
    }

    /// The quotient, if the division is exact.
    pub fn divided(&self, divisor: &Self) -> Option<Self> {
        let (lead, scale) = divisor.leading()?;
        if self
            .monomials()
            .next()
            .is_some_and(|m| !divisor.monomials().next().unwrap_or(lead).divides(m))
        {
            return None;
        }
        let (mut rest, mut quotient) = (self.clone(), Self::default());
        while let Some((m, c)) = rest.leading() {
            let shift = lead.divides(m).then(|| m.over(lead))?;
            let factor = Rational::from(c / scale);
            rest.add_multiple(&-factor.clone(), shift, divisor);
            quotient.add_term(shift, factor);
        }
        Some(quotient)
    }

    /// The coefficient of `v ^ exponent`, as a polynomial in the other variables.
    pub fn coefficient_of(&self, v: usize, exponent: u32) -> Self {
        self.filtered(|m| m.exponent(v) == exponent).map_monomials(|m| m.with(v, 0))
    }

    /// The value at `v = image`.
    pub fn at(&self, v: usize, image: &Self) -> Self {
        let horner = |sum: Self, exponent| &(&sum * image) + &self.coefficient_of(v, exponent);
        (0..=self.degree_in(v)).rev().fold(Self::default(), horner)
    }

    pub fn derivative(&self, v: usize) -> Self {
        let lowered = |m: &Monomial| m.with(v, m.exponent(v).saturating_sub(1));
        self.terms().map(|(m, c)| (lowered(m), Rational::from(c * m.exponent(v)))).collect()
    }

    /// The rational zeros, in order, of a polynomial in `v` alone whose degree is 1 or 2.
    pub fn rational_zeros(&self, v: usize) -> Vec<Rational> {
        let [c, b, a] = [0, 1, 2].map(|e| self.coefficient(&Monomial::ONE.with(v, e)));
        match self.degree() {
            1 => vec![-c / b],
            2 => {
                let middle = -b / &a / 2u8;
                let offset = square_root(&(middle.clone().square() - c / a));
                let mut zeros: Vec<_> =
                    offset.into_iter().flat_map(|d| [middle.clone() - &d, d + &middle]).collect();
                zeros.dedup();
                zeros
            }
            _ => Vec::new(),
        }
    }

    pub fn value(&self, point: &[Rational]) -> Rational {
        self.terms().map(|(m, c)| monomial_value(m, point) * c).sum()
    }

    fn integer_terms(&self) -> (Rational, Vec<(Monomial, Integer)>) {
        let content = self.content();
        let scale = |c: &Rational| Rational::from(c / &content).into_numer_denom().0;
        let terms = self.terms().map(|(m, c)| (*m, scale(c))).collect();
        (content, terms)
    }
}

pub fn square_root(value: &Rational) -> Option<Rational> {
    let root = |n: &Integer| n.is_perfect_square().then(|| n.clone().sqrt());
    Some(Rational::from((root(value.numer())?, root(value.denom())?)))
}

fn monomial_value(monomial: &Monomial, point: &[Rational]) -> Rational {
    monomial.powers().map(|(v, e)| Rational::from(rug::ops::Pow::pow(&point[v], e))).product()
}

impl FromIterator<(Monomial, Rational)> for Poly {
    fn from_iter<I: IntoIterator<Item = (Monomial, Rational)>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|(m, c)| sum.add_term(m, c));
        sum
    }
}

impl Add for &Poly {
    type Output = Poly;

    fn add(self, other: Self) -> Poly {
        let mut sum = self.clone();
        other.terms().for_each(|(m, c)| sum.add_term(*m, c.clone()));
        sum
    }
}

impl Sub for &Poly {
    type Output = Poly;

    fn sub(self, other: Self) -> Poly {
        let mut sum = self.clone();
        other.terms().for_each(|(m, c)| sum.add_term(*m, -c.clone()));
        sum
    }
}

impl Neg for &Poly {
    type Output = Poly;

    fn neg(self) -> Poly {
        Poly(self.terms().map(|(m, c)| (*m, -c.clone())).collect())
    }
}

impl Mul for &Poly {
    type Output = Poly;

    fn mul(self, other: Self) -> Poly {
        let (short, long) = if self.size() < other.size() { (self, other) } else { (other, self) };
        if short.size() <= 2 {
            let mut product = Poly::default();
            short.terms().for_each(|(m, c)| product.add_multiple(c, *m, long));
            return product;
        }
        // Sums of integers need no greatest common divisor at each step.
        let ((a, left), (b, right)) = (short.integer_terms(), long.integer_terms());
        let mut sums = FxHashMap::<Monomial, Integer>::default();
        for (m, c) in &left {
            for (n, d) in &right {
                *sums.entry(*m * *n).or_default() += c * d;
            }
        }
        let scale = a * b;
        let terms = sums.into_iter().filter(|(_, c)| *c != 0);
        Poly(terms.map(|(m, c)| (m, Rational::from(c) * &scale)).collect())
    }
}
