//! Base conversion and division, each in one launch beside its transforms.

use std::{slice, sync::Arc};

use super::transform::{Ending, launch};
use super::{Words, factors_table, moduli_table};
use crate::arithmetic::{Arithmetic, Class};
use crate::field;
use crate::lower::{Array, Builder};
use crate::op::{BaseConversion, Division, Mixing};
use crate::recipe::{Addend, Conversion, ConversionForm, ViewAxis};

/// Digits of up to this many limbs share a kernel.
const LEAST_CAPACITY: usize = 8;
const MOST_UNITS: usize = 128;

pub fn conversion(builder: &mut Builder, map: &BaseConversion, input: &Array, output: &Array) {
    let mut words = Words::new(
        slice::from_ref(input),
        output,
        Some(map.limb_dim),
        map.digit_dim,
    );
    // Every digit reads the same rows.
    words.inputs[0].axes[1] = ViewAxis {
        stride: 0,
        len: map.digits(),
    };
    mix(builder, &map.mixing(), words);
}

/// On spectra only the dropped limbs go back to coefficients. What they add to the result is
/// transformed in place, and the last pass adds the share of the kept limbs.
pub fn division(builder: &mut Builder, map: &Division, input: &Array, output: &Array) {
    let (mixing, limb_dim) = (map.mixing(), map.limb_dim);
    let along_limbs = |source| Words::new(slice::from_ref(source), output, Some(limb_dim), None);
    let Some(dim) = map.spectrum_dim else {
        return mix(builder, &mixing, along_limbs(input));
    };
    let [inverse, forward] = map.transforms(dim);
    let [dropped, kept] = [map.dropped, map.kept()].map(|limbs| {
        let mut part = input.clone();
        part.shape[limb_dim] = limbs;
        part
    });
    let coefficients = builder.scratch(input.element, &dropped.shape);
    let mut words = Words::new(&[dropped], &coefficients, Some(dim), Some(limb_dim));
    words.inputs[0].start = map.kept() * input.strides[limb_dim];
    launch(builder, &inverse, words, Ending::Plain);
    mix(builder, &mixing, along_limbs(&coefficients));

    let mut words = Words::new(&[output.clone(), kept], output, Some(dim), Some(limb_dim));
    let factors = Vec::from_iter(mixing.targets.iter().map(|target| target.factor));
    let addend = Addend {
        view: words.inputs.remove(1),
        integers: input.element,
        table: factors_table(builder, forward.ntt.moduli(), &factors),
    };
    launch(builder, &forward, words, Ending::InPlaceWith(addend));
}

/// The first axis of each view counts limbs, and the second digits.
fn mix(builder: &mut Builder, mixing: &Mixing, words: Words) {
    let limbs = mixing.sources.iter().chain(&mixing.targets);
    let primes: Arc<[u64]> = limbs.map(|limb| limb.prime).collect();
    let arithmetic = Arithmetic::serving(primes.iter().copied());
    let capacity = mixing.digit_len.next_power_of_two().max(LEAST_CAPACITY);
    let unit_bytes = capacity * Conversion::UNIT_ROWS * arithmetic.word().size();
    let form = ConversionForm {
        capacity,
        units: (Conversion::SHARED_BYTES / unit_bytes).min(MOST_UNITS),
        has_own_limbs: words.inputs[0].axes[0].len > mixing.sources.len(),
        in_halves: arithmetic.class == Class::Spacious,
    };
    let table = moduli_table(builder, primes, entries(mixing, arithmetic, form.in_halves));
    builder.push(Box::new(Conversion {
        form,
        digit_len: mixing.digit_len,
        operands: words.with_table(table),
    }));
}

/// The further entries that [`Conversion`] describes.
fn entries(mixing: &Mixing, arithmetic: Arithmetic, in_halves: bool) -> Vec<[u64; 2]> {
    let mut entries = Vec::new();
    for source in &mixing.sources {
        entries.push(arithmetic.multiplier(source.factor, source.prime));
        entries.push([source.offset, 0]);
        entries.resize(entries.len() + mixing.sources.len(), [0; 2]);
    }
    for target in &mixing.targets {
        let lifted = |residue| field::shifted(residue, arithmetic.bits, target.prime);
        entries.push(arithmetic.multiplier(target.factor, target.prime));
        entries.push([lifted(target.offset), 0]);
        let weights = target.weights.iter().map(|&weight| lifted(weight));
        let bits = Conversion::HALF_BITS;
        entries.extend(weights.map(|weight| match in_halves {
            true => [(weight % (1 << bits)) | (weight >> bits << 32), 0],
            false => [weight, 0],
        }));
    }
    entries
}
