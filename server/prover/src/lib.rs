//! Completions, proof search and inequality proving: policy, with no protocol.
//!
//! Everything that proposes is untrusted: only Lean's recheck makes a [`Proof`]. Offsets and edits
//! in this interface are bytes of the text as the user saved it. Dropping a future cancels its work.
//!
//! Each module imports only those above it.

mod task;

mod text;

mod resources;

mod check;

mod certificate;

mod candidates;

mod search;

mod polish;

mod prove;

mod complete;

mod fill;

pub use certificate::for_conjectures;
pub use check::{Draft, Outcome, Proof};
pub use complete::{Completion, Completions};
pub use fill::Filling;
pub use prove::Report;
pub use resources::{Prover, Stop};
pub use task::{
    ConjecturerSettings, Error, Method, Origin, Progress, SearchSettings, Settings, Strategy, Task,
    cores,
};
pub use text::Site;
pub use tiller_lean::{Edit, Source};
