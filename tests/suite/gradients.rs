//! Gradients. That of ⟨Ax, y⟩ is Aᵀy, so it must satisfy ⟨Ax, y⟩ = ⟨x, Aᵀy⟩ for every x.

use burn::tensor::{Device, Tensor};
use burn_butterfly::{ComplexTensor, Norm, fft, hadamard};
use ndarray::ArrayD;
use rstest::rstest;

use crate::support::{Op::*, *};

fn training_device(checkpointing: bool) -> Device {
    match checkpointing {
        true => device().autodiff().gradient_checkpointing(),
        false => device().autodiff(),
    }
}

/// Aᵀy for one row, entry by entry: the identity with each basis vector for x.
fn adjoint_by_definition(call: Call, input_len: usize, y: &[ArrayD<f64>]) -> Parts {
    let zeros = vec![ArrayD::zeros(vec![input_len]); call.op.input_parts()];
    let mut adjoint = zeros.clone();
    for (part, j) in ndarray::indices((zeros.len(), input_len)) {
        let mut basis = zeros.clone();
        basis[part][j] = 1.0;
        adjoint[part][j] = dot(&call.by_definition(&basis), y);
    }
    adjoint
}

/// Checks the gradient of a loss on the output parts that `used` marks.
#[track_caller]
fn assert_gradient(call: Call, input_len: usize, used: [bool; 2], device: &Device) {
    let x = random_parts(call.op.input_parts(), &[input_len], 1);
    let output = call.by_definition(&x);
    let mut y = random_parts(output.len(), output[0].shape(), 2);
    let weights = y
        .iter()
        .zip(used)
        .map(|(y, used)| used.then(|| upload(y, device)));
    let actual = call.gradients::<1>(upload_parts(&x, device), weights.collect());

    y.iter_mut()
        .zip(used)
        .for_each(|(y, used)| *y *= f64::from(used));
    let expected = adjoint_by_definition(call, input_len, &y);
    assert_close(&actual, &expected, TOLERANCE, &format!("{call:?}"));
}

#[rstest]
fn the_gradient_is_the_adjoint(
    #[values(Fft, Ifft, Rfft, Irfft, Fwht, Ifwht)] op: Op,
    #[values(1, 2, 16)] n: usize,
    #[values(false, true)] checkpointing: bool,
) {
    for norm in [Norm::Backward, Norm::Ortho, Norm::Forward] {
        let call = Call::new(op, n).with_norm(norm);
        assert_gradient(
            call,
            op.input_len(n),
            [true; 2],
            &training_device(checkpointing),
        );
    }
}

#[rstest]
fn the_gradient_undoes_padding_and_cutting(
    #[values(Fft, Rfft, Irfft)] op: Op,
    #[values(5, 10, 23)] input_len: usize,
) {
    assert_gradient(
        Call::new(op, 16),
        input_len,
        [true; 2],
        &device().autodiff(),
    );
}

/// An odd length has no Nyquist bin, so its last bin counts twice.
#[rstest]
fn the_gradient_undoes_a_cut_to_an_odd_length(#[values(Fft, Rfft, Irfft)] op: Op) {
    assert_gradient(Call::new(op, 5), 10, [true; 2], &device().autodiff());
}

#[rstest]
fn a_loss_may_use_one_part_alone(
    #[values(Fft, Rfft)] op: Op,
    #[values([true, false], [false, true])] used: [bool; 2],
    #[values(false, true)] checkpointing: bool,
) {
    assert_gradient(Call::new(op, 16), 16, used, &training_device(checkpointing));
}

#[rstest]
#[case::long_rows([3, 1 << 16], 1, 1 << 16)]
#[case::long_rows_padded([3, 20_001], 1, 1 << 16)]
#[case::long_rows_cut([3, 70_001], 1, 1 << 16)]
#[case::columns([64, 5], 0, 64)]
fn the_adjoint_identity_holds(
    #[values(Fft, Rfft, Irfft)] op: Op,
    #[case] shape: [usize; 2],
    #[case] dim: isize,
    #[case] n: usize,
) {
    let call = Call::new(op, n).along(dim);
    call.assert_adjoint_identity::<2>(&call.random_input(&shape), &device());
}

#[rstest]
fn an_input_part_may_be_a_constant(#[values(0, 1)] tracked: usize) {
    let (call, device) = (Call::new(Irfft, 16), device().autodiff());
    let mut parts = upload_parts::<1>(&call.random_input(&[16]), &device);
    parts[tracked] = parts[tracked].clone().require_grad();
    let y = random(&[16], 3);
    let output = call.on_tensors(parts.clone()).remove(0);
    let gradients = (output * upload(&y, &device)).sum().backward();

    assert!(parts[1 - tracked].grad(&gradients).is_none());
    let actual = download(parts[tracked].grad(&gradients).unwrap());
    let expected = adjoint_by_definition(call, 9, &[y]).remove(tracked);
    assert_close(&[actual], &[expected], TOLERANCE, "tracked part");
}

/// Every step keeps the energy, so the loss is 4·|x|² and its gradient 8x. The parts are used at
/// unlike depths of the graph, and checkpointing recomputes the cheap steps between transforms.
#[rstest]
fn gradients_flow_through_a_chain(#[values(false, true)] checkpointing: bool) {
    let values = random(&[3, 64], 1);
    let x: Tensor<2> = upload(&values, &training_device(checkpointing)).require_grad();
    let rotated = hadamard::fwht(x.clone() * 2.0, 1, Norm::Ortho);
    let spectrum = fft::rfft(rotated, 1, None, Norm::Ortho);
    let signal = fft::irfft(spectrum.conj(), 1, None, Norm::Ortho);
    let (re, im) = fft::fft(signal, 1, None, Norm::Ortho).into_parts();
    let swapped = ComplexTensor::from_parts(im, re * 0.5 * -2.0);
    let (re, im) = fft::ifft(swapped, 1, None, Norm::Ortho).into_parts();
    let gradients = (re.clone() * re + im.clone() * im).sum().backward();

    let actual = download(x.grad(&gradients).unwrap());
    assert_close(&[actual], &[values * 8.0], 4.0 * TOLERANCE, "chain");
}

/// The graph is the same on every backend, and on Flex `can_mut` counts a buffer's holders.
#[rstest]
fn the_backward_pass_holds_on_to_no_tensor(#[values(Fft, Rfft, Irfft, Fwht)] op: Op) {
    let (call, device) = (Call::new(op, 64), Device::flex().autodiff());
    let input = upload_parts::<1>(&call.random_input(&[64]), &device);
    let input: Vec<_> = input.into_iter().map(Tensor::require_grad).collect();
    let output = call.on_tensors(input.clone());
    assert!(output.iter().all(Tensor::is_tracked));
    assert!(input.iter().chain(&output).all(Tensor::can_mut));
}
