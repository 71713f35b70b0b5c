//! The limits on a call. Every device keeps to them, so a program that runs on one runs on all.
//!
//! An empty axis counts as 1. The strides of the other axes must still fit, and a gradient or a
//! broadcast operand may lack the empty one.

/// The length of the longest transform along one axis.
pub const MAX_LEN: usize = 1 << 27;
/// The length of the longest NTT, which is that of the full convolution of two rows of 2^27.
pub const MAX_NTT_LEN: usize = 1 << 28;
/// The longest signal of an STFT, with its padding. A GPU numbers the samples of a row in 32 bits.
pub const MAX_SAMPLES: usize = 1 << 30;
/// The most rows in a call. A GPU numbers them in 32 bits.
pub const MAX_ROWS: usize = 1 << 31;
/// The most elements in a tensor. No device holds as many, and asking for more would end the
/// process rather than fail the call.
pub const MAX_ELEMENTS: usize = 1 << 36;
/// The most primes in a residue number system.
pub const MAX_LIMBS: usize = 1024;

/// The elements that an array of this shape counts as. It saturates.
pub fn elements<'a>(shape: impl IntoIterator<Item = &'a usize>) -> usize {
    let lens = shape.into_iter().map(|&len| len.max(1));
    lens.fold(1, usize::saturating_mul)
}

/// The rows along axis `dim` that an array of this shape counts as. It saturates.
pub fn rows(shape: &[usize], dim: usize) -> usize {
    elements(shape[..dim].iter().chain(&shape[dim + 1..]))
}
