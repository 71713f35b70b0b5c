//! Products modulo xⁿ + 1 that wrap in the dtype, against schoolbook arithmetic.

use burn_butterfly::{cpu, ntt::negacyclic_multiply};

use super::*;

#[rstest]
fn any_words_of_each_dtype(#[values(1, 2, N)] n: usize) {
    for dtype in WORDS {
        let range = word_range(dtype);
        let [a, b] = [1, 2].map(|seed| {
            let mut x = words(&[6, n], 998_244_353, dtype, seed);
            let ends = [
                *range.start(),
                *range.end(),
                if seed == 1 {
                    *range.start()
                } else {
                    *range.end()
                },
            ];
            std::iter::zip(x.rows_mut(), ends).for_each(|(mut row, end)| row.fill(end));
            x
        });
        let mut expected = ArrayD::<i128>::zeros(a.shape());
        for (row, i, j) in ndarray::indices((6, n, n)) {
            let term = a[[row, i]].wrapping_mul(b[[row, j]]);
            let (sum, sign) = (
                &mut expected[[row, (i + j) % n]],
                if i + j < n { 1 } else { -1 },
            );
            *sum = wrapped(sum.wrapping_add(term.wrapping_mul(sign)), dtype);
        }
        let actual = negacyclic_multiply(tensor::<2>(&a, dtype), tensor(&b, dtype), -1);
        assert_eq!(Ring(dtype, None).download(actual), expected, "{dtype:?}");
    }
}

/// With every word -1 modulo 2^32, coefficient k is (k + 1) - (n - 1 - k). The longest row that takes
/// the narrow primes has the largest sums that they meet.
#[rstest]
#[case(1 << 22)]
#[case(1 << 23)]
fn the_largest_sums_of_32_bit_words(#[case] n: usize) {
    let x = ndarray::Array1::from_elem(n, u32::MAX);
    let product = cpu::ntt::negacyclic_multiply(&x, &x, 0);
    let is_right = |(k, &value): (usize, &u32)| value == (2 * k + 2).wrapping_sub(n) as u32;
    assert!(product.iter().enumerate().all(is_right));
}
