//! Short certificates: a linear program weighs the squares of short integer vectors of the face,
//! and its vertices use few of them.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::face::{Equations, Face, Part, Vector, merged};
use super::table::Program;
use crate::algebra::monomial::Monomial;
use crate::budget::Budget;
use crate::numeric::lattice::Lattice;
use crate::numeric::matrix::{Matrix, diagonal, inverse_cholesky, row_products};
use crate::numeric::packing::triangle;
use crate::numeric::simplex::Tableau;
use crate::system::Identity;

/// With more equations a certificate is long whatever is done, and a vertex's weights are too.
const MOST_EQUATIONS: usize = 160;
/// How many of a block's shortest vectors are combined in pairs.
const COMBINED: usize = 14;
/// The least share that a need keeps of its weight in the interior.
const WITNESS_SHARE: f64 = 0.3;
/// How many vertices are visited, and the multiplications that this may take.
const VISITS: usize = 60;
const VISITING: usize = 3_000_000;

/// A square that the linear program may use.
struct Candidate {
    block: usize,
    vector: Vector,
    /// About how many characters its orbit takes.
    length: f64,
}

/// With coprime entries, the first of them positive.
fn primitive(vector: Vector) -> Vector {
    let gcd = |a: i64, b: i64| {
        std::iter::successors(Some((a, b)), |&(a, b)| (b != 0).then(|| (b, a % b)))
            .last()
            .map_or(a, |(a, _)| a.abs())
    };
    let divisor = vector.iter().fold(0, |all, (_, value)| gcd(all, *value))
        * vector.first().map_or(1, |(_, value)| value.signum());
    vector.into_iter().map(|(i, value)| (i, value / divisor)).collect()
}

fn sums_and_differences(vectors: &[Vector]) -> impl Iterator<Item = Vector> {
    let pairs =
        triangle(vectors.len()).filter(|(i, j)| i != j).flat_map(|pair| [(pair, 1), (pair, -1)]);
    let combine = |((i, j), sign): ((usize, usize), i64)| {
        primitive(merged(
            vectors[i]
                .iter()
                .copied()
                .chain(vectors[j].iter().map(|&(k, value)| (k, sign * value)))
                .collect(),
        ))
    };
    pairs.map(combine).filter(|vector| !vector.is_empty())
}

/// A basis of the part's lattice that is reduced in the norm `|factor c|`.
fn reduced(part: &Part, factor: &Matrix) -> Option<Vec<Vector>> {
    let mut lattice = Lattice::new(part.vectors.len());
    lattice.reduce(factor);
    Some(
        part.restricted(&lattice, part.vectors.len())?.vectors.into_iter().map(primitive).collect(),
    )
}

fn printed_length(monomials: &[Monomial], vector: &Vector) -> f64 {
    let of_monomial = |m: Monomial| m.powers().map(|(_, e)| if e > 1 { 4 } else { 2 }).sum::<u32>();
    let common =
        vector.iter().map(|&(i, _)| monomials[i]).reduce(|a, b| a.gcd(&b)).unwrap_or(Monomial::ONE);
    let of_term = |&(i, value): &(usize, i64)| {
        let digits = if value.abs() > 1 { 3 + 2 * value.abs().ilog10() } else { 0 };
        2 + digits + of_monomial(monomials[i].over(&common))
    };
    f64::from(5 + of_monomial(common * common) + vector.iter().map(of_term).sum::<u32>())
}

