//! The cases. A name is `KIND/SIZE` or `KIND/SIZE@ITEMS`, and any size of a known kind may be asked for.

use burn::tensor::DType;
use burn_butterfly::ntt;

use crate::programs::PROGRAMS;

/// Unless a case says otherwise, it transforms as many items as fit this many elements.
const ELEMENTS: usize = 1 << 26;
/// The last axis of a case that transforms a middle one.
const COLUMNS: usize = 1024;
/// The rows of a long convolution that have a kernel each.
const CHANNELS: usize = 256;
/// The shape of a batch of audio: 30 seconds at 16 kHz.
const AUDIO: [usize; 4] = [64, 1, 1, 480_000];
/// The rows in one call on integer samples.
const PCM_ROWS: usize = 32;
/// The items and the channels of a neural operator's input.
const FNO_BATCH: [usize; 2] = [32, 64];
/// The columns of a matrix that is extended.
const TRACE_COLUMNS: usize = 32;
/// Inputs that repeat do so after this many values: a prime, so that no two rows or columns are alike.
pub const PATTERN_VALUES: usize = 65_521;
/// The primes with which the peers were timed.
const PRIME_32: u64 = 469_762_049;
const PRIME_64: u64 = 576_460_756_061_519_873;

const GROUPS: &[(&str, &str)] = &[
    (
        "core",
        "c2c/256 c2c/1024 c2c/4096 c2c/16384 c2c/65536 c2c/1048576 r2c/1024 r2c/4096 r2c/32768 \
         c2r/4096 fwht/128 fwht/4096 fwht/32768 ntt32/4096 ntt32/65536",
    ),
    (
        "fft",
        "c2c/32768 c2c/16777216 c2c/400 c2c/1000 c2c/1920 c2c/44100 c2c/1009 c2c/65537 r2c/400 \
         r2c/65536 r2c/1048576 c2c-f64/4096 c2c-f64/1048576 fft2/64x64 fft2/128x128 fft2/512x512 \
         fft3/128x128x128 c2c-middle/1024",
    ),
    (
        "fused",
        "filter/1024 filter/4096 filter/16384 filter/1048576 longconv/1024 longconv/4096 \
         longconv-train/4096 longconv-train/65536 fir/129 call/pcm16-32768 \
         plan/4096 plan-i16/4096 plan-i16x2/4096 plan/32768 plan-i16/32768 plan-i16x2/32768",
    ),
    (
        "hadamard",
        "fwht/64 fwht/14336 fwht/11008 fwht/1048576 fwht-bf16/128 fwht-bf16/4096 fwht-bf16/14336 \
         zeta/4096 zeta/1048576 staged/4096 butterfly/1024 butterfly-train/1024",
    ),
    (
        "ntt",
        "ntt32/256 ntt32/1048576 ntt64/4096 ntt64/65536 ntt64/1048576 babybear/16777216 \
         goldilocks/16777216 multiply32/4096 intt64/4096 multiply64/4096 pointwise64/4096 \
         mlkem/256 extend/262144",
    ),
    ("models", "fno2d/128x128 fno2d-train/128x128 gated/4096"),
    (
        "programs",
        "expr/log-power expr/log-power-train expr/magnitude expr/filter-by-hand expr/signs-fwht-round \
         expr/deblur-512 expr/interleaved-fft expr/interleaved-padded stft/400 istft/400 expr/masked-istft batch/log-mel \
         batch/log-mel-train loss-train/24000",
    ),
    (
        "calls",
        "call/burn-flip call/rfft-1024 call/fft2-512x512 call/rotation-4096 clip/log-mel clip/istft",
    ),
];

/// Each with its length and its dtype.
const SMALL: &[(&str, Small, usize, DType)] = &[
    ("call/burn-flip", Small::Flip, 1024, DType::F32),
    ("call/rotation-4096", Small::Rotation, 4096, DType::BF16),
    ("clip/log-mel", Small::LogMel, AUDIO[3], DType::F32),
    ("clip/istft", Small::Istft, AUDIO[3], DType::F32),
];

