//! Faults of Fourier and Hadamard transforms, at lengths that take each path through the kernels.

use std::thread;

use burn::tensor::{Device, Tensor};
use ndarray::{ArrayD, Axis};
use rstest::rstest;

use crate::support::{Op::*, *};

#[test]
fn irfft_does_not_round_its_length_up() {
    let call = Call {
        n: None,
        ..Call::new(Irfft, 400)
    };
    call.assert_matches_definition::<2>(&random_parts(2, &[3, 201], 1), &device());
}

#[rstest]
fn irfft_ignores_imaginary_dc_and_nyquist(#[values(2, 64, 74, 8192, 1 << 16)] n: usize) {
    let ones = [ArrayD::ones(vec![n])];
    let mut spectrum = Call::new(Rfft, n).on_device::<1>(&ones, &device());
    spectrum[1][0] += 100.0;
    spectrum[1][n / 2] -= 100.0;
    let restored = Call::new(Irfft, n).on_device::<1>(&spectrum, &device());
    assert_close(&restored, &ones, TOLERANCE, "irfft");
}

#[rstest]
fn rfft_gives_exact_zeros_at_dc_and_nyquist(
    #[values(1, 2, 15, 37, 64, 74, 8192, 1 << 16)] n: usize,
) {
    let call = Call::new(Rfft, n);
    let im = call
        .on_device::<2>(&call.random_input(&[3, n]), &device())
        .remove(1);
    for row in im.rows() {
        assert_eq!(row[0], 0.0);
        assert!(n % 2 == 1 || row[n / 2] == 0.0, "{}", row[n / 2]);
    }
}

#[rstest]
fn a_row_of_nan_touches_no_other(
    #[values(Fft, Rfft, Irfft, Fwht)] op: Op,
    #[values(4, 64, 1 << 16)] n: usize,
) {
    assert_rows_stay_apart(op, n);
}

/// Two real rows of odd length could be packed as one complex row, which would mix them.
#[rstest]
fn a_row_of_nan_of_odd_length_touches_no_other(
    #[values(Rfft, Irfft)] op: Op,
    #[values(15, 37)] n: usize,
) {
    assert_rows_stay_apart(op, n);
}

fn assert_rows_stay_apart(op: Op, n: usize) {
    let call = Call::new(op, n);
    let mut input = call.random_input(&[7, n]);
    let clean = call.on_device::<2>(&input, &device());
    for part in &mut input {
        part.index_axis_mut(Axis(0), 3).fill(f64::NAN);
    }
    let spoiled = call.on_device::<2>(&input, &device());

    assert!(spoiled[0].index_axis(Axis(0), 3).iter().all(|x| x.is_nan()));
    for (spoiled, clean) in spoiled.iter().zip(&clean) {
        let others = |part: &ArrayD<f64>| part.select(Axis(0), &[0, 1, 2, 4, 5, 6]);
        assert!(others(spoiled) == others(clean), "another row changed");
    }
}

#[rstest]
fn a_held_input_is_unchanged_and_gives_the_same_bits_again(
    #[values(Fft, Ifft, Rfft, Irfft, Fwht)] op: Op,
    #[values(64, 1 << 16)] n: usize,
) {
    let call = Call::new(op, n);
    assert_repeatable::<2>(call, call.random_input(&[3, n]));
}

#[rstest]
#[case::prime_lengths(Fft, [1, 3, 37, 41])]
#[case::real_inverse_in_one_tile(Irfft, [1, 3, 8, 7])]
#[case::real_inverse_in_stages(Irfft, [1, 2, 96, 51])]
fn a_held_image_is_unchanged_and_gives_the_same_bits_again(
    #[case] op: Op,
    #[case] shape: [usize; 4],
) {
    let call = NdCall::new(op, &[-2, -1], None);
    assert_repeatable::<4>(call, call.random_input(&shape));
}

fn assert_repeatable<const D: usize>(call: impl Transform, input: Parts) {
    let held = upload_parts::<D>(&input, &device());
    let first = download_parts(call.on_tensors(held.clone()));

    // Leaves NaN in whatever scratch memory the next call reuses.
    let poison: Parts = input.iter().map(|part| part * f64::NAN).collect();
    call.on_device::<D>(&poison, &device());

    assert!(
        download_parts(call.on_tensors(held.clone())) == first,
        "the result changed"
    );
    assert!(download_parts(held) == input, "the input changed");
}

