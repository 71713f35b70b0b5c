//! Times the GPU path through the public API, beside a copy, cuFFT and burn-signal.
//!
//! `cargo bench --features cuda --bench gpu -- [--no-peers] [FILTER...]` runs the cases whose name
//! equals a filter or starts with one that ends in `/`, or whose group it names. It prints one
//! JSON object a case; `docs/performance.md` describes the fields.

mod callback;
mod cases;
mod cuda;
mod exact;
mod fused;
mod models;
mod ours;
mod timing;

use burn::tensor::Device;
use serde::Serialize;

use cases::{Case, Work};
use cuda::Cuda;

#[derive(Serialize)]
struct Line {
    case: String,
    ms: f64,
    copy_ms: Option<f64>,
    peer_ms: Option<f64>,
    burn_signal_ms: Option<f64>,
    error: f64,
    peer_error: Option<f64>,
    first_call_ms: f64,
    peak_bytes: Option<u64>,
    gpu: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Cargo passes `--bench` to every benchmark.
    let mut filters: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    let with_peers = filters.extract_if(.., |arg| arg == "--no-peers").count() == 0;
    let cases: Vec<Case> = cases::matching(&filters)?;

    let device = Device::cuda(0);
    let cuda = Cuda::new()?;
    for case in cases {
        let ours = match case.work {
            Work::Fused(work) => fused::measure(&case, work, &device),
            Work::Exact(work, bound) => exact::measure(&case, work, bound, &device),
            Work::Fno { trains } => models::measure(&case, trains, &device),
            Work::Plan(reader) => callback::measure(&case, reader),
            _ => ours::measure(&case, &device),
        };
        if ours.error.is_nan() || ours.error > case.tolerance() {
            return Err(format!("{} is wrong: relative error {:e}", case.name, ours.error).into());
        }
        let cufft = if with_peers { cuda.cufft(&case)? } else { None };
        let line = Line {
            ms: ours.ms,
            copy_ms: with_peers.then(|| cuda.copy(case.bytes())).transpose()?,
            peer_ms: cufft.as_ref().map(|cufft| cufft.ms),
            burn_signal_ms: with_peers
                .then(|| ours::burn_signal(&case, &device))
                .flatten(),
            error: ours.error,
            peer_error: cufft.map(|cufft| cufft.error),
            first_call_ms: ours.first_call_ms,
            peak_bytes: ours.peak_bytes,
            gpu: cuda.name()?,
            case: case.name,
        };
        println!("{}", serde_json::to_string(&line)?);
    }
    Ok(())
}
