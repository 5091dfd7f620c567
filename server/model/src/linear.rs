//! Matrix products, with the weights in whichever form is fastest on the device.

use candle_core::quantized::{GgmlDType, QMatMul};
use candle_core::{Result, Tensor};

use crate::checkpoint::Raw;
use crate::kernels::Matrix;
use crate::placement::Placement;

/// Several projections of one input, with their outputs side by side.
pub struct Linear(Vec<Matrix>);

impl Linear {
    pub fn new(weights: &[Raw], placement: &Placement) -> Result<Self> {
        let runs = weights.chunk_by(|a, b| a.kind == b.kind);
        runs.map(|run| matrix(run, placement)).collect::<Result<_>>().map(Self)
    }

    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let outputs = self.0.iter().map(|matrix| matrix.forward(input));
        Tensor::cat(&outputs.collect::<Result<Vec<_>>>()?, 1)
    }
}

/// One matrix for all of `weights`, since one wide product is faster than several narrow ones.
fn matrix(weights: &[Raw], placement: &Placement) -> Result<Matrix> {
    let Placement { device, dtype, kernels, .. } = placement;
    let kind = placement.kind(&weights[0]);
    if matches!(kind, GgmlDType::F32 | GgmlDType::BF16) {
        let parts = weights.iter().map(|weight| weight.tensor(*dtype, device));
        let weight = Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 0)?;
        return Ok(Box::new(candle_nn::Linear::new(weight, None)));
    }
    let parts = weights.iter().map(|weight| weight.convert(kind));
    let weight = Raw::stack(&parts.collect::<Result<Vec<_>>>()?);
    match kernels.pack(&weight)? {
        Some(packed) => Ok(packed),
        None => Ok(Box::new(QMatMul::from_qtensor(weight.qtensor(device)?)?)),
    }
}
