//! Changes of the primes in which integers are written.

use std::iter::zip;
use std::sync::Arc;

use super::{ExactOp, NttMap, NttParameters};
use crate::field;

/// Fast base conversion. The limbs are cut into digits of `digit_len`, of which the last may be
/// shorter. With Q the product of a digit's primes, it gives Σ \[xᵢ·(Q/qᵢ)⁻¹ mod qᵢ\]·Q/qᵢ modulo each
/// prime of `onto`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BaseConversion {
    /// Distinct primes, one for each index along `limb_dim` of the input.
    pub from: Arc<[u64]>,
    /// Any primes, one for each index along `limb_dim` of the output.
    pub onto: Arc<[u64]>,
    /// The axis of the limbs.
    pub limb_dim: usize,
    /// From 1 to the number of limbs.
    pub digit_len: usize,
    /// An axis that has length 1 in the input, and counts the digits in the output. Without one
    /// there is one digit.
    pub digit_dim: Option<usize>,
}

/// Division by the product P of the last primes, whose limbs it drops. It gives (x + h - r)/P, where r
/// is the [`BaseConversion`] of the dropped limbs of x + h.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Division {
    /// The transforms of the input's limbs, whose primes are distinct.
    pub ntt: NttParameters,
    /// At least one, and fewer than all.
    pub dropped: usize,
    /// Whether h is (P - 1)/2, rather than 0.
    pub rounds: bool,
    /// The axis of the limbs.
    pub limb_dim: usize,
    /// The axis along which the input and the output are spectra, if they are.
    pub spectrum_dim: Option<usize>,
}

/// The constants of either. With yᵢ = (xᵢ + `offset`)·`factor` for each source of a digit, in
/// \[0, prime), a target is `offset` + Σ `weights[i]`·yᵢ, plus `factor` times its own limb of x.
#[derive(Clone, Debug)]
pub struct Mixing {
    /// The limbs that are converted.
    pub sources: Vec<MixedLimb>,
    /// The limbs of the result.
    pub targets: Vec<MixedLimb>,
    /// As in [`BaseConversion`].
    pub digit_len: usize,
}

/// One limb of a [`Mixing`], whose formulas have the fields. All are residues of the prime.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the formulas have them")]
pub struct MixedLimb {
    pub prime: u64,
    pub offset: u64,
    pub factor: u64,
    pub weights: Vec<u64>,
}

impl BaseConversion {
    /// The number of digits.
    pub fn digits(&self) -> usize {
        self.from.len().div_ceil(self.digit_len)
    }

    /// Its constants. No target has a limb of its own.
    pub fn mixing(&self) -> Mixing {
        Mixing::of_digits(&self.from, &self.onto, self.digit_len)
    }
}

impl Division {
    /// The number of limbs in the result.
    pub fn kept(&self) -> usize {
        self.ntt.limbs.len() - self.dropped
    }

    /// For spectra along `dim`: the inverse of the dropped limbs, and the transform of the kept ones.
    pub fn transforms(&self, dim: usize) -> [NttMap; 2] {
        let (kept, dropped) = self.ntt.limbs.split_at(self.kept());
        [(ExactOp::Inverse, dropped), (ExactOp::Forward, kept)].map(|(op, limbs)| NttMap {
            op,
            ntt: NttParameters {
                limbs: limbs.into(),
                ..self.ntt
            },
            dim,
            limb_dim: Some(self.limb_dim),
        })
    }

    /// Its constants on coefficients.
    pub fn mixing(&self) -> Mixing {
        let primes = self.ntt.moduli();
        let (kept, dropped) = primes.split_at(self.kept());
        let mut mixing = Mixing::of_digits(dropped, kept, dropped.len());
        for target in &mut mixing.targets {
            let times = |a, b: &u64| field::mul(a, *b, target.prime);
            target.factor = field::inverse(dropped.iter().fold(1, times), target.prime);
            let negated = target.prime - target.factor;
            (target.weights.iter_mut()).for_each(|weight| *weight = times(negated, weight));
            if self.rounds {
                // h/P is (1 - 1/P)/2.
                target.offset = times(negated + 1, &target.prime.div_ceil(2));
            }
        }
        if self.rounds {
            // 2h is -1 modulo each prime of P.
            (mixing.sources.iter_mut()).for_each(|source| source.offset = source.prime / 2);
        }
        mixing
    }
}

impl Mixing {
    fn of_digits(from: &[u64], onto: &[u64], digit_len: usize) -> Self {
        let limb = |prime, factor, weights| MixedLimb {
            prime,
            offset: 0,
            factor,
            weights,
        };
        let mut sources = Vec::new();
        for digit in from.chunks(digit_len) {
            sources.extend(digit.iter().map(|&prime| {
                let others = digit.iter().filter(|&&other| other != prime);
                let cofactor = others.fold(1, |product, &other| field::mul(product, other, prime));
                limb(prime, field::inverse(cofactor, prime), Vec::new())
            }));
        }
        let target = |&prime: &u64| {
            let digits = from.chunks(digit_len);
            limb(
                prime,
                0,
                digits.flat_map(|digit| cofactors(digit, prime)).collect(),
            )
        };
        Self {
            sources,
            targets: onto.iter().map(target).collect(),
            digit_len,
        }
    }
}

/// For each of `primes`, the product of the others modulo `modulus`, which may be one of them.
fn cofactors(primes: &[u64], modulus: u64) -> Vec<u64> {
    let running = |product: &mut u64, &prime: &u64| {
        Some(std::mem::replace(
            product,
            field::mul(*product, prime, modulus),
        ))
    };
    let after = Vec::from_iter(primes.iter().rev().scan(1, running));
    let both = zip(primes.iter().scan(1, running), after.into_iter().rev());
    both.map(|(before, after)| field::mul(before, after, modulus))
        .collect()
}
