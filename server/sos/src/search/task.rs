//! The work on a subgoal: follows its routes, a little further each time.

use super::context::Context;
use super::lemmas::{self, Lemma, Wish};
use super::multiplier;
use super::portfolio::LEAST_EFFORT;
use super::route::{DOUBTING, Join, Means, Reach, Route, Subgoal};
use crate::certificate::{Claim, Step};
use crate::refute::estimate::Estimate;

/// What a lemma that the goal may not need can cost, relative to the least effort.
const LEMMA_EFFORTS: [f64; 3] = [1.0, 6.0, 40.0];

pub struct Task<'a> {
    subgoal: Subgoal<'a>,
    lemmas: Vec<Lemma>,
    /// Each with the factor by which its effort is less than the task's.
    attempts: Option<Vec<(f64, Attempt<'a>)>>,
    proof: Option<Step>,
}

/// How far a route has been followed.
enum Attempt<'a> {
    At(Route<'a>),
    /// It has come to subgoals, which are under way.
    Tasks(Vec<Task<'a>>, Join<'a>),
    Closed,
}

impl<'a> Attempt<'a> {
    fn advance(&mut self, subgoal: &Subgoal<'a>, effort: f64, means: Means) -> Option<Step> {
        let Subgoal { context, claim, .. } = subgoal;
        loop {
            *self = match std::mem::replace(self, Self::Closed) {
                Self::Closed => return None,
                Self::At(Route::Done(step)) => return Some(step),
                Self::At(Route::Unopened(open)) => Self::At(open(context, means)?),
                Self::At(Route::Program(frame, goal, portfolio)) => {
                    let Some(identity) = portfolio.advance(effort, means.portfolios, means.budget)
                    else {
                        *self = Self::At(Route::Program(frame, goal, portfolio));
                        return None;
                    };
                    let (multiplier, sum) = frame.write(identity, &goal, context, means.budget)?;
                    Self::At(multiplier::dividing(context, claim, &multiplier, sum))
                }
                Self::At(Route::All(subgoals, join)) => {
                    Self::Tasks(subgoals.into_iter().map(Task::new).collect(), join)
                }
                Self::Tasks(mut tasks, join) => {
                    let steps: Option<Vec<_>> =
                        tasks.iter_mut().map(|task| task.advance(effort, means)).collect();
                    let proof = steps.map(&join);
                    *self = Self::Tasks(tasks, join);
                    return proof;
                }
            };
        }
    }
}

impl<'a> Task<'a> {
    pub fn new(mut subgoal: Subgoal<'a>) -> Self {
        let attempts = subgoal.route.take().map(|route| vec![(1.0, Attempt::At(route))]);
        Self { subgoal, lemmas: Vec::new(), attempts, proof: None }
    }

    pub fn advance(&mut self, effort: f64, means: Means) -> Option<Step> {
        if self.proof.is_some() || means.budget.is_spent() {
            return self.proof.clone();
        }
        if self.attempts.is_none() {
            self.attempts = Some(self.begin(means));
        }
        let attempts = self.attempts.iter_mut().flatten();
        let proof = attempts
            .filter(|(delay, _)| effort / delay >= LEAST_EFFORT)
            .find_map(|(delay, attempt)| attempt.advance(&self.subgoal, effort / *delay, means))?;
        let claim = &self.subgoal.claim;
        self.proof = Some(self.lemmas.iter().rfold(proof, |rest, lemma| lemma.before(rest, claim)));
        self.proof.clone()
    }

    fn begin(&mut self, means: Means) -> Vec<(f64, Attempt<'a>)> {
        let Subgoal { context: Context { statement, assumed, .. }, claim, .. } = &self.subgoal;
        let estimate = || Estimate::new(statement, assumed, claim, DOUBTING);
        if self.subgoal.is_guess && estimate().seems_false(means.budget) {
            return Vec::new();
        }
        if self.subgoal.reach > Reach::Direct {
            self.prove_lemmas(means);
        }
        let routes = self.subgoal.routes().into_iter();
        routes.map(|(delay, route)| (delay, Attempt::At(route))).collect()
    }

    /// Proves what wishes it can with little effort, and assumes them.
    fn prove_lemmas(&mut self, means: Means) {
        let (Subgoal { context, claim: goal, .. }, mut tried) = (&mut self.subgoal, Vec::new());
        while let Some(Wish { claims, is_needed }) =
            lemmas::next_wish(context, goal, &tried).filter(|_| !means.budget.is_spent())
        {
            let prove = |claim: &Claim| {
                let lemma = Subgoal::new(context.clone(), claim.clone());
                let mut task = Task::new(lemma.within(Reach::Direct).guessed());
                LEMMA_EFFORTS.iter().find_map(|effort| task.advance(effort * LEAST_EFFORT, means))
            };
            if let Some((claim, proof)) = claims.iter().find_map(|c| Some((c, prove(c)?))) {
                self.lemmas.push(Lemma::new(context, claim, proof, is_needed));
                *context = context.assuming(claim);
            }
            tried.push(claims[0].clone());
        }
    }
}
