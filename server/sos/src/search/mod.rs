//! The search for a certificate: a tree of goals and the routes to them, gone over again and
//! again with more effort.

mod context;
mod coordinates;
mod exact;
mod frame;
mod lemmas;
mod multiplier;
mod orderings;
mod portfolio;
mod products;
mod roots;
mod route;
mod routes;
mod task;
mod writing;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use rug::Rational;

use crate::budget::Budget;
use crate::certificate::scope::Undefined;
use crate::certificate::{Certificate, Step};
use crate::outcome::Reason;
use crate::problem::Statement;
use crate::program::Squares;
use crate::refute::Refuter;
use crate::system::Identity;
use context::Context;
use frame::Frame;
use portfolio::{LEAST_EFFORT, Portfolios};
use route::{Means, Subgoal};
use task::Task;

/// By how much each round's effort exceeds the last.
const GROWTH: f64 = 3.0;
/// The last round's effort when a second is left. It grows as the square of the time, so that a
/// short search ends early, while a long one gets to the routes that are put off most.
const EFFORT_OF_A_SECOND: f64 = 3e10;
const MOST_EFFORT: f64 = 1e14;
/// More threads join only once the effort is worth their start.
const PARALLEL_EFFORT: f64 = 1e7;
/// Each thread may hold a large program.
const MOST_THREADS: usize = 4;
/// The operations spent on counterexamples for each unit of a round's effort, and at most.
const REFUTING_SHARE: f64 = 0.04;
const MOST_REFUTING: f64 = 4e7;

pub enum Finding {
    Certificate(Certificate),
    /// A value for each atom, at which the hypotheses hold and the goal does not.
    Point(Vec<Rational>),
}

/// One thread's tree. Threads share their programs, so none is solved twice.
struct Searcher<'a> {
    context: Context<'a>,
    tasks: Vec<Task<'a>>,
    refuter: Option<Refuter<'a>>,
    effort: f64,
}

impl<'a> Searcher<'a> {
    fn new(context: &Context<'a>, refuter: Option<Refuter<'a>>, effort: f64) -> Self {
        let tasks = context
            .statement
            .goals
            .iter()
            .map(|goal| Task::new(Subgoal::new(context.clone(), goal.clone())))
            .collect();
        Self { context: context.clone(), tasks, refuter, effort }
    }

    fn run(&mut self, until: f64, means: Means) -> Option<Finding> {
        let Context { statement, scope, .. } = &self.context;
        let last = until
            .min(means.budget.seconds().powi(2) * EFFORT_OF_A_SECOND)
            .max(LEAST_EFFORT * GROWTH.powi(2));
        while self.effort <= last && !means.budget.is_spent() {
            let operations = (self.effort + 2.0 * LEAST_EFFORT) * REFUTING_SHARE;
            let refuter = self.refuter.as_mut().filter(|_| operations <= MOST_REFUTING);
            if let Some(point) =
                refuter.and_then(|refuter| refuter.counterexample(operations, means.budget))
            {
                return Some(Finding::Point(point));
            }
            let steps: Option<Vec<_>> =
                self.tasks.iter_mut().map(|task| task.advance(self.effort, means)).collect();
            if let Some(mut steps) = steps {
                let root = if steps.len() == 1 { steps.remove(0) } else { Step::Each(steps) };
                return Certificate::check(root, scope, &statement.goals).map(Finding::Certificate);
            }
            self.effort *= GROWTH;
        }
        None
    }
}

pub fn search(statement: &Statement, budget: &Budget) -> Result<Finding, Reason> {
    let (context, portfolios) = (Context::new(statement, budget), Portfolios::default());
    for goal in &statement.goals {
        if let Err(Undefined::Limit(limit)) = context.scope.evaluate(&goal.difference()) {
            return Err(limit.into());
        }
    }
    let refuter = Refuter::new(statement);
    let mut first = Searcher::new(&context, Some(refuter), LEAST_EFFORT);
    let means = Means { portfolios: &portfolios, budget };
    let found = match budget.threads {
        0 | 1 => first.run(MOST_EFFORT, means),
        _ => first.run(PARALLEL_EFFORT, means).or_else(|| in_parallel(first, means)),
    };
    let degree = portfolios.degree.into_inner();
    found.ok_or_else(|| match (budget.is_cancelled(), budget.is_spent()) {
        (true, _) => Reason::Cancelled,
        (_, true) => Reason::OutOfTime { degree },
        _ => Reason::NoCertificate { degree },
    })
}

fn in_parallel(first: Searcher, means: Means) -> Option<Finding> {
    let budget =
        &Budget { cancel: Arc::new(AtomicBool::new(means.budget.is_cancelled())), ..*means.budget };
    let others = (1..budget.threads.min(MOST_THREADS))
        .map(|_| Searcher::new(&first.context, None, first.effort));
    let mut searchers: Vec<_> = others.collect();
    searchers.push(first);
    let (sender, findings) = mpsc::channel();
    std::thread::scope(|threads| {
        for (mut searcher, sender) in searchers.into_iter().zip(std::iter::repeat(sender)) {
            threads.spawn(move || {
                searcher
                    .run(MOST_EFFORT, Means { budget, ..means })
                    .map(|found| sender.send(found).is_ok())
            });
        }
        let found = loop {
            match findings.recv_timeout(Duration::from_millis(5)) {
                Err(mpsc::RecvTimeoutError::Timeout) if !means.budget.is_cancelled() => {}
                received => break received.ok(),
            }
        };
        budget.cancel.store(true, Ordering::Relaxed);
        found
    })
}

/// The certificate that writes the numerator of the statement's only goal as these squares.
pub fn certify(statement: &Statement, squares: &Squares, budget: &Budget) -> Option<Certificate> {
    let context = Context::new(statement, budget);
    let goal = context.scope.evaluate(&statement.goals.first()?.difference()).ok()?;
    let content = goal.numerator.content();
    let identity = Identity::of_squares(
        squares.iter().map(|(weight, root)| (weight.clone() / &content, root.clone())).collect(),
    );
    let (_, sum) =
        Frame::new(&context, &[], &goal, false).write(&identity, &goal, &context, budget)?;
    Certificate::check(Step::Sum(sum), &context.scope, &statement.goals)
}
