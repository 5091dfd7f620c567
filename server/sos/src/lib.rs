//! Proves polynomial and rational inequalities by exact certificates, or refutes them at a point.
#![allow(dead_code)]

mod algebra;
mod budget;
mod certificate;
mod limits;
mod outcome;
pub mod problem;

pub use budget::Budget;
pub use certificate::expr::Expr;
pub use certificate::{Certificate, Claim, Relation, Step};
pub use certificate::{print::wrap, scope::Scope, sign::Sign};
pub use limits::Limit;
pub use outcome::{Outcome, Point, Reason};
pub use problem::Problem;

use algebra::poly::Poly;

/// Completes squares, one variable at a time.
pub fn solve(problem: &Problem, _budget: &Budget) -> Outcome {
    let attempt = || {
        let statement = problem.statement()?;
        let scope = certificate::scope::Scope::new(statement.facts);
        let none = Reason::NoCertificate { degree: 2 };
        let value = scope.evaluate(&statement.goals[0].difference()).map_err(|_| none.clone())?;
        let (mut rest, mut squares) = (value.numerator, Vec::new());
        for v in 0..statement.atoms.len() {
            if let Some(pivot) = rest.coefficient_of(v, 2).as_constant().filter(|c| *c > 0) {
                let (root, weight) = (rest.derivative(v), (pivot * 4u8).recip());
                rest = &rest - &(&root.pow(2) * &Poly::constant(&weight));
                squares.push(Expr::of_poly(&root, &statement.atoms).pow(2).scaled(&weight));
            }
        }
        squares.push(Expr::of_poly(&rest, &statement.atoms));
        Certificate::check(Step::Sum(Expr::sum(squares)), &scope, &statement.goals).ok_or(none)
    };
    attempt().map_or_else(Outcome::Unknown, Outcome::Proved)
}
