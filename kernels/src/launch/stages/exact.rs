//! Stages on integers that wrap, or modulo an odd number.

use std::{marker::PhantomData, slice};

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::pass::{Endpoint, Lanes, Number, Passes, request};
use crate::{
    Error,
    algebra::{Fixed, FixedLaunch, ResiduesLaunch, Rule},
    launch::{
        IntegerType,
        cache::prepare,
        check_arrays, check_power_of_two,
        prepared::Tables,
        rows::{Rows, check_parts},
        view::View,
    },
};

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

/// Integers as the unsigned words that the kernels take them for.
pub struct Ring {
    pub word: ElemType,
    modulus: Option<u64>,
    /// The largest number that the arrays' own type holds.
    largest: u64,
}

impl Ring {
    pub fn new(client: &Client, element: ElemType, modulus: Option<u64>) -> Result<Self, Error> {
        let integers = IntegerType::new(client, element)?;
        modulus.map_or(Ok(()), |modulus| integers.check_modulus(modulus))?;
        Ok(Self {
            word: integers.word,
            modulus,
            largest: integers.largest,
        })
    }

    /// The last of `arrays` is the output.
    pub fn views<const N: usize>(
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

    pub fn residues(&self) -> Option<ResiduesLaunch> {
        let scalar = |value: u64| InputScalar::new(value, self.word);
        self.modulus
            .map(|modulus| ResiduesLaunch::new(scalar(modulus), scalar(self.largest)))
    }
}
