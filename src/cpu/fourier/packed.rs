//! The spectrum of a real row of even length n, from a complex transform of its n/2 pairs.
//!
//! RealFFT does the same, but overwrites its input and interleaves its output. This reads a row
//! where it lies, and writes each bin straight to its two planes.

use std::f64::consts::TAU;
use std::sync::Arc;

use num_complex::Complex;
use rustfft::{Fft, FftPlanner};

use super::Gains;
use crate::cpu::cache::Key;
use crate::cpu::memory::Aligned;
use crate::cpu::storage::Gain;
use crate::cpu::{Float, vectorized};

/// The bins that are untangled together: a vector of f32.
const GROUP: usize = 8;

/// The real and the imaginary parts of some complex numbers.
pub(super) type Planes<'a, F> = [&'a mut [F]; 2];

/// The planes of exp(-2πi·k·`step`/n) for k below `count`.
pub(super) fn roots<F: Float>(n: usize, step: usize, count: usize) -> [Vec<F>; 2] {
    let root = |k: usize| {
        let (sin, cos) = (-TAU * (k * step) as f64 / n as f64).sin_cos();
        let is_quarter_turn = (4 * k * step).is_multiple_of(n);
        let exact = |part: f64| F::rounded(if is_quarter_turn { part.round() } else { part });
        (exact(cos), exact(sin))
    };
    let planes: (Vec<F>, Vec<F>) = (0..count).map(root).unzip();
    planes.into()
}

struct Plan<F> {
    of_pairs: Arc<dyn Fft<F>>,
    /// For the bins up to n/4. Each also serves its mirror image about n/4.
    twiddles: [Vec<F>; 2],
}

/// What becomes of the rows that a transform reads.
pub(super) enum Input {
    /// For [`Packed::read`].
    Kept,
    /// For [`Packed::consume`].
    Overwritten,
}

/// One thread's transform, with its scratch.
pub(super) struct Packed<F> {
    plan: Arc<Plan<F>>,
    /// The transform of the pairs.
    spectrum: Aligned<Complex<F>>,
    scratch: Aligned<Complex<F>>,
    /// A short row and its zeros.
    padded: Vec<F>,
}

impl<F: Float> Packed<F> {
    pub fn new(len: usize, input: Input) -> Self {
        let pairs = len / 2;
        let plan = super::plan::<F, _>(Key::RealFft(len), len, || Plan {
            of_pairs: FftPlanner::new().plan_fft_forward(pairs),
            twiddles: roots(len, 1, pairs / 2 + 1),
        });
        Self {
            spectrum: Aligned::zeros(pairs),
            scratch: Aligned::zeros(match input {
                Input::Kept => plan.of_pairs.get_immutable_scratch_len(),
                Input::Overwritten => plan.of_pairs.get_outofplace_scratch_len(),
            }),
            padded: Vec::new(),
            plan,
        }
    }

    /// Transforms a row of at most n samples, and keeps the result for [`Self::write`].
    #[inline]
    pub fn read(&mut self, row: &[F]) {
        let spectrum = &mut self.spectrum[..];
        let row = if row.len() < 2 * spectrum.len() {
            self.padded.clear();
            self.padded.extend_from_slice(row);
            self.padded.resize(2 * spectrum.len(), F::zero());
            &self.padded
        } else {
            row
        };
        // SAFETY: a `Complex<F>` is `repr(C)`, and so has the layout and the alignment of two `F`s.
        let pairs = unsafe { std::slice::from_raw_parts(row.as_ptr().cast(), row.len() / 2) };
        (self.plan.of_pairs).process_immutable_with_scratch(pairs, spectrum, &mut self.scratch);
    }

    /// [`Self::read`] of a whole row, which serves as scratch, so that less of the cache is needed.
    pub fn consume(&mut self, row: &mut [F]) {
        // SAFETY: the layouts agree as in `read`, and `row` is not used while the pairs are.
        let pairs =
            unsafe { std::slice::from_raw_parts_mut(row.as_mut_ptr().cast(), row.len() / 2) };
        (self.plan.of_pairs).process_outofplace_with_scratch(
            pairs,
            &mut self.spectrum,
            &mut self.scratch,
        );
    }

    /// Fills planes of n/2 + 1 bins with the spectrum of the row that was read last.
    #[inline]
    pub fn write(&self, gains: Gains<F>, [re, im]: Planes<F>) {
        let (pairs, [cos, sin]) = (&self.spectrum[..], &self.plan.twiddles);
        vectorized(
            #[inline(always)]
            move || {
                let Complex { re: even, im: odd } = pairs[0];
                for (bin, value) in [(0, even + odd), (pairs.len(), even - odd)] {
                    (re[bin], im[bin]) = (value * gains.edge, F::zero());
                }
                let (count, gain) = (pairs.len() / 2, gains.interior);
                if count < GROUP {
                    for bin in 1..=count {
                        untangle::<F, 1>(pairs, [cos, sin], gain, bin, re, im);
                    }
                    return;
                }
                // The last group overlaps the one before, so that no bin is left to scalar code.
                for group in 0..count.div_ceil(GROUP) {
                    let first = 1 + (group * GROUP).min(count - GROUP);
                    untangle::<F, GROUP>(pairs, [cos, sin], gain, first, re, im);
                }
            },
        );
    }
}

/// Writes `N` bins from `first` on, and their mirror images. A bin of the pairs and its mirror image
/// give the spectra of the even and the odd samples there, and one butterfly joins those.
#[inline(always)]
fn untangle<F: Float, const N: usize>(
    pairs: &[Complex<F>],
    [cos, sin]: [&[F]; 2],
    gain: Gain<F>,
    first: usize,
    re: &mut [F],
    im: &mut [F],
) {
    let (mirror, half) = (pairs.len() + 1 - first - N, F::rounded(0.5));
    let (low, high) = (&pairs[first..][..N], &pairs[mirror..][..N]);
    let (cos, sin) = (&cos[first..][..N], &sin[first..][..N]);
    let [mut low_re, mut low_im, mut high_re, mut high_im] = [[F::zero(); N]; 4];
    for k in 0..N {
        let (a, b) = (low[k].scale(half), high[N - 1 - k].scale(half));
        let even = Complex::new(a.re + b.re, a.im - b.im);
        let odd = Complex::new(a.im + b.im, b.re - a.re) * Complex::new(cos[k], sin[k]);
        let ours = gain.times(even.re + odd.re, even.im + odd.im);
        let theirs = gain.times(even.re - odd.re, odd.im - even.im);
        (low_re[k], low_im[k]) = (ours.re, ours.im);
        (high_re[N - 1 - k], high_im[N - 1 - k]) = (theirs.re, theirs.im);
    }
    let (re, im) = (&mut re[..=pairs.len()], &mut im[..=pairs.len()]);
    re[first..][..N].copy_from_slice(&low_re);
    im[first..][..N].copy_from_slice(&low_im);
    re[mirror..][..N].copy_from_slice(&high_re);
    im[mirror..][..N].copy_from_slice(&high_im);
}
