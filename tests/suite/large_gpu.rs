//! What needs a CUDA device with 40 GB of memory.

use std::iter::successors;

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_butterfly::ntt::{Kind, Order};
use burn_butterfly::{Norm, hadamard};
use rstest::rstest;

use crate::support::modular::{
    BABY_BEAR_FIELD, Field, GOLDILOCKS_FIELD, point_of_bin, reverse_bits, times,
};
use crate::support::ntt_case::{KINDS, NttCase, ORDERS};
use crate::support::{Op::*, *};

#[test]
#[ignore = "needs a CUDA device with 40 GB of memory"]
fn offsets_past_32_bits_reach_the_right_rows() {
    let (device, n, rows) = (Device::cuda(0), 4096, (1 << 20) + 3);
    let row = random(&[1, n], 1);
    let x = upload::<2>(&row, &device).expand([rows, n]);

    // The second transform also reads from past 2^32.
    let spectrum = hadamard::fwht(x, -1, Norm::Backward);
    let restored = hadamard::ifwht(spectrum.clone(), -1, Norm::Backward);
    let expected = Call::new(Fwht, n).on_cpu(std::slice::from_ref(&row));
    for index in [0, 1 << 19, 1 << 20, rows - 1] {
        let pick = |x: &Tensor<2>| [download(x.clone().narrow(0, index, 1))];
        assert_close(&pick(&spectrum), &expected, TOLERANCE, "spectrum");
        assert_close(
            &pick(&restored),
            std::slice::from_ref(&row),
            TOLERANCE,
            "restored",
        );
    }
}

#[rstest]
#[ignore = "needs a CUDA device with 40 GB of memory"]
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
#[ignore = "needs a CUDA device with 40 GB of memory"]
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
