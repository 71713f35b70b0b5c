//! The prime and the roots of a number-theoretic transform.

use butterfly_plan::{field, op::Limb, recipe::Limbs};

use crate::Error;

/// X\[k\] = Σ x\[j\]·(`shift`·`root`^k)^j modulo a prime.
///
/// Making one checks nothing: a plan does.
///
/// # Example
///
/// ```
/// # use cubecl_butterfly::in_kernel::NttRoots;
/// // Modulo 17, 2 has order 8, and is the square of 6.
/// let cyclic = NttRoots::new(17, 2);
/// let negacyclic = cyclic.with_shift(6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NttRoots {
    modulus: u64,
    root: u64,
    shift: u64,
}

impl NttRoots {
    /// The cyclic transform, whose length is the order of `root` modulo the prime `modulus`.
    pub fn new(modulus: u64, root: u64) -> Self {
        Self {
            modulus,
            root,
            shift: 1,
        }
    }

    /// Evaluates on a coset. A square root of the root makes products negacyclic.
    pub fn with_shift(self, shift: u64) -> Self {
        Self { shift, ..self }
    }

    /// For `len`, a power of two.
    pub(super) fn check(self, len: usize) -> Result<Limbs, Error> {
        let Self {
            modulus,
            root,
            shift,
        } = self;
        if modulus >= 1 << 31 || !field::is_odd_prime(modulus) {
            return Err(Error::Modulus(modulus));
        }
        let limb = Limb {
            modulus,
            root: root % modulus,
            shift: shift % modulus,
        };
        if !field::has_order(limb.root, len as u64, modulus) {
            return Err(Error::Root { root, len, modulus });
        }
        if limb.shift == 0 {
            return Err(Error::Shift { shift, modulus });
        }
        Ok(Limbs {
            each: [limb].into(),
            in_pairs: false,
        })
    }
}
