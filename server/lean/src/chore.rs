//! Work that is done once and takes long enough for the user to be told.

use std::fmt::{self, Display, Formatter};

use tokio::sync::watch;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Chore {
    Compiling,
    Indexing,
}

impl Display for Chore {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Compiling => "compiling the worker for this Lean, once",
            Self::Indexing => "indexing the imported theorems, once",
        })
    }
}

/// The chores that are under way.
#[derive(Clone, Default)]
pub struct Chores(watch::Sender<Vec<Chore>>);

/// Its chore is under way until it is dropped.
pub(crate) struct Begun(Chores, Chore);

impl Drop for Begun {
    fn drop(&mut self) {
        self.0.0.send_modify(|all| {
            all.iter().position(|chore| *chore == self.1).map(|at| all.remove(at));
        });
    }
}

impl Chores {
    pub(crate) fn begin(&self, chore: Chore) -> Begun {
        self.0.send_modify(|all| all.push(chore));
        Begun(self.clone(), chore)
    }

    pub fn watch(&self) -> watch::Receiver<Vec<Chore>> {
        self.0.subscribe()
    }
}
