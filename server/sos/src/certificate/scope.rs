//! The facts known at one place in a certificate, and the value and evident sign of an expression
//! there. The rules are the tactic's, less its opaque quotients.

use std::sync::Arc;

use super::claim::{Claim, Relation};
use super::derivation::{Multiple, Rule, Trace};
use super::expr::Expr;
use super::sign::Sign;
use super::value::Value;
use crate::budget::Budget;
use crate::limits::{self, Limit};

/// The longest sum whose beginnings are compared with the facts.
const SHORT_SUM: usize = 16;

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

/// A fact that can be cited.
#[derive(Clone, Debug)]
pub struct Known<T = ()> {
    pub name: Arc<str>,
    pub claim: Claim,
    pub value: Value<T>,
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

/// `T` is what each value keeps of the reasons for its sign.
#[derive(Clone, Debug)]
pub struct Scope<T = ()> {
    pub known: Vec<Arc<Known<T>>>,
    pub pending: Vec<Pending>,
    /// Between integers, a step that gives `l < g` gives `l + 1 ≤ g` too.
    pub integral: bool,
    /// Once it is spent, nothing has a value.
    pub budget: Option<Budget>,
}

impl<T: Trace> Scope<T> {
    pub fn new(facts: Vec<Pending>) -> Self {
        Self::within(facts, None)
    }

    pub(crate) fn within(facts: Vec<Pending>, budget: Option<&Budget>) -> Self {
        let budget = budget.cloned();
        Self { known: Vec::new(), pending: Vec::new(), integral: false, budget }.with(facts)
    }

    fn with(mut self, facts: Vec<Pending>) -> Self {
        self.pending.extend(facts);
        self.admit_pending();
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

    /// Makes known each pending fact that can be cited, until none gains from the others.
    fn admit_pending(&mut self) {
        loop {
            let before = self.known.len();
            for fact in std::mem::take(&mut self.pending) {
                let usable = fact.requires.as_ref().is_none_or(|claim| self.is_evident(claim));
                match usable.then(|| self.evaluate(&fact.claim.difference())) {
                    Some(Ok(value)) => {
                        let Pending { name, claim, .. } = fact;
                        let leaf = || Rule::Leaf(Expr::Fact(name.clone()));
                        let value = value.signed(claim.relation.sign(), leaf);
                        self.known.push(Arc::new(Known { name, claim, value }));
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

    /// The fact that a name stands for.
    pub fn fact(&self, name: &str) -> Option<&Known<T>> {
        self.known.iter().rfind(|fact| *fact.name == *name).map(|fact| &**fact)
    }

    /// `expr` with its holes and the names of known facts written out.
    pub fn spelled(&self, expr: &Expr) -> Expr {
        match expr {
            Expr::Fact(name) if let Some(fact) = self.fact(name) => {
                self.spelled(&fact.claim.difference())
            }
            Expr::Hole(inner) => self.spelled(inner),
            _ => expr.map(|part| self.spelled(part)),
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

    pub fn evaluate(&self, expr: &Expr) -> Result<Value<T>, Undefined> {
        let value = match expr {
            Expr::Number(n) => return Ok(Value::number(n)),
            Expr::Hole(inner) => {
                return Ok(self
                    .evaluate(inner)?
                    .signed(Sign::UNKNOWN, || Rule::Leaf(expr.clone())));
            }
            Expr::Atom(v, _) => Value::variable(*v, expr),
            Expr::Fact(name) => self.fact(name).ok_or(Undefined::Uncitable)?.value.clone(),
            Expr::Sum(terms) => {
                let mut sum = self.evaluate(&terms[0])?;
                for term in &terms[1..] {
                    if terms.len() <= SHORT_SUM {
                        sum = self.sharpened(sum);
                    }
                    sum = sum.plus(self.evaluate(term)?)?;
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
            Expr::Quotient(parts) => {
                let (above, inverse) = (self.evaluate(&parts[0])?, self.inverse(&parts[1])?);
                let traces = [above.trace.clone(), inverse.trace.clone()];
                let quotient = above.times(&inverse)?;
                let sign = quotient.sign;
                quotient.signed(sign, || Rule::Quotient(traces))
            }
            Expr::Power(base, exponent) => self.power(&self.evaluate(base)?, *exponent)?,
        };
        Ok(self.sharpened(value))
    }

    fn is_out_of_time(&self) -> bool {
        self.budget.as_ref().is_some_and(Budget::is_spent)
    }

    fn times(&self, left: Value<T>, right: &Value<T>) -> Result<Value<T>, Undefined> {
        let is_long = left.numerator.size() * right.numerator.size() > 100;
        if is_long && self.is_out_of_time() {
            return Err(Undefined::OutOfTime);
        }
        Ok(left.times(right)?)
    }

    fn power(&self, base: &Value<T>, exponent: u32) -> Result<Value<T>, Undefined> {
        limits::power(&base.numerator, exponent)?;
        let one = Value::number(&1.into());
        let power = (0..exponent).try_fold(one, |power, _| self.times(power, base))?;
        Ok(power.signed(base.sign.power(exponent), || Rule::Power(base.trace.clone(), exponent)))
    }

    /// `1 / divisor`, with its denominator in as many factors as the expression shows. Its trace is
    /// that of the divisor, which has the same sign.
    fn inverse(&self, divisor: &Expr) -> Result<Value<T>, Undefined> {
        let by_factors = |factors: &[Expr]| {
            factors.iter().try_fold(Value::number(&1.into()), |product, factor| {
                Ok(product.times(&self.inverse(factor)?)?)
            })
        };
        let by_parts = match divisor {
            Expr::Product(factors) => Some(by_factors(factors)),
            // The tactic reads `a / b` as `a * b⁻¹`.
            Expr::Quotient(parts) if !parts[0].is(1) => {
                Some(by_factors(&[parts[0].clone(), Expr::number(1).over(&parts[1])]))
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
        // This second evaluation doubles the work at each level of a nested fraction.
        if by_parts.is_some() && self.is_out_of_time() {
            return Err(Undefined::OutOfTime);
        }
        let value = self.evaluate(divisor)?;
        if value.sign == Sign::ZERO {
            return Ok(Value { trace: value.trace, ..Value::number(&0.into()) });
        }
        if !value.sign.implies(Sign::NONZERO) {
            return by_parts.unwrap_or_else(|| Err(Undefined::Divisor(divisor.clone())));
        }
        if value.numerator.is_zero() {
            // The facts contradict one another, and nothing may be divided.
            return Err(Undefined::Uncitable);
        }
        Ok(value.reciprocal(divisor)?)
    }

    /// The value with the sign of every fact whose numerator is a multiple of its own.
    fn sharpened(&self, mut value: Value<T>) -> Value<T> {
        for fact in &self.known {
            if matches!(value.sign, Sign::POSITIVE | Sign::NEGATIVE | Sign::ZERO) {
                break;
            }
            let Some(ratio) = value.numerator.ratio(&fact.value.numerator) else { continue };
            let sign = fact.value.sign.times(Sign::of(&ratio));
            if value.sign.meet(sign) != value.sign {
                value.sign = value.sign.meet(sign);
                value.trace = T::of(value.sign, || {
                    let [above, below] = (fact.value.unshared(&value))
                        .map(|factors| factors.iter().map(|f| f.trace.clone()).collect());
                    let (before, fact) = (value.trace.clone(), fact.name.clone());
                    Rule::Multiple(Multiple { before, sign, fact, ratio, above, below })
                });
            }
        }
        value
    }
}
