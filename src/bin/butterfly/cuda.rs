//! The peers that run on the CUDA driver directly: a copy, and cuFFT.

use std::sync::Arc;

use burn::tensor::{DType, TensorData};
use cudarc::{
    cufft::{CudaFft, result, sys},
    driver::{
        CudaContext, CudaSlice, CudaStream, DevicePtr, DeviceRepr, ValidAsZeroBits,
        result::memcpy_dtod_async,
        sys::{CUgraphInstantiate_flags, CUstreamCaptureMode},
    },
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::cases::plain::transform;
use crate::cases::workload::{on_cpu, relative_error, values};
use crate::cases::{Case, PATTERN_VALUES, Work};
use crate::timing::{GRAPH_CALLS, Sampling};
use crate::{Outcome, peers::Figure};

trait Number: Copy + From<f32> + Into<f64> + DeviceRepr + ValidAsZeroBits {}
impl Number for f32 {}
impl Number for f64 {}

pub struct Cuda {
    stream: Arc<CudaStream>,
    sampling: Sampling,
    has_cufft: bool,
}

impl Cuda {
    pub fn new(sampling: Sampling) -> Outcome<Self> {
        Ok(Self {
            stream: CudaContext::new(0)?.new_stream()?,
            sampling,
            // SAFETY: this only loads NVIDIA's library, whose initialisers are sound on any thread.
            has_cufft: unsafe { sys::is_culib_present() },
        })
    }

    pub fn copy(&self, case: &Case) -> Outcome<f64> {
        let source = self.repeated(
            &noise::<f32>(1 << 16),
            case.bytes().div_ceil(size_of::<f32>()),
        )?;
        let sink = self.stream.alloc_zeros::<f32>(source.len())?;
        let [from, to] = [&source, &sink].map(|buffer| buffer.device_ptr(&self.stream).0);
        self.time_case(case, || {
            // SAFETY: both buffers have this size, and outlive every call.
            unsafe { memcpy_dtod_async(to, from, source.num_bytes(), self.stream.cu_stream()) }
                .expect("the copy runs");
        })
    }

    /// Out of place, on interleaved complex numbers. `None` if cuFFT cannot do the case.
    pub fn cufft(&self, case: &Case, figure: Figure) -> Outcome<Option<f64>> {
        use sys::cufftType::*;
        match (case.work, case.dtype) {
            _ if !self.has_cufft || case.len == 1 => Ok(None),
            (Work::Fft, DType::F32) if case.last_dim() == 2 && case.dims.len() == 1 => {
                self.run_columns(case, figure).map(Some)
            }
            _ if case.last_dim() != 3 => Ok(None),
            (Work::Fft, DType::F32) => self.run_cufft::<f32>(case, figure, CUFFT_C2C).map(Some),
            (Work::Rfft, DType::F32) => self.run_cufft::<f32>(case, figure, CUFFT_R2C).map(Some),
            (Work::Irfft, DType::F32) => self.run_cufft::<f32>(case, figure, CUFFT_C2R).map(Some),
            (Work::Fft, DType::F64) => self.run_cufft::<f64>(case, figure, CUFFT_Z2Z).map(Some),
            _ => Ok(None),
        }
    }

    fn run_cufft<T: Number>(
        &self,
        case: &Case,
        figure: Figure,
        kind: sys::cufftType,
    ) -> Outcome<f64> {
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

        if figure == Figure::Time {
            return self.time_case(case, run);
        }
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
        Ok(relative_error(found, values(transform(case, &parts))))
    }

    /// A plan takes one batch axis, so each item is a call of its own.
    fn run_columns(&self, case: &Case, figure: Figure) -> Outcome<f64> {
        let [items, _, len, columns] = case.shape;
        let pattern = noise::<f32>(2 * PATTERN_VALUES);
        let input = self.repeated(&pattern, 2 * items * len * columns)?;
        let output = self.stream.alloc_zeros::<f32>(input.len())?;
        let (lens, stride) = ([len as i32], columns as i32);
        let kind = sys::cufftType::CUFFT_C2C;
        let plan = CudaFft::plan_many(
            &lens,
            Some(&lens),
            stride,
            1,
            Some(&lens),
            stride,
            1,
            kind,
            stride,
            self.stream.clone(),
        )?;
        let [from, to] = [&input, &output].map(|buffer| buffer.device_ptr(&self.stream).0);
        let run = || {
            for offset in
                (0..items).map(|item| (item * len * columns * size_of::<[f32; 2]>()) as u64)
            {
                // SAFETY: both buffers hold an item at this offset, and outlive every call.
                unsafe {
                    result::exec_c2c(plan.handle(), (from + offset) as _, (to + offset) as _, -1)
                }
                .expect("cuFFT runs");
            }
        };

        if figure == Figure::Time {
            return self.time_case(case, run);
        }
        run();
        let (mut column, mut found) = (Vec::new(), Vec::new());
        for position in (0..len).map(|index| index * columns) {
            column.extend_from_slice(&pattern[2 * (position % PATTERN_VALUES)..][..2]);
            found.extend(
                self.stream
                    .clone_dtoh(&output.slice(2 * position..2 * position + 2))?,
            );
        }
        let tensor = |part| on_cpu(TensorData::new(part, [1, 1, len, 1]));
        let parts: Vec<_> = planar(&column, 2).into_iter().map(tensor).collect();
        Ok(relative_error(
            planar(&found, 2).concat(),
            values(transform(case, &parts)),
        ))
    }

    fn time_case(&self, case: &Case, call: impl Fn()) -> Outcome<f64> {
        if !case.has_own_batch() {
            return Ok(self.time(call));
        }
        self.stream
            .begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
        (0..GRAPH_CALLS).for_each(|_| call());
        let flags = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
        let graph = self
            .stream
            .end_capture(flags)?
            .ok_or("the peer launched nothing")?;
        Ok(self.time(|| graph.launch().expect("the graph runs")) / GRAPH_CALLS as f64)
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
        self.sampling.ms(call, || {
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
