//! Checks the arguments of a convolution of integers, and describes it.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use butterfly_plan::field;
use butterfly_plan::op::limits::MAX_NTT_LEN;
use butterfly_plan::op::{ExactConvolution, ExactMap, Form, Limb, Operand};

use super::filter::with_len;
use super::ntt::same_rank;
use super::{MAX_LEN, WordType, axis, broadcast, convolution_map, extent};
use crate::Error;
use crate::arguments::Mode;

/// The three largest primes below 2^62 that are 1 modulo 2^28. Each is above 2^61.
///
/// A sum has at most 2^27 products. Those of 32-bit words are below 2^64 in magnitude, so the sum
/// is below 2^91, and its second digit is within 2^30 + 1 of zero. For 64-bit words the sum is
/// below 2^155, and its third digit is within 2^33 + 1 of zero. Both are far inside half a prime,
/// 2^60, so the last digit gives the sign.
const PRIMES: [u64; 3] = [
    0x3fff_fff9_6000_0001,
    0x3fff_fff8_1000_0001,
    0x3fff_fff7_b000_0001,
];

/// The three largest primes below 2^30 that are 1 modulo 2^23, for 32-bit words. Their three
/// transforms take less than half as long as two in 64 bits.
///
/// A sum of up to [`MAX_NARROW_LEN`] products is below 2^86 in magnitude, so its last digit is within
/// 2^27 of zero, and far inside half a prime.
const NARROW_PRIMES: [u64; 3] = [998_244_353, 897_581_057, 880_803_841];
const MAX_NARROW_LEN: usize = 1 << 22;

/// The transforms of `len` points whose primes together hold any sum of products of such words.
fn exact_limbs(word: WordType, len: usize, is_negacyclic: bool) -> Arc<[Limb]> {
    type Roots = LazyLock<[u64; 3]>;
    const ORDERS: [u64; 2] = [2 * MAX_NARROW_LEN as u64, MAX_NTT_LEN as u64];
    static NARROW: Roots =
        Roots::new(|| NARROW_PRIMES.map(|p| field::root_from_generator(ORDERS[0], p)));
    static WIDE: Roots = Roots::new(|| PRIMES.map(|p| field::root_from_generator(ORDERS[1], p)));
    let (primes, roots, order) = match word.bits {
        32 if len <= MAX_NARROW_LEN => (&NARROW_PRIMES[..], *NARROW, ORDERS[0]),
        32 => (&PRIMES[..2], *WIDE, ORDERS[1]),
        _ => (&PRIMES[..], *WIDE, ORDERS[1]),
    };
    let limb = |(&modulus, root): (&u64, u64)| {
        let of_order = |wanted: usize| field::pow(root, order / wanted as u64, modulus);
        Limb {
            modulus,
            root: of_order(len),
            shift: if is_negacyclic { of_order(2 * len) } else { 1 },
        }
    };
    std::iter::zip(primes, roots).map(limb).collect()
}

/// A checked convolution of the arguments `x` and `kernel`.
pub(crate) struct IntegerConvolution {
    pub map: ExactMap,
    pub dim: usize,
    /// The caller first copies this many values from the end of `x` to before its start, which
    /// makes a circular convolution part of a linear one. It is less than the length of `x`.
    pub wrap: usize,
    /// The taps that meet a sample in some result. The caller cuts `kernel` to them.
    pub taps: Range<usize>,
    /// The shapes that `x` and `kernel` must then be broadcast to.
    pub shapes: [Vec<usize>; 2],
}

/// The convolution that wraps only in the dtype.
#[track_caller]
pub(crate) fn integer_convolution(
    function: &str,
    operands: [&[usize]; 2],
    word: WordType,
    dim: isize,
    mode: Mode,
) -> IntegerConvolution {
    let window = Window::new(function, operands, dim, mode);
    let limbs = exact_limbs(word, window.len, false);
    window.modulo(limbs)
}