/// Pairs whose second has ten times the batch, or ten times the frames.
const SCALING: &str = "c2c/4096@2000 c2c/4096@20000 c2c/65536@128 c2c/65536@1280 c2c/1009@8000 \
    c2c/1009@80000 fwht/4096@4000 fwht/4096@40000 ntt32/4096@4000 ntt32/4096@40000 \
    longconv/4096@8 longconv/4096@80 istft/400@16 istft-long/400@16";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Fft,
    Rfft,
    Irfft,
    Fwht,
    /// On integers below a bound, which is a transform's modulus.
    Exact(Exact, u64),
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
}

/// The cases that the filters select, or all the listed ones if there is no filter.
pub fn matching(filters: &[String]) -> Result<Vec<Case>, String> {
    let listed = || GROUPS.iter().flat_map(|(_, names)| names.split(' '));
    let sweep = crate::sweep::names();
    let mut names: Vec<&str> = Vec::new();
    for filter in filters {
        match GROUPS
            .iter()
            .find(|(group, _)| group == filter || (*group, &filter[..]) == ("calls", "stalls"))
        {
            Some((_, group)) => names.extend(group.split(' ')),
            None if filter == "first" => {}
            None if filter == "sweep" => names.extend(sweep.iter().map(String::as_str)),
            None if filter == "scaling" => names.extend(SCALING.split(' ')),
            None if filter.ends_with('/') && listed().any(|name| name.starts_with(filter)) => {
                names.extend(listed().filter(|name| name.starts_with(filter)));
            }
            None => names.push(filter),
        }
    }
    if filters.is_empty() {
        names.extend(listed());
    }
    let case =
        |name| Case::parse(name).ok_or_else(|| format!("no case or group is named `{name}`"));
    names.into_iter().map(case).collect()
}

