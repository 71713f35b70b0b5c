//! The same transforms and convolutions modulo a prime.

use burn::tensor::{AsIndex, Int, Tensor};
use butterfly_plan::field;
use butterfly_plan::op::{Rule, Zeta};

use super::algebra::Integers;
use super::compose::{Join, convolve, transform};
use crate::Error;

/// Arithmetic modulo an odd prime p below 2^64. It serves any device.
///
/// Each method has the formula and the shapes of the function of its name. Tensors are I32, U32,
/// I64 or U64, and a result has the dtype of its input. Inputs of any value, negative too, are
/// taken modulo p. Outputs lie in `[0, p)`.
///
/// # Panics
///
/// A method panics where its function does, and if the dtype cannot hold p - 1.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::zeta::Modular;
///
/// let (field, x) = (Modular::new(7)?, Tensor::<1, Int>::from_ints([-1, 9], &Device::flex()));
/// let residues = field.subset_mobius(field.subset_zeta(x, 0), 0);
/// assert_eq!(residues.try_into_vec_as::<i32>().unwrap(), [6, 2]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Modular {
    modulus: u64,
}

impl Modular {
    /// Checks the modulus.
    ///
    /// # Errors
    ///
    /// If `modulus` is not an odd prime.
    ///
    /// # Example
    ///
    /// ```
    /// use burn_butterfly::zeta::Modular;
    ///
    /// assert_eq!(Modular::new(1_000_000_007)?.modulus(), 1_000_000_007);
    /// assert!(Modular::new(15).is_err());
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    pub fn new(modulus: u64) -> Result<Self, Error> {
        if !field::is_odd_prime(modulus) {
            return Err(Error::UnsupportedModulus { modulus });
        }
        Ok(Self { modulus })
    }

    /// The prime p.
    pub fn modulus(&self) -> u64 {
        self.modulus
    }

    pub(crate) fn algebra(&self) -> Integers {
        Integers(Some(self.modulus))
    }

    /// [`subset_zeta`](super::subset_zeta) modulo p.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::zeta::Modular;
    ///
    /// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
    /// let y = Modular::new(7)?.subset_zeta(x, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [1, 3, 4, 3]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn subset_zeta<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        let (dim, stage) = (dim.as_index(), Rule::Zeta(Zeta::SUBSET));
        transform("Modular::subset_zeta", self.algebra(), x, dim, stage)
    }

    /// [`subset_mobius`](super::subset_mobius) modulo p.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::zeta::Modular;
    ///
    /// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
    /// let y = Modular::new(7)?.subset_mobius(x, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [1, 1, 2, 0]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn subset_mobius<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        let (dim, stage) = (dim.as_index(), Rule::Zeta(Zeta::SUBSET.inverted()));
        transform("Modular::subset_mobius", self.algebra(), x, dim, stage)
    }

    /// [`superset_zeta`](super::superset_zeta) modulo p.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::zeta::Modular;
    ///
    /// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
    /// let y = Modular::new(7)?.superset_zeta(x, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [3, 6, 0, 4]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn superset_zeta<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        let (dim, stage) = (dim.as_index(), Rule::Zeta(Zeta::SUPERSET));
        transform("Modular::superset_zeta", self.algebra(), x, dim, stage)
    }

    /// [`superset_mobius`](super::superset_mobius) modulo p.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::zeta::Modular;
    ///
    /// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
    /// let y = Modular::new(7)?.superset_mobius(x, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [0, 5, 6, 4]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn superset_mobius<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        let (dim, stage) = (dim.as_index(), Rule::Zeta(Zeta::SUPERSET.inverted()));
        transform("Modular::superset_mobius", self.algebra(), x, dim, stage)
    }

    /// [`or_convolve`](super::or_convolve) modulo p.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::zeta::Modular;
    ///
    /// let a = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
    /// let b = Tensor::<1, Int>::from_ints([5, 6, 7, 8], &Device::flex());
    /// let y = Modular::new(7)?.or_convolve(a, b, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [5, 0, 1, 2]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn or_convolve<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        let (dim, join) = (dim.as_index(), Join::Or);
        convolve("Modular::or_convolve", self.algebra(), [a, b], dim, join)
    }

    /// [`and_convolve`](super::and_convolve) modulo p.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::zeta::Modular;
    ///
    /// let a = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
    /// let b = Tensor::<1, Int>::from_ints([5, 6, 7, 8], &Device::flex());
    /// let y = Modular::new(7)?.and_convolve(a, b, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [5, 3, 3, 4]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn and_convolve<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        let (dim, join) = (dim.as_index(), Join::And);
        convolve("Modular::and_convolve", self.algebra(), [a, b], dim, join)
    }

    /// [`xor_convolve`](super::xor_convolve) modulo p.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::zeta::Modular;
    ///
    /// let a = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
    /// let b = Tensor::<1, Int>::from_ints([5, 6, 7, 8], &Device::flex());
    /// let y = Modular::new(7)?.xor_convolve(a, b, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [0, 5, 6, 4]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn xor_convolve<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        let (dim, join) = (dim.as_index(), Join::Xor);
        convolve("Modular::xor_convolve", self.algebra(), [a, b], dim, join)
    }

    /// [`subset_convolve`](super::subset_convolve) modulo p.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::zeta::Modular;
    ///
    /// let a = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
    /// let b = Tensor::<1, Int>::from_ints([5, 6, 7, 8], &Device::flex());
    /// let y = Modular::new(7)?.subset_convolve(a, b, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [5, 2, 1, 4]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn subset_convolve<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        let (dim, join) = (dim.as_index(), Join::DisjointUnion);
        convolve(
            "Modular::subset_convolve",
            self.algebra(),
            [a, b],
            dim,
            join,
        )
    }
}
