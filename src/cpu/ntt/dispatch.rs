//! Picks the arithmetic and the vectors for a row. Nothing here is generic to its callers, so the
//! butterflies are compiled once.

#[cfg(target_arch = "x86_64")]
use pulp::x86::V3;

use super::arithmetic::{Arithmetic, Full, Goldilocks, Lazy, Tight};
use super::butterflies::{self, Place, Route};
use super::lanes::{Lanes, Residue, Scalar};
use super::modulus::{Class, Modulus};
use super::reversal;
use super::twiddles::Twiddles;
#[cfg(target_arch = "x86_64")]
use super::{avx2, avx512, modulus::FUSED_RANGE};
#[cfg(target_arch = "x86_64")]
use crate::cpu::avx512::{Avx512, Ifma};

/// One of the [`butterflies`], on a block of two values or more.
pub(super) enum Step<'a, W> {
    Forward(Route<'a, W>),
    /// With the Montgomery form of its scale.
    Inverse(Route<'a, W>, W),
    /// [`butterflies::across`], forward.
    Split([&'a mut [W]; 4]),
    /// [`butterflies::across`], back.
    Merge([&'a mut [W]; 4]),
    /// With the width of the tile.
    ForwardColumns(&'a mut [W], usize),
    /// With the width of the tile, and the Montgomery form of its scale.
    InverseColumns(&'a mut [W], usize, W),
}

impl<W: Residue> Step<'_, W> {
    /// Whether its parts are long enough for these vectors.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn fills<L: Lanes>(&self, _: L) -> bool {
        match self {
            Self::Forward(route) | Self::Inverse(route, _) => route.row_len() >= 2 * L::COUNT,
            Self::Split([part, ..]) | Self::Merge([part, ..]) => part.len() >= L::COUNT,
            Self::ForwardColumns(_, width) | Self::InverseColumns(_, width, _) => {
                *width >= L::COUNT
            }
        }
    }

    #[inline(always)]
    pub fn run<L: Lanes<Word = W>, A: Arithmetic<L>>(
        self,
        lanes: L,
        place: Place,
        twiddles: &Twiddles<W>,
    ) {
        // An unoptimised build gives every inlined local its own room, so one function for all the
        // steps would overflow a thread's stack.
        macro_rules! apart {
            ($work:expr) => {
                lanes.vectorize(once(
                    #[inline(always)]
                    move || $work,
                ))
            };
        }
        match self {
            Self::Forward(route) => {
                apart!(butterflies::forward::<L, A>(lanes, route, place, twiddles))
            }
            Self::Inverse(route, scale) => apart!(butterflies::inverse::<L, A>(
                lanes, route, place, twiddles, scale
            )),
            Self::ForwardColumns(tile, width) => apart!(butterflies::forward_columns::<L, A>(
                lanes, tile, width, twiddles
            )),
            Self::InverseColumns(tile, width, scale) => apart!(
                butterflies::inverse_columns::<L, A>(lanes, tile, width, twiddles, scale)
            ),
            Self::Split(quarters) => apart!(butterflies::across::<L, A, true>(
                lanes, quarters, place, twiddles
            )),
            Self::Merge(quarters) => apart!(butterflies::across::<L, A, false>(
                lanes, quarters, place, twiddles
            )),
        }
    }
}

/// The vector code of a word.
pub(super) trait Transform: Residue {
    /// The modulus for the twiddles of rows of `len`, in the class that [`Self::run`] is fastest in.
    fn modulus(prime: u64, _len: usize) -> Modulus<Self> {
        Modulus::new(prime)
    }

    fn run(step: Step<Self>, place: Place, twiddles: &Twiddles<Self>);

    /// # Safety
    ///
    /// As for [`reversal::reverse_bits`], but the row may have any power of two of values.
    unsafe fn reverse_bits(row: *mut [Self], share: usize, shares: usize);
}

/// Makes a closure `FnOnce` by birth. Any other is called through a shim that incremental builds do
/// not inline, which leaves every intrinsic a function call.
#[inline(always)]
fn once<F: FnOnce()>(work: F) -> F {
    work
}

/// Runs a step in the first of some vectors that the processor has and that the step fills, or
/// else in single words.
macro_rules! in_first_of {
    (($step:ident, $place:ident, $twiddles:ident), $class:ident $(, $simd:ident => $lanes:expr)*) => {{
        $(
            #[cfg(target_arch = "x86_64")]
            if let Some(simd) = $simd::try_new()
                && $step.fills($lanes(simd))
            {
                return $step.run::<_, $class<_>>($lanes(simd), $place, $twiddles);
            }
        )*
        $step.run::<_, $class<_>>(Scalar::default(), $place, $twiddles)
    }};
}

macro_rules! reverse_bits {
    ($lanes:ident) => {
        unsafe fn reverse_bits(row: *mut [Self], share: usize, shares: usize) {
            #[cfg(target_arch = "x86_64")]
            if let Some(simd) = V3::try_new().filter(|_| row.len() >= avx2::$lanes::COUNT.pow(2)) {
                return simd.vectorize(once(
                    #[inline(always)]
                    // SAFETY: the row has a square, and the caller vouches for the rest.
                    move || unsafe {
                        reversal::reverse_bits(avx2::$lanes(simd), row, share, shares)
                    },
                ));
            }
            // SAFETY: one value is a square, and the caller vouches for the rest.
            unsafe { reversal::reverse_bits(Scalar::default(), row, share, shares) }
        }
    };
}

impl Transform for u32 {
    fn run(step: Step<u32>, place: Place, twiddles: &Twiddles<u32>) {
        macro_rules! in_class {
            ($class:ident) => {
                in_first_of!((step, place, twiddles), $class, Avx512 => avx512::Narrow, V3 => avx2::Narrow)
            };
        }
        match twiddles.modulus.class {
            Class::Lazy => in_class!(Lazy),
            Class::Tight => in_class!(Tight),
            Class::Full | Class::Goldilocks => in_class!(Full),
            Class::Fused => unreachable!("the fused class has wide words"),
        }
    }

    reverse_bits!(Narrow);
}

impl Transform for u64 {
    #[cfg(target_arch = "x86_64")]
    fn modulus(prime: u64, len: usize) -> Modulus<u64> {
        let suits = prime < FUSED_RANGE / 2 && len >= 2 * avx512::Fused::COUNT;
        match suits && Ifma::try_new().is_some() {
            true => Modulus::new(prime).fused(),
            false => Modulus::new(prime),
        }
    }

    fn run(step: Step<u64>, place: Place, twiddles: &Twiddles<u64>) {
        #[cfg(target_arch = "x86_64")]
        if twiddles.modulus.class == Class::Fused
            && let Some(simd) = Ifma::try_new()
            && let lanes = avx512::Fused(simd)
            && step.fills(lanes)
        {
            return match twiddles.modulus.prime < FUSED_RANGE / 4 {
                true => step.run::<_, Lazy<_>>(lanes, place, twiddles),
                false => step.run::<_, Tight<_>>(lanes, place, twiddles),
            };
        }
        macro_rules! in_class {
            ($($choices:tt)*) => { in_first_of!((step, place, twiddles), $($choices)*) };
        }
        // AVX2 builds a 64-bit product from four. That pays only where a butterfly needs just one.
        match twiddles.modulus.class {
            Class::Lazy => in_class!(Lazy, Ifma => avx512::Estimated, Avx512 => avx512::Wide),
            Class::Tight => in_class!(Tight, Avx512 => avx512::Wide),
            Class::Fused => unreachable!("the fused class has its vectors, and its rows fill them"),
            Class::Full => in_class!(Full, Avx512 => avx512::Wide),
            Class::Goldilocks => in_class!(Goldilocks, Avx512 => avx512::Wide, V3 => avx2::Wide),
        }
    }

    reverse_bits!(Wide);
}
