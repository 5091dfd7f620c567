//! What the decoder asks of a device's kernels.

use candle_core::quantized::GgmlDType;
use candle_core::{Module, Result, Tensor};

use super::top::Top;
use crate::batch::Batch;
use crate::checkpoint::{Config, Raw};

/// A product with a weight, in whichever form that is held.
pub type Matrix = Box<dyn Module + Send + Sync>;

/// All tensors are contiguous, with one row for each token.
pub trait Kernels: Send + Sync {
    /// The RMS norm of the residual stream, in the type that matrix products take.
    fn norm(&self, stream: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor>;

    /// The residual stream plus a product of its shape, or plus one F32 vector on every row.
    fn add(&self, stream: &Tensor, change: &Tensor) -> Result<Tensor>;

    /// SiLU of each row's first half, times its second.
    fn swiglu(&self, gate_up: &Tensor) -> Result<Tensor>;

    fn top(&self, logits: &Tensor) -> Result<Vec<Top>>;

    fn cache(&self, config: &Config) -> Box<dyn Cache>;

    /// A faster product than candle's for this quantized weight, if there is one.
    fn pack(&self, _weight: &Raw) -> Result<Option<Matrix>> {
        Ok(None)
    }

    /// The bytes that `count` weights of this kind take once loaded.
    fn size(&self, kind: GgmlDType, count: usize) -> usize {
        stored_size(kind, count)
    }

    fn free_memory(&self) -> Result<u64> {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        // A container's use counts its page cache, which gives way; its resident set does not.
        let container =
            system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
        Ok(system.available_memory().min(container.unwrap_or(u64::MAX)))
    }
}

pub fn stored_size(kind: GgmlDType, count: usize) -> usize {
    count / kind.block_size() * kind.type_size()
}

/// The keys and values of every layer, by slot.
pub trait Cache: Send {
    /// Prepares for `batch`. `rotations` has, for each row, its cosines and then its sines.
    fn begin(&mut self, batch: &Batch, rotations: Vec<f32>) -> Result<()>;

    /// Rotates the batch's queries and keys, stores its keys and values, and attends.
    fn attend(&mut self, layer: usize, qkv: &Tensor, heads: &Heads) -> Result<Tensor>;
}

/// What some families do to their heads before the rotation. All of it is F32.
pub struct Heads {
    pub bias: Option<Tensor>,
    /// The weights of an RMS norm on each query head, and on each key head.
    pub norms: Option<[Tensor; 2]>,
}
