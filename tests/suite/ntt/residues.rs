//! Scalars, powers and sums against wide integers, beside every limit of the arithmetic.

use burn_butterfly::cpu;
use num_bigint::BigUint;

use super::*;

fn each_prime_and_dtype(check: impl Fn(&[u64], DType)) {
    let tiny = [vec![3, 5], vec![GOLDILOCKS], vec![GOLDILOCKS, 3]];
    for primes in primes_beside_each_limit(2).chain(tiny) {
        let largest = *primes.iter().max().unwrap();
        words_for(largest).for_each(|dtype| check(&primes, dtype));
    }
}

#[test]
fn negation_scalars_powers_and_inverses() {
    each_prime_and_dtype(|primes, dtype| {
        let (rns, words) = (
            negacyclic(1, primes, Order::Natural),
            limb_words(primes, 37, dtype, 1),
        );
        let (x, residues) = (tensor::<3>(&words, dtype), limb_residues(&words, primes));
        let check = |name: &str, actual: Tensor<3, Int>, right: &dyn Fn(u64, usize, u64) -> u64| {
            assert_eq!(actual.dtype(), dtype);
            let expected = ArrayD::from_shape_fn(words.shape(), |at| {
                right(residues[&at], at[1], primes[at[1]])
            });
            assert_same(
                &download(actual),
                &expected,
                &format!("{name} of {dtype:?} modulo {primes:?}"),
            );
        };
        check("neg", rns.neg_mod(x.clone(), 1), &|x, _, p| (p - x) % p);
        let scalars = &[i128::MIN, u64::MAX.into()][..primes.len()];
        check(
            "scale",
            rns.scale_mod(x.clone(), scalars, 1),
            &|x, limb, p| times(x, scalars[limb].rem_euclid(p.into()) as u64, p),
        );
        for exponent in [0, 1, 5, primes[0] - 1, primes[0], u64::MAX] {
            check("pow", rns.pow_mod(x.clone(), exponent, 1), &|x, _, p| {
                power(x, exponent, p)
            });
        }
        let ones = rns.mul_mod(rns.inv_mod(x.clone(), 1), x.clone(), 1);
        check("inv times x", ones, &|x, _, _| u64::from(x != 0));
        check("inv", rns.inv_mod(x, 1), &|x, _, p| power(x, p - 2, p));
    });
}

/// The sums along `axis` of `a`·`b`, whose axis 1 counts the limbs.
fn dot(a: &ArrayD<u64>, b: &ArrayD<u64>, axis: usize, primes: &[u64]) -> ArrayD<u64> {
    let terms = Zip::from(a)
        .and_broadcast(b)
        .map_collect(|&a, &b| BigUint::from(a) * b);
    let sums = terms.map_axis(Axis(axis), |terms| terms.iter().sum::<BigUint>());
    let sums = sums.insert_axis(Axis(axis));
    ArrayD::from_shape_fn(sums.shape(), |at| {
        (&sums[&at] % primes[at[1]]).try_into().unwrap()
    })
}

fn check_sums(primes: &[u64], dtype: DType, terms: usize, axis: usize) {
    let rns = negacyclic(1, primes, Order::Natural);
    let words = [1, 2].map(|seed| {
        let mut words = limb_words(primes, terms, dtype, seed);
        words.swap_axes(axis, 2);
        words
    });
    let [a, b] = words.each_ref().map(|x| limb_residues(x, primes));
    let [x, y] = words.each_ref().map(|x| tensor::<3>(x, dtype));
    let what = format!("{terms} terms of {dtype:?} along {axis} modulo {primes:?}");
    let ones = ArrayD::ones(a.shape());
    assert_same(
        &download(rns.sum_mod(x.clone(), axis, 1)),
        &dot(&a, &ones, axis, primes),
        &what,
    );
    assert_same(
        &download(rns.dot_mod(x, y, axis, 1)),
        &dot(&a, &b, axis, primes),
        &what,
    );
}

#[test]
fn sums_and_dot_products() {
    each_prime_and_dtype(|primes, dtype| check_sums(primes, dtype, 37, 2));
}

