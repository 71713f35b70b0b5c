//! Sweeps and long rows for `Hadamard` and `zeta`.

use burn::tensor::DType::{self, F32, F64, I32, I64, U32, U64};
use burn_butterfly::cpu;
use burn_butterfly::hadamard::Hadamard;
use burn_butterfly::nn::HadamardRotationConfig;
use rstest::rstest;

use crate::support::sets::*;
use crate::support::*;

#[rstest]
fn model_widths_and_long_rows(
    #[values(1536, 3584, 4864, 5120, 11008, 13824, 14336, 18944, 28672, 1020 * 8, 1 << 17, 12 << 14)]
    n: usize,
) {
    let (matrix, x) = (Hadamard::new(n).unwrap(), random_parts(1, &[3, n], 1));
    for call in MatrixCall::both(&matrix, -1) {
        call.assert_matches_cpu::<2>(&x, &device());
    }
}

#[rstest]
fn wide_layers(
    #[values((4864, 4864), (14336, 14336), (13696, 128), (12 << 14, 12 << 14))] lengths: (
        usize,
        usize,
    ),
    #[values(F32, F64)] dtype: DType,
) {
    let matrix = Hadamard::block_diagonal(lengths.0, lengths.1).unwrap();
    let layer = HadamardRotationConfig::new(lengths.0).init_with(matrix.clone(), &device());
    for call in MatrixCall::both(&matrix, -1) {
        call.check_layer(layer.clone(), 3, (&device(), dtype));
    }
}

#[test]
fn a_base_beside_each_short_power_of_two() {
    for n in (0..8).map(|m| 20 << m) {
        let matrix = Hadamard::new(n).unwrap();
        let [call, _] = MatrixCall::both(&matrix, 0);
        call.assert_matches_definition::<2>(&random_parts(1, &[n, 2], 1), &device());
    }
}

#[rstest]
fn every_operation_in_every_ring(#[values(0, 1, 2, 3, 4, 5, 6, 7)] ring: usize) {
    for op in TRANSFORMS.into_iter().chain(["fwht"]) {
        RINGS[ring].check_transform(op, [2, 32, 3], 1);
    }
    for op in CONVOLUTIONS {
        RINGS[ring].check_convolution(op, [[2, 32, 3], [2, 32, 1]], 1);
    }
}

#[test]
fn a_small_prime_in_a_wide_dtype() {
    for op in CONVOLUTIONS {
        Ring(I64, Some(3)).check_convolution(op, [[32]; 2], 0);
    }
}

#[rstest]
fn the_shortest_rows(#[values(1, 2, 4)] n: usize) {
    for (transform, convolution) in TRANSFORMS.into_iter().zip(CONVOLUTIONS) {
        check_float_transform(transform, [n, 3], 0, (&device(), F32));
        check_float_convolution(convolution, [[n, 3]; 2], 0, (&device(), F32));
        for ring in [RINGS[2], RINGS[4]] {
            ring.check_transform(transform, [n, 3], 0);
            ring.check_convolution(convolution, [[n, 3]; 2], 0);
        }
    }
}

#[test]
fn long_sums_over_sets() {
    let ops = TRANSFORMS.into_iter().chain(["fwht"]).cycle();
    for (ring, op) in RINGS.into_iter().zip(ops) {
        ring.check_transform(op, [2, 1 << 17], 1);
    }
    let x = random(&[2, 1 << 17], 1);
    let actual = download(call("superset_mobius", vec![upload::<2>(&x, &device())], 1));
    assert_close(
        &[actual],
        &[cpu::superset_mobius(&x, 1)],
        TOLERANCE,
        "a long row",
    );
}

/// Above 2^20, 64-bit words need two moduli.
#[rstest]
fn long_xor_convolutions_wrap_exactly(
    #[values(I32, U32, I64, U64)] dtype: DType,
    #[values(20, 22)] log: u32,
) {
    Ring(dtype, None).check_some_sets("xor_convolve", 1 << log);
}
