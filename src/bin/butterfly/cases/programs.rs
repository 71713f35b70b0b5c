//! Whole expressions, written as a user writes them.

use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::nn::{MelSpectrogramConfig, MultiResolutionStftLossConfig};
use burn_butterfly::stft::{StftConfig, istft};
use burn_butterfly::{ComplexTensor, Norm, fft, hadamard};

use super::workload::{Workload, noise, on_cpu};

const ROWS: [usize; 3] = [16384, 1, 4096];
const ROW: [usize; 3] = [1, 1, 4096];
const BINS: [usize; 3] = [1, 1, 2049];
const AUDIO: [usize; 3] = [64, 1, 480_000];

type Call = Box<dyn Fn() -> Tensor<3>>;

pub struct Program {
    pub name: &'static str,
    /// The first input has the batch.
    pub shapes: &'static [[usize; 3]],
    pub dtype: DType,
    /// The largest relative error. A logarithm magnifies that of a weak bin, and a rounding may tip.
    pub tolerance: f64,
    /// Whether an item's result depends on the other items.
    mixes_items: bool,
    /// The call that is timed. Building a layer and reshaping the inputs are no part of it.
    prepare: fn(&[Tensor<3>]) -> Call,
}

impl Program {
    const fn new(
        name: &'static str,
        shapes: &'static [[usize; 3]],
        tolerance: f64,
        prepare: fn(&[Tensor<3>]) -> Call,
    ) -> Self {
        Self {
            name,
            shapes,
            dtype: DType::F32,
            tolerance,
            mixes_items: false,
            prepare,
        }
    }
}

pub const PROGRAMS: &[Program] = &[
    Program::new("expr/log-power", &[ROWS, ROW], 2e-6, |inputs| {
        let [x, w] = first(inputs);
        Box::new(move || log_power(x.clone(), w.clone()))
    }),
    Program::new("expr/log-power-train", &[ROWS, ROW], 1e-4, |inputs| {
        let [x, w] = first(inputs);
        Box::new(move || gradient(&x, |x| log_power(x, Tensor::from_inner(w.clone())).mean()))
    }),
    Program::new("expr/magnitude", &[ROWS], 2e-6, |inputs| {
        let [x] = first(inputs);
        Box::new(move || rfft(x.clone()).abs())
    }),
    Program::new("expr/filter-by-hand", &[ROWS, BINS, BINS], 2e-6, |inputs| {
        let [x, re, im] = first(inputs);
        let h = ComplexTensor::from_parts(re, im);
        Box::new(move || fft::irfft(rfft(x.clone()) * h.clone(), -1, None, Norm::Backward))
    }),
    Program {
        dtype: DType::BF16,
        ..Program::new("expr/signs-fwht-round", &[ROWS, ROW], 6e-2, |inputs| {
            let [x, w] = first(inputs);
            let w = w.sign();
            Box::new(move || {
                (hadamard::fwht(x.clone() * w.clone(), -1, Norm::Ortho) * 7.0)
                    .round()
                    .clamp(-8.0, 7.0)
            })
        })
    },
    Program::new(
        "expr/deblur-512",
        &[[256, 512, 512], [1, 512, 257], [1, 512, 257]],
        2e-6,
        |inputs| {
            let [x, re, im] = first(inputs);
            let h = ComplexTensor::from_parts(re, im);
            Box::new(move || {
                fft::irfft2(
                    fft::rfft2(x.clone(), None, Norm::Backward) * h.clone(),
                    None,
                    Norm::Backward,
                )
            })
        },
    ),
    Program::new("expr/interleaved-fft", &[[8192, 1, 8192]], 5e-7, |inputs| {
        interleaved_fft(inputs[0].clone().reshape([-1, 4096, 2]))
    }),
    // Burn pads a last axis of 2 to 4 in a tensor that it makes.
    Program::new(
        "expr/interleaved-padded",
        &[[8192, 4096, 2]],
        5e-7,
        |inputs| interleaved_fft(inputs[0].clone()),
    ),
    // Here the spectra lie as `stft` leaves them. In `istft/400` their frames are adjacent.
    Program::new(
        "expr/masked-istft",
        &[[64, 3001, 201], [64, 3001, 201], [1, 1, 201], [1, 1, 400]],
        2e-6,
        |inputs| {
            let [re, im, mask] = first(inputs).map(|x| x.swap_dims(1, 2));
            let (spectra, window) = (
                ComplexTensor::from_parts(re, im),
                inputs[3].clone().flatten(0, 2) / 4.0 + 0.75,
            );
            let config = StftConfig::new(400, 160);
            Box::new(move || {
                istft(
                    spectra.clone() * mask.clone(),
                    window.clone(),
                    &config,
                    None,
                )
                .unsqueeze_dim(1)
            })
        },
    ),
    Program::new("batch/log-mel", &[AUDIO], 2e-6, |inputs| {
        let (x, log_mel) = (
            inputs[0].clone().squeeze_dim::<2>(1),
            log_mel(&inputs[0].device()),
        );
        Box::new(move || log_mel(x.clone()))
    }),
    Program::new("batch/log-mel-train", &[AUDIO], 1e-4, |inputs| {
        let (x, log_mel) = (
            inputs[0].clone().squeeze_dim::<2>(1),
            log_mel(&inputs[0].device().autodiff()),
        );
        Box::new(move || gradient(&x, |x| log_mel(x).mean()).unsqueeze_dim(1))
    }),
    Program {
        mixes_items: true,
        ..Program::new("loss-train/24000", &[[16, 1, 24000]; 2], 2e-3, |inputs| {
            let [prediction, target] = first(inputs).map(|x| x.squeeze_dim::<2>(1));
            let loss = MultiResolutionStftLossConfig::new().init(&target.device().autodiff());
            Box::new(move || {
                gradient(&prediction, |x| {
                    loss.forward(x, Tensor::from_inner(target.clone()))
                })
                .unsqueeze_dim(1)
            })
        })
    },
];

