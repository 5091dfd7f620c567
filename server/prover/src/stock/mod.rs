//! A certificate as a proof in stock tactics, for files that cannot import our library.
//!
//! Each square and each product of facts becomes a hint. The goal is then linear in monomials, so
//! `linarith` or `grind` closes it with no search for products. Nothing here is trusted.

mod block;
mod dialect;
mod evidence;
mod hints;
mod inverses;
mod premises;
mod steps;

use std::collections::HashMap;
use std::sync::Arc;

use block::Tactic;
use dialect::{CORE_NAMESPACES, Dialect};
use premises::Origin;
use tiller_sos::problem::{Carrier, Statement};
use tiller_sos::{Certificate, Claim, Derivation, Problem, Scope};

/// Writes one block of tactics.
#[derive(Clone)]
struct Writer<'a> {
    problem: &'a Problem,
    statement: &'a Statement,
    dialect: Dialect,
    /// Trusts the goal and the named hypotheses to be written as the problem has them. They may be
    /// negations, or be about another type, so the longer form restates them.
    is_short: bool,
    scope: Scope<Derivation>,
    facts: HashMap<Arc<str>, (Claim, Origin)>,
    /// What this block and those around it have stated, each with its name.
    stated: Vec<(String, String)>,
    block: Vec<Tactic>,
}

impl<'a> Writer<'a> {
    fn new(
        problem: &'a Problem,
        statement: &'a Statement,
        dialect: Dialect,
        is_short: bool,
    ) -> Self {
        Self {
            problem,
            statement,
            dialect,
            is_short,
            scope: Scope {
                integral: problem.carrier == Carrier::Integers,
                ..Scope::new(statement.facts.clone())
            },
            facts: premises::origins(statement),
            stated: Vec::new(),
            block: problem.opening.iter().map(Tactic::line).collect(),
        }
    }

    fn line(&mut self, text: impl Into<String>) {
        self.block.push(Tactic::line(text));
    }

    /// An inner block, whose statements end with it.
    fn nested(&self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<Vec<Tactic>> {
        let mut inner = Self { block: Vec::new(), ..self.clone() };
        write(&mut inner).map(|()| inner.block)
    }

    /// Records a statement under a new name.
    fn name(&mut self, statement: String) -> String {
        let is_free = |name: &String| {
            !self.problem.taken.contains(name) && self.stated.iter().all(|(_, used)| used != name)
        };
        let name = (1..).map(|i| format!("h{i}")).find(is_free).expect("there is no last name");
        self.stated.push((statement, name.clone()));
        name
    }

    /// The name of a `have` for the statement. `prove` may write more before it, and gives its block.
    fn have(
        &mut self,
        statement: String,
        prove: impl FnOnce(&mut Self) -> Option<Vec<Tactic>>,
    ) -> Option<String> {
        if let Some((_, name)) = self.stated.iter().find(|(known, _)| *known == statement) {
            return Some(name.clone());
        }
        let proof = prove(self)?;
        let name = self.name(statement.clone());
        self.block.push(Tactic(format!("have {name} : {statement} := by"), proof));
        Some(name)
    }
}

/// Proofs that start at `column`, the shortest first. Lean may refuse any of them.
pub fn proofs(
    problem: &Problem,
    certificate: &Certificate,
    column: usize,
    mathlib: bool,
) -> Vec<String> {
    let Ok(statement) = problem.statement() else { return Vec::new() };
    let dialect = if mathlib { Dialect::Mathlib } else { Dialect::Core };
    let write = |is_short| {
        let mut writer = Writer::new(problem, &statement, dialect, is_short);
        writer.step(certificate.root(), &statement.goals, is_short)?;
        let text = block::text(&writer.block, column);
        let cites_lemma = ["sq_", "mul_"].iter().any(|prefix| text.contains(prefix));
        Some(if dialect == Dialect::Core && cites_lemma {
            format!("open {CORE_NAMESPACES} in\n{}{text}", " ".repeat(column))
        } else {
            text
        })
    };
    [true, false].into_iter().filter_map(write).collect()
}
