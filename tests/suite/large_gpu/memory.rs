//! What calls leave in the device's memory, and in the host's.

use std::fs;

use burn::tensor::{Device, Tensor};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::ntt::{BABY_BEAR, NttConfig};
use burn_butterfly::{Norm, cache, fft, hadamard};
use burn_cubecl::cubecl::launched::LaunchedKernels;
use rstest::rstest;

const MIB: u64 = 1 << 20;

/// Bytes in use on the device, besides the cache of tables.
fn in_use(device: &Device) -> u64 {
    device.sync().unwrap();
    let pools = device.memory_pool_usage().unwrap();
    pools.bytes_in_use.saturating_sub(cache::bytes(device))
}

fn reserved(device: &Device) -> u64 {
    device.sync().unwrap();
    device.memory_pool_usage().unwrap().bytes_reserved
}

fn resident_on_the_host() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kilobytes = line.unwrap().trim().strip_suffix(" kB").unwrap();
    kilobytes.parse::<u64>().unwrap() * 1024
}

/// One of five operations, on a shape that no other call has.
fn call(number: usize, device: &Device) {
    let (rows, len) = (64 + number * 37 % 401, 300 + number * 101 % 199);
    let x = Tensor::<2>::ones([rows, len], &device.clone().autodiff()).require_grad();
    let output = match number % 5 {
        0 => fft::rfft(x, 1, Some(1009), Norm::Ortho).re(),
        1 => fft::fft(x, 1, Some(1 << 15), Norm::Ortho).re(),
        2 => filter::convolve(x.clone(), x, 1, Mode::Causal),
        3 => hadamard::fwht(x.narrow(1, 0, 256), 1, Norm::Ortho),
        _ => {
            let ntt = NttConfig::new(256, BABY_BEAR).init().unwrap();
            ntt.forward(x.inner().narrow(1, 0, 256).int(), 1);
            return;
        }
    };
    output.backward();
}

#[test]
#[ignore = "needs a large CUDA device to itself"]
fn memory_stays_flat_over_ten_thousand_calls_of_changing_shape() {
    let device = Device::cuda(0);
    let after = |calls: std::ops::Range<usize>| {
        calls.for_each(|number| call(number, &device));
        [in_use(&device), reserved(&device), resident_on_the_host()]
    };
    // The first calls compile the kernels and fill Burn's pools.
    let (warm, last) = (after(0..2000), after(2000..12_000));
    println!("in use, reserved and resident: {warm:?} bytes, then {last:?}");
    assert!(last[0] <= warm[0] + MIB, "in use: {warm:?}, then {last:?}");
    assert!(
        last[1] <= warm[1] * 5 / 4,
        "reserved: {warm:?}, then {last:?}"
    );
    assert!(
        last[2] <= warm[2] + 64 * MIB,
        "resident: {warm:?}, then {last:?}"
    );
}

/// Every fiftieth batch is large enough for a chirp's table.
#[test]
#[ignore = "needs a large CUDA device to itself"]
fn memory_and_kernels_stay_bounded_over_ten_thousand_lengths() {
    let device = Device::cuda(0);
    cache::set_budget(&device, 32 * MIB);
    let (signals, collection) = (Tensor::<2>::ones([64, 1], &device), LaunchedKernels::new());
    let after = |numbers: std::ops::Range<usize>| {
        for number in numbers {
            let (rows, n) = match number % 50 {
                0 => (
                    64,
                    (100_000 + number..)
                        .find(|&n| primal_check::miller_rabin(n as u64))
                        .unwrap(),
                ),
                _ => (1, 1 + number * 7919 % 200_000),
            };
            let x = signals.clone().narrow(0, 0, rows);
            let _bins = fft::rfft(x, 1, Some(n), Norm::Ortho);
            device.flush().unwrap();
            assert!(cache::bytes(&device) <= 32 * MIB);
        }
        [in_use(&device), resident_on_the_host()]
    };
    let (warm, last) = (after(0..2000), after(2000..12_000));
    let kernels = collection.finish().len();
    println!("in use and resident: {warm:?} bytes, then {last:?}; {kernels} kernels");
    cache::set_budget(&device, 256 * MIB);
    assert!(last[0] <= warm[0] + MIB && last[1] <= warm[1] + 64 * MIB && kernels <= 20);
}

#[rstest]
#[case::fft(4096, |x| fft::fft(x, 1, None, Norm::Ortho).re())]
#[case::fft_in_passes(1 << 16, |x| fft::fft(x, 1, None, Norm::Ortho).re())]
#[case::bluestein(65_537, |x| fft::rfft(x, 1, None, Norm::Ortho).re())]
#[case::convolve(4096, |x: Tensor<2>| filter::convolve(x.clone(), x, 1, Mode::Full))]
#[case::fwht(1 << 16, |x| hadamard::fwht(x, 1, Norm::Ortho))]
#[ignore = "needs a large CUDA device to itself"]
fn ten_times_the_batch_takes_at_most_ten_times_the_memory(
    #[case] len: usize,
    #[case] operation: fn(Tensor<2>) -> Tensor<2>,
) {
    let device = Device::cuda(0);
    // What is allocated here comes from a pool of exact sizes, which keeps it after it is freed.
    let allocated = |rows: usize| {
        let x = Tensor::<2>::ones([rows, len], &device);
        operation(x.clone());
        let before = reserved(&device);
        device.memory_persistent_allocations(x, |x| {
            let output = operation(x);
            output.device().sync().unwrap();
        });
        reserved(&device) - before
    };
    let rows = (1 << 24) / len;
    let (small, large) = (allocated(rows), allocated(10 * rows));
    println!("{rows} rows of {len}: {small} bytes; ten times as many: {large}");
    assert!(
        small >= (4 * rows * len) as u64,
        "{small} bytes hold no output"
    );
    assert!(large <= small * 101 / 10, "{small} bytes, then {large}");
    device.memory_cleanup();
}

/// The guard on Burn's fusion must not cost a program its arithmetic in place.
#[rstest]
#[case::plain([1, 1])]
#[case::after_a_swap_of_a_unit_axis([1, 2])]
#[ignore = "needs a large CUDA device to itself"]
fn arithmetic_reuses_an_input_that_nobody_holds(#[case] swapped: [usize; 2]) {
    let device = Device::cuda(0);
    let growth = |is_held: bool| {
        let x = Tensor::<3>::ones([256, 1 << 22, 1], &device).swap_dims(swapped[0], swapped[1]);
        let _held = is_held.then(|| x.clone());
        device.sync().unwrap();
        device.memory_cleanup();
        let before = reserved(&device);
        let _result = (x * 2.0 + 1.0).sqrt();
        reserved(&device) - before
    };
    assert!(growth(true) >= 4096 * MIB);
    assert!(growth(false) < 64 * MIB);
}
