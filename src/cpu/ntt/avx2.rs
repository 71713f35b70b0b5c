//! Eight 32-bit words or four 64-bit ones at a time, in AVX2.

use std::arch::x86_64::__m256i;

use pulp::cast;
use pulp::x86::V3;

use super::lanes::{Lanes, WideLanes};

#[derive(Clone, Copy)]
pub(super) struct Narrow(pub V3);

#[derive(Clone, Copy)]
pub(super) struct Wide(pub V3);

/// Copies each odd 32-bit lane over the even one below it, which is the one that is multiplied.
#[inline(always)]
fn odd_lanes(simd: V3, a: __m256i) -> __m256i {
    simd.avx2._mm256_shuffle_epi32::<0b11_11_01_01>(a)
}

/// The low halves of both vectors, and their high halves.
#[inline(always)]
fn halves(simd: V3, a: __m256i, b: __m256i) -> [__m256i; 2] {
    [
        simd.avx2._mm256_permute2x128_si256::<0x20>(a, b),
        simd.avx2._mm256_permute2x128_si256::<0x31>(a, b),
    ]
}

impl Lanes for Narrow {
    type Word = u32;
    type Vector = [u32; 8];

    #[inline(always)]
    fn vectorize(self, work: impl FnOnce()) {
        self.0.vectorize(work);
    }

    #[inline(always)]
    fn repeat(self, values: &[u32]) -> [u32; 8] {
        match *values {
            [a] => cast(self.0.splat_u32x8(a)),
            [a, b] => cast(self.0.splat_u64x4(cast([a, b]))),
            [a, b, c, d] => cast(self.0.avx2._mm256_broadcastsi128_si256(cast([a, b, c, d]))),
            _ => values.try_into().expect("the length divides 8"),
        }
    }

    #[inline(always)]
    fn add(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        cast(self.0.avx2._mm256_add_epi32(cast(a), cast(b)))
    }

    #[inline(always)]
    fn sub(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        cast(self.0.avx2._mm256_sub_epi32(cast(a), cast(b)))
    }

    #[inline(always)]
    fn min(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        cast(self.0.avx2._mm256_min_epu32(cast(a), cast(b)))
    }

    #[inline(always)]
    fn max(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        cast(self.0.avx2._mm256_max_epu32(cast(a), cast(b)))
    }

    #[inline(always)]
    fn if_less(self, a: [u32; 8], b: [u32; 8], value: [u32; 8]) -> [u32; 8] {
        let avx2 = self.0.avx2;
        let is_not_less = avx2._mm256_cmpeq_epi32(cast(self.min(a, b)), cast(b));
        cast(avx2._mm256_andnot_si256(is_not_less, cast(value)))
    }

    #[inline(always)]
    fn low_product(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        cast(self.0.avx2._mm256_mullo_epi32(cast(a), cast(b)))
    }

    #[inline(always)]
    fn high_product(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        let (avx2, a, b) = (self.0.avx2, cast(a), cast(b));
        let even = avx2._mm256_mul_epu32(a, b);
        let odd = avx2._mm256_mul_epu32(odd_lanes(self.0, a), odd_lanes(self.0, b));
        cast(avx2._mm256_blend_epi32::<0b1010_1010>(odd_lanes(self.0, even), odd))
    }

    #[inline(always)]
    fn zip(self, [a, b]: [[u32; 8]; 2]) -> [[u32; 8]; 2] {
        let low = self.0.avx2._mm256_unpacklo_epi32(cast(a), cast(b));
        let high = self.0.avx2._mm256_unpackhi_epi32(cast(a), cast(b));
        cast(halves(self.0, low, high))
    }

    #[inline(always)]
    fn unzip(self, [a, b]: [[u32; 8]; 2]) -> [[u32; 8]; 2] {
        let (avx, [low, high]) = (self.0.avx, halves(self.0, cast(a), cast(b)));
        [
            cast(avx._mm256_shuffle_ps::<0b10_00_10_00>(cast(low), cast(high))),
            cast(avx._mm256_shuffle_ps::<0b11_01_11_01>(cast(low), cast(high))),
        ]
    }
}

impl Lanes for Wide {
    type Word = u64;
    type Vector = [u64; 4];

    #[inline(always)]
    fn vectorize(self, work: impl FnOnce()) {
        self.0.vectorize(work);
    }

    #[inline(always)]
    fn repeat(self, values: &[u64]) -> [u64; 4] {
        match *values {
            [a] => cast(self.0.splat_u64x4(a)),
            [a, b] => cast(self.0.avx2._mm256_broadcastsi128_si256(cast([a, b]))),
            _ => values.try_into().expect("the length divides 4"),
        }
    }

