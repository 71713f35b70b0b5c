//! Products of integers that wrap, or modulo an odd number.

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::exact::Ring;
use crate::{
    Error,
    algebra::{Residues, Word},
    io::Plane,
    launch::{
        check_arrays, check_len,
        flat::{coordinates, list},
        grid::{address_type, check_rows, cube_count},
        view::{Binding, View},
    },
    tables::Field,
};

const CUBE_UNITS: usize = 256;

/// Writes `scale`·a·b, or along `ranks` the truncated product `scale`·Σ a\[i\]·b\[r - i\], to the third
/// array. All three have one shape and type.
pub fn exact_product(
    client: &Client,
    (scale, ranks): (u64, Option<usize>),
    modulus: Option<u64>,
    arrays: [&TensorHandle; 3],
) -> Result<(), Error> {
    check_arrays(client, arrays)?;
    let ring = Ring::new(client, arrays[2].dtype, modulus)?;
    let (rows, views) = ring.views(arrays, ranks.as_slice())?;
    check_rows(&rows)?;
    let (len, bits) = (views[2].axes[0].len, 8 * ring.word.size() as u32);
    check_len(len)?;
    let count = rows.count() * len;
    if count == 0 {
        return Ok(());
    }

    // Each of the two Montgomery products divides by 2^bits.
    let (scale, inverse) = modulus.map_or((scale, 0), |modulus| {
        let field = Field { prime: modulus };
        (
            field.shifted(field.shifted(scale, bits), bits),
            field.word_inverse(),
        )
    });
    let scalar = |value: u64| InputScalar::new(value & (u64::MAX >> (64 - bits)), ring.word);
    let longest = views
        .iter()
        .map(View::buffer_len)
        .fold(count + CUBE_UNITS, usize::max);
    let address_type = address_type(client, longest)?;
    macro_rules! launch {
        ($word:ty) => {
            // SAFETY: each view lies inside its buffer, and the kernel keeps to its rows and length.
            unsafe {
                product_kernel::launch_unchecked::<$word>(
                    client,
                    cube_count(client, count.div_ceil(CUBE_UNITS)),
                    CubeDim::new_1d(CUBE_UNITS as u32),
                    address_type,
                    views[0].plane(&[len], Binding::Own),
                    views[1].plane(&[len], Binding::Own),
                    views[2].plane(&[len], Binding::Own),
                    ring.residues().into(),
                    scalar(inverse),
                    scalar(scale),
                    rows.extents().collect(),
                    rows.count(),
                    count,
                )
            }
        };
    }
    match bits {
        32 => launch!(u32),
        _ => launch!(u64),
    }
    Ok(())
}

#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]
fn product_kernel<W: Word>(
    a: &Plane<W, Const<1>>,
    b: &Plane<W, Const<1>>,
    output: &mut Plane<W, Const<1>>,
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
