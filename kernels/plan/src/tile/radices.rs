//! Factoring a tile's length into the radices of its rounds.

/// The factors of `len`, none above `max_radix`, largest first: as few as possible, since each
/// costs an exchange, and then as even as possible, since the largest sets the registers needed.
pub(super) fn radices(len: usize, max_radix: usize) -> Option<Vec<usize>> {
    if !is_smooth(len, max_radix) {
        return None;
    }
    (0..).find_map(|count| exactly(len, count, max_radix))
}

/// Whether `len` has no prime factor above `bound`.
pub fn is_smooth(len: usize, bound: usize) -> bool {
    let mut rest = len;
    for factor in 2..=bound {
        while rest.is_multiple_of(factor) {
            rest /= factor;
        }
    }
    rest == 1
}

fn exactly(len: usize, count: u32, max_radix: usize) -> Option<Vec<usize>> {
    if count == 0 {
        return (len == 1).then(Vec::new);
    }
    (2..=max_radix)
        .filter(|&radix| len.is_multiple_of(radix) && radix.saturating_pow(count) >= len)
        .find_map(|radix| {
            let mut factors = exactly(len / radix, count - 1, radix)?;
            factors.insert(0, radix);
            Some(factors)
        })
}

/// A length of at least `needed`: one of five in each octave, so that nearby lengths share their
/// kernels and none is padded by more than a fifth.
pub(crate) fn fast_len(needed: usize) -> usize {
    let unit = (needed.next_power_of_two() / 16).max(1);
    let fits = |&len: &usize| len >= needed;
    let candidates = [8, 9, 10, 12, 14].map(|multiple| multiple * unit);
    candidates.into_iter().find(fits).unwrap_or(16 * unit)
}
