//! A checkpoint whose weights are being trained.

use std::fs;
use std::path::Path;

use candle_core::quantized::GgmlDType;
use candle_core::{DType, Device, Tensor, Var};

use super::folder;
use super::raw::Raw;
use super::weights::Checkpoint;
use crate::error::{Error, Result};
use crate::files::{replace, write_tensors};
use crate::vocabulary;

impl Checkpoint {
    /// A copy of each weight, in the order in which the functions below take them.
    pub(crate) fn variables(&self, device: &Device) -> Result<Vec<Var>> {
        if !self.path.is_dir() {
            return Err(Error::file(&self.path, "only an adapter can be trained on a GGUF file"));
        }
        let variable = |weight: &Raw| Ok(Var::from_tensor(&weight.tensor(DType::F32, device)?)?);
        self.weights.values().map(variable).collect()
    }

    /// A differentiable decoder that is loaded from this passes its gradients on to `variables`.
    pub(crate) fn tracking(&self, variables: &[Var]) -> Self {
        let mut tracking = self.clone();
        for (weight, variable) in tracking.weights.values_mut().zip(variables) {
            weight.variable = Some(variable.as_tensor().clone());
        }
        tracking
    }

    /// The model with the values that `variables` have now.
    pub(crate) fn snapshot(&self, variables: &[Var]) -> Result<Self> {
        let mut snapshot = self.clone();
        for (weight, variable) in snapshot.weights.values_mut().zip(variables) {
            *weight = Raw::from_tensor(&variable.to_device(&Device::Cpu)?, GgmlDType::F32)?;
        }
        Ok(snapshot)
    }

    /// Makes the folder `out` this model with the values of `variables`.
    pub(crate) fn write_trained(&self, variables: &[Var], out: &Path) -> Result<()> {
        for name in vocabulary::FILES.iter().chain(&["config.json"]) {
            let from = self.path.join(name);
            if from.exists() {
                replace(&out.join(name), |draft| fs::copy(from, draft).map(drop))?;
            }
        }
        let weights = variables.iter().map(|variable| variable.as_tensor().clone());
        Self::write_weights(self.weights.keys().cloned().zip(weights), out)
    }

    /// Takes the weights by GGUF's names, a vector as one column.
    pub(crate) fn write_weights(
        weights: impl Iterator<Item = (String, Tensor)>,
        out: &Path,
    ) -> Result<()> {
        let named = weights.filter_map(|(name, weight)| Some((folder::llama_name(&name)?, weight)));
        let tensors = named.map(|(name, weight)| Ok((name, weight.squeeze(1)?)));
        let tensors = tensors.collect::<Result<_>>()?;
        write_tensors(&out.join("model.safetensors"), tensors, ("format", "pt"))
    }
}
