//! The Hadamard, zeta, butterfly and number-theoretic functions refuse a size past their limits
//! before they allocate, and read any view within its buffer.

use burn::tensor::{DType, Device, Int, Shape, Tensor};
use burn_butterfly::butterfly::{self, StrideOrder::Increasing};
use burn_butterfly::filter::Mode;
use burn_butterfly::hadamard::{self, Hadamard};
use burn_butterfly::ntt::{self, BABY_BEAR, GOLDILOCKS, Kind, Ntt, NttConfig, Rns, Root};
use burn_butterfly::zeta::{self, Modular};
use burn_butterfly::{Norm, cpu};
use ndarray::{Array, Array1, ArrayView, ArrayView3, Axis, ShapeBuilder};
use rstest::rstest;

use crate::{MAX_BYTES_TO_REFUSE, assert_refused_at_once, view};

const NORM: Norm = Norm::Backward;

/// One value, broadcast.
fn floats<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    Tensor::<D>::ones([1; D], &Device::flex()).expand(Shape::from(shape))
}

fn ints<const D: usize>(shape: [usize; D]) -> Tensor<D, Int> {
    Tensor::<D, Int>::ones([1; D], (&Device::flex(), DType::U64)).expand(Shape::from(shape))
}

fn transform(n: usize) -> Ntt {
    NttConfig::new(n, GOLDILOCKS).init().unwrap()
}

/// Each call must be refused with its name and then `$cause`.
macro_rules! all_refused {
    ($cause:expr; $($function:literal => $call:expr,)+) => {$(
        assert_refused_at_once(&format!("{}: {}", $function, $cause), || drop($call));
    )+};
}

/// Every function of one operand, along axis 2. Axis 3 has the one limb.
fn assert_transforms_refuse(shape: [usize; 4], cause: &str) {
    let (n, stages) = (shape[2], shape[2].ilog2() as usize);
    let (x, i) = (|| floats(shape), || ints(shape));
    let (matrix, field) = (Hadamard::new(n).unwrap(), Modular::new(17).unwrap());
    let (ntt, rns) = (transform(n), Rns::new(&[transform(n)]).unwrap());
    let (matrices, twiddles) = (|| floats([1, 2, 2]), || floats([stages, n / 2, 2, 2]));
    all_refused! { cause;
        "fwht" => hadamard::fwht(x(), 2, NORM),
        "ifwht" => hadamard::ifwht(x(), 2, NORM),
        "fwht_int" => hadamard::fwht_int(i(), 2),
        "fwht_mod" => hadamard::fwht_mod(i(), 2, field),
        "ifwht_mod" => hadamard::ifwht_mod(i(), 2, field),
        "Hadamard::forward" => matrix.forward(x(), 2, NORM),
        "Hadamard::inverse" => matrix.inverse(x(), 2, NORM),
        "subset_zeta" => zeta::subset_zeta(x(), 2),
        "subset_mobius" => zeta::subset_mobius(i(), 2),
        "superset_zeta" => zeta::superset_zeta(i(), 2),
        "superset_mobius" => zeta::superset_mobius(x(), 2),
        "Modular::subset_zeta" => field.subset_zeta(i(), 2),
        "Modular::subset_mobius" => field.subset_mobius(i(), 2),
        "Modular::superset_zeta" => field.superset_zeta(i(), 2),
        "Modular::superset_mobius" => field.superset_mobius(i(), 2),
        "staged" => butterfly::staged(x(), matrices(), 2),
        "staged_inverse" => butterfly::staged_inverse(x(), matrices(), 2),
        "butterfly" => butterfly::butterfly(x(), twiddles(), 2, Increasing),
        "butterfly_transposed" => butterfly::butterfly_transposed(x(), twiddles(), 2, Increasing),
        "Ntt::forward" => ntt.forward(i(), 2),
        "Ntt::inverse" => ntt.inverse(i(), 2),
        "Ntt::extend" => ntt.extend(i(), 2, &ntt),
        "Rns::forward" => rns.forward(i(), 2, 3),
        "Rns::inverse" => rns.inverse(i(), 2, 3),
    }

    // No view has more elements than this.
    let mut lens = shape.iter().filter(|&&len| len > 0);
    if lens
        .try_fold(1isize, |size, &len| size.checked_mul(len.try_into().ok()?))
        .is_none()
    {
        return;
    }
    let (x, i) = (view(&[1f32], shape), view(&[1u64], shape));
    let (matrices, twiddles) = (
        view(&[1f32], [1, 2, 2]),
        view(&[1f32], [stages, n / 2, 2, 2]),
    );
    all_refused! { cause;
        "cpu::fwht" => cpu::fwht(x, 2, NORM),
        "cpu::ifwht" => cpu::ifwht(x, 2, NORM),
        "cpu::hadamard" => cpu::hadamard(&matrix, x, 2, NORM),
        "cpu::inverse_hadamard" => cpu::inverse_hadamard(&matrix, x, 2, NORM),
        "cpu::subset_zeta" => cpu::subset_zeta(x, 2),
        "cpu::subset_mobius" => cpu::subset_mobius(i, 2),
        "cpu::superset_zeta" => cpu::superset_zeta(i, 2),
        "cpu::superset_mobius" => cpu::superset_mobius(x, 2),
        "cpu::staged" => cpu::staged(x, matrices, 2),
        "cpu::butterfly" => cpu::butterfly(x, twiddles, 2, Increasing),
        "cpu::ntt::forward" => cpu::ntt::forward(&ntt, i, 2),
        "cpu::ntt::inverse" => cpu::ntt::inverse(&ntt, i, 2),
        "cpu::ntt::extend" => cpu::ntt::extend(&ntt, i, 2, &ntt),
        "cpu::ntt::rns::forward" => cpu::ntt::rns::forward(&rns, i, 2, 3),
        "cpu::ntt::rns::inverse" => cpu::ntt::rns::inverse(&rns, i, 2, 3),
    }
}

