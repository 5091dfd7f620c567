//! Logits, residual streams and tokens against what `tests/references/generate.py` recorded.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{DType, Device, IndexOp, Tensor};

use super::{reference, settings, smol};
use crate::batch::Batch;
use crate::checkpoint::{Checkpoint, Storage};
use crate::decoder::Decoder;
use crate::files::read_json;
use crate::placement::Placement;
use crate::settings::Precision;
use crate::steering::Steering;

const FAMILIES: [&str; 4] = ["llama", "qwen2", "qwen3", "internlm2"];

struct Reference(HashMap<String, Tensor>);

impl Reference {
    fn load(folder: &Path) -> Self {
        Self(
            candle_core::safetensors::load(folder.join("reference.safetensors"), &Device::Cpu)
                .unwrap(),
        )
    }

    fn steering(&self) -> Steering {
        let shifts = self.0["shifts"].to_vec2::<f32>().unwrap().into_iter().enumerate();
        Steering::new(shifts.filter(|(_, shift)| shift.iter().any(|&x| x != 0.0)).collect())
    }

    /// The largest relative error, among the logits and each block's stream, against the run `name`.
    /// The last tokens go in as a branch, next to a decoy that they must not see.
    fn error(
        &self,
        decoder: &Decoder,
        steering: &Steering,
        name: &str,
    ) -> candle_core::Result<f32> {
        let tokens = self.0["tokens"].to_dtype(DType::U32)?.to_vec1::<u32>()?;
        let logits = &self.0[&format!("{name}.logits")];
        let (rows, columns) = logits.dims2()?;
        let (prompt, branch) = tokens.split_at(tokens.len() - rows);
        let (mut cache, intervention) =
            (decoder.cache(), decoder.intervention(steering, None).unwrap());
        for batch in [Batch::prompt(0, &tokens[..9]), Batch::prompt(5, &prompt[5..])] {
            decoder.forward(&batch, &mut *cache, &intervention, &mut |_| {}).unwrap();
        }
        let mut tree = Batch::prompt(prompt.len(), &[]);
        tree.push_branch(prompt.len(), &prompt[..3]);
        tree.push_branch(prompt.len(), branch);
        let mut ours = Vec::new();
        let mut observe = |stream: &Tensor| ours.push(stream.i(rows + 2).unwrap());
        let stream = decoder.forward(&tree, &mut *cache, &intervention, &mut observe).unwrap();
        ours.push(decoder.logits(&stream).unwrap().i((3.., ..columns))?);

        let residuals = &self.0[&format!("{name}.residuals")];
        let mut theirs = residuals.chunk(residuals.dim(0)?, 0)?;
        theirs.push(logits.clone());
        assert_eq!(ours.len(), theirs.len());
        let errors = ours.iter().zip(theirs).map(|(ours, theirs)| {
            let gap = ours.to_dtype(DType::F32)?.to_device(&Device::Cpu)?.broadcast_sub(&theirs)?;
            (gap.norm()? / theirs.norm()?)?.to_scalar().map(f32::abs)
        });
        Ok(errors.collect::<Result<Vec<_>, _>>()?.into_iter().max_by(f32::total_cmp).unwrap())
    }

    fn check(&self, model: &Path, placement: Placement, tolerance: f32) {
        let checkpoint = Checkpoint::open(model).unwrap();
        let kind = placement.kind(&checkpoint.embedding().unwrap());
        let what = format!("{} as {kind:?} on the {}", model.display(), placement.device_name());
        let decoder = Decoder::load(&checkpoint, placement).unwrap();
        for (steering, name) in [(Steering::default(), "plain"), (self.steering(), "steered")] {
            let error = self.error(&decoder, &steering, name).unwrap();
            println!("{what}, {name}: off by {error:.1e} of {tolerance:.0e} allowed");
            assert!(error < tolerance, "{what}, {name}: off by {error}");
        }
    }

