//! Vectors and adapters on the tiny models, and their stored forms.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::{reference, tiny};
use crate::Local;
use crate::settings::{Precision, Settings};
use crate::steering::{Choice, Means, Pair, Steering, Vector, read_pairs};
use crate::train::{Example, Trainer};

const LAST_BLOCK: Choice = Choice { layers: [2, 2], strength: 1.0 };

fn model(family: &str) -> Local {
    Local::load_plain(&Settings { precision: Precision::F32, ..tiny(&reference(family)) }).unwrap()
}

fn pair(goal: &str, thought: &str) -> Pair {
    Pair { goal: goal.into(), thought: thought.into(), tactic: "simp".into(), source: None }
}

fn vector(model: &Local, pairs: &[Pair]) -> Vector {
    let mut means = Means::default();
    pairs
        .iter()
        .for_each(|pair| means.add(&model.contrast(pair, &AtomicBool::new(false)).unwrap()));
    means.vector(model, 0).unwrap()
}

fn last_residual(model: &Local, prompt: &str) -> Vec<f32> {
    model.residuals(prompt).unwrap().pop().unwrap()
}

fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}

#[test]
fn steering_moves_the_mean_without_thoughts_onto_the_mean_with_them() {
    let mut model = model("llama");
    let sum = |model: &Local, [a, b]: [&str; 2]| -> Vec<f32> {
        last_residual(model, a).iter().zip(last_residual(model, b)).map(|(a, b)| a + b).collect()
    };
    let vector = vector(&model, &[pair("⊢ a", "the goal"), pair("⊢ b", "by simp")]);
    let with = sum(&model, ["⊢ a\n-- the goal", "⊢ b\n-- by simp"]);
    assert!(distance(&sum(&model, ["⊢ a", "⊢ b"]), &with) > 1.0);
    model.intervene(&vector.steering(LAST_BLOCK).unwrap(), None).unwrap();
    assert!(distance(&sum(&model, ["⊢ a", "⊢ b"]), &with) < 1e-2);
}

#[test]
fn the_random_control_has_the_same_norms_and_another_direction() {
    let vector = vector(&model("llama"), &[pair("⊢ a", "the goal")]);
    let random = vector.randomised(0);
    assert!(vector.norms().zip(random.norms()).all(|(a, b)| (a / b - 1.0).abs() < 1e-4));
    let shift =
        |vector: &Vector| vector.steering(LAST_BLOCK).unwrap().shifts().next().unwrap().1.to_vec();
    assert!(distance(&shift(&vector), &shift(&random)) > vector.norms().last().unwrap());
}

/// The files in `tests/stored` are as the first release wrote them. Never write them again.
#[test]
fn stored_files_still_open_on_their_own_model_alone() {
    let (mut own, other) = (model("llama"), model("internlm2"));
    let [vector_file, adapter_file] =
        ["tests/stored/vector.gguf", "tests/stored/adapter.safetensors"].map(Path::new);
    let (stored, fresh) = (
        Vector::load(vector_file, own.checkpoint()).unwrap(),
        vector(&own, &[pair("⊢ a", "the goal")]),
    );
    assert!(stored.norms().zip(fresh.norms()).skip(1).all(|(a, b)| (a / b - 1.0).abs() < 1e-3));
    let refusal = Vector::load(vector_file, other.checkpoint()).unwrap_err().to_string();
    assert!(refusal.contains("this vector is for tests/references/llama"), "{refusal}");

    let plain = last_residual(&own, "⊢ a");
    own.intervene(&Steering::default(), Some(own.adapter(adapter_file).unwrap())).unwrap();
    assert!(distance(&last_residual(&own, "⊢ a"), &plain) > 0.1);
    assert!(other.adapter(adapter_file).is_err());
}

#[test]
fn an_adapter_learns_its_pairs() {
    let model = model("llama");
    let examples = [pair("⊢ a", "the goal"), pair("⊢ b", "the next tactic")]
        .map(|pair| Example::of_pair(&model, &pair).unwrap());
    let mut trainer = Trainer::new(&model, 1e-2, 0).unwrap();
    let losses: Vec<_> = (0..20).map(|_| trainer.step(&examples).unwrap()).collect();
    assert!(losses[19] < 0.7 * losses[0], "{losses:?}");
}

#[test]
fn lean_star_records_are_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let input = r"My LEAN 4 state is:\n```lean\n⊢ a```\nPlease write down the reasoning.";
    let output =
        r"### Reasoning\nIt is\nsimple.\nHere is the predicted next tactic:\n```lean4\nsimp\n```";
    let records = [output, r"```lean\nrfl\n```"]
        .map(|output| format!(r#"{{"input": "{input}", "output": "{output}"}}"#));
    for text in
        [format!("[{}]", records.join(",")), format!("\u{feff}{}", records.join("\r\n\r\n"))]
    {
        std::fs::write(&file, text).unwrap();
        assert_eq!(read_pairs(file.path()).unwrap(), [pair("⊢ a", "It is simple.")]);
    }
}
