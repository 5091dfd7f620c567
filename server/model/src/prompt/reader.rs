//! Reads an answer: while it is written, to say what may come next; and whole, for its tactic.
//!
//! A step prover's thought is a Lean comment on the line before its tactic. We ask for one by
//! opening the answer with `--`; every word of it is the model's.

use std::ops::Range;

use super::format::Format;
use super::presets::Style;
use crate::request::{Proposal, Request};

/// A thought ends at the first full stop past the one length, and at the other in any case.
const THOUGHT_BYTES: Range<usize> = 60..160;
const THOUGHT_TOKENS: usize = 48;

pub struct Reader<'a> {
    format: &'a Format,
    request: &'a Request,
}

#[derive(Debug, PartialEq)]
pub enum Stage<'a> {
    Free,
    Thought {
        has_words: bool,
    },
    /// After a thought comes a tactic: no second comment, and no end.
    TacticStart,
    /// The answer must go on with these bytes.
    Forced(&'a [u8]),
    Done,
}

/// What a model wrote.
#[derive(Default)]
pub struct Answer {
    /// The opening included.
    pub text: Vec<u8>,
    /// Where each token ends in `text`, and its log-probability.
    pub tokens: Vec<(usize, f32)>,
    /// Whether it stopped only for want of tokens.
    pub cut_short: bool,
}

fn find(text: &[u8], part: &[u8]) -> Option<usize> {
    text.windows(part.len()).position(|window| window == part)
}

fn skip_space(text: &[u8], from: usize) -> usize {
    text.len() - text[from..].trim_ascii_start().len()
}

fn has_words(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_alphabetic)
}

/// The parts of a step prover's answer so far.
struct Parts {
    thought: Option<Range<usize>>,
    /// `None` while the thought goes on.
    tactic: Option<Range<usize>>,
    stopped: bool,
}

impl<'a> Reader<'a> {
    pub fn new(format: &'a Format, request: &'a Request) -> Self {
        Self { format, request }
    }

    fn typed(&self) -> &'a str {
        self.request.typed.trim_start()
    }

    /// What we write of the answer ourselves.
    pub fn opening(&self) -> &'static str {
        match (self.format.style, self.request.thoughts) {
            (Style::Bare, true) => "--",
            (Style::Fenced, true) => "```lean\n--",
            (Style::Fenced, false) if !self.typed().is_empty() => "```lean\n",
            _ => "",
        }
    }

    pub fn max_tokens(&self) -> usize {
        self.format.max_tokens + if self.request.thoughts { THOUGHT_TOKENS } else { 0 }
    }

    /// Where the code starts; `None` before its fence.
    fn code(&self, text: &[u8]) -> Option<usize> {
        if self.format.style == Style::Bare {
            return Some(0);
        }
        let fence = find(text, b"```")?;
        Some(fence + find(&text[fence..], b"\n")? + 1)
    }

    fn parts(&self, text: &[u8], code: usize) -> Parts {
        let (mut start, mut thought) = (skip_space(text, code), None);
        // Three dashes are the few-shot prompt's rule.
        if text[start..].starts_with(b"--") && !text[start..].starts_with(b"---") {
            let Some(length) = find(&text[start..], b"\n") else {
                return Parts {
                    thought: Some(start + 2..text.len()),
                    tactic: None,
                    stopped: false,
                };
            };
            thought = Some(start + 2..start + length);
            start = skip_space(text, start + length);
        }
        let stop =
            self.format.stop.iter().filter_map(|stop| find(&text[start..], stop.as_bytes())).min();
        Parts {
            thought,
            tactic: Some(start..stop.map_or(text.len(), |stop| start + stop)),
            stopped: stop.is_some(),
        }
    }

    /// Small models like to repeat a thought from the prompt's examples, which is not their own.
    fn is_copied(&self, thought: &[u8]) -> bool {
        let mut examples = self.format.template.lines().filter_map(|line| line.strip_prefix("-- "));
        examples.any(|example| example.as_bytes() == thought.trim_ascii())
    }

    pub fn stage(&self, text: &[u8]) -> Stage<'a> {
        let code = (self.format.style != Style::WholeProof).then(|| self.code(text)).flatten();
        let Some(code) = code else { return Stage::Free };
        let Parts { thought, tactic, stopped } = self.parts(text, code);
        let Some(tactic) = tactic else {
            let thought = &text[thought.unwrap_or_default()];
            if self.is_copied(thought) {
                return Stage::Done;
            }
            let long = thought.len() >= THOUGHT_BYTES.start && thought.ends_with(b".");
            let too_long = thought.len() >= THOUGHT_BYTES.end && str::from_utf8(thought).is_ok();
            return if long || too_long {
                Stage::Forced(b"\n")
            } else {
                Stage::Thought { has_words: has_words(thought) }
            };
        };
        match self.typed().as_bytes().strip_prefix(&text[tactic.clone()]) {
            _ if stopped => Stage::Done,
            Some(rest) if !rest.is_empty() => Stage::Forced(rest),
            _ if tactic.is_empty() && thought.is_some() => Stage::TacticStart,
            _ => Stage::Free,
        }
    }

    pub fn proposal(&self, answer: &Answer) -> Option<Proposal> {
        let text = &answer.text[..];
        let whole_proof = self.format.style == Style::WholeProof;
        let (thought, span) = if whole_proof {
            let (thought, span) = whole(str::from_utf8(text).ok()?, self.request.theorem_name())?;
            (thought.map(str::to_owned), span)
        } else {
            let Parts { thought, tactic, stopped } = self.parts(text, self.code(text).unwrap_or(0));
            (
                thought.map(|span| String::from_utf8_lossy(&text[span]).into_owned()),
                tactic.filter(|_| stopped || !answer.cut_short)?,
            )
        };
        let line = text[..span.start].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let indent = line.iter().take_while(|&&byte| byte == b' ').count();
        let tactic = dedent(str::from_utf8(&text[span.clone()]).ok()?, indent);
        let is_comment = tactic.lines().all(|line| line.trim_start().starts_with("--"));
        if is_comment || !tactic.starts_with(self.typed()) {
            return None;
        }

        let span = span.start..span.start + text[span].trim_ascii_end().len();
        let starts = std::iter::once(0).chain(answer.tokens.iter().map(|token| token.0));
        let within = starts
            .zip(&answer.tokens)
            .filter(|(start, (end, _))| *start < span.end && *end > span.start);
        let logprobs: Vec<_> = within.map(|(_, token)| token.1).collect();
        let logprob = logprobs.iter().sum::<f32>() / logprobs.len().max(1) as f32;
        let thought = thought.filter(|thought| !self.is_copied(thought.as_bytes()));
        Some(Proposal {
            thought: thought.as_deref().and_then(one_line),
            tactic,
            logprob,
            whole_proof,
        })
    }
}

