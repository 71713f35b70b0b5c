//! The inverse STFT of frames that arrive in chunks.

use std::ops::Range;

use burn::tensor::Tensor;
use butterfly_plan::op::{Envelope, Op};

use super::chunk::{Format, cut, join, silence, splice};
use crate::check::{self, MAX_SAMPLES, checked_pad, istft_map};
use crate::precision::widen;
use crate::stft::{Padding, StftConfig, scale_columns, weights_and_factors};
use crate::{ComplexTensor, empty, operand, ops};

/// [`stft::istft`](crate::stft::istft) of frames that arrive in chunks, with any [`Padding`].
///
/// A sample comes out once no later frame can overlap it, and it cannot be part of the last padding.
/// So after the first padding has been dropped, each frame gives `hop_length` samples. Each frame is
/// transformed once.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::stft::StftConfig;
/// use burn_butterfly::stream::Istft;
///
/// let device = Device::flex();
/// let mut stream = Istft::new(Tensor::ones([400], &device), &StftConfig::new(400, 160));
/// let frame = Tensor::<3>::ones([2, 201, 1], &device);
/// let samples = [(); 3].map(|()| stream.push(frame.clone().into()).dims()[1]);
/// assert_eq!(samples, [0, 120, 160]);
/// assert_eq!(stream.finish(Some(400)).dims(), [2, 120]);
/// ```
#[derive(Clone, Debug)]
pub struct Istft {
    format: Format<3>,
    window: Tensor<1>,
    /// With no padding, which the stream drops itself.
    config: StftConfig,
    pad: usize,
    /// The frames that have come.
    frames: usize,
    /// The weights of a frame, and the inverse envelope of the first hops of an endless stream.
    scales: Option<(Tensor<1>, Tensor<2>)>,
    /// The part of that envelope which the latest chunk took, as the next one is likely to.
    latest_factors: Option<(Range<usize>, Tensor<2>)>,
    /// The sums that the next frame overlaps.
    overlap: Option<Tensor<2>>,
    /// Finished samples that are padding if no frame follows.
    withheld: Option<Tensor<2>>,
}

