//! A model in this process, with the cache that it keeps from one prompt to the next.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use candle_core::{IndexOp, Tensor};

use crate::batch::Batch;
use crate::checkpoint::Checkpoint;
use crate::control_vector::Vector;
use crate::decoder::{Decoder, Intervention};
use crate::error::{Error, Result};
use crate::files::expand;
use crate::hub;
use crate::kernels::Cache;
use crate::lora::Adapter;
use crate::placement::Placement;
use crate::prompt::{Format, Reader};
use crate::request::{MAX_SAMPLES, Proposal, Request};
use crate::sampler::{Accept, Sampler};
use crate::settings::Settings;
use crate::shifts::Steering;
use crate::vocabulary::Vocabulary;

pub struct Local {
    pub(crate) name: String,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) decoder: Decoder,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) format: Format,
    pub(crate) intervention: Intervention,
    /// Samples beyond what this many tokens allow are not drawn.
    pub(crate) spare_slots: usize,
    memory: Mutex<Memory>,
}

struct Memory {
    cache: Box<dyn Cache>,
    /// The tokens in the cache's first slots.
    prompt: Vec<u32>,
}

impl Local {
    /// The model with the steering and the adapter that `settings` ask for.
    pub fn load(settings: &Settings) -> Result<Self> {
        let mut model = Self::load_plain(settings)?;
        let steering = match Vector::in_use(&model.checkpoint, settings)? {
            Some(vector) => vector.steering(vector.choice)?,
            None => Steering::default(),
        };
        let adapter = settings.adapter.as_ref().map(|path| model.adapter(path));
        model.intervene(&steering, adapter.transpose()?)?;
        Ok(model)
    }

    /// The model as its makers left it.
    pub fn load_plain(settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let mut format = Format::new(settings)?;
        let checkpoint = open(settings)?;
        let placement = Placement::new(settings)?;
        let (decoder, vocabulary) = std::thread::scope(|scope| {
            let vocabulary = scope.spawn(|| checkpoint.vocabulary());
            (
                Decoder::load(&checkpoint, placement),
                vocabulary.join().expect("the tokenizer panicked"),
            )
        });
        let (decoder, vocabulary) = (decoder?, vocabulary?);
        let context = checkpoint.config.context;
        format.max_tokens = format.max_tokens.min(context / 2);
        format.max_prompt_tokens =
            format.max_prompt_tokens.min(context.saturating_sub(format.max_tokens + 64));
        let memory = Mutex::new(Memory { cache: decoder.cache(), prompt: Vec::new() });
        let spare_slots = decoder.placement.spare_slots(&checkpoint.config)?;
        let name = settings.name.clone().unwrap_or_default();
        Ok(Self {
            name,
            checkpoint,
            decoder,
            vocabulary,
            format,
            intervention: Intervention::default(),
            spare_slots,
            memory,
        })
    }

    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    pub fn adapter(&self, path: &Path) -> Result<Adapter> {
        Adapter::load(&expand(path), &self.checkpoint, &self.decoder.placement.device)
    }

    pub fn intervene(&mut self, steering: &Steering, adapter: Option<Adapter>) -> Result<()> {
        self.intervention = self.decoder.intervention(steering, adapter)?;
        self.memory().prompt.clear();
        Ok(())
    }

    /// The prompt for `request`, with `thought` given after the goal.
    pub fn prompt(&self, request: &Request, thought: Option<&str>) -> Result<String> {
        self.format.prompt(request, thought, |prompt| Ok(self.vocabulary.encode(prompt)?.len()))
    }

