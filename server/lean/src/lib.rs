//! Lean workers, one for each list of imports: start, query, try, recheck, kill.
//!
//! Every call is cancelled by dropping its future. Offsets are bytes of a text as Lean reads it,
//! which [`Source`] makes from the text as the user saved it.

mod channel;
mod chore;
mod document;
mod error;
mod goal;
mod header;
mod imports;
mod index;
mod launch;
pub mod lexer;
pub mod library;
mod memory;
mod pool;
mod project;
mod source;
mod state;
mod toolchain;
mod worker;

pub use chore::{Chore, Chores};
pub use document::{Debt, Document, Fault, Hole, Holes, Verdict};
pub use error::Error;
pub use goal::{
    Alternative, Definition, Discriminant, Local, Power, Premise, Query, Remainder, Shape,
};
pub use header::Header;
pub use imports::{ImportGraph, VENDOR_FOLDER, lean_files};
pub use index::{Entry, Feature, Index};
pub use pool::{Pool, Settings};
pub use project::Project;
pub use source::{Edit, Source};
pub use state::{Limits, State, Summary, Trial};
pub use toolchain::Toolchain;
pub use worker::Worker;
