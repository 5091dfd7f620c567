//! What measures and trains: evaluation, the steering study, and the conjecturer's training.

pub mod eval;
pub mod steering;
pub mod training;
