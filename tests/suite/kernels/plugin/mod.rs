//! Every launch function of the `plugin` module checks every operand. No refusal compiles a kernel.

mod calls;

use std::sync::Arc;

use burn_cubecl::cubecl::{ir::FloatKind, prelude::*, std::tensor::TensorHandle};
use cubecl_butterfly::plugin::*;

use self::calls::*;
use super::{F32, binding_alignment, client, download, upload};

/// One element, in every place of `shape`.
fn repeated(shape: &[usize], element: ElemType) -> TensorHandle {
    let strides = vec![0; shape.len()];
    TensorHandle::new(client().empty(BYTES), shape.to_vec(), strides, element)
}

/// Spoils each operand of each call in turn.
#[track_caller]
fn assert_all_refuse(spoil: impl Fn(&mut TensorHandle), is_expected: impl Fn(&Error) -> bool) {
    for call in calls() {
        for index in 0..call.shapes.len() {
            let error = call.refusal(|operands| spoil(&mut operands[index]));
            assert!(
                is_expected(&error),
                "{}, operand {index}: {error}",
                call.name
            );
        }
    }
}

fn is_short(error: &Error) -> bool {
    matches!(error, Error::ShortBuffer { .. })
}

fn is_unsuited(error: &Error) -> bool {
    matches!(error, Error::Arrays(_))
}

fn is_too_large(error: &Error) -> bool {
    matches!(error, Error::TooLarge(_))
}

#[test]
fn unspoilt_calls_run_and_write_nothing_beside_their_operands() {
    /// In words: the coarsest alignment that a device asks of a binding.
    const MARGIN: usize = 64;
    const MARK: u32 = 0x4141_4141;
    for call in calls() {
        let (mut operands, mut buffers) = (call.operands(), Vec::new());
        for operand in &mut operands {
            let len = operand.shape().iter().product();
            let buffer = upload(&[vec![MARK; MARGIN], vec![0; len], vec![MARK; MARGIN]].concat());
            let margin = (MARGIN * BYTES) as u64;
            operand.handle = buffer.clone().offset_start(margin).offset_end(margin);
            buffers.push(buffer);
        }
        (call.function)(&client(), &operands).expect(call.name);
        for words in buffers.iter().map(download::<u32>) {
            let margins = [&words[..MARGIN], &words[words.len() - MARGIN..]];
            assert_eq!(margins, [[MARK; MARGIN]; 2], "{}", call.name);
        }
    }
}

#[test]
fn an_operand_that_is_one_element_short() {
    let is_one_short = |error: &Error| matches!(*error, Error::ShortBuffer { needed, available } if needed == u128::from(available) + 4);
    assert_all_refuse(
        |array| array.handle = array.handle.clone().offset_end(4),
        is_one_short,
    );
    assert_all_refuse(|array| array.handle.offset_start = Some(4), is_one_short);
}

#[test]
fn an_operand_that_starts_inside_an_element_or_where_it_cannot_be_bound() {
    let unbound = binding_alignment().map(|alignment| (4, alignment));
    for (offset, alignment) in [(2, BYTES)].into_iter().chain(unbound) {
        assert_all_refuse(
            |array| array.handle = client().empty(4096).offset_start(offset),
            |error| *error == Error::Misaligned { offset, alignment },
        );
    }
}

#[test]
fn offsets_and_strides_that_would_wrap_around() {
    for offset in [1 << 20, u64::MAX - 3] {
        assert_all_refuse(|array| array.handle.offset_start = Some(offset), is_short);
        assert_all_refuse(|array| array.handle.offset_end = Some(offset), is_short);
    }
    for stride in [usize::MAX, 1 << 62] {
        assert_all_refuse(|array| array.metadata.strides.fill(stride), is_short);
    }
}

#[test]
fn shapes_whose_size_would_wrap_around() {
    for len in [usize::MAX, 1 << 62] {
        let huge = |array: &mut TensorHandle| {
            *array = repeated(&vec![len; array.shape().len()], array.dtype)
        };
        assert_all_refuse(huge, is_too_large);
    }
    // Each array is small enough, and what would lie between two stages is not.
    let [input, output] = [[1 << 39, 1], [1, 1 << 28]].map(|shape| vec![repeated(&shape, F32); 2]);
    let transform = complex(&[(1, 1 << 28), (0, 1 << 28)]);
    let error = fourier(&client(), &transform, &input, &output).unwrap_err();
    assert!(is_too_large(&error), "{error}");
}

#[test]
fn an_operand_of_another_rank_or_with_no_strides() {
    assert_all_refuse(
        |array| array.metadata.strides = vec![0; 0].into(),
        is_unsuited,
    );
    assert_all_refuse(
        |array| *array = repeated(&[&array.shape()[..], &[2]].concat(), array.dtype),
        is_unsuited,
    );
}

