//! Transforms that one unit does alone. They need no shared memory, and any cube shape will do.

#![allow(
    missing_docs,
    reason = "CubeCL's macros write public items with no docs"
)]

use std::marker::PhantomData;

use cubecl::prelude::*;

use super::{
    CubeTransform,
    kinds::{Arithmetic, ArithmeticExpand, Kind, Ntt},
};
use crate::{
    Complex,
    algebra::{Fixed, Rule, dft, swapped},
    tile::{Algebra, AlgebraExpand},
};

type OneLane = Const<1>;

/// More values than this no longer fit a unit's registers, and compile slowly.
const MAX_LEN: usize = 64;

/// X\[k\] = Σ x\[j\]·exp(-2πi·jk/n), in natural order, with constant twiddles.
///
/// The kernel fails to compile unless there are 1 to 64 values.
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
#[cube]
pub fn ifft<F: Float>(spectrum: Sequence<Complex<F>>) -> Sequence<Complex<F>> {
    swapped::<F>(&fft::<F>(swapped::<F>(&spectrum)))
}

/// The Walsh-Hadamard transform in Sylvester order, not scaled.
///
/// The kernel fails to compile unless the number of values is a power of two, at most 64.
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
#[derive(CubeType, CubeLaunch)]
pub struct UnitTransform<K: Kind> {
    pub(super) tile: CubeTransform<K>,
}

#[cube]
impl UnitTransform<Ntt<u32>> {
    /// From coefficients to bins, in natural order.
    ///
    /// The kernel fails to compile unless there are as many values as the plan's length.
    pub fn forward(&self, signal: Sequence<u32>) -> Sequence<u32> {
        self.run(&signal, true)
    }

    /// From bins to coefficients, including 1/n.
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
