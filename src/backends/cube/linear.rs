//! Which kernels apply each linear map.

use burn_cubecl::cubecl::{prelude::Client, std::tensor::TensorHandle};
use cubecl_butterfly::plugin::{
    self as kernels, Diagonal, Error, FixedStages, FourierAxis, FourierKind, FourierTransform,
    LowModes,
};

use super::stages::{hadamard, zeta_rule};
use crate::map::{Direction, LinearMap, MapAxis, Transform, parts};

pub fn launch(
    client: &Client,
    map: &LinearMap,
    inputs: &[TensorHandle],
    outputs: &[TensorHandle],
) -> Result<(), Error> {
    let (first, scale) = (map.axes[0], map.scale);
    let fixed =
        |stages| kernels::fixed_stages(client, &stages, &inputs[0], Diagonal::None, &outputs[0]);
    let (kind, direction) = match map.transform {
        Transform::Complex(direction) => (FourierKind::Complex, direction),
        Transform::RealToComplex {
            direction,
            interior_weight,
        } => (FourierKind::RealToComplex { interior_weight }, direction),
        Transform::ComplexToReal {
            direction,
            interior_weight,
        } => (FourierKind::ComplexToReal { interior_weight }, direction),
        Transform::LowModes {
            direction,
            reads_modes,
        } => {
            let spec = LowModes {
                axis: axis(&first),
                direction: sign(direction),
                reads_modes,
                scale,
            };
            return kernels::low_modes(
                client,
                &spec,
                &parts(inputs.to_vec()),
                &parts(outputs.to_vec()),
            );
        }
        Transform::Hadamard(ref shape) => return fixed(hadamard(first.dim, shape, scale)),
        Transform::Zeta(zeta) => {
            return fixed(FixedStages {
                dim: first.dim,
                block: first.len,
                rule: zeta_rule(zeta),
                base: None,
                scale,
            });
        }
    };
    let transform = FourierTransform {
        kind,
        direction: sign(direction),
        axes: map.axes.iter().map(axis).collect(),
        scale,
    };
    kernels::fourier(client, &transform, inputs, outputs)
}

fn axis(axis: &MapAxis) -> FourierAxis {
    FourierAxis {
        dim: axis.dim,
        len: axis.len,
    }
}

fn sign(direction: Direction) -> kernels::Direction {
    match direction {
        Direction::Forward => kernels::Direction::Forward,
        Direction::Inverse => kernels::Direction::Inverse,
    }
}