#[rstest]
fn one_tensor_may_be_both_parts(#[values(Fft, Irfft)] op: Op) {
    let call = Call::new(op, 64);
    let part = random(&[3, op.input_len(64)], 1);
    let actual = download_parts(call.on_tensors::<2>(vec![upload(&part, &device()); 2]));
    assert_close(
        &actual,
        &call.by_definition(&vec![part; 2]),
        TOLERANCE,
        "shared part",
    );
}

#[rstest]
#[case(Fft, 7)]
#[case(Rfft, 7)]
#[case(Irfft, 7)]
#[case(Fwht, 8)]
fn an_empty_batch_has_an_empty_output_and_gradient(#[case] op: Op, #[case] n: usize) {
    let (call, device) = (Call::new(op, n), device().autodiff());
    let (input_shape, output_shape) = ([0, 3, op.input_len(n)], [0, 3, op.inverse().input_len(n)]);
    let input =
        || Vec::from_iter((0..op.input_parts()).map(|_| Tensor::zeros(input_shape, &device)));
    for part in download_parts(call.on_tensors::<3>(input())) {
        assert_eq!(part.shape(), output_shape);
    }
    let weights = vec![Some(Tensor::zeros(output_shape, &device)); 2];
    for gradient in call.gradients(input(), weights) {
        assert_eq!(gradient.shape(), input_shape);
    }
}

#[rstest]
fn an_empty_batch_of_images_has_an_empty_output(#[values(Fft, Rfft, Irfft)] op: Op) {
    let input = vec![Tensor::<3>::zeros([0, 3, 7], &device()); op.input_parts()];
    for part in download_parts(NdCall::new(op, &[1, 2], Some(&[4, 7])).on_tensors(input)) {
        assert_eq!(part.shape(), [0, 4, op.inverse().input_len(7)]);
    }
}

#[rstest]
fn an_empty_axis_is_padded_to_zeros(#[values(Fft, Rfft, Irfft)] op: Op) {
    let input = vec![Tensor::<2>::zeros([3, 0], &device()); op.input_parts()];
    for part in download_parts(Call::new(op, 64).on_tensors(input)) {
        assert_eq!(
            part,
            ArrayD::<f64>::zeros(vec![3, op.inverse().input_len(64)])
        );
    }
}

#[rstest]
#[case(Fft, [70_000, 8])]
#[case(Rfft, [70_000, 8])]
#[case(Irfft, [70_000, 8])]
#[case(Fwht, [70_000, 8])]
#[case(Fft, [1 << 22, 4])]
#[case(Fwht, [1 << 22, 4])]
fn more_rows_than_a_grid_axis_holds(#[case] op: Op, #[case] shape: [usize; 2]) {
    let call = Call::new(op, shape[1]);
    let input = call.random_input(&shape);
    let actual = call.on_device::<2>(&input, &device());
    assert_close(&actual, &call.on_cpu(&input), TOLERANCE, "all rows");

    let last = |parts: &Parts| {
        Parts::from_iter(
            parts
                .iter()
                .map(|part| part.select(Axis(0), &[shape[0] - 1])),
        )
    };
    assert_close(
        &last(&actual),
        &call.by_definition(&last(&input)),
        TOLERANCE,
        "last row",
    );
}

#[test]
fn sixteen_threads_get_the_serial_results() {
    let run = |index: usize| {
        let n = [64, 512, 8192, 1 << 16][index / 4];
        let op = [Fft, Rfft, Irfft, Fwht][index % 4];
        // One group takes a prime length, whose chirp the threads then race to build.
        let call = Call::new(op, if n == 512 && op != Fwht { 1009 } else { n });
        let n = call.n.unwrap();
        call.on_device::<2>(&call.random_input(&[3, n]), &device())
    };
    let together: Vec<Parts> = thread::scope(|scope| {
        let threads: Vec<_> = (0..16)
            .map(|index| scope.spawn(move || run(index)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    for (index, result) in together.into_iter().enumerate() {
        assert!(result == run(index), "thread {index} got another result");
    }
}

#[test]
fn one_transform_alternates_between_two_devices() {
    let call = Call::new(Fft, 37);
    let input = call.random_input(&[3, 37]);
    for device in [
        device(),
        second_device(),
        device().autodiff(),
        Device::flex(),
        second_device(),
    ] {
        call.assert_matches_definition::<2>(&input, &device);
    }
}
