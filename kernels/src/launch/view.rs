//! An array as a kernel addresses it.

use cubecl::{prelude::*, server::Handle};

use crate::io::{AxisLaunch, PlaneLaunch};

/// Every row and every position below an axis's length lies inside the buffer: only
/// [`Rows`](super::rows::Rows) makes views, from arrays that it has checked or allocated.
#[derive(Clone)]
pub struct View {
    pub handle: Handle,
    pub element: ElemType,
    /// The numbers that one access moves. Strides and lengths count accesses.
    pub width: usize,
    pub row_strides: Vec<usize>,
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
        for stride in pairs.row_strides.iter_mut().chain(across) {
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
            buffer,
            self.row_strides.iter().copied().collect(),
            self.axes.iter().zip(reach).map(axis).collect(),
        )
    }
}

/// `table` as a buffer of pairs of `element`.
pub fn table_arg(table: &Handle, element: ElemType) -> BufferArg {
    let len = table.size_in_used() as usize / (2 * element.size());
    // SAFETY: `len` pairs fit the handle, whose size it was derived from.
    unsafe { BufferArg::from_raw_parts(table.clone(), len) }
}
