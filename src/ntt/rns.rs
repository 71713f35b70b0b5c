//! Residue number systems: one prime for each index along an axis.

use burn::tensor::{AsIndex, Int, Tensor};
use butterfly_plan::op::limits::MAX_LIMBS;
use butterfly_plan::op::{ElementOp, ExactOp, NttParameters};

use super::Ntt;
use super::call::Call;
use crate::Error;

/// Transforms modulo several primes in one call, as homomorphic encryption uses them. Index i along
/// the axis `limb_dim` of a tensor is a residue modulo prime i, and goes through transform i.
///
/// A method that [`Ntt`] also has does the same on every limb, and the others change the set of primes.
/// The dtype must hold the largest prime less one.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::ntt::{Kind, NttConfig, Rns};
///
/// let limb = |prime| NttConfig::new(4, prime).with_kind(Kind::Negacyclic).init();
/// let rns = Rns::new(&[limb(17)?, limb(97)?])?;
///
/// // The shapes are [limb, coefficient]. One row broadcasts to every limb.
/// let a = Tensor::<2, Int>::from_ints([[1, 2, 3, 4], [5, 6, 7, 8]], &Device::flex());
/// let x = Tensor::<2, Int>::from_ints([[0, 1, 0, 0]], &Device::flex());
/// let product = rns.multiply(a, x, 1, 0);
/// assert_eq!(product.try_into_vec_as::<i32>().unwrap(), [17 - 4, 1, 2, 3, 97 - 8, 5, 6, 7]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rns {
    pub(crate) parameters: NttParameters,
}

impl Rns {
    /// Joins one transform for each limb. Their primes, kinds and roots are free.
    /// [`find_primes`](super::find_primes) gives primes of chosen sizes.
    ///
    /// # Errors
    ///
    /// If there are not from 1 to 1024 transforms, they differ in length or in
    /// [`Order`](super::Order), or one is [`Ntt::ml_kem`].
    ///
    /// # Example
    ///
    /// ```
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// assert_eq!(rns.moduli(), [17, 97]);
    /// assert!(Rns::new(&[]).is_err());
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    pub fn new(limbs: &[Ntt]) -> Result<Self, Error> {
        let refuse = |reason| Err(Error::RnsLimbs { reason });
        let count = limbs.len();
        if !(1..=MAX_LIMBS).contains(&count) {
            return refuse(format!(
                "has {count} limbs: it must have from 1 to {MAX_LIMBS}"
            ));
        }
        let first = limbs[0].parameters();
        let order = |ntt: &NttParameters| match ntt.bit_reversed {
            true => "Order::BitReversed",
            false => "Order::Natural",
        };
        for (index, limb) in limbs.iter().map(Ntt::parameters).enumerate() {
            if limb.in_pairs {
                return refuse(format!(
                    "limb {index} is `Ntt::ml_kem()`: it must be any other transform"
                ));
            }
            if limb.len != first.len {
                return refuse(format!(
                    "limb {index} has n = {}: it must have that of limb 0, n = {}",
                    limb.len, first.len,
                ));
            }
            if limb.bit_reversed != first.bit_reversed {
                return refuse(format!(
                    "limb {index} has `{}`: it must have that of limb 0, `{}`",
                    order(limb),
                    order(first),
                ));
            }
        }
        let parameters = NttParameters {
            limbs: limbs.iter().map(|ntt| ntt.parameters().limbs[0]).collect(),
            ..*first
        };
        Ok(Self { parameters })
    }

    /// The length n of each transform.
    pub fn length(&self) -> usize {
        self.parameters.len
    }

    /// The prime of each limb.
    pub fn moduli(&self) -> Vec<u64> {
        self.parameters.moduli().to_vec()
    }

