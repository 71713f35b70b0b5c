//! Whole transforms and their steps against the definition.

use super::*;

fn ramp<W: Residue>(len: usize, p: u64) -> Vec<W> {
    (0..len as u64)
        .map(|i| W::from_low(p - 1 - i * i))
        .collect()
}

/// One bin of the bit-reversed spectrum, by Horner's rule.
fn definition<W: Residue>(limb: Limb, row: &[W], bin: usize) -> W {
    let p = limb.modulus;
    let power = reversal::reversed(bin, row.len()) as u64;
    let point = field::mul(limb.shift, field::pow(limb.root, power, p), p);
    let horner = |sum: u128, &x: &W| (sum * u128::from(point) + u128::from(x.into())) % p as u128;
    W::from_low(row.iter().rev().fold(0, horner) as u64)
}

/// A checked route fills its target from residues, and gives up on p in any lane or tile.
fn check_route<W: Residue>(p: u64, source: &[W], expected: &[W], run: impl Fn(Route<W>)) {
    let result = |source: &[W]| {
        let [mut room, mut target] = [(); 2].map(|_| vec![MaybeUninit::zeroed(); source.len()]);
        let mut is_done = false;
        run(Route::checked(source, &mut room, &mut is_done).ending_in(Some(&mut target)));
        // SAFETY: the target began as zeros, and only words are written to it.
        is_done.then(|| unsafe { target.assume_init_ref() }.to_vec())
    };
    assert!(result(source).as_deref() == Some(expected), "p = {p}");
    for index in (0..source.len()).rev().step_by(source.len() / 16 + 1) {
        let mut source = source.to_vec();
        source[index] = W::from_low(p);
        assert!(result(&source).is_none(), "p = {p} at {index}");
    }
}

/// Every step in `lanes`, whichever the processor would pick. A long row's bins are sampled.
fn check_steps<L: Lanes<Word: Transform>, A: Arithmetic<L>>(lanes: L, p: u64, bits: u32) {
    for len in (1..14).map(|log| 1 << log) {
        let (limb, whole, row) = (limb(p, len, 7), Place::WHOLE_ROW, ramp(len, p));
        let [there, back] = [Direction::Forward, Direction::Inverse]
            .map(|direction| Twiddles::new(modulus_for(p, bits), limb, len, direction, len / 2));
        let scale = there.modulus.reciprocal_form(len);
        let forward = |step: Step<L::Word>, place| step.run::<L, A>(lanes, place, &there);
        let inverse = |step: Step<L::Word>, place| step.run::<L, A>(lanes, place, &back);

        let as_columns =
            |row: &[L::Word]| Vec::from_iter(row.iter().flat_map(|&x| repeat_n(x, L::COUNT)));
        let mut tile = as_columns(&row);
        forward(Step::ForwardColumns(&mut tile, L::COUNT), whole);
        let spectrum = Vec::from_iter(tile.iter().copied().step_by(L::COUNT));
        for bin in (0..len).step_by(len / 64 + 1) {
            assert!(spectrum[bin] == definition(limb, &row, bin), "n = {len}");
        }
        assert!(tile == as_columns(&spectrum), "n = {len}");
        inverse(Step::InverseColumns(&mut tile, L::COUNT, scale), whole);
        assert!(tile == as_columns(&row), "n = {len}");

        let mut values = row.clone();
        if len >= 2 * L::COUNT {
            forward(Step::Forward(Route::in_place(&mut values)), whole);
            assert!(values == spectrum, "n = {len}");
            inverse(Step::Inverse(Route::in_place(&mut values), scale), whole);
            assert!(values == row, "n = {len}");

            let rows = (MIN_TILE_BYTES / size_of_val(&row[..])).clamp(1, 4);
            let (row, spectrum) = (row.repeat(rows), spectrum.repeat(rows));
            check_route(p, &row, &spectrum, |route| {
                forward(Step::Forward(route.in_rows_of(len)), whole)
            });
            check_route(p, &spectrum, &row, |route| {
                inverse(Step::Inverse(route.in_rows_of(len), scale), whole)
            });
        }
        if len >= 8 * L::COUNT {
            forward(Step::Split(lines(&mut values)), whole);
            for (index, quarter) in lines::<_, 4>(&mut values).into_iter().enumerate() {
                forward(
                    Step::Forward(Route::in_place(quarter)),
                    whole.part(index, 4),
                );
            }
            assert!(values == spectrum, "n = {len}");
            for (index, quarter) in lines::<_, 4>(&mut values).into_iter().enumerate() {
                inverse(
                    Step::Inverse(Route::in_place(quarter), scale),
                    whole.part(index, 4),
                );
            }
            inverse(Step::Merge(lines(&mut values)), whole);
            assert!(values == row, "n = {len}");
        }
    }
}

fn check_steps_of_classes<L: Lanes<Word: Transform>>(lanes: L) {
    let fits = |p: &u64| (1 << 26..=u64::MAX >> (64 - L::Word::BITS)).contains(p);
    for p in boundary_primes(1 << 13).into_iter().filter(fits) {
        match Modulus::<L::Word>::new(p).class {
            Class::Fused => unreachable!("no modulus begins in this class"),
            Class::Lazy => check_steps::<L, Lazy<L>>(lanes, p, L::Word::BITS),
            Class::Tight => check_steps::<L, Tight<L>>(lanes, p, L::Word::BITS),
            Class::Full | Class::Goldilocks => check_steps::<L, Full<L>>(lanes, p, L::Word::BITS),
        }
    }
}

