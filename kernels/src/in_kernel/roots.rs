//! The prime and the roots of a number-theoretic transform.

use crate::{
    Error,
    tables::{Field, Limbs, Roots},
};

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
        if !(3..1 << 31).contains(&modulus) || !primal_check::miller_rabin(modulus) {
            return Err(Error::Modulus(modulus));
        }
        let field = Field { prime: modulus };
        let [reduced, reduced_shift] = [root, shift].map(|value| value % modulus);
        let has_order = match len {
            1 => reduced == 1,
            _ => field.power(reduced, len as u64 / 2) == field.prime - 1,
        };
        if !has_order {
            return Err(Error::Root { root, len, modulus });
        }
        if reduced_shift == 0 {
            return Err(Error::Shift { shift, modulus });
        }
        let roots = Roots {
            modulus,
            root: reduced,
            shift: reduced_shift,
        };
        Ok(Limbs {
            roots: [roots].into(),
            in_pairs: false,
        })
    }
}
