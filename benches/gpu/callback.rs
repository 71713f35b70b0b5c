//! What a load callback costs: a real transform of i16 samples that it converts, beside the same
//! plan on an f32 array.

use std::time::Instant;

use burn::tensor::TensorData;
use burn_butterfly::{Norm, fft::rfft};
use burn_cubecl::cubecl::{self, ir::FloatKind, prelude::*, server::Handle};
use cubecl_butterfly::fft::{Callback, DeviceArray, FftConfig, Load, LoadExpand};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::cases::{Case, Reader};
use crate::ours::{Checked, hash, on_cpu, relative_error, values};
use crate::timing::median_ms;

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

fn client() -> Client {
    cubecl::Device::Cuda(Default::default()).client()
}

fn wait(client: &Client) {
    cubecl::future::block_on(client.sync()).expect("the device runs the case");
}

fn row_bytes(case: &Case) -> usize {
    2 * (case.len / 2 + 1) * size_of::<f32>()
}

/// The samples as floats, and the input and the output on the device.
fn arrays(client: &Client, case: &Case, reader: Reader) -> (Vec<f32>, [Handle; 2]) {
    let rows = case.shape[0];
    let samples: Vec<i16> = StdRng::seed_from_u64(1)
        .random_iter()
        .take(rows * case.len)
        .collect();
    let floats: Vec<f32> = samples
        .iter()
        .map(|&sample| f32::from(sample) / FULL_SCALE)
        .collect();
    let input = match reader {
        Reader::Array => client.create_from_slice(f32::as_bytes(&floats)),
        _ => client.create_from_slice(i16::as_bytes(&samples)),
    };
    (floats, [input, client.empty(rows * row_bytes(case))])
}

fn call(client: &Client, case: &Case, reader: Reader, [input, output]: &[Handle; 2]) -> impl Fn() {
    let (rows, len) = (case.shape[0], case.len);
    let plan = FftConfig::new(len, rows)
        .real_to_complex::<f32>(client)
        .expect("the case has a plan");
    move || {
        let spectra = DeviceArray::interleaved(output, FloatKind::F32.into());
        let launched = match reader {
            Reader::Array => plan.launch(
                DeviceArray::real(input, FloatKind::F32.into()),
                spectra,
                None,
            ),
            Reader::Singles => plan.launch(pcm::<1>(input, rows, len), spectra, None),
            Reader::Pairs => plan.launch(pcm::<2>(input, rows, len), spectra, None),
        };
        launched.expect("the arrays suit the plan");
    }
}

pub fn time(case: &Case, reader: Reader) -> f64 {
    let client = client();
    let (_, ends) = arrays(&client, case, reader);
    median_ms(call(&client, case, reader, &ends), || wait(&client))
}

pub fn check(case: &Case, reader: Reader) -> Checked {
    let (client, rows, len) = (client(), case.shape[0], case.len);
    let (floats, ends) = arrays(&client, case, reader);
    wait(&client);
    let start = Instant::now();
    call(&client, case, reader, &ends)();
    wait(&client);
    let first_call_ms = start.elapsed().as_secs_f64() * 1e3;

    let last_row = ends[1]
        .clone()
        .offset_start(((rows - 1) * row_bytes(case)) as u64);
    let bytes = client
        .read_one(last_row)
        .expect("the device returns the row");
    let part = |first: usize| {
        f32::from_bytes(&bytes)[first..]
            .iter()
            .step_by(2)
            .map(|&x| f64::from(x))
    };
    let signal = on_cpu(TensorData::new(
        floats[(rows - 1) * len..].to_vec(),
        [1, 1, 1, len],
    ));
    let expected = <[_; 2]>::from(rfft(signal, 3, None, Norm::Backward).into_parts());
    Checked {
        error: relative_error(&Vec::from_iter(part(0).chain(part(1))), &values(expected)),
        first_call_ms,
        peak_bytes: None,
        hash: hash(client.read_one(ends[1].clone())),
    }
}
