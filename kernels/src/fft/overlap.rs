//! The checks on how the input, the output and the scratch memory of a launch lie to each other.

use std::ops::Range;

use cubecl::server::Handle;

use super::array::Checked;
use crate::{Error, run::check_buffer};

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

/// Whether the output takes the input's place. Any other overlap is an error.
pub(super) fn is_in_place([input, output]: [Option<Checked>; 2]) -> Result<bool, Error> {
    if output.is_some_and(|output| !output.has_distinct_values()) {
        return Err(Error::Arrays("the output overlaps itself".into()));
    }
    let (Some(input), Some(output)) = (input, output) else {
        return Ok(false);
    };
    let is_read = |written: Region| input.regions().any(|read| read.overlaps(&written));
    if !output.regions().any(is_read) {
        return Ok(false);
    }

    let (from, to) = (input.layout, output.layout);
    let starts_with = |(read, written): (Region, Region)| {
        read.overlaps(&written) && read.bytes.start == written.bytes.start
    };
    let start_together = from.element == to.element
        && input.buffers.len() == output.buffers.len()
        && input.regions().zip(output.regions()).all(starts_with);
    let same_rows = input.end.rows == 1 || from.pitch * from.numbers() == to.pitch * to.numbers();
    let is_real = input.end.is_complex != output.end.is_complex;
    let same_strides = from.stride == to.stride && (to.stride == 1 || !is_real);
    match start_together && same_rows && same_strides && input.has_distinct_values() {
        true => Ok(true),
        false => Err(Error::Arrays(
            "the output overlaps the input, but its rows, stride or element type differ".into(),
        )),
    }
}

/// Checks that the `bytes` which a launch uses of `scratch` belong to no array.
pub(super) fn check_scratch(
    scratch: &Handle,
    bytes: usize,
    arrays: [Option<Checked>; 2],
) -> Result<(), Error> {
    let region = Region::new(scratch, bytes as u128);
    let mut used = arrays.iter().flatten().flat_map(Checked::regions);
    match used.any(|used| used.overlaps(&region)) {
        true => Err(Error::Arrays(
            "the scratch memory overlaps the input or the output".into(),
        )),
        false => Ok(()),
    }
}
