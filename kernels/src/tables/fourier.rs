//! Complex roots of unity.

use std::f64::consts::FRAC_PI_2;

use butterfly_plan::tile::Pass;
use num_complex::Complex64;

/// exp(-2πi·`power`/`order`), to within a rounding of f64, and exact on the axes.
pub fn unit_root(power: usize, order: usize) -> Complex64 {
    // The angle is cut down to an eighth of a turn in integers, where nothing is lost.
    let (quarters, order) = (4 * (power % order) as i64, order as i64);
    let quadrant = (2 * quarters + order) / (2 * order);
    let rest = (quarters - quadrant * order) as f64 / order as f64;
    let (sin, cos) = (FRAC_PI_2 * rest).sin_cos();
    match quadrant % 4 {
        0 => Complex64::new(cos, -sin),
        1 => Complex64::new(-sin, -cos),
        2 => Complex64::new(-cos, sin),
        _ => Complex64::new(sin, cos),
    }
}

/// The twiddles of every round, and after them, if the pass packs pairs into m values, the first
/// m roots of order 2m.
pub fn twiddles(pass: &Pass) -> Vec<Complex64> {
    let mut table = vec![Complex64::ZERO; pass.table_len];
    for round in pass.tile.rounds() {
        for (index, factor) in round.factors.iter().enumerate() {
            let is_twisted = round.twisted && index + 1 == round.factors.len();
            let order = 4 * round.len;
            let rows = table[factor.offset..].chunks_mut(factor.extent);
            for (q, row) in (1..round.radix).zip(rows) {
                for (value, entry) in row.iter_mut().enumerate() {
                    let quarters = 4 * value * factor.frequency + order - usize::from(is_twisted);
                    *entry = unit_root(quarters * round.stride * q, order);
                }
            }
        }
    }
    if pass.tile.mirror.is_some() {
        table.extend((0..pass.lens[0]).map(|bin| unit_root(bin, 2 * pass.lens[0])));
    }
    table
}
