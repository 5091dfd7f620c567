//! The tactics for each step of a certificate.

use std::sync::Arc;

use tiller_sos::{Claim, Expr, Relation, Sign, Step};

use super::block::Tactic;
use super::dialect::{Dialect, GRIND, GROEBNER, with_hints};
use super::evidence::{Evidence, Explainer, Factor};
use super::facts::divides;
use super::hints::{bracketed, intact, product};
use super::writer::{BlockWriter, Provenance};

/// The signed terms of `evidence`.
fn signed_terms(evidence: &Evidence) -> impl Iterator<Item = &Expr> {
    let leaves = evidence.above.iter().chain(&evidence.below).flat_map(Factor::leaves);
    leaves.filter_map(Factor::signed_term).map(|signed| &signed.term)
}

impl BlockWriter<'_> {
    /// Proves the conjunction of `goals`. `is_exact` says that Lean's goal is written just so.
    pub(super) fn step(&mut self, step: &Step, goals: &[Claim], is_exact: bool) -> Option<()> {
        match (step, goals) {
            (Step::Sum(sum), _) => self.sum(sum, goals.first()?, is_exact),
            (Step::Absurd(sum), _) => {
                let nothing = Expr::number(0);
                self.sum(sum, &Claim::about(nothing, Relation::Unequal), false)
            }
            (Step::Each(steps), [equation]) => self.by_halves(steps, equation, is_exact),
            (Step::Each(steps), _) => {
                self.line("and_intros");
                self.bullets(steps, goals, is_exact)
            }
            (Step::Have { name, claim, proof, rest }, _) => {
                let claim = &self.spelled(claim);
                let prove = |inner: &mut Self| inner.step(proof, std::slice::from_ref(claim), true);
                let stated = self.have(self.proposition(claim), |writer| writer.nested(prove))?;
                self.assume(name, claim, Provenance::Stated(stated));
                self.step(rest, goals, is_exact)
            }
            (Step::If { name, claim, then, otherwise }, _) => {
                let claim = &self.spelled(claim);
                // The name means another thing in each case, so no statement is found under it.
                let stated = self.name(String::new());
                self.line(format!("by_cases {stated} : {}", self.proposition(claim)));
                let cases = [
                    (claim.clone(), Provenance::Stated(stated), then),
                    (claim.negation(), Provenance::Context, otherwise),
                ];
                cases.into_iter().try_for_each(|(claim, provenance, step)| {
                    self.bullet(|inner| {
                        inner.assume(name, &claim, provenance);
                        inner.step(step, goals, is_exact)
                    })
                })
            }
        }
    }

    /// A step's claim as Lean's own terms can state it, without the names of facts.
    fn spelled(&self, claim: &Claim) -> Claim {
        let [lhs, rhs] = [&claim.lhs, &claim.rhs].map(|side| self.scope.spelled(side));
        Claim { lhs, relation: claim.relation, rhs }
    }

    fn assume(&mut self, name: &Arc<str>, claim: &Claim, provenance: Provenance) {
        self.scope = self.scope.assuming(name, claim);
        self.facts.insert(name.clone(), (claim.clone(), provenance));
        // Between integers, `l < r` has also given `l + 1 ≤ r`.
        for fact in &self.scope.known {
            let tight = || (fact.claim.clone(), Provenance::Definition);
            self.facts.entry(fact.name.clone()).or_insert_with(tight);
        }
    }

    fn bullet(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.nested(write).map(|block| self.block.push(Tactic::bullet(block)))
    }

    fn bullets(&mut self, steps: &[Step], goals: &[Claim], is_exact: bool) -> Option<()> {
        let mut pairs = steps.iter().zip(goals.chunks(1));
        pairs.try_for_each(|(step, goal)| self.bullet(|inner| inner.step(step, goal, is_exact)))
    }

    fn by_halves(&mut self, steps: &[Step], equation: &Claim, is_exact: bool) -> Option<()> {
        self.restate(equation, is_exact);
        self.line(self.dialect.antisymmetry());
        self.bullets(steps, &equation.halves(), true)
    }

    /// Makes `goal` Lean's goal, unless it is that already.
    fn restate(&mut self, goal: &Claim, is_exact: bool) {
        if !is_exact {
            let tactic = if divides(&goal.difference()) { GROEBNER } else { GRIND };
            self.line(format!("suffices {} by {tactic}", self.proposition(goal)));
        }
    }

    fn explain(&self, expr: &Expr, wanted: Sign) -> Option<Evidence> {
        Explainer { scope: &self.scope, atoms: &self.statement.atoms }.explain(expr, wanted)
    }

    /// Proves `goal` from a sum that is identical to its difference and evidently of its sign.
    pub(super) fn sum(&mut self, sum: &Expr, goal: &Claim, is_exact: bool) -> Option<()> {
        let difference = goal.difference();
        let is_absurd = goal.lhs.is(0) && goal.rhs.is(0) && goal.relation.sign() != Sign::ZERO;
        let sign = match goal.relation {
            Relation::Less => Sign::POSITIVE,
            Relation::AtMost | Relation::Equal => Sign::NONNEGATIVE,
            Relation::Unequal => {
                let (lhs, rhs) = (goal.lhs.clone(), goal.rhs.clone());
                let (sum, goal) = match self.scope.sign(sum) {
                    Sign::POSITIVE => {
                        (sum.clone(), Claim { lhs: rhs, relation: Relation::Less, rhs: lhs })
                    }
                    Sign::NEGATIVE => (sum.negated(), Claim { lhs, relation: Relation::Less, rhs }),
                    _ if is_absurd => (sum.pow(2), Claim::about(difference, Relation::Less)),
                    _ => (sum.pow(2), Claim::about(difference.pow(2), Relation::Less)),
                };
                return self.sum(&sum, &goal, false);
            }
        };
        let evidence = self.explain(sum, sign)?;
        let is_absurd = is_absurd && sign == Sign::POSITIVE;
        let has_division = divides(&difference) || signed_terms(&evidence).any(divides);
        let is_linear = !has_division && (evidence.below.is_empty() || is_absurd);
        if goal.relation == Relation::Equal && !is_linear {
            let halves = [Step::Sum(sum.negated()), Step::Sum(sum.clone())];
            return self.by_halves(&halves, goal, is_exact);
        }
        let is_restated = if is_absurd { has_division } else { !is_exact };
        self.restate(goal, !is_restated);
        let multiplier = if is_absurd { &[] } else { &evidence.below[..] };
        if !multiplier.is_empty() {
            let positive = bracketed(&self.product_sign(multiplier, true)?);
            self.line(self.dialect.multiply(
                self.problem.carrier,
                sign == Sign::POSITIVE,
                &positive,
            ));
        }
        if !has_division {
            return self.by_hints(&evidence.above).map(|tactic| self.line(tactic));
        }
        let cleared = product(&evidence.above, Expr::clone).scaled(&evidence.weight);
        let zero = product(multiplier, Expr::clone).times(&difference).minus(&cleared);
        let Some(pairs) = self.cancellations(&zero).filter(|_| !self.has_field_simp()) else {
            return self.by_identity(&evidence, goal);
        };
        let mut hints = self.hints(&evidence.above)?;
        for (cofactor, divisor) in pairs {
            hints.push(self.cancellation(&cofactor, &divisor)?);
        }
        self.line(with_hints(GRIND, &hints));
        Some(())
    }

    pub(super) fn has_field_simp(&self) -> bool {
        self.dialect == Dialect::Mathlib && self.is_short
    }

    /// Proves the goal, once multiplied by the denominator of `evidence`, by an identity in a field.
    fn by_identity(&mut self, evidence: &Evidence, goal: &Claim) -> Option<()> {
        for term in [&goal.lhs, &goal.rhs].into_iter().chain(signed_terms(evidence)) {
            self.state_divisors(term)?;
        }
        let (sign, identity) = if self.has_field_simp() {
            (self.by_positivity(&evidence.above)?, "field_simp; try ring")
        } else {
            (self.by_hints(&evidence.above)?, GROEBNER)
        };
        let cleared = product(&evidence.above, intact).scaled(&evidence.weight);
        let cleared = self.proposition(&Claim::about(cleared, goal.relation));
        self.line(self.dialect.subtract(goal.relation == Relation::Less));
        let steps = [(&cleared[..], &sign[..]), ("_ = _", identity)];
        let steps = steps.map(|(step, by)| Tactic(format!("{step} := by"), vec![Tactic::line(by)]));
        self.block.push(Tactic("calc".to_owned(), steps.into()));
        Some(())
    }
}
