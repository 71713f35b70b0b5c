//! ML-KEM and ML-DSA against the algorithms of FIPS 203 and FIPS 204.

use super::*;

const KEM: u64 = 3329;
const DSA: u64 = 8_380_417;

/// The NTT of both standards: layers of blocks that halve down to `last`, where block m takes
/// ζ to the bit reversal of m.
fn layers(x: &ArrayD<u64>, q: u64, zeta: u64, last: usize) -> ArrayD<u64> {
    let mut x = x.clone();
    for mut w in x.rows_mut() {
        let (mut m, mut len) = (0, 128);
        while len >= last {
            for start in (0..256).step_by(2 * len) {
                m += 1;
                let z = power(zeta, reverse_bits(m, 256 / last) as u64, q);
                for j in start..start + len {
                    let t = z * w[j + len] % q;
                    (w[j], w[j + len]) = ((w[j] + t) % q, (w[j] + q - t) % q);
                }
            }
            len /= 2;
        }
    }
    x
}

#[rstest]
#[case::ml_kem(Ntt::ml_kem(), KEM, 17, 2)]
#[case::ml_dsa(Ntt::ml_dsa(), DSA, 1753, 1)]
fn every_operation_matches_the_standard(
    #[case] ntt: Ntt,
    #[case] q: u64,
    #[case] zeta: u64,
    #[case] last: usize,
) {
    assert_eq!((ntt.length(), ntt.modulus(), ntt.root()), (256, q, zeta));
    let [mut a, mut b] = [1, 2].map(|seed| residues(&[5, 256], q, seed));
    a.index_axis_mut(Axis(0), 1).fill(q - 1);
    b.index_axis_mut(Axis(0), 1).fill(q - 1);
    let ab = product(&a, &b, ROWS, Kind::Negacyclic, q);
    let [a_hat, b_hat, ab_hat] = [&a, &b, &ab].map(|x| layers(x, q, zeta, last));

    assert_same(&download(ntt.forward(rows(&a), 1)), &a_hat, "forward");
    assert_same(&download(ntt.inverse(rows(&a_hat), 1)), &a, "inverse");
    let pointwise = download(ntt.pointwise(rows(&a_hat), rows(&b_hat), 1));
    assert_same(&pointwise, &ab_hat, "pointwise");
    assert_same(
        &download(ntt.multiply(rows(&a), rows(&b), 1)),
        &ab,
        "multiply",
    );
}

#[test]
fn ml_kem_multiplies_pairs_of_any_words_down_columns() {
    let ring = crate::support::sets::Ring(DType::I64, None);
    let (a, b) = (
        words(&[256, 3], KEM, DType::I64, 1),
        words(&[256, 1], KEM, DType::I64, 2),
    );
    let actual = download(Ntt::ml_kem().pointwise::<2>(ring.upload(&a), ring.upload(&b), 0));
    let (a, b) = (reduced(&a, KEM), reduced(&b, KEM));
    let expected = ArrayD::from_shape_fn(vec![256, 3], |index| {
        let (i, column) = (index[0] / 2, index[1]);
        let [a0, a1] = [0, 1].map(|part| a[[2 * i + part, column]]);
        let [b0, b1] = [0, 1].map(|part| b[[2 * i + part, 0]]);
        let gamma = power(17, 2 * reverse_bits(i, 128) as u64 + 1, KEM);
        [a0 * b0 + a1 * b1 * gamma, a0 * b1 + a1 * b0][index[0] % 2] % KEM
    });
    assert_same(&actual, &expected, "pointwise");
}

#[test]
fn mul_mod_of_ml_kem_is_not_in_pairs() {
    let [a, b] = [1, 2].map(|seed| residues(&[1, 256], KEM, seed));
    let actual = download(Ntt::ml_kem().mul_mod(rows(&a), rows(&b)));
    assert_same(&actual, &(a * b % KEM), "mul_mod");
}
