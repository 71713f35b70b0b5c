//! The spectra of very short real rows, by the definition, with a row in each lane.
//!
//! A call to RustFFT for each row would cost more than these n²/2 products.

use std::iter::zip;

use butterfly_plan::op::MapAxis;
use ndarray::{ArrayD, ArrayViewD};

use super::Gains;
use super::packed::roots;
use crate::cpu::rows::{MIN_WIDTH, Tiling, map_tiles};
use crate::cpu::{Float, vectorized};

pub(super) const MAX_LEN: usize = 31;

/// A real and an imaginary plane of n/2 + 1 bins, or of as many as the axis keeps.
pub(super) fn from_real<F: Float>(
    x: &ArrayViewD<F>,
    axis: MapAxis,
    gains: Gains<F>,
) -> Vec<ArrayD<F>> {
    let tiling = Tiling {
        dim: axis.dim,
        reads: axis.len,
        output_len: axis.output_len,
        output_parts: 2,
    };
    let [cos, sin] = roots::<F>(axis.len, 1, axis.len);
    let roots = &Vec::from_iter(zip(cos, sin));
    map_tiles(x, tiling, &|width| {
        move |samples: &[F], planes: &mut [F]| {
            vectorized(
                #[inline(always)]
                move || transform(samples, planes, width / MIN_WIDTH, roots, gains),
            );
        }
    })
}

/// A line of the tiles has `groups` groups of lanes. Bins beyond n/2 are left as they are.
#[inline(always)]
fn transform<F: Float>(
    samples: &[F],
    planes: &mut [F],
    groups: usize,
    roots: &[(F, F)],
    gains: Gains<F>,
) {
    let (n, zeros) = (roots.len(), [F::zero(); MIN_WIDTH]);
    let (samples, planes) = (
        samples.as_chunks::<MIN_WIDTH>().0,
        planes.as_chunks_mut::<MIN_WIDTH>().0,
    );
    let (re, im) = planes.split_at_mut(planes.len() / 2);
    let bins = (n / 2 + 1).min(re.len() / groups);
    // Samples j and n - j meet the same cosine and opposite sines.
    let mut folded = [[zeros; 2]; MAX_LEN / 2];
    let folded = &mut folded[..n / 2];
    for group in 0..groups {
        for (j, [sums, differences]) in zip(1.., &mut *folded) {
            let a = samples[j * groups + group];
            let b = if 2 * j == n {
                zeros
            } else {
                samples[(n - j) * groups + group]
            };
            for lane in 0..MIN_WIDTH {
                (sums[lane], differences[lane]) = (a[lane] + b[lane], a[lane] - b[lane]);
            }
        }
        for bin in 0..bins {
            let (mut real, mut imaginary, mut turn) = (samples[group], zeros, 0);
            for [sums, differences] in &*folded {
                turn += bin;
                turn -= if turn >= n { n } else { 0 };
                let (cos, sin) = roots[turn];
                for lane in 0..MIN_WIDTH {
                    real[lane] = real[lane] + sums[lane] * cos;
                    imaginary[lane] = imaginary[lane] + differences[lane] * sin;
                }
            }
            let is_real = bin == 0 || 2 * bin == n;
            let gain = if is_real {
                gains.edge
            } else {
                gains.interior.re
            };
            for lane in 0..MIN_WIDTH {
                real[lane] = real[lane] * gain;
                imaginary[lane] = imaginary[lane] * gains.interior.im;
            }
            re[bin * groups + group] = real;
            im[bin * groups + group] = if is_real { zeros } else { imaginary };
        }
    }
}
