//! Wrong calls to the filters and the short-time transforms.

use burn::tensor::{DType, Tensor};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::stft::{self, Padding, StftConfig};
use burn_butterfly::{cpu, fft};
use ndarray::{Array1, Array2, ArrayD};
use rstest::rstest;

use super::{NORM, assert_refused, floats, ints};
use crate::support::{flex_or_gpu, host_device};

/// One value, broadcast.
fn vast<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    Tensor::<D>::zeros([1; D], &flex_or_gpu()).expand(shape)
}

#[rstest]
#[case::no_such_axis([3, 8], [1, 2], 2, Mode::Full, &["`dim` = 2", "-2..2"])]
#[case::no_broadcast([3, 8], [2, 4], 1, Mode::Full, &["[3, 8]", "`kernel` with shape [2, 4]", "broadcast"])]
#[case::empty_signal([3, 0], [1, 2], 1, Mode::Full, &["`x`", "length 0", "from 1 to 2^27"])]
#[case::empty_kernel([3, 8], [1, 0], 1, Mode::Same, &["`kernel`", "length 0", "from 1 to 2^27"])]
#[case::longer_than_the_period([3, 8], [1, 9], 1, Mode::Circular, &["length 9", "Circular", "`x`, 8"])]
fn a_kernel_that_does_not_fit(
    #[case] x: [usize; 2],
    #[case] kernel: [usize; 2],
    #[case] dim: isize,
    #[case] mode: Mode,
    #[case] phrases: &[&str],
) {
    let named = |function| [&[function], phrases].concat();
    assert_refused(
        || filter::convolve(floats(x), floats(kernel), dim, mode),
        &named("convolve:"),
    );
    assert_refused(
        || filter::correlate(floats(x), floats(kernel), dim, mode),
        &named("correlate:"),
    );
    let (x, kernel) = (Array2::<f32>::zeros(x), Array2::zeros(kernel));
    assert_refused(
        || cpu::convolve(&x, &kernel, dim, mode),
        &named("cpu::convolve:"),
    );
}

#[rstest]
#[case::other_bins([1, 4], None, &["`response`", "4 bins", "= 5", "`n` = 8"])]
#[case::bins_of_the_unpadded([1, 5], Some(16), &["5 bins", "= 9", "`n` = 16"])]
#[case::no_broadcast([2, 5], None, &["[3, 8]", "[2, 5]", "broadcast"])]
#[case::zero_n([1, 1], Some(0), &["`n` = 0", "from 1 to 2^27"])]
#[case::vast_n([1, 1], Some(usize::MAX), &["`n` = ", "from 1 to 2^27"])]
fn a_response_that_does_not_fit(
    #[case] response: [usize; 2],
    #[case] n: Option<usize>,
    #[case] phrases: &[&str],
) {
    let call = || filter::filter(floats([3, 8]), floats(response), 1, n);
    assert_refused(call, &[&["filter:"], phrases].concat());
}

#[test]
fn arrays_of_unlike_rank() {
    let (x, kernel) = (ArrayD::<f32>::zeros(vec![3, 8]), ArrayD::zeros(vec![8]));
    let call = || cpu::correlate(&x, &kernel, 1, Mode::Full);
    assert_refused(call, &["cpu::correlate:", "[3, 8]", "[8]", "same rank"]);
}

#[test]
fn operands_of_unlike_dtype() {
    let single = |shape: [usize; 2]| Tensor::<2>::zeros(shape, &host_device());
    let double = || Tensor::<1>::zeros([5], (&host_device(), DType::F64));
    let phrases = |function, weights| [function, weights, "F32", "F64"];
    let (x, config) = (|| single([1, 8]), StftConfig::new(8, 2));
    assert_refused(
        || filter::filter(x(), double().unsqueeze(), 1, None),
        &phrases("filter:", "`response`"),
    );
    assert_refused(
        || filter::convolve(x(), double().unsqueeze(), 1, Mode::Full),
        &phrases("convolve:", "`kernel`"),
    );
    assert_refused(
        || stft::stft(x(), double(), &config),
        &phrases("stft:", "`window`"),
    );
    let spectra = single([5, 3]).unsqueeze().into();
    assert_refused(
        || stft::istft(spectra, double(), &config, None),
        &phrases("istft:", "`window`"),
    );
}

#[test]
fn more_than_a_call_takes() {
    let call = || {
        filter::convolve(
            vast([1 << 16, 1, 8]),
            vast([1, (1 << 15) + 1, 2]),
            2,
            Mode::Same,
        )
    };
    assert_refused(call, &["convolve:", "[65536, 32769, 8]", "2^31"]);
    let call = || filter::convolve(vast([(1 << 27) + 1]), vast([2]), 0, Mode::Same);
    assert_refused(call, &["convolve:", "134217729", "2^27"]);

    let config = StftConfig::new(8, 1);
    assert_refused(
        || stft::stft(vast([1, 1 << 30]), vast([8]), &config),
        &["stft:", "1073741824 samples", "2^30"],
    );
    assert_refused(
        || stft::stft(vast([1 << 12, 1 << 20]), vast([8]), &config),
        &["stft:", "too many rows", "2^31"],
    );
}

