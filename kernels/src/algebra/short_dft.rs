//! Short discrete Fourier transforms, unrolled in registers with constant twiddles.

use cubecl::prelude::*;

use super::{Complex, constant};
use crate::{tables::unit_root, tile::extend};

/// The forward transform of any short sequence, in natural order.
#[cube]
pub fn dft<F: Float>(x: &Sequence<Complex<F>>) -> Sequence<Complex<F>> {
    let len = x.len().comptime();
    let split = comptime![Split::of(len)];
    if comptime![split.is_some()] {
        composite::<F>(x, comptime![split.unwrap()])
    } else if comptime![len == 2] {
        let mut bins = Sequence::new();
        bins.push(x[0usize].plus(x[1usize]));
        bins.push(x[0usize].minus(x[1usize]));
        bins
    } else {
        odd_prime::<F>(x)
    }
}

/// A length as `first`·`second`: transforms of length `first`, then of length `second`.
#[derive(Clone, Copy)]
struct Split {
    first: usize,
    second: usize,
    /// Coprime factors need no twiddles between them (Good and Thomas).
    coprime: bool,
}

impl Split {
    fn of(len: usize) -> Option<Self> {
        let prime = (2..len).find(|&factor| len.is_multiple_of(factor))?;
        let mut power = prime;
        while len.is_multiple_of(power * prime) {
            power *= prime;
        }
        let first = match power < len {
            true => power,
            false if len.is_multiple_of(8) => 4,
            false => prime,
        };
        Some(Self {
            first,
            second: len / first,
            coprime: power < len,
        })
    }

    /// The input that is value `j` of the first transform number `group`.
    fn input(self, j: usize, group: usize) -> usize {
        let group_step = if self.coprime { self.first } else { 1 };
        (j * self.second + group * group_step) % (self.first * self.second)
    }

    /// Which output of the second transform number `bin % first` is `bin`.
    fn output(self, bin: usize) -> usize {
        match self.coprime {
            true => bin % self.second,
            false => bin / self.first,
        }
    }

    fn twiddle_power(self, k: usize, group: usize) -> usize {
        if self.coprime { 0 } else { k * group }
    }
}

#[cube]
fn composite<F: Float>(x: &Sequence<Complex<F>>, #[comptime] split: Split) -> Sequence<Complex<F>> {
    let len = comptime![split.first * split.second];
    let mut firsts = Sequence::<Sequence<Complex<F>>>::new();
    #[unroll]
    for group in 0..split.second {
        let mut values = Sequence::new();
        #[unroll]
        for j in 0..split.first {
            values.push(x[split.input(j, group)]);
        }
        firsts.push(dft::<F>(&values));
    }

    let mut seconds = Sequence::<Sequence<Complex<F>>>::new();
    #[unroll]
    for k in 0..split.first {
        let mut values = Sequence::new();
        #[unroll]
        for group in 0..split.second {
            values.push(firsts[group][k].rotated(split.twiddle_power(k, group), len));
        }
        seconds.push(dft::<F>(&values));
    }

    let mut bins = Sequence::new();
    #[unroll]
    for bin in 0..len {
        bins.push(seconds[bin % split.first][split.output(bin)]);
    }
    bins
}

/// Bins k and n - k share the cosine sum over x\[j\] + x\[n - j\] and the sine sum over
/// x\[j\] - x\[n - j\], which quarters the multiplications.
#[cube]
fn odd_prime<F: Float>(x: &Sequence<Complex<F>>) -> Sequence<Complex<F>> {
    let len = x.len().comptime();
    let half = comptime![len / 2];
    let mut sums = Sequence::<Complex<F>>::new();
    let mut differences = Sequence::<Complex<F>>::new();
    let mut bins = Sequence::new();
    extend::<Complex<F>>(&mut bins, x);
    #[unroll]
    for j in 0..half {
        sums.push(x[j + 1].plus(x[len - 1 - j]));
        differences.push(x[j + 1].minus(x[len - 1 - j]));
        let total = bins[0usize].plus(sums[j]);
        bins.insert(0usize, total);
    }

    #[unroll]
    for k in 1..half + 1 {
        let root = comptime![unit_root(k, len)];
        let mut even = ComptimeCell::<Complex<F>>::new(
            x[0usize].plus_scaled(sums[0usize], constant::<F>(root.re)),
        );
        let mut odd =
            ComptimeCell::<Complex<F>>::new(differences[0usize].scaled(constant::<F>(root.im)));
        #[unroll]
        for j in 1..half {
            let root = comptime![unit_root((j + 1) * k, len)];
            even.store(even.read().plus_scaled(sums[j], constant::<F>(root.re)));
            odd.store(
                odd.read()
                    .plus_scaled(differences[j], constant::<F>(root.im)),
            );
        }
        bins.insert(k, even.read().minus(odd.read().times_minus_i()));
        bins.insert(len - k, even.read().plus(odd.read().times_minus_i()));
    }
    bins
}
