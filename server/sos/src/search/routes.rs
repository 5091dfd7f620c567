//! The ways in which a claim may be proved.

use std::sync::Arc;

use super::context::Context;
use super::frame::Frame;
use super::route::{DOUBTING, Reach, Route, Routes, Subgoal};
use super::{lemmas, orderings, products, writing};
use crate::certificate::expr::Expr;
use crate::certificate::scope::Undefined;
use crate::certificate::sign::Sign;
use crate::certificate::value::Value;
use crate::certificate::{Claim, Relation, Step};
use crate::refute::estimate::Estimate;

/// The most cases and lemmas on one branch.
const DEEPEST: usize = 24;

fn program<'a>(frame: Frame, goal: &Arc<Value>) -> Route<'a> {
    let goal = Arc::clone(goal);
    Route::later(move |_, means| {
        let frame = frame.without_common_factor();
        let portfolio = means.portfolios.of(&frame.system, means.budget);
        Some(Route::Program(Box::new(frame), goal, portfolio))
    })
}

fn cases<'a>(context: &Context<'a>, condition: Claim, claim: &Claim, reach: Reach) -> Route<'a> {
    let case =
        |condition: &Claim| Subgoal::new(context.assuming(condition), claim.clone()).within(reach);
    let (name, cases) = (context.fresh_name(), [case(&condition), case(&condition.negation())]);
    Route::all(cases, move |[then, otherwise]| Step::cases(&name, &condition, then, otherwise))
}

