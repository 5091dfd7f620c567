//! The theorems that a place can cite: the imported ones, and those above it in its file.

use std::sync::Arc;

use tiller_lean::{Entry, Error, Index, Premise, State};

use super::relevance::{Relevant, Theorems};
use super::similar::{Borrowed, from_similar};
use crate::check::Place;
use crate::text::line_start;

/// For each goal, Lean looks at the likeliest premises, and at more of those that may match.
const LIKELIEST: usize = 32;
const MATCHING: usize = 64;
const RANKED: usize = 600;
const INSTANCES: usize = 12;
const NEIGHBOURS: usize = 12;

pub struct Library {
    index: Arc<Index>,
    own: Vec<Entry>,
}

fn lines(text: &str, (first, last): (u32, u32)) -> String {
    text[line_start(text, first as usize)..line_start(text, last as usize + 1)].to_owned()
}

impl Library {
    pub async fn at(place: &Place, index: Arc<Index>) -> Result<Self, Error> {
        Ok(Self { index, own: place.own_entries().await? })
    }

    fn theorems(&self) -> Theorems<'_> {
        Theorems { index: &self.index, own: &self.own }
    }

    async fn names(&self, state: &State) -> Result<Vec<&str>, Error> {
        let theorems = self.theorems();
        let mut relevant = theorems.relevant(&state.query().await?, RANKED).into_iter();
        let mut chosen: Vec<Relevant> = relevant.by_ref().take(LIKELIEST).collect();
        chosen.extend(relevant.filter(|relevant| relevant.may_match).take(MATCHING));
        Ok(chosen.iter().map(|relevant| &*theorems.entry(relevant.position).name).collect())
    }

    /// The theorems that are likely to help with the first goal of `state`, the likeliest first.
    pub async fn premises(&self, state: &State) -> Result<Vec<Premise>, Error> {
        Ok(state.premises(&self.names(state).await?).await?.into_iter().flatten().collect())
    }

    pub async fn instances(&self, state: &State) -> Result<Vec<String>, Error> {
        state.instances(&self.names(state).await?, INSTANCES).await
    }

    /// From the source texts of the theorems that are most like the goal.
    pub async fn borrow(&self, place: &Place, state: &State) -> Result<Borrowed, Error> {
        let (theorems, (above, start)) = (self.theorems(), place.text_above());
        let text = |position| {
            let range = theorems.entry(position).lines?;
            Some(if position < self.index.entries.len() {
                lines(&std::fs::read_to_string(self.index.source(position)?).ok()?, range)
            } else {
                lines(above, range)
            })
        };
        let neighbours = theorems.neighbours(&state.query().await?, NEIGHBOURS);
        Ok(from_similar(&above[start..], &Vec::from_iter(neighbours.into_iter().filter_map(text))))
    }
}
