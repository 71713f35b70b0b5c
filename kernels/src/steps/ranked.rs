//! Products of integers that wrap, or modulo an odd number.

use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, coordinates, list};
use crate::{
    algebra::{Residues, Word},
    io::Strided,
};

/// See [`RankedProduct`](butterfly_plan::recipe::RankedProduct).
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn ranked_kernel<W: Word>(
    a: &Strided<W, Const<1>>,
    b: &Strided<W, Const<1>>,
    output: &mut Strided<W, Const<1>>,
    residues: &ComptimeOption<Residues>,
    inverse: InputScalar,
    scale: InputScalar,
    extents: &Sequence<usize>,
    rows: usize,
    count: usize,
) {
    let number = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if number < count {
        let (row, rank) = (coordinates(number % rows, extents), (number / rows) as u32);
        let (inverse, scale) = (inverse.get::<W>(), scale.get::<W>());
        let mut total = W::from_int(0);
        for part in 0..rank + 1 {
            let x = a.read::<W>(&row, &list(part));
            let y = b.read::<W>(&row, &list(rank - part));
            #[comptime]
            match residues {
                ComptimeOption::Some(residues) => {
                    let modulus = residues.with_inverse::<W>(inverse);
                    let term = modulus.montgomery(residues.reduce::<W>(x), residues.reduce::<W>(y));
                    total = modulus.sum(total, term);
                }
                ComptimeOption::None => total += x * y,
            }
        }
        #[comptime]
        let result = match residues {
            ComptimeOption::Some(residues) => {
                residues.with_inverse::<W>(inverse).montgomery(total, scale)
            }
            ComptimeOption::None => total * scale,
        };
        output.write::<W>(&row, &list(rank), result);
    }
}
