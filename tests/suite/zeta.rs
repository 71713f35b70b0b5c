//! Sums over sets, integer Walsh-Hadamard transforms and set convolutions, against their definitions.

use burn::tensor::DType::{self, F32, F64, I32, U64};
use burn::tensor::Tensor;
use burn_butterfly::zeta::Modular;
use burn_butterfly::{cpu, hadamard};
use rstest::rstest;

use crate::support::sets::*;
use crate::support::{device, download, random, upload};

#[rstest]
fn float_transforms_and_gradients(#[values(F32, F64)] dtype: DType) {
    for op in TRANSFORMS {
        check_float_transform(op, [3, 16], 1, (&device(), dtype));
    }
}

#[test]
fn float_convolutions_and_gradients() {
    for op in CONVOLUTIONS {
        check_float_convolution(op, [[3, 16], [1, 16]], 1, (&device(), F64));
    }
}

/// Other tests take every operation through every ring; these compile few kernels.
#[test]
fn integer_transforms_of_extreme_values() {
    let ops = TRANSFORMS.into_iter().chain(["fwht"]).cycle();
    for (ring, op) in RINGS.into_iter().zip(ops) {
        ring.check_transform(op, [3, 16], 1);
    }
}

#[test]
fn integer_convolutions() {
    for op in CONVOLUTIONS {
        Ring(I32, None).check_convolution(op, [[3, 16], [1, 16]], 1);
    }
}

#[rstest]
fn xor_is_exact_in_64_bits(#[values(None, Some(u64::MAX - 58))] modulus: Option<u64>) {
    Ring(U64, modulus).check_convolution("xor_convolve", [[3, 16], [1, 16]], 1);
}

#[test]
fn the_modular_hadamard_transform_has_an_inverse() {
    let (ring, p) = (RINGS[7], Modular::new(u64::MAX - 58).unwrap());
    let x = ring.random(&[3, 16], 1);
    let back = hadamard::ifwht_mod(hadamard::fwht_mod(ring.upload::<2>(&x), -1, p), -1, p);
    assert_eq!(ring.download(back), x.mapv(|x| ring.reduce(x)));
}

#[test]
fn an_empty_batch() {
    for op in TRANSFORMS.into_iter().chain(CONVOLUTIONS) {
        let floats = [[0, 16], [1, 16]].map(|shape| Tensor::<2>::zeros(shape, &device()));
        let ints =
            [[0, 16], [1, 16]].map(|shape| Tensor::<2, burn::tensor::Int>::zeros(shape, &device()));
        assert_eq!(call(op, floats.to_vec(), 1).dims(), [0, 16]);
        assert_eq!(call(op, ints.to_vec(), 1).dims(), [0, 16]);
    }
}

#[test]
fn a_view_along_the_first_axis_matches_the_cpu_functions() {
    let x = (random(&[3, 16], 1) * 100.0).round();
    let view = upload::<2>(&x, &device()).transpose();
    let expected = [
        cpu::subset_zeta(x.t(), 0),
        cpu::subset_mobius(x.t(), 0),
        cpu::superset_zeta(x.t(), 0),
        cpu::superset_mobius(x.t(), 0),
    ];
    for (op, expected) in TRANSFORMS.into_iter().zip(expected) {
        assert_eq!(download(call(op, vec![view.clone()], 0)), expected, "{op}");
    }
    assert_eq!(
        cpu::subset_zeta(&[u32::MAX, 2], 0),
        ndarray::array![u32::MAX, 1]
    );
}
