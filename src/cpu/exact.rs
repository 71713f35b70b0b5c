//! Runs an [`ExactMap`].

use std::iter::zip;

use butterfly_plan::field;
use butterfly_plan::op::{ExactMap, Rule};
use ndarray::{ArrayD, ArrayViewD};

use super::rows::{Pass, map_rows};
use super::{Word, ntt, sums};

/// Applies `map` to its operands, which share a shape off its axis. The output is in standard
/// layout.
pub(crate) fn exact<I: Word>(map: &ExactMap, inputs: &[ArrayViewD<I>]) -> ArrayD<I> {
    // An empty batch must not pay for tables, which may take gigabytes.
    if inputs[0].is_empty() {
        return ArrayD::default(map.output_shape(inputs[0].shape()));
    }
    match *map {
        ExactMap::Ntt(ref map) => ntt::run_transform(map, inputs),
        ExactMap::Elementwise {
            op,
            ref moduli,
            limb_dim,
        } => ntt::run_elementwise(op, moduli, limb_dim, inputs),
        ExactMap::Unary {
            ref op,
            ref moduli,
            limb_dim,
        } => ntt::run_unary(op, moduli, limb_dim, &inputs[0]),
        ExactMap::Sum {
            dim,
            ref moduli,
            limb_dim,
        } => ntt::run_sum(dim, moduli, limb_dim, inputs),
        ExactMap::Conversion(ref map) => ntt::run_conversion(map, &inputs[0]),
        ExactMap::Division(ref map) => ntt::run_division(map, &inputs[0]),
        ExactMap::Convolution(ref map) => ntt::run_convolution(map, inputs),
        ExactMap::Stages {
            dim,
            stage,
            modulus,
        } => match modulus {
            None => run_stages(Wrapping, &inputs[0], dim, stage),
            Some(prime) => run_stages(Prime(prime), &inputs[0], dim, stage),
        },
        ExactMap::Product {
            modulus,
            scale,
            ranks,
        } => match modulus {
            None => product(Wrapping, inputs, scale, ranks),
            Some(prime) => product(Prime(prime), inputs, scale, ranks),
        },
    }
}

/// Arithmetic on values that [`reduce`](Self::reduce) gave.
trait Ring: Copy + Sync {
    fn reduce<I: Word>(self, word: I) -> u64;
    fn add(self, a: u64, b: u64) -> u64;
    fn sub(self, a: u64, b: u64) -> u64;
    fn mul(self, a: u64, b: u64) -> u64;
}

/// Modulo 2^64, whose low bits are the result modulo 2^32.
#[derive(Clone, Copy)]
struct Wrapping;

impl Ring for Wrapping {
    #[inline]
    fn reduce<I: Word>(self, word: I) -> u64 {
        word.wrapped()
    }

    #[inline]
    fn add(self, a: u64, b: u64) -> u64 {
        a.wrapping_add(b)
    }

    #[inline]
    fn sub(self, a: u64, b: u64) -> u64 {
        a.wrapping_sub(b)
    }

    #[inline]
    fn mul(self, a: u64, b: u64) -> u64 {
        a.wrapping_mul(b)
    }
}

#[derive(Clone, Copy)]
struct Prime(u64);

impl Ring for Prime {
    #[inline]
    fn reduce<I: Word>(self, word: I) -> u64 {
        match word.wrapped() {
            value if I::IS_SIGNED && (value as i64) < 0 => {
                self.sub(0, value.wrapping_neg() % self.0)
            }
            value if value < self.0 => value,
            value => value % self.0,
        }
    }

    /// As a difference, since a sum of residues may not fit in 64 bits.
    #[inline]
    fn add(self, a: u64, b: u64) -> u64 {
        self.sub(a, self.0 - b)
    }

    #[inline]
    fn sub(self, a: u64, b: u64) -> u64 {
        a.wrapping_sub(b)
            .wrapping_add(if a < b { self.0 } else { 0 })
    }

    #[inline]
    fn mul(self, a: u64, b: u64) -> u64 {
        field::mul(a, b, self.0)
    }
}

fn run_stages<I: Word>(ring: impl Ring, x: &ArrayViewD<I>, dim: usize, stage: Rule) -> ArrayD<I> {
    sums::along_axis(
        x,
        dim,
        stage,
        |word| I::from_wrapped(ring.reduce(word)),
        |a, b| I::from_wrapped(ring.add(a.wrapped(), b.wrapped())),
        |a, b| I::from_wrapped(ring.sub(a.wrapped(), b.wrapped())),
    )
}

fn product<I: Word>(
    ring: impl Ring,
    inputs: &[ArrayViewD<I>],
    scale: u64,
    ranks: Option<usize>,
) -> ArrayD<I> {
    let shape = inputs[0].shape();
    let last_long_axis = shape.iter().rposition(|&len| len > 1);
    let dim = ranks.or(last_long_axis).unwrap_or(0);
    let store = |value| {
        I::from_wrapped(if scale == 1 {
            value
        } else {
            ring.mul(value, scale)
        })
    };
    let mut outputs = map_rows(inputs, Pass::whole(dim, shape[dim]), &|| {
        Box::new(|[a, b], [output, _]| {
            let term = |(&a, &b): (&I, &I)| ring.mul(ring.reduce(a), ring.reduce(b));
            for (r, word) in output.iter_mut().enumerate() {
                *word = store(match ranks {
                    None => term((&a[r], &b[r])),
                    Some(_) => zip(a, b[..=r].iter().rev())
                        .map(term)
                        .fold(0, |sum, term| ring.add(sum, term)),
                });
            }
        })
    });
    outputs.swap_remove(0)
}
