//! The spectral convolutions, `GlobalFilter2d` and `FourierMix` against plain compositions.
//!
//! A layer runs on the device under test, and its composition on Flex in f64. Most axes have 8 or
//! 5 points, so a GPU compiles few kernels.

mod half_precision;
mod plain;
mod pytorch;
mod wrong_calls;

use std::f64::consts::TAU;

use burn::module::{Initializer, Module, Param};
use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::nn::*;
use ndarray::ArrayD;
use rstest::rstest;

use crate::support::*;

/// A layer chains a few transforms and products.
const LAYER_TOLERANCE: f64 = 4.0 * TOLERANCE;

/// The real and the imaginary part of a layer's weights.
type Weights<const W: usize> = [Param<Tensor<W>>; 2];
type Layer<const D: usize, const W: usize> = fn(Tensor<D>, Weights<W>) -> Tensor<D>;

fn conv1d(x: Tensor<3>, weights: Weights<3>) -> Tensor<3> {
    let [from, to, modes] = weights[0].dims();
    let mut layer = SpectralConv1dConfig::new([from, to], modes).init(&x.device());
    assert_eq!(layer.weight_re.lazy_shape().dims(), weights[0].dims());
    [layer.weight_re, layer.weight_im] = weights;
    layer.forward(x)
}

fn conv2d(x: Tensor<4>, weights: Weights<4>) -> Tensor<4> {
    let [from, to, modes @ ..] = weights[0].dims();
    let mut layer = SpectralConv2dConfig::new([from, to], modes).init(&x.device());
    assert_eq!(layer.weight_re.lazy_shape().dims(), weights[0].dims());
    [layer.weight_re, layer.weight_im] = weights;
    layer.forward(x)
}

fn conv3d(x: Tensor<5>, weights: Weights<5>) -> Tensor<5> {
    let [from, to, modes @ ..] = weights[0].dims();
    let mut layer = SpectralConv3dConfig::new([from, to], modes).init(&x.device());
    assert_eq!(layer.weight_re.lazy_shape().dims(), weights[0].dims());
    [layer.weight_re, layer.weight_im] = weights;
    layer.forward(x)
}

fn filter2d(x: Tensor<4>, weights: Weights<3>) -> Tensor<4> {
    let [_, height, width, channels] = x.dims();
    let mut layer = GlobalFilter2dConfig::new(channels, [height, width]).init(&x.device());
    assert_eq!(layer.weight_re.lazy_shape().dims(), weights[0].dims());
    [layer.weight_re, layer.weight_im] = weights;
    layer.forward(x)
}

/// Multiples of 1/128, which every float type holds exactly.
fn values(shape: &[usize], seed: u64) -> ArrayD<f64> {
    random(shape, seed).mapv(|x| (x * 128.0).round() / 128.0)
}

/// The shapes of an input and of weights.
#[derive(Clone, Copy)]
struct Shapes<const D: usize, const W: usize>([usize; D], [usize; W]);

impl<const D: usize, const W: usize> Shapes<D, W> {
    /// The output, and the gradients of the input and of both parts of the weights.
    fn run(self, layer: Layer<D, W>, device: &Device, [input, weights]: [DType; 2]) -> Parts {
        let x = upload_as::<D>(&values(&self.0, 1), device, input).require_grad();
        let part = |seed| Param::from_tensor(upload_as(&values(&self.1, seed), device, weights));
        let [re, im] = [2, 3].map(part);
        let output = layer(x.clone(), [re.clone(), im.clone()]);
        assert_eq!(output.dtype(), input);
        let slope = upload_as(&values(&output.dims(), 4), device, input);
        let gradients = (output.clone() * slope).sum().backward();
        let (x, parts) = (x.grad(&gradients), [re, im].map(|w| w.grad(&gradients)));
        let (x, [re, im]) = (x.unwrap(), parts.map(Option::unwrap));
        assert_eq!([&re, &im].map(Tensor::dtype), [weights; 2]);
        vec![download(output), download(x), download(re), download(im)]
    }

    fn expected(self, plain: Layer<D, W>) -> Parts {
        self.run(plain, &Device::flex().autodiff(), [DType::F64; 2])
    }

    #[track_caller]
    fn compare(self, layer: Layer<D, W>, plain: Layer<D, W>) {
        let actual = self.run(layer, &device().autodiff(), [DType::F32; 2]);
        assert_all_close(&actual, &self.expected(plain), LAYER_TOLERANCE);
    }
}

#[track_caller]
fn assert_all_close(actual: &Parts, expected: &Parts, tolerance: f64) {
    let results = [
        (0..1, "output"),
        (1..2, "input gradient"),
        (2..4, "weight gradient"),
    ];
    for (parts, what) in results {
        assert_close(&actual[parts.clone()], &expected[parts], tolerance, what);
    }
}

