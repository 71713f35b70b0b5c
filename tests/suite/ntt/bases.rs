//! Base conversion, rescaling and ModDown against big integers. Arrays are `[batch, limb, n]`.

use std::iter::zip;

use burn_butterfly::cpu;
use burn_butterfly::ntt::{Domain, find_primes};
use ndarray::{ArrayView1, Slice};
use num_bigint::BigUint;

use super::*;

fn modulo(x: &BigUint, p: u64) -> u64 {
    (x % p).try_into().unwrap()
}

/// The product of some primes, and what each limb's residue counts for.
struct Base<'a> {
    primes: &'a [u64],
    product: BigUint,
    /// Q/qᵢ, and its inverse modulo qᵢ.
    cofactors: Vec<(BigUint, u64)>,
}

impl<'a> Base<'a> {
    fn new(primes: &'a [u64]) -> Self {
        let product: BigUint = primes.iter().copied().product();
        let cofactor = |&p: &u64| (&product / p, power(modulo(&(&product / p), p), p - 2, p));
        let cofactors = primes.iter().map(cofactor).collect();
        Self {
            primes,
            product,
            cofactors,
        }
    }

    /// The sum that fast base conversion takes modulo each new prime.
    fn sum(&self, residues: ArrayView1<u64>) -> BigUint {
        let terms = zip(zip(residues, self.primes), &self.cofactors);
        terms
            .map(|((&x, &p), (cofactor, inverse))| cofactor * times(x, *inverse, p))
            .sum()
    }

    fn integer(&self, residues: ArrayView1<u64>) -> BigUint {
        let integer = self.sum(residues) % &self.product;
        assert!(zip(residues, self.primes).all(|(&x, &p)| modulo(&integer, p) == x));
        integer
    }
}

/// The residues modulo `onto` of what `integer` makes of each coefficient's limbs.
fn mapped(
    x: &ArrayD<u64>,
    onto: &[u64],
    integer: impl Fn(ArrayView1<u64>) -> BigUint,
) -> ArrayD<u64> {
    let integers = x.map_axis(Axis(1), integer);
    let shape = vec![x.shape()[0], onto.len(), x.shape()[2]];
    ArrayD::from_shape_fn(shape, |at| modulo(&integers[[at[0], at[2]]], onto[at[1]]))
}

fn converted(x: &ArrayD<u64>, from: &[u64], onto: &[u64]) -> ArrayD<u64> {
    let base = Base::new(from);
    mapped(x, onto, |residues| {
        let sum = base.sum(residues);
        assert!(&sum - base.integer(residues) < &base.product * from.len());
        sum
    })
}

fn check_conversion(from: &[u64], onto: &[u64], dtype: DType) {
    let [source, target] = [from, onto].map(|primes| negacyclic(1, primes, Order::Natural));
    let mut words = limb_words(from, 5, dtype, 1);
    // These make every bracket of the sum as large as it can be.
    for (limb, (&p, (cofactor, _))) in zip(from, Base::new(from).cofactors).enumerate() {
        words[[1, limb, 0]] = (p - modulo(&cofactor, p)).into();
    }
    let actual = source
        .convert(tensor::<3>(&words, dtype), 1, &target)
        .unwrap();
    let expected = converted(&limb_residues(&words, from), from, onto);
    assert_same(
        &download(actual),
        &expected,
        &format!("{dtype:?} from {from:?} to {onto:?}"),
    );
}

#[test]
fn conversion_beside_every_limit() {
    for primes in primes_beside_each_limit(13) {
        for dtype in words_for(primes[12].max(primes[0])) {
            // Two of the targets are sources too.
            check_conversion(&primes[..9], &primes[7..], dtype);
            check_conversion(&[257, 3], &primes[..1], dtype);
            check_conversion(&primes[..2], &[3, 257], dtype);
        }
    }
    check_conversion(&[GOLDILOCKS], &[GOLDILOCKS], DType::U64);
    check_conversion(&[GOLDILOCKS, 17], &[u64::MAX - 58, 3], DType::U64);
}

#[rstest]
fn conversion_of_any_number_of_limbs(
    #[values(1, 8, 16, 17, 1024)] count: usize,
    #[values(30, 60, 61)] bits: u32,
) {
    let primes = find_primes(1, &vec![bits; count]).unwrap();
    check_conversion(&primes, &[primes[0], 257, 65_537, 3], DType::U64);
    check_conversion(&[257, 65_537], &primes, DType::U64);
}

#[rstest]
fn each_digit_is_converted_alone(#[values(1, 3, 7, 100)] digit_len: usize) {
    let primes = find_primes(1, &[50; 9]).unwrap();
    let (from, all) = (&primes[..7], negacyclic(1, &primes, Order::Natural));
    let (rns, words) = (
        all.subset(0..7).unwrap(),
        limb_words(from, 5, DType::I64, 1),
    );
    let x = tensor::<3>(&words, DType::I64).unsqueeze_dim::<4>(3);
    let actual = download(rns.convert_digits(x, digit_len, -1, 1, &all).unwrap());
    let (residues, view) = (
        limb_residues(&words, from),
        words.mapv(|x| x as i64).insert_axis(Axis(3)),
    );
    let on_view = cpu::ntt::rns::convert_digits(&rns, &view, digit_len, 3, 1, &all).unwrap();
    assert_same(&on_view.mapv(|x| x as u64), &actual, "a view");
    assert_eq!(actual.shape()[3], 7usize.div_ceil(digit_len));
    let digits = zip(
        from.chunks(digit_len),
        residues.axis_chunks_iter(Axis(1), digit_len),
    );
    for ((from, x), actual) in zip(digits, actual.axis_iter(Axis(3))) {
        assert_same(
            &actual.to_owned(),
            &converted(&x.to_owned(), from, &primes),
            "a digit",
        );
    }
}

