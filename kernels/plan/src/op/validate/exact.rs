//! The invariants of an [`ExactMap`].

use super::shape::{self, power_of_two, with_len, within};
use super::{Checked, have_count, have_shapes, residues, share_dtype};
use crate::op::limits::{MAX_LEN, MAX_LIMBS, MAX_NTT_LEN, MAX_ROWS};
use crate::op::{ExactConvolution, ExactMap, ExactOp, Limb, NttMap, TensorType};
use crate::{Element, field};

/// The subsets of a set have one size more than the longest axis has stages.
const MAX_RANKS: usize = MAX_LEN.ilog2() as usize + 1;

pub fn check(map: &ExactMap, inputs: &[TensorType]) -> Checked {
    share_dtype(
        inputs,
        &[Element::I32, Element::U32, Element::I64, Element::U64],
    )?;
    let (x, dtype) = (inputs[0].shape, inputs[0].element);
    match *map {
        ExactMap::Ntt(ref map) => transform(map, inputs),
        ExactMap::Elementwise {
            ref moduli,
            limb_dim,
            ..
        } => {
            have_shapes(inputs, &[x, x])?;
            limbs(inputs[0], limb_dim, moduli)?;
            shape::elementwise(x)
        }
        ExactMap::Unary {
            ref op,
            ref moduli,
            limb_dim,
        } => {
            have_count(inputs, 1)?;
            limbs(inputs[0], limb_dim, moduli)?;
            residues::unary(op, x, (moduli, limb_dim))
        }
        ExactMap::Sum {
            dim,
            ref moduli,
            limb_dim,
        } => {
            have_shapes(inputs, &[x, x][..inputs.len().min(2)])?;
            limbs(inputs[0], limb_dim, moduli)?;
            let terms = other_axis(x, dim, limb_dim)?;
            within("the number of terms", terms, 0..=MAX_ROWS)?;
            shape::rows(x, dim, terms)
        }
        ExactMap::Conversion(ref map) => residues::conversion(map, inputs),
        ExactMap::Division(ref map) => residues::division(map, inputs),
        ExactMap::Convolution(ref map) => convolution(map, inputs),
        ExactMap::Stages { dim, modulus, .. } => {
            have_count(inputs, 1)?;
            shape::stages(x, dim)?;
            modulus.map_or(Ok(()), |modulus| held_prime(modulus, dtype))
        }
        ExactMap::Product {
            modulus,
            scale,
            ranks,
        } => {
            have_shapes(inputs, &[x, x])?;
            if let Some(modulus) = modulus {
                held_prime(modulus, dtype)?;
                require!(
                    scale < modulus,
                    "`scale` = {scale} must be below the modulus {modulus}"
                );
            }
            if let Some(dim) = ranks {
                within("the number of ranks", shape::axis(x, dim)?, 1..=MAX_RANKS)?;
            }
            shape::elementwise(x)
        }
    }
}

pub fn transform(map: &NttMap, inputs: &[TensorType]) -> Checked {
    let (x, dtype, ntt) = (inputs[0].shape, inputs[0].element, &map.ntt);
    match map.op {
        ExactOp::Forward | ExactOp::Inverse => have_count(inputs, 1)?,
        ExactOp::Pointwise | ExactOp::Multiply => have_shapes(inputs, &[x, x])?,
    }
    power_of_two("`len`", ntt.len, MAX_NTT_LEN)?;
    let least = if map.op == ExactOp::Forward {
        1
    } else {
        ntt.len
    };
    within(
        "the input's length",
        other_axis(x, map.dim, map.limb_dim)?,
        least..=ntt.len,
    )?;
    limb_count(x, map.limb_dim, ntt.limbs.len())?;
    require!(
        !ntt.in_pairs || (ntt.limbs.len() == 1 && ntt.len == 256 && ntt.bit_reversed),
        "a transform in pairs must have one limb, 256 values and bit reversal"
    );
    if map.op == ExactOp::Pointwise {
        // Any other product of spectra is an `Elementwise` map.
        require!(ntt.in_pairs, "a pointwise product must be in pairs");
        shape::elementwise(x)?;
    }
    for limb in ntt.limbs.iter() {
        held_prime(limb.modulus, dtype)?;
        roots(limb, ntt.len >> u32::from(ntt.in_pairs))?;
    }
    shape::rows(x, map.dim, ntt.len)
}

