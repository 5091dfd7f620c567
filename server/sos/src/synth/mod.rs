//! All that is pure in the neural conjecturer: the pairs that it learns from, the reading of what
//! it writes, its reward, and the way from a conjecture to a certificate.

mod conjecture;
mod data;
mod goal;
mod gram;
mod lexer;
mod pairs;
mod reader;
mod target;
#[cfg(test)]
mod tests;
mod text;

pub use conjecture::Conjecture;
pub use data::Data;
pub use goal::Goal;
pub use gram::Method;
pub use pairs::{Pair, Recipe};
pub use target::{Refinement, Target};
pub use text::prompt;
