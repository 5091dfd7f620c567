//! Activation steering: a direction for each block, added to its output at every position.

mod means;
mod records;
mod vector;

pub use self::means::{Contrast, Means};
pub use self::records::{Pair, read_pairs};
pub use self::vector::{Choice, Vector};

/// What to add after which blocks. The default adds nothing.
#[derive(Clone, Debug, Default)]
pub struct Steering(Vec<(usize, Vec<f32>)>);

impl Steering {
    pub fn new(shifts: Vec<(usize, Vec<f32>)>) -> Self {
        Self(shifts)
    }

    pub fn shifts(&self) -> impl Iterator<Item = (usize, &[f32])> {
        self.0.iter().map(|(layer, shift)| (*layer, shift.as_slice()))
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn norm(a: &[f32]) -> f32 {
    dot(a, a).sqrt()
}
