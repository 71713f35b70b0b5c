//! `stft` and `istft`: outputs, and the gradients of the input and the window. The largest are in
//! `every_length`.

mod scale;

use burn::tensor::DType::{F32, F64};
use burn::tensor::{Tensor, s};
use burn_butterfly::cpu;
use burn_butterfly::stft::{self, Padding, StftConfig};
use ndarray::{ArrayD, Axis, Ix1, Ix2, Ix3};
use rstest::rstest;

use crate::support::Framing::*;
use crate::support::*;

/// The frames that most tests share.
fn small() -> StftConfig {
    StftConfig::new(20, 5)
}

/// Each direction of [`small`], with random operands of `batch` rows.
fn both_ways(batch: usize) -> [(Framing, Operands); 2] {
    let with_window = |x| [x, vec![uneven_window(20)]];
    [
        (Stft(small()), with_window(coarse(1, &[batch, 103], 1))),
        (
            Istft(small(), None),
            with_window(coarse(2, &[batch, 11, 21], 1)),
        ),
    ]
}

/// Checks `stft`, then `istft` of random spectra of that shape, dense as `[batch, bins, frames]`.
#[track_caller]
fn check_both_ways(config: StftConfig, samples: usize, taps: usize) {
    let on = (&device(), F32);
    let spectra = Stft(config)
        .check(&[3, samples], uneven_window(taps), on)
        .output;
    Istft(config, Some(samples)).check(spectra[0].shape(), uneven_window(taps), on);
}

#[rstest]
fn every_padding(
    #[values(Padding::Reflect, Padding::Zeros, Padding::Same, Padding::None)] padding: Padding,
    #[values(false, true)] normalized: bool,
) {
    let config = small().with_padding(padding).with_normalized(normalized);
    check_both_ways(config, 103, 20);
    Istft(config, None).check(&[3, 11, 21], uneven_window(20), (&device(), F32));
}

#[rstest]
#[case::short_window(20, 5, 103, 13)]
#[case::three_taps(20, 1, 103, 3)]
#[case::odd(33, 11, 120, 33)]
#[case::prime(47, 10, 200, 40)]
#[case::hop_of_one(20, 1, 103, 20)]
#[case::hop_of_the_window(20, 13, 103, 13)]
#[case::both_mirrors_in_one_frame(20, 5, 11, 20)]
#[case::one_point(1, 1, 7, 1)]
#[case::speech(400, 160, 40_000, 400)]
#[case::several_passes(16_384, 4096, 40_000, 16_384)]
fn frames_of_each_kind(
    #[case] n_fft: usize,
    #[case] hop: usize,
    #[case] samples: usize,
    #[case] taps: usize,
) {
    check_both_ways(StftConfig::new(n_fft, hop), samples, taps);
}

#[test]
fn a_hop_above_n_fft_inverts_only_up_to_the_first_gap() {
    let (config, on) = (StftConfig::new(20, 27), (&device(), F32));
    Stft(config).check(&[3, 103], uneven_window(20), on);
    Istft(config, Some(10)).check(&[3, 11, 4], uneven_window(20), on);
}

#[test]
fn zeros_pad_a_signal_shorter_than_the_padding() {
    check_both_ways(small().with_padding(Padding::Zeros), 3, 20);
}

#[test]
fn an_enormous_hop_gives_one_frame() {
    check_both_ways(StftConfig::new(20, usize::MAX), 103, 20);
}

#[test]
fn double_precision_holds_for_the_window_too() {
    for (call, operands) in both_ways(3) {
        let actual = call.answer(&operands, None, (&device(), F64));
        actual.assert_matches(&call.expected(&operands), F64, &format!("{call:?}"));
    }
}

#[rstest]
fn length_cuts_or_pads_with_zeros(#[values(1, 57, 108, 150)] length: usize) {
    let call = Istft(small(), Some(length));
    let signal = &call
        .check(&[2, 11, 21], uneven_window(20), (&device(), F32))
        .output[0];
    assert_eq!(signal.shape(), [2, length]);
    // The last frame ends with sample 109.
    assert!(
        signal
            .indexed_iter()
            .all(|(at, &x)| (x == 0.0) == (at[1] >= 110))
    );
}

