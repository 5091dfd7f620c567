//! A model behind an OpenAI-compatible `/completions`: vLLM, llama.cpp or Ollama.
//!
//! Each sample is a request of its own. Every server batches those and shares their prompt,
//! whereas they disagree about `n`; and each tactic arrives as soon as it ends.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Uri;

use crate::error::{Error, Result};
use crate::http;
use crate::kernels::TOP;
use crate::prompt::{Answer, Format, Reader, Style};
use crate::request::{MAX_SAMPLES, Proposal, Request};
use crate::settings::Settings;

const CONNECTIONS: usize = 16;

pub struct Remote {
    client: Arc<Client>,
    model: Option<String>,
    pub(crate) format: Format,
}

/// Not `Debug`: it holds the key.
struct Client {
    agent: Agent,
    url: String,
    key: Option<String>,
}

impl Remote {
    pub fn new(server: &str, settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let format = Format::new(settings)?;
        let sound = |uri: &Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.query().is_none()
                && uri.authority().is_some_and(|host| !host.as_str().contains('@'))
        };
        let uri = server.parse::<Uri>().ok().filter(sound).ok_or_else(|| {
            Error::Setting("`server` must be a URL such as http://localhost:8000/v1, with any key in `key_variable`".into())
        })?;
        let version = if uri.path() == "/" { "/v1" } else { "" };
        let url = format!("{}{version}/completions", server.trim_end_matches('/'));
        let key = settings.key_variable.as_ref().map(|variable| {
            // The name is not repeated, in case it is the key itself.
            let key = std::env::var(variable)
                .ok()
                .map(|key| key.trim().to_owned())
                .filter(|key| !key.is_empty());
            key.ok_or_else(|| {
                Error::Setting(
                    "`key_variable` must name an environment variable that is set".into(),
                )
            })
        });
        let usual = if format.style == Style::WholeProof { 600.0 } else { 60.0 };
        let timeout = Duration::from_secs_f64(settings.timeout.unwrap_or(usual));
        // The user's text goes to the server that they named, and to no other.
        let agent = http::client(server)
            .timeout_global(Some(timeout))
            .max_redirects(0)
            .max_idle_connections_per_host(CONNECTIONS);
        let client = Client { agent: agent.build().into(), url, key: key.transpose()? };
        Ok(Self { client: Arc::new(client), model: settings.name.clone(), format })
    }

    pub fn url(&self) -> &str {
        &self.client.url
    }

    pub fn propose(
        &self,
        request: &Request,
        cancel: &AtomicBool,
        emit: &mut dyn FnMut(Proposal),
    ) -> Result<()> {
        // A server cannot be held to the typed text after a thought, so that text opens the answer.
        let typed = if self.format.style == Style::WholeProof { "" } else { request.typed.trim() };
        let request =
            &Request { thoughts: request.thoughts && typed.is_empty(), ..request.clone() };
        let reader = Reader::new(&self.format, request);
        let opening = format!("{}{typed}", reader.opening());
        // We lack the server's tokenizer. Lean takes about a token for each two bytes.
        let prompt = self.format.prompt(request, None, |prompt| Ok(prompt.len() / 2))?;
        // A stop that also ends a thought, or opens a fence, is applied only here.
        let stop = self
            .format
            .stop
            .iter()
            .filter(|stop| self.format.style == Style::Bare && !stop.trim().is_empty());
        let mut body = json!({
            "prompt": prompt + &opening,
            "max_tokens": reader.max_tokens(),
            "temperature": self.format.temperature,
            "top_k": TOP,
            "stop": stop.collect::<Vec<_>>(),
            "logprobs": 1,
        });
        if let Some(model) = &self.model {
            body["model"] = model.as_str().into();
        }

        let samples = request.samples.min(MAX_SAMPLES);
        let next = Arc::new(AtomicUsize::new(0));
        let (sender, receiver) = mpsc::channel();
        for _ in 0..samples.min(CONNECTIONS) {
            let (client, next, sender, mut body, seed) = (
                self.client.clone(),
                Arc::downgrade(&next),
                sender.clone(),
                body.clone(),
                request.seed,
            );
            // Detached, so that cancelling does not wait; each stops once `next` is dropped.
            std::thread::spawn(move || {
                let take = || next.upgrade().map(|next| next.fetch_add(1, Ordering::Relaxed));
                while let Some(sample) = take().filter(|&sample| sample < samples) {
                    body["seed"] =
                        (seed.wrapping_mul(MAX_SAMPLES as u64).wrapping_add(sample as u64)
                            % (1 << 31))
                            .into();
                    let _ = sender.send(client.complete(&body, || next.strong_count() > 0));
                }
            });
        }
        drop(sender);

        let mut seen = HashSet::new();
        while !cancel.load(Ordering::Relaxed) {
            let choice = match receiver.recv_timeout(Duration::from_millis(10)) {
                Ok(choice) => choice?,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            let proposal = reader.proposal(&answer(&opening, &choice));
            proposal.filter(|proposal| seen.insert(proposal.tactic.clone())).map(&mut *emit);
        }
        Ok(())
    }
}

