//! A steering vector, stored as a llama.cpp control vector that also records its model.

use std::fmt::{Display, Formatter};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use candle_core::quantized::gguf_file::{Content, Value};
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::checkpoint::{Checkpoint, Config};
use crate::error::{Error, InFile, Result};
use crate::files::{expand, unpanicked, write_gguf};
use crate::settings::Settings;
use crate::shifts::{Steering, norm};

/// The metadata key under which all but the directions is kept, as JSON.
const RECORD: &str = "tiller.vector";
/// Of that record. It changes only if an earlier release would misread a file.
pub(crate) const VERSION: u32 = 1;

/// Where and how hard to steer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The first and last block, counted from 0.
    pub layers: [usize; 2],
    pub strength: f32,
}

impl Choice {
    /// The paper's blocks 5–13, 14–24 and 25–30 of 32, for a model of any depth.
    pub fn bands(layers: usize) -> [(&'static str, [usize; 2]); 3] {
        let scaled = |block: usize| (block * layers / 32).max(1);
        let band = |first, end| [scaled(first), (scaled(end) - 1).max(scaled(first))];
        [("early", band(5, 14)), ("middle", band(14, 25)), ("late", band(25, 31))]
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut Formatter) -> std::fmt::Result {
        let Self { layers: [first, last], strength } = self;
        write!(f, "blocks {first} to {last} at strength {strength}")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vector {
    pub(crate) version: u32,
    pub model: String,
    pub(crate) fingerprint: String,
    /// One for each block. A control vector has no place for block 0, so that one is never used.
    #[serde(skip)]
    pub(crate) directions: Vec<Vec<f32>>,
    /// Of the directions as they were saved.
    pub(crate) checksum: String,
    /// For each block, the mean cosine between its outputs with and without the thought.
    pub similarity: Vec<f32>,
    /// How many pairs the means are over.
    pub pairs: usize,
    /// How many pairs passed the filter.
    pub passed: usize,
    /// The default.
    pub choice: Choice,
    /// The strength that did best on held-out goals, whether or not it beat no steering.
    pub best_strength: f32,
}

impl Vector {
    /// The file that `settings` name, or else the one in which this model's vector is kept.
    pub fn path(checkpoint: &Checkpoint, settings: &Settings) -> Result<PathBuf> {
        if let Some(path) = &settings.vector {
            return Ok(expand(path));
        }
        let data = dirs::data_dir().ok_or_else(|| {
            Error::Setting("`vector` is needed, since there is no home folder".into())
        })?;
        Ok(data.join("tiller").join("steering").join(checkpoint.fingerprint()? + ".gguf"))
    }

    /// This model's vector, with the strength and blocks of `settings` in place of its own.
    pub fn find(checkpoint: &Checkpoint, settings: &Settings) -> Result<Self> {
        let path = Self::path(checkpoint, settings)?;
        if !path.exists() {
            return Err(Error::file(
                &path,
                "there is no steering vector here: run `tiller steer build`",
            ));
        }
        let mut vector = Self::load(&path, checkpoint)?;
        vector.choice.strength = settings.strength.unwrap_or(vector.choice.strength);
        vector.choice.layers = settings.layers.unwrap_or(vector.choice.layers);
        Ok(vector)
    }

    /// Having no vector is an error only if `settings` count on one.
    pub fn in_use(checkpoint: &Checkpoint, settings: &Settings) -> Result<Option<Self>> {
        let needed = settings.vector.is_some() || settings.strength.is_some_and(|s| s != 0.0);
        let stored = || Self::path(checkpoint, settings).is_ok_and(|path| path.exists());
        (needed || settings.strength.is_none() && stored())
            .then(|| Self::find(checkpoint, settings))
            .transpose()
    }

    pub fn steering(&self, Choice { layers: [first, last], strength }: Choice) -> Result<Steering> {
        let end = self.directions.len();
        if !(1 <= first && first <= last && last < end) {
            return Err(Error::Setting(format!(
                "`layers` must be a first and a last block from 1 to {}",
                end - 1
            )));
        }
        if !strength.is_finite() {
            return Err(Error::Input("the strength must be a finite number".into()));
        }
        let scaled =
            |layer: usize| (layer, self.directions[layer].iter().map(|x| x * strength).collect());
        Ok(Steering::new((first..=last).filter(|_| strength != 0.0).map(scaled).collect()))
    }

    pub fn norms(&self) -> impl Iterator<Item = f32> {
        self.directions.iter().map(|direction| norm(direction))
    }

    /// The control: at each block, a random direction of the same length.
    pub fn randomised(&self, seed: u64) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let directions = self.directions.iter().map(|direction| {
            let random: Vec<f32> = direction.iter().map(|_| rng.sample(StandardNormal)).collect();
            let scale = norm(direction) / norm(&random);
            random.into_iter().map(|x| x * scale).collect()
        });
        Self { directions: directions.collect(), ..self.clone() }
    }

    /// The vector that steers as this one's choice does when every block gets it at strength 1,
    /// which is how llama.cpp applies a file.
    pub fn applied(&self) -> Result<Self> {
        let mut directions = vec![vec![0.0; self.directions[0].len()]; self.directions.len()];
        for (layer, shift) in self.steering(self.choice)?.shifts() {
            directions[layer] = shift.to_vec();
        }
        let choice = Choice { strength: 1.0, ..self.choice };
        Ok(Self { directions, choice, best_strength: 1.0, ..self.clone() })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let record = Self { checksum: self.hash(), ..self.clone() };
        let metadata = [
            ("general.architecture".into(), Value::String("controlvector".into())),
            ("controlvector.layer_count".into(), Value::I32(self.directions.len() as i32 - 1)),
            (RECORD.into(), Value::String(serde_json::to_string(&record).in_file(path)?)),
        ];
        let tensors = self.directions.iter().enumerate().skip(1).map(|(layer, direction)| {
            let direction = Tensor::new(direction.as_slice(), &Device::Cpu)?;
            Ok((format!("direction.{layer}"), QTensor::quantize(&direction, GgmlDType::F32)?))
        });
        write_gguf(path, &metadata, &tensors.collect::<Result<Vec<_>>>()?)
    }

    /// Refuses a vector that was built on any other model.
    pub fn load(path: &Path, checkpoint: &Checkpoint) -> Result<Self> {
        let foreign = || {
            Error::file(path, "this is damaged, or no vector of tiller's: run `tiller steer build`")
        };
        let mut file = BufReader::new(File::open(path).in_file(path)?);
        let content = unpanicked(|| Content::read(&mut file)).map_err(|_| foreign())?;
        let record = content.metadata.get(RECORD).and_then(|record| record.to_string().ok());
        let mut vector: Self =
            record.and_then(|record| serde_json::from_str(record).ok()).ok_or_else(foreign)?;
        if vector.version > VERSION {
            return Err(Error::file(path, "a later tiller built this vector: upgrade tiller"));
        }
        if vector.fingerprint != checkpoint.fingerprint()? {
            let problem = format!(
                "this vector is for {}, not for this model: run `tiller steer build`",
                vector.model
            );
            return Err(Error::file(path, problem));
        }
        let Config { hidden, layers, .. } = checkpoint.config;
        if vector.similarity.len() != layers {
            return Err(foreign());
        }
        vector.directions = vec![vec![0.0; hidden]];
        for layer in 1..layers {
            let direction = unpanicked(|| {
                let stored = content.tensor(&mut file, &format!("direction.{layer}"), &Device::Cpu);
                stored?.dequantize(&Device::Cpu)?.to_vec1::<f32>()
            });
            let sound =
                |direction: &Vec<f32>| direction.len() == hidden && norm(direction).is_finite();
            vector.directions.push(direction.ok().filter(sound).ok_or_else(foreign)?);
        }
        if vector.checksum != vector.hash() {
            return Err(foreign());
        }
        Ok(vector)
    }

    fn hash(&self) -> String {
        let numbers = self.directions.iter().skip(1).flatten();
        let bytes: Vec<_> = numbers.flat_map(|number| number.to_le_bytes()).collect();
        format!("{:x}", Sha256::digest(bytes))
    }
}