#[test]
fn an_operand_that_is_longer_off_the_transformed_axis() {
    let longer = |array: &mut TensorHandle| {
        let mut shape = array.shape().to_vec();
        shape[0] += 8;
        *array = repeated(&shape, array.dtype);
    };
    assert_all_refuse(longer, is_unsuited);
}

#[test]
fn an_operand_of_a_type_that_no_kernel_takes() {
    for element in [ElemType::Bool, ElemType::Index, FloatKind::E2M1.into()] {
        assert_all_refuse(
            |array| array.dtype = element,
            |error| *error == Error::ElementType(element) || error.to_string().contains("type"),
        );
    }
}

#[test]
fn descriptions_that_no_arrays_suit() {
    let client = &client();
    let (x, words) = (&vec![array(&[3, 8], F32); 4], &vec![array(&[3, 8], U32); 3]);
    let convolved = |spec| convolve(client, &spec, &x[..1], &x[1..2], &x[2..3]);
    let staged = |stages| fixed_stages(client, &stages, &x[0], Diagonal::None, &x[1]);
    let joined = |spec| exact_convolve(client, &spec, pair(words, 0), &words[2]);
    let [signal, window, bins] = [&[2, 16][..], &[8], &[2, 5, 5]].map(|shape| array(shape, F32));
    let framed = |framing| {
        synthesise(
            client,
            &framing,
            &signal,
            &window,
            &[bins.clone(), bins.clone()],
        )
    };
    let gradient = |a: &[usize], b: &[usize]| {
        let [a, b, output] = [a, b, &[1, 8]].map(|shape| repeated(shape, F32));
        diagonal_gradient(client, &hadamard(8, None), [&a, &b], &output)
    };
    let long = [(); 3].map(|()| array(&[3, 33], F32));
    let (most, none) = (usize::MAX, Arc::from([]));
    let launches = [
        fourier(client, &complex(&[(most, 8)]), &x[..2], &x[2..]),
        fourier(client, &complex(&[(1, most)]), &x[..2], &x[2..]),
        fourier(client, &complex(&[(1, 8), (1, 8)]), &x[..2], &x[2..]),
        filter(client, (most, 8), &x[0], (pair(x, 1), false), &x[3]),
        filter(client, (1, most), &x[0], (pair(x, 1), false), &x[3]),
        convolved(ConvolutionSpec {
            dim: most,
            ..CAUSAL
        }),
        convolved(ConvolutionSpec {
            offset: isize::MIN,
            ..CAUSAL
        }),
        convolved(ConvolutionSpec {
            offset: 1 << 32,
            ..CAUSAL
        }),
        convolved(ConvolutionSpec {
            period: Some(0),
            ..CAUSAL
        }),
        convolved(ConvolutionSpec {
            period: Some(most),
            ..CAUSAL
        }),
        convolve_directly(client, &CAUSAL, &long[..1], &long[1..2], &long[2..]),
        framed(Framing {
            len: most,
            ..FRAMING
        }),
        framed(Framing { hop: 0, ..FRAMING }),
        framed(Framing {
            hop: most,
            ..FRAMING
        }),
        framed(Framing {
            pad: most,
            ..FRAMING
        }),
        staged(FixedStages {
            dim: most,
            ..hadamard(8, None)
        }),
        staged(hadamard(0, None)),
        staged(hadamard(most, None)),
        staged(hadamard(8, base(0, 0))),
        staged(hadamard(8, base(4, 15))),
        staged(hadamard(8, base(1 << 32, 0))),
        gradient(&[0, 8], &[0, 8]),
        gradient(&[3, 8], &[3, 7]),
        exact_stages(client, (most, Rule::Hadamard), None, &words[0], &words[1]),
        exact_stages(client, (1, Rule::Hadamard), Some(0), &words[0], &words[1]),
        joined(cyclic(limbs(16), most, 0)),
        joined(cyclic(limbs(16), 16, most)),
        joined(cyclic(none, 16, 0)),
        joined(cyclic(vec![limbs(16)[0]; 9].into(), 16, 0)),
    ];
    for (index, launched) in launches.iter().enumerate() {
        assert!(launched.is_err(), "launch {index}");
    }
}

#[test]
fn twelve_axes_of_which_none_merge() {
    const RANK: usize = 12;
    // Reversing the axes reverses the bits of an element's number.
    let reversed = |index: usize| index.reverse_bits() >> (usize::BITS as usize - RANK);
    let values = Vec::from_iter(0..1u32 << RANK);
    let strides = Vec::from_iter((0..RANK).map(|axis| 1 << axis));
    let input = TensorHandle::new(upload(&values), vec![2; RANK], strides, U32);
    let output = array(&[2; RANK], U32);
    exact_stages(
        &client(),
        (RANK - 1, Rule::SubsetZeta),
        None,
        &input,
        &output,
    )
    .unwrap();
    let sum = |index: usize| (reversed(index) + index % 2 * reversed(index & !1)) as u32;
    assert_eq!(
        download::<u32>(&output.handle),
        Vec::from_iter((0..1 << RANK).map(sum))
    );
}
