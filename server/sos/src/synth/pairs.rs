//! Training data: polynomials, each with a sum of squares that equals it exactly.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::conjecture::expand;
use super::gram::{Gram, Method};
use super::target::Target;
use super::text;
use crate::algebra::monomial::Monomial;
use crate::limits::{ATOMS, DEGREE};

/// In the form that trainers call "prompt and completion".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub prompt: String,
    pub completion: String,
    #[serde(default)]
    pub method: Option<Method>,
}

impl Pair {
    /// The polynomial in the prompt, if the prompt is ours.
    pub fn target(&self) -> Option<Target> {
        Target::read(self.prompt.strip_prefix(text::OPENING)?.strip_suffix(text::CLOSING)?)
    }
}

/// An endless, seeded list of pairs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recipe {
    pub variables: RangeInclusive<usize>,
    /// The most that a polynomial has.
    pub degree: usize,
    /// How many monomials the squares are made of, unless the variables need more or allow fewer.
    pub basis: RangeInclusive<usize>,
    /// The chance that two of those monomials meet.
    pub density: f64,
    /// The greatest size of a number that is drawn.
    pub coefficients: i32,
    pub methods: Vec<Method>,
    pub seed: u64,
}

impl Recipe {
    /// What is wrong with it, if anything. [`Self::pair`] is for recipes with no fault.
    pub fn fault(&self) -> Option<String> {
        let within = |range: &RangeInclusive<usize>, most| {
            !range.is_empty() && *range.start() >= 1 && *range.end() <= most
        };
        let rules = [
            (within(&self.variables, ATOMS), format!("variables must be from 1 to {ATOMS}")),
            (
                (2..=DEGREE).contains(&self.degree) && self.degree.is_multiple_of(2),
                format!("degree must be even, and from 2 to {DEGREE}"),
            ),
            (within(&self.basis, 64), "basis must have from 1 to 64 monomials".into()),
            ((0.0..=1.0).contains(&self.density), "density must be from 0 to 1".into()),
            ((1..=1000).contains(&self.coefficients), "coefficients must be from 1 to 1000".into()),
            (!self.methods.is_empty(), "methods must not be empty".into()),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, rule)| format!("the {rule}"))
    }

    /// It depends on the recipe and the index alone.
    pub fn pair(&self, index: u64) -> Pair {
        // Seeds that are close give streams that are alike, so each part is hashed first.
        let hashed = |seed| Rng::with_seed(seed).u64(..);
        let mut rng = Rng::with_seed(hashed(hashed(self.seed).wrapping_add(index)));
        let basis = self.draw_basis(&mut rng);
        let method = self.methods[rng.usize(..self.methods.len())];
        let mut gram =
            Gram { rng: &mut rng, basis: &basis, density: self.density, bound: self.coefficients };
        let squares = gram.squares(method);
        Pair {
            prompt: text::prompt(&text::polynomial(&expand(&squares))),
            completion: text::completion(&squares),
            method: Some(method),
        }
    }

    /// Monomials in which every variable occurs, from the greatest down.
    fn draw_basis(&self, rng: &mut Rng) -> Vec<Monomial> {
        let (variables, half) = (rng.usize(self.variables.clone()), self.degree / 2);
        let size = rng.usize(self.basis.clone()).max(variables.div_ceil(half));
        // Each factor of a monomial is a variable or, as the index past them, 1.
        let mut factors: Vec<_> = (0..variables).collect();
        factors.resize_with(size * half, || rng.usize(..=variables));
        rng.shuffle(&mut factors);
        // The spare factors replace monomials that came twice.
        factors.resize_with(4 * size * half, || rng.usize(..=variables));
        let mut basis = BTreeSet::new();
        for factors in factors.chunks(half) {
            if basis.len() < size {
                let present = factors.iter().filter(|&&v| v < variables);
                basis.insert(Monomial::from_powers(present.map(|&v| (v, 1))));
            }
        }
        basis.into_iter().rev().collect()
    }
}
