//! Sixteen 32-bit words or eight 64-bit ones at a time, in AVX-512.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::lanes::{Lanes, WideLanes};
use super::modulus::{FUSED_RANGE, Factor};
use crate::cpu::avx512::{Avx512, Ifma, Vector, intrinsics};

/// Copies each odd 32-bit lane over the even one below it, which is the one that is multiplied.
const ODD_LANES: _MM_PERM_ENUM = 0b11_11_01_01;

#[derive(Clone, Copy)]
pub(super) struct Narrow(pub Avx512);

#[derive(Clone, Copy)]
pub(super) struct Wide(pub Avx512);

/// [`Wide`], but Shoup's product takes three instructions. It needs a and 2p below [`FUSED_RANGE`],
/// and factors of the fused class.
#[derive(Clone, Copy)]
pub(super) struct Fused(pub Ifma);

/// [`Wide`], but Shoup's quotient is estimated from 52-bit products. It needs p < R/4.
#[derive(Clone, Copy)]
pub(super) struct Estimated(pub Ifma);

/// For each half of the result, the lanes of two vectors that it takes in a zip, or in an unzip.
macro_rules! picks {
    ($word:ty, $count:literal, |$position:ident| $pick:expr) => {
        const {
            let (mut picks, mut $position) = ([[0 as $word; $count]; 2], 0);
            while $position < 2 * $count {
                picks[$position / $count][$position % $count] = $pick as $word;
                $position += 1;
            }
            picks
        }
    };
}

/// The methods that differ between the two words only in the names of their intrinsics.
macro_rules! lane_by_lane {
    ([$word:ty; $count:literal], $add:ident, $sub:ident, $min:ident, $max:ident, $less:ident, $keep:ident, $mul:ident, $permute:ident) => {
        type Word = $word;
        type Vector = [$word; $count];

        #[inline(always)]
        fn vectorize(self, work: impl FnOnce()) {
            self.0.vectorize(work);
        }

        #[inline(always)]
        fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            intrinsics!(self.proof(), |a, b| $add(a, b))
        }

        #[inline(always)]
        fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            intrinsics!(self.proof(), |a, b| $sub(a, b))
        }

        #[inline(always)]
        fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            intrinsics!(self.proof(), |a, b| $min(a, b))
        }

        #[inline(always)]
        fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            intrinsics!(self.proof(), |a, b| $max(a, b))
        }

        #[inline(always)]
        fn if_less(self, a: Self::Vector, b: Self::Vector, value: Self::Vector) -> Self::Vector {
            intrinsics!(self.proof(), |a, b, value| $keep($less(a, b), value))
        }

        #[inline(always)]
        fn low_product(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            intrinsics!(self.proof(), |a, b| $mul(a, b))
        }

        #[inline(always)]
        fn zip(self, [a, b]: [Self::Vector; 2]) -> [Self::Vector; 2] {
            let [low, high] = picks!($word, $count, |at| at / 2 + at % 2 * $count);
            [
                intrinsics!(self.proof(), |a, low, b| $permute(a, low, b)),
                intrinsics!(self.proof(), |a, high, b| $permute(a, high, b)),
            ]
        }

        #[inline(always)]
        fn unzip(self, [a, b]: [Self::Vector; 2]) -> [Self::Vector; 2] {
            let [even, odd] = picks!($word, $count, |at| at % $count * 2 + at / $count);
            [
                intrinsics!(self.proof(), |a, even, b| $permute(a, even, b)),
                intrinsics!(self.proof(), |a, odd, b| $permute(a, odd, b)),
            ]
        }
    };
}

/// All the methods of 64-bit lanes but Shoup's product.
macro_rules! wide_lanes {
    () => {
        lane_by_lane!(
            [u64; 8],
            _mm512_add_epi64,
            _mm512_sub_epi64,
            _mm512_min_epu64,
            _mm512_max_epu64,
            _mm512_cmplt_epu64_mask,
            _mm512_maskz_mov_epi64,
            _mm512_mullo_epi64,
            _mm512_permutex2var_epi64
        );

        #[inline(always)]
        fn repeat(self, values: &[u64]) -> [u64; 8] {
            match *values {
                [a] => intrinsics!(self.proof(), _mm512_set1_epi64(a as i64)),
                [a, b] => intrinsics!(self.proof(), _mm512_broadcast_i32x4(cast([a, b]))),
                [a, b, c, d] => {
                    intrinsics!(self.proof(), _mm512_broadcast_i64x4(cast([a, b, c, d])))
                }
                _ => values.try_into().expect("the length divides 8"),
            }
        }

        #[inline(always)]
        fn high_product(self, a: [u64; 8], b: [u64; 8]) -> [u64; 8] {
            Wide(self.proof()).wide_product(a, b)[1]
        }
    };
}

impl Narrow {
    #[inline(always)]
    fn proof(self) -> Avx512 {
        self.0
    }
}

impl Wide {
    #[inline(always)]
    fn proof(self) -> Avx512 {
        self.0
    }
}

impl Fused {
    #[inline(always)]
    fn proof(self) -> Avx512 {
        self.0.base()
    }
}

impl Estimated {
    #[inline(always)]
    fn proof(self) -> Avx512 {
        self.0.base()
    }
}

impl Lanes for Narrow {
    lane_by_lane!(
        [u32; 16],
        _mm512_add_epi32,
        _mm512_sub_epi32,
        _mm512_min_epu32,
        _mm512_max_epu32,
        _mm512_cmplt_epu32_mask,
        _mm512_maskz_mov_epi32,
        _mm512_mullo_epi32,
        _mm512_permutex2var_epi32
    );

