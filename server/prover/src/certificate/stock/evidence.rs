//! Why an expression's sign is evident: the squares and facts of which it is built, over a
//! positive denominator. This retraces `Scope::evaluate`, which keeps only the verdict.

use std::sync::Arc;

use rug::{Integer, Rational};
use tiller_sos::{Expr, Relation, Scope, Sign};

/// How deep an explanation may go. Facts can cite one another through their denominators.
const DEPTH: usize = 256;

/// That `term` compares with zero as `relation` says. It is linear in the named facts
/// and in the summands of `support`.
#[derive(Clone, PartialEq)]
pub struct Premise {
    pub term: Expr,
    pub relation: Relation,
    pub facts: Vec<Arc<str>>,
    pub support: Vec<Factor>,
}

/// Something nonnegative. Only a premise can hold a fraction.
#[derive(Clone, PartialEq)]
pub enum Factor {
    Known(Premise),
    Square(Expr),
    NonzeroSquare(Premise),
    /// A cofactor times an equation.
    Vanishing(Expr, Premise),
    Sum(Vec<(Integer, Vec<Factor>)>),
}

impl Factor {
    pub fn is_positive(&self) -> bool {
        match self {
            Self::Known(premise) => premise.relation == Relation::Less,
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

    pub fn premise(&self) -> Option<&Premise> {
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
        (0..exponent).fold(Self::number(1), |power, _| power.times(self.clone()))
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

#[derive(Clone, Copy)]
pub struct Explainer<'a> {
    pub scope: &'a Scope,
    pub atoms: &'a [Expr],
    /// What the name of a known fact stands for, and the fact's relation.
    pub fact: &'a dyn Fn(&str) -> Option<(Expr, Relation)>,
    pub depth: usize,
}

impl Explainer<'_> {
    /// The size of `expr`, which evidently has the sign `wanted`. That is not `ZERO` or `NONZERO`.
    pub fn explain(&self, expr: &Expr, wanted: Sign) -> Option<Evidence> {
        let inner = self.deeper()?;
        if !is_strict(wanted) && self.scope.sign(expr) == Sign::ZERO {
            let upright = if wanted == Sign::NONNEGATIVE { expr.clone() } else { expr.negated() };
            let terms = inner.multiples(&upright)?.into_iter().map(|(cofactor, equation)| {
                let (cofactor, scale) = inner.cleared(&cofactor)?;
                Some(scale.times(Evidence::of(Factor::Vanishing(cofactor, equation))))
            });
            return terms.collect::<Option<_>>().map(Evidence::sum);
        }
        inner.by_parts(expr, wanted).or_else(|| inner.by_facts(expr, wanted))
    }

    fn deeper(&self) -> Option<Self> {
        (self.depth < DEPTH).then_some(Self { depth: self.depth + 1, ..*self })
    }

    fn by_parts(&self, expr: &Expr, wanted: Sign) -> Option<Evidence> {
        let strict = is_strict(wanted);
        let signs = || expr.children().iter().map(|part| self.scope.sign(part)).collect::<Vec<_>>();
        match expr {
            Expr::Number(n) => {
                Sign::of(n).implies(wanted).then(|| Evidence::number(n.clone().abs()))
            }
            Expr::Atom(..) | Expr::Fact(_) | Expr::Hole(_) => None,
            Expr::Power(base, exponent) if exponent % 2 == 0 && wanted == Sign::NONNEGATIVE => {
                let (base, scale) = self.cleared(&base.pow(exponent / 2))?;
                Some(scale.pow(2).times(Evidence::of(Factor::Square(base))))
            }
            Expr::Power(base, exponent) => match self.scope.sign(base) {
                sign if !sign.power(*exponent).implies(wanted) => None,
                Sign::NONZERO => Some(self.nonzero_square(base)?.pow(exponent / 2)),
                sign => Some(self.explain(base, weakened(sign, strict))?.pow(*exponent)),
            },
            Expr::Quotient(parts) => {
                let signs = signs();
                if !is_strict(signs[1]) || !signs[0].times(signs[1]).implies(wanted) {
                    return None;
                }
                let above = self.explain(&parts[0], weakened(signs[0], strict))?;
                Some(above.times(self.explain(&parts[1], signs[1])?.inverse()))
            }
            Expr::Product(factors) => {
                let signs = signs();
                if !signs.iter().copied().reduce(Sign::times)?.implies(wanted) {
                    return self.by_parts(&regrouped(expr)?, wanted);
                }
                factors.iter().zip(signs).try_fold(
                    Evidence::number(1),
                    |product, (factor, sign)| {
                        Some(product.times(self.explain(factor, weakened(sign, strict))?))
                    },
                )
            }
            Expr::Sum(terms) => {
                let signs = signs();
                if !signs.iter().copied().reduce(Sign::plus)?.implies(wanted) {
                    return self.by_parts(&regrouped(expr)?, wanted);
                }
                // One strict summand is enough, and a number is the cheapest.
                let candidates = (0..terms.len()).filter(|&i| strict && signs[i] == wanted);
                let chosen = candidates.min_by_key(|&i| !matches!(terms[i], Expr::Number(_)));
                let each = |(i, term)| self.explain(term, weakened(wanted, Some(i) == chosen));
                terms.iter().enumerate().map(each).collect::<Option<_>>().map(Evidence::sum)
            }
        }
    }

    /// The square of `base`, which is evidently not zero.
    fn nonzero_square(&self, base: &Expr) -> Option<Evidence> {
        let square = |part: &Expr| self.explain(&part.pow(2), Sign::POSITIVE);
        let by_parts = base.children().iter().all(|part| is_strict(self.scope.sign(part)));
        match base {
            Expr::Product(_) | Expr::Quotient(_) | Expr::Power(..) if by_parts => match base {
                Expr::Power(root, exponent) => Some(square(root)?.pow(*exponent)),
                _ => self.explain(&base.map(|part| part.pow(2)), Sign::POSITIVE),
            },
            _ => {
                let (_, scale, premise) = self.multiple_of_fact(base, Sign::NONZERO)?;
                Some(scale.pow(2).times(Evidence::of(Factor::NonzeroSquare(premise))))
            }
        }
    }

    fn by_facts(&self, expr: &Expr, wanted: Sign) -> Option<Evidence> {
        let (_, scale, premise) = self.multiple_of_fact(expr, wanted)?;
        Some(scale.times(Evidence::of(Factor::Known(premise))))
    }

    /// `expr` as `±scale * premise`, with that sign, where the premise gives it the sign `wanted`.
    fn multiple_of_fact(&self, expr: &Expr, wanted: Sign) -> Option<(Sign, Evidence, Premise)> {
        let value = self.scope.evaluate(expr).ok()?;
        let mut matches: Vec<_> = (self.scope.known.iter())
            .filter_map(|fact| {
                // A fact such as `x < x` is a multiple of nothing, but can be cited.
                let is_cited = matches!(expr, Expr::Fact(name) if *name == fact.name);
                let ratio = value.numerator.ratio(&fact.value.numerator);
                Some((fact, ratio.or(is_cited.then(|| 1.into()))?, is_cited))
            })
            .collect();
        let suffices = |sign: Sign, ratio| sign.times(Sign::of(ratio)).implies(wanted);
        let rank = |i: usize| (!suffices(matches[i].0.value.sign, &matches[i].1), !matches[i].2);
        let best = (0..matches.len()).min_by_key(|&i| rank(i))?;
        let (fact, ratio, _) = matches.swap_remove(best);
        let (term, relation) = (self.fact)(&fact.name)?;
        let (own, theirs) = (value.denominator_proof(), fact.value.denominator_proof());
        let mut scale = Evidence::number(ratio.clone().abs());
        if own != theirs {
            scale = scale.times(self.explain(&theirs.over(&own), Sign::POSITIVE)?);
        }
        let mut premise =
            Premise { term, relation, facts: vec![fact.name.clone()], support: Vec::new() };
        if relation.sign().times(Sign::of(&ratio)).implies(wanted) {
            return Some((Sign::of(&ratio), scale, premise));
        }
        // Two signs meet, as `x ≠ 0` does with `0 ≤ x`, and `x^2 ≠ 0` with the sign of a square.
        let weak = [Sign::NONNEGATIVE, Sign::NONPOSITIVE].map(|sign| self.by_parts(expr, sign));
        premise.support = weak.into_iter().flatten().next().map_or(Vec::new(), |weak| weak.above);
        premise.facts.extend(matches.iter().map(|(fact, ..)| fact.name.clone()));
        let turn = if wanted == Sign::NEGATIVE { Sign::NEGATIVE } else { Sign::POSITIVE };
        if Sign::of(&ratio) != turn {
            premise.term = premise.term.negated();
        }
        premise.relation = if is_strict(wanted) { Relation::Less } else { Relation::Equal };
        value.sign.implies(wanted).then_some((turn, scale, premise))
    }

    /// An evidently zero `expr` as a sum of cofactors times equations.
    fn multiples(&self, expr: &Expr) -> Option<Vec<(Expr, Premise)>> {
        let inner = self.deeper()?;
        let is_zero = |part: &Expr| self.scope.sign(part) == Sign::ZERO;
        let times = |part: &Expr, rest: Expr| {
            let multiples = inner.multiples(part)?.into_iter();
            Some(multiples.map(|(cofactor, equation)| (cofactor.times(&rest), equation)).collect())
        };
        let by_parts = match expr {
            Expr::Number(_) => Some(Vec::new()),
            Expr::Quotient(parts) if is_zero(&parts[1]) => Some(Vec::new()),
            Expr::Quotient(parts) if is_zero(&parts[0]) => {
                times(&parts[0], Expr::number(1).over(&parts[1]))
            }
            Expr::Power(base, exponent) if is_zero(base) => times(base, base.pow(exponent - 1)),
            Expr::Sum(terms) if terms.iter().all(is_zero) => {
                let each = terms.iter().map(|term| inner.multiples(term));
                each.collect::<Option<Vec<_>>>().map(|each| each.concat())
            }
            Expr::Product(factors) => factors.iter().rposition(is_zero).and_then(|i| {
                times(&factors[i], Expr::product([&factors[..i], &factors[i + 1..]].concat()))
            }),
            _ => None,
        };
        let by_fact = || {
            let (sign, _, premise) = self.multiple_of_fact(expr, Sign::ZERO)?;
            let (own, theirs) = (self.scope.evaluate(expr), self.scope.evaluate(&premise.term));
            let (own, theirs) = (own.ok()?, theirs.ok()?);
            let unit = Rational::from(if sign == Sign::POSITIVE { 1 } else { -1 });
            let ratio = own.numerator.ratio(&theirs.numerator).unwrap_or(unit);
            let (own, theirs) = (own.denominator_proof(), theirs.denominator_proof());
            let scale = if own == theirs { Expr::number(1) } else { theirs.over(&own) };
            Some(vec![(scale.scaled(&ratio), premise)])
        };
        by_parts.or_else(by_fact).or_else(|| inner.multiples(&regrouped(expr)?))
    }

    /// `expr` as a polynomial with integer coefficients and no fact's name, times a positive scale.
    fn cleared(&self, expr: &Expr) -> Option<(Expr, Evidence)> {
        let plain = self.spelled(expr);
        if !has_fraction(&plain) {
            return Some((plain, Evidence::number(1)));
        }
        let value = self.scope.evaluate(expr).ok()?;
        let content = value.numerator.content();
        let above = Expr::of_poly(&value.numerator.scaled(&content.clone().recip()), self.atoms);
        let below = self.explain(&value.denominator_proof(), Sign::POSITIVE)?;
        Some((above, Evidence::number(content).times(below.inverse())))
    }

    /// `expr` with facts and holes written out.
    pub fn spelled(&self, expr: &Expr) -> Expr {
        match expr {
            Expr::Fact(name) => (self.fact)(name).map_or_else(|| expr.clone(), |(term, _)| term),
            Expr::Hole(inner) => self.spelled(inner),
            _ => expr.map(|part| self.spelled(part)),
        }
    }
}

/// A sum or a product with all but its last part in brackets, since a fact may give those a sign.
fn regrouped(expr: &Expr) -> Option<Expr> {
    let (last, first) = expr.children().split_last().filter(|(_, first)| first.len() > 1)?;
    match expr {
        Expr::Sum(_) => Some(Expr::Sum([Expr::Sum(first.into()), last.clone()].into())),
        _ => Some(Expr::Product([Expr::Product(first.into()), last.clone()].into())),
    }
}
