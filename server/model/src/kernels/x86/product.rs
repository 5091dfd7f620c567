//! The product of panels with a batch of rows, in 8-bit integers.
#![allow(clippy::needless_range_loop, reason = "indices into arrays that must stay in registers")]

use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

use candle_core::{Module, Result, Tensor, bail};
use rayon::prelude::*;

use super::floats::with_floats;
use super::lanes::{Isa, Job, Lanes};
use super::panels::{GROUP, PANEL, Panels, layout};
use super::rows::ROUNDER;

pub struct Product(pub Isa, pub Panels);

/// One group of one row's inputs, quantized as in Q8_0.
#[derive(Clone, Copy, Default)]
struct Block {
    values: [i8; GROUP],
    /// What cancels the 128 in stored bytes: for each half of the group, and for all of it.
    corrections: [i32; 3],
    scale: f32,
    sum: f32,
}

impl Block {
    #[inline(always)]
    fn new(inputs: &[f32; GROUP]) -> Self {
        // Magnitudes order as their bits do, and an integer maximum vectorises.
        let peak = inputs.iter().fold(0, |peak, input| input.abs().to_bits().max(peak));
        // Unlike a maximum, a sum keeps the NaN of a damaged model.
        let scale = (f32::from_bits(peak) + 1e-30) / 127.0;
        let inverse = scale.recip();
        let (mut values, mut wide) = ([0; GROUP], [0; GROUP]);
        for i in 0..GROUP {
            wide[i] = inputs[i].mul_add(inverse, ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
                as i32;
            values[i] = wide[i] as i8;
        }
        let first: i32 = wide[..GROUP / 2].iter().sum();
        let second: i32 = wide[GROUP / 2..].iter().sum();
        let corrections = [-128 * first, -128 * second, -128 * (first + second)];
        Self { values, corrections, scale, sum: scale * (first + second) as f32 }
    }
}

/// A few rows that go through a panel together, with their blocks by group and then by row.
struct Tile {
    first: usize,
    rows: usize,
    blocks: Vec<Block>,
}

/// The output matrix, of which each panel writes its own columns.
struct Output(*mut f32);

// SAFETY: no two panels write the same element, and nothing reads it until all are done.
unsafe impl Sync for Output {}

impl Module for Product {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let Self(isa, panels) = self;
        let (rows, width) = input.dims2()?;
        if width != panels.groups * GROUP {
            bail!("{width} inputs for a matrix that takes {}", panels.groups * GROUP);
        }
        let count = rows.div_ceil(isa.tile_rows());
        let tiles: Vec<_> = with_floats(input, |input| {
            let input = input.as_chunks::<GROUP>().0;
            let tiles = (0..count).into_par_iter().with_min_len(8192 / width + 1).map(|index| {
                let first = index * rows / count;
                let rows = (index + 1) * rows / count - first;
                let mut blocks = vec![Block::default(); rows * panels.groups];
                isa.vectorised(
                    #[inline(always)]
                    || {
                        for (group, blocks) in blocks.chunks_exact_mut(rows).enumerate() {
                            for (row, block) in blocks.iter_mut().enumerate() {
                                *block = Block::new(&input[(first + row) * panels.groups + group]);
                            }
                        }
                    },
                );
                Tile { first, rows, blocks }
            });
            tiles.collect()
        })?;

        let size = rows * panels.outputs;
        let mut values = Vec::with_capacity(size);
        let output = &Output(values.as_mut_ptr());
        let indices = (0..panels.outputs / PANEL).into_par_iter();
        indices.for_each(|index| isa.run(PanelJob { panels, index, tiles: &tiles, output }));
        // SAFETY: the tiles cover every row and the panels every column.
        unsafe { values.set_len(size) };
        Tensor::from_vec(values, (rows, panels.outputs), input.device())
    }
}

struct PanelJob<'a> {
    panels: &'a Panels,
    index: usize,
    tiles: &'a [Tile],
    output: &'a Output,
}

impl Job for PanelJob<'_> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<L: Lanes>(self) {
        // SAFETY: the caller vouches for `L`, and each arm names the panels' own layout.
        unsafe {
            match self.panels.layout {
                layout::BYTES => self.tiles::<L, { layout::BYTES }>(),
                layout::HALVES => self.tiles::<L, { layout::HALVES }>(),
                layout::SHIFTED => self.tiles::<L, { layout::SHIFTED }>(),
                _ => self.tiles::<L, { layout::NIBBLES }>(),
            }
        }
    }
}

