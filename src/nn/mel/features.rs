//! From a signal to its bands, as every front end begins.

use burn::tensor::{Bool, DType, Int, IntDType, Tensor};
use butterfly_plan::op::PowerMap;

use super::{MelSpectrogram, Preemphasis, lengths};
use crate::check::{self, MAX_LEN, MAX_SAMPLES};
use crate::empty;
use crate::operand;
use crate::precision::widen;
use crate::stft::Padding;

/// Which frames a signal has.
#[derive(Clone, Copy)]
pub struct Extent {
    /// A shorter signal is first followed by zeros.
    pub min_samples: usize,
    pub drops_last_frame: bool,
}

impl Extent {
    pub const ALL: Self = Self {
        min_samples: 0,
        drops_last_frame: false,
    };
}

/// A result on its way through a front end.
pub struct Features {
    /// `[batch, frames, bands]`, in F32 or F64. Any finite value may lie past an item's end.
    pub values: Tensor<3>,
    pub items: Option<Items>,
}

/// The frames of the items of a padded batch.
pub struct Items {
    /// `[batch, 1]`.
    pub counts: Tensor<2, Int>,
    /// `[batch, frames, 1]`.
    is_past: Tensor<3, Bool>,
}

impl Items {
    /// `values`, with `filler` past the end of each item if there are `items`.
    pub fn fill(items: Option<&Self>, values: Tensor<3>, filler: f32) -> Tensor<3> {
        let Some(items) = items.filter(|_| values.dims()[0] > 0) else {
            return values;
        };
        let is_past = items.is_past.clone().expand(values.dims());
        values.mask_fill(is_past, filler)
    }
}

impl Features {
    pub fn into_output(self, dtype: DType) -> Tensor<3> {
        let values = Items::fill(self.items.as_ref(), self.values, 0.0);
        values.cast(dtype).swap_dims(1, 2)
    }

    pub fn into_padded_output(self, (dtype, int): (DType, DType)) -> (Tensor<3>, Tensor<1, Int>) {
        let items = self.items.as_ref().expect("the call has lengths");
        let counts = items.counts.clone().squeeze_dim(1);
        (self.into_output(dtype), counts.cast(IntDType::from(int)))
    }
}

impl MelSpectrogram {
    /// Checks the arguments of `function`, and gives their bands.
    #[track_caller]
    pub(super) fn features(
        &self,
        function: &str,
        x: Tensor<2>,
        lengths: Option<Tensor<1, Int>>,
        extent: Extent,
    ) -> Features {
        let (map, least) = self.checked_map(function, &x, extent);
        if let Some(lengths) = &lengths {
            lengths::check(function, &x, lengths);
        }
        let ([batch, samples], count, mut x) = (x.dims(), map.count, widen(x));
        let mut lengths = lengths.map(|lengths| lengths::column(lengths, samples));
        if batch == 0 {
            // Burn refuses to expand an empty tensor, and a slice of one leaves the graph.
            let values = x.reshape([0, count, self.config.n_mels]);
            let items = lengths.map(|counts| Items {
                is_past: counts.clone().reshape([0, count, 1]).equal_elem(0),
                counts,
            });
            return Features { values, items };
        }
        if extent.min_samples > 0 {
            if let Some(own) = lengths {
                if samples > 0 {
                    x = x.mask_fill(self.ramp.is_past(own.clone(), samples), 0.0);
                }
                lengths = Some(own.clamp_min(extent.min_samples as i32));
            }
            x = empty::resized(x, 1, samples.max(extent.min_samples));
        }
        if let Preemphasis::Signal(_) = self.config.preemphasis {
            x = self.filters.emphasise(x);
        }
        let items = lengths.clone().map(|lengths| {
            let hop = self.config.hop_length.min(MAX_SAMPLES) as i32;
            let room = lengths.clone() + (2 * map.frames.pad as i32 - map.frames.len as i32);
            let counts = room.clamp_min(0) / hop + i32::from(!extent.drops_last_frame);
            let counts = counts.mask_fill(lengths.lower_elem(least as i32), 0);
            let is_past = self.ramp.is_past(counts.clone(), count);
            let is_past = is_past.reshape([batch, count, 1]);
            Items { counts, is_past }
        });
        // Up to `min_samples`, every item has become as long as the batch.
        if let Some(lengths) = lengths.filter(|_| samples > extent.min_samples) {
            x = self.ramp.own_padding(x, lengths, map.frames);
        }
        let values = self.bands(map, x);
        Features { values, items }
    }

    /// The map with frames of `frame_length`, and the fewest samples that give one.
    #[track_caller]
    fn checked_map(&self, function: &str, x: &Tensor<2>, extent: Extent) -> (PowerMap, usize) {
        let (config, shape, len) = (&self.config, x.dims(), self.config.frame());
        let ([batch, samples], padding) = (shape, config.padding);
        operand::float(function, "x", x);
        let device = self.spectrogram.device();
        operand::same_device(function, ("x", x.device()), ("self", device));

        let pad = check::checked_pad(function, 1, &config.frames());
        let hop = config.hop_length.min(MAX_SAMPLES);
        let filling = len - 2 * pad + usize::from(extent.drops_last_frame) * hop;
        let least = match padding {
            Padding::Reflect | Padding::Same => filling.max(pad + 1),
            Padding::Zeros | Padding::None => filling.max(1),
        };
        let (most, why) = match config.preemphasis {
            Preemphasis::Signal(_) => (MAX_LEN, "2^27 with `Preemphasis::Signal`"),
            _ => (MAX_SAMPLES - 2 * pad, "2^30 with the padding"),
        };
        let extended = samples.max(extent.min_samples);
        assert!(
            (least..=most).contains(&extended),
            "{function}: `x` with shape {shape:?} has {samples} samples; with `{}` = {len} and \
             `Padding::{padding:?}` it must have from {least} to {most} ({why})",
            config.frame_name(),
        );

        let map = self.spectrogram.map(function, [batch, extended]);
        let count = map.count - usize::from(extent.drops_last_frame);
        check::extent(
            function,
            "the frames of `x`",
            &[batch, count, config.n_fft],
            [2],
        );
        check::elements(function, "`x` and `n_mels`", &[batch, config.n_mels, count]);
        let map = PowerMap {
            count,
            exponent: config.power,
            bank: Some(self.bank.clone()),
            ..map
        };
        (map, least)
    }
}
