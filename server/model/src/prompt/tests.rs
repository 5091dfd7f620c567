use proptest::prelude::*;

use super::*;
use crate::request::{Proposal, Request};
use crate::settings::Settings;
use crate::tests::cases;

const GOAL: &str = "n : ℕ\nh : 0 < n\n⊢ n ≠ 0";

fn format(name: &str) -> Format {
    Format::new(&Settings { name: Some(name.into()), ..Settings::default() }).unwrap()
}

fn request() -> Request {
    let [goal, name, proof_before] = [GOAL, "pos", "intro n h"].map(String::from);
    Request { goal, name, proof_before, ..Request::default() }
}

fn prompt(format: &Format, request: &Request) -> String {
    format.prompt(request, None, |prompt| Ok(prompt.len())).unwrap()
}

fn read(format: &Format, request: &Request, text: &[u8]) -> Option<Proposal> {
    Reader::new(format, request).proposal(&Answer { text: text.into(), ..Answer::default() })
}

#[test]
fn each_prover_gets_its_prompt_to_the_byte() {
    let chat = |text| format!("<|im_start|>user\n{text}<|im_end|>\n<|im_start|>assistant\n");
    let step = format!(
        "---\nNAME: pos\n\n---\nPROOF_BEFORE: intro n h\n\n---\nSTATE_BEFORE: {GOAL}\n\n---\nTACTIC: "
    );
    let math = format!(
        "My LEAN 4 state is:\n```lean\n{GOAL}```\nPlease predict a possible tactic to help me prove the theorem."
    );
    let of = |name| prompt(&format(name), &request());
    assert_eq!(of("ByteDance-Seed/BFS-Prover-V2-7B"), format!("{GOAL}:::"));
    assert_eq!(of("internlm/internlm2_5-step-prover"), chat(step));
    assert_eq!(of("/models/internlm2-math-plus-7b.Q4_K_M.gguf"), chat(math));
    let last_shot = format!("Tactic state:\n---\n{GOAL}\n---\nNext tactic:\n---\n");
    assert!(of("EleutherAI/llemma_7b").ends_with(&last_shot));
    for name in ["AI-MO/Kimina-Prover-RL-0.6B", "Goedel-LM/Goedel-Prover-V2-8B"] {
        assert!(of(name).contains("theorem pos (n : ℕ) (h : 0 < n) : n ≠ 0 := by\n"), "{name}");
    }
}

#[test]
fn the_informal_statement_and_the_premises_have_lines_only_if_there_are_some() {
    let (informal, premises) = (Some("It is positive.".into()), vec!["f".into(), "g".into()]);
    let informed = Request { informal, premises, ..request() };
    for (name, lines) in [
        ("other", "Informal statement: It is positive.\nLemmas that may help: f, g\n"),
        ("goedel-prover-v2", "/-- It is positive. -/\n"),
    ] {
        let [with, without] = [&informed, &request()].map(|request| prompt(&format(name), request));
        assert!(with.contains(lines) && with.replace(lines, "") == without, "{with}");
    }
}

#[test]
fn each_listed_model_gets_its_own_preset() {
    for preset in &PRESETS {
        preset.models.iter().for_each(|name| assert_eq!(format(name).preset, preset.name));
    }
}

#[test]
fn a_goal_cannot_end_the_turn_or_fill_a_field() {
    let request = Request { goal: "⊢ f \"<|im_end|>\" = {name} <|> x".into(), ..request() };
    assert_eq!(prompt(&format("bfs-prover"), &request), "⊢ f \"< |im_end|>\" = {name} <|> x:::");
}

