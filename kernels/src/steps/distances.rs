//! The terms of an STFT loss; see [`Distances`](butterfly_plan::op::Distances).

use butterfly_plan::recipe::Compared;
use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, coordinates, list, pair, totals};
use crate::algebra::{Complex, logarithm::ln};
use crate::io::{Read, ReadExpand, Write, WriteExpand};

const SUMS: usize = Compared::SUMS;

/// Two spectrograms of one shape.
#[derive(CubeType, CubeLaunch)]
pub struct Spectrograms<A: Read, B: Read> {
    own: A,
    other: B,
    /// The bins, the frames and the rows.
    extents: Sequence<usize>,
    count: usize,
    min_power: InputScalar,
}

/// One element of both.
#[derive(CubeType)]
struct Powers<F: Float> {
    own: F,
    other: F,
    /// Whether `own` was raised to the floor.
    is_quiet: bool,
}

#[cube]
impl<A: Read, B: Read> Spectrograms<A, B> {
    /// Unlike a maximum, a selection keeps a NaN on every device.
    fn read<F: Float>(&self, at: &Sequence<u32>) -> Powers<F> {
        let (row, bin) = (pair(at[1usize], at[2usize]), list(at[0usize]));
        let (own, other) = (
            self.own.read::<F>(&row, &bin).re,
            self.other.read::<F>(&row, &bin).re,
        );
        let floor = self.min_power.get::<F>();
        Powers::<F> {
            own: select(own < floor, floor, own),
            other: select(other < floor, floor, other),
            is_quiet: own < floor,
        }
    }
}

#[cube]
impl<F: Float> Powers<F> {
    /// Equal powers must differ by exactly 0, which a fused multiply-add would spoil.
    fn unless_equal(&self, value: F) -> F {
        select(self.own == self.other, F::new(0.0f32), value)
    }

    fn difference_of_roots(&self) -> F {
        self.unless_equal(F::sqrt(self.own) - F::sqrt(self.other))
    }
}

/// Each of `cubes` cubes sums a share of the squared differences, the log distances and the other's powers.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn shares_kernel<F: Float, A: Read, B: Read>(
    spectrograms: &Spectrograms<A, B>,
    shares: &mut [F],
    cubes: usize,
    #[define(F)] _compute: ElemType,
) {
    let mut sums = zeros::<F>();
    let first = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    let turns = spectrograms.count.div_ceil(cubes * CUBE_UNITS);
    for turn in 0..turns {
        let number = first + turn * cubes * CUBE_UNITS;
        if number < spectrograms.count {
            let powers = spectrograms.read::<F>(&coordinates(number, &spectrograms.extents));
            let difference = powers.difference_of_roots();
            sums[0] += difference * difference;
            sums[1] += powers.unless_equal(F::abs(ln::<F>(powers.own) - ln::<F>(powers.other)));
            sums[2] += powers.other;
        }
    }
    let totals = totals::<F>(&sums, SUMS);
    if UNIT_POS < SUMS as u32 && CUBE_POS < cubes {
        shares[CUBE_POS * SUMS + UNIT_POS as usize] = totals[UNIT_POS as usize * CUBE_UNITS];
    }
}

/// One cube. `scale` takes the sum of the powers' log distances to the mean of the magnitudes'.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn terms_kernel<F: Float, O: Write>(
    shares: &[F],
    terms: &mut O,
    cubes: usize,
    scale: InputScalar,
    least_normal: InputScalar,
    #[define(F)] _compute: ElemType,
) {
    let mut sums = zeros::<F>();
    for cube in range_stepped(UNIT_POS as usize, cubes, CUBE_UNITS) {
        #[unroll]
        for index in 0..SUMS {
            sums[index] += shares[cube * SUMS + index];
        }
    }
    let totals = totals::<F>(&sums, SUMS);
    if UNIT_POS == 0 {
        let error = select(
            totals[0] < least_normal.get::<F>(),
            F::new(0.0f32),
            F::sqrt(totals[0]),
        );
        let norm = F::sqrt(totals[2 * CUBE_UNITS]);
        write_term::<F, O>(terms, 0u32, error / norm);
        write_term::<F, O>(terms, 1u32, totals[CUBE_UNITS] * scale.get::<F>());
        write_term::<F, O>(terms, 2u32, error);
        write_term::<F, O>(terms, 3u32, norm);
    }
}

/// The gradient of the own powers.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn gradient_kernel<F: Float, A: Read, B: Read, T: Read, G: Read, O: Write>(
    spectrograms: &Spectrograms<A, B>,
    terms: &T,
    gradient: &G,
    output: &mut O,
    scale: InputScalar,
    #[comptime] is_target: bool,
    #[define(F)] _compute: ElemType,
) {
    let number = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if number < spectrograms.count {
        let at = coordinates(number, &spectrograms.extents);
        let (powers, zero) = (spectrograms.read::<F>(&at), F::new(0.0f32));
        let (error, norm) = (term::<F, T>(terms, 2u32), term::<F, T>(terms, 3u32));
        // Twice the gradient of the convergence, times the norm.
        let mut slope = select(
            error == zero,
            zero,
            powers.difference_of_roots() / F::sqrt(powers.own) / error,
        );
        if comptime![is_target] {
            slope -= term::<F, T>(terms, 0u32) / norm;
        }
        let step = powers.unless_equal(select(
            powers.own < powers.other,
            -scale.get::<F>(),
            scale.get::<F>(),
        ));
        let total = term::<F, G>(gradient, 0u32) * F::new(0.5f32) * (slope / norm)
            + term::<F, G>(gradient, 1u32) * (step / powers.own);
        let total = select(powers.is_quiet, zero, total);
        output.write::<F>(
            &pair(at[1usize], at[2usize]),
            &list(at[0usize]),
            Complex::<F>::new(total, total),
        );
    }
}

#[cube]
fn zeros<F: Float>() -> Array<F> {
    let mut sums = Array::<F>::new(SUMS);
    #[unroll]
    for index in 0..SUMS {
        sums[index] = F::new(0.0f32);
    }
    sums
}

#[cube]
fn term<F: Float, T: Read>(terms: &T, index: u32) -> F {
    terms.read::<F>(&list(0u32), &list(index)).re
}

#[cube]
fn write_term<F: Float, O: Write>(terms: &mut O, index: u32, value: F) {
    terms.write::<F>(&list(0u32), &list(index), Complex::<F>::new(value, value));
}
