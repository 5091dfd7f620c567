//! Attention that reads the prompt once for many queries.
//!
//! A vector spans queries, so the prefix is two small matrix products and a softmax without
//! horizontal sums. Each query then adds its own short branch to that running softmax.
#![allow(clippy::needless_range_loop, reason = "indices into arrays that must stay in registers")]

use std::ops::Range;

use candle_core::{Result, Tensor};
use rayon::prelude::*;

use super::floats::with_floats;
use super::lanes::{Isa, Job, Lanes};
use super::rows::{self, exp, larger};
use crate::batch::{Batch, Row};
use crate::checkpoint::Config;
use crate::kernels::operations::{Cache, Heads};

/// The queries that read the prefix together.
const TILE: usize = 32;
/// With fewer queries than this, a tile would be mostly idle.
const FEW: usize = 5;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Across([f32; TILE]);

/// The keys and values of one head, slot after slot.
#[derive(Clone, Default)]
struct Head {
    keys: Vec<f32>,
    values: Vec<f32>,
}

pub struct Slots {
    isa: Isa,
    config: Config,
    layers: Vec<Vec<Head>>,
    batch: Batch,
    rotations: Vec<f32>,
}

impl Slots {
    pub fn new(isa: Isa, config: &Config) -> Self {
        let layers = vec![vec![Head::default(); config.kv_heads]; config.layers];
        Self {
            isa,
            config: config.clone(),
            layers,
            batch: Batch::prompt(0, &[]),
            rotations: Vec::new(),
        }
    }

    /// `qkv` with its biases, norms and rotations, and with the queries scaled.
    fn rotated(&self, qkv: &Tensor, heads: &Heads) -> Result<Vec<f32>> {
        let Config { heads: count, kv_heads, head_size, epsilon, .. } = self.config;
        let bias = heads.bias.as_ref().map(Tensor::to_vec1::<f32>).transpose()?;
        let norms =
            heads.norms.iter().flatten().map(Tensor::to_vec1::<f32>).collect::<Result<Vec<_>>>()?;
        let mut all = with_floats(qkv, <[f32]>::to_vec)?;
        let rows = all.chunks_mut(qkv.dim(1)?).zip(self.rotations.chunks(head_size));
        self.isa.vectorised(
            #[inline(always)]
            || {
                for (row, rotation) in rows {
                    rows::add(row, bias.as_deref().unwrap_or_default());
                    for (index, head) in
                        row.chunks_mut(head_size).take(count + kv_heads).enumerate()
                    {
                        if let Some(weight) = norms.get(usize::from(index >= count)) {
                            rows::normalise(head, weight, epsilon);
                        }
                        let scale =
                            if index < count { (head_size as f32).sqrt().recip() } else { 1.0 };
                        rows::rotate(head, rotation, scale);
                    }
                }
            },
        );
        Ok(all)
    }
}

impl Cache for Slots {
    fn begin(&mut self, batch: &Batch, rotations: Vec<f32>) -> Result<()> {
        (self.batch, self.rotations) = (batch.clone(), rotations);
        Ok(())
    }

