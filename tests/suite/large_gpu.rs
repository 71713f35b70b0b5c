//! What needs a CUDA device with 40 GB of memory.

use burn::tensor::{Device, Tensor};
use burn_butterfly::ntt::{Kind, Order};
use burn_butterfly::{Norm, hadamard};
use rstest::rstest;

use crate::support::modular::{BABY_BEAR_FIELD, Field, GOLDILOCKS_FIELD};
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

#[rstest]
#[case::baby_bear(BABY_BEAR_FIELD, Kind::Cyclic, Order::Natural)]
#[case::goldilocks(GOLDILOCKS_FIELD, Kind::Negacyclic, Order::BitReversed)]
#[ignore = "needs a CUDA device with 40 GB of memory"]
fn an_ntt_of_2_to_the_27_points(#[case] field: Field, #[case] kind: Kind, #[case] order: Order) {
    let case = NttCase::new(field, 1 << 27, kind, order);
    case.check_transforms(&Device::cuda(0));
    case.check_product(&Device::cuda(0));
}
