//! Every tensor operation behind one interface, so that a test can hold all of them to one rule.

mod around;
mod choice;
mod floats;
mod operand;
mod outcome;
mod signal;
mod trial;
mod words;

use burn::tensor::{DType, Device};

pub use self::choice::Choice;
pub use self::operand::{Values, View};
pub use self::outcome::Outcome;
use self::signal::SignalOperation;
pub use self::trial::{Loss, Site, Trial};
use crate::support::sets::{CONVOLUTIONS, TRANSFORMS};
use crate::support::{Op, STAGINGS, Staging, is_ndarray};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Float(FloatOperation),
    Word(WordOperation),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FloatOperation {
    OneAxis(Op),
    ManyAxes(Op),
    RfftInt,
    Filter,
    Convolve,
    Correlate,
    /// Either of those two, with operands that are too long for a direct sum.
    LongKernel {
        reversed: bool,
    },
    Stft,
    StftInt,
    Istft,
    Matrix {
        inverse: bool,
    },
    /// The number of its kind, from 0.
    Cosine(usize),
    Sets(&'static str),
    Stages(Staging),
    Signal(SignalOperation),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WordOperation {
    Wrapping(&'static str),
    Modular(&'static str),
    Ntt(RingCall),
    Rns(RingCall),
    Around(around::Call),
    Extend,
    Convolve,
    Negacyclic,
}

/// The methods that `Ntt` and `Rns` share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RingCall {
    Forward,
    Inverse,
    Multiply,
    Pointwise,
    Add,
    Sub,
    Mul,
}

/// Operations that share kernels, and so a test.
#[derive(Clone, Copy, Debug)]
pub enum Family {
    Complex,
    Real,
    ManyAxes,
    Filters,
    Frames,
    Hadamard,
    Cosines,
    Sets,
    Stages,
    Wrapping,
    Modular,
    Ntt,
    Rns,
    AroundNtt,
    Convolutions,
    Signals,
}

/// Turns a function of a [`Family`] into a module with one test for each.
macro_rules! every_family {
    ($test:ident) => {
        every_family!($test: complex Complex, real Real, many_axes ManyAxes, filters Filters,
            frames Frames, hadamard Hadamard, cosines Cosines, sets Sets, stages Stages, wrapping Wrapping,
            modular Modular, ntt Ntt, rns Rns, around_ntt AroundNtt,
            convolutions Convolutions, signals Signals);
    };
    ($test:ident: $($name:ident $family:ident),*) => {
        mod $test {$(
            #[test]
            fn $name() {
                super::$test(crate::catalogue::Family::$family);
            }
        )*}
    };
}
pub(crate) use every_family;

impl Family {
    pub fn operations(self) -> Vec<Operation> {
        use {FloatOperation::*, Op::*, RingCall::*};
        let floats = |list: &[FloatOperation]| list.iter().copied().map(Operation::Float).collect();
        let words = |list: &[WordOperation]| list.iter().copied().map(Operation::Word).collect();
        let sets = || TRANSFORMS.into_iter().chain(CONVOLUTIONS);
        let calls = [Forward, Inverse, Multiply, Pointwise, Add, Sub, Mul];
        match self {
            Self::Complex => floats(&[Fft, Ifft].map(OneAxis)),
            Self::Real => {
                floats(&[&[Rfft, Irfft, Hfft, Ihfft].map(OneAxis)[..], &[RfftInt]].concat())
            }
            Self::ManyAxes => floats(&[Fft, Rfft, Irfft, Ifft].map(ManyAxes)),
            Self::Filters => floats(&[
                Filter,
                Convolve,
                LongKernel { reversed: true },
                Correlate,
                LongKernel { reversed: false },
            ]),
            Self::Frames => floats(&[Stft, Istft, StftInt]),
            Self::Hadamard => floats(&[
                OneAxis(Fwht),
                Matrix { inverse: false },
                Matrix { inverse: true },
                OneAxis(Ifwht),
            ]),
            Self::Cosines => floats(&[1, 2, 3, 0].map(Cosine)),
            Self::Sets => floats(&Vec::from_iter(sets().map(Sets))),
            Self::Stages => {
                floats(&[&STAGINGS.map(Stages)[..], &[Stages(Staging::Inverse)]].concat())
            }
            Self::Wrapping => words(&Vec::from_iter(
                sets().chain(["fwht"]).map(WordOperation::Wrapping),
            )),
            Self::Modular => words(&Vec::from_iter(
                sets().chain(["fwht"]).map(WordOperation::Modular),
            )),
            Self::Ntt => {
                let others = [
                    WordOperation::Extend,
                    WordOperation::Convolve,
                    WordOperation::Negacyclic,
                ];
                words(&[&calls.map(WordOperation::Ntt)[..], &others].concat())
            }
            Self::Rns => words(&calls.map(WordOperation::Rns)),
            Self::AroundNtt => words(&around::CALLS.map(WordOperation::Around)),
            Self::Convolutions => floats(&signal::CONVOLUTIONS.map(Signal)),
            Self::Signals => floats(&signal::OTHERS.map(Signal)),
        }
    }
}

impl Operation {
    /// The dtypes of its result that `device` has, the most usual first.
    pub fn dtypes(self, device: &Device) -> Vec<DType> {
        let all: &[DType] = match self {
            Self::Float(FloatOperation::RfftInt | FloatOperation::StftInt) => &[DType::F32],
            Self::Float(_) if is_ndarray() => &[DType::F32, DType::F64],
            Self::Float(_) => &[DType::F32, DType::F64, DType::F16, DType::BF16],
            Self::Word(_) => &[DType::I32, DType::U32, DType::I64, DType::U64],
        };
        let others = all[1..]
            .iter()
            .filter(|&&dtype| device.supports_dtype(dtype));
        all[..1].iter().chain(others).copied().collect()
    }

    /// The length nearest to `wanted` that it takes.
    pub fn length(self, wanted: usize, choice: &mut Choice) -> usize {
        use FloatOperation::*;
        let power = wanted.next_power_of_two();
        match self {
            Self::Float(Matrix { .. }) => choice.pick(&[12, 20, 28, 44, 172]) * power.div_ceil(8),
            // Its ranks multiply its size, and in floats they cancel more as there are more.
            Self::Float(Sets(name))
            | Self::Word(WordOperation::Wrapping(name) | WordOperation::Modular(name))
                if name == "subset_convolve" =>
            {
                power.min(256)
            }
            Self::Float(Sets(name)) if CONVOLUTIONS.contains(&name) => power.min(1024),
            Self::Float(OneAxis(Op::Fwht | Op::Ifwht) | Sets(_)) => power,
            // One value has no stage, so its weights would have no gradient to compare.
            Self::Float(Stages(_)) => power.max(2),
            Self::Float(Cosine(0)) => wanted.max(2),
            Self::Float(LongKernel { .. }) => wanted + 32,
            Self::Float(_) | Self::Word(WordOperation::Convolve) => wanted,
            Self::Word(_) => power,
        }
    }

    pub fn trial(self, site: Site, choice: &mut Choice) -> Trial {
        match self {
            Self::Float(operation) => floats::trial(operation, site, choice),
            Self::Word(operation) => words::trial(operation, site, choice),
        }
    }

    /// The usual call on `rows` rows of about `len` values, with weights that the rows share.
    pub fn plain(self, rows: usize, len: usize, dtype: DType) -> Trial {
        let choice = &mut Choice::first();
        let shape = [rows, 1, 1, self.length(len, choice)];
        let dim = 3;
        self.trial(Site { shape, dim, dtype }, choice)
    }
}
