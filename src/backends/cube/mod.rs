//! Every GPU backend: allocates the outputs and calls the CubeCL kernels.

mod bilinear;
mod exact;
mod linear;
mod stages;

use burn::backend::{TensorMetadata, cubecl::dtype_to_storage_type};
use burn::tensor::DType;
use burn_cubecl::{
    CubeBackend,
    cubecl::{
        server::{MemoryLayout, MemoryLayoutDescriptor},
        std::tensor::TensorHandle,
        zspace::metadata::Metadata,
    },
    kernel::untile,
    ops::numeric::zeros_client,
    tensor::CubeTensor,
};
use cubecl_butterfly::plugin as kernels;

use crate::map::{BilinearMap, ExactMap, LinearMap, MapAxis, StageMap, Transform, parts};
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
            expect(bilinear::launch(
                &like.client,
                map,
                inputs,
                outputs.iter().map(handle).collect(),
            ));
        }
        outputs
    }

    fn stages(map: &StageMap, x: CubeTensor, weights: CubeTensor) -> CubeTensor {
        let output = allocate(&x, x.dtype, &x.shape(), false);
        let [x, weights, sink] = parts(handles(vec![x, weights, output.clone()]));
        expect(kernels::learned_stages(
            &output.client,
            &stages::learned(map),
            &x,
            &weights,
            &sink,
        ));
        output
    }

    fn stage_gradients(
        map: &StageMap,
        x: CubeTensor,
        weights: CubeTensor,
        gradient: CubeTensor,
    ) -> [CubeTensor; 2] {
        let is_empty = x.shape().contains(&0);
        let outputs = [
            allocate(&x, x.dtype, &x.shape(), false),
            allocate(&weights, weights.dtype, &weights.shape(), is_empty),
        ];
        if !is_empty {
            let inputs: [_; 3] = parts(handles(vec![x, weights, gradient]));
            let sinks: [_; 2] = parts(handles(outputs.to_vec()));
            let (client, stages) = (&outputs[0].client, stages::learned(map));
            expect(kernels::learned_gradients(
                client,
                &stages,
                inputs.each_ref(),
                sinks.each_ref(),
            ));
        }
        outputs
    }

    fn exact(map: &ExactMap, inputs: Vec<CubeTensor>) -> CubeTensor {
        let like = &inputs[0];
        let output = allocate(like, like.dtype, &map.output_shape(&like.shape()), false);
        expect(exact::launch(
            &output.client,
            map,
            handles(inputs),
            &handle(&output),
        ));
        output
    }
}

/// A map was checked at its call, so only a limit of the device is left to refuse it.
fn expect(launched: Result<(), kernels::Error>) {
    launched.unwrap_or_else(|error| panic!("burn-butterfly: {error}"));
}

/// The outputs have `dtype`.
fn linear(map: &LinearMap, dtype: DType, inputs: Vec<CubeTensor>) -> Vec<CubeTensor> {
    let like = &inputs[0];
    let input_shape = like.shape();
    let shape = map.output_shape(&input_shape);

    // The kernels leave an output's padding alone, and have nothing to read in an empty input.
    let is_trivial = input_shape.contains(&0) || shape.contains(&0);
    let zeroed = is_trivial || pads_its_output(map);
    let outputs: Vec<_> = (0..map.output_parts())
        .map(|_| allocate(like, dtype, &shape, zeroed))
        .collect();
    if is_trivial {
        return outputs;
    }

    let (sources, sinks) = (handles(inputs), Vec::from_iter(outputs.iter().map(handle)));
    expect(linear::launch(&outputs[0].client, map, &sources, &sinks));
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
    let descriptor = MemoryLayoutDescriptor::contiguous(padded.into(), dtype.size());
    let MemoryLayout { memory, strides } = client.empty_tensors(vec![descriptor]).remove(0);
    CubeTensor::new(client, memory, Metadata::new(shape, strides), device, dtype)
}

fn handles(tensors: Vec<CubeTensor>) -> Vec<TensorHandle> {
    tensors
        .into_iter()
        .map(|tensor| handle(&untile(tensor)))
        .collect()
}

/// The same for a tensor that is not tiled. Burn's own conversion copies it several times over.
fn handle(tensor: &CubeTensor) -> TensorHandle {
    TensorHandle {
        handle: tensor.handle.clone(),
        metadata: tensor.meta.clone(),
        dtype: dtype_to_storage_type(tensor.dtype),
    }
}
