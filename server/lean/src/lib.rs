//! A Lean worker for each open file: start, query, try, recheck, kill.
//!
//! Every call is cancelled by dropping its future. Offsets are bytes of a text as Lean reads it,
//! which [`Source`] makes from the text as the user saved it.

mod channel;
mod error;
mod goal;
mod header;
pub mod lexer;
pub mod library;
mod memory;
mod pool;
mod project;
mod source;
mod state;
mod toolchain;
mod worker;

pub use error::Error;
pub use goal::{Alternative, Definition, Discriminant, Local, Power, Premise, Remainder, Shape};
pub use header::Header;
pub use pool::{Pool, Settings};
pub use project::Project;
pub use source::{Edit, Source};
pub use state::{Limits, State, Trial};
pub use toolchain::Toolchain;
pub use worker::{Debt, Fault, Goals, Hole, Verdict, Worker};