#[rstest]
#[case::low_modes(8, 3)]
#[case::up_to_nyquist(8, 5)]
#[case::odd_length(5, 2)]
#[case::every_bin_of_an_odd_length(5, 3)]
#[case::fewer_bins_than_modes(5, 7)]
fn spectral_conv_1d(#[case] length: usize, #[case] modes: usize) {
    Shapes([2, 3, length], [3, 2, modes]).compare(conv1d, plain::spectral_conv);
}

#[rstest]
#[case::low_modes([8, 8], [4, 3])]
#[case::odd_number_of_rows([8, 8], [5, 3])]
#[case::up_to_nyquist([8, 8], [8, 5])]
#[case::one_mode([8, 8], [1, 1])]
#[case::odd_grid([5, 5], [4, 2])]
#[case::every_mode_of_an_odd_grid([5, 5], [5, 3])]
#[case::odd_grid_below_even_modes([5, 5], [8, 5])]
#[case::odd_grid_below_odd_modes([5, 8], [7, 3])]
#[case::even_grid_below_even_modes([8, 8], [12, 6])]
#[case::even_grid_below_odd_modes([8, 5], [11, 2])]
#[case::one_point([1, 1], [4, 3])]
fn spectral_conv_2d(#[case] grid: [usize; 2], #[case] modes: [usize; 2]) {
    Shapes([2, 3, grid[0], grid[1]], [3, 2, modes[0], modes[1]])
        .compare(conv2d, plain::spectral_conv);
}

#[rstest]
#[case::low_modes([3, 4, 2])]
#[case::every_mode([5, 8, 5])]
#[case::grid_below_the_modes([8, 3, 6])]
fn spectral_conv_3d(#[case] modes: [usize; 3]) {
    Shapes([2, 3, 5, 8, 8], [3, 2, modes[0], modes[1], modes[2]])
        .compare(conv3d, plain::spectral_conv);
}

#[test]
fn spectral_conv_of_one_sample_and_one_channel() {
    Shapes([1, 1, 8, 8], [1, 1, 4, 3]).compare(conv2d, plain::spectral_conv);
}

#[test]
fn spectral_conv_of_a_permuted_input() {
    Shapes([2, 8, 8, 3], [3, 2, 4, 3]).compare(
        |x, weights| conv2d(x.permute([0, 3, 1, 2]), weights),
        |x, weights| plain::spectral_conv(x.permute([0, 3, 1, 2]), weights),
    );
}

/// Two waves within the modes and one beyond them, which a finer grid must not let through.
#[test]
fn a_finer_grid_samples_the_same_output() {
    let layer = SpectralConv2dConfig::new([3, 2], [4, 3]).init(&device());
    let output = |n: usize| {
        let x = ArrayD::from_shape_fn(vec![2, 3, n, n], |at| {
            let wave = |k: f64, l: f64| {
                let turns = (k * at[2] as f64 + l * at[3] as f64) / n as f64;
                (TAU * turns + (at[0] + 2 * at[1]) as f64).cos()
            };
            wave(1.0, 1.0) + wave(-2.0, 2.0) + wave(3.0, 1.0)
        });
        download(layer.forward(upload(&x, &device())))
    };
    let (coarse, fine) = (output(8), output(16));
    assert!(coarse.iter().any(|y| y.abs() > 0.01));
    let sampled = fine.slice(ndarray::s![.., .., ..;2, ..;2]).into_dyn();
    assert_close(&[sampled.to_owned()], &[coarse], LAYER_TOLERANCE, "output");
}

#[rstest]
fn global_filter_2d(#[values([8, 8], [8, 5], [5, 8])] size: [usize; 2]) {
    let [height, width] = size;
    Shapes([2, height, width, 3], [height, width / 2 + 1, 3])
        .compare(filter2d, plain::global_filter);
}

#[rstest]
#[case::even([8, 8], false, 1.0)]
#[case::odd([5, 8], false, 1.0)]
#[case::normalized([8, 8], true, 0.125)]
fn fourier_mix(#[case] size: [usize; 2], #[case] normalized: bool, #[case] scale: f64) {
    let (shape, device) = ([2, size[0], size[1]], device().autodiff());
    let (x, slope) = (random(&shape, 1), random(&shape, 2));
    let layer = FourierMixConfig::new().with_normalized(normalized).init();
    let input = upload::<3>(&x, &device).require_grad();
    let output = layer.forward(input.clone());
    let gradients = (output.clone() * upload(&slope, &device)).sum().backward();

    let expected = plain::fourier_mix(&x) * scale;
    assert_close(&[download(output)], &[expected], TOLERANCE, "output");
    // Its matrix is symmetric.
    let expected = plain::fourier_mix(&slope) * scale;
    let actual = download(input.grad(&gradients).unwrap());
    assert_close(&[actual], &[expected], TOLERANCE, "gradient");
}

