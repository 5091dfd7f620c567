//! Division by a multiplier, with a case for where it vanishes.

use super::context::Context;
use super::route::{Reach, Route, Subgoal};
use super::writing;
use crate::certificate::expr::Expr;
use crate::certificate::sign::Sign;
use crate::certificate::{Claim, Relation, Step};

/// The route that ends in `sum`, whose divisor has `multiplier` as a factor.
pub fn dividing<'a>(
    context: &Context<'a>,
    claim: &Claim,
    multiplier: &Expr,
    sum: Expr,
) -> Route<'a> {
    let is_absurd = claim.relation == Relation::Less && claim.difference().is(0);
    let step = if is_absurd { Step::Absurd(sum) } else { Step::Sum(sum) };
    let (name, vanishes) =
        (context.fresh_name(), Claim::about(multiplier.clone(), Relation::Equal));
    // The multiplier's terms may cancel, where the facts leave it no room.
    let value = context.scope.evaluate(multiplier).ok();
    let cancels = value.as_ref().is_some_and(|value| value.numerator.is_zero());
    if value.is_some_and(|value| value.sign == Sign::POSITIVE) {
        return Route::Done(if cancels { Step::Absurd(multiplier.clone()) } else { step });
    }
    let step = if cancels { Step::Absurd(Expr::Fact(name.clone())) } else { step };
    // The multiplier is a sum of powers, so where it vanishes their bases do.
    let mut there = context.assuming(&vanishes);
    let mut zeros = Vec::new();
    let bases =
        multiplier.summands().iter().flat_map(|term| writing::split(term).1.factors().to_vec());
    for base in
        bases.map(|power| if let Expr::Power(base, _) = power { (*base).clone() } else { power })
    {
        let (own, claim) = (there.fresh_name(), Claim::about(base, Relation::Equal));
        let otherwise =
            Step::Absurd(Expr::sum([multiplier.clone(), Expr::Fact(name.clone()).negated()]));
        let proof = Step::cases(&own, &claim, Step::Sum(Expr::Fact(own.clone())), otherwise);
        if !there.scope.is_evident(&claim)
            && proof.proves(&there.scope, std::slice::from_ref(&claim))
        {
            there = there.assuming(&claim);
            zeros.push((own, claim, proof));
        }
    }
    Route::all([Subgoal::new(there, claim.clone()).within(Reach::Direct)], move |[rest]| {
        let there = zeros
            .iter()
            .rfold(rest, |rest, (name, claim, proof)| Step::have(name, claim, proof.clone(), rest));
        Step::cases(&name, &vanishes, there, step.clone())
    })
}
