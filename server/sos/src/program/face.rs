//! Faces of the cone of Gram matrices, each block spanned by integer vectors, and the equations
//! on them.

use std::hash::BuildHasher;

use rug::Rational;
use rustc_hash::FxBuildHasher;

use super::basis::{Block, STRICTNESS};
use super::table::Program;
use crate::algebra::linear::{Echelon, Residue, Sparse};
use crate::algebra::monomial::Monomial;
use crate::budget::Budget;
use crate::numeric::lattice::Lattice;
use crate::numeric::matrix::Matrix;
use crate::numeric::packing::{position, triangle};
use crate::system::Symmetry;

/// Heights that grow as these powers of the gap's inverse are not in the limit's range. The
/// second is used only if the first drops nothing.
const GROWING: [f64; 2] = [0.35, 0.15];
/// A witness that shrinks as this power of the gap is zero in every solution.
const VANISHING: f64 = 0.8;

/// Coefficients on a block's monomials.
pub type Vector = Sparse<i64>;

/// A Gram matrix on some combinations of one block's monomials.
pub struct Part {
    pub block: usize,
    pub vectors: Vec<Vector>,
    /// A guess at each diagonal entry.
    pub sizes: Vec<f64>,
}

pub struct Face {
    pub parts: Vec<Part>,
}

/// The equations on a face.
pub struct Equations {
    /// For each entry of each upper triangle, its multiple of each of the program's products.
    pub columns: Vec<Sparse<i128>>,
    pub echelon: Echelon,
    /// The columns of the echelon form. The entries of the others can be chosen freely.
    pub bound: Vec<usize>,
}

/// Adds up the values that share an index.
pub fn merged<T: Copy + Default + PartialEq + std::ops::AddAssign>(
    mut entries: Sparse<T>,
) -> Sparse<T> {
    entries.sort_unstable_by_key(|(index, _)| *index);
    entries
        .dedup_by(|later, earlier| (later.0 == earlier.0).then(|| earlier.1 += later.1).is_some());
    entries.retain(|(_, value)| *value != T::default());
    entries
}

impl Part {
    /// The combination of the vectors with these whole coefficients, if its own stay small.
    pub fn combination(&self, coefficients: &[f64]) -> Option<Vector> {
        let used = coefficients.iter().zip(&self.vectors).filter(|(factor, _)| **factor != 0.0);
        let entries = used.flat_map(|(&factor, vector)| {
            vector.iter().map(move |&(i, value)| (i, factor as i128 * i128::from(value)))
        });
        merged(entries.collect())
            .into_iter()
            .map(|(i, value)| (value.abs() < 1 << 48).then_some((i, value as i64)))
            .collect()
    }

    /// The part spanned by the first `count` vectors of a lattice.
    pub fn restricted(&self, lattice: &Lattice, count: usize) -> Option<Self> {
        let vectors = (0..count)
            .map(|j| self.combination(lattice.basis.col_as_slice(j)))
            .collect::<Option<_>>()?;
        let sizes = lattice.squared_lengths[..count].iter().map(|length| length.recip()).collect();
        Some(Self { block: self.block, vectors, sizes })
    }
}

impl Face {
    pub fn order(&self) -> usize {
        self.parts.iter().map(|part| part.vectors.len()).sum()
    }

    pub fn sizes(&self) -> Vec<Vec<f64>> {
        self.parts.iter().map(|part| part.sizes.clone()).collect()
    }

    /// Equal for faces of the same shape whose vectors are about as long.
    pub fn fingerprint(&self) -> u64 {
        let shape = |part: &Part| {
            let largest = part.vectors.iter().flatten().map(|(_, value)| value.abs()).max();
            (part.block, part.vectors.len(), largest.map(i64::ilog2))
        };
        FxBuildHasher.hash_one(self.parts.iter().map(shape).collect::<Vec<_>>())
    }

    /// The face without the last vectors of each lattice, whose heights grow at these rates.
    pub fn without_growing(&self, lattices: &[Lattice], rates: &[Vec<f64>]) -> Option<Self> {
        let kept = |limit: f64| -> Vec<usize> {
            rates
                .iter()
                .map(|rates| rates.iter().rposition(|rate| *rate < limit).map_or(0, |i| i + 1))
                .collect()
        };
        let counts = GROWING
            .into_iter()
            .map(kept)
            .find(|counts| counts.iter().sum::<usize>() < self.order())?;
        let left = self.parts.iter().zip(lattices).zip(counts).filter(|(_, count)| *count > 0);
        Some(Self {
            parts: left
                .map(|((part, lattice), count)| part.restricted(lattice, count))
                .collect::<Option<_>>()?,
        })
    }
}

