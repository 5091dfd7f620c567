//! A polynomial problem with no trace of Lean, and the identity that solves it.

use rug::Rational;

use crate::algebra::ideal::Grading;
use crate::algebra::monomial::members;
use crate::algebra::poly::Poly;
use crate::algebra::symmetry::{self, Permutation, renamed};
use crate::budget::Budget;

/// A polynomial known to be nonnegative.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Constraint {
    pub poly: Poly,
    /// It is known to be positive.
    pub strict: bool,
    /// The others imply that it is nonnegative, so only its strictness is of use.
    pub redundant: bool,
}

/// The claim that `target` is nonnegative, or positive if `strict`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct System {
    pub target: Poly,
    pub strict: bool,
    pub constraints: Vec<Constraint>,
    pub equations: Vec<Poly>,
    pub grading: Grading,
}

/// A permutation of the variables, and the one of the constraints that goes with it.
#[derive(Clone, Debug)]
pub struct Symmetry {
    pub variables: Permutation,
    pub constraints: Permutation,
}

/// `weight * root²`, times some constraints.
#[derive(Clone, Debug)]
pub struct Term {
    pub weight: Rational,
    pub factors: Vec<usize>,
    pub root: Poly,
}

/// The sum of `multiplier`, times the target, is the sum of `terms`, modulo the equations.
#[derive(Clone, Default, Debug)]
pub struct Identity {
    pub multiplier: Vec<Term>,
    pub terms: Vec<Term>,
}

impl Identity {
    /// Whether Lean may get through it in the time that is left.
    pub fn can_be_checked(&self, budget: &Budget) -> bool {
        const CHARACTERS_IN_A_SECOND: f64 = 4e4;
        self.length().0 < CHARACTERS_IN_A_SECOND * (budget.seconds() + 0.5)
    }

    /// About how many characters it takes, and how many of them are the weights' digits.
    pub fn length(&self) -> (f64, f64) {
        let digits = |bits: u32| f64::from(bits) * std::f64::consts::LOG10_2;
        let terms = self.multiplier.iter().chain(&self.terms);
        let weight = |Term { weight, .. }: &Term| {
            digits(weight.numer().significant_bits() + weight.denom().significant_bits())
        };
        let weights: f64 = terms.clone().map(weight).sum();
        let root =
            |Term { root, .. }: &Term| 6.0 + root.size() as f64 * (8.0 + digits(root.bits()));
        (weights + terms.map(root).sum::<f64>(), weights)
    }

    pub fn of_squares(squares: Vec<(Rational, Poly)>) -> Self {
        let term = |(weight, root): (Rational, Poly)| Term {
            weight: weight * root.content().square(),
            factors: Vec::new(),
            root: root.normalized(),
        };
        Self {
            multiplier: vec![term((1.into(), Poly::constant(1)))],
            terms: squares.into_iter().map(term).collect(),
        }
    }
}

impl Symmetry {
    pub fn image(&self, factors: &[usize]) -> Vec<usize> {
        let mut image: Vec<_> = factors.iter().map(|&factor| self.constraints[factor]).collect();
        image.sort_unstable();
        image
    }
}

impl System {
    pub fn unconstrained(target: Poly) -> Self {
        let grading = Grading::uniform((u64::BITS - target.variables().leading_zeros()) as usize);
        Self { target, strict: false, constraints: Vec::new(), equations: Vec::new(), grading }
    }

    pub fn polys(&self) -> impl Iterator<Item = &Poly> + Clone {
        let constraints = self.constraints.iter().map(|constraint| &constraint.poly);
        std::iter::once(&self.target).chain(constraints).chain(&self.equations)
    }

    pub fn variables(&self) -> u64 {
        self.polys().fold(0, |set, poly| set | poly.variables())
    }

    /// The variables that are themselves constraints, and strict ones if `strict`.
    pub fn signed_variables(&self, strict: bool) -> u64 {
        let each = self.constraints.iter().filter(|c| c.strict || !strict);
        each.filter_map(|c| c.poly.as_variable()).fold(0, |set, v| set | 1 << v)
    }

    /// The roots that are not constants.
    pub fn varying_roots(&self) -> u64 {
        let roots = members(self.grading.roots & self.variables());
        roots.filter(|&v| self.grading.weights[v] > 0).map(|v| 1 << v).sum()
    }

    /// The most of those in a term of the target.
    pub fn roots_in_a_term(&self) -> u32 {
        let roots = self.varying_roots();
        self.target.monomials().map(|m| (m.variables() & roots).count_ones()).max().unwrap_or(0)
    }

    pub fn is_homogeneous(&self) -> bool {
        self.polys().all(|poly| self.grading.is_homogeneous(poly))
    }

    /// The identity comes first.
    pub fn symmetries(&self) -> Vec<Symmetry> {
        let constraints = |images: &[usize]| -> Option<Permutation> {
            let find = |c: &Constraint| {
                let image = Constraint { poly: renamed(&c.poly, images), ..*c };
                self.constraints.iter().position(|other| *other == image)
            };
            self.constraints.iter().map(find).collect()
        };
        let keeps = |images: &[usize]| {
            let weights = &self.grading.weights;
            let is_equation =
                |image: Poly| self.equations.iter().any(|e| e.ratio(&image).is_some());
            images.iter().zip(weights).all(|(&image, weight)| weights[image] == *weight)
                && self.target.terms().all(|(m, c)| self.target.get(&m.renamed(images)) == Some(c))
                && self.equations.iter().all(|equation| is_equation(renamed(equation, images)))
                && constraints(images).is_some()
        };
        let group = symmetry::group(self.grading.weights.len(), self.polys(), &keeps).into_iter();
        group
            .filter_map(|variables| {
                Some(Symmetry { constraints: constraints(&variables)?, variables })
            })
            .collect()
    }
}
