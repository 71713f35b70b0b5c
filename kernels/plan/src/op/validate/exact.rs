//! The invariants of an [`ExactMap`].

use super::shape::{self, power_of_two, with_len, within};
use super::{Checked, have_count, have_shapes, share_dtype};
use crate::op::limits::{MAX_LEN, MAX_LIMBS, MAX_NTT_LEN};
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
            limb_count(x, limb_dim, moduli.len())?;
            moduli
                .iter()
                .try_for_each(|&modulus| held_prime(modulus, dtype))?;
            shape::elementwise(x)
        }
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

fn transform(map: &NttMap, inputs: &[TensorType]) -> Checked {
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
        shape::axis(x, map.dim)?,
        least..=ntt.len,
    )?;
    require!(
        map.limb_dim != Some(map.dim),
        "`limb_dim` and `dim` both name axis {}",
        map.dim
    );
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
            limb.shift == 1,
            "a convolution's shift {} must be 1",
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
