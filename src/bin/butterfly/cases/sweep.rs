//! Sizes that no target names, so that a slow class of them shows beside cuFFT.

/// Lengths with no prime factor above 7: short ones, those of one tile, and those of several.
const SMOOTH: &str = "2 3 4 6 8 12 16 20 32 48 60 64 96 100 128 160 243 320 360 480 500 512 625 \
    720 768 960 1200 1536 2000 2048 2187 2401 3000 3072 4000 4800 6000 6561 8000 8192 10000 12288 \
    15000 16000 16807 18000 20000 22050 24000 30000 48000 78125 96000 100000 131072 262144 480000 \
    524288 1000000 2097152 3000000 4194304 8388608";
/// Lengths whose largest prime factor is from 11 to 31.
const ODD_RADICES: &str = "11 13 17 31 121 143 289 544 961 1001 2310 4352 7936 14641 30030";
/// Primes above 31, and multiples of them.
const ROUGH: &str = "37 61 74 97 127 251 257 509 592 1021 1031 2053 3001 4093 4099 8191 8209 10007 \
    16411 32771 100003 131071 1000003";
const REAL: &str = "8 16 20 32 64 100 128 160 256 320 512 625 800 960 1000 1200 1323 2048 3000 4800 \
    8192 10000 16000 16384 22050 24000 44100 48000 96000 131072 262144 480000 1000000 4194304 \
    97 251 1009 2018 4093 10007 65537";
const INVERSE_REAL: &str =
    "16 64 128 400 512 625 1000 1009 1024 2048 4800 16384 32768 48000 65536 1048576";
const STRIDED: &str = "16 100 256 1000 2048 4096 16384";
/// Short rows that Burn pads, timed again without that padding.
const DENSE: [(&str, &str); 3] = [
    ("c2c-dense", "6 11 12 13 17 20"),
    ("r2c-dense", "20"),
    ("c2r-dense", "16"),
];
/// Lengths that are also timed on a few rows, and on how many.
const BATCHED: [&str; 2] = ["256 1000 4096 16384 65536", "1 16 256"];

pub fn names() -> Vec<String> {
    let kinds = [
        ("c2c", SMOOTH),
        ("c2c", ODD_RADICES),
        ("c2c", ROUGH),
        ("r2c", REAL),
        ("c2r", INVERSE_REAL),
        ("c2c-first", STRIDED),
        ("c2c-middle", STRIDED),
    ];
    let of_kind = |(kind, lens): (&'static str, &'static str)| {
        lens.split(' ').map(move |len| format!("{kind}/{len}"))
    };
    let [lens, batches] = BATCHED;
    let batched = of_kind(("c2c", lens))
        .flat_map(|name| batches.split(' ').map(move |rows| format!("{name}@{rows}")));
    let dense = DENSE.into_iter().flat_map(of_kind);
    kinds
        .into_iter()
        .flat_map(of_kind)
        .chain(batched)
        .chain(dense)
        .collect()
}