#[rstest]
#[case::past_the_last_whole_hop(StftConfig::new(512, 320), 150_079, 469)]
#[case::many_frames(small(), 149_999, 30_000)]
fn istft_returns_the_whole_signal(
    #[case] config: StftConfig,
    #[case] samples: usize,
    #[case] frames: usize,
) {
    let (x, window) = (random(&[1, samples], 1), uneven_window(config.n_fft));
    let window = upload::<1>(&window, &device());
    let spectra = stft::stft(upload(&x, &device()), window.clone(), &config);
    assert_eq!(spectra.dims()[2], frames);
    let restored = download(stft::istft(spectra, window, &config, Some(samples)));

    // A hop above n_fft/2 can leave the last samples in no frame.
    let seen = (frames - 1) * config.hop_length + config.n_fft / 2;
    let expected = ArrayD::from_shape_fn(x.shape(), |at| if at[1] < seen { x[at] } else { 0.0 });
    assert_near(&[restored], &[expected], F32, "signal");
}

#[rstest]
#[case::first_sample_under_hann(5, |t| t == 0)]
#[case::where_frames_only_touch(20, |t| t % 20 == 0)]
fn a_sample_that_no_window_sees_is_zero(#[case] hop: usize, #[case] is_unseen: fn(usize) -> bool) {
    let call = Istft(StftConfig::new(20, hop).with_padding(Padding::None), None);
    let operands = [coarse(2, &[1, 11, 6], 1), vec![hann(20)]];
    let Answer { output, gradients } = call.answer(&operands, None, (&device(), F32));
    assert!(
        output[0]
            .indexed_iter()
            .all(|(at, &x)| (x == 0.0) == is_unseen(at[1]))
    );

    // Small weights magnify rounding errors. A NaN fails all the same.
    let expected = call.expected(&operands);
    assert_close(&output, &expected.output, 1e-5, "signal");
    assert_close(
        &gradients.concat(),
        &expected.gradients.concat(),
        1e-4,
        "gradients",
    );
}

#[test]
fn silence_has_a_finite_gradient() {
    let polar = |mut x: Vec<_>, mut w: Vec<_>| {
        let spectra = stft::stft(x.remove(0), w.remove(0), &small());
        vec![spectra.clone().abs(), spectra.angle()]
    };
    let operands = [vec![ArrayD::zeros(vec![2, 103])], vec![hann(20)]];
    let Answer { gradients, .. } = Answer::of(polar, &operands, None, (&device(), F32));
    assert!(gradients.concat().iter().flatten().all(|x| x.is_finite()));
}

#[rstest]
fn one_part_of_the_spectra_may_go_unused(
    #[values(0, 1)] used: usize,
    #[values(false, true)] checkpointing: bool,
) {
    let [(call, operands), _] = both_ways(3);
    let mut weights = vec![ArrayD::zeros(vec![3, 11, 21]); 2];
    weights[used] = cotangent(1, &[3, 11, 21]).remove(0);
    let expected = call.answer(&operands, Some(&weights), (&host_device(), F64));

    let device = match checkpointing {
        true => device().autodiff().gradient_checkpointing(),
        false => device(),
    };
    // Checkpointing drops the negations' results, and makes them again for the backward pass.
    let one_part = |mut x: Vec<Tensor<2>>, mut w: Vec<Tensor<1>>| {
        vec![unpair(stft::stft(-x.remove(0), -w.remove(0), &small())).remove(used)]
    };
    let actual = Answer::of(one_part, &operands, None, (&device, F32));
    for (actual, expected) in actual.gradients.iter().zip(&expected.gradients) {
        assert_near(actual, expected, F32, "gradient");
    }
}

#[test]
fn istft_works_with_checkpointing() {
    let [_, (call, operands)] = both_ways(3);
    let device = device().autodiff().gradient_checkpointing();
    let actual = call.answer(&operands, None, (&device, F32));
    actual.assert_matches(&call.expected(&operands), F32, "istft");
}

