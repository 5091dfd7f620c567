//! Bases grown from a polynomial's own terms, in the cliques of a chordal graph.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::algebra::monomial::{Monomial, VARIABLES, members};
use crate::algebra::poly::Poly;
use crate::numeric::packing::triangle;

const LARGEST_BASIS: usize = 1000;

/// Which monomials may share a square.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sparsity {
    /// Those whose product is a term.
    Terms,
    /// Those whose variables all meet one another in some term.
    Variables,
}

pub fn cliques(target: &Poly, sparsity: Sparsity) -> Option<Vec<Vec<Monomial>>> {
    let mut met = [0u64; VARIABLES];
    for variables in target.monomials().map(Monomial::variables) {
        members(variables).for_each(|v| met[v] |= variables);
    }
    let all_meet = |m: &Monomial| members(m.variables()).all(|v| m.variables() & !met[v] == 0);
    let is_term = |m: &Monomial| target.get(m).is_some();
    let mut basis: Vec<_> =
        target.monomials().filter(|m| m.parity() == 0).map(Monomial::half).collect();
    if basis.len() > LARGEST_BASIS {
        return None;
    }

    // A square that cancels is the product of two other monomials of the basis.
    let products: FxHashSet<_> = triangle(basis.len()).map(|(i, j)| basis[i] * basis[j]).collect();
    let midpoints = products.iter().filter(|m| m.parity() == 0 && !is_term(m) && all_meet(m));
    let is_useful = |m: &Monomial| {
        let mut made = basis.iter().map(|other| *other * *m).filter(is_term);
        made.any(|term| sparsity == Sparsity::Variables || !products.contains(&term))
    };
    let added: Vec<_> =
        midpoints.map(Monomial::half).filter(is_useful).take(LARGEST_BASIS).collect();
    basis.extend(added);
    basis.sort_by(|a, b| b.cmp(a));

    let linked = |product: Monomial| match sparsity {
        Sparsity::Terms => is_term(&product),
        Sparsity::Variables => all_meet(&product),
    };
    let neighbours =
        |i: usize| (0..basis.len()).filter(|&j| j != i && linked(basis[i] * basis[j])).collect();
    let cliques = chordal_cliques((0..basis.len()).map(neighbours).collect())?;
    Some(cliques.into_iter().map(|clique| clique.into_iter().map(|i| basis[i]).collect()).collect())
}

/// The maximal cliques of the chordal extension that eliminating by least degree gives.
fn chordal_cliques(mut neighbours: Vec<BTreeSet<usize>>) -> Option<Vec<BTreeSet<usize>>> {
    let mut left: BTreeSet<_> = (0..neighbours.len()).collect();
    let mut cliques: Vec<BTreeSet<usize>> = Vec::new();
    while let Some(&v) = left.iter().min_by_key(|&&v| neighbours[v].len()) {
        let mut clique = std::mem::take(&mut neighbours[v]);
        if clique.len() > 200 {
            return None;
        }
        if clique.len() + 1 == left.len() {
            clique = std::mem::take(&mut left);
        } else {
            left.remove(&v);
            for &u in &clique {
                neighbours[u].remove(&v);
                neighbours[u].extend(clique.iter().filter(|&&other| other != u));
            }
            clique.insert(v);
        }
        if !cliques.iter().any(|other| clique.is_subset(other)) {
            cliques.push(clique);
        }
    }
    Some(cliques)
}