    #[inline(always)]
    fn add(self, a: [u64; 4], b: [u64; 4]) -> [u64; 4] {
        cast(self.0.avx2._mm256_add_epi64(cast(a), cast(b)))
    }

    #[inline(always)]
    fn sub(self, a: [u64; 4], b: [u64; 4]) -> [u64; 4] {
        cast(self.0.avx2._mm256_sub_epi64(cast(a), cast(b)))
    }

    #[inline(always)]
    fn min(self, a: [u64; 4], b: [u64; 4]) -> [u64; 4] {
        self.add(b, self.if_less(a, b, self.sub(a, b)))
    }

    #[inline(always)]
    fn max(self, a: [u64; 4], b: [u64; 4]) -> [u64; 4] {
        let is_less = self.0.cmp_lt_u64x4(cast(a), cast(b));
        cast(self.0.select_u64x4(is_less, cast(b), cast(a)))
    }

    #[inline(always)]
    fn if_less(self, a: [u64; 4], b: [u64; 4], value: [u64; 4]) -> [u64; 4] {
        let is_less = self.0.cmp_lt_u64x4(cast(a), cast(b));
        cast(self.0.avx2._mm256_and_si256(cast(is_less), cast(value)))
    }

    #[inline(always)]
    fn low_product(self, a: [u64; 4], b: [u64; 4]) -> [u64; 4] {
        let (avx2, a, b) = (self.0.avx2, cast(a), cast(b));
        let first = cast(avx2._mm256_mul_epu32(odd_lanes(self.0, a), b));
        let second = cast(avx2._mm256_mul_epu32(a, odd_lanes(self.0, b)));
        let middle = self.shift_left_32(self.add(first, second));
        self.add(cast(avx2._mm256_mul_epu32(a, b)), middle)
    }

    #[inline(always)]
    fn high_product(self, a: [u64; 4], b: [u64; 4]) -> [u64; 4] {
        self.wide_product(a, b)[1]
    }

    #[inline(always)]
    fn zip(self, [a, b]: [[u64; 4]; 2]) -> [[u64; 4]; 2] {
        let low = self.0.avx2._mm256_unpacklo_epi64(cast(a), cast(b));
        let high = self.0.avx2._mm256_unpackhi_epi64(cast(a), cast(b));
        cast(halves(self.0, low, high))
    }

    #[inline(always)]
    fn unzip(self, [a, b]: [[u64; 4]; 2]) -> [[u64; 4]; 2] {
        let [low, high] = halves(self.0, cast(a), cast(b));
        [
            cast(self.0.avx2._mm256_unpacklo_epi64(low, high)),
            cast(self.0.avx2._mm256_unpackhi_epi64(low, high)),
        ]
    }
}

impl WideLanes for Wide {
    /// From four products of halves. Each takes a carry of 32 bits or two, so none overflows.
    #[inline(always)]
    fn wide_product(self, a: [u64; 4], b: [u64; 4]) -> [[u64; 4]; 2] {
        let (avx2, a, b) = (self.0.avx2, cast(a), cast(b));
        let (a_high, b_high) = (odd_lanes(self.0, a), odd_lanes(self.0, b));
        let bottom = cast(avx2._mm256_mul_epu32(a, b));
        let first = cast(avx2._mm256_mul_epu32(a_high, b));
        let second = cast(avx2._mm256_mul_epu32(a, b_high));
        let top = cast(avx2._mm256_mul_epu32(a_high, b_high));

        let first = self.add(first, self.shift_right_32(bottom));
        let first_low = avx2._mm256_and_si256(cast(first), cast(self.repeat(&[0xffff_ffff])));
        let second = self.add(second, cast(first_low));
        let middle = cast(self.shift_left_32(second));
        let carries = self.add(self.shift_right_32(first), self.shift_right_32(second));
        [
            cast(avx2._mm256_blend_epi32::<0b1010_1010>(cast(bottom), middle)),
            self.add(top, carries),
        ]
    }

    #[inline(always)]
    fn shift_left_32(self, a: [u64; 4]) -> [u64; 4] {
        cast(self.0.avx2._mm256_slli_epi64::<32>(cast(a)))
    }

    #[inline(always)]
    fn shift_right_32(self, a: [u64; 4]) -> [u64; 4] {
        cast(self.0.avx2._mm256_srli_epi64::<32>(cast(a)))
    }
}
