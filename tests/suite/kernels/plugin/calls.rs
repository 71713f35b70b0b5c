//! A right call of every launch function, for the tests to spoil.

use std::sync::Arc;

use burn_cubecl::cubecl::{ir::UIntKind, prelude::*, std::tensor::TensorHandle};
use cubecl_butterfly::plugin::*;

use crate::kernels::{F32, FIELD, client};
use crate::support::modular::power;

pub const U32: ElemType = ElemType::UInt(UIntKind::U32);
/// The size of both types.
pub const BYTES: usize = 4;

type Launched = Result<(), Error>;
type Function = fn(&Client, &[TensorHandle]) -> Launched;

/// A call that is right, for contiguous operands of these shapes.
pub struct Call {
    pub name: &'static str,
    element: ElemType,
    pub shapes: Vec<Vec<usize>>,
    pub function: Function,
}

impl Call {
    pub fn operands(&self) -> Vec<TensorHandle> {
        let operand = |shape: &Vec<usize>| array(shape, self.element);
        self.shapes.iter().map(operand).collect()
    }

    pub fn refusal(&self, change: impl FnOnce(&mut [TensorHandle])) -> Error {
        let mut operands = self.operands();
        change(&mut operands);
        (self.function)(&client(), &operands).expect_err(self.name)
    }
}

pub fn array(shape: &[usize], element: ElemType) -> TensorHandle {
    let memory = client().empty(shape.iter().product::<usize>() * BYTES);
    TensorHandle::new_contiguous(shape.to_vec(), memory, element)
}

pub fn pair(arrays: &[TensorHandle], first: usize) -> &[TensorHandle; 2] {
    arrays[first..].first_chunk().unwrap()
}

pub fn limbs(len: usize) -> Arc<[Roots]> {
    let (modulus, generator) = FIELD;
    let root = power(generator, (modulus - 1) / len as u64, modulus);
    Arc::new([Roots {
        modulus,
        root,
        shift: 1,
    }])
}

pub fn complex(axes: &[(usize, usize)]) -> FourierTransform {
    FourierTransform {
        kind: FourierKind::Complex,
        direction: Direction::Forward,
        axes: Vec::from_iter(axes.iter().map(|&(dim, len)| FourierAxis { dim, len })),
        scale: 1.0,
    }
}

pub fn hadamard(block: usize, base: Option<Base>) -> FixedStages {
    FixedStages {
        dim: 1,
        block,
        rule: Rule::Hadamard,
        base,
        scale: 1.0,
    }
}

/// A matrix of ones, if `signs` is the square of `order`.
pub fn base(order: usize, signs: usize) -> Option<Base> {
    Some(Base {
        order,
        signs: vec![1; signs].into(),
        transposed: false,
    })
}

pub fn cyclic(limbs: Arc<[Roots]>, len: usize, start: usize) -> ExactConvolution {
    ExactConvolution {
        dim: 1,
        len,
        limbs,
        start,
    }
}

pub const CAUSAL: ConvolutionSpec = ConvolutionSpec {
    dim: 1,
    offset: 0,
    period: None,
    reversed_kernel: false,
    reversed_output: false,
};
pub const FRAMING: Framing = Framing {
    len: 8,
    hop: 4,
    pad: 4,
    reflect: true,
    interior_weight: 1.0,
    scale: 1.0,
};
const BUTTERFLY: LearnedStages = LearnedStages {
    dim: 1,
    per_pair: true,
    decreasing: false,
    transposed: false,
};

fn matrix_product(client: &Client, arrays: &[TensorHandle]) -> Launched {
    let factor = |first| ModeMatrices {
        parts: pair(arrays, first),
        adjoint: false,
    };
    matmul(client, [0, 2].map(factor), pair(arrays, 4))
}

