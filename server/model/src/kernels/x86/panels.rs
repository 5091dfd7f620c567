//! Rearranges GGML's quantized blocks into panels, where a vector spans outputs, not inputs.
//! A product then needs no horizontal sum, and one kernel serves every common format.
//!
//! A panel holds 32 outputs. For each group of 32 inputs it has their integers, four inputs of one
//! output side by side; then each output's scale as an F16; then, in some layouts, a second F16.

use candle_core::Result;
use candle_core::quantized::GgmlDType;
use half::f16;
use memmap2::MmapMut;
use rayon::prelude::*;

use crate::checkpoint::Raw;

pub const PANEL: usize = 32;
pub const GROUP: usize = 32;

/// A layout is a `u8` so that kernels can be generic over it. Bytes are stored 128 too high.
pub mod layout {
    /// weight = scale * byte
    pub const BYTES: u8 = 0;
    /// The same, with the second number as the scale of the group's second half.
    pub const HALVES: u8 = 1;
    /// weight = scale * byte + second
    pub const SHIFTED: u8 = 2;
    /// weight = scale * nibble + second, with the group's second half in the high nibbles.
    pub const NIBBLES: u8 = 3;

    pub const fn integers_size(layout: u8) -> usize {
        super::PANEL * super::GROUP / if layout == NIBBLES { 2 } else { 1 }
    }

    pub const fn group_size(layout: u8) -> usize {
        integers_size(layout) + super::PANEL * if layout == BYTES { 2 } else { 4 }
    }
}

pub fn layout_of(kind: GgmlDType) -> Option<u8> {
    match kind {
        GgmlDType::Q8_0 | GgmlDType::Q5_0 => Some(layout::BYTES),
        GgmlDType::Q6K => Some(layout::HALVES),
        GgmlDType::Q5K => Some(layout::SHIFTED),
        GgmlDType::Q4_0 | GgmlDType::Q4K => Some(layout::NIBBLES),
        _ => None,
    }
}

/// The integers and the two numbers of the `index`-th group of a GGML block.
fn decode(kind: GgmlDType, block: &[u8], index: usize) -> ([u8; GROUP], [f32; 2]) {
    let number = |at: usize| f16::from_le_bytes([block[at], block[at + 1]]).to_f32();
    let nibble = |byte: u8, high: usize| (byte >> (4 * high)) & 15;
    let integers = |each: &dyn Fn(usize) -> u8| std::array::from_fn(each);
    match kind {
        GgmlDType::Q8_0 => {
            let bytes = &block[2..2 + GROUP];
            (std::array::from_fn(|i| bytes[i] ^ 128), [number(0), 0.0])
        }
        GgmlDType::Q4_0 => {
            (integers(&|i| nibble(block[2 + i % 16], i / 16)), [number(0), -8.0 * number(0)])
        }
        GgmlDType::Q5_0 => {
            let fifth = |i: usize| (block[2 + i / 8] >> (i % 8)) & 1;
            (
                integers(&|i| nibble(block[6 + i % 16], i / 16) + 16 * fifth(i) + (128 - 16)),
                [number(0), 0.0],
            )
        }
        GgmlDType::Q6K => {
            let (half, quarter) = (index / 4, index % 4);
            let low = &block[64 * half + 32 * (quarter % 2)..][..GROUP];
            let high = &block[128 + 32 * half..][..GROUP];
            let each = |i: usize| {
                nibble(low[i], quarter / 2) + 16 * ((high[i] >> (2 * quarter)) & 3) + (128 - 32)
            };
            let scale = |part: usize| number(208) * f32::from(block[192 + 2 * index + part] as i8);
            (std::array::from_fn(each), [scale(0), scale(1)])
        }
        _ => {
            // Q4_K and Q5_K: twelve bytes hold eight scales and eight minima of six bits each.
            let six_bits = |which: usize| match index {
                0..4 => block[4 + 4 * which + index] & 63,
                _ => nibble(block[8 + index], which) | (block[4 * which + index] >> 6 << 4),
            };
            let numbers = [number(0) * f32::from(six_bits(0)), -number(2) * f32::from(six_bits(1))];
            let low = &block[block.len() - 128 + 32 * (index / 2)..][..GROUP];
            let mut values: [u8; GROUP] = std::array::from_fn(|i| nibble(low[i], index % 2));
            if kind == GgmlDType::Q5K {
                for (value, high) in values.iter_mut().zip(&block[16..]) {
                    *value += 16 * ((high >> index) & 1) + 128;
                }
            }
            (values, numbers)
        }
    }
}

pub struct Panels {
    pub layout: u8,
    pub outputs: usize,
    pub groups: usize,
    /// An anonymous map, for its alignment and for huge pages.
    bytes: MmapMut,
}

impl Panels {
    pub fn new(weight: &Raw) -> Result<Option<Self>> {
        let kind = weight.kind;
        let Some(layout) = layout_of(kind).filter(|_| weight.rows.is_multiple_of(PANEL)) else {
            return Ok(None);
        };
        let (groups, size) = (weight.columns / GROUP, layout::group_size(layout));
        let mut bytes = MmapMut::map_anon(weight.rows / PANEL * groups * size)?;
        // Only a hint: without huge pages the product is a little slower.
        #[cfg(target_os = "linux")]
        let _ = bytes.advise(memmap2::Advice::HugePage);

        let per_block = kind.block_size() / GROUP;
        bytes.par_chunks_mut(groups * size).enumerate().for_each(|(index, panel)| {
            for output in 0..PANEL {
                let blocks = weight.row(index * PANEL + output).chunks(kind.type_size());
                let decoded =
                    blocks.flat_map(|block| (0..per_block).map(move |i| decode(kind, block, i)));
                for (group, (mut values, numbers)) in panel.chunks_mut(size).zip(decoded) {
                    if layout == layout::NIBBLES {
                        (0..GROUP / 2).for_each(|i| values[i] |= values[i + GROUP / 2] << 4);
                    }
                    let (integers, rest) = group.split_at_mut(layout::integers_size(layout));
                    for (step, four) in
                        integers.chunks_exact_mut(4 * PANEL).zip(values.chunks_exact(4))
                    {
                        step[4 * output..][..4].copy_from_slice(four);
                    }
                    for (all, number) in rest.chunks_exact_mut(2 * PANEL).zip(numbers) {
                        all[2 * output..][..2]
                            .copy_from_slice(&f16::from_f32(number).to_le_bytes());
                    }
                }
            }
        });
        Ok(Some(Self { layout, outputs: weight.rows, groups, bytes }))
    }

    pub fn panel(&self, index: usize) -> &[u8] {
        let size = self.groups * layout::group_size(self.layout);
        &self.bytes[index * size..][..size]
    }
}
