//! A planned transform, and what the CPU path makes of it.

use burn_butterfly::{Norm, cpu};
use burn_cubecl::cubecl::server::Handle;
use cubecl_butterfly::fft::{DeviceArray, FftConfig};
use cubecl_butterfly::{Direction, Error};
use ndarray::{ArrayD, Axis, stack};

use super::client;
use crate::support::{TOLERANCE, assert_close, join, random, split};

/// One pass on any device.
pub const EVEN: usize = 256;
pub const ODD: usize = 45;
/// Bluestein's convolution in one pass.
pub const PRIME: usize = 101;
/// More than one pass on any device, even as pairs of real samples.
pub const LONG: usize = 65536;
pub const LONG_PRIME: usize = 20011;

/// Not 1, so that a path which forgets it fails.
const SCALE: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Complex(Direction),
    RealToComplex,
    ComplexToReal,
}

pub const FORWARD: Kind = Kind::Complex(Direction::Forward);
pub const INVERSE: Kind = Kind::Complex(Direction::Inverse);

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub kind: Kind,
    pub len: usize,
    pub rows: usize,
}

impl Case {
    /// With an odd number of rows, which leaves the last cube part empty.
    pub fn new(kind: Kind, len: usize) -> Self {
        let rows = if len < 1000 { 37 } else { 3 };
        Self { kind, len, rows }
    }

    pub fn config(&self) -> FftConfig {
        FftConfig::new(self.len, self.rows).with_scale(SCALE)
    }

    /// The rows, values and parts of the input and of the output.
    pub fn shapes(&self) -> [[usize; 3]; 2] {
        let Self { len, rows, .. } = *self;
        let (signal, spectrum) = ([rows, len, 1], [rows, len / 2 + 1, 2]);
        match self.kind {
            Kind::Complex(_) => [[rows, len, 2]; 2],
            Kind::RealToComplex => [signal, spectrum],
            Kind::ComplexToReal => [spectrum, signal],
        }
    }

    pub fn input(&self) -> ArrayD<f64> {
        random(&self.shapes()[0], self.len as u64)
    }

    pub fn expected(&self, input: &ArrayD<f64>) -> ArrayD<f64> {
        let parts = Vec::from_iter(input.axis_iter(Axis(2)).map(|part| part.to_owned()));
        let z = join(&parts);
        let parts = match self.kind {
            Kind::Complex(Direction::Forward) => split(&cpu::fft(&z, 1, None, Norm::Backward)),
            Kind::Complex(_) => split(&cpu::ifft(&z, 1, None, Norm::Forward)),
            Kind::RealToComplex => split(&cpu::rfft(&parts[0], 1, None, Norm::Backward)),
            Kind::ComplexToReal => vec![cpu::irfft(&z, 1, Some(self.len), Norm::Forward)],
        };
        let views = Vec::from_iter(parts.iter().map(|part| part.view()));
        stack(Axis(2), &views).unwrap() * SCALE
    }

    #[track_caller]
    pub fn assert_transforms(&self, input: &ArrayD<f64>, output: ArrayD<f64>) {
        let what = format!("{self:?}");
        assert_close(&[output], &[self.expected(input)], TOLERANCE, &what);
    }

    /// Plans `config` in f32, and launches it between two arrays.
    pub fn launch(
        &self,
        config: FftConfig,
        [input, output]: [DeviceArray; 2],
        scratch: Option<&Handle>,
    ) -> Result<(), Error> {
        let client = client();
        match self.kind {
            Kind::Complex(direction) => {
                let plan = config.complex::<f32>(&client, direction)?;
                plan.launch(input, output, scratch)
            }
            Kind::RealToComplex => {
                let plan = config.real_to_complex::<f32>(&client)?;
                plan.launch(input, output, scratch)
            }
            Kind::ComplexToReal => {
                let plan = config.complex_to_real::<f32>(&client)?;
                plan.launch(input, output, scratch)
            }
        }
    }
}

/// In row-major order.
pub fn to_f32(array: &ArrayD<f64>) -> Vec<f32> {
    array.iter().map(|&x| x as f32).collect()
}

pub fn from_numbers(shape: &[usize], numbers: Vec<impl Into<f64>>) -> ArrayD<f64> {
    ArrayD::from_shape_vec(shape, numbers.into_iter().map(Into::into).collect()).unwrap()
}
