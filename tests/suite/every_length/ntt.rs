//! Each power of two to 2^22, in each class of arithmetic, of each kind and in each order.

use burn::tensor::DType;
use burn_butterfly::cpu;
use burn_butterfly::filter::Mode;
use burn_butterfly::ntt::{self, Kind, Order, Rns};
use ndarray::{ArrayD, Axis};
use rstest::rstest;

use crate::support::modular::*;
use crate::support::ntt_case::*;
use crate::support::sets::Ring;
use crate::support::{device, is_cpu};

/// A CPU takes every combination up to 2^13, and a sample that thins out above it.
#[rstest]
fn transforms_and_products(
    #[values(0, 1, 2, 3, 4, 5, 6, 7)] class: usize,
    #[values(0, 1, 2, 3, 4, 5, 6)] first_log_n: usize,
) {
    for log_n in (first_log_n..=22).step_by(7) {
        let period = match log_n {
            _ if !is_cpu() => 1,
            ..=13 => 1,
            14..=18 => 6,
            _ => 18,
        };
        for turn in (0..6).filter(|turn| (turn + 5 * class + 7 * log_n).is_multiple_of(period)) {
            let (kind, order) = (KINDS[turn % 3], ORDERS[turn % 2]);
            let case = NttCase::new(CLASS_FIELDS[class], 1 << log_n, kind, order);
            case.check_transforms(&device());
            // A product never orders its spectrum.
            if order == Order::Natural {
                case.check_product(&device());
            }
        }
    }
}

#[rstest]
fn extensions_of_columns(
    #[values(BABY_BEAR_FIELD, GOLDILOCKS_FIELD)] field: Field,
    #[values(Order::Natural, Order::BitReversed)] order: Order,
) {
    for (log_n, added_bits) in [(0, 3), (1, 1), (3, 9), (9, 2), (12, 1), (14, 3), (16, 1)] {
        let from = NttCase::new(field, 1 << log_n, Kind::Cyclic, Order::Natural);
        let onto = NttCase::new(field, from.n << added_bits, KINDS[2], order);
        let x = residues(&[from.n, 5], field.0, 1);
        let mut padded = ArrayD::zeros(vec![onto.n, 5]);
        let coefficients = cpu::ntt::inverse(&from.ntt(), &x, 0);
        padded
            .slice_axis_mut(Axis(0), (..from.n).into())
            .assign(&coefficients);

        let x = upload_as::<2>(&x, &device(), from.dtype());
        let actual = download(from.ntt().extend(x, 0, &onto.ntt()));
        let expected = cpu::ntt::forward(&onto.ntt(), &padded, 0);
        assert_same(
            &actual,
            &expected,
            &format!("{} points onto {onto:?}", from.n),
        );
    }
}

#[rstest]
fn limbs_of_every_class(#[values(1, 1 << 10, 1 << 13, 1 << 16)] n: usize) {
    let limbs = CLASS_FIELDS
        .map(|field| NttCase::new(field, n, Kind::Negacyclic, Order::BitReversed).ntt());
    let rns = Rns::new(&limbs).unwrap();
    let [a, b] = [1, 2].map(|seed| residues(&[2, limbs.len(), n], u64::MAX, seed));
    let tensor = |x| upload_as::<3>(x, &device(), DType::U64);
    let results = [
        rns.forward(tensor(&a), 2, 1),
        rns.inverse(tensor(&a), 2, 1),
        rns.multiply(tensor(&a), tensor(&b), 2, 1),
    ]
    .map(download);
    for (index, ntt) in limbs.iter().enumerate() {
        let limb = |x: &ArrayD<u64>| x.index_axis(Axis(1), index).to_owned();
        let (a, b, what) = (limb(&a), limb(&b), format!("limb {index}"));
        assert_same(&limb(&results[0]), &cpu::ntt::forward(ntt, &a, 1), &what);
        assert_same(&limb(&results[1]), &cpu::ntt::inverse(ntt, &a, 1), &what);
        assert_same(
            &limb(&results[2]),
            &cpu::ntt::multiply(ntt, &a, &b, 1),
            &what,
        );
    }
}

/// Constant rows make the largest sums, and each sum is its number of terms times one product.
#[rstest]
fn convolutions_of_extreme_words(#[values(1, 2, 5, 300, 5000, 70_001)] len: usize) {
    for dtype in WORDS {
        let (ring, range) = (Ring(dtype, None), word_range(dtype));
        let (a, b) = (
            *range.end(),
            if *range.start() < 0 {
                *range.start() + 1
            } else {
                *range.end()
            },
        );
        let row = |value| ring.upload::<1>(&ArrayD::from_elem(vec![len], value));
        let actual = ring.download(ntt::convolve(row(a), row(b), 0, Mode::Full));
        let expected = ArrayD::from_shape_fn(vec![2 * len - 1], |t| {
            let terms = len - t[0].abs_diff(len - 1);
            wrapped(a.wrapping_mul(b).wrapping_mul(terms as i128), dtype)
        });
        assert!(actual == expected, "{dtype:?}");
    }
}
