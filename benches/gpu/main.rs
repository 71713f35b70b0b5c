//! Times the GPU path through the public API, beside a copy, cuFFT and burn-signal.
//!
//! `cargo bench --features cuda,burn/default,burn/fusion --bench gpu -- [--no-peers] [--quick] [--list] [FILTER...]`
//! runs the cases whose name equals a filter or starts with one that ends in `/`, or whose group it names.
//! It prints one JSON object a case; `docs/performance.md` describes the fields.

mod callback;
mod cases;
mod cuda;
mod exact;
mod first;
mod fused;
mod models;
mod ours;
mod programs;
mod small;
mod sweep;
mod timing;

use std::{env, fs::File, sync::atomic::Ordering};

use burn::tensor::Device;
use burn_cubecl::cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};
use serde::Serialize;

use cases::{Case, Work};
use cuda::{Cuda, Figure, Outcome};
use ours::Checked;
use programs::PROGRAMS;

#[derive(Serialize)]
struct Line<'a> {
    case: &'a str,
    ms: f64,
    copy_ms: Option<f64>,
    peer_ms: Option<f64>,
    burn_signal_ms: Option<f64>,
    #[serde(flatten)]
    checked: Checked,
    peer_error: Option<f64>,
    gpu: String,
}

fn main() -> Outcome<()> {
    // Cargo passes `--bench` to every benchmark.
    let mut filters: Vec<String> = env::args().skip(1).filter(|arg| arg != "--bench").collect();
    // Every first call is timed with its compilation.
    let mut config = CubeClRuntimeConfig::from_current_dir().override_from_env();
    config.compilation.cache = false;
    CubeClRuntimeConfig::set(config);
    if let [flag, index] = &filters[..]
        && flag == first::FLAG
    {
        return first::run(index, Cuda::new()?.name()?);
    }
    let mut has = |flag: &str| filters.extract_if(.., |arg| arg == flag).count() > 0;
    let (with_peers, only_names, is_quick) = (!has("--no-peers"), has("--list"), has("--quick"));
    timing::IS_QUICK.store(is_quick, Ordering::Relaxed);
    let cases = cases::matching(&filters)?;
    if only_names {
        cases.iter().for_each(|case| println!("{}", case.name));
        return Ok(());
    }

    // Several processes may share the cases, to compile side by side. Each times with the machine to itself.
    let turn = File::create(env::temp_dir().join("burn-butterfly-bench.lock"))?;
    if filters.is_empty()
        || filters
            .iter()
            .any(|filter| filter == "first" || filter == "stalls")
    {
        turn.lock()?;
        first::run_each_in_a_new_process()?;
        turn.unlock()?;
    }
    turn.lock_shared()?;
    let (device, cuda) = (Device::cuda(0), Cuda::new()?);
    let cufft = |case, figure| {
        if with_peers {
            cuda.cufft(case, figure)
        } else {
            Ok(None)
        }
    };
    let mut checks = Vec::new();
    for case in &cases {
        let checked = check(case, &device);
        if checked.error.is_nan() || checked.error > case.tolerance() {
            return Err(
                format!("{} is wrong: relative error {:e}", case.name, checked.error).into(),
            );
        }
        checks.push((checked, cufft(case, Figure::Error)?));
        // What a case leaves in the pool would count towards the next one's peak.
        device.memory_cleanup();
    }

    turn.unlock()?;
    turn.lock()?;
    let with_all_peers = with_peers && !is_quick;
    for (case, (checked, peer_error)) in cases.iter().zip(checks) {
        let line = Line {
            case: &case.name,
            ms: time(case, &device),
            copy_ms: with_all_peers
                .then(|| cuda.copy(case.bytes()))
                .transpose()?,
            peer_ms: cufft(case, Figure::Time)?,
            burn_signal_ms: with_all_peers
                .then(|| ours::burn_signal(case, &device))
                .flatten(),
            checked,
            peer_error,
            gpu: cuda.name()?,
        };
        println!("{}", serde_json::to_string(&line)?);
        device.memory_cleanup();
    }
    Ok(())
}

fn check(case: &Case, device: &Device) -> Checked {
    device.seed(1);
    match case.work {
        Work::Fused(work) => fused::check(case, work, device),
        Work::Exact(work, bound) => exact::check(case, work, bound, device),
        Work::Fno { trains } => models::check(case, trains, device),
        Work::Plan(reader) => callback::check(case, reader),
        Work::Program(index) => programs::check(&PROGRAMS[index], device),
        Work::Small(work) => small::check(case, work, device),
        _ => ours::check(case, device),
    }
}

fn time(case: &Case, device: &Device) -> f64 {
    match case.work {
        Work::Fused(work) => fused::time(case, work, device),
        Work::Exact(work, bound) => exact::time(case, work, bound, device),
        Work::Fno { trains } => models::time(case, trains, device),
        Work::Plan(reader) => callback::time(case, reader),
        Work::Program(index) => programs::time(case, &PROGRAMS[index], device),
        Work::Small(work) => small::time(case, work, device),
        _ => ours::time(case, device),
    }
}
