//! x → xᵏ against substitution, term by term.

use burn_butterfly::ntt::Domain;

use super::*;

/// Of `[batch, limb, n]`.
fn substituted(x: &ArrayD<u64>, k: i64, kind: Kind, primes: &[u64]) -> ArrayD<u64> {
    let (mut result, n) = (ArrayD::zeros(x.shape()), x.shape()[2]);
    for (mut at, &value) in x.indexed_iter() {
        let degree = (at[2] as i128 * i128::from(k)).rem_euclid(2 * n as i128) as usize;
        let p = primes[at[1]];
        let is_negated = kind == Kind::Negacyclic && degree >= n;
        at[2] = degree % n;
        result[&at] = plus(result[&at], if is_negated { p - value } else { value }, p);
    }
    result
}

fn check(primes: &[u64], (n, kind, order): (usize, Kind, Order), exponents: &[i64], dtype: DType) {
    let rns = Rns::new(&Vec::from_iter(
        primes.iter().map(|&p| ntt(n, p, kind, order)),
    ))
    .unwrap();
    let words = limb_words(primes, n, dtype, 1);
    let (x, residues) = (tensor::<3>(&words, dtype), limb_residues(&words, primes));
    for &k in exponents {
        let expected = substituted(&residues, k, kind, primes);
        let what = format!("k = {k}, n = {n}, {kind:?}, {order:?}, {dtype:?} modulo {primes:?}");
        let coefficients = rns.automorphism(x.clone(), k, Domain::Coefficients, 2, 1);
        assert_same(&download(coefficients.unwrap()), &expected, &what);
        let spectrum = rns.automorphism(rns.forward(x.clone(), 2, 1), k, Domain::Spectrum, 2, 1);
        assert_same(
            &download(rns.inverse(spectrum.unwrap(), 2, 1)),
            &expected,
            &what,
        );
    }
}

#[rstest]
fn every_exponent_in_each_kind_and_order(
    #[values(Kind::Cyclic, Kind::Negacyclic)] kind: Kind,
    #[values(Order::Natural, Order::BitReversed)] order: Order,
    #[values(1, 2, 16)] n: usize,
) {
    let odd = (-33..36)
        .step_by(2)
        .chain([i64::MAX, i64::MIN + 1, (5 << 32) + 3]);
    check(
        &[257, BABY_BEAR],
        (n, kind, order),
        &Vec::from_iter(odd),
        DType::I32,
    );
}

#[test]
fn beside_every_limit() {
    for primes in primes_beside_each_limit(2) {
        for dtype in words_for(primes[0].max(primes[1])) {
            check(
                &primes,
                (8, Kind::Negacyclic, Order::BitReversed),
                &[5, -1],
                dtype,
            );
        }
    }
}

#[test]
fn a_spectrum_in_pairs() {
    let (ntt, x) = (Ntt::ml_kem(), residues(&[2, 1, 256], 3329, 0));
    let expected = substituted(&x, 25, Kind::Negacyclic, &[3329]);
    let x = upload::<3>(&x, &device());
    let coefficients = ntt
        .automorphism(x.clone(), 25, Domain::Coefficients, 2)
        .unwrap();
    assert_same(&download(coefficients), &expected, "coefficients");
    let spectrum = ntt
        .automorphism(ntt.forward(x, 2), 25, Domain::Spectrum, 2)
        .unwrap();
    assert_same(&download(ntt.inverse(spectrum, 2)), &expected, "spectrum");
}
