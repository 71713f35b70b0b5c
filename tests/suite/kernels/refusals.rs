//! Every wrong plan and launch gets an error. None of these compiles a kernel.

use burn_cubecl::cubecl::{ir::IntKind, prelude::ElemType, server::Handle};
use cubecl_butterfly::fft::{DeviceArray, FftConfig};
use cubecl_butterfly::in_kernel::{CubeConfig, NttRoots, UnitPlan};
use cubecl_butterfly::{Adjacent, Direction, Error};

use super::case::{Case, FORWARD, Kind, LONG};
use super::{F32, FIELD, client, download, upload};
use crate::support::modular::power;

const ROWS: usize = 3;
const LEN: usize = 8;
/// Of `ROWS` dense complex rows.
const BYTES: usize = ROWS * LEN * 8;

fn buffer(bytes: usize) -> Handle {
    client().empty(bytes)
}

fn complex(buffer: &Handle) -> DeviceArray {
    DeviceArray::interleaved(buffer, F32)
}

/// With room for any small stride.
fn roomy() -> DeviceArray {
    complex(&buffer(8 * BYTES))
}

#[track_caller]
fn refusal(kind: Kind, input: DeviceArray, output: DeviceArray) -> Error {
    let (len, rows) = (LEN, ROWS);
    let case = Case { kind, len, rows };
    case.launch(case.config(), [input, output], None)
        .unwrap_err()
}

