//! The invariants of the maps around an NTT.

use std::collections::HashSet;
use std::iter::zip;

use super::exact::{limbs, other_axis, transform};
use super::shape::{self, power_of_two, with_len, within};
use super::{Checked, have_count};
use crate::op::limits::MAX_NTT_LEN;
use crate::op::{BaseConversion, Division, ExactOp, NttMap, TensorType, UnaryOp};

pub fn unary(op: &UnaryOp, x: &[usize], (moduli, limb_dim): (&[u64], Option<usize>)) -> Checked {
    match op {
        UnaryOp::Scale(numbers) | UnaryOp::Power(numbers) => {
            require!(
                numbers.len() == moduli.len()
                    && zip(&**numbers, moduli).all(|(x, prime)| x < prime),
                "each limb must have one factor or exponent, below its modulus"
            );
        }
        UnaryOp::Permute(map) => {
            power_of_two("the length", other_axis(x, map.dim, limb_dim)?, MAX_NTT_LEN)?;
            require!(map.step % 2 == 1, "`step` = {} must be odd", map.step);
        }
    }
    shape::elementwise(x)
}

pub fn conversion(map: &BaseConversion, inputs: &[TensorType]) -> Checked {
    have_count(inputs, 1)?;
    let (x, limb_dim) = (inputs[0], Some(map.limb_dim));
    limbs(x, limb_dim, &map.from)?;
    distinct(&map.from)?;
    let shape = &with_len(x.shape, map.limb_dim, map.onto.len());
    limbs(TensorType { shape, ..x }, limb_dim, &map.onto)?;
    let least = map.digit_dim.map_or(map.from.len(), |_| 1);
    within("`digit_len`", map.digit_len, least..=map.from.len())?;
    if let Some(dim) = map.digit_dim {
        within(
            "the input's digits",
            other_axis(x.shape, dim, limb_dim)?,
            1..=1,
        )?;
    }
    shape::rows(x.shape, map.limb_dim, map.onto.len())
}

pub fn division(map: &Division, inputs: &[TensorType]) -> Checked {
    have_count(inputs, 1)?;
    let moduli = map.ntt.moduli();
    limbs(inputs[0], Some(map.limb_dim), &moduli)?;
    distinct(&moduli)?;
    within("`dropped`", map.dropped, 1..=moduli.len() - 1)?;
    if let Some(dim) = map.spectrum_dim {
        let inverse = NttMap {
            op: ExactOp::Inverse,
            ntt: map.ntt.clone(),
            dim,
            limb_dim: Some(map.limb_dim),
        };
        transform(&inverse, inputs)?;
    }
    shape::rows(inputs[0].shape, map.limb_dim, moduli.len())
}

fn distinct(primes: &[u64]) -> Checked {
    let mut seen = HashSet::new();
    for prime in primes {
        require!(seen.insert(prime), "a base has the modulus {prime} twice");
    }
    Ok(())
}