    #[inline(always)]
    fn repeat(self, values: &[u32]) -> [u32; 16] {
        match *values {
            [a] => intrinsics!(self.0, _mm512_set1_epi32(a as i32)),
            [a, b] => cast(Wide(self.0).repeat(&[cast([a, b])])),
            [a, b, c, d] => intrinsics!(self.0, _mm512_broadcast_i32x4(cast([a, b, c, d]))),
            [a, b, c, d, e, f, g, h] => intrinsics!(
                self.0,
                _mm512_broadcast_i64x4(cast([a, b, c, d, e, f, g, h]))
            ),
            _ => values.try_into().expect("the length divides 16"),
        }
    }

    #[inline(always)]
    fn high_product(self, a: [u32; 16], b: [u32; 16]) -> [u32; 16] {
        intrinsics!(self.0, |a, b| {
            let even = _mm512_mul_epu32(a, b);
            let odd = _mm512_mul_epu32(
                _mm512_shuffle_epi32::<ODD_LANES>(a),
                _mm512_shuffle_epi32::<ODD_LANES>(b),
            );
            _mm512_mask_shuffle_epi32::<ODD_LANES>(odd, 0x5555, even)
        })
    }
}

impl Lanes for Wide {
    wide_lanes!();
}

impl Lanes for Fused {
    wide_lanes!();

    /// These butterflies are so quick that the start of each pass shows.
    const TILE_BYTES: usize = 16 << 10;

    /// As for R = 2^52.
    #[inline(always)]
    fn shoup(self, a: [u64; 8], w: Factor<[u64; 8]>, prime: [u64; 8]) -> [u64; 8] {
        let (a, value, quotient) = (a.register(), w.value.register(), w.quotient.register());
        // SAFETY: `self` shows that the processor has AVX-512 F and IFMA. These touch no memory.
        Vector::of(unsafe {
            let zero = _mm512_setzero_si512();
            let estimate = _mm512_madd52hi_epu64(zero, a, quotient);
            let product = _mm512_madd52lo_epu64(zero, a, value);
            let minus_prime = _mm512_sub_epi64(zero, prime.register());
            let remainder = _mm512_madd52lo_epu64(product, estimate, minus_prime);
            _mm512_and_si512(remainder, _mm512_set1_epi64(FUSED_RANGE as i64 - 1))
        })
    }
}

impl Lanes for Estimated {
    wide_lanes!();

    /// With a = a1·2^52 + a0 and a quotient of q1·2^12 + q0, the high word of their product is
    /// a1·q1 + a0·q1 / 2^52 + a1·q0 / 2^12 + a0·q0 / R. Rounding two terms down and dropping the last
    /// each lose less than 1, as Shoup's own estimate does. So the remainder is below 4p.
    #[inline(always)]
    fn shoup(self, a: [u64; 8], w: Factor<[u64; 8]>, prime: [u64; 8]) -> [u64; 8] {
        let (whole, quotient) = (a.register(), w.quotient.register());
        // SAFETY: `self` shows that the processor has AVX-512 F, DQ and IFMA. These touch no memory.
        let estimate = Vector::of(unsafe {
            let a1 = _mm512_srli_epi64::<52>(whole);
            let q1 = _mm512_srli_epi64::<12>(quotient);
            // These products read only the low 52 bits, which are a0 and q0·2^40.
            let small = _mm512_madd52hi_epu64(_mm512_mullo_epi64(a1, q1), whole, q1);
            _mm512_madd52hi_epu64(small, a1, _mm512_slli_epi64::<40>(quotient))
        });
        let multiple = self.low_product(estimate, prime);
        let remainder = self.sub(self.low_product(a, w.value), multiple);
        self.min(remainder, self.sub(remainder, self.add(prime, prime)))
    }
}

impl WideLanes for Wide {
    /// From four products of halves. Each takes a carry of 32 bits or two, so none overflows.
    #[inline(always)]
    fn wide_product(self, a: [u64; 8], b: [u64; 8]) -> [[u64; 8]; 2] {
        let a_high: [u64; 8] = intrinsics!(self.0, |a| _mm512_shuffle_epi32::<ODD_LANES>(a));
        let b_high: [u64; 8] = intrinsics!(self.0, |b| _mm512_shuffle_epi32::<ODD_LANES>(b));
        let bottom: [u64; 8] = intrinsics!(self.0, |a, b| _mm512_mul_epu32(a, b));
        let first = intrinsics!(self.0, |a_high, b| _mm512_mul_epu32(a_high, b));
        let second = intrinsics!(self.0, |a, b_high| _mm512_mul_epu32(a, b_high));
        let top = intrinsics!(self.0, |a_high, b_high| _mm512_mul_epu32(a_high, b_high));

        let first = self.add(first, self.shift_right_32(bottom));
        let first_low = intrinsics!(self.0, |first| _mm512_maskz_mov_epi32(0x5555, first));
        let second = self.add(second, first_low);
        let carries = self.add(self.shift_right_32(first), self.shift_right_32(second));
        [
            intrinsics!(self.0, |bottom, second| _mm512_mask_shuffle_epi32::<
                0b10_10_00_00,
            >(
                bottom, 0xaaaa, second
            )),
            self.add(top, carries),
        ]
    }

    #[inline(always)]
    fn shift_left_32(self, a: [u64; 8]) -> [u64; 8] {
        intrinsics!(self.0, |a| _mm512_slli_epi64::<32>(a))
    }

    #[inline(always)]
    fn shift_right_32(self, a: [u64; 8]) -> [u64; 8] {
        intrinsics!(self.0, |a| _mm512_srli_epi64::<32>(a))
    }
}
