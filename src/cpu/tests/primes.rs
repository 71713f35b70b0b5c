//! Primes on each side of every change of arithmetic.

use butterfly_plan::field;
use butterfly_plan::op::Limb;

use crate::ntt::GOLDILOCKS;

/// The nearest primes that are 1 modulo `order` on both sides of 2^30, 2^31, 2^32, 2^50, 2^51,
/// 2^62 and 2^63 and below 2^64, the least such prime, and Goldilocks.
pub fn boundary_primes(order: u64) -> Vec<u64> {
    let nearest = |edge: i128, step: i128| {
        let candidates = (0..).map(|k| (edge + 1 + k * step) as u64);
        let mut primes = candidates.filter(|&x| field::is_odd_prime(x));
        primes.next().unwrap()
    };
    let step = i128::from(order);
    let below = [30, 31, 32, 50, 51, 62, 63, 64].map(|bits| nearest((1 << bits) - step, -step));
    let above = [30, 31, 32, 50, 51, 62, 63].map(|bits| nearest(1 << bits, step));
    [&below[..], &above, &[nearest(step, step), GOLDILOCKS]].concat()
}

/// A transform of `bins` points on the coset of `shift`.
pub fn limb(modulus: u64, bins: usize, shift: u64) -> Limb {
    let mut roots = (1..).map(|x| field::pow(x, (modulus - 1) / bins as u64, modulus));
    Limb {
        modulus,
        root: roots
            .find(|&root| field::has_order(root, bins as u64, modulus))
            .unwrap(),
        shift,
    }
}
