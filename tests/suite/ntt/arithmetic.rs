//! Each class of arithmetic against u128, at the primes where one class meets the next.

use super::*;

/// Seeded words of any value, after rows that are all p - 1, all 0, all MIN and all MAX.
fn operand(n: usize, p: u64, dtype: DType, seed: u64) -> ArrayD<i128> {
    let (mut x, range) = (words(&[24, n], p, dtype, seed), word_range(dtype));
    let constants = [i128::from(p - 1), 0, *range.start(), *range.end()];
    std::iter::zip(x.rows_mut(), constants).for_each(|(mut row, value)| row.fill(value));
    x
}

fn read(result: Tensor<2, Int>, dtype: DType) -> ArrayD<u64> {
    assert_eq!(result.dtype(), dtype);
    download(result)
}

fn check_transforms(case: NttCase, dtype: DType) {
    let (ntt, p) = (case.ntt(), case.field.0);
    let [a, b] = [1, 2].map(|seed| operand(case.n, p, dtype, seed));
    let tensor = |x| Ring(dtype, None).upload::<2>(x);
    let (x, y) = (reduced(&a, p), reduced(&b, p));
    let what = |op| format!("{op} of {dtype:?} with {case:?}");

    let spectrum = read(ntt.forward(tensor(&a), 1), dtype);
    assert_same(&spectrum, &case.spectrum(&x, ROWS), &what("forward"));
    let coefficients = read(ntt.inverse(tensor(&a), 1), dtype);
    assert!(
        coefficients.iter().all(|&value| value < p),
        "{}",
        what("inverse")
    );
    assert_same(&case.spectrum(&coefficients, ROWS), &x, &what("inverse"));
    let product = read(ntt.multiply(tensor(&a), tensor(&b), 1), dtype);
    assert_same(&product, &case.product(&x, &y, ROWS), &what("multiply"));
}

#[rstest]
fn transforms_of_any_words_at_a_boundary_prime(
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13)] index: usize,
) {
    let field = BOUNDARY_FIELDS[index];
    for dtype in words_for(field.0) {
        for kind in KINDS {
            check_transforms(NttCase::new(field, N, kind, Order::Natural), dtype);
        }
    }
}

#[test]
fn transforms_of_any_words_modulo_3() {
    for dtype in WORDS {
        for kind in [Kind::Cyclic, Kind::Coset(2)] {
            check_transforms(NttCase::new((3, 2), 2, kind, Order::Natural), dtype);
        }
    }
}

/// A length of 1 takes any prime, so these are the very nearest to each power of two.
#[rstest]
fn elementwise_operations_on_any_words(#[values("add", "sub", "mul")] op: &str) {
    let nearest = [
        (1 << 30) - 35,
        (1 << 30) + 3,
        (1 << 31) - 1,
        (1 << 31) + 11,
        (1 << 32) - 5,
        (1 << 32) + 15,
        (1 << 60) - 93,
        (1 << 60) + 33,
        (1 << 62) - 57,
        (1 << 62) + 135,
        (1 << 63) - 25,
        (1 << 63) + 29,
        u64::MAX - 58,
    ];
    let boundaries = BOUNDARY_FIELDS.map(|(p, _)| p);
    for p in [3].into_iter().chain(nearest).chain(boundaries) {
        let ntt = NttConfig::new(1, p).init().unwrap();
        for dtype in words_for(p) {
            let [a, b] = [1, 2].map(|seed| operand(257, p, dtype, seed));
            let tensor = |x| Ring(dtype, None).upload::<2>(x);
            let actual = read(call_elementwise(op, &ntt, tensor(&a), tensor(&b)), dtype);
            let expected = elementwise(op, &reduced(&a, p), &reduced(&b, p), p);
            assert_same(&actual, &expected, &format!("{op} of {dtype:?} modulo {p}"));
        }
    }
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
