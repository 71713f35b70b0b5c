//! Calls to `stft` and `istft`, and their references: every frame stored, on Flex in f64.

use burn::tensor::{DType, Device, IndexingUpdateOp, Int, Tensor, TensorData};
use burn_butterfly::stft::{self, Padding, StftConfig};
use burn_butterfly::{Norm, fft};
use ndarray::ArrayD;

use super::answer::*;
use super::floats::*;

/// A window from 0.5 to 1 with no symmetry, exact in every float type.
pub fn uneven_window(taps: usize) -> ArrayD<f64> {
    (coarse(1, &[taps], 3).remove(0) * 32.0).round() / 128.0 + 0.75
}

pub fn hann(taps: usize) -> ArrayD<f64> {
    let angle = std::f64::consts::PI / taps as f64;
    ArrayD::from_shape_fn(vec![taps], |j| (angle * j[0] as f64).sin().powi(2))
}

#[derive(Clone, Copy, Debug)]
pub enum Framing {
    Stft(StftConfig),
    /// With its `length`.
    Istft(StftConfig, Option<usize>),
}

impl Framing {
    pub fn answer(
        self,
        operands: &Operands,
        cotangent: Option<&Parts>,
        on: (&Device, DType),
    ) -> Answer {
        match self {
            Self::Stft(config) => {
                let call = |mut x: Vec<_>, mut w: Vec<_>| {
                    unpair(stft::stft(x.remove(0), w.remove(0), &config))
                };
                Answer::of(call, operands, cotangent, on)
            }
            Self::Istft(config, length) => {
                let call =
                    |x, mut w: Vec<_>| vec![stft::istft(pair(x), w.remove(0), &config, length)];
                Answer::of(call, operands, cotangent, on)
            }
        }
    }

    pub fn expected(self, operands: &Operands) -> Answer {
        let on = (&Device::flex(), DType::F64);
        match self {
            Self::Stft(config) => Answer::of(|x, w| analyse(x, w, config), operands, None, on),
            Self::Istft(config, length) => {
                Answer::of(|x, w| synthesise(x, w, config, length), operands, None, on)
            }
        }
    }

    /// Checks the output and both gradients, for a random input of this shape.
    #[track_caller]
    pub fn check(self, shape: &[usize], window: ArrayD<f64>, on: (&Device, DType)) -> Answer {
        let parts = 1 + usize::from(matches!(self, Self::Istft(..)));
        let what = format!("{self:?} of {shape:?} with {} taps", window.len());
        let operands = [coarse(parts, shape, 1), vec![window]];
        let actual = self.answer(&operands, None, on);
        actual.assert_matches(&self.expected(&operands), on.1, &what);
        actual
    }
}

fn analyse(mut x: Vec<Tensor<2>>, w: Vec<Tensor<1>>, config: StftConfig) -> Vec<Tensor<3>> {
    let (x, n, pad) = (x.remove(0), config.n_fft, pad(config));
    let [batch, samples] = x.dims();
    let side = |start: usize| match config.padding {
        Padding::Zeros => Tensor::zeros([batch, pad], (&x.device(), x.dtype())),
        _ => x.clone().narrow(1, start, pad).flip([1]),
    };
    let padded = match pad {
        0 => x.clone(),
        _ => Tensor::cat(
            vec![side(1), x.clone(), side(samples.saturating_sub(pad + 1))],
            1,
        ),
    };
    let count = (samples + 2 * pad - n) / config.hop_length + 1;
    let frames = padded.select(1, positions(config, count, &x.device()));
    let frames = frames.reshape([batch, count, n]) * centred(w, n);
    unpair(fft::rfft(frames, 2, None, norm(config)).permute([0, 2, 1]))
}

fn synthesise(
    x: Vec<Tensor<3>>,
    w: Vec<Tensor<1>>,
    config: StftConfig,
    length: Option<usize>,
) -> Vec<Tensor<2>> {
    let (x, n, pad) = (pair(x), config.n_fft, pad(config));
    let (count, device, window) = (x.dims()[2], x.device(), centred(w, n));
    let span = n + (count - 1) * config.hop_length;
    let length = length.unwrap_or_else(|| span - 2 * pad);
    let overlap_add = |frames: Tensor<3>| {
        let shape = [frames.dims()[0], span.max(pad + length)];
        let (at, values) = (positions(config, count, &device), frames.flatten(1, 2));
        let zeros = Tensor::<2>::zeros(shape, (&device, DType::F64));
        let sums = zeros.select_assign(1, at, values, IndexingUpdateOp::Add);
        sums.narrow(1, pad, length)
    };
    let frames = fft::irfft(x.permute([0, 2, 1]), 2, Some(n), norm(config));
    let envelope = overlap_add(window.clone().square().repeat_dim(1, count));
    let is_unseen = envelope.clone().equal_scalar(0);
    vec![overlap_add(frames * window) / envelope.mask_fill(is_unseen, 1e100)]
}

fn pad(config: StftConfig) -> usize {
    match config.padding {
        Padding::None => 0,
        Padding::Same => (config.n_fft - config.hop_length) / 2,
        _ => config.n_fft / 2,
    }
}

fn norm(config: StftConfig) -> Norm {
    match config.normalized {
        true => Norm::Ortho,
        false => Norm::Backward,
    }
}

/// Where each value of each frame lies in the padded signal.
fn positions(config: StftConfig, count: usize, device: &Device) -> Tensor<1, Int> {
    let frame = |f| (0..config.n_fft).map(move |j| (f * config.hop_length + j) as i32);
    let positions = (0..count).flat_map(frame).collect();
    Tensor::from_data(TensorData::new(positions, [count * config.n_fft]), device)
}

fn centred(mut w: Vec<Tensor<1>>, n: usize) -> Tensor<3> {
    let window = w.remove(0);
    let (taps, zeros) = (
        window.dims()[0],
        Tensor::<1>::zeros([n], (&window.device(), window.dtype())),
    );
    let start = (n - taps) / 2;
    zeros.slice_assign(start..start + taps, window).unsqueeze()
}
