//! Activation steering: a direction for each block, added to its output at every position.

mod means;
mod records;

pub use self::means::{Contrast, Means};
pub use self::records::{Pair, read_pairs};
pub use crate::control_vector::{Choice, Vector};
pub use crate::shifts::Steering;
