//! A call that runs out of memory leaves nothing behind that would fail the next one.

use burn::backend::DispatchDevice;
use burn::tensor::{Device, Int, Tensor, TensorData};
use burn_butterfly::hadamard::Hadamard;
use burn_butterfly::ntt::{BABY_BEAR, NttConfig};
use burn_butterfly::{Norm, cache, fft};
use burn_cubecl::cubecl::{client::Client, server::Handle};
use cubecl_butterfly::{Error, fft::FftConfig};
use rstest::rstest;

/// Takes memory until the device refuses even a few bytes.
fn fill(client: &Client) -> Vec<Handle> {
    let blocks_of = |bytes: usize| {
        let block = move || Some(client.empty(bytes)).filter(|block| client.check([block]).is_ok());
        std::iter::from_fn(block)
    };
    let sizes = (4..=32).rev().map(|bits| 1 << bits);
    sizes.flat_map(blocks_of).collect()
}

fn client(device: &Device) -> Client {
    match device.as_dispatch() {
        DispatchDevice::Cube(gpu) => gpu.client(),
        other => unreachable!("{other:?} is no GPU"),
    }
}

/// The transform of an impulse, which is 1 at every position.
type Call = fn(Tensor<1>, Tensor<1, Int>) -> Result<TensorData, String>;

fn read<K: burn::tensor::kind::Basic>(x: Tensor<1, K>) -> Result<TensorData, String> {
    x.try_into_data().map_err(|error| error.to_string())
}

#[rstest]
#[case::bluestein(100_003, |x, _| read(fft::rfft(x, 0, None, Norm::Backward).re()))]
#[case::signs(344, |x, _| read(MATRIX.forward(x, 0, Norm::Backward).abs()))]
#[case::ntt(1 << 20, |_, x| read(NttConfig::new(1 << 20, BABY_BEAR).init().unwrap().forward(x, 0)))]
#[ignore = "needs a large CUDA device to itself"]
fn a_call_that_ran_out_succeeds_on_an_empty_card(#[case] len: usize, #[case] call: Call) {
    let device = Device::cuda(0);
    let impulse = || TensorData::new(Vec::from_iter((0..len).map(|j| i32::from(j == 0))), [len]);
    let (floats, words) = (
        Tensor::from_data(impulse(), &device),
        Tensor::from_data(impulse(), &device),
    );
    cache::clear(&device);
    assert!(read(floats.clone()).and(read(words.clone())).is_ok());

    let taken = fill(&client(&device));
    assert!(
        call(floats.clone(), words.clone()).is_err(),
        "the card is not full"
    );
    assert!(cache::bytes(&device) < 1 << 16, "a table was kept");
    drop(taken);
    device.memory_cleanup();

    let values = call(floats, words).unwrap();
    assert!(values.iter::<f64>().all(|value| (value - 1.0).abs() < 1e-4));
}

/// The cache knows a matrix by its address, so both calls must use the same one.
static MATRIX: std::sync::LazyLock<Hadamard> =
    std::sync::LazyLock::new(|| Hadamard::new(344).unwrap());

#[test]
#[ignore = "needs a large CUDA device to itself"]
fn a_plan_is_refused_until_its_tables_fit() {
    let client = client(&Device::cuda(0));
    let plan = || FftConfig::new(100_019, 1).real_to_complex::<f32>(&client);
    let taken = fill(&client);
    assert!(matches!(plan(), Err(Error::Upload(_))));
    drop(taken);
    client.memory_cleanup().unwrap();
    plan().unwrap();
}
