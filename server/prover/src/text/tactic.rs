//! A tactic as a value, which search and polishing can take apart. It prints late.

use std::fmt::{self, Display, Formatter};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Tactic {
    /// As in `simp [a, b] at h`, with ` at h` for its tail.
    Call {
        name: String,
        lemmas: Vec<String>,
        tail: String,
    },
    Apply(String),
    /// As in `induction n with`, and the left side of each alternative.
    Cases {
        head: String,
        alternatives: Vec<String>,
    },
    /// A `have` that leaves its claim as a goal. Lean lists such goals last one first.
    Claim(String),
    /// One after another, each on a line.
    Sequence(Vec<Tactic>),
    /// The second on each goal that the first leaves.
    Each(Box<Tactic>, Box<Tactic>),
    /// Later lines are indented relative to the first.
    Text(String),
}

impl<T: Into<String>> From<T> for Tactic {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Tactic {
    pub fn call(name: &str, lemmas: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let lemmas = lemmas.into_iter().map(Into::into).collect();
        Self::Call { name: name.into(), lemmas, tail: String::new() }
    }

    pub fn bare(name: &str) -> Self {
        Self::call(name, [""; 0])
    }

    /// A call with this after its list.
    pub fn ending(self, tail: impl Display) -> Self {
        match self {
            Self::Call { name, lemmas, .. } => {
                Self::Call { name, lemmas, tail: format!(" {tail}") }
            }
            other => Self::Text(format!("{other} {tail}")),
        }
    }

    pub fn lines(lines: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let mut lines: Vec<_> = lines.into_iter().map(Into::into).collect();
        if lines.len() == 1 { lines.remove(0) } else { Self::Sequence(lines) }
    }

    pub fn each(self, then: Self) -> Self {
        Self::Each(Box::new(self), Box::new(then))
    }

    /// Text that somebody else wrote: a call if it plainly is one.
    pub fn read(text: &str) -> Self {
        let call = || {
            let (name, list) = text.split_once(" [").filter(|_| !text.contains('\n'))?;
            name.chars().all(|c| c.is_alphanumeric() || " _+-!".contains(c)).then_some(())?;
            let (mut lemmas, mut start, mut depth) = (Vec::new(), 0, 0);
            for (at, c) in list.char_indices() {
                match c {
                    '(' | '[' | '⟨' | '{' => depth += 1,
                    ',' | ']' if depth == 0 => {
                        lemmas.push(list[start..at].trim().to_owned());
                        start = at + 1;
                        if c == ']' {
                            return Some(Self::Call {
                                name: name.into(),
                                lemmas,
                                tail: list[start..].into(),
                            });
                        }
                    }
                    ')' | ']' | '⟩' | '}' => depth -= 1,
                    _ => {}
                }
            }
            None
        };
        call().filter(|call| call.to_string() == text).unwrap_or_else(|| text.into())
    }

    /// The list of its last call.
    pub fn lemmas(&self) -> &[String] {
        match self {
            Self::Call { lemmas, .. } => lemmas,
            Self::Each(_, last) => last.lemmas(),
            Self::Sequence(all) => all.last().map_or(&[], Self::lemmas),
            _ => &[],
        }
    }

    /// The tactic with only those of its lemmas whose positions `keep` accepts.
    pub fn with_lemmas(&self, keep: &dyn Fn(usize) -> bool) -> Self {
        let mut tactic = self.clone();
        match &mut tactic {
            Self::Call { lemmas, .. } => {
                let mut positions = 0..;
                lemmas.retain(|_| positions.next().is_some_and(keep));
            }
            Self::Each(_, last) => **last = last.with_lemmas(keep),
            Self::Sequence(all) => {
                all.last_mut().into_iter().for_each(|last| *last = last.with_lemmas(keep))
            }
            _ => {}
        }
        tactic
    }

    /// The steps of a sequence that end before this byte, if there are any.
    pub fn steps_before(&self, offset: usize) -> Option<Self> {
        let Self::Sequence(all) = self else { return None };
        let mut end = 0;
        let before = all[..all.len() - 1].iter().take_while(|step| {
            end += step.to_string().len() + 1;
            end <= offset
        });
        Some(Vec::from_iter(before.cloned())).filter(|steps| !steps.is_empty()).map(Self::lines)
    }

    /// The position of the lemma that is printed at this byte.
    pub fn lemma_at(&self, offset: usize) -> Option<usize> {
        let lemmas = self.lemmas();
        let mut start = self.to_string().rfind(&format!("[{}]", lemmas.join(", ")))? + 1;
        lemmas.iter().position(|lemma| {
            let range = start..start + lemma.len();
            start = range.end + 2;
            range.contains(&offset)
        })
    }
}

impl Display for Tactic {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Call { name, lemmas, tail } if lemmas.is_empty() => write!(f, "{name}{tail}"),
            Self::Call { name, lemmas, tail } => write!(f, "{name} [{}]{tail}", lemmas.join(", ")),
            Self::Apply(term) => write!(f, "apply {term}"),
            Self::Cases { head, alternatives } => {
                write!(f, "{head} with")?;
                alternatives.iter().try_for_each(|left| write!(f, "\n| {left} => ?_"))
            }
            Self::Claim(statement) => write!(f, "{statement} := ?_"),
            Self::Sequence(all) => {
                f.write_str(&all.iter().map(Self::to_string).collect::<Vec<_>>().join("\n"))
            }
            Self::Each(first, then) => write!(f, "{first} <;> {then}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lemmas_leave_a_list() {
        let tactic = Tactic::read("simp [a, f ⟨b, c⟩, xs[0]] at h");
        assert_eq!(tactic.with_lemmas(&|i| i != 1).to_string(), "simp [a, xs[0]] at h");
        assert_eq!(tactic.with_lemmas(&|_| false).to_string(), "simp at h");
        assert_eq!([5, 6, 9].map(|offset| tactic.lemma_at(offset)), [None, Some(0), Some(1)]);
    }
}
