//! Choosing a number-theoretic transform, and checking that it exists.

use butterfly_plan::field;
use butterfly_plan::op::limits::MAX_NTT_LEN;
use butterfly_plan::op::{Limb, NttParameters};

use super::Ntt;
use crate::Error;

/// The ring in which [`Ntt`] multiplies polynomials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Modulo xⁿ - 1: X\[k\] = Σ x\[j\]·ω^(jk), where ω has order n.
    #[default]
    Cyclic,
    /// Modulo xⁿ + 1: X\[k\] = Σ x\[j\]·ψ^j·ω^(jk), where ψ has order 2n and ψ² = ω.
    Negacyclic,
    /// Modulo xⁿ - sⁿ, for this shift s: X\[k\] = Σ x\[j\]·s^j·ω^(jk), the values of a polynomial on
    /// the coset s·⟨ω⟩. The shift is taken modulo p, and must not then be zero.
    Coset(u64),
}

/// Which root of unity a transform uses: ω, or ψ when it is negacyclic.
///
/// The choice reorders the spectrum. Products of polynomials do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Root {
    /// g^((p - 1)/order), where g is the smallest primitive root: SymPy's and Plonky3's choice.
    #[default]
    Generator,
    /// The least root of the right order: Microsoft SEAL's choice. Finding it takes O(n) steps.
    Smallest,
    /// This root, which must be below the modulus and have order n, or 2n when negacyclic.
    Value(u64),
}

/// The order in which a spectrum is stored. Coefficients are always in natural order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// X\[k\] is at index k.
    #[default]
    Natural,
    /// X\[k\] is at the bit reversal of k, which saves a permutation.
    BitReversed,
}

/// What a tensor holds of its polynomials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Domain {
    /// The coefficients, the constant one first.
    Coefficients,
    /// The result of `forward`, in the transform's [`Order`].
    Spectrum,
}

/// The parameters of a number-theoretic transform, which [`init`](Self::init) checks.
///
/// # Example
///
/// ```
/// use burn_butterfly::ntt::{Kind, NttConfig};
///
/// let config = NttConfig::new(1024, 12289).with_kind(Kind::Negacyclic);
/// assert!(config.init().is_ok());
///
/// // 8192 does not divide 12288.
/// assert!(NttConfig::new(8192, 12289).init().is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NttConfig {
    /// The length: a power of two, at most 2^28.
    pub n: usize,
    /// The modulus p: any odd prime.
    pub modulus: u64,
    /// Cyclic, negacyclic or on a coset.
    pub kind: Kind,
    /// The root of unity.
    pub root: Root,
    /// The order of the spectrum.
    pub order: Order,
}

impl NttConfig {
    /// A cyclic transform of length `n`, with [`Root::Generator`] and [`Order::Natural`].
    pub fn new(n: usize, modulus: u64) -> Self {
        Self {
            n,
            modulus,
            kind: Kind::default(),
            root: Root::default(),
            order: Order::default(),
        }
    }

    /// Sets whether the transform is cyclic, negacyclic or on a coset.
    #[must_use]
    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Sets the root of unity.
    #[must_use]
    pub fn with_root(self, root: Root) -> Self {
        Self { root, ..self }
    }

    /// Sets the order of the spectrum.
    #[must_use]
    pub fn with_order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// Checks the parameters and finds the root.
    ///
    /// # Errors
    ///
    /// If `n` is not a power of two up to 2^28; if the modulus is not an odd prime; if `n`, or `2n`
    /// when negacyclic, does not divide `modulus - 1`; if a [`Root::Value`] has the wrong order; or
    /// if the shift of a [`Kind::Coset`] is a multiple of the modulus.
    ///
    /// # Example
    ///
    /// ```
    /// use burn_butterfly::ntt::{NttConfig, Root};
    ///
    /// let config = NttConfig::new(4, 17);
    /// assert_eq!(config.init()?.root(), 13);
    /// assert_eq!(config.with_root(Root::Smallest).init()?.root(), 4);
    /// # Ok::<(), burn_butterfly::Error>(())
    /// ```
    pub fn init(&self) -> Result<Ntt, Error> {
        let Self { n, modulus, .. } = *self;
        if !n.is_power_of_two() {
            return Err(Error::LengthNotPowerOfTwo { n });
        }
        if !field::is_odd_prime(modulus) {
            return Err(Error::UnsupportedModulus { modulus });
        }
        // Before the root, since the search for the smallest may take seconds.
        if let Kind::Coset(shift) = self.kind
            && shift.is_multiple_of(modulus)
        {
            return Err(Error::ZeroShift { shift, modulus });
        }

        let chosen = self.chosen_root()?;
        let (root, shift) = match self.kind {
            Kind::Cyclic => (chosen, 1),
            Kind::Negacyclic => (field::mul(chosen, chosen, modulus), chosen),
            Kind::Coset(shift) => (chosen, shift % modulus),
        };
        let parameters = NttParameters {
            len: n,
            limbs: [Limb {
                modulus,
                root,
                shift,
            }]
            .into(),
            bit_reversed: self.order == Order::BitReversed,
            in_pairs: false,
        };
        Ok(Ntt {
            parameters,
            root: chosen,
        })
    }

