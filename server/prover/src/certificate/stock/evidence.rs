//! Why an expression's sign is evident: the squares and facts of which it is built, over a
//! positive denominator. It is read off the derivation that `Scope::evaluate` gives.

use std::sync::Arc;

use rug::{Integer, Rational};
use tiller_sos::{Derivation, Expr, Multiple, Relation, Rule, Scope, Sign};

/// That `term` compares with zero as `relation` says. It is linear in the named facts
/// and in the summands of `support`.
#[derive(Clone, PartialEq)]
pub struct SignedTerm {
    pub term: Expr,
    pub relation: Relation,
    pub facts: Vec<Arc<str>>,
    pub support: Vec<Factor>,
}

/// Something nonnegative. Only a signed term can hold a fraction.
#[derive(Clone, PartialEq)]
pub enum Factor {
    Known(SignedTerm),
    Square(Expr),
    NonzeroSquare(SignedTerm),
    /// A cofactor times an equation.
    Vanishing(Expr, SignedTerm),
    Sum(Vec<(Integer, Vec<Factor>)>),
}

impl Factor {
    pub fn is_positive(&self) -> bool {
        match self {
            Self::Known(signed) => signed.relation == Relation::Less,
            Self::NonzeroSquare(_) => true,
            Self::Square(_) | Self::Vanishing(..) => false,
            Self::Sum(terms) => terms.iter().any(|(_, factors)| all_positive(factors)),
        }
    }

    /// The factor itself, or the factors of its summands, down to those that are no sums.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Sum(terms) => terms.iter().flat_map(|t| &t.1).flat_map(Self::leaves).collect(),
            _ => vec![self],
        }
    }

    pub fn signed_term(&self) -> Option<&SignedTerm> {
        match self {
            Self::Known(p) | Self::NonzeroSquare(p) | Self::Vanishing(_, p) => Some(p),
            Self::Square(_) | Self::Sum(_) => None,
        }
    }
}

pub fn all_positive(factors: &[Factor]) -> bool {
    factors.iter().all(Factor::is_positive)
}

/// `weight * above / below`, in which the weight is nonnegative and `below` is positive.
#[derive(Clone)]
pub struct Evidence {
    pub weight: Rational,
    pub above: Vec<Factor>,
    pub below: Vec<Factor>,
}

/// `factors` without those that `other` has, counted with multiplicity.
fn lacking(factors: &[Factor], other: &[Factor]) -> Vec<Factor> {
    let mut rest = factors.to_vec();
    for factor in other {
        if let Some(i) = rest.iter().position(|own| own == factor) {
            rest.remove(i);
        }
    }
    rest
}

impl Evidence {
    fn number(weight: impl Into<Rational>) -> Self {
        Self { weight: weight.into(), above: Vec::new(), below: Vec::new() }
    }

    fn of(factor: Factor) -> Self {
        Self { above: vec![factor], ..Self::number(1) }
    }

    fn times(self, other: Self) -> Self {
        let (above, below) =
            ([self.above, other.above].concat(), [self.below, other.below].concat());
        Self {
            weight: self.weight * other.weight,
            above: lacking(&above, &below),
            below: lacking(&below, &above),
        }
    }

    fn inverse(self) -> Self {
        Self { weight: self.weight.recip(), above: self.below, below: self.above }
    }

    fn pow(self, exponent: u32) -> Self {
        std::iter::repeat_n(self, exponent as usize).product()
    }

    fn sum(mut terms: Vec<Self>) -> Self {
        terms.retain(|term| term.weight != 0);
        if terms.len() <= 1 {
            return terms.pop().unwrap_or(Self::number(0));
        }
        let (mut below, mut gcd, mut lcm) = (Vec::new(), Integer::new(), Integer::from(1));
        for term in &terms {
            below.extend(lacking(&term.below, &below));
            gcd.gcd_mut(term.weight.numer());
            lcm.lcm_mut(term.weight.denom());
        }
        let weight = Rational::from((gcd, lcm));
        let mut summands = Vec::new();
        for term in terms {
            let share = (term.weight / &weight).into_numer_denom().0;
            let factors = [term.above, lacking(&below, &term.below)].concat();
            match &factors[..] {
                [Factor::Sum(inner)] => {
                    summands.extend(inner.iter().map(|(n, f)| (n.clone() * &share, f.clone())));
                }
                _ => summands.push((share, factors)),
            }
        }
        Self { weight, above: vec![Factor::Sum(summands)], below }
    }
}

impl std::iter::Product for Evidence {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::number(1), Self::times)
    }
}

