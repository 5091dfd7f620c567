//! Reads a model from a GGUF file.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use candle_core::Device;
use candle_core::quantized::gguf_file::Content;

use super::config::{Config, Family, unsupported_scaling};
use super::raw::Raw;
use super::weights::Checkpoint;
use crate::error::{Error, InFile, Result};
use crate::files::{map, unpanicked};

pub const ROPE_DIVISORS: &str = "rope_freqs.weight";

pub fn header(path: &Path) -> Result<Content> {
    let file = map(path)?;
    unpanicked(|| Content::read(&mut Cursor::new(&file[..]))).map_err(|error| {
        Error::file(
            path,
            format!(
                "not a GGUF file that tiller reads ({error}): fetch it again, as Q4_K_M or Q8_0"
            ),
        )
    })
}

pub fn open(path: &Path) -> Result<Checkpoint> {
    let header = header(path)?;
    let mut config = config(&header).in_file(path)?;
    let file = map(path)?;
    let mut weights = BTreeMap::new();
    for (name, info) in &header.tensor_infos {
        let start = header.tensor_data_offset.saturating_add(info.offset) as usize;
        let weight = Raw::new(info.ggml_dtype, info.shape.dims(), file.clone(), start)
            .filter(|_| start.is_multiple_of(4))
            .ok_or_else(|| Error::file(path, "the file is cut short or damaged: fetch it again"))?;
        weights.insert(name.clone(), reorder_pairs(name, &weight, &config, Order::Halves));
    }
    if let Some(divisors) = weights.remove(ROPE_DIVISORS) {
        let divisors = divisors.vector(&Device::Cpu)?.to_vec1::<f32>()?;
        config.rope_divisors.iter_mut().zip(divisors).for_each(|(ours, theirs)| *ours *= theirs);
    }
    Ok(Checkpoint { path: path.to_owned(), config, weights })
}

fn config(header: &Content) -> Result<Config, String> {
    let text = |key: &str| header.metadata.get(key)?.to_string().ok();
    let family = Family::named(text("general.architecture").map_or("unnamed", |name| name))?;
    if header.metadata.get("split.count").is_some_and(|count| count.to_u64().is_ok_and(|n| n > 1)) {
        return Err(
            "this is one part of a split GGUF: join the parts with `llama-gguf-split --merge`"
                .into(),
        );
    }
    let key = |key: &str| format!("{}.{key}", family.name());
    let missing = |name: &str| format!("the key {} is missing", key(name));
    let count = |name: &str| {
        let value = header.metadata.get(&key(name)).and_then(|value| value.to_u64().ok());
        value.map(|value| value as usize).ok_or_else(|| missing(name))
    };
    let real = |name: &str| {
        header
            .metadata
            .get(&key(name))
            .and_then(|value| value.to_f32().ok())
            .ok_or_else(|| missing(name))
    };
    let stretch = match text(&key("rope.scaling.type")).map(String::as_str) {
        None | Some("none") => 1.0,
        Some("linear") => real("rope.scaling.factor")?,
        Some(other) => return Err(unsupported_scaling(other)),
    };
    let (hidden, heads) = (count("embedding_length")?, count("attention.head_count")?);
    let mut config = Config {
        family,
        layers: count("block_count")?,
        hidden,
        intermediate: count("feed_forward_length")?,
        heads,
        kv_heads: count("attention.head_count_kv").unwrap_or(heads),
        head_size: count("attention.key_length").unwrap_or(hidden / heads.max(1)),
        context: count("context_length")?,
        epsilon: real("attention.layer_norm_rms_epsilon")?,
        rope_base: real("rope.freq_base").unwrap_or(10_000.0),
        rope_divisors: Vec::new(),
    };
    config.validate()?;
    config.rope_divisors = vec![stretch; config.head_size / 2];
    Ok(config)
}

/// Where the two members of a rotary pair lie within a head.
pub enum Order {
    /// Half a head apart, as in transformers.
    Halves,
    /// Side by side, as in the GGUF of a llama or an InternLM2.
    Neighbours,
}

/// Puts query and key rows into the order `to`, from the other. Other weights stay as they are.
pub fn reorder_pairs(name: &str, weight: &Raw, config: &Config, to: Order) -> Raw {
    let size = config.head_size;
    let reordered = matches!(config.family, Family::Llama | Family::InternLm2)
        && (name.contains(".attn_q.") || name.contains(".attn_k."))
        && weight.rows.is_multiple_of(size);
    if !reordered {
        return weight.clone();
    }
    let run = match to {
        Order::Halves => size / 2,
        Order::Neighbours => 2,
    };
    weight.select((0..weight.rows).map(|row| {
        let within = row % size;
        row - within + within % run * (size / run) + within / run
    }))
}
