//! A call to `filter`, `convolve` or `correlate`, and its references.

use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::{ComplexTensor, Norm, fft};
use ndarray::{ArrayD, Axis, Dimension, IxDyn};

use super::answer::*;
use super::floats::*;

pub const MODES: [Mode; 5] = [
    Mode::Full,
    Mode::Same,
    Mode::Valid,
    Mode::Causal,
    Mode::Circular,
];

/// Sums of more terms than this take too long.
const MAX_TERMS: usize = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub enum Filtering {
    /// With its `n`.
    Filter(Option<usize>),
    Convolve(Mode),
    Correlate(Mode),
}

impl Filtering {
    pub fn on_tensors<const D: usize>(
        self,
        x: Tensor<D>,
        mut w: Vec<Tensor<D>>,
        dim: usize,
    ) -> Tensor<D> {
        match self {
            Self::Filter(n) => filter::filter(x, complex(w), dim, n),
            Self::Convolve(mode) => filter::convolve(x, w.remove(0), dim, mode),
            Self::Correlate(mode) => filter::correlate(x, w.remove(0), dim, mode),
        }
    }

    pub fn operands(self, x: &[usize], w: &[usize]) -> Operands {
        let parts = 1 + usize::from(matches!(self, Self::Filter(_)));
        [coarse(1, x, 1), coarse(parts, w, 2)]
    }

    pub fn answer<const D: usize>(
        self,
        operands: &Operands,
        dim: usize,
        cotangent: Option<&Parts>,
        on: (&Device, DType),
    ) -> Answer {
        let call = |mut x: Vec<_>, w| vec![self.on_tensors::<D>(x.remove(0), w, dim)];
        Answer::of(call, operands, cotangent, on)
    }

    /// Checks the output and both gradients, for random operands of these shapes.
    #[track_caller]
    pub fn check<const D: usize>(
        self,
        x: [usize; D],
        w: [usize; D],
        dim: usize,
        on: (&Device, DType),
    ) {
        let operands = self.operands(&x, &w);
        let what = format!("{self:?} of {x:?} and {w:?} along {dim}");
        let expected = self.expected::<D>(&operands, dim);
        let actual = self.answer::<D>(&operands, dim, None, on);
        actual.assert_matches(&expected, on.1, &what);
    }

    /// By the O(n²) sum, or else by separate transforms in f64, which is how a filter is defined.
    pub fn expected<const D: usize>(self, operands: &Operands, dim: usize) -> Answer {
        let [x, w] = operands.each_ref().map(|parts| &parts[0]);
        if !matches!(self, Self::Filter(_)) && x.len() * w.shape()[dim] <= MAX_TERMS {
            return self.by_definition(x, w, dim);
        }
        let call = |mut x: Vec<_>, w| vec![self.by_transforms::<D>(x.remove(0), w, dim)];
        Answer::of(call, operands, None, (&Device::flex(), DType::F64))
    }

    fn by_transforms<const D: usize>(
        self,
        x: Tensor<D>,
        mut w: Vec<Tensor<D>>,
        dim: usize,
    ) -> Tensor<D> {
        let (len, taps) = (x.dims()[dim], w[0].dims()[dim]);
        let rfft = |x, n| fft::rfft(x, dim, Some(n), Norm::Backward);
        let through = |response: ComplexTensor<D>, n| {
            fft::irfft(rfft(x, n) * response, dim, Some(n), Norm::Backward)
        };
        let (mode, kernel) = match self {
            Self::Filter(n) => {
                let n = n.unwrap_or(len);
                return through(complex(w), n).narrow(dim, 0, len.min(n));
            }
            Self::Convolve(Mode::Circular) => return through(rfft(w.remove(0), len), len),
            Self::Correlate(Mode::Circular) => return through(rfft(w.remove(0), len).conj(), len),
            Self::Convolve(mode) => (mode, w.remove(0)),
            Self::Correlate(mode) => (mode, w.remove(0).flip([dim as isize])),
        };
        let (n, (start, kept)) = (len + taps - 1, part_of_full(mode, len, taps));
        through(rfft(kernel, n), n).narrow(dim, start, kept)
    }

    fn by_definition(self, x: &ArrayD<f64>, w: &ArrayD<f64>, dim: usize) -> Answer {
        let (len, taps) = (x.shape()[dim], w.shape()[dim]);
        let (Self::Convolve(mode) | Self::Correlate(mode)) = self else {
            unreachable!("a filter has no kernel");
        };
        let (start, kept) = part_of_full(mode, len, taps);
        // The sample that tap j meets in output t.
        let sample = |t: usize, j: usize| match self {
            Self::Convolve(Mode::Circular) => Some((t + len - j) % len),
            Self::Correlate(Mode::Circular) => Some((t + j) % len),
            Self::Convolve(_) => (start + t).checked_sub(j),
            _ => (start + t + j).checked_sub(taps - 1),
        };
        let mut shape = Vec::from_iter((0..x.ndim()).map(|i| x.shape()[i].max(w.shape()[i])));
        shape[dim] = kept;
        let g = cotangent(1, &shape).remove(0);
        let [mut y, mut dx, mut dw] = [&g, x, w].map(|like| ArrayD::zeros(like.shape()));
        shape[dim] = 1;
        for at in ndarray::indices(shape) {
            let [x, w, g] = [x, w, &g].map(|array| row(array.view(), &at, dim));
            let [mut y, mut dx, mut dw] =
                [&mut y, &mut dx, &mut dw].map(|array| row(array.view_mut(), &at, dim));
            for (t, j) in ndarray::indices((kept, taps)) {
                if let Some(i) = sample(t, j).filter(|&i| i < len) {
                    y[t] += x[i] * w[j];
                    dx[i] += g[t] * w[j];
                    dw[j] += g[t] * x[i];
                }
            }
        }
        Answer {
            output: vec![y],
            gradients: [vec![dx], vec![dw]],
        }
    }
}

/// The first index and the length of what `mode` returns.
fn part_of_full(mode: Mode, len: usize, taps: usize) -> (usize, usize) {
    let full = len + taps - 1;
    let centred = |kept| ((full - kept) / 2, kept);
    match mode {
        Mode::Full => centred(full),
        Mode::Same => centred(len),
        Mode::Valid => centred(len.abs_diff(taps) + 1),
        _ => (0, len),
    }
}

/// The row along `dim` that broadcasts to the position `at`.
fn row<S: ndarray::Data>(
    mut array: ndarray::ArrayBase<S, IxDyn>,
    at: &IxDyn,
    dim: usize,
) -> ndarray::ArrayBase<S, ndarray::Ix1> {
    for axis in (0..at.ndim()).rev().filter(|&axis| axis != dim) {
        let index = at[axis] % array.shape()[axis];
        array = array.index_axis_move(Axis(axis), index);
    }
    array.into_dimensionality().unwrap()
}

fn complex<const D: usize>(mut parts: Vec<Tensor<D>>) -> ComplexTensor<D> {
    match parts.len() {
        1 => parts.remove(0).into(),
        _ => pair(parts),
    }
}
