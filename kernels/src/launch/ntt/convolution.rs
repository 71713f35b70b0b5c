//! Exact convolutions of integers: products modulo a few primes, joined by Garner's algorithm.

use std::{slice, sync::Arc};

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    NttOperation, NttTransform,
    elementwise::{prepare_moduli, without_roots},
    ntt,
    words::{Input, Output, limb_table_arg, with_words, word_type},
};
use crate::{
    Error,
    algebra::{LimbTable, Multiplier, Word},
    io::WordsLaunch,
    launch::{
        IntegerType, check_arrays, check_power_of_two,
        flat::{Elements, Flat, list},
        new_array,
        rows::Rows,
        view::{Binding, View},
    },
    tables::{Limbs, Roots},
};

/// The kernel that joins them has code and arguments for each pair of primes.
const MAX_PRIMES: usize = 8;

/// Part of a cyclic convolution along `dim`, of inputs that are padded with zeros to `len`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExactConvolution {
    /// The convolved axis.
    pub dim: usize,
    /// A power of two.
    pub len: usize,
    /// Cyclic transforms of `len` points modulo distinct primes. In their mixed radix, a last digit
    /// above half its prime means a negative result.
    pub limbs: Arc<[Roots]>,
    /// The position of the output's first value.
    pub start: usize,
}

/// Writes the convolution of `inputs`, taken at their value, to `output`, in whose type it wraps.
pub fn exact_convolve(
    client: &Client,
    convolution: &ExactConvolution,
    inputs: &[TensorHandle; 2],
    output: &TensorHandle,
) -> Result<(), Error> {
    let ExactConvolution {
        dim, len, start, ..
    } = *convolution;
    check_arrays(client, inputs.iter().chain([output]))?;
    check_power_of_two(len)?;
    if !(1..=MAX_PRIMES).contains(&convolution.limbs.len()) {
        return Err(Error::Arrays(format!(
            "an exact convolution takes 1 to {MAX_PRIMES} primes"
        )));
    }
    let element = IntegerType::new(client, output.dtype)?.word;
    let (x, kernel) = inputs.split_at(1);
    if Rows::with_others(x, slice::from_ref(output), kernel, &[dim])?.count() == 0 {
        return Ok(());
    }
    let kept = output.shape()[dim];
    if start.saturating_add(kept) > len {
        return Err(Error::Arrays(format!(
            "{kept} values from position {start} lie outside a convolution of {len}"
        )));
    }

    let limbs = without_roots(convolution.limbs.iter().map(|roots| roots.modulus));
    let (count, word) = (limbs.roots.len(), word_type(limbs.arithmetic().bytes()));
    let mut shape = [&[count], &output.shape()[..]].concat();
    shape[1 + dim] = len;
    let mut residues = new_array(client, &shape, word)?;
    let transform = NttTransform {
        dim: 1 + dim,
        limb_dim: Some(0),
        limbs: convolution.limbs.clone(),
        bit_reversed: false,
        in_pairs: false,
    };
    let inputs = inputs.each_ref().map(|input| repeated(input, count));
    ntt(
        client,
        &transform,
        NttOperation::Multiply,
        &inputs,
        &residues,
    )?;

    residues.metadata.shape[1 + dim] = kept;
    let skipped = start * residues.strides()[1 + dim];
    let arrays = [residues, repeated(output, 1)];
    let rows = Rows::new(&arrays[..1], &arrays[1..], &[0])?;
    let mut views = rows.views(&arrays);
    views[0].start = skipped;
    views[1].element = element;
    with_words!(
        element,
        limbs.arithmetic(),
        join(client, &rows, &views, &limbs)
    )
}

/// `array`, `count` times along a new first axis.
fn repeated(array: &TensorHandle, count: usize) -> TensorHandle {
    let shape = [&[count], &array.shape()[..]].concat();
    let strides = [&[0], &array.strides()[..]].concat();
    TensorHandle::new(array.handle.clone(), shape, strides, array.dtype)
}

/// From the residues in the first view to integers in the second.
fn join<R: Word, W: Word>(
    client: &Client,
    rows: &Rows,
    views: &[View],
    limbs: &Limbs,
) -> Result<(), Error> {
    let (arithmetic, count) = (limbs.arithmetic(), limbs.roots.len());
    let scalar = |word: u64| {
        InputScalar::new(
            word & (u64::MAX >> (64 - arithmetic.bits)),
            word_type(size_of::<W>()),
        )
    };
    let mut divisors = Vec::new();
    for (index, roots) in limbs.roots.iter().enumerate() {
        for earlier in &limbs.roots[..index] {
            let inverse = roots.field().inverse(earlier.modulus);
            divisors.extend(arithmetic.multiplier(roots.field(), inverse).map(scalar));
        }
    }
    let flat = Flat::new(client, rows.extents(), views)?;
    // SAFETY: each view lies inside its buffer, the kernel keeps to their rows and limbs, and the
    // table was made for these limbs.
    unsafe {
        garner_kernel::launch_unchecked::<R, W>(
            client,
            flat.cube_count(),
            flat.cube_dim(),
            flat.address_type,
            WordsLaunch::new(views[0].plane(&[count], Binding::Own)),
            WordsLaunch::new(views[1].plane(&[1], Binding::Own)),
            limb_table_arg::<W>(&prepare_moduli(client, limbs).tables[0][0], limbs),
            divisors.into_iter().collect(),
            flat.arg(),
            count,
        );
    }
    Ok(())
}

/// `divisors` has, for each limb, a [`Multiplier`] that divides by each earlier limb's prime.
#[cube(launch_unchecked, address_type = "dynamic")]
fn garner_kernel<R: Word, W: Word>(
    residues: &Input,
    output: &mut Output,
    table: &LimbTable<W>,
    divisors: &Sequence<InputScalar>,
    elements: &Elements,
    #[comptime] limbs: usize,
) {
    #[unroll]
    for turn in 0..Elements::turns() {
        let row = elements.coordinates(turn);
        let mut digits = Sequence::<W>::new();
        let mut total = ComptimeCell::<R>::new(R::from_int(0));
        let mut weight = ComptimeCell::<R>::new(R::from_int(1));
        #[unroll]
        for limb in 0..limbs {
            let index = comptime![limb as u32].runtime();
            let modulus = table.modulus_of(index);
            let mut rest = ComptimeCell::<W>::new(residues.plane.read::<W>(&row, &list(index)));
            #[unroll]
            for earlier in 0..limb {
                let place = comptime![limb * (limb - 1) + 2 * earlier];
                let divisor = Multiplier::<W> {
                    value: divisors.index(place).get::<W>(),
                    quotient: divisors.index(comptime![place + 1]).get::<W>(),
                };
                // A digit may exceed this limb's prime, so it is divided before it is subtracted.
                let whole = modulus.multiply(rest.read(), divisor);
                let part = modulus.multiply(digits[earlier], divisor);
                rest.store(modulus.canonical(modulus.fold(modulus.difference(whole, part))));
            }
            digits.push(rest.read());
            total.store(total.read() + R::cast_from(rest.read()) * weight.read());
            weight.store(weight.read() * R::cast_from(modulus.prime));
        }
        let last = table.modulus_of(comptime![limbs as u32 - 1].runtime());
        let is_negative = digits[comptime![limbs - 1]] > last.prime >> W::from_int(1);
        let value = total.read() - select(is_negative, weight.read(), R::from_int(0));
        if elements.has(turn) {
            output.write::<R>(&row, &Sequence::<u32>::new(), value);
        }
    }
}
