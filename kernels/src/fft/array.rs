//! An array in memory, and the checks on it alone.

use std::borrow::Cow;

use cubecl::{prelude::*, server::Handle};

use super::{Input, Output, ends::End, overlap::Region};
use crate::{
    Adjacent, Error,
    io::Parts,
    launch::{Memory, View, ViewAxis},
};

/// Rows of real or complex values in device memory.
///
/// Value `index` of a row lies at `row * pitch + index * stride`, counted in values from the
/// handle's offset. By default the rows are dense, in the order that the plan's
/// [`Adjacent`] gives.
///
/// The element type is any float that the device has, or for an input any integer. It is converted
/// to and from the plan's precision in registers.
///
/// Making one checks nothing: [`launch`](super::FftPlan::launch) does.
///
/// # Example
///
/// ```
/// # use cubecl::{ir::FloatKind, prelude::*, server::Handle};
/// # use cubecl_butterfly::{Error, fft::{DeviceArray, FftConfig}};
/// # fn example(client: &Client, [stereo, re, im]: &[Handle; 3]) -> Result<(), Error> {
/// let element = FloatKind::F32.into();
/// // The left channel of stereo rows of 1024 frames.
/// let left = DeviceArray::real(stereo, element).with_strides(2, 2048);
/// let bins = DeviceArray::planar(re, im, element);
/// FftConfig::new(1024, 8).real_to_complex::<f32>(client)?.launch(left, bins, None)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct DeviceArray {
    pub(super) buffers: Vec<Handle>,
    pub(super) element: ElemType,
    parts: Parts,
    /// The stride and the pitch.
    strides: Option<(usize, usize)>,
}

impl DeviceArray {
    /// Real values.
    pub fn real(buffer: &Handle, element: ElemType) -> Self {
        Self::new(&[buffer], element, Parts::Real)
    }

    /// Complex values, each a real part followed by an imaginary part.
    pub fn interleaved(buffer: &Handle, element: ElemType) -> Self {
        Self::new(&[buffer], element, Parts::Scalars)
    }

    /// Complex values, with a buffer for each part.
    pub fn planar(re: &Handle, im: &Handle, element: ElemType) -> Self {
        Self::new(&[re, im], element, Parts::Planar)
    }

    /// Puts the values of a row `stride` apart, and the rows `pitch` apart.
    pub fn with_strides(self, stride: usize, pitch: usize) -> Self {
        Self {
            strides: Some((stride, pitch)),
            ..self
        }
    }

    fn new(buffers: &[&Handle], element: ElemType, parts: Parts) -> Self {
        Self {
            buffers: buffers.iter().copied().cloned().collect(),
            element,
            parts,
            strides: None,
        }
    }

    pub(super) fn strides(&self, end: &End) -> (usize, usize) {
        self.strides.unwrap_or(match end.adjacent {
            Adjacent::Values => (1, end.len),
            Adjacent::Rows => (end.rows, 1),
        })
    }

    /// The numbers that a value takes in each buffer.
    pub(super) fn width(&self) -> usize {
        1 + usize::from(self.parts == Parts::Scalars)
    }

    /// The bytes from the start of each buffer to the end of its last value.
    fn span(&self, end: &End) -> u128 {
        let (stride, pitch) = self.strides(end);
        let last = (end.len as u128 - 1) * stride as u128 + (end.rows as u128 - 1) * pitch as u128;
        (last + 1) * (self.width() * self.element.size()) as u128
    }

    pub(super) fn regions(&self, end: &End) -> impl Iterator<Item = Region<'_>> {
        let span = self.span(end);
        self.buffers
            .iter()
            .map(move |buffer| Region::new(buffer, span))
    }

    pub(super) fn check(&self, name: &str, end: &End) -> Result<(), Error> {
        if end.is_complex == (self.parts == Parts::Real) {
            let kind = if end.is_complex {
                "planar or interleaved"
            } else {
                "real"
            };
            return Err(Error::Arrays(format!("the {name} must be {kind}")));
        }
        self.regions(end)
            .try_for_each(|region| region.check(self.element.size()))
    }

    /// Whether no two values share a place, by the test that rows either follow or interleave.
    pub(super) fn has_distinct_values(&self, end: &End) -> bool {
        let (stride, pitch) = self.strides(end);
        let nests = |(inner, inner_len): (usize, usize), (outer, outer_len): (usize, usize)| {
            (inner > 0 || inner_len == 1) && (outer_len == 1 || outer > inner * (inner_len - 1))
        };
        let (values, rows) = ((stride, end.len), (pitch, end.rows));
        let regions: Vec<_> = self.regions(end).collect();
        (nests(values, rows) || nests(rows, values))
            && !matches!(&regions[..], [re, im] if re.overlaps(im))
    }

    /// For an array that has been checked against `end`.
    fn memory(self, end: &End) -> Memory<'static> {
        let (stride, pitch) = self.strides(end);
        let pair_bytes = 2 * self.element.size() as u64;
        let is_aligned = self.buffers[0]
            .offset_start
            .unwrap_or(0)
            .is_multiple_of(pair_bytes);
        let (parts, width) = match self.parts {
            Parts::Scalars if end.takes_vectors && is_aligned => (Parts::Vectors, 2),
            parts => (parts, 1),
        };
        // A stride along an axis of one value was never checked, and is never used.
        let step = |stride: usize, len: usize| {
            if len > 1 {
                stride * self.width() / width
            } else {
                0
            }
        };
        let whole = |buffer: &Handle| {
            let mut buffer = buffer.clone();
            // One binding then serves both ends, whichever of their handles is the longer.
            buffer.offset_end.take_if(|_| end.is_in_place);
            buffer
        };
        let view = |buffer: &Handle| View {
            handle: whole(buffer),
            element: self.element,
            width,
            start: 0,
            row_strides: [step(pitch, end.rows), 0][..end.batch_axes].to_vec(),
            ring_len: None,
            axes: vec![ViewAxis {
                stride: step(stride, end.len),
                len: end.len,
            }],
        };
        Memory {
            views: Cow::Owned(self.buffers.iter().map(view).collect()),
            parts,
            span: Default::default(),
        }
    }
}

impl<V> Input<V> for DeviceArray {
    type Source = Memory<'static>;

    fn array(&self) -> Option<&DeviceArray> {
        Some(self)
    }

    fn source(self, end: &End) -> Memory<'static> {
        self.memory(end)
    }
}

impl<V> Output<V> for DeviceArray {
    type Sink = Memory<'static>;

    fn array(&self) -> Option<&DeviceArray> {
        Some(self)
    }

    fn sink(self, end: &End) -> Memory<'static> {
        self.memory(end)
    }
}
