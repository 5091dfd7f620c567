//! Identities that need no numerical search.

use super::frame::is_nonnegative;
use crate::algebra::monomial::{Monomial, members};
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::numeric::packing::triangle;
use crate::program::ldl;
use crate::system::{Identity, System, Term};

/// For a target whose terms are all nonnegative, as they often are once the variables are ordered.
pub fn term_by_term(system: &System) -> Option<Identity> {
    let System { target, constraints, .. } = system;
    let positive = system.signed_variables(true);
    let has_margin = || target.monomials().any(|m| m.variables() & !positive == 0);
    if !is_nonnegative(target, system.signed_variables(false)) || system.strict && !has_margin() {
        return None;
    }
    let constraint = |v: usize| constraints.iter().position(|c| c.poly.as_variable() == Some(v));
    let terms = target.terms().map(|(m, weight)| {
        let factors = members(m.parity()).filter_map(constraint).collect();
        Term { weight: weight.clone(), factors, root: Poly::term(m.half(), 1) }
    });
    Some(Identity { terms: terms.collect(), ..Identity::of_squares(Vec::new()) })
}

/// Decides a quadratic, however large it is or thin its margin.
pub fn completed_squares(
    System { target, strict, .. }: &System,
    budget: &Budget,
) -> Option<Identity> {
    let basis: Vec<_> =
        members(target.variables()).map(Monomial::variable).chain([Monomial::ONE]).collect();
    let entry =
        |(i, j): (usize, usize)| target.coefficient(&(basis[i] * basis[j])) >> u32::from(i != j);
    let gram: Vec<_> =
        (target.degree() == 2).then(|| triangle(basis.len()).map(entry).collect())?;
    let squares = ldl(&basis.iter().map(|m| Poly::term(*m, 1)).collect::<Vec<_>>(), &gram, budget)?;
    let is_positive = squares.last()?.1.degree() == 0;
    (is_positive || !strict).then(|| Identity::of_squares(squares))
}
