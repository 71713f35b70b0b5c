//! A Fourier transform, a filter or a layer refuses a size past its limits before it allocates.

use burn::module::Param;
use burn::tensor::{DType, Device, Int, Shape, Tensor, s};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::nn::*;
use burn_butterfly::stft::{self, StftConfig};
use burn_butterfly::{ComplexTensor, Norm, cpu, fft};
use ndarray::{ArrayView, Dimension, IntoDimension, ShapeBuilder};
use num_complex::Complex32;
use rstest::rstest;

use crate::assert_refused_at_once;

const NORM: Norm = Norm::Backward;
const MAX_LEN: usize = 1 << 27;

/// `call` must be refused by a message that starts with `function` and goes on with `cause`.
#[track_caller]
fn refused<T>(function: &str, cause: &str, call: impl FnOnce() -> T) {
    assert_refused_at_once(&format!("{function}: {cause}"), || drop(call()));
}

fn too_long(argument: &str, len: usize) -> String {
    format!("`{argument}` = {len} must be from 1 to 2^27")
}

fn too_many(what: &str, shape: &[usize], origin: &str) -> String {
    format!("shape {shape:?}, from {origin}, has too many {what}")
}

/// One value, broadcast. It is F16, so that a call which widens it too soon is caught.
fn real<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    Tensor::<D>::zeros([1; D], (&Device::flex(), DType::F16)).expand(Shape::new(shape))
}

fn complex<const D: usize>(shape: [usize; D]) -> ComplexTensor<D> {
    real(shape).into()
}

fn ints(shape: [usize; 2]) -> Tensor<2, Int> {
    Tensor::<2, Int>::zeros([1; 2], &Device::flex()).expand(Shape::new(shape))
}

