//! The same transform by cuFFT.

use cudarc::cufft::{CudaFft, result, sys::cufftType};
use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, DevicePtr};

use super::SIDE;
use super::support::{GRAPH_CALLS, Outcome, median_us, report};

/// Prints its time, and returns its spectrum.
pub fn time(image: &[f32]) -> Outcome<Vec<f32>> {
    let stream = CudaContext::new(0)?.new_stream()?;
    let input = stream.clone_htod(image)?;
    let output = stream.alloc_zeros::<f32>(image.len())?;
    let (from, to) = (input.device_ptr(&stream).0, output.device_ptr(&stream).0);
    let side = SIDE as i32;
    let plan = CudaFft::plan_2d(side, side, cufftType::CUFFT_C2C, stream.clone())?;
    // SAFETY: both buffers hold an image, and outlive every call and the graph.
    let call = || Ok(unsafe { result::exec_c2c(plan.handle(), from as _, to as _, -1) }?);
    let wait = || Ok(stream.synchronize()?);
    let queued = median_us(call, wait)?;

    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
    (0..GRAPH_CALLS).try_for_each(|_| call())?;
    let graph = stream
        .end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)?
        .ok_or("nothing was captured")?;
    let replayed = median_us(|| Ok(graph.launch()?), wait)?;
    report("cuFFT", queued, Some(replayed / GRAPH_CALLS as f64));

    let spectrum = stream.clone_dtoh(&output)?;
    wait()?;
    Ok(spectrum)
}
