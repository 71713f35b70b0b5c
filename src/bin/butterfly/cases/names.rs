//! From a case's name to its work and its shape.

use burn::tensor::DType;
use burn_butterfly::{dct::Kind, ntt};
use butterfly_plan::op::Cosine;
use butterfly_plan::op::limits::{MAX_LEN, elements};

use super::programs::PROGRAMS;
use super::{Case, Exact, Fused, Reader, Rounding, Small, Work, ckks};

/// The most elements in a case's input. A complex one then takes 8 GB in f32.
const MAX_ELEMENTS: usize = 1 << 30;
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
/// The width of a model whose features are rotated in blocks.
const MODEL_WIDTH: usize = 4096;
/// The primes with which the peers were timed.
const PRIME_32: u64 = 469_762_049;
const PRIME_64: u64 = 576_460_756_061_519_873;

/// Each with its length and its dtype.
const SMALL: &[(&str, Small, usize, DType)] = &[
    ("call/burn-flip", Small::Flip, 1024, DType::F32),
    ("call/rotation-4096", Small::Rotation, 4096, DType::BF16),
    ("clip/log-mel", Small::LogMel, AUDIO[3], DType::F32),
    ("clip/istft", Small::Istft, AUDIO[3], DType::F32),
];

/// Each kind's work, and the numbers in its size.
const KINDS: &[(&str, Work, usize)] = &[
    ("c2c", Work::Fft, 1),
    ("fft2", Work::Fft, 2),
    ("fft3", Work::Fft, 3),
    ("r2c", Work::Rfft, 1),
    ("rfft", Work::Rfft, 1),
    ("rfft2", Work::Rfft, 2),
    ("c2r", Work::Irfft, 1),
    ("irfft2", Work::Irfft, 2),
    ("dct1", Work::Dct(Kind::I), 1),
    ("dct2", Work::Dct(Kind::II), 1),
    ("dct3", Work::Dct(Kind::III), 1),
    ("dct4", Work::Dct(Kind::IV), 1),
    ("fwht", Work::Fwht, 1),
    ("rotate", Work::Rotation(Rounding::None), 1),
    ("rotate-int8", Work::Rotation(Rounding::Int8), 1),
    ("rotate-fake", Work::Rotation(Rounding::FakeInt8), 1),
    ("rotate-fp8", Work::Rotation(Rounding::Fp8), 1),
    ("rotate-mxfp4", Work::Rotation(Rounding::Mxfp4), 1),
    ("ntt32", Work::Exact(Exact::Forward, PRIME_32), 1),
    ("ntt64", Work::Exact(Exact::Forward, PRIME_64), 1),
    ("intt32", Work::Exact(Exact::Inverse, PRIME_32), 1),
    ("intt64", Work::Exact(Exact::Inverse, PRIME_64), 1),
    ("multiply32", Work::Exact(Exact::Multiply, PRIME_32), 1),
    ("multiply64", Work::Exact(Exact::Multiply, PRIME_64), 1),
    ("pointwise64", Work::Exact(Exact::Pointwise, PRIME_64), 1),
    ("mlkem", Work::Exact(Exact::MlKem, 3329), 1),
    ("babybear", Work::Exact(Exact::Natural, ntt::BABY_BEAR), 1),
    (
        "goldilocks",
        Work::Exact(Exact::Natural, ntt::GOLDILOCKS),
        1,
    ),
    ("extend", Work::Exact(Exact::Extend, ntt::BABY_BEAR), 1),
    ("ckks", Work::Ckks, 1),
    ("zeta", Work::Exact(Exact::Zeta, 1 << 32), 1),
    ("filter", Work::Fused(Fused::Filter), 1),
    ("longconv", Work::Fused(Fused::LongConv), 1),
    ("longconv-train", Work::Fused(Fused::LongConvTrain), 1),
    ("gated", Work::Fused(Fused::Gated), 1),
    ("fir", Work::Fused(Fused::Fir), 1),
    ("stft", Work::Fused(Fused::Stft), 1),
    ("istft", Work::Fused(Fused::Istft), 1),
    ("pcm16", Work::Fused(Fused::Pcm16), 1),
    ("staged", Work::Fused(Fused::Staged), 1),
    ("butterfly", Work::Fused(Fused::Butterfly), 1),
    ("butterfly-train", Work::Fused(Fused::ButterflyTrain), 1),
    ("fno2d", Work::Fno { trains: false }, 2),
    ("fno2d-train", Work::Fno { trains: true }, 2),
    ("plan", Work::Plan(Reader::Array), 1),
    ("plan-i16", Work::Plan(Reader::Singles), 1),
    ("plan-i16x2", Work::Plan(Reader::Pairs), 1),
];

impl Case {
    pub fn parse(name: &str) -> Result<Self, String> {
        let along_last_axis = |work, dtype, shape: [usize; 4]| Self {
            name: name.into(),
            work,
            dtype,
            shape,
            dims: vec![3],
            len: shape[3],
            is_dense: false,
        };
        if let Some(index) = PROGRAMS.iter().position(|program| program.name == name) {
            let [items, rows, len] = PROGRAMS[index].shapes[0];
            return Ok(along_last_axis(
                Work::Program(index),
                PROGRAMS[index].dtype,
                [items, 1, rows, len],
            ));
        }
        if let Some(&(_, work, len, dtype)) = SMALL.iter().find(|small| small.0 == name) {
            return Ok(along_last_axis(Work::Small(work), dtype, [1, 1, 1, len]));
        }
        Self::of_any_size(name).map_err(|cause| format!("{name:?} names no case: {cause}"))
    }

