//! The checks that keep a kernel inside its buffers, which nothing on the device does.

use cubecl::{prelude::*, server::Handle, std::tensor::TensorHandle};

use super::{device::check_device, grid::address_type};
use crate::Error;

/// A stride of 0 lets a small buffer hold an array of any shape. Below this size no count of
/// elements, bytes or units that is derived from a shape can overflow.
const MAX_ELEMENTS: u64 = 1 << 40;

/// Checks a caller's device and arrays. Every launch function passes all of its operands through
/// this first.
pub fn check_arrays<'a>(
    client: &Client,
    arrays: impl IntoIterator<Item = &'a TensorHandle>,
) -> Result<(), Error> {
    check_device(client)?;
    arrays.into_iter().try_for_each(|array| {
        check_inside(array)?;
        check_binding(client, &array.handle)?;
        let len = available_bytes(&array.handle) / array.dtype.size() as u64;
        match u32::try_from(len) {
            Ok(_) => Ok(()),
            Err(_) => address_type(client, len as usize).map(drop),
        }
    })
}

/// Checks that every element of `array` is a number that lies, aligned, inside its buffer.
pub fn check_inside(array: &TensorHandle) -> Result<(), Error> {
    let (shape, strides) = (array.shape(), array.strides());
    let (ElemType::Float(_) | ElemType::Int(_) | ElemType::UInt(_)) = array.dtype else {
        return Err(Error::ElementType(array.dtype));
    };
    if shape.len() != strides.len() || array.metadata.is_tiled() {
        return Err(Error::Arrays(format!(
            "shape {shape:?} needs one stride for each axis, and no tiling"
        )));
    }
    check_size(shape)?;
    if shape.contains(&0) {
        return Ok(());
    }
    let reach = |(&len, &stride): (&usize, &usize)| (len as u128 - 1) * stride as u128;
    let last: u128 = shape.iter().zip(strides.iter()).map(reach).sum();
    let size = array.dtype.size();
    check_buffer(&array.handle, (last + 1) * size as u128, size)
}

/// Checks that `buffer` holds `needed` bytes, and starts at a multiple of `alignment`.
pub fn check_buffer(buffer: &Handle, needed: u128, alignment: usize) -> Result<(), Error> {
    let available = available_bytes(buffer);
    match needed <= u128::from(available) {
        true => check_start(buffer, alignment),
        false => Err(Error::ShortBuffer { needed, available }),
    }
}

/// WGSL and Metal bind a buffer only at the device's alignment. The other compilers take any address.
pub fn check_binding(client: &Client, buffer: &Handle) -> Result<(), Error> {
    match client.name() {
        "wgpu<wgsl>" | "wgpu<msl>" => {
            check_start(buffer, client.properties().memory.alignment as usize)
        }
        _ => Ok(()),
    }
}

fn check_start(buffer: &Handle, alignment: usize) -> Result<(), Error> {
    let offset = buffer.offset_start.unwrap_or(0);
    match offset.is_multiple_of(alignment as u64) {
        true => Ok(()),
        false => Err(Error::Misaligned { offset, alignment }),
    }
}

/// A contiguous array in new memory.
pub fn new_array(
    client: &Client,
    shape: &[usize],
    element: ElemType,
) -> Result<TensorHandle, Error> {
    check_size(shape)?;
    let memory = client.empty(shape.iter().product::<usize>() * element.size());
    Ok(TensorHandle::new_contiguous(
        shape.to_vec(),
        memory,
        element,
    ))
}

/// An empty axis excuses no other, since products of some of the axes are taken too.
fn check_size(shape: &[usize]) -> Result<(), Error> {
    let lens = shape.iter().map(|&len| len.max(1) as u64);
    match lens.fold(1, u64::saturating_mul) <= MAX_ELEMENTS {
        true => Ok(()),
        false => Err(Error::TooLarge("an array has at most 2^40 elements")),
    }
}

/// `Handle::size_in_used`, which would wrap if the offsets passed each other.
fn available_bytes(buffer: &Handle) -> u64 {
    let [start, end] = [buffer.offset_start, buffer.offset_end].map(Option::unwrap_or_default);
    buffer.size().saturating_sub(start.saturating_add(end))
}
