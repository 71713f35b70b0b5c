//! The rounds of the Walsh-Hadamard transform, for any width of vector.
//!
//! Every width runs the stages from the shortest stride up, so all give the same bits.

use std::iter::zip;
use std::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::cpu::Float;

/// A row of up to this many bytes is transformed in the L1 cache.
pub(super) const TILE_BYTES: usize = 16 << 10;

/// An instruction set's vectors of `F`.
pub(in crate::cpu) trait Lanes<F>: Copy {
    /// A power of two of `F`s, aligned like one.
    type Vector: Pod;
    const COUNT: usize = size_of::<Self::Vector>() / size_of::<F>();
    /// The vectors of one round, which with their sums fill the registers: 8 or 16.
    const MAX_RADIX: usize;

    /// (a + b, a - b).
    fn butterfly(self, a: Self::Vector, b: Self::Vector) -> (Self::Vector, Self::Vector);

    /// The transform of each `len` lanes of `scale`·`vector`. A vector of several takes 2 or more.
    fn transform_lanes(self, vector: Self::Vector, len: usize, scale: F) -> Self::Vector;
}

/// One value at a time. The compiler still vectorises the rounds after the first.
#[derive(Clone, Copy)]
pub(super) struct Portable;

impl<F: Float> Lanes<F> for Portable {
    type Vector = F;
    const MAX_RADIX: usize = 8;

    #[inline(always)]
    fn butterfly(self, a: F, b: F) -> (F, F) {
        (a + b, a - b)
    }

    #[inline(always)]
    fn transform_lanes(self, value: F, _: usize, scale: F) -> F {
        value * scale
    }
}