#[test]
fn checkpointing_gives_the_same_gradients() {
    let (device, dtypes) = (
        device().autodiff().gradient_checkpointing(),
        [DType::F32; 2],
    );
    // The second grid is below the modes, so its weights are sliced.
    for side in [8, 5] {
        let shapes = Shapes([2, 3, side, side], [3, 2, 8, 5]);
        let expected = shapes.expected(plain::spectral_conv);
        let actual = shapes.run(conv2d, &device, dtypes);
        assert_all_close(&actual, &expected, LAYER_TOLERANCE);
    }
    let shapes = Shapes([2, 8, 8, 3], [8, 5, 3]);
    let expected = shapes.expected(plain::global_filter);
    let actual = shapes.run(filter2d, &device, dtypes);
    assert_all_close(&actual, &expected, LAYER_TOLERANCE);
}

#[test]
fn f64_is_f64_throughout() {
    let (device, dtypes) = (host_device().autodiff(), [DType::F64; 2]);
    let shapes = Shapes([2, 3, 5, 8], [3, 2, 4, 3]);
    let expected = shapes.expected(plain::spectral_conv);
    let actual = shapes.run(conv2d, &device, dtypes);
    assert_all_close(&actual, &expected, 4.0 * F64_TOLERANCE);
}

#[test]
fn an_empty_batch_gives_an_empty_output_and_no_gradient() {
    fn check<const D: usize, const W: usize>(
        layer: Layer<D, W>,
        shapes: Shapes<D, W>,
        output: [usize; D],
    ) {
        let results = shapes.run(layer, &device().autodiff(), [DType::F32; 2]);
        assert_eq!(results[0].shape(), output);
        assert_eq!(results[1].shape(), shapes.0);
        let zeros = ArrayD::<f64>::zeros(&shapes.1[..]);
        assert_eq!(results[2..], [zeros.clone(), zeros]);
    }
    check(conv1d, Shapes([0, 3, 8], [3, 2, 3]), [0, 2, 8]);
    check(conv2d, Shapes([0, 3, 8, 8], [3, 2, 4, 3]), [0, 2, 8, 8]);
    let volumes = Shapes([0, 3, 5, 8, 8], [3, 2, 3, 4, 2]);
    check(conv3d, volumes, [0, 2, 5, 8, 8]);
    check(filter2d, Shapes([0, 8, 8, 3], [8, 5, 3]), [0, 8, 8, 3]);

    let tokens = Tensor::<3>::zeros([0, 8, 8], &device());
    let mixed = FourierMixConfig::new().init().forward(tokens);
    assert_eq!(download(mixed).shape(), [0, 8, 8]);
}

#[test]
fn weights_are_drawn_by_the_initializer() {
    let config = SpectralConv2dConfig::new([16, 2], [4, 3]);
    let layer = config.init(&device());
    let parts = download_parts([layer.weight_re.val(), layer.weight_im.val()]);
    assert_ne!(parts[0], parts[1]);
    for part in parts {
        let largest = part.fold(0.0, |largest, w| w.abs().max(largest));
        assert!((0.2..=0.25).contains(&largest), "{largest}");
    }
    let layer = config.with_initializer(Initializer::Ones).init(&device());
    assert!(download(layer.weight_im.val()).iter().all(|&w| w == 1.0));
}

#[test]
fn layers_display_their_configuration() {
    let device = device();
    let conv1d = SpectralConv1dConfig::new([3, 2], 4).init(&device);
    let conv2d = SpectralConv2dConfig::new([3, 2], [4, 3]).init(&device);
    let conv3d = SpectralConv3dConfig::new([3, 2], [5, 4, 3]).init(&device);
    let filter = GlobalFilter2dConfig::new(3, [8, 5]).init(&device);
    let mix = FourierMixConfig::new().init();
    assert_eq!(mix.num_params(), 0);
    assert_eq!(
        format!("{conv1d}\n{conv2d}\n{conv3d}\n{filter}\n{mix}"),
        "SpectralConv1d {ch_in: 3, ch_out: 2, modes: 4, params: 48}\n\
         SpectralConv2d {ch_in: 3, ch_out: 2, modes: [4, 3], params: 144}\n\
         SpectralConv3d {ch_in: 3, ch_out: 2, modes: [5, 4, 3], params: 720}\n\
         GlobalFilter2d {channels: 3, size: [8, 5], params: 144}\n\
         FourierMix {normalized: false}"
    );
}
