//! Every length from 1 to 1024, and the lengths round each longer power of two; then sweeps and
//! long rows for the filters and the STFT. This takes too long to compile on a software GPU.

mod butterfly;
mod ntt;
mod sums;

use burn::tensor::DType::F32;
use burn::tensor::Tensor;
use burn_butterfly::filter::Mode;
use burn_butterfly::stft::{self, StftConfig};
use rstest::rstest;

use crate::support::{Op::*, *};

/// A GPU compiles a kernel for each, so there the inverses take turns, each at odd and even
/// lengths and at primes.
fn ops(n: usize) -> &'static [Op] {
    match n % 6 {
        _ if is_cpu() => &[Fft, Rfft, Ifft, Irfft],
        3 => &[Fft, Rfft, Ifft, Irfft],
        4 | 5 => &[Fft, Rfft, Ifft],
        _ => &[Fft, Rfft, Irfft],
    }
}

#[rstest]
fn sixteen_lengths(
    #[values(
        1, 17, 33, 49, 65, 81, 97, 113, 129, 145, 161, 177, 193, 209, 225, 241, 257, 273, 289, 305,
        321, 337, 353, 369, 385, 401, 417, 433, 449, 465, 481, 497, 513, 529, 545, 561, 577, 593,
        609, 625, 641, 657, 673, 689, 705, 721, 737, 753, 769, 785, 801, 817, 833, 849, 865, 881,
        897, 913, 929, 945, 961, 977, 993, 1009
    )]
    first: usize,
) {
    for n in first..first + 16 {
        for &op in ops(n) {
            let call = Call::new(op, n);
            call.assert_matches_definition::<2>(&call.random_input(&[2, n]), &device());
        }
    }
}

/// The longest row that fits a tile, with or without Bluestein's padding, lies among these.
#[rstest]
fn each_side_of_a_power_of_two(#[values(11, 12, 13, 14, 15, 16)] log_n: u32) {
    let power = 1 << log_n;
    for n in [power / 8 * 7, power - 1, power + 1, power / 8 * 9] {
        for &op in ops(n) {
            let call = Call::new(op, n);
            call.assert_matches_cpu::<2>(&call.random_input(&[2, n]), &device());
        }
    }
}

/// Each mode meets every relation between two short lengths. A GPU takes a sample of them.
/// There are eight channels because a lone sum may cancel, and then has no small relative error.
#[rstest]
fn convolutions_of_short_rows(#[values(1, 2, 3, 8, 13, 17, 31, 100)] len: usize) {
    let step = if is_cpu() { 1 } else { 6 };
    for taps in (1..=20).step_by(step) {
        for mode in MODES
            .into_iter()
            .filter(|&mode| mode != Mode::Circular || taps <= len)
        {
            Filtering::Convolve(mode).check([2, 8, len], [1, 8, taps], 2, (&device(), F32));
            Filtering::Correlate(mode).check([1, 8, len], [2, 8, taps], 2, (&device(), F32));
        }
    }
}

#[rstest]
fn filters_and_frames(
    #[values(2, 3, 4, 6, 13, 17, 26, 31, 62, 243, 400, 1001, 1009, 4096)] n: usize,
) {
    let on = (&device(), F32);
    Filtering::Filter(None).check([3, n], [1, n / 2 + 1], 1, on);
    let config = StftConfig::new(n, n.div_ceil(3));
    let spectra = Framing::Stft(config)
        .check(&[2, 4 * n + 1], uneven_window(n), on)
        .output;
    Framing::Istft(config, None).check(spectra[0].shape(), uneven_window(n), on);
}

/// The first two fill the largest tile, and the others take several passes on any device.
#[rstest]
#[case::filter_fills_a_tile(Filtering::Filter(None), 32_768, 16_385)]
#[case::convolution_fills_a_tile(Filtering::Convolve(Mode::Causal), 16_384, 16_384)]
#[case::filter(Filtering::Filter(None), 131_072, 65_537)]
#[case::padded_filter(Filtering::Filter(Some(131_072)), 70_001, 65_537)]
#[case::odd_filter(Filtering::Filter(None), 50_625, 25_313)]
#[case::prime_filter(Filtering::Filter(None), 40_009, 20_005)]
#[case::causal(Filtering::Convolve(Mode::Causal), 40_000, 40_000)]
#[case::same(Filtering::Correlate(Mode::Same), 40_000, 40_000)]
#[case::circular(Filtering::Correlate(Mode::Circular), 40_000, 40_000)]
#[case::long_signal(Filtering::Convolve(Mode::Valid), 300_000, 20_000)]
fn long_filters(#[case] call: Filtering, #[case] len: usize, #[case] weights: usize) {
    call.check([2, 1, len], [1, 2, weights], 2, (&device(), F32));
}

#[rstest]
fn long_frames(#[values(65_536, 40_009)] n: usize) {
    let (config, on) = (StftConfig::new(n, n / 2), (&device(), F32));
    let spectra = Framing::Stft(config)
        .check(&[2, 2 * n], uneven_window(n), on)
        .output;
    Framing::Istft(config, None).check(spectra[0].shape(), uneven_window(n), on);
}

/// The frames hold more than 2^24 values, so a GPU takes them in pieces. A round trip is the
/// identity whatever the window, which gives both gradients.
#[rstest]
#[case::many_rows(70, 16_000)]
#[case::one_long_row(1, 1_100_000)]
fn a_large_round_trip(#[case] batch: usize, #[case] samples: usize) {
    let config = StftConfig::new(512, 32);
    // The window is two tensors, whose gradients are large and cancel.
    let operands = [coarse(1, &[batch, samples], 1), vec![hann(512); 2]];
    let round_trip = |mut x: Vec<_>, w: Vec<Tensor<1>>| {
        let spectra = stft::stft(x.remove(0), w[0].clone(), &config);
        assert!(batch * spectra.dims()[2] * 512 > 1 << 24);
        vec![stft::istft(spectra, w[1].clone(), &config, Some(samples))]
    };
    let Answer { output, gradients } =
        Answer::of(round_trip, &operands, Some(&operands[0]), (&device(), F32));
    assert_near(&output, &operands[0], F32, "signal");
    assert_near(&gradients[0], &operands[0], F32, "gradient for the signal");
    let [analysis, synthesis] = [&gradients[1][..1], &gradients[1][1..]];
    assert_close(
        analysis,
        &[-&synthesis[0]],
        1e-5,
        "gradients for the window",
    );

    // The loss is ⟨x, x⟩, and linear in the first window.
    let ratio = dot(analysis, &operands[1][..1]) / dot(&operands[0], &operands[0]);
    assert!((ratio - 1.0).abs() < 1e-5, "{ratio}");
}