impl PanelJob<'_> {
    #[inline(always)]
    unsafe fn tiles<L: Lanes, const LAYOUT: u8>(&self) {
        for (turn, tile) in self.tiles.iter().enumerate() {
            for column in (0..PANEL).step_by(2 * L::N) {
                // SAFETY: as for the caller, and each arm names the tile's own height.
                unsafe {
                    match tile.rows {
                        1 => self.tile::<L, LAYOUT, 1>(turn, column),
                        2 => self.tile::<L, LAYOUT, 2>(turn, column),
                        3 => self.tile::<L, LAYOUT, 3>(turn, column),
                        4 => self.tile::<L, LAYOUT, 4>(turn, column),
                        5 => self.tile::<L, LAYOUT, 5>(turn, column),
                        _ => self.tile::<L, LAYOUT, 6>(turn, column),
                    }
                }
            }
        }
    }

    /// Two vectors of outputs, from `column` of the panel on, for the `turn`-th tile.
    #[inline(always)]
    unsafe fn tile<L: Lanes, const LAYOUT: u8, const ROWS: usize>(
        &self,
        turn: usize,
        column: usize,
    ) {
        let (panel, tile) = (self.panels.panel(self.index), &self.tiles[turn]);
        let size = layout::group_size(LAYOUT);
        let parts = if LAYOUT == layout::HALVES { 2 } else { 1 };
        // Each tile fetches its share of the next panel, so that memory and arithmetic overlap.
        let lines = (size / 64).div_ceil(self.tiles.len());
        let mut ahead =
            panel.as_ptr_range().end.wrapping_add(turn * lines * 64 * self.panels.groups);

        // SAFETY: `column + 2 * N <= PANEL`, so every load lies within `group`, and every store
        // within this panel's columns of this tile's rows. A prefetch may point anywhere.
        unsafe {
            let mut sums = [[L::splat(0.0); 2]; ROWS];
            for (group, blocks) in panel.chunks_exact(size).zip(tile.blocks.as_chunks::<ROWS>().0) {
                for _ in 0..lines {
                    _mm_prefetch::<_MM_HINT_T1>(ahead.cast());
                    ahead = ahead.wrapping_add(64);
                }
                let integers = group.as_ptr().add(4 * column);
                let numbers = group.as_ptr().add(layout::integers_size(LAYOUT) + 2 * column);
                for part in 0..parts {
                    let mut dots = [[L::splat_integer(0); 2]; ROWS];
                    if L::BIASED && LAYOUT != layout::NIBBLES {
                        for row in 0..ROWS {
                            let which = if parts == 2 { part } else { 2 };
                            dots[row] = [L::splat_integer(blocks[row].corrections[which]); 2];
                        }
                    }
                    for step in 0..8 / parts {
                        let step = step + 4 * part;
                        let mut weights = [L::splat_integer(0); 2];
                        for half in 0..2 {
                            let from = integers.add(4 * L::N * half);
                            weights[half] = if LAYOUT == layout::NIBBLES {
                                L::nibbles(L::load_bytes(from.add(step % 4 * 4 * PANEL)), step >= 4)
                            } else {
                                L::load_bytes(from.add(step * 4 * PANEL))
                            };
                        }
                        for row in 0..ROWS {
                            let four = blocks[row].values.as_ptr().cast::<i32>().add(step);
                            let inputs = L::splat_integer(four.read_unaligned());
                            for half in 0..2 {
                                dots[row][half] = if LAYOUT == layout::NIBBLES {
                                    L::dot::<false>(dots[row][half], weights[half], inputs)
                                } else {
                                    L::dot::<true>(dots[row][half], weights[half], inputs)
                                };
                            }
                        }
                    }
                    for half in 0..2 {
                        let scales = L::load_f16(numbers.add(2 * (part * PANEL + half * L::N)));
                        for row in 0..ROWS {
                            let scales = L::multiply(scales, L::splat(blocks[row].scale));
                            sums[row][half] =
                                L::fma(L::to_floats(dots[row][half]), scales, sums[row][half]);
                        }
                    }
                }
                if matches!(LAYOUT, layout::SHIFTED | layout::NIBBLES) {
                    for half in 0..2 {
                        let shifts = L::load_f16(numbers.add(2 * (PANEL + half * L::N)));
                        for row in 0..ROWS {
                            sums[row][half] =
                                L::fma(shifts, L::splat(blocks[row].sum), sums[row][half]);
                        }
                    }
                }
            }
            for row in 0..ROWS {
                let at = (tile.first + row) * self.panels.outputs + self.index * PANEL + column;
                for half in 0..2 {
                    L::store(self.output.0.add(at + half * L::N), sums[row][half]);
                }
            }
        }
    }
}
