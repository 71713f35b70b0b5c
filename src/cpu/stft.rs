//! The public short-time Fourier transform and its inverse.

use butterfly_plan::op::{BilinearMap, Envelope, Operand, parts};
use ndarray::{Array2, Array3, ArrayD, ArrayViewD, AsArray, Ix1, Ix2, Ix3};
use num_complex::Complex;

use super::{Float, Real, bilinear, with_rank};
use crate::arguments::StftConfig;
use crate::check::{istft_map, stft_map};

/// The spectrum of each frame of `x`, from `[batch, samples]` to `[batch, n_fft/2 + 1, frames]`:
/// X\[k, f\] = Σ w\[j\]·x\[f·`hop_length` + j\]·exp(-2πi·jk/`n_fft`).
///
/// There `x` has been padded as `config` says, and w is `window`, centred if it is short.
///
/// # Panics
///
/// If `config` is out of range, the window's length is not from 1 to `n_fft`, `x` is too short for
/// its padding or for one frame, or it has more than 2^30 samples with its padding.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::stft::{Padding, StftConfig};
/// use ndarray::array;
///
/// let config = StftConfig::new(2, 1).with_padding(Padding::None);
/// let spectra = cpu::stft(&array![[1.0, 2.0, 4.0]], &array![1.0, 1.0], &config);
/// assert_eq!(spectra.mapv(|z| z.re), array![[[3.0, 6.0], [-1.0, -2.0]]]);
/// ```
#[track_caller]
pub fn stft<'a, 'b, F: Real>(
    x: impl AsArray<'a, F, Ix2>,
    window: impl AsArray<'b, F, Ix1>,
    config: &StftConfig,
) -> Array3<Complex<F>> {
    let (x, window) = (x.into(), window.into());
    let map = stft_map("cpu::stft", x.dim().into(), window.len(), config);
    let spectra = F::bilinear(&map, &[x.view().into_dyn(), window.view().into_dyn()]);
    let [re, im] = parts(spectra).map(with_rank::<F, Ix3>);
    let (batch, frames, bins) = re.dim();
    Array3::from_shape_fn((batch, bins, frames), |(row, bin, frame)| {
        Complex::new(re[[row, frame, bin]], im[[row, frame, bin]])
    })
}

/// The inverse of [`stft`], from `[batch, n_fft/2 + 1, frames]` to `[batch, length]`: the sum of the
/// windowed frames over that of the squared windows, whatever the window's scale. A sample
/// on which every weight is zero, to within rounding, is 0.
///
/// `length` is `n_fft + (frames - 1)·hop_length`, less the padding, by default.
///
/// # Panics
///
/// If `config` is out of range, the window's length is not from 1 to `n_fft`, `x` has other bins or
/// no frame, its frames span more than 2^30 samples, a hop longer than the window leaves gaps in the
/// result, or `length` is not from 1 to 2^30.
///
/// # Example
///
/// ```
/// use burn_butterfly::{cpu, stft::StftConfig};
/// use ndarray::array;
///
/// let (x, window) = (array![[1.0, 2.0, 4.0]], array![1.0, 1.0]);
/// let config = StftConfig::new(2, 1);
/// assert_eq!(cpu::istft(&cpu::stft(&x, &window, &config), &window, &config, None), x);
/// ```
#[track_caller]
pub fn istft<'a, 'b, F: Real>(
    x: impl AsArray<'a, Complex<F>, Ix3>,
    window: impl AsArray<'b, F, Ix1>,
    config: &StftConfig,
    length: Option<usize>,
) -> Array2<F> {
    let (x, window) = (x.into(), window.into());
    let map = istft_map("cpu::istft", x.dim().into(), window.len(), config, length);
    let Complex { re, im } = x.view().permuted_axes([0, 2, 1]).into_dyn().split_complex();
    with_rank(F::istft(&map, &[window.view().into_dyn(), re, im]))
}

/// The overlap-add that `map` describes, divided by the envelope of its window.
pub(crate) fn over_envelope<F: Float>(map: &BilinearMap, inputs: &[ArrayViewD<F>]) -> ArrayD<F> {
    if inputs[1].is_empty() {
        // The envelope of an empty batch would still be as long as a signal.
        return bilinear(map, inputs).remove(0);
    }
    let [weights, factors] = envelope(Envelope::of(map), &inputs[0]);
    let mut sums = bilinear(map, &[weights.view(), inputs[1].view(), inputs[2].view()]).remove(0);
    // A sample that no window sees is 0, even if its frame holds a NaN.
    sums.zip_mut_with(&factors, |sum, &factor| {
        *sum = if factor.is_zero() {
            factor
        } else {
            *sum * factor
        }
    });
    sums
}

/// The weights and the factors.
pub(crate) fn envelope<F: Float>(map: Envelope, window: &ArrayViewD<F>) -> [ArrayD<F>; 2] {
    let (sum, taps) = (map.sum(window.len()), window.len() as f64);
    let shape = sum.shape(Operand::Result);
    let im = ArrayD::zeros(&shape[2..]);
    let mut re = im.clone();
    re[0] = F::one();
    let [re, im] =
        [&re, &im].map(|part| part.broadcast(shape).expect("the bins are the last axis"));
    let mean: f64 = window
        .iter()
        .map(|weight| weight.widened().abs() / taps)
        .sum();
    let scale = F::rounded(mean.max(F::ELEMENT.least_normal()));
    let window = window.mapv(|weight| weight / scale);
    let squares = window.mapv(|weight| weight * weight);
    let envelope = bilinear(&sum, &[squares.view(), re, im]).remove(0);
    let least = Envelope::least(F::ELEMENT);
    let factor = |envelope: F| {
        if envelope.widened() < least {
            F::zero()
        } else {
            F::one() / envelope
        }
    };
    [
        window.mapv(|weight| weight / scale),
        envelope.mapv_into(factor),
    ]
}
