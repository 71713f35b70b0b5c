//! Argument checks, and the builders that turn checked arguments into descriptions.
//!
//! The tensor functions and [`crate::cpu`] both come through here, so they accept the same calls.
//! A panic names the function, the argument, its value and what is accepted.

pub(crate) mod bases;
pub(crate) mod convolution_nd;
mod cosine;
mod exact_convolution;
mod filter;
mod fourier;
mod ntt;
pub(crate) mod residues;
mod signal;
mod stages;
mod stft;
mod sums;
mod word;

use std::fmt::Arguments;

pub(crate) use self::cosine::{Trigonometric, cosine_map};
pub(crate) use self::exact_convolution::{
    IntegerConvolution, bounded_convolution, integer_convolution, negacyclic_product,
};
pub(crate) use self::filter::{convolution_map, filter_map};
pub(crate) use self::fourier::{Axes, Fourier, fourier_map};
pub(crate) use self::ntt::{elementwise_map, extension_maps, ntt_map, ntt_product_map};
pub(crate) use self::signal::{analytic_maps, resample_maps};
pub(crate) use self::stages::{butterfly_map, staged_map};
pub(crate) use self::stft::{checked_pad, complex_istft_map, istft_map, stft_map};
pub(crate) use self::sums::{hadamard_map, matrix_map, rotation_map, set_product, stages_axis};
pub(crate) use self::word::WordType;
use butterfly_plan::op::limits::{self, MAX_ELEMENTS};
pub(crate) use butterfly_plan::op::limits::{MAX_LEN, MAX_ROWS, MAX_SAMPLES};

/// The axis that `dim` names, counting from the end if it is negative.
#[track_caller]
pub(crate) fn axis(function: &str, shape: &[usize], dim: isize) -> usize {
    named_axis(function, format_args!("dim"), shape, dim)
}

/// The axes that `dims` names: at least one, and none twice.
#[track_caller]
pub(crate) fn axes(function: &str, shape: &[usize], dims: &[isize]) -> Vec<usize> {
    assert!(
        !dims.is_empty(),
        "{function}: `dims` is empty; it must name at least one axis"
    );
    let mut axes = Vec::with_capacity(dims.len());
    for (position, &dim) in dims.iter().enumerate() {
        let axis = named_axis(function, format_args!("dims[{position}]"), shape, dim);
        assert!(
            !axes.contains(&axis),
            "{function}: `dims` = {dims:?} names axis {axis} twice; the axes must differ"
        );
        axes.push(axis);
    }
    axes
}

#[track_caller]
fn named_axis(function: &str, argument: Arguments, shape: &[usize], dim: isize) -> usize {
    let rank = shape.len() as isize;
    assert!(
        (-rank..rank).contains(&dim),
        "{function}: `{argument}` = {dim} is not an axis of shape {shape:?}; it must be in \
         {}..{rank}",
        -rank,
    );
    dim.rem_euclid(rank) as usize
}

/// The shape that two named arguments of one rank broadcast to.
#[track_caller]
pub(crate) fn broadcast(
    function: &str,
    (a_name, a): (&str, &[usize]),
    (b_name, b): (&str, &[usize]),
) -> Vec<usize> {
    let lens = || a.iter().zip(b).map(|(&a, &b)| (a, b));
    assert!(
        lens().all(|(a, b)| a == b || a == 1 || b == 1),
        "{function}: `{a_name}` with shape {a:?} and `{b_name}` with shape {b:?} do not broadcast; \
         along each axis their lengths must be equal, or one must be 1"
    );
    lens().map(|(a, b)| if a == 1 { b } else { a }).collect()
}

/// A named length, or a size in a layer's configuration.
#[track_caller]
pub(crate) fn length(function: &str, argument: &str, len: usize) {
    assert!(
        (1..=MAX_LEN).contains(&len),
        "{function}: `{argument}` = {len} must be from 1 to 2^27 ({MAX_LEN})"
    );
}

/// A tensor that a call reads or makes. `origin` names the arguments that its shape comes from.
#[track_caller]
pub(crate) fn elements(function: &str, origin: &str, shape: &[usize]) {
    assert!(
        limits::elements(shape) <= MAX_ELEMENTS,
        "{function}: {} has too many elements; a call takes at most 2^36 ({MAX_ELEMENTS}){}",
        described(shape, origin),
        note_on_empty(shape),
    );
}

/// [`elements`] of a tensor that is transformed along each of `dims`, and its rows.
#[track_caller]
pub(crate) fn extent(
    function: &str,
    origin: &str,
    shape: &[usize],
    dims: impl IntoIterator<Item = usize>,
) {
    for dim in dims {
        assert!(
            limits::rows(shape, dim) <= MAX_ROWS,
            "{function}: {} has too many rows along axis {dim}; a call takes at most 2^31 \
             ({MAX_ROWS}){}",
            described(shape, origin),
            note_on_empty(shape),
        );
    }
    elements(function, origin, shape);
}

fn described(shape: &[usize], origin: &str) -> String {
    match origin {
        "" => format!("shape {shape:?}"),
        _ => format!("shape {shape:?}, from {origin},"),
    }
}

fn note_on_empty(shape: &[usize]) -> &'static str {
    match shape.contains(&0) {
        true => ", counting an empty axis as 1",
        false => "",
    }
}
