//! The validation of a [`PowerMap`], and of the [`Distances`] between two of its results.

use super::{Checked, are_floats, bilinear, finite, have_count, have_shapes};
use crate::op::{Bank, Distances, Operand, PowerMap, TensorType};

/// The inputs are the signal, the window and, if there are three, the output's gradient.
pub fn check(map: &PowerMap, inputs: &[TensorType], count: usize) -> Checked {
    have_count(inputs, count)?;
    are_floats(inputs)?;
    let (signal, window) = (inputs[0].shape, inputs[1].shape);
    bilinear::check(&map.stft([signal, window], Operand::Result), &inputs[..2])?;
    have_shapes(
        inputs,
        &[signal, window, &map.output_shape(signal[0])][..count],
    )?;
    require!(
        (map.frames.scale, map.frames.interior_weight) == (1.0, 1.0),
        "the STFT of a power must have no scale"
    );
    finite("exponent", map.exponent)?;
    require!(
        map.exponent > 0.0,
        "`exponent` = {} must be positive",
        map.exponent
    );
    map.bank
        .as_ref()
        .map_or(Ok(()), |bank| check_bank(bank, map.bins()))
}

/// The inputs are the two spectrograms and, if there are four, the terms and their gradient.
pub fn distances(map: Distances, inputs: &[TensorType], count: usize) -> Checked {
    let (powers, terms) = (inputs[0].shape, &[Distances::TERMS][..]);
    have_shapes(inputs, &[powers, powers, terms, terms][..count])?;
    are_floats(inputs)?;
    require!(
        powers.len() == 3 && powers.iter().all(|&len| len <= 1 << 31),
        "a spectrogram has shape {powers:?}; it must have 3 axes of at most 2^31"
    );
    finite("min_power", map.min_power)?;
    require!(
        map.min_power > 0.0,
        "`min_power` = {} must be positive",
        map.min_power
    );
    Ok(())
}

fn check_bank(Bank { runs, weights }: &Bank, bins: usize) -> Checked {
    require!(
        runs.iter()
            .all(|run| run.start <= run.end && run.end <= bins)
            && runs.is_sorted_by(|a, b| a.start <= b.start && a.end <= b.end),
        "the bands must rise within the {bins} bins"
    );
    let entries: usize = runs.iter().map(ExactSizeIterator::len).sum();
    require!(
        weights.len() == entries && entries.max(runs.len()) < 1 << 31,
        "the bank has {} weights; it must have {entries}, and fewer than 2^31",
        weights.len()
    );
    weights
        .iter()
        .try_for_each(|&weight| finite("a weight", weight))
}
