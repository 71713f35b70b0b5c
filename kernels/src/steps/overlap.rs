//! Overlap-add: each sample gathers from the frames that cover it, in their order.

use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, list};
use crate::{
    algebra::Complex,
    io::{Read, ReadExpand, Write, WriteExpand},
};

/// Some samples of some rows, and the frames that cover them. Frame f starts at sample f·`hop` - `pad`.
#[derive(CubeType, CubeLaunch)]
pub struct Overlap {
    pub rows: usize,
    pub first_sample: u32,
    pub samples: u32,
    pub first_frame: u32,
    /// The frame after the last.
    pub end_frame: u32,
    pub frame_len: u32,
    pub hop: u32,
    pub pad: u32,
    /// The signal's last sample.
    pub last: u32,
    /// Whether what lies off the signal's ends is added to its mirror image.
    #[cube(comptime)]
    pub reflect: bool,
}

/// Writes the sum of `frames`, whose batch axes are the frame and the row, times `window`.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn overlap_kernel<F: Float, I: Read, W: Read, O: Write>(
    frames: &I,
    window: &W,
    output: &mut O,
    overlap: &Overlap,
    #[define(F)] _compute: ElemType,
) {
    let number = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if number < overlap.rows * overlap.samples as usize {
        // A chunk has fewer than 2^32 samples, and 32-bit division is several times faster.
        let row = number as u32 / overlap.samples;
        let sample = overlap.first_sample + number as u32 % overlap.samples;
        let mut total = gather::<F, I, W>(frames, window, overlap, row, sample + overlap.pad);
        if comptime![overlap.reflect] {
            if sample > 0 && sample <= overlap.pad {
                total += gather::<F, I, W>(frames, window, overlap, row, overlap.pad - sample);
            }
            if sample < overlap.last && overlap.last - sample <= overlap.pad {
                let image = 2 * overlap.last - sample + overlap.pad;
                total += gather::<F, I, W>(frames, window, overlap, row, image);
            }
        }
        output.write::<F>(&list(row), &list(sample), Complex::<F>::new(total, total));
    }
}

/// What the frames hold at `place`, counted from the start of frame 0.
#[cube]
fn gather<F: Float, I: Read, W: Read>(
    frames: &I,
    window: &W,
    overlap: &Overlap,
    row: u32,
    place: u32,
) -> F {
    let earliest = max(place + 1, overlap.frame_len) - overlap.frame_len;
    let first = max(earliest.div_ceil(overlap.hop), overlap.first_frame);
    let end = min(place / overlap.hop + 1, overlap.end_frame);
    let mut total = F::new(0.0f32);
    for frame in first..end {
        let mut line = Sequence::<u32>::new();
        line.push(frame - overlap.first_frame);
        line.push(row);
        let position = list(place - frame * overlap.hop);
        total += frames.read::<F>(&line, &position).re * window.read::<F>(&line, &position).re;
    }
    total
}
