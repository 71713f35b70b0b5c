//! Factoring a length into the passes and the rounds of the general kernel.

use crate::recipe::GeneralRound;

/// The fewest passes that tiles of this `capacity` serve, about equally long. `None` if `len` has a
/// prime factor above the largest radix.
pub fn pass_lens(len: usize, capacity: usize) -> Option<Vec<usize>> {
    let primes = primes(len)?;
    if len <= capacity {
        return Some(vec![len]);
    }
    // Each tile holds at least two neighbouring lines.
    (2..).find_map(|passes| {
        let mut lens = vec![1; passes];
        for prime in primes.iter().rev() {
            *lens.iter_mut().min()? *= prime;
        }
        lens.iter().all(|len| 2 * len <= capacity).then_some(lens)
    })
}

/// The radix of each round of a pass.
pub fn radices(len: usize) -> Vec<usize> {
    let twos = len.trailing_zeros() as usize;
    let odd = primes(len >> twos).expect("a pass has only small factors");
    [vec![4; twos / 2], vec![2; twos % 2], odd].concat()
}

/// The prime factors of `len` in rising order, if each can be a radix.
fn primes(mut len: usize) -> Option<Vec<usize>> {
    let mut primes = Vec::new();
    for factor in 2..=GeneralRound::MAX_RADIX {
        while len.is_multiple_of(factor) {
            primes.push(factor);
            len /= factor;
        }
    }
    (len == 1).then_some(primes)
}
