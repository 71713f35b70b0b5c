//! Finding primes that have transforms of a given length.

use std::collections::BTreeMap;

use butterfly_plan::field;
use butterfly_plan::op::limits::MAX_LIMBS;
use butterfly_plan::op::limits::MAX_NTT_LEN;

use crate::Error;

/// Distinct primes that are 1 modulo 2n, one for each entry of `bits` and of exactly that many
/// bits. Each serves every kind of transform of length `n`.
///
/// A size that is listed k times gets its k largest such primes, in rising order. That is the
/// choice and the order of `CoeffModulus::Create` in Microsoft SEAL.
///
/// # Errors
///
/// If `n` is not a power of two up to 2^28, `bits` has more than 1024 entries, a size is not from 2
/// to 64, or a size has too few such primes.
///
/// # Example
///
/// ```
/// use burn_butterfly::ntt::find_primes;
///
/// assert_eq!(find_primes(4, &[7, 5, 7])?, [97, 17, 113]);
/// assert!(find_primes(4, &[5, 5]).is_err());
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
pub fn find_primes(n: usize, bits: &[u32]) -> Result<Vec<u64>, Error> {
    if !n.is_power_of_two() {
        return Err(Error::LengthNotPowerOfTwo { n });
    }
    if n > MAX_NTT_LEN {
        return Err(Error::LengthTooLarge { n });
    }
    if bits.len() > MAX_LIMBS {
        return Err(Error::TooManyPrimes { count: bits.len() });
    }
    let mut positions = BTreeMap::<u32, Vec<usize>>::new();
    for (position, &size) in bits.iter().enumerate() {
        if !(2..=64).contains(&size) {
            return Err(Error::PrimeSize { bits: size });
        }
        positions.entry(size).or_default().push(position);
    }
    let mut primes = vec![0; bits.len()];
    for (bits, positions) in positions {
        let wanted = positions.len();
        let largest: Vec<_> = falling_primes(2 * n as u64, bits).take(wanted).collect();
        if largest.len() < wanted {
            return Err(Error::TooFewPrimes {
                n,
                bits,
                wanted,
                found: largest.len(),
            });
        }
        for (position, prime) in positions.into_iter().rev().zip(largest) {
            primes[position] = prime;
        }
    }
    Ok(primes)
}

/// The primes of `bits` bits that are 1 modulo `step`, an even number.
fn falling_primes(step: u64, bits: u32) -> impl Iterator<Item = u64> {
    let multiples = (1u64 << (bits - 1)).div_ceil(step)..=(u64::MAX >> (64 - bits)) / step;
    multiples
        .rev()
        .map(move |multiple| multiple * step + 1)
        .filter(|&candidate| field::is_odd_prime(candidate))
}
