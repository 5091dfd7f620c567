//! Why a sign is evident: the rules that an evaluation applied, for those who write them out.

use std::sync::Arc;

use rug::Rational;

use super::expr::Expr;
use super::sign::Sign;

/// What an evaluation keeps of its reasons: a `Derivation`, or `()` at no cost for the search.
pub trait Trace: Clone {
    fn of(sign: Sign, rule: impl FnOnce() -> Rule<Self>) -> Self;
}

impl Trace for () {
    fn of(_: Sign, _: impl FnOnce() -> Rule<Self>) {}
}

/// The last step to an expression's sign.
#[derive(Clone, Debug)]
pub enum Rule<T = Derivation> {
    /// A number or a fact, which has its own sign, or an atom or a hole, which has none.
    Leaf(Expr),
    Sum(Vec<T>),
    Product(Vec<T>),
    Quotient([T; 2]),
    Power(T, u32),
    Multiple(Multiple<T>),
}

/// The expression is `ratio * fact * above / below`, and its sign is the meet of two.
#[derive(Clone, Debug)]
pub struct Multiple<T = Derivation> {
    /// The expression's sign without this fact.
    pub before: T,
    /// Its sign by this fact alone.
    pub sign: Sign,
    pub fact: Arc<str>,
    pub ratio: Rational,
    /// Positive factors, as are those `below`.
    pub above: Vec<T>,
    pub below: Vec<T>,
}

/// An evident sign, with the rule that gave it.
#[derive(Clone, Debug)]
pub struct Derivation {
    pub sign: Sign,
    pub rule: Arc<Rule>,
}

impl Trace for Derivation {
    fn of(sign: Sign, rule: impl FnOnce() -> Rule) -> Self {
        // Sums and products come a part at a time, and may have thousands.
        let flattened = |mut parts: Vec<Self>| {
            let (Rule::Sum(first) | Rule::Product(first)) = Arc::make_mut(&mut parts[0].rule)
            else {
                return parts;
            };
            let mut all = std::mem::take(first);
            all.extend(parts.drain(1..));
            all
        };
        let rule = match rule() {
            Rule::Sum(terms) if matches!(*terms[0].rule, Rule::Sum(_)) => {
                Rule::Sum(flattened(terms))
            }
            Rule::Product(factors) if matches!(*factors[0].rule, Rule::Product(_)) => {
                Rule::Product(flattened(factors))
            }
            rule => rule,
        };
        Self { sign, rule: Arc::new(rule) }
    }
}

impl Derivation {
    /// The expression whose sign this is.
    pub fn expr(&self) -> Expr {
        match &*self.rule {
            Rule::Leaf(expr) => expr.clone(),
            Rule::Sum(terms) => Expr::sum(terms.iter().map(Self::expr)),
            Rule::Product(factors) => Expr::product(factors.iter().map(Self::expr)),
            Rule::Quotient([above, below]) => above.expr().over(&below.expr()),
            Rule::Power(base, exponent) => base.expr().pow(*exponent),
            Rule::Multiple(multiple) => multiple.before.expr(),
        }
    }
}
