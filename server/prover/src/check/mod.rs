//! A goal at its place, and Lean's recheck of what is to be inserted there. Only this module makes
//! a [`Draft`] or a [`Proof`], and nothing can change one.

mod draft;
mod import;
mod job;
mod place;
mod spot;
mod toolbox;

pub use draft::{Draft, Outcome, Proof};
pub use job::Job;
pub use place::Place;
pub use spot::{Checked, Rejection, Spot};
pub use toolbox::Toolbox;
