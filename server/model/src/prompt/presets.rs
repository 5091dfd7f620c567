//! Each prover's prompt and stop rule. A model works only with the prompt that it was trained on.

/// Where in an answer its Lean code is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// The answer is one tactic.
    Bare,
    /// One tactic in a code fence, perhaps after some words.
    Fenced,
    /// Reasoning, then the whole theorem in the last code fence.
    WholeProof,
}

#[derive(Debug)]
pub struct Preset {
    pub name: &'static str,
    /// Hub names of the models that it is for.
    pub models: &'static [&'static str],
    /// A model whose name has one of these, in lower case, gets this preset.
    pub(crate) marks: &'static [&'static str],
    pub(crate) template: &'static str,
    pub(crate) style: Style,
    /// What ends a tactic, besides the model's own end token.
    pub(crate) stop: &'static [&'static str],
    pub(crate) temperature: f32,
    pub(crate) max_tokens: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Recommendation {
    pub name: &'static str,
    /// Roughly: two bytes for each parameter.
    pub download_bytes: u64,
    pub suits: &'static str,
}

/// Best first.
pub const RECOMMENDED: [Recommendation; 2] = [
    Recommendation {
        name: "ByteDance-Seed/BFS-Prover-V2-7B",
        download_bytes: 15_200_000_000,
        suits: "a GPU with 20 GB",
    },
    Recommendation {
        name: "internlm/internlm2-math-plus-1_8b",
        download_bytes: 3_800_000_000,
        suits: "a laptop",
    },
];

/// For any model that no other preset claims.
const FEW_SHOT: Preset = Preset {
    name: "few-shot",
    models: &["HuggingFaceTB/SmolLM2-135M-Instruct"],
    marks: &[""],
    template: include_str!("few_shot.txt"),
    style: Style::Bare,
    stop: &["\n", "\n---"],
    temperature: 0.8,
    max_tokens: 48,
};

macro_rules! chat {
    ($($text:literal),*) => {
        concat!("<|im_start|>user\n", $($text,)* "<|im_end|>\n<|im_start|>assistant\n")
    };
}

pub const PRESETS: [Preset; 7] = [
    Preset {
        name: "bfs-prover",
        models: &[RECOMMENDED[0].name],
        marks: &["bfs-prover"],
        template: "{goal}:::",
        style: Style::Bare,
        stop: &[],
        temperature: 1.3,
        max_tokens: 128,
    },
    Preset {
        name: "internlm-step",
        models: &["internlm/internlm2_5-step-prover"],
        marks: &["step-prover"],
        template: chat!(
            "---\nNAME: {name}\n\n---\nPROOF_BEFORE: {proof_before}\n\n",
            "---\nSTATE_BEFORE: {goal}\n\n---\nTACTIC: "
        ),
        style: Style::Bare,
        stop: &[],
        temperature: 0.7,
        max_tokens: 128,
    },
    Preset {
        name: "internlm-math",
        models: &[RECOMMENDED[1].name, "internlm/internlm2-math-plus-7b"],
        marks: &["internlm2-math"],
        template: chat!(
            "My LEAN 4 state is:\n```lean\n{goal}```\n",
            "Please predict a possible tactic to help me prove the theorem."
        ),
        style: Style::Fenced,
        stop: &["```"],
        temperature: 0.7,
        max_tokens: 128,
    },
    Preset {
        name: "llemma",
        models: &["EleutherAI/llemma_7b"],
        marks: &["llemma"],
        stop: &["\n---"],
        max_tokens: 128,
        ..FEW_SHOT
    },
    Preset {
        name: "kimina",
        models: &["AI-MO/Kimina-Prover-RL-0.6B", "AI-MO/Kimina-Prover-RL-1.7B"],
        marks: &["kimina"],
        template: concat!(
            "<|im_start|>system\n",
            "You are an expert in mathematics and proving theorems in Lean 4.<|im_end|>\n",
            chat!(
                "Think about and solve the following problem step by step in Lean 4.\n",
                "# Problem:{informal}\n# Formal statement:\n```lean4\nimport Mathlib\n\n",
                "{theorem} := by\n```\n"
            )
        ),
        style: Style::WholeProof,
        stop: &[],
        temperature: 0.6,
        max_tokens: 8192,
    },
    Preset {
        name: "goedel",
        models: &["Goedel-LM/Goedel-Prover-V2-8B"],
        marks: &["goedel-prover-v2"],
        template: chat!(
            "Complete the following Lean 4 code:\n\n```lean4\nimport Mathlib\nimport Aesop\n\n",
            "set_option maxHeartbeats 0\n\nopen BigOperators Real Nat Topology Rat\n\n",
            "/-- {informal?} -/\n{theorem} := by\n  sorry```\n\n",
            "Before producing the Lean 4 code to formally prove the given theorem, provide a ",
            "detailed proof plan outlining the main proof steps and strategies.\nThe plan should ",
            "highlight key ideas, intermediate lemmas, and proof structures that will guide the ",
            "construction of the final formal proof."
        ),
        style: Style::WholeProof,
        stop: &[],
        temperature: 1.0,
        max_tokens: 8192,
    },
    FEW_SHOT,
];
