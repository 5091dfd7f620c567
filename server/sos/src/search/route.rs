//! The plan of a proof: a route, and the subgoals that it leaves.

use std::sync::Arc;

use super::context::Context;
use super::frame::Frame;
use super::portfolio::{Portfolio, Portfolios};
use crate::budget::Budget;
use crate::certificate::expr::Expr;
use crate::certificate::value::Value;
use crate::certificate::{Claim, Relation, Step};

/// The operations spent on showing that a claim is not worth trying.
pub const DOUBTING: f64 = 3e4;

/// What a route needs to be opened or followed.
#[derive(Clone, Copy)]
pub struct Means<'a> {
    pub portfolios: &'a Portfolios,
    pub budget: &'a Budget,
}

/// Which kinds of route a subgoal may take, so that the tree stays finite and small.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    /// Certificates without steps, and arguments by contradiction.
    Direct,
    /// Lemmas and cases too, but for those that order the variables.
    Cases,
    Everything,
}

/// A claim to be proved.
pub struct Subgoal<'a> {
    pub context: Context<'a>,
    pub claim: Claim,
    pub reach: Reach,
    /// The claim may well be false, though the goal is true.
    pub is_guess: bool,
    /// The only route to take, which knows its own claim.
    pub route: Option<Route<'a>>,
}

/// Each with the factor by which its effort is less than its subgoal's.
pub type Routes<'a> = Vec<(f64, Route<'a>)>;
pub type Join<'a> = Box<dyn Fn(Vec<Step>) -> Step + Send + 'a>;
type Opening<'a> = Box<dyn FnOnce(&Context<'a>, Means) -> Option<Route<'a>> + Send + 'a>;

pub enum Route<'a> {
    Done(Step),
    /// An identity in this frame.
    Program(Box<Frame>, Arc<Value>, Arc<Portfolio>),
    /// A proof of each subgoal.
    All(Vec<Subgoal<'a>>, Join<'a>),
    /// A route that is not worked out before its turn.
    Unopened(Opening<'a>),
}

impl<'a> Route<'a> {
    pub fn later(open: impl FnOnce(&Context<'a>, Means) -> Option<Self> + Send + 'a) -> Self {
        Self::Unopened(Box::new(open))
    }

    pub fn all<const N: usize>(
        subgoals: [Subgoal<'a>; N],
        join: impl Fn([Step; N]) -> Step + Send + 'a,
    ) -> Self {
        Self::All(
            subgoals.into(),
            Box::new(move |steps| join(steps.try_into().expect("a step for each subgoal"))),
        )
    }
}

impl<'a> Subgoal<'a> {
    pub fn new(context: Context<'a>, claim: Claim) -> Self {
        Self { context, claim, reach: Reach::Everything, is_guess: false, route: None }
    }

    /// That the facts contradict one another.
    pub fn absurdity(context: Context<'a>) -> Self {
        Self::new(context, Claim::about(Expr::number(0), Relation::Less)).within(Reach::Direct)
    }

    /// Whatever the route proves.
    pub fn along(context: Context<'a>, route: Route<'a>) -> Self {
        Self { route: Some(route), ..Self::absurdity(context) }
    }

    pub fn within(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub fn guessed(self) -> Self {
        Self { is_guess: true, ..self }
    }
}
