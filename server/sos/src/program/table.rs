//! The linear equations that Gram matrices must meet, with one for each orbit of monomials that
//! division by the system's equations leaves.

use std::hash::BuildHasher;

use rug::Rational;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::basis::{Block, Plan, Setting};
use crate::algebra::linear::{Residue, Sparse};
use crate::algebra::monomial::Monomial;
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::numeric::packing::{position, triangle};
use crate::system::Symmetry;

/// What one entry of a Gram matrix adds to each equation.
pub(super) struct Product {
    pub exact: Sparse<Rational>,
    pub floats: Sparse<f64>,
    pub residues: Sparse<Residue>,
}

pub struct Program<'a> {
    pub(super) group: &'a [Symmetry],
    pub(super) blocks: Vec<Block>,
    /// For each block, the product at each place of the upper triangle.
    pub(super) tables: Vec<Vec<usize>>,
    pub(super) products: Vec<Product>,
    pub(super) rows: usize,
    /// For each block, the monomials that the presolve has left.
    pub(super) alive: Vec<Vec<usize>>,
    /// About how many of the rows are independent.
    pub(super) rank: usize,
}

/// Writes the mean of a monomial's orbit in rows.
struct Rows<'a> {
    setting: &'a Setting,
    group: &'a [Symmetry],
    orbits: FxHashMap<Monomial, usize>,
    means: Vec<Sparse<Rational>>,
    numbers: FxHashMap<Monomial, usize>,
    standard_orbits: usize,
}

impl Rows<'_> {
    fn mean(&mut self, monomial: Monomial, budget: &Budget) -> Option<&Sparse<Rational>> {
        if let Some(&orbit) = self.orbits.get(&monomial) {
            return Some(&self.means[orbit]);
        }
        let (ideal, number) = (&self.setting.ideal, self.means.len());
        let images = self.group.iter().map(|symmetry| monomial.renamed(&symmetry.variables));
        let orbit: Vec<_> =
            images.filter(|image| self.orbits.insert(*image, number).is_none()).collect();
        self.standard_orbits += usize::from(orbit.iter().all(|m| ideal.is_standard(m)));
        let mut row = |m: &Monomial| {
            let next = self.numbers.len();
            *self.numbers.entry(*m).or_insert(next)
        };
        self.means.push(if ideal.is_zero() {
            vec![(row(&monomial), 1.into())]
        } else {
            let share = Rational::from((1, orbit.len()));
            let mean = orbit.into_iter().map(|m| (m, share.clone())).collect();
            ideal.remainder(&mean, budget)?.terms().map(|(m, c)| (row(m), c.clone())).collect()
        });
        self.means.last()
    }

    fn product(&mut self, poly: &Poly, shift: Monomial, budget: &Budget) -> Option<Product> {
        let mut exact = Sparse::new();
        for (m, c) in poly.terms() {
            let mean = self.mean(*m * shift, budget)?.iter();
            exact.extend(mean.map(|(row, value)| {
                (*row, if *value == 1 { c.clone() } else { Rational::from(c * value) })
            }));
        }
        exact.sort_by_key(|(row, _)| *row);
        exact.dedup_by(|later, earlier| {
            (later.0 == earlier.0).then(|| earlier.1 += &later.1).is_some()
        });
        exact.retain(|(_, value)| *value != 0);
        let floats = exact.iter().map(|(row, value)| (*row, value.to_f64())).collect();
        let residues =
            exact.iter().map(|(row, value)| (*row, Residue::of_rational(value))).collect();
        Some(Product { exact, floats, residues })
    }
}

impl Setting {
    /// The program for a plan, unless it has more than about `entries` entries.
    pub fn program(&self, plan: &Plan, entries: usize, budget: &Budget) -> Option<Program<'_>> {
        let group = if plan.sparsity.is_some() { &self.group[..1] } else { &self.group };
        Program::new(self, group, self.blocks(plan, entries)?, budget)
    }
}

impl<'a> Program<'a> {
    pub(super) fn new(
        setting: &'a Setting,
        group: &'a [Symmetry],
        blocks: Vec<Block>,
        budget: &Budget,
    ) -> Option<Self> {
        let (orbits, means, numbers) = Default::default();
        let mut rows = Rows { setting, group, orbits, means, numbers, standard_orbits: 0 };
        let (mut tables, mut products) = (Vec::new(), Vec::new());
        for block in &blocks {
            let start = if block.multiplies { -&setting.system.target } else { Poly::constant(1) };
            let poly =
                block.factors.iter().fold(start, |p, &i| &p * &setting.system.constraints[i].poly);
            let mut known = FxHashMap::default();
            let mut table = Vec::new();
            for (i, j) in triangle(block.monomials.len()) {
                let monomial = block.monomials[i] * block.monomials[j];
                let number = *known.entry(monomial).or_insert(products.len());
                if number == products.len() {
                    products.push(rows.product(&poly, monomial, budget)?);
                }
                table.push(number);
                if i == j && budget.is_spent() {
                    return None;
                }
            }
            tables.push(table);
        }
        let alive = blocks.iter().map(|block| (0..block.monomials.len()).collect()).collect();
        let mut program =
            Self { group, blocks, tables, products, rows: rows.numbers.len(), alive, rank: 0 };
        let used = program.presolve();
        program.rank = if setting.ideal.is_zero() {
            used
        } else {
            used.min(rows.standard_orbits.max(used / group.len()))
        };
        Some(program)
    }

    /// Drops the monomials of any equation that sets a sum of diagonal entries to zero. What is
    /// left lies within half the Newton polytope. Returns the number of rows still in use.
    fn presolve(&mut self) -> usize {
        const POSITIVE: u8 = 1;
        const NEGATIVE: u8 = 2;
        loop {
            let mut signs = vec![0; self.rows];
            for (table, alive) in self.tables.iter().zip(&self.alive) {
                for (i, j) in triangle(alive.len()) {
                    for (row, value) in &self.products[table[position(alive[i], alive[j])]].floats {
                        signs[*row] |= if i != j {
                            POSITIVE | NEGATIVE
                        } else if *value > 0.0 {
                            POSITIVE
                        } else {
                            NEGATIVE
                        };
                    }
                }
            }
            let mut changed = false;
            for (table, alive) in self.tables.iter().zip(&mut self.alive) {
                let before = alive.len();
                alive.retain(|&i| {
                    let mut rows = self.products[table[position(i, i)]].floats.iter();
                    rows.all(|(row, _)| signs[*row] == POSITIVE | NEGATIVE)
                });
                changed |= alive.len() < before;
            }
            if !changed {
                return signs.iter().filter(|signs| **signs != 0).count();
            }
        }
    }

    /// Equal for two programs of one system that differ only in what the presolve has dropped.
    pub fn fingerprint(&self) -> u64 {
        let living = self.blocks.iter().zip(&self.alive).filter(|(_, alive)| !alive.is_empty());
        let each = living.map(|(block, alive)| {
            let monomials: Vec<_> = alive.iter().map(|&i| block.monomials[i]).collect();
            (&block.factors, block.multiplies, monomials)
        });
        FxBuildHasher.hash_one(each.collect::<Vec<_>>())
    }
}
