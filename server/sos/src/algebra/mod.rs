//! Exact algebra over the rationals.

pub mod monomial;
pub mod poly;
