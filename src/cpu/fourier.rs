//! Fourier transforms along one axis, by RustFFT and RealFFT.

use std::sync::Arc;

use ndarray::{ArrayD, ArrayViewD};
use num_complex::Complex;
use realfft::RealFftPlanner;
use rustfft::{FftDirection, FftPlanner};

use super::Float;
use super::cache::{self, Key};
use super::rows::{Kernel, Pass, map_rows};
use super::storage::{Gain, Storage};
use crate::map::{Direction, MapAxis, Transform};

const SIZES_MATCH: &str = "the buffers were made for this plan";

/// [`Transform::Complex`] along one axis, whose input and output start at the indices -`negative`.
pub(super) fn complex<F: Float, S: Storage<F>>(
    inputs: &[ArrayViewD<S>],
    (axis, negative): (MapAxis, [usize; 2]),
    direction: Direction,
    scale: f64,
) -> Vec<ArrayD<S>> {
    let len = axis.len;
    if needs_f64::<F>(len) {
        return in_f64::<F, S, S>(inputs, |x| {
            complex::<f64, _>(x, (axis, negative), direction, scale)
        });
    }
    let (unit, gain) = (Gain::new(1.0, false), Gain::new(scale, false));
    map_rows(inputs, Pass::new(axis, len, len, S::PARTS), &|| {
        let plan = plan::<F, _>(Key::ComplexFft(len, direction), len, || {
            let direction = match direction {
                Direction::Forward => FftDirection::Forward,
                Direction::Inverse => FftDirection::Inverse,
            };
            FftPlanner::<F>::new().plan_fft(len, direction)
        });
        let mut buffer = vec![Complex::default(); len];
        let mut scratch = vec![Complex::default(); plan.get_inplace_scratch_len()];
        Box::new(move |input, mut output| {
            S::load(input, unit, &mut buffer);
            buffer.rotate_left(negative[0]);
            plan.process_with_scratch(&mut buffer, &mut scratch);
            buffer.rotate_right(negative[1]);
            S::store(&buffer, gain, &mut output);
        })
    })
}

/// [`Transform::RealToComplex`] along one axis.
pub(super) fn from_real<F: Float, S: Storage<F>>(
    inputs: &[ArrayViewD<F>],
    axis: MapAxis,
    transform: &Transform,
    scale: f64,
) -> Vec<ArrayD<S>> {
    let len = axis.len;
    if needs_f64::<F>(len) {
        return in_f64::<F, F, S>(inputs, |x| from_real(x, axis, transform, scale));
    }
    map_rows(inputs, Pass::new(axis, len, len / 2 + 1, S::PARTS), &|| {
        from_real_kernel(len, transform, scale)
    })
}

/// [`from_real`] of one row.
pub(super) fn from_real_kernel<'a, F: Float, S: Storage<F>>(
    len: usize,
    transform: &Transform,
    scale: f64,
) -> Kernel<'a, F, S> {
    let (interior, edge) = real_gains::<F>(transform, scale);
    let plan = plan::<F, _>(Key::RealFft(len), len, || {
        RealFftPlanner::<F>::new().plan_fft_forward(len)
    });
    let mut signal = plan.make_input_vec();
    let mut spectrum = plan.make_output_vec();
    let mut scratch = plan.make_scratch_vec();
    Box::new(move |[input, _], mut output| {
        // RealFFT overwrites its input, so even a whole row must be copied.
        let (values, padding) = signal.split_at_mut(input.len());
        values.copy_from_slice(input);
        padding.fill(F::zero());
        plan.process_with_scratch(&mut signal, &mut spectrum, &mut scratch)
            .expect(SIZES_MATCH);
        S::store(&spectrum, interior, &mut output);
        for bin in real_bins(len) {
            S::set_real(&mut output, bin, spectrum[bin].re * edge);
        }
    })
}

/// [`Transform::ComplexToReal`] along one axis.
pub(super) fn to_real<F: Float, S: Storage<F>>(
    inputs: &[ArrayViewD<S>],
    axis: MapAxis,
    transform: &Transform,
    scale: f64,
) -> Vec<ArrayD<F>> {
    let len = axis.len;
    if needs_f64::<F>(len) {
        return in_f64::<F, S, F>(inputs, |x| to_real(x, axis, transform, scale));
    }
    map_rows(inputs, Pass::new(axis, len / 2 + 1, len, 1), &|| {
        to_real_kernel(len, axis.output_len, transform, scale)
    })
}

