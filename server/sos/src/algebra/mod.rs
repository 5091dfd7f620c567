//! Exact algebra over the rationals.

pub mod ideal;
pub mod linear;
pub mod monomial;
pub mod poly;
pub mod symmetry;
