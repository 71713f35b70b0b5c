//! What needs no GPU.

use std::fs;

use rstest::rstest;
use tempfile::tempdir;

use crate::{assert_contains, butterfly, outcome};

fn run(arguments: &str) -> Result<String, String> {
    outcome(&mut butterfly(tempdir().unwrap().path(), arguments))
}

#[test]
fn capabilities_of_the_cpu() {
    let text = run("capabilities --device flex").unwrap();
    for part in [
        "CPU (flex)",
        "f32, f64",
        "ntt: powers of two up to 2^28",
        "Profile: none",
    ] {
        assert_contains(&text, part);
    }
}

#[test]
fn explain_says_that_the_cpu_has_no_recipe() {
    let text = run("explain --device flex r2c/400@16").unwrap();
    assert_contains(&text, "[16, 1, 1, 400]");
    assert_contains(&text, "no recipe");
}

#[test]
fn bench_verifies_each_kind_and_prints_csv() {
    let cases = "r2c/400@16 c2c-f64/1009@2 irfft2/12x10@3 c2c-middle/8@1 fwht-bf16/384@5 ntt64/64@3 \
        extend/16@1 longconv-train/32@1 staged/8@3 call/rotation-4096";
    let text = run(&format!(
        "bench --device flex --verify --csv --quick {cases}"
    ))
    .unwrap();
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    assert_eq!(
        reader.headers().unwrap(),
        vec![
            "case", "ms", "copy_ms", "cufft_ms", "error", "device", "backend"
        ]
    );
    type Row = (String, f64, f64, Option<f64>, f64, String, String);
    let rows: Vec<Row> = reader.deserialize().collect::<Result<_, _>>().unwrap();
    assert!(rows.iter().map(|row| &row.0).eq(cases.split_whitespace()));
    assert!(
        rows.iter()
            .all(|row| row.1 > 0.0 && row.2 > 0.0 && row.3.is_none()),
        "{text}"
    );
    assert!((1e-9..1e-6).contains(&rows[0].4), "{text}");
}

#[test]
fn groups_and_kinds_stand_for_their_cases() {
    let text = run("bench --list tuning zeta/ gated/4096").unwrap();
    let expected = [
        "c2c/16777216",
        "c2c-bf16/4096",
        "gated/4096",
        "zeta/4096",
        "zeta/1048576",
    ];
    assert!(text.lines().eq(expected), "{text}");
    assert!(
        run("bench --list all sweep scaling")
            .unwrap()
            .lines()
            .count()
            > 280
    );
}

#[rstest]
#[case("bench --device flex c2c", "KIND/SIZE")]
#[case("bench --device flex dct/8", "must be one of c2c, fft2")]
#[case("bench --device flex c2c/0", "the length is \"0\"")]
#[case("bench --device flex c2c/99999999999999999999", "from 1 to 2^27")]
#[case("bench --device flex c2c/8@0", "the count of items")]
#[case("bench --device flex fft3/65536x65536x65536", "at most 2^30 elements")]
#[case("bench --device flex fft2/64", "HxW")]
#[case("bench --device flex ntt32-f64/64", "no variant \"f64\"")]
#[case("bench --device flex ntt32/100@1", "not a power of two")]
#[case("bench --device flex fwht/7@1", "no Hadamard matrix")]
#[case("bench --device flex zeta/12@1", "power of two")]
#[case("bench --device flex plan/64@1", "needs a GPU")]
#[case("bench --device abacus c2c/8", "cuda, vulkan, wgpu, flex")]
#[case("explain --device flex core", "names no case")]
#[case(
    "explain --device flex --profile absent.toml c2c/8@1",
    "\"absent.toml\" cannot be used"
)]
#[case("tune --device flex --output card.toml c2c/8@1", "needs a GPU")]
fn a_refusal_names_its_cause(#[case] arguments: &str, #[case] cause: &str) {
    assert_contains(&run(arguments).unwrap_err(), cause);
}

#[rstest]
#[case::for_a_gpu(include_bytes!("../data/profiles/format-1.toml"), "made for \"NVIDIA H100")]
#[case::utf_16(b"\xff\xfef\0o\0", "UTF-8")]
#[case::empty(b"", "missing field `format`")]
#[case::huge(&[b' '; 2 << 20], "larger than 1 MiB")]
fn a_wrong_profile_is_named(#[case] bytes: &[u8], #[case] cause: &str) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("card.toml"), bytes).unwrap();
    let message = outcome(&mut butterfly(
        folder.path(),
        "capabilities --device flex --profile card.toml",
    ))
    .unwrap_err();
    assert_contains(&message, "card.toml");
    assert_contains(&message, cause);
}
