//! Finds a model by name, and downloads one when asked, into Hugging Face's usual cache.

use std::env;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hf_hub::Cache;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use ureq::http::Response;
use ureq::{Agent, Body};

use crate::error::{Error, InFile, Result};
use crate::files::expand;
use crate::{http, vocabulary};

fn cache() -> Cache {
    env::var_os("HF_HUB_CACHE").map_or_else(Cache::from_env, |path| Cache::new(path.into()))
}

fn is_plain(part: &str) -> bool {
    part.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
}

/// The repository of `owner/model`, or the repository and file of `owner/model/file.gguf`.
fn parse(name: &str) -> Result<(String, Option<&str>)> {
    let parts: Vec<_> = name.split('/').collect();
    let plain = parts.iter().all(|part| is_plain(part));
    match parts[..] {
        [_, model] if plain && !model.ends_with(".gguf") => Ok((name.to_owned(), None)),
        [owner, model, file] if plain && file.ends_with(".gguf") => {
            Ok((format!("{owner}/{model}"), Some(file)))
        }
        _ => Err(Error::file(
            Path::new(name),
            "no such model: give a folder, a GGUF file, `owner/model` or `owner/model/file.gguf`",
        )),
    }
}

/// The folder or file of the model `name`. This never downloads.
pub fn locate(name: &str) -> Result<PathBuf> {
    let path = expand(Path::new(name));
    if path.exists() {
        return Ok(path);
    }
    let (repository, file) = parse(name)?;
    let mut path = cache()
        .model(repository)
        .get(file.unwrap_or("config.json"))
        .ok_or_else(|| Error::NotPulled(name.into()))?;
    if file.is_none() {
        path.pop();
    }
    Ok(path)
}

#[derive(Deserialize)]
struct Entry {
    path: String,
    #[serde(default)]
    size: u64,
    lfs: Option<Large>,
}

#[derive(Deserialize)]
struct Large {
    /// The file's SHA-256.
    oid: String,
}

impl Entry {
    /// The hub gives a checksum only for large files.
    fn is_in(&self, path: &Path) -> bool {
        let mut hash = Sha256::new();
        let copy = |file| io::copy(&mut BufReader::with_capacity(1 << 20, file), &mut hash);
        File::open(path).and_then(copy).is_ok_and(|size| size == self.size)
            && self.lfs.as_ref().is_none_or(|large| large.oid == format!("{:x}", hash.finalize()))
    }
}

pub struct Hub {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
    cache: Cache,
}

/// The files that a model needs, all from one commit.
pub struct Download<'a> {
    hub: &'a Hub,
    repository: String,
    commit: String,
    files: Vec<Entry>,
}

impl Hub {
    /// Follows `HF_ENDPOINT`, `HF_TOKEN`, `HF_HOME`, `HF_HUB_CACHE` and `HF_HUB_DOWNLOAD_TIMEOUT`,
    /// as Hugging Face's tools do.
    pub fn from_env() -> Self {
        let endpoint = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        let seconds = env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|text| text.parse().ok());
        // Every transfer ends at this limit, so a stalled one does. The next resumes it.
        let limit = Some(Duration::from_secs(seconds.unwrap_or(30)));
        let agent = http::client(&endpoint).timeout_recv_response(limit).timeout_recv_body(limit);
        Self {
            agent: agent.build().into(),
            endpoint: endpoint.trim_end_matches('/').into(),
            token: env::var("HF_TOKEN").ok().or_else(|| Cache::from_env().token()),
            cache: cache(),
        }
    }

    fn error(&self, path: &str, problem: impl ToString) -> Error {
        Error::Server { url: format!("{}/{path}", self.endpoint), problem: problem.to_string() }
    }

    fn get(&self, path: &str, from: u64) -> Result<Response<Body>> {
        let mut request = self.agent.get(format!("{}/{path}", self.endpoint));
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if from > 0 {
            request = request.header("Range", format!("bytes={from}-"));
        }
        let response = request.call().map_err(|error| {
            self.error(path, format!("{error}: check the network and try again"))
        })?;
        match response.status().as_u16() {
            200 | 206 => Ok(response),
            401 | 403 | 404 => Err(self.error(
                path,
                "not found or not open: check the name, and set HF_TOKEN for a gated model",
            )),
            status => Err(self.error(path, format!("status {status}: try again later"))),
        }
    }

    fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.get(path, 0)?.body_mut().read_json().map_err(|error| {
            self.error(path, format!("this is no hub's answer ({error}): check HF_ENDPOINT"))
        })
    }

    /// Asks which files the model `name` has, and fetches none yet.
    pub fn plan(&self, name: &str) -> Result<Download<'_>> {
        let (repository, file) = parse(name)?;
        let api = format!("api/models/{repository}");
        let commit = self.json::<serde_json::Value>(&api)?["sha"]
            .as_str()
            .filter(|sha| is_plain(sha))
            .map(str::to_owned);
        let commit = commit.ok_or_else(|| self.error(&api, "the answer names no commit"))?;
        let mut files: Vec<Entry> = self.json(&format!("{api}/tree/{commit}"))?;
        files.retain(|entry| is_plain(&entry.path));
        let has = |part: &str| files.iter().any(|entry| entry.path.contains(part));
        let weights = [".safetensors", "pytorch_model"].into_iter().find(|part| has(part));
        let wanted = |path: &str| match (file, weights) {
            (Some(file), _) => path == file,
            (None, Some(weights)) => {
                path.contains(weights) || path == "config.json" || vocabulary::FILES.contains(&path)
            }
            (None, None) => false,
        };
        let choices = files.iter().filter(|entry| entry.path.ends_with(".gguf"));
        let choices: String =
            choices.map(|entry| format!("\n  {repository}/{}", entry.path)).collect();
        files.retain(|entry| wanted(&entry.path));
        if files.is_empty() {
            let advice = if choices.is_empty() { "check the name" } else { "name one of these" };
            return Err(Error::Input(format!("{name} has no weights: {advice}{choices}")));
        }
        // A folder counts as a model once it has its configuration, so that comes last.
        files.sort_by_key(|entry| entry.path == "config.json");
        Ok(Download { hub: self, repository, commit, files })
    }
}

