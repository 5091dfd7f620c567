//! Reads a Hugging Face folder: `config.json`, with safetensors or PyTorch shards.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use candle_core::DType;
use candle_core::pickle::{TensorInfo, read_pth_tensor_info};
use safetensors::SafeTensors;
use zip::ZipArchive;

use super::config::Config;
use super::raw::{Raw, float_kind};
use super::weights::Checkpoint;
use crate::error::{Error, InFile, Result};
use crate::files::{map, read_json, unpanicked};

/// Each module's name in GGUF, in transformers' llama and in InternLM2.
const MODULES: [[&str; 3]; 15] = [
    ["token_embd", "model.embed_tokens", "model.tok_embeddings"],
    ["output_norm", "model.norm", "model.norm"],
    ["output", "lm_head", "output"],
    ["attn_norm", "input_layernorm", "attention_norm"],
    ["attn_q", "self_attn.q_proj", ""],
    ["attn_k", "self_attn.k_proj", ""],
    ["attn_v", "self_attn.v_proj", ""],
    ["attn_qkv", "", "attention.wqkv"],
    ["attn_q_norm", "self_attn.q_norm", ""],
    ["attn_k_norm", "self_attn.k_norm", ""],
    ["attn_output", "self_attn.o_proj", "attention.wo"],
    ["ffn_norm", "post_attention_layernorm", "ffn_norm"],
    ["ffn_gate", "mlp.gate_proj", "feed_forward.w1"],
    ["ffn_up", "mlp.up_proj", "feed_forward.w3"],
    ["ffn_down", "mlp.down_proj", "feed_forward.w2"],
];

/// Translates a weight's name between the conventions whose blocks start with `from` and `to`.
fn rename(name: &str, from: &str, to: &str, column: usize) -> Option<String> {
    let (module, part) = name.rsplit_once('.')?;
    let (block, module) = match module.strip_prefix(from).and_then(|rest| rest.split_once('.')) {
        Some((index, module)) => (format!("{to}{index}."), module),
        None => (String::new(), module),
    };
    let names = MODULES.iter().find(|names| names.contains(&module))?;
    Some(format!("{block}{}.{part}", names[column]))
}

pub fn llama_name(name: &str) -> Option<String> {
    rename(name, "blk.", "model.layers.", 1)
}

pub fn open(folder: &Path) -> Result<Checkpoint> {
    let path = folder.join("config.json");
    let config = Config::from_json(&read_json(&path)?).in_file(&path)?;
    let mut weights = BTreeMap::new();
    for shard in shards(folder)? {
        let is_pickle = shard.extension().is_some_and(|extension| extension == "bin");
        for (name, weight) in if is_pickle { pickled(&shard) } else { mapped(&shard) }? {
            let Some(name) = rename(&name, "model.layers.", "blk.", 0) else { continue };
            let weight = weight.ok_or_else(|| {
                Error::file(&shard, format!("{name} is not a matrix of 16- or 32-bit floats: for quantized weights, use a GGUF"))
            })?;
            if name.contains("attn_qkv") {
                let parts = split_qkv(&weight, &config)
                    .ok_or_else(|| Error::file(&shard, format!("{name} has the wrong shape")))?;
                let names = ["q", "k", "v"].map(|part| name.replace("qkv", part));
                weights.extend(names.into_iter().zip(parts));
            } else {
                weights.insert(name, weight);
            }
        }
    }
    Ok(Checkpoint { path: folder.to_owned(), config, weights })
}

fn shards(folder: &Path) -> Result<Vec<PathBuf>> {
    for whole in ["model.safetensors", "pytorch_model.bin"] {
        let index = folder.join(format!("{whole}.index.json"));
        if index.exists() {
            let index = read_json(&index)?;
            let files = index["weight_map"].as_object().into_iter().flat_map(|map| map.values());
            let files: BTreeSet<_> = files.filter_map(|file| file.as_str()).collect();
            return Ok(files.into_iter().map(|file| folder.join(file)).collect());
        }
        if folder.join(whole).exists() {
            return Ok(vec![folder.join(whole)]);
        }
    }
    Err(Error::file(
        folder,
        "there is no model.safetensors, whole or sharded: fetch the model again",
    ))
}

/// A weight is `None` if it is of a type or rank that no decoder of ours has.
type Shard = Vec<(String, Option<Raw>)>;

fn mapped(path: &Path) -> Result<Shard> {
    let file = map(path)?;
    let (header, metadata) = SafeTensors::read_metadata(&file).map_err(damaged(path))?;
    let weights = metadata.tensors().into_iter().map(|(name, info)| {
        let start = size_of::<u64>() + header + info.data_offsets.0;
        let kind = DType::try_from(info.dtype).ok().and_then(float_kind);
        (name, kind.and_then(|kind| Raw::new(kind, &info.shape, file.clone(), start)))
    });
    Ok(weights.collect())
}

/// A zip archive of uncompressed tensors, and a pickle that candle reads as data and never runs.
fn pickled(path: &Path) -> Result<Shard> {
    let file = map(path)?;
    let mut archive = ZipArchive::new(Cursor::new(&file[..])).map_err(damaged(path))?;
    let infos = unpanicked(|| read_pth_tensor_info(path, false, None)).map_err(damaged(path))?;
    let weights =
        infos.into_iter().map(|TensorInfo { name, dtype, layout, path: entry, .. }| {
            let entry = archive.by_name(&entry).map_err(damaged(path))?;
            // candle gives this offset in bytes.
            let start = entry.data_start().map(|start| start as usize + layout.start_offset());
            let weight = float_kind(dtype).zip(start).filter(|_| layout.is_contiguous());
            let raw = |(kind, start)| Raw::new(kind, layout.dims(), file.clone(), start);
            Ok((name, weight.and_then(raw)))
        });
    weights.collect()
}

fn damaged<E: Display>(path: &Path) -> impl Fn(E) -> Error {
    move |error| Error::file(path, format!("{error}: fetch the model again"))
}

/// InternLM2 stores, for each key head in turn, its query heads, its key and its value.
fn split_qkv(fused: &Raw, config: &Config) -> Option<[Raw; 3]> {
    let queries = config.heads / config.kv_heads;
    let part = |row: usize| (row / config.head_size % (queries + 2) + 1).saturating_sub(queries);
    (fused.rows == config.query_size() + 2 * config.key_size()).then(|| {
        [0, 1, 2].map(|which| fused.select((0..fused.rows).filter(|&row| part(row) == which)))
    })
}
