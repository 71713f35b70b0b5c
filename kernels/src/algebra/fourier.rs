//! Rounds of the discrete Fourier transform.

use butterfly_plan::tile::Round;
use cubecl::prelude::*;

use super::{Complex, Pair, dft};
use crate::tile::{Algebra, AlgebraExpand, extend};

/// Row q - 1 of a factor in `table` holds the twiddles for value q.
#[derive(CubeType, CubeLaunch)]
pub struct Fourier<F: Float> {
    pub table: Box<[Pair<F>]>,
}

#[cube]
impl<F: Float> Algebra for Fourier<F> {
    type Value = Complex<F>;
    type Word = Pair<F>;

    fn pack(value: &Complex<F>) -> Pair<F> {
        value.to_pair()
    }

    fn unpack(word: Pair<F>) -> Complex<F> {
        Complex::<F>::from_pair(word)
    }

    fn forward(
        &self,
        block: &Sequence<Complex<F>>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<Complex<F>> {
        let bins = dft::<F>(&self.twiddled(block, entries, round));
        let mut kept = Sequence::new();
        #[unroll]
        for k in 0..round.kept {
            kept.push(bins[k]);
        }
        kept
    }

    fn backward(
        &self,
        block: &Sequence<Complex<F>>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<Complex<F>> {
        let mut bins = Sequence::new();
        extend::<Complex<F>>(&mut bins, block);
        #[unroll]
        for k in round.kept..round.radix {
            bins.push(block[round.radix - k].conj());
        }
        swapped::<F>(&self.twiddled(&dft::<F>(&swapped::<F>(&bins)), entries, round))
    }
}

#[cube]
impl<F: Float> Fourier<F> {
    /// Multiplies value q by wᵠ. Only about 2·√radix powers are read; each of the others is one
    /// product of two of them, which adds far less error than a recurrence would.
    fn twiddled(
        &self,
        block: &Sequence<Complex<F>>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<Complex<F>> {
        let mut values = Sequence::new();
        extend::<Complex<F>>(&mut values, block);
        if comptime![round.factors.iter().any(|factor| factor.extent > 1)] {
            let stride = comptime![round.radix.isqrt().next_power_of_two().min(4)];
            let mut powers = Sequence::<Complex<F>>::new();
            #[unroll]
            for q in 1..round.radix {
                let low = comptime![q % stride];
                let power = if comptime![low == 0 || low == q] {
                    self.power(entries, round, q)
                } else {
                    powers[low - 1].times(powers[q - low - 1])
                };
                powers.push(power);
                values.insert(q, block[q].times(power));
            }
        } else if comptime![round.twisted] {
            #[unroll]
            for q in 1..round.radix {
                values.insert(q, twisted::<F>(block[q], round, q));
            }
        }
        values
    }

    /// The product of every factor's twiddle for value `q`.
    fn power(
        &self,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
        #[comptime] q: usize,
    ) -> Complex<F> {
        let mut product = Sequence::<Complex<F>>::new();
        #[unroll]
        for index in 0..round.factors.len() {
            let extent = comptime![round.factors[index].extent];
            if comptime![extent > 1] {
                let entry = entries[index] + comptime![((q - 1) * extent) as u32];
                let twiddle = Complex::<F>::from_pair(self.table[entry as usize]);
                let so_far = product.len().comptime();
                let next = if comptime![so_far == 0] {
                    twiddle
                } else {
                    product[0usize].times(twiddle)
                };
                product.insert(0usize, next);
            }
        }
        // A factor with one entry is not read, so its twist comes from a constant.
        if comptime![round.twisted && round.factors.last().is_some_and(|own| own.extent == 1)] {
            twisted::<F>(product[0usize], round, q)
        } else {
            product[0usize]
        }
    }
}

/// `value` times the root to the power -`step`·`q`/4.
#[cube]
fn twisted<F: Float>(
    value: Complex<F>,
    #[comptime] round: &Round,
    #[comptime] q: usize,
) -> Complex<F> {
    let order = comptime![4 * round.len];
    value.rotated(comptime![order - round.stride * q], order)
}

#[cube]
pub fn swapped<F: Float>(values: &Sequence<Complex<F>>) -> Sequence<Complex<F>> {
    let mut swapped = Sequence::new();
    #[unroll]
    for index in 0..values.len() {
        swapped.push(values[index].swapped());
    }
    swapped
}