#[rstest]
#[case::one_row_too_many([(1 << 31) + 1, 1, 2, 1], "rows")]
#[case::one_row_of_elements_too_many([513, 1, 1 << 27, 1], "elements")]
#[case::a_count_that_wraps_to_zero([1 << 32, 1 << 32, 2, 1], "rows")]
#[case::the_longest_axis([usize::MAX, 1, 2, 1], "rows")]
#[case::empty_with_many_rows([0, 1 << 40, 2, 1], "rows")]
#[case::empty_with_strides_that_overflow([0, 1 << 63, 2, 1], "rows")]
#[case::empty_with_many_elements([0, 513, 1 << 27, 1], "elements")]
fn an_operand_past_the_limits(#[case] shape: [usize; 4], #[case] what: &str) {
    assert_transforms_refuse(
        shape,
        &format!("shape {shape:?}, from `x`, has too many {what}"),
    );
}

#[rstest]
fn an_axis_past_the_limit(#[values(1 << 28, 1 << 63, usize::MAX)] n: usize) {
    let (x, i) = (|| floats([n]), || ints([n]));
    all_refused! { format!("`x` with shape [{n}] has length {n} along axis 0; it must be");
        "fwht" => hadamard::fwht(x(), 0, NORM),
        "ifwht_mod" => hadamard::ifwht_mod(i(), 0, Modular::new(17).unwrap()),
        "Hadamard::forward" => Hadamard::new(8).unwrap().forward(x(), 0, NORM),
        "subset_zeta" => zeta::subset_zeta(i(), 0),
        "staged" => butterfly::staged(x(), floats([1, 2, 2]), 0),
        "Ntt::forward" => transform(8).forward(i(), 0),
        "ntt::convolve" => ntt::convolve(i(), ints([1]), 0, Mode::Full),
    }
    all_refused! { format!("`kernel` with shape [{n}] has length {n}");
        "ntt::convolve" => ntt::convolve(ints([1]), i(), 0, Mode::Full),
    }
    all_refused! { format!("`a` with shape [{n}] has length {n}");
        "subset_convolve" => zeta::subset_convolve(x(), x(), 0),
        "Ntt::multiply" => transform(8).multiply(i(), i(), 0),
    }
}

