//! A preset with the user's changes, and the prompt that it makes of a request.

use super::goal;
use super::presets::{PRESETS, Style};
use crate::error::{Error, Result};
use crate::request::Request;
use crate::settings::Settings;

/// A preset, with the user's changes.
#[derive(Clone, Debug)]
pub struct Format {
    pub preset: &'static str,
    pub(super) template: String,
    pub style: Style,
    pub stop: Vec<String>,
    pub temperature: f32,
    pub max_tokens: usize,
    pub max_prompt_tokens: usize,
}

impl Format {
    pub fn new(settings: &Settings) -> Result<Self> {
        let model = settings.name.as_deref().unwrap_or_default().to_lowercase();
        let preset = PRESETS.iter().find(|preset| match &settings.preset {
            Some(name) => preset.name == name,
            None => preset.marks.iter().any(|mark| model.contains(mark)),
        });
        let preset = preset.ok_or_else(|| {
            Error::Setting(format!(
                "`preset` must be one of {}",
                PRESETS.map(|preset| preset.name).join(", ")
            ))
        })?;
        let template =
            settings.template.as_deref().unwrap_or(preset.template).replace("\r\n", "\n");
        if !template.contains("{goal}") && !template.contains("{theorem}") {
            return Err(Error::Setting("`template` must contain {goal} or {theorem}".into()));
        }
        let stop = || preset.stop.iter().map(|stop| stop.to_string()).collect();
        Ok(Self {
            preset: preset.name,
            template,
            style: preset.style,
            stop: settings.stop.clone().unwrap_or_else(stop),
            temperature: settings.temperature.unwrap_or(preset.temperature),
            max_tokens: settings.max_tokens.unwrap_or(preset.max_tokens),
            max_prompt_tokens: settings.max_prompt_tokens.unwrap_or(2048),
        })
    }

    /// The prompt, trimmed until `count` finds it short enough. `thought` goes after the goal.
    pub fn prompt(
        &self,
        request: &Request,
        thought: Option<&str>,
        count: impl Fn(&str) -> Result<usize>,
    ) -> Result<String> {
        // No token is this long on average, so a huge goal is cut before it is ever tokenized.
        let mut room = self.max_prompt_tokens.saturating_mul(8);
        loop {
            let prompt = self.render(request, thought, room);
            let tokens = count(&prompt)?;
            if tokens <= self.max_prompt_tokens {
                return Ok(prompt);
            }
            if room < 32 {
                return Err(Error::Setting(
                    "`max_prompt_tokens` leaves no room for a goal: raise it".into(),
                ));
            }
            room = room.min(prompt.len()) * self.max_prompt_tokens / tokens * 15 / 16;
        }
    }

    /// Fills the template with about `room` bytes of the request, the goal having first claim.
    fn render(&self, request: &Request, thought: Option<&str>, room: usize) -> String {
        let goal = goal::trim(&request.goal.replace("\r\n", "\n"), room);
        let theorem = goal::theorem(request.theorem_name(), &goal);
        let comment = thought.map(|thought| {
            format!("-- {}", thought.split_whitespace().collect::<Vec<_>>().join(" "))
        });
        let mut room = room.saturating_sub(goal.len());
        let mut fitting = |field: &str, lines: &mut dyn Iterator<Item = &str>| -> Vec<String> {
            let used = self.template.replace("?}", "}").contains(field);
            let lines = lines.take_while(|line| {
                used && room.checked_sub(line.len() + 1).map(|left| room = left).is_some()
            });
            lines.map(str::to_owned).collect()
        };
        let mut before = fitting("{proof_before}", &mut request.proof_before.lines().rev());
        before.reverse();
        let informal =
            fitting("{informal}", &mut request.informal.iter().flat_map(|text| text.lines()));
        let premises = fitting("{premises}", &mut request.premises.iter().map(String::as_str));
        let lines = |parts: [Option<&String>; 2]| {
            parts.into_iter().flatten().cloned().collect::<Vec<_>>().join("\n")
        };
        let fields = [
            ("{goal}", lines([Some(&goal), comment.as_ref()])),
            ("{theorem}", lines([comment.as_ref(), Some(&theorem)])),
            ("{name}", request.theorem_name().to_owned()),
            ("{proof_before}", before.join("\n")),
            ("{informal}", informal.join("\n")),
            ("{premises}", premises.join(", ")),
        ];

        // A line with a field such as `{informal?}` goes if that field is empty.
        let empty = fields.iter().filter(|(_, value)| value.is_empty());
        let marks: Vec<_> = empty.map(|(field, _)| field.replace('}', "?}")).collect();
        let kept = self.template.split_inclusive('\n');
        let kept = kept.filter(|line| !marks.iter().any(|mark| line.contains(mark)));
        let template = fields.iter().fold(kept.collect::<String>(), |template, (field, _)| {
            template.replace(&field.replace('}', "?}"), field)
        });

        // One pass, so that braces in a user's text are never taken for a field.
        let mut prompt = String::new();
        for part in template.split_inclusive('}') {
            match fields.iter().find_map(|(field, value)| Some((part.strip_suffix(field)?, value)))
            {
                Some((text, value)) => prompt.extend([text, &without_controls(value)]),
                None => prompt.push_str(part),
            }
        }
        prompt
    }
}

/// Breaks up whatever a tokenizer would take for a control token, such as `<|im_end|>`.
fn without_controls(text: &str) -> String {
    let mut parts = text.split('<');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let name = part.split_once('>').map_or("", |(name, _)| name);
        let barred =
            name.len() > 2 && name.starts_with('|') && name.ends_with('|') && !name.contains(' ');
        plain.extend([if barred || matches!(name, "s" | "/s") { "< " } else { "<" }, part]);
    }
    plain
}
