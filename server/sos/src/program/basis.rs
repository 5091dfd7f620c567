//! Chooses the blocks of a program: which products of constraints, and which monomials for each.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::sparsity::{self, Sparsity};
use crate::algebra::ideal::Ideal;
use crate::algebra::monomial::{Monomial, members};
use crate::algebra::poly::Poly;
use crate::budget::Budget;
use crate::system::{Constraint, Symmetry, System};

/// The need that the witnesses of strictness meet. Later numbers belong to the multiplier.
pub const STRICTNESS: usize = 0;

/// The shape of a certificate.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Plan {
    /// The weight of the target's multiplier.
    pub multiplier: i32,
    /// By how much the terms may outweigh their sum.
    pub surplus: i32,
    /// How many constraints other than variables a term may have as factors.
    pub depth: usize,
    pub sparsity: Option<Sparsity>,
    /// How many roots a term may have, if not all. The multiplier then has none.
    pub roots: Option<u32>,
}

/// A Gram matrix to be found, whose sum of squares is multiplied by some constraints.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Block {
    pub factors: Vec<usize>,
    pub monomials: Vec<Monomial>,
    /// It belongs to the target's multiplier.
    pub multiplies: bool,
    /// Of the blocks that witness one need, such as strictness, at least one must be positive.
    pub witnesses: Option<usize>,
}

impl Block {
    pub fn squares(factors: Vec<usize>, monomials: Vec<Monomial>) -> Self {
        Self { factors, monomials, multiplies: false, witnesses: None }
    }
}

/// A system, with what all of its programs share.
pub struct Setting {
    pub system: System,
    pub(super) ideal: Ideal,
    pub(super) group: Vec<Symmetry>,
    pub homogeneous: bool,
    /// Weights in which no terms can cancel at the top, each with the target's greatest.
    directions: Vec<(Vec<i32>, i32)>,
    /// The span of the parities that occur, in echelon form.
    parities: Vec<u64>,
}

/// Counts work down, so that a program too large to solve is not built either.
struct Allowance(usize);

impl Allowance {
    fn spend(&mut self, amount: usize) -> Option<()> {
        self.0.checked_sub(amount).map(|left| self.0 = left)
    }
}

fn reduced(parities: &[u64], parity: u64) -> u64 {
    parities.iter().fold(parity, |parity, other| parity.min(parity ^ other))
}

/// Directions that bound the Newton polytope well enough: the presolve removes the rest.
fn directions(system: &System) -> Vec<(Vec<i32>, i32)> {
    let variables: Vec<_> = members(system.variables()).collect();
    let n = variables.len();
    let mut subsets: Vec<u64> = match n {
        0..=8 if system.target.size() << n < 200_000 => (1..1 << n).collect(),
        _ => (0..n).map(|i| 1 << i).chain([(1 << n) - 1]).collect(),
    };
    subsets.sort_by_key(|subset| subset.count_ones());
    let direction = |subset: u64, sign: i32| {
        let mut weights = vec![0; system.grading.weights.len()];
        let each = members(subset).map(|i| variables[i]);
        each.for_each(|v| weights[v] = sign * system.grading.weights[v]);
        weights
    };
    let signed = system.signed_variables(false);
    let cannot_cancel = |weights: &Vec<i32>| {
        let top_is_nonnegative = |poly: &Poly| {
            let top = poly.weights(weights).1;
            let mut terms = poly.terms().filter(|(m, _)| m.weight(weights) == top);
            terms.all(|(m, c)| *c > 0 && m.parity() & !signed == 0)
        };
        let is_homogeneous = |poly: &Poly| poly.weights(weights).0 == poly.weights(weights).1;
        system.equations.iter().all(is_homogeneous)
            && system
                .constraints
                .iter()
                .all(|c| is_homogeneous(&c.poly) || top_is_nonnegative(&c.poly))
    };
    let all = subsets.into_iter().flat_map(|subset| [direction(subset, 1), direction(subset, -1)]);
    let with_bound = |weights: Vec<i32>| (system.target.weights(&weights).1, weights);
    let all = all.filter(|weights| !system.target.is_zero() && cannot_cancel(weights));
    all.map(with_bound).map(|(bound, weights)| (weights, bound)).collect()
}

