//! Picks the arithmetic and the vectors for a row. Nothing here is generic to its callers, so the
//! butterflies are compiled once.

#[cfg(target_arch = "x86_64")]
use pulp::x86::V3;

use super::arithmetic::{Full, Goldilocks, Lazy, Tight};
#[cfg(target_arch = "x86_64")]
use super::avx2::{Narrow, Wide};
#[cfg(target_arch = "x86_64")]
use super::lanes::Lanes;
use super::lanes::{Residue, Scalar};
use super::modulus::Class;
use super::twiddles::Twiddles;
use super::{butterflies, reversal};

/// The transforms of a row of this word, whose length is a power of two.
pub(super) trait Transform: Residue {
    /// See [`butterflies::forward`].
    fn forward(row: &mut [Self], twiddles: &Twiddles<Self>);

    /// See [`butterflies::inverse`].
    fn inverse(row: &mut [Self], twiddles: &Twiddles<Self>, scale: Self);

    fn reverse_bits(row: &mut [Self]);
}

/// Evaluates `$work` with `$lanes` as the AVX2 `$vectors` if `$is_long`, and else as single words.
macro_rules! with_widest {
    ($vectors:ident if $is_long:expr, |$lanes:ident| $work:expr) => {{
        #[cfg(target_arch = "x86_64")]
        if $is_long && let Some(simd) = V3::try_new() {
            let $lanes = $vectors(simd);
            return simd.vectorize(once(
                #[inline(always)]
                move || $work,
            ));
        }
        let $lanes = Scalar::<Self>::default();
        $work
    }};
}

/// Makes a closure `FnOnce` by birth. Any other is called through a shim that incremental builds do
/// not inline, which leaves every AVX2 intrinsic a function call.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn once<F: FnOnce()>(work: F) -> F {
    work
}

/// Calls one of the [`butterflies`] in the arithmetic of the table's class.
macro_rules! by_class {
    (@vectors $vectors:ident, $class:ident, $function:ident($row:ident $(, $rest:ident)*)) => {
        with_widest!($vectors if $row.len() >= 2 * $vectors::COUNT, |lanes| {
            butterflies::$function::<_, $class<_>>(lanes, $row $(, $rest)*)
        })
    };
    (@words $class:ident, $function:ident($($argument:ident),*)) => {
        butterflies::$function::<_, $class<_>>(Scalar::<Self>::default(), $($argument),*)
    };
    (u32, $class:expr, $($call:tt)*) => {
        match $class {
            Class::Lazy => by_class!(@vectors Narrow, Lazy, $($call)*),
            Class::Tight => by_class!(@vectors Narrow, Tight, $($call)*),
            Class::Full | Class::Goldilocks => by_class!(@vectors Narrow, Full, $($call)*),
        }
    };
    // AVX2 builds a 64-bit product from four. That pays only where a butterfly needs just one.
    (u64, $class:expr, $($call:tt)*) => {
        match $class {
            Class::Lazy => by_class!(@words Lazy, $($call)*),
            Class::Tight => by_class!(@words Tight, $($call)*),
            Class::Full => by_class!(@words Full, $($call)*),
            Class::Goldilocks => by_class!(@vectors Wide, Goldilocks, $($call)*),
        }
    };
}

macro_rules! transforms {
    ($($word:tt in $vectors:ident),*) => {$(
        impl Transform for $word {
            fn forward(row: &mut [Self], twiddles: &Twiddles<Self>) {
                if row.len() > 1 {
                    by_class!($word, twiddles.modulus.class, forward(row, twiddles))
                }
            }

            fn inverse(row: &mut [Self], twiddles: &Twiddles<Self>, scale: Self) {
                match row {
                    [value] => *value = twiddles.modulus.montgomery(*value, scale),
                    _ => by_class!($word, twiddles.modulus.class, inverse(row, twiddles, scale)),
                }
            }

            fn reverse_bits(row: &mut [Self]) {
                with_widest!($vectors if row.len() >= $vectors::COUNT.pow(2), |lanes| {
                    reversal::reverse_bits(lanes, row)
                })
            }
        }
    )*};
}

transforms!(u32 in Narrow, u64 in Wide);
