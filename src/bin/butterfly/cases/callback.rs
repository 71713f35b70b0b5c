//! What a load callback costs: a real transform of i16 samples that it converts, beside the same
//! plan on an f32 array.

use burn::tensor::{Tensor, TensorData};
use burn_butterfly::{Norm, fft::rfft};
use burn_cubecl::cubecl::{self, ir::FloatKind, prelude::*, server::Handle};
use cubecl_butterfly::fft::{Callback, DeviceArray, FftConfig, Load, LoadExpand};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::workload::{Readable, Workload, on_cpu};
use super::{Case, Reader};
use crate::Outcome;

const FULL_SCALE: f32 = 32768.0;

/// Reads `N` adjacent samples in each access.
#[derive(CubeType, CubeLaunch)]
struct Pcm<N: Size> {
    samples: Box<[Vector<i16, N>]>,
    /// In vectors.
    pitch: usize,
}

#[cube]
impl<N: Size> Load<f32> for Pcm<N> {
    fn load(&self, row: u32, index: u32) -> f32 {
        let width = N::value().comptime();
        let vector = self.samples[row as usize * self.pitch + (index / width as u32) as usize];
        let sample = select(
            index.is_multiple_of(2),
            vector.extract(0usize),
            vector.extract(width - 1),
        );
        f32::cast_from(sample) / FULL_SCALE
    }
}

fn pcm<const N: usize>(samples: &Handle, rows: usize, len: usize) -> Callback<Pcm<Const<N>>> {
    assert!(
        len.is_multiple_of(N) && samples.size_in_used() as usize >= rows * len * size_of::<i16>()
    );
    // SAFETY: the buffer holds `rows` rows of `len` samples, and the callback reads no others.
    unsafe {
        let buffer = BufferArg::from_raw_parts(samples.clone(), rows * len / N);
        Callback::new(PcmLaunch::new(buffer, len / N))
    }
}

/// Rows of interleaved bins.
struct Spectra {
    client: Client,
    handle: Handle,
    row_bytes: u64,
}

impl Spectra {
    fn read_from(&self, start: u64) -> TensorData {
        let bytes = self
            .client
            .read_one(self.handle.clone().offset_start(start));
        let numbers = f32::from_bytes(&bytes.expect("the device returns the rows")).to_vec();
        let shape = [numbers.len() / 2, 2];
        TensorData::new(numbers, shape)
    }
}

impl Readable for Spectra {
    fn read(&self) -> TensorData {
        self.read_from(0)
    }
}

pub fn workload(case: &Case, reader: Reader, client: &Client, seed: u64) -> Outcome<Workload> {
    let (client, rows, len) = (client.clone(), case.shape[0], case.len);
    if reader == Reader::Pairs && !len.is_multiple_of(2) {
        return Err(format!("{} reads pairs, so its length must be even", case.name).into());
    }
    let samples: Vec<i16> = StdRng::seed_from_u64(seed)
        .random_iter()
        .take(rows * len)
        .collect();
    let floats = |samples: &[i16]| {
        Vec::from_iter(samples.iter().map(|&sample| f32::from(sample) / FULL_SCALE))
    };
    let input = match reader {
        Reader::Array => client.create_from_slice(f32::as_bytes(&floats(&samples))),
        _ => client.create_from_slice(i16::as_bytes(&samples)),
    };
    let last_row = TensorData::new(floats(&samples[(rows - 1) * len..]), [len]);
    let row_bytes = 2 * (len / 2 + 1) * size_of::<f32>();
    let run = move || {
        // A plan keeps its profile, which the tuner changes. Making it again is one look-up.
        let plan = FftConfig::new(len, rows)
            .real_to_complex::<f32>(&client)
            .expect("the case has a plan");
        let handle = client.empty(rows * row_bytes);
        let spectra = DeviceArray::interleaved(&handle, FloatKind::F32.into());
        let launched = match reader {
            Reader::Array => plan.launch(
                DeviceArray::real(&input, FloatKind::F32.into()),
                spectra,
                None,
            ),
            Reader::Singles => plan.launch(pcm::<1>(&input, rows, len), spectra, None),
            Reader::Pairs => plan.launch(pcm::<2>(&input, rows, len), spectra, None),
        };
        launched.expect("the arrays suit the plan");
        vec![Spectra {
            client: client.clone(),
            handle,
            row_bytes: row_bytes as u64,
        }]
    };
    let sample = move |spectra: &Spectra| spectra.read_from((rows as u64 - 1) * spectra.row_bytes);
    Ok(Workload::new(run, sample, move || -> Vec<Tensor<2>> {
        vec![rfft(on_cpu::<1>(last_row), 0, None, Norm::Backward).into_interleaved()]
    }))
}