impl Case {
    fn parse(name: &str) -> Option<Self> {
        if let Some(index) = PROGRAMS.iter().position(|program| program.name == name) {
            let [items, rows, len] = PROGRAMS[index].shapes[0];
            return Some(Self {
                name: name.to_owned(),
                work: Work::Program(index),
                dtype: PROGRAMS[index].dtype,
                shape: [items, 1, rows, len],
                dims: vec![3],
                len,
            });
        }
        if let Some(&(_, work, len, dtype)) = SMALL.iter().find(|small| small.0 == name) {
            return Some(Self {
                name: name.to_owned(),
                work: Work::Small(work),
                dtype,
                shape: [1, 1, 1, len],
                dims: vec![3],
                len,
            });
        }
        let single = name.strip_prefix("call/");
        let (kind, size) = single.map_or(name.split_once('/'), |call| call.split_once('-'))?;
        let (size, items) = match size.split_once('@') {
            Some((size, items)) => (size, Some(items.parse().ok().filter(|&items| items > 0)?)),
            None => (size, None),
        };
        let (kind, variant) = match kind {
            "longconv-train" | "fno2d-train" | "butterfly-train" | "plan-i16" | "plan-i16x2" => {
                (kind, "")
            }
            _ => kind.split_once('-').unwrap_or((kind, "")),
        };
        let work = match kind {
            "c2c" | "fft2" | "fft3" => Work::Fft,
            "r2c" | "rfft" | "rfft2" => Work::Rfft,
            "c2r" | "irfft2" => Work::Irfft,
            "fwht" => Work::Fwht,
            "ntt32" => Work::Exact(Exact::Forward, PRIME_32),
            "ntt64" => Work::Exact(Exact::Forward, PRIME_64),
            "intt32" => Work::Exact(Exact::Inverse, PRIME_32),
            "intt64" => Work::Exact(Exact::Inverse, PRIME_64),
            "multiply32" => Work::Exact(Exact::Multiply, PRIME_32),
            "multiply64" => Work::Exact(Exact::Multiply, PRIME_64),
            "pointwise64" => Work::Exact(Exact::Pointwise, PRIME_64),
            "mlkem" => Work::Exact(Exact::MlKem, 3329),
            "babybear" => Work::Exact(Exact::Natural, ntt::BABY_BEAR),
            "goldilocks" => Work::Exact(Exact::Natural, ntt::GOLDILOCKS),
            "extend" => Work::Exact(Exact::Extend, ntt::BABY_BEAR),
            "filter" => Work::Fused(Fused::Filter),
            "longconv" => Work::Fused(Fused::LongConv),
            "longconv-train" => Work::Fused(Fused::LongConvTrain),
            "zeta" => Work::Exact(Exact::Zeta, 1 << 32),
            "staged" => Work::Fused(Fused::Staged),
            "butterfly" => Work::Fused(Fused::Butterfly),
            "butterfly-train" => Work::Fused(Fused::ButterflyTrain),
            "fno2d" => Work::Fno { trains: false },
            "fno2d-train" => Work::Fno { trains: true },
            "gated" => Work::Fused(Fused::Gated),
            "fir" => Work::Fused(Fused::Fir),
            "stft" => Work::Fused(Fused::Stft),
            "istft" => Work::Fused(Fused::Istft),
            "pcm16" => Work::Fused(Fused::Pcm16),
            "plan" => Work::Plan(Reader::Array),
            "plan-i16" => Work::Plan(Reader::Singles),
            "plan-i16x2" => Work::Plan(Reader::Pairs),
            _ => return None,
        };
        let (dtype, columns) = match (variant, work) {
            ("", Work::Exact(Exact::Extend, _)) => (DType::U32, Some(TRACE_COLUMNS)),
            ("", Work::Exact(_, bound)) if bound <= 1 << 32 => (DType::U32, None),
            ("", Work::Exact(..)) => (DType::U64, None),
            (_, Work::Exact(..)) => return None,
            ("", _) | ("long", Work::Fused(Fused::Fir | Fused::Stft | Fused::Istft)) => {
                (DType::F32, None)
            }
            ("f64", _) => (DType::F64, None),
            ("bf16", _) => (DType::BF16, None),
            ("middle", _) => (DType::F32, Some(COLUMNS)),
            ("first", _) => (
                DType::F32,
                Some(ELEMENTS.checked_div(size.parse().ok()?)?.max(1)),
            ),
            _ => return None,
        };

        let len = |len: &str| len.parse().ok().filter(|&len| len > 0);
        let mut item: Vec<usize> = size.split('x').map(len).collect::<Option<_>>()?;
        let transformed = item.len();
        item.extend(columns);
        let first = 3usize.checked_sub(item.len())? + 1;
        let mut shape = [1; 4];
        shape[first..].copy_from_slice(&item);
        if single.is_none() {
            shape[0] = (ELEMENTS / item.iter().product::<usize>()).max(1);
        }
        let len = item[transformed - 1];
        match work {
            Work::Fused(Fused::LongConv | Fused::LongConvTrain | Fused::Gated) => {
                shape = [shape[0].div_ceil(CHANNELS), 1, CHANNELS, len]
            }
            Work::Fused(Fused::Fir | Fused::Stft | Fused::Istft) => {
                shape = AUDIO;
                shape[3] *= if variant == "long" { 10 } else { 1 };
            }
            Work::Exact(Exact::Natural, _) => shape[0] = 1,
            Work::Fno { .. } => shape[..2].copy_from_slice(&FNO_BATCH),
            Work::Fused(Fused::Pcm16) => shape[0] = shape[0].max(PCM_ROWS),
            _ => {}
        }
        shape[0] = items.unwrap_or(shape[0]);
        Some(Self {
            len,
            name: name.to_owned(),
            work,
            dtype,
            shape,
            dims: (first..first + transformed).collect(),
        })
    }

    /// Whether the case times the cost of a call, on one small item.
    pub fn is_single_call(&self) -> bool {
        self.name.starts_with("call/") || self.name.starts_with("clip/")
    }

    /// Whether the case has a batch of its own, and is timed in a CUDA graph to leave out the host.
    pub fn is_replayed(&self) -> bool {
        self.name.contains('@')
    }

    /// The items whose results are checked: the first and the last.
    pub fn checked_items(&self) -> impl Iterator<Item = usize> {
        (0..self.shape[0]).step_by((self.shape[0] - 1).max(1))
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

    /// The largest relative L2 error with which a time is still reported.
    pub fn tolerance(&self) -> f64 {
        match (self.work, self.dtype) {
            (Work::Exact(..), _) => 0.0,
            (Work::Program(index), _) => PROGRAMS[index].tolerance,
            (_, DType::F64) => 2e-15,
            (_, DType::BF16) => 4e-3,
            (Work::Fused(_) | Work::Fno { .. } | Work::Small(_), _) => 2e-6,
            _ => 5e-7,
        }
    }
}
