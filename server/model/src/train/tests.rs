use std::fs;
use std::path::Path;
use std::sync::Arc;

use candle_core::{DType, Tensor};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use tempfile::TempDir;

use super::*;
use crate::kernels::Portable;
use crate::tests::{reference, settings};
use crate::{Local, Precision, Settings};

fn load(folder: &Path) -> Local {
    let settings = settings(folder, Precision::F32);
    Local::load_plain(&Settings { max_tokens: Some(1), ..settings }).unwrap()
}

fn tiny() -> (TempDir, Local) {
    let folder = tempfile::tempdir().unwrap();
    let pieces = ["x1^2".to_owned(), " + 2*".to_owned()].into();
    Scratch { layers: 2, width: 32, pieces, seed: 1 }.write(folder.path()).unwrap();
    let model = load(folder.path());
    (folder, model)
}

/// The first two share a prompt and the start of an answer.
fn examples() -> Vec<Example> {
    let example = |prompt: &[u32], answer: &[u32], weight| Example {
        prompt: prompt.to_vec(),
        answer: answer.to_vec(),
        weight,
    };
    vec![
        example(&[5, 9, 7], &[3, 8, 4], 1.0),
        example(&[5, 9, 7], &[3, 6], -0.5),
        example(&[11], &[12, 12, 2, 20], 2.0),
    ]
}

/// Holds each variable's gradient to the loss's slope, along the gradient and along the signs of
/// random noise: a part that candle dropped would be at right angles to the first.
fn check_gradients(trainer: &Trainer, what: &str) {
    let (_, gradients) = trainer.gradients(&examples()).unwrap();
    let mut rng = StdRng::seed_from_u64(0);
    let total = |tensor: Tensor| f64::from(tensor.sum_all().unwrap().to_scalar::<f32>().unwrap());
    for (i, (variable, gradient)) in trainer.optimizer.variables.iter().zip(gradients).enumerate() {
        let signs = (0..variable.elem_count()).map(|_| if rng.random() { 1f32 } else { -1.0 });
        let noise = Tensor::from_vec(signs.collect(), variable.shape(), variable.device()).unwrap();
        let origin = variable.detach().copy().unwrap();
        for direction in [&gradient, &noise] {
            let length = total(direction.sqr().unwrap()).sqrt();
            assert!(length > 0.0, "{what}: variable {i} has no gradient");
            let loss = |step: f64| {
                variable.set(&(&origin + (direction * (step / length)).unwrap()).unwrap()).unwrap();
                f64::from(trainer.gradients(&examples()).unwrap().0)
            };
            let measured = (loss(0.005) - loss(-0.005)) / 0.01;
            let claimed = total((direction * &gradient).unwrap()) / length;
            let agrees = (measured - claimed).abs() < 5e-4 + 0.02 * claimed.abs();
            assert!(agrees, "{what}: variable {i} has slope {measured}, not {claimed}");
        }
        variable.set(&origin).unwrap();
    }
}

#[test]
fn gradients_of_all_weights_are_the_slopes_of_the_loss() {
    for family in ["llama", "qwen2", "qwen3"] {
        // Only the tokenizer's presence matters, and not every reference has one.
        let (folder, _) = tiny();
        fs::remove_file(folder.path().join("model.safetensors")).unwrap();
        for file in fs::read_dir(reference(family)).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        let mut trainer = Trainer::full(&load(folder.path()), 0.0).unwrap();
        check_gradients(&trainer, family);
        let (fused, _) = trainer.gradients(&examples()).unwrap();
        // These are the operations that a GPU trains with.
        trainer.placement.kernels = Arc::new(Portable(DType::F32));
        check_gradients(&trainer, &format!("portable {family}"));
        assert!((trainer.gradients(&examples()).unwrap().0 - fused).abs() < 1e-4);
    }
}

#[test]
fn gradients_of_an_adapter_are_the_slopes_of_the_loss() {
    let mut trainer = Trainer::new(&tiny().1, 0.02, 0).unwrap();
    // At first the up matrices are zero, and so is the gradient of the down ones.
    trainer.step(&examples()).unwrap();
    check_gradients(&trainer, "adapter");
}

#[test]
fn packing_examples_into_passes_changes_no_loss() {
    let trainer = Trainer::full(&tiny().1, 0.0).unwrap();
    let sum = |examples: &[Example]| {
        let tokens: usize = examples.iter().map(|example| example.answer.len()).sum();
        trainer.gradients(examples).unwrap().0 * tokens as f32
    };
    let alone: f32 = examples().chunks(1).map(sum).sum();
    let many: Vec<_> = examples().into_iter().cycle().take(600).collect();
    assert!((sum(&many) / 200.0 - alone).abs() < 1e-3 * alone.abs());
}

#[test]
fn a_restored_trainer_takes_the_very_same_steps() {
    let (folder, model) = tiny();
    let state = folder.path().join("state");
    let starts: [&dyn Fn() -> Trainer; 2] =
        [&|| Trainer::full(&model, 0.01).unwrap(), &|| Trainer::new(&model, 0.01, 0).unwrap()];
    for start in starts {
        let losses = |trainer: &mut Trainer| [(); 4].map(|()| trainer.step(&examples()).unwrap());
        let (mut first, mut second) = (start(), start());
        losses(&mut first);
        first.save(&state, &"note").unwrap();
        assert_eq!(second.restore::<String>(&state).unwrap(), "note");
        assert_eq!(losses(&mut first), losses(&mut second));
    }
    let refusal = starts[0]().restore::<String>(&state).unwrap_err();
    assert!(refusal.to_string().contains("not a state of this training"));
}

#[test]
fn an_exported_model_knows_what_it_was_taught() {
    let (_folder, model) = tiny();
    let taught = [Example::of_text(&model, "x1^2 + 2*x1", " + 2*x1^2\n").unwrap()];
    assert_eq!((taught[0].prompt.len(), taught[0].answer.len()), (4, 3));
    let mut trainer = Trainer::full(&model, 0.01).unwrap();
    let losses = [(); 30].map(|()| trainer.step(&taught).unwrap());
    assert!(losses[0] > 4.0 && losses[29] < 0.1, "{losses:?}");
    let out = tempfile::tempdir().unwrap();
    trainer.export(out.path()).unwrap();
    let reloaded = Trainer::full(&load(out.path()), 0.0).unwrap();
    assert_eq!(reloaded.gradients(&taught).unwrap().0, trainer.step(&taught).unwrap());
}

#[test]
fn rewards_move_the_policy() {
    let (_folder, model) = tiny();
    let mut trainer = Trainer::full(&model, 0.01).unwrap();
    let shares: [f64; 25] = std::array::from_fn(|step| {
        let group = trainer.rollouts(&model, &["?".into()], 32, step as u64).unwrap().remove(0);
        let is_digit = |rollout: &Rollout| f64::from(rollout.text.parse::<u8>().is_ok());
        let rewards: Vec<_> = group.iter().map(is_digit).collect();
        trainer.step(&reinforced(group, &rewards).collect::<Vec<_>>()).unwrap();
        rewards.iter().sum::<f64>() / 32.0
    });
    assert!(shares[0] < 0.4 && shares[24] > 0.8, "{shares:?}");
}
