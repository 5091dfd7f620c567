//! Holds every instruction set that this processor has to the portable operations.

use candle_core::quantized::GgmlDType;
use candle_core::{DType, Device, Tensor};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::Isa;
use crate::batch::Batch;
use crate::checkpoint::{Config, Raw};
use crate::kernels::{Heads, Kernels, Portable};

const PLAIN: Portable = Portable(DType::F32);

fn random(shape: &[usize], seed: u64) -> Tensor {
    let mut rng = StdRng::seed_from_u64(seed);
    let values = (0..shape.iter().product()).map(|_| rng.random_range(-2.0..2.0f32));
    Tensor::from_vec(values.collect(), shape, &Device::Cpu).unwrap()
}

#[track_caller]
fn assert_close(ours: &Tensor, plain: &Tensor, tolerance: f32, what: &str) {
    let peak =
        |tensor: &Tensor| tensor.abs().unwrap().max_all().unwrap().to_scalar::<f32>().unwrap();
    let error = peak(&(ours - plain).unwrap()) / peak(plain);
    assert!(error < tolerance, "{what}: off by {error}");
}

#[test]
fn products_match_dequantized_weights() {
    use GgmlDType::*;
    for kind in [Q8_0, Q4_0, Q5_0, Q4K, Q5K, Q6K] {
        let weight = Raw::from_tensor(&random(&[96, 512], 1), kind).unwrap();
        let plain = weight.tensor(DType::F32, &Device::Cpu).unwrap().t().unwrap();
        for isa in Isa::available() {
            let packed = isa.pack(&weight).unwrap().unwrap();
            for rows in [1, 2, 3, 4, 5, 6, 7, 33] {
                let input = random(&[rows, 512], 2);
                let what = format!("{kind:?} on {isa:?} with {rows} rows");
                assert_close(
                    &packed.forward(&input).unwrap(),
                    &input.matmul(&plain).unwrap(),
                    0.01,
                    &what,
                );
            }
        }
    }
}

#[test]
fn row_operations_match() {
    let (rows, vector) = ((random(&[3, 200], 1) * 20.0).unwrap(), random(&[200], 2));
    let operations = |kernels: &dyn Kernels| {
        let norm = kernels.norm(&rows, &vector, 1e-5);
        [
            norm,
            kernels.add(&rows, &vector),
            kernels.add(&rows, &random(&[3, 200], 3)),
            kernels.swiglu(&rows),
        ]
    };
    for isa in Isa::available() {
        for (ours, plain) in operations(&isa).into_iter().zip(operations(&PLAIN)) {
            assert_close(&ours.unwrap(), &plain.unwrap(), 1e-5, &format!("{isa:?}"));
        }
    }
}

#[test]
fn top_tokens_match() {
    for (isa, width) in Isa::available().flat_map(|isa| [(isa, 40), (isa, 32_016)]) {
        let logits = (random(&[2, width], 1) * 8.0).unwrap();
        for (ours, plain) in isa.top(&logits).unwrap().iter().zip(PLAIN.top(&logits).unwrap()) {
            assert_eq!(ours.0.len(), plain.0.len());
            for (ours, plain) in ours.0.iter().zip(plain.0) {
                assert_eq!(ours.0, plain.0);
                assert!((ours.1 - plain.1).abs() < 1e-4);
            }
        }
    }
}

#[test]
fn attention_over_a_tree_matches() {
    let config = Config::from_json(&serde_json::json!({
        "model_type": "qwen3", "num_hidden_layers": 1, "hidden_size": 96, "intermediate_size": 1,
        "num_attention_heads": 6, "num_key_value_heads": 2, "head_dim": 48,
        "max_position_embeddings": 99, "rms_norm_eps": 1e-6,
    }))
    .unwrap();
    let heads =
        Heads { bias: Some(random(&[480], 1)), norms: Some([random(&[48], 2), random(&[48], 3)]) };
    let mut tree = Batch::prompt(21, &[0; 2]);
    tree.push_branch(23, &[0; 9]);
    tree.push_branch(7, &[0; 3]);
    tree.push_branch(0, &[0; 2]);
    let mut lone = Batch::prompt(37, &[]);
    lone.push_branch(23, &[0]);
    for isa in Isa::available() {
        let mut caches = [isa.cache(&config), PLAIN.cache(&config)];
        for batch in [&Batch::prompt(0, &[0; 27]), &tree, &lone] {
            let rows = batch.rows.len();
            let [ours, plain] = caches.each_mut().map(|cache| {
                cache.begin(batch, random(&[rows * 48], 4).to_vec1().unwrap()).unwrap();
                cache.attend(0, &random(&[rows, 480], 5), &heads).unwrap()
            });
            assert_close(&ours, &plain, 1e-4, &format!("{isa:?} with {rows} rows"));
        }
    }
}
