//! From bins to the bands of their power, and back to their gradient.

use cubecl::prelude::*;

use super::{BinStep, BinStepExpand, Read, ReadExpand};
use crate::algebra::{Complex, logarithm::powf};
use crate::steps::{flat::list, stages::Number};

/// The exponents that need no general power.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exponent {
    One,
    Two,
    Other,
}

/// See [`BankTables`](butterfly_plan::recipe::BankTables).
#[derive(CubeType, CubeLaunch)]
pub struct Bank {
    runs: Box<[Vector<u32, Const<2>>]>,
    weights: Box<[Number]>,
}

/// See [`Bands`](butterfly_plan::recipe::Bands).
#[derive(CubeType, CubeLaunch)]
pub struct Bands {
    bank: ComptimeOption<Bank>,
    exponent: InputScalar,
    /// The least normal number.
    least: InputScalar,
    #[cube(comptime)]
    kind: Exponent,
}

/// The columns of a row of the bank that are not zero.
#[derive(CubeType)]
pub struct Run {
    pub first: u32,
    pub len: u32,
    first_weight: u32,
}

#[cube]
impl Bands {
    pub fn run(&self, row: u32) -> Run {
        #[comptime]
        match &self.bank {
            ComptimeOption::Some(bank) => {
                let own = bank.runs[row as usize];
                let first_weight = own.extract(1usize);
                let len = bank.runs[row as usize + 1].extract(1usize) - first_weight;
                Run {
                    first: own.extract(0usize),
                    len,
                    first_weight,
                }
            }
            ComptimeOption::None => Run {
                first: row,
                len: 1u32,
                first_weight: 0u32,
            },
        }
    }

    /// That of term number `term` of `run`.
    pub fn weight<F: Float>(&self, run: &Run, term: u32) -> F {
        #[comptime]
        match &self.bank {
            ComptimeOption::Some(bank) => {
                F::cast_from(bank.weights[(run.first_weight + term) as usize])
            }
            ComptimeOption::None => F::new(1.0f32),
        }
    }

    /// The magnitude of `bin`, to the exponent.
    pub fn power<F: Float>(&self, bin: Complex<F>) -> F {
        let square = bin.re * bin.re + bin.im * bin.im;
        let half = self.exponent.get::<F>() * F::new(0.5f32);
        match comptime![self.kind] {
            Exponent::Two => square,
            Exponent::One => self.unless_silent::<F>(square, F::sqrt(square)),
            Exponent::Other => self.unless_silent::<F>(square, powf::<F>(square, half)),
        }
    }

    /// The gradient of that, divided by `bin`.
    fn slope<F: Float>(&self, bin: Complex<F>) -> F {
        let square = bin.re * bin.re + bin.im * bin.im;
        let exponent = self.exponent.get::<F>();
        let lowered = exponent * F::new(0.5f32) - F::new(1.0f32);
        match comptime![self.kind] {
            Exponent::Two => exponent,
            Exponent::One => self.unless_silent::<F>(square, F::recip(F::sqrt(square))),
            Exponent::Other => {
                self.unless_silent::<F>(square, exponent * powf::<F>(square, lowered))
            }
        }
    }

    fn unless_silent<F: Float>(&self, square: F, value: F) -> F {
        select(square < self.least.get::<F>(), F::new(0.0f32), value)
    }
}

/// From a bin to its gradient. The bank has a row for each bin.
#[derive(CubeType, CubeLaunch)]
pub struct PowerGradient<G: Read> {
    bands: Bands,
    /// That of the bands.
    gradient: G,
    /// The most terms in a run, if they are so few that a loop would only hold their loads back.
    #[cube(comptime)]
    terms: Option<usize>,
}

#[cube]
impl<G: Read> PowerGradient<G> {
    fn term<F: Float>(&self, row: &Sequence<u32>, run: &Run, term: u32) -> F {
        self.bands.weight::<F>(run, term) * self.gradient.read::<F>(row, &list(run.first + term)).re
    }
}

#[cube]
impl<G: Read> BinStep for PowerGradient<G> {
    fn step<F: Float>(
        &self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        bin: Complex<F>,
    ) -> Complex<F> {
        let run = self.bands.run(position[0usize]);
        let mut total = F::new(0.0f32);
        if comptime![self.terms.is_some()] {
            #[unroll]
            for term in 0..comptime![self.terms.unwrap() as u32] {
                let is_term = term < run.len;
                // In place of a term that the run lacks, it reads the first of the bank.
                let single = Run {
                    first: select(is_term, run.first + term, 0u32),
                    len: 1u32,
                    first_weight: select(is_term, run.first_weight + term, 0u32),
                };
                total += select(is_term, self.term::<F>(row, &single, 0u32), F::new(0.0f32));
            }
        } else {
            for term in 0..run.len {
                total += self.term::<F>(row, &run, term);
            }
        }
        bin.scaled(total * self.bands.slope::<F>(bin))
    }
}
