//! Lengths worth padding to.

use std::iter::successors;

/// The least length of at least `n`, and at least 1, that has no prime factor above 7.
///
/// Every length can be transformed, but one with a large prime factor costs several times as much.
/// Where any padding will do, pad to this. [`convolve`](crate::filter::convolve) pads by itself.
///
/// On a GPU these lengths share a few kernels while all rows together hold under two million points.
/// A larger batch compiles kernels for each of them, so pad such batches to only a few.
///
/// # Panics
///
/// If the result does not fit in a `usize`.
///
/// # Example
///
/// ```
/// use burn_butterfly::fft::next_fast_len;
///
/// assert_eq!(next_fast_len(400), 400);
/// assert_eq!(next_fast_len(1009), 1024);
/// assert_eq!(next_fast_len(1025), 1029);
/// ```
#[track_caller]
pub fn next_fast_len(n: usize) -> usize {
    // Once a product reaches n, a further factor only makes it worse.
    let multiples = move |start: usize, prime: usize| {
        successors(Some(start), move |&len| {
            len.checked_mul(prime).filter(|_| len < n)
        })
    };
    let fast = multiples(1, 7)
        .flat_map(|len| multiples(len, 5))
        .flat_map(|len| multiples(len, 3))
        .flat_map(|len| multiples(len, 2));
    match fast.filter(|&len| len >= n).min() {
        Some(len) => len,
        None => panic!("next_fast_len: `n` = {n} is too large; the result must fit in a usize"),
    }
}
