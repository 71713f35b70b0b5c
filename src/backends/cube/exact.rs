//! Which kernels apply each exact map.

use burn_cubecl::cubecl::{prelude::Client, std::tensor::TensorHandle};
use cubecl_butterfly::plugin::{self as kernels, Error, NttOperation, NttTransform, Rule};

use super::stages::zeta_rule;
use crate::map::{ExactMap, ExactOp, ExactStage, NttMap};

pub fn launch(
    client: &Client,
    map: &ExactMap,
    inputs: &[TensorHandle],
    output: &TensorHandle,
) -> Result<(), Error> {
    match *map {
        ExactMap::Ntt(NttMap { op, ntt, dim }) => {
            let transform = NttTransform {
                dim,
                modulus: ntt.modulus,
                root: ntt.root,
                shift: ntt.shift,
                bit_reversed: ntt.bit_reversed,
            };
            let operation = match op {
                ExactOp::Forward => NttOperation::Forward,
                ExactOp::Inverse => NttOperation::Inverse,
                ExactOp::Pointwise => NttOperation::Pointwise,
                ExactOp::Multiply => NttOperation::Multiply,
            };
            kernels::ntt(client, &transform, operation, inputs, output)
        }
        ExactMap::Stages {
            dim,
            stage,
            modulus,
        } => {
            let rule = match stage {
                ExactStage::Hadamard => Rule::Hadamard,
                ExactStage::Zeta(zeta) => zeta_rule(zeta),
            };
            kernels::exact_stages(client, (dim, rule), modulus, &inputs[0], output)
        }
        ExactMap::Product {
            modulus,
            scale,
            ranks,
        } => kernels::exact_product(
            client,
            (scale, ranks),
            modulus,
            [&inputs[0], &inputs[1], output],
        ),
    }
}
