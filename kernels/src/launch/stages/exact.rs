//! Stages and products on integers that wrap, or modulo an odd number.

use std::{marker::PhantomData, slice};

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::pass::{Endpoint, Lanes, Number, Passes, request};
use crate::{
    Error,
    algebra::{Fixed, FixedLaunch, Residues, ResiduesLaunch, Rule, Word},
    io::Plane,
    launch::{
        IntegerType,
        cache::{Tables, prepare},
        check_arrays, check_len, check_power_of_two,
        flat::{coordinates, list},
        grid::{address_type, check_rows, cube_count},
        rows::{Rows, check_parts},
        view::{Binding, View},
    },
    tables::Field,
};

const CUBE_UNITS: usize = 256;

/// Writes the stages of `rule` along `dim` of `input` to `output`, which has its shape and type.
pub fn exact_stages(
    client: &Client,
    (dim, rule): (usize, Rule),
    modulus: Option<u64>,
    input: &TensorHandle,
    output: &TensorHandle,
) -> Result<(), Error> {
    check_arrays(client, [input, output])?;
    let ring = Ring::new(client, output.dtype, modulus)?;
    let (rows, [input, output]) = ring.views([input, output], &[dim])?;
    let len = output.axes[0].len;
    check_power_of_two(len)?;
    if rows.count() == 0 {
        return Ok(());
    }
    let prepared = prepare(
        client,
        request(vec![len], &rows, &input, ring.word),
        Tables::None,
    );
    let prepared = prepared.expect("powers of two have plans");
    let passes = Passes {
        client,
        rows: &rows,
        plan: &prepared.plan,
        number: ring.word,
        ascending: false,
    };
    let algebra = || FixedLaunch::new(ring.residues().into(), rule, None, PhantomData);
    passes.run::<Fixed<Number, Lanes>>(Endpoint::plain(&input), Endpoint::plain(&output), algebra)
}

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

/// Integers as the unsigned words that the kernels take them for.
struct Ring {
    word: ElemType,
    modulus: Option<u64>,
    /// The largest number that the arrays' own type holds.
    largest: u64,
}

impl Ring {
    fn new(client: &Client, element: ElemType, modulus: Option<u64>) -> Result<Self, Error> {
        let integers = IntegerType::new(client, element)?;
        modulus.map_or(Ok(()), |modulus| integers.check_modulus(modulus))?;
        Ok(Self {
            word: integers.word,
            modulus,
            largest: integers.largest,
        })
    }

    /// The last of `arrays` is the output.
    fn views<const N: usize>(
        &self,
        arrays: [&TensorHandle; N],
        dims: &[usize],
    ) -> Result<(Rows, [View; N]), Error> {
        let arrays = arrays.map(TensorHandle::clone);
        check_parts(&arrays)?;
        let rows = Rows::new(&arrays[..N - 1], &arrays[N - 1..], dims)?;
        let views = arrays.map(|array| View {
            element: self.word,
            ..rows.views(slice::from_ref(&array)).remove(0)
        });
        Ok((rows, views))
    }

    fn residues(&self) -> Option<ResiduesLaunch> {
        let scalar = |value: u64| InputScalar::new(value, self.word);
        self.modulus
            .map(|modulus| ResiduesLaunch::new(scalar(modulus), scalar(self.largest)))
    }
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
                    let term = montgomery::<W>(
                        residues,
                        inverse,
                        residues.reduce::<W>(x),
                        residues.reduce::<W>(y),
                    );
                    total = residues.plus::<W>(total, term);
                }
                ComptimeOption::None => total += x * y,
            }
        }
        #[comptime]
        let result = match residues {
            ComptimeOption::Some(residues) => montgomery::<W>(residues, inverse, total, scale),
            ComptimeOption::None => total * scale,
        };
        output.write::<W>(&row, &list(rank), result);
    }
}

/// a·b·2^-bits in \[0, p), for a and b in \[0, p). `inverse` is p⁻¹ modulo 2^bits.
#[cube]
fn montgomery<W: Word>(residues: &Residues, inverse: W, a: W, b: W) -> W {
    let excess = (a * b * inverse).mul_hi(residues.modulus.get::<W>());
    residues.minus::<W>(a.mul_hi(b), excess)
}
