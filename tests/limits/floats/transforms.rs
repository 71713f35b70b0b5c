//! The limits of the Fourier transforms, the filters and `ComplexTensor`.

use burn::tensor::{Device, Int, Shape, Tensor, s};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::stft::{self, StftConfig};
use burn_butterfly::{ComplexTensor, Norm, cpu, fft};
use num_complex::Complex32;
use rstest::rstest;

use super::{MAX_LEN, real, refused, too_long, too_many};
use crate::view;

const NORM: Norm = Norm::Backward;

fn complex<const D: usize>(shape: [usize; D]) -> ComplexTensor<D> {
    real(shape).into()
}

fn ints(shape: [usize; 2]) -> Tensor<2, Int> {
    Tensor::<2, Int>::zeros([1; 2], &Device::flex()).expand(Shape::new(shape))
}

/// Calls every transform of one axis, along the last of `shape`.
fn one_axis_refused(shape: [usize; 2], n: Option<usize>, cause: &str) {
    refused("fft", cause, || fft::fft(real(shape), 1, n, NORM));
    refused("ifft", cause, || fft::ifft(real(shape), 1, n, NORM));
    refused("rfft", cause, || fft::rfft(real(shape), 1, n, NORM));
    refused("ihfft", cause, || fft::ihfft(real(shape), 1, n, NORM));
    refused("irfft", cause, || fft::irfft(complex(shape), 1, n, NORM));
    refused("hfft", cause, || fft::hfft(complex(shape), 1, n, NORM));
    refused("rfft_int", cause, || fft::rfft_int(ints(shape), 1, n, NORM));

    let (x, z) = (view(&[0f32], shape), view(&[Complex32::ZERO], shape));
    refused("cpu::fft", cause, || cpu::fft(z, 1, n, NORM));
    refused("cpu::ifft", cause, || cpu::ifft(z, 1, n, NORM));
    refused("cpu::rfft", cause, || cpu::rfft(x, 1, n, NORM));
    refused("cpu::ihfft", cause, || cpu::ihfft(x, 1, n, NORM));
    refused("cpu::irfft", cause, || cpu::irfft(z, 1, n, NORM));
    refused("cpu::hfft", cause, || cpu::hfft(z, 1, n, NORM));
}

#[rstest]
fn a_length_past_the_limit(#[values(MAX_LEN + 1, usize::MAX)] n: usize) {
    let (device, cause) = (Device::flex(), &too_long("n", n));
    one_axis_refused([2, 4], Some(n), cause);
    refused("fftfreq", cause, || fft::fftfreq(n, 1.0, &device));
    refused("rfftfreq", cause, || fft::rfftfreq(n, 1.0, &device));
    refused("filter", cause, || {
        filter::filter(real([8]), real([5]), 0, Some(n))
    });

    let (config, cause) = (&StftConfig::new(n, 1), &too_long("n_fft", n));
    refused("stft", cause, || {
        stft::stft(real([1, 8]), real([4]), config)
    });
    refused("stft_int", cause, || {
        stft::stft_int(ints([1, 8]), real([4]), config)
    });
    refused("istft", cause, || {
        stft::istft(complex([1, 3, 2]), real([4]), config, None)
    });
}

#[test]
fn a_fast_length_that_no_usize_holds() {
    let cause = format!("`n` = {} is too large", usize::MAX);
    refused("next_fast_len", &cause, || fft::next_fast_len(usize::MAX));
}

#[rstest]
#[case::rows([(1 << 31) + 1, 2], 2, "rows", [(1 << 31) + 1, 2])]
#[case::padded([1 << 10, 2], MAX_LEN, "elements", [1 << 10, MAX_LEN])]
#[case::cut([2, 1 << 60], 4, "elements", [2, 1 << 60])]
#[case::empty_batch([0, 1 << 60], 4, "elements", [0, 1 << 60])]
#[case::empty_rows([1 << 60, 0], 4, "rows", [1 << 60, 4])]
fn a_batch_past_the_limit(
    #[case] shape: [usize; 2],
    #[case] n: usize,
    #[case] what: &str,
    #[case] largest: [usize; 2],
) {
    one_axis_refused(shape, Some(n), &too_many(what, &largest, "`x` and `n`"));
}