/// Holds a row between its first round and its last. The output may not be aligned, and a vector
/// that straddles two cache lines costs twice as much.
#[repr(align(64))]
struct Tile(#[expect(dead_code, reason = "it is reached by pointer")] [u8; TILE_BYTES]);

/// Evaluates `$work` with the constant `$name` equal to `$radix`, a power of two up to `$max`.
macro_rules! with_radix {
    ($name:ident = $radix:expr, $max:expr, $work:expr) => {
        with_radix!(@arms $name, $radix, $max, $work, 1 2 4 8 16)
    };
    (@arms $name:ident, $radix:expr, $max:expr, $work:expr, $($value:literal)*) => {
        match $radix {
            $($value if const { $value <= $max } => {
                const $name: usize = $value;
                $work
            })*
            _ => unreachable!("no round has this radix"),
        }
    };
}

/// Fills `output` with `scale` times the transform of each row of `input`. Their length `len` is a
/// power of two, from one vector to one tile.
#[inline(always)]
pub(super) fn short_rows<F: Float, L: Lanes<F>>(
    lanes: L,
    input: &[F],
    output: &mut [MaybeUninit<F>],
    len: usize,
    scale: F,
) {
    assert!(len.is_power_of_two() && (L::COUNT..=TILE_BYTES / size_of::<F>()).contains(&len));
    assert!(input.len() == output.len() && input.len() & (len - 1) == 0);
    let (row, total) = (len / L::COUNT, input.len() / L::COUNT);
    let input = input.as_ptr().cast::<L::Vector>();
    let output = output.as_mut_ptr().cast::<L::Vector>();
    if row <= L::MAX_RADIX {
        // SAFETY: both slices have `total` vectors, which `row` divides.
        return unsafe {
            with_radix!(RADIX = row, L::MAX_RADIX, {
                first_round::<F, L, RADIX>(lanes, input, output, total, scale)
            })
        };
    }
    let mut tile = MaybeUninit::<Tile>::uninit();
    let tile = tile.as_mut_ptr().cast::<L::Vector>();
    for start in (0..total).step_by(row) {
        // SAFETY: the tile, and both slices from `start` on, have `row` vectors, which each round's
        // span divides. The first round initialises the tile.
        unsafe {
            with_radix!(RADIX = L::MAX_RADIX, L::MAX_RADIX, {
                first_round::<F, L, RADIX>(lanes, input.add(start), tile, row, scale);
                let mut stride = RADIX;
                while stride * RADIX < row {
                    round::<F, L, RADIX>(lanes, tile, tile, row, stride);
                    stride *= RADIX;
                }
                // A shift stands for a division, which costs as much as a short row.
                with_radix!(LAST = row >> stride.trailing_zeros(), L::MAX_RADIX, {
                    round::<F, L, LAST>(lanes, tile, output.add(start), row, stride)
                })
            })
        }
    }
}

/// [`short_rows`] for rows of two values or more that are shorter than a vector.
#[inline(always)]
pub(super) fn rows_within_vectors<F: Float, L: Lanes<F>>(
    lanes: L,
    input: &[F],
    output: &mut [MaybeUninit<F>],
    len: usize,
    scale: F,
) {
    let whole = input.len() - input.len() % L::COUNT;
    let ((input, last), (output, last_output)) =
        (input.split_at(whole), output.split_at_mut(whole));
    for (&vector, output) in zip(cast_slice(input), output.chunks_exact_mut(L::COUNT)) {
        output.write_copy_of_slice(cast_slice(&[lanes.transform_lanes(vector, len, scale)]));
    }
    let mut padded = [L::Vector::zeroed()];
    cast_slice_mut(&mut padded)[..last.len()].copy_from_slice(last);
    let transformed = [lanes.transform_lanes(padded[0], len, scale)];
    last_output.write_copy_of_slice(&cast_slice(&transformed)[..last.len()]);
}

/// The stages among `RADIX` lines of one length, in place.
#[inline(always)]
pub(super) fn across<F: Float, L: Lanes<F>, const RADIX: usize>(
    lanes: L,
    lines: [&mut [F]; RADIX],
) {
    let len = lines[0].len();
    assert!(lines.iter().all(|line| line.len() == len));
    let starts = lines.map(<[F]>::as_mut_ptr);
    // Lines lie whole tiles apart, so the same few values keep each one's vectors from alignment.
    let head = starts[0].align_offset(size_of::<L::Vector>()).min(len);
    let tail = len - (len - head) % L::COUNT;
    for column in (0..head).chain(tail..len) {
        // SAFETY: every line has this column.
        unsafe { across_at(Portable, &starts, column) };
    }
    for column in (head..tail).step_by(L::COUNT) {
        // SAFETY: every line has a whole vector from this column on.
        unsafe { across_at(lanes, &starts, column) };
    }
}

/// # Safety
///
/// Each line must have a vector at `column` that is valid to read and to write.
#[inline(always)]
unsafe fn across_at<F, L: Lanes<F>, const RADIX: usize>(
    lanes: L,
    starts: &[*mut F; RADIX],
    column: usize,
) {
    let mut group = [L::Vector::zeroed(); RADIX];
    for line in 0..RADIX {
        // SAFETY: the caller vouches for this vector.
        group[line] = unsafe { starts[line].add(column).cast::<L::Vector>().read() };
    }
    for (line, &vector) in transform_group(lanes, group).iter().enumerate() {
        // SAFETY: the caller vouches for this vector.
        unsafe { starts[line].add(column).cast::<L::Vector>().write(vector) };
    }
}

/// Copies and scales, with the stages inside a vector and those among `RADIX` neighbours.
///
/// # Safety
///
/// `from` must have `len` vectors and `to` room for them, and `RADIX` must divide `len`.
#[inline(always)]
unsafe fn first_round<F: Float, L: Lanes<F>, const RADIX: usize>(
    lanes: L,
    from: *const L::Vector,
    to: *mut L::Vector,
    len: usize,
    scale: F,
) {
    for start in (0..len).step_by(RADIX) {
        let mut group = [L::Vector::zeroed(); RADIX];
        for (digit, vector) in group.iter_mut().enumerate() {
            // SAFETY: start + digit is below `len`.
            *vector =
                lanes.transform_lanes(unsafe { from.add(start + digit).read() }, L::COUNT, scale);
        }
        for (digit, &vector) in transform_group(lanes, group).iter().enumerate() {
            // SAFETY: start + digit is below `len`.
            unsafe { to.add(start + digit).write(vector) };
        }
    }
}

/// The stages among each `RADIX` vectors that lie `stride` apart.
///
/// # Safety
///
/// `from` must have `len` vectors and `to` room for them, and `stride`·`RADIX` must divide `len`.
#[inline(always)]
unsafe fn round<F, L: Lanes<F>, const RADIX: usize>(
    lanes: L,
    from: *const L::Vector,
    to: *mut L::Vector,
    len: usize,
    stride: usize,
) {
    let mut span = 0;
    while span < len {
        for first in span..span + stride {
            let mut group = [L::Vector::zeroed(); RADIX];
            for (digit, vector) in group.iter_mut().enumerate() {
                // SAFETY: the index is inside this span, which ends by `len`.
                *vector = unsafe { from.add(first + digit * stride).read() };
            }
            for (digit, &vector) in transform_group(lanes, group).iter().enumerate() {
                // SAFETY: these are the indices that were just read.
                unsafe { to.add(first + digit * stride).write(vector) };
            }
        }
        span += stride * RADIX;
    }
}

#[inline(always)]
fn transform_group<F, L: Lanes<F>, const RADIX: usize>(
    lanes: L,
    mut group: [L::Vector; RADIX],
) -> [L::Vector; RADIX] {
    // Written out, since a loop over the stages is too large for the compiler to unroll.
    stage::<F, L, RADIX, 1>(lanes, &mut group);
    stage::<F, L, RADIX, 2>(lanes, &mut group);
    stage::<F, L, RADIX, 4>(lanes, &mut group);
    stage::<F, L, RADIX, 8>(lanes, &mut group);
    group
}

#[inline(always)]
fn stage<F, L: Lanes<F>, const RADIX: usize, const BIT: usize>(
    lanes: L,
    group: &mut [L::Vector; RADIX],
) {
    if const { BIT < RADIX } {
        for pair in 0..RADIX / 2 {
            let low = pair / BIT * 2 * BIT + pair % BIT;
            (group[low], group[low + BIT]) = lanes.butterfly(group[low], group[low + BIT]);
        }
    }
}
