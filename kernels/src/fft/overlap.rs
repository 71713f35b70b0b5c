//! The checks on how the input, the output and the scratch memory of a launch lie to each other.

use std::ops::Range;

use cubecl::{prelude::*, server::Handle};

use super::{DeviceArray, ends::End};
use crate::{
    Error,
    launch::{check_buffer, check_samples, compute_type},
};

/// The bytes of one allocation that an array uses.
pub(super) struct Region<'a> {
    buffer: &'a Handle,
    bytes: Range<u128>,
}

impl<'a> Region<'a> {
    pub fn new(buffer: &'a Handle, len: u128) -> Self {
        let start = u128::from(buffer.offset_start.unwrap_or(0));
        Self {
            buffer,
            bytes: start..start + len,
        }
    }

    pub fn check(&self, alignment: usize) -> Result<(), Error> {
        check_buffer(self.buffer, self.bytes.end - self.bytes.start, alignment)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.buffer.memory.descriptor() == other.buffer.memory.descriptor()
            && self.bytes.start < other.bytes.end
            && other.bytes.start < self.bytes.end
    }
}

/// How a launch's output lies to its input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    Apart,
    ComplexInPlace,
    RealInPlace,
}

impl Sharing {
    /// Checks the input and the output, where they are arrays, alone and against each other.
    pub fn check(
        client: &Client,
        arrays: [Option<&DeviceArray>; 2],
        [from, to]: &[End; 2],
    ) -> Result<Self, Error> {
        if let Some(input) = arrays[0] {
            check_samples(client, input.element)?;
            input.check("input", from)?;
        }
        if let Some(output) = arrays[1] {
            compute_type(client, output.element)?;
            output.check("output", to)?;
            if !output.has_distinct_values(to) {
                return Err(Error::Arrays("the output overlaps itself".into()));
            }
        }
        let [Some(input), Some(output)] = arrays else {
            return Ok(Self::Apart);
        };
        let is_read = |written: Region| input.regions(from).any(|read| read.overlaps(&written));
        if !output.regions(to).any(is_read) {
            return Ok(Self::Apart);
        }

        let starts_with = |(read, written): (Region, Region)| {
            read.overlaps(&written) && read.bytes.start == written.bytes.start
        };
        let start_together = input.element == output.element
            && input.buffers.len() == output.buffers.len()
            && input.regions(from).zip(output.regions(to)).all(starts_with);
        let [(read_stride, read_pitch), (stride, pitch)] =
            [input.strides(from), output.strides(to)];
        let same_rows = from.rows == 1 || read_pitch * input.width() == pitch * output.width();
        let is_real = from.is_complex != to.is_complex;
        let same_strides = read_stride == stride && (stride == 1 || !is_real);
        match start_together && same_rows && same_strides && input.has_distinct_values(from) {
            true if is_real => Ok(Self::RealInPlace),
            true => Ok(Self::ComplexInPlace),
            false => Err(Error::Arrays(
                "the output overlaps the input, but its rows, stride or element type differ".into(),
            )),
        }
    }
}

/// Checks the caller's scratch memory, of which a launch uses `bytes`.
pub(super) fn check_scratch(
    scratch: &Handle,
    bytes: usize,
    arrays: [Option<&DeviceArray>; 2],
    ends: &[End; 2],
) -> Result<(), Error> {
    let region = Region::new(scratch, bytes as u128);
    region.check(2 * size_of::<f64>())?;
    let present = arrays
        .into_iter()
        .zip(ends)
        .filter_map(|(array, end)| Some(array?.regions(end)));
    match present.flatten().any(|used| used.overlaps(&region)) {
        true => Err(Error::Arrays(
            "the scratch memory overlaps the input or the output".into(),
        )),
        false => Ok(()),
    }
}
