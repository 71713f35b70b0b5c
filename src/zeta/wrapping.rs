//! XOR convolution modulo 2^32 or 2^64, where n = 2^k has no inverse.
//!
//! Wrapping transforms give n times the convolution, which has lost its top k bits.

use burn::tensor::{DType, Int, Tensor};
use butterfly_plan::field;
use butterfly_plan::op::{Rule, Zeta};

use super::algebra::{Algebra, Integers, SETS, with_spare_axis};

const WRAPPING: Integers = Integers::WRAPPING;
/// A prime that I64 holds.
const MERSENNE: u64 = (1 << 61) - 1;
/// Its inverse modulo 2^64, as (2^61 - 1)(2^61 + 1) = 2^122 - 1.
const MERSENNE_INVERSE: u64 = (MERSENNE + 2).wrapping_neg();
/// The largest prime that U64 holds.
const LARGEST_PRIME: u64 = u64::MAX - 58;

type Words = Tensor<4, Int>;

pub(super) fn xor<const D: usize>(
    a: Tensor<D, Int>,
    b: Tensor<D, Int>,
    dim: usize,
) -> Tensor<D, Int> {
    let k = a.dims()[dim].ilog2();
    match a.dtype() {
        _ if k == 0 => WRAPPING.product(a, b),
        DType::I32 | DType::U32 => widened(a, b, dim, k),
        _ => with_spare_axis([a, b], dim, |[a, b]| by_limbs(a, b, k)),
    }
}

/// 64 bits have room for the k that are lost.
fn widened<const D: usize>(
    a: Tensor<D, Int>,
    b: Tensor<D, Int>,
    dim: usize,
    k: u32,
) -> Tensor<D, Int> {
    let dtype = a.dtype();
    assert!(
        a.device().supports_dtype(DType::I64),
        "xor_convolve: `a` has dtype {dtype:?} on {:?}; without a modulus it needs a device that has I64",
        a.device()
    );
    let [a, b] = [a, b].map(|x| recast(x, DType::I64));
    let undivided = WRAPPING.undivided_xor(a, b, dim, 1);
    let bits = undivided
        .bitwise_right_shift_scalar(k)
        .bitwise_and_scalar(i64::from(u32::MAX));
    // Not every backend's cast wraps, so the value is brought into range first.
    let sign = 1i64 << 31;
    match dtype {
        DType::I32 => recast(bits.bitwise_xor_scalar(sign).sub_scalar(sign), dtype),
        _ => recast(bits, dtype),
    }
}

/// Casts values of 32 bits. Burn's remote server has no cast between integers; F64 holds these.
fn recast<const D: usize>(x: Tensor<D, Int>, dtype: DType) -> Tensor<D, Int> {
    #[cfg(feature = "remote")]
    if let burn::backend::DispatchDevice::Remote(_) = x.device().without_autodiff().as_dispatch() {
        use burn::tensor::{FloatDType, IntDType};
        return x.cast(FloatDType::F64).cast(IntDType::from(dtype));
    }
    x.cast(dtype)
}

/// With a = a₀ + n·a₁ and b likewise, a∗b = a₀∗b₀ + n·(a₁∗b) + n·(a₀∗b₁). Only the first term
/// needs a division, and its operands are small.
fn by_limbs(a: Words, b: Words, k: u32) -> Words {
    let ((a_low, a_high), (b_low, b_high)) = (limbs(a, k), limbs(b.clone(), k));
    let carried = sum(
        WRAPPING.undivided_xor(a_high, b, SETS, 1),
        WRAPPING.undivided_xor(a_low.clone(), b_high, SETS, 1),
    );
    sum(of_low_limbs(a_low, b_low, k), carried)
}

/// The convolution c of values below n. It is below n³, so c = r + p·q with a small q.
fn of_low_limbs(a: Words, b: Words, k: u32) -> Words {
    let r = Integers(Some(MERSENNE)).xor(a.clone(), b.clone(), SETS);
    if 3 * k <= MERSENNE.ilog2() {
        return r;
    }
    // n·q = (n·c - n·r)/p is below 2^48, so wrapping arithmetic finds all of it.
    let n_q = sum(
        WRAPPING.undivided_xor(a, b, SETS, MERSENNE_INVERSE),
        WRAPPING.times(r.clone(), (MERSENNE_INVERSE << k).wrapping_neg()),
    );
    sum(
        r,
        WRAPPING.times(n_q.bitwise_right_shift_scalar(k), MERSENNE),
    )
}

/// The low k bits, and the rest.
fn limbs(x: Words, k: u32) -> (Words, Words) {
    if x.dtype() == DType::I64 {
        let low = x.clone().bitwise_and_scalar((1i64 << k) - 1);
        return (low, x.bitwise_right_shift_scalar(k));
    }
    // Some backends take U64 through I64. A division with no remainder is a product modulo a prime.
    let shifted = |x, bits: u32| {
        Integers(Some(LARGEST_PRIME)).times(x, field::inverse(1 << bits, LARGEST_PRIME))
    };
    let low = shifted(WRAPPING.times(x.clone(), 1 << (64 - k)), 64 - k);
    let rest = sum(x, WRAPPING.times(low.clone(), u64::MAX));
    (low, shifted(rest, k))
}

/// A wrapping sum, as the one stage of a pair.
fn sum(a: Words, b: Words) -> Words {
    let stage = Rule::Zeta(Zeta::SUPERSET);
    WRAPPING
        .stages(Tensor::cat(vec![a, b], 0), 0, stage)
        .narrow(0, 0, 1)
}