#[track_caller]
fn assert_says(error: Error, words: &str) {
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn lengths_and_batches_out_of_range() {
    let plan = |len, rows| FftConfig::new(len, rows).real_to_complex::<f32>(&client());
    for len in [0, (1 << 28) + 1, usize::MAX] {
        let error = plan(len, 1).unwrap_err();
        assert!(matches!(error, Error::Length { len: l, .. } if l == len));
    }
    for (len, rows) in [(LEN, (1 << 31) + 1), (LEN, usize::MAX), (LONG, 1 << 30)] {
        assert!(matches!(plan(len, rows), Err(Error::TooLarge(_))));
    }
    // Its tables would take 20 GB.
    let error = plan((1 << 28) - 1, usize::MAX).unwrap_err();
    assert!(matches!(error, Error::TooLarge(_)));
    let columns = FftConfig::new(LEN, usize::MAX).with_adjacent(Adjacent::Rows, Adjacent::Rows);
    let plan = columns.complex_to_real::<f32>(&client());
    assert!(matches!(plan, Err(Error::TooLarge(_))));
}

#[test]
fn no_rows_is_no_error_and_writes_nothing() {
    for adjacent in [Adjacent::Values, Adjacent::Rows] {
        let config = FftConfig::new(LONG, 0).with_adjacent(adjacent, adjacent);
        let plan = config.complex::<f32>(&client(), Direction::Forward);
        let (plan, output) = (plan.unwrap(), upload(&[7f32; 2]));
        assert_eq!(plan.scratch_bytes(), 0);
        plan.launch(roomy(), complex(&output), None).unwrap();
        assert_eq!(download::<f32>(&output), [7.0; 2]);
    }
}

#[test]
fn arrays_of_the_wrong_kind_or_type() {
    let real = || DeviceArray::real(&buffer(BYTES), F32);
    let (r2c, c2r) = (Kind::RealToComplex, Kind::ComplexToReal);
    assert_says(refusal(FORWARD, real(), roomy()), "input must be planar");
    assert_says(refusal(r2c, real(), real()), "output must be planar");
    assert_says(refusal(r2c, roomy(), roomy()), "input must be real");
    assert_says(refusal(c2r, roomy(), roomy()), "output must be real");

    let of = |element| DeviceArray::interleaved(&buffer(BYTES), element);
    let (int, bool) = (IntKind::I32.into(), ElemType::Bool);
    assert_eq!(refusal(FORWARD, roomy(), of(int)), Error::ElementType(int));
    assert_eq!(
        refusal(FORWARD, of(bool), roomy()),
        Error::ElementType(bool)
    );
}

#[test]
fn buffers_that_are_too_short() {
    let short = |needed: usize, available: usize| Error::ShortBuffer {
        needed: needed as u128,
        available: available as u64,
    };
    let exact = || buffer(BYTES);
    for cut in [
        buffer(BYTES - 8),
        exact().offset_start(8),
        exact().offset_end(8),
    ] {
        let expected = short(BYTES, BYTES - 8);
        assert_eq!(refusal(FORWARD, complex(&cut), roomy()), expected);
        assert_eq!(refusal(FORWARD, roomy(), complex(&cut)), expected);
    }
    let pitched = complex(&exact()).with_strides(1, LEN + 1);
    assert_eq!(refusal(FORWARD, pitched, roomy()), short(BYTES + 16, BYTES));
    let planar = DeviceArray::planar(&exact(), &buffer(4), F32);
    assert_eq!(refusal(FORWARD, planar, roomy()), short(BYTES / 2, 4));
    let past_the_end = complex(&exact().offset_start(u64::MAX - 7));
    assert_eq!(refusal(FORWARD, past_the_end, roomy()), short(BYTES, 0));
}

#[test]
fn strides_that_would_wrap_around() {
    for (stride, pitch) in [(usize::MAX, usize::MAX), (1 << 61, 8), (1, 1 << 63)] {
        let huge = || roomy().with_strides(stride, pitch);
        for (input, output) in [(huge(), roomy()), (roomy(), huge())] {
            let error = refusal(FORWARD, input, output);
            assert!(matches!(error, Error::ShortBuffer { .. }), "{error}");
        }
    }
}

#[test]
fn a_buffer_that_starts_inside_an_element() {
    let array = || complex(&buffer(2 * BYTES).offset_start(6));
    let (offset, alignment) = (6, 4);
    let expected = Error::Misaligned { offset, alignment };
    assert_eq!(refusal(FORWARD, array(), roomy()), expected);
    assert_eq!(refusal(FORWARD, roomy(), array()), expected);
}

#[test]
fn an_output_that_overlaps_itself() {
    let both = buffer(BYTES);
    let strided = [(0, LEN), (1, 0), (1, LEN - 1), (ROWS - 1, 1)];
    let strided = strided.map(|(stride, pitch)| roomy().with_strides(stride, pitch));
    let planes =
        [0, 8].map(|offset| DeviceArray::planar(&both, &both.clone().offset_start(offset), F32));
    for output in strided.into_iter().chain(planes) {
        assert_says(refusal(FORWARD, roomy(), output), "overlaps itself");
    }
}

#[test]
fn an_output_that_overlaps_the_input_but_is_not_in_place() {
    let (both, other) = (buffer(8 * BYTES), buffer(BYTES));
    let outputs = [
        complex(&both.clone().offset_start(BYTES as u64 - 8)),
        complex(&both).with_strides(1, LEN + 1),
        complex(&both).with_strides(ROWS, 1),
        DeviceArray::planar(&both, &other, F32),
    ];
    for output in outputs {
        let error = refusal(FORWARD, complex(&both), output);
        assert_says(error, "overlaps the input");
    }
    let swapped = [(&both, &other), (&other, &both)];
    let [input, output] = swapped.map(|(re, im)| DeviceArray::planar(re, im, F32));
    assert_says(refusal(FORWARD, input, output), "overlaps the input");
    // Dense real rows are two numbers shorter than their spectra.
    let error = refusal(
        Kind::RealToComplex,
        DeviceArray::real(&both, F32),
        complex(&both),
    );
    assert_says(error, "overlaps the input");
}

#[test]
fn scratch_that_is_short_misaligned_or_in_use() {
    let plan = FftConfig::new(LONG, 1).complex::<f32>(&client(), Direction::Forward);
    let plan = plan.unwrap();
    let bytes = plan.scratch_bytes();
    let (input, output) = (buffer(bytes), buffer(bytes));
    let refusal = |scratch: &Handle| {
        let launch = plan.launch(complex(&input), complex(&output), Some(scratch));
        launch.unwrap_err()
    };
    let (needed, available) = (bytes as u128, bytes as u64 - 16);
    assert_eq!(
        refusal(&buffer(bytes - 16)),
        Error::ShortBuffer { needed, available }
    );
    let error = refusal(&buffer(2 * bytes).offset_start(4));
    assert!(matches!(error, Error::Misaligned { offset: 4, .. }));
    assert_says(refusal(&input), "scratch memory overlaps");
    assert_says(refusal(&output), "scratch memory overlaps");
}

#[test]
fn rows_that_no_cube_can_transform() {
    let client = client();
    for (len, rows) in [
        (1 << 20, 1),
        (37, 1),
        (64, 0),
        (64, 1 << 20),
        (64, usize::MAX),
    ] {
        let plan = CubeConfig::new(len).with_rows(rows).fft::<f32>(&client);
        assert_eq!(plan.unwrap_err(), Error::Cube { len, rows });
    }
    let errors = [
        CubeConfig::new(0).fft::<f32>(&client).unwrap_err(),
        CubeConfig::new(0).fwht::<f32>(&client).unwrap_err(),
        CubeConfig::new(12).fwht::<f32>(&client).unwrap_err(),
    ];
    for error in errors {
        assert!(matches!(error, Error::Length { .. }), "{error}");
    }
}

#[test]
fn roots_that_make_no_transform() {
    let (modulus, generator) = FIELD;
    let root = power(generator, (modulus - 1) / 64, modulus);
    let roots = NttRoots::new(modulus, root);
    let refusal = |len, roots| CubeConfig::new(len).ntt32(&client(), roots).unwrap_err();
    for len in [32, 128] {
        assert_eq!(refusal(len, roots), Error::Root { root, len, modulus });
    }
    assert!(matches!(refusal(48, roots), Error::Length { len: 48, .. }));
    for shift in [0, modulus] {
        let error = refusal(64, roots.with_shift(shift));
        assert_eq!(error, Error::Shift { shift, modulus });
    }
    for modulus in [0, 2, 65, 3 << 30 | 1] {
        let error = refusal(64, NttRoots::new(modulus, root));
        assert_eq!(error, Error::Modulus(modulus));
    }
    let error = UnitPlan::ntt32(&client(), 64, roots).unwrap_err();
    assert!(matches!(error, Error::Length { len: 64, .. }));
}
