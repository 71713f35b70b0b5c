//! Changes of base: conversion to other primes, and division by the last ones.

use burn::tensor::{AsIndex, Int, Tensor};

use super::{Domain, Rns};
use crate::Error;
use crate::check::bases::{Digits, Divisor};

/// Below, Q is the product of the primes qᵢ, and x is the integer in \[0, Q) that the residues xᵢ along
/// `limb_dim` stand for.
impl Rns {
    /// Fast base conversion of coefficients: `Σ [xᵢ·(Q/qᵢ)⁻¹ mod qᵢ]·(Q/qᵢ)` modulo each prime of `onto`,
    /// where each bracket is in \[0, qᵢ).
    ///
    /// That sum is x + u·Q, for one u from 0 to the number of limbs less one. A prime that both bases
    /// have gets its own residue back. This is SEAL's `BaseConverter::fast_convert`, and OpenFHE's
    /// `ApproxSwitchCRTBasis` in its default build.
    ///
    /// # Shapes
    ///
    /// Axis `limb_dim` has one index for each limb of this system in `x`, and of `onto` in the result.
    /// The other axes are free.
    ///
    /// # Errors
    ///
    /// If this system has a prime twice, or `onto` has another length n.
    ///
    /// # Panics
    ///
    /// If `limb_dim` is not as above, the dtype is not I32, U32, I64 or U64 or cannot hold the residues
    /// of both systems, or either tensor has more than 2^31 integers or 2^36 residues.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let base = |primes: &[u64]| {
    ///     Rns::new(&Vec::from_iter(primes.iter().map(|&p| NttConfig::new(1, p).init().unwrap())))
    /// };
    /// // 100 modulo 17 and 97 comes back as 100 + 17·97.
    /// let x = Tensor::<1, Int>::from_ints([15, 3], &Device::flex());
    /// let y = base(&[17, 97])?.convert(x, 0, &base(&[17, 12289])?)?;
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [15, 1749]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn convert<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        limb_dim: impl AsIndex,
        onto: &Rns,
    ) -> Result<Tensor<D, Int>, Error> {
        self.call("Rns::convert", limb_dim)
            .convert(x, None, &onto.parameters)
    }

    /// [`convert`](Self::convert) of each digit on its own, in one launch. A digit is a run of
    /// `digit_len` limbs, and the last may be shorter. This is the ModUp of hybrid key switching.
    ///
    /// # Shapes
    ///
    /// As for [`convert`](Self::convert). Axis `digit_dim` has length 1 in `x`, and one index for each
    /// digit in the result.
    ///
    /// # Errors
    ///
    /// As [`convert`](Self::convert), or if `digit_len` is 0.
    ///
    /// # Panics
    ///
    /// As [`convert`](Self::convert) does, or if `digit_dim` is not another axis of length 1.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let base = |primes: &[u64]| {
    ///     Rns::new(&Vec::from_iter(primes.iter().map(|&p| NttConfig::new(1, p).init().unwrap())))
    /// };
    /// let x = Tensor::<2, Int>::from_ints([[15, 3, 40]], &Device::flex());
    /// let y = base(&[17, 97, 113])?.convert_digits(x, 2, 0, 1, &base(&[17, 12289])?)?;
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [15, 1749, 6, 40]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn convert_digits<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        digit_len: usize,
        digit_dim: impl AsIndex,
        limb_dim: impl AsIndex,
        onto: &Rns,
    ) -> Result<Tensor<D, Int>, Error> {
        let digits = Digits {
            len: digit_len,
            dim: digit_dim.as_index(),
        };
        self.call("Rns::convert_digits", limb_dim)
            .convert(x, Some(digits), &onto.parameters)
    }

    /// Divides each coefficient by the last prime q, and rounds it to the nearest integer:
    /// `⌊(x + (q - 1)/2) / q⌋` modulo each other prime. That is exact, and q is odd, so there is no tie.
    ///
    /// The input and the result are both in `domain`. This is SEAL's `divide_and_round_q_last_inplace`,
    /// and OpenFHE's `DropLastElementAndScale`. The result belongs to the [`subset`](Self::subset) without
    /// the last limb.
    ///
    /// # Shapes
    ///
    /// Axis `dim` has length n. Axis `limb_dim` has one index for each limb, and one fewer in the result.
    ///
    /// # Errors
    ///
    /// If this system has only one limb, or a prime twice.
    ///
    /// # Panics
    ///
    /// As [`forward`](Self::forward) does, or if `x` has more than 2^31 coefficients.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{Domain, NttConfig, Rns};
    ///
    /// let base = |primes: &[u64]| {
    ///     Rns::new(&Vec::from_iter(primes.iter().map(|&p| NttConfig::new(1, p).init().unwrap())))
    /// };
    /// // 1000/17 is 58.8.
    /// let x = Tensor::<2, Int>::from_ints([[1000 % 97], [1000 % 17]], &Device::flex());
    /// let y = base(&[97, 17])?.rescale(x, Domain::Coefficients, 1, 0)?;
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [59]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn rescale<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        domain: Domain,
        dim: impl AsIndex,
        limb_dim: impl AsIndex,
    ) -> Result<Tensor<D, Int>, Error> {
        self.call("Rns::rescale", limb_dim)
            .divide(x, Divisor::RESCALING, domain, dim.as_index())
    }

    /// Divides each coefficient by the product P of the last `count` primes, as key switching does at
    /// its end: `(x - r)/P` modulo each other prime, where r is [`convert`](Self::convert) of those limbs.
    ///
    /// That is ⌊x/P⌋ - u, for one u from 0 to `count` - 1. The input and the result are both in `domain`.
    /// This is OpenFHE's `ApproxModDown` with no plaintext modulus, and the formula of SEAL's `fast_floor`.
    ///
    /// # Shapes
    ///
    /// Axis `dim` has length n. Axis `limb_dim` has one index for each limb, and `count` fewer in the
    /// result.
    ///
    /// # Errors
    ///
    /// If `count` is 0 or leaves no limb, or this system has a prime twice.
    ///
    /// # Panics
    ///
    /// As [`rescale`](Self::rescale) does.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{Domain, NttConfig, Rns};
    ///
    /// let base = |primes: &[u64]| {
    ///     Rns::new(&Vec::from_iter(primes.iter().map(|&p| NttConfig::new(1, p).init().unwrap())))
    /// };
    /// let x = Tensor::<2, Int>::from_ints([[1000 % 97], [1000 % 17]], &Device::flex());
    /// let y = base(&[97, 17])?.mod_down(x, 1, Domain::Coefficients, 1, 0)?;
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [58]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn mod_down<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        count: usize,
        domain: Domain,
        dim: impl AsIndex,
        limb_dim: impl AsIndex,
    ) -> Result<Tensor<D, Int>, Error> {
        self.call("Rns::mod_down", limb_dim).divide(
            x,
            Divisor::flooring(count),
            domain,
            dim.as_index(),
        )
    }
}