impl Istft {
    /// Starts a stream. `window` has from `hop_length` to `n_fft` values.
    ///
    /// # Panics
    ///
    /// If `config` or the window's length is out of range, or it is not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn new(window: Tensor<1>, config: &StftConfig) -> Self {
        const FUNCTION: &str = "stream::Istft::new";
        operand::float(FUNCTION, "window", &window);
        let ([taps], hop) = (window.dims(), config.hop_length);
        let pad = checked_pad(FUNCTION, taps, config);
        assert!(
            hop <= taps,
            "{FUNCTION}: `hop_length` = {hop} leaves samples in no frame; it must be at most the \
             length of `window`, {taps}"
        );
        Self {
            format: Format::of(("window", &window), 2),
            window: widen(window),
            config: config.with_padding(Padding::None),
            pad,
            frames: 0,
            scales: None,
            latest_factors: None,
            overlap: None,
            withheld: None,
        }
    }

    /// Takes the next frames, and returns the samples that they complete, which may be none.
    ///
    /// # Shapes
    ///
    /// - `x`: `[batch, n_fft/2 + 1, frames]`, with up to 2^26 frames that span up to 2^29 samples
    /// - result: `[batch, samples]`
    ///
    /// # Panics
    ///
    /// If `x` is not as above, has another batch than the first chunk, or differs from the window in
    /// dtype or device.
    #[track_caller]
    pub fn push(&mut self, x: ComplexTensor<3>) -> Tensor<2> {
        const FUNCTION: &str = "stream::Istft::push";
        let (shape @ [batch, bins, count], config) = (x.dims(), self.config);
        let (len, hop, taps) = (config.n_fft, config.hop_length, self.window.dims()[0]);
        let most = (MAX_SAMPLES / 2 - len) / hop + 1;
        assert!(
            bins == len / 2 + 1 && count <= most,
            "{FUNCTION}: `x` has shape {shape:?}; with `n_fft` = {len} and `hop_length` = {hop} it \
             must be [batch, {}, frames], with at most {most} frames",
            len / 2 + 1,
        );
        let map = (count > 0).then(|| istft_map(FUNCTION, shape, taps, &config, None));
        self.format.admit(FUNCTION, &x.re());
        let (earlier, returned) = (self.frames, self.returned());
        self.frames += count;
        let new = self.returned() - returned;
        if batch == 0 {
            return empty::reshaped(x.re(), [0, new]);
        }
        let Some(map) = map else {
            return self.format.zeros([batch, new]);
        };

        let (weights, factors) = self.scales(earlier, count);
        let spectra = x.map_parts(|part| widen(part.swap_dims(1, 2)));
        let sums = ops::real(&map, (weights, spectra.into_parts()));
        let (pieces, done) = ([(0, self.overlap.take()), (0, Some(sums))], count * hop);
        let finished;
        [finished, self.overlap] = splice(1, pieces, [0..done, done..done + len - hop]);
        let finished = scale_columns(finished.expect("a frame has samples"), factors);
        let finished = join(self.withheld.take().into_iter().chain([finished]), 1);
        let end = finished.dims()[1] - self.delay();
        self.withheld = (self.delay() > 0).then(|| finished.clone().narrow(1, end, self.delay()));
        match new {
            0 => self.format.zeros([batch, 0]),
            _ => cut(finished, 1, end - new..end).cast(self.format.dtype),
        }
    }

    /// Ends the stream, and returns its last samples.
    ///
    /// `length` is that of the whole signal, as for [`stft::istft`](crate::stft::istft). It is
    /// `n_fft + (frames - 1)·hop_length - 2·padding` by default, or 0 if there was no frame. Samples
    /// past the last frame are 0.
    ///
    /// # Panics
    ///
    /// If `length` is less than the samples that [`push`](Self::push) has returned, or more than 2^30
    /// above them. That of the signal which the frames were taken from never is.
    #[track_caller]
    pub fn finish(mut self, length: Option<usize>) -> Tensor<2> {
        const FUNCTION: &str = "stream::Istft::finish";
        let (len, hop, returned) = (self.config.n_fft, self.config.hop_length, self.returned());
        let span = self
            .frames
            .checked_sub(1)
            .map_or(0, |hops| hops * hop + len);
        let length = length.unwrap_or(span.saturating_sub(2 * self.pad));
        assert!(
            (returned..=returned + MAX_SAMPLES).contains(&length),
            "{FUNCTION}: `length` = {length} must be at least the {returned} samples that the \
             stream has returned, and at most 2^30 ({MAX_SAMPLES}) more"
        );
        let shape @ [batch, wanted] = [self.format.batch(), length - returned];
        check::extent(FUNCTION, "`length`", &shape, [1]);
        if batch == 0 || wanted == 0 || self.frames == 0 {
            return self.format.zeros(shape);
        }
        let last = self.overlap.take().map(|sums| {
            let count = self.frames.min(self.overlapping() + 1);
            let end = (count - 1) * hop + len;
            let (_, factors) = self.envelope(count, end);
            scale_columns(sums, cut(factors, 1, count * hop..end))
        });
        let pieces = Vec::from_iter(self.withheld.take().into_iter().chain(last));
        if pieces.is_empty() {
            return self.format.zeros(shape);
        }
        let rest = join(pieces, 1);
        let held = rest.dims()[1];
        let first = held - (span - self.pad - returned);
        let kept = wanted.min(held - first);
        let after = silence(&rest, 1, wanted - kept);
        join([cut(rest, 1, first..first + kept), after], 1).cast(self.format.dtype)
    }

    /// The earlier frames that overlap a frame, once the stream has that many.
    fn overlapping(&self) -> usize {
        (self.config.n_fft - 1) / self.config.hop_length
    }

    /// How far the last padding would reach back into the finished samples.
    fn delay(&self) -> usize {
        (self.config.hop_length + self.pad).saturating_sub(self.config.n_fft)
    }

    /// The samples that `push` has returned.
    fn returned(&self) -> usize {
        (self.frames * self.config.hop_length).saturating_sub(self.pad + self.delay())
    }

    /// The weights of a frame, and the factors of `count` hops after `earlier` ones. The envelope soon
    /// repeats with each hop, so only a chunk that is the longest yet computes it.
    fn scales(&mut self, earlier: usize, count: usize) -> (Tensor<1>, Tensor<2>) {
        let (hop, hops) = (self.config.hop_length, self.overlapping() + count);
        let kept = self.scales.take();
        let kept = kept.filter(|(_, factors)| factors.dims()[1] >= hops * hop);
        let (weights, factors) = kept.unwrap_or_else(|| self.envelope(hops, hops * hop));
        self.scales = Some((weights.clone(), factors.clone()));
        let first = earlier.min(self.overlapping()) * hop;
        let part = first..first + count * hop;
        self.latest_factors.take_if(|(latest, _)| *latest != part);
        let cut_anew = || (part.clone(), cut(factors, 1, part));
        (
            weights,
            self.latest_factors.get_or_insert_with(cut_anew).1.clone(),
        )
    }

    /// The results of an [`Envelope`] of `count` frames.
    fn envelope(&self, count: usize, samples: usize) -> (Tensor<1>, Tensor<2>) {
        let envelope = Envelope {
            len: self.config.n_fft,
            hop: self.config.hop_length,
            pad: 0,
            count,
            samples,
        };
        let window = self.window.clone();
        match window.is_tracked() || window.dims()[0] > Envelope::MAX_TAPS {
            true => weights_and_factors(envelope, window),
            false => ops::two(Op::Envelope(envelope), window),
        }
    }
}
