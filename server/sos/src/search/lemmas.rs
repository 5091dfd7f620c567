//! Small lemmas that make a goal's divisors and the facts about its roots usable.

use std::sync::Arc;

use super::Means;
use super::context::Context;
use super::portfolio::LEAST_EFFORT;
use super::task::{Reach, Task};
use crate::certificate::expr::Expr;
use crate::certificate::scope::Scope;
use crate::certificate::sign::Sign;
use crate::certificate::{Claim, Relation, Step};

/// What a lemma that the goal may not need can cost, relative to the least effort.
const EFFORTS: [f64; 3] = [1.0, 6.0, 40.0];

pub struct Lemma {
    name: Arc<str>,
    claim: Claim,
    proof: Step,
    /// The scope without it, unless the goal cannot be read there.
    without: Option<Scope>,
}

impl Lemma {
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

/// Each wish is a list of claims, of which one would do.
fn wishes(context: &Context, goal: &Claim) -> Vec<(Vec<Claim>, bool)> {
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
            fact.requires.iter().filter(|_| gives_square).map(|claim| (vec![claim.clone()], false)),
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
        wishes.push((claims, i < in_goal));
    }
    wishes
}

/// Proves what wishes it can with little effort, and assumes them.
pub fn settle(context: &mut Context, goal: &Claim, means: Means) -> Vec<Lemma> {
    let (mut lemmas, mut tried) = (Vec::new(), Vec::new());
    loop {
        let is_open = |(claims, _): &(Vec<Claim>, bool)| {
            !tried.contains(&claims[0]) && context.scope.evaluate(&claims[0].difference()).is_ok()
        };
        let Some((claims, in_goal)) =
            wishes(context, goal).into_iter().find(is_open).filter(|_| !means.budget.is_spent())
        else {
            return lemmas;
        };
        let task = |claim: &Claim| {
            Task::new(context.clone(), claim.clone()).within(Reach::Direct).guessed()
        };
        let proved = claims.iter().map(task).find_map(|mut task| {
            let proof =
                EFFORTS.iter().find_map(|effort| task.advance(effort * LEAST_EFFORT, means))?;
            Some((task.claim, proof))
        });
        tried.push(claims[0].clone());
        if let Some((claim, proof)) = proved {
            let without = (!in_goal).then(|| context.scope.clone());
            lemmas.push(Lemma { name: context.fresh_name(), claim: claim.clone(), proof, without });
            *context = context.assuming(&claim);
        }
    }
}
