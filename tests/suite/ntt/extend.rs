//! Low-degree extension against evaluation of the polynomial.

use super::*;

#[rstest]
#[case::a_coset_of_four_times_the_points(N / 4, Kind::Cyclic, KINDS[2])]
#[case::from_a_coset(N / 4, Kind::Coset(5), Kind::Negacyclic)]
#[case::as_many_points(N, Kind::Negacyclic, Kind::Cyclic)]
fn the_values_are_those_of_the_same_polynomial(
    #[case] n: usize,
    #[case] kind: Kind,
    #[case] onto: Kind,
    #[values([0, 1], [1, 0])] orders: [usize; 2],
) {
    let from = NttCase::new(BABY_BEAR_FIELD, n, kind, ORDERS[orders[0]]);
    let onto = NttCase::new(BABY_BEAR_FIELD, N, onto, ORDERS[orders[1]]);
    let coefficients = residues(&[3, n], BABY_BEAR, 1);
    let mut padded = ArrayD::zeros(vec![3, N]);
    padded
        .slice_axis_mut(ROWS, (..n).into())
        .assign(&coefficients);

    let values = rows(&from.spectrum(&coefficients, ROWS));
    let extended = download(from.ntt().extend(values, -1, &onto.ntt()));
    assert_same(&extended, &onto.spectrum(&padded, ROWS), "extension");
}
