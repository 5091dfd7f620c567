//! Semidefinite programs for sums of squares, from the choice of monomials to exact identities.

mod basis;
mod conjecture;
mod face;
mod reduction;
mod rounding;
mod sparsity;
mod squares;
mod table;
mod vertex;

pub use basis::{Plan, Setting};
pub use conjecture::{on_basis, refine};
pub use sparsity::Sparsity;
pub use squares::{Squares, ldl};
