//! Picks the arithmetic and the vectors for a row. Nothing here is generic to its callers, so the
//! butterflies are compiled once.

#[cfg(target_arch = "x86_64")]
use pulp::x86::V3;

use super::arithmetic::{Arithmetic, Full, Goldilocks, Lazy, Tight};
use super::butterflies::{self, Place};
use super::lanes::{Lanes, Residue, Scalar};
use super::modulus::Class;
use super::reversal;
use super::twiddles::Twiddles;
#[cfg(target_arch = "x86_64")]
use super::{avx2, avx512};
#[cfg(target_arch = "x86_64")]
use crate::cpu::avx512::{Avx512, Ifma};

/// One of the [`butterflies`], on a block of two values or more.
pub(super) enum Step<'a, W> {
    Forward(&'a mut [W]),
    /// With the Montgomery form of its scale.
    Inverse(&'a mut [W], W),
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
            Self::Forward(block) | Self::Inverse(block, _) => block.len() >= 2 * L::COUNT,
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
        match self {
            Self::Forward(block) => butterflies::forward::<L, A>(lanes, block, place, twiddles),
            Self::Inverse(block, scale) => {
                butterflies::inverse::<L, A>(lanes, block, place, twiddles, scale)
            }
            Self::ForwardColumns(tile, width) => {
                butterflies::forward_columns::<L, A>(lanes, tile, width, twiddles)
            }
            Self::InverseColumns(tile, width, scale) => {
                butterflies::inverse_columns::<L, A>(lanes, tile, width, twiddles, scale)
            }
            Self::Split(quarters) => {
                butterflies::across::<L, A, true>(lanes, quarters, place, twiddles)
            }
            Self::Merge(quarters) => {
                butterflies::across::<L, A, false>(lanes, quarters, place, twiddles)
            }
        }
    }
}

/// The vector code of a word.
pub(super) trait Transform: Residue {
    fn run(step: Step<Self>, place: Place, twiddles: &Twiddles<Self>);

    /// # Safety
    ///
    /// As for [`reversal::reverse_bits`], but the row may have any power of two of values.
    unsafe fn reverse_bits(row: *mut [Self], share: usize, shares: usize);
}

/// Makes a closure `FnOnce` by birth. Any other is called through a shim that incremental builds do
/// not inline, which leaves every intrinsic a function call.
#[cfg(target_arch = "x86_64")]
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
                return simd.vectorize(once(
                    #[inline(always)]
                    move || $step.run::<_, $class<_>>($lanes(simd), $place, $twiddles),
                ));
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
        }
    }

    reverse_bits!(Narrow);
}

impl Transform for u64 {
    fn run(step: Step<u64>, place: Place, twiddles: &Twiddles<u64>) {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = Ifma::try_new()
            && let lanes = avx512::Fused(simd)
            && twiddles.modulus.prime < avx512::FUSED_RANGE / 2
            && step.fills(lanes)
        {
            // The two classes share their tables, and these products have less room than a word.
            return simd.vectorize(
                #[inline(always)]
                move || match twiddles.modulus.prime < avx512::FUSED_RANGE / 4 {
                    true => step.run::<_, Lazy<_>>(lanes, place, twiddles),
                    false => step.run::<_, Tight<_>>(lanes, place, twiddles),
                },
            );
        }
        macro_rules! in_class {
            ($($choices:tt)*) => { in_first_of!((step, place, twiddles), $($choices)*) };
        }
        // AVX2 builds a 64-bit product from four. That pays only where a butterfly needs just one.
        match twiddles.modulus.class {
            Class::Lazy => in_class!(Lazy, Avx512 => avx512::Wide),
            Class::Tight => in_class!(Tight, Avx512 => avx512::Wide),
            Class::Full => in_class!(Full, Avx512 => avx512::Wide),
            Class::Goldilocks => in_class!(Goldilocks, Avx512 => avx512::Wide, V3 => avx2::Wide),
        }
    }

    reverse_bits!(Wide);
}
