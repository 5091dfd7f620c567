//! The operations in candle's differentiable primitives: for Metal and Arm, for training, and as
//! the reference for the fast versions. candle's fused operations would drop gradients silently.

use candle_core::{D, DType, Device, Result, Tensor};
use candle_nn::ops::rms_norm_slow;
use rayon::prelude::*;

use super::operations::{Cache, Heads, Kernels};
use super::top::Top;
use crate::batch::Batch;
use crate::checkpoint::Config;

/// Holds the type of matrix products.
pub struct Portable(pub DType);

impl Kernels for Portable {
    fn norm(&self, stream: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
        rms_norm_slow(stream, weight, epsilon)?.to_dtype(self.0)
    }

    fn add(&self, stream: &Tensor, change: &Tensor) -> Result<Tensor> {
        stream.broadcast_add(&change.to_dtype(DType::F32)?)
    }

    fn swiglu(&self, gate_up: &Tensor) -> Result<Tensor> {
        let halves = gate_up.chunk(2, 1)?;
        halves[0].silu()? * &halves[1]
    }

    fn top(&self, logits: &Tensor) -> Result<Vec<Top>> {
        let rows = logits.to_dtype(DType::F32)?.to_vec2::<f32>()?;
        Ok(rows.par_iter().map(|row| Top::of(row)).collect())
    }

    fn cache(&self, config: &Config) -> Box<dyn Cache> {
        let layers = vec![None; config.layers];
        Box::new(Dense { config: config.clone(), layers, start: 0, plan: Vec::new() })
    }
}

/// Attends to every slot, under a mask.
struct Dense {
    config: Config,
    /// Keys and values, each by head, slot and coordinate.
    layers: Vec<Option<[Tensor; 2]>>,
    start: usize,
    /// The batch's mask and rotations, which the first layer moves to the device.
    plan: Vec<Tensor>,
}

impl Cache for Dense {
    fn begin(&mut self, batch: &Batch, rotations: Vec<f32>) -> Result<()> {
        let (rows, slots) = (batch.rows.len(), batch.end());
        let mut mask = vec![f32::NEG_INFINITY; rows * slots];
        for (mask, row) in mask.chunks_mut(slots).zip(&batch.rows) {
            mask[..row.prefix].fill(0.0);
            row.branch.iter().for_each(|&slot| mask[slot as usize] = 0.0);
        }
        self.start = batch.start;
        self.plan = vec![
            Tensor::from_vec(mask, (rows, slots), &Device::Cpu)?,
            Tensor::from_vec(rotations, (rows, self.config.head_size), &Device::Cpu)?,
        ];
        Ok(())
    }

    fn attend(&mut self, layer: usize, qkv: &Tensor, heads: &Heads) -> Result<Tensor> {
        for tensor in &mut self.plan {
            *tensor = tensor.to_device(qkv.device())?;
        }
        let (mask, rotations) = (&self.plan[0], self.plan[1].chunk(2, 1)?);
        let Config { heads: count, kv_heads, head_size, epsilon, .. } = self.config;
        let (rows, slots) = mask.dims2()?;

        let mut all = qkv.to_dtype(DType::F32)?;
        if let Some(bias) = &heads.bias {
            all = all.broadcast_add(bias)?;
        }
        let all = all.reshape((rows, (), head_size))?.transpose(0, 1)?.contiguous()?;
        let rotate = |mut part: Tensor, which: usize| {
            if let Some(norms) = &heads.norms {
                part = rms_norm_slow(&part, &norms[which], epsilon)?;
            }
            let (halves, cos, sin) = (part.chunk(2, 2)?, &rotations[0], &rotations[1]);
            let first = (halves[0].broadcast_mul(cos)? - halves[1].broadcast_mul(sin)?)?;
            let second = (halves[1].broadcast_mul(cos)? + halves[0].broadcast_mul(sin)?)?;
            Tensor::cat(&[first, second], 2)
        };
        let queries = (rotate(all.narrow(0, 0, count)?, 0)? / (head_size as f64).sqrt())?;
        let mut stored = [
            rotate(all.narrow(0, count, kv_heads)?, 1)?,
            all.narrow(0, count + kv_heads, kv_heads)?,
        ];
        if let Some(earlier) = self.layers[layer].as_ref().filter(|_| self.start > 0) {
            for (new, earlier) in stored.iter_mut().zip(earlier) {
                *new = Tensor::cat(&[&earlier.narrow(1, 0, self.start)?.contiguous()?, &*new], 1)?;
            }
        }
        let [keys, values] = self.layers[layer].insert(stored);

        let scores = queries.reshape((kv_heads, (), head_size))?.matmul(&keys.t()?)?;
        let scores = scores.reshape((count, rows, slots))?.broadcast_add(mask)?;
        let weights = scores.broadcast_sub(&scores.detach().max_keepdim(D::Minus1)?)?.exp()?;
        let weights = weights.reshape((kv_heads, (), slots))?;
        let attended = weights.matmul(values)?.broadcast_div(&weights.sum_keepdim(D::Minus1)?)?;
        let attended = attended.reshape((count, rows, head_size))?.transpose(0, 1)?;
        attended.reshape((rows, ()))?.to_dtype(qkv.dtype())
    }
}
