//! Sampling, on SmolLM2.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard};

use super::{proposals, request, settings, smol};
use crate::prompt::{Format, Style};
use crate::settings::{Precision, Settings};
use crate::{Local, PRESETS, Request};

const GOAL: &str = "a b : Nat\n⊢ a + b = b + a";

fn model(preset: &str) -> MutexGuard<'static, Local> {
    static MODEL: LazyLock<Mutex<Local>> = LazyLock::new(|| {
        Mutex::new(Local::load_plain(&settings(smol(), Precision::Auto)).unwrap())
    });
    let mut model = MODEL.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let settings = Settings { preset: Some(preset.into()), ..Settings::default() };
    model.format = Format::new(&settings).unwrap();
    model
}

#[test]
fn no_tactic_is_drawn_twice() {
    let found = proposals(&model("few-shot"), &Request { samples: 32, ..request(GOAL) }).unwrap();
    let distinct: HashSet<_> = found.iter().map(|proposal| &proposal.tactic).collect();
    assert!(found.len() == distinct.len() && (24..=32).contains(&found.len()), "{found:?}");
    assert!(found.iter().all(|proposal| proposal.logprob < 0.0));
}

#[test]
fn fewer_samples_are_drawn_if_memory_is_short() {
    let mut model = model("few-shot");
    let two_answers = 2 * model.format.max_tokens;
    let spare = std::mem::replace(&mut model.spare_slots, two_answers);
    let found = proposals(&model, &request(GOAL)).unwrap();
    model.spare_slots = spare;
    assert!((1..=2).contains(&found.len()), "{found:?}");
}

#[test]
fn a_kept_prefix_changes_no_answer() {
    let mut model = model("few-shot");
    let likeliest = |model: &Local, goal| {
        let prompt = model.prompt(&request(goal), None).unwrap();
        model.greedy(&prompt, &request(goal), &AtomicBool::new(false)).unwrap().unwrap()
    };
    model.intervene(&Default::default(), None).unwrap();
    let cold = likeliest(&model, GOAL);
    proposals(&model, &request("a b : Nat\nh : a < b\n⊢ a ≤ b")).unwrap();
    let warm = likeliest(&model, GOAL);
    assert!(cold.tactic == warm.tactic && (cold.logprob - warm.logprob).abs() < 0.1);
}

#[test]
fn a_seed_decides_the_answers() {
    let model = model("few-shot");
    let draw = |seed| proposals(&model, &Request { seed, ..request(GOAL) }).unwrap();
    let other = draw(1);
    assert_eq!(draw(2), draw(2));
    assert_ne!(draw(2), other);
}

#[test]
fn tactics_start_with_the_typed_text_even_after_a_thought() {
    for thoughts in [false, true] {
        let request = Request { typed: "rw [Nat.".into(), thoughts, samples: 4, ..request(GOAL) };
        let found = proposals(&model("few-shot"), &request).unwrap();
        assert!(
            !found.is_empty() && found.iter().all(|found| found.tactic.starts_with("rw [Nat."))
        );
    }
}

#[test]
fn cancelling_ends_the_request_within_a_step_and_spoils_nothing() {
    let (model, cancel, mut count) = (model("few-shot"), AtomicBool::new(false), 0);
    let request = Request { samples: 16, thoughts: true, ..request(GOAL) };
    let mut emit = |_| {
        cancel.store(true, Ordering::Relaxed);
        count += 1;
    };
    model.propose(&request, &cancel, &mut emit).unwrap();
    assert!((1..=4).contains(&count) && proposals(&model, &request).unwrap().len() > 8);
}

/// SmolLM2 stands in for each step prover. Whole-proof models think unasked: see `prompt::tests`.
#[test]
fn every_step_preset_gives_thoughts_that_the_model_wrote() {
    for preset in PRESETS.iter().filter(|preset| preset.style != Style::WholeProof) {
        let mut model = model(preset.name);
        // It was not trained to end its answer where these provers do.
        model.format.stop.push("\n".into());
        model.format.max_tokens = 24;
        let request = Request { thoughts: true, samples: 6, ..request(GOAL) };
        let found = proposals(&model, &request).unwrap();
        let thoughts: HashSet<_> =
            found.iter().map(|found| found.thought.as_ref().unwrap()).collect();
        assert!(thoughts.len() > 1, "{}: {found:?}", preset.name);
    }
}