#[test]
fn every_width_of_vector_matches_the_definition() {
    fn check<N: Lanes<Word = u32>, W: WideLanes>(narrow: N, wide: W) {
        check_steps_of_classes(narrow);
        check_steps_of_classes(wide);
        check_steps::<W, Goldilocks<W>>(wide, GOLDILOCKS, 64);
    }
    check(Scalar::default(), Scalar::default());
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        check(avx2::Narrow(simd), avx2::Wide(simd));
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = Avx512::try_new() {
        check(avx512::Narrow(simd), avx512::Wide(simd));
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(lanes) = Ifma::try_new().map(avx512::Fused) {
        for p in boundary_primes(1 << 13)
            .into_iter()
            .filter(|&p| p > 1 << 32)
        {
            match FUSED_RANGE / p {
                0 | 1 => {}
                2 | 3 => check_steps::<_, Tight<_>>(lanes, p, 52),
                _ => check_steps::<_, Lazy<_>>(lanes, p, 52),
            }
            if p < 1 << 62 {
                check_steps::<_, Lazy<_>>(avx512::Estimated(lanes.0), p, 64);
            }
        }
    }
}

/// The transforms of rows whose last word is `stray`, against those of its residue.
fn check_stray<I: Word, W: Transform>(p: u64, stray: I, residue: u64) {
    for (rows, len) in [(1, 16), (8, 64), (1, 4096)] {
        for direction in [Direction::Forward, Direction::Inverse] {
            let twiddles = &Twiddles::<W>::cached(limb(p, len, 7), len, direction);
            let scale = (direction == Direction::Inverse).then_some(twiddles.modulus.r);
            let mut expected = ramp::<W>(rows * len, p);
            let mut words = Vec::from_iter(expected.iter().map(|&x| I::from_wrapped(x.into())));
            (words[rows * len - 1], expected[rows * len - 1]) = (stray, W::from_low(residue));
            for row in expected.chunks_mut(len) {
                match scale {
                    None => transform::forward(row, twiddles),
                    Some(scale) => transform::inverse(row, twiddles, scale),
                }
            }
            let [mut room, mut target] = [(); 2].map(|_| vec![MaybeUninit::zeroed(); rows * len]);
            transform::of_words(&words, &mut room, Some(&mut target), len, twiddles, scale);
            // SAFETY: the target began as zeros, and only words are written to it.
            let found = unsafe { target.assume_init_ref() };
            assert!(found == expected, "p = {p}, n = {len}");
        }
    }
}

#[test]
fn one_word_that_is_no_residue_is_reduced() {
    for p in boundary_primes(4096).into_iter().filter(|&p| p > 1 << 26) {
        check_stray::<u64, u64>(p, u64::MAX, u64::MAX % p);
        if p < 1 << 63 {
            check_stray::<i64, u64>(p, -1, p - 1);
        }
        if p < 1 << 31 {
            check_stray::<i32, u32>(p, -1, p - 1);
        }
        if p < 1 << 32 {
            check_stray::<u32, u32>(p, p as u32, 0);
            check_stray::<i64, u32>(p, 1 << 32, (1 << 32) % p);
        }
    }
}

fn check_reversal<W: Transform>() {
    for log in 0..18 {
        let ordered = Vec::from_iter((0..1 << log).map(W::from_low));
        let reversed = |index: usize| ordered[index.reverse_bits().rotate_left(log)];
        let expected = Vec::from_iter((0..1 << log).map(reversed));
        let (mut native, mut portable) = (ordered.clone(), ordered);
        transform::reverse_bits(&mut native);
        for share in 0..3 {
            // SAFETY: one value is a square, and nothing else can reach the row.
            unsafe { reversal::reverse_bits(Scalar::default(), &raw mut portable[..], share, 3) };
        }
        assert!(native == expected && portable == expected, "n = 2^{log}");
    }
}

#[test]
fn reversal_moves_each_value_to_its_reversed_index() {
    check_reversal::<u32>();
    check_reversal::<u64>();
}

fn check_unstored<W: Transform>(p: u64) {
    const LEN: usize = 1 << 15;
    for shift in [1, 7] {
        let [stored, made] = [LEN / 2, 4].map(|blocks| {
            let table = |direction| {
                Twiddles::new(
                    W::modulus(p, LEN),
                    limb(p, LEN, shift),
                    LEN,
                    direction,
                    blocks,
                )
            };
            let mut spectrum = ramp::<W>(LEN, p);
            transform::forward(&mut spectrum, &table(Direction::Forward));
            let (mut back, inverse) = (spectrum.clone(), table(Direction::Inverse));
            let reciprocal = W::from_low(field::inverse(LEN as u64, p));
            transform::inverse(&mut back, &inverse, inverse.modulus.times_r(reciprocal));
            assert!(back == ramp::<W>(LEN, p), "p = {p}");
            spectrum
        });
        assert!(stored == made, "p = {p}");
    }
}

#[test]
fn twiddles_made_on_the_way_equal_stored_ones() {
    check_unstored::<u32>(BABY_BEAR);
    check_unstored::<u64>(LAZY_WIDE);
    check_unstored::<u64>(GOLDILOCKS);
}
