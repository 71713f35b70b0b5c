//! The number-theoretic transform against schoolbook arithmetic.

use burn::tensor::{DType, Element, Int, Tensor, TensorData};
use burn_butterfly::cpu;
use burn_butterfly::ntt::{BABY_BEAR, KOALA_BEAR, Kind, Ntt, NttConfig, Order, Root};
use ndarray::{Array1, ArrayD, Axis};
use rstest::rstest;

use crate::support::device;
use crate::support::modular::*;

const N: usize = 64;
const ROWS: Axis = Axis(1);

fn ntt(n: usize, p: u64, kind: Kind, order: Order) -> Ntt {
    NttConfig::new(n, p)
        .with_kind(kind)
        .with_order(order)
        .init()
        .unwrap()
}

fn rows(x: &ArrayD<u64>) -> Tensor<2, Int> {
    upload(x, &device())
}

/// Each field is a prime and its smallest primitive root.
#[rstest]
#[case::small((257, 3))]
#[case::ml_dsa((8_380_417, 10))]
#[case::just_under_2_to_the_30((1_073_741_441, 3))]
#[case::baby_bear((BABY_BEAR, 31))]
#[case::koala_bear((KOALA_BEAR, 3))]
#[case::just_under_2_to_the_31((2_147_483_137, 10))]
fn every_operation_matches_its_definition(
    #[case] field: (u64, u64),
    #[values(Kind::Cyclic, Kind::Negacyclic)] kind: Kind,
    #[values(Order::Natural, Order::BitReversed)] order: Order,
) {
    let (p, _) = field;
    let ntt = ntt(N, p, kind, order);
    let [mut a, mut b] = [1, 2].map(|seed| residues(&[3, N], p, seed));
    // The largest residues find a reduction that is one subtraction short.
    a.index_axis_mut(Axis(0), 1).fill(p - 1);
    b.index_axis_mut(Axis(0), 1).fill(p - 1);
    let spectrum = match (transform(&a, ROWS, kind, field), order) {
        (natural, Order::Natural) => natural,
        (natural, _) => bit_reversed(&natural, ROWS),
    };

    assert_same(&download(ntt.forward(rows(&a), 1)), &spectrum, "forward");
    assert_same(&download(ntt.inverse(rows(&spectrum), 1)), &a, "inverse");
    let pointwise = download(ntt.pointwise(rows(&a), rows(&b), 1));
    assert_same(&pointwise, &(&a * &b % p), "pointwise");
    let multiplied = download(ntt.multiply(rows(&a), rows(&b), 1));
    assert_same(&multiplied, &product(&a, &b, ROWS, kind, p), "multiply");
}

