//! `butterfly`: shows what the library does on a device, times it, and tunes it. See `docs/tuning.md`.

mod bench;
mod capabilities;
mod cases;
#[cfg(feature = "cuda")]
mod cuda;
mod explain;
mod first;
#[cfg(feature = "_gpu")]
mod gpu;
mod panics;
mod peers;
mod report;
mod target;
mod timing;
#[cfg(feature = "_gpu")]
mod tune;

use std::error::Error;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser};

use target::{DeviceOption, TargetOptions};

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

const CASE_HELP: &str = "A case is KIND/SIZE or KIND/SIZE@ITEMS, such as c2c/4096, r2c/400@16 or fft2/512x512. \
    A group's name, such as core, stands for its cases, and so does a kind with its slash, such as fwht/. \
    `butterfly bench --list` prints the cases of every group.";

/// Shows what burn-butterfly does on a device, times it, and tunes it.
#[derive(Parser)]
#[command(name = "butterfly", version)]
enum Command {
    /// Print the device's limits and dtypes, what it serves, and the profile in use
    Capabilities(TargetOptions),
    /// Print a case's recipe, and what chose it
    Explain {
        #[command(flatten)]
        target: TargetOptions,
        /// One case, such as r2c/400@16, which is run once
        case: String,
    },
    /// Time cases beside a copy, and beside cuFFT where that loads
    #[command(after_help = CASE_HELP)]
    Bench(bench::Options),
    /// Find the fastest recipes for a GPU, and write them as a profile
    #[command(after_help = CASE_HELP)]
    Tune(TuneOptions),
    /// Run one story of the group `first`
    #[command(hide = true)]
    Story {
        #[command(flatten)]
        target: TargetOptions,
        index: usize,
    },
    /// Answer the requests of `tune`
    #[cfg(feature = "_gpu")]
    #[command(hide = true)]
    Worker(DeviceOption),
}

#[derive(Args)]
struct TuneOptions {
    #[command(flatten)]
    device: DeviceOption,
    /// The profile to write. If it exists, the run goes on from what it holds
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// Add every candidate's time to this CSV file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Let a cube use at most this much shared memory
    #[arg(long, value_name = "BYTES")]
    shared_bytes: Option<usize>,
    /// Never run several passes in one launch
    #[arg(long)]
    no_chains: bool,
    /// Start a new profile from the cautious default, and not from the one that is shipped
    #[arg(long)]
    untuned: bool,
    /// The processes that compile side by side [default: as many as the cores and the GPU's memory allow]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// The cases to tune, and `constants` for the device's constants [default: constants kernels]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
}

fn main() -> ExitCode {
    let command = Command::parse();
    panics::keep_messages();
    #[cfg(feature = "_gpu")]
    gpu::turn_off_disk_caches();
    match panics::caught(|| run(command)) {
        Err(error) if !is_closed_pipe(&*error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(command: Command) -> Outcome<()> {
    match command {
        Command::Capabilities(target) => capabilities::print(&target.open()?),
        Command::Explain { target, case } => {
            let case = cases::Case::parse(&case)?;
            explain::print(&target.open()?, &case)
        }
        Command::Bench(options) => bench::run(&options),
        #[cfg(feature = "_gpu")]
        Command::Tune(options) => tune::run(&options),
        #[cfg(not(feature = "_gpu"))]
        Command::Tune(options) => Err(options.device.open()?.lacks_a_gpu("tune")),
        Command::Story { target, index } => first::run(&target.open()?, index),
        #[cfg(feature = "_gpu")]
        Command::Worker(device) => tune::serve(&device.open()?),
    }
}

/// Whether the reader of the output has stopped, as `head` does.
fn is_closed_pipe(error: &(dyn Error + 'static)) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