/// A GPU splits the longer ones over two, three and four launches.
#[rstest]
fn sums_of_every_length(
    #[values(1, 4, 5, 64, 65, 1100, 20_000)] terms: usize,
    #[values(0, 2)] axis: usize,
) {
    check_sums(&[u64::MAX - 58, 257], DType::U64, terms, axis);
    check_sums(&[(1 << 31) - 1], DType::I32, terms, axis);
}

#[test]
fn a_sum_of_no_terms_is_zero() {
    let (ntt, x) = (Ntt::ml_dsa(), Tensor::<2, Int>::ones([3, 0], &device()));
    for sums in [ntt.sum_mod(x.clone(), 1), ntt.dot_mod(x.clone(), x, 1)] {
        assert_same(&download(sums), &ArrayD::zeros(vec![3, 1]), "sums");
    }
}

#[test]
fn the_matrix_product_of_ml_kem() {
    let (ntt, p) = (Ntt::ml_kem(), 3329);
    let (matrix, vector) = (residues(&[3, 3, 256], p, 1), residues(&[1, 3, 256], p, 2));
    let [a, s] = [&matrix, &vector].map(|x| ntt.forward(upload::<3>(x, &device()), 2));
    let actual = ntt.inverse(ntt.sum_mod(ntt.pointwise(a, s, 2), 1), 2);
    let vector = vector.broadcast(matrix.shape()).unwrap().to_owned();
    let terms = product(&matrix, &vector, Axis(2), Kind::Negacyclic, p);
    let expected = (terms.sum_axis(Axis(1)) % p).insert_axis(Axis(1));
    assert_same(&download(actual), &expected, "A·s");
}

#[test]
fn one_prime_and_views_agree_with_the_limbs_of_tensors() {
    let p = BOUNDARY_FIELDS[7].0;
    let (ntt, rns) = (
        ntt(N, p, Kind::Negacyclic, Order::Natural),
        negacyclic(N, &[p], Order::Natural),
    );
    let a = residues(&[1, N], p, 0);
    let x = || wide::<2>(&a);
    let agree = |limbs: Tensor<2, Int>, one: Tensor<2, Int>, views: [ArrayD<u64>; 2]| {
        let expected = download(limbs);
        assert_eq!(download(one), expected);
        assert_eq!(views, [expected.clone(), expected]);
    };
    use cpu::ntt::{self as one, rns as many};
    agree(
        rns.neg_mod(x(), 0),
        ntt.neg_mod(x()),
        [one::neg_mod(&ntt, &a), many::neg_mod(&rns, &a, 0)],
    );
    agree(
        rns.inv_mod(x(), 0),
        ntt.inv_mod(x()),
        [one::inv_mod(&ntt, &a), many::inv_mod(&rns, &a, 0)],
    );
    let views = [
        one::scale_mod(&ntt, &a, -3),
        many::scale_mod(&rns, &a, &[-3], 0),
    ];
    agree(rns.scale_mod(x(), &[-3], 0), ntt.scale_mod(x(), -3), views);
    let views = [one::pow_mod(&ntt, &a, 9), many::pow_mod(&rns, &a, 9, 0)];
    agree(rns.pow_mod(x(), 9, 0), ntt.pow_mod(x(), 9), views);
    let views = [one::sum_mod(&ntt, &a, -1), many::sum_mod(&rns, &a, -1, 0)];
    agree(rns.sum_mod(x(), -1, 0), ntt.sum_mod(x(), -1), views);
    let views = [
        one::dot_mod(&ntt, &a, &a, 1),
        many::dot_mod(&rns, &a, &a, 1, 0),
    ];
    agree(rns.dot_mod(x(), x(), 1, 0), ntt.dot_mod(x(), x(), 1), views);
    let domain = burn_butterfly::ntt::Domain::Spectrum;
    let views = [
        one::automorphism(&ntt, &a, 5, domain, 1),
        many::automorphism(&rns, &a, 5, domain, 1, 0),
    ];
    let turned = (
        rns.automorphism(x(), 5, domain, 1, 0),
        ntt.automorphism(x(), 5, domain, 1),
    );
    agree(
        turned.0.unwrap(),
        turned.1.unwrap(),
        views.map(Result::unwrap),
    );
}
