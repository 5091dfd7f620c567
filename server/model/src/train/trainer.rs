//! A model in training: its updates, and the state from which they resume.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use candle_core::{Tensor, Var};
use safetensors::SafeTensors;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::example::{Example, Pass};
use super::fused;
use super::kernels::Fused;
use super::optimizer::Adam;
use crate::checkpoint::Checkpoint;
use crate::decoder::Decoder;
use crate::error::{Error, InFile, Result};
use crate::files::write_tensors;
use crate::local::Local;
use crate::lora::Adapter;
use crate::placement::Placement;
use crate::shifts::Steering;

/// Where [`Trainer::export`] puts an adapter.
pub const ADAPTER_FILE: &str = "adapter.safetensors";
/// The key of a saved state's metadata. Another layout would take another key.
const STATE: &str = "tiller.training.1";

pub struct Trainer {
    pub(super) checkpoint: Checkpoint,
    pub(super) placement: Placement,
    /// The frozen model and its adapter, unless all weights are trained.
    pub(super) lora: Option<(Decoder, Adapter)>,
    pub(super) optimizer: Adam,
    pub learning_rate: f64,
}

impl Trainer {
    /// Trains a new adapter. It loads a second copy of the model, in floats, as gradients need.
    pub fn new(model: &Local, learning_rate: f64, seed: u64) -> Result<Self> {
        let (checkpoint, placement) = (model.checkpoint.clone(), differentiable(model));
        let mut adapter = Adapter::initial(&checkpoint, &placement.device, seed)?;
        let variables: Vec<_> =
            adapter.matrices.iter().map(Var::from_tensor).collect::<Result<_, _>>()?;
        adapter.matrices = variables.iter().map(|variable| variable.as_tensor().clone()).collect();
        let lora = Some((Decoder::load(&checkpoint, placement.clone())?, adapter));
        Ok(Self { checkpoint, placement, lora, optimizer: Adam::new(variables)?, learning_rate })
    }

    /// Trains all the weights of a copy of `model`.
    pub fn full(model: &Local, learning_rate: f64) -> Result<Self> {
        let (checkpoint, placement) = (model.checkpoint.clone(), differentiable(model));
        let optimizer = Adam::new(checkpoint.variables(&placement.device)?)?;
        Ok(Self { checkpoint, placement, lora: None, optimizer, learning_rate })
    }

    /// One update. Returns the loss before it: the weighted mean of -log p over the answers' tokens.
    pub fn step(&mut self, examples: &[Example]) -> Result<f32> {
        self.placement.threads.clone().install(|| {
            let (loss, gradients) = self.gradients(examples)?;
            self.optimizer.update(&gradients, self.learning_rate)?;
            Ok(loss)
        })
    }

    /// Forgets the optimizer's moments, as is right when the objective changes.
    pub fn reset_optimizer(&mut self) -> Result<()> {
        self.optimizer = Adam::new(self.optimizer.variables.clone())?;
        Ok(())
    }

    /// The loss, and its gradient for each variable. Memory is that of one pass.
    pub(super) fn gradients(&self, mut examples: &[Example]) -> Result<(f32, Vec<Tensor>)> {
        let sound = |example: &Example| !example.prompt.is_empty() && !example.answer.is_empty();
        if examples.is_empty() || !examples.iter().all(sound) {
            return Err(Error::Input(
                "a training step needs examples, each with a prompt and an answer".into(),
            ));
        }
        let (variables, device) = (&self.optimizer.variables, &self.placement.device);
        let tracking;
        let (decoder, adapter) = match &self.lora {
            Some((decoder, adapter)) => (decoder, Some(adapter.clone())),
            None => {
                let checkpoint = self.checkpoint.tracking(variables);
                tracking = Decoder::load(&checkpoint, self.placement.clone())?;
                (&tracking, None)
            }
        };
        let intervention = decoder.intervention(&Steering::default(), adapter)?;
        let tokens: usize = examples.iter().map(|example| example.answer.len()).sum();
        let mut sums: Vec<_> =
            variables.iter().map(|v| v.zeros_like()).collect::<Result<_, _>>()?;
        let mut loss = 0.0;
        while !examples.is_empty() {
            let pass = Pass::take(&mut examples, if device.is_cpu() { 512 } else { 1024 });
            let stream =
                decoder.forward(&pass.batch, &mut *decoder.cache(), &intervention, &mut |_| {})?;
            let logits =
                decoder.logits(&stream.index_select(&Tensor::new(pass.rows, device)?, 0)?)?;
            let weighted =
                fused::logprobs(&logits, pass.targets)? * Tensor::new(pass.weights, device)?;
            let share = (weighted?.sum_all()? / -(tokens as f64))?;
            let gradients = share.backward()?;
            for (sum, variable) in sums.iter_mut().zip(variables) {
                let gradient = gradients.get(variable).ok_or_else(|| {
                    Error::file(&self.checkpoint.path, "one of its weights gets no gradient")
                })?;
                *sum = (&*sum + gradient.detach())?;
            }
            loss += share.to_scalar::<f32>()?;
        }
        Ok((loss, sums))
    }

    /// A copy of the adapter as it stands.
    pub fn adapter(&self) -> Result<Adapter> {
        let none = || Error::Input("all weights are trained, so there is no adapter".into());
        let mut adapter = self.lora.as_ref().ok_or_else(none)?.1.clone();
        for matrix in &mut adapter.matrices {
            *matrix = matrix.detach().copy()?;
        }
        Ok(adapter)
    }

    /// Writes what was trained into the folder `out`: a whole model, or [`ADAPTER_FILE`].
    pub fn export(&self, out: &Path) -> Result<()> {
        match &self.lora {
            Some((_, adapter)) => adapter.save(&out.join(ADAPTER_FILE), &self.checkpoint),
            None => self.checkpoint.write_trained(&self.optimizer.variables, out),
        }
    }

    /// Writes all that the next steps depend on, with the caller's own `progress`.
    pub fn save(&self, path: &Path, progress: &impl Serialize) -> Result<()> {
        let note = serde_json::to_string(&(self.optimizer.steps, progress)).in_file(path)?;
        let state = self.optimizer.state().map(|(name, value)| (name, value.as_tensor().clone()));
        write_tensors(path, state.collect(), (STATE, &note))
    }

    /// Goes back to what [`Self::save`] wrote, and returns its `progress`.
    pub fn restore<P: DeserializeOwned>(&mut self, path: &Path) -> Result<P> {
        let foreign =
            || Error::file(path, "this is not a state of this training: use a new folder");
        let bytes = fs::read(path).in_file(path)?;
        let (_, header) = SafeTensors::read_metadata(&bytes).map_err(|_| foreign())?;
        let note = header.metadata().as_ref().and_then(|metadata| metadata.get(STATE));
        let (steps, progress) =
            note.and_then(|n| serde_json::from_str(n).ok()).ok_or_else(foreign)?;
        let stored = candle_core::safetensors::load_buffer(&bytes, &self.placement.device)?;
        for (name, value) in self.optimizer.state() {
            stored.get(&name).and_then(|stored| value.set(stored).ok()).ok_or_else(foreign)?;
        }
        self.optimizer.steps = steps;
        Ok(progress)
    }
}

fn differentiable(model: &Local) -> Placement {
    let mut placement = model.decoder.placement.clone().differentiable();
    if placement.device.is_cpu() {
        placement.kernels = Arc::new(Fused);
    }
    placement
}