#[rstest]
#[case::padded([1, 2, 2], [MAX_LEN; 2], "elements", [1, MAX_LEN, MAX_LEN])]
#[case::padded_before_it_is_cut([1, 2, MAX_LEN], [MAX_LEN, 2], "elements", [1, MAX_LEN, MAX_LEN])]
#[case::empty([0, 2, 2], [MAX_LEN; 2], "elements", [0, MAX_LEN, MAX_LEN])]
#[case::overflowing([1 << 20, 2, 2], [MAX_LEN; 2], "rows", [1 << 20, MAX_LEN, MAX_LEN])]
fn two_axes_past_the_limit(
    #[case] shape: [usize; 3],
    #[case] sizes: [usize; 2],
    #[case] what: &str,
    #[case] largest: [usize; 3],
) {
    let cause = &too_many(what, &largest, "`x` and `sizes`");
    let (two, dims, listed) = (Some(sizes), &[1, 2], Some(&sizes[..]));
    refused("fft2", cause, || fft::fft2(real(shape), two, NORM));
    refused("ifft2", cause, || fft::ifft2(real(shape), two, NORM));
    refused("rfft2", cause, || fft::rfft2(real(shape), two, NORM));
    refused("irfft2", cause, || fft::irfft2(complex(shape), two, NORM));
    refused("fftn", cause, || fft::fftn(real(shape), dims, listed, NORM));
    refused("ifftn", cause, || {
        fft::ifftn(real(shape), dims, listed, NORM)
    });
    refused("rfftn", cause, || {
        fft::rfftn(real(shape), dims, listed, NORM)
    });
    refused("irfftn", cause, || {
        fft::irfftn(complex(shape), dims, listed, NORM)
    });

    let (x, z) = (view(&[0f32], shape), view(&[Complex32::ZERO], shape));
    refused("cpu::fft2", cause, || cpu::fft2(z, two, NORM));
    refused("cpu::ifft2", cause, || cpu::ifft2(z, two, NORM));
    refused("cpu::rfft2", cause, || cpu::rfft2(x, two, NORM));
    refused("cpu::irfft2", cause, || cpu::irfft2(z, two, NORM));
    refused("cpu::fftn", cause, || cpu::fftn(z, dims, listed, NORM));
    refused("cpu::ifftn", cause, || cpu::ifftn(z, dims, listed, NORM));
    refused("cpu::rfftn", cause, || cpu::rfftn(x, dims, listed, NORM));
    refused("cpu::irfftn", cause, || cpu::irfftn(z, dims, listed, NORM));
}

#[test]
fn an_empty_batch_at_the_limits_is_accepted_and_costs_nothing() {
    let used = allocation_counter::measure(|| {
        let spectra = fft::fft(real([0, 1 << 31, 2]), 2, Some(32), NORM);
        assert_eq!(spectra.dims(), [0, 1 << 31, 32]);

        let (config, length) = (&StftConfig::new(4, 2), Some(1 << 24));
        let signals = stft::istft(complex([0, 3, 2]), real([4]), config, length);
        assert_eq!(signals.dims(), [0, 1 << 24]);
        let (x, window) = (view(&[Complex32::ZERO], [0, 3, 2]), view(&[1f32], [4]));
        assert_eq!(cpu::istft(x, window, config, length).dim(), (0, 1 << 24));
    });
    assert!(used.bytes_total < 1 << 20, "{used:?}");
}

#[test]
fn rank_has_no_limit() {
    let x = Tensor::<12>::ones([2; 12], &Device::flex());
    let spectrum = fft::fftn(x, &Vec::from_iter(0..12), None, NORM).re();
    let values = spectrum.try_into_vec_as::<f32>().unwrap();
    assert_eq!(values[0], 4096.0);
    assert!(values[1..].iter().all(|&value| value == 0.0));
}

#[rstest]
#[case::rows([1 << 16, 1, 8], [1, 1 << 16, 5], "rows", [1 << 16, 1 << 16, 8])]
#[case::empty([0, 1, 8], [1, 1 << 40, 5], "rows", [0, 1 << 40, 8])]
fn operands_that_broadcast_past_the_limit(
    #[case] x: [usize; 3],
    #[case] weights: [usize; 3],
    #[case] what: &str,
    #[case] joined: [usize; 3],
) {
    let (array, response) = (view(&[0f32], x), view(&[Complex32::ZERO], weights));
    let cause = &too_many(what, &joined, "`x` and `response`");
    refused("filter", cause, || {
        filter::filter(real(x), real(weights), 2, None)
    });
    refused("cpu::filter", cause, || {
        cpu::filter(array, response, 2, None)
    });

    let (kernel, mode) = (view(&[0f32], weights), Mode::Circular);
    let cause = &too_many(what, &joined, "`x` and `kernel`");
    refused("convolve", cause, || {
        filter::convolve(real(x), real(weights), 2, mode)
    });
    refused("correlate", cause, || {
        filter::correlate(real(x), real(weights), 2, mode)
    });
    refused("cpu::convolve", cause, || {
        cpu::convolve(array, kernel, 2, mode)
    });
    refused("cpu::correlate", cause, || {
        cpu::correlate(array, kernel, 2, mode)
    });
}