impl Client {
    /// One completion, retrying what may pass while it is `wanted`.
    fn complete(&self, body: &Value, wanted: impl Fn() -> bool) -> Result<Value> {
        let mut pauses = http::PAUSES.iter();
        loop {
            let (problem, transient) = match self.post(body) {
                Ok((200, text)) => match serde_json::from_str::<Value>(&text) {
                    Ok(json) if json["choices"][0]["text"].is_string() => {
                        return Ok(json["choices"][0].clone());
                    }
                    _ => ("the answer is not a completion: check `server`".into(), false),
                },
                Ok((401 | 403, _)) => {
                    ("the server refused our key: check `key_variable`".into(), false)
                }
                Ok((status, text)) => {
                    (format!("status {status}: {}", self.quote(&text)), http::is_transient(status))
                }
                Err(ureq::Error::Timeout(_)) => {
                    ("no answer in time: raise `timeout`, or check the server".into(), false)
                }
                Err(error) => (
                    format!("{}: check that the server is running", self.quote(&error.to_string())),
                    true,
                ),
            };
            match pauses.next().filter(|_| transient).map(|pause| std::thread::sleep(*pause)) {
                Some(()) if wanted() => {}
                _ => return Err(Error::Server { url: self.url.clone(), problem }),
            }
        }
    }

    fn post(&self, body: &Value) -> Result<(u16, String), ureq::Error> {
        let mut request = self.agent.post(&self.url);
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send_json(body)?;
        Ok((response.status().as_u16(), response.body_mut().read_to_string()?))
    }

    /// One short line of the server's words, which may echo the key.
    fn quote(&self, text: &str) -> String {
        let text = self.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key, "…"));
        text.chars()
            .map(|letter| if letter.is_control() { ' ' } else { letter })
            .take(300)
            .collect()
    }
}

fn answer(opening: &str, choice: &Value) -> Answer {
    let list = |key: &str| choice["logprobs"][key].as_array().into_iter().flatten();
    let length = |token: &Value| token.as_str().map_or(0, str::len);
    // llama.cpp reports `content`; vLLM, two lists.
    let content = list("content").map(|entry| {
        (entry["bytes"].as_array().map_or(length(&entry["token"]), Vec::len), &entry["logprob"])
    });
    let lists = list("tokens").map(length).zip(list("token_logprobs"));
    let tokens = content.chain(lists).scan(opening.len(), |end, (length, logprob)| {
        *end += length;
        Some((*end, logprob.as_f64()?.clamp(-1e4, 0.0) as f32))
    });
    Answer {
        text: [opening, choice["text"].as_str().unwrap_or_default()].concat().into_bytes(),
        tokens: tokens.collect(),
        cut_short: choice["finish_reason"] == "length",
    }
}