    fn attend(&mut self, layer: usize, qkv: &Tensor, heads: &Heads) -> Result<Tensor> {
        let Config { heads: count, kv_heads, head_size: size, .. } = self.config;
        let (rows, width) = qkv.dims2()?;
        let all = self.rotated(qkv, heads)?;
        for (index, head) in self.layers[layer].iter_mut().enumerate() {
            for (stored, first) in [(&mut head.keys, count), (&mut head.values, count + kv_heads)] {
                stored.resize(self.batch.start * size, 0.0);
                for row in all.chunks(width) {
                    stored.extend_from_slice(&row[(first + index) * size..][..size]);
                }
            }
        }

        // A key head's queries are numbered by row, then within the group that shares it.
        let group = count / kv_heads;
        let place =
            |head: usize, query: usize| (query / group, (head * group + query % group) * size);
        let tiles = (0..kv_heads).flat_map(|head| {
            (0..rows * group)
                .step_by(TILE)
                .map(move |first| (head, first..(rows * group).min(first + TILE)))
        });
        let tiles: Vec<(usize, Range<usize>)> = tiles.collect();
        let (isa, stored, batch) = (self.isa, &self.layers[layer], &self.batch);
        let results = tiles.par_iter().map_init(Vec::new, |scores, (head, queries)| {
            let queries = queries.clone().map(|query| {
                let (row, column) = place(*head, query);
                (&all[row * width + column..][..size], &batch.rows[row])
            });
            isa.run(TileJob { head: &stored[*head], queries: queries.collect(), size, scores })
        });
        let results: Vec<_> = results.collect();

        let mut out = vec![0.0; rows * count * size];
        for ((head, queries), result) in tiles.into_iter().zip(results) {
            for (query, attended) in queries.zip(result.chunks(size)) {
                let (row, column) = place(head, query);
                out[row * count * size + column..][..size].copy_from_slice(attended);
            }
        }
        Tensor::from_vec(out, (rows, count * size), qkv.device())
    }
}

struct TileJob<'a> {
    head: &'a Head,
    queries: Vec<(&'a [f32], &'a Row)>,
    size: usize,
    scores: &'a mut Vec<Across>,
}

impl Job for TileJob<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    unsafe fn run<L: Lanes>(mut self) -> Vec<f32> {
        let size = self.size;
        let mut out = vec![0.0; self.queries.len() * size];
        let together = self.queries.len() >= FEW;
        let (peaks, totals) = if together {
            // SAFETY: the caller vouches for `L`.
            unsafe { self.prefix::<L>(&mut out) }
        } else {
            ([f32::MIN; TILE], [0.0; TILE])
        };

        let (mut slots, mut weights) = (Vec::new(), Vec::new());
        for (lane, ((query, row), out)) in self.queries.iter().zip(out.chunks_mut(size)).enumerate()
        {
            slots.clear();
            slots.extend(0..if together { 0 } else { row.prefix as u32 });
            slots.extend(&row.branch);
            weights.clear();
            let mut peak = peaks[lane];
            for &slot in &slots {
                let key = &self.head.keys[slot as usize * size..][..size];
                // SAFETY: both slices are `size` long, a multiple of every `N`.
                let score = unsafe {
                    let mut sum = L::splat(0.0);
                    for vector in 0..size / L::N {
                        let at = vector * L::N;
                        sum = L::fma(
                            L::load(key.as_ptr().add(at)),
                            L::load(query.as_ptr().add(at)),
                            sum,
                        );
                    }
                    L::sum(sum)
                };
                peak = larger(score, peak);
                weights.push(score);
            }
            // Whole vectors of exponentials are faster than a scalar tail.
            weights.resize(slots.len().next_multiple_of(TILE), f32::MIN);
            for weights in weights.as_chunks_mut::<TILE>().0 {
                for weight in weights {
                    *weight = exp(*weight - peak);
                }
            }
            let decay = exp(peaks[lane] - peak);
            let total = totals[lane] * decay + weights[..slots.len()].iter().sum::<f32>();
            for (vector, out) in out.chunks_exact_mut(L::N).enumerate() {
                // SAFETY: each slice is one vector long.
                unsafe {
                    let mut sum = L::multiply(L::load(out.as_ptr()), L::splat(decay));
                    for (&slot, &weight) in slots.iter().zip(&weights) {
                        let value =
                            &self.head.values[slot as usize * size + vector * L::N..][..L::N];
                        sum = L::fma(L::load(value.as_ptr()), L::splat(weight), sum);
                    }
                    L::store(out.as_mut_ptr(), L::multiply(sum, L::splat(total.recip())));
                }
            }
        }
        out
    }
}

