//! A spot with the goals that Lean has there.

use tiller_lean::{Entry, Fault, Hole, State};

use super::spot::{Checked, Rejection, Spot};
use crate::task::Error;
use crate::text::{Printer, layouts, line_number};

pub struct Place {
    pub spot: Spot,
    pub hole: Hole,
}

/// Why Lean gave no goal that is worth trying.
fn obstacle(spot: &Spot, hole: &Hole) -> Option<Error> {
    let located =
        |fault: &Fault| (line_number(&spot.shadow, fault.offset), fault.summary().to_owned());
    if let Some((line, message)) = hole.misstated.as_ref().map(located) {
        return Some(Error::Misstated { line, message });
    }
    let offset = spot.sorry().start;
    let before = hole.faults.iter().filter(|fault| fault.offset < offset);
    let after = hole.faults.iter().filter(|fault| fault.offset > offset);
    let cause = before.max_by_key(|fault| fault.offset).or(after.min_by_key(|fault| fault.offset));
    let blocked = cause.map(located).map(|(line, message)| Error::Blocked { line, message });
    hole.states.is_empty().then(|| blocked.unwrap_or(Error::Unused))
}

impl Place {
    /// Also gives the declaration's name, which is known even where its goal is not. With
    /// `first_only`, Lean stops at the place, which is faster but finds one state at most.
    pub async fn open(
        spot: Result<Spot, Error>,
        first_only: bool,
    ) -> (String, Result<Self, Error>) {
        let found = async {
            let spot = spot?;
            Ok((spot.document.hole(&spot.shadow, spot.sorry().start, first_only).await?, spot))
        };
        match found.await {
            Err(error) => (String::new(), Err(error)),
            Ok((hole, mut spot)) => {
                spot.stop = Some(hole.stop);
                (hole.name.clone(), obstacle(&spot, &hole).map_or(Ok(Self { spot, hole }), Err))
            }
        }
    }

    /// The first, where there are several, as after `<;>`.
    pub fn state(&self) -> &State {
        &self.hole.states[0]
    }

    /// The text up to the place, and where the declaration starts in it.
    pub fn text_above(&self) -> (&str, usize) {
        (&self.spot.shadow[..self.spot.sorry().start], self.hole.start)
    }

    /// The theorems that the file declares above the place.
    pub async fn own_entries(&self) -> Result<Vec<Entry>, tiller_lean::Error> {
        self.spot.document.entries(&self.spot.shadow, self.hole.start).await
    }

    async fn recheck_layouts(&self, write: Printer<'_>) -> Checked {
        let (sorry, mut first_rejection) = (self.spot.sorry(), None);
        for edit in layouts(&self.spot.shadow, sorry.clone(), self.hole.is_term, write) {
            match self.spot.recheck(sorry.start - edit.range.start, &edit.text).await? {
                Ok(draft) => return Ok(Ok(draft)),
                Err(rejection) => first_rejection.get_or_insert(rejection),
            };
        }
        Ok(Err(first_rejection.expect("there is always a layout")))
    }

    /// Lays the tactics out, and has Lean elaborate that exact text in place.
    pub async fn recheck(&self, write: Printer<'_>) -> Checked {
        let checked = self.recheck_layouts(write).await?;
        if checked.is_ok() || self.hole.outsiders.is_empty() {
            return Ok(checked);
        }
        // The states lack the section variables that must stay out, but a tactic in the text sees them.
        let clear = format!("clear {}", self.hole.outsiders.join(" "));
        let cleared = |column| format!("{clear}\n{}{}", " ".repeat(column), write(column));
        Ok(self.recheck_layouts(&cleared).await?.map_err(|_: Rejection| checked.unwrap_err()))
    }
}
