//! What happens to a signal before its transform.
//!
//! The kernels frame a signal as they load it. Only a step that differs from frame to frame needs the
//! frames as a tensor, and each is then transformed as a signal of its own.

use burn::module::Module;
use burn::tensor::{Device, Tensor, s};
use butterfly_plan::op::{Frames, PowerMap};

use super::{MelSpectrogram, MelSpectrogramConfig, Preemphasis};
use crate::empty;
use crate::filter::{self, Mode};
use crate::nn::table::Table;

/// The kernels of the steps that are in use.
#[derive(Module, Debug)]
pub struct Filters {
    emphasis: Option<Table>,
    mean: Option<Table>,
}

impl Filters {
    pub fn new(config: &MelSpectrogramConfig, device: &Device) -> Self {
        let (coefficient, len) = (config.preemphasis.coefficient(), config.frame());
        let mean = || Table::new(&vec![(len as f64).recip(); len], device);
        Self {
            emphasis: coefficient.map(|a| Table::new(&[1.0, -a], device)),
            mean: config.remove_mean.then(mean),
        }
    }

    /// Along the last axis. It is a direct sum, so no later sample changes an earlier one.
    pub fn emphasise<const D: usize>(&self, x: Tensor<D>) -> Tensor<D> {
        let Some(kernel) = &self.emphasis else {
            return x;
        };
        let kernel = kernel.values(x.dtype()).unsqueeze();
        filter::convolve(x, kernel, -1, Mode::Causal)
    }

    fn remove_mean(&self, frames: Tensor<3>) -> Tensor<3> {
        let Some(shares) = &self.mean else {
            return frames;
        };
        // Burn's own reductions are tuned at run time, so they start slowly and their bits may vary.
        let shares = shares.values(frames.dtype()).unsqueeze();
        frames.clone() - filter::correlate(frames, shares, 2, Mode::Valid)
    }
}

/// The window, with the factor that [`Preemphasis::Frame`] puts on a frame's first sample.
pub fn window(config: &MelSpectrogramConfig) -> Vec<f64> {
    let mut values = config.window.values(config.taps());
    if let (Preemphasis::Frame(a), 0) = (config.preemphasis, (config.frame() - values.len()) / 2) {
        values[0] *= 1.0 - a;
    }
    values
}

impl MelSpectrogram {
    /// The result of `map`, whose frames have the length of `frame_length`.
    pub(super) fn bands(&self, map: PowerMap, x: Tensor<2>) -> Tensor<3> {
        let (n_fft, len, taps) = (self.config.n_fft, map.frames.len, self.config.taps());
        let emphasises = matches!(self.config.preemphasis, Preemphasis::Frame(_));
        if len == n_fft && !emphasises && !self.config.remove_mean {
            return self.spectrogram.power(&map, x);
        }
        let [batch, count, bands] = map.output_shape(x.dims()[0]);
        let mut frames = self.filters.remove_mean(cut(x, map.frames, count));
        if emphasises {
            frames = self.filters.emphasise(frames);
        }
        let lone = Frames {
            len: n_fft,
            hop: n_fft,
            // A window lies in the middle of `n_fft`, and a shift changes no magnitude.
            pad: (n_fft - taps) / 2 - (len - taps) / 2,
            reflect: false,
            ..map.frames
        };
        let map = PowerMap {
            frames: lone,
            count: 1,
            ..map
        };
        let rows = frames.reshape([batch * count, len]);
        let values = self.spectrogram.power(&map, rows);
        values.reshape([batch, count, bands])
    }
}

fn zeros(like: &Tensor<2>, len: usize) -> Tensor<2> {
    Tensor::zeros([like.dims()[0], len], (&like.device(), like.dtype()))
}

fn padded(x: Tensor<2>, Frames { pad, reflect, .. }: Frames) -> Tensor<2> {
    let mirror = |start: usize| x.clone().narrow(1, start, pad).flip([1]);
    let [before, after] = match (pad, reflect) {
        (0, _) => return x,
        (_, true) => [1, x.dims()[1] - 1 - pad].map(mirror),
        (_, false) => [zeros(&x, pad), zeros(&x, pad)],
    };
    Tensor::cat(vec![before, x, after], 1)
}

/// The first `count` frames, as `[batch, count, len]`.
fn cut(x: Tensor<2>, form: Frames, count: usize) -> Tensor<3> {
    let (Frames { len, hop, .. }, batch, x) = (form, x.dims()[0], padded(x, form));
    if !x.is_tracked() {
        return empty::resized(x, 1, (count - 1) * hop + len).unfold(1, len, hop);
    }
    // Burn's gradient of `unfold` passes over the whole signal for each frame.
    let hops = len.div_ceil(hop);
    let blocks = count + hops - 1;
    let x = empty::resized(x, 1, blocks * hop).reshape([batch, blocks, hop]);
    let piece = |i: usize| {
        let width = hop.min(len - i * hop);
        x.clone().slice(s![.., i..i + count, ..width])
    };
    Tensor::cat((0..hops).map(piece).collect(), 2)
}
