//! Every kind of map, and its gradients, on a server and here.

use std::cell::RefCell;

use burn::module::{Param, ParamId};
use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_butterfly::butterfly::{StrideOrder, butterfly, staged};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::hadamard::{self, Hadamard};
use burn_butterfly::nn::{HadamardRotationConfig, LongConvConfig, SpectralConv2dConfig};
use burn_butterfly::ntt::{self, BABY_BEAR, GOLDILOCKS, KOALA_BEAR, Ntt, NttConfig, Rns};
use burn_butterfly::stft::{self, StftConfig};
use burn_butterfly::{ComplexTensor, Norm, fft, stream, zeta};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rstest::rstest;

use crate::{assert_close, process};

/// Makes the same inputs on any device.
struct Inputs {
    device: Device,
    dtype: DType,
    random: RefCell<Xoshiro256PlusPlus>,
    /// Each float input, flattened.
    leaves: RefCell<Vec<Tensor<1>>>,
}

impl Inputs {
    fn new(device: &Device, dtype: DType) -> Self {
        Self {
            device: device.clone().autodiff(),
            dtype,
            random: Xoshiro256PlusPlus::seed_from_u64(0).into(),
            leaves: RefCell::default(),
        }
    }

    fn noise(&self, len: usize, scale: f64) -> TensorData {
        let mut random = self.random.borrow_mut();
        let values = (0..len).map(|_| random.random_range(-scale..scale));
        TensorData::new(values.collect(), [len])
    }

    fn real<const D: usize>(&self, shape: [usize; D]) -> Tensor<D> {
        let data = self.noise(shape.iter().product(), 1.0);
        let leaf = Tensor::<1>::from_data(data, (&self.device, self.dtype)).require_grad();
        self.leaves.borrow_mut().push(leaf.clone());
        leaf.reshape(shape)
    }

    fn complex<const D: usize>(&self, shape: [usize; D]) -> ComplexTensor<D> {
        ComplexTensor::from_parts(self.real(shape), self.real(shape))
    }

    fn weights<const D: usize>(&self, shape: [usize; D]) -> Param<Tensor<D>> {
        Param::initialized(ParamId::new(), self.real(shape))
    }

    fn int<const D: usize>(&self, shape: [usize; D], dtype: DType) -> Tensor<D, Int> {
        let noise = self.noise(shape.iter().product(), 127.0);
        let value = |x: f64| if dtype.is_uint() { x.abs() } else { x } as i64;
        let data = TensorData::new(noise.iter().map(value).collect(), noise.shape().clone());
        Tensor::<1, Int>::from_data(data, (&self.device, dtype)).reshape(shape)
    }
}

fn flat<const D: usize>(x: Tensor<D>) -> Tensor<1> {
    x.reshape([-1])
}

fn joined<const D: usize>(z: ComplexTensor<D>) -> Tensor<1> {
    Tensor::cat(vec![flat(z.re()), flat(z.im())], 0)
}

fn frames() -> StftConfig {
    StftConfig::new(16, 4)
}

fn rotation(inputs: &Inputs, inverse: bool) -> Tensor<1> {
    let mut layer = HadamardRotationConfig::new(24).init(&inputs.device);
    let signs = Tensor::ones([24], &inputs.device);
    layer.signs = Param::initialized(layer.signs.id, signs);
    layer.scale = Some(inputs.weights([24]));
    let x = inputs.real([3, 24]);
    flat(if inverse {
        layer.inverse(x)
    } else {
        layer.forward(x)
    })
}

fn low_modes_and_mix(inputs: &Inputs) -> Tensor<1> {
    let mut layer = SpectralConv2dConfig::new([2, 3], [4, 3]).init(&inputs.device);
    let shape = layer.weight_re.lazy_shape().dims();
    (layer.weight_re, layer.weight_im) = (inputs.weights(shape), inputs.weights(shape));
    flat(layer.forward(inputs.real([2, 2, 9, 8])))
}

fn streamed(inputs: &Inputs) -> Tensor<1> {
    let mut stream = stream::Convolution::new(inputs.real([2, 100]), 1);
    let pieces = [3, 20, 20].map(|len| stream.push(inputs.real([2, len])));
    flat(Tensor::cat(pieces.into(), 1))
}

fn gates(inputs: &Inputs) -> Tensor<1> {
    let mut layer = LongConvConfig::new(3, 5).init(&inputs.device);
    (layer.weight, layer.skip) = (inputs.weights([3, 5]), inputs.weights([3]));
    let [x, before, after] = [(); 3].map(|()| inputs.real([2, 3, 12]));
    flat(layer.forward_gated(x, Some(before), Some(after)))
}