/// [`to_real`] of one row.
pub(super) fn to_real_kernel<'a, F: Float, S: Storage<F>>(
    len: usize,
    output_len: usize,
    transform: &Transform,
    scale: f64,
) -> Kernel<'a, S, F> {
    let (interior, edge) = real_gains::<F>(transform, scale);
    let plan = plan::<F, _>(Key::RealFft(len), len, || {
        RealFftPlanner::<F>::new().plan_fft_inverse(len)
    });
    let mut spectrum = plan.make_input_vec();
    let mut scratch = plan.make_scratch_vec();
    let mut uncut = (output_len < len).then(|| plan.make_output_vec());
    Box::new(move |input, [output, _]| {
        S::load(input, interior, &mut spectrum);
        for bin in real_bins(len) {
            spectrum[bin] = Complex::new(S::real_at(input, bin) * edge, F::zero());
        }
        let signal = uncut.as_deref_mut().unwrap_or(output);
        plan.process_with_scratch(&mut spectrum, signal, &mut scratch)
            .expect(SIZES_MATCH);
        if let Some(uncut) = &uncut {
            output.copy_from_slice(&uncut[..output.len()]);
        }
    })
}

/// Whether `F` is too coarse for a relative error of 5e-7. A large prime factor takes RustFFT through
/// a convolution, whose error in f32 grows to that bound by n = 12,582,917.
pub(super) fn needs_f64<F>(len: usize) -> bool {
    size_of::<F>() < size_of::<f64>() && len > 1 << 20 && !is_smooth(len)
}

pub(super) fn in_f64<F: Float, A: Storage<F>, B: Storage<F>>(
    inputs: &[ArrayViewD<A>],
    transform: impl FnOnce(&[ArrayViewD<A::Wide>]) -> Vec<ArrayD<B::Wide>>,
) -> Vec<ArrayD<B>> {
    let wide: Vec<_> = inputs.iter().map(|part| part.mapv(A::widen)).collect();
    let views: Vec<_> = wide.iter().map(|part| part.view()).collect();
    let outputs = transform(&views).into_iter();
    outputs.map(|part| part.mapv(B::narrow)).collect()
}

/// The factors on interior bins and on the [`real_bins`] that turn RealFFT's transform into ours.
fn real_gains<F: Float>(transform: &Transform, scale: f64) -> (Gain<F>, F) {
    // RealFFT has one sign for each way, and the other sign is its conjugate. On the way to real
    // values it counts each interior bin twice.
    let (weight, conjugate) = match *transform {
        Transform::RealToComplex {
            direction,
            interior_weight,
        } => (interior_weight, direction == Direction::Inverse),
        Transform::ComplexToReal {
            direction,
            interior_weight,
        } => (interior_weight / 2.0, direction == Direction::Forward),
        _ => unreachable!("{transform:?} is not real"),
    };
    (Gain::new(scale * weight, conjugate), F::rounded(scale))
}

/// The bins of a real signal that are their own conjugates: 0, and n/2 for an even n.
fn real_bins(len: usize) -> impl Iterator<Item = usize> {
    std::iter::once(0).chain(len.is_multiple_of(2).then_some(len / 2))
}

/// A cached plan. Each is made by a planner of its own, because a planner forgets nothing.
fn plan<F, P>(key: Key, len: usize, build: impl FnOnce() -> P) -> Arc<P>
where
    P: Send + Sync + 'static,
{
    // RustFFT does not tell a plan's size. A smooth length keeps about one twiddle for each point;
    // Bluestein's algorithm keeps n, and twice its inner length of up to 3n.
    let twiddles = if is_smooth(len) { len } else { 7 * len };
    cache::get_or_build(key, twiddles.saturating_mul(size_of::<Complex<F>>()), build)
}

/// Whether RustFFT has a butterfly for every prime factor, on every processor.
fn is_smooth(mut len: usize) -> bool {
    for prime in [2, 3, 5, 7, 11] {
        while len.is_multiple_of(prime) {
            len /= prime;
        }
    }
    len == 1
}
