//! A proof as a tree of tactics, and its text.

use super::lines::indent;
use super::tactic::Tactic;

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub tactic: Tactic,
    pub thought: Option<String>,
}

impl Step {
    pub fn plain(tactic: impl Into<Tactic>) -> Self {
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

/// `head` and its block, on one line if that is short.
fn opening(head: &str, block: &Script) -> String {
    let body = block.write(2);
    if body.contains('\n') || body.len() > 60 {
        format!("{head}\n  {body}")
    } else {
        format!("{head} {body}")
    }
}

impl Script {
    pub fn leaf(tactic: impl Into<Tactic>) -> Self {
        Self { step: Step::plain(tactic), rest: Vec::new() }
    }

    pub fn sorry() -> Self {
        Self::leaf("sorry")
    }

    pub fn with_tactic(&self, tactic: Tactic, rest: Vec<Self>) -> Self {
        Self { step: Step { tactic, thought: self.step.thought.clone() }, rest }
    }

    pub fn steps(&self) -> usize {
        1 + self.rest.iter().map(Self::steps).sum::<usize>()
    }

    /// The script with `sorry` after its first `steps` steps.
    pub fn cut(&self, steps: usize) -> Self {
        let Some(mut left) = steps.checked_sub(1) else { return Self::sorry() };
        let cut = |script: &Self| {
            let own = left;
            left = left.saturating_sub(script.steps());
            script.cut(own)
        };
        Self { step: self.step.clone(), rest: self.rest.iter().map(cut).collect() }
    }

    /// The text, for a block that starts at `column`.
    pub fn write(&self, column: usize) -> String {
        let mut lines: Vec<_> = self.step.comment().into_iter().collect();
        let is_claim = |tactic: &&Tactic| matches!(tactic, Tactic::Claim(_));
        match (&self.step.tactic, self.rest.as_slice()) {
            (Tactic::Cases { head, alternatives }, rest) if alternatives.len() == rest.len() => {
                lines.push(format!("{head} with"));
                let filled = alternatives.iter().zip(rest);
                lines.extend(filled.map(|(left, block)| opening(&format!("| {left} =>"), block)));
            }
            (Tactic::Sequence(all), rest) if all.iter().filter(is_claim).count() == rest.len() => {
                let mut blocks = rest.iter().rev();
                lines.extend(all.iter().map(|tactic| match tactic {
                    Tactic::Claim(claim) => {
                        opening(&format!("{claim} := by"), blocks.next().expect("counted"))
                    }
                    _ => tactic.to_string(),
                }));
            }
            (tactic, [only]) => lines.extend([tactic.to_string(), only.write(0)]),
            (tactic, several) => {
                lines.push(tactic.to_string());
                lines.extend(several.iter().map(|script| format!("· {}", script.write(2))));
            }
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
        let step = Step::plain(Tactic::Cases {
            head: "induction n".into(),
            alternatives: vec!["zero".into(), "succ n ih".into()],
        });
        let script = Script { step, rest: vec![Script::leaf("rfl"), both] };
        let expected = "induction n with
  | zero => rfl
  | succ n ih =>
    -- Two parts - /
    constructor
    · simp
    · omega";
        assert_eq!(script.write(2), expected);
        assert_eq!(script.cut(4).write(2), expected.replace("omega", "sorry"));
    }
}