/// Each operand is within the limits, and what they broadcast to is not.
#[rstest]
fn a_broadcast_past_the_limits(#[values(1, 0)] batch: usize) {
    let (left, right) = ([batch, 1 << 29, 1, 2, 1], [1, 1, 1 << 29, 2, 1]);
    let shape = [batch, 1 << 29, 1 << 29, 2, 1];
    let (x, y) = (|| floats(left), || floats(right));
    let (a, b) = (|| ints(left), || ints(right));
    let (u, v) = (view(&[1u64], left), view(&[1u64], right));
    let (ntt, rns) = (transform(2), Rns::new(&[transform(2)]).unwrap());
    let field = Modular::new(17).unwrap();
    all_refused! { format!("shape {shape:?}, from `a` and `b`, has too many");
        "or_convolve" => zeta::or_convolve(x(), y(), 3),
        "and_convolve" => zeta::and_convolve(a(), b(), 3),
        "xor_convolve" => zeta::xor_convolve(a(), b(), 3),
        "subset_convolve" => zeta::subset_convolve(x(), y(), 3),
        "Modular::or_convolve" => field.or_convolve(a(), b(), 3),
        "Modular::and_convolve" => field.and_convolve(a(), b(), 3),
        "Modular::xor_convolve" => field.xor_convolve(a(), b(), 3),
        "Modular::subset_convolve" => field.subset_convolve(a(), b(), 3),
        "Ntt::multiply" => ntt.multiply(a(), b(), 3),
        "Ntt::pointwise" => ntt.pointwise(a(), b(), 3),
        "Ntt::add_mod" => ntt.add_mod(a(), b()),
        "Ntt::sub_mod" => ntt.sub_mod(a(), b()),
        "Ntt::mul_mod" => ntt.mul_mod(a(), b()),
        "Rns::multiply" => rns.multiply(a(), b(), 3, 4),
        "Rns::pointwise" => rns.pointwise(a(), b(), 3, 4),
        "Rns::add_mod" => rns.add_mod(a(), b(), 4),
        "Rns::sub_mod" => rns.sub_mod(a(), b(), 4),
        "Rns::mul_mod" => rns.mul_mod(a(), b(), 4),
        "cpu::ntt::multiply" => cpu::ntt::multiply(&ntt, u, v, 3),
        "cpu::ntt::pointwise" => cpu::ntt::pointwise(&ntt, u, v, 3),
        "cpu::ntt::add_mod" => cpu::ntt::add_mod(&ntt, u, v),
        "cpu::ntt::sub_mod" => cpu::ntt::sub_mod(&ntt, u, v),
        "cpu::ntt::mul_mod" => cpu::ntt::mul_mod(&ntt, u, v),
        "cpu::ntt::rns::multiply" => cpu::ntt::rns::multiply(&rns, u, v, 3, 4),
        "cpu::ntt::rns::pointwise" => cpu::ntt::rns::pointwise(&rns, u, v, 3, 4),
        "cpu::ntt::rns::add_mod" => cpu::ntt::rns::add_mod(&rns, u, v, 4),
        "cpu::ntt::rns::sub_mod" => cpu::ntt::rns::sub_mod(&rns, u, v, 4),
        "cpu::ntt::rns::mul_mod" => cpu::ntt::rns::mul_mod(&rns, u, v, 4),
    }
    let full = [batch, 1 << 29, 1 << 29, 3, 1];
    all_refused! { format!("shape {full:?}, from `x` and `kernel`, has too many rows");
        "ntt::convolve" => ntt::convolve(a(), b(), 3, Mode::Full),
        "cpu::ntt::convolve" => cpu::ntt::convolve(u, v, 3, Mode::Full),
    }
}

