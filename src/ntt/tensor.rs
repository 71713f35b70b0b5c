//! The methods of [`Ntt`] on Burn tensors.

use burn::tensor::{AsIndex, Int, Shape, Tensor};

use super::Ntt;
use crate::map::ExactOp;
use crate::{check, operand, ops};

/// Tensors are I32, U32, I64 or U64, and a result has the dtype of its input. Inputs of any value,
/// negative too, are taken modulo p. Outputs lie in `[0, p)`.
impl Ntt {
    /// Coefficients to spectrum along `dim`: `X[k] = Σ x[j]·ω^(jk) mod p`. A negacyclic transform
    /// multiplies `x[j]` by ψ^j first.
    ///
    /// # Shapes
    ///
    /// Axis `dim` has the transform's length n. The result has the shape of `x`.
    ///
    /// # Panics
    ///
    /// If `dim` is not an axis of length n, or `x` is not I32, U32, I64 or U64.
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
        self.transform("Ntt::forward", x, dim.as_index(), ExactOp::Forward)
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
        self.transform("Ntt::inverse", x, dim.as_index(), ExactOp::Inverse)
    }

    /// The product of two spectra along `dim`: `a[k]·b[k] mod p`. It is the spectrum of the product
    /// of their polynomials.
    ///
    /// # Shapes
    ///
    /// Axis `dim` of both has the transform's length n. The other axes broadcast.
    ///
    /// # Panics
    ///
    /// If `dim` is not an axis of length n in both, the shapes do not broadcast, the dtypes or
    /// devices differ, or the dtype is not I32, U32, I64 or U64.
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
        self.product("Ntt::pointwise", a, b, dim.as_index(), ExactOp::Pointwise)
    }

    /// The product of two polynomials along `dim`, modulo p and xⁿ - 1, or xⁿ + 1 when negacyclic.
    /// It takes and returns coefficients, the constant one first.
    ///
    /// # Shapes
    ///
    /// Axis `dim` of both has the transform's length n. The other axes broadcast.
    ///
    /// # Panics
    ///
    /// As [`pointwise`](Self::pointwise) does.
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
        self.product("Ntt::multiply", a, b, dim.as_index(), ExactOp::Multiply)
    }

    #[track_caller]
    fn transform<const D: usize>(
        &self,
        function: &str,
        x: Tensor<D, Int>,
        dim: isize,
        op: ExactOp,
    ) -> Tensor<D, Int> {
        operand::word(function, "x", &x);
        let map = check::ntt_map(function, &x.dims(), dim, self.parameters(), op);
        ops::exact_unary(&map, x)
    }

    #[track_caller]
    fn product<const D: usize>(
        &self,
        function: &str,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: isize,
        op: ExactOp,
    ) -> Tensor<D, Int> {
        operand::word(function, "a", &a);
        operand::alike(function, ("a", &a), ("b", &b));
        let (map, shape) =
            check::ntt_product_map(function, &a.dims(), &b.dims(), dim, self.parameters(), op);
        let broadcast = |x: Tensor<D, Int>| match x.dims()[..] == shape[..] {
            true => x,
            false => x.expand(Shape::from(&shape[..])),
        };
        ops::exact_binary(&map, broadcast(a), broadcast(b))
    }
}
