//! The axes that a transform leaves alone, merged into as few as the strides allow.

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::view::{View, ViewAxis};
use crate::{Error, plan::Request};

/// The batch of one transform, shared by its inputs and outputs.
pub struct Rows {
    /// The transformed dimensions, the main one first.
    dims: Vec<usize>,
    /// The batch axes, the fastest first. There is at least one.
    axes: Vec<BatchAxis>,
    /// How many rows interleave in the inputs, as [`Request`] counts them.
    pub input_neighbours: usize,
    pub output_neighbours: usize,
}

#[derive(Clone, Copy)]
struct BatchAxis {
    /// The dimension whose stride it has. `None` for an axis of one row.
    dim: Option<usize>,
    extent: usize,
}

impl Rows {
    /// Checks that the arrays lie inside their buffers and agree off `dims`, and that none of
    /// `dims` is empty. Neither slice may be empty.
    pub fn new(
        inputs: &[TensorHandle],
        outputs: &[TensorHandle],
        dims: &[usize],
    ) -> Result<Self, Error> {
        let arrays = || inputs.iter().chain(outputs);
        let (input, output) = (&inputs[0], &outputs[0]);
        arrays().try_for_each(|array| check(array, output, dims))?;
        for parts in [inputs, outputs] {
            let like_first = |part: &TensorHandle| {
                part.dtype == parts[0].dtype && part.shape() == parts[0].shape()
            };
            if !parts.iter().all(like_first) {
                return Err(Error::Arrays("parts differ in shape or type".into()));
            }
        }

        let shape = output.shape();
        let interleaves = |array: &TensorHandle, dim: usize| {
            let main = dims.first().filter(|&&main| array.shape()[main] > 1);
            main.is_some_and(|&main| (1..array.strides()[main]).contains(&array.strides()[dim]))
        };
        let mut order: Vec<usize> = (0..shape.len())
            .filter(|dim| !dims.contains(dim) && shape[*dim] != 1)
            .collect();
        order.sort_by_key(|&dim| match () {
            _ if interleaves(output, dim) => (0, output.strides()[dim]),
            _ if interleaves(input, dim) => (1, input.strides()[dim]),
            _ => (2, output.strides()[dim]),
        });

        let mut axes: Vec<BatchAxis> = Vec::new();
        for dim in order {
            let continues = |axis: &BatchAxis| {
                let next = |array: &TensorHandle| {
                    axis.dim.map(|inner| array.strides()[inner] * axis.extent)
                };
                arrays().all(|array| next(array) == Some(array.strides()[dim]))
            };
            match axes.last_mut() {
                Some(axis) if continues(axis) => {
                    axis.extent = axis.extent.saturating_mul(shape[dim])
                }
                _ => axes.push(BatchAxis {
                    dim: Some(dim),
                    extent: shape[dim],
                }),
            }
        }

        let neighbours = |array| match axes.first() {
            Some(&BatchAxis {
                dim: Some(dim),
                extent,
            }) if interleaves(array, dim) => Request::round_neighbours(extent),
            _ => 1,
        };
        let (input_neighbours, output_neighbours) = (neighbours(input), neighbours(output));
        // A batch of one then runs the same kernel as a batch of many.
        let least = 1 + usize::from(input_neighbours.max(output_neighbours) > 1);
        axes.resize(
            axes.len().max(least),
            BatchAxis {
                dim: None,
                extent: 1,
            },
        );
        Ok(Self {
            dims: dims.to_vec(),
            axes,
            input_neighbours,
            output_neighbours,
        })
    }

    /// Saturates, so that a limit on it also catches an overflow.
    pub fn count(&self) -> usize {
        self.extents().fold(1, usize::saturating_mul)
    }

    pub fn extents(&self) -> impl ExactSizeIterator<Item = usize> {
        self.axes.iter().map(|axis| axis.extent)
    }

    /// Views of arrays that were given to [`Rows::new`].
    pub fn views(&self, arrays: &[TensorHandle]) -> Vec<View> {
        let view = |array: &TensorHandle| {
            let (shape, strides) = (array.shape(), array.strides());
            let row_stride = |axis: &BatchAxis| axis.dim.map_or(0, |dim| strides[dim]);
            let axis = |&dim: &usize| ViewAxis {
                stride: strides[dim],
                len: shape[dim],
            };
            let mut axes: Vec<_> = self.dims.iter().map(axis).collect();
            if axes.is_empty() {
                axes.push(ViewAxis { stride: 1, len: 1 });
            }
            View {
                handle: array.handle.clone(),
                element: array.dtype,
                width: 1,
                row_strides: self.axes.iter().map(row_stride).collect(),
                axes,
            }
        };
        arrays.iter().map(view).collect()
    }

    /// New memory for rows of `len` values of `width` numbers along one axis, interleaved if either end is.
    pub fn scratch(&self, client: &Client, len: usize, element: ElemType, width: usize) -> View {
        let interleaved = usize::from(self.input_neighbours.max(self.output_neighbours) > 1);
        let mut extents: Vec<usize> = self.extents().collect();
        extents.insert(interleaved, len);
        let mut size = 1;
        let next_stride = |extent: &usize| {
            let stride = size;
            size *= extent;
            stride
        };
        let mut row_strides: Vec<usize> = extents.iter().map(next_stride).collect();
        let stride = row_strides.remove(interleaved);
        View {
            handle: client.empty(size * width * element.size()),
            element,
            width,
            row_strides,
            axes: vec![ViewAxis { stride, len }],
        }
    }
}

fn check(array: &TensorHandle, like: &TensorHandle, dims: &[usize]) -> Result<(), Error> {
    let (shape, other) = (array.shape(), like.shape());
    let agrees = |dim: usize| dims.contains(&dim) || shape[dim] == other[dim];
    if shape.len() != other.len() || !(0..shape.len()).all(agrees) {
        return Err(Error::Arrays(format!(
            "shapes {shape:?} and {other:?} differ off axes {dims:?}"
        )));
    }
    let usable = |(index, dim): (usize, &usize)| {
        shape.get(*dim).is_some_and(|&len| len > 0) && !dims[..index].contains(dim)
    };
    if !dims.iter().enumerate().all(usable) {
        return Err(Error::Arrays(format!(
            "axes {dims:?} are not distinct, non-empty axes of {shape:?}"
        )));
    }
    if shape.contains(&0) {
        return Ok(());
    }

    let reach = |(&len, &stride): (&usize, &usize)| (len as u128 - 1) * stride as u128;
    let last = shape
        .iter()
        .zip(array.strides().iter())
        .map(reach)
        .fold(1, u128::saturating_add);
    let needed = last.saturating_mul(array.dtype.size() as u128);
    let available = array.handle.size_in_used();
    match needed <= u128::from(available) {
        true => Ok(()),
        false => Err(Error::ShortBuffer { needed, available }),
    }
}
