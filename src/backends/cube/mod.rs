//! Every GPU backend: allocates the outputs and calls the CubeCL kernels.

mod bilinear;

use burn::backend::TensorMetadata;
use burn::tensor::DType;
use burn_cubecl::{
    CubeBackend,
    cubecl::{std::tensor::TensorHandle, zspace::metadata::Metadata},
    kernel::untile,
    ops::numeric::{empty_device_contiguous_dtype, zeros_client},
    tensor::CubeTensor,
};
use cubecl_butterfly::plugin::{
    self as kernels, FourierAxis, FourierKind, FourierTransform, NttOperation, NttTransform,
};

use crate::map::{BilinearMap, Direction, ExactMap, ExactOp, LinearMap, MapAxis, Transform};
use crate::ops::Execute;

const CACHE_LINE_BYTES: usize = 128;

impl Execute for CubeBackend {
    fn linear(map: &LinearMap, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
        linear(map, inputs[0].dtype, inputs)
    }

    fn linear_int(map: &LinearMap, samples: CubeTensor) -> Vec<CubeTensor> {
        linear(map, DType::F32, vec![samples])
    }

    fn bilinear(
        map: &BilinearMap,
        samples: Option<CubeTensor>,
        inputs: Vec<CubeTensor>,
    ) -> Vec<CubeTensor> {
        let (like, shape) = (inputs[0].clone(), map.shape(map.output));
        let is_trivial = map.shapes.iter().any(|shape| shape.contains(&0));
        let outputs: Vec<_> = (0..map.parts(map.output))
            .map(|_| allocate(&like, like.dtype, shape, is_trivial))
            .collect();
        if !is_trivial {
            let inputs = handles(samples.into_iter().chain(inputs).collect());
            bilinear::launch(&like.client, map, inputs, handles(outputs.clone()))
                .unwrap_or_else(|error| panic!("burn-butterfly: {error}"));
        }
        outputs
    }

    fn exact(map: &ExactMap, inputs: Vec<CubeTensor>) -> CubeTensor {
        let like = &inputs[0];
        let output = allocate(like, like.dtype, &like.shape(), false);
        let transform = NttTransform {
            dim: map.dim,
            modulus: map.ntt.modulus,
            root: map.ntt.root,
            shift: map.ntt.shift,
            bit_reversed: map.ntt.bit_reversed,
        };
        let operation = match map.op {
            ExactOp::Forward => NttOperation::Forward,
            ExactOp::Inverse => NttOperation::Inverse,
            ExactOp::Pointwise => NttOperation::Pointwise,
            ExactOp::Multiply => NttOperation::Multiply,
        };
        kernels::ntt(
            &output.client,
            &transform,
            operation,
            &handles(inputs),
            &output.clone().into(),
        )
        .unwrap_or_else(|error| panic!("burn-butterfly: {error}"));
        output
    }
}

/// The outputs have `dtype`.
fn linear(map: &LinearMap, dtype: DType, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
    let like = inputs[0].clone();
    let shape = map.output_shape(&like.shape());

    // The kernels leave an output's padding alone, and have nothing to read in an empty input.
    let is_trivial = like.shape().contains(&0) || shape.contains(&0);
    let zeroed = is_trivial || pads_its_output(map);
    let outputs: Vec<_> = (0..map.output_parts())
        .map(|_| allocate(&like, dtype, &shape, zeroed))
        .collect();
    if is_trivial {
        return outputs;
    }

    let (sources, sinks) = (handles(inputs), handles(outputs.clone()));
    match fourier_transform(map) {
        Some(transform) => kernels::fourier(&like.client, &transform, &sources, &sinks),
        None => kernels::hadamard(
            &like.client,
            map.axes[0].dim,
            map.scale,
            &sources[0],
            &sinks[0],
        ),
    }
    .unwrap_or_else(|error| panic!("burn-butterfly: {error}"));
    outputs
}

/// Whether the output is longer, along some axis, than what the transform writes.
fn pads_its_output(map: &LinearMap) -> bool {
    let is_padded = |(index, axis): (usize, &MapAxis)| {
        let halved =
            matches!(map.transform, Transform::RealToComplex { .. }) && index + 1 == map.axes.len();
        axis.output_len > if halved { axis.len / 2 + 1 } else { axis.len }
    };
    map.axes.iter().enumerate().any(is_padded)
}

/// A new tensor on the device of `like`.
fn allocate(like: &CubeTensor, dtype: DType, shape: &[usize], zeroed: bool) -> CubeTensor {
    let (client, device) = (like.client.clone(), like.device.clone());
    if zeroed {
        return zeros_client(client, device, shape.to_vec().into(), dtype);
    }
    // Long rows of n/2 + 1 bins are written a tenth slower unless each starts a cache line.
    // Burn's own padding goes much further: it doubles a row of 129.
    let alignment = CACHE_LINE_BYTES / dtype.size();
    let mut padded = shape.to_vec();
    if let [_, .., len] = &mut padded[..]
        && *len >= 32 * alignment
    {
        *len = len.next_multiple_of(alignment);
    }
    let mut tensor = empty_device_contiguous_dtype(client, device, padded.into(), dtype);
    *tensor.meta = Metadata::new(shape.to_vec(), tensor.meta.strides().clone());
    tensor
}

fn handles(tensors: Vec<CubeTensor>) -> Vec<TensorHandle> {
    tensors.into_iter().map(untile).map(Into::into).collect()
}

/// `None` for the one map that is no Fourier transform.
fn fourier_transform(map: &LinearMap) -> Option<FourierTransform> {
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
        Transform::Hadamard => return None,
    };
    let axes = map.axes.iter().map(|axis| FourierAxis {
        dim: axis.dim,
        len: axis.len,
    });
    Some(FourierTransform {
        kind,
        direction: match direction {
            Direction::Forward => kernels::Direction::Forward,
            Direction::Inverse => kernels::Direction::Inverse,
        },
        axes: axes.collect(),
        scale: map.scale,
    })
}
