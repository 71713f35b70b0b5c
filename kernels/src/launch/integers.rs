//! Integer types, as the unsigned words that the kernels take them for.

use cubecl::{
    ir::{IntKind, UIntKind},
    prelude::*,
};

use crate::Error;

#[derive(Clone, Copy)]
pub struct IntegerType {
    element: ElemType,
    pub word: ElemType,
    /// The largest number that the type itself holds.
    pub largest: u64,
}

impl IntegerType {
    /// Refuses all but the device's integers of 32 and 64 bits.
    pub fn new(client: &Client, element: ElemType) -> Result<Self, Error> {
        let (word, largest) = match element {
            _ if !client.properties().supports_type(element) => {
                return Err(Error::ElementType(element));
            }
            ElemType::Int(IntKind::I32) => (UIntKind::U32, i32::MAX as u64),
            ElemType::UInt(UIntKind::U32) => (UIntKind::U32, u32::MAX.into()),
            ElemType::Int(IntKind::I64) => (UIntKind::U64, i64::MAX as u64),
            ElemType::UInt(UIntKind::U64) => (UIntKind::U64, u64::MAX),
            _ => return Err(Error::ElementType(element)),
        };
        Ok(Self {
            element,
            word: word.into(),
            largest,
        })
    }

    pub fn check_modulus(self, modulus: u64) -> Result<(), Error> {
        if modulus.is_multiple_of(2) || !(3..=self.largest).contains(&modulus) {
            let element = self.element;
            return Err(Error::Arrays(format!(
                "modulus {modulus} must be odd, above 1, and fit {element}"
            )));
        }
        Ok(())
    }
}
