//! The axes that a transform leaves alone, merged into as few as the strides allow.

use cubecl::{prelude::*, server::Handle, std::tensor::TensorHandle};

use super::{
    bounds::check_inside,
    view::{View, ViewAxis},
};
use crate::{Error, plan::Request};

/// The batch of one transform, shared by its inputs and outputs.
#[derive(Clone)]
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

impl BatchAxis {
    const SINGLE: Self = Self {
        dim: None,
        extent: 1,
    };

    fn repeats_in(&self, array: &TensorHandle) -> bool {
        self.extent > 1 && self.dim.is_some_and(|dim| array.strides()[dim] == 0)
    }
}

impl Rows {
    /// Batch axes that belong to no array, the fastest first.
    pub fn with_extents(
        extents: &[usize],
        [input_neighbours, output_neighbours]: [usize; 2],
    ) -> Self {
        let axis = |&extent: &usize| BatchAxis { dim: None, extent };
        Self {
            dims: Vec::new(),
            axes: extents.iter().map(axis).collect(),
            input_neighbours,
            output_neighbours,
        }
    }

    /// Checks that the arrays lie inside their buffers and agree off `dims`, and that none of
    /// `dims` is empty. Neither slice may be empty.
    pub fn new(
        inputs: &[TensorHandle],
        outputs: &[TensorHandle],
        dims: &[usize],
    ) -> Result<Self, Error> {
        Self::with_others(inputs, outputs, &[], dims)
    }

    /// As [`Rows::new`], with an operand whose layout has no say in the order of the rows.
    pub fn with_others(
        inputs: &[TensorHandle],
        outputs: &[TensorHandle],
        others: &[TensorHandle],
        dims: &[usize],
    ) -> Result<Self, Error> {
        let arrays = || inputs.iter().chain(outputs).chain(others);
        let (input, output) = (&inputs[0], &outputs[0]);
        arrays().try_for_each(|array| check(array, output, dims))?;
        [inputs, outputs, others]
            .into_iter()
            .try_for_each(check_parts)?;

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
                let next =
                    |array: &TensorHandle| array.strides()[axis.dim?].checked_mul(axis.extent);
                arrays().all(|array| next(array) == Some(array.strides()[dim]))
            };
            match axes.last_mut() {
                Some(axis) if continues(axis) => axis.extent *= shape[dim],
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
        axes.resize(axes.len().max(least), BatchAxis::SINGLE);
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

    /// Whether the first batch axis is the one whose rows interleave.
    fn is_interleaved(&self) -> bool {
        self.input_neighbours.max(self.output_neighbours) > 1
    }

    /// Views of arrays that were given to [`Rows::new`].
    pub fn views(&self, arrays: &[TensorHandle]) -> Vec<View> {
        let batch: Vec<_> = self.axes.iter().map(|axis| axis.dim).collect();
        let view = |array| View::new(array, &batch, &self.dims);
        arrays.iter().map(view).collect()
    }

    /// Adds a batch axis along which no array moves, as early as `earliest` and the interleaving
    /// allow, and returns its place.
    pub fn insert_axis(&mut self, earliest: usize, extent: usize) -> usize {
        let place = earliest.max(usize::from(self.is_interleaved()));
        self.axes.insert(place, BatchAxis { dim: None, extent });
        place
    }

    /// These rows, but for the ones that only repeat a row of all of `views`.
    pub fn distinct_in(&self, views: &[View]) -> Self {
        let mut distinct = self.clone();
        for (index, axis) in distinct.axes.iter_mut().enumerate() {
            if views.iter().all(|view| view.row_strides[index] == 0) {
                axis.extent = 1;
            }
        }
        distinct
    }

    /// Whether several rows fall on one row of `array`.
    pub fn repeat_in(&self, array: &TensorHandle) -> bool {
        self.axes.iter().any(|axis| axis.repeats_in(array))
    }

    /// Moves the axes along which `array` repeats to the end, and returns how many axes, at least
    /// one, come before them.
    pub fn sort_repeats_last(&mut self, array: &TensorHandle) -> usize {
        let (repeated, mut kept): (Vec<_>, Vec<_>) =
            self.axes.iter().partition(|axis| axis.repeats_in(array));
        if kept.is_empty() {
            kept.push(BatchAxis::SINGLE);
        } else if self.axes[0].repeats_in(array) {
            (self.input_neighbours, self.output_neighbours) = (1, 1);
        }
        self.axes = [&kept[..], &repeated].concat();
        kept.len()
    }

    /// The first `kept` axes, and then one of `extent` rows along which no array moves.
    pub fn truncated(&self, kept: usize, extent: usize) -> Self {
        let mut truncated = self.clone();
        truncated.axes.truncate(kept);
        truncated.axes.push(BatchAxis { dim: None, extent });
        truncated
    }

    /// New memory for rows of `len` values of `width` numbers along one axis.
    pub fn scratch(&self, client: &Client, len: usize, element: ElemType, width: usize) -> View {
        let memory = client.empty(self.count() * len * width * element.size());
        self.scratch_in(memory, len, element, width)
    }

    /// [`Rows::scratch`] in `memory`, which is large enough. Rows interleave if they do at either end.
    pub fn scratch_in(&self, memory: Handle, len: usize, element: ElemType, width: usize) -> View {
        let interleaved = usize::from(self.is_interleaved());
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
        for (stride, extent) in row_strides.iter_mut().zip(self.extents()) {
            *stride *= usize::from(extent > 1);
        }
        View {
            handle: memory,
            element,
            width,
            start: 0,
            row_strides,
            ring_len: None,
            axes: vec![ViewAxis { stride, len }],
        }
    }
}

/// `arrays` with the shape that they broadcast to off `dim`. Each array is the parts of an operand.
pub fn broadcast<const N: usize>(
    arrays: [&[TensorHandle]; N],
    dim: usize,
) -> [Vec<TensorHandle>; N] {
    let expand = |array: &TensorHandle| {
        let mut expanded = array.clone();
        for axis in (0..array.shape().len()).filter(|&axis| axis != dim && array.shape()[axis] == 1)
        {
            let mut lens = arrays
                .iter()
                .filter_map(|parts| parts.first()?.shape().get(axis));
            expanded.metadata.shape[axis] = lens.find(|&&len| len != 1).copied().unwrap_or(1);
            expanded.metadata.strides[axis] = 0;
        }
        expanded
    };
    arrays.map(|parts| parts.iter().map(expand).collect())
}

pub fn check_parts(parts: &[TensorHandle]) -> Result<(), Error> {
    let like_first =
        |part: &TensorHandle| part.dtype == parts[0].dtype && part.shape() == parts[0].shape();
    match parts.iter().all(like_first) {
        true => Ok(()),
        false => Err(Error::Arrays("parts differ in shape or type".into())),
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
    check_inside(array)
}