#[rstest]
#[case::complex(|i: &Inputs| joined(fft::fft(i.complex([3, 10]), 1, Some(12), Norm::Ortho)))]
#[case::from_real(|i: &Inputs| joined(fft::rfft2(i.real([2, 5, 9]), None, Norm::Forward)))]
#[case::to_real(|i: &Inputs| flat(fft::irfft(i.complex([6, 3]), 0, Some(7), Norm::Backward)))]
#[case::samples(|i: &Inputs| joined(fft::rfft_int(i.int([2, 9], DType::I16), 1, None, Norm::Ortho)))]
#[case::sylvester(|i: &Inputs| flat(hadamard::fwht(i.real([8, 3]), 0, Norm::Ortho)))]
#[case::base(|i: &Inputs| flat(Hadamard::new(40).unwrap().forward(i.real([3, 40]), 1, Norm::Ortho)))]
#[case::zeta(|i: &Inputs| flat(zeta::superset_mobius(i.real([3, 8]), 1)))]
#[case::convolution(|i: &Inputs| flat(filter::correlate(i.real([3, 20]), i.real([1, 5]), 1, Mode::Same)))]
#[case::circular(|i: &Inputs| flat(filter::convolve(i.real([1, 9]), i.real([2, 4]), 1, Mode::Circular)))]
#[case::long_kernel(|i: &Inputs| flat(filter::convolve(i.real([3, 40]), i.real([1, 90]), 1, Mode::Same)))]
#[case::matmul(|i: &Inputs| joined(i.complex([2, 3, 4]).matmul(i.complex([1, 4, 5]))))]
#[case::filter(|i: &Inputs| flat(filter::filter(i.real([3, 12]), i.complex([1, 7]), 1, None)))]
#[case::frames(|i: &Inputs| joined(stft::stft(i.real([2, 40]), i.real([12]), &frames())))]
#[case::frames_of_samples(|i: &Inputs| joined(stft::stft_int(i.int([2, 40], DType::I8), i.real([12]), &frames())))]
#[case::overlap_add(|i: &Inputs| flat(stft::istft(i.complex([2, 9, 6]), i.real([16]), &frames(), None)))]
#[case::rotation(|i: &Inputs| rotation(i, false))]
#[case::rotation_back(|i: &Inputs| rotation(i, true))]
#[case::low_modes_and_mix(low_modes_and_mix)]
#[case::gates(gates)]
#[case::splices(streamed)]
#[case::staged(|i: &Inputs| flat(staged(i.real([3, 8]), i.real([3, 2, 2]), 1)))]
#[case::butterfly(|i: &Inputs| flat(butterfly(i.real([8, 2]), i.real([3, 4, 2, 2]), 0, StrideOrder::Decreasing)))]
fn a_float_map_and_its_gradients_are_the_local_ones(
    #[case] map: fn(&Inputs) -> Tensor<1>,
    #[values(DType::F32, DType::F64, DType::BF16)] dtype: DType,
) {
    let answers = |device: &Device| {
        let inputs = Inputs::new(device, dtype);
        let output = map(&inputs);
        let mut answers = vec![output.clone()];
        if let leaves @ [_, ..] = &inputs.leaves.borrow()[..] {
            let weights = inputs.noise(output.dims()[0], 1.0);
            let weights = Tensor::<1>::from_data(weights, (&inputs.device, output.dtype()));
            let gradients = (output * weights).sum().backward();
            answers.extend(leaves.iter().map(|leaf| leaf.grad(&gradients).unwrap()));
        }
        Vec::from_iter(answers.into_iter().map(Tensor::into_data))
    };
    let expected = answers(&Device::flex());
    // Under fusion, the second run replays a graph that the server has kept.
    for _ in 0..2 {
        let found = answers(&process::shared_device());
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(&expected) {
            assert_close(found, expected, 1e-6);
        }
    }
}

fn cyclic(n: usize, modulus: u64) -> Ntt {
    NttConfig::new(n, modulus).init().unwrap()
}

fn rns() -> Rns {
    Rns::new(&[cyclic(256, BABY_BEAR), cyclic(256, KOALA_BEAR)]).unwrap()
}

type Words = Tensor<2, Int>;

#[rstest]
#[case::forward(|a, _| cyclic(256, GOLDILOCKS).forward(a, 1), DType::U64)]
#[case::inverse(|a, _| Ntt::ml_dsa().inverse(a, 1), DType::I32)]
#[case::extend(|a, _| cyclic(256, BABY_BEAR).extend(a, 1, &cyclic(512, BABY_BEAR)), DType::U32)]
#[case::pairs(|a, b| Ntt::ml_kem().pointwise(a, b, 1), DType::I32)]
#[case::limbs(|a, b| rns().multiply(a, b, 1, 0), DType::I64)]
#[case::elementwise(|a, b| rns().sub_mod(a, b, 0), DType::I32)]
#[case::convolution(|a, b| ntt::convolve(a, b, 1, Mode::Full), DType::I64)]
#[case::power(|a, _| rns().pow_mod(a, 5, 0), DType::I32)]
#[case::dot(|a, b| rns().dot_mod(a, b, 1, 0), DType::U32)]
#[case::conversion(|a, _| rns().convert(a, 0, &rns().subset([1]).unwrap()).unwrap(), DType::I64)]
#[case::division(|a, _| rns().rescale(a, ntt::Domain::Spectrum, 1, 0).unwrap(), DType::I32)]
#[case::stages(|a, _| hadamard::fwht_int(a, 1), DType::I32)]
#[case::product(|a, b| zeta::Modular::new(17).unwrap().xor_convolve(a, b, 1), DType::I32)]
#[case::ranked_product(|a, b| zeta::subset_convolve(a, b, 1), DType::I64)]
fn an_exact_map_is_the_local_one(#[case] map: fn(Words, Words) -> Words, #[case] dtype: DType) {
    let [found, expected] = [process::shared_device(), Device::flex()].map(|device| {
        let inputs = Inputs::new(&device, DType::F32);
        map(inputs.int([2, 256], dtype), inputs.int([2, 256], dtype)).into_data()
    });
    assert_eq!(found, expected);
}

/// The calls differ only in their maps, so a cached graph must not keep the first one's.
#[test]
fn calls_of_one_shape_keep_their_own_maps() {
    let device = process::shared_device();
    for (norm, expected) in [
        (Norm::Backward, 5.0),
        (Norm::Ortho, 3.0),
        (Norm::Forward, 2.0),
    ] {
        let y = hadamard::fwht(Tensor::<1>::ones([4], &device), 0, norm) + 1.0;
        assert_eq!(
            y.try_into_vec_as::<f32>().unwrap(),
            [expected, 1.0, 1.0, 1.0]
        );
    }
}
