//! The STFT of a signal that arrives in chunks.

use std::ops::Range;

use burn::tensor::Tensor;

use super::chunk::{Format, cut, len_of, silence, splice};
use crate::check::{self, checked_pad};
use crate::precision::widen;
use crate::stft::{self, Padding, StftConfig};
use crate::{ComplexTensor, operand};

/// [`stft::stft`] of a signal that arrives in chunks, with any [`Padding`].
///
/// A frame comes out with its last sample. With a mirrored padding, the first also waits until the
/// signal is longer than the padding. The state is about one frame of samples.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::stft::StftConfig;
/// use burn_butterfly::stream::Stft;
///
/// let device = Device::flex();
/// let mut stream = Stft::new(Tensor::ones([400], &device), &StftConfig::new(400, 160));
/// assert_eq!(stream.push(Tensor::ones([2, 100], &device)).dims(), [2, 201, 0]);
/// assert_eq!(stream.push(Tensor::ones([2, 300], &device)).dims(), [2, 201, 2]);
/// assert_eq!(stream.finish().dims(), [2, 201, 1]);
/// ```
#[derive(Clone, Debug)]
pub struct Stft {
    format: Format<2>,
    window: Tensor<1>,
    config: StftConfig,
    pad: usize,
    /// The samples that have come.
    samples: usize,
    /// The end of the signal so far, which has its first padding once that can be made.
    held: Option<Tensor<2>>,
    /// Where the next frame starts in `held`. A hop that is longer than a frame may pass its end.
    next: usize,
}

impl Stft {
    /// Starts a stream. `window` has from 1 to `n_fft` values.
    ///
    /// # Panics
    ///
    /// If `config` or the window's length is out of range, or it is not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn new(window: Tensor<1>, config: &StftConfig) -> Self {
        const FUNCTION: &str = "stream::Stft::new";
        operand::float(FUNCTION, "window", &window);
        Self {
            pad: checked_pad(FUNCTION, window.dims()[0], config),
            format: Format::of(("window", &window), 1),
            window: widen(window),
            config: *config,
            samples: 0,
            held: None,
            next: 0,
        }
    }

    /// Takes the next samples, and returns the frames that they complete, which may be none.
    ///
    /// # Shapes
    ///
    /// - `x`: `[batch, samples]`, with up to 2^26 samples
    /// - result: `[batch, n_fft/2 + 1, frames]`
    ///
    /// # Panics
    ///
    /// If `x` is too long, has another batch than the first chunk, or differs from the window in
    /// dtype or device.
    #[track_caller]
    pub fn push(&mut self, x: Tensor<2>) -> ComplexTensor<3> {
        const FUNCTION: &str = "stream::Stft::push";
        let [batch, len] = x.dims();
        let most = [
            batch,
            len.div_ceil(self.config.hop_length),
            self.config.n_fft,
        ];
        check::extent(FUNCTION, "the frames of `x`", &most, [2]);
        self.format.admit(FUNCTION, &x);
        if len == 0 {
            return self.no_frames();
        }
        let had_padding = self.samples > self.mirrored();
        self.samples += len;
        let (mut held, mut x) = (self.held.take(), Some(widen(x)));
        if !had_padding {
            let all = 0..self.samples;
            [x] = joined([held, x], [all]);
            if self.samples <= self.mirrored() {
                self.held = x;
                return self.no_frames();
            }
            held = x.as_ref().map(|signal| self.padding(signal, 1));
        }
        let end = len_of(&held, 1) + len_of(&x, 1);
        let framed = self.advance(end);
        // The last padding mirrors samples that no frame may need otherwise.
        let spent = self.next.min(end - self.mirrored() - 1);
        self.next -= spent;
        let signal;
        [signal, self.held] = joined([held, x], [framed, spent..end]);
        self.spectra(signal)
    }

    /// Ends the stream, and returns the frames that reach into the padding after its last sample. A
    /// stream that had no sample, or too few for one frame, has none.
    ///
    /// # Panics
    ///
    /// If the padding is mirrored, and the stream had samples but no more than the padding.
    #[track_caller]
    pub fn finish(mut self) -> ComplexTensor<3> {
        let Some(signal) = self.held.take() else {
            return self.no_frames();
        };
        assert!(
            self.samples > self.mirrored(),
            "stream::Stft::finish: the stream has had {} samples; with `n_fft` = {} and \
             `Padding::{:?}` it must have at least {}",
            self.samples,
            self.config.n_fft,
            self.config.padding,
            self.mirrored() + 1,
        );
        let padding = self.padding(&signal, signal.dims()[1] - 1 - self.mirrored());
        let framed = self.advance(signal.dims()[1] + self.pad);
        let [signal] = joined([Some(signal), Some(padding)], [framed]);
        self.spectra(signal)
    }

    /// The number of samples that each padding mirrors.
    fn mirrored(&self) -> usize {
        match self.config.padding {
            Padding::Reflect | Padding::Same => self.pad,
            Padding::Zeros | Padding::None => 0,
        }
    }

    /// Zeros, or the mirror image of the samples from `first` on.
    fn padding(&self, signal: &Tensor<2>, first: usize) -> Tensor<2> {
        match self.mirrored() > 0 && signal.dims()[0] > 0 {
            true => cut(signal.clone(), 1, first..first + self.pad).flip([1]),
            false => silence(signal, 1, self.pad),
        }
    }

    /// Passes the frames that end by `end`, and returns the samples that they span.
    fn advance(&mut self, end: usize) -> Range<usize> {
        let (first, len, hop) = (self.next, self.config.n_fft, self.config.hop_length);
        let Some(spare) = end.checked_sub(first.saturating_add(len)) else {
            return 0..0;
        };
        let last = first + spare / hop * hop;
        self.next = last.saturating_add(hop);
        first..last + len
    }

    fn spectra(&self, signal: Option<Tensor<2>>) -> ComplexTensor<3> {
        let Some(signal) = signal else {
            return self.no_frames();
        };
        let config = self.config.with_padding(Padding::None);
        let spectra = stft::stft(signal, self.window.clone(), &config);
        spectra.map_parts(|part| part.cast(self.format.dtype))
    }

    fn no_frames(&self) -> ComplexTensor<3> {
        let shape = [self.format.batch(), self.config.n_fft / 2 + 1, 0];
        let part = self.format.zeros(shape);
        ComplexTensor::from_like_parts((part.clone(), part))
    }
}

/// Those `ranges` of two signals, end to end.
fn joined<const N: usize>(
    [first, second]: [Option<Tensor<2>>; 2],
    ranges: [Range<usize>; N],
) -> [Option<Tensor<2>>; N] {
    let start = len_of(&first, 1);
    splice(1, [(0, first), (start, second)], ranges)
}