impl Program<'_> {
    /// The vectors that can bear the most weight in each Gram matrix, with their sums and
    /// differences, and the sparsest of each block.
    fn candidates(&self, face: &Face, grams: &[Matrix]) -> Option<Vec<Candidate>> {
        let mut blocks = BTreeMap::<usize, (Vec<Vector>, Vec<Vector>)>::new();
        for (part, gram) in face.parts.iter().zip(grams) {
            let (all, sparse) = blocks.entry(part.block).or_default();
            let heavy = reduced(part, &inverse_cholesky(gram)?)?;
            all.extend(sums_and_differences(&heavy));
            all.extend(heavy);
            let mut embedding =
                Matrix::zeros(self.blocks[part.block].monomials.len(), part.vectors.len());
            for (j, vector) in part.vectors.iter().enumerate() {
                vector.iter().for_each(|&(i, value)| embedding[(i, j)] = value as f64);
            }
            sparse.extend(reduced(part, &embedding)?);
        }
        let mut candidates = Vec::new();
        for (block, (mut all, mut sparse)) in blocks {
            let (monomials, stabilizer) = (&self.blocks[block].monomials, self.stabilizer(block));
            for _ in 0..2 {
                all.extend_from_slice(&sparse);
                sparse.sort_by_cached_key(|vector| {
                    (printed_length(monomials, vector) as u32, vector.clone())
                });
                sparse.dedup();
                let shortest = &sparse[..sparse.len().min(COMBINED)];
                sparse.extend(sums_and_differences(shortest).collect::<Vec<_>>());
            }
            let mut seen = FxHashSet::default();
            for vector in all.into_iter().chain(sparse) {
                if seen.contains(&vector) {
                    continue;
                }
                let image = |images: &[usize]| {
                    primitive(merged(vector.iter().map(|&(i, value)| (images[i], value)).collect()))
                };
                let orbit = stabilizer
                    .iter()
                    .filter(|(_, images)| seen.insert(image(images)))
                    .count()
                    .max(1);
                let each = printed_length(monomials, &vector)
                    + 2.0 * self.blocks[block].factors.len() as f64;
                candidates.push(Candidate {
                    block,
                    vector,
                    length: each * (orbit * self.group.len() / stabilizer.len().max(1)) as f64,
                });
            }
        }
        Some(candidates)
    }

    /// An identity with few and short squares, near the definite solution `grams`.
    pub(super) fn at_vertex(
        &self,
        face: &Face,
        equations: &Equations,
        grams: &[Matrix],
        budget: &Budget,
    ) -> Option<Identity> {
        let pivots = &equations.echelon.pivots;
        if pivots.len() > MOST_EQUATIONS {
            return None;
        }
        let candidates = self.candidates(face, grams)?;
        let columns: Vec<_> =
            candidates.iter().map(|c| self.column(c.block, &c.vector, &c.vector, 1)).collect();
        let (matrix, units) = balanced(self.floats(&columns, pivots))?;

        // A row for each need, with a slack for all but the last, which fixes the scale.
        let witnesses = || {
            face.parts
                .iter()
                .zip(grams)
                .filter_map(|(part, gram)| Some((part, self.need(part)?, gram[(0, 0)])))
        };
        let mut needs: Vec<_> = witnesses().map(|(_, need, _)| need).collect();
        needs.dedup();
        let (m, n) = matrix.shape();
        let mut program = Matrix::from_fn(m + needs.len(), n + needs.len(), |i, j| {
            if i < m && j < n { matrix[(i, j)] } else { 0.0 }
        });
        let place =
            |part: &Part| candidates.iter().position(|c| c.block == part.block).unwrap_or(0);
        for (k, need) in needs.iter().enumerate() {
            let own = || witnesses().filter(|(_, own, _)| own == need);
            let total: f64 = own().map(|(part, _, weight)| weight / units[place(part)]).sum();
            own().for_each(|(part, ..)| program[(m + k, place(part))] = 1.0);
            let is_last = k + 1 == needs.len();
            program[(m + k, n + k)] = -1.0;
            program[(m + k, n + needs.len() - 1)] =
                if is_last { total } else { total * WITNESS_SHARE };
        }

        let lengths: Vec<_> =
            candidates.iter().map(|c| c.length).chain(needs[1..].iter().map(|_| 0.0)).collect();
        let mut vertex = shortest_vertex(&program, &lengths, budget)?;
        vertex.retain(|(j, _)| *j < n);
        vertex.sort_by_key(|(j, _)| *j);
        let part = |&(j, _): &(usize, f64)| Part {
            block: candidates[j].block,
            vectors: vec![candidates[j].vector.clone()],
            sizes: vec![1.0],
        };
        let face = Some(Face { parts: vertex.iter().map(part).collect() })
            .filter(|face| self.has_witnesses(face))?;
        let weights: Vec<_> =
            vertex.iter().map(|&(j, value)| diagonal(&[value * units[j]])).collect();
        self.round(&face, &self.equations(&face, budget)?, &weights, budget)
    }
}

/// The same equations with orthonormal rows and columns of like length, and each column's factor.
fn balanced(mut matrix: Matrix) -> Option<(Matrix, Vec<f64>)> {
    let mut units = vec![1.0; matrix.ncols()];
    for round in 0..3 {
        if round > 0 {
            matrix = inverse_cholesky(&row_products(&matrix))? * matrix;
        }
        for (mut column, unit) in matrix.col_iter_mut().zip(&mut units) {
            let factor = Some(column.norm_l2().recip()).filter(|f| f.is_finite()).unwrap_or(1.0);
            column *= factor;
            *unit *= factor;
        }
    }
    Some((matrix, units))
}

/// Looks for the vertex whose columns are shortest in all, by minimising weighted sums that favour
/// all but one of the columns of the best so far.
fn shortest_vertex(
    program: &Matrix,
    lengths: &[f64],
    budget: &Budget,
) -> Option<Vec<(usize, f64)>> {
    let (m, size) = (program.nrows(), program.nrows() * program.ncols());
    let mut tableau = Tableau::feasible(program, 10 * m + 20, budget)?;
    let total = |vertex: &[(usize, f64)]| vertex.iter().map(|(j, _)| lengths[*j]).sum::<f64>();
    let (mut best, mut rng) = (tableau.vertex(), fastrand::Rng::with_seed(0));
    tableau.pivots = m + VISITING / size;
    for visit in 0..VISITS.min(4 * m) {
        let mut costs: Vec<_> =
            lengths.iter().map(|length| (length / 30.0).powi(2) * (0.6 + rng.f64())).collect();
        if visit % 4 > 0 {
            best.iter().for_each(|(j, _)| costs[*j] *= 0.3 * rng.f64());
            if let Some((j, _)) = rng.choice(&best) {
                costs[*j] = lengths[*j].powi(2);
            }
        }
        tableau.minimize(&costs, budget);
        best = std::cmp::min_by(best, tableau.vertex(), |a, b| total(a).total_cmp(&total(b)));
        if tableau.pivots == 0 || best.len() <= 2 {
            break;
        }
    }
    Some(best)
}