pub fn calls() -> Vec<Call> {
    let call = |name, element, shapes: &[&[usize]], function: Function| Call {
        name,
        element,
        shapes: shapes.iter().map(|shape| shape.to_vec()).collect(),
        function,
    };
    let [rows, bins, diagonal, twiddles]: [&[usize]; 4] =
        [&[3, 8], &[1, 5], &[1, 8], &[3, 4, 2, 2]];
    let framed: &[&[usize]] = &[&[2, 16], &[8], &[2, 5, 5], &[2, 5, 5]];
    let matrices: &[usize] = &[2, 2, 3];
    vec![
        call("fourier", F32, &[rows; 4], |client, a| {
            fourier(client, &complex(&[(1, 8)]), &a[..2], &a[2..])
        }),
        call(
            "low_modes",
            F32,
            &[rows, rows, &[3, 4], &[3, 4]],
            |client, a| {
                let spec = LowModes {
                    axis: FourierAxis { dim: 1, len: 8 },
                    direction: Direction::Forward,
                    reads_modes: false,
                    scale: 1.0,
                };
                low_modes(client, &spec, pair(a, 0), pair(a, 2))
            },
        ),
        call("filter", F32, &[rows, bins, bins, rows], |client, a| {
            filter(client, (1, 8), &a[0], (pair(a, 1), false), &a[3])
        }),
        call(
            "filter_response_gradient",
            F32,
            &[rows, rows, bins, bins],
            |client, a| filter_response_gradient(client, (1, 8), &a[0], &a[1], pair(a, 2)),
        ),
        call("convolve", F32, &[rows; 6], |client, a| {
            convolve(client, &CAUSAL, &a[..2], &a[2..4], &a[4..])
        }),
        call("convolve_directly", F32, &[rows; 6], |client, a| {
            convolve_directly(client, &CAUSAL, &a[..2], &a[2..4], &a[4..])
        }),
        call(
            "convolve_directly to a short sum",
            F32,
            &[&[7, 70], &[7, 70], &[1, 5], &[1, 5]],
            |client, a| convolve_directly(client, &CAUSAL, &a[..1], &a[1..2], &a[2..]),
        ),
        call("analyse", F32, framed, |client, a| {
            analyse(client, &FRAMING, &a[0], &a[1], pair(a, 2))
        }),
        call("synthesise", F32, framed, |client, a| {
            synthesise(client, &FRAMING, &a[0], &a[1], pair(a, 2))
        }),
        call("window_gradient", F32, framed, |client, a| {
            window_gradient(client, &FRAMING, &a[0], &a[1], pair(a, 2))
        }),
        call("mix", F32, &[matrices; 6], |client, a| {
            let factor = |first| ModeMatrices {
                parts: pair(a, first),
                adjoint: false,
            };
            mix(client, [0, 2].map(factor), pair(a, 4))
        }),
        call("matmul", F32, &[&[2, 3, 3][..]; 6], matrix_product),
        call(
            "matmul of long sums",
            F32,
            &[
                &[1, 2, 300],
                &[1, 2, 300],
                &[1, 300, 2],
                &[1, 300, 2],
                &[1, 2, 2],
                &[1, 2, 2],
            ],
            matrix_product,
        ),
        call("fixed_stages", F32, &[rows, diagonal, rows], |client, a| {
            fixed_stages(
                client,
                &hadamard(8, None),
                &a[0],
                Diagonal::First(&a[1]),
                &a[2],
            )
        }),
        call(
            "fixed_stages with a dense base",
            F32,
            &[&[3, 6], &[1, 6], &[3, 6]],
            |client, a| {
                fixed_stages(
                    client,
                    &hadamard(6, base(3, 9)),
                    &a[0],
                    Diagonal::Last(&a[1]),
                    &a[2],
                )
            },
        ),
        call(
            "diagonal_gradient",
            F32,
            &[rows, rows, diagonal],
            |client, a| diagonal_gradient(client, &hadamard(8, None), [&a[0], &a[1]], &a[2]),
        ),
        call(
            "learned_stages",
            F32,
            &[rows, twiddles, rows],
            |client, a| learned_stages(client, &BUTTERFLY, &a[0], &a[1], &a[2]),
        ),
        call(
            "learned_gradients",
            F32,
            &[rows, twiddles, rows, rows, twiddles],
            |client, a| {
                learned_gradients(client, &BUTTERFLY, [&a[0], &a[1], &a[2]], [&a[3], &a[4]])
            },
        ),
        call("exact_stages", U32, &[rows; 2], |client, a| {
            exact_stages(client, (1, Rule::SubsetZeta), Some(17), &a[0], &a[1])
        }),
        call("exact_product", U32, &[rows; 3], |client, a| {
            exact_product(client, (1, Some(0)), Some(17), [&a[0], &a[1], &a[2]])
        }),
        call("ntt", U32, &[rows; 3], |client, a| {
            let transform = NttTransform {
                dim: 1,
                limb_dim: None,
                limbs: limbs(8),
                bit_reversed: false,
                in_pairs: false,
            };
            ntt(client, &transform, NttOperation::Multiply, &a[..2], &a[2])
        }),
        call("modular_elementwise", U32, &[rows; 3], |client, a| {
            modular_elementwise(
                client,
                ElementOperation::Add,
                (&[17], None),
                pair(a, 0),
                &a[2],
            )
        }),
        call("exact_convolve", U32, &[rows; 3], |client, a| {
            exact_convolve(client, &cyclic(limbs(16), 16, 3), pair(a, 0), &a[2])
        }),
    ]
}
