//! Every operation is captured as a CUDA graph, which takes no upload and no readback.
//! A capture fails while another thread uses the device, so run these with `--test-threads 1`.

use std::cell::RefCell;

use burn::tensor::{DType, Device, Int, Tensor, capture};
use burn_butterfly::butterfly::{self, StrideOrder};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::hadamard::{self, Hadamard, Quantization};
use burn_butterfly::ntt::{self, Domain, Ntt, NttConfig, Rns};
use burn_butterfly::stft::{self, StftConfig};
use burn_butterfly::zeta::{self, Modular};
use burn_butterfly::{ComplexTensor, Norm, cache, dct, fft, nn};
use rstest::rstest;

use crate::support::*;

const NORM: Norm = Norm::Ortho;
const SHAPE: [usize; 3] = [2, 4, 64];

type Floats = Tensor<3>;
type Integers = Tensor<3, Int>;

/// Replays `operation` on new values, after its tables have left the cache.
fn assert_replays(shape: [usize; 3], operation: impl Fn(Floats) -> Floats) {
    let device = Device::cuda(0);
    // CubeCL cannot capture a table that another test's thread made.
    cache::clear(&device);
    let [first, second] = [1, 2].map(|seed| upload::<3>(&random(&shape, seed), &device));
    let expected = download(operation(second.clone()));
    let input = RefCell::new(first);
    let mut graph = capture(&device, || operation(input.borrow().clone()));
    assert!(graph.is_hardware());

    cache::clear(&device);
    let whole = shape.map(|len| 0..len);
    (input.borrow_mut()).inplace(|values| values.slice_assign(whole, second));
    for _ in 0..2 {
        // SAFETY: the input and the operation's weights outlive the graph, and one thread uses all.
        let found = download(unsafe { graph.replay() }.clone());
        assert!(found == expected);
    }
}

/// The output, times the gradient of its squares.
fn trained(x: Floats, operation: impl Fn(Floats) -> Floats) -> Floats {
    let x = Tensor::from_inner(x).require_grad();
    let output = operation(x.clone());
    let gradients = output.clone().square().backward();
    let first = output.inner().narrow(2, 0, 1).narrow(1, 0, 1);
    x.grad(&gradients).unwrap() * first
}

fn complex(x: Floats) -> ComplexTensor<3> {
    ComplexTensor::from_parts(x.clone(), x.sin())
}

fn integers(x: Floats) -> Integers {
    (x * 1000.0).int()
}

/// Some of the values of `x`, as weights.
fn part<const D: usize>(x: &Floats, shape: [usize; D]) -> Tensor<D> {
    let count = shape.iter().product();
    x.clone()
        .flatten::<1>(0, 2)
        .narrow(0, 0, count)
        .reshape(shape)
}

fn there_and_back(x: Floats) -> Floats {
    let (config, window) = (StftConfig::new(16, 4), part(&x, [16]).abs() + 1.0);
    let spectra = stft::stft(x.flatten(0, 1), window.clone(), &config);
    stft::istft(spectra, window, &config, None).reshape(SHAPE)
}

#[rstest]
#[case::fft(|x| fft::ifft(fft::fft(complex(x), 2, Some(60), NORM), 1, None, NORM).re())]
#[case::bluestein(|x| fft::fft(complex(x), 2, Some(37), NORM).re())]
#[case::chain(|x| fft::fft(complex(x), 2, Some(1 << 16), NORM).re())]
#[case::real(|x| fft::irfft(fft::rfft(x, 2, None, NORM), 2, Some(50), NORM))]
#[case::hermitian(|x| fft::hfft(fft::ihfft(x, 2, None, NORM), 2, None, NORM))]
#[case::images(|x| fft::irfft2(fft::rfft2(x, Some([256, 512]), NORM), None, NORM))]
#[case::shift(|x| fft::fftshift(x, &[1, 2]))]
#[case::filter(|x: Floats| filter::filter(x.clone(), complex(part(&x, [1, 1, 33])), 2, None))]
#[case::convolve(|x: Floats| filter::convolve(x.clone(), part(&x, [1, 4, 9]), 2, Mode::Causal))]
#[case::correlate(|x: Floats| filter::correlate(x.clone(), x, 2, Mode::Full))]
#[case::stft(there_and_back)]
#[case::dct(|x| dct::dctn(x, dct::Kind::II, &[1, 2], None, NORM))]
#[case::mdct(|x: Floats| {
    dct::mdct(x.clone().flatten(0, 1), part(&x, [16]), dct::Padding::Same).reshape(SHAPE)
})]
#[case::fwht(|x| hadamard::fwht(x, 2, NORM))]
#[case::zeta(|x| zeta::superset_mobius(zeta::subset_zeta(x, 2), 1))]
#[case::xor(|x: Floats| zeta::xor_convolve(x.clone(), x, 2))]
#[case::subsets(|x: Floats| zeta::subset_convolve(x.clone(), x, 2))]
#[case::staged(|x: Floats| butterfly::staged(x.clone(), part(&x, [6, 2, 2]), 2))]
#[case::butterfly(|x: Floats| {
    butterfly::butterfly(x.clone(), part(&x, [2, 2, 2, 2]), 1, StrideOrder::Increasing)
})]
fn float_operations_and_their_gradients(#[case] operation: fn(Floats) -> Floats) {
    assert_replays(SHAPE, |x| trained(x, operation));
}

