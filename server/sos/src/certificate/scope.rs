//! The facts known at one place in a certificate, and the value and evident sign of an expression
//! there. The rules are the tactic's, less its opaque quotients.

use std::sync::Arc;

use rug::Rational;

use super::expr::Expr;
use super::sign::Sign;
use super::{Claim, Relation};
use crate::Budget;
use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;
use crate::limits::{self, Limit};

/// The longest sum whose beginnings are compared with the facts.
const SHORT_SUM: usize = 16;

/// A primitive polynomial, with an evidently positive expression that equals it.
#[derive(Clone, Debug)]
pub struct Factor {
    pub poly: Poly,
    pub proof: Expr,
}

/// A rational function over a positive denominator, with its evident sign.
#[derive(Clone, Debug)]
pub struct Value {
    pub numerator: Poly,
    /// Each factor as often as it divides.
    pub denominator: Vec<Arc<Factor>>,
    pub sign: Sign,
}

/// Why an expression has no value.
#[derive(Clone, Debug)]
pub enum Undefined {
    /// This factor of a divisor is neither evidently zero nor evidently not.
    Divisor(Expr),
    Uncitable,
    OutOfTime,
    Limit(Limit),
}

impl From<Limit> for Undefined {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl Value {
    fn of(numerator: Poly, sign: Sign) -> Self {
        Self { numerator, denominator: Vec::new(), sign }
    }

    fn number(value: Rational) -> Self {
        Self::of(Poly::constant(&value), Sign::of(&value))
    }

    pub fn denominator_proof(&self) -> Expr {
        Expr::product(self.denominator.iter().map(|factor| factor.proof.clone()))
    }

    fn times(mut self, other: &Self) -> Result<Self, Limit> {
        self.numerator = limits::product(&self.numerator, &other.numerator)?;
        self.denominator.extend_from_slice(&other.denominator);
        self.sign = self.sign.times(other.sign);
        limits::degree(self.denominator.len())?;
        Ok(self)
    }

    fn plus(mut self, mut other: Self) -> Result<Self, Limit> {
        let mut unmatched = self.denominator.clone();
        for factor in other.denominator {
            if let Some(i) = unmatched.iter().position(|own| own.poly == factor.poly) {
                unmatched.swap_remove(i);
            } else {
                self.numerator = limits::product(&self.numerator, &factor.poly)?;
                self.denominator.push(factor);
            }
        }
        for factor in unmatched {
            other.numerator = limits::product(&other.numerator, &factor.poly)?;
        }
        self.numerator.add_multiple(&1.into(), Monomial::ONE, &other.numerator);
        limits::within(self.numerator.size(), limits::TERMS, Limit::Terms)?;
        self.sign = self.sign.plus(other.sign);
        Ok(self)
    }
}

/// A fact that can be cited.
#[derive(Clone, Debug)]
pub struct Known {
    pub name: Arc<str>,
    pub value: Value,
}

/// A fact that waits for its condition, or for the sign of a divisor.
#[derive(Clone, Debug)]
pub struct Pending {
    pub name: Arc<str>,
    pub claim: Claim,
    pub requires: Option<Claim>,
    /// It follows from the meaning of an atom, or of `<` between integers.
    pub is_defining: bool,
}

#[derive(Clone, Default, Debug)]
pub struct Scope {
    pub known: Vec<Arc<Known>>,
    pub pending: Vec<Pending>,
    /// Between integers, a step that gives `l < g` gives `l + 1 ≤ g` too.
    pub integral: bool,
    /// Once it is spent, nothing has a value.
    pub budget: Option<Budget>,
}

impl Scope {
    pub fn new(facts: Vec<Pending>) -> Self {
        Self::default().with(facts)
    }

    pub(crate) fn with(mut self, facts: Vec<Pending>) -> Self {
        self.pending.extend(facts);
        self.settle();
        self
    }

    pub fn assuming(&self, name: &Arc<str>, claim: &Claim) -> Self {
        let mut facts = Vec::new();
        facts.push(Pending {
            name: name.clone(),
            claim: claim.clone(),
            requires: None,
            is_defining: false,
        });
        let is_whole = || {
            self.evaluate(&claim.difference()).is_ok_and(|value| {
                value.denominator.is_empty() && value.numerator.content().is_integer()
            })
        };
        if self.integral && claim.relation == Relation::Less && is_whole() {
            let tight = Claim {
                lhs: claim.lhs.plus(&Expr::number(1)),
                relation: Relation::AtMost,
                rhs: claim.rhs.clone(),
            };
            facts.push(Pending {
                name: tight.citation(),
                claim: tight,
                requires: None,
                is_defining: true,
            });
        }
        self.clone().with(facts)
    }

    fn settle(&mut self) {
        loop {
            let before = self.known.len();
            for fact in std::mem::take(&mut self.pending) {
                let usable = fact.requires.as_ref().is_none_or(|claim| self.is_evident(claim));
                match usable.then(|| self.evaluate(&fact.claim.difference())) {
                    Some(Ok(value)) => {
                        let value = Value { sign: fact.claim.relation.sign(), ..value };
                        self.known.push(Arc::new(Known { name: fact.name, value }));
                    }
                    Some(Err(Undefined::Limit(_))) => {}
                    _ => self.pending.push(fact),
                }
            }
            if self.known.len() == before {
                return;
            }
        }
    }

    pub fn is_evident(&self, claim: &Claim) -> bool {
        self.sign(&claim.difference()).implies(claim.relation.sign())
    }

