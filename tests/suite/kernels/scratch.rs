//! The caller's scratch memory, and launches that allocate nothing.

use burn_cubecl::cubecl::{MemoryScope, future::block_on};
use cubecl_butterfly::Direction;
use cubecl_butterfly::fft::DeviceArray;
use rstest::rstest;

use super::case::*;
use super::{F32, client, download, upload};

#[test]
fn a_row_that_fits_a_cube_needs_none() {
    for len in [EVEN, ODD, PRIME] {
        let config = Case::new(FORWARD, len).config();
        let plan = config.complex::<f32>(&client(), Direction::Forward);
        assert_eq!(plan.unwrap().scratch_bytes(), 0, "length {len}");
    }
}

#[rstest]
fn is_written_before_it_is_read_and_only_as_far_as_reported(
    #[values(LONG, LONG_PRIME)] len: usize,
) {
    let case = Case::new(FORWARD, len);
    let plan = case.config().complex::<f32>(&client(), Direction::Forward);
    let (plan, values) = (plan.unwrap(), case.input());
    let used = plan.scratch_bytes() / size_of::<f32>();
    let scratch = upload(&vec![f32::NAN; used + 1024]);
    let buffers = [(); 2].map(|()| upload(&to_f32(&values)));
    let [input, output] = [0, 1].map(|end| DeviceArray::interleaved(&buffers[end], F32));
    plan.launch(input, output, Some(&scratch)).unwrap();

    let output = from_numbers(values.shape(), download::<f32>(&buffers[1]));
    case.assert_transforms(&values, output);
    let scratch = download::<f32>(&scratch);
    assert!(!scratch[0].is_nan(), "the caller's scratch is used");
    assert!(scratch[used..].iter().all(|x| x.is_nan()));
}

#[test]
fn a_warm_launch_that_is_given_it_allocates_nothing() {
    let case = Case::new(FORWARD, LONG);
    let (client, values) = (client(), case.input());
    let plan = case.config().complex::<f32>(&client, Direction::Forward);
    let plan = plan.unwrap();
    let buffers = [(); 2].map(|()| upload(&to_f32(&values)));
    let scratch = client.empty(plan.scratch_bytes());
    let launch = |scratch| {
        let [input, output] = [0, 1].map(|end| DeviceArray::interleaved(&buffers[end], F32));
        plan.launch(input, output, scratch).unwrap();
    };
    let persistent_bytes = || {
        block_on(client.sync()).unwrap();
        let report = client.memory_report(MemoryScope::CurrentStream);
        report.streams[0].pools.persistent.usage.bytes_reserved as usize
    };
    let allocated = |scratch| {
        // Threads reuse streams, so another test's layer may have left its parameters in this pool.
        let before = persistent_bytes();
        // What is allocated here comes from a pool of its own, which keeps it after it is freed.
        client.memory_persistent_allocation((), |()| launch(scratch));
        persistent_bytes().saturating_sub(before)
    };
    launch(Some(&scratch));
    assert_eq!(allocated(Some(&scratch)), 0);
    assert!(allocated(None) >= plan.scratch_bytes());
}

#[test]
fn a_plan_prints_how_much_it_needs() {
    let config = Case::new(FORWARD, LONG).config();
    let plan = config.complex::<f32>(&client(), Direction::Forward);
    let text = plan.unwrap().to_string();
    assert!(
        text.contains("KiB of scratch memory") && text.contains("\n1. "),
        "{text}"
    );
    assert!(text.lines().count() < 10, "{text}");
}