impl Download<'_> {
    pub fn size(&self) -> u64 {
        self.files.iter().map(|entry| entry.size).sum()
    }

    /// Fetches what is missing or damaged, resuming any partial file. `progress` gets the bytes held so far.
    pub fn run(&self, cancel: &AtomicBool, progress: &mut dyn FnMut(u64)) -> Result<PathBuf> {
        let repository = self.hub.cache.model(self.repository.clone());
        let folder = repository.pointer_path(&self.commit);
        fs::create_dir_all(&folder).in_file(&folder)?;
        let mut done = 0;
        for entry in &self.files {
            self.fetch(entry, &folder.join(&entry.path), cancel, &mut |held| {
                progress(done + held)
            })?;
            done += entry.size;
            progress(done);
        }
        repository.create_ref(&self.commit).in_file(&folder)?;
        Ok(folder)
    }

    fn fetch(
        &self,
        entry: &Entry,
        path: &Path,
        cancel: &AtomicBool,
        progress: &mut dyn FnMut(u64),
    ) -> Result<()> {
        if entry.is_in(path) {
            return Ok(());
        }
        let partial = path.with_added_extension("part");
        let mut file =
            File::options().append(true).create(true).open(&partial).in_file(&partial)?;
        file.lock().in_file(&partial)?;
        if entry.is_in(path) {
            // Another process fetched it while we waited.
            return Ok(());
        }
        let held = |file: &File| file.metadata().map(|metadata| metadata.len()).in_file(&partial);
        let mut pauses = http::PAUSES.iter();
        while let from = held(&file)?
            && from < entry.size
        {
            let result = self.append(entry, &partial, &mut file, from, cancel, progress);
            if cancel.load(Ordering::Relaxed) {
                return Err(Error::Input(
                    "the download was cancelled: pull again to resume".into(),
                ));
            }
            if held(&file)? > from {
                pauses = http::PAUSES.iter();
            } else if let Some(pause) = pauses.next() {
                std::thread::sleep(*pause);
            } else {
                let stalled = Error::file(path, "the download stalled: pull again to resume");
                return result.and(Err(stalled));
            }
        }

        if !entry.is_in(&partial) {
            fs::remove_file(&partial).in_file(&partial)?;
            return Err(Error::file(path, "the download does not match its checksum: pull again"));
        }
        fs::rename(&partial, path).in_file(path)
    }

    fn append(
        &self,
        entry: &Entry,
        partial: &Path,
        file: &mut File,
        mut held: u64,
        cancel: &AtomicBool,
        progress: &mut dyn FnMut(u64),
    ) -> Result<()> {
        let url = format!("{}/resolve/{}/{}", self.repository, self.commit, entry.path);
        let response = self.hub.get(&url, held)?;
        // A server may ignore the range.
        let repeated = if response.status() == 206 { 0 } else { held };
        let mut body = response.into_body().into_reader();
        let broken = |error| self.hub.error(&url, format!("{error}: pull again to resume"));
        io::copy(&mut (&mut body).take(repeated), &mut io::sink()).map_err(broken)?;
        let mut body = body.take(entry.size - held);
        let mut buffer = vec![0; 1 << 20];
        while let count @ 1.. = body.read(&mut buffer).map_err(broken)?
            && !cancel.load(Ordering::Relaxed)
        {
            file.write_all(&buffer[..count]).map_err(|error| {
                Error::file(partial, format!("{error}: make room, and pull again to resume"))
            })?;
            held += count as u64;
            progress(held);
        }
        Ok(())
    }
}