impl TileJob<'_> {
    /// Writes each query's weighted sum over its prefix, and returns its peak score and total weight.
    #[inline(always)]
    unsafe fn prefix<L: Lanes>(&mut self, out: &mut [f32]) -> ([f32; TILE], [f32; TILE]) {
        let (size, lanes) = (self.size, self.queries.len());
        let slots = self.queries.iter().map(|(_, row)| row.prefix).max().unwrap_or(0);
        let mut across = vec![Across([0.0; TILE]); size];
        for (lane, (query, _)) in self.queries.iter().enumerate() {
            for (across, &value) in across.iter_mut().zip(*query) {
                across.0[lane] = value;
            }
        }
        self.scores.resize(slots, Across([0.0; TILE]));
        // SAFETY: the caller vouches for `L`.
        unsafe { product::<L>(self.scores, &self.head.keys, [size, 1], &across, lanes) };

        for (lane, (_, row)) in self.queries.iter().enumerate() {
            for scores in &mut self.scores[row.prefix..] {
                scores.0[lane] = f32::MIN;
            }
        }
        let (mut peaks, mut totals) = ([-1e30; TILE], [0.0; TILE]);
        for scores in self.scores.iter() {
            for lane in 0..TILE {
                peaks[lane] = larger(scores.0[lane], peaks[lane]);
            }
        }
        for scores in self.scores.iter_mut() {
            for lane in 0..TILE {
                scores.0[lane] = exp(scores.0[lane] - peaks[lane]);
                totals[lane] += scores.0[lane];
            }
        }

        // SAFETY: the caller vouches for `L`.
        unsafe { product::<L>(&mut across, &self.head.values, [1, size], self.scores, lanes) };
        for (lane, out) in out.chunks_mut(size).enumerate() {
            for (out, across) in out.iter_mut().zip(&across) {
                *out = across.0[lane];
            }
        }
        (peaks, totals)
    }
}

/// `out[i] = Σ left[i * strides[0] + k * strides[1]] * right[k]`, on the first `lanes` at least.
#[inline(always)]
unsafe fn product<L: Lanes>(
    out: &mut [Across],
    left: &[f32],
    strides: [usize; 2],
    right: &[Across],
    lanes: usize,
) {
    if out.is_empty() || right.is_empty() {
        return out.fill(Across([0.0; TILE]));
    }
    assert!((out.len() - 1) * strides[0] + (right.len() - 1) * strides[1] < left.len());
    // Sixteen sums fit the 32 wide registers, and eight the 16 narrow ones.
    for (index, out) in out.chunks_mut(L::N / 2).enumerate() {
        // SAFETY: the assertion bounds every read of `left`, and two vectors fit from `lane` on.
        unsafe {
            let left = left.as_ptr().add(index * L::N / 2 * strides[0]);
            for lane in (0..lanes).step_by(2 * L::N) {
                match (out.len(), lanes - lane > L::N) {
                    (8, true) => block::<L, 8, 2>(out, left, strides, right, lane),
                    (8, false) => block::<L, 8, 1>(out, left, strides, right, lane),
                    (4, _) => block::<L, 4, 2>(out, left, strides, right, lane),
                    (rows, _) => {
                        for row in 0..rows {
                            block::<L, 1, 2>(
                                &mut out[row..],
                                left.add(row * strides[0]),
                                strides,
                                right,
                                lane,
                            );
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
unsafe fn block<L: Lanes, const ROWS: usize, const VECTORS: usize>(
    out: &mut [Across],
    left: *const f32,
    strides: [usize; 2],
    right: &[Across],
    lane: usize,
) {
    // SAFETY: `product` checked the bounds.
    unsafe {
        let mut sums = [[L::splat(0.0); VECTORS]; ROWS];
        for (k, right) in right.iter().enumerate() {
            for row in 0..ROWS {
                let left = L::splat(*left.add(row * strides[0] + k * strides[1]));
                for vector in 0..VECTORS {
                    let right = L::load(right.0.as_ptr().add(lane + vector * L::N));
                    sums[row][vector] = L::fma(left, right, sums[row][vector]);
                }
            }
        }
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                L::store(out[row].0.as_mut_ptr().add(lane + vector * L::N), sums[row][vector]);
            }
        }
    }
}
