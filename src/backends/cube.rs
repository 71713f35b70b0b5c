//! The adapter for every GPU: it hands the operation to the executor of `cubecl-butterfly`.

use burn_cubecl::cubecl::zspace::metadata::Metadata;
use burn_cubecl::{CubeBackend, kernel::untile, tensor::CubeTensor};
use butterfly_plan::{Layout, Op};
use cubecl_butterfly::plugin::{self, Input};

use crate::ops::{self, Execute, Operands};

impl Execute for CubeBackend {
    fn run(op: &Op, inputs: Operands<Self>) -> Operands<Self> {
        let inputs = Vec::from_iter(inputs.into_iter().map(untile));
        let CubeTensor { client, device, .. } = &inputs[0];
        let outputs = plugin::run(client, op, &Vec::from_iter(inputs.iter().map(input)));
        // The operation was checked at its call, so only a limit of the device is left to refuse it.
        let outputs = outputs.unwrap_or_else(|error| panic!("burn-butterfly: {error}"));
        let tensor = |(handle, layout): (_, Layout)| {
            let metadata = Metadata::new(&layout.shape[..], &layout.strides[..]);
            CubeTensor::new(
                client.clone(),
                handle,
                metadata,
                device.clone(),
                ops::dtype(layout.element),
            )
        };
        Operands::of(op, outputs.into_iter().map(tensor).collect())
    }
}

fn input(tensor: &CubeTensor) -> Input<'_> {
    Input {
        handle: &tensor.handle,
        element: ops::element(tensor.dtype).expect("the call refuses other dtypes"),
        shape: tensor.meta.shape(),
        strides: tensor.meta.strides(),
    }
}
