//! The types of the numbers in an array.

/// The type of an array's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are Burn's and CubeCL's")]
pub enum Element {
    F16,
    BF16,
    F32,
    Flex32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
}

use Element::*;

impl Element {
    /// Every type.
    pub const ALL: [Self; 13] = [
        F16, BF16, F32, Flex32, F64, I8, I16, I32, I64, U8, U16, U32, U64,
    ];

    /// The size of one number, in bytes.
    pub fn size(self) -> usize {
        match self {
            I8 | U8 => 1,
            F16 | BF16 | I16 | U16 => 2,
            F32 | Flex32 | I32 | U32 => 4,
            F64 | I64 | U64 => 8,
        }
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, F16 | BF16 | F32 | Flex32 | F64)
    }

    /// The type of the arithmetic on floats that are stored as this type. Half precision is only
    /// a storage format.
    pub fn compute(self) -> Self {
        if self == F64 { F64 } else { F32 }
    }

    /// The least positive normal number of that type.
    pub fn least_normal(self) -> f64 {
        if self == F64 {
            f64::MIN_POSITIVE
        } else {
            f32::MIN_POSITIVE.into()
        }
    }

    /// The unsigned type of the same size, as which the modular kernels read an integer of 32 or
    /// 64 bits.
    pub fn word(self) -> Self {
        if self.size() == 8 { U64 } else { U32 }
    }

    /// The largest value of an integer type.
    pub fn largest(self) -> u64 {
        let sign_bits = u32::from(matches!(self, I8 | I16 | I32 | I64));
        u64::MAX >> (64 - 8 * self.size() as u32 + sign_bits)
    }

    /// Whether an integer type holds every residue of `modulus`, which is not 0.
    pub fn holds_residues(self, modulus: u64) -> bool {
        modulus - 1 <= self.largest()
    }
}
