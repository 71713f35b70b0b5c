//! Factoring a tile's length into the radices of its rounds.

/// The factors of `len`, none above `max_radix`, largest first: as few as possible, since each
/// costs an exchange, and then as even as possible, since the largest sets the registers needed.
pub(super) fn radices(len: usize, max_radix: usize) -> Option<Vec<usize>> {
    if !is_smooth(len, max_radix) {
        return None;
    }
    (0..).find_map(|count| factorings(len, count, max_radix).next())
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

/// A length of at least `needed`: one of five in each octave, so that nearby lengths share their
/// kernels and none is padded by more than a fifth.
pub(crate) fn fast_len(needed: usize) -> usize {
    let unit = (needed.next_power_of_two() / 16).max(1);
    let fits = |&len: &usize| len >= needed;
    let candidates = [8, 9, 10, 12, 14].map(|multiple| multiple * unit);
    candidates.into_iter().find(fits).unwrap_or(16 * unit)
}

/// Every way to write `len` as `count` factors from 2 to `max_radix`. Each lists its largest factor
/// first, and the most even comes first.
pub(super) fn factorings(
    len: usize,
    count: u32,
    max_radix: usize,
) -> Box<dyn Iterator<Item = Vec<usize>>> {
    if count == 0 {
        return Box::new((len == 1).then(Vec::new).into_iter());
    }
    let leads =
        move |&radix: &usize| len.is_multiple_of(radix) && radix.saturating_pow(count) >= len;
    let led_by = move |radix: usize| {
        factorings(len / radix, count - 1, radix).map(move |rest| [vec![radix], rest].concat())
    };
    Box::new((2..=max_radix.min(len)).filter(leads).flat_map(led_by))
}
