//! The cases that take weights: filters, short-time transforms and learned butterflies, through Burn.

use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::{
    ComplexTensor, Norm,
    butterfly::{StrideOrder, butterfly, staged},
    fft,
    filter::{Mode, convolve, filter},
    nn::long_conv,
    stft::{StftConfig, istft, stft},
};

use super::workload::{Workload, noise, on_cpu};
use super::{Case, Fused};

pub fn workload(case: &Case, work: Fused, device: &Device) -> Workload {
    let (inputs, len) = (inputs(case, work, device), case.len);
    // The kernels' gradient sums over the whole batch, so training is checked on its last
    // channel, or whole.
    let (dim, count) = match work {
        Fused::LongConvTrain => (1, case.shape[2]),
        Fused::ButterflyTrain => (0, 0),
        _ => (0, case.shape[0]),
    };
    let last = move |x: &Tensor<3>| match x.dims()[dim] == count {
        true => x.clone().narrow(dim, count - 1, 1).into_data(),
        false => x.to_data(),
    };
    Workload::new(call(work, len, &inputs), last, move || {
        let mut sampled = Vec::from_iter(inputs.iter().map(last).map(on_cpu));
        match work {
            Fused::Pcm16 => return parts(fft::rfft(sampled.remove(0), 2, None, Norm::Backward)),
            // There may be as many stages as items.
            Fused::Staged | Fused::Butterfly => sampled[1] = on_cpu(inputs[1].to_data()),
            _ => {}
        }
        call(work, len, &sampled)()
    })
}

fn inputs(case: &Case, work: Fused, device: &Device) -> Vec<Tensor<3>> {
    let random = |shape: [usize; 3]| noise(shape, device).cast(case.dtype);
    let ([items, _, channels, samples], len) = (case.shape, case.len);
    let shape = [items, channels, samples];
    let window = || random([1, 1, len]) / 4.0 + 0.75;
    let bins = len / 2 + 1;
    match work {
        Fused::Filter => vec![random(shape), random([1, 1, bins]), random([1, 1, bins])],
        Fused::LongConv | Fused::LongConvTrain | Fused::Fir => {
            vec![random(shape), random([1, channels, len])]
        }
        Fused::Gated => vec![
            random(shape),
            random(shape),
            random(shape),
            random([1, channels, len]),
        ],
        Fused::Stft => vec![random(shape), window()],
        Fused::Istft => {
            let shape = [items, bins, samples / hop(len) + 1];
            vec![random(shape), random(shape), window()]
        }
        Fused::Staged => vec![random(shape), random([len.ilog2() as usize, 2, 2])],
        Fused::Butterfly | Fused::ButterflyTrain => {
            vec![random(shape), random([len.ilog2() as usize, len / 2, 4])]
        }
        Fused::Pcm16 => vec![(random(shape) * 30_000.0).round()],
    }
}

/// Two fifths of a frame, as Whisper's 160 is of 400.
fn hop(len: usize) -> usize {
    (2 * len).div_ceil(5)
}

/// The call that is timed. Reshaping its inputs is no part of it.
fn call(work: Fused, len: usize, inputs: &[Tensor<3>]) -> Box<dyn Fn() -> Vec<Tensor<3>>> {
    let (x, last) = (inputs[0].clone(), inputs[inputs.len() - 1].clone());
    let config = StftConfig::new(len, hop(len));
    match work {
        Fused::Filter => {
            let response = ComplexTensor::from_parts(inputs[1].clone(), last);
            Box::new(move || vec![filter(x.clone(), response.clone(), 2, None)])
        }
        Fused::LongConv | Fused::Fir => {
            Box::new(move || vec![convolve(x.clone(), last.clone(), 2, Mode::Causal)])
        }
        Fused::LongConvTrain => {
            Box::new(move || train(&x, &last, |x, kernel| convolve(x, kernel, 2, Mode::Causal)))
        }
        Fused::Gated => {
            let (before, after, kernel) =
                (inputs[1].clone(), inputs[2].clone(), last.squeeze_dim(0));
            Box::new(move || {
                vec![long_conv(
                    x.clone(),
                    kernel.clone(),
                    None,
                    Some(before.clone()),
                    Some(after.clone()),
                )]
            })
        }
        Fused::Staged => Box::new(move || vec![staged(x.clone(), last.clone(), 2)]),
        Fused::Butterfly | Fused::ButterflyTrain => {
            let twiddles = last.reshape([0, 0, 2, 2]);
            let apply = |x, twiddles| butterfly(x, twiddles, 2, StrideOrder::Increasing);
            match work {
                Fused::Butterfly => Box::new(move || vec![apply(x.clone(), twiddles.clone())]),
                _ => Box::new(move || train(&x, &twiddles, apply)),
            }
        }
        Fused::Stft => {
            let (x, window) = (x.squeeze_dim(1), last.flatten(0, 2));
            Box::new(move || parts(stft(x.clone(), window.clone(), &config)))
        }
        Fused::Istft => {
            let (spectra, window) = (
                ComplexTensor::from_parts(x, inputs[1].clone()),
                last.flatten(0, 2),
            );
            Box::new(move || {
                vec![istft(spectra.clone(), window.clone(), &config, None).unsqueeze_dim(1)]
            })
        }
        Fused::Pcm16 => {
            let samples = x.int().cast(DType::I16);
            Box::new(move || parts(fft::rfft_int(samples.clone(), 2, None, Norm::Backward)))
        }
    }
}

/// The output, and the gradients of its sum.
fn train<const W: usize>(
    x: &Tensor<3>,
    weights: &Tensor<W>,
    apply: impl Fn(Tensor<3>, Tensor<W>) -> Tensor<3>,
) -> Vec<Tensor<3>> {
    const TRACKED: &str = "both leaves are tracked";
    let x = Tensor::from_inner(x.clone()).require_grad();
    let weights = Tensor::from_inner(weights.clone()).require_grad();
    let output = apply(x.clone(), weights.clone());
    let gradients = output.backward();
    let weights_gradient = weights.grad(&gradients).expect(TRACKED).reshape([0, 0, -1]);
    vec![
        output.inner(),
        x.grad(&gradients).expect(TRACKED),
        weights_gradient,
    ]
}

fn parts(x: ComplexTensor<3>) -> Vec<Tensor<3>> {
    <[_; 2]>::from(x.into_parts()).into()
}
