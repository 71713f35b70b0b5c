//! The cases on integers, through Burn.

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_butterfly::{
    ntt::{self, Kind, Ntt, NttConfig, Order},
    zeta,
};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use super::{Case, Exact, PATTERN_VALUES, workload::Workload};
use crate::Outcome;

type Integers = Tensor<4, Int>;

pub fn workload(
    case: &Case,
    (work, modulus): (Exact, u64),
    device: &Device,
    seed: u64,
) -> Outcome<Workload> {
    let apply = operation(case, work, modulus)?;
    let operands = match work {
        Exact::Multiply | Exact::MlKem | Exact::Pointwise => 2,
        _ => 1,
    };
    let inputs = Vec::from_iter((0..operands).map(|operand| {
        residues(
            (case.shape, case.dtype),
            modulus,
            2 * seed + operand,
            device,
        )
    }));
    let (items, dtype) = (case.checked_items(), case.dtype);
    let sample = move |x: &Integers| {
        let part = |&(first, count)| {
            Integers::from_data(
                x.clone().narrow(0, first, count).into_data(),
                (&Device::flex(), dtype),
            )
        };
        Tensor::cat(items.iter().map(part).collect(), 0)
    };
    let expected = {
        let (apply, inputs, sample) = (apply.clone(), inputs.clone(), sample.clone());
        move || vec![apply(&Vec::from_iter(inputs.iter().map(sample)))]
    };
    Ok(Workload::new(
        move || vec![apply(&inputs)],
        move |output| sample(output).into_data(),
        expected,
    ))
}

/// Drawing and uploading them all would take longer than the case, so they repeat.
pub fn residues<const D: usize>(
    (shape, dtype): ([usize; D], DType),
    modulus: u64,
    seed: u64,
    device: &Device,
) -> Tensor<D, Int> {
    let mut rng = SmallRng::seed_from_u64(seed);
    let values = (0..PATTERN_VALUES).map(|_| rng.random_range(0..modulus));
    let data = match dtype {
        DType::U32 => TensorData::new(values.map(|value| value as u32).collect(), [PATTERN_VALUES]),
        _ => TensorData::new(values.collect(), [PATTERN_VALUES]),
    };
    let count: usize = shape.iter().product();
    let pattern = Tensor::<1, Int>::from_data(data, (device, dtype));
    let repeated = pattern.repeat_dim(0, count.div_ceil(PATTERN_VALUES));
    repeated.narrow(0, 0, count).reshape(shape)
}

fn operation(
    case: &Case,
    work: Exact,
    modulus: u64,
) -> Outcome<impl Fn(&[Integers]) -> Integers + Clone + use<>> {
    let (dim, len) = (case.last_dim(), case.len);
    let reversed = |len, kind| {
        NttConfig::new(len, modulus)
            .with_kind(kind)
            .with_order(Order::BitReversed)
            .init()
    };
    let transforms = match work {
        Exact::Zeta => vec![],
        Exact::MlKem => vec![Ntt::ml_kem()],
        Exact::Natural => vec![NttConfig::new(len, modulus).init()?],
        Exact::Extend => vec![
            NttConfig::new(len, modulus).init()?,
            reversed(2 * len, Kind::Coset(ntt::BABY_BEAR / 3))?,
        ],
        _ => vec![reversed(len, Kind::Negacyclic)?],
    };
    Ok(move |inputs: &[Integers]| {
        let (x, y) = (inputs[0].clone(), inputs[inputs.len() - 1].clone());
        match work {
            Exact::Zeta => zeta::subset_zeta(x, dim),
            Exact::Forward | Exact::Natural => transforms[0].forward(x, dim),
            Exact::Inverse => transforms[0].inverse(x, dim),
            Exact::Multiply | Exact::MlKem => transforms[0].multiply(x, y, dim),
            Exact::Pointwise => transforms[0].pointwise(x, y, dim),
            Exact::Extend => transforms[0].extend(x, dim, &transforms[1]),
        }
    })
}