fn convolution(map: &ExactConvolution, inputs: &[TensorType]) -> Checked {
    have_count(inputs, 2)?;
    power_of_two("`len`", map.len, MAX_NTT_LEN)?;
    let (x, kernel, dim) = (inputs[0].shape, inputs[1].shape, map.dim);
    for operand in [x, kernel] {
        within("an input's length", shape::axis(operand, dim)?, 1..=map.len)?;
    }
    have_shapes(inputs, &[x, &with_len(x, dim, kernel[dim])])?;
    within("`start`", map.start, 0..=map.len - 1)?;
    within("`output_len`", map.output_len, 1..=map.len - map.start)?;
    within("the number of limbs", map.limbs.len(), 1..=3)?;
    for (index, limb) in map.limbs.iter().enumerate() {
        prime(limb.modulus)?;
        roots(limb, map.len)?;
        require!(
            match map.limbs[0].shift {
                1 => limb.shift == 1,
                _ => limb.is_negacyclic(),
            },
            "a convolution's shift {} must be 1, or each the square root of its root",
            limb.shift
        );
        require!(
            map.limbs[..index]
                .iter()
                .all(|earlier| earlier.modulus != limb.modulus),
            "a convolution has the modulus {} twice",
            limb.modulus,
        );
    }
    shape::rows(x, dim, map.len)
}

/// The length along `dim`, which must not be the axis of the limbs.
pub fn other_axis(x: &[usize], dim: usize, limb_dim: Option<usize>) -> Checked<usize> {
    require!(
        limb_dim != Some(dim),
        "`limb_dim` and `dim` both name axis {dim}"
    );
    shape::axis(x, dim)
}

/// One prime that the dtype holds for each limb of `x`.
pub fn limbs(x: TensorType, limb_dim: Option<usize>, moduli: &[u64]) -> Checked {
    limb_count(x.shape, limb_dim, moduli.len())?;
    moduli
        .iter()
        .try_for_each(|&modulus| held_prime(modulus, x.element))
}

fn limb_count(x: &[usize], limb_dim: Option<usize>, count: usize) -> Checked {
    within("the number of limbs", count, 1..=MAX_LIMBS)?;
    let expected = limb_dim.map_or(Ok(1), |dim| shape::axis(x, dim))?;
    require!(
        count == expected,
        "the map has {count} limbs; with `limb_dim` = {limb_dim:?} it must have {expected}"
    );
    Ok(())
}

/// The modulus is prime, and `bins` a power of two.
fn roots(
    &Limb {
        modulus,
        root,
        shift,
    }: &Limb,
    bins: usize,
) -> Checked {
    require!(
        root < modulus && field::has_order(root, bins as u64, modulus),
        "the root {root} must be below the modulus {modulus}, and of order {bins}"
    );
    require!(
        (1..modulus).contains(&shift),
        "the shift {shift} must be from 1 to {}",
        modulus - 1,
    );
    Ok(())
}

fn prime(modulus: u64) -> Checked {
    require!(
        field::is_odd_prime(modulus),
        "the modulus {modulus} is not an odd prime"
    );
    Ok(())
}

/// A prime whose residues fit `dtype`.
fn held_prime(modulus: u64, dtype: Element) -> Checked {
    prime(modulus)?;
    require!(
        dtype.holds_residues(modulus),
        "{dtype:?} is too narrow for the modulus {modulus}"
    );
    Ok(())
}
