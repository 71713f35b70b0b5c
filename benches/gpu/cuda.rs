//! The peers that run on the CUDA driver directly: a copy, and cuFFT.

use std::{error::Error, sync::Arc};

use burn::tensor::TensorData;
use cudarc::{
    cufft::{CudaFft, result, sys},
    driver::{CudaContext, CudaSlice, CudaStream, DevicePtr},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::cases::{Case, Work};
use crate::ours::{on_cpu, relative_error, transform, values};
use crate::timing::median_ms;

type Outcome<T> = Result<T, Box<dyn Error>>;

pub struct Cuda {
    stream: Arc<CudaStream>,
}

pub struct Peer {
    pub ms: f64,
    /// Relative L2 error of the first row, against the CPU path in f64.
    pub error: f64,
}

impl Cuda {
    pub fn new() -> Outcome<Self> {
        let stream = CudaContext::new(0)?.default_stream();
        Ok(Self { stream })
    }

    pub fn name(&self) -> Outcome<String> {
        Ok(self.stream.context().name()?)
    }

    pub fn copy(&self, bytes: usize) -> Outcome<f64> {
        let source = self.repeated(&noise(1 << 16), bytes / size_of::<f32>())?;
        let mut sink = self.stream.alloc_zeros::<f32>(source.len())?;
        Ok(self.time(|| {
            self.stream
                .memcpy_dtod(&source, &mut sink)
                .expect("the copy runs")
        }))
    }

    /// Out of place, on interleaved complex numbers. `None` if cuFFT has no such transform.
    pub fn cufft(&self, case: &Case) -> Outcome<Option<Peer>> {
        let (len, bins) = (case.len, case.len / 2 + 1);
        let (kind, (input_parts, input_len), (output_parts, output_len)) = match case.work {
            Work::Fft => (sys::cufftType::CUFFT_C2C, (2, len), (2, len)),
            Work::Rfft => (sys::cufftType::CUFFT_R2C, (1, len), (2, bins)),
            Work::Irfft => (sys::cufftType::CUFFT_C2R, (2, bins), (1, len)),
            Work::Fwht | Work::Ntt { .. } => return Ok(None),
        };
        let mut row = noise(input_parts * input_len);
        if case.work == Work::Irfft {
            // cuFFT's result is undefined unless these bins are real.
            row[1] = 0.0;
            if len.is_multiple_of(2) {
                row[len + 1] = 0.0;
            }
        }
        let input = self.repeated(&row, row.len() * case.rows)?;
        let output = self
            .stream
            .alloc_zeros::<f32>(output_parts * output_len * case.rows)?;
        let plan = CudaFft::plan_1d(len as i32, kind, case.rows as i32, self.stream.clone())?;
        let (from, to) = (
            input.device_ptr(&self.stream).0,
            output.device_ptr(&self.stream).0,
        );
        // SAFETY: both buffers hold `case.rows` rows of the plan's type and outlive every call.
        let run = || unsafe {
            match case.work {
                Work::Fft => result::exec_c2c(plan.handle(), from as _, to as _, -1),
                Work::Rfft => result::exec_r2c(plan.handle(), from as _, to as _),
                _ => result::exec_c2r(plan.handle(), from as _, to as _),
            }
            .expect("cuFFT runs");
        };

        run();
        let first_row = self
            .stream
            .clone_dtoh(&output.slice(..output_parts * output_len))?;
        let scale = if case.work == Work::Irfft {
            len as f64
        } else {
            1.0
        };
        let found: Vec<f64> = planar(&first_row, output_parts)
            .concat()
            .iter()
            .map(|x| x / scale)
            .collect();
        let tensor = |part| on_cpu(TensorData::new(part, [1, input_len]));
        let expected = transform(
            case,
            planar(&row, input_parts).into_iter().map(tensor).collect(),
        );
        Ok(Some(Peer {
            error: relative_error(&found, &values(expected)),
            ms: self.time(run),
        }))
    }

    /// `len` numbers on the device: `pattern`, again and again.
    fn repeated(&self, pattern: &[f32], len: usize) -> Outcome<CudaSlice<f32>> {
        let mut buffer = self.stream.alloc_zeros(len)?;
        let mut filled = pattern.len().min(len);
        self.stream
            .memcpy_htod(&pattern[..filled], &mut buffer.slice_mut(..filled))?;
        while filled < len {
            let more = filled.min(len - filled);
            let (done, mut rest) = buffer.split_at_mut(filled);
            self.stream
                .memcpy_dtod(&done.slice(..more), &mut rest.slice_mut(..more))?;
            filled += more;
        }
        Ok(buffer)
    }

    fn time(&self, call: impl FnMut()) -> f64 {
        median_ms(call, || {
            self.stream.synchronize().expect("the device runs the peer")
        })
    }
}

fn noise(len: usize) -> Vec<f32> {
    let mut random = StdRng::seed_from_u64(1);
    (0..len).map(|_| random.random_range(-1.0..1.0)).collect()
}

/// Interleaved numbers as one list for each part.
fn planar(numbers: &[f32], parts: usize) -> Vec<Vec<f64>> {
    let part = |first| {
        numbers[first..]
            .iter()
            .step_by(parts)
            .map(|&x| f64::from(x))
            .collect()
    };
    (0..parts).map(part).collect()
}
