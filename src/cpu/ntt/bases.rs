//! Runs a base conversion or a division.

use std::iter::zip;
use std::ops::Range;

use butterfly_plan::op::{BaseConversion, Division, ElementOp, Mixing, UnaryOp};
use ndarray::{ArrayD, ArrayViewD, Axis, Slice};

use super::lazy::{Lazy, product};
use super::maps::{run_elementwise, run_transform, run_unary};
use crate::cpu::Word;
use crate::cpu::rows::{Pass, map_rows};

pub(in crate::cpu) fn run_conversion<I: Word>(
    map: &BaseConversion,
    x: &ArrayViewD<I>,
) -> ArrayD<I> {
    let mixing = map.mixing();
    let of_digit = |digit: usize| {
        let limbs = digit * map.digit_len..map.from.len().min((digit + 1) * map.digit_len);
        let x = x.slice_axis(Axis(map.limb_dim), Slice::from(limbs.clone()));
        mix(&mixing, limbs, x, map.limb_dim)
    };
    let Some(digit_dim) = map.digit_dim else {
        return of_digit(0);
    };
    let mut shape = x.raw_dim();
    (shape[digit_dim], shape[map.limb_dim]) = (map.digits(), map.onto.len());
    let mut output = ArrayD::default(shape);
    for (digit, mut part) in output.axis_chunks_iter_mut(Axis(digit_dim), 1).enumerate() {
        part.assign(&of_digit(digit));
    }
    output
}

pub(in crate::cpu) fn run_division<I: Word>(map: &Division, x: &ArrayViewD<I>) -> ArrayD<I> {
    let (mixing, limb_dim) = (map.mixing(), map.limb_dim);
    let (kept, dropped) = x.view().split_at(Axis(limb_dim), map.kept());
    let converted = |dropped: ArrayViewD<I>| mix(&mixing, 0..map.dropped, dropped, limb_dim);
    let share = match map.spectrum_dim {
        None => converted(dropped),
        Some(dim) => {
            let [inverse, forward] = map.transforms(dim);
            let coefficients = converted(run_transform(&inverse, &[dropped]).view());
            run_transform(&forward, &[coefficients.view()])
        }
    };
    let moduli = Vec::from_iter(mixing.targets.iter().map(|target| target.prime));
    let factors = UnaryOp::Scale(mixing.targets.iter().map(|target| target.factor).collect());
    let own = run_unary(&factors, &moduli, Some(limb_dim), &kept);
    run_elementwise(
        ElementOp::Add,
        &moduli,
        Some(limb_dim),
        &[own.view(), share.view()],
    )
}

/// What the `limbs` of the sources, which `x` holds, add to each target.
fn mix<I: Word>(
    mixing: &Mixing,
    limbs: Range<usize>,
    x: ArrayViewD<I>,
    limb_dim: usize,
) -> ArrayD<I> {
    let sources = &Vec::from_iter(mixing.sources[limbs.clone()].iter().map(|source| {
        let lazy = Lazy::new(source.prime);
        (lazy, source.offset, lazy.0.times_r(source.factor))
    }));
    let targets = &Vec::from_iter(mixing.targets.iter().map(|target| {
        (
            Lazy::new(target.prime),
            target.offset,
            &target.weights[limbs.clone()],
        )
    }));
    let pass = Pass {
        reads: sources.len(),
        ..Pass::whole(limb_dim, targets.len())
    };
    let mut outputs = map_rows(&[x], pass, &|| {
        let mut scaled = vec![0; sources.len()];
        Box::new(move |[words, _], [output, _]| {
            for ((value, &word), &(lazy, offset, form)) in zip(zip(&mut scaled, words), sources) {
                *value = lazy
                    .0
                    .montgomery(lazy.0.add(lazy.residue(word), offset), form);
            }
            for (word, &(lazy, offset, weights)) in zip(output, targets) {
                let sum = lazy.sum(zip(&scaled, weights).map(|(&y, &weight)| product(y, weight)));
                *word = I::from_wrapped(lazy.0.add(sum, offset));
            }
        })
    });
    outputs.swap_remove(0)
}
