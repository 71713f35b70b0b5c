//! Argument checks, and the builders that turn checked arguments into descriptions.
//!
//! The tensor functions and [`crate::cpu`] both come through here, so they accept the same calls.
//! A panic names the function, the argument, its value and what is accepted.

use crate::Norm;
use crate::map::{Direction, ExactMap, ExactOp, LinearMap, MapAxis, NttParameters, Transform};

/// The length of the longest transform along one axis.
pub(crate) const MAX_LEN: usize = 1 << 27;

/// A Fourier transform, by its name in `torch.fft`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fourier {
    Fft,
    Ifft,
    Rfft,
    Irfft,
}

impl Fourier {
    fn direction(self) -> Direction {
        match self {
            Self::Fft | Self::Rfft => Direction::Forward,
            Self::Ifft | Self::Irfft => Direction::Inverse,
        }
    }

    fn transform(self) -> Transform {
        let direction = self.direction();
        match self {
            Self::Fft | Self::Ifft => Transform::Complex(direction),
            Self::Rfft => Transform::RealToComplex {
                direction,
                interior_weight: 1.0,
            },
            // An interior bin also stands for its conjugate, which is not stored.
            Self::Irfft => Transform::ComplexToReal {
                direction,
                interior_weight: 2.0,
            },
        }
    }
}

/// The axis that `dim` names, counting from the end if it is negative.
#[track_caller]
pub(crate) fn axis(function: &str, shape: &[usize], dim: isize) -> usize {
    let rank = shape.len() as isize;
    assert!(
        (-rank..rank).contains(&dim),
        "{function}: `dim` = {dim} is not an axis of shape {shape:?}; it must be in {}..{rank}",
        -rank,
    );
    dim.rem_euclid(rank) as usize
}

/// A Fourier transform along `dims`, of the lengths `sizes`. Real transforms halve the last of them.
///
/// A call on one axis passes `&[dim]` and its `n`, and the messages use those names.
#[track_caller]
pub(crate) fn fourier_map(
    function: &str,
    shape: &[usize],
    dims: &[isize],
    sizes: Option<&[usize]>,
    norm: Norm,
    kind: Fourier,
) -> LinearMap {
    assert!(
        !dims.is_empty(),
        "{function}: `dims` is empty; it must name at least one axis"
    );
    if let Some(sizes) = sizes {
        assert!(
            sizes.len() == dims.len(),
            "{function}: `sizes` = {sizes:?} must have one entry for each of `dims` = {dims:?}"
        );
    }
    let size_name = |position: usize| match dims.len() {
        1 => "`n`".to_owned(),
        _ => format!("`sizes[{position}]`"),
    };

    let mut axes: Vec<MapAxis> = Vec::with_capacity(dims.len());
    for (position, &dim) in dims.iter().enumerate() {
        let dim = axis(function, shape, dim);
        assert!(
            axes.iter().all(|earlier| earlier.dim != dim),
            "{function}: `dims` = {dims:?} names axis {dim} twice; the axes must differ"
        );
        let is_last = position + 1 == dims.len();
        let input_len = shape[dim];
        let len = match sizes {
            Some(sizes) => sizes[position],
            None if is_last && kind == Fourier::Irfft => 2 * input_len.saturating_sub(1),
            None => input_len,
        };
        if !(1..=MAX_LEN).contains(&len) {
            let name = size_name(position);
            let source = match sizes {
                Some(_) => String::new(),
                None => format!(", the default for axis {dim} of `x` with shape {shape:?},"),
            };
            panic!("{function}: {name} = {len}{source} must be from 1 to 2^27 ({MAX_LEN})");
        }
        let is_halved = is_last && kind == Fourier::Rfft;
        axes.push(MapAxis {
            dim,
            len,
            input_len,
            output_len: if is_halved { len / 2 + 1 } else { len },
        });
    }

    let points = axes.iter().map(|axis| axis.len as f64).product();
    LinearMap {
        transform: kind.transform(),
        scale: norm.scale(kind.direction(), points),
        axes,
    }
}

/// The Walsh-Hadamard transform along `dim`. The two directions differ only in their scale.
#[track_caller]
pub(crate) fn hadamard_map(
    function: &str,
    shape: &[usize],
    dim: isize,
    norm: Norm,
    direction: Direction,
) -> LinearMap {
    let dim = axis(function, shape, dim);
    let len = shape[dim];
    assert!(
        len.is_power_of_two() && len <= MAX_LEN,
        "{function}: `x` with shape {shape:?} has length {len} along axis {dim}; it must be a \
         power of two from 1 to 2^27 ({MAX_LEN})"
    );
    LinearMap {
        transform: Transform::Hadamard,
        axes: vec![MapAxis {
            dim,
            len,
            input_len: len,
            output_len: len,
        }],
        scale: norm.scale(direction, len as f64),
    }
}

/// [`ExactOp::Forward`] or [`ExactOp::Inverse`] of the argument `x`.
#[track_caller]
pub(crate) fn ntt_map(
    function: &str,
    shape: &[usize],
    dim: isize,
    ntt: NttParameters,
    op: ExactOp,
) -> ExactMap {
    let dim = axis(function, shape, dim);
    ntt_operand(function, "x", shape, dim, ntt.len);
    ExactMap { op, ntt, dim }
}

/// [`ExactOp::Pointwise`] or [`ExactOp::Multiply`] of the arguments `a` and `b`, and the shape that
/// both must be broadcast to first.
#[track_caller]
pub(crate) fn ntt_product_map(
    function: &str,
    a: &[usize],
    b: &[usize],
    dim: isize,
    ntt: NttParameters,
    op: ExactOp,
) -> (ExactMap, Vec<usize>) {
    assert!(
        a.len() == b.len(),
        "{function}: `a` with shape {a:?} and `b` with shape {b:?} must have the same rank"
    );
    let dim = axis(function, a, dim);
    ntt_operand(function, "a", a, dim, ntt.len);
    ntt_operand(function, "b", b, dim, ntt.len);
    let lens = || a.iter().zip(b).map(|(&a, &b)| (a, b));
    assert!(
        lens().all(|(a, b)| a == b || a == 1 || b == 1),
        "{function}: `a` with shape {a:?} and `b` with shape {b:?} do not broadcast; along each \
         axis their lengths must be equal, or one must be 1"
    );
    let shape = lens().map(|(a, b)| if a == 1 { b } else { a }).collect();
    (ExactMap { op, ntt, dim }, shape)
}

#[track_caller]
fn ntt_operand(function: &str, argument: &str, shape: &[usize], dim: usize, n: usize) {
    assert!(
        shape[dim] == n,
        "{function}: `{argument}` with shape {shape:?} has length {} along axis {dim}; it must be \
         the transform's n = {n}",
        shape[dim],
    );
}