    pub fn sign(&self, expr: &Expr) -> Sign {
        self.evaluate(expr).map_or(Sign::UNKNOWN, |value| value.sign)
    }

    /// Whether `sum` is identical to `difference` and evidently as `relation` needs it.
    pub fn establishes(&self, sum: &Expr, difference: &Expr, relation: Relation) -> bool {
        let check = || -> Result<bool, Undefined> {
            let value = self.evaluate(sum)?;
            let signed = value.sign.implies(relation.sign());
            Ok(signed && value.plus(self.evaluate(&difference.negated())?)?.numerator.is_zero())
        };
        check().unwrap_or(false)
    }

    pub fn evaluate(&self, expr: &Expr) -> Result<Value, Undefined> {
        let value = match expr {
            Expr::Number(n) => return Ok(Value::number(n.clone())),
            Expr::Hole(inner) => return Ok(Value { sign: Sign::UNKNOWN, ..self.evaluate(inner)? }),
            Expr::Atom(v, _) => Value::of(Poly::variable(*v), Sign::UNKNOWN),
            Expr::Fact(name) => {
                let fact = self.known.iter().rfind(|fact| fact.name == *name);
                fact.ok_or(Undefined::Uncitable)?.value.clone()
            }
            Expr::Sum(terms) => {
                let mut sum = Value::number(0.into());
                for term in terms.iter() {
                    sum = sum.plus(self.evaluate(term)?)?;
                    if terms.len() <= SHORT_SUM {
                        sum = self.sharpened(sum);
                    }
                }
                sum
            }
            Expr::Product(factors) => {
                let mut product = self.evaluate(&factors[0])?;
                for factor in &factors[1..] {
                    product = self.sharpened(self.times(product, &self.evaluate(factor)?)?);
                }
                return Ok(product);
            }
            Expr::Quotient(parts) => self.evaluate(&parts[0])?.times(&self.inverse(&parts[1])?)?,
            Expr::Power(base, exponent) => self.power(&self.evaluate(base)?, *exponent)?,
        };
        Ok(self.sharpened(value))
    }

    fn times(&self, left: Value, right: &Value) -> Result<Value, Undefined> {
        let is_long = left.numerator.size() * right.numerator.size() > 100;
        if is_long && self.budget.as_ref().is_some_and(Budget::is_spent) {
            return Err(Undefined::OutOfTime);
        }
        Ok(left.times(right)?)
    }

    fn power(&self, base: &Value, exponent: u32) -> Result<Value, Undefined> {
        limits::power(&base.numerator, exponent)?;
        let power =
            (0..exponent).try_fold(Value::number(1.into()), |power, _| self.times(power, base))?;
        Ok(Value { sign: base.sign.power(exponent), ..power })
    }

    /// `1 / divisor`, with its denominator in as many factors as the expression shows.
    fn inverse(&self, divisor: &Expr) -> Result<Value, Undefined> {
        let by_parts = match divisor {
            Expr::Product(factors) => {
                Some(factors.iter().try_fold(Value::number(1.into()), |product, factor| {
                    Ok(product.times(&self.inverse(factor)?)?)
                }))
            }
            Expr::Power(base, exponent) => match self.inverse(base) {
                Ok(inverse) if inverse.sign == Sign::NONZERO => None,
                inverse => Some(inverse.and_then(|inverse| self.power(&inverse, *exponent))),
            },
            _ => None,
        };
        if let Some(Ok(inverse)) = by_parts {
            return Ok(inverse);
        }
        let value = self.evaluate(divisor)?;
        if value.sign == Sign::ZERO
            || value.numerator.is_zero() && value.sign.implies(Sign::NONZERO)
        {
            // The second case is in a scope of contradictory facts, where nothing may be divided.
            let zero = value.sign == Sign::ZERO;
            return zero.then(|| Value::number(0.into())).ok_or(Undefined::Uncitable);
        }
        if !value.sign.implies(Sign::NONZERO) {
            return by_parts.unwrap_or_else(|| Err(Undefined::Divisor(divisor.clone())));
        }
        let body = divisor.times(&value.denominator_proof());
        let (above, proof) = match value.sign {
            Sign::POSITIVE => (Poly::constant(1), body),
            Sign::NEGATIVE => (Poly::constant(-1), body.negated()),
            _ => (value.numerator.clone(), body.pow(2)),
        };
        let below = limits::product(&above, &value.numerator)?;
        let scale = below.content().recip();
        let factor = Factor { poly: below.scaled(&scale), proof: proof.scaled(&scale) };
        let mut factors = value.denominator.iter();
        let numerator =
            factors.try_fold(above.scaled(&scale), |p, f| limits::product(&p, &f.poly))?;
        let is_one = factor.poly == Poly::constant(1);
        let denominator = if is_one { Vec::new() } else { vec![Arc::new(factor)] };
        Ok(Value { numerator, denominator, sign: value.sign })
    }

    /// The value with the sign of every fact whose numerator is a multiple of its own.
    fn sharpened(&self, mut value: Value) -> Value {
        for fact in &self.known {
            if matches!(value.sign, Sign::POSITIVE | Sign::NEGATIVE | Sign::ZERO) {
                break;
            }
            if let Some(ratio) = value.numerator.ratio(&fact.value.numerator) {
                value.sign = value.sign.meet(fact.value.sign.times(Sign::of(&ratio)));
            }
        }
        value
    }
}