    pub fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        self.vocabulary.encode(text)
    }

    /// Hands each distinct tactic to `emit` as soon as it ends. Cancelling is no error.
    pub fn propose(
        &self,
        request: &Request,
        cancel: &AtomicBool,
        emit: &mut dyn FnMut(Proposal),
    ) -> Result<()> {
        let reader = Reader::new(&self.format, request);
        let mut seen = HashSet::new();
        self.sample(
            &self.prompt(request, None)?,
            request,
            self.format.temperature,
            cancel,
            &mut |answer| {
                let new =
                    reader.proposal(answer).filter(|proposal| seen.insert(proposal.tactic.clone()));
                // A walk that ran out of tokens has had its turn.
                new.map(&mut *emit).is_some() || answer.cut_short
            },
        )
    }

    /// The likeliest answer, token by token, if it is a tactic.
    pub(crate) fn greedy(
        &self,
        prompt: &str,
        request: &Request,
        cancel: &AtomicBool,
    ) -> Result<Option<Proposal>> {
        let request = Request { samples: 1, ..request.clone() };
        let mut proposal = None;
        self.sample(prompt, &request, 0.0, cancel, &mut |answer| {
            proposal = Reader::new(&self.format, &request).proposal(answer);
            true
        })?;
        Ok(proposal)
    }

    /// The residual stream after each block, at the last token of `prompt`.
    pub(crate) fn residuals(&self, prompt: &str) -> Result<Vec<Vec<f32>>> {
        let mut streams = Vec::new();
        let mut observe = |stream: &Tensor| streams.push(stream.clone());
        self.fill(
            &mut self.memory(),
            &self.tokens(prompt)?,
            &AtomicBool::new(false),
            &mut observe,
        )?;
        let last = &streams[streams.len() - self.decoder.config.layers..];
        last.iter().map(|stream| Ok(stream.i(stream.dim(0)? - 1)?.to_vec1()?)).collect()
    }

    pub(crate) fn sample(
        &self,
        prompt: &str,
        request: &Request,
        temperature: f32,
        cancel: &AtomicBool,
        accept: &mut Accept,
    ) -> Result<()> {
        let reader = Reader::new(&self.format, request);
        let tokens = [self.tokens(prompt)?, self.vocabulary.spell(reader.opening())].concat();
        let mut memory = self.memory();
        let Some(stream) = self.fill(&mut memory, &tokens, cancel, &mut |_| {})? else {
            return Ok(());
        };
        let mut predictions = self.decoder.predict(&stream)?;
        if !predictions[0].0.first().is_some_and(|(_, logprob)| logprob.is_finite()) {
            let problem = "the model's numbers are not finite: fetch it again, or lower `strength`";
            return Err(Error::file(&self.checkpoint.path, problem));
        }
        let samples = request
            .samples
            .min((self.spare_slots / reader.max_tokens().max(1)).clamp(1, MAX_SAMPLES));
        let mut sampler = Sampler::new(
            &self.vocabulary,
            &reader,
            tokens.len(),
            samples,
            temperature,
            request.seed,
        );
        while let Some(batch) = sampler.step(predictions, accept)
            && !cancel.load(Ordering::Relaxed)
        {
            let (cache, intervention) = (&mut *memory.cache, &self.intervention);
            let stream = self.decoder.forward(&batch, cache, intervention, &mut |_| {})?;
            predictions = self.decoder.predict(&stream)?;
        }
        Ok(())
    }

    /// Runs what the cache lacks of `tokens`. Returns the last one's stream, unless cancelled.
    fn fill(
        &self,
        memory: &mut Memory,
        tokens: &[u32],
        cancel: &AtomicBool,
        observe: &mut (dyn FnMut(&Tensor) + Send),
    ) -> Result<Option<Tensor>> {
        let (_, earlier) =
            tokens.split_last().ok_or_else(|| Error::Input("the prompt is empty".into()))?;
        let kept = memory.prompt.iter().zip(earlier).take_while(|(old, new)| old == new).count();
        memory.prompt.truncate(kept);
        let mut last = None;
        for chunk in tokens[kept..].chunks(self.decoder.placement.prompt_rows()) {
            if cancel.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let batch = Batch::prompt(memory.prompt.len(), chunk);
            let stream =
                self.decoder.forward(&batch, &mut *memory.cache, &self.intervention, observe)?;
            memory.prompt.extend(chunk);
            last = Some(stream.narrow(0, chunk.len() - 1, 1)?);
        }
        Ok(last)
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        // `prompt` never claims more than the cache holds, so a panic in `emit` harms nothing.
        self.memory.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

/// The files of the model that `settings` name, without loading its weights.
pub fn open(settings: &Settings) -> Result<Checkpoint> {
    if settings.server.is_some() {
        return Err(Error::Setting(
            "`server` is set, and this needs the model's own files: remove it for now".into(),
        ));
    }
    Checkpoint::open(&hub::locate(settings.name.as_deref().ok_or(Error::NoModel)?)?)
}
