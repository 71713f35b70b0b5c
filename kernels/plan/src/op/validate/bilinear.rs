//! The invariants of a [`BilinearMap`].

use std::iter::{repeat_n, zip};

use super::shape::{self, with_len, within};
use super::{Checked, are_floats, finite, have_shapes};
use crate::Error;
use crate::op::limits::{MAX_LEN, MAX_ROWS, MAX_SAMPLES};
use crate::op::{BilinearMap, Convolution, Filter, Form, Frames, Operand, Rotation, TensorType};

/// The signal, the weights and the result.
type Shapes<'a> = [&'a [usize]; 3];

pub fn check(map: &BilinearMap, inputs: &[TensorType]) -> Checked {
    let parts = |operand| repeat_n(operand, map.parts(operand));
    let operands = map.inputs().into_iter().flat_map(parts).chain(map.gated());
    have_shapes(
        inputs,
        &Vec::from_iter(operands.map(|operand| map.shape(operand))),
    )?;
    let takes_samples = matches!(map.form, Form::Frames(_)) && map.output != Operand::Signal;
    are_floats(&inputs[usize::from(takes_samples && !inputs[0].element.is_float())..])?;

    let shapes = map.shapes.each_ref().map(Vec::as_slice);
    match &map.form {
        Form::Convolution(form) => convolution(form, shapes),
        Form::Filter(form) => filter(form, shapes),
        Form::Frames(form) => frames(form, shapes),
        Form::Rotation(form) => rotation(form, shapes),
        Form::Mix => mix(shapes),
        Form::Matmul => matmul(shapes),
    }
}

fn convolution(form: &Convolution, shapes: Shapes) -> Checked {
    let ([signal, _, result], dim) = (shapes, form.dim);
    let [samples, taps, results] = broadcast(shapes, dim)?;
    within("the signal's length", samples, 1..=MAX_LEN)?;
    within("the weights' length", taps, 1..=MAX_LEN)?;
    within("`offset`", form.offset, 0..=taps - 1)?;
    within(
        "the result's length",
        results,
        1..=samples + taps - 1 - form.offset,
    )?;
    let longest = samples.max(taps).max(results);
    if let Some(period) = form.period {
        within("`period`", period, longest..=MAX_LEN)?;
    }
    require!(
        form.gates == [false; 2] || with_len(signal, dim, results) == result,
        "a gated signal of shape {signal:?} must not be broadcast to {result:?}"
    );
    shape::rows(result, dim, form.period.unwrap_or(longest))
}

fn filter(&Filter { dim, len }: &Filter, shapes: Shapes) -> Checked {
    let [samples, bins, results] = broadcast(shapes, dim)?;
    within("`len`", len, 1..=MAX_LEN)?;
    require!(
        Filter::takes(len),
        "`len` = {len} must have no prime factor above 13"
    );
    within("the signal's length", samples, 1..=len)?;
    within("the result's length", results, 1..=len)?;
    require!(
        bins == len / 2 + 1,
        "the weights have {bins} bins; they must have {}",
        len / 2 + 1
    );
    shape::rows(shapes[2], dim, len)
}

fn frames(form: &Frames, shapes: Shapes) -> Checked {
    let Frames { len, hop, pad, .. } = *form;
    let [&[batch, samples], &[taps], &[result_batch, count, bins]] = shapes else {
        return Err(Error::Invalid(format!(
            "frames have shapes {shapes:?}; their ranks must be 2, 1 and 3"
        )));
    };
    within("`len`", len, 1..=MAX_LEN)?;
    within("`hop`", hop, 1..=MAX_SAMPLES)?;
    within("`pad`", pad, 0..=len / 2)?;
    within("the window's length", taps, 1..=len)?;
    within("the signal's length", samples, 1..=MAX_SAMPLES)?;
    require!(
        result_batch == batch && bins == len / 2 + 1,
        "the result has shape {:?}; it must be [{batch}, frames, {}]",
        shapes[2],
        len / 2 + 1,
    );
    let span = hop
        .saturating_mul(count.saturating_sub(1))
        .saturating_add(len);
    require!(
        span <= MAX_SAMPLES,
        "{count} frames at `hop` = {hop} span more than 2^30 samples"
    );
    if form.reflect {
        require!(
            samples > pad,
            "a mirrored signal of {samples} samples must be longer than `pad` = {pad}"
        );
        require!(
            count == 0 || span <= samples + 2 * pad,
            "{count} frames reach more than `pad` = {pad} past the end of a mirrored signal"
        );
    }
    finite("interior_weight", form.interior_weight)?;
    finite("scale", form.scale)?;
    shape::rows(shapes[0], 1, samples)?;
    shape::rows(shapes[2], 2, len)
}

fn rotation(form: &Rotation, [signal, weights, result]: Shapes) -> Checked {
    let len = shape::hadamard(signal, form.dim, &form.shape)?;
    let expected = with_len(&vec![1; signal.len()], form.dim, len);
    require!(
        weights == expected,
        "the weights have shape {weights:?}; it must be {expected:?}"
    );
    require!(
        result == signal,
        "the result has shape {result:?}; it must be {signal:?}"
    );
    finite("scale", form.scale)
}

fn mix(shapes: Shapes) -> Checked {
    require!(
        matches!(shapes, [[b, i, modes @ ..], weights @ [_, o, _, ..], result]
            if weights == [&[*i, *o], modes].concat() && result == [&[*b, *o], modes].concat()),
        "a mix has shapes {shapes:?}; they must be [b, i, m..], [i, o, m..] and [b, o, m..]"
    );
    matrix_axes(shapes)
}

fn matmul(shapes: Shapes) -> Checked {
    require!(
        matches!(shapes, [&[b, m, k], weights @ &[_, _, n], result]
            if weights == [b, k, n] && result == [b, m, n]),
        "a matrix product has shapes {shapes:?}; they must be [b, m, k], [b, k, n] and [b, m, n]"
    );
    matrix_axes(shapes)
}

/// The kernels of matrix products number each axis in 32 bits.
fn matrix_axes(shapes: Shapes) -> Checked {
    for &len in shapes.into_iter().flatten() {
        within("an axis of a matrix product", len, 0..=MAX_ROWS)?;
    }
    Ok(())
}

/// The lengths along `dim`. Off it, the result is what the signal and the weights broadcast to.
fn broadcast(shapes: Shapes, dim: usize) -> Checked<[usize; 3]> {
    let [signal, weights, result] = shapes;
    shape::axis(signal, dim)?;
    let agree = |(axis, ((&a, &b), &c)): (usize, ((&usize, &usize), &usize))| {
        axis == dim || (a == c && (b == c || b == 1)) || (a == 1 && b == c)
    };
    require!(
        shapes.iter().all(|shape| shape.len() == signal.len())
            && zip(zip(signal, weights), result).enumerate().all(agree),
        "off axis {dim}, shapes {signal:?} and {weights:?} must broadcast to {result:?}"
    );
    Ok(shapes.map(|shape| shape[dim]))
}