/// `rescale` if `count` is `None`, and otherwise `mod_down`, in both domains.
fn check_division(primes: &[u64], (n, order): (usize, Order), count: Option<usize>, dtype: DType) {
    let rns = negacyclic(n, primes, order);
    let (kept, dropped) = primes.split_at(primes.len() - count.unwrap_or(1));
    let (whole, divisor) = (Base::new(primes), Base::new(dropped));
    let mut words = limb_words(primes, n, dtype, 1);
    // The remainders on each side of a half.
    for (limb, row) in ndarray::indices((primes.len(), 2)) {
        words[[1 + row, limb, 0]] = modulo(&(&divisor.product / 2u32 + row), primes[limb]).into();
    }
    let expected = mapped(&limb_residues(&words, primes), kept, |residues| {
        let (x, p) = (whole.integer(residues), &divisor.product);
        let excess = divisor.sum(residues.slice_axis(Axis(0), Slice::from(kept.len()..))) / p;
        assert!(excess < dropped.len().into());
        match count {
            None => (2u32 * x + p) / (2u32 * p),
            // The first term is a multiple of every kept prime, and keeps the difference positive.
            Some(_) => &whole.product + x / p - excess,
        }
    });
    let divide = |x, domain| match count {
        None => rns.rescale(x, domain, 2, 1).unwrap(),
        Some(count) => rns.mod_down(x, count, domain, 2, 1).unwrap(),
    };
    let (x, lower) = (
        tensor::<3>(&words, dtype),
        rns.subset(0..kept.len()).unwrap(),
    );
    let what = format!("{count:?} of {dtype:?} modulo {primes:?}");
    assert_same(
        &download(divide(x.clone(), Domain::Coefficients)),
        &expected,
        &what,
    );
    let spectrum = divide(rns.forward(x.clone(), 2, 1), Domain::Spectrum);
    assert_same(&download(lower.inverse(spectrum, 2, 1)), &expected, &what);
    // Any words are a spectrum too.
    let by_coefficients = lower.forward(
        divide(rns.inverse(x.clone(), 2, 1), Domain::Coefficients),
        2,
        1,
    );
    assert_same(
        &download(divide(x, Domain::Spectrum)),
        &download(by_coefficients),
        &what,
    );
}

#[rstest]
fn division_beside_every_limit(#[values(None, Some(3))] count: Option<usize>) {
    for primes in primes_beside_each_limit(5) {
        for dtype in words_for(primes[4].max(primes[0])) {
            check_division(&primes, (8, Order::BitReversed), count, dtype);
        }
    }
}

#[rstest]
fn division_with_primes_of_unlike_sizes(#[values(None, Some(1), Some(2))] count: Option<usize>) {
    for primes in [
        [17, 97, GOLDILOCKS],
        [GOLDILOCKS, 17, 97],
        [97, BOUNDARY_FIELDS[6].0, 17],
    ] {
        check_division(&primes, (8, Order::Natural), count, DType::U64);
        check_division(&primes, (1, Order::Natural), count, DType::U64);
    }
}

/// The length takes two passes on every GPU. The limbs then come last, and so interleave.
#[rstest]
fn long_spectra_are_divided_as_their_coefficients(
    #[values(Order::Natural, Order::BitReversed)] order: Order,
    #[values(false, true)] are_limbs_last: bool,
) {
    const LEN: usize = 1 << 15;
    let primes = find_primes(LEN, &[62, 40, 50, 61]).unwrap();
    let (rns, mut words) = (
        negacyclic(LEN, &primes, order),
        limb_words(&primes, LEN, DType::I64, 1),
    );
    let (dim, limb_dim) = if are_limbs_last { (1, 2) } else { (2, 1) };
    words.swap_axes(1, limb_dim as usize);
    let actual = rns.mod_down(
        tensor::<3>(&words, DType::I64),
        2,
        Domain::Spectrum,
        dim,
        limb_dim,
    );
    use cpu::ntt::rns::{forward, inverse, mod_down};
    let coefficients = inverse(&rns, &words.mapv(|x| x as i64), dim, limb_dim);
    let quotients = mod_down(&rns, &coefficients, 2, Domain::Coefficients, dim, limb_dim).unwrap();
    let expected = forward(&rns.subset(0..2).unwrap(), &quotients, dim, limb_dim);
    assert_same(
        &download(actual.unwrap()),
        &expected.mapv(|x| x as u64),
        "spectra",
    );
}

#[test]
fn a_subset_has_the_limbs_that_it_names() {
    let primes = find_primes(N, &[30; 4]).unwrap();
    let (rns, x) = (
        negacyclic(N, &primes, Order::BitReversed),
        residues(&[4, N], 1 << 29, 0),
    );
    let (indices, all) = ([3, 0, 2], download(rns.forward(rows(&x), 1, 0)));
    let some = rns
        .subset(indices)
        .unwrap()
        .forward(rows(&x.select(Axis(0), &indices)), 1, 0);
    assert_same(&download(some), &all.select(Axis(0), &indices), "spectra");
}

#[test]
fn views_are_converted_and_rescaled() {
    let (rns, x) = (
        negacyclic(1, &[97, 17], Order::Natural),
        ndarray::array![[1000 % 97], [1000 % 17]],
    );
    let rescaled = cpu::ntt::rns::rescale(&rns, &x, Domain::Coefficients, 1, 0).unwrap();
    assert_eq!(rescaled, ndarray::array![[59]]);
    let onto = negacyclic(1, &[12_289], Order::Natural);
    assert_eq!(
        cpu::ntt::rns::convert(&rns, &x, 0, &onto).unwrap()[[0, 0]] % (17 * 97),
        1000
    );
}