#[rstest]
fn hadamard_matrices(#[values(48, 344)] width: usize) {
    let matrix = Hadamard::new(width).unwrap();
    assert_replays([2, 4, width], |x| {
        trained(x, |x| matrix.forward(x, 2, NORM))
    });
}

#[test]
fn quantised_rotations() {
    let matrix = Hadamard::new(1536).unwrap();
    assert_replays([2, 4, 1536], |x| {
        let rounded = matrix
            .quantize(x.clone(), NORM, Quantization::MXFP4)
            .dequantize();
        rounded + trained(x, |x| matrix.fake_quantize(x, NORM, Quantization::MXFP4))
    });
}

fn ring(len: usize, prime: u64) -> Ntt {
    NttConfig::new(len, prime).init().unwrap()
}

fn rns() -> Rns {
    Rns::new(&[ring(64, 257), ring(64, 769)]).unwrap()
}

#[rstest]
#[case::ntt(|x| ring(64, 257).inverse(ring(64, 769).forward(x, 2), 2))]
#[case::multiply(|x: Integers| ring(64, 257).multiply(x.clone(), x, 2))]
#[case::pointwise(|x: Integers| ring(64, 257).pointwise(x.clone(), x, 2))]
#[case::extend(|x| ring(64, 257).extend(x, 2, &ring(128, 257)))]
#[case::rns(|x: Integers| rns().multiply(x.clone(), x, 2, 0))]
#[case::sums(|x: Integers| rns().dot_mod(rns().neg_mod(x.clone(), 0), x, 1, 0))]
#[case::automorphism(|x| ring(64, 257).automorphism(x, 5, Domain::Spectrum, 2).unwrap())]
#[case::rescale(|x| rns().rescale(x, Domain::Spectrum, 2, 0).unwrap())]
#[case::convolve(|x: Integers| ntt::convolve(x.clone(), x, 2, Mode::Full))]
#[case::fwht(|x| hadamard::fwht_mod(hadamard::fwht_int(x, 2), 1, Modular::new(7).unwrap()))]
#[case::subsets(|x: Integers| Modular::new(1009).unwrap().subset_convolve(x.clone(), x, 2))]
#[case::samples(|x: Integers| fft::rfft_int(x.cast(DType::I16), 2, None, NORM).re().int())]
fn integer_operations(#[case] operation: fn(Integers) -> Integers) {
    assert_replays(SHAPE, |x| operation(integers(x)).float());
}

#[test]
fn layers() {
    let device = Device::cuda(0);
    let spectral = nn::SpectralConv1dConfig::new([4, 4], 8).init(&device);
    assert_replays(SHAPE, |x| spectral.forward(x));
    let operator = nn::SpectralConv2dConfig::new([1, 1], [2, 8]).init(&device);
    assert_replays(SHAPE, |x| {
        operator.forward(x.unsqueeze_dim(1)).squeeze_dim(1)
    });
    let global = nn::GlobalFilter1dConfig::new(4, 4).init(&device);
    assert_replays([2, 4, 4], |x| global.forward(x));
    let mix = nn::FourierMixConfig::new().init();
    assert_replays(SHAPE, |x| mix.forward(x));
    let long = nn::LongConvConfig::new(4, 64).init(&device);
    assert_replays(SHAPE, |x| long.forward(x));
    let rotation = nn::HadamardRotationConfig::new(64).init(&device);
    assert_replays(SHAPE, |x| rotation.forward(x));
    let linear = nn::ButterflyLinearConfig::new(64, 100).init(&device);
    assert_replays(SHAPE, |x| linear.forward(x));
    let exact = nn::NttConv1dConfig::new(4, 9).init(&device);
    assert_replays(SHAPE, |x| exact.forward(x));
    let mel = nn::MelSpectrogramConfig::new(800, 32, 8, 4).init(&device);
    assert_replays(SHAPE, |x| mel.forward(x.flatten(0, 1)));
    let resolutions = vec![nn::StftResolution::new(32, 8, 32)];
    let loss = nn::MultiResolutionStftLossConfig::new()
        .with_resolutions(resolutions)
        .init(&device);
    assert_replays(SHAPE, |x| {
        let x = x.flatten(0, 1);
        loss.forward(x.clone().sin(), x).unsqueeze()
    });
}
