//! A block of tactics as it is written, with what Lean knows at its end.

use std::collections::HashMap;
use std::sync::Arc;

use tiller_sos::problem::{Carrier, Statement};
use tiller_sos::{Claim, Derivation, Problem, Scope};

use super::block::Tactic;
use super::dialect::Dialect;

/// Where Lean has a fact from.
#[derive(Clone, PartialEq)]
pub enum Provenance {
    /// A hypothesis with a name, which may state it in another form.
    Hypothesis,
    /// A hypothesis with no name, or the negation of a case.
    Context,
    /// A statement of ours, with this name.
    Stated(String),
    /// The meaning of an atom, or of `<` between integers.
    Definition,
}

fn provenances(statement: &Statement) -> HashMap<Arc<str>, (Claim, Provenance)> {
    let mut provenances = HashMap::new();
    for fact in &statement.facts {
        let provenance = match fact.is_defining {
            true => Provenance::Definition,
            false if fact.name.starts_with('‹') => Provenance::Context,
            false => Provenance::Hypothesis,
        };
        provenances.entry(fact.name.clone()).or_insert((fact.claim.clone(), provenance));
    }
    provenances
}

/// Writes one block of tactics.
#[derive(Clone)]
pub struct BlockWriter<'a> {
    pub problem: &'a Problem,
    pub statement: &'a Statement,
    pub dialect: Dialect,
    /// Trusts the goal and the named hypotheses to be written as the problem has them. They may be
    /// negations, or be about another type, so the longer form restates them.
    pub is_short: bool,
    pub scope: Scope<Derivation>,
    pub facts: HashMap<Arc<str>, (Claim, Provenance)>,
    /// What this block and those around it have stated, each with its name.
    stated: Vec<(String, String)>,
    pub block: Vec<Tactic>,
}

impl<'a> BlockWriter<'a> {
    pub fn new(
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
            facts: provenances(statement),
            stated: Vec::new(),
            block: problem.opening.iter().map(Tactic::line).collect(),
        }
    }

    pub fn line(&mut self, text: impl Into<String>) {
        self.block.push(Tactic::line(text));
    }

    /// An inner block, whose statements end with it.
    pub fn nested(&self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<Vec<Tactic>> {
        let mut inner = Self { block: Vec::new(), ..self.clone() };
        write(&mut inner).map(|()| inner.block)
    }

    /// Records a statement under a new name.
    pub fn name(&mut self, statement: String) -> String {
        let is_free = |name: &String| {
            !self.problem.taken.contains(name) && self.stated.iter().all(|(_, used)| used != name)
        };
        let name = (1..).map(|i| format!("h{i}")).find(is_free).expect("there is no last name");
        self.stated.push((statement, name.clone()));
        name
    }

    /// The name of a `have` for the statement. `prove` may write more before it, and gives its block.
    pub fn have(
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
