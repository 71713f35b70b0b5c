//! Integer samples are taken at their value.

use burn::tensor::DType::{self, F32, F64, I16, I32, U8};
use burn::tensor::{Device, Int, Tensor, TensorData};
use burn_butterfly::stft::{self, StftConfig};
use burn_butterfly::{Norm, fft};
use ndarray::ArrayD;
use rstest::rstest;

use crate::support::{Op::Rfft, *};

/// Random values, with both ends of the dtype's range among them.
fn samples(shape: &[usize], dtype: DType) -> ArrayD<f64> {
    let (least, most): (f64, f64) = match dtype {
        I16 => (i16::MIN.into(), i16::MAX.into()),
        I32 => (i32::MIN.into(), i32::MAX.into()),
        U8 => (0.0, u8::MAX.into()),
        _ => unreachable!("no test takes {dtype:?}"),
    };
    let mut values = random(shape, 1).mapv(|x| (least + (x + 1.0) / 2.0 * (most - least)).round());
    (values[[0, 0]], values[[1, 1]]) = (least, most);
    values
}

fn upload_ints(values: &ArrayD<f64>, device: &Device, dtype: DType) -> Tensor<2, Int> {
    let data = TensorData::new(values.iter().map(|&x| x as i64).collect(), values.shape());
    let tensor = Tensor::from_data(data, (device, dtype));
    assert_eq!(tensor.dtype(), dtype);
    tensor
}

#[rstest]
#[case::i16_pcm(I16, 1, 64, 64)]
#[case::u8(U8, 1, 64, 64)]
#[case::words(I32, 1, 64, 64)]
#[case::i16_padded_rows_of_odd_length(I16, 1, 45, 64)]
#[case::i16_odd(I16, 1, 45, 45)]
#[case::i16_prime(I16, 1, 47, 47)]
#[case::i16_first_axis(I16, 0, 64, 64)]
#[case::i16_several_passes(I16, 1, 16_384, 16_384)]
fn rfft_int_is_rfft_in_f32(
    #[case] dtype: DType,
    #[case] dim: usize,
    #[case] len: usize,
    #[case] n: usize,
) {
    let mut shape = [3, 3];
    shape[dim] = len;
    let values = samples(&shape, dtype);
    let spectrum = fft::rfft_int(
        upload_ints(&values, &device(), dtype),
        dim,
        Some(n),
        Norm::Ortho,
    );
    assert_eq!(spectrum.dtype(), F32);
    let call = Call::new(Rfft, n)
        .along(dim as isize)
        .with_norm(Norm::Ortho);
    let actual = download_parts(unpair(spectrum));
    assert_close(&actual, &call.on_cpu(&[values]), TOLERANCE, "spectrum");
}

#[test]
fn a_spectrum_of_samples_joins_a_graph() {
    let (device, values) = (device().autodiff(), samples(&[3, 64], I32));
    let spectrum = fft::rfft_int(upload_ints(&values, &device, I32), 1, None, Norm::Backward);
    let gain = Tensor::<2>::ones([3, 33], &device).require_grad();
    let gradients = (spectrum.re() * gain.clone()).sum().backward();
    let expected = Call::new(Rfft, 64).on_cpu(&[values]);
    let actual = download(gain.grad(&gradients).unwrap());
    assert_close(&[actual], &expected[..1], TOLERANCE, "gradient");
}

#[rstest]
#[case::i16_pcm(I16, F32)]
#[case::u8(U8, F32)]
#[case::words(I32, F32)]
#[case::words_beyond_f32(I32, F64)]
fn stft_int_is_stft_with_the_windows_gradient(#[case] dtype: DType, #[case] float: DType) {
    let (config, values) = (StftConfig::new(20, 5), samples(&[3, 103], dtype));
    let operands = [vec![values.clone()], vec![uneven_window(13)]];
    let expected = Framing::Stft(config).expected(&operands);

    let x = upload_ints(&values, &device(), dtype);
    let device = device().autodiff();
    let window = upload_as::<1>(&operands[1][0], &device, float).require_grad();
    let spectra = stft::stft_int(x, window.clone(), &config);
    assert_eq!(spectra.dtype(), float);
    let weights = pair(upload_parts_as(
        &cotangent(2, &spectra.dims()),
        &device,
        float,
    ));
    let loss = (spectra.clone() * weights.conj()).re().sum();
    let gradient = download(window.grad(&loss.backward()).unwrap());
    assert_near(
        &download_parts(unpair(spectra)),
        &expected.output,
        float,
        "spectra",
    );
    assert_near(&[gradient], &expected.gradients[1], float, "gradient");
}

#[test]
fn an_empty_batch_of_samples_has_empty_spectra() {
    let x = || upload_ints(&ArrayD::zeros(vec![0, 64]), &device(), I32);
    assert_eq!(
        download(fft::rfft_int(x(), 1, None, Norm::Backward).re()).shape(),
        [0, 33]
    );
    let spectra = stft::stft_int(x(), upload(&hann(20), &device()), &StftConfig::new(20, 5));
    assert_eq!(download(spectra.re()).shape(), [0, 11, 13]);
}