/// The transforms would take these shapes.
#[rstest]
fn products_take_fewer_elements(#[values(1, 0)] batch: usize) {
    let (shape, field) = ([batch, (1 << 28) + 1, 8], Modular::new(17).unwrap());
    let i = || ints(shape);
    let cause = |origin| {
        format!("shape {shape:?}, from {origin}, has too many elements; a call takes at most 2^31")
    };
    all_refused! { cause("`a` and `b`");
        "Ntt::pointwise" => transform(8).pointwise(i(), i(), 2),
        "Ntt::add_mod" => transform(8).add_mod(i(), i()),
        "xor_convolve" => zeta::xor_convolve(i(), i(), 2),
    }
    all_refused! { cause("`x`"); "ifwht_mod" => hadamard::ifwht_mod(i(), 2, field), }

    let i = || ints([batch, (1 << 26) + 1, 8]);
    assert_refused_at_once("at most 2^31 / 4 (536870912)", || {
        zeta::subset_convolve(i(), i(), 2);
    });
    assert_refused_at_once("too many elements for blocks of 24", || {
        let x = floats([batch, 1 << 28, 24]);
        Hadamard::new(24).unwrap().forward(x, 2, NORM);
    });
}

#[rstest]
fn a_result_that_grows_past_the_limit(#[values(1, 0)] batch: usize) {
    let (ntt, onto, x) = (transform(2), transform(1 << 28), [batch, 257, 2]);
    let extended = [batch, 257, 1 << 28];
    all_refused! { format!("shape {extended:?}, from `x` and `onto`, has too many elements");
        "Ntt::extend" => ntt.extend(ints(x), 2, &onto),
        "cpu::ntt::extend" => cpu::ntt::extend(&ntt, view(&[1u64], x), 2, &onto),
    }
    let (x, kernel) = ([batch, 257, 1 << 27], [1, 1, 2]);
    all_refused! { format!("shape {extended:?}, from `x` and `kernel` once padded, has too many");
        "ntt::convolve" => ntt::convolve(ints(x), ints(kernel), 2, Mode::Full),
        "cpu::ntt::convolve" => cpu::ntt::convolve(view(&[1], x), view(&[1], kernel), 2, Mode::Full),
    }
}

#[rstest]
fn parameters_past_the_limits(#[values(1 << 29, 1 << 63, usize::MAX)] n: usize) {
    fn refused<T>(cause: &str, call: impl FnOnce() -> Result<T, burn_butterfly::Error>) {
        assert_refused_at_once(cause, || drop(call().map_err(|error| panic!("{error}"))));
    }
    let (cause, pair) = (format!("n = {n} must be from 1 to 2^27"), [[1, 1], [1, -1]]);
    refused(&cause, || Hadamard::new(n));
    refused(&cause, || Hadamard::with_base(n, &pair));
    refused(&cause, || Hadamard::block_diagonal(n, 1020));
    refused(&cause, || Hadamard::new(8)?.tiled(n));
    refused(&format!("`block` = {n}"), || Hadamard::block_diagonal(8, n));
    refused("K from 2 to 1024", || {
        Hadamard::with_base(8, view(&[1], [1 << 30; 2]))
    });

    refused("2^28", || NttConfig::new(n, GOLDILOCKS).init());
    refused("2^28", || ntt::find_primes(n, &[64]));
    let smallest = NttConfig::new(n, BABY_BEAR).with_root(Root::Smallest);
    refused(&format!("n = {n}"), || {
        smallest.with_kind(Kind::Negacyclic).init()
    });

    let (bits, limbs) = (vec![64; 1 << 20], vec![transform(2); 1025]);
    refused("`bits` asks for 1048576 primes", || {
        ntt::find_primes(2, &bits)
    });
    refused("at most 1024", || ntt::find_primes(2, &bits[..1025]));
    refused("from 1 to 1024", || Rns::new(&limbs));
}

#[test]
fn the_most_primes_make_the_largest_rns() {
    let primes = ntt::find_primes(2, &[40; 1024]).unwrap();
    let limbs = Vec::from_iter(primes.iter().map(|&p| NttConfig::new(2, p).init().unwrap()));
    assert_eq!(Rns::new(&limbs).unwrap().moduli(), primes);
}

