//! Axes, lengths, and the limits that the crate's documentation states.

use std::ops::RangeInclusive;

use super::Checked;
use crate::Error;
use crate::op::limits::{self, MAX_ELEMENTS, MAX_LEN, MAX_ROWS};
use crate::op::{HadamardShape, MAX_ORDER};

pub fn within(name: &str, value: usize, range: RangeInclusive<usize>) -> Checked {
    let (least, most) = (range.start(), range.end());
    require!(
        range.contains(&value),
        "{name} = {value} must be from {least} to {most}"
    );
    Ok(())
}

pub fn power_of_two(name: &str, value: usize, most: usize) -> Checked {
    require!(
        value.is_power_of_two() && value <= most,
        "{name} = {value} must be a power of two up to {most}"
    );
    Ok(())
}

/// The length along `dim`.
pub fn axis(shape: &[usize], dim: usize) -> Checked<usize> {
    let len = shape.get(dim).copied();
    len.ok_or_else(|| Error::Invalid(format!("shape {shape:?} has no axis {dim}")))
}

/// `dim` is an axis of `shape`.
pub fn with_len(shape: &[usize], dim: usize, len: usize) -> Vec<usize> {
    let mut shape = shape.to_vec();
    shape[dim] = len;
    shape
}

pub fn elements(shape: &[usize]) -> Checked {
    require!(
        limits::elements(shape) <= MAX_ELEMENTS,
        "shape {shape:?} has more than 2^36 elements"
    );
    Ok(())
}

/// For a transform of `len` points along `dim`, which is an axis of `shape`.
pub fn rows(shape: &[usize], dim: usize, len: usize) -> Checked {
    require!(
        limits::rows(shape, dim) <= MAX_ROWS,
        "shape {shape:?} has more than 2^31 rows along axis {dim}"
    );
    elements(&with_len(shape, dim, len))
}

/// An elementwise launch takes each element as a row.
pub fn elementwise(shape: &[usize]) -> Checked {
    require!(
        limits::elements(shape) <= MAX_ROWS,
        "shape {shape:?} has more than 2^31 elements"
    );
    Ok(())
}

/// The length of an axis that is transformed in stages of pairs.
pub fn stages(shape: &[usize], dim: usize) -> Checked<usize> {
    let len = axis(shape, dim)?;
    power_of_two("the length", len, MAX_LEN)?;
    rows(shape, dim, len)?;
    Ok(len)
}

/// The length of an axis that is a run of `blocks`.
pub fn hadamard(shape: &[usize], dim: usize, blocks: &HadamardShape) -> Checked<usize> {
    let (len, block, order) = (axis(shape, dim)?, blocks.block, blocks.order());
    within("the length", len, 1..=MAX_LEN)?;
    if let Some(base) = &blocks.base {
        within("the base's order", order, 2..=MAX_ORDER)?;
        let count = base.signs.len();
        require!(
            count == order * order,
            "a base of order {order} has {count} signs"
        );
    }
    require!(
        block.is_multiple_of(order) && (block / order).is_power_of_two(),
        "`block` = {block} must be the base's order {order} times a power of two"
    );
    require!(
        len.is_multiple_of(block),
        "`block` = {block} must divide the length {len}"
    );
    rows(shape, dim, len)?;
    let shortest = blocks.shortest_row();
    require!(
        limits::elements(shape) / shortest <= MAX_ROWS,
        "shape {shape:?} has more than 2^31 rows of length {shortest}"
    );
    Ok(len)
}
