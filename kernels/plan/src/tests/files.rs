//! A profile's file gives the same profile however it was saved, or an error that names the cause.

use rstest::rstest;

use super::profiles::{cuda_limits, h100_identity};
use crate::profile::{Identity, Limits, Tuning, shipped::SHIPPED};
use crate::{Error, Profile};

const FILE: &str = r#"format = 1
device = "NVIDIA H100 80GB HBM3"
runtime = "cuda"
constants = { l2_bytes = 50000000, cube_units = 128 }
entries = [
  { for = { transform = "fft", lens = [4096], bytes = [8, 4] }, use = { passes = [{ radices = [8, 32, 16], columns = 1, units = 128 }] } },
  { for = { transform = "rfft", lens = [65536], bytes = [8, 4] }, use = { chain = true, passes = [{ radices = [16, 16], columns = 16, units = 256 }, { radices = [16, 8], columns = 32, units = 256 }] } },
  { for = { transform = "fft", lens = [1000], bytes = [8, 4], max_rows = 16 }, use = { passes = [] } },
]"#;

fn profile(text: &str) -> Result<Profile, Error> {
    text.parse::<Tuning>()?
        .profile(&h100_identity(), cuda_limits(227))
}

#[test]
fn it_prints_as_it_parses() {
    let mut tuning: Tuning = FILE.parse().unwrap();
    tuning.measured = vec!["a \"name\"\n'with' \\ anything".into(); 7];
    assert_eq!(tuning.to_string().parse(), Ok(tuning));
}

#[rstest]
#[case::byte_order_mark(format!("\u{feff}{FILE}"))]
#[case::windows_lines(FILE.replace('\n', "\r\n"))]
#[case::comments(format!("# ours\n\n{FILE} # the end\n\n"))]
fn an_editor_changes_nothing(#[case] text: String) {
    assert_eq!(profile(&text).unwrap(), profile(FILE).unwrap());
}

#[test]
fn a_file_that_was_cut_short_is_refused() {
    let text = FILE.parse::<Tuning>().unwrap().to_string();
    for len in 0..text.trim_end().len() {
        let message = profile(&text[..len]).unwrap_err().to_string();
        assert!(message.contains("damaged"), "{len}: {message}");
    }
}

#[rstest]
#[case("format = 1", "format = 2\nnew = 1", "format 2")]
#[case("H100 80GB HBM3", "A100", "made for \"NVIDIA A100\"")]
#[case("\"cuda\"", "\"wgpu<spirv>\"", "under \"wgpu<spirv>\", but")]
#[case("cube_units", "cube_unit", "line 4: unknown field `cube_unit`")]
#[case("cube_units = 128", "cube_units = 0", "`cube_units` is 0")]
#[case("cube_units = 128", "shared_bytes = 999999", "the device's 232448")]
#[case(
    "cube_units = 128",
    "shared_bytes = 16384",
    "32768 bytes of shared memory"
)]
#[case("50000000", "-1", "line 4")]
#[case("50000000", "0", "entry 2, for { transform = \"rfft\"")]
#[case("50000000", "9223372036854775807", "`l2_bytes`")]
#[case("\"rfft\"", "\"dct\"", "line 7: unknown variant `dct`")]
#[case("[4096]", "[]", "`lens`")]
#[case("[4096]", "[4096, 3]", "the axis of 3")]
#[case("[8, 32, 16]", "[8, 32, 8]", "a length of 2048, and not 4096")]
#[case("[8, 32, 16]", "[64, 64]", "from 2 to 49")]
#[case("[8, 32, 16]", "[8, 32, 16, 1]", "from 2 to 49")]
#[case("columns = 1,", "columns = 0,", "`columns` is 0")]
#[case("columns = 1,", "columns = 9223372036854775807,", "shared memory")]
#[case("columns = 16", "columns = 12", "a power of two")]
#[case("1, units = 128", "1, units = 100", "a multiple of 32")]
#[case("1, units = 128", "1, units = 2048", "up to 1024")]
#[case("1, units = 128", "1, units = 32", "at least 64")]
#[case("32, units = 256", "32, units = 128", "equal `units`")]
#[case("chain = true", "twins = true", "2 passes")]
#[case(", max_rows = 16", "", "the general kernel")]
#[case("max_rows = 16", "max_rows = 1000000", "2^24 values")]
#[case("[65536], bytes = [8, 4]", "[65536], bytes = [0, 4]", "`bytes`")]
fn a_wrong_value_is_named(#[case] right: &str, #[case] wrong: &str, #[case] cause: &str) {
    assert_eq!(FILE.matches(right).count(), 1);
    let message = profile(&FILE.replace(right, wrong))
        .unwrap_err()
        .to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn two_entries_for_one_transform_are_refused() {
    let mut tuning: Tuning = FILE.parse().unwrap();
    tuning.entries.push(tuning.entries[0].clone());
    let message = profile(&tuning.to_string()).unwrap_err().to_string();
    assert!(message.contains("entry 4 is the second"), "{message}");
}

#[test]
fn a_profile_cannot_turn_on_chains_where_they_could_hang() {
    let limits = Limits {
        cubes_may_wait: false,
        ..cuda_limits(227)
    };
    let refusal = FILE
        .parse::<Tuning>()
        .unwrap()
        .profile(&h100_identity(), limits);
    assert!(refusal.unwrap_err().to_string().contains("only CUDA"));
}

#[test]
fn each_shipped_profile_suits_its_device() {
    for (name, runtime, _) in SHIPPED {
        let device = Identity {
            name: name.into(),
            runtime: runtime.into(),
        };
        let limits = Limits {
            cubes_may_wait: runtime == "cuda",
            ..cuda_limits(if runtime == "cuda" { 227 } else { 48 })
        };
        Tuning::shipped(&device)
            .unwrap()
            .profile(&device, limits)
            .unwrap();
    }
    let part = Identity {
        name: "NVIDIA H100 80GB HBM3 MIG 1g.10gb".into(),
        ..h100_identity()
    };
    assert_eq!(Tuning::shipped(&part), None);
}

#[test]
fn a_profile_of_format_1_opens_whole() {
    let text = include_str!("../../../../tests/data/profiles/format-1.toml");
    let profile = profile(text).unwrap();
    assert_eq!(profile.entries.len(), text.matches("{ for = ").count());
    assert!(
        profile.chains.is_some()
            && profile
                .entries
                .iter()
                .all(|entry| text.contains(&entry.to_string()))
    );
}
