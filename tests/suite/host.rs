//! What only the CPU path does so far: any length, f64 and half precision. These run on a CPU
//! device whichever device is under test.

use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::{Norm, fft};
use ndarray::ArrayD;
use rstest::rstest;

use crate::support::{Op::*, *};

#[rstest]
fn any_length(#[values(Fft, Ifft, Rfft, Irfft)] op: Op, #[values(3, 5, 12, 97, 400)] n: usize) {
    let call = Call::new(op, n);
    call.assert_matches_definition::<2>(&call.random_input(&[3, n]), &host_device());
}

#[test]
fn irfft_does_not_round_its_length_up() {
    let call = Call {
        n: None,
        ..Call::new(Irfft, 400)
    };
    call.assert_matches_definition::<1>(&random_parts(2, &[201], 1), &host_device());
}

/// An odd length has no Nyquist bin, so its last bin counts twice.
#[rstest]
fn the_adjoint_identity_holds_at_an_odd_length(#[values(Fft, Rfft, Irfft)] op: Op) {
    let (call, device) = (Call::new(op, 5), host_device().autodiff());
    let x = random_parts(op.input_parts(), &[10], 1);
    let output = call.by_definition(&x);
    let y = random_parts(output.len(), output[0].shape(), 2);
    let weights = upload_parts::<1>(&y, &device).into_iter().map(Some);
    let gradient = call.gradients(upload_parts(&x, &device), weights.collect());
    assert!((dot(&x, &gradient) - dot(&output, &y)).abs() < 1e-5);
}

#[rstest]
#[case::f64(host_device(), DType::F64, 2e-15)]
#[case::f16(Device::flex(), DType::F16, 4e-4)]
#[case::bf16(Device::flex(), DType::BF16, 3e-3)]
fn a_result_has_the_dtype_of_its_input_and_is_rounded_once(
    #[values(Fft, Rfft, Irfft, Fwht)] op: Op,
    #[case] device: Device,
    #[case] dtype: DType,
    #[case] tolerance: f64,
) {
    let call = Call::new(op, 1024);
    let upload = |part| upload_as::<2>(&(part / 3.0), &device, dtype).flip([1]);
    let input: Vec<_> = call
        .random_input(&[2, 1024])
        .into_iter()
        .map(upload)
        .collect();
    let expected = call.by_definition(&download_parts(input.clone()));
    let output = call.on_tensors(input);
    assert!(output.iter().all(|part| part.dtype() == dtype));
    assert_close(&download_parts(output), &expected, tolerance, "result");
}

#[test]
fn half_precision_does_not_overflow_inside() {
    let ones = Tensor::<1>::ones([1 << 17], (&Device::flex(), DType::F16));
    let spectrum = download(fft::rfft(ones, 0, None, Norm::Forward).abs());
    let impulse = ArrayD::from_shape_fn(spectrum.shape(), |k| f64::from(k[0] == 0));
    assert_eq!(spectrum, impulse);
}

#[rstest]
fn the_backward_pass_holds_on_to_no_tensor(#[values(Fft, Rfft, Irfft, Fwht)] op: Op) {
    let (call, device) = (Call::new(op, 64), Device::flex().autodiff());
    let input = upload_parts::<1>(&call.random_input(&[64]), &device);
    let input: Vec<_> = input.into_iter().map(Tensor::require_grad).collect();
    let output = call.on_tensors(input.clone());
    assert!(output.iter().all(Tensor::is_tracked));
    assert!(input.iter().chain(&output).all(Tensor::can_mut));
}
