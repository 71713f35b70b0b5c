//! The automorphisms x → xᵏ, which rotate and conjugate the slots of a ciphertext.

use burn::tensor::{AsIndex, Int, Tensor};

use super::{Domain, Ntt, Rns};
use crate::Error;

impl Ntt {
    /// From each polynomial f(x) along `dim` to f(xᵏ), modulo xⁿ + 1 when negacyclic, or xⁿ - 1.
    ///
    /// `k` is any odd number, and counts modulo 2n: it is SEAL's Galois element. The input and the
    /// result are both in `domain`. Coefficients move and may change sign, and the values of a spectrum
    /// only move. A spectrum of [`ml_kem`](Self::ml_kem) goes through its coefficients.
    ///
    /// # Errors
    ///
    /// If `k` is even, or the transform is on a coset.
    ///
    /// # Panics
    ///
    /// As [`forward`](Self::forward) does, or if `x` has more than 2^31 elements.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{Domain, Kind, NttConfig};
    ///
    /// let ntt = NttConfig::new(4, 17).with_kind(Kind::Negacyclic).init()?;
    /// let f = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
    /// // 1 + 2x³ + 3x⁶ + 4x⁹, where x⁴ is -1.
    /// let y = ntt.automorphism(f, 3, Domain::Coefficients, 0)?;
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [1, 4, 17 - 3, 2]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn automorphism<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        k: i64,
        domain: Domain,
        dim: impl AsIndex,
    ) -> Result<Tensor<D, Int>, Error> {
        self.call("Ntt::automorphism")
            .automorphism(x, k, domain, dim.as_index())
    }
}

impl Rns {
    /// [`Ntt::automorphism`] of each limb: from f(x) to f(xᵏ) along `dim`.
    ///
    /// # Errors
    ///
    /// If `k` is even, or the limbs are not all cyclic or all negacyclic.
    ///
    /// # Panics
    ///
    /// As [`Ntt::automorphism`] does, or if `limb_dim` is not another axis with one index for each limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{Domain, Kind, NttConfig, Rns};
    ///
    /// let limb = |p| NttConfig::new(2, p).with_kind(Kind::Negacyclic).init();
    /// let rns = Rns::new(&[limb(17)?, limb(97)?])?;
    /// let x = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// let y = rns.automorphism(x, -1, Domain::Spectrum, 1, 0)?;
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [5, 2, 5, 2]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn automorphism<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        k: i64,
        domain: Domain,
        dim: impl AsIndex,
        limb_dim: impl AsIndex,
    ) -> Result<Tensor<D, Int>, Error> {
        self.call("Rns::automorphism", limb_dim)
            .automorphism(x, k, domain, dim.as_index())
    }
}
