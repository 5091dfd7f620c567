//! Vector kernels for x86-64 processors with AVX2 or better.

mod attention;
mod floats;
mod lanes;
mod panels;
mod product;
mod rows;
#[cfg(test)]
mod tests;

use candle_core::quantized::GgmlDType;
use candle_core::{Result, Tensor};
use rayon::prelude::*;

use self::floats::with_floats;
pub use self::lanes::Isa;
use self::panels::{GROUP, PANEL, Panels, layout, layout_of};
use super::operations::{Cache, Kernels, Matrix, stored_size};
use super::top::Top;
use crate::checkpoint::{Config, Raw};

/// The fewest numbers that are worth handing to another thread.
const GRAIN: usize = 1 << 15;

impl Isa {
    /// A matrix `width` wide, where `fill` writes each row from its index and that row of `input`.
    fn by_rows(
        self,
        input: &Tensor,
        width: usize,
        fill: impl Fn(&mut [f32], usize, &[f32]) + Sync,
    ) -> Result<Tensor> {
        let (rows, columns) = input.dims2()?;
        let mut out = vec![0.0; rows * width];
        with_floats(input, |input| {
            let rows = out.par_chunks_mut(width).zip(input.par_chunks(columns)).enumerate();
            rows.with_min_len(GRAIN / columns + 1).for_each(|(index, (out, input))| {
                self.vectorised(
                    #[inline(always)]
                    || fill(out, index, input),
                );
            });
        })?;
        Tensor::from_vec(out, (rows, width), input.device())
    }
}

impl Kernels for Isa {
    fn norm(&self, stream: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
        with_floats(weight, |weight| {
            self.by_rows(
                stream,
                weight.len(),
                #[inline(always)]
                |out, _, row| {
                    out.copy_from_slice(row);
                    rows::normalise(out, weight, epsilon);
                },
            )
        })?
    }

    fn add(&self, stream: &Tensor, change: &Tensor) -> Result<Tensor> {
        let width = stream.dim(1)?;
        with_floats(change, |change| {
            self.by_rows(
                stream,
                width,
                #[inline(always)]
                |out, index, row| {
                    out.copy_from_slice(row);
                    rows::add(out, &change[index * width % change.len()..]);
                },
            )
        })?
    }

    fn swiglu(&self, gate_up: &Tensor) -> Result<Tensor> {
        self.by_rows(
            gate_up,
            gate_up.dim(1)? / 2,
            #[inline(always)]
            |out, _, row| rows::swiglu(out, row),
        )
    }

    fn top(&self, logits: &Tensor) -> Result<Vec<Top>> {
        let width = logits.dim(1)?;
        with_floats(logits, |logits| {
            let tops = logits.par_chunks(width).map(|row| {
                self.vectorised(
                    #[inline(always)]
                    || rows::top(row),
                )
            });
            tops.collect()
        })
    }

    fn cache(&self, config: &Config) -> Box<dyn Cache> {
        Box::new(attention::Slots::new(*self, config))
    }

    fn pack(&self, weight: &Raw) -> Result<Option<Matrix>> {
        Ok(Panels::new(weight)?.map(|panels| Box::new(product::Product(*self, panels)) as Matrix))
    }

    fn size(&self, kind: GgmlDType, count: usize) -> usize {
        match layout_of(kind) {
            Some(layout) => count / (PANEL * GROUP) * layout::group_size(layout),
            None => stored_size(kind, count),
        }
    }
}
