//! The methods of [`Ntt`] on Burn tensors.

use burn::tensor::{AsIndex, Int, Tensor};
use butterfly_plan::op::{ElementOp, ExactOp};

use super::Ntt;
use crate::{check, operand, ops};

/// Tensors are I32, U32, I64 or U64, wide enough for p - 1, and a result has the dtype of its input.
/// Inputs of any value, negative too, are taken modulo p. Outputs lie in `[0, p)`.
impl Ntt {
    /// Coefficients to spectrum along `dim`: `X[k] = Σ x[j]·ω^(jk) mod p`. A negacyclic transform
    /// multiplies `x[j]` by ψ^j first, and one on a coset by shift^j.
    ///
    /// # Shapes
    ///
    /// Axis `dim` has the transform's length n. The result has the shape of `x`.
    ///
    /// # Panics
    ///
    /// If `dim` is not an axis of length n, `x` has more than 2^31 rows or 2^36 elements, or the
    /// dtype is not I32, U32, I64 or U64 or cannot hold p - 1.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let x = Tensor::<1, Int>::from_ints([0, 1, 0, 0], &Device::flex());
    /// let powers_of_the_root = ntt.forward(x, 0);
    /// assert_eq!(powers_of_the_root.try_into_vec_as::<i32>().unwrap(), [1, 13, 16, 4]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn forward<const D: usize>(&self, x: Tensor<D, Int>, dim: impl AsIndex) -> Tensor<D, Int> {
        self.call("Ntt::forward")
            .transform(ExactOp::Forward, x, dim.as_index())
    }

    /// Spectrum to coefficients along `dim`: the inverse of [`forward`](Self::forward), the factor
    /// 1/n included.
    ///
    /// # Shapes
    ///
    /// Axis `dim` has the transform's length n. The result has the shape of `x`.
    ///
    /// # Panics
    ///
    /// As [`forward`](Self::forward) does.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let x = Tensor::<1, Int>::from_ints([-1, 2, 3, 21], &Device::flex());
    /// let residues = ntt.inverse(ntt.forward(x, 0), 0);
    /// assert_eq!(residues.try_into_vec_as::<i32>().unwrap(), [16, 2, 3, 4]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn inverse<const D: usize>(&self, x: Tensor<D, Int>, dim: impl AsIndex) -> Tensor<D, Int> {
        self.call("Ntt::inverse")
            .transform(ExactOp::Inverse, x, dim.as_index())
    }

    /// The product of two spectra along `dim`: `a[k]·b[k] mod p`. It is the spectrum of the product
    /// of their polynomials. For [`ml_kem`](Self::ml_kem) it is the product of each pair.
    ///
    /// # Shapes
    ///
    /// Axis `dim` of both has the transform's length n. The other axes broadcast.
    ///
    /// # Panics
    ///
    /// If `dim` is not an axis of length n in both, the shapes do not broadcast, the dtypes or
    /// devices differ, or the dtype is not I32, U32, I64 or U64 or cannot hold p - 1. Also if the
    /// result has more than 2^31 elements.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let one_plus_x = Tensor::<1, Int>::from_ints([1, 1, 0, 0], &Device::flex());
    /// let spectrum = ntt.forward(one_plus_x, 0);
    /// let square = ntt.inverse(ntt.pointwise(spectrum.clone(), spectrum, 0), 0);
    /// assert_eq!(square.try_into_vec_as::<i32>().unwrap(), [1, 2, 1, 0]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn pointwise<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Ntt::pointwise")
            .product(ExactOp::Pointwise, [a, b], dim.as_index())
    }

    /// The product of two polynomials along `dim`, modulo p and xⁿ - 1, or xⁿ + 1 when negacyclic.
    /// It takes and returns coefficients, the constant one first.
    ///
    /// On the coset of a shift s, the product is modulo xⁿ - sⁿ, the polynomial that is zero on
    /// that coset: a term that comes round is multiplied by sⁿ.
    ///
    /// # Shapes
    ///
    /// Axis `dim` of both has the transform's length n. The other axes broadcast.
    ///
    /// # Panics
    ///
    /// As [`pointwise`](Self::pointwise) does, but the result may have 2^31 rows and 2^36 elements.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{Kind, NttConfig};
    ///
    /// let device = Device::flex();
    /// let ntt = NttConfig::new(4, 17).with_kind(Kind::Negacyclic).init()?;
    /// let a = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &device);
    /// let x = Tensor::<1, Int>::from_ints([0, 1, 0, 0], &device);
    /// // 4x⁴ comes round as -4.
    /// assert_eq!(ntt.multiply(a, x, 0).try_into_vec_as::<i32>().unwrap(), [13, 1, 2, 3]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn multiply<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Ntt::multiply")
            .product(ExactOp::Multiply, [a, b], dim.as_index())
    }

    /// The low-degree extension along `dim`: from a polynomial's values at this transform's points
    /// to its values at those of `onto`. It is `onto.forward` of `self.inverse(x)` padded with
    /// zeros, so `x` is in this transform's order and the result in that of `onto`.
    ///
    /// # Shapes
    ///
    /// Axis `dim` of `x` has this transform's length, and that of the result has the length of
    /// `onto`.
    ///
    /// # Panics
    ///
    /// As [`forward`](Self::forward) does; if the result has more than 2^36 elements; if `onto` is
    /// shorter or has another modulus; or if either transform is [`ml_kem`](Self::ml_kem).
    ///
    /// # Example
    ///
    /// Plonky3's `coset_lde_batch(matrix, added_bits, shift)` extends each column of a row-major
    /// matrix. Give `onto` [`Order::BitReversed`](super::Order::BitReversed) for the result of
    /// `bit_reverse_rows` after it.
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{BABY_BEAR, Kind, NttConfig};
    ///
    /// let (height, added_bits, shift) = (2, 1, 31);
    /// let trace = NttConfig::new(height, BABY_BEAR).init()?;
    /// let coset = NttConfig::new(height << added_bits, BABY_BEAR).with_kind(Kind::Coset(shift));
    ///
    /// // The columns are 5 and 2 + x, at x = 1 and x = -1.
    /// let matrix = Tensor::<2, Int>::from_ints([[5, 3], [5, 1]], &Device::flex());
    /// let extended = trace.extend(matrix, 0, &coset.init()?);
    /// assert_eq!(extended.dims(), [4, 2]);
    /// assert_eq!(extended.try_into_vec_as::<i32>().unwrap()[..2], [5, 2 + 31]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn extend<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        dim: impl AsIndex,
        onto: &Ntt,
    ) -> Tensor<D, Int> {
        const FUNCTION: &str = "Ntt::extend";
        let word = operand::word(FUNCTION, "x", &x);
        let (ntt, onto) = (self.parameters(), onto.parameters());
        let [inverse, forward] =
            check::extension_maps(FUNCTION, &x.dims(), word, dim.as_index(), ntt, onto);
        ops::exact(&forward, ops::exact::<D>(&inverse, x))
    }

    /// `(a + b) mod p` for each element, with no overflow.
    ///
    /// # Shapes
    ///
    /// Any two that broadcast. No axis need have the transform's length.
    ///
    /// # Panics
    ///
    /// If the shapes do not broadcast, the result has more than 2^31 elements, the dtypes or devices
    /// differ, or the dtype is not I32, U32, I64 or U64 or cannot hold p - 1.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let a = Tensor::<1, Int>::from_ints([1, 9, -1], &Device::flex());
    /// let b = Tensor::<1, Int>::from_ints([10], &Device::flex());
    /// assert_eq!(ntt.add_mod(a, b).try_into_vec_as::<i32>().unwrap(), [11, 2, 9]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn add_mod<const D: usize>(&self, a: Tensor<D, Int>, b: Tensor<D, Int>) -> Tensor<D, Int> {
        self.call("Ntt::add_mod")
            .elementwise(ElementOp::Add, [a, b])
    }

    /// `(a - b) mod p` for each element, with no overflow.
    ///
    /// # Shapes
    ///
    /// Any two that broadcast. No axis need have the transform's length.
    ///
    /// # Panics
    ///
    /// As [`add_mod`](Self::add_mod) does.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let a = Tensor::<1, Int>::from_ints([1, 9, -1], &Device::flex());
    /// let b = Tensor::<1, Int>::from_ints([10], &Device::flex());
    /// assert_eq!(ntt.sub_mod(a, b).try_into_vec_as::<i32>().unwrap(), [8, 16, 6]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn sub_mod<const D: usize>(&self, a: Tensor<D, Int>, b: Tensor<D, Int>) -> Tensor<D, Int> {
        self.call("Ntt::sub_mod")
            .elementwise(ElementOp::Subtract, [a, b])
    }

    /// `(a·b) mod p` for each element, with no overflow.
    ///
    /// # Shapes
    ///
    /// Any two that broadcast. No axis need have the transform's length.
    ///
    /// # Panics
    ///
    /// As [`add_mod`](Self::add_mod) does.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::NttConfig;
    ///
    /// let ntt = NttConfig::new(4, 17).init()?;
    /// let a = Tensor::<1, Int>::from_ints([1, 9, -1], &Device::flex());
    /// let b = Tensor::<1, Int>::from_ints([10], &Device::flex());
    /// assert_eq!(ntt.mul_mod(a, b).try_into_vec_as::<i32>().unwrap(), [10, 5, 7]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn mul_mod<const D: usize>(&self, a: Tensor<D, Int>, b: Tensor<D, Int>) -> Tensor<D, Int> {
        self.call("Ntt::mul_mod")
            .elementwise(ElementOp::Multiply, [a, b])
    }
}
