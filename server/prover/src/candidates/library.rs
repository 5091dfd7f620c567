//! The theorems that a place can cite: the imported ones, and those above it in its file.

use std::collections::HashSet;
use std::sync::Arc;

use tiller_lean::{Entry, Error, Feature, Index, Premise, State};

use crate::check::Place;

/// How many premises are looked at for each goal.
const PREMISES: usize = 96;

pub struct Library {
    index: Arc<Index>,
    own: Vec<Entry>,
}

impl Library {
    pub async fn at(place: &Place, index: Arc<Index>) -> Result<Self, Error> {
        Ok(Self { index, own: place.own_entries().await? })
    }

    fn rank(&self, goal: &HashSet<Feature>) -> Vec<&str> {
        let index = &self.index;
        let total = |features: &mut dyn Iterator<Item = &Feature>| {
            features.map(|&f| index.weight(f)).sum::<f32>()
        };
        let goal_weight = total(&mut goal.iter());
        // A lemma is usually about a part of the goal, so what only the goal has counts for less.
        let score = |shared: f32, own: f32| shared / (own + 0.35 * (goal_weight - shared) + 1.0);
        let mut shared = vec![0.0; index.entries.len()];
        for &feature in goal {
            let weight = index.weight(feature);
            index.having(feature).iter().for_each(|&position| shared[position as usize] += weight);
        }
        let imported = index
            .entries
            .iter()
            .enumerate()
            .map(|(i, entry)| (score(shared[i], index.weights[i]), entry));
        // What is proved in a file is mostly proved for use in that file.
        let own = self.own.iter().map(|entry| {
            let shared = total(&mut entry.likeness.iter().filter(|f| goal.contains(f)));
            (1.25 * score(shared, total(&mut entry.likeness.iter())), entry)
        });
        let mut ranked: Vec<_> = imported.chain(own).filter(|(score, _)| *score > 0.02).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().take(PREMISES).map(|(_, entry)| &*entry.name).collect()
    }

    /// The theorems that are most like the first goal of `state`, the likest first.
    pub async fn premises(&self, state: &State) -> Result<Vec<Premise>, Error> {
        let query = state.query().await?;
        let names = self.rank(&query.target.into_iter().chain(query.context).collect());
        Ok(state.premises(&names).await?.into_iter().flatten().collect())
    }
}
