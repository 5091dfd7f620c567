//! Floating-point algorithms. They only propose: nothing here is trusted.

pub mod interior;
pub mod lattice;
pub mod matrix;
pub mod newton;
pub mod packing;
pub mod simplex;
