//! Broadcasts, views, axes and batches.

use burn::tensor::s;

use super::*;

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

#[test]
fn empty_batches_of_every_operation() {
    let [ntt, long] = [N, 2 * N].map(|n| ntt(n, BABY_BEAR, Kind::Cyclic, Order::Natural));
    let rns = Rns::new(&[ntt.clone(), ntt.clone()]).unwrap();
    let zeros = |rows| Tensor::<3, Int>::zeros([rows, 2, N], (&device(), DType::I32));
    for result in [
        ntt.inverse(zeros(0), 2),
        ntt.pointwise(zeros(1), zeros(0), 2),
        ntt.add_mod(zeros(0), zeros(1)),
        rns.forward(zeros(0), 2, 1),
        rns.multiply(zeros(0), zeros(1), 2, 1),
        rns.sub_mod(zeros(1), zeros(0), 1),
    ] {
        assert_eq!(download(result).shape(), [0, 2, N]);
    }
    assert_eq!(
        download(ntt.extend(zeros(0), 2, &long)).shape(),
        [0, 2, 2 * N]
    );
}

#[test]
fn wide_words_along_a_middle_axis_of_a_view() {
    let case = NttCase::new(GOLDILOCKS_FIELD, N, KINDS[2], Order::Natural);
    let (ntt, axis) = (case.ntt(), Axis(1));
    let base = residues(&[5, N + 3, 4], GOLDILOCKS, 1);
    let view = || {
        wide::<3>(&base)
            .slice(s![1..4, 2..N + 2, ..;2])
            .swap_dims(0, 2)
    };
    let x = base
        .slice(ndarray::s![1..4, 2..N + 2, ..;2])
        .reversed_axes();
    let x = x.to_owned().into_dyn();

    let spectrum = case.spectrum(&x, axis);
    assert_same(&download(ntt.forward(view(), 1)), &spectrum, "forward");
    assert_same(
        &download(ntt.inverse(wide::<3>(&spectrum), -2)),
        &x,
        "inverse",
    );
    let b = residues(&[1, N, 1], GOLDILOCKS, 2);
    let full = b.broadcast(x.shape()).unwrap().to_owned();
    let product = download(ntt.multiply(view(), wide(&b), 1));
    assert_same(&product, &case.product(&x, &full, axis), "multiply");
    let sum = download(ntt.add_mod(view(), wide(&b)));
    assert_same(&sum, &elementwise("add", &x, &full, GOLDILOCKS), "add");
}

#[rstest]
fn elementwise_operations_broadcast_any_shapes(#[values("add", "sub", "mul")] op: &str) {
    let ntt = ntt(N, GOLDILOCKS, Kind::Cyclic, Order::Natural);
    for shapes in [
        [[5, 1, 7], [1, 3, 7]],
        [[1, 1, 1], [2, 3, 1]],
        [[1, 1, 1], [1, 1, 1]],
    ] {
        let [a, b] = [0, 1].map(|side| residues(&shapes[side], GOLDILOCKS, side as u64));
        let shape = Vec::from_iter((0..3).map(|axis| shapes[0][axis].max(shapes[1][axis])));
        let full = |x: &ArrayD<u64>| x.broadcast(&*shape).unwrap().to_owned();
        let actual = download(call_elementwise::<3>(op, &ntt, wide(&a), wide(&b)));
        assert_same(
            &actual,
            &elementwise(op, &full(&a), &full(&b), GOLDILOCKS),
            op,
        );
    }
}

#[test]
fn a_product_of_several_passes_down_broadcast_columns() {
    let n = 1 << 16;
    let ntt = ntt(n, BABY_BEAR, Kind::Negacyclic, Order::Natural);
    let (a, b) = (
        residues(&[n, 5], BABY_BEAR, 1),
        residues(&[n, 1], BABY_BEAR, 2),
    );
    let expected = burn_butterfly::cpu::ntt::multiply(&ntt, &a, &b, 0);
    assert_same(
        &download(ntt.multiply(rows(&a), rows(&b), 0)),
        &expected,
        "multiply",
    );
}

#[test]
fn ml_kem_down_columns_is_as_along_rows() {
    let ntt = burn_butterfly::ntt::Ntt::ml_kem();
    let [a, b] = [1, 2].map(|seed| residues(&[256, 9], 3329, seed));
    let [a_rows, b_rows] = [&a, &b].map(|x| rows(&x.t().as_standard_layout().into_owned()));
    let results = [
        (ntt.forward(rows(&a), 0), ntt.forward(a_rows.clone(), 1)),
        (
            ntt.pointwise(rows(&a), rows(&b), 0),
            ntt.pointwise(a_rows.clone(), b_rows.clone(), 1),
        ),
        (
            ntt.multiply(rows(&a), rows(&b), 0),
            ntt.multiply(a_rows, b_rows, 1),
        ),
    ];
    for (down, along) in results {
        assert_same(&download(down), &download(along).reversed_axes(), "columns");
    }
}

#[test]
fn limbs_in_natural_order_over_several_passes() {
    let n = 1 << 16;
    let limbs = [BABY_BEAR, 0x7f00_0001].map(|p| ntt(n, p, Kind::Cyclic, Order::Natural));
    let rns = burn_butterfly::ntt::Rns::new(&limbs).unwrap();
    let x = residues(&[3, 2, n], BABY_BEAR, 1);
    let spectrum = rns.forward(upload::<3>(&x, &device()), 2, 1);
    let expected = burn_butterfly::cpu::ntt::rns::forward(&rns, &x, 2, 1);
    assert_same(&download(spectrum.clone()), &expected, "forward");
    assert_same(&download(rns.inverse(spectrum, 2, 1)), &x, "inverse");
}
