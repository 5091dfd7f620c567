//! The shifts that steering adds to the residual stream, and the lengths and angles of such vectors.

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

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn norm(a: &[f32]) -> f32 {
    dot(a, a).sqrt()
}
