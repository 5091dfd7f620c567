//! The decoder's operations for training on the CPU, each one loop with its derivative beside it.
//! In candle's primitives they would cost more than the matrix products between them.

use std::iter::zip;
use std::sync::Mutex;

use candle_core::{CpuStorage, CustomOp2, D, DType, Device, Layout, Result, Shape, Tensor};

/// From the gradient of an operation's output, those of its input and of its weight if it has one.
type Gradients = (Vec<f32>, Option<Vec<f32>>);

/// An output that is already computed, on its way into candle's graph.
struct Computed<B> {
    output: Mutex<Vec<f32>>,
    shape: Shape,
    backward: B,
}

impl<B: Fn(&[f32]) -> Gradients> CustomOp2 for Computed<B> {
    fn name(&self) -> &'static str {
        "fused"
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let output = std::mem::take(&mut *self.output.lock().unwrap());
        Ok((CpuStorage::F32(output), self.shape.clone()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weight: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let (of_input, of_weight) = (self.backward)(&floats(gradient)?);
        let like = |values, tensor: &Tensor| Tensor::from_vec(values, tensor.shape(), &Device::Cpu);
        Ok((
            Some(like(of_input, input)?),
            of_weight.map(|values| like(values, weight)).transpose()?,
        ))
    }
}

/// Records that `output`, with a row for each of `input`'s, came from `input` and `weight`.
pub fn record(
    (input, weight): (&Tensor, Option<&Tensor>),
    output: Vec<f32>,
    backward: impl Fn(&[f32]) -> Gradients + Send + Sync + 'static,
) -> Result<Tensor> {
    let shape = (input.dim(0)?, output.len() / input.dim(0)?).into();
    input.apply_op2(weight.unwrap_or(input), Computed { output: output.into(), shape, backward })
}

pub fn floats(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.flatten_all()?.to_vec1()
}

/// In eight independent sums, which the compiler may keep in vectors.
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let s = zip(a, b).fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    let whole = ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
    zip(a_rest, b_rest).fold(whole, |sum, (a, b)| sum + a * b)
}

/// Turns scores into probabilities, and returns the logarithm of their exponentials' sum.
pub fn softmax(scores: &mut [f32]) -> f32 {
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    // Below the floor lie subnormal numbers, on which some processors crawl.
    scores.iter_mut().for_each(|score| *score = (*score - most).max(-40.0).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    most + total.ln()
}

/// For each row of `logits`, the log-probability of its target.
pub fn logprobs(logits: &Tensor, targets: Vec<u32>) -> Result<Tensor> {
    if !logits.device().is_cpu() {
        let all = candle_nn::ops::log_softmax(&logits.to_dtype(DType::F32)?, D::Minus1)?;
        return all.gather(&Tensor::new(targets, logits.device())?.unsqueeze(1)?, 1)?.squeeze(1);
    }
    let (mut chances, width) = (floats(logits)?, logits.dim(1)?);
    let rows = zip(chances.chunks_mut(width), &targets);
    let output = rows.map(|(row, &target)| row[target as usize] - softmax(row)).collect();
    let backward = move |gradient: &[f32]| {
        let mut result = chances.clone();
        for (row, (&target, gradient)) in zip(result.chunks_mut(width), zip(&targets, gradient)) {
            row[target as usize] -= 1.0;
            row.iter_mut().for_each(|chance| *chance *= -gradient);
        }
        (result, None)
    };
    record((logits, None), output, backward)?.squeeze(1)
}

pub fn norm(stream: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
    let (mut units, weights) = (floats(stream)?, floats(weight)?);
    let width = weights.len();
    let (mut output, mut scales) = (Vec::with_capacity(units.len()), Vec::new());
    for row in units.chunks_mut(width) {
        let scale = (dot(row, row) / width as f32 + epsilon).sqrt().recip();
        row.iter_mut().for_each(|x| *x *= scale);
        output.extend(zip(&*row, &weights).map(|(unit, weight)| unit * weight));
        scales.push(scale);
    }
    record((stream, Some(weight)), output, move |gradient| {
        let (mut result, mut of_weights) = (gradient.to_vec(), vec![0.0; width]);
        for (row, (unit, scale)) in zip(result.chunks_mut(width), zip(units.chunks(width), &scales))
        {
            zip(&mut of_weights, zip(&*row, unit)).for_each(|(sum, (g, u))| *sum += g * u);
            zip(&mut *row, &weights).for_each(|(g, weight)| *g *= weight);
            let along = dot(row, unit) / width as f32;
            zip(row, unit).for_each(|(g, u)| *g = scale * (*g - along * u));
        }
        (result, Some(of_weights))
    })
}

pub fn swiglu(gate_up: &Tensor) -> Result<Tensor> {
    let (mut slopes, half) = (floats(gate_up)?, gate_up.dim(1)? / 2);
    let mut output = Vec::with_capacity(slopes.len() / 2);
    for row in slopes.chunks_mut(2 * half) {
        let (gates, ups) = row.split_at_mut(half);
        // Each input gives way to the output's slope along it.
        output.extend(zip(gates, ups).map(|(gate, up)| {
            let sigmoid = (1.0 + (-*gate).exp()).recip();
            let (silu, factor) = (*gate * sigmoid, *up);
            (*gate, *up) = (factor * (sigmoid + silu * (1.0 - sigmoid)), silu);
            silu * factor
        }));
    }
    record((gate_up, None), output, move |gradient| {
        let mut result = Vec::with_capacity(slopes.len());
        for (slopes, gradient) in
            zip(slopes.chunks(half), gradient.chunks(half).flat_map(|g| [g, g]))
        {
            result.extend(zip(slopes, gradient).map(|(slope, g)| slope * g));
        }
        (result, None)
    })
}