#[test]
fn a_fixed_window_need_not_be_on_an_autodiff_device() {
    let (x, weights) = (random(&[2, 103], 1), random(&[2, 103], 2));
    let window = upload::<1>(&hann(20), &device());
    let input = upload::<2>(&x, &device().autodiff()).require_grad();
    let spectra = stft::stft(input.clone(), window.clone(), &small());
    let restored = stft::istft(spectra, window, &small(), Some(103));
    let gradients = (restored * upload(&weights, &input.device()))
        .sum()
        .backward();
    let gradient = download(input.grad(&gradients).unwrap());
    assert_near(&[gradient], &[weights], F32, "gradient of the identity");
}

#[rstest]
#[case::transposed(|x: Tensor<2>| x.slice(s![..103, ..3]).transpose())]
#[case::sliced(|x: Tensor<2>| x.slice(s![2..5, 3..106]))]
#[case::flipped(|x: Tensor<2>| x.slice(s![..3, ..103]).flip([0, 1]))]
#[case::expanded(|x: Tensor<2>| x.slice(s![..1, ..103]).expand([3, 103]))]
fn views_are_as_their_copies(#[case] view: fn(Tensor<2>) -> Tensor<2>) {
    let x = view(upload(&random(&[110, 110], 1), &device()));
    let columns = upload::<2>(&random(&[20, 3], 2), &device());
    let window: Tensor<1> = columns.narrow(1, 1, 1).squeeze_dim(1);
    let copies = [vec![download(x.clone())], vec![download(window.clone())]];
    let actual = download_parts(unpair(stft::stft(x, window, &small())));
    assert_near(
        &actual,
        &Stft(small()).expected(&copies).output,
        F32,
        "spectra",
    );
}

#[test]
fn an_empty_batch_gives_the_window_a_zero_gradient() {
    let shapes = [&[0, 11, 21][..], &[0, 100]];
    for ((call, operands), shape) in both_ways(0).into_iter().zip(shapes) {
        let Answer { output, gradients } = call.answer(&operands, None, (&device(), F32));
        assert_eq!(output[0].shape(), shape);
        assert_eq!(
            gradients,
            [operands[0].clone(), vec![ArrayD::zeros(vec![20])]]
        );
    }
}

#[test]
fn a_nan_stays_in_its_row() {
    for (call, mut operands) in both_ways(3) {
        let clean = call.answer(&operands, None, (&device(), F32)).output;
        operands[0][0].index_axis_mut(Axis(0), 1).fill(f64::NAN);
        let spoilt = call.answer(&operands, None, (&device(), F32)).output;
        assert!(spoilt[0].index_axis(Axis(0), 1).iter().all(|x| x.is_nan()));
        for (spoilt, clean) in spoilt.iter().zip(&clean) {
            assert_eq!(
                spoilt.select(Axis(0), &[0, 2]),
                clean.select(Axis(0), &[0, 2])
            );
        }
    }
}

#[test]
fn sums_over_many_frames_are_right_and_have_the_same_bits_twice() {
    for (call, operands) in both_ways(500) {
        let run = || call.answer(&operands, None, (&device(), F32));
        let first = run();
        first.assert_matches(&call.expected(&operands), F32, &format!("{call:?}"));
        assert!(first == run(), "{call:?}");
    }
}

#[test]
fn a_window_gradient_sums_more_frames_than_one_cube_takes() {
    Stft(StftConfig::new(20, 1)).check(&[1, 30_000], uneven_window(20), (&device(), F32));
}

#[test]
fn the_functions_on_arrays_agree() {
    let [(forward, signal), (_, spectra)] = both_ways(3);
    let window = uneven_window(20).into_dimensionality::<Ix1>().unwrap();
    let x = signal[0][0].view().into_dimensionality::<Ix2>().unwrap();
    let actual = cpu::stft(x, &window, &small()).into_dyn();
    assert!(actual.is_standard_layout());
    assert_near(
        &split(&actual),
        &forward.expected(&signal).output,
        F64,
        "stft",
    );

    let x = join(&spectra[0]).into_dimensionality::<Ix3>().unwrap();
    let actual = cpu::istft(&x, &window, &small(), Some(120)).into_dyn();
    let expected = Istft(small(), Some(120)).expected(&spectra).output;
    assert_near(&[actual], &expected, F64, "istft");
}
