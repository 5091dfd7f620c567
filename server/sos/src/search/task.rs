//! A claim to be proved, with the routes to it that have been opened so far.

use std::sync::Arc;

use super::Means;
use super::context::Context;
use super::frame::Frame;
use super::lemmas::Lemma;
use super::portfolio::{LEAST_EFFORT, Portfolio};
use crate::certificate::expr::Expr;
use crate::certificate::value::Value;
use crate::certificate::{Claim, Relation, Step};
use crate::refute::estimate::Estimate;

/// The operations spent on showing that a claim is not worth trying.
pub const DOUBTING: f64 = 3e4;

/// Which kinds of route a task may take, so that the tree stays finite and small.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    /// Certificates without steps, and arguments by contradiction.
    Direct,
    /// Lemmas and cases too, but for those that order the variables.
    Cases,
    Everything,
}

pub struct Task<'a> {
    pub context: Context<'a>,
    pub claim: Claim,
    pub reach: Reach,
    /// The claim may well be false, though the goal is true.
    is_guess: bool,
    lemmas: Vec<Lemma>,
    routes: Option<Routes<'a>>,
    proof: Option<Step>,
}

/// Each with the factor by which its effort is less than its task's.
pub type Routes<'a> = Vec<(f64, Route<'a>)>;
type Join<'a> = Box<dyn Fn(Vec<Step>) -> Step + Send + 'a>;
type Opening<'a> = Box<dyn FnOnce(&Context<'a>, Means) -> Option<Route<'a>> + Send + 'a>;

pub enum Route<'a> {
    Done(Step),
    /// An identity in this frame.
    Program(Box<Frame>, Arc<Value>, Arc<Portfolio>),
    /// A proof of each task.
    All(Vec<Task<'a>>, Join<'a>),
    /// A route that is not worked out before its turn.
    Unopened(Opening<'a>),
    Closed,
}

impl<'a> Route<'a> {
    pub fn later(open: impl FnOnce(&Context<'a>, Means) -> Option<Self> + Send + 'a) -> Self {
        Self::Unopened(Box::new(open))
    }

    pub fn all<const N: usize>(
        tasks: [Task<'a>; N],
        join: impl Fn([Step; N]) -> Step + Send + 'a,
    ) -> Self {
        Self::All(
            tasks.into(),
            Box::new(move |steps| join(steps.try_into().expect("a step for each task"))),
        )
    }

    fn advance(
        &mut self,
        context: &Context<'a>,
        claim: &Claim,
        effort: f64,
        means: Means,
    ) -> Option<Step> {
        let (next, proof) = match std::mem::replace(self, Self::Closed) {
            Self::Closed => return None,
            Self::Done(step) => return Some(step),
            Self::Unopened(open) => {
                *self = open(context, means)?;
                return self.advance(context, claim, effort, means);
            }
            Self::Program(frame, goal, portfolio) => {
                match portfolio.advance(effort, means.portfolios, means.budget) {
                    Some(identity) => {
                        let (multiplier, sum) =
                            frame.write(identity, &goal, context, means.budget)?;
                        *self = super::multiplier::dividing(context, claim, &multiplier, sum);
                        return self.advance(context, claim, effort, means);
                    }
                    None => (Self::Program(frame, goal, portfolio), None),
                }
            }
            Self::All(mut tasks, join) => {
                let steps: Option<Vec<_>> =
                    tasks.iter_mut().map(|task| task.advance(effort, means)).collect();
                let proof = steps.map(&join);
                (Self::All(tasks, join), proof)
            }
        };
        *self = next;
        proof
    }
}

impl<'a> Task<'a> {
    pub fn new(context: Context<'a>, claim: Claim) -> Self {
        Self {
            context,
            claim,
            reach: Reach::Everything,
            is_guess: false,
            lemmas: Vec::new(),
            routes: None,
            proof: None,
        }
    }

    /// The task of showing that the facts contradict one another.
    pub fn absurdity(context: Context<'a>) -> Self {
        Self::new(context, Claim::about(Expr::number(0), Relation::Less)).within(Reach::Direct)
    }

    /// A task with one route, which knows its own claim.
    pub fn along(context: Context<'a>, route: Route<'a>) -> Self {
        Self { routes: Some(vec![(1.0, route)]), ..Self::absurdity(context) }
    }

    pub fn within(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub fn guessed(self) -> Self {
        Self { is_guess: true, ..self }
    }

    pub fn advance(&mut self, effort: f64, means: Means) -> Option<Step> {
        if self.proof.is_some() || means.budget.is_spent() {
            return self.proof.clone();
        }
        if self.routes.is_none() {
            let Context { statement, assumed, .. } = &self.context;
            let estimate = || Estimate::new(statement, assumed, &self.claim, DOUBTING);
            if self.is_guess && estimate().seems_false(means.budget) {
                self.routes = Some(Vec::new());
                return None;
            }
            if self.reach > Reach::Direct {
                self.lemmas = super::lemmas::settle(&mut self.context, &self.claim, means);
            }
            self.routes = Some(self.open());
        }
        let routes =
            self.routes.iter_mut().flatten().filter(|(delay, _)| effort / delay >= LEAST_EFFORT);
        let proof = routes
            .filter_map(|(delay, route)| {
                route.advance(&self.context, &self.claim, effort / *delay, means)
            })
            .next()?;
        self.proof =
            Some(self.lemmas.iter().rfold(proof, |rest, lemma| lemma.before(rest, &self.claim)));
        self.proof.clone()
    }
}
