//! The axes that a transform leaves alone, merged into as few as the strides allow.

use super::{Array, Builder};
use crate::Element;
use crate::recipe::{Binding, Buffer, BufferId, View, ViewAxis};
use crate::tile::Request;

/// The batch of one transform, shared by its inputs and outputs.
#[derive(Clone)]
pub struct Rows {
    /// The transformed dimensions, the main one first.
    dims: Vec<usize>,
    /// The batch axes, the fastest first. There is at least one.
    axes: Vec<BatchAxis>,
    /// How many rows interleave in the input and in the output, as [`Request`] counts them.
    pub neighbours: [usize; 2],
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

    fn repeats_in(&self, array: &Array) -> bool {
        self.extent > 1 && self.dim.is_some_and(|dim| array.strides[dim] == 0)
    }
}

impl Rows {
    /// Batch axes that belong to no array, the fastest first. Their rows do not interleave.
    pub fn with_extents(extents: &[usize]) -> Self {
        let axis = |&extent: &usize| BatchAxis { dim: None, extent };
        Self {
            dims: Vec::new(),
            axes: extents.iter().map(axis).collect(),
            neighbours: [1; 2],
        }
    }

    /// The rows along `dims` of the parts of two operands, which agree on the other axes.
    pub fn new(inputs: &[Array], outputs: &[Array], dims: &[usize]) -> Self {
        Self::with_others(inputs, outputs, &[], dims)
    }

    /// As [`Rows::new`], with an operand whose layout has no say in the order of the rows.
    pub fn with_others(
        inputs: &[Array],
        outputs: &[Array],
        others: &[Array],
        dims: &[usize],
    ) -> Self {
        let arrays = || inputs.iter().chain(outputs).chain(others);
        let (input, output) = (&inputs[0], &outputs[0]);
        let shape = &output.shape;
        let interleaves = |array: &Array, dim: usize| {
            let main = dims.first().filter(|&&main| array.shape[main] > 1);
            main.is_some_and(|&main| (1..array.strides[main]).contains(&array.strides[dim]))
        };
        let mut order: Vec<usize> = (0..shape.len())
            .filter(|dim| !dims.contains(dim) && shape[*dim] != 1)
            .collect();
        order.sort_by_key(|&dim| match () {
            _ if interleaves(output, dim) => (0, output.strides[dim]),
            _ if interleaves(input, dim) => (1, input.strides[dim]),
            _ => (2, output.strides[dim]),
        });

        let mut axes: Vec<BatchAxis> = Vec::new();
        for dim in order {
            let continues = |axis: &BatchAxis| {
                let next = |array: &Array| array.strides[axis.dim?].checked_mul(axis.extent);
                arrays().all(|array| next(array) == Some(array.strides[dim]))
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
        let neighbours = [input, output].map(neighbours);
        // A batch of one then runs the same kernel as a batch of many.
        let least = 1 + usize::from(neighbours != [1; 2]);
        axes.resize(axes.len().max(least), BatchAxis::SINGLE);
        Self {
            dims: dims.to_vec(),
            axes,
            neighbours,
        }
    }

    pub fn with_neighbours(self, neighbours: [usize; 2]) -> Self {
        Self { neighbours, ..self }
    }

    pub fn count(&self) -> usize {
        self.axes.iter().map(|axis| axis.extent).product()
    }

    pub fn extents(&self) -> Vec<usize> {
        self.axes.iter().map(|axis| axis.extent).collect()
    }

    /// How many rows interleave at the end where more do.
    pub fn interleaving(&self) -> usize {
        self.neighbours[0].max(self.neighbours[1])
    }

    /// Whether the first batch axis is the one whose rows interleave.
    fn is_interleaved(&self) -> bool {
        self.interleaving() > 1
    }

    /// The view of an array that these rows were made from.
    pub fn view(&self, array: &Array) -> View {
        let batch = Vec::from_iter(self.axes.iter().map(|axis| axis.dim));
        array.view(&batch, &self.dims)
    }

    pub fn views(&self, arrays: &[Array]) -> Vec<View> {
        arrays.iter().map(|array| self.view(array)).collect()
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
    pub fn repeat_in(&self, array: &Array) -> bool {
        self.axes.iter().any(|axis| axis.repeats_in(array))
    }

    /// Moves the axes along which `array` repeats to the end, and returns how many axes, at least
    /// one, come before them.
    pub fn sort_repeats_last(&mut self, array: &Array) -> usize {
        let (repeated, mut kept): (Vec<_>, Vec<_>) =
            self.axes.iter().partition(|axis| axis.repeats_in(array));
        if kept.is_empty() {
            kept.push(BatchAxis::SINGLE);
        } else if self.axes[0].repeats_in(array) {
            self.neighbours = [1; 2];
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

    /// Scratch memory for rows of `len` values of `width` numbers.
    pub fn scratch(
        &self,
        builder: &mut Builder,
        len: usize,
        element: Element,
        width: usize,
    ) -> View {
        let bytes = self.count().saturating_mul(len * width * element.size());
        self.dense_view(builder.buffer(Buffer::Scratch(bytes)), len, element, width)
    }

    /// The view of [`Rows::scratch`] in `buffer`. Its rows interleave if they do at either end.
    pub fn dense_view(&self, buffer: BufferId, len: usize, element: Element, width: usize) -> View {
        let interleaved = usize::from(self.is_interleaved());
        let mut extents = self.extents();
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
            axes: vec![ViewAxis { stride, len }],
            ..View::dense(Binding::new(buffer, element, width), row_strides, len)
        }
    }
}
