//! Arithmetic on one tensor of residues, and sums along an axis.

use burn::tensor::{AsIndex, Int, Tensor};

use super::{Ntt, Rns};
use crate::check::residues::Unary;

/// These take any shape. No axis need have the transform's length.
impl Ntt {
    /// `-x mod p` for each element.
    ///
    /// # Panics
    ///
    /// If `x` has more than 2^31 elements, or the dtype is not I32, U32, I64 or U64 or cannot hold p - 1.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let x = Tensor::<1, Int>::from_ints([0, 3, -1], &Device::flex());
    /// assert_eq!(ntt.neg_mod(x).try_into_vec_as::<i32>().unwrap(), [0, 14, 1]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn neg_mod<const D: usize>(&self, x: Tensor<D, Int>) -> Tensor<D, Int> {
        self.call("Ntt::neg_mod").each(Unary::Negate, x)
    }

    /// `(scalar·x) mod p` for each element. The scalar may be any integer.
    ///
    /// # Panics
    ///
    /// As [`neg_mod`](Self::neg_mod) does.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let x = Tensor::<1, Int>::from_ints([0, 3, -1], &Device::flex());
    /// assert_eq!(ntt.scale_mod(x, -7).try_into_vec_as::<i32>().unwrap(), [0, 13, 7]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn scale_mod<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        scalar: impl Into<i128>,
    ) -> Tensor<D, Int> {
        self.call("Ntt::scale_mod")
            .each(Unary::Scale(vec![scalar.into()]), x)
    }

    /// `x^exponent mod p` for each element. 0⁰ is 1.
    ///
    /// # Panics
    ///
    /// As [`neg_mod`](Self::neg_mod) does.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let x = Tensor::<1, Int>::from_ints([0, 3, -1], &Device::flex());
    /// assert_eq!(ntt.pow_mod(x, 3).try_into_vec_as::<i32>().unwrap(), [0, 10, 16]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn pow_mod<const D: usize>(&self, x: Tensor<D, Int>, exponent: u64) -> Tensor<D, Int> {
        self.call("Ntt::pow_mod").each(Unary::Power(exponent), x)
    }

    /// `1/x mod p` for each element, as x^(p - 2). A multiple of p has no inverse, and gives 0.
    ///
    /// # Panics
    ///
    /// As [`neg_mod`](Self::neg_mod) does.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let x = Tensor::<1, Int>::from_ints([0, 3, -1], &Device::flex());
    /// assert_eq!(ntt.inv_mod(x).try_into_vec_as::<i32>().unwrap(), [0, 6, 16]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn inv_mod<const D: usize>(&self, x: Tensor<D, Int>) -> Tensor<D, Int> {
        self.call("Ntt::inv_mod").each(Unary::Invert, x)
    }

    /// `Σ x mod p` along `dim`, where Burn's `sum_dim` would overflow. A sum of no terms is 0.
    ///
    /// For [`ml_kem`](Self::ml_kem), the sum of a [`pointwise`](Self::pointwise) product is the
    /// standard's product of a matrix and a vector.
    ///
    /// # Shapes
    ///
    /// Axis `dim` of the result has length 1.
    ///
    /// # Panics
    ///
    /// If `dim` is not an axis of `x`, there are more than 2^31 sums or terms in a sum, or 2^36 terms in
    /// all, or the dtype is not I32, U32, I64 or U64 or cannot hold p - 1.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let x = Tensor::<1, Int>::from_ints([16, 16, i32::MAX], &Device::flex());
    /// assert_eq!(ntt.sum_mod(x, 0).try_into_vec_as::<i32>().unwrap(), [6]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn sum_mod<const D: usize>(&self, x: Tensor<D, Int>, dim: impl AsIndex) -> Tensor<D, Int> {
        self.call("Ntt::sum_mod").sum(x, dim.as_index())
    }

    /// `Σ a·b mod p` along `dim`. No product is stored, and each sum is reduced once.
    ///
    /// It multiplies single elements, so it is no product of [`ml_kem`](Self::ml_kem)'s spectra.
    ///
    /// # Shapes
    ///
    /// Any two that broadcast. Axis `dim` of the result has length 1.
    ///
    /// # Panics
    ///
    /// As [`sum_mod`](Self::sum_mod) does, or if the shapes do not broadcast, or the dtypes or devices
    /// differ.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let matrix = Tensor::<2, Int>::from_ints([[1, 2], [9, 10]], &Device::flex());
    /// let vector = Tensor::<2, Int>::from_ints([[3, 4]], &Device::flex());
    /// assert_eq!(ntt.dot_mod(matrix, vector, 1).try_into_vec_as::<i32>().unwrap(), [11, 16]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn dot_mod<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Ntt::dot_mod").dot([a, b], dim.as_index())
    }
}