/// The lengths take one, two and, on a small device, three passes.
#[rstest]
fn the_two_orders_agree_up_to_the_permutation(
    #[values(1, 1 << 16, 1 << 21)] n: usize,
    #[values(Kind::Cyclic, Kind::Negacyclic)] kind: Kind,
) {
    let x = residues(&[1, n], BABY_BEAR, 1);
    let [natural, reversed] = [Order::Natural, Order::BitReversed].map(|order| {
        let ntt = ntt(n, BABY_BEAR, kind, order);
        let spectrum = ntt.forward(rows(&x), 1);
        assert_same(&download(ntt.inverse(spectrum.clone(), 1)), &x, "inverse");
        download(spectrum)
    });
    assert_same(&reversed, &bit_reversed(&natural, ROWS), "order");
    for k in [0, n / 3, n - 1] {
        let point = point_of_bin(k, n, kind, BABY_BEAR_FIELD);
        let row = x.rows().into_iter().next().unwrap();
        assert_eq!(natural[[0, k]], evaluate(row, point, BABY_BEAR), "bin {k}");
    }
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

#[rstest]
#[case::i32([i32::MIN, i32::MAX, -1, -2_013_265_921, 2_013_265_921])]
#[case::u32([u32::MAX, 1 << 31, 4_026_531_842, 2_013_265_921, 5])]
#[case::i64([i64::MIN, i64::MAX, -1, -(1 << 32), 2_013_265_921 << 20])]
#[case::u64([u64::MAX, 1 << 63, 1 << 32, 2_013_265_921 << 33, 5])]
fn any_value_of_any_dtype_is_taken_modulo_p<I: Element + Into<i128>>(#[case] extremes: [I; 5]) {
    let ntt = ntt(N, BABY_BEAR, Kind::Cyclic, Order::Natural);
    let values: Vec<I> = extremes.into_iter().cycle().take(N).collect();
    let reduce = |&x: &I| Into::<i128>::into(x).rem_euclid(BABY_BEAR.into()) as u64;
    let x = Array1::from_iter(values.iter().map(reduce)).into_dyn();
    let tensor = Tensor::<1, Int>::from_data(TensorData::new(values, [N]), (&device(), I::dtype()));
    let tensor = || tensor.clone();
    let read = |result: Tensor<1, Int>| {
        assert_eq!(result.dtype(), I::dtype());
        download(result)
    };
    let spectrum_of = |x| transform(x, Axis(0), Kind::Cyclic, BABY_BEAR_FIELD);

    assert_same(&read(ntt.forward(tensor(), 0)), &spectrum_of(&x), "forward");
    let coefficients = read(ntt.inverse(tensor(), 0));
    assert_same(&spectrum_of(&coefficients), &x, "inverse");
    assert_same(
        &read(ntt.pointwise(tensor(), tensor(), 0)),
        &(&x * &x % BABY_BEAR),
        "pointwise",
    );
    let square = product(&x, &x, Axis(0), Kind::Cyclic, BABY_BEAR);
    assert_same(
        &read(ntt.multiply(tensor(), tensor(), 0)),
        &square,
        "multiply",
    );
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

#[test]
fn a_square_that_barrett_reduction_gets_wrong() {
    let ntt = ntt(N, 0x7fe0_1001, Kind::Cyclic, Order::Natural);
    let x = ArrayD::from_elem(vec![1, N], 0x6e63_593a);
    let square = download(ntt.pointwise(rows(&x), rows(&x), 1));
    assert_same(
        &square,
        &ArrayD::from_elem(vec![1, N], 364_272_609),
        "square",
    );
}

#[test]
fn products_broadcast_both_ways() {
    let ntt = ntt(N, BABY_BEAR, Kind::Cyclic, Order::Natural);
    let (a, b) = (
        residues(&[2, 1, N], BABY_BEAR, 1),
        residues(&[1, 3, N], BABY_BEAR, 2),
    );
    let tensor = |x| upload::<3>(x, &device());
    let full = |x: &ArrayD<u64>| x.broadcast(vec![2, 3, N]).unwrap().to_owned();

    let pointwise = download(ntt.pointwise(tensor(&a), tensor(&b), -1));
    assert_same(&pointwise, &(full(&a) * full(&b) % BABY_BEAR), "pointwise");
    let expected = product(&full(&a), &full(&b), Axis(2), Kind::Cyclic, BABY_BEAR);
    assert_same(
        &download(ntt.multiply(tensor(&a), tensor(&b), -1)),
        &expected,
        "multiply",
    );
}

#[test]
fn integer_transforms_work_on_an_autodiff_device() {
    let ntt = ntt(N, BABY_BEAR, Kind::Cyclic, Order::Natural);
    let x = residues(&[3, N], BABY_BEAR, 1);
    let spectrum = ntt.forward(upload::<2>(&x, &device().autodiff()), 1);
    let square = ntt.inverse(ntt.pointwise(spectrum.clone(), spectrum, 1), 1);
    assert!(square.device().is_autodiff());
    assert_same(
        &download(square),
        &product(&x, &x, ROWS, Kind::Cyclic, BABY_BEAR),
        "square",
    );
}

#[rstest]
fn inputs_that_the_caller_holds_are_unchanged(#[values(N, 1 << 16)] n: usize) {
    let ntt = ntt(n, BABY_BEAR, Kind::Cyclic, Order::Natural);
    let x = residues(&[3, n], BABY_BEAR, 1);
    let held = rows(&x);
    // Reading each result makes a lazy backend run it.
    download(ntt.forward(held.clone(), 1));
    download(ntt.inverse(held.clone(), 1));
    download(ntt.pointwise(held.clone(), held.clone(), 1));
    download(ntt.multiply(held.clone(), held.clone(), 1));
    assert_same(&download(held), &x, "input");
}

#[test]
fn more_rows_than_a_grid_axis_holds() {
    let ntt = ntt(8, BABY_BEAR, Kind::Cyclic, Order::Natural);
    let x = residues(&[70_000, 8], BABY_BEAR, 1);
    let expected = transform(&x, ROWS, Kind::Cyclic, BABY_BEAR_FIELD);
    assert_same(&download(ntt.forward(rows(&x), 1)), &expected, "forward");
}

#[test]
fn an_empty_batch_gives_an_empty_result() {
    let ntt = ntt(N, BABY_BEAR, Kind::Cyclic, Order::Natural);
    let zeros = |rows| Tensor::<2, Int>::zeros([rows, N], (&device(), DType::I32));
    assert_eq!(download(ntt.forward(zeros(0), 1)).shape(), [0, N]);
    assert_eq!(
        download(ntt.multiply(zeros(0), zeros(1), 1)).shape(),
        [0, N]
    );
}
