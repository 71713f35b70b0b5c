//! The executor checks every input of every operation. No refusal compiles a kernel.

mod calls;

use butterfly_plan::op::{ExactMap, Rule, Zeta};
use butterfly_plan::{Element, Layout, Op};
use cubecl_butterfly::Error;

use self::calls::{Array, Call, calls};
use super::{binding_alignment, client, download, upload};

/// 1.0 as a float, and a number like any other as an integer.
const ONE: u32 = 0x3f80_0000;

/// Spoils each input of each call in turn.
#[track_caller]
fn assert_all_refuse(spoil: impl Fn(&mut Array), is_expected: impl Fn(&Error) -> bool) {
    for call in calls() {
        for index in 0..call.shapes.len() {
            let mut inputs = call.inputs(ONE);
            spoil(&mut inputs[index]);
            let error = call.run(&inputs).expect_err("an input is spoilt");
            assert!(is_expected(&error), "{:?}, input {index}: {error}", call.op);
        }
    }
}

fn is_short(error: &Error) -> bool {
    matches!(error, Error::ShortBuffer { .. })
}

fn is_unsuited(error: &Error) -> bool {
    matches!(error, Error::Arrays(_))
}

#[test]
fn what_lies_beside_an_input_is_neither_read_nor_written() {
    /// In words: the coarsest alignment that a device asks of a binding.
    const MARGIN: usize = 64;
    const NAN: u32 = u32::MAX;
    for call in calls() {
        let results = |inputs: &[Array]| {
            let outputs = call.run(inputs).unwrap().into_iter();
            Vec::from_iter(outputs.map(|(handle, _)| download::<u32>(&handle)))
        };
        let (mut inputs, mut buffers) = (call.inputs(ONE), Vec::new());
        let expected = results(&inputs);
        for input in &mut inputs {
            let words = [
                vec![NAN; MARGIN],
                download(&input.handle),
                vec![NAN; MARGIN],
            ]
            .concat();
            let (buffer, margin) = (upload(&words), (MARGIN * size_of::<u32>()) as u64);
            input.handle = buffer.clone().offset_start(margin).offset_end(margin);
            buffers.push((buffer, words));
        }
        assert_eq!(results(&inputs), expected, "{:?}", call.op);
        for (buffer, words) in buffers {
            assert_eq!(download::<u32>(&buffer), words, "{:?}", call.op);
        }
    }
}

#[test]
fn an_input_that_is_one_element_short() {
    let is_one_short = |error: &Error| matches!(*error, Error::ShortBuffer { needed, available } if needed == u128::from(available) + 4);
    assert_all_refuse(
        |array| array.handle = array.handle.clone().offset_end(4),
        is_one_short,
    );
    assert_all_refuse(|array| array.handle.offset_start = Some(4), is_one_short);
}

#[test]
fn an_input_that_starts_inside_an_element_or_where_it_cannot_be_bound() {
    let unbound = binding_alignment().map(|alignment| (4, alignment));
    for (offset, alignment) in [(2, 4)].into_iter().chain(unbound) {
        assert_all_refuse(
            |array| array.handle = client().empty(4096).offset_start(offset),
            |error| *error == Error::Misaligned { offset, alignment },
        );
    }
}

#[test]
fn offsets_strides_and_shapes_that_would_wrap_around() {
    for offset in [1 << 20, u64::MAX - 3] {
        assert_all_refuse(|array| array.handle.offset_start = Some(offset), is_short);
        assert_all_refuse(|array| array.handle.offset_end = Some(offset), is_short);
    }
    for huge in [usize::MAX, 1 << 62] {
        assert_all_refuse(|array| array.layout.strides.fill(huge), is_unsuited);
        let repeat = |array: &mut Array| {
            array.layout.shape.fill(huge);
            array.layout.strides.fill(0);
        };
        assert_all_refuse(repeat, is_unsuited);
    }
}

#[test]
fn an_input_with_no_strides_or_of_a_type_that_no_operation_takes() {
    assert_all_refuse(|array| array.layout.strides.clear(), is_unsuited);
    assert_all_refuse(|array| array.layout.element = Element::Flex32, is_unsuited);
}

#[test]
fn twelve_axes_of_which_none_merge() {
    const RANK: usize = 12;
    // Reversing the axes reverses the bits of an element's number.
    let reversed = |index: usize| index.reverse_bits() >> (usize::BITS as usize - RANK);
    let mut layout = Layout::contiguous(Element::U32, &[2; RANK]);
    layout.strides.reverse();
    let handle = upload(&Vec::from_iter(0..1u32 << RANK));
    let (dim, stage) = (RANK - 1, Rule::Zeta(Zeta::SUBSET));
    let call = Call {
        op: Op::Exact(ExactMap::Stages {
            dim,
            stage,
            modulus: None,
        }),
        element: Element::U32,
        shapes: Vec::new(),
    };
    let outputs = call.run(&[Array { handle, layout }]).unwrap();
    let sum = |index: usize| (reversed(index) + index % 2 * reversed(index & !1)) as u32;
    assert_eq!(
        download::<u32>(&outputs[0].0),
        Vec::from_iter((0..1 << RANK).map(sum))
    );
}
