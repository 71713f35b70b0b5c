//! The integer type of an argument, and the moduli that it can hold.

use std::fmt;

/// I32, U32, I64 or U64, whether of a tensor or of an array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WordType {
    /// 32 or 64.
    pub bits: u32,
    pub signed: bool,
}

impl WordType {
    /// Whether this type can hold every residue.
    pub fn can_hold(self, modulus: u64) -> bool {
        let largest = u64::MAX >> (64 - self.bits + u32::from(self.signed));
        modulus - 1 <= largest
    }

    /// Panics unless the named argument, of this type, can hold every residue.
    #[track_caller]
    pub fn holds(self, function: &str, argument: &str, modulus: u64) {
        assert!(
            self.can_hold(modulus),
            "{function}: `{argument}` has dtype {self}, which is too narrow for the modulus \
             {modulus}; it must hold modulus - 1"
        );
    }
}

impl fmt::Display for WordType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'I' } else { 'U' }, self.bits)
    }
}
