//! A decoder's shape. The families differ only in this and in which weights they have.

use std::f32::consts::TAU;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Llama,
    Qwen2,
    Qwen3,
    InternLm2,
}

impl Family {
    /// The name is the same in `config.json` and in GGUF.
    pub fn name(self) -> &'static str {
        match self {
            Self::Llama => "llama",
            Self::Qwen2 => "qwen2",
            Self::Qwen3 => "qwen3",
            Self::InternLm2 => "internlm2",
        }
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let all = [Self::Llama, Self::Qwen2, Self::Qwen3, Self::InternLm2];
        all.into_iter().find(|family| family.name() == name).ok_or_else(|| {
            format!(
                "this is a `{name}` model, and tiller runs llama, qwen2, qwen3 and internlm2: \
                 serve it with another engine and set `server`"
            )
        })
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    pub family: Family,
    pub layers: usize,
    pub hidden: usize,
    pub intermediate: usize,
    pub heads: usize,
    pub kv_heads: usize,
    pub head_size: usize,
    pub context: usize,
    pub epsilon: f32,
    pub rope_base: f32,
    /// What each rotary frequency is divided by, in a model stretched to a longer context.
    pub rope_divisors: Vec<f32>,
}

#[derive(Deserialize)]
struct Json {
    num_hidden_layers: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
    rope_theta: Option<f32>,
    rope_scaling: Option<Rope>,
    /// Where transformers 5 keeps both of the above.
    rope_parameters: Option<Rope>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Rope {
    rope_theta: Option<f32>,
    rope_type: Option<String>,
    r#type: Option<String>,
    factor: f32,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

impl Rope {
    fn divisor(&self, frequency: f32) -> Result<f32, String> {
        match self.rope_type.as_deref().or(self.r#type.as_deref()) {
            // Dynamic scaling starts only past the model's context, which we never exceed.
            None | Some("default" | "dynamic") => Ok(1.0),
            Some("linear") => Ok(self.factor),
            Some("llama3") => {
                let turns = self.original_max_position_embeddings * frequency / TAU;
                let band = self.high_freq_factor - self.low_freq_factor;
                let kept = ((turns - self.low_freq_factor) / band).clamp(0.0, 1.0);
                Ok(1.0 / (kept + (1.0 - kept) / self.factor))
            }
            Some(other) => Err(unsupported_scaling(other)),
        }
    }
}

pub fn unsupported_scaling(kind: &str) -> String {
    format!(
        "`{kind}` rotary scaling is not supported: serve the model with another engine and set `server`"
    )
}

impl Config {
    pub fn from_json(json: &serde_json::Value) -> Result<Self, String> {
        let family = Family::named(json["model_type"].as_str().unwrap_or("unnamed"))?;
        let json = Json::deserialize(json).map_err(|error| error.to_string())?;
        let rope = json.rope_parameters.or(json.rope_scaling).unwrap_or_default();
        let heads = json.num_attention_heads;
        let mut config = Self {
            family,
            layers: json.num_hidden_layers,
            hidden: json.hidden_size,
            intermediate: json.intermediate_size,
            heads,
            kv_heads: json.num_key_value_heads.unwrap_or(heads),
            head_size: json.head_dim.unwrap_or(json.hidden_size / heads.max(1)),
            context: json.max_position_embeddings,
            epsilon: json.rms_norm_eps,
            rope_base: rope.rope_theta.or(json.rope_theta).unwrap_or(10_000.0),
            rope_divisors: Vec::new(),
        };
        config.validate()?;
        let pairs = 0..config.head_size / 2;
        config.rope_divisors =
            pairs.map(|pair| rope.divisor(config.frequency(pair))).collect::<Result<_, _>>()?;
        Ok(config)
    }

    pub fn validate(&self) -> Result<(), String> {
        let sound = (1..=1024).contains(&self.layers)
            && [self.hidden, self.intermediate, self.heads, self.kv_heads]
                .iter()
                .all(|size| (1..=1 << 20).contains(size))
            && self.heads.is_multiple_of(self.kv_heads)
            && (16..=256).contains(&self.head_size)
            && self.head_size.is_multiple_of(16);
        if sound {
            Ok(())
        } else {
            Err(format!("tiller cannot run a model of this shape: {self:?}"))
        }
    }

    fn frequency(&self, pair: usize) -> f32 {
        1.0 / self.rope_base.powf(2.0 * pair as f32 / self.head_size as f32)
    }

    pub fn frequencies(&self) -> Vec<f32> {
        let divisors = self.rope_divisors.iter().enumerate();
        divisors.map(|(pair, divisor)| self.frequency(pair) / divisor).collect()
    }

    pub fn query_size(&self) -> usize {
        self.heads * self.head_size
    }

    pub fn key_size(&self) -> usize {
        self.kv_heads * self.head_size
    }
}
