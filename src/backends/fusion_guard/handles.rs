//! Changes to the tensors that Burn's kernels are about to read. None changes a value.

use burn::backend::cubecl::dtype_to_storage_type;
use burn_cubecl::cubecl::std::tensor::into_contiguous;
use burn_cubecl_fusion::CubeFusionHandle;
use burn_fusion::stream::Context;
use burn_ir::TensorId;

use super::strides::{allows_vectors, are_nested, settle_unit_axes};

/// Makes a tensor safe for a fused kernel whose smallest element has this size.
pub fn prepare_input(
    context: &mut Context<CubeFusionHandle>,
    id: &TensorId,
    smallest_element: usize,
) {
    replace(context, id, |handle, shape| {
        let mut strides = handle.strides.clone();
        settle_unit_axes(shape, &mut strides);
        if !allows_vectors(shape, &strides, widest_vector(handle, smallest_element)) {
            return Some(dense_copy(handle, shape));
        }
        (strides != handle.strides).then(|| CubeFusionHandle {
            strides,
            ..handle.clone()
        })
    });
}

/// Makes a new view safe for every kernel, fused or not.
pub fn prepare_view(context: &mut Context<CubeFusionHandle>, id: &TensorId) {
    replace(context, id, |handle, shape| {
        let widest = widest_vector(handle, handle.dtype.size());
        (!are_nested(shape, &handle.strides, widest)).then(|| dense_copy(handle, shape))
    });
}

/// Gives a tensor the handle that `change` makes of its own and its shape, if it makes one.
fn replace(
    context: &mut Context<CubeFusionHandle>,
    id: &TensorId,
    change: impl FnOnce(&CubeFusionHandle, &[usize]) -> Option<CubeFusionHandle>,
) {
    let tensor = &context.tensors[id];
    // A tensor that a block computes has no buffer yet.
    let Some(handle) = context.handles.get_handle_ref(&tensor.id) else {
        return;
    };
    // The strides of a tiled or a quantised tensor do not count plain elements.
    let is_plain = handle.tiles.is_none() && handle.qparams.is_none() && !tensor.shape.contains(&0);
    if is_plain && let Some(changed) = change(handle, &tensor.shape) {
        context.handles.register_handle(tensor.id, changed);
    }
}

fn widest_vector(handle: &CubeFusionHandle, element_bytes: usize) -> usize {
    let sizes = handle.client.io_optimized_vector_sizes(element_bytes);
    sizes.max().unwrap_or(1)
}

fn dense_copy(handle: &CubeFusionHandle, shape: &[usize]) -> CubeFusionHandle {
    // The copy would misread the tensor too. A further axis of length 1 makes it read single elements.
    let mut source = handle.clone();
    source.strides.push(0);
    let source = source.binding([shape, &[1]].concat().into());
    let copy = into_contiguous(&handle.client, source, dtype_to_storage_type(handle.dtype));
    CubeFusionHandle {
        strides: copy.strides()[..shape.len()].into(),
        handle: copy.handle,
        ..handle.clone()
    }
}
