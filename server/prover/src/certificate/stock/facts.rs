//! Brings facts into the context, each as a comparison with zero.

use tiller_sos::problem::{Carrier, Function};
use tiller_sos::{Claim, Expr, Relation, Sign};

use super::block::Tactic;
use super::dialect::{Dialect, GRIND, with_hints};
use super::evidence::SignedTerm;
use super::writer::{BlockWriter, Provenance};

fn any(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    test(expr) || expr.children().iter().any(|part| any(part, test))
}

pub fn divides(expr: &Expr) -> bool {
    any(expr, &|part| matches!(part, Expr::Quotient(_)))
}

/// Whether the name is that of a part of a conjunction or an interval, such as `h.1`.
fn is_part(name: &str) -> bool {
    name.ends_with(".1") || name.ends_with(".2")
}

fn has_atom(expr: &Expr) -> bool {
    any(expr, &|part| matches!(part, Expr::Atom(..)))
}

/// A function that the solver knows, with its arguments, and the text of the atom that it makes.
type Application<'a> = (Function, &'a [Expr; 2], &'a str);

impl<'a> BlockWriter<'a> {
    /// The atoms that are casts of natural numbers, which alone have a sign for no other reason.
    fn naturals(&self) -> impl Iterator<Item = &Expr> {
        let signs = self.facts.values().filter(|(claim, provenance)| {
            let function = self.application(&claim.rhs).map(|(function, ..)| function);
            *provenance == Provenance::Definition
                && claim.lhs.is(0)
                && !matches!(function, Some(Function::Sqrt | Function::Abs))
        });
        signs.map(|(claim, _)| &claim.rhs)
    }

    /// Whether an atom may be a cast, so that Lean needs to be told the type of each term.
    fn may_cast(&self) -> bool {
        !self.is_short || self.naturals().next().is_some()
    }

    /// Brings a fact about natural numbers alone into a carrier that `grind` does not lift them to.
    fn cast(&mut self, name: &str) {
        let Some((claim, provenance)) = self.facts.get(name) else { return };
        let is_foreign =
            |part: &Expr| matches!(part, Expr::Atom(..)) && self.naturals().all(|n| n != part);
        let is_given = !matches!(provenance, Provenance::Stated(_));
        if self.is_short
            && is_given
            && self.problem.carrier != Carrier::Integers
            && has_atom(&claim.difference())
            && !any(&claim.difference(), &is_foreign)
        {
            self.line(format!("have : {} := by norm_cast; try omega", self.proposition(claim)));
        }
    }

    /// `expr` as the argument of a lemma.
    pub(super) fn argument(&self, expr: &Expr) -> String {
        match expr {
            _ if self.may_cast() || !has_atom(expr) => {
                format!("({expr} : {})", self.problem.type_text)
            }
            Expr::Atom(_, text) => text.to_string(),
            _ => format!("({expr})"),
        }
    }

    pub(super) fn proposition(&self, claim: &Claim) -> String {
        if !self.may_cast() && (has_atom(&claim.lhs) || has_atom(&claim.rhs)) {
            return claim.to_string();
        }
        let typed = |side: &Expr| Expr::Atom(0, self.argument(side).into());
        let mut claim = claim.clone();
        let side = if claim.rhs.is(0) { &mut claim.rhs } else { &mut claim.lhs };
        *side = typed(side);
        claim.to_string()
    }

    /// The name of a proof of the signed term.
    pub(super) fn cite(&mut self, signed: &SignedTerm) -> Option<String> {
        let claim = Claim::about(signed.term.clone(), signed.relation);
        if let ([name], []) = (&signed.facts[..], &signed.support[..]) {
            match self.facts.get(name)? {
                (known, Provenance::Stated(name)) if *known == claim => return Some(name.clone()),
                // In any other term, Lean's brackets and numerals may not be ours.
                (known, Provenance::Hypothesis)
                    if *known == claim
                        && matches!(signed.term, Expr::Atom(..))
                        && !self.may_cast() =>
                {
                    return Some(name.to_string());
                }
                _ => {}
            }
        }
        self.have(self.proposition(&claim), |writer| {
            let is_plain = signed.relation != Relation::Unequal && !divides(&signed.term);
            let mut tactic = match &signed.facts[..] {
                _ if !signed.support.is_empty() => {
                    with_hints(GRIND, &writer.hints(&signed.support)?)
                }
                // The lemmas of `grind` open an interval.
                _ if !writer.is_short => "grind".to_owned(),
                [name] if is_part(name) => writer.dialect.linear(&[name.to_string()]),
                facts => writer.closer(is_plain && facts.len() == 1),
            };
            for name in &signed.facts {
                writer.cast(name);
                let special = writer.unfold(name)?.filter(|_| signed.support.is_empty());
                tactic = special.unwrap_or(tactic);
            }
            Some(vec![Tactic::line(tactic)])
        })
    }

    /// Whether linear arithmetic finds the signed term in the context by itself.
    pub(super) fn is_at_hand(&self, signed: &SignedTerm) -> bool {
        let is_given = |name| self.facts.get(name).is_some_and(|f| f.1 != Provenance::Definition);
        matches!(&signed.facts[..], [name] if is_given(name) && !is_part(name))
            && signed.support.is_empty()
            && !self.may_cast()
    }

