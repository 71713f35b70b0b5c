//! Which kernels apply each exact map.

use std::sync::Arc;

use burn_cubecl::cubecl::{prelude::Client, std::tensor::TensorHandle};
use cubecl_butterfly::plugin::{
    self as kernels, ElementOperation, Error, NttOperation, NttTransform, Roots, Rule,
};

use super::stages::zeta_rule;
use crate::map::{ElementOp, ExactMap, ExactOp, ExactStage, Limb, NttMap, parts};

pub fn launch(
    client: &Client,
    map: &ExactMap,
    inputs: Vec<TensorHandle>,
    output: &TensorHandle,
) -> Result<(), Error> {
    match *map {
        ExactMap::Ntt(NttMap {
            op,
            ref ntt,
            dim,
            limb_dim,
        }) => {
            let transform = NttTransform {
                dim,
                limb_dim,
                limbs: roots(&ntt.limbs),
                bit_reversed: ntt.bit_reversed,
                in_pairs: ntt.in_pairs,
            };
            let operation = match op {
                ExactOp::Forward => NttOperation::Forward,
                ExactOp::Inverse => NttOperation::Inverse,
                ExactOp::Pointwise => NttOperation::PairProducts,
                ExactOp::Multiply => NttOperation::Multiply,
            };
            kernels::ntt(client, &transform, operation, &inputs, output)
        }
        ExactMap::Elementwise {
            op,
            ref moduli,
            limb_dim,
        } => {
            let operation = match op {
                ElementOp::Add => ElementOperation::Add,
                ElementOp::Subtract => ElementOperation::Subtract,
                ElementOp::Multiply => ElementOperation::Multiply,
            };
            kernels::modular_elementwise(
                client,
                operation,
                (moduli, limb_dim),
                &parts(inputs),
                output,
            )
        }
        ExactMap::Convolution(ref map) => {
            let convolution = kernels::ExactConvolution {
                dim: map.dim,
                len: map.len,
                limbs: roots(&map.limbs),
                start: map.start,
            };
            kernels::exact_convolve(client, &convolution, &parts(inputs), output)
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

fn roots(limbs: &[Limb]) -> Arc<[Roots]> {
    let roots = |limb: &Limb| Roots {
        modulus: limb.modulus,
        root: limb.root,
        shift: limb.shift,
    };
    limbs.iter().map(roots).collect()
}
