//! A product of two CKKS ciphertexts, with hybrid key switching and a rescale.
//!
//! Tensors are spectra of shape `[item, part, digit, limb, coefficient]`. They hold random residues,
//! since the time does not depend on what they encrypt.

use burn::tensor::{Device, Int, Tensor, s};
use burn_butterfly::Error;
use burn_butterfly::ntt::{Domain, Kind, NttConfig, Order, Rns, find_primes};

use super::{Case, exact::residues, workload::Workload};
use crate::Outcome;

pub const LIMBS: usize = 24;
/// A digit has as many limbs.
const SPECIAL_LIMBS: usize = 6;
const PART: usize = 1;
const DIGIT: usize = 2;
const LIMB: usize = 3;
const COEFFICIENT: usize = 4;

type Residues = Tensor<5, Int>;

pub fn workload(case: &Case, device: &Device, seed: u64) -> Outcome<Workload> {
    let (items, n) = (case.shape[0], case.len);
    let bits = [&[60][..], &[50; LIMBS - 1], &[60; SPECIAL_LIMBS]].concat();
    let limb = |prime| {
        let config = NttConfig::new(n, prime).with_kind(Kind::Negacyclic);
        config.with_order(Order::BitReversed).init()
    };
    let limbs = find_primes(n, &bits)?.into_iter().map(limb);
    let extended = Rns::new(&limbs.collect::<Result<Vec<_>, _>>()?)?;
    let level = extended.subset(0..LIMBS)?;

    let draw = |rns: &Rns, [items, digits]: [usize; 2], operand| {
        let shape = [items, 2, digits, rns.moduli().len(), n];
        let words = residues((shape, case.dtype), u64::MAX, 3 * seed + operand, device);
        rns.neg_mod(words, LIMB)
    };
    let [a, b] = [0, 1].map(|operand| draw(&level, [items, 1], operand));
    let inputs = [a, b, draw(&extended, [1, LIMBS / SPECIAL_LIMBS], 2)];
    let apply = move |inputs| {
        vec![multiply([&level, &extended], inputs).expect("the bases suit each other")]
    };
    let expected = {
        let (apply, inputs) = (apply.clone(), inputs.clone());
        move || apply(inputs.map(|x| x.to_device(&Device::flex())))
    };
    Ok(Workload::new(
        move || apply(inputs.clone()),
        Residues::to_data,
        expected,
    ))
}

fn multiply([level, extended]: [&Rns; 2], [a, b, key]: [Residues; 3]) -> Result<Residues, Error> {
    // Each part of `b` times each part of `a`, which takes the place of the digits.
    let products = level.mul_mod(a.swap_dims(PART, DIGIT), b, LIMB);
    let square_term = level.inverse(products.clone().slice(s![.., 1, 1]), COEFFICIENT, LIMB);
    let digits = level.convert_digits(square_term, SPECIAL_LIMBS, DIGIT, LIMB, extended)?;
    let digits = extended.forward(digits, COEFFICIENT, LIMB);
    let switched = extended.dot_mod(digits, key, DIGIT, LIMB);
    let switched =
        extended.mod_down(switched, SPECIAL_LIMBS, Domain::Spectrum, COEFFICIENT, LIMB)?;

    let sums = level.add_mod(products.clone().slice(s![.., .., 0]), switched, LIMB);
    let second = level.add_mod(
        sums.clone().slice(s![.., 1]),
        products.slice(s![.., 0, 1]),
        LIMB,
    );
    level.rescale(
        sums.slice_assign(s![.., 1..], second),
        Domain::Spectrum,
        COEFFICIENT,
        LIMB,
    )
}
