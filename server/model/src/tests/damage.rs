//! Damaged files: each is refused with its name, or works. None ends in a panic.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::{cases, proposals, reference, request, tiny};
use crate::error::Result;
use crate::steering::Vector;
use crate::{Checkpoint, Local, Storage};

/// Hands `check` the file cut short or with a few bytes changed, mostly in its first `header`.
fn fuzz(path: &Path, header: usize, count: u32, check: impl Fn()) {
    let sound = fs::read(path).unwrap();
    let byte = prop_oneof![Just(0), Just(255), b'0'..=b'9', any::<u8>()];
    let changes = prop::collection::vec((any::<Index>(), prop::bool::weighted(0.8), byte), 1..4);
    let damage = (changes, prop::option::weighted(0.1, any::<Index>()));
    let outcome = TestRunner::new(cases(count)).run(&damage, |(changes, cut)| {
        let mut bytes = sound.clone();
        for (at, early, byte) in changes {
            bytes[at.index(if early { header.min(sound.len()) } else { sound.len() })] = byte;
        }
        bytes.truncate(cut.map_or(sound.len(), |cut| cut.index(sound.len())));
        fs::write(path, bytes).unwrap();
        check();
        Ok(())
    });
    outcome.unwrap();
    fs::write(path, sound).unwrap();
}

fn copy_of(family: &str) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(reference(family)).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
    }
    copy
}

fn run(model: &Path) -> Result<()> {
    proposals(&Local::load_plain(&tiny(model))?, &request("⊢ a")).map(drop)
}

fn runs_or_says_why(model: &Path) {
    if let Err(error) = run(model) {
        let message = error.to_string();
        let is_about_model = message.contains(model.to_str().unwrap())
            || ["fetch the model again", "`max_prompt_tokens`"].iter().any(|m| message.contains(m));
        assert!(is_about_model, "{message}");
    }
}

#[test]
fn a_damaged_vector_never_steers() {
    let (model, folder) = (Checkpoint::open(&reference("llama")).unwrap(), copy_of("../stored"));
    let path = folder.path().join("vector.gguf");
    let norms = || Vector::load(&path, &model).map(|vector| vector.norms().collect::<Vec<_>>());
    let sound = norms().unwrap();
    fuzz(&path, 600, 2000, || match norms() {
        Ok(norms) => assert_eq!(norms, sound),
        Err(error) => assert!(error.to_string().contains("vector.gguf"), "{error}"),
    });
}

#[test]
fn a_damaged_adapter() {
    let model = Local::load_plain(&tiny(&reference("llama"))).unwrap();
    let folder = copy_of("../stored");
    let path = folder.path().join("adapter.safetensors");
    fuzz(&path, 1600, 500, || {
        let refusal = model.adapter(&path).err().map(|error| error.to_string());
        assert!(refusal.is_none_or(|message| message.contains("adapter.safetensors")));
    });
}

#[test]
fn a_damaged_gguf() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gguf");
    Checkpoint::open(&reference("llama")).unwrap().write_gguf(&path, Storage::Q8).unwrap();
    for header in [700, 10_000] {
        fuzz(&path, header, 200, || runs_or_says_why(&path));
    }
}

#[test]
fn a_damaged_folder() {
    for (family, file) in [
        ("llama", "config.json"),
        ("llama", "model.safetensors.index.json"),
        ("llama", "model-00001-of-00002.safetensors"),
        ("llama", "tokenizer.model"),
        ("internlm2", "pytorch_model.bin"),
    ] {
        let folder = copy_of(family);
        fuzz(&folder.path().join(file), 2500, 100, || runs_or_says_why(folder.path()));
    }
}

#[test]
fn weights_that_are_no_numbers_are_reported() {
    let folder = copy_of("llama");
    let path = folder.path().join("model-00002-of-00002.safetensors");
    let mut bytes = fs::read(&path).unwrap();
    bytes[4096..].fill(255);
    fs::write(&path, bytes).unwrap();
    let message = run(folder.path()).unwrap_err().to_string();
    assert!(message.contains("not finite: fetch it again"), "{message}");
}
