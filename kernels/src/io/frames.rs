//! The windowed frames of a signal, with faster loads for those that need no padding.

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Read, Signal};
use crate::algebra::{Complex, Pair};
use crate::tile::{self, Batch, Blocks, End, Place};

/// See [`FramePowers`](butterfly_plan::recipe::FramePowers).
#[derive(CubeType, CubeLaunch)]
pub struct Frames<F: Float, A: Read, I: Read> {
    all: Signal<F, A>,
    inner: ComptimeOption<InnerFrames<F, I>>,
}

/// The frames of each row from `first` to before `end`.
#[derive(CubeType, CubeLaunch)]
pub struct InnerFrames<F: Float, I: Read> {
    frames: Signal<F, I>,
    first: u32,
    end: u32,
}

#[cube]
impl<F: Float, A: Read, I: Read> Frames<F, A, I> {
    /// The tile of a cube whose lines follow `first_line`.
    pub fn load(
        &self,
        first_line: u32,
        batch: &Batch,
        #[comptime] pass: &Pass,
    ) -> Blocks<Complex<F>> {
        let end = comptime![End::signal(pass)];
        #[comptime]
        match &self.inner {
            ComptimeOption::None => tile::load::<Complex<F>, Signal<F, A>>(&self.all, batch, end),
            ComptimeOption::Some(inner) => {
                let frame = first_line % *batch.extents.index(0usize);
                let mut values = Array::<Pair<F>>::new(comptime![end.values()]);
                if first_line < batch.lines
                    && frame >= inner.first
                    && frame + pass.tile.columns as u32 <= inner.end
                {
                    let shifted = Batch {
                        first: ComptimeOption::new_None(),
                        place: ComptimeOption::new_Some(Place {
                            first_line: first_line - inner.first,
                            lap: 0u32,
                        }),
                        lines: batch.lines,
                        extents: batch.extents.clone(),
                    };
                    keep::<F>(
                        &mut values,
                        &tile::load::<Complex<F>, Signal<F, I>>(&inner.frames, &shifted, end),
                    );
                } else {
                    keep::<F>(
                        &mut values,
                        &tile::load::<Complex<F>, Signal<F, A>>(&self.all, batch, end),
                    );
                }
                kept::<F>(&values, end)
            }
        }
    }
}

/// Only a variable takes values out of a branch.
#[cube]
fn keep<F: Float>(values: &mut Array<Pair<F>>, blocks: &Blocks<Complex<F>>) {
    #[unroll]
    for turn in 0..blocks.len() {
        let block = blocks.index(turn);
        let len = block.len().comptime();
        #[unroll]
        for slot in 0..len {
            values[comptime![turn * len + slot]] = block.index(slot).to_pair();
        }
    }
}

#[cube]
fn kept<F: Float>(values: &Array<Pair<F>>, #[comptime] end: End<'_>) -> Blocks<Complex<F>> {
    let mut blocks = Sequence::new();
    #[unroll]
    for turn in 0..end.distribution.turns() {
        let mut block = Sequence::new();
        #[unroll]
        for slot in 0..end.block_len {
            block.push(Complex::<F>::from_pair(
                values[comptime![turn * end.block_len + slot]],
            ));
        }
        blocks.push(block);
    }
    blocks
}
