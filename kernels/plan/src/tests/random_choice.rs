//! Passes as someone might write them by hand. The tests of the kernels use this file too.

use rand::{RngExt, rngs::StdRng, seq::SliceRandom};

use super::{Choice, Kind, PassChoice, Subject};

/// Its radices make the subject's lengths, but it may break any other rule.
pub fn random_choice(subject: &Subject, random: &mut StdRng) -> Choice {
    let is_real = matches!(
        subject.transform,
        Kind::Rfft | Kind::Irfft | Kind::Filter | Kind::FilterGradient
    );
    let mut lens = subject.lens.clone();
    lens[0] >>= u32::from(is_real && lens[0].is_multiple_of(2));
    let digits = Vec::from_iter(lens.into_iter().flat_map(|len| radices(len, random)));
    let mut passes = vec![Vec::new()];
    let breaks = [0.0, 0.2, 0.5][random.random_range(0..3)];
    for (index, radix) in digits.into_iter().enumerate() {
        if index > 0 && random.random_bool(breaks) {
            passes.push(Vec::new());
        }
        passes.last_mut().unwrap().push(radix);
    }
    let (chain, twins) = (random.random_bool(0.3), random.random_bool(0.2));
    let units = |random: &mut StdRng| {
        32 * random.random_range(1..=8) * [1, 1, 4][random.random_range(0..3)]
    };
    let level = units(random);
    let pass = |radices| PassChoice {
        radices,
        columns: match random.random_bool(0.7) {
            true => 1 << random.random_range(0..6),
            false => random.random_range(1..40),
        },
        units: if chain { level } else { units(random) },
    };
    Choice {
        chain,
        twins,
        passes: passes.into_iter().map(pass).collect(),
    }
}

fn radices(mut len: usize, random: &mut StdRng) -> Vec<usize> {
    let mut radices = Vec::new();
    while len > 1 {
        let mut divisors = Vec::from_iter((2..=49).filter(|&radix| len.is_multiple_of(radix)));
        divisors.shuffle(random);
        // The larger of two keeps the rounds few.
        let radix = divisors.into_iter().take(2).max().unwrap();
        radices.push(radix);
        len /= radix;
    }
    radices
}
