//! An array as a kernel addresses it.

use cubecl::{prelude::*, server::Handle, std::tensor::TensorHandle};

use crate::io::{AxisLaunch, PlaneLaunch};

/// Every row and every position below an axis's length lies inside the buffer: a view is made from
/// new memory, or from an array that has passed [`check_inside`](super::bounds::check_inside).
#[derive(Clone)]
pub struct View {
    pub handle: Handle,
    pub element: ElemType,
    /// The numbers that one access moves. Strides and lengths count accesses.
    pub width: usize,
    /// Where the first row starts.
    pub start: usize,
    pub row_strides: Vec<usize>,
    /// The length of the ring that the rows take turns in, if a chain does not hold them all at once.
    pub ring_len: Option<usize>,
    pub axes: Vec<ViewAxis>,
}

#[derive(Clone, Copy)]
pub struct ViewAxis {
    pub stride: usize,
    pub len: usize,
}

/// Which buffer a kernel's argument stands for.
#[derive(Clone, Copy)]
pub enum Binding {
    Own,
    /// The kernel's buffer number so many. Binding memory twice would tell the compiler that the
    /// two do not alias.
    SameAs(usize),
}

impl Binding {
    /// Buffer number `position` if the pass runs in place.
    pub fn same_if(in_place: bool, position: usize) -> Self {
        if in_place {
            Self::SameAs(position)
        } else {
            Self::Own
        }
    }
}

impl View {
    /// `array` with these dimensions as its batch axes, and those as its transformed ones. A batch
    /// axis with no dimension, or with one of length 1, repeats its row.
    pub fn new(array: &TensorHandle, batch: &[Option<usize>], dims: &[usize]) -> Self {
        let (shape, strides) = (array.shape(), array.strides());
        let row_stride = |dim: &Option<usize>| {
            dim.filter(|&dim| shape[dim] > 1)
                .map_or(0, |dim| strides[dim])
        };
        let axis = |&dim: &usize| ViewAxis {
            stride: strides[dim],
            len: shape[dim],
        };
        let mut axes: Vec<_> = dims.iter().map(axis).collect();
        if axes.is_empty() {
            axes.push(ViewAxis { stride: 1, len: 1 });
        }
        Self {
            handle: array.handle.clone(),
            element: array.dtype,
            width: 1,
            start: 0,
            row_strides: batch.iter().map(row_stride).collect(),
            ring_len: None,
            axes,
        }
    }

    /// `len` complex numbers of `table` from number `start`, which all rows of a batch share.
    pub fn of_table(
        table: &Handle,
        element: ElemType,
        (start, len): (usize, usize),
        batch_axes: usize,
    ) -> Self {
        Self {
            handle: table.clone(),
            element,
            width: 2,
            start,
            row_strides: vec![0; batch_axes],
            ring_len: None,
            axes: vec![ViewAxis { stride: 1, len }],
        }
    }

    /// Whether one binding can serve both views.
    pub fn binds_like(&self, other: &Self) -> bool {
        is_same_buffer(&self.handle, &other.handle)
            && (self.element, self.width) == (other.element, other.width)
    }

    /// The numbers in the buffer.
    pub fn buffer_len(&self) -> usize {
        self.handle.size_in_used() as usize / self.element.size()
    }

    /// This view counted in aligned pairs along its main axis, of which a transform reaches `len`
    /// numbers, if its memory allows that.
    pub fn in_pairs(&self, len: usize) -> Option<Self> {
        let mut pairs = Self {
            width: 2,
            ..self.clone()
        };
        let (main, across) = pairs.axes.split_first_mut()?;
        let start = self.handle.offset_start.unwrap_or(0) as usize;
        let mut aligned = main.stride == 1
            && main.len.min(len).is_multiple_of(2)
            && start.is_multiple_of(2 * self.element.size());
        main.len /= 2;
        let across = across.iter_mut().map(|axis| &mut axis.stride);
        for stride in pairs
            .row_strides
            .iter_mut()
            .chain(across)
            .chain([&mut pairs.start])
            .chain(&mut pairs.ring_len)
        {
            aligned &= stride.is_multiple_of(2);
            *stride /= 2;
        }
        aligned.then_some(pairs)
    }

    /// The argument of a kernel whose positions along each axis stay below `reach`.
    pub fn plane<E: Numeric, N: Size>(
        &self,
        reach: &[usize],
        binding: Binding,
    ) -> PlaneLaunch<E, N> {
        let len = self.buffer_len() / self.width;
        let buffer = match binding {
            // SAFETY: `len` vectors fit the handle, whose size it was derived from.
            Binding::Own => unsafe { BufferArg::from_raw_parts(self.handle.clone(), len) },
            Binding::SameAs(position) => BufferArg::alias(position, len),
        };
        let axis = |(axis, &reach): (&ViewAxis, &usize)| {
            AxisLaunch::new(
                axis.stride,
                axis.len.min(reach) as u32,
                axis.stride == 1,
                axis.len < reach,
            )
        };
        PlaneLaunch::new(
            (self.element, self.width),
            buffer,
            self.start,
            self.row_strides.iter().copied().collect(),
            self.ring_len.into(),
            self.axes.iter().zip(reach).map(axis).collect(),
        )
    }
}

/// The ends count too: a binding of the shorter would not cover the longer.
fn is_same_buffer(a: &Handle, b: &Handle) -> bool {
    a.memory.descriptor() == b.memory.descriptor()
        && a.offset_start.unwrap_or(0) == b.offset_start.unwrap_or(0)
        && a.offset_end.unwrap_or(0) == b.offset_end.unwrap_or(0)
}

/// `table` as a buffer of vectors of `width` numbers.
pub fn table_arg(table: &Handle, element: ElemType, width: usize) -> BufferArg {
    let len = table.size_in_used() as usize / (width * element.size());
    // SAFETY: `len` vectors fit the handle, whose size it was derived from.
    unsafe { BufferArg::from_raw_parts(table.clone(), len) }
}

/// A table of complex numbers, in a kernel whose first buffers are `bound` and may include it.
pub fn complex_table_arg(table: &Handle, element: ElemType, bound: &[View]) -> BufferArg {
    let is_table = |view: &View| is_same_buffer(&view.handle, table);
    match bound.iter().position(is_table) {
        Some(position) => BufferArg::alias(position, bound[position].buffer_len() / 2),
        None => table_arg(table, element, 2),
    }
}
