//! The fused operations as the decoder's kernels.

use candle_core::{DType, Result, Tensor};

use super::attention::Attention;
use super::fused;
use crate::checkpoint::Config;
use crate::kernels::{Cache, Kernels, Portable, Top};

const PLAIN: Portable = Portable(DType::F32);

pub struct Fused;

impl Kernels for Fused {
    fn norm(&self, stream: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
        fused::norm(stream, weight, epsilon)
    }

    fn add(&self, stream: &Tensor, change: &Tensor) -> Result<Tensor> {
        PLAIN.add(stream, change)
    }

    fn swiglu(&self, gate_up: &Tensor) -> Result<Tensor> {
        fused::swiglu(gate_up)
    }

    fn top(&self, logits: &Tensor) -> Result<Vec<Top>> {
        PLAIN.top(logits)
    }

    fn cache(&self, config: &Config) -> Box<dyn Cache> {
        Box::new(Attention::new(config))
    }
}
