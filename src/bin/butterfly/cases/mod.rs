//! The cases. A name is `KIND/SIZE` or `KIND/SIZE@ITEMS`, and any size of a known kind may be asked for.

#[cfg(feature = "_gpu")]
mod callback;
mod ckks;
mod exact;
mod fused;
mod groups;
mod models;
mod names;
pub mod plain;
pub mod programs;
mod rotations;
mod small;
mod sweep;
pub mod workload;

use burn::tensor::DType;
use burn_butterfly::dct::Kind;

pub use groups::matching;

use self::{programs::PROGRAMS, workload::Workload};
use crate::Outcome;
use crate::target::{Backend, Target};

/// Inputs that repeat do so after this many values: a prime, so that no two rows or columns are alike.
pub const PATTERN_VALUES: usize = 65_521;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Fft,
    Rfft,
    Irfft,
    Fwht,
    Dct(Kind),
    /// `HadamardRotation`, in blocks of the case's length.
    Rotation(Rounding),
    /// On integers below a bound, which is a transform's modulus.
    Exact(Exact, u64),
    /// A product of two ciphertexts, with its relinearisation and rescaling.
    Ckks,
    Fused(Fused),
    /// `SpectralConv2d`, with its gradients if it trains.
    Fno {
        trains: bool,
    },
    /// A real transform by a plan of the kernels' crate.
    Plan(Reader),
    /// The whole expression with this index in [`PROGRAMS`].
    Program(usize),
    Small(Small),
}

/// What follows a rotation. The 8-bit types have a scale for each row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    None,
    Int8,
    /// The same values as floats.
    FakeInt8,
    Fp8,
    Mxfp4,
}

/// A call on one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Small {
    /// Burn's cheapest call.
    Flip,
    Rotation,
    LogMel,
    Istft,
}

/// Unless it says otherwise, a transform is negacyclic, with a bit-reversed spectrum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exact {
    /// On wrapping u32.
    Zeta,
    Forward,
    Inverse,
    Multiply,
    Pointwise,
    /// A product in ML-KEM's ring.
    MlKem,
    /// One row, cyclic and in natural order.
    Natural,
    /// Down the columns of a matrix, onto a coset twice as long.
    Extend,
}

/// How a plan gets its samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    /// From an f32 array.
    Array,
    /// From a callback that reads one i16 at a time.
    Singles,
    /// From a callback that reads two.
    Pairs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fused {
    Filter,
    LongConv,
    LongConvTrain,
    /// A long convolution between two gates.
    Gated,
    /// One short kernel along audio.
    Fir,
    Stft,
    Istft,
    Pcm16,
    Staged,
    Butterfly,
    ButterflyTrain,
}

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub work: Work,
    pub dtype: DType,
    /// The signal's shape: the items of the batch, then each item's axes, led by ones.
    pub shape: [usize; 4],
    /// The transformed axes.
    pub dims: Vec<usize>,
    /// The last number in the name.
    pub len: usize,
    /// Whether its input has no padding between rows, which Burn gives the tensors that it makes.
    pub is_dense: bool,
}

impl Case {
    /// Whether the case times the cost of a call, on one small item.
    pub fn is_single_call(&self) -> bool {
        self.name.starts_with("call/") || self.name.starts_with("clip/")
    }

    /// Whether its name gives its items. On CUDA it is then timed in a graph, to leave out the host.
    pub fn has_own_batch(&self) -> bool {
        self.name.contains('@')
    }

    pub fn lens(&self) -> Vec<usize> {
        self.dims.iter().map(|&dim| self.shape[dim]).collect()
    }

    pub fn last_dim(&self) -> usize {
        self.dims[self.dims.len() - 1]
    }

    /// How many parts the input and the output have, and the shape of each part.
    pub fn ends(&self) -> [(usize, [usize; 4]); 2] {
        let mut bins = self.shape;
        bins[self.last_dim()] = bins[self.last_dim()] / 2 + 1;
        match self.work {
            Work::Fft => [(2, self.shape); 2],
            Work::Rfft | Work::Plan(_) => [(1, self.shape), (2, bins)],
            Work::Irfft => [(2, bins), (1, self.shape)],
            _ => [(1, self.shape); 2],
        }
    }

    /// The bytes that a copy of the case's data reads.
    pub fn bytes(&self) -> usize {
        let parts = if self.work == Work::Fft { 2 } else { 1 };
        self.shape.iter().product::<usize>() * parts * self.dtype.size()
    }

    /// The largest relative L2 error of a right result.
    pub fn tolerance(&self, target: &Target) -> f64 {
        let short = match (self.work, self.dtype) {
            (Work::Exact(..) | Work::Ckks, _) => 0.0,
            (Work::Program(index), _) => PROGRAMS[index].tolerance,
            (_, DType::F64) => 2e-15,
            (_, DType::BF16) => return 4e-3,
            (Work::Fused(_) | Work::Fno { .. } | Work::Small(_), _) => 2e-6,
            _ => 5e-7,
        };
        // Rounding grows with the stages, and the CPU path's algorithms for large primes round more.
        let stages = f64::from(self.lens().iter().product::<usize>().ilog2());
        short
            * (stages / 16.0).max(1.0)
            * if target.backend == Backend::Flex {
                4.0
            } else {
                1.0
            }
    }

    /// Its inputs on the device, drawn from `seed`, with the call that is timed.
    pub fn workload(&self, target: &Target, seed: u64) -> Outcome<Workload> {
        let device = &target.device;
        if !device.supports_dtype(self.dtype) {
            return Err(format!(
                "{} needs {}, which this device lacks",
                self.name,
                self.dtype.name()
            )
            .into());
        }
        device.seed(seed);
        Ok(match self.work {
            Work::Fused(work) => fused::workload(self, work, device),
            Work::Exact(work, bound) => exact::workload(self, (work, bound), device, seed)?,
            Work::Ckks => ckks::workload(self, device, seed)?,
            Work::Fno { trains } => models::workload(self, trains, device),
            #[cfg(feature = "_gpu")]
            Work::Plan(reader) if let Some(gpu) = &target.gpu => {
                callback::workload(self, reader, &gpu.client, seed)?
            }
            Work::Plan(_) => return Err(target.lacks_a_gpu(&self.name)),
            Work::Program(index) => programs::workload(&PROGRAMS[index], device),
            Work::Rotation(rounding) => rotations::workload(self, rounding, device)?,
            Work::Small(work) => small::workload(self, work, device),
            Work::Fft | Work::Rfft | Work::Irfft | Work::Fwht | Work::Dct(_) => {
                plain::workload(self, device)?
            }
        })
    }
}
