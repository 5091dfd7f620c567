//! From a problem to the polynomial that a model is shown, and from its squares to a certificate.

use rug::Rational;

use super::conjecture::Conjecture;
use super::target::{Refinement, Target};
use crate::algebra::monomial::members;
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::certificate::expr::Expr;
use crate::certificate::scope::Scope;
use crate::certificate::{Certificate, Claim, Relation, Step};
use crate::problem::{Problem, Statement};
use crate::search;

/// No model's answer to a longer polynomial would fit its context.
const TERMS: usize = 500;

/// A problem that is one polynomial inequality.
pub struct Goal {
    statement: Statement,
    /// What is left to prove once `naming` is taken out of the goal, with no hypotheses.
    rest: Statement,
    /// A multiple of the hypothesis that names the polynomial, as in `h : I = …`; or zero.
    naming: Expr,
    /// For each of the target's variables, its atom.
    atoms: Vec<usize>,
    /// What the target is multiplied by to give the difference of `rest`.
    scale: Rational,
    pub target: Target,
}

fn polynomial(expr: &Expr) -> Option<Poly> {
    let value = <Scope>::new(Vec::new()).evaluate(expr).ok()?;
    value.denominator.is_empty().then_some(value.numerator)
}

/// The multiple of an equation that takes the one variable out of `difference`: by its name, and
/// written out.
fn naming(statement: &Statement, difference: &Poly) -> Option<[Expr; 2]> {
    let (name, size) = difference.leading().filter(|(name, _)| name.degree() == 1)?;
    statement.facts.iter().filter(|fact| fact.claim.relation == Relation::Equal).find_map(|fact| {
        let share = polynomial(&fact.claim.difference())?.coefficient(name);
        let factor = (share != 0).then(|| size / share)?;
        Some([Expr::Fact(fact.name.clone()), fact.claim.difference()].map(|e| e.scaled(&factor)))
    })
}

impl Goal {
    pub fn of(problem: &Problem) -> Option<Self> {
        let statement = problem.statement().ok()?;
        let [goal] = &statement.goals[..] else { return None };
        let [naming, named] = naming(&statement, &polynomial(&goal.difference())?)
            .unwrap_or([0, 0].map(Expr::number));
        let claim = Claim { rhs: goal.rhs.minus(&named), ..goal.clone() };
        let poly = polynomial(&claim.difference())?;
        let fits = matches!(goal.relation, Relation::AtMost | Relation::Less)
            && (1..=TERMS).contains(&poly.size())
            && poly.degree().is_multiple_of(2);
        let rest = Statement { goals: vec![claim], facts: Vec::new(), ..problem.statement().ok()? };
        let atoms: Vec<_> = members(poly.variables()).collect();
        let rank = |atom| atoms.partition_point(|&other| other < atom);
        let images: Vec<_> = (0..statement.atoms.len()).map(rank).collect();
        let target = Target(poly.primitive().map_monomials(|monomial| monomial.renamed(&images)));
        fits.then(|| Self { statement, rest, naming, atoms, scale: poly.content(), target })
    }

    /// Tries the `best` conjectures, by their error.
    pub fn prove(
        &self,
        conjectures: &[Conjecture],
        best: usize,
        refinements: &[Refinement],
        budget: &Budget,
    ) -> Option<Certificate> {
        let squares = self.target.squares(conjectures, best, refinements, budget)?.into_iter();
        let restored = squares.map(|(weight, root)| {
            (weight * &self.scale, root.map_monomials(|monomial| monomial.renamed(&self.atoms)))
        });
        let of_rest = search::certify(&self.rest, &restored.collect(), budget)?;
        let Step::Sum(sum) = of_rest.root() else { return None };
        let Statement { facts, goals, .. } = &self.statement;
        Certificate::check(Step::Sum(sum.plus(&self.naming)), &Scope::new(facts.clone()), goals)
    }
}