/// One value, broadcast.
fn view<T, S: IntoDimension>(value: &'static [T; 1], shape: S) -> ArrayView<'static, T, S::Dim> {
    let shape = shape.into_dimension();
    let strides = S::Dim::zeros(shape.ndim());
    ArrayView::from_shape(shape.strides(strides), value).unwrap()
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

#[rstest]
fn a_layer_size_past_the_limit(#[values(MAX_LEN + 1, usize::MAX)] n: usize) {
    let device = &Device::flex();
    // The message goes on from the `init` of the configuration's name.
    macro_rules! init_refused {
        ($argument:literal, $config:expr) => {
            refused("::init", &too_long($argument, n), || $config.init(device))
        };
    }
    init_refused!("channels", GlobalFilter1dConfig::new(n, 8));
    init_refused!("length", GlobalFilter1dConfig::new(2, n));
    init_refused!("channels", GlobalFilter2dConfig::new(n, [8, 8]));
    init_refused!("size[0]", GlobalFilter2dConfig::new(2, [n, 8]));
    init_refused!("size[1]", GlobalFilter2dConfig::new(2, [8, n]));
    init_refused!("modes", SpectralConv1dConfig::new([2, 2], n));
    init_refused!("channels[1]", SpectralConv2dConfig::new([2, n], [4, 4]));
    init_refused!("modes[2]", SpectralConv3dConfig::new([2, 2], [4, 4, n]));
    init_refused!("channels", LongConvConfig::new(n, 8));
    init_refused!("kernel_size", LongConvConfig::new(2, n));
    init_refused!("channels", NttConv1dConfig::new(n, 8));
    init_refused!("kernel_size", NttConv1dConfig::new(2, n));
    init_refused!("n_fft", MelSpectrogramConfig::new(8000, n, 4, 2));
    init_refused!("n_mels", MelSpectrogramConfig::new(8000, 8, 4, n));

    for (name, [d_input, d_output, blocks]) in [
        ("d_input", [n, 8, 1]),
        ("d_output", [8, n, 1]),
        ("blocks", [8, 8, n]),
    ] {
        let config = ButterflyLinearConfig::new(d_input, d_output).with_blocks(blocks);
        refused(
            "::init",
            &format!("`{name}` = {n} must be from 1 to 2^27"),
            || config.init(device),
        );
    }
    for block in [None, Some(1)] {
        let config = HadamardRotationConfig::new(n).with_block(block);
        refused("::init", &format!("`d_model` is {n}"), || {
            config.init(device)
        });
    }
    // The first resolution's window must not be built.
    let resolutions = [1 << 20, n].map(|n_fft| StftResolution::new(n_fft, 1, n_fft));
    let config = MultiResolutionStftLossConfig::new().with_resolutions(resolutions.into());
    refused("`resolutions[1]`", &too_long("n_fft", n), || {
        config.init(device)
    });
}

#[test]
fn a_parameter_of_too_many_values() {
    const N: usize = MAX_LEN;
    let device = &Device::flex();
    macro_rules! init_refused {
        ($origin:literal, $shape:expr, $config:expr) => {
            refused("::init", &too_many("elements", &$shape, $origin), || {
                $config.init(device)
            })
        };
    }
    init_refused!(
        "`length` and `channels`",
        [N / 2 + 1, N],
        GlobalFilter1dConfig::new(N, N)
    );
    init_refused!(
        "`size` and `channels`",
        [N, N / 2 + 1, N],
        GlobalFilter2dConfig::new(N, [N; 2])
    );
    init_refused!(
        "`channels` and `modes`",
        [N; 3],
        SpectralConv1dConfig::new([N; 2], N)
    );
    init_refused!(
        "`channels` and `modes`",
        [N; 4],
        SpectralConv2dConfig::new([N; 2], [N; 2])
    );
    init_refused!(
        "`channels` and `modes`",
        [N; 5],
        SpectralConv3dConfig::new([N; 2], [N; 3])
    );
    init_refused!(
        "`channels` and `kernel_size`",
        [N; 2],
        LongConvConfig::new(N, N)
    );
    init_refused!(
        "`channels` and `kernel_size`",
        [N; 2],
        NttConv1dConfig::new(N, N)
    );
    init_refused!(
        "`n_mels` and `n_fft`",
        [N, N / 2 + 1],
        MelSpectrogramConfig::new(8000, N, 1, N)
    );
    init_refused!(
        "`d_input`, `d_output` and `blocks`",
        [N / 2, N, 1, 1, 2, 2],
        ButterflyLinearConfig::new(2, N).with_blocks(N)
    );
}

#[rstest]
fn a_layer_input_of_too_many_rows(#[values(1 << 32, usize::MAX)] batch: usize) {
    let device = &Device::flex();
    macro_rules! forward_refused {
        ($layer:expr, $shape:expr, $origin:literal) => {
            let (layer, cause) = ($layer, too_many("rows", &$shape, $origin));
            refused("::forward", &cause, || layer.forward(real($shape)));
        };
    }
    forward_refused!(FourierMixConfig::new().init(), [batch, 4, 4], "`input`");
    forward_refused!(
        GlobalFilter1dConfig::new(2, 4).init(device),
        [batch, 4, 2],
        "`input`"
    );
    forward_refused!(
        GlobalFilter2dConfig::new(2, [4; 2]).init(device),
        [batch, 4, 4, 2],
        "`input`"
    );
    forward_refused!(
        SpectralConv1dConfig::new([2; 2], 2).init(device),
        [batch, 2, 4],
        "`input`"
    );
    forward_refused!(
        SpectralConv2dConfig::new([2; 2], [2; 2]).init(device),
        [batch, 2, 4, 4],
        "`input`"
    );
    forward_refused!(
        SpectralConv3dConfig::new([2; 2], [2; 3]).init(device),
        [batch, 2, 4, 4, 4],
        "`input`"
    );
    forward_refused!(
        LongConvConfig::new(2, 4).init(device),
        [batch, 2, 4],
        "`input`"
    );
    forward_refused!(
        NttConv1dConfig::new(2, 4).init(device),
        [batch, 2, 4],
        "`input`"
    );
    forward_refused!(
        ButterflyLinearConfig::new(4, 4).init(device),
        [batch, 4],
        "`input` and the stacks"
    );
    forward_refused!(
        MelSpectrogramConfig::new(8000, 8, 4, 2).init(device),
        [batch, 8],
        "`x`"
    );

    let rotation = HadamardRotationConfig::new(4).init(device);
    assert_refused_at_once("too many rows", || drop(rotation.forward(real([batch, 4]))));
    assert_refused_at_once("too many rows", || drop(rotation.inverse(real([batch, 4]))));
}

#[test]
fn a_layer_output_of_too_many_values() {
    let device = &Device::flex();
    let conv = SpectralConv1dConfig::new([1, 1024], 1).init(device);
    let cause = too_many(
        "elements",
        &[1, 1024, MAX_LEN],
        "`input` and the output channels",
    );
    refused("::forward", &cause, || conv.forward(real([1, 1, MAX_LEN])));

    let linear = ButterflyLinearConfig::new(2, 1024).init(device);
    let cause = too_many("elements", &[1 << 30, 1024], "`input` and the stacks");
    refused("::forward", &cause, || linear.forward(real([1 << 30, 2])));

    let mel = MelSpectrogramConfig::new(8000, 2, 1, 1024).init(device);
    let cause = too_many("elements", &[1, 1024, (1 << 29) + 1], "`x` and `n_mels`");
    refused("::forward", &cause, || mel.forward(real([1, 1 << 29])));
}

#[test]
fn a_layer_checks_its_later_steps_before_its_first() {
    let device = &Device::flex();
    let resolutions = vec![
        StftResolution::new(4, 4, 4),
        StftResolution::new(1 << 16, 1, 4),
    ];
    let config = MultiResolutionStftLossConfig::new().with_resolutions(resolutions);
    let (loss, x) = (config.init(device), || real([1, 1 << 21]));
    let cause = too_many(
        "elements",
        &[1, (1 << 21) + 1, 1 << 16],
        "the frames of `x`",
    );
    refused("::forward", &cause, || loss.forward(x(), x()));
    refused("::forward_terms", &cause, || loss.forward_terms(x(), x()));

    let config = NttConv1dConfig::new(1, 2).with_modulus(65_537);
    let conv = config.init(device);
    let cause = "`input` of length 65536 is too long; with 2 taps and modulus 65537 it must be at most 65535";
    refused("::forward", cause, || conv.forward(real([1, 1, 1 << 16])));
    assert_eq!(conv.forward(real([1, 1, 65_535])).dims(), [1, 1, 65_535]);
}

#[test]
fn weights_that_are_views_of_too_many_values() {
    let cause = too_many("elements", &[2, 1 << 40], "`weight`");
    let call = || long_conv(real([1, 2, 4]), real([2, 1 << 40]), None, None, None);
    refused("long_conv", &cause, call);

    let mut conv = SpectralConv1dConfig::new([2, 2], 2).init(&Device::flex());
    let shape = [2, 2, 1 << 40];
    [conv.weight_re, conv.weight_im] = [(); 2].map(|()| Param::from_tensor(real(shape)));
    let cause = too_many("elements", &shape, "`weight_re`");
    refused("::forward", &cause, || conv.forward(real([1, 2, 4])));
}
