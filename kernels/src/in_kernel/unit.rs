//! Transforms that one unit does alone. They need no shared memory, and any cube shape will do.

#![allow(
    missing_docs,
    reason = "CubeCL's macros write public items with no docs"
)]

use std::marker::PhantomData;

use butterfly_plan::op::Rule;
use cubecl::prelude::*;

use super::{
    CubeTransform,
    kinds::{Arithmetic, ArithmeticExpand, Kind, Ntt},
};
use crate::{
    Complex,
    algebra::{Fixed, dft, swapped},
    tile::{Algebra, AlgebraExpand},
};

type OneLane = Const<1>;

/// More values than this no longer fit a unit's registers, and compile slowly.
const MAX_LEN: usize = 64;

/// X\[k\] = Σ x\[j\]·exp(-2πi·jk/n), in natural order, with constant twiddles.
///
/// # Panics
///
/// The kernel fails to compile unless there are 1 to 64 values.
///
/// # Example
///
/// ```
/// # use cubecl::prelude::*;
/// # use cubecl_butterfly::{Complex, in_kernel};
/// #[cube]
/// fn spectrum(samples: &[f32], first: usize) -> Sequence<Complex<f32>> {
///     let mut signal = Sequence::new();
///     #[unroll]
///     for index in 0..12usize {
///         signal.push(Complex::<f32>::new(samples[first + index], 0.0));
///     }
///     in_kernel::fft::<f32>(signal)
/// }
/// # fn main() {}
/// ```
#[cube]
pub fn fft<F: Float>(signal: Sequence<Complex<F>>) -> Sequence<Complex<F>> {
    let len = signal.len().comptime();
    comptime![check("fft", len, (1..=MAX_LEN).contains(&len), "1 to 64")];
    if comptime![len == 1] {
        signal
    } else {
        dft::<F>(&signal)
    }
}

/// [`fft()`] with the other sign. It is not scaled: after both, each value is n times what it was.
///
/// # Panics
///
/// As for [`fft()`].
///
/// # Example
///
/// ```
/// # use cubecl::prelude::*;
/// # use cubecl_butterfly::{Complex, in_kernel};
/// #[cube]
/// fn times_len(signal: Sequence<Complex<f32>>) -> Sequence<Complex<f32>> {
///     in_kernel::ifft::<f32>(in_kernel::fft::<f32>(signal))
/// }
/// # fn main() {}
/// ```
#[cube]
pub fn ifft<F: Float>(spectrum: Sequence<Complex<F>>) -> Sequence<Complex<F>> {
    swapped::<F>(&fft::<F>(swapped::<F>(&spectrum)))
}

/// X\[k\] = Σ ±x\[j\], with a minus where j and k share an odd number of bits: the Walsh-Hadamard
/// transform in Sylvester order, not scaled.
///
/// # Panics
///
/// The kernel fails to compile unless the number of values is a power of two, at most 64.
///
/// # Example
///
/// ```
/// # use cubecl::prelude::*;
/// # use cubecl_butterfly::in_kernel;
/// #[cube]
/// fn sum_and_difference(a: f32, b: f32) -> Sequence<f32> {
///     let mut pair = Sequence::new();
///     pair.push(a);
///     pair.push(b);
///     in_kernel::fwht::<f32>(pair)
/// }
/// # fn main() {}
/// ```
#[cube]
pub fn fwht<F: Float>(signal: Sequence<F>) -> Sequence<F> {
    let len = signal.len().comptime();
    comptime![check(
        "fwht",
        len,
        len.is_power_of_two() && len <= MAX_LEN,
        "a power of two, at most 64"
    )];
    let algebra = Fixed::<F, OneLane> {
        residues: ComptimeOption::new_None(),
        rule: comptime![Rule::Hadamard],
        base: comptime![None],
        _value: PhantomData,
    };
    let mut block = Sequence::new();
    #[unroll]
    for index in 0..len {
        block.push(Vector::new(signal[index]));
    }
    let results = algebra.butterflies(&block);
    let mut spectrum = Sequence::new();
    #[unroll]
    for index in 0..len {
        spectrum.push(results[index].extract(0usize));
    }
    spectrum
}

/// A kernel argument for an [`Ntt`] in one unit, from [`UnitPlan::arg`](super::UnitPlan::arg).
///
/// # Example
///
/// ```
/// # use cubecl::prelude::*;
/// # use cubecl_butterfly::in_kernel::{Ntt, UnitTransform};
/// /// The product of a polynomial with itself.
/// #[cube]
/// fn square(ntt: &UnitTransform<Ntt<u32>>, coefficients: Sequence<u32>) -> Sequence<u32> {
///     let bins = ntt.forward(coefficients);
///     let mut squares = Sequence::new();
///     #[unroll]
///     for bin in 0..bins.len() {
///         squares.push(ntt.multiply(bins[bin], bins[bin]));
///     }
///     ntt.inverse(squares)
/// }
/// # fn main() {}
/// ```
#[derive(CubeType, CubeLaunch)]
pub struct UnitTransform<K: Kind> {
    pub(super) tile: CubeTransform<K>,
}

#[cube]
impl UnitTransform<Ntt<u32>> {
    /// From coefficients to bins, in natural order.
    ///
    /// # Panics
    ///
    /// The kernel fails to compile unless there are as many values as the plan's length.
    pub fn forward(&self, signal: Sequence<u32>) -> Sequence<u32> {
        self.run(&signal, true)
    }

    /// From bins to coefficients, including 1/n.
    ///
    /// # Panics
    ///
    /// As for [`forward`](Self::forward).
    pub fn inverse(&self, spectrum: Sequence<u32>) -> Sequence<u32> {
        self.run(&spectrum, false)
    }

    /// a·b modulo the prime, for any two words: the product of two bins.
    pub fn multiply(&self, a: u32, b: u32) -> u32 {
        self.tile.kind.product(a, b)
    }

    /// The plan is one round, with one entry in each row of its table.
    fn run(&self, values: &Sequence<u32>, #[comptime] is_forward: bool) -> Sequence<u32> {
        let pass = comptime![self.tile.pass.clone()];
        let round = comptime![pass.tile.rounds().next().expect("the plan has a round")];
        let len = values.len().comptime();
        comptime![check(
            "UnitTransform",
            len,
            len == round.radix,
            "the plan's length"
        )];
        let mut block = Sequence::new();
        #[unroll]
        for index in 0..len {
            block.push(self.tile.kind.enter(values[index]));
        }
        let mut entries = Sequence::<u32>::new();
        entries.push(0u32);
        let mut results = Sequence::new();
        if is_forward {
            results.push(self.tile.there.forward(&block, &entries, round));
        } else {
            results.push(self.tile.back.backward(&block, &entries, round));
        }
        self.tile.values(&results, is_forward)
    }
}

fn check(function: &str, len: usize, is_accepted: bool, accepted: &str) {
    assert!(
        is_accepted,
        "{function}: a unit passed {len} values; their number must be {accepted}"
    );
}
