//! Hadamard butterflies in AVX2.
//!
//! A stage inside a vector is one shuffle and one multiply-add: each lane becomes its partner plus
//! or minus itself. The product by ±1 is exact, so this rounds as a plain sum does.

use pulp::cast;
use pulp::x86::V3;

use super::butterflies::Lanes;

impl Lanes<f32> for V3 {
    type Vector = [f32; 8];
    const MAX_RADIX: usize = 8;

    #[inline(always)]
    fn butterfly(self, a: [f32; 8], b: [f32; 8]) -> ([f32; 8], [f32; 8]) {
        let (a, b) = (cast(a), cast(b));
        (cast(self.add_f32x8(a, b)), cast(self.sub_f32x8(a, b)))
    }

    #[inline(always)]
    fn transform_lanes(self, vector: [f32; 8], len: usize, scale: f32) -> [f32; 8] {
        const SIGNS: [[f32; 8]; 3] = [
            [1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0],
            [1.0, 1.0, -1.0, -1.0, 1.0, 1.0, -1.0, -1.0],
            [1.0, 1.0, 1.0, 1.0, -1.0, -1.0, -1.0, -1.0],
        ];
        let Self { avx, fma, .. } = self;
        let x = avx._mm256_mul_ps(cast(vector), avx._mm256_set1_ps(scale));
        let x = fma._mm256_fmadd_ps(x, cast(SIGNS[0]), avx._mm256_permute_ps::<0b10_11_00_01>(x));
        let x = if len > 2 {
            fma._mm256_fmadd_ps(x, cast(SIGNS[1]), avx._mm256_permute_ps::<0b01_00_11_10>(x))
        } else {
            x
        };
        let x = if len > 4 {
            fma._mm256_fmadd_ps(x, cast(SIGNS[2]), avx._mm256_permute2f128_ps::<1>(x, x))
        } else {
            x
        };
        cast(x)
    }
}

impl Lanes<f64> for V3 {
    type Vector = [f64; 4];
    const MAX_RADIX: usize = 8;

    #[inline(always)]
    fn butterfly(self, a: [f64; 4], b: [f64; 4]) -> ([f64; 4], [f64; 4]) {
        let (a, b) = (cast(a), cast(b));
        (cast(self.add_f64x4(a, b)), cast(self.sub_f64x4(a, b)))
    }

    #[inline(always)]
    fn transform_lanes(self, vector: [f64; 4], len: usize, scale: f64) -> [f64; 4] {
        const SIGNS: [[f64; 4]; 2] = [[1.0, -1.0, 1.0, -1.0], [1.0, 1.0, -1.0, -1.0]];
        let Self { avx, fma, .. } = self;
        let x = avx._mm256_mul_pd(cast(vector), avx._mm256_set1_pd(scale));
        let x = fma._mm256_fmadd_pd(x, cast(SIGNS[0]), avx._mm256_permute_pd::<0b0101>(x));
        let x = if len > 2 {
            fma._mm256_fmadd_pd(x, cast(SIGNS[1]), avx._mm256_permute2f128_pd::<1>(x, x))
        } else {
            x
        };
        cast(x)
    }
}