impl Setting {
    pub fn new(system: System, budget: &Budget) -> Self {
        let mut parities = Vec::new();
        let inequalities = system.polys().take(1 + system.constraints.len());
        let whole = inequalities.flat_map(Poly::monomials).map(Monomial::parity);
        // A change of signs may negate an equation.
        let relative = system.equations.iter().flat_map(|equation| {
            equation
                .monomials()
                .zip(equation.monomials().skip(1))
                .map(|(m, n)| m.parity() ^ n.parity())
        });
        for parity in whole.chain(relative) {
            parities.extend(Some(reduced(&parities, parity)).filter(|parity| *parity != 0));
        }
        Self {
            ideal: Ideal::new(&system.equations, &system.grading, budget),
            group: system.symmetries(),
            homogeneous: system.is_homogeneous(),
            directions: directions(&system),
            parities,
            system,
        }
    }

    pub fn symmetries(&self) -> usize {
        self.group.len()
    }

    /// The weight of a plan's terms.
    pub fn weight(&self, plan: &Plan) -> i32 {
        self.system.grading.weight(&self.system.target) + plan.multiplier + plan.surplus
    }

    /// The blocks, with none if the plan makes no sense. Gives up past about `entries` entries.
    pub(super) fn blocks(&self, plan: &Plan, entries: usize) -> Option<Vec<Block>> {
        let allowance = &mut Allowance(entries);
        let mut multiplier = self.layer(
            plan.multiplier,
            &Plan { depth: plan.depth.min(1), roots: plan.roots.map(|_| 0), ..*plan },
            &[],
            allowance,
        )?;
        let top = |weights: &[i32]| {
            let each = multiplier.iter().flat_map(|block| {
                let below = self.factor_weight(&block.factors, weights);
                block.monomials.iter().map(move |m| below + 2 * m.weight(weights))
            });
            each.max().unwrap_or(i32::MIN / 2)
        };
        if top(&self.system.grading.weights) < plan.multiplier {
            return Some(Vec::new());
        }
        let bounds: Vec<_> = self
            .directions
            .iter()
            .map(|(weights, bound)| (&weights[..], bound + top(weights)))
            .collect();
        let mut blocks = match plan.sparsity {
            None => self.layer(self.weight(plan), plan, &bounds, allowance)?,
            Some(sparsity) => {
                let cliques = sparsity::cliques(&self.system.target, sparsity)?;
                allowance.spend(cliques.iter().map(|clique| clique.len().pow(2) / 2).sum())?;
                cliques.into_iter().map(|monomials| Block::squares(Vec::new(), monomials)).collect()
            }
        };
        if self.system.strict {
            let witnesses = self.witnesses(&mut blocks, self.weight(plan), STRICTNESS);
            if witnesses.is_empty() {
                return Some(Vec::new());
            }
            blocks.extend(witnesses);
        }
        if plan.multiplier == 0 {
            multiplier = vec![Block::squares(Vec::new(), vec![Monomial::ONE])];
        }
        let mut witnesses = self.witnesses(&mut multiplier, plan.multiplier, STRICTNESS + 1);
        if witnesses.is_empty() {
            witnesses = self.pure_powers(plan.multiplier);
        }
        if witnesses.is_empty() {
            return Some(Vec::new());
        }
        let multiplier = multiplier.into_iter().chain(witnesses);
        blocks.extend(multiplier.map(|block| Block { multiplies: true, ..block }));
        Some(blocks)
    }

    fn factor_weight(&self, factors: &[usize], weights: &[i32]) -> i32 {
        factors.iter().map(|&i| self.system.constraints[i].poly.weights(weights).1).sum()
    }

