//! The examples' reader, on WAV files as ordinary programs write them.

use std::fs;
use std::iter::zip;
use std::path::{Path, PathBuf};

use rstest::rstest;

use crate::support::wav;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const MP3: u16 = 0x55;
const EXTENSIBLE: u16 = 0xfffe;

/// What most of the files hold.
const SAMPLES: [f32; 3] = [0.5, -0.25, -1.0];
const SIXTEEN_BITS: [u8; 6] = [0, 0x40, 0, 0xe0, 0, 0x80];

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let len = (body.len() as u32).to_le_bytes();
    [name, &len, body, &vec![0; body.len() % 2]].concat()
}

/// The description of samples at 8 kHz.
fn format(tag: u16, channels: u16, bits: u16, extension: &[u8]) -> Vec<u8> {
    let frame = channels * bits / 8;
    let fields = [tag, channels, 8000, 0, 8000 * frame, 0, frame, bits];
    let fields = fields.into_iter().chain([extension.len() as u16]);
    let fields = Vec::from_iter(fields.flat_map(u16::to_le_bytes));
    chunk(b"fmt ", &[&fields, extension].concat())
}

fn file(header: &[u8], data: &[u8]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", header, &chunk(b"data", data)].concat())
}

fn plain() -> Vec<u8> {
    file(&format(PCM, 1, 16, &[]), &SIXTEEN_BITS)
}

/// With lengths that were written before the samples.
fn piped(riff: u32, data: u32) -> Vec<u8> {
    let mut bytes = plain();
    let data_start = bytes.len() - SIXTEEN_BITS.len();
    bytes[4..8].copy_from_slice(&riff.to_le_bytes());
    bytes[data_start - 4..data_start].copy_from_slice(&data.to_le_bytes());
    bytes
}

fn twenty_four_bits_in_32() -> Vec<u8> {
    let valid_bits_and_speaker = [24, 0, 4, 0, 0, 0];
    let pcm = 0x719b_3800_aa00_0080_0010_0000_0000_0001_u128.to_le_bytes();
    let extension = [&valid_bits_and_speaker[..], &pcm].concat();
    let data = SAMPLES.map(|x| ((x * 2f32.powi(31)) as i32).to_le_bytes());
    file(&format(EXTENSIBLE, 1, 32, &extension), data.as_flattened())
}

fn read(name: &str, bytes: &[u8]) -> Result<(Vec<f32>, u32), String> {
    let path =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{name}", std::process::id()));
    fs::write(&path, bytes).unwrap();
    let recording = wav::read(&path);
    fs::remove_file(path).unwrap();
    recording
}

#[test]
fn each_encoding_gives_its_samples() {
    let floats = SAMPLES.map(f32::to_le_bytes);
    let doubles = SAMPLES.map(|x| f64::from(x).to_le_bytes());
    let odd_chunk = [format(PCM, 1, 16, &[]), chunk(b"iXML", b"odd")].concat();
    let files = [
        ("plain", plain()),
        ("8_bits", file(&format(PCM, 1, 8, &[]), &[192, 96, 0])),
        (
            "24_bits",
            file(
                &format(PCM, 1, 24, &[]),
                &[0, 0, 0x40, 0, 0, 0xe0, 0, 0, 0x80],
            ),
        ),
        ("24_bits_in_32", twenty_four_bits_in_32()),
        (
            "stereo",
            file(&format(PCM, 2, 8, &[]), &[224, 160, 64, 128, 0, 0]),
        ),
        (
            "f32",
            file(&format(FLOAT, 1, 32, &[]), floats.as_flattened()),
        ),
        (
            "f64",
            file(&format(FLOAT, 1, 64, &[]), doubles.as_flattened()),
        ),
        ("odd_chunk", file(&odd_chunk, &SIXTEEN_BITS)),
        ("no_length", piped(u32::MAX, u32::MAX)),
        ("guessed_length", piped(0x7fff_f026, 0x7fff_f000)),
    ];
    for (name, bytes) in files {
        assert_eq!(read(name, &bytes), Ok((SAMPLES.to_vec(), 8000)), "{name}");
    }
}

/// The smallest and the largest codes of G.711.
#[rstest]
#[case(A_LAW, [0xd5, 0x55, 0xaa, 0x2a], [8, -8, 32_256, -32_256])]
#[case(MU_LAW, [0xff, 0x7e, 0x80, 0x00], [0, -8, 32_124, -32_124])]
fn companded_samples(#[case] tag: u16, #[case] codes: [u8; 4], #[case] values: [i16; 4]) {
    let (samples, _) = read(&tag.to_string(), &file(&format(tag, 1, 8, &[]), &codes)).unwrap();
    assert_eq!(samples, values.map(|x| f32::from(x) / 32_768.0));
}

#[test]
fn an_unreadable_file_gets_its_cause() {
    let files = [
        ("text", b"not a recording".to_vec(), "riff"),
        ("cut_header", plain()[..30].to_vec(), "end of"),
        ("mp3", file(&format(MP3, 1, 0, &[]), &[0; 8]), "unsupported"),
    ];
    for (name, bytes, cause) in files {
        let message = read(name, &bytes).unwrap_err();
        assert!(
            message.contains("WAV") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
#[ignore = "reads BUTTERFLY_SHARED"]
fn the_files_of_other_programs_hold_the_same_speech() {
    let shared = std::env::var_os("BUTTERFLY_SHARED").expect("BUTTERFLY_SHARED names a folder");
    let data = PathBuf::from(shared).join("data");
    let read = |name: &str| wav::read(&data.join(format!("{name}.wav"))).expect(name);
    let speech = read("speech_16k").0[8000..32_000].to_vec();
    for name in ["plain", "piped", "float64", "24_bits_in_32", "odd_chunk"] {
        assert!(
            read(&format!("wav/{name}")) == (speech.clone(), 16_000),
            "{name}"
        );
    }

    let (companded, rate) = read("wav/mu_law");
    assert_eq!((companded.len(), rate), (speech.len(), 16_000));
    assert!(zip(companded, &speech).all(|(x, y)| (x - y).abs() <= y.abs() / 16.0 + 3e-4));

    // The two rates meet every hundredth of a second.
    let (resampled, rate) = read("wav/44100_hz");
    assert_eq!((resampled.len(), rate), (66_150, 44_100));
    let mut pairs = zip(resampled.iter().step_by(441), speech.iter().step_by(160));
    assert!(pairs.all(|(x, y)| (x - y).abs() < 1e-3));
}
