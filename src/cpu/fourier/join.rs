//! The round of radix 8 that joins the spectra of a real row's [phases](super::phases).

use std::f64::consts::FRAC_1_SQRT_2;
use std::iter::zip;
use std::sync::Arc;
use std::{array, mem};

use num_complex::Complex;

use super::Gains;
use super::packed::{Planes, roots};
use crate::cpu::cache::{self, Key};
use crate::cpu::memory::prefetch;
use crate::cpu::storage::Gain;
use crate::cpu::{Float, threads, vectorized};

pub(super) const PHASES: usize = 8;
/// The bins of each phase that are joined together, in the L1 cache.
const JOINED_TOGETHER: usize = 256;
/// The bins of each phase that one task joins.
const BINS_PER_TASK: usize = 8 * JOINED_TOGETHER;

/// For each phase r but the first, the planes of exp(-2πi·r·k/n). That of bin k is the product of a
/// coarse and a fine one, since a whole table would be as large as the row.
pub(super) struct Twiddles<F> {
    /// For the multiples of [`JOINED_TOGETHER`].
    coarse: [[Vec<F>; 2]; PHASES - 1],
    /// Up to and with [`JOINED_TOGETHER`].
    fine: [[Vec<F>; 2]; PHASES - 1],
}

impl<F: Float> Twiddles<F> {
    pub fn cached(len: usize) -> Arc<Self> {
        let [coarse, fine] = [len / PHASES / 2 / JOINED_TOGETHER + 1, JOINED_TOGETHER + 1];
        let bytes = PHASES * (coarse + fine) * size_of::<Complex<F>>();
        cache::get_or_build(Key::RealFft(len), bytes, || Self {
            coarse: array::from_fn(|r| roots(len, (r + 1) * JOINED_TOGETHER, coarse)),
            fine: array::from_fn(|r| roots(len, r + 1, fine)),
        })
    }
}

/// The two planes of some bins of every phase.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tile<F>([[[F; JOINED_TOGETHER]; 2]; PHASES]);

/// The phases' spectra, as planes.
pub(super) struct Spectra<'a, F> {
    pub phases: [[&'a [F]; 2]; PHASES],
    pub twiddles: &'a Twiddles<F>,
}

impl<'a, F: Float> Spectra<'a, F> {
    /// With m samples in a phase, bin k of the phases gives the row's bins k + j·m for j below 8.
    /// The last four are beyond n/2, so their conjugates are stored, at (8 - j)·m - k. Each quarter
    /// of the output thus fills from both ends.
    pub fn join(&self, gains: Gains<F>, planes: Planes<F>, workers: usize) {
        let middle = self.phases[0][0].len() - 1;
        let [re, im] = planes;
        let mut tile = Tile([[[F::zero(); JOINED_TOGETHER]; 2]; PHASES]);
        for bin in [0, middle] {
            self.fill(&mut tile, bin, 1, gains.interior);
            for (j, [tile_re, tile_im]) in tile.0[..PHASES / 2].iter().enumerate() {
                (re[bin + j * 2 * middle], im[bin + j * 2 * middle]) = (tile_re[0], tile_im[0]);
            }
        }
        self.fill(&mut tile, 0, 1, Gain::new(1.0, false));
        for j in [0, PHASES / 2] {
            (re[j * 2 * middle], im[j * 2 * middle]) = (tile.0[j][0][0] * gains.edge, F::zero());
        }

        // Each eighth of the output starts with one of the bins above.
        let eighths =
            [re, im].map(|plane| threads::lines::<F, PHASES>(&mut plane[..PHASES * middle]));
        let mut pieces = eighths.map(|mut eighths| {
            array::from_fn::<_, PHASES, _>(|j| {
                let eighth = if j < PHASES / 2 {
                    2 * j
                } else {
                    2 * (PHASES - j) - 1
                };
                &mut mem::take(&mut eighths[eighth])[1..]
            })
        });
        let tasks = (1..middle).step_by(BINS_PER_TASK).map(move |first| {
            (
                first,
                next_pieces(&mut pieces, BINS_PER_TASK.min(middle - first)),
            )
        });
        threads::share(workers, tasks, |tasks| {
            let mut tile = tile;
            for (first, mut pieces) in tasks {
                let end = first + pieces[0][0].len();
                for start in (first..end).step_by(JOINED_TOGETHER) {
                    let count = JOINED_TOGETHER.min(end - start);
                    let targets = next_pieces(&mut pieces, count);
                    for target in targets.as_flattened() {
                        prefetch(target.as_ptr(), count);
                    }
                    self.fill(&mut tile, start, count, gains.interior);
                    store(&tile, targets);
                }
            }
        });
    }

    /// Twiddles `count` bins of each phase from `start` on, and transforms across the phases.
    fn fill(&self, Tile(tile): &mut Tile<F>, start: usize, count: usize, gain: Gain<F>) {
        let part = |plane: &'a [F]| &plane[start..][..count];
        vectorized(
            #[inline(always)]
            move || {
                for (to, from) in zip(&mut tile[0], self.phases[0]) {
                    to[..count].copy_from_slice(part(from));
                }
                let (high, low) = (start / JOINED_TOGETHER, start % JOINED_TOGETHER);
                let Twiddles { coarse, fine } = self.twiddles;
                for (phase, (coarse, [cos, sin])) in zip(1.., zip(coarse, fine)) {
                    let coarse = Complex::new(coarse[0][high], coarse[1][high]);
                    let ([re, im], [to_re, to_im]) = (self.phases[phase], &mut tile[phase]);
                    // The processor does not follow this many streams that each pause.
                    for plane in [re, im] {
                        prefetch(part(plane).as_ptr_range().end, JOINED_TOGETHER);
                    }
                    let (bins, fine) = (zip(part(re), part(im)), zip(&cos[low..], &sin[low..]));
                    for (((&re, &im), (&cos, &sin)), (to_re, to_im)) in
                        zip(zip(bins, fine), zip(to_re, to_im))
                    {
                        let product = Complex::new(re, im) * (coarse * Complex::new(cos, sin));
                        (*to_re, *to_im) = (product.re, product.im);
                    }
                }
                #[allow(clippy::needless_range_loop, reason = "k is a column of the tile")]
                for k in 0..count.min(JOINED_TOGETHER) {
                    let mut values = [Complex::default(); PHASES];
                    for phase in 0..PHASES {
                        values[phase] = Complex::new(tile[phase][0][k], tile[phase][1][k]);
                    }
                    for (j, bin) in eight_point(values).into_iter().enumerate() {
                        let bin = gain.times(bin.re, if j < PHASES / 2 { bin.im } else { -bin.im });
                        (tile[j][0][k], tile[j][1][k]) = (bin.re, bin.im);
                    }
                }
            },
        );
    }
}

/// For each plane and each j, the part of the output that some bins of the phases give.
type Pieces<'a, F> = [[&'a mut [F]; PHASES]; 2];

