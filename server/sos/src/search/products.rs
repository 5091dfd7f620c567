//! Compares two products factor by factor, where the factors are in unrelated variables.

use rug::Rational;

use super::context::Context;
use super::route::{Route, Subgoal};
use super::writing::split;
use crate::certificate::expr::Expr;
use crate::certificate::sign::Sign;
use crate::certificate::{Claim, Relation, Step};
use crate::refute::estimate::Estimate;

/// The operations spent on finding the least ratio of two factors.
const MINIMIZING: f64 = 1e6;

/// The product of the factors that have atoms in `set`, and that of the others.
fn parted(expr: &Expr, set: u64) -> Option<[Expr; 2]> {
    match expr {
        _ if expr.atoms() & set == 0 => Some([Expr::number(1), expr.clone()]),
        _ if expr.atoms() & !set == 0 => Some([expr.clone(), Expr::number(1)]),
        Expr::Product(factors) => {
            let parts: Vec<_> =
                factors.iter().map(|factor| parted(factor, set)).collect::<Option<_>>()?;
            Some([0, 1].map(|i| Expr::product(parts.iter().map(|part| part[i].clone()))))
        }
        Expr::Quotient(parts) => {
            let (above, below) = (parted(&parts[0], set)?, parted(&parts[1], set)?);
            Some([0, 1].map(|i| above[i].over(&below[i])))
        }
        _ => None,
    }
}

/// The atoms of the first factor, with all that factors and facts tie to them.
fn first_group(context: &Context, claim: &Claim) -> Option<u64> {
    fn factors(expr: &Expr, sets: &mut Vec<u64>) {
        match expr {
            Expr::Product(_) | Expr::Quotient(_) => {
                expr.children().iter().for_each(|part| factors(part, sets))
            }
            _ => sets.extend(Some(expr.atoms()).filter(|atoms| *atoms != 0)),
        }
    }
    let mut sets = Vec::new();
    [&claim.rhs, &claim.lhs].into_iter().for_each(|side| factors(side, &mut sets));
    let first = *sets.first()?;
    sets.extend(context.scope.known.iter().map(|fact| fact.value.numerator.variables()));
    let grown =
        |set: u64| sets.iter().filter(|own| *own & set != 0).fold(set, |set, own| set | own);
    let group =
        std::iter::successors(Some(first), |&set| Some(grown(set)).filter(|next| *next != set))
            .last()?;
    (claim.difference().atoms() & !group != 0).then_some(group)
}

/// The fraction with the least denominator that is as near as a numerical minimum is.
fn simplest(value: f64) -> Option<Rational> {
    let is_near = |below: &u32| {
        ((value * f64::from(*below)).round() / f64::from(*below) / value - 1.0).abs() < 1e-6
    };
    let below = (1..100_000).find(is_near).filter(|_| value > 0.0)?;
    Some(Rational::from_f64((value * f64::from(below)).round())? / below)
}

/// From `c * f ≤ F` and `g / c ≤ G` to `f * g ≤ F * G`, for `f` and `g` evidently nonnegative.
pub fn by_factors<'a>(claim: Claim) -> Route<'a> {
    Route::later(move |context, means| {
        let group = first_group(context, &claim).filter(|_| claim.relation == Relation::AtMost)?;
        let ([f, g], [big_f, big_g]) = (parted(&claim.lhs, group)?, parted(&claim.rhs, group)?);
        let (number, f) = split(&f);
        let own: Vec<_> = context
            .assumed
            .iter()
            .filter(|claim| claim.difference().atoms() & !group == 0)
            .cloned()
            .collect();
        let nonzero = [&own[..], &[Claim::about(f.clone(), Relation::Less)]].concat();
        let ratio = Claim::about(big_f.over(&f), Relation::AtMost);
        let estimate = Estimate::new(context.statement, &nonzero, &ratio, MINIMIZING);
        let least = simplest(estimate.least(means.budget)?)?;
        let (f, g) = (f.scaled(&least), g.scaled(&(number / least)));

        let at_most = |lhs: &Expr, rhs: &Expr| Claim {
            lhs: lhs.clone(),
            relation: Relation::AtMost,
            rhs: rhs.clone(),
        };
        let (first, second) = (at_most(&f, &big_f), at_most(&g, &big_g));
        let after = context.assuming(&first);
        let names = [context.fresh_name(), after.fresh_name()];
        let [p, q] = names.clone().map(Expr::Fact);
        let sum = Expr::sum([p.times(&q), p.times(&g), f.times(&q)]);
        after.assuming(&second).scope.sign(&sum).implies(Sign::NONNEGATIVE).then_some(())?;
        let subgoals = [
            Subgoal::new(context.clone(), first.clone()).guessed(),
            Subgoal::new(after, second.clone()).guessed(),
        ];
        Some(Route::all(subgoals, move |[one, other]| {
            Step::have(
                &names[0],
                &first,
                one,
                Step::have(&names[1], &second, other, Step::Sum(sum.clone())),
            )
        }))
    })
}
