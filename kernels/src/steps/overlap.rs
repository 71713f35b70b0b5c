//! Overlap-add: each sample gathers from the frames that cover it, in their order.

use cubecl::prelude::*;

use super::envelope::Division;
use super::flat::{CUBE_UNITS, list, pair};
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

/// Writes the sum of `frames`, whose batch axes are the frame and the row, times `window`. With a
/// `division` that is an inverse STFT.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn overlap_kernel<F: Float, I: Read, W: Read, O: Write>(
    frames: &I,
    window: &W,
    output: &mut O,
    overlap: &Overlap,
    division: &ComptimeOption<Division>,
    #[define(F)] _compute: ElemType,
) {
    #[comptime]
    let scale = match division {
        ComptimeOption::Some(division) => {
            division.inverse_scale::<F, W>(window, &pair(0u32, 0u32), overlap.frame_len)
        }
        ComptimeOption::None => F::new(1.0f32),
    };
    let number = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if number < overlap.rows * overlap.samples as usize {
        // A chunk has fewer than 2^32 samples, and 32-bit division is several times faster.
        let row = number as u32 / overlap.samples;
        let sample = overlap.first_sample + number as u32 % overlap.samples;
        let (sum, envelope) =
            gather::<F, I, W>(frames, window, scale, overlap, row, sample + overlap.pad);
        let mut total = sum;
        if comptime![overlap.reflect] {
            if sample > 0 && sample <= overlap.pad {
                total +=
                    gather::<F, I, W>(frames, window, scale, overlap, row, overlap.pad - sample).0;
            }
            if sample < overlap.last && overlap.last - sample <= overlap.pad {
                let image = 2 * overlap.last - sample + overlap.pad;
                total += gather::<F, I, W>(frames, window, scale, overlap, row, image).0;
            }
        }
        #[comptime]
        if let ComptimeOption::Some(division) = division {
            let factor = division.factor::<F>(envelope);
            total = select(factor == F::new(0.0f32), factor, total * factor);
        }
        output.write::<F>(&list(row), &list(sample), Complex::<F>::new(total, total));
    }
}

/// What the frames hold at `place`, counted from the start of frame 0, times `scale`². The second
/// result is the envelope there, of the window times `scale`.
#[cube]
fn gather<F: Float, I: Read, W: Read>(
    frames: &I,
    window: &W,
    scale: F,
    overlap: &Overlap,
    row: u32,
    place: u32,
) -> (F, F) {
    let earliest = max(place + 1, overlap.frame_len) - overlap.frame_len;
    let first = max(earliest.div_ceil(overlap.hop), overlap.first_frame);
    let end = min(place / overlap.hop + 1, overlap.end_frame);
    let mut total = F::new(0.0f32);
    let mut envelope = F::new(0.0f32);
    for frame in first..end {
        let line = pair(frame - overlap.first_frame, row);
        let position = list(place - frame * overlap.hop);
        let weight = window.read::<F>(&line, &position).re * scale;
        total += frames.read::<F>(&line, &position).re * (weight * scale);
        envelope += weight * weight;
    }
    (total, envelope)
}