    fn of_any_size(name: &str) -> Result<Self, String> {
        let single = name.strip_prefix("call/");
        let parts = single.map_or(name.split_once('/'), |call| call.rsplit_once('-'));
        let (kind, size) =
            parts.ok_or("a case is KIND/SIZE or KIND/SIZE@ITEMS, such as r2c/400@16")?;
        let (size, items) = match size.split_once('@') {
            Some((size, items)) => (
                size,
                Some(number(items, "the count of items", MAX_ELEMENTS)?),
            ),
            None => (size, None),
        };
        let (work, mut axes, variant) = work_of(kind)?;
        let mut item: Vec<usize> = size
            .split('x')
            .map(|len| number(len, "the length", MAX_LEN))
            .collect::<Result<_, _>>()?;
        if let Work::Dct(kind) = work {
            axes = item.len().min(3);
            let least = 1 + usize::from(kind == Kind::I);
            if item
                .iter()
                .any(|len| !(least..=Cosine::MAX_LEN).contains(len))
            {
                return Err(format!(
                    "each length of this DCT must be from {least} to 2^26"
                ));
            }
        }
        if item.len() != axes {
            return Err(format!(
                "the size of {kind} is written as {}",
                ["N", "HxW", "DxHxW"][axes - 1]
            ));
        }
        let len = item[axes - 1];
        let (dtype, columns) = dtype_and_columns(work, axes, variant, len)
            .ok_or_else(|| format!("this kind has no variant {variant:?}"))?;
        item.extend(columns);
        let (first, mut shape) = (4 - item.len(), [1; 4]);
        shape[first..].copy_from_slice(&item);
        if single.is_none() {
            shape[0] = (ELEMENTS / elements(&item)).max(1);
        }
        match work {
            Work::Fused(Fused::LongConv | Fused::LongConvTrain | Fused::Gated) => {
                shape = [shape[0].div_ceil(CHANNELS), 1, CHANNELS, len]
            }
            Work::Fused(Fused::Fir | Fused::Stft | Fused::Istft) => {
                shape = AUDIO;
                shape[3] *= if variant == "long" { 10 } else { 1 };
            }
            Work::Rotation(Rounding::Mxfp4) if MODEL_WIDTH.is_multiple_of(len) => {
                shape = [shape[0].div_ceil(MODEL_WIDTH / len), 1, 1, MODEL_WIDTH]
            }
            Work::Exact(Exact::Natural, _) => shape[0] = 1,
            Work::Ckks => shape = [1, 2, ckks::LIMBS, len],
            Work::Fno { .. } => shape[..2].copy_from_slice(&FNO_BATCH),
            Work::Fused(Fused::Pcm16) => shape[0] = shape[0].max(PCM_ROWS),
            _ => {}
        }
        shape[0] = items.unwrap_or(shape[0]);
        if elements(&shape) > MAX_ELEMENTS {
            return Err(format!(
                "its shape is {shape:?}, and a case has at most 2^30 elements"
            ));
        }
        Ok(Self {
            name: name.into(),
            work,
            dtype,
            shape,
            dims: (first..first + axes).collect(),
            len,
            is_dense: variant == "dense",
        })
    }
}

fn number(text: &str, meaning: &str, most: usize) -> Result<usize, String> {
    let number = text
        .parse()
        .ok()
        .filter(|number| (1..=most).contains(number));
    number.ok_or_else(|| {
        format!(
            "{meaning} is {text:?}; it must be from 1 to 2^{}",
            most.ilog2()
        )
    })
}

/// The work of `kind`, the numbers in its size, and the variant that follows its name.
fn work_of(kind: &str) -> Result<(Work, usize, &str), String> {
    let find = |(name, variant)| {
        KINDS
            .iter()
            .find(|known| known.0 == name)
            .map(|&(_, work, axes)| (work, axes, variant))
    };
    find((kind, ""))
        .or_else(|| find(kind.rsplit_once('-')?))
        .ok_or_else(|| {
            let kinds = Vec::from_iter(KINDS.iter().map(|known| known.0));
            format!("its kind must be one of {}", kinds.join(", "))
        })
}

/// With columns, the transformed axis is not the last.
fn dtype_and_columns(
    work: Work,
    axes: usize,
    variant: &str,
    len: usize,
) -> Option<(DType, Option<usize>)> {
    let is_plain = matches!(
        work,
        Work::Fft | Work::Rfft | Work::Irfft | Work::Fwht | Work::Dct(_)
    );
    Some(match (variant, work) {
        ("", Work::Exact(Exact::Extend, _)) => (DType::U32, Some(TRACE_COLUMNS)),
        ("", Work::Exact(_, bound)) if bound <= 1 << 32 => (DType::U32, None),
        ("", Work::Exact(..) | Work::Ckks) => (DType::U64, None),
        ("", Work::Rotation(_)) => (DType::BF16, None),
        (_, Work::Rotation(_) | Work::Ckks) => return None,
        ("", _) | ("long", Work::Fused(Fused::Fir | Fused::Stft | Fused::Istft)) => {
            (DType::F32, None)
        }
        (_, Work::Exact(..) | Work::Plan(_) | Work::Fno { .. } | Work::Fused(Fused::Pcm16)) => {
            return None;
        }
        ("f64", _) => (DType::F64, None),
        ("bf16", _) => (DType::BF16, None),
        ("dense", _) if is_plain => (DType::F32, None),
        ("middle", _) if is_plain && axes == 1 => (DType::F32, Some(COLUMNS)),
        ("first", _) if is_plain && axes == 1 => (DType::F32, Some((ELEMENTS / len).max(1))),
        _ => return None,
    })
}
