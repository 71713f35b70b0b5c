//! `butterfly tune`.
//!
//! A process compiles one kernel at a time, and compiling takes far longer than timing. So each of
//! several worker processes takes a case, and only one of them times a candidate at once.

mod constants;
mod files;
mod ledger;
mod pool;
mod search;
mod worker;

use std::io::{Write, stdout};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::available_parallelism;

use indicatif::{ProgressBar, ProgressStyle};

pub use worker::serve;

use self::{ledger::Ledger, pool::Pool};
use crate::{Outcome, TuneOptions, cases, gpu::Gpu};

/// A worker holds two inputs, an output and scratch memory, and its pool keeps about as much again.
const COPIES_IN_A_WORKER: u64 = 8;
/// The data of a complex case of the default size, as the constants' probes are.
const PROBE_BYTES: usize = 512 << 20;
/// What a worker's context and kernels take of the GPU's memory.
const WORKER_BYTES: u64 = 1 << 29;

pub fn run(options: &TuneOptions) -> Outcome<()> {
    let defaults = ["constants", "kernels"].map(String::from);
    let filters = if options.cases.is_empty() {
        &defaults
    } else {
        &options.cases[..]
    };
    let mut cases = cases::matching(filters.iter().filter(|filter| *filter != "constants"))?;
    let target = options.device.open()?;
    let gpu = target
        .gpu
        .as_ref()
        .ok_or_else(|| target.lacks_a_gpu("tune"))?;
    let ledger = Ledger::open(options, gpu)?;

    let named = cases.len();
    cases.retain(|case| !ledger.has_measured(&case.name));
    if cases.len() < named {
        writeln!(
            stdout(),
            "{:?} already has {} of the cases",
            options.output,
            named - cases.len()
        )?;
    }
    // A group leaves out what the device lacks, but a case that is named gets its error.
    cases.retain(|case| target.device.supports_dtype(case.dtype) || filters.contains(&case.name));
    let may_chain = gpu.state.limits.cubes_may_wait && !options.no_chains;
    let constants = constants::unmeasured(
        &ledger,
        filters.iter().any(|filter| filter == "constants"),
        may_chain,
    );

    let largest = cases
        .iter()
        .map(|case| case.bytes())
        .chain(constants.first().map(|_| PROBE_BYTES))
        .max();
    let jobs = options
        .jobs
        .map_or_else(|| default_jobs(gpu, largest.unwrap_or(0)), usize::from);
    let pool = Pool::new(target.backend, jobs);
    let style = ProgressStyle::with_template("{elapsed_precise} {bar:30} {pos}/{len} {wide_msg}")?;
    let bar = ProgressBar::new((constants.len() + cases.len()) as u64).with_style(style);
    let failures = AtomicUsize::new(0);
    let finish = |name: &str, outcome: Outcome<String>| {
        // A closed pipe is no reason to stop, since the profile is the result.
        bar.suspend(|| match outcome {
            Ok(summary) => _ = writeln!(stdout(), "{name}: {summary}"),
            Err(error) => {
                failures.fetch_add(1, Ordering::Relaxed);
                eprintln!("error: {name}: {error}");
            }
        });
        bar.inc(1);
    };

    for constant in constants {
        bar.set_message(constant.name);
        finish(constant.name, constant.find(&pool, &ledger));
    }
    pool.map(&cases, |worker, case| {
        finish(&case.name, search::tune(worker, &ledger, case, &bar))
    });
    bar.finish_and_clear();
    match failures.into_inner() {
        0 => Ok(()),
        count => Err(format!(
            "{count} could not be tuned; {:?} holds the others",
            options.output
        )
        .into()),
    }
}

/// A worker's threads poll, so it needs a core of its own to time well.
fn default_jobs(gpu: &Gpu, case_bytes: usize) -> usize {
    let memory = &gpu.client.properties().memory;
    let held = memory.max_memory().unwrap_or(memory.max_page_size)
        / (COPIES_IN_A_WORKER * case_bytes as u64 + WORKER_BYTES);
    let cores = available_parallelism().map_or(1, usize::from);
    (cores - cores / 8).min(held as usize).max(1)
}
