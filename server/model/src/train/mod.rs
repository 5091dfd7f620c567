//! Trains an adapter, or all weights, on weighted answers. With weight 1 that is supervised
//! fine-tuning; with each answer's advantage as its weight, it is a policy gradient.

mod attention;
mod example;
mod fused;
mod kernels;
mod optimizer;
mod rollout;
mod scratch;
#[cfg(test)]
mod tests;
mod trainer;

pub use self::example::Example;
pub use self::rollout::{Rollout, reinforced};
pub use self::scratch::Scratch;
pub use self::trainer::{ADAPTER_FILE, Trainer};