    /// ω, or ψ when negacyclic.
    fn chosen_root(&self) -> Result<u64, Error> {
        let Self { n, modulus, .. } = *self;
        let order_per_point = match self.kind {
            Kind::Cyclic | Kind::Coset(_) => 1,
            Kind::Negacyclic => 2,
        };
        let max_n = (1 << (modulus - 1).trailing_zeros()) / order_per_point;
        // The refusal names whichever limit is the lower.
        if n > MAX_NTT_LEN && max_n >= MAX_NTT_LEN as u64 {
            return Err(Error::LengthTooLarge { n });
        }
        if n as u64 > max_n {
            return Err(Error::NoRootOfUnity { n, modulus, max_n });
        }
        let order = n as u64 * order_per_point;
        match self.root {
            Root::Generator => Ok(field::root_from_generator(order, modulus)),
            Root::Smallest => Ok(field::smallest_root(order, modulus)),
            Root::Value(root) if root < modulus && field::has_order(root, order, modulus) => {
                Ok(root)
            }
            Root::Value(root) => Err(Error::WrongRoot {
                root,
                order,
                modulus,
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::baby_bear(1 << 27, 0x7800_0001, 0x1a42_7a41)]
    #[case::koala_bear(1 << 24, 0x7f00_0001, 0x6ac4_9f88)]
    fn generator_gives_the_roots_of_plonky3(#[case] n: usize, #[case] p: u64, #[case] root: u64) {
        assert_eq!(NttConfig::new(n, p).init().unwrap().root(), root);
    }

    #[rstest]
    #[case::ml_kem(128, 3329, 17)]
    #[case::ml_dsa(256, 8_380_417, 1753)]
    #[case::one_point(1, 3, 2)]
    fn smallest_gives_the_least_root(#[case] n: usize, #[case] p: u64, #[case] psi: u64) {
        let config = NttConfig::new(n, p).with_kind(Kind::Negacyclic);
        let ntt = config.with_root(Root::Smallest).init().unwrap();
        let Limb { shift, root, .. } = ntt.parameters().limbs[0];
        assert_eq!((ntt.root(), shift, root), (psi, psi, psi * psi % p));
    }

    #[rstest]
    #[case(NttConfig::new(0, 17), "n = 0 is not a power of two")]
    #[case(NttConfig::new(6, 13), "n = 6 is not a power of two")]
    #[case(NttConfig::new(1, 0), "0 is not an odd prime")]
    #[case(NttConfig::new(1, 2), "2 is not an odd prime")]
    #[case(NttConfig::new(4, 2049), "2049 is not an odd prime")]
    #[case(NttConfig::new(2, 3_825_123_056_546_413_051), "is not an odd prime")]
    #[case(NttConfig::new(2, u64::MAX), "is not an odd prime")]
    #[case(NttConfig::new(1 << 29, crate::ntt::GOLDILOCKS), "at most 2^28")]
    #[case(NttConfig::new(1 << 29, 17), "has n = 16")]
    #[case(NttConfig::new(4, 17).with_kind(Kind::Coset(0)), "shift 0 is zero modulo 17")]
    #[case(NttConfig::new(4, 17).with_kind(Kind::Coset(34)), "shift 34 is zero modulo 17")]
    #[case(NttConfig::new(32, 17), "has n = 16")]
    #[case(NttConfig::new(16, 17).with_kind(Kind::Negacyclic), "has n = 8")]
    #[case(NttConfig::new(8, 17).with_root(Root::Value(4)), "order exactly 8")]
    #[case(NttConfig::new(4, 17).with_root(Root::Value(21)), "below the modulus 17")]
    fn refusals_name_their_cause(#[case] config: NttConfig, #[case] cause: &str) {
        let message = config.init().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
