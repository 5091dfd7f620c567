//! Writes a checkpoint for other engines, with steering folded into its biases.

use std::fs;
use std::path::Path;

use candle_core::quantized::GgmlDType;
use candle_core::quantized::gguf_file::Value;
use candle_core::{DType, Device, Tensor};
use safetensors::tensor::TensorView;

use super::config::Family;
use super::folder;
use super::gguf::{self, Order, ROPE_DIVISORS};
use super::raw::Raw;
use super::weights::Checkpoint;
use crate::error::{Error, InFile, Result};
use crate::files::{read_json, write_gguf};
use crate::shifts::Steering;
use crate::vocabulary;

/// How a GGUF holds the matrices that are not quantized already.
#[derive(Clone, Copy, Debug)]
pub enum Storage {
    Exact,
    Q8,
    /// Q4_K, with Q6_K for the vocabulary, where the width allows; else Q8_0.
    Q4,
}

impl Storage {
    fn kind(self, name: &str, weight: &Raw) -> GgmlDType {
        let smallest_first: &[_] = match self {
            _ if weight.columns == 1 => &[GgmlDType::F32],
            _ if weight.dtype().is_none() => &[],
            Self::Exact => &[],
            Self::Q8 => &[GgmlDType::Q8_0],
            Self::Q4 if name.starts_with("blk.") => &[GgmlDType::Q4K, GgmlDType::Q8_0],
            Self::Q4 => &[GgmlDType::Q6K, GgmlDType::Q8_0],
        };
        let fits = |kind: &&GgmlDType| weight.columns.is_multiple_of(kind.block_size());
        *smallest_first.iter().find(fits).unwrap_or(&weight.kind)
    }
}

impl Checkpoint {
    /// The model that gives unsteered what this one gives steered: a block's last act is to add
    /// the bias of its down projection to the residual stream, which is all that steering does.
    pub fn folded(&self, steering: &Steering) -> Result<Self> {
        if self.config.family == Family::Qwen3 {
            return Err(Error::Input(
                "no other engine reads a qwen3 with biases: export the control vector instead"
                    .into(),
            ));
        }
        let mut folded = self.clone();
        for (layer, shift) in steering.shifts() {
            let name = format!("blk.{layer}.ffn_down.bias");
            let mut bias = Tensor::new(shift, &Device::Cpu)?;
            if let Some(own) = self.optional(&name, shift.len(), 1)? {
                bias = (bias + own.vector(&Device::Cpu)?)?;
            }
            folded.weights.insert(name, Raw::from_tensor(&bias, GgmlDType::F32)?);
        }
        Ok(folded)
    }

    /// Whether only llama has a place for these weights, in transformers, vLLM and llama.cpp.
    fn has_down_bias(&self) -> bool {
        self.weights.keys().any(|name| name.ends_with("ffn_down.bias"))
    }

    pub fn write_gguf(&self, path: &Path, storage: Storage) -> Result<()> {
        let mut config = self.config.clone();
        if self.has_down_bias() {
            config.family = Family::Llama;
        }
        let mut tensors = Vec::new();
        for (name, weight) in self.weights() {
            let kind = storage.kind(name, weight);
            let weight = gguf::reorder_pairs(name, weight, &config, Order::Neighbours);
            tensors.push((name.to_owned(), weight.convert(kind)?.qtensor(&Device::Cpu)?));
        }
        if config.rope_divisors.iter().any(|&divisor| divisor != 1.0) {
            let divisors = Tensor::new(&config.rope_divisors[..], &Device::Cpu)?;
            let divisors = Raw::from_tensor(&divisors, GgmlDType::F32)?;
            tensors.push((ROPE_DIVISORS.into(), divisors.qtensor(&Device::Cpu)?));
        }

        let count = |count: usize| Value::U32(count as u32);
        let shape = [
            ("block_count", count(config.layers)),
            ("context_length", count(config.context)),
            ("embedding_length", count(config.hidden)),
            ("feed_forward_length", count(config.intermediate)),
            ("attention.head_count", count(config.heads)),
            ("attention.head_count_kv", count(config.kv_heads)),
            ("attention.key_length", count(config.head_size)),
            ("attention.value_length", count(config.head_size)),
            ("attention.layer_norm_rms_epsilon", Value::F32(config.epsilon)),
            ("rope.freq_base", Value::F32(config.rope_base)),
        ];
        let family = config.family.name();
        let mut metadata = vec![("general.architecture".into(), Value::String(family.into()))];
        metadata.extend(shape.map(|(key, value)| (format!("{family}.{key}"), value)));
        if self.path.is_dir() {
            metadata.extend(vocabulary::gguf_metadata(&self.path, self.embedding()?.rows)?);
        } else {
            let own = gguf::header(&self.path)?.metadata.into_iter();
            metadata.extend(own.filter(|(key, _)| key.starts_with("tokenizer.")));
        }
        write_gguf(path, &metadata, &tensors)
    }

    /// Writes a new folder that transformers and vLLM read as a llama with biases.
    pub fn write_folder(&self, out: &Path) -> Result<()> {
        if !self.path.is_dir() {
            return Err(Error::file(
                &self.path,
                "a GGUF exports only to a GGUF: give an output that ends in .gguf",
            ));
        }
        if fs::read_dir(out).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::file(out, "the folder is not empty: name a new one"));
        }
        fs::create_dir_all(out).in_file(out)?;

        // A llama has biases on all projections of a kind, or on none.
        let attention_bias = self.weights.contains_key("blk.0.attn_q.bias");
        let mut weights = self.weights.clone();
        for (name, weight) in self.weights().filter(|(_, weight)| weight.columns > 1) {
            if name.contains(".ffn_") || (attention_bias && name.contains(".attn_")) {
                let zeros = Tensor::zeros(weight.rows, DType::F32, &Device::Cpu)?;
                let zeros = Raw::from_tensor(&zeros, weight.kind)?;
                weights.entry(name.replace(".weight", ".bias")).or_insert(zeros);
            }
        }
        let path = out.join("model.safetensors");
        let mut views = Vec::new();
        for (name, weight) in &weights {
            let (Some(name), Some(dtype)) = (folder::llama_name(name), weight.dtype()) else {
                continue;
            };
            let shape = if weight.columns == 1 {
                vec![weight.rows]
            } else {
                vec![weight.rows, weight.columns]
            };
            views
                .push((name, TensorView::new(dtype.into(), shape, weight.bytes()).in_file(&path)?));
        }
        let format = [("format".to_owned(), "pt".to_owned())].into();
        safetensors::serialize_to_file(views, Some(format), &path).in_file(&path)?;

        let mut json = read_json(&self.path.join("config.json"))?;
        json["architectures"] = ["LlamaForCausalLM"].into();
        json["model_type"] = "llama".into();
        json["mlp_bias"] = true.into();
        json["attention_bias"] = attention_bias.into();
        json.as_object_mut().and_then(|table| table.remove("auto_map"));
        let path = out.join("config.json");
        fs::write(&path, format!("{json:#}\n")).in_file(&path)?;
        for name in vocabulary::FILES.iter().filter(|name| self.path.join(name).exists()) {
            fs::copy(self.path.join(name), out.join(name)).in_file(&out.join(name))?;
        }
        Ok(())
    }
}
