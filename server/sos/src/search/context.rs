//! What is known at one place of the search.

use std::sync::Arc;

use crate::algebra::ideal::Grading;
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::certificate::expr::Expr;
use crate::certificate::scope::{Known, Pending, Scope};
use crate::certificate::sign::Sign;
use crate::certificate::{Claim, Relation};
use crate::problem::{Carrier, Statement};

#[derive(Clone)]
pub struct Context<'a> {
    pub statement: &'a Statement,
    pub scope: Scope,
    /// What the certificate's steps have assumed or proved so far.
    pub assumed: Vec<Claim>,
    /// The names of the cases that compare two variables.
    splits: Vec<Arc<str>>,
}

/// A variable whose square a fact gives: `root² * below = above`.
pub struct Root {
    pub variable: usize,
    pub above: Poly,
    pub below: Poly,
    /// An evidently positive expression for `below`.
    pub divisor: Expr,
}

impl<'a> Context<'a> {
    pub fn new(statement: &'a Statement, budget: &Budget) -> Self {
        let integral = statement.carrier == Carrier::Integers;
        let scope = Scope { integral, ..Scope::within(statement.facts.clone(), Some(budget)) };
        Self { statement, scope, assumed: Vec::new(), splits: Vec::new() }
    }

    /// A short name that hides no other.
    pub fn fresh_name(&self) -> Arc<str> {
        let names =
            (1..).map(|i| format!("p{i}")).filter(|name| !self.statement.taken.contains(name));
        names.map(Arc::from).nth(self.assumed.len()).expect("the names never end")
    }

    /// With the claim as a fact, under the fresh name.
    pub fn assuming(&self, claim: &Claim) -> Self {
        let assumed = [&self.assumed[..], std::slice::from_ref(claim)].concat();
        Self {
            scope: self.scope.assuming(&self.fresh_name(), claim),
            assumed,
            splits: self.splits.clone(),
            ..*self
        }
    }

    /// The same, for a claim whose strictness is ignored so that it and its negation look alike.
    pub fn splitting(&self, claim: &Claim) -> Self {
        let mut context = self.assuming(claim);
        context.splits.push(self.fresh_name());
        context
    }

    pub fn is_split(&self, name: &Arc<str>) -> bool {
        self.splits.contains(name)
    }

    pub fn equations(&self) -> impl Iterator<Item = &Known> {
        self.scope.known.iter().map(|fact| &**fact).filter(|fact| fact.value.sign == Sign::ZERO)
    }

    /// The facts not yet usable that share atoms with the goal, or with a fact that does.
    pub fn relevant_pending(&self, goal: &Claim) -> Vec<&Pending> {
        let known = self.scope.known.iter().map(|fact| fact.value.numerator.variables());
        let pending = self.scope.pending.iter().map(|fact| fact.claim.difference().atoms());
        let own = Some(goal.difference().atoms()).filter(|own| *own != 0).unwrap_or(u64::MAX);
        let near = known
            .chain(pending)
            .filter(|atoms| atoms & own != 0)
            .fold(own, |set, atoms| set | atoms);
        self.scope
            .pending
            .iter()
            .filter(|fact| fact.claim.difference().atoms() & near != 0)
            .collect()
    }

    /// The variables that facts of the form `r^2 = e` define.
    pub fn roots(&self) -> Vec<Root> {
        let root = |fact: &Known| {
            let written = self.statement.facts.iter().find(|written| written.name == fact.name)?;
            let Claim { lhs: Expr::Power(base, 2), relation: Relation::Equal, .. } = &written.claim
            else {
                return None;
            };
            let (Expr::Atom(variable, _), poly) = (&**base, &fact.value.numerator) else {
                return None;
            };
            let (above, below) =
                (-&poly.coefficient_of(*variable, 0), poly.coefficient_of(*variable, 2));
            (above.size() + below.size() == poly.size() && !below.is_zero()).then_some(Root {
                variable: *variable,
                above,
                below,
                divisor: fact.value.denominator_proof(),
            })
        };
        self.equations().filter_map(root).collect()
    }

    /// Weights in which a root has half the weight of its square.
    pub fn grading(&self) -> Grading {
        const UNIT: i32 = 4;
        let roots = self.roots();
        let mut grading = Grading { weights: vec![UNIT; self.statement.atoms.len()], roots: 0 };
        for Root { variable, above, below, .. } in roots.iter().chain(&roots) {
            let weight = ((grading.weight(above) - grading.weight(below)).abs() + 1) / 2;
            grading.weights[*variable] =
                if weight > 0 || below.degree() == 0 { weight } else { UNIT };
            grading.roots |= 1 << variable;
        }
        let twos = grading.weights.iter().fold(UNIT, |bits, weight| bits | weight).trailing_zeros();
        grading.weights.iter_mut().for_each(|weight| *weight >>= twos);
        grading
    }

    /// Ever larger sets of facts for a goal in these variables: those in no other variable, those
    /// that share one, those connected to it, and all.
    pub fn selections(&self, goal: u64) -> Vec<Vec<&Known>> {
        let roots = self.roots();
        let with_radicands = |mut set: u64| {
            for root in roots.iter().chain(&roots) {
                if set >> root.variable & 1 == 1 {
                    set |= root.above.variables() | root.below.variables();
                }
            }
            set
        };
        let facts: Vec<_> = self
            .scope
            .known
            .iter()
            .map(|fact| (&**fact, fact.value.numerator.variables()))
            .collect();
        // A root's own equation says nothing about the other variables.
        let is_definition = |fact: &Known, own: u64, set: u64| {
            fact.value.sign == Sign::ZERO
                && roots.iter().any(|root| {
                    set >> root.variable & 1 == 0
                        && own
                            == 1 << root.variable | root.above.variables() | root.below.variables()
                })
        };
        let grown = |set: u64| {
            let touching = facts
                .iter()
                .filter(|(fact, own)| own & set != 0 && !is_definition(fact, *own, set));
            with_radicands(touching.fold(set, |set, (_, own)| set | own))
        };
        let own = with_radicands(goal);
        let growing =
            std::iter::successors(Some(own), |&set| Some(grown(set)).filter(|next| *next != set));
        let connected = growing.last().unwrap_or(own);
        let within = |set: u64| {
            facts.iter().filter(|(_, own)| own & !set == 0).map(|(fact, _)| *fact).collect()
        };
        let mut selections: Vec<Vec<_>> = [own, grown(own), connected, u64::MAX].map(within).into();
        selections.dedup_by_key(|facts| facts.len());
        selections
    }
}
