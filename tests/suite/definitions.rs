//! The float transforms against their O(n²) definitions.

use burn::tensor::Tensor;
use burn_butterfly::{Norm, cpu, fft};
use rstest::rstest;

use crate::support::{Op::*, *};

#[rstest]
fn every_norm(
    #[values(Fft, Ifft, Rfft, Irfft, Fwht, Ifwht)] op: Op,
    #[values(1, 2, 4, 16, 64, 512)] n: usize,
) {
    for norm in [Norm::Backward, Norm::Ortho, Norm::Forward] {
        let call = Call::new(op, n).with_norm(norm);
        call.assert_matches_definition::<2>(&call.random_input(&[3, n]), &device());
    }
}

#[rstest]
fn hermitian_transforms(#[values(Hfft, Ihfft)] op: Op, #[values(15, 64)] n: usize) {
    for norm in [Norm::Backward, Norm::Ortho, Norm::Forward] {
        let call = Call::new(op, n).with_norm(norm);
        call.assert_matches_definition::<2>(&call.random_input(&[3, n]), &device());
    }
}

#[rstest]
fn the_2d_functions_take_the_last_two_axes(
    #[values(Fft, Ifft, Rfft, Irfft)] op: Op,
    #[values(false, true)] resized: bool,
) {
    let sizes = resized.then_some([8, 12]);
    let (norm, dims) = (Norm::Forward, &[2, 3]);
    let call = NdCall {
        norm,
        ..NdCall::new(op, dims, sizes.as_ref().map(|sizes| &sizes[..]))
    };
    let x = call.random_input(&if resized {
        [1, 3, 9, 13]
    } else {
        [1, 3, 8, op.input_len(12)]
    });
    let mut parts = upload_parts::<4>(&x, &device());
    let (on_device, on_cpu) = match op {
        Fft => (
            unpair(fft::fft2(pair(parts), sizes, norm)),
            split(&cpu::fft2(&join(&x), sizes, norm)),
        ),
        Ifft => (
            unpair(fft::ifft2(pair(parts), sizes, norm)),
            split(&cpu::ifft2(&join(&x), sizes, norm)),
        ),
        Rfft => (
            unpair(fft::rfft2(parts.remove(0), sizes, norm)),
            split(&cpu::rfft2(&x[0], sizes, norm)),
        ),
        _ => (
            vec![fft::irfft2(pair(parts), sizes, norm)],
            vec![cpu::irfft2(&join(&x), sizes, norm)],
        ),
    };
    let expected = call.by_definition(&x);
    assert_close(&download_parts(on_device), &expected, TOLERANCE, "device");
    assert_close(&on_cpu, &expected, F64_TOLERANCE, "cpu");
}

#[rstest]
fn the_length_defaults_to_that_of_the_axis(#[values(Fft, Ifft, Rfft, Irfft)] op: Op) {
    let call = Call {
        n: None,
        ..Call::new(op, 64)
    };
    call.assert_matches_definition::<1>(&call.random_input(&[64]), &device());
}

#[rstest]
fn n_pads_and_cuts(
    #[values(Fft, Ifft, Rfft, Irfft)] op: Op,
    #[values(1, 21, 32, 63, 65, 150)] input_len: usize,
) {
    let input = random_parts(op.input_parts(), &[3, input_len], 1);
    Call::new(op, 64).assert_matches_definition::<2>(&input, &device());
}

#[rstest]
fn the_cpu_path_matches_in_f64(
    #[values(Fft, Ifft, Rfft, Irfft, Hfft, Ihfft, Fwht, Ifwht)] op: Op,
    #[values(0, -1)] dim: isize,
) {
    let call = Call::new(op, 64).along(dim);
    let input = call.random_input(&[64, 64]);
    assert_close(
        &call.on_cpu(&input),
        &call.by_definition(&input),
        F64_TOLERANCE,
        "cpu",
    );
}

#[rstest]
fn the_cpu_path_matches_along_several_axes(
    #[values(Fft, Ifft, Rfft, Irfft)] op: Op,
    #[values(None, Some(&[4, 9, 7][..]))] sizes: Option<&[usize]>,
) {
    let call = NdCall::new(op, &[-1, 2, 0], sizes);
    let input = call.random_input(&[6, 2, 7, 5]);
    assert_close(
        &call.on_cpu(&input),
        &call.by_definition(&input),
        F64_TOLERANCE,
        "cpu",
    );
}

#[test]
fn a_real_tensor_is_a_complex_one_with_no_imaginary_part() {
    let x = random(&[3, 64], 1);
    let tensor: Tensor<2> = upload(&x, &device());
    let (re, im) = fft::fft(tensor, -1, None, Norm::Backward).into_parts();
    let expected = Call::new(Fft, 64).by_definition(&[x]);
    assert_close(&download_parts([re, im]), &expected, TOLERANCE, "fft");
}