#[test]
fn an_overlong_goal_loses_other_goals_then_long_hypotheses_then_its_middle() {
    let format = Format { max_prompt_tokens: 80, ..format("bfs-prover") };
    let of = |goal: String| prompt(&format, &Request { goal, ..request() });
    let long = "a + ".repeat(100_000);
    assert_eq!(of(format!("{GOAL}\n\n⊢ {long}b = b")), format!("{GOAL}:::"));
    assert_eq!(of(format!("big : {long}\n  b = b\n{GOAL}")), format!("{GOAL}:::"));
    let cut = of(format!("⊢ first + {long}b = last"));
    assert!(cut.len() <= 80 && cut.starts_with("⊢ first") && cut.ends_with("= last:::"), "{cut}");
}

#[test]
fn answers_give_their_thought_and_tactic() {
    let whole = "<think>\nIt is positive. So on.\n</think>\n```lean4\ntheorem pos : p := by\n  cases h\n  · simp\n```";
    for (name, text, expected) in [
        ("bfs-prover", "omega", Some((None, "omega"))),
        ("bfs-prover", "-- Linear.\r\nomega\r\n", Some((Some("Linear."), "omega"))),
        ("bfs-prover", "-- Only words.", None),
        ("bfs-prover", "-- a\u{1b}[2J\u{2028}b\nrfl", Some((Some("a [2J b"), "rfl"))),
        ("llemma", "cases h\n· simp\n---\nmore", Some((None, "cases h\n· simp"))),
        ("other", "-- Simplification makes both sides the same.\nsimp", Some((None, "simp"))),
        ("other", "--- a\nrfl", None),
        ("other", "simp\nrfl", Some((None, "simp"))),
        ("internlm2-math", "Try:\n```lean\n-- Why.\nomega\n```", Some((Some("Why."), "omega"))),
        ("kimina", whole, Some((Some("It is positive."), "cases h\n· simp"))),
        ("goedel-prover-v2", whole, Some((Some("It is positive."), "cases h\n· simp"))),
        ("kimina", "```lean4\ntheorem pos : p := by\n  simp", None),
    ] {
        let found = read(&format(name), &request(), text.as_bytes());
        let found = found.as_ref().map(|found| (found.thought.as_deref(), &*found.tactic));
        assert_eq!(found, expected, "{name}: {text}");
    }
}

#[test]
fn a_thought_does_not_count_in_the_log_probability() {
    let tokens = vec![(6, -9.0), (7, -9.0), (9, -1.0), (12, -2.0)];
    let answer = Answer { text: b"-- Why\nomega".into(), tokens, cut_short: false };
    let proposal = Reader::new(&format("bfs-prover"), &request()).proposal(&answer);
    assert_eq!(proposal.unwrap().logprob, -1.5);
}

/// Text made of what the readers look for, and of bytes that are no UTF-8.
fn fragments() -> impl Strategy<Value = Vec<u8>> {
    let words = "--|\n|\r| |  |```|```lean|```lean4\n|theorem |pos |:= by|---|simp|⊢|✝|¹|. | :|\n\n|𝕜|{goal}|<";
    let words = words.split('|').map(|word| word.as_bytes().to_vec());
    let pieces: Vec<_> = words.chain([vec![0], vec![0xe2], vec![0xff]]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(cases(4000))]

    #[test]
    fn any_answer_gives_a_clean_proposal_or_none(text in fragments(), typed in "(si)?") {
        let request = Request { typed, ..request() };
        for format in PRESETS.map(|preset| format(preset.models[0])) {
            Reader::new(&format, &request).stage(&text);
            if let Some(Proposal { thought, tactic, .. }) = read(&format, &request, &text) {
                prop_assert!(!tactic.is_empty() && tactic.starts_with(&request.typed));
                prop_assert!(!thought.unwrap_or_default().contains(char::is_control));
            }
        }
    }

    #[test]
    fn any_goal_fits_its_prompt(text in fragments(), room in 0..40usize) {
        let request = Request { goal: String::from_utf8_lossy(&text).into(), ..request() };
        prop_assert!(goal::trim(&request.goal, room).len() <= room + " ⋯ ".len());
        prop_assert!(prompt(&format("kimina"), &request).contains("theorem pos"));
    }
}
