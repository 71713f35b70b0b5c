//! A gated `LongConv` learns to read a cipher whose key lies 3,000 steps in the past.
//!
//! ```text
//! cargo run --release --example long_conv [-- any.file [plot.png]]
//! BUTTERFLY_DEVICE=cuda cargo run --release --example long_conv --features cuda
//! ```
//!
//! A stream starts with `DELAY` random bytes. Each later one is a byte of the file XOR the stream's
//! own byte `DELAY` steps before, so no shorter stretch of it says anything about the file. The model
//! is not told the delay. It trains on three quarters of the file, or of random letters, and fails
//! unless it reads the rest. The plot has its loss in blue, and in orange that of a model whose
//! kernel is too short.

#[path = "support/device.rs"]
mod device;
#[path = "support/plot.rs"]
mod plot;

use std::error::Error;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs::File, iter::zip};

use burn::module::{Initializer, Module};
use burn::optim::{GradientsParams, SgdConfig};
use burn::tensor::{Device, Tensor, TensorData, s};
use burn_butterfly::nn::{LongConv, LongConvConfig};
use indicatif::{ProgressBar, ProgressStyle};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const DELAY: usize = 3000;
/// The bytes of the file in one stream.
const MESSAGE: usize = 3000;
/// One channel for each bit.
const BITS: usize = 8;
const LONG_KERNEL: usize = 4096;
const SHORT_KERNEL: usize = 2048;
const STEPS: usize = 60;
const LEARNING_RATE: f64 = 1.5;
/// The least share of the held-out bytes that the long model must read.
const REQUIRED: f64 = 0.99;

#[derive(Module, Debug)]
struct Reader {
    memory: LongConv,
}

impl Reader {
    fn new(kernel_size: usize, device: &Device) -> Self {
        let memory = LongConvConfig::new(BITS, kernel_size)
            .with_initializer(Initializer::Zeros)
            .with_skip_initializer(Initializer::Zeros);
        Self {
            memory: memory.init(device),
        }
    }

    /// From `[1, BITS, DELAY + MESSAGE]` to `[1, BITS, MESSAGE]`. With bits as ±1 an XOR is a
    /// product, so the present step gates what the convolution recalls.
    fn forward(&self, stream: Tensor<3>) -> Tensor<3> {
        let output = self
            .memory
            .forward_gated(stream.clone(), None, Some(stream));
        output.slice(s![.., .., DELAY..])
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Outcome {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let [file, picture, None] = std::array::from_fn(|_| paths.next()) else {
        return Err("usage: long_conv [any.file [plot.png]]".into());
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let text = match file {
        Some(path) => read(&path).map_err(|error| format!("{}: {error}", path.display()))?,
        None => Vec::from_iter((0..4 * MESSAGE).map(|_| random.random_range(b'a'..=b'z'))),
    };
    let (training, held_out) = text.split_at(text.len() / 4 * 3);
    let device = device::from_environment()?;
    println!("device: {device:?}");

    let mut attempt = |kernel_size: usize| -> Outcome<(Vec<f32>, f64)> {
        let model = Reader::new(kernel_size, &device.clone().autodiff());
        let (model, losses) = train(model, training, &device, &mut random)?;
        let share = accuracy(&model.valid(), held_out, &device, &mut random)?;
        let percent = 100.0 * share;
        println!("a kernel of {kernel_size} steps reads {percent:.1}% of the held-out bytes");
        Ok((losses, share))
    };
    let (short_losses, _) = attempt(SHORT_KERNEL)?;
    let (long_losses, share) = attempt(LONG_KERNEL)?;

    let picture = picture.unwrap_or_else(|| env::temp_dir().join("long_conv.png"));
    plot::curves(&picture, &[&long_losses, &short_losses], plot::Scale::Log)?;
    println!("wrote {}", picture.display());
    match share >= REQUIRED {
        true => Ok(()),
        false => Err(format!("the long kernel must read {}%", 100.0 * REQUIRED).into()),
    }
}

/// The trained model, and the loss of each step.
fn train(
    mut model: Reader,
    text: &[u8],
    device: &Device,
    random: &mut impl RngExt,
) -> Outcome<(Reader, Vec<f32>)> {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {msg}")?;
    let progress = ProgressBar::new(STEPS as u64).with_style(style);
    let mut optimizer = SgdConfig::new().init();
    let mut losses = Vec::with_capacity(STEPS);
    for step in 0..STEPS {
        let message = excerpt(text, random);
        let output = model.forward(signs(&encipher(&message, random), device));
        let loss = (output - signs(&message, device)).square().mean();

        let gradients = GradientsParams::from_grads(loss.backward(), &model);
        let decay = 1.0 - step as f64 / STEPS as f64;
        model = optimizer.step(LEARNING_RATE * decay, model, gradients);
        losses.push(loss.into_scalar());
        progress.set_message(format!("loss {:.3}", losses[step]));
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok((model, losses))
}

/// The share of a message's bytes whose every bit is read right.
fn accuracy(
    model: &Reader,
    text: &[u8],
    device: &Device,
    random: &mut impl RngExt,
) -> Outcome<f64> {
    let message = excerpt(text, random);
    let output = model.forward(signs(&encipher(&message, random), device));
    let output: Vec<f32> = output.try_into_vec_as()?;
    let bit = |step: usize, bit: usize| u8::from(output[bit * MESSAGE + step] < 0.0) << bit;
    let bytes = (0..MESSAGE).map(|step| (0..BITS).map(|index| bit(step, index)).sum::<u8>());
    let right = zip(bytes, message).filter(|(read, sent)| read == sent);
    Ok(right.count() as f64 / MESSAGE as f64)
}

/// `MESSAGE` bytes from a random place, wrapping round at the end.
fn excerpt(text: &[u8], random: &mut impl RngExt) -> Vec<u8> {
    let start = random.random_range(0..text.len());
    Vec::from_iter((start..start + MESSAGE).map(|index| text[index % text.len()]))
}

fn encipher(message: &[u8], random: &mut impl RngExt) -> Vec<u8> {
    let mut stream = Vec::from_iter((0..DELAY).map(|_| random.random::<u8>()));
    for (step, byte) in message.iter().enumerate() {
        stream.push(byte ^ stream[step]);
    }
    stream
}

/// `[1, BITS, bytes]`, with 1 for a clear bit and -1 for a set one.
fn signs(bytes: &[u8], device: &Device) -> Tensor<3> {
    let sign = |byte: u8, bit: usize| 1.0 - 2.0 * f32::from((byte >> bit) & 1);
    let values = (0..BITS).flat_map(|bit| bytes.iter().map(move |&byte| sign(byte, bit)));
    let data = TensorData::new(values.collect(), [1, BITS, bytes.len()]);
    Tensor::from_data(data, device)
}

/// The file's first megabyte, which is more than training sees.
fn read(path: &Path) -> Outcome<Vec<u8>> {
    const NEEDED: usize = 256;
    let mut text = Vec::new();
    match File::open(path)?.take(1 << 20).read_to_end(&mut text)? {
        NEEDED.. => Ok(text),
        count => Err(format!("it has {count} bytes, and at least {NEEDED} are needed").into()),
    }
}
