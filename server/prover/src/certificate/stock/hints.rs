//! Proof terms for the signs of squares, products and sums.

use rug::Integer;
use tiller_sos::{Claim, Expr, Relation};

use super::block::Tactic;
use super::dialect::Dialect;
use super::evidence::{Factor, all_positive};
use super::writer::BlockWriter;

pub fn bracketed(proof: &str) -> String {
    if proof.contains(' ') { format!("({proof})") } else { proof.to_owned() }
}

/// `expr` as one part of a sum or a product, where `positivity` can find it.
pub fn intact(expr: &Expr) -> Expr {
    match expr {
        Expr::Atom(..) | Expr::Power(..) => expr.clone(),
        _ => Expr::Atom(0, format!("({expr})").into()),
    }
}

/// The factor, with `part` applied to each piece whose sign a hypothesis states.
fn written(factor: &Factor, part: fn(&Expr) -> Expr) -> Expr {
    match factor {
        Factor::Known(signed) => part(&signed.term),
        Factor::Square(base) => base.pow(2),
        Factor::NonzeroSquare(signed) => signed.term.pow(2),
        Factor::Vanishing(cofactor, equation) => part(&part(cofactor).times(&part(&equation.term))),
        Factor::Sum(terms) => {
            Expr::sum(terms.iter().map(|(n, f)| product(f, part).scaled(&n.into())))
        }
    }
}

pub fn product(factors: &[Factor], part: fn(&Expr) -> Expr) -> Expr {
    let runs = factors.chunk_by(PartialEq::eq);
    Expr::product(runs.map(|run| written(&run[0], part).pow(run.len() as u32)))
}

fn value(factor: &Factor) -> Expr {
    written(factor, intact)
}

/// The same product, with its squares and its pairs of equal factors as one square.
fn with_one_square(factors: &[Factor]) -> Vec<Factor> {
    let (mut roots, mut rest) = (Vec::new(), Vec::new());
    for run in factors.chunk_by(PartialEq::eq) {
        if let Factor::Square(base) = &run[0] {
            roots.push(base.pow(run.len() as u32));
        } else {
            roots.push(written(&run[0], Expr::clone).pow(run.len() as u32 / 2));
            rest.extend_from_slice(&run[..run.len() % 2]);
        }
    }
    let root = Expr::product(roots);
    if !root.is(1) || rest.is_empty() {
        rest.push(Factor::Square(root));
    }
    rest
}

impl BlockWriter<'_> {
    /// A proof that the product of one or more factors is nonnegative, or positive if `strict`.
    pub(super) fn product_sign(&mut self, factors: &[Factor], strict: bool) -> Option<String> {
        let sign = if strict { "pos" } else { "nonneg" };
        let mut proofs = Vec::new();
        let factors = if strict { factors } else { &with_one_square(factors) };
        for run in factors.chunk_by(PartialEq::eq) {
            let mut proof = self.factor_sign(&run[0])?;
            if run[0].is_positive() && !strict {
                proof = self.dialect.weakened(&bracketed(&proof));
            }
            if run.len() > 1 && self.dialect == Dialect::Mathlib {
                proofs.push(format!("pow_{sign} {} {}", bracketed(&proof), run.len()));
            } else {
                proofs.extend(vec![proof; run.len()]);
            }
        }
        proofs.into_iter().reduce(|a, b| format!("mul_{sign} {} {}", bracketed(&a), bracketed(&b)))
    }

    fn factor_sign(&mut self, factor: &Factor) -> Option<String> {
        match factor {
            Factor::Known(signed) => self.cite(signed),
            Factor::Square(base) => Some(self.dialect.square(&self.argument(base))),
            Factor::NonzeroSquare(signed) => {
                self.cite(signed).map(|proof| self.dialect.nonzero_square(&proof))
            }
            Factor::Vanishing(..) | Factor::Sum(_) => {
                let relation = if factor.is_positive() { Relation::Less } else { Relation::AtMost };
                let statement = self.proposition(&Claim::about(value(factor), relation));
                self.have(statement, |writer| {
                    Some(vec![Tactic::line(writer.by_hints(std::slice::from_ref(factor))?)])
                })
            }
        }
    }

    /// The tactic that closes a goal of which the product of `factors` is a linear certificate.
    pub(super) fn by_hints(&mut self, factors: &[Factor]) -> Option<String> {
        self.hints(factors).map(|hints| self.dialect.linear(&hints))
    }

    /// A proof of the sign of each summand of the product, unless the context has it.
    pub(super) fn hints(&mut self, factors: &[Factor]) -> Option<Vec<String>> {
        let whole = [(Integer::from(1), factors.to_vec())];
        let summands = if let [Factor::Sum(terms)] = factors { &terms[..] } else { &whole };
        let mut hints = Vec::new();
        for (_, factors) in summands {
            let hint = match &factors[..] {
                [] => continue,
                [Factor::Known(signed) | Factor::Vanishing(Expr::Number(_), signed)] => {
                    if !self.is_at_hand(signed) {
                        self.cite(signed)?;
                    }
                    continue;
                }
                [Factor::Vanishing(cofactor, equation)] => {
                    let proof = self.cite(equation)?;
                    self.dialect.multiple(&self.argument(cofactor), &proof)
                }
                _ => self.product_sign(factors, all_positive(factors))?,
            };
            if !hints.contains(&hint) {
                hints.push(hint);
            }
        }
        Some(hints)
    }

    /// The tactic for a goal that is `0 ≤ product(factors, intact)` to the letter, or `0 <` that.
    pub(super) fn by_positivity(&mut self, factors: &[Factor]) -> Option<String> {
        for leaf in factors.iter().flat_map(Factor::leaves) {
            let Some(signed) = leaf.signed_term() else { continue };
            let proof = self.cite(signed)?;
            if matches!(leaf, Factor::Vanishing(..)) {
                let claim = Claim::about(value(leaf), Relation::Equal);
                let proof = self.dialect.multiple("_", &proof);
                self.line(format!("have : {} := {proof}", self.proposition(&claim)));
            }
        }
        Some("positivity".to_owned())
    }
}
