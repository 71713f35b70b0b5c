//! The triangular filters, and their product with a spectrogram.
//!
//! The product is no `matmul`, which Burn may round to TF32 on CUDA. A triangle covers few bins, so
//! each band gathers its own and sums them in full precision.

use burn::module::Module;
use burn::tensor::{DType, Device, Int, Tensor, TensorData};

use super::{MelNorm, MelScale, MelSpectrogramConfig};
use crate::nn::table::Table;

/// Where Slaney's scale turns from linear to logarithmic.
const KNEE_HERTZ: f64 = 1000.0;
const KNEE_MEL: f64 = 15.0;

impl MelScale {
    fn mel(self, hertz: f64) -> f64 {
        match self {
            Self::Slaney if hertz < KNEE_HERTZ => hertz * KNEE_MEL / KNEE_HERTZ,
            Self::Slaney => KNEE_MEL + 27.0 * (hertz / KNEE_HERTZ).log(6.4),
            Self::Htk => 2595.0 * (1.0 + hertz / 700.0).log10(),
        }
    }

    fn hertz(self, mel: f64) -> f64 {
        match self {
            Self::Slaney if mel < KNEE_MEL => mel * KNEE_HERTZ / KNEE_MEL,
            Self::Slaney => KNEE_HERTZ * 6.4f64.powf((mel - KNEE_MEL) / 27.0),
            Self::Htk => 700.0 * (10f64.powf(mel / 2595.0) - 1.0),
        }
    }
}

/// One filter: the weights of a run of bins, which is never empty.
pub struct Band {
    pub first: usize,
    pub weights: Vec<f64>,
}

pub fn bands(config: &MelSpectrogramConfig) -> Vec<Band> {
    let (scale, last_bin) = (config.scale, config.n_fft / 2);
    let spacing = config.sample_rate as f64 / config.n_fft as f64;
    let [low, high] = config.limits().map(|hertz| scale.mel(hertz));
    let corner = |i: usize| scale.hertz(low + (high - low) * i as f64 / (config.n_mels + 1) as f64);
    let band = |index: usize| {
        let [start, peak, end] = [index, index + 1, index + 2].map(corner);
        let height = match config.norm {
            MelNorm::Slaney => 2.0 / (end - start),
            MelNorm::None => 1.0,
        };
        let weight = |bin: usize| match bin as f64 * spacing {
            hertz if hertz <= start || hertz >= end => 0.0,
            hertz if hertz < peak => height * (hertz - start) / (peak - start),
            hertz => height * (end - hertz) / (end - peak),
        };
        let first = ((start / spacing) as usize + 1).min(last_bin);
        let last = ((end / spacing) as usize).clamp(first, last_bin);
        let weights = (first..=last).map(weight).collect();
        Band { first, weights }
    };
    (0..config.n_mels).map(band).collect()
}

/// The bands on a device.
#[derive(Module, Debug)]
pub struct Bank {
    groups: Vec<Group>,
}

impl Bank {
    /// Bands widen as they rise. Grouping those of like width keeps the padding below half.
    pub fn new(mut bands: &[Band], device: &Device) -> Self {
        let mut groups = Vec::new();
        while let Some(first) = bands.first() {
            let widest = 2 * first.weights.len().max(2);
            let alike = bands.iter().take_while(|band| band.weights.len() <= widest);
            let (group, rest) = bands.split_at(alike.count());
            groups.push(Group::new(group, device));
            bands = rest;
        }
        Self { groups }
    }

    /// From `[batch, frames, bins]` to `[batch, frames, bands]`, in F32 or F64.
    pub fn apply(&self, spectra: Tensor<3>) -> Tensor<3> {
        let parts = self.groups.iter().map(|group| group.apply(spectra.clone()));
        Tensor::cat(parts.collect(), 2)
    }
}

/// Neighbouring bands, padded to one width. Both tables are `[width, bands]`, flattened.
#[derive(Module, Debug)]
struct Group {
    bins: Tensor<1, Int>,
    weights: Table,
    width: usize,
}

impl Group {
    fn new(bands: &[Band], device: &Device) -> Self {
        let lengths = bands.iter().map(|band| band.weights.len());
        let width = lengths.fold(0, usize::max);
        let entry = |band: &Band, tap: usize| match band.weights.get(tap) {
            Some(&weight) => ((band.first + tap) as i32, weight),
            None => (band.first as i32, 0.0),
        };
        let entries = (0..width).flat_map(|tap| bands.iter().map(move |band| entry(band, tap)));
        let (bins, weights): (Vec<i32>, Vec<f64>) = entries.unzip();
        Self {
            bins: Tensor::from_data(TensorData::new(bins, [weights.len()]), (device, DType::I32)),
            weights: Table::new(&weights, device),
            width,
        }
    }

    fn apply(&self, spectra: Tensor<3>) -> Tensor<3> {
        let ([batch, frames, _], width) = (spectra.dims(), self.width);
        let bands = self.bins.dims()[0] / width;
        let weights = self.weights.values(spectra.dtype()).unsqueeze();
        let terms = spectra.select(2, self.bins.clone().without_autodiff()) * weights;
        let sums = terms.reshape([batch * frames, width, bands]).sum_dim(1);
        sums.reshape([batch, frames, bands])
    }
}
