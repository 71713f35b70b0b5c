//! `istft` does not depend on the scale of its window, and gives 0 where the window does not reach.

use burn::signal::blackman_window;
use burn::tensor::DType::{self, F32, F64};
use burn::tensor::{Int, Tensor};
use burn_butterfly::stft::{self, Padding, StftConfig};
use burn_butterfly::{ComplexTensor, cpu};
use ndarray::{Array1, Array2, Array3, ArrayD, array};
use num_complex::Complex;
use rstest::rstest;

use super::small;
use crate::support::*;

/// The squares of most of these windows leave the range of their type.
#[rstest]
#[case(F32, -100)]
#[case(F32, -23)]
#[case(F32, 100)]
#[case(F64, -900)]
#[case(F64, 900)]
fn only_the_gradients_scale_with_the_operands(#[case] dtype: DType, #[case] exponent: i32) {
    let (call, scale) = (Framing::Istft(small(), None), 1.5 * 2f64.powi(exponent));
    let scaled = |parts: &Parts| Vec::from_iter(parts.iter().map(|part| part * scale));
    let operands = [coarse(2, &[3, 11, 21], 1), vec![hann(20)]];
    let mut actual = call.answer(&operands.each_ref().map(scaled), None, (&device(), dtype));
    actual.gradients = actual.gradients.each_ref().map(scaled);
    actual.assert_matches(&call.expected(&operands), dtype, "istft");
}

#[rstest]
fn arrays_come_back_under_any_scale(#[values(1e-36, 1e-6, 1e36)] scale: f32) {
    let (x, config) = (array![[1.0, 2.0, 3.0, 4.0]], StftConfig::new(4, 2));
    let window = Array1::from_elem(4, scale);
    let restored = cpu::istft(&cpu::stft(&x, &window, &config), &window, &config, None);
    assert!((&restored - x).iter().all(|e| e.abs() < 1e-6), "{restored}");
}

#[test]
fn audio_of_24_bits_comes_back_under_a_window_that_scales_it() {
    let pcm = (random(&[3, 103], 1) * 8_388_607.0).round();
    let samples: Tensor<2, Int> = upload(&pcm, &device()).int();
    let window = upload::<1>(&hann(20), &device()) / 8_388_608.0;
    let spectra = stft::stft_int(samples, window.clone(), &small());
    let restored = download(stft::istft(spectra, window, &small(), Some(103)));
    assert_near(&[restored], &[pcm], F32, "signal");
}

/// The weight on sample 1 is 6e-7.
#[test]
fn doubles_come_back_under_the_thin_ends_of_a_long_window() {
    let config = StftConfig::new(4096, 1024).with_padding(Padding::None);
    let (x, window) = (Array2::<f64>::ones([1, 8192]), hann(4096));
    let taps = upload_as::<1>(&window, &device(), F64);
    let signal = upload_as(&x.clone().into_dyn(), &device(), F64);
    let spectra = stft::stft(signal, taps.clone(), &config);
    let on_tensors = download(stft::istft(spectra, taps, &config, None));
    let window = window.as_slice().unwrap();
    let on_arrays = cpu::istft(&cpu::stft(&x, window, &config), window, &config, None);
    for restored in [on_tensors, on_arrays.into_dyn()] {
        assert_eq!(restored[[0, 0]], 0.0);
        assert!(restored.iter().skip(1).all(|x| (x - 1.0).abs() < 1e-8));
    }
}

/// The first weight of a Blackman window is 0.42 - 0.5 + 0.08, which floats do not make zero.
#[test]
fn the_rounding_error_of_a_zero_weight_is_not_divided_by() {
    let mut window = download(blackman_window(20, true, &device()));
    window[0] = f64::from(0.42f32 - 0.5 + 0.08);
    assert!(window[0] != 0.0);
    let call = Framing::Istft(small().with_padding(Padding::None), None);
    let operands = [coarse(2, &[3, 11, 21], 1), vec![window]];
    let signal = &call.answer(&operands, None, (&device(), F32)).output[0];
    assert!(
        signal
            .indexed_iter()
            .all(|(at, &x)| (x == 0.0) == (at[1] == 0))
    );
}

#[test]
fn a_window_of_zeros_gives_zeros() {
    let operands = [coarse(2, &[3, 11, 21], 1), vec![ArrayD::zeros(vec![20])]];
    let Answer { output, gradients } =
        Framing::Istft(small(), None).answer(&operands, None, (&device(), F32));
    let parts = [output, gradients.concat()].concat();
    assert!(parts.iter().flatten().all(|&x| x == 0.0));
}

/// Sample 0 has a weight of zero, and the last four lie past the last frame.
#[rstest]
fn an_unseen_sample_is_zero_whatever_its_frame_holds(
    #[values(f64::NAN, f64::INFINITY)] bin: f64,
    #[values(false, true)] window_is_trained: bool,
) {
    let (config, length) = (StftConfig::new(8, 4).with_padding(Padding::None), Some(20));
    let (part, window) = (ArrayD::from_elem(vec![2, 5, 3], bin), hann(8));
    let device = device().autodiff();
    let spectra = ComplexTensor::from_parts(upload(&part, &device), upload(&part, &device));
    let taps = upload::<1>(&window, &device).set_require_grad(window_is_trained);
    let on_tensors = download(stft::istft(spectra, taps, &config, length));
    let spectra = Array3::from_elem([2, 5, 3], Complex::new(bin, bin));
    let on_arrays = cpu::istft(&spectra, window.as_slice().unwrap(), &config, length);
    for signal in [on_tensors, on_arrays.into_dyn()] {
        for (at, &sample) in signal.indexed_iter() {
            assert_eq!(sample == 0.0, !(1..16).contains(&at[1]), "{signal}");
        }
    }
}
