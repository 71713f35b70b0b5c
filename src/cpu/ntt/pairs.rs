//! ML-KEM's transform, which stops one stage early.
//!
//! With f(x) = e(x²) + x·o(x²), the remainder modulo x² - γ is e(γ) + x·o(γ). So the even and the
//! odd coefficients each go through a whole transform of half the length.

use std::iter::zip;

use super::dispatch::Transform;
use super::lanes::Residue;
use super::modulus::Modulus;
use super::residues::with_products;
use super::transform;
use super::twiddles::Twiddles;

const BINS: usize = 128;

/// Runs `transform` on the even values of a row of 256, and on the odd ones.
pub(super) fn on_each_half<W: Residue>(row: &mut [W], transform: impl Fn(&mut [W])) {
    let (pairs, _) = row.as_chunks_mut::<2>();
    let pairs: &mut [[W; 2]; BINS] = pairs.try_into().expect("the length was checked");
    let (mut evens, mut odds) = ([W::default(); BINS], [W::default(); BINS]);
    for (bin, &pair) in pairs.iter().enumerate() {
        [evens[bin], odds[bin]] = pair;
    }
    transform(&mut evens);
    transform(&mut odds);
    for (bin, pair) in pairs.iter_mut().enumerate() {
        *pair = [evens[bin], odds[bin]];
    }
}

/// The Montgomery form of each bin's γ, which is the spectrum of the polynomial R·x.
pub(super) fn points<W: Transform>(forward: &Twiddles<W>) -> Vec<W> {
    let mut points = vec![W::default(); BINS];
    points[1] = forward.modulus.r;
    transform::forward(&mut points, forward);
    points
}

/// Replaces each pair of `left` by left·right / R modulo x² - γ, within \[0, p).
pub(super) fn multiply_over_r<W: Residue>(
    modulus: Modulus<W>,
    points: &[W],
    left: &mut [W],
    right: &[W],
) {
    let pairs = zip(left.as_chunks_mut().0, right.as_chunks().0);
    with_products::<W>(
        #[inline(always)]
        move || {
            for ((pair, &[c, d]), &point) in zip(pairs, points) {
                let [a, b] = *pair;
                let wrapped = modulus.montgomery(modulus.montgomery(b, d), point);
                *pair = [
                    modulus.add(modulus.montgomery(a, c), wrapped),
                    modulus.add(modulus.montgomery(a, d), modulus.montgomery(b, c)),
                ];
            }
        },
    );
}