/// Axis `limb_dim` has one index for each limb, and p is the prime of an element's limb.
impl Rns {
    /// `-x mod p` for each element.
    ///
    /// # Panics
    ///
    /// As [`Ntt::neg_mod`] does, or if `limb_dim` is not an axis with one index for each
    /// limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let x = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// assert_eq!(rns.neg_mod(x, 0).try_into_vec_as::<i32>().unwrap(), [15, 12, 95, 92]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn neg_mod<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::neg_mod", limb_dim).each(Unary::Negate, x)
    }

    /// `(scalars[i]·x) mod p` for each element of limb i. The scalars may be any integers.
    ///
    /// # Panics
    ///
    /// As [`Ntt::scale_mod`] does, or if `limb_dim` is not an axis with one index for each
    /// limb, or `scalars` has another length.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let x = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// assert_eq!(rns.scale_mod(x, &[4, -1], 0).try_into_vec_as::<i32>().unwrap(), [8, 3, 95, 92]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn scale_mod<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        scalars: &[impl Copy + Into<i128>],
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        let scalars = scalars.iter().map(|&scalar| scalar.into()).collect();
        self.call("Rns::scale_mod", limb_dim)
            .each(Unary::Scale(scalars), x)
    }

    /// `x^exponent mod p` for each element. 0⁰ is 1.
    ///
    /// # Panics
    ///
    /// As [`Ntt::pow_mod`] does, or if `limb_dim` is not an axis with one index for each
    /// limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let x = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// assert_eq!(rns.pow_mod(x, 3, 0).try_into_vec_as::<i32>().unwrap(), [8, 6, 8, 28]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn pow_mod<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        exponent: u64,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::pow_mod", limb_dim)
            .each(Unary::Power(exponent), x)
    }

    /// `1/x mod p` for each element. A multiple of p gives 0.
    ///
    /// # Panics
    ///
    /// As [`Ntt::inv_mod`] does, or if `limb_dim` is not an axis with one index for each
    /// limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let x = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// assert_eq!(rns.inv_mod(x, 0).try_into_vec_as::<i32>().unwrap(), [9, 7, 49, 39]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn inv_mod<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::inv_mod", limb_dim).each(Unary::Invert, x)
    }

    /// `Σ x mod p` along `dim`, which has length 1 in the result.
    ///
    /// # Panics
    ///
    /// As [`Ntt::sum_mod`] does, or if `limb_dim` is not another axis with one index for each
    /// limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let x = Tensor::<2, Int>::from_ints([[12, 15], [12, 15]], &Device::flex());
    /// assert_eq!(rns.sum_mod(x, 1, 0).try_into_vec_as::<i32>().unwrap(), [10, 27]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn sum_mod<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        dim: impl AsIndex,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::sum_mod", limb_dim).sum(x, dim.as_index())
    }

    /// `Σ a·b mod p` along `dim`, which has length 1 in the result. The shapes broadcast. Key switching
    /// takes it along the digits.
    ///
    /// # Panics
    ///
    /// As [`Ntt::dot_mod`] does, or if `limb_dim` is not another axis with one index for each
    /// limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let x = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// assert_eq!(rns.dot_mod(x.clone(), x, 1, 0).try_into_vec_as::<i32>().unwrap(), [12, 29]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn dot_mod<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::dot_mod", limb_dim)
            .dot([a, b], dim.as_index())
    }
}
