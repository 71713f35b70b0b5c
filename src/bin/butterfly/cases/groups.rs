//! The named lists of cases.

use super::{Case, sweep};

const GROUPS: &[(&str, &str)] = &[
    (
        "core",
        "c2c/256 c2c/1024 c2c/4096 c2c/16384 c2c/65536 c2c/1048576 r2c/1024 r2c/4096 r2c/32768 \
         c2r/4096 fwht/128 fwht/4096 fwht/32768 ntt32/4096 ntt32/65536",
    ),
    (
        "fft",
        "c2c/32768 c2c/16777216 c2c/400 c2c/1000 c2c/1920 c2c/44100 c2c/1009 c2c/65537 r2c/400 \
         r2c/65536 r2c/1048576 c2c-bf16/4096 c2c-f64/4096 c2c-f64/1048576 \
         fft2/64x64 fft2/128x128 fft2/512x512 fft3/128x128x128 c2c-middle/1024",
    ),
    (
        "fused",
        "filter/1024 filter/4096 filter/16384 filter/1048576 longconv/1024 longconv/4096 \
         longconv-train/4096 longconv-train/65536 fir/129 call/pcm16-32768 \
         plan/4096 plan-i16/4096 plan-i16x2/4096 plan/32768 plan-i16/32768 plan-i16x2/32768",
    ),
    (
        "hadamard",
        "fwht/64 fwht/14336 fwht/1048576 fwht-bf16/128 fwht-bf16/4096 fwht-bf16/14336 \
         zeta/4096 zeta/1048576 staged/4096 butterfly/1024 butterfly-train/1024",
    ),
    (
        "ntt",
        "ntt32/256 ntt32/1048576 ntt64/4096 ntt64/65536 ntt64/1048576 babybear/16777216 \
         goldilocks/16777216 multiply32/4096 intt64/4096 pointwise64/4096 \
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
        "rotations",
        "fwht/11008 fwht-bf16/11008 fwht-bf16/18944 fwht-bf16/29568 fwht-bf16/11008@1 \
         rotate-int8/4096 rotate-int8/14336 rotate-mxfp4/32",
    ),
    ("rns", "multiply64/4096 ckks/65536"),
    ("signal", "dct2/1024 dct2/4096 dct2/512x512"),
    (
        "calls",
        "call/burn-flip call/rfft-1024 call/fft2-512x512 call/rotation-4096 clip/log-mel clip/istft",
    ),
];

/// Pairs whose second has ten times the batch, or ten times the frames.
const SCALING: &str = "c2c/4096@2000 c2c/4096@20000 c2c/65536@128 c2c/65536@1280 c2c/1009@8000 \
    c2c/1009@80000 fwht/4096@4000 fwht/4096@40000 ntt32/4096@4000 ntt32/4096@40000 \
    longconv/4096@8 longconv/4096@80 istft/400@16 istft-long/400@16";

/// Names that stand for several groups or cases.
const ALIASES: &[(&str, &str)] = &[
    ("all", "kernels programs rotations signal rns calls"),
    ("kernels", "core fft fused hadamard ntt models"),
    ("stalls", "calls"),
    ("tuning", "c2c/16777216 c2c-bf16/4096 gated/4096"),
    ("scaling", SCALING),
];

/// The cases that the filters select, each once.
pub fn matching(filters: impl Iterator<Item = impl AsRef<str>>) -> Result<Vec<Case>, String> {
    let mut cases: Vec<Case> = Vec::new();
    for name in filters.flat_map(|filter| names(filter.as_ref())) {
        if cases.iter().all(|case| case.name != name) {
            cases.push(Case::parse(&name)?);
        }
    }
    Ok(cases)
}

fn names(filter: &str) -> Vec<String> {
    let listed = GROUPS.iter().flat_map(|(_, names)| names.split(' '));
    let of_kind = Vec::from_iter(
        listed
            .filter(|name| filter.ends_with('/') && name.starts_with(filter))
            .map(String::from),
    );
    match GROUPS
        .iter()
        .chain(ALIASES)
        .find(|(group, _)| *group == filter)
    {
        Some((_, members)) => members.split(' ').flat_map(names).collect(),
        None if filter == "sweep" => sweep::names(),
        None if of_kind.is_empty() => vec![filter.into()],
        None => of_kind,
    }
}
