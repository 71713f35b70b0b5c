//! The longest number-theoretic transforms.

use std::iter::successors;

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_butterfly::ntt::{Kind, Order};
use rstest::rstest;

use crate::support::modular::{
    BABY_BEAR_FIELD, Field, GOLDILOCKS_FIELD, point_of_bin, reverse_bits, times,
};
use crate::support::ntt_case::{KINDS, NttCase, ORDERS};

#[rstest]
#[ignore = "needs a large CUDA device to itself"]
fn every_kind_and_order_of_ntt_over_three_passes(
    #[values(BABY_BEAR_FIELD, GOLDILOCKS_FIELD)] field: Field,
    #[values(0, 1, 2)] kind: usize,
) {
    for order in ORDERS {
        NttCase::new(field, 1 << 24, KINDS[kind], order).check_transforms(&Device::cuda(0));
    }
}

/// The CPU path would take minutes, but a geometric sequence has a spectrum in closed form.
#[rstest]
#[case::baby_bear(BABY_BEAR_FIELD, Kind::Cyclic, Order::Natural)]
#[case::goldilocks(GOLDILOCKS_FIELD, Kind::Negacyclic, Order::BitReversed)]
#[ignore = "needs a large CUDA device to itself"]
fn an_ntt_of_2_to_the_27_points(#[case] field: Field, #[case] kind: Kind, #[case] order: Order) {
    let (n, p, ratio) = (1 << 27, field.0, 123_456_789);
    let ntt = NttCase::new(field, n, kind, order).ntt();
    let tensor = |values: &[u64]| {
        let data = TensorData::new(values.to_vec(), [n]);
        Tensor::<1, Int>::from_data(data, (&Device::cuda(0), DType::U64))
    };
    let values = |x: Tensor<1, Int>| x.into_data().try_into_vec::<u64>().unwrap();
    let powers = successors(Some(1), |&power| Some(times(power, ratio, p)));
    let x: Vec<u64> = powers.take(n).collect();
    let one_less = |value: u64| if value == 0 { p - 1 } else { value - 1 };

    let spectrum = ntt.forward(tensor(&x), 0);
    let bins = values(spectrum.clone());
    for k in (0..n).step_by(65_521) {
        let step = times(ratio, point_of_bin(k, n, kind, field), p);
        let whole = (0..27).fold(step, |power, _| times(power, power, p));
        let index = if order == Order::Natural {
            k
        } else {
            reverse_bits(k, n)
        };
        assert_eq!(
            times(bins[index], one_less(step), p),
            one_less(whole),
            "bin {k}"
        );
    }
    assert!(values(ntt.inverse(spectrum, 0)) == x, "inverse");

    let (mut monomial, degree) = (vec![0; n], n / 3);
    monomial[degree] = 1;
    let product = values(ntt.multiply(tensor(&x), tensor(&monomial), 0));
    let wrapped = |&value: &u64| {
        if kind == Kind::Cyclic {
            value
        } else {
            p - value
        }
    };
    assert!(product[degree..] == x[..n - degree], "product");
    assert!(
        x[n - degree..]
            .iter()
            .map(wrapped)
            .eq(product[..degree].iter().copied()),
        "wrapped product"
    );
}
