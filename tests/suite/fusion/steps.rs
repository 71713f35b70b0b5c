//! The steps of a random program. Each is smooth and keeps values near 1, so rounding stays small.

use burn::tensor::{DType, Tensor};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::nn::{MelNorm, MelSpectrogramConfig};
use burn_butterfly::stft::{self, StftConfig};
use burn_butterfly::{ComplexTensor, Norm, butterfly, fft, hadamard, zeta};

use super::program::Program;
use crate::support::is_ndarray;

type Step = fn(&mut Program, Tensor<3>) -> Tensor<3>;

type Fourier = fn(ComplexTensor<3>, usize, Option<usize>, Norm) -> ComplexTensor<3>;

/// No step grows a tensor that has this many elements.
const LARGE: usize = 1 << 12;

pub fn any(program: &mut Program, x: Tensor<3>) -> Tensor<3> {
    let steps: &[Step] = match x.shape().num_elements() < LARGE {
        true => &[
            arithmetic, arithmetic, arithmetic, function, function, view, view, view, resize,
            reduce, complex, complex, transform, transform, transform,
        ],
        false => &[function, view, reduce],
    };
    program.choice.pick(steps)(program, x)
}

/// Picks one of the names, and notes it with an axis.
fn pick(program: &mut Program, names: &[&'static str]) -> (&'static str, usize) {
    let picked = (
        program.choice.pick(names),
        program.choice.pick(&[2, 2, 1, 0]),
    );
    program.note(format_args!("{picked:?}"));
    picked
}

fn arithmetic(program: &mut Program, x: Tensor<3>) -> Tensor<3> {
    let y = program.partner(x.dims());
    match pick(
        program,
        &["add", "subtract", "multiply", "multiply", "divide"],
    )
    .0
    {
        "add" => x + y,
        "subtract" => y - x,
        "multiply" => x * y,
        _ => x / positive(y),
    }
}

fn function(program: &mut Program, x: Tensor<3>) -> Tensor<3> {
    let name = pick(
        program,
        &["scale", "negate", "sin", "clamp", "mask", "f64", "f16"],
    )
    .0;
    match name {
        "scale" => x * 0.7 + 0.1,
        "negate" => -x,
        "sin" => x.sin(),
        "clamp" => x.clamp(-9.0, 9.0).atan(),
        "mask" => {
            let mask = program.constant(x.dims()).greater_elem(0.5);
            x.mask_fill(mask, 0.25)
        }
        _ => {
            let dtype = match name {
                "f16" => DType::F16,
                _ => DType::F64,
            };
            if dtype == DType::F16 {
                program.tolerance = 2e-2;
            }
            // The reference then still rounds to the dtype, which the tolerance allows for.
            let lacks = !program.device.supports_dtype(dtype) || is_ndarray();
            let dtype = if lacks { DType::F32 } else { dtype };
            (x.cast(dtype) * 0.5).cast(DType::F32)
        }
    }
}

fn view(program: &mut Program, x: Tensor<3>) -> Tensor<3> {
    let (name, dim) = pick(
        program,
        &["swap", "swap", "swap", "permute", "reshape", "fold", "flip"],
    );
    let (mut shape, next) = (x.dims(), (dim + 1) % 3);
    match name {
        "swap" => x.swap_dims(dim, (dim + 2) % 3),
        "permute" => x.permute([next, (dim + 2) % 3, dim]),
        "reshape" => {
            shape.swap(dim, next);
            x.reshape(shape)
        }
        "fold" => {
            (shape[dim], shape[next]) = (shape[dim] * shape[next], 1);
            x.reshape(shape)
        }
        _ => x.flip([dim]),
    }
}

fn resize(program: &mut Program, x: Tensor<3>) -> Tensor<3> {
    let (name, dim) = pick(
        program,
        &["head", "tail", "cat", "expand", "frames", "assign"],
    );
    let mut shape = x.dims();
    let len = shape[dim];
    let part = program
        .choice
        .pick(&[1, len / 2, len.saturating_sub(2)])
        .max(1);
    match name {
        "head" => x.narrow(dim, 0, part),
        "tail" => x.narrow(dim, len - part, part),
        "frames" => {
            program.has_frames = true;
            let signals = x.flatten::<2>(1, 2);
            let size = signals.dims()[1].min(program.choice.pick(&[4, 8, 16]));
            signals.unfold(1, size, program.choice.pick(&[2, 3, 4, 6]))
        }
        "expand" => x.expand(shape.map(|side| if side == 1 { 4 } else { side })),
        _ => {
            shape[dim] = part;
            let other = program.input(shape);
            match name {
                "cat" => Tensor::cat(vec![x, other], dim),
                _ => x.slice_assign(shape.map(|side| 0..side), other),
            }
        }
    }
}

fn reduce(program: &mut Program, x: Tensor<3>) -> Tensor<3> {
    let (name, dim) = pick(program, &["mean", "mean", "centre", "unread", "matmul"]);
    match name {
        "mean" => x.mean_dim(dim),
        "centre" => x.clone() - x.mean_dim(dim),
        "unread" => {
            drop(x.clone().mean_dim(dim) * 2.0);
            x
        }
        _ => {
            // Burn may round a product's operands to TF32.
            program.tolerance = 2e-2;
            let [batch, _, inner] = x.dims();
            let columns = program.choice.pick(&[1, 4, 8]);
            // Burn's product refuses rows that overlap, so they are copied.
            let x = if program.has_frames { x * 1.0 } else { x };
            x.matmul(program.input([batch, inner, columns])) / (inner as f32).sqrt()
        }
    }
}

/// What we compose from Burn's operations.
fn complex(program: &mut Program, x: Tensor<3>) -> Tensor<3> {
    let names = [
        "norm_sqr",
        "abs",
        "angle",
        "product",
        "quotient",
        "polar",
        "fftshift",
        "interleave",
    ];
    let (name, dim) = pick(program, &names);
    let y = program.input(x.dims());
    let z = ComplexTensor::from_parts;
    match name {
        "norm_sqr" => z(x.sin(), y).norm_sqr(),
        "abs" => z(positive(x), y).abs(),
        "angle" => z(positive(x), y).angle(),
        "product" => (z(x.clone(), y.clone()) * z(y, x.sin()).conj()).im(),
        "quotient" => (z(x.clone(), y.clone()) / z(positive(y), x)).re(),
        "polar" => ComplexTensor::from_polar(x, y).im(),
        "fftshift" => fft::fftshift(x, &[dim]) + y,
        _ => {
            let pairs = z(x, y).into_interleaved::<4>();
            ComplexTensor::<3>::from_interleaved(pairs * 0.5)
                .norm_sqr()
                .sin()
        }
    }
}

/// Our own kernels, at few lengths because a GPU compiles each.
fn transform(program: &mut Program, x: Tensor<3>) -> Tensor<3> {
    let names = [
        "power",
        "fft",
        "irfft",
        "trip",
        "complex trip",
        "image trip",
        "hadamard trip",
        "pairs",
        "filter",
        "stft",
        "istft",
        "mel",
        "fwht",
        "zeta",
        "staged",
        "convolve",
    ];
    let (name, dim) = pick(program, &names);
    let (n, len) = (
        Some(program.choice.pick(&[8, 8, 18, 18, 37])),
        x.dims()[dim],
    );
    match name {
        "power" => fft::rfft(x.sin(), dim, n, Norm::Forward).norm_sqr(),
        "fft" => fft::fft(x, dim, n, Norm::Ortho).im(),
        "irfft" => {
            let y = program.input(x.dims());
            fft::irfft(ComplexTensor::from_parts(x, y), dim, n, Norm::Ortho)
        }
        "trip" => {
            let bins = fft::rfft(x, dim, n, Norm::Ortho);
            let re = program.partner(bins.dims());
            let joined = [0, 1, 2].map(|dim| bins.dims()[dim].max(re.dims()[dim]));
            let im = program.partner(joined).sin() + re.clone();
            let response = ComplexTensor::from_parts(re.expand(im.shape()), im);
            fft::irfft(bins * response, dim, n, Norm::Ortho)
        }
        "complex trip" => {
            let [there, back] = program
                .choice
                .pick(&[[fft::fft as Fourier, fft::ifft], [fft::ifft, fft::fft]]);
            let bins = there(
                ComplexTensor::from_parts(x.clone(), x.cos()),
                dim,
                n,
                Norm::Ortho,
            );
            let gain = positive(program.partner(bins.dims()) + bins.re()).recip();
            back(bins * gain, dim, None, Norm::Ortho).re()
        }
        "image trip" => {
            let bins = fft::rfft2(x, Some([4, 8]), Norm::Ortho);
            let gain = program.partner(bins.dims()).sin();
            fft::irfft2(bins * gain, Some([4, 8]), Norm::Ortho)
        }
        "hadamard trip" if matches!(len, 4 | 16) => {
            let rotated = hadamard::fwht(x, dim, Norm::Ortho);
            let gain = program.partner(rotated.dims());
            hadamard::fwht((rotated * gain).sin(), dim, Norm::Ortho)
        }
        "pairs" => {
            let [a, b, c] = x.dims();
            let pairs = Tensor::stack::<4>(vec![x, program.input([a, b, c])], 3);
            let bins = fft::fft(
                ComplexTensor::<3>::from_interleaved(pairs),
                dim,
                n,
                Norm::Ortho,
            );
            bins.into_interleaved::<4>().flatten(2, 3)
        }
        "stft" if x.dims()[2] > 4 => {
            let window = program.constant([1, 1, 8]).flatten(0, 2) * 0.3;
            stft::stft(x.flatten(0, 1), window, &StftConfig::new(8, 6))
                .norm_sqr()
                .sin()
        }
        "istft" if x.dims()[2] > 4 => {
            let (shape, config) = (x.dims(), StftConfig::new(8, 3));
            let window = positive(program.constant([1, 1, 8])).flatten(0, 2) * 0.2;
            let spectra = stft::stft(x.flatten(0, 1), window.clone(), &config);
            let mask = program.input([1, 5, spectra.dims()[2]]).sin();
            stft::istft(spectra * mask, window, &config, Some(shape[2])).reshape(shape)
        }
        "mel" if x.dims()[2] > 4 => {
            let config = MelSpectrogramConfig::new(8000, 8, 6, 3).with_norm(MelNorm::None);
            config.init(&x.device()).forward(x.sin().flatten(0, 1)) * 0.1
        }
        "filter" => {
            let mut shape = [1; 3];
            shape[dim] = 5;
            filter::filter(x, program.input(shape), dim, Some(8))
        }
        "fwht" if matches!(len, 1 | 4 | 16) => hadamard::fwht(x, dim, Norm::Ortho),
        "zeta" if matches!(len, 1 | 4 | 16) => zeta::subset_zeta(x, dim) * 0.25,
        "staged" if matches!(len, 4 | 16) => {
            butterfly::staged(x, program.input([len.ilog2() as usize, 2, 2]), dim)
        }
        _ => {
            let mut shape = [1; 3];
            shape[dim] = program.choice.pick(&[3, 3, 17]);
            filter::convolve(x, program.input(shape) * 0.5, dim, Mode::Causal)
        }
    }
}

/// From 1 to 3, which keeps a divisor from 0 and an angle from its branch cut.
fn positive(x: Tensor<3>) -> Tensor<3> {
    x.sin() + 2.0
}
