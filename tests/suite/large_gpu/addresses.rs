//! Tensors of more than 2^32 elements, whose offsets pass 32 bits.

use burn::tensor::kind::Basic;
use burn::tensor::{DType, Device, Int, Tensor};
use burn_butterfly::butterfly::{self, StrideOrder};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::hadamard::{self, Hadamard};
use burn_butterfly::ntt::{BABY_BEAR, Ntt, NttConfig};
use burn_butterfly::stft::{self, StftConfig};
use burn_butterfly::{ComplexTensor, Norm, fft, zeta};
use ndarray::ArrayD;
use rstest::rstest;

use crate::support::*;

const NORM: Norm = Norm::Ortho;

type Floats = Tensor<2>;
type Integers = Tensor<2, Int>;

/// Enough rows of `len` values that the last few lie past 2^32.
fn row_count(len: usize) -> usize {
    (1usize << 32).div_ceil(len) + 3
}

/// The first rows, those about 2^31 and 2^32, and the last.
fn some_rows<K: Basic>(x: &Tensor<2, K>, rows: usize) -> Vec<Tensor<2, K>> {
    let picks = [
        0,
        1,
        2,
        rows / 2 - 2,
        rows / 2,
        rows - 4,
        rows - 3,
        rows - 1,
    ];
    Vec::from_iter(picks.map(|row| x.clone().narrow(0, row, 1)))
}

/// A row and a column whose sum has rows that all differ from their neighbours, and from those
/// 2^32 elements before.
fn row_and_column(len: usize) -> [ArrayD<f64>; 2] {
    [coarse(1, &[1, len], 1), coarse(1, &[row_count(len), 1], 2)].map(|mut x| x.remove(0))
}

fn weights<const D: usize>(like: &Floats, values: ArrayD<f64>) -> Tensor<D> {
    upload_as(&values, &like.device(), like.dtype())
}

fn taps(like: &Floats, len: usize) -> Floats {
    weights(like, coarse(1, &[1, len], 3).remove(0))
}

fn complex(x: Floats) -> ComplexTensor<2> {
    ComplexTensor::from_parts(x.clone(), x)
}

fn images(x: Floats) -> Floats {
    let [rows, _] = x.dims();
    let spectra = fft::fft2(x.reshape([rows, 64, 64]), None, NORM);
    spectra.re().reshape([rows, 4096])
}

fn columns(x: Floats) -> Floats {
    fft::fft(complex(x.transpose()), 0, None, NORM)
        .re()
        .transpose()
}

fn there_and_back(x: Floats) -> Floats {
    let (config, window) = (StftConfig::new(256, 256), weights(&x, uneven_window(256)));
    stft::istft(
        stft::stft(x, window.clone(), &config),
        window,
        &config,
        None,
    )
}

fn learned(x: Floats) -> Floats {
    let order = StrideOrder::Increasing;
    let twiddles = weights(&x, Staging::Butterfly(order).weights(x.dims()[1]));
    butterfly::butterfly(x, twiddles, 1, order)
}

/// In bf16, so that the inputs, the outputs and any scratch memory fit together.
#[rstest]
#[case::fft(4096, |x| fft::fft(complex(x), 1, None, NORM).im())]
#[case::fft_in_passes(1 << 16, |x| fft::fft(complex(x), 1, None, NORM).re())]
#[case::bluestein(1009, |x| fft::fft(complex(x), 1, None, NORM).re())]
#[case::rfft(4096, |x| fft::rfft(x, 1, None, NORM).re())]
#[case::irfft(4096, |x| fft::irfft(complex(x), 1, Some(4096), NORM))]
#[case::images(4096, images)]
#[case::columns(1024, columns)]
#[case::filter(4096, |x: Floats| filter::filter(x.clone(), taps(&x, 2049), 1, None))]
#[case::convolve(4096, |x: Floats| filter::convolve(x.clone(), taps(&x, 9), 1, Mode::Same))]
#[case::frames(4096, there_and_back)]
#[case::fwht(4096, |x| hadamard::fwht(x, 1, NORM))]
#[case::fwht_in_passes(1 << 16, |x| hadamard::fwht(x, 1, NORM))]
#[case::dense_base(11_008, |x| Hadamard::new(11_008).unwrap().forward(x, 1, NORM))]
#[case::zeta(4096, |x| zeta::subset_mobius(x, 1))]
#[case::butterfly(1024, learned)]
#[ignore = "needs a large CUDA device to itself"]
fn floats(#[case] len: usize, #[case] operation: fn(Floats) -> Floats) {
    let (device, rows) = (Device::cuda(0), row_count(len));
    let [row, column] = row_and_column(len).map(|x| upload_as::<2>(&x, &device, DType::BF16));
    let x = row + column;
    let inputs = download_parts(some_rows(&x, rows));
    assert!(inputs[..7].iter().all(|row| *row != inputs[7]));
    let outputs = download_parts(some_rows(&operation(x), rows));
    device.memory_cleanup();

    for (index, (input, found)) in inputs.iter().zip(outputs).enumerate() {
        let expected = download(operation(upload_as(input, &Device::flex(), DType::F64)));
        assert_close(
            &[found],
            &[expected],
            2f64.powi(-7),
            &format!("pick {index}"),
        );
    }
}

fn ring(x: &Integers) -> Ntt {
    NttConfig::new(x.dims()[1], BABY_BEAR).init().unwrap()
}

#[rstest]
#[case::ntt(4096, |x: Integers| ring(&x).forward(x, 1))]
#[case::ntt_in_passes(1 << 16, |x: Integers| ring(&x).inverse(x, 1))]
#[case::multiply(4096, |x: Integers| ring(&x).multiply(x.clone(), x, 1))]
#[case::zeta(4096, |x| zeta::subset_zeta(x, 1))]
#[ignore = "needs a large CUDA device to itself"]
fn integers(#[case] len: usize, #[case] operation: fn(Integers) -> Integers) {
    let (device, rows) = (Device::cuda(0), row_count(len));
    let [row, column] = row_and_column(len).map(|x| upload::<2>(&(x * 128.0), &device).int());
    let x = row + column;
    let on_cpu = |x: &Integers| {
        let rows = some_rows(x, rows).into_iter().map(Tensor::into_data);
        Vec::from_iter(rows.map(|data| Integers::from_data(data, &Device::flex())))
    };
    let values = |x: Integers| x.try_into_vec_as::<i32>().unwrap();
    let inputs = on_cpu(&x);
    assert!(values(inputs[0].clone()) != values(inputs[6].clone()));
    let outputs = on_cpu(&operation(x));
    device.memory_cleanup();

    for (index, (input, found)) in inputs.into_iter().zip(outputs).enumerate() {
        assert!(values(found) == values(operation(input)), "pick {index}");
    }
}
