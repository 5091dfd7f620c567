//! Low-rank adapters on the query and value projections, and their training.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use safetensors::SafeTensors;

use crate::checkpoint::{Checkpoint, Config};
use crate::error::{Error, InFile, Result};
use crate::files::replace;

/// The steering paper's baseline.
const RANK: usize = 8;
const ALPHA: f64 = 16.0;

#[derive(Clone)]
pub struct Adapter {
    fingerprint: String,
    /// For each block: the query's down and up matrices, then the value's.
    pub(crate) matrices: Vec<Tensor>,
}

/// The name that PEFT gives each matrix, and its shape.
fn layout(config: &Config) -> impl Iterator<Item = (String, [usize; 2])> {
    let block = [
        ("q_proj.lora_A", [RANK, config.hidden]),
        ("q_proj.lora_B", [config.query_size(), RANK]),
        ("v_proj.lora_A", [RANK, config.hidden]),
        ("v_proj.lora_B", [config.key_size(), RANK]),
    ];
    (0..config.layers).flat_map(move |layer| {
        block.map(|(name, shape)| {
            (format!("base_model.model.model.layers.{layer}.self_attn.{name}.weight"), shape)
        })
    })
}

impl Adapter {
    /// An adapter that changes nothing yet: its up matrices are zero.
    pub(crate) fn initial(checkpoint: &Checkpoint, device: &Device, seed: u64) -> Result<Self> {
        let mut rng = StdRng::seed_from_u64(seed);
        let matrices = layout(&checkpoint.config).map(|(name, [rows, columns])| {
            let bound = if name.contains("lora_A") { (columns as f32).sqrt().recip() } else { 0.0 };
            let values = (0..rows * columns).map(|_| bound * rng.random_range(-1.0..1.0f32));
            Ok(Tensor::from_vec(values.collect(), (rows, columns), device)?)
        });
        Ok(Self {
            fingerprint: checkpoint.fingerprint()?,
            matrices: matrices.collect::<Result<_>>()?,
        })
    }

    /// What the adapter adds to a block's queries, keys and values.
    pub(crate) fn forward(&self, layer: usize, input: &Tensor) -> Result<Tensor> {
        let wide = input.to_dtype(DType::F32)?;
        let [query, value] = [4 * layer, 4 * layer + 2].map(|at| {
            let low = (wide.matmul(&self.matrices[at].t()?)? * (ALPHA / RANK as f64))?;
            low.matmul(&self.matrices[at + 1].t()?)
        });
        let value = value?;
        Ok(Tensor::cat(&[query?, value.zeros_like()?, value], 1)?.to_dtype(input.dtype())?)
    }

    pub fn save(&self, path: &Path, checkpoint: &Checkpoint) -> Result<()> {
        let named = layout(&checkpoint.config).map(|(name, _)| name).zip(&self.matrices);
        let metadata = HashMap::from([("fingerprint".to_owned(), self.fingerprint.clone())]);
        replace(path, |draft| safetensors::serialize_to_file(named, Some(metadata), draft))
    }

    pub(crate) fn load(path: &Path, checkpoint: &Checkpoint, device: &Device) -> Result<Self> {
        let foreign =
            || Error::file(path, "this is not an adapter for this model: run `tiller steer lora`");
        let bytes = std::fs::read(path).in_file(path)?;
        let fingerprint = checkpoint.fingerprint()?;
        let (_, header) = SafeTensors::read_metadata(&bytes).map_err(|_| foreign())?;
        if header.metadata().as_ref().and_then(|metadata| metadata.get("fingerprint"))
            != Some(&fingerprint)
        {
            return Err(foreign());
        }
        let mut stored = candle_core::safetensors::load_buffer(&bytes, device).in_file(path)?;
        let matrices = layout(&checkpoint.config)
            .map(|(name, shape)| stored.remove(&name).filter(|matrix| matrix.dims() == shape));
        Ok(Self { matrices: matrices.collect::<Option<_>>().ok_or_else(foreign)?, fingerprint })
    }
}
