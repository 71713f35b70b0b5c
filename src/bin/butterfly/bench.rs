//! `butterfly bench`.

use std::fs::OpenOptions;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use crate::cases::{self, Case, Fused, Work};
use crate::peers::{Figure, Peers};
use crate::report::{FirstCall, Format, Line};
use crate::target::{Backend, Target, TargetOptions};
use crate::{Outcome, first, timing::Sampling};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    target: TargetOptions,
    /// Check each case against the CPU path first, and fail if it is wrong
    #[arg(long)]
    verify: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
    /// Print a JSON object for each case, with burn-signal's time and a hash of the output
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Take fewer and shorter samples, and leave out burn-signal and the hash
    #[arg(long)]
    quick: bool,
    /// Time only this library
    #[arg(long)]
    no_peers: bool,
    /// Print the names of the cases, and run nothing
    #[arg(long)]
    list: bool,
    /// Processes that name the same file compile side by side, and then time one after another
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    /// The cases to time [default: all]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
}

pub fn run(options: &Options) -> Outcome<()> {
    let all = ["all".to_owned()];
    let filters = if options.cases.is_empty() {
        &all
    } else {
        &options.cases[..]
    };
    let mut cases = cases::matching(filters.iter().filter(|filter| *filter != "first"))?;
    if options.list {
        return Ok(cases
            .iter()
            .try_for_each(|case| writeln!(stdout(), "{}", case.name))?);
    }
    let target = &options.target.open()?;
    if target.backend == Backend::Flex {
        // A group leaves out what only a GPU runs, but a case that is named gets its error.
        cases.retain(|case| !matches!(case.work, Work::Plan(_)) || filters.contains(&case.name));
    }
    let format = match options {
        Options { csv: true, .. } => Format::Csv,
        Options { json: true, .. } => Format::Json,
        _ => Format::Table,
    };
    let open = |path: &PathBuf| {
        let file = OpenOptions::new().create(true).append(true).open(path);
        file.map_err(|error| format!("the lock {path:?} cannot be opened: {error}"))
    };
    let lock = options.lock.as_ref().map(open).transpose()?;
    let sampling = if options.quick {
        Sampling::QUICK
    } else {
        Sampling::THOROUGH
    };
    let bench = Bench {
        options,
        target,
        sampling,
        peers: Peers::new(target, sampling)?,
    };

    let mut ahead = Vec::new();
    if let Some(lock) = &lock {
        lock.lock_shared()?;
        ahead = cases
            .iter()
            .map(|case| bench.first_call(case))
            .collect::<Outcome<_>>()?;
        lock.unlock()?;
        lock.lock()?;
    }
    format.print_head()?;
    let is_named = |group: &str| filters.iter().any(|filter| filter == group);
    if is_named("first")
        || (target.backend != Backend::Flex && (is_named("all") || is_named("stalls")))
    {
        first::run_each_in_a_new_process(&options.target, |line| format.print(&line))?;
    }
    let mut ahead = ahead.into_iter();
    for case in &cases {
        let first_call = ahead.next().map_or_else(|| bench.first_call(case), Ok)?;
        format.print(&bench.time(case, first_call)?)?;
    }
    Ok(())
}

struct Bench<'a> {
    options: &'a Options,
    target: &'a Target,
    sampling: Sampling,
    peers: Peers<'a>,
}

impl Bench<'_> {
    fn is_full(&self) -> bool {
        self.options.json && !self.options.quick
    }

    fn first_call(&self, case: &Case) -> Outcome<FirstCall> {
        let (
            Options {
                verify, no_peers, ..
            },
            target,
        ) = (self.options, self.target);
        // What an earlier case left in the pool would count towards this one's peak.
        target.device.memory_cleanup();
        let workload = case.workload(target, 1)?;
        target.wait();
        let start = Instant::now();
        let outputs = workload.run_for_checking();
        target.wait();
        let first_call_ms = Some(start.elapsed().as_secs_f64() * 1e3);
        let pool = target
            .device
            .memory_pool_usage()
            .filter(|_| case.work == Work::Fused(Fused::LongConvTrain));
        Ok(FirstCall {
            error: verify
                .then(|| workload.verify(&*outputs, case, target))
                .transpose()?,
            peer_error: match *verify && !no_peers {
                true => self.peers.cufft(case, Figure::Error)?,
                false => None,
            },
            first_call_ms,
            peak_bytes: pool.map(|usage| usage.bytes_reserved),
            hash: self.is_full().then(|| outputs.hash()),
        })
    }

    fn time(&self, case: &Case, first_call: FirstCall) -> Outcome<Line> {
        let target = self.target;
        target.device.memory_cleanup();
        let workload = case.workload(target, 1)?;
        let ms = self.sampling.through_burn(case, target, || workload.run());
        drop(workload);
        let mut line = Line::new(&case.name, ms, first_call, target);
        if !self.options.no_peers {
            line.copy_ms = Some(self.peers.copy(case)?);
            line.peer_ms = self.peers.cufft(case, Figure::Time)?;
            line.burn_signal_ms = self
                .is_full()
                .then(|| self.peers.burn_signal(case))
                .flatten();
        }
        Ok(line)
    }
}
