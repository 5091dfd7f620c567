//! What a model is trained on: an endless list of pairs, from a recipe or from the user's own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};

use super::pairs::{Pair, Recipe};
use super::text;

/// The pairs that stand for all of the data.
const SAMPLE: u64 = 5000;
/// Steps of this prime visit every pair of a shorter list, and part those that were neighbours.
const STRIDE: u128 = 2_654_435_761;

#[derive(Debug, Serialize)]
pub enum Data {
    Synthetic(Recipe),
    /// Not empty, and each has a target. Only a digest of them is serialised.
    Listed(#[serde(serialize_with = "digest")] Vec<Pair>),
}

fn digest<S: Serializer>(pairs: &[Pair], serializer: S) -> Result<S::Ok, S::Error> {
    let bytes = pairs.iter().flat_map(|pair| pair.prompt.bytes().chain(pair.completion.bytes()));
    bytes
        .fold(0, |sum: u64, byte| sum.wrapping_mul(257).wrapping_add(byte.into()))
        .serialize(serializer)
}

impl Data {
    pub fn pair(&self, index: u64) -> Pair {
        match self {
            Self::Synthetic(recipe) => recipe.pair(index),
            Self::Listed(pairs) => {
                pairs[(u128::from(index) * STRIDE % pairs.len() as u128) as usize].clone()
            }
        }
    }

    pub fn sample(&self) -> impl Iterator<Item = Pair> {
        (0..SAMPLE).map(|index| self.pair(index))
    }

    /// The tokens for a model that knows only this data: the pieces that come often enough to be
    /// learned, and those from which the rest can be spelled.
    pub fn pieces(&self) -> BTreeSet<String> {
        let mut counts = BTreeMap::<String, usize>::new();
        for Pair { prompt, completion, .. } in self.sample() {
            for piece in text::pieces(&prompt).into_iter().chain(text::pieces(&completion)) {
                *counts.entry(piece.into()).or_default() += 1;
            }
        }
        // Even a rare monomial of the prompt is best read as one token: its half is then a lookup.
        let is_kept = |(piece, count): &(String, usize)| {
            *count >= if piece.starts_with('x') { 2 } else { 10 }
        };
        let common = counts.into_iter().filter(is_kept).map(|(piece, _)| piece);
        common.chain([" + ", " - ", ")^2 + ", "*(", ")^2\n"].map(String::from)).collect()
    }
}
