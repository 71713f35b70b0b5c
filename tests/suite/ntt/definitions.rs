//! Every kind, order and root, at lengths of one pass and of several.

use burn::tensor::TensorData;
use burn_butterfly::cpu;
use burn_butterfly::ntt::Root;

use super::*;

#[rstest]
#[case::small((257, 3))]
#[case::baby_bear(BABY_BEAR_FIELD)]
#[case::koala_bear((KOALA_BEAR, 3))]
#[case::just_under_2_to_the_62(BOUNDARY_FIELDS[6])]
#[case::goldilocks(GOLDILOCKS_FIELD)]
fn every_operation_matches_its_definition(
    #[case] field: Field,
    #[values(0, 1, 2)] kind: usize,
    #[values(Order::Natural, Order::BitReversed)] order: Order,
) {
    let (case, (p, _)) = (NttCase::new(field, N, KINDS[kind], order), field);
    let (ntt, rows) = (case.ntt(), |x| upload_as::<2>(x, &device(), case.dtype()));
    let [a, b] = [1, 2].map(|seed| residues(&[3, N], p, seed));
    let [spectrum, other] = [&a, &b].map(|x| case.spectrum(x, ROWS));
    let product = case.product(&a, &b, ROWS);

    assert_same(&download(ntt.forward(rows(&a), 1)), &spectrum, "forward");
    assert_same(&download(ntt.inverse(rows(&spectrum), 1)), &a, "inverse");
    let pointwise = download(ntt.pointwise(rows(&spectrum), rows(&other), 1));
    assert_same(&pointwise, &case.spectrum(&product, ROWS), "pointwise");
    assert_same(
        &download(ntt.multiply(rows(&a), rows(&b), 1)),
        &product,
        "multiply",
    );
}

/// 2^16 takes two passes, and 2^21 three on a small device.
#[rstest]
#[case::one_point(BABY_BEAR_FIELD, 1)]
#[case::two_passes(BABY_BEAR_FIELD, 1 << 16)]
#[case::three_passes(BABY_BEAR_FIELD, 1 << 21)]
#[case::two_wide_passes(GOLDILOCKS_FIELD, 1 << 15)]
fn every_kind_and_order_over_several_passes(
    #[case] field: Field,
    #[case] n: usize,
    #[values(0, 1, 2)] kind: usize,
) {
    for order in ORDERS {
        NttCase::new(field, n, KINDS[kind], order).check_transforms(&device());
    }
    if n < 1 << 21 {
        NttCase::new(field, n, KINDS[kind], Order::Natural).check_product(&device());
    }
}

#[test]
fn a_long_transform_of_i64_values_modulo_998244353() {
    let (n, field @ (p, _)) = (1 << 17, (998_244_353, 3));
    let ntt = ntt(n, p, Kind::Cyclic, Order::Natural);
    let x = residues(&[3, n], p, 1);
    // Negative, and too wide for 32 bits.
    let values = x.iter().map(|&x| x as i64 - ((p as i64) << 20)).collect();
    let tensor =
        Tensor::<2, Int>::from_data(TensorData::new(values, [3, n]), (&device(), DType::I64));

    let on_device = ntt.forward(tensor, 1);
    assert_eq!(on_device.dtype(), DType::I64);
    let spectrum = download(on_device.clone());
    assert_same(&spectrum, &cpu::ntt::forward(&ntt, &x, 1), "forward");
    let (row, k) = (x.rows().into_iter().next().unwrap(), n / 3);
    let point = point_of_bin(k, n, Kind::Cyclic, field);
    assert_eq!(spectrum[[0, k]], evaluate(row, point, p));
    assert_same(&download(ntt.inverse(on_device, 1)), &x, "inverse");
}

#[rstest]
#[case::smallest(Root::Smallest, 9)]
#[case::given(Root::Value(13), 13)]
fn the_chosen_root_is_the_one_used(#[case] root: Root, #[case] psi: u64) {
    let config = NttConfig::new(N, 257).with_kind(Kind::Negacyclic);
    let ntt = config.with_root(root).init().unwrap();
    let x = ArrayD::from_shape_fn(vec![1, N], |index| u64::from(index[1] == 1));
    let odd_powers = ArrayD::from_shape_fn(vec![1, N], |k| power(psi, 2 * k[1] as u64 + 1, 257));
    assert_same(
        &download(ntt.forward(rows(&x), 1)),
        &odd_powers,
        "spectrum of x",
    );
}

#[test]
fn the_smallest_root_gives_the_spectrum_of_seal() {
    let config = NttConfig::new(2, 0xfff_ffff_fffc_0001).with_kind(Kind::Negacyclic);
    let ntt = config
        .with_root(Root::Smallest)
        .with_order(Order::BitReversed)
        .init()
        .unwrap();
    let spectrum = download(ntt.forward(wide::<1>(&ArrayD::ones(vec![2])), 0));
    assert_eq!(
        spectrum.as_slice().unwrap(),
        [288_794_978_602_139_553, 864_126_526_004_445_282]
    );
}

/// No transform is as long as the 2^32 of Goldilocks, so that case takes its root's 16th power.
#[rstest]
#[case::baby_bear(1 << 27, BABY_BEAR, 0x1a42_7a41)]
#[case::koala_bear(1 << 24, KOALA_BEAR, 0x6ac4_9f88)]
#[case::goldilocks(1 << 28, GOLDILOCKS, power(0x1856_29dc_da58_878c, 16, GOLDILOCKS))]
fn the_generator_gives_the_roots_of_plonky3(#[case] n: usize, #[case] p: u64, #[case] root: u64) {
    let ntt = NttConfig::new(n, p).init().unwrap();
    assert_eq!((ntt.length(), ntt.modulus(), ntt.root()), (n, p, root));
}
