//! What happens to a value on its way to or from the general kernel's rounds.

#![allow(
    clippy::collapsible_if,
    reason = "the outer condition leaves the inner code out of the kernel"
)]

use butterfly_plan::recipe::Phasor;
use cubecl::prelude::*;

use super::rounds::Rounds;
use crate::algebra::{Complex, nothing, roots::root_of_product};
use crate::io::{BinStep, BinStepExpand, Computed, Gain, Read, ReadExpand, Write, WriteExpand};
use crate::steps::flat::list;

const NO_PHASOR: u32 = 0;
const CHIRP: u32 = 1;
const TWIST: u32 = 2;
const TWIDDLE: u32 = 3;

/// The code of `phasor` and the order of its root, in a transform of `total` values.
pub fn phasor_code(phasor: Option<Phasor>, total: usize) -> (u32, usize) {
    match phasor {
        None => (NO_PHASOR, 1),
        Some(Phasor::Chirp(len)) => (CHIRP, 2 * len),
        Some(Phasor::Twist(len)) => (TWIST, 4 * len),
        Some(Phasor::Twiddle) => (TWIDDLE, total),
    }
}

/// See [`GeneralEnd`](butterfly_plan::recipe::GeneralEnd). A flag is 0 or 1.
#[derive(CubeType, CubeLaunch)]
pub struct End {
    /// The values of a line.
    pub points: u32,
    pub count: u32,
    pub first_mirrored: u32,
    pub period: u32,
    /// 0 for an array that is no half spectrum.
    pub real_len: u32,
    /// The samples in a value: 0, 1 or 2.
    pub samples: u32,
    /// Value p starts at sample p times this.
    pub sample_step: u32,
    /// How far its second sample lies after its first.
    pub sample_gap: u32,
    pub gain: Gain,
    pub phasor: u32,
    pub order: u32,
    pub conjugates_phasor: u32,
    pub is_across: u32,
    /// Whether the array's samples are real. Only those come in twos.
    #[cube(comptime)]
    pub is_real: bool,
}

#[cube]
impl End {
    pub fn load<F: Float, I: Read>(
        &self,
        input: &I,
        row: &Sequence<u32>,
        index: u32,
    ) -> Complex<F> {
        let is_mirrored = index >= self.first_mirrored;
        let position = select(is_mirrored, self.period - index, index);
        let mut value = Complex::<F>::new(nothing::<F>(), nothing::<F>()).to_pair();
        if position < self.count {
            let mut stored = Complex::<F>::new(F::new(1.0f32), nothing::<F>()).to_pair();
            let sample = position * self.sample_step;
            if self.samples > 0 {
                stored = input.read::<F>(row, &list(sample)).to_pair();
            }
            if comptime![self.is_real] {
                if self.samples > 1 {
                    stored.insert(
                        1usize,
                        input.read::<F>(row, &list(sample + self.sample_gap)).re,
                    );
                }
            }
            let whole = conjugated_if::<F>(Complex::<F>::from_pair(stored), is_mirrored);
            let weighted = weighted::<F>(&self.gain, whole, position, self.real_len);
            value = self
                .turned::<F>(weighted, position, (position, position))
                .to_pair();
        }
        Complex::<F>::from_pair(value)
    }

    /// The product of the two numbers in `twiddle` is the power of its twiddle factor.
    pub fn store<F: Float, O: Write>(
        &self,
        output: &mut O,
        row: &Sequence<u32>,
        position: u32,
        twiddle: (u32, u32),
        value: Complex<F>,
    ) {
        if position < self.count {
            let turned = self.turned::<F>(value, position, twiddle);
            let stored = weighted::<F>(&self.gain, turned, position, self.real_len);
            let sample = position * self.sample_step;
            output.write::<F>(row, &list(sample), stored);
            if comptime![self.is_real] {
                if self.samples > 1 {
                    output.write::<F>(row, &list(sample + self.sample_gap), stored.swapped());
                }
            }
        }
    }

    /// `value` times its phasor.
    fn turned<F: Float>(
        &self,
        value: Complex<F>,
        position: u32,
        twiddle: (u32, u32),
    ) -> Complex<F> {
        let mut product = value.to_pair();
        if self.phasor != NO_PHASOR {
            let is_twiddle = self.phasor == TWIDDLE;
            let root = root_of_product::<F>(
                select(is_twiddle, twiddle.0, position),
                select(
                    is_twiddle,
                    twiddle.1,
                    select(self.phasor == CHIRP, position, 1u32),
                ),
                self.order,
            );
            product = value
                .times(conjugated_if::<F>(root, self.conjugates_phasor != 0))
                .to_pair();
        }
        Complex::<F>::from_pair(product)
    }
}

/// See [`GeneralTurn`](butterfly_plan::recipe::GeneralTurn). It has a response or an expression.
#[derive(CubeType, CubeLaunch)]
pub struct Turn<R: Read> {
    pub response: ComptimeOption<R>,
    pub expression: ComptimeOption<Computed>,
    /// The bins of a line.
    pub points: u32,
    /// 0 for a complex signal.
    pub real_len: u32,
    pub before: Gain,
    pub after: Gain,
    /// Those of the way back.
    pub rounds: Rounds,
}

#[cube]
impl<R: Read> Turn<R> {
    pub fn step<F: Float>(&self, row: &Sequence<u32>, index: u32, value: Complex<F>) -> Complex<F> {
        let is_mirrored = self.real_len != 0 && 2 * index > self.real_len;
        let position = select(is_mirrored, self.real_len - index, index);
        let folded = conjugated_if::<F>(value, is_mirrored);
        let mut bin = ComptimeCell::<Complex<F>>::new(weighted::<F>(
            &self.before,
            folded,
            position,
            self.real_len,
        ));
        #[comptime]
        if let ComptimeOption::Some(response) = &self.response {
            let factor = response.read::<F>(row, &list(position));
            bin.store(
                bin.read()
                    .times(factor.real_if(is_edge(position, self.real_len))),
            );
        }
        #[comptime]
        if let ComptimeOption::Some(expression) = &self.expression {
            bin.store(expression.step::<F>(row, &list(position), bin.read()));
        }
        conjugated_if::<F>(
            weighted::<F>(&self.after, bin.read(), position, self.real_len),
            is_mirrored,
        )
    }
}

/// Whether it is bin 0 or n/2 of a real signal.
#[cube]
fn is_edge(position: u32, real_len: u32) -> bool {
    real_len != 0 && (position == 0 || 2 * position == real_len)
}

#[cube]
fn weighted<F: Float>(gain: &Gain, value: Complex<F>, position: u32, real_len: u32) -> Complex<F> {
    let is_edge = is_edge(position, real_len);
    gain.apply::<F>(value.real_if(is_edge), is_edge, 1.0f32)
}

#[cube]
fn conjugated_if<F: Float>(value: Complex<F>, condition: bool) -> Complex<F> {
    Complex::<F>::new(value.re, select(condition, -value.im, value.im))
}