    /// All blocks whose terms have the given weight, or less if the system is not homogeneous.
    fn layer(
        &self,
        weight: i32,
        plan: &Plan,
        bounds: &[(&[i32], i32)],
        allowance: &mut Allowance,
    ) -> Option<Vec<Block>> {
        let roots = self.system.varying_roots();
        let shared = plan.roots.unwrap_or(u32::MAX).min(roots.count_ones());
        let subsets = members(roots).fold(vec![0u64], |subsets, v| {
            let is_full = shared == roots.count_ones();
            let with =
                subsets.iter().filter(|set| set.count_ones() < shared).map(|set| set | 1 << v);
            with.chain(subsets.iter().copied().filter(|_| !is_full)).take(allowance.0).collect()
        });
        let mut by_weight = BTreeMap::new();
        let mut blocks = Vec::new();
        for subset in subsets.into_iter().filter(|set| set.count_ones() == shared) {
            let image = |s: &Symmetry| members(subset).map(|v| 1 << s.variables[v]).sum::<u64>();
            if self.group.iter().any(|s| image(s) < subset) {
                continue;
            }
            let (group, absent): (Vec<_>, _) =
                (self.group.iter().filter(|s| image(s) == subset).collect(), roots & !subset);
            for (factors, room) in self.products(weight, plan.depth, absent, allowance)? {
                if self.homogeneous && room % 2 == 1
                    || group.iter().any(|s| s.image(&factors) < factors)
                {
                    continue;
                }
                let monomials = match by_weight.entry((room / 2, absent)) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(self.monomials(
                        room / 2,
                        absent,
                        bounds,
                        allowance.0.isqrt() * 30,
                    )?),
                };
                for monomials in self.classes(&factors, monomials, bounds, &group) {
                    allowance.spend(monomials.len().pow(2) / 2)?;
                    blocks.push(Block::squares(factors.clone(), monomials));
                }
            }
        }
        Some(blocks)
    }

    /// The products of constraints in which no `absent` variable occurs, with the weight left over.
    fn products(
        &self,
        weight: i32,
        depth: usize,
        absent: u64,
        allowance: &mut Allowance,
    ) -> Option<Vec<(Vec<usize>, i32)>> {
        let System { constraints, grading, .. } = &self.system;
        let mut products = vec![(Vec::new(), weight, depth)];
        for (i, Constraint { poly, redundant, .. }) in constraints.iter().enumerate() {
            if *redundant || poly.variables() & absent != 0 {
                continue;
            }
            let (own, deeper) = (grading.weight(poly), usize::from(poly.as_variable().is_none()));
            for k in 0..products.len() {
                let (factors, room, depth) = &products[k];
                if own <= *room && deeper <= *depth {
                    allowance.spend(1)?;
                    products.push(([&factors[..], &[i]].concat(), room - own, depth - deeper));
                }
            }
        }
        Some(products.into_iter().map(|(factors, room, _)| (factors, room)).collect())
    }

    /// The monomials within the bounds, in the classes that changes of sign keep apart. Of the
    /// classes that the group maps to one another, there is one.
    fn classes(
        &self,
        factors: &[usize],
        monomials: &[Monomial],
        bounds: &[(&[i32], i32)],
        group: &[&Symmetry],
    ) -> Vec<Vec<Monomial>> {
        let rooms: Vec<_> = bounds
            .iter()
            .map(|(weights, bound)| (weights, bound - self.factor_weight(factors, weights)))
            .collect();
        let mut classes = BTreeMap::<u64, Vec<Monomial>>::new();
        for m in monomials
            .iter()
            .filter(|m| rooms.iter().all(|(weights, room)| 2 * m.weight(weights) <= *room))
        {
            classes.entry(reduced(&self.parities, m.parity())).or_default().push(*m);
        }
        let is_copy = |class: u64, m: &Monomial| {
            classes.len() > 1
                && group.iter().any(|s| {
                    let image = reduced(&self.parities, m.renamed(&s.variables).parity());
                    image < class && classes.contains_key(&image) && s.image(factors) == factors
                })
        };
        classes
            .iter()
            .filter(|(class, own)| !is_copy(**class, &own[0]))
            .map(|(_, own)| own.clone())
            .collect()
    }

    /// The standard monomials of a weight, from the greatest, unless there are more than `most`.
    fn monomials(
        &self,
        weight: i32,
        absent: u64,
        bounds: &[(&[i32], i32)],
        most: usize,
    ) -> Option<Vec<Monomial>> {
        let weights = &self.system.grading.weights;
        let upper: Vec<_> =
            bounds.iter().filter(|(w, _)| w.iter().all(|w| *w >= 0)).take(64).collect();
        let mut all = vec![Monomial::ONE];
        for v in members(self.system.variables() & !absent) {
            let mut next = 0;
            while let Some(m) = all.get(next).map(|m| *m * Monomial::variable(v)) {
                next += 1;
                let fits = m.weight(weights) <= weight && (weights[v] > 0 || m.exponent(v) < 2);
                if fits
                    && self.ideal.is_standard(&m)
                    && upper.iter().all(|(w, bound)| 2 * m.weight(w) <= *bound)
                {
                    all.push(m);
                }
                if all.len() > most {
                    return None;
                }
            }
        }
        all.retain(|m| !self.homogeneous || m.weight(weights) == weight);
        all.sort_by(|a, b| b.cmp(a));
        Some(all)
    }

    /// Evidently positive terms: those that `blocks` allow, and powers of strict constraints.
    fn witnesses(&self, blocks: &mut Vec<Block>, weight: i32, need: usize) -> Vec<Block> {
        let System { constraints, grading, .. } = &self.system;
        let positive = self.system.signed_variables(true);
        let mut terms = Vec::new();
        blocks.retain(|block| {
            let strict = block.factors.iter().all(|&i| constraints[i].strict);
            let before = terms.len();
            let monomials =
                block.monomials.iter().filter(|m| strict && m.variables() & !positive == 0);
            terms.extend(monomials.map(|m| (block.factors.clone(), *m)));
            block.monomials.len() > 1 || terms.len() == before
        });
        for (i, c) in constraints
            .iter()
            .enumerate()
            .filter(|(_, c)| c.strict && c.poly.as_variable().is_none())
        {
            let own = grading.weight(&c.poly).max(1);
            let powers = (1..=weight / own).filter(|k| !self.homogeneous || k * own == weight);
            terms.extend(powers.map(|k| (vec![i; k as usize], Monomial::ONE)));
        }
        let least = |(factors, m): &(Vec<usize>, Monomial)| {
            let images = self.group.iter().map(|s| (s.image(factors), m.renamed(&s.variables)));
            images.min().expect("a group has its identity")
        };
        terms.sort_by_cached_key(least);
        terms.dedup_by_key(|term| least(term));
        terms
            .into_iter()
            .map(|(factors, m)| Block { witnesses: Some(need), ..Block::squares(factors, vec![m]) })
            .collect()
    }

    /// A power of each variable, all of them needed, so that the sum vanishes only at the origin.
    fn pure_powers(&self, weight: i32) -> Vec<Block> {
        let System { constraints, grading, .. } = &self.system;
        let is_first = |&v: &usize| self.group.iter().all(|s| s.variables[v] >= v);
        let power = |v: usize| {
            let exponent =
                Some(weight / grading.weights[v]).filter(|e| e * grading.weights[v] == weight)?;
            let factors = match exponent % 2 {
                0 => Vec::new(),
                _ => vec![constraints.iter().position(|c| c.poly.as_variable() == Some(v))?],
            };
            let monomials = vec![Monomial::ONE.with(v, exponent as u32 / 2)];
            Some(Block {
                witnesses: Some(STRICTNESS + 1 + v),
                ..Block::squares(factors, monomials)
            })
        };
        members(self.system.variables() & !grading.roots)
            .filter(is_first)
            .filter_map(power)
            .collect()
    }
}
