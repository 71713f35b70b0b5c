//! A checked transform, and the ones that standards define.

use butterfly_plan::field;
use butterfly_plan::op::{Limb, NttParameters};

use super::call::Call;

/// A checked number-theoretic transform, made by [`NttConfig::init`](super::NttConfig::init).
///
/// It holds no tables, so it is cheap to clone and serves any device.
#[derive(Clone, Debug)]
pub struct Ntt {
    pub(super) parameters: NttParameters,
    pub(super) root: u64,
}

impl Ntt {
    /// The transform of ML-KEM (FIPS 203): 256 coefficients modulo 3329 and x²⁵⁶ + 1.
    ///
    /// The field has no root of order 512, so the transform stops after seven layers. Positions 2i
    /// and 2i + 1 of a spectrum hold the remainder modulo x² - 17^(2·rev₇(i) + 1), where rev₇
    /// reverses seven bits. [`pointwise`](Self::pointwise) multiplies those pairs, as the
    /// standard's `MultiplyNTTs` does.
    ///
    /// It is not constant-time: see [the module](super#secrets).
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::Ntt;
    ///
    /// let mut x_squared = [0; 256];
    /// x_squared[2] = 1;
    /// let x_squared = Tensor::<1, Int>::from_ints(x_squared, &Device::flex());
    /// let spectrum = Ntt::ml_kem().forward(x_squared, 0);
    /// assert_eq!(spectrum.try_into_vec_as::<i32>().unwrap()[..4], [17, 0, 3329 - 17, 0]);
    /// ```
    pub fn ml_kem() -> Self {
        Self::standard(3329, 17, true)
    }

    /// The transform of ML-DSA (FIPS 204): 256 coefficients modulo 8380417 and x²⁵⁶ + 1, with
    /// ψ = 1753 and a bit-reversed spectrum.
    ///
    /// It is not constant-time: see [the module](super#secrets).
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Int, Tensor};
    /// use burn_butterfly::ntt::Ntt;
    ///
    /// let mut x = [0; 256];
    /// x[1] = 1;
    /// let spectrum = Ntt::ml_dsa().forward(Tensor::<1, Int>::from_ints(x, &Device::flex()), 0);
    /// assert_eq!(spectrum.try_into_vec_as::<i32>().unwrap()[..2], [1753, 8_380_417 - 1753]);
    /// ```
    pub fn ml_dsa() -> Self {
        Self::standard(8_380_417, 1753, false)
    }

    fn standard(modulus: u64, zeta: u64, in_pairs: bool) -> Self {
        let limb = Limb {
            modulus,
            root: field::mul(zeta, zeta, modulus),
            shift: zeta,
        };
        let parameters = NttParameters {
            len: 256,
            limbs: [limb].into(),
            bit_reversed: true,
            in_pairs,
        };
        Self {
            parameters,
            root: zeta,
        }
    }

    /// The length n.
    pub fn length(&self) -> usize {
        self.parameters.len
    }

    /// The prime p.
    pub fn modulus(&self) -> u64 {
        self.parameters.limbs[0].modulus
    }

    /// The root that [`Root`](super::Root) chose: ω, or ψ when negacyclic. For ML-KEM and ML-DSA it
    /// is the standard's ζ.
    pub fn root(&self) -> u64 {
        self.root
    }

    pub(crate) fn parameters(&self) -> &NttParameters {
        &self.parameters
    }

    pub(crate) fn call(&self, function: &'static str) -> Call<'_> {
        Call {
            function,
            ntt: self.parameters(),
            limb_dim: None,
        }
    }
}
