//! From a guess at the squares, whatever its source, to exact ones.

use rustc_hash::FxHashMap;

use super::basis::{Block, STRICTNESS, Setting};
use super::face::Face;
use super::squares::Squares;
use super::table::Program;
use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::numeric::lattice::Lattice;
use crate::numeric::matrix::{Matrix, inverse_cholesky};
use crate::numeric::newton::Fit;
use crate::system::{Identity, System};

/// The most monomials that a guess may have.
const MONOMIALS: usize = 150;
/// Multiples of the identity, relative to the trace, that make a singular Gram matrix definite.
const SHIFTS: [f64; 4] = [1e-3, 1e-6, 1e-9, 1e-12];

/// Exact squares near the squares of `roots`, after Gauss–Newton refinement if asked.
pub fn refine(
    target: &Poly,
    roots: &[Vec<(Monomial, f64)>],
    gauss_newton: bool,
    budget: &Budget,
) -> Option<Squares> {
    let monomials = roots.iter().flatten().map(|(m, _)| *m).collect();
    with_program(target, monomials, budget, |program| {
        let monomials = &program.blocks[0].monomials;
        let mut factor = Matrix::zeros(monomials.len(), roots.len());
        for (j, root) in roots.iter().enumerate() {
            for (m, c) in root {
                let i = monomials.iter().position(|other| other == m)?;
                // What the presolve has dropped is in no exact answer.
                factor[(i, j)] += if program.alive[0].contains(&i) { *c } else { 0.0 };
            }
        }
        if gauss_newton {
            factor = fit(target, monomials, &program.alive[0])?.refine(factor, budget)?;
        }
        program.recover(&factor, budget)
    })
}

/// Solves the semidefinite program on just these monomials.
pub fn on_basis(target: &Poly, basis: &[Monomial], budget: &Budget) -> Option<Squares> {
    with_program(target, basis.to_vec(), budget, |program| program.solve(budget))
}

fn with_program(
    target: &Poly,
    mut monomials: Vec<Monomial>,
    budget: &Budget,
    solve: impl FnOnce(&Program) -> Option<Identity>,
) -> Option<Squares> {
    monomials.sort_by(|a, b| b.cmp(a));
    monomials.dedup();
    if monomials.len() > MONOMIALS
        || monomials.iter().any(|m| m.degree() as usize > crate::limits::DEGREE)
    {
        return None;
    }
    let setting = Setting::new(System::unconstrained(target.clone()), budget);
    let one = Block {
        multiplies: true,
        witnesses: Some(STRICTNESS + 1),
        ..Block::squares(Vec::new(), vec![Monomial::ONE])
    };
    let program = Program::new(
        &setting,
        &setting.group[..1],
        vec![Block::squares(Vec::new(), monomials), one],
        budget,
    )?;
    program.cost()?;
    let Identity { multiplier, terms } = solve(&program)?;
    Some(terms.into_iter().map(|term| (term.weight / &multiplier[0].weight, term.root)).collect())
}

/// The equations on the living monomials, unless a term of the target is no product of two.
fn fit(target: &Poly, monomials: &[Monomial], alive: &[usize]) -> Option<Fit> {
    let (mut numbers, mut values, mut pairs) = (FxHashMap::default(), Vec::new(), Vec::new());
    for (&i, &j) in alive.iter().flat_map(|i| alive.iter().map(move |j| (i, j))) {
        let product = monomials[i] * monomials[j];
        let row = *numbers.entry(product).or_insert_with(|| {
            values.push(target.coefficient(&product).to_f64());
            values.len() - 1
        });
        pairs.push([row, i, j]);
    }
    target.monomials().all(|m| numbers.contains_key(m)).then_some(Fit { pairs, values })
}

impl Program<'_> {
    /// Rounds the Gram matrix `factor * factorᵀ`: as it is if it is definite, and otherwise on the
    /// rational face that lattice reduction finds in its range.
    fn recover(&self, factor: &Matrix, budget: &Budget) -> Option<Identity> {
        let [part, one] = &self.whole_cone().parts[..] else { return None };
        let (alive, n) = (&self.alive[0], part.vectors.len());
        let factor = Matrix::from_fn(n, factor.ncols(), |i, j| factor[(alive[i], j)]);
        let gram = &factor * factor.transpose();
        let trace: f64 = (0..n).map(|i| gram[(i, i)]).sum();
        let (mut lattice, mut previous) = (Lattice::new(n), None);
        for shift in SHIFTS {
            let shifted =
                Matrix::from_fn(n, n, |i, j| gram[(i, j)] + f64::from(i == j) * shift * trace);
            let growth = lattice.reduce(&inverse_cholesky(&shifted)?);
            let rank = growth.iter().rposition(|growth| *growth < 10.0).map_or(0, |i| i + 1);
            if shift == SHIFTS[0] || rank == 0 || previous.replace(rank) == Some(rank) && rank == n
            {
                continue;
            }
            // Within the cone, the monomials themselves keep the equations sparse.
            let whole = Lattice::new(n);
            let lattice = if rank == n { &whole } else { &lattice };
            let face = Face {
                parts: vec![part.restricted(lattice, rank)?, one.restricted(&Lattice::new(1), 1)?],
            };
            let vectors = lattice.basis.subcols(0, rank);
            let whitening = inverse_cholesky(&(vectors.transpose() * vectors))?;
            let coordinates = whitening.transpose() * &whitening * vectors.transpose();
            let grams = [&coordinates * &gram * coordinates.transpose(), Matrix::identity(1, 1)];
            let rounded = self
                .equations(&face, budget)
                .and_then(|equations| self.round(&face, &equations, &grams, budget));
            if rounded.is_some() {
                return rounded;
            }
        }
        None
    }
}
