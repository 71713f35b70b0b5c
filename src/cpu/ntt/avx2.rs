//! Eight residues at a time in AVX2. The arithmetic is that of [`Modulus`], lane by lane.

use std::arch::x86_64::__m256i;

use pulp::cast;
use pulp::x86::V3;

use super::butterflies::Lanes;
use super::modulus::{Factor, Modulus};

type Vector = [u32; 8];

#[derive(Clone, Copy)]
pub(super) struct Avx2 {
    pub simd: V3,
    prime: u32,
}

impl Avx2 {
    #[inline]
    pub fn try_new(Modulus { prime, .. }: Modulus) -> Option<Self> {
        V3::try_new().map(|simd| Self { simd, prime })
    }

    #[inline(always)]
    fn prime(self) -> __m256i {
        cast(self.simd.splat_u32x8(self.prime))
    }

    /// From \[0, 2p) to \[0, p).
    #[inline(always)]
    fn reduce(self, value: __m256i) -> Vector {
        let avx2 = self.simd.avx2;
        cast(avx2._mm256_min_epu32(value, avx2._mm256_sub_epi32(value, self.prime())))
    }

    /// The high halves of the products. The instruction multiplies only the even lanes.
    #[inline(always)]
    fn high_product(self, a: __m256i, b: __m256i) -> __m256i {
        const ODD_LANES: i32 = 0b11_11_01_01;
        let avx2 = self.simd.avx2;
        let even = avx2._mm256_mul_epu32(a, b);
        let odd = avx2._mm256_mul_epu32(
            avx2._mm256_shuffle_epi32::<ODD_LANES>(a),
            avx2._mm256_shuffle_epi32::<ODD_LANES>(b),
        );
        avx2._mm256_blend_epi32::<0b1010_1010>(avx2._mm256_shuffle_epi32::<ODD_LANES>(even), odd)
    }
}

impl Lanes for Avx2 {
    type Vector = Vector;

    #[inline(always)]
    fn repeat(self, values: &[u32]) -> Vector {
        match *values {
            [a] => cast(self.simd.splat_u32x8(a)),
            [a, b] => cast(self.simd.splat_u64x4(cast([a, b]))),
            [a, b, c, d] => cast(
                self.simd
                    .avx2
                    ._mm256_broadcastsi128_si256(cast([a, b, c, d])),
            ),
            _ => values.try_into().expect("the length divides 8"),
        }
    }

    #[inline(always)]
    fn add(self, a: Vector, b: Vector) -> Vector {
        self.reduce(self.simd.avx2._mm256_add_epi32(cast(a), cast(b)))
    }

    #[inline(always)]
    fn sub(self, a: Vector, b: Vector) -> Vector {
        let avx2 = self.simd.avx2;
        let difference = avx2._mm256_sub_epi32(cast(a), cast(b));
        cast(avx2._mm256_min_epu32(difference, avx2._mm256_add_epi32(difference, self.prime())))
    }

    #[inline(always)]
    fn mul(self, a: Vector, factor: Factor<Vector>) -> Vector {
        let avx2 = self.simd.avx2;
        let quotient = self.high_product(cast(a), cast(factor.quotient));
        let product = avx2._mm256_mullo_epi32(cast(a), cast(factor.value));
        self.reduce(avx2._mm256_sub_epi32(product, avx2._mm256_mullo_epi32(quotient, self.prime())))
    }

    #[inline(always)]
    fn zip(self, [a, b]: [Vector; 2]) -> [Vector; 2] {
        let avx2 = self.simd.avx2;
        let low = avx2._mm256_unpacklo_epi32(cast(a), cast(b));
        let high = avx2._mm256_unpackhi_epi32(cast(a), cast(b));
        [
            cast(avx2._mm256_permute2x128_si256::<0x20>(low, high)),
            cast(avx2._mm256_permute2x128_si256::<0x31>(low, high)),
        ]
    }

    #[inline(always)]
    fn unzip(self, [a, b]: [Vector; 2]) -> [Vector; 2] {
        let avx = self.simd.avx;
        let low = avx._mm256_permute2f128_ps::<0x20>(cast(a), cast(b));
        let high = avx._mm256_permute2f128_ps::<0x31>(cast(a), cast(b));
        [
            cast(avx._mm256_shuffle_ps::<0b10_00_10_00>(low, high)),
            cast(avx._mm256_shuffle_ps::<0b11_01_11_01>(low, high)),
        ]
    }
}