fn is_strict(sign: Sign) -> bool {
    sign.implies(Sign::NONZERO)
}

/// `sign`, with zero allowed unless `strict`.
fn weakened(sign: Sign, strict: bool) -> Sign {
    match sign {
        Sign::POSITIVE if !strict => Sign::NONNEGATIVE,
        Sign::NEGATIVE if !strict => Sign::NONPOSITIVE,
        _ => sign,
    }
}

fn has_fraction(expr: &Expr) -> bool {
    match expr {
        Expr::Number(n) => !n.is_integer(),
        Expr::Quotient(_) => true,
        _ => expr.children().iter().any(has_fraction),
    }
}

/// Cofactors, each with the equation that it multiplies.
type Multiples = Vec<(Expr, SignedTerm)>;

/// Turns the derivations of one scope into evidence.
pub struct Explainer<'a> {
    pub scope: &'a Scope<Derivation>,
    pub atoms: &'a [Expr],
}

impl Explainer<'_> {
    /// The size of `expr`, if it evidently has the sign `wanted`. That is not `ZERO` or `NONZERO`.
    pub fn explain(&self, expr: &Expr, wanted: Sign) -> Option<Evidence> {
        let value = self.scope.evaluate(expr).ok().filter(|value| value.sign.implies(wanted))?;
        self.size(&value.trace, wanted)
    }

    /// The size of an expression whose derived sign implies `wanted`, by no more than that needs.
    fn size(&self, derivation: &Derivation, wanted: Sign) -> Option<Evidence> {
        let strict = is_strict(wanted);
        let own = |part: &Derivation| self.size(part, weakened(part.sign, strict));
        if derivation.sign == Sign::ZERO {
            let unit = Expr::number(if wanted == Sign::NONPOSITIVE { -1 } else { 1 });
            return self.vanishing(derivation, &unit);
        }
        match &*derivation.rule {
            Rule::Leaf(Expr::Number(n)) => Some(Evidence::number(n.clone().abs())),
            Rule::Leaf(leaf) => Some(Evidence::of(Factor::Known(self.cited(leaf)?))),
            Rule::Sum(terms) => {
                // One strict summand is enough, and a number is the cheapest.
                let is_number = |i: usize| matches!(*terms[i].rule, Rule::Leaf(Expr::Number(_)));
                let candidates = (0..terms.len()).filter(|&i| strict && terms[i].sign == wanted);
                let chosen = candidates.min_by_key(|&i| !is_number(i));
                let each = |(i, term)| self.size(term, weakened(wanted, Some(i) == chosen));
                terms.iter().enumerate().map(each).collect::<Option<_>>().map(Evidence::sum)
            }
            Rule::Product(factors) => factors.iter().map(own).product(),
            Rule::Quotient([above, below]) => {
                Some(own(above)?.times(self.size(below, below.sign)?.inverse()))
            }
            Rule::Power(base, exponent) if exponent % 2 == 1 => Some(own(base)?.pow(*exponent)),
            Rule::Power(base, exponent) if strict => {
                Some(self.nonzero_square(base)?.pow(exponent / 2))
            }
            Rule::Power(base, exponent) => {
                let (base, scale) = self.cleared(&base.expr().pow(exponent / 2))?;
                Some(scale.pow(2).times(Evidence::of(Factor::Square(base))))
            }
            Rule::Multiple(Multiple { before, .. }) if before.sign.implies(wanted) => {
                self.size(before, wanted)
            }
            Rule::Multiple(multiple) => {
                let known = Factor::Known(self.matched(multiple, wanted)?);
                Some(self.scale(multiple)?.times(Evidence::of(known)))
            }
        }
    }

    /// The product of positive factors.
    fn positive<'d>(&self, factors: impl IntoIterator<Item = &'d Derivation>) -> Option<Evidence> {
        factors.into_iter().map(|factor| self.size(factor, Sign::POSITIVE)).product()
    }

    /// The square of an expression that is evidently not zero.
    fn nonzero_square(&self, base: &Derivation) -> Option<Evidence> {
        if base.sign != Sign::NONZERO {
            return Some(self.size(base, base.sign)?.pow(2));
        }
        match &*base.rule {
            Rule::Leaf(leaf) => Some(Evidence::of(Factor::NonzeroSquare(self.cited(leaf)?))),
            Rule::Sum(terms) => {
                // All but one term `t` vanish, so the sum `s` has `s^2 = t^2 + (s + t) * (s - t)`.
                let (zeros, rest): (Vec<_>, Vec<_>) =
                    terms.iter().partition(|t| t.sign == Sign::ZERO);
                let cofactor = Expr::sum([base.expr(), rest.first()?.expr()]);
                let each = zeros.into_iter().map(|zero| self.vanishing(zero, &cofactor));
                each.chain([self.nonzero_square(rest[0])]).collect::<Option<_>>().map(Evidence::sum)
            }
            Rule::Product(factors) => factors.iter().map(|f| self.nonzero_square(f)).product(),
            Rule::Quotient([above, below]) => {
                Some(self.nonzero_square(above)?.times(self.nonzero_square(below)?.inverse()))
            }
            Rule::Power(root, exponent) => Some(self.nonzero_square(root)?.pow(*exponent)),
            Rule::Multiple(multiple) => {
                let square = Factor::NonzeroSquare(self.matched(multiple, Sign::NONZERO)?);
                Some(self.scale(multiple)?.pow(2).times(Evidence::of(square)))
            }
        }
    }

    /// What the name of a fact says.
    fn cited(&self, leaf: &Expr) -> Option<SignedTerm> {
        let Expr::Fact(name) = leaf else { return None };
        let claim = &self.scope.fact(name)?.claim;
        let (term, relation) = (claim.difference(), claim.relation);
        Some(SignedTerm { term, relation, facts: vec![name.clone()], support: Vec::new() })
    }

    /// The size of a multiple over that of its fact.
    fn scale(&self, Multiple { ratio, above, below, .. }: &Multiple) -> Option<Evidence> {
        let quotient = self.positive(above)?.times(self.positive(below)?.inverse());
        Some(Evidence::number(ratio.clone().abs()).times(quotient))
    }

    /// The fact of a multiple, as strong as it must be to give that the sign `wanted`.
    fn matched(&self, multiple: &Multiple, wanted: Sign) -> Option<SignedTerm> {
        let mut signed = self.cited(&Expr::Fact(multiple.fact.clone()))?;
        if multiple.sign.implies(wanted) {
            return Some(signed);
        }
        // Two signs meet, as `x ≠ 0` does with `0 ≤ x`, and `x^2 ≠ 0` with the sign of a square.
        let mut rest = &multiple.before;
        while let Rule::Multiple(earlier) = &*rest.rule {
            signed.facts.push(earlier.fact.clone());
            rest = &earlier.before;
        }
        match &*rest.rule {
            Rule::Leaf(Expr::Fact(name)) => signed.facts.push(name.clone()),
            _ if matches!(rest.sign, Sign::UNKNOWN | Sign::NONZERO) => {}
            _ => signed.support = self.size(rest, rest.sign)?.above,
        }
        if Sign::of(&multiple.ratio).flipped() == wanted {
            signed.term = signed.term.negated();
        }
        signed.relation = if is_strict(wanted) { Relation::Less } else { Relation::Equal };
        Some(signed)
    }

    /// `cofactor` times an expression that is evidently zero.
    fn vanishing(&self, zero: &Derivation, cofactor: &Expr) -> Option<Evidence> {
        let terms = self.multiples(zero, cofactor)?.into_iter().map(|(cofactor, equation)| {
            let (cofactor, scale) = self.cleared(&cofactor)?;
            Some(scale.times(Evidence::of(Factor::Vanishing(cofactor, equation))))
        });
        terms.collect::<Option<_>>().map(Evidence::sum)
    }

    /// The same product, as a sum of multiples of equations.
    fn multiples(&self, zero: &Derivation, cofactor: &Expr) -> Option<Multiples> {
        let times = |zero: &Derivation, rest: Expr| self.multiples(zero, &rest.times(cofactor));
        let product = |factors: &[Derivation]| Expr::product(factors.iter().map(Derivation::expr));
        match &*zero.rule {
            Rule::Leaf(Expr::Number(_)) => Some(Vec::new()),
            Rule::Leaf(leaf) => Some(vec![(cofactor.clone(), self.cited(leaf)?)]),
            Rule::Sum(terms) => {
                let each = terms.iter().map(|term| self.multiples(term, cofactor));
                each.collect::<Option<Vec<_>>>().map(|each| each.concat())
            }
            Rule::Product(factors) => {
                let i = factors.iter().rposition(|factor| factor.sign == Sign::ZERO)?;
                times(&factors[i], product(&factors[..i]).times(&product(&factors[i + 1..])))
            }
            Rule::Quotient([_, below]) if below.sign == Sign::ZERO => Some(Vec::new()),
            Rule::Quotient([above, below]) => times(above, Expr::number(1).over(&below.expr())),
            Rule::Power(base, exponent) => times(base, base.expr().pow(exponent - 1)),
            Rule::Multiple(multiple @ Multiple { ratio, above, below, .. }) => {
                let scale = product(above).over(&product(below)).scaled(ratio);
                Some(vec![(scale.times(cofactor), self.matched(multiple, Sign::ZERO)?)])
            }
        }
    }

    /// `expr` as a polynomial with integer coefficients and no fact's name, times a positive scale.
    fn cleared(&self, expr: &Expr) -> Option<(Expr, Evidence)> {
        let plain = self.scope.spelled(expr);
        if !has_fraction(&plain) {
            return Some((plain, Evidence::number(1)));
        }
        let value = self.scope.evaluate(expr).ok()?;
        let content = value.numerator.content();
        let above = Expr::of_poly(&value.numerator.scaled(&content.clone().recip()), self.atoms);
        let below = self.positive(value.denominator.iter().map(|factor| &factor.trace))?;
        Some((above, Evidence::number(content).times(below.inverse())))
    }
}