#[test]
fn an_empty_batch_builds_no_tables() {
    fn assert_free(shape: &[usize], call: impl FnOnce() -> Vec<usize>) {
        let used = allocation_counter::measure(|| assert_eq!(call(), shape));
        assert!(used.bytes_total < MAX_BYTES_TO_REFUSE, "{used:?}");
    }
    const N: usize = 1 << 20;
    let (ntt, shape) = (transform(N), [0, N]);
    let (i, twiddles) = (|| ints(shape), floats([20, N / 2, 2, 2]));
    assert_free(&shape, || ntt.forward(i(), 1).dims().into());
    assert_free(&shape, || ntt.multiply(i(), i(), 1).dims().into());
    assert_free(&shape, || {
        transform(2).extend(ints([0, 2]), 1, &ntt).dims().into()
    });
    assert_free(&shape, || {
        zeta::subset_convolve(i(), ints([1, N]), 1).dims().into()
    });
    assert_free(&shape, || {
        butterfly::butterfly(floats(shape), twiddles, 1, Increasing)
            .dims()
            .into()
    });

    // A circular convolution of this length would lengthen `x`, which is not empty.
    let (x, kernel) = ([1, N - 1], [0, 2]);
    assert_free(&[0, N - 1], || {
        ntt::convolve(ints(x), ints(kernel), 1, Mode::Circular)
            .dims()
            .into()
    });
    assert_free(&[0, N - 1], || {
        let y = cpu::ntt::convolve(view(&[1], x), view(&[1], kernel), 1, Mode::Circular);
        y.shape().into()
    });
}

/// The buffer ends with the view's last value. Many rows take the paths that work on several at once.
#[rstest]
fn overlapping_and_reversed_views_equal_their_copies(
    #[values([1, 1, 1], [0, 1, 0], [1, 0, 2], [3, 2, 1], [0, 0, 0])] strides: [usize; 3],
    #[values(&[][..], &[1][..], &[0, 1, 2][..])] reversed: &[usize],
) {
    let shape = [4, 32, 16];
    let last: usize = (0..3).map(|axis| (shape[axis] - 1) * strides[axis]).sum();
    let words = Array1::from_iter((0..=last as i32).map(|index| index * index % 101 - 50));
    let values = words.mapv(|word| word as f32);
    fn arranged<'a, T>(
        buffer: &'a Array1<T>,
        [shape, strides]: [[usize; 3]; 2],
        reversed: &[usize],
    ) -> ArrayView3<'a, T> {
        let buffer = buffer.as_slice().unwrap();
        let mut view = ArrayView::from_shape(shape.strides(strides), buffer).unwrap();
        reversed
            .iter()
            .for_each(|&axis| view.invert_axis(Axis(axis)));
        view
    }
    let i = arranged(&words, [shape, strides], reversed);
    let x = arranged(&values, [shape, strides], reversed);
    let dense_i = Array::from_shape_fn(shape, |index| i[index]);
    let dense_x = Array::from_shape_fn(shape, |index| x[index]);

    for (dim, n) in (0..).zip(shape) {
        let ntt = NttConfig::new(n, BABY_BEAR).init().unwrap();
        let of_words = |i: ArrayView3<i32>| {
            [
                cpu::subset_zeta(i, dim),
                cpu::ntt::forward(&ntt, i, dim),
                cpu::ntt::multiply(&ntt, i, i, dim),
                cpu::ntt::mul_mod(&ntt, i, i),
                cpu::ntt::convolve(i, i, dim, Mode::Full),
            ]
        };
        assert_eq!(of_words(i), of_words(dense_i.view()), "axis {dim}");
        let of_floats = |x: ArrayView3<f32>| {
            let staged = cpu::staged(x, view(&[0.5], [1, 2, 2]), dim);
            [cpu::fwht(x, dim, NORM), staged]
        };
        assert_eq!(of_floats(x), of_floats(dense_x.view()), "axis {dim}");
    }
}
