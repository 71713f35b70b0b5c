//! The lines that `butterfly bench` prints.

use std::io::{Write, stdout};

use serde::{Deserialize, Serialize};

use crate::{Outcome, target::Target};

const CSV_HEAD: [&str; 7] = [
    "case", "ms", "copy_ms", "cufft_ms", "error", "device", "backend",
];

/// What a case's first call shows.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FirstCall {
    /// Against the CPU path, if the case was verified.
    pub error: Option<f64>,
    pub peer_error: Option<f64>,
    /// Planning, tables, compilation and one run.
    pub first_call_ms: Option<f64>,
    /// What the device's pool held after it, inputs included, where that is of interest.
    pub peak_bytes: Option<u64>,
    /// Of every bit of the outputs. The inputs are seeded, so it changes only when the results do.
    pub hash: Option<String>,
}

/// `docs/performance.md` describes the fields.
#[derive(Serialize, Deserialize)]
pub struct Line {
    case: String,
    ms: f64,
    pub copy_ms: Option<f64>,
    pub peer_ms: Option<f64>,
    pub burn_signal_ms: Option<f64>,
    #[serde(flatten)]
    first_call: FirstCall,
    gpu: String,
    backend: String,
}

impl Line {
    /// With no peer.
    pub fn new(case: &str, ms: f64, first_call: FirstCall, target: &Target) -> Self {
        Self {
            case: case.into(),
            ms,
            copy_ms: None,
            peer_ms: None,
            burn_signal_ms: None,
            first_call,
            gpu: target.name().into(),
            backend: target.backend.to_string(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Format {
    Table,
    Csv,
    Json,
}

impl Format {
    pub fn print_head(self) -> Outcome<()> {
        match self {
            Self::Table => {
                print_row(["case", "ms", "copy ms", "cuFFT ms", "error"].map(String::from))
            }
            Self::Csv => print_record(CSV_HEAD),
            Self::Json => Ok(()),
        }
    }

    pub fn print(self, line: &Line) -> Outcome<()> {
        let Line {
            case,
            ms,
            copy_ms,
            peer_ms,
            gpu,
            backend,
            ..
        } = line;
        let error = line.first_call.error;
        match self {
            Self::Table => {
                let [ms, copy, peer] = [Some(*ms), *copy_ms, *peer_ms]
                    .map(|ms| ms.map_or("-".into(), |ms| format!("{ms:.4}")));
                print_row([
                    case.clone(),
                    ms,
                    copy,
                    peer,
                    error.map_or("-".into(), |error| format!("{error:.1e}")),
                ])
            }
            Self::Csv => print_record((case, ms, copy_ms, peer_ms, error, gpu, backend)),
            Self::Json => Ok(writeln!(stdout(), "{}", serde_json::to_string(line)?)?),
        }
    }
}

fn print_row([case, ms, copy, peer, error]: [String; 5]) -> Outcome<()> {
    Ok(writeln!(
        stdout(),
        "{case:<24} {ms:>10} {copy:>10} {peer:>10} {error:>8}"
    )?)
}

fn print_record(record: impl Serialize) -> Outcome<()> {
    let mut writer = csv::Writer::from_writer(stdout());
    writer.serialize(record)?;
    Ok(writer.flush()?)
}
