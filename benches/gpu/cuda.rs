//! The peers that run on the CUDA driver directly: a copy, and cuFFT.

use std::{error::Error, sync::Arc};

use burn::tensor::{DType, TensorData};
use cudarc::{
    cufft::{CudaFft, result, sys},
    driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, DeviceRepr, ValidAsZeroBits},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::cases::{Case, Work};
use crate::ours::{on_cpu, relative_error, transform, values};
use crate::timing::median_ms;

type Outcome<T> = Result<T, Box<dyn Error>>;

trait Number: Copy + From<f32> + Into<f64> + DeviceRepr + ValidAsZeroBits {}
impl Number for f32 {}
impl Number for f64 {}

pub struct Cuda {
    stream: Arc<CudaStream>,
}

pub struct Peer {
    pub ms: f64,
    /// Relative L2 error of the first item, against the CPU path in f64.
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
        let source = self.repeated(&noise::<f32>(1 << 16), bytes / size_of::<f32>())?;
        let mut sink = self.stream.alloc_zeros::<f32>(source.len())?;
        Ok(self.time(|| {
            self.stream
                .memcpy_dtod(&source, &mut sink)
                .expect("the copy runs")
        }))
    }

    /// Out of place, on interleaved complex numbers. `None` if one cuFFT call cannot do the case.
    pub fn cufft(&self, case: &Case) -> Outcome<Option<Peer>> {
        use sys::cufftType::*;
        match (case.work, case.dtype) {
            _ if case.last_dim() != 3 => Ok(None),
            (Work::Fft, DType::F32) => self.run_cufft::<f32>(case, CUFFT_C2C).map(Some),
            (Work::Rfft, DType::F32) => self.run_cufft::<f32>(case, CUFFT_R2C).map(Some),
            (Work::Irfft, DType::F32) => self.run_cufft::<f32>(case, CUFFT_C2R).map(Some),
            (Work::Fft, DType::F64) => self.run_cufft::<f64>(case, CUFFT_Z2Z).map(Some),
            _ => Ok(None),
        }
    }

    fn run_cufft<T: Number>(&self, case: &Case, kind: sys::cufftType) -> Outcome<Peer> {
        let items = case.shape[0];
        let [(input_parts, mut input_shape), (output_parts, output_shape)] = case.ends();
        input_shape[0] = 1;
        let output_len = output_parts * output_shape[1..].iter().product::<usize>();
        let mut item = noise::<T>(input_parts * input_shape.iter().product::<usize>());
        if case.work == Work::Irfft {
            // cuFFT's result is undefined unless bins 0 and n/2 suit a real signal, as zeros do.
            for row in item.chunks_mut(2 * input_shape[3]) {
                let last = row.len() - 2;
                row[..2].fill(T::from(0.0));
                row[last..].fill(T::from(0.0));
            }
        }
        let input = self.repeated(&item, item.len() * items)?;
        let output = self.stream.alloc_zeros::<T>(output_len * items)?;
        let lens: Vec<i32> = case.lens().iter().map(|&len| len as i32).collect();
        let plan = CudaFft::plan_many(
            &lens,
            None,
            1,
            0,
            None,
            1,
            0,
            kind,
            items as i32,
            self.stream.clone(),
        )?;
        let (from, to) = (
            input.device_ptr(&self.stream).0,
            output.device_ptr(&self.stream).0,
        );
        // SAFETY: both buffers hold `items` items of the plan's type and outlive every call.
        let run = || unsafe {
            match kind {
                sys::cufftType::CUFFT_C2C => {
                    result::exec_c2c(plan.handle(), from as _, to as _, -1)
                }
                sys::cufftType::CUFFT_R2C => result::exec_r2c(plan.handle(), from as _, to as _),
                sys::cufftType::CUFFT_C2R => result::exec_c2r(plan.handle(), from as _, to as _),
                _ => result::exec_z2z(plan.handle(), from as _, to as _, -1),
            }
            .expect("cuFFT runs");
        };

        run();
        let first_item = self.stream.clone_dtoh(&output.slice(..output_len))?;
        let scale = if case.work == Work::Irfft {
            output_len as f64
        } else {
            1.0
        };
        let found: Vec<f64> = planar(&first_item, output_parts)
            .concat()
            .iter()
            .map(|x| x / scale)
            .collect();
        let tensor = |part| on_cpu(TensorData::new(part, input_shape));
        let parts: Vec<_> = planar(&item, input_parts).into_iter().map(tensor).collect();
        Ok(Peer {
            error: relative_error(&found, &values(transform(case, &parts))),
            ms: self.time(run),
        })
    }

    /// `len` numbers on the device: `pattern`, again and again.
    fn repeated<T: Number>(&self, pattern: &[T], len: usize) -> Outcome<CudaSlice<T>> {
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

fn noise<T: Number>(len: usize) -> Vec<T> {
    let mut random = StdRng::seed_from_u64(1);
    (0..len)
        .map(|_| T::from(random.random_range(-1.0..1.0)))
        .collect()
}

/// Interleaved numbers as one list for each part.
fn planar<T: Number>(numbers: &[T], parts: usize) -> Vec<Vec<f64>> {
    let part = |first| {
        numbers[first..]
            .iter()
            .step_by(parts)
            .map(|&x| x.into())
            .collect()
    };
    (0..parts).map(part).collect()
}