impl<'a> Subgoal<'a> {
    pub fn routes(&self) -> Routes<'a> {
        let (difference, relation) = (self.claim.difference(), self.claim.relation);
        if self.context.assumed.len() > DEEPEST {
            return Vec::new();
        }
        let goal = match self.context.scope.evaluate(&difference) {
            Ok(goal) => Arc::new(goal),
            Err(Undefined::Divisor(divisor)) => return self.by_sign_of(&divisor),
            Err(_) => return Vec::new(),
        };
        if goal.sign.implies(relation.sign()) {
            return vec![(1.0, Route::Done(Step::Sum(self.shortest(&goal))))];
        }
        let mut routes = match relation {
            Relation::Equal => self.for_equation(&goal),
            Relation::Unequal => self.for_difference(),
            _ => self.by_programs(&goal),
        };
        let has_facts = self
            .context
            .scope
            .known
            .iter()
            .any(|fact| fact.value.numerator.as_variable().is_none());
        // The negation of a claim between integers says more than it would of rationals.
        let gains = relation != Relation::AtMost || self.context.scope.integral;
        if !goal.numerator.is_zero() && relation != Relation::Equal && (has_facts || gains) {
            match relation {
                Relation::Unequal => routes.insert(0, (1.0, self.by_contradiction())),
                _ => routes.push((if gains { 2.0 } else { 30.0 }, self.by_contradiction())),
            }
        }
        if self.reach > Reach::Direct {
            let mut conditions = self
                .context
                .relevant_pending(&self.claim)
                .into_iter()
                .filter_map(|fact| fact.requires.as_ref());
            let is_open = |claim: &&Claim| {
                let sign = self.context.scope.evaluate(&claim.difference()).map(|value| value.sign);
                claim.relation == Relation::AtMost
                    && sign.is_ok_and(|sign| {
                        !sign.implies(Sign::NONNEGATIVE) && !sign.implies(Sign::NONPOSITIVE)
                    })
            };
            routes
                .extend(conditions.find(is_open).map(|claim| (2.0, self.by_cases(claim.clone()))));
        }
        if self.reach > Reach::Direct
            && self.context.scope.integral
            && self.context.assumed.len() < DEEPEST / 4
        {
            routes.push((3.0, self.by_rounding()));
        }
        if self.reach == Reach::Everything {
            routes.push((8.0, products::by_factors(self.claim.clone())));
            routes.extend(orderings::by_orderings(&self.context, &self.claim, &goal));
        }
        routes
    }

    /// An expression for an evident claim: a fact's name, or the difference itself.
    fn shortest(&self, goal: &Value) -> Expr {
        let (scope, difference) = (&self.context.scope, self.claim.difference());
        let named = scope.known.iter().filter_map(|fact| {
            Some(
                Expr::Fact(fact.name.clone()).scaled(&goal.numerator.ratio(&fact.value.numerator)?),
            )
        });
        let expanded = Expr::of_poly(&goal.numerator, &self.context.statement.atoms)
            .over(&goal.denominator_proof());
        let shorter = named.chain([expanded]).filter(|sum| sum.length() < difference.length());
        let valid = shorter.filter(|sum| scope.establishes(sum, &difference, self.claim.relation));
        valid.min_by_key(Expr::length).unwrap_or(difference)
    }

    fn by_programs(&self, goal: &Arc<Value>) -> Routes<'a> {
        let (mut routes, strict) = (Routes::new(), self.claim.relation == Relation::Less);
        let variables = goal.numerator.variables()
            | self
                .context
                .assumed
                .last()
                .filter(|_| goal.numerator.is_zero())
                .map_or(0, |claim| claim.difference().atoms());
        let (mut delay, roots) = (1.0, self.context.roots());
        let divisors = goal.denominator.iter().filter_map(|factor| factor.poly.as_variable());
        let divisors = divisors.fold(0, |set, v| set | 1 << v);
        for facts in self.context.selections(variables) {
            let frame = Frame::new(&self.context, &facts, goal, strict);
            let frame = roots
                .iter()
                .fold(frame, |frame, root| frame.with_whole_root(root).unwrap_or(frame));
            for frame in [frame.rationalized(divisors), Some(frame)].into_iter().flatten() {
                let frame = frame.without_definitions();
                let centred = frame.centred();
                let frame = frame.in_linear_constraints().unwrap_or(frame);
                let homogenized = frame.homogenized();
                let better: Vec<_> = [homogenized, centred].into_iter().flatten().collect();
                let put_off = if better.is_empty() { 1.0 } else { 6.0 };
                routes.extend(better.into_iter().map(|frame| (delay, program(frame, goal))));
                routes.push((delay * put_off, program(frame, goal)));
            }
            delay *= 2.0;
        }
        routes
    }

    fn for_equation(&self, goal: &Arc<Value>) -> Routes<'a> {
        let goal = Arc::clone(goal);
        let by_equations = Route::later(move |context, means| {
            Some(Route::Done(Step::Sum(Expr::sum(writing::multiples_of_equations(
                &goal,
                context,
                means.budget,
            )?))))
        });
        let halves = self
            .claim
            .halves()
            .map(|half| Subgoal::new(self.context.clone(), half).within(self.reach));
        vec![(1.0, by_equations), (1.0, Route::all(halves, |steps| Step::Each(steps.into())))]
    }

    fn for_difference(&self) -> Routes<'a> {
        let (name, difference) = (self.context.fresh_name(), self.claim.difference());
        let route = |(claim, sign): (Claim, i32)| {
            let (name, subgoal) = (
                name.clone(),
                Subgoal::new(self.context.clone(), claim.clone()).within(self.reach).guessed(),
            );
            let fact = Step::Sum(Expr::Fact(name.clone()).scaled(&sign.into()));
            (
                1.0,
                Route::all([subgoal], move |[proof]| {
                    Step::have(&name, &claim, proof, fact.clone())
                }),
            )
        };
        lemmas::signs(&difference).into_iter().zip([1, -1]).map(route).collect()
    }

    fn by_contradiction(&self) -> Route<'a> {
        let claim = self.claim.negation();
        Route::later(move |context, _| {
            let name = context.fresh_name();
            Some(Route::all([Subgoal::absurdity(context.assuming(&claim))], move |[absurd]| {
                Step::cases(&name, &claim, absurd, Step::Sum(Expr::Fact(name.clone())))
            }))
        })
    }

    fn by_cases(&self, condition: Claim) -> Route<'a> {
        let (claim, reach) = (self.claim.clone(), self.reach);
        Route::later(move |context, _| Some(cases(context, condition, &claim, reach)))
    }

    /// Cuts a fractional counterexample off by cases on the integers on each side of it.
    fn by_rounding(&self) -> Route<'a> {
        let claim = self.claim.clone();
        Route::later(move |context, means| {
            let tight = |claim: &Claim| match claim.relation {
                Relation::Less => {
                    Claim::about(claim.difference().minus(&Expr::number(1)), Relation::AtMost)
                }
                _ => claim.clone(),
            };
            let assumed: Vec<_> = context.assumed.iter().map(tight).collect();
            let loose = tight(&claim.negation()).negation();
            let estimate = Estimate::new(context.statement, &assumed, &loose, DOUBTING);
            let (v, value) = estimate.fraction(means.budget)?;
            let (lhs, rhs) =
                (context.statement.atoms[v].clone(), Expr::number(value.floor() as i64));
            Some(cases(
                context,
                Claim { lhs, relation: Relation::AtMost, rhs },
                &claim,
                Reach::Cases,
            ))
        })
    }

    /// For a goal that cannot be read until a divisor is known to be zero or not.
    fn by_sign_of(&self, divisor: &Expr) -> Routes<'a> {
        if self.reach == Reach::Direct {
            return Vec::new();
        }
        let by_lemma = |lemma: Claim| {
            let (claim, reach) = (self.claim.clone(), self.reach);
            (
                1.0,
                Route::later(move |context, _| {
                    let first = Subgoal::new(context.clone(), lemma.clone())
                        .within(Reach::Direct)
                        .guessed();
                    let (name, rest) = (
                        context.fresh_name(),
                        Subgoal::new(context.assuming(&lemma), claim).within(reach),
                    );
                    Some(Route::all([first, rest], move |[proof, rest]| {
                        Step::have(&name, &lemma, proof, rest)
                    }))
                }),
            )
        };
        let mut routes: Routes = lemmas::signs(divisor).into_iter().map(by_lemma).collect();
        routes.push((1.0, self.by_cases(Claim::about(divisor.clone(), Relation::Equal))));
        routes
    }
}