    /// The tactic that restates a comparison. `linarith` takes only what `is_plain`.
    pub(super) fn closer(&self, is_plain: bool) -> String {
        if is_plain && !self.may_cast() { self.dialect.linear(&[]) } else { GRIND.to_owned() }
    }

    fn application(&self, expr: &Expr) -> Option<Application<'a>> {
        let Expr::Atom(i, _) = expr else { return None };
        let (function, arguments) = self.statement.definitions[*i].as_ref()?;
        Some((*function, arguments, &self.problem.atoms[*i].text))
    }

    /// Writes what a defining fact needs, and gives the tactic that then proves it, if it is special.
    fn unfold(&mut self, name: &str) -> Option<Option<String>> {
        let (claim, Provenance::Definition) = self.facts.get(name)?.clone() else {
            return Some(None);
        };
        let subject = match (&claim.lhs, claim.relation) {
            (Expr::Power(base, 2), Relation::Equal) => base,
            (Expr::Number(_), _) | (_, Relation::AtMost)
                if self.application(&claim.rhs).is_some() =>
            {
                &claim.rhs
            }
            (lhs, _) => &lhs.summands()[0],
        };
        let Some((function, [first, second], text)) = self.application(subject) else {
            return Some(Some(GRIND.to_owned()));
        };
        let is_square = matches!(claim.lhs, Expr::Power(..));
        let is_conditional = match function {
            Function::Sqrt => claim.relation != Relation::AtMost,
            Function::Rem => true,
            Function::Quot => false,
            _ => claim.relation == Relation::Equal && !is_square,
        };
        if is_conditional {
            let is_rem = function == Function::Rem;
            self.state_sign(&if is_rem { second.clone() } else { first.minus(second) })?;
        }
        if function == Function::Sqrt && (claim.lhs.is(0) || claim.relation == Relation::Equal) {
            let condition = format!("(by {})", self.closer(!divides(first)));
            let (statement, proof) = match claim.relation {
                Relation::Equal if is_square => (format!("{} = _", claim.lhs), "sq_sqrt"),
                Relation::Equal => (format!("{text} = 0"), "sqrt_eq_zero'.mpr"),
                Relation::Less => (format!("0 < {text}"), "sqrt_pos.mpr"),
                _ => (format!("0 ≤ {text}"), "sqrt_nonneg"),
            };
            let argument = if is_conditional { &condition } else { "_" };
            self.line(format!("have : {statement} := Real.{proof} {argument}"));
            return Some(None);
        }
        Some(Some(match (function, self.dialect) {
            (Function::Abs, _) if text.contains("natAbs") => "grind".to_owned(),
            (Function::Abs, Dialect::Mathlib) if text.contains('|') => "grind [abs]".to_owned(),
            (Function::Abs, _) => "grind [Rat.abs]".to_owned(),
            (Function::Rem, _) => {
                "grind [Nat.mod_lt, Int.emod_nonneg, Int.emod_lt_of_pos]".to_owned()
            }
            _ => "grind".to_owned(),
        }))
    }

    /// The name of a proof of an evident comparison with zero.
    pub(super) fn state(&mut self, claim: &Claim) -> Option<String> {
        let term = claim.difference();
        let is_same = |(known, _): &(Claim, _)| {
            known.relation == claim.relation && known.difference() == term
        };
        let mut citable = self.scope.known.iter().map(|fact| &fact.name);
        if let Some(name) = citable.find(|&name| self.facts.get(name).is_some_and(is_same)) {
            let (relation, facts) = (claim.relation, vec![name.clone()]);
            return self.cite(&SignedTerm { term, relation, facts, support: Vec::new() });
        }
        let prove = |writer: &mut Self| writer.sum(&term, claim, true);
        self.have(self.proposition(claim), |writer| writer.nested(prove))
    }

    /// States the evident sign of `term`, if it has one.
    pub(super) fn state_sign(&mut self, term: &Expr) -> Option<()> {
        let claim = match self.scope.sign(term) {
            Sign::UNKNOWN => return Some(()),
            _ if !has_atom(term) => return Some(()),
            Sign::POSITIVE => Claim::about(term.clone(), Relation::Less),
            Sign::NONNEGATIVE => Claim::about(term.clone(), Relation::AtMost),
            Sign::NEGATIVE => Claim::about(term.negated(), Relation::Less),
            Sign::NONPOSITIVE => Claim::about(term.negated(), Relation::AtMost),
            Sign::ZERO => Claim::about(term.clone(), Relation::Equal),
            _ => Claim::about(term.clone(), Relation::Unequal),
        };
        self.state(&claim).map(drop)
    }

    /// States the sign of each divisor in `expr`, by its factors for `field_simp`.
    pub(super) fn state_divisors(&mut self, expr: &Expr) -> Option<()> {
        expr.children().iter().try_for_each(|part| self.state_divisors(part))?;
        let Expr::Quotient(parts) = expr else { return Some(()) };
        let mut divisors = vec![&parts[1]];
        while let Some(divisor) = divisors.pop() {
            let is_nonzero =
                |part| self.has_field_simp() && self.scope.sign(part).implies(Sign::NONZERO);
            match divisor {
                Expr::Product(_) | Expr::Power(..) if divisor.children().iter().all(is_nonzero) => {
                    divisors.extend(divisor.children().iter().rev());
                }
                _ => self.state_sign(divisor)?,
            }
        }
        Some(())
    }
}
