//! Attention with its derivative, for training on the CPU. A row costs only the slots that it
//! sees, so packing many short examples into one pass is free.

use std::iter::zip;
use std::ops::Range;
use std::sync::Arc;

use candle_core::{Result, Tensor};

use super::fused::{self, dot, floats, record, softmax};
use crate::batch::Batch;
use crate::checkpoint::Config;
use crate::kernels::{Cache, Heads};

/// It keeps nothing from one batch to the next.
#[derive(Clone)]
pub struct Attention {
    config: Config,
    /// For each row, the rows that it sees.
    seen: Arc<[Vec<u32>]>,
    rotations: Arc<[f32]>,
}

#[inline]
fn add_scaled(sum: &mut [f32], scale: f32, vector: &[f32]) {
    for (sum, vector) in zip(sum.as_chunks_mut::<16>().0, vector.as_chunks::<16>().0) {
        *sum = std::array::from_fn(|i| sum[i] + scale * vector[i]);
    }
}

impl Attention {
    pub fn new(config: &Config) -> Self {
        Self { config: config.clone(), seen: Arc::default(), rotations: Arc::default() }
    }

    fn width(&self) -> usize {
        self.config.query_size() + 2 * self.config.key_size()
    }

    /// Where a row's head lies in the queries, keys and values, whose heads count on in that order.
    #[inline]
    fn at(&self, row: u32, head: usize) -> Range<usize> {
        let start = row as usize * self.width() + head * self.config.head_size;
        start..start + self.config.head_size
    }

    /// Each query in the order of the output: its place, what it sees, and its key and value heads.
    fn queries(&self) -> impl Iterator<Item = (Range<usize>, &[u32], usize, usize)> {
        let Config { heads, kv_heads, .. } = self.config;
        zip(0.., self.seen.iter()).flat_map(move |(row, seen)| {
            (0..heads).map(move |head| {
                let key = heads + head / (heads / kv_heads);
                (self.at(row, head), &seen[..], key, key + kv_heads)
            })
        })
    }

    /// Turns queries and keys, or with `sign` -1 their gradients. Both shrink by the fourth root
    /// of the head size, so that scores shrink by its square root.
    fn rotate(&self, all: &mut [f32], sign: f32) {
        let Config { heads, kv_heads, head_size: size, .. } = self.config;
        let scale = (size as f32).powf(-0.25);
        for (row, rotation) in zip(all.chunks_mut(self.width()), self.rotations.chunks(size)) {
            let (cosines, sines) = rotation.split_at(size / 2);
            for head in row.chunks_mut(size).take(heads + kv_heads) {
                let (first, second) = head.split_at_mut(size / 2);
                for ((x, y), (cos, sin)) in zip(zip(first, second), zip(cosines, sines)) {
                    let (cos, sin) = (cos * scale, sin * sign * scale);
                    (*x, *y) = (*x * cos - *y * sin, *y * cos + *x * sin);
                }
            }
        }
    }

    /// The output, and each query's weights in turn.
    fn forward(&self, all: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let mut output = vec![0.0; self.seen.len() * self.config.query_size()];
        let pairs: usize = self.seen.iter().map(Vec::len).sum();
        let mut weights = Vec::with_capacity(pairs * self.config.heads);
        let outputs = output.chunks_mut(self.config.head_size);
        for ((query, seen, key, value), output) in zip(self.queries(), outputs) {
            let (first, query) = (weights.len(), &all[query]);
            weights.extend(seen.iter().map(|&row| dot(query, &all[self.at(row, key)])));
            softmax(&mut weights[first..]);
            for (&row, &weight) in zip(seen, &weights[first..]) {
                add_scaled(output, weight, &all[self.at(row, value)]);
            }
        }
        (output, weights)
    }

    fn backward(&self, all: &[f32], output: &[f32], weights: &[f32], gradient: &[f32]) -> Vec<f32> {
        let (size, mut weights) = (self.config.head_size, weights.iter());
        let mut result = vec![0.0; all.len()];
        let outputs = zip(output.chunks(size), gradient.chunks(size));
        for ((query, seen, key, value), (output, gradient)) in zip(self.queries(), outputs) {
            let mean = dot(output, gradient);
            for (&row, &weight) in zip(seen, &mut weights) {
                let (key, value) = (self.at(row, key), self.at(row, value));
                let of_score = weight * (dot(gradient, &all[value.clone()]) - mean);
                add_scaled(&mut result[value], weight, gradient);
                add_scaled(&mut result[query.clone()], of_score, &all[key.clone()]);
                add_scaled(&mut result[key], of_score, &all[query.clone()]);
            }
        }
        self.rotate(&mut result, -1.0);
        result
    }
}

impl Cache for Attention {
    fn begin(&mut self, batch: &Batch, rotations: Vec<f32>) -> Result<()> {
        assert_eq!(batch.start, 0, "a training pass stands alone");
        let seen = batch.rows.iter().map(|row| (0..row.prefix as u32).chain(row.branch.clone()));
        (self.seen, self.rotations) = (seen.map(Vec::from_iter).collect(), rotations.into());
        Ok(())
    }

    fn attend(&mut self, _layer: usize, qkv: &Tensor, heads: &Heads) -> Result<Tensor> {
        let Config { head_size, epsilon, .. } = self.config;
        let mut qkv = qkv.clone();
        if let Some(bias) = &heads.bias {
            qkv = qkv.broadcast_add(bias)?;
        }
        if let Some([of_queries, of_keys]) = &heads.norms {
            let (queries, keys) = (self.config.query_size(), self.config.key_size());
            let norm = |start, width, weight| {
                let part = qkv.narrow(1, start, width)?.reshape(((), head_size))?;
                fused::norm(&part, weight, epsilon)?.reshape(((), width))
            };
            let values = qkv.narrow(1, queries + keys, keys)?.contiguous()?;
            qkv = Tensor::cat(
                &[norm(0, queries, of_queries)?, norm(queries, keys, of_keys)?, values],
                1,
            )?;
        }
        let mut all = floats(&qkv)?;
        self.rotate(&mut all, 1.0);
        let ((output, weights), this) = (self.forward(&all), self.clone());
        record((&qkv, None), output.clone(), move |gradient| {
            (this.backward(&all, &output, &weights, gradient), None)
        })
    }
}
