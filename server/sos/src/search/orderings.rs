//! Difference substitution: cases on the order of the variables.

use super::context::Context;
use super::route::{Reach, Route, Routes, Subgoal};
use crate::algebra::monomial::members;
use crate::certificate::expr::Expr;
use crate::certificate::scope::Known;
use crate::certificate::value::Value;
use crate::certificate::{Claim, Relation, Step};

/// Cases on which variable is the least, and on their whole order. In each, the differences
/// become the variables.
pub fn by_orderings<'a>(context: &Context<'a>, claim: &Claim, goal: &Value) -> Routes<'a> {
    let facts = context.selections(goal.numerator.variables()).swap_remove(0);
    let variables = facts
        .iter()
        .fold(goal.numerator.variables(), |set, fact| set | fact.value.numerator.variables());
    let variables: Vec<_> = members(variables & !context.grading().roots).collect();
    let atoms: Vec<_> = variables.iter().map(|&v| context.statement.atoms[v].clone()).collect();
    let is_compared = |fact: &&Known| {
        let poly = &fact.value.numerator;
        poly.degree() == 1 && poly.size() == 2 && poly.variables().count_ones() == 2
    };
    if !(2..=5).contains(&atoms.len())
        || facts.iter().filter(|fact| is_compared(fact)).count() + 1 >= atoms.len()
    {
        return Vec::new();
    }
    let route = |places: usize| {
        let (atoms, claim) = (atoms.clone(), claim.clone());
        Route::later(move |context, _| Some(ordering(context, &claim, atoms, 1, places)))
    };
    match atoms.len() {
        2 => vec![(30.0, route(1))],
        3 => vec![(30.0, route(1)), (60.0, route(2))],
        4 => vec![(60.0, route(1)), (300.0, route(3))],
        _ => vec![(200.0, route(1))],
    }
}

/// Finds the least of `atoms` by cases, given that the first is the least of those before `next`,
/// and then the least of the others, for so many `places`.
fn ordering<'a>(
    context: &Context<'a>,
    claim: &Claim,
    atoms: Vec<Expr>,
    next: usize,
    places: usize,
) -> Route<'a> {
    if places == 0 {
        return Route::all(
            [Subgoal::new(context.clone(), claim.clone()).within(Reach::Cases)],
            |[step]| step,
        );
    }
    if next == atoms.len() {
        return ordering(context, claim, atoms[1..].to_vec(), 1, places - 1);
    }
    let condition =
        Claim { lhs: atoms[0].clone(), relation: Relation::AtMost, rhs: atoms[next].clone() };
    let mut swapped = atoms.clone();
    swapped.swap(0, next);
    let cases =
        [(condition.clone(), atoms), (condition.negation(), swapped)].map(|(condition, atoms)| {
            let claim = claim.clone();
            let route = Route::later(move |context, _| {
                Some(ordering(context, &claim, atoms, next + 1, places))
            });
            Subgoal::along(context.splitting(&condition), route)
        });
    let name = context.fresh_name();
    Route::all(cases, move |[then, otherwise]| Step::cases(&name, &condition, then, otherwise))
}
