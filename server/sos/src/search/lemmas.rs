//! Small lemmas that make a goal's divisors and the facts about its roots usable.

use std::sync::Arc;

use super::context::Context;
use crate::certificate::expr::Expr;
use crate::certificate::scope::Scope;
use crate::certificate::sign::Sign;
use crate::certificate::{Claim, Relation, Step};

/// Claims of which one would do as a lemma.
pub struct Wish {
    pub claims: Vec<Claim>,
    /// It is about a divisor of the goal itself.
    pub is_needed: bool,
}

pub struct Lemma {
    name: Arc<str>,
    claim: Claim,
    proof: Step,
    /// The scope without it, unless the goal cannot be read there.
    without: Option<Scope>,
}

impl Lemma {
    pub fn new(context: &Context, claim: &Claim, proof: Step, is_needed: bool) -> Self {
        let without = (!is_needed).then(|| context.scope.clone());
        Self { name: context.fresh_name(), claim: claim.clone(), proof, without }
    }

    /// The lemma and then `rest`, or `rest` alone if that proves the goal.
    pub fn before(&self, rest: Step, goal: &Claim) -> Step {
        if self.without.as_ref().is_some_and(|scope| rest.proves(scope, std::slice::from_ref(goal)))
        {
            return rest;
        }
        Step::have(&self.name, &self.claim, self.proof.clone(), rest)
    }
}

/// The factors of the divisors in an expression, inner ones first.
fn divisors(expr: &Expr, found: &mut Vec<Expr>) {
    fn factors(divisor: &Expr, found: &mut Vec<Expr>) {
        match divisor {
            Expr::Product(_) | Expr::Power(..) => {
                divisor.children().iter().for_each(|part| factors(part, found))
            }
            _ if !found.contains(divisor) => found.push(divisor.clone()),
            _ => {}
        }
    }
    expr.children().iter().for_each(|child| divisors(child, found));
    if let Expr::Quotient(parts) = expr {
        factors(&parts[1], found);
    }
}

/// The signs that a divisor may be shown to have, the most useful first.
pub fn signs(divisor: &Expr) -> [Claim; 3] {
    let about = |relation| Claim::about(divisor.clone(), relation);
    [about(Relation::Less), about(Relation::AtMost).negation(), about(Relation::Unequal)]
}

fn wishes(context: &Context, goal: &Claim) -> Vec<Wish> {
    let scope = &context.scope;
    let mut wishes = Vec::new();
    let mut found = Vec::new();
    divisors(&goal.difference(), &mut found);
    let in_goal = found.len();
    for fact in context.relevant_pending(goal) {
        divisors(&fact.claim.difference(), &mut found);
        // Of a root's conditions, only that its argument is nonnegative.
        let gives_square = matches!(fact.claim.lhs, Expr::Power(_, 2));
        wishes.extend(
            fact.requires
                .iter()
                .filter(|_| gives_square)
                .map(|claim| Wish { claims: vec![claim.clone()], is_needed: false }),
        );
    }
    for (i, divisor) in found.iter().enumerate() {
        let mut claims = signs(divisor).to_vec();
        match scope.sign(divisor) {
            Sign::POSITIVE | Sign::NEGATIVE | Sign::ZERO => continue,
            Sign::NONZERO => claims.truncate(2),
            Sign::NONNEGATIVE | Sign::NONPOSITIVE => claims = claims.split_off(2),
            _ => {}
        }
        wishes.push(Wish { claims, is_needed: i < in_goal });
    }
    wishes
}

/// The first wish that can be stated, among those whose first claim has not been tried.
pub fn next_wish(context: &Context, goal: &Claim, tried: &[Claim]) -> Option<Wish> {
    wishes(context, goal).into_iter().find(|Wish { claims, .. }| {
        !tried.contains(&claims[0]) && context.scope.evaluate(&claims[0].difference()).is_ok()
    })
}
