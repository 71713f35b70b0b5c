//! Exact maps on integer tensors.

use std::sync::Arc;

use super::{BaseConversion, Division, Rule, UnaryOp};
use crate::field;

/// One prime with its roots. Bin k evaluates a polynomial at `shift`·`root`^k modulo `modulus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Limb {
    /// An odd prime.
    pub modulus: u64,
    /// Below the modulus. Its order is the number of bins.
    pub root: u64,
    /// In \[1, modulus): 1 when cyclic, and a square root of `root` when negacyclic.
    pub shift: u64,
}

impl Limb {
    /// The point that `bin` evaluates at.
    pub fn point(self, bin: usize) -> u64 {
        let power = field::pow(self.root, bin as u64, self.modulus);
        field::mul(self.shift, power, self.modulus)
    }

    /// Whether its points are the roots of xⁿ + 1, with the shift as their generator.
    pub fn is_negacyclic(self) -> bool {
        self.shift != 1 && field::mul(self.shift, self.shift, self.modulus) == self.root
    }
}

/// A number-theoretic transform.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NttParameters {
    /// A power of two, at most 2^28.
    pub len: usize,
    /// One, or from 1 to 1024 for the indices along a limb axis.
    pub limbs: Arc<[Limb]>,
    /// Whether bin k is stored at the bit reversal of k.
    pub bit_reversed: bool,
    /// As in ML-KEM: there are `len`/2 bins, and bin k is the two adjacent coefficients of the
    /// remainder modulo x² - `shift`·`root`^k. Only with one limb, 256 values and bit reversal.
    pub in_pairs: bool,
}

impl NttParameters {
    /// The prime of each limb.
    pub fn moduli(&self) -> Arc<[u64]> {
        self.limbs.iter().map(|limb| limb.modulus).collect()
    }
}

/// What an [`NttMap`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ExactOp {
    /// Coefficients to spectrum, of one tensor. Fewer than `len` coefficients, but at least one,
    /// are padded with zeros.
    Forward,
    /// Spectrum to coefficients, of one tensor.
    Inverse,
    /// The product of two spectra.
    Pointwise,
    /// The product of two polynomials modulo x^len - shift^len, as coefficients.
    Multiply,
}

/// One operation of a number-theoretic transform along one axis.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NttMap {
    /// What is computed.
    pub op: ExactOp,
    /// The transform.
    pub ntt: NttParameters,
    /// The transformed axis.
    pub dim: usize,
    /// The axis whose index picks the limb. Without one there is one limb.
    pub limb_dim: Option<usize>,
}

/// What an [`ExactMap::Elementwise`] does to two residues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ElementOp {
    /// a + b.
    Add,
    /// a - b.
    Subtract,
    /// a·b.
    Multiply,
}

/// Part of the cyclic or negacyclic convolution of two tensors of integers, taken at their value and padded with
/// zeros to `len` along `dim`, where each has from 1 to `len` values.
///
/// It is found modulo each prime and written in mixed radix: v₀ + v₁·p₀ + v₂·p₀·p₁. A last digit
/// above half its prime means a negative number. The result wraps to the dtype.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ExactConvolution {
    /// The convolved axis.
    pub dim: usize,
    /// A power of two, at most 2^28.
    pub len: usize,
    /// From one to three distinct primes, all cyclic or all negacyclic. They need not fit the dtype.
    pub limbs: Arc<[Limb]>,
    /// The first position that is kept.
    pub start: usize,
    /// How many are kept: at least one, and all below `len`.
    pub output_len: usize,
}

/// One operation on integers. Its inputs and its output share a dtype, and a shape off the
/// transformed axis: the public functions broadcast first.
///
/// Without a `modulus`, arithmetic wraps in the width of the dtype. A modulus is an odd prime p
/// whose p - 1 fits the dtype; inputs of any value are taken modulo p, and outputs lie in [0, p).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ExactMap {
    /// A number-theoretic transform, or a product through one.
    Ntt(NttMap),
    /// Modular arithmetic on each element of two inputs.
    Elementwise {
        /// What is computed.
        op: ElementOp,
        /// One, or one for each index along `limb_dim`.
        moduli: Arc<[u64]>,
        /// The axis whose index picks the modulus.
        limb_dim: Option<usize>,
    },
    /// A map of one input that keeps its shape.
    Unary {
        /// What is computed.
        op: UnaryOp,
        /// As in `Elementwise`.
        moduli: Arc<[u64]>,
        /// The same.
        limb_dim: Option<usize>,
    },
    /// The sum of one input along an axis, or of the products of two.
    Sum {
        /// The axis, which has length 1 in the output.
        dim: usize,
        /// As in `Elementwise`.
        moduli: Arc<[u64]>,
        /// The same.
        limb_dim: Option<usize>,
    },
    /// A conversion to other primes.
    Conversion(BaseConversion),
    /// A division by the last primes.
    Division(Division),
    /// A convolution of integers.
    Convolution(ExactConvolution),
    /// Every stage of one input along an axis. Nothing is scaled.
    Stages {
        /// The axis, whose length is a power of two.
        dim: usize,
        /// What each stage does.
        stage: Rule,
        /// The modulus, if arithmetic does not wrap.
        modulus: Option<u64>,
    },
    /// `scale`·a·b for each element, or out\[r\] = `scale`·Σ a\[i\]·b\[r - i\] over i ≤ r.
    Product {
        /// The modulus, if arithmetic does not wrap.
        modulus: Option<u64>,
        /// A factor below the modulus.
        scale: u64,
        /// The axis of r, if there is one.
        ranks: Option<usize>,
    },
}

impl ExactMap {
    /// The shape of the output, from that of the first input.
    pub fn output_shape(&self, input: &[usize]) -> Vec<usize> {
        let mut shape = input.to_vec();
        match self {
            Self::Ntt(map) => shape[map.dim] = map.ntt.len,
            Self::Convolution(map) => shape[map.dim] = map.output_len,
            Self::Sum { dim, .. } => shape[*dim] = 1,
            Self::Conversion(map) => {
                shape[map.limb_dim] = map.onto.len();
                if let Some(dim) = map.digit_dim {
                    shape[dim] = map.digits();
                }
            }
            Self::Division(map) => shape[map.limb_dim] = map.kept(),
            _ => {}
        }
        shape
    }
}