fn first<const N: usize>(inputs: &[Tensor<3>]) -> [Tensor<3>; N] {
    std::array::from_fn(|index| inputs[index].clone())
}

fn rfft(x: Tensor<3>) -> ComplexTensor<3> {
    fft::rfft(x, -1, None, Norm::Backward)
}

fn log_power(x: Tensor<3>, w: Tensor<3>) -> Tensor<3> {
    (rfft(x * w).norm_sqr() + 1e-9).log()
}

fn interleaved_fft(x: Tensor<3>) -> Call {
    Box::new(move || {
        let z = ComplexTensor::<2>::from_interleaved(x.clone());
        fft::fft(z, -1, None, Norm::Backward).into_interleaved()
    })
}

pub fn log_mel(device: &Device) -> impl Fn(Tensor<2>) -> Tensor<3> + use<> {
    let mel = MelSpectrogramConfig::new(16_000, 400, 160, 80).init(device);
    move |x| mel.forward(x).clamp_min(1e-10).log()
}

pub fn gradient<const D: usize>(x: &Tensor<D>, loss: impl Fn(Tensor<D>) -> Tensor<1>) -> Tensor<D> {
    let x = Tensor::from_inner(x.clone()).require_grad();
    x.grad(&loss(x.clone()).backward())
        .expect("the input is tracked")
}

pub fn workload(program: &'static Program, device: &Device) -> Workload {
    let inputs = Vec::from_iter(
        program
            .shapes
            .iter()
            .map(|&shape| noise(shape, device).cast(program.dtype)),
    );
    let (call, items) = ((program.prepare)(&inputs), program.shapes[0][0]);
    let last_item = move |x: &Tensor<3>| match x.dims()[0] == items && !program.mixes_items {
        true => x.clone().narrow(0, items - 1, 1).into_data(),
        false => x.to_data(),
    };
    Workload::new(
        move || vec![call()],
        last_item,
        move || {
            let expected =
                (program.prepare)(&Vec::from_iter(inputs.iter().map(last_item).map(on_cpu)))();
            // The loss is a mean over the batch.
            vec![if program.name.ends_with("-train") {
                expected / items as f64
            } else {
                expected
            }]
        },
    )
}
