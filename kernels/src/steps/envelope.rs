//! What an inverse STFT needs of its window; see [`Envelope`](butterfly_plan::op::Envelope).

use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, Elements, list, totals};
use crate::algebra::Complex;
use crate::io::{Read, ReadExpand, Write, WriteExpand};

/// Where the windows lie. A place counts samples from the first tap of frame 0.
#[derive(CubeType, CubeLaunch)]
pub struct Windows {
    pub hop: u32,
    pub last_frame: u32,
    /// The place of sample 0. It wraps if that lies before the first tap.
    pub first_place: u32,
    /// The place after the last tap of the last frame.
    pub end_place: u32,
}

/// What it takes to divide by a window's envelope.
#[derive(CubeType, CubeLaunch)]
pub struct Division {
    pub taps: u32,
    pub least_normal: InputScalar,
    pub least_envelope: InputScalar,
}

#[cube]
impl Division {
    /// One over the mean magnitude of the taps, which lie among the first `len` positions of `row`.
    /// Every unit of the cube must call it.
    pub fn inverse_scale<F: Float, W: Read>(&self, window: &W, row: &Sequence<u32>, len: u32) -> F {
        let mut share = Array::<F>::new(1usize);
        share[0] = F::new(0.0f32);
        for tap in range_stepped(UNIT_POS, len, CUBE_UNITS as u32) {
            share[0] += F::abs(window.read::<F>(row, &list(tap)).re) / F::cast_from(self.taps);
        }
        let (mean, least) = (totals::<F>(&share, 1usize), self.least_normal.get::<F>());
        F::recip(clamp_nan(mean[0], least, F::recip(least)))
    }

    /// The factor of a sample, from the envelope of the scaled window.
    pub fn factor<F: Float>(&self, envelope: F) -> F {
        select(
            envelope < self.least_envelope.get::<F>(),
            F::new(0.0f32),
            F::recip(envelope),
        )
    }
}

/// Every cube finds the window's mean magnitude, and makes some of the factors. The first also makes the weights.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn envelope_kernel<F: Float, I: Read, W: Write, O: Write>(
    window: &I,
    weights: &mut W,
    factors: &mut O,
    windows: &Windows,
    samples: &Elements,
    division: &Division,
    #[define(F)] _compute: ElemType,
) {
    let (row, zero) = (list(0u32), F::new(0.0f32));
    let inverse_scale = division.inverse_scale::<F, I>(window, &row, division.taps);
    if CUBE_POS == 0 {
        for tap in range_stepped(UNIT_POS, division.taps, CUBE_UNITS as u32) {
            let weight = window.read::<F>(&row, &list(tap)).re * inverse_scale * inverse_scale;
            weights.write::<F>(&row, &list(tap), Complex::<F>::new(weight, weight));
        }
    }
    #[unroll]
    for turn in 0..Elements::turns() {
        if samples.has(turn) {
            let sample = samples.coordinates(turn);
            let (place, mut envelope) = (sample[0usize] + windows.first_place, zero);
            if place < windows.end_place {
                let frame = min(place / windows.hop, windows.last_frame);
                for tap in range_stepped(
                    place - frame * windows.hop,
                    min(division.taps, place + 1),
                    windows.hop,
                ) {
                    let weight = window.read::<F>(&row, &list(tap)).re * inverse_scale;
                    envelope += weight * weight;
                }
            }
            let factor = division.factor::<F>(envelope);
            factors.write::<F>(&row, &sample, Complex::<F>::new(factor, factor));
        }
    }
}