#[rstest]
#[case::zero_n_fft(StftConfig::new(0, 1), 1, &["`n_fft` = 0", "from 1 to 2^27"])]
#[case::vast_n_fft(StftConfig::new(usize::MAX, 1), 1, &["`n_fft` = ", "from 1 to 2^27"])]
#[case::zero_hop(StftConfig::new(8, 0), 8, &["`hop_length` = 0", "at least 1"])]
#[case::long_window(StftConfig::new(8, 2), 9, &["`window` has length 9", "`n_fft` = 8"])]
#[case::empty_window(StftConfig::new(8, 2), 0, &["`window` has length 0", "from 1"])]
#[case::negative_padding(StftConfig::new(8, 9).with_padding(Padding::Same), 8, &["`hop_length` = 9", "Same"])]
fn frames_that_do_not_exist(
    #[case] config: StftConfig,
    #[case] taps: usize,
    #[case] phrases: &[&str],
) {
    let named = |function| [&[function], phrases].concat();
    let window = || floats([taps]);
    assert_refused(
        || stft::stft(floats([2, 50]), window(), &config),
        &named("stft:"),
    );
    assert_refused(
        || stft::stft_int(ints([2, 50]), window(), &config),
        &named("stft_int:"),
    );
    assert_refused(
        || stft::istft(floats([2, 5, 7]).into(), window(), &config, None),
        &named("istft:"),
    );
    let (x, window) = (Array2::<f32>::zeros([2, 50]), Array1::zeros(taps));
    assert_refused(|| cpu::stft(&x, &window, &config), &named("cpu::stft:"));
}

#[rstest]
#[case(Padding::Reflect, 5)]
#[case(Padding::Zeros, 1)]
#[case(Padding::Same, 4)]
#[case(Padding::None, 8)]
fn a_signal_too_short_for_its_padding(#[case] padding: Padding, #[case] least: usize) {
    let config = StftConfig::new(8, 2).with_padding(padding);
    let phrases = [
        "stft:",
        &format!("has {} samples", least - 1),
        &format!("{padding:?}"),
        &format!("from {least} to"),
    ];
    assert_refused(
        || stft::stft(floats([2, least - 1]), floats([8]), &config),
        &phrases,
    );
}

#[rstest]
#[case::other_bins([2, 4, 7], 2, None, &["[2, 4, 7]", "[batch, 5, frames]"])]
#[case::no_frame([2, 5, 0], 2, None, &["[2, 5, 0]", "at least one frame"])]
#[case::zero_length([2, 5, 7], 2, Some(0), &["`length` = 0", "from 1 to 2^30"])]
#[case::vast_length([2, 5, 7], 2, Some(usize::MAX), &["`length` = ", "from 1 to 2^30"])]
#[case::only_padding([2, 5, 1], 2, None, &["`length` = 0, the default", "[2, 5, 1]"])]
#[case::gaps([2, 5, 7], 9, None, &["`hop_length` = 9", "in no frame", "`window`, 8"])]
#[case::vast_span([2, 5, 7], usize::MAX, Some(8), &["`hop_length` = ", "2^30"])]
fn spectra_that_make_no_signal(
    #[case] x: [usize; 3],
    #[case] hop: usize,
    #[case] length: Option<usize>,
    #[case] phrases: &[&str],
) {
    let call = || {
        stft::istft(
            floats(x).into(),
            floats([8]),
            &StftConfig::new(8, hop),
            length,
        )
    };
    assert_refused(call, &[&["istft:"], phrases].concat());
}

#[test]
fn integer_samples_are_checked_as_floats_are() {
    assert_refused(
        || fft::rfft_int(ints([3, 8]), 2, None, NORM),
        &["rfft_int:", "`dim` = 2"],
    );
    assert_refused(
        || fft::rfft_int(ints([3, 8]), 1, Some(0), NORM),
        &["rfft_int:", "`n` = 0"],
    );
}

#[test]
fn a_hop_that_is_longer_than_a_short_window() {
    let config = StftConfig::new(1024, 512);
    let phrases = [
        "istft:",
        "`hop_length` = 512",
        "first at 128",
        "`window`, 256",
    ];
    let spectra = floats([1, 513, 4]).into();
    assert_refused(
        || stft::istft(spectra, floats([256]), &config, None),
        &phrases,
    );
    let (spectra, window) = (
        ndarray::Array3::zeros([1, 513, 4]),
        Array1::<f32>::ones(256),
    );
    assert_refused(|| cpu::istft(&spectra, &window, &config, None), &phrases);
}