/// The product of the arguments `a` and `b` modulo xⁿ + 1 that wraps in the dtype, and the shape that
/// both must be broadcast to.
#[track_caller]
pub(crate) fn negacyclic_product(
    function: &str,
    [a, b]: [&[usize]; 2],
    word: WordType,
    dim: isize,
) -> (ExactMap, Vec<usize>) {
    same_rank(function, a, b);
    let dim = axis(function, a, dim);
    let len = a[dim];
    assert!(
        len.is_power_of_two() && len <= MAX_LEN && b[dim] == len,
        "{function}: `a` has shape {a:?} and `b` has shape {b:?}; along axis {dim} they must have \
         the same length, a power of two up to 2^27"
    );
    let shape = broadcast(function, ("a", a), ("b", b));
    extent(function, "`a` and `b`", &shape, [dim]);
    let map = ExactConvolution {
        dim,
        len,
        limbs: exact_limbs(word, len, true),
        start: 0,
        output_len: len,
    };
    (ExactMap::Convolution(map), shape)
}

/// The convolution whose sums the caller knows to be less than half a prime in magnitude. `limb`
/// gives that prime's cyclic transform of a length, if it has one.
#[track_caller]
pub(crate) fn bounded_convolution(
    function: &str,
    operands: [&[usize]; 2],
    dim: isize,
    mode: Mode,
    limb: impl FnOnce(usize) -> Result<Limb, Error>,
) -> Result<IntegerConvolution, Error> {
    let window = Window::new(function, operands, dim, mode);
    let limb = limb(window.len)?;
    Ok(window.modulo([limb].into()))
}

/// The shortest cyclic convolution that holds the result, and where it lies there.
struct Window {
    dim: usize,
    len: usize,
    start: usize,
    output_len: usize,
    wrap: usize,
    taps: Range<usize>,
    shapes: [Vec<usize>; 2],
}

impl Window {
    #[track_caller]
    fn new(function: &str, [x, kernel]: [&[usize]; 2], dim: isize, mode: Mode) -> Self {
        let (mut map, _) = convolution_map(function, x, kernel, dim, mode, false);
        let reaching = map.keep_reaching_taps();
        let Form::Convolution(linear) = map.form else {
            unreachable!("it was made as one");
        };
        let (dim, result) = (linear.dim, map.shape(Operand::Result));
        let (taps, output_len) = (reaching.len(), result[dim]);
        let is_cyclic = linear.period.is_some_and(usize::is_power_of_two);
        let wrap = match linear.period {
            Some(_) if !is_cyclic => taps - 1,
            _ => 0,
        };
        let (samples, start) = (x[dim] + wrap, linear.offset + wrap);
        let len = match is_cyclic {
            true => samples,
            // The tail of the full convolution may come round, as long as it ends before `start`.
            false => (samples + taps - 1 - start)
                .max(start + output_len)
                .max(samples.max(taps))
                .next_power_of_two(),
        };
        let padded = with_len(result, dim, len);
        extent(function, "`x` and `kernel` once padded", &padded, [dim]);
        Self {
            dim,
            len,
            start,
            output_len,
            wrap,
            taps: reaching,
            shapes: [samples, taps].map(|len| with_len(result, dim, len)),
        }
    }

    fn modulo(self, limbs: Arc<[Limb]>) -> IntegerConvolution {
        IntegerConvolution {
            map: ExactMap::Convolution(ExactConvolution {
                dim: self.dim,
                len: self.len,
                limbs,
                start: self.start,
                output_len: self.output_len,
            }),
            dim: self.dim,
            wrap: self.wrap,
            taps: self.taps,
            shapes: self.shapes,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_primes_serve_the_longest_convolution() {
        for (bits, len, prime_bits) in [
            (32, MAX_NARROW_LEN, 30),
            (32, MAX_LEN, 62),
            (64, MAX_LEN, 62),
        ] {
            let word = WordType {
                bits,
                signed: false,
            };
            for Limb { modulus, shift, .. } in exact_limbs(word, len, true).iter().copied() {
                assert!(field::is_odd_prime(modulus) && modulus.ilog2() + 1 == prime_bits);
                assert!(field::has_order(shift, 2 * len as u64, modulus));
            }
        }
        let longest = [MAX_LEN - 1];
        for mode in [Mode::Full, Mode::Circular] {
            assert_eq!(
                Window::new("", [&longest; 2].map(|s| &s[..]), 0, mode).len,
                MAX_NTT_LEN
            );
        }
    }
}