impl Program<'_> {
    /// Each block is split into its even and odd parts under commuting involutions that keep it.
    pub(super) fn whole_cone(&self) -> Face {
        let mut parts = Vec::new();
        for (block, alive) in self.alive.iter().enumerate().filter(|(_, alive)| !alive.is_empty()) {
            let mut spaces: Vec<Vec<Vector>> = vec![alive.iter().map(|&i| vec![(i, 1)]).collect()];
            for images in self.involutions(block) {
                spaces = spaces
                    .iter()
                    .flat_map(|space| [1, -1].map(|sign| eigenspace(space, &images, sign)))
                    .collect();
                spaces.retain(|space| !space.is_empty());
            }
            for vectors in spaces {
                let size = |vector: &Vector| {
                    let square =
                        &self.products[self.tables[block][position(vector[0].0, vector[0].0)]];
                    let largest =
                        square.floats.iter().map(|(_, value)| value.abs()).reduce(f64::max);
                    (largest.unwrap_or(1.0) * vector.len() as f64).recip()
                };
                parts.push(Part { block, sizes: vectors.iter().map(size).collect(), vectors });
            }
        }
        Face { parts }
    }

    /// The symmetries that keep a block, each with its permutation of the block's monomials.
    pub(super) fn stabilizer(&self, block: usize) -> Vec<(&[usize], Vec<usize>)> {
        let (Block { factors, monomials, .. }, alive) = (&self.blocks[block], &self.alive[block]);
        let keeping = self.group.iter().filter(|symmetry| symmetry.image(factors) == *factors);
        let permuting = keeping.filter_map(|Symmetry { variables, .. }| {
            let find = |m: &Monomial| {
                let image = m.renamed(variables);
                monomials.binary_search_by(|other| image.cmp(other)).ok()
            };
            let images: Vec<_> = monomials.iter().map(find).collect::<Option<_>>()?;
            let keeps_alive = alive.iter().all(|&i| alive.binary_search(&images[i]).is_ok());
            keeps_alive.then_some((&variables[..], images))
        });
        permuting.collect()
    }

    /// Independent commuting involutions, as permutations of a block's monomials.
    fn involutions(&self, block: usize) -> Vec<Vec<usize>> {
        let after = |a: &[usize], b: &[usize]| -> Vec<usize> { b.iter().map(|&v| a[v]).collect() };
        let (mut generated, mut chosen) = (vec![self.group[0].variables.clone()], Vec::new());
        for (own, images) in
            if self.alive[block].len() > 1 { self.stabilizer(block) } else { Vec::new() }
        {
            let commutes = generated.iter().all(|other| after(own, other) == after(other, own));
            if commutes
                && after(own, own) == generated[0]
                && !generated.iter().any(|other| other == own)
            {
                generated
                    .extend(generated.iter().map(|other| after(own, other)).collect::<Vec<_>>());
                chosen.push(images);
            }
        }
        chosen
    }

    pub(super) fn need(&self, part: &Part) -> Option<usize> {
        self.blocks[part.block].witnesses
    }

    pub(super) fn has_witnesses(&self, face: &Face) -> bool {
        let met: Vec<_> = face.parts.iter().filter_map(|part| self.need(part)).collect();
        self.blocks.iter().filter_map(|block| block.witnesses).all(|need| met.contains(&need))
    }

    /// Whether the multiplier vanishes. Strictness may only seem to, since its margin can be tiny.
    pub(super) fn is_hopeless(&self, face: &Face, rates: &[Vec<f64>]) -> bool {
        let witnesses = || {
            face.parts
                .iter()
                .zip(rates)
                .filter_map(|(part, rates)| Some((self.need(part)?, rates[0])))
        };
        let vanishes = |need: usize| witnesses().all(|(own, rate)| own != need || rate > VANISHING);
        witnesses().any(|(need, _)| need != STRICTNESS && vanishes(need))
    }

    /// The product of two vectors of a block, in the program's products.
    pub(super) fn column(&self, block: usize, u: &Vector, v: &Vector, times: i128) -> Sparse<i128> {
        let table = &self.tables[block];
        let pairs = u.iter().flat_map(|&(i, a)| {
            v.iter()
                .map(move |&(j, b)| (table[position(i, j)], times * i128::from(a) * i128::from(b)))
        });
        merged(pairs.collect())
    }

    pub(super) fn residues(&self, column: &Sparse<i128>) -> Sparse<Residue> {
        let times = |&(product, factor): &(usize, i128)| {
            let factor = Residue::of(factor);
            self.products[product]
                .residues
                .iter()
                .map(move |(row, value)| (*row, value.times(factor)))
        };
        column.iter().flat_map(times).collect()
    }

    pub(super) fn exact(&self, column: &Sparse<i128>) -> Sparse<Rational> {
        let times = |&(product, factor): &(usize, i128)| {
            self.products[product]
                .exact
                .iter()
                .map(move |(row, value)| (*row, Rational::from(value * factor)))
        };
        column.iter().flat_map(times).collect()
    }

    /// There are none if they force every witness to be zero.
    pub(super) fn equations(&self, face: &Face, budget: &Budget) -> Option<Equations> {
        let (mut columns, mut order) = (Vec::new(), Vec::new());
        for part in &face.parts {
            for (i, j) in triangle(part.vectors.len()) {
                let column = self.column(
                    part.block,
                    &part.vectors[i],
                    &part.vectors[j],
                    if i == j { 1 } else { 2 },
                );
                // Short columns with small numbers leave small denominators.
                let lengths = column.iter().map(|(product, factor)| {
                    self.products[*product].floats.len() as f64 * (*factor as f64).abs()
                });
                let place = (
                    self.need(part),
                    self.blocks[part.block].multiplies,
                    lengths.sum::<f64>() as u64,
                );
                order.push((place, columns.len()));
                columns.push(column);
                if i == j && budget.is_spent() {
                    return None;
                }
            }
        }
        order.sort_unstable();
        let (mut echelon, mut bound, mut witnessed) = (Echelon::new(self.rows), Vec::new(), false);
        for ((need, ..), k) in order {
            if bound.len() == self.rows || !echelon.take(&self.residues(&columns[k])) {
                witnessed |= need.is_some();
            } else if budget.is_spent() {
                return None;
            } else {
                bound.push(k);
            }
        }
        witnessed.then_some(Equations { columns, echelon, bound })
    }

    /// The columns on independent rows. The dependent rows are mixed in, since the pivots' rows
    /// alone can be badly conditioned.
    pub(super) fn floats(&self, columns: &[Sparse<i128>], pivots: &[usize]) -> Matrix {
        let mut places = vec![None; self.rows];
        pivots.iter().enumerate().for_each(|(place, &row)| places[row] = Some(place));
        let mut count = pivots.len();
        for (row, _) in
            columns.iter().flatten().flat_map(|(product, _)| &self.products[*product].floats)
        {
            places[*row].get_or_insert_with(|| (count, count += 1).0);
        }
        let mut matrix = Matrix::zeros(count, columns.len());
        for (k, column) in columns.iter().enumerate() {
            for &(product, factor) in column {
                for (row, value) in &self.products[product].floats {
                    matrix[(places[*row].unwrap_or(0), k)] += factor as f64 * value;
                }
            }
        }
        if count == pivots.len() {
            return matrix;
        }
        let mut rng = fastrand::Rng::with_seed(0);
        let mixed =
            |i, j| if j < pivots.len() { f64::from(i == j) } else { f64::from(rng.i8(..)) / 512.0 };
        Matrix::from_fn(pivots.len(), count, mixed) * matrix
    }
}

/// The vectors of `space` that an involution of the monomials multiplies by `sign`.
fn eigenspace(space: &[Vector], images: &[usize], sign: i64) -> Vec<Vector> {
    let projected = space.iter().filter_map(|vector| {
        let image = vector.iter().map(|&(i, value)| (images[i], sign * value));
        let sum = merged(vector.iter().copied().chain(image).collect());
        let first = sum.first().filter(|(i, _)| *i == vector[0].0)?.1;
        Some(sum.into_iter().map(|(i, value)| (i, value / first)).collect())
    });
    projected.collect()
}
