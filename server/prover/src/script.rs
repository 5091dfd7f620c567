//! A proof as a tree of tactics, and its text.

use crate::layout::indent;

/// How an alternative of `induction … with` leaves its goal open.
pub const OPEN_ALTERNATIVE: &str = " => ?_";
/// How a `have` leaves its claim open. Lean lists such goals last one first.
pub const OPEN_CLAIM: &str = " := ?_";

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// Later lines are indented relative to the first.
    pub tactic: String,
    pub thought: Option<String>,
}

impl Step {
    pub fn plain(tactic: impl Into<String>) -> Self {
        Self { tactic: tactic.into(), thought: None }
    }

    /// The thought as a line comment: nothing that a model writes can end it early, or hide text.
    pub fn comment(&self) -> Option<String> {
        let is_gap = |c: char| {
            c.is_whitespace()
                || c.is_control()
                || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        let words: Vec<_> =
            self.thought.as_ref()?.split(is_gap).filter(|w| !w.is_empty()).collect();
        // These would matter once the user comments the proof out as a block.
        let text = words.join(" ").replace("/-", "/ -").replace("-/", "- /");
        (!text.is_empty()).then(|| format!("-- {text}"))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Script {
    pub step: Step,
    /// One for each state that the step leaves.
    pub rest: Vec<Script>,
}

impl Script {
    pub fn leaf(tactic: impl Into<String>) -> Self {
        Self { step: Step::plain(tactic), rest: Vec::new() }
    }

    /// The text, for a block that starts at `column`.
    pub fn write(&self, column: usize) -> String {
        let mut lines: Vec<_> = self.step.comment().into_iter().collect();
        let count = |ending| self.step.tactic.lines().filter(|line| line.ends_with(ending)).count();
        let mut rest: Vec<_> = self.rest.iter().collect();
        let (ending, opening) = if count(OPEN_CLAIM) == rest.len() {
            (OPEN_CLAIM, ":= by")
        } else {
            rest.reverse();
            (OPEN_ALTERNATIVE, "=>")
        };
        let fills = count(ending) == rest.len();
        for line in self.step.tactic.lines() {
            let open = line.strip_suffix(ending).filter(|_| fills);
            lines.push(match open.and_then(|head| Some((head, rest.pop()?.write(2)))) {
                Some((head, body)) if body.contains('\n') || body.len() > 60 => {
                    format!("{head} {opening}\n  {body}")
                }
                Some((head, body)) => format!("{head} {opening} {body}"),
                None => line.to_owned(),
            });
        }
        rest.reverse();
        match rest.as_slice() {
            [only] => lines.push(only.write(0)),
            several => lines.extend(several.iter().map(|script| format!("· {}", script.write(2)))),
        }
        indent(&lines.join("\n"), column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_has_bullets_alternatives_and_thoughts() {
        let both = Script {
            step: Step { tactic: "constructor".into(), thought: Some("Two\r\nparts -/".into()) },
            rest: vec![Script::leaf("simp"), Script::leaf("omega")],
        };
        let step = Step::plain("induction n with\n| zero => ?_\n| succ n ih => ?_");
        let script = Script { step, rest: vec![Script::leaf("rfl"), both] };
        let expected = "induction n with
  | zero => rfl
  | succ n ih =>
    -- Two parts - /
    constructor
    · simp
    · omega";
        assert_eq!(script.write(2), expected);
    }
}
