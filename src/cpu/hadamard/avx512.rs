//! Hadamard butterflies in AVX-512, made as [those in AVX2](super::avx2) are.

use std::arch::x86_64::*;

use super::butterflies::Lanes;
use crate::cpu::avx512::{Avx512, intrinsics};

/// -1 in the lanes whose index has `bit`, and 1 in the others.
const fn signs<F: Copy, const COUNT: usize>([plus, minus]: [F; 2], bit: usize) -> [F; COUNT] {
    let (mut signs, mut lane) = ([plus; COUNT], 0);
    while lane < COUNT {
        if lane & bit != 0 {
            signs[lane] = minus;
        }
        lane += 1;
    }
    signs
}

impl Lanes<f32> for Avx512 {
    type Vector = [f32; 16];
    const MAX_RADIX: usize = 16;

    #[inline(always)]
    fn butterfly(self, a: [f32; 16], b: [f32; 16]) -> ([f32; 16], [f32; 16]) {
        (
            intrinsics!(self, |a, b| _mm512_add_ps(a, b)),
            intrinsics!(self, |a, b| _mm512_sub_ps(a, b)),
        )
    }

    #[inline(always)]
    fn transform_lanes(self, x: [f32; 16], len: usize, scale: f32) -> [f32; 16] {
        const UNITS: [f32; 2] = [1.0, -1.0];
        let [ones, twos, fours, eights]: [[f32; 16]; 4] = const {
            [
                signs(UNITS, 1),
                signs(UNITS, 2),
                signs(UNITS, 4),
                signs(UNITS, 8),
            ]
        };
        intrinsics!(self, |x, ones, twos, fours, eights| {
            let x = _mm512_mul_ps(x, _mm512_set1_ps(scale));
            let x = _mm512_fmadd_ps(x, ones, _mm512_permute_ps::<0b10_11_00_01>(x));
            let x = if len > 2 {
                _mm512_fmadd_ps(x, twos, _mm512_permute_ps::<0b01_00_11_10>(x))
            } else {
                x
            };
            let x = if len > 4 {
                _mm512_fmadd_ps(x, fours, _mm512_shuffle_f32x4::<0b10_11_00_01>(x, x))
            } else {
                x
            };
            if len > 8 {
                _mm512_fmadd_ps(x, eights, _mm512_shuffle_f32x4::<0b01_00_11_10>(x, x))
            } else {
                x
            }
        })
    }
}

impl Lanes<f64> for Avx512 {
    type Vector = [f64; 8];
    const MAX_RADIX: usize = 16;

    #[inline(always)]
    fn butterfly(self, a: [f64; 8], b: [f64; 8]) -> ([f64; 8], [f64; 8]) {
        (
            intrinsics!(self, |a, b| _mm512_add_pd(a, b)),
            intrinsics!(self, |a, b| _mm512_sub_pd(a, b)),
        )
    }

    #[inline(always)]
    fn transform_lanes(self, x: [f64; 8], len: usize, scale: f64) -> [f64; 8] {
        const UNITS: [f64; 2] = [1.0, -1.0];
        let [ones, twos, fours]: [[f64; 8]; 3] =
            const { [signs(UNITS, 1), signs(UNITS, 2), signs(UNITS, 4)] };
        intrinsics!(self, |x, ones, twos, fours| {
            let x = _mm512_mul_pd(x, _mm512_set1_pd(scale));
            let x = _mm512_fmadd_pd(x, ones, _mm512_permute_pd::<0b0101_0101>(x));
            let x = if len > 2 {
                _mm512_fmadd_pd(x, twos, _mm512_shuffle_f64x2::<0b10_11_00_01>(x, x))
            } else {
                x
            };
            if len > 4 {
                _mm512_fmadd_pd(x, fours, _mm512_shuffle_f64x2::<0b01_00_11_10>(x, x))
            } else {
                x
            }
        })
    }
}