#[cfg(test)]
mod tests {
    use tiller_sos::{Claim, Pending};

    use super::*;

    fn product(factors: &[Factor]) -> Expr {
        let value = |factor: &Factor| match factor {
            Factor::Known(signed) => signed.term.clone(),
            Factor::Square(base) => base.pow(2),
            Factor::NonzeroSquare(signed) => signed.term.pow(2),
            Factor::Vanishing(cofactor, equation) => cofactor.times(&equation.term),
            Factor::Sum(terms) => {
                Expr::sum(terms.iter().map(|(n, factors)| product(factors).scaled(&n.into())))
            }
        };
        Expr::product(factors.iter().map(value))
    }

    fn joined(left: &[Expr], right: &[Expr]) -> Vec<Expr> {
        let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
        let each =
            pairs.flat_map(|(a, b)| [a.minus(b), a.minus(&b.negated()), a.times(b), a.over(b)]);
        each.chain(left.iter().flat_map(|a| [a.pow(2), a.pow(3)])).collect()
    }

    /// Every expression of two operations, under facts of every kind.
    #[test]
    fn each_evident_sign_has_evidence_that_adds_up() {
        let atoms: Vec<_> = ["p", "n", "w", "u", "z", "r"]
            .into_iter()
            .enumerate()
            .map(|(v, text)| Expr::Atom(v, text.into()))
            .collect();
        let [p, n, w, u, z, r] = &atoms[..] else { unreachable!() };
        let facts = [
            (p.clone(), Relation::Less),
            (n.negated(), Relation::AtMost),
            (n.clone(), Relation::Unequal),
            (w.over(p), Relation::AtMost),
            (u.clone(), Relation::Unequal),
            (z.minus(u).over(n), Relation::Equal),
            (r.pow(2), Relation::Unequal),
        ];
        let fact = |(i, (term, relation)): (usize, (Expr, Relation))| Pending {
            name: format!("h{i}").into(),
            claim: Claim::about(term, relation),
            requires: None,
            is_defining: false,
        };
        let scope = Scope::new(facts.into_iter().enumerate().map(fact).collect());
        let explainer = Explainer { scope: &scope, atoms: &atoms };
        let names = ["h3", "h4", "h5"].map(|name| Expr::Fact(name.into()));
        let leaves = [&atoms[..], &names, &[Expr::number((-1, 2))]].concat();
        let mut explained = 0;
        for expr in joined(&joined(&leaves, &leaves), &leaves) {
            for wanted in [Sign::POSITIVE, Sign::NONNEGATIVE, Sign::NEGATIVE, Sign::NONPOSITIVE] {
                let evidence = explainer.explain(&expr, wanted);
                assert_eq!(evidence.is_some(), scope.sign(&expr).implies(wanted), "{expr}");
                let Some(Evidence { weight, above, below }) = evidence else { continue };
                assert!(all_positive(&below) && weight >= 0, "{expr}");
                assert!(!is_strict(wanted) || all_positive(&above) && weight > 0, "{expr}");
                let turn = if wanted.implies(Sign::NONPOSITIVE) { -weight } else { weight };
                let rest = expr.times(&product(&below)).minus(&product(&above).scaled(&turn));
                assert!(scope.evaluate(&rest).unwrap().numerator.is_zero(), "{expr}: {rest}");
                explained += 1;
            }
        }
        assert!(explained > 5000, "only {explained} signs were evident");
    }
}