#[test]
fn frames_past_the_limit() {
    let (config, window) = (&StftConfig::new(1024, 1), || real([4]));
    let cause = &too_many("elements", &[1, (1 << 29) + 1, 1024], "the frames of `x`");
    refused("stft", cause, || {
        stft::stft(real([1, 1 << 29]), window(), config)
    });
    let (x, taps) = (view(&[0f32], [1, 1 << 29]), view(&[0f32], [4]));
    refused("cpu::stft", cause, || cpu::stft(x, taps, config));

    let spectra = || complex([1 << 10, 513, 2]);
    let cause = &too_many("elements", &[1 << 10, 1 << 30], "`x` and `length`");
    refused("istft", cause, || {
        stft::istft(spectra(), window(), config, Some(1 << 30))
    });
    let cause = &format!("`length` = {} must be from 1 to 2^30", usize::MAX);
    refused("istft", cause, || {
        stft::istft(spectra(), window(), config, Some(usize::MAX))
    });
    let config = &StftConfig::new(1024, usize::MAX);
    let cause = "`x` with shape [1024, 513, 2] has too many frames";
    refused("istft", cause, || {
        stft::istft(spectra(), window(), config, None)
    });
}

#[rstest]
fn a_view_of_too_many_values(
    #[values([1 << 20, 1 << 20, 2], [1 << 40, 1 << 40, 2], [0, 1 << 60, 2])] shape: [usize; 3],
) {
    let cause = |origin| too_many("elements", &shape, origin);
    let (x, z, small) = (|| real(shape), || complex(shape), || complex([1; 3]));
    refused("fftshift", &cause("`x`"), || fft::fftshift(x(), &[1]));
    refused("ifftshift", &cause("`x`"), || fft::ifftshift(z(), &[1]));
    refused("filter", &cause("`x`"), || {
        filter::filter(x(), real([1, 3, 1]), 1, Some(4))
    });

    let unary = &cause("`self`");
    refused("abs", unary, || z().abs());
    refused("norm_sqr", unary, || z().norm_sqr());
    refused("angle", unary, || z().angle());
    refused("conj", unary, || z().conj());
    refused("neg", unary, || -z());
    refused("mul", unary, || z() * 2.0);
    refused("div", unary, || z() / 2.0);
    refused("matmul", unary, || z().matmul(complex([1, 2, 1])));
    refused("slice", unary, || z().slice(s![.., ..;2]));
    refused("slice_assign", unary, || {
        z().slice_assign(s![..1, ..1, ..1], small())
    });
    refused("reshape", unary, || z().reshape([-1]));
    refused("into_array", unary, || z().into_array::<f32>());
    refused("into_interleaved", "shape [", || {
        z().into_interleaved::<4>()
    });
    refused("from_interleaved", &cause("`x`"), || {
        ComplexTensor::<2>::from_interleaved(x())
    });
}

#[test]
fn a_complex_result_of_too_many_values() {
    let (column, row, square) = ([1 << 20, 1], [1, 1 << 20], [1 << 20; 2]);
    let cause = &too_many("elements", &square, "`self` and `rhs`");
    refused("add", cause, || complex(column) + complex(row));
    refused("sub", cause, || complex(column) - real(row));
    refused("mul", cause, || complex(column) * complex(row));
    refused("div", cause, || complex(column) / complex(row));
    refused("matmul", cause, || complex(column).matmul(complex(row)));
    let cause = "`self` has shape [65536, 65536, 1] and `rhs` has shape [1, 1, 1]; each must have";
    refused("matmul", cause, || {
        complex([1 << 16, 1 << 16, 1]).matmul(complex([1; 3]))
    });
    let cause = &too_many("elements", &square, "`abs` and `angle`");
    refused("from_polar", cause, || {
        ComplexTensor::from_polar(real(column), real(row))
    });

    let cause = &too_many("elements", &[1 << 37], "`tensors`");
    refused("cat", cause, || {
        ComplexTensor::cat(vec![complex([1 << 36]); 2], 0)
    });
    let (array, device) = (view(&[Complex32::ZERO], square), Device::flex());
    let cause = &too_many("elements", &square, "`array`");
    refused("from_array", cause, || {
        ComplexTensor::<2>::from_array(array, &device)
    });
}