impl Stage<'_> {
    /// `None` stands for the end of the answer.
    pub fn allows(&self, piece: Option<&[u8]>) -> bool {
        match (self, piece) {
            (Self::Free, _) => true,
            (Self::Done, _) | (_, None) => false,
            (Self::Thought { has_words }, Some(piece)) => {
                *has_words || !(piece.contains(&b'\n') || piece.starts_with(b"-"))
            }
            (Self::TacticStart, Some(piece)) => {
                !piece.contains(&b'\n')
                    && !matches!(piece.trim_ascii_start().first(), Some(b'-' | b'`'))
            }
            (Self::Forced(rest), Some(piece)) => rest.starts_with(piece) || piece.starts_with(rest),
        }
    }
}

/// The thought, and the proof of the theorem `name` in the last code fence.
fn whole<'t>(text: &'t str, name: &str) -> Option<(Option<&'t str>, Range<usize>)> {
    let fence = text.rfind("```lean")?;
    let code = &text[..fence + 3 + text[fence + 3..].find("```")?];
    let theorem = [format!("theorem {name} "), "theorem ".into()]
        .iter()
        .find_map(|head| code[fence..].rfind(head))?;
    let start = fence + theorem + code[fence + theorem..].find(":= by")? + ":= by".len();
    // The first sentence of the reasoning, past any tag or heading.
    let prose =
        text[..fence].lines().map(str::trim).find(|line| line.starts_with(char::is_alphabetic));
    Some((
        prose.and_then(|line| line.split_inclusive(". ").next()),
        skip_space(code.as_bytes(), start)..code.len(),
    ))
}

/// A thought is safe after `--` only as one line of printable text.
fn one_line(thought: &str) -> Option<String> {
    let words = thought.split(|letter: char| {
        letter.is_whitespace() || letter.is_control() || letter == '\u{fffd}'
    });
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    has_words(line.as_bytes()).then_some(line)
}

/// Takes from later lines the `indent` that the first one had.
fn dedent(code: &str, indent: usize) -> String {
    let lines = code.trim().lines().map(|line| {
        let spaces = line.len() - line.trim_start_matches(' ').len();
        line[spaces.min(indent)..].trim_end()
    });
    lines.collect::<Vec<_>>().join("\n")
}