    fn check_every_precision(&self, model: &Path) {
        self.check(model, placement(Precision::F32), EXACT);
        self.check(model, placement(Precision::F32).differentiable(), EXACT);
        self.check(model, placement(Precision::Auto), ROUNDED);
        self.check(model, placement(Precision::Q8), ROUNDED);
    }
}

const EXACT: f32 = 1e-4;
const ROUNDED: f32 = 0.08;

fn placement(precision: Precision) -> Placement {
    Placement::new(&settings(Path::new(""), precision)).unwrap()
}

#[test]
fn every_family_matches_pytorch() {
    for folder in FAMILIES.map(reference) {
        Reference::load(&folder).check_every_precision(&folder);
    }
}

#[test]
#[ignore = "needs TILLER_TEST_SHAPES, a folder from `generate.py --shapes`"]
fn real_shapes_match_pytorch() {
    let folders = std::fs::read_dir(std::env::var("TILLER_TEST_SHAPES").unwrap()).unwrap();
    for folder in folders.map(|entry| entry.unwrap().path()) {
        Reference::load(&folder).check_every_precision(&folder);
    }
}

#[test]
fn smollm2_matches_pytorch() {
    let recorded = Reference::load(&reference("smollm2"));
    recorded.check(smol(), placement(Precision::F32), EXACT);
    recorded.check(smol(), placement(Precision::Auto), ROUNDED);
}

#[test]
fn tokens_match_from_a_folder_and_from_its_gguf() {
    let scratch = tempfile::tempdir().unwrap();
    let gguf = scratch.path().join("model.gguf");
    for (folder, name) in [
        (&*reference("llama"), "llama"),
        (&reference("internlm2"), "internlm2"),
        (smol(), "smollm2"),
    ] {
        let recorded = read_json(&reference(name).join("tokens.json")).unwrap();
        let text = recorded["text"].as_str().unwrap();
        let checkpoint = Checkpoint::open(folder).unwrap();
        checkpoint.write_gguf(&gguf, Storage::Exact).unwrap();
        for checkpoint in [checkpoint, Checkpoint::open(&gguf).unwrap()] {
            let vocabulary = checkpoint.vocabulary().unwrap();
            let tokens = vocabulary.encode(text).unwrap();
            assert_eq!(serde_json::json!(tokens), recorded["tokens"], "{name}");
            let pieces: Vec<_> =
                tokens.iter().filter_map(|&token| vocabulary.piece(token)).collect();
            assert_eq!(pieces.concat().trim_ascii_start(), text.as_bytes());
            let end = *vocabulary.encode("<|im_end|>").unwrap().last().unwrap();
            assert_eq!(vocabulary.piece(end), None);
        }
    }
}

#[test]
fn a_folded_checkpoint_is_steered_without_a_vector() {
    for family in ["llama", "qwen2", "internlm2"] {
        let (recorded, scratch) =
            (Reference::load(&reference(family)), tempfile::tempdir().unwrap());
        let original = Checkpoint::open(&reference(family)).unwrap();
        let (folder, gguf) = (scratch.path().join("folded"), scratch.path().join("folded.gguf"));
        original.folded(&recorded.steering()).unwrap().write_folder(&folder).unwrap();
        for name in ["tokenizer.model", "tokenizer_config.json"] {
            std::fs::copy(reference("llama").join(name), folder.join(name)).unwrap();
        }
        Checkpoint::open(&folder).unwrap().write_gguf(&gguf, Storage::Exact).unwrap();
        for folded in [folder, gguf].map(|path| Checkpoint::open(&path).unwrap()) {
            let decoder = Decoder::load(&folded, placement(Precision::F32)).unwrap();
            assert!(
                recorded.error(&decoder, &Steering::default(), "steered").unwrap() < EXACT,
                "{family}"
            );
            assert_eq!(folded.fingerprint().unwrap(), original.fingerprint().unwrap());
        }
    }
}