    /// The system of the limbs with these indices, in this order, such as a level.
    ///
    /// It shares the tables that a device has made for this system, if its indices form at most three
    /// runs of neighbours and it does not drop every prime above 2^32, or every one above 2^63.
    ///
    /// # Errors
    ///
    /// If there is no index, one is not that of a limb, or one comes twice.
    ///
    /// # Example
    ///
    /// ```
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[17, 97, 113, 193].map(|p| NttConfig::new(2, p).init().unwrap()))?;
    /// assert_eq!(rns.subset(0..2)?.moduli(), [17, 97]);
    /// assert_eq!(rns.subset((0..2).chain([3]))?.moduli(), [17, 97, 193]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    pub fn subset(&self, indices: impl IntoIterator<Item = usize>) -> Result<Self, Error> {
        let refuse = |reason| Err(Error::RnsLimbs { reason });
        let mut unused = Vec::from_iter(self.parameters.limbs.iter().copied().map(Some));
        let (count, mut limbs) = (unused.len(), Vec::new());
        for index in indices {
            match unused.get_mut(index).map(Option::take) {
                Some(Some(limb)) => limbs.push(limb),
                Some(None) => return refuse(format!("subset names limb {index} twice")),
                None => {
                    return refuse(format!(
                        "has no limb {index}: an index must be below {count}"
                    ));
                }
            }
        }
        if limbs.is_empty() {
            return refuse("subset names no limb: it must have at least one".to_owned());
        }
        let parameters = NttParameters {
            limbs: limbs.into(),
            ..self.parameters
        };
        Ok(Self { parameters })
    }

    /// [`Ntt::forward`] of each limb: coefficients to spectrum along `dim`.
    ///
    /// # Shapes
    ///
    /// Axis `dim` has length n, and axis `limb_dim` one index for each limb. The result has the
    /// shape of `x`.
    ///
    /// # Panics
    ///
    /// As [`Ntt::forward`] does, or if `limb_dim` is not another axis with one index for each limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let x = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// let y = rns.forward(x, 1, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [7, 14, 7, 94]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn forward<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        dim: impl AsIndex,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::forward", limb_dim)
            .transform(ExactOp::Forward, x, dim.as_index())
    }

    /// [`Ntt::inverse`] of each limb: spectrum to coefficients along `dim`.
    ///
    /// # Shapes
    ///
    /// Axis `dim` has length n, and axis `limb_dim` one index for each limb. The result has the
    /// shape of `x`.
    ///
    /// # Panics
    ///
    /// As [`Ntt::inverse`] does, or if `limb_dim` is not another axis with one index for each limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let x = Tensor::<2, Int>::from_ints([[7, 14], [7, 94]], &Device::flex());
    /// let y = rns.inverse(x, 1, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [2, 5, 2, 5]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn inverse<const D: usize>(
        &self,
        x: Tensor<D, Int>,
        dim: impl AsIndex,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::inverse", limb_dim)
            .transform(ExactOp::Inverse, x, dim.as_index())
    }

    /// [`Ntt::pointwise`] of each limb: the product of two spectra along `dim`.
    ///
    /// # Shapes
    ///
    /// Axis `dim` of both has length n. The other axes broadcast, `limb_dim` to one index for each
    /// limb.
    ///
    /// # Panics
    ///
    /// As [`Ntt::pointwise`] does, or if `limb_dim` is not another axis of the result with one
    /// index for each limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let a = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// let b = Tensor::<2, Int>::from_ints([[10, 20]], &Device::flex());
    /// let y = rns.pointwise(a, b, 1, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [3, 15, 20, 3]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn pointwise<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::pointwise", limb_dim)
            .product(ExactOp::Pointwise, [a, b], dim.as_index())
    }

    /// [`Ntt::multiply`] of each limb: the product of two polynomials, as coefficients, along
    /// `dim`.
    ///
    /// # Shapes
    ///
    /// Axis `dim` of both has length n. The other axes broadcast, `limb_dim` to one index for each
    /// limb.
    ///
    /// # Panics
    ///
    /// As [`Ntt::multiply`] does, or if `limb_dim` is not another axis of the result with one index
    /// for each limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let a = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// let b = Tensor::<2, Int>::from_ints([[0, 10]], &Device::flex());
    /// let y = rns.multiply(a, b, 1, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [16, 3, 50, 20]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn multiply<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: impl AsIndex,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::multiply", limb_dim)
            .product(ExactOp::Multiply, [a, b], dim.as_index())
    }

    /// `(a + b) mod p` for each element, where p is the prime of its limb.
    ///
    /// # Shapes
    ///
    /// Any two that broadcast, `limb_dim` to one index for each limb.
    ///
    /// # Panics
    ///
    /// As [`Ntt::add_mod`] does, or if `limb_dim` is not an axis of the result with one index for
    /// each limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let a = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// let b = Tensor::<2, Int>::from_ints([[95]], &Device::flex());
    /// let y = rns.add_mod(a, b, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [12, 15, 0, 3]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn add_mod<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::add_mod", limb_dim)
            .elementwise(ElementOp::Add, [a, b])
    }

    /// `(a - b) mod p` for each element, where p is the prime of its limb.
    ///
    /// # Shapes
    ///
    /// Any two that broadcast, `limb_dim` to one index for each limb.
    ///
    /// # Panics
    ///
    /// As [`Ntt::sub_mod`] does, or if `limb_dim` is not an axis of the result with one index for
    /// each limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let a = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// let b = Tensor::<2, Int>::from_ints([[3]], &Device::flex());
    /// let y = rns.sub_mod(a, b, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [16, 2, 96, 2]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn sub_mod<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::sub_mod", limb_dim)
            .elementwise(ElementOp::Subtract, [a, b])
    }

    /// `(a·b) mod p` for each element, where p is the prime of its limb.
    ///
    /// # Shapes
    ///
    /// Any two that broadcast, `limb_dim` to one index for each limb.
    ///
    /// # Panics
    ///
    /// As [`Ntt::mul_mod`] does, or if `limb_dim` is not an axis of the result with one index for
    /// each limb.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::{NttConfig, Rns};
    ///
    /// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
    /// let a = Tensor::<2, Int>::from_ints([[2, 5], [2, 5]], &Device::flex());
    /// let b = Tensor::<2, Int>::from_ints([[20]], &Device::flex());
    /// let y = rns.mul_mod(a, b, 0);
    /// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [6, 15, 40, 3]);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    #[track_caller]
    pub fn mul_mod<const D: usize>(
        &self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        limb_dim: impl AsIndex,
    ) -> Tensor<D, Int> {
        self.call("Rns::mul_mod", limb_dim)
            .elementwise(ElementOp::Multiply, [a, b])
    }

    pub(crate) fn call(&self, function: &'static str, limb_dim: impl AsIndex) -> Call<'_> {
        Call {
            function,
            ntt: &self.parameters,
            limb_dim: Some(limb_dim.as_index()),
        }
    }
}