/// Takes the parts that the next `count` bins give.
fn next_pieces<'a, F>(pieces: &mut Pieces<'a, F>, count: usize) -> Pieces<'a, F> {
    pieces.each_mut().map(|pieces| {
        array::from_fn(|j| {
            let len = pieces[j].len();
            let piece = match j < PHASES / 2 {
                true => pieces[j].split_off_mut(..count),
                false => pieces[j].split_off_mut(len - count..),
            };
            piece.expect("the piece has these bins")
        })
    })
}

fn store<F: Float>(Tile(tile): &Tile<F>, pieces: Pieces<F>) {
    vectorized(
        #[inline(always)]
        move || {
            for (plane, pieces) in pieces.into_iter().enumerate() {
                for (j, piece) in pieces.into_iter().enumerate() {
                    let bins = &tile[j][plane][..piece.len()];
                    match j < PHASES / 2 {
                        true => piece.copy_from_slice(bins),
                        false => zip(piece, bins.iter().rev()).for_each(|(to, &bin)| *to = bin),
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn eight_point<F: Float>(x: [Complex<F>; 8]) -> [Complex<F>; 8] {
    let [e0, e1, e2, e3] = four_point([x[0], x[2], x[4], x[6]]);
    let [o0, o1, o2, o3] = four_point([x[1], x[3], x[5], x[7]]);
    let root = F::rounded(FRAC_1_SQRT_2);
    let o1 = (o1 + times_minus_i(o1)).scale(root);
    let o2 = times_minus_i(o2);
    let o3 = (times_minus_i(o3) - o3).scale(root);
    [
        e0 + o0,
        e1 + o1,
        e2 + o2,
        e3 + o3,
        e0 - o0,
        e1 - o1,
        e2 - o2,
        e3 - o3,
    ]
}

#[inline(always)]
fn four_point<F: Float>([a, b, c, d]: [Complex<F>; 4]) -> [Complex<F>; 4] {
    let (even, odd, turned) = (a + c, b + d, times_minus_i(b - d));
    [even + odd, a - c + turned, even - odd, a - c - turned]
}

#[inline(always)]
fn times_minus_i<F: Float>(z: Complex<F>) -> Complex<F> {
    Complex::new(z.im, -z.re)
}
