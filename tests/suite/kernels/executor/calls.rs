//! A right call of every family of operations, for the tests to spoil.

use burn_cubecl::cubecl::server::Handle;
use butterfly_plan::op::{
    Base, BaseConversion, BilinearMap, Code, Convolution, Direction, Distances, Division,
    ElementOp, Envelope, ExactConvolution, ExactMap, ExactOp, Filter, Form, Frames, HadamardShape,
    Limb, LinearMap, NttMap, NttParameters, Operand, Permutation, PowerMap, Quantization,
    QuantizedMap, Rotation, Rule, ScaleType, Side, Splice, StageMap, Transform, UnaryOp,
};
use butterfly_plan::{Element, Layout, Op};
use cubecl_butterfly::{Error, plugin};

use crate::kernels::{FIELD, client, upload};
use crate::support::modular::power;

/// An input, which a test may change.
pub struct Array {
    pub handle: Handle,
    pub layout: Layout,
}

/// A call that is right, for contiguous inputs of these shapes. Its elements have 4 bytes.
pub struct Call {
    pub op: Op,
    pub element: Element,
    pub shapes: Vec<Vec<usize>>,
}

impl Call {
    /// Inputs whose words are all `word`.
    pub fn inputs(&self, word: u32) -> Vec<Array> {
        let array = |shape: &Vec<usize>| Array {
            handle: upload(&vec![word; shape.iter().product()]),
            layout: Layout::contiguous(self.element, shape),
        };
        self.shapes.iter().map(array).collect()
    }

    pub fn run(&self, inputs: &[Array]) -> Result<Vec<(Handle, Layout)>, Error> {
        let inputs = inputs.iter().map(|Array { handle, layout }| plugin::Input {
            handle,
            element: layout.element,
            shape: &layout.shape,
            strides: &layout.strides,
        });
        plugin::run(&client(), &self.op, &Vec::from_iter(inputs))
    }
}

fn quantized(len: usize) -> Op {
    let rotation = Rotation {
        dim: 1,
        shape: HadamardShape::sylvester(len),
        scale: 1.0,
        weights_last: false,
        weights_are_signs: false,
    };
    let quantization = Quantization {
        code: Code::Q8S,
        scale: ScaleType::F32,
        group: len,
        block: len,
    };
    Op::Quantized(QuantizedMap {
        rotation,
        quantization,
    })
}

pub fn calls() -> Vec<Call> {
    let call = |op, element, shapes: &[&[usize]]| Call {
        op,
        element,
        shapes: shapes.iter().map(|shape| shape.to_vec()).collect(),
    };
    let (rows, matrices): (&[usize], &[usize]) = (&[3, 8], &[3, 4, 2, 2]);
    let fft = LinearMap::along(1, 8, Transform::Complex(Direction::Forward), 1.0);
    let stages = StageMap {
        dim: 1,
        per_pair: true,
        decreasing: false,
        transposed: false,
    };
    let (distances, powers, terms) = (
        Distances { min_power: 1e-7 },
        &[2, 3, 5][..],
        &[Distances::TERMS][..],
    );
    let envelope = Envelope {
        len: 8,
        hop: 3,
        pad: 4,
        count: 5,
        samples: 12,
    };
    let splice = Splice {
        dim: 1,
        inputs: vec![2..22, 19..24],
        outputs: vec![0..7, 15..30],
    };
    // Planning reads only the order of a base.
    let base = Some(Base::unfactored(36, vec![1; 36 * 36].into()));
    let large_base = LinearMap::along(
        1,
        288,
        Transform::Hadamard(HadamardShape { block: 288, base }),
        1.0,
    );
    let mut calls = vec![
        call(Op::Envelope(envelope), Element::F32, &[&[6]]),
        call(
            Op::Istft(envelope.sum(6)),
            Element::F32,
            &[&[6], &[1, 5, 5], &[1, 5, 5]],
        ),
        call(Op::Linear(large_base), Element::F32, &[&[3, 288]]),
        call(quantized(8), Element::F32, &[rows, &[1, 8]]),
        call(quantized(4), Element::F32, &[&[3, 4]]),
        call(Op::Splice(splice), Element::F32, &[&[3, 20, 2], &[3, 5, 2]]),
        call(Op::Largest(1), Element::F32, &[&[3, 20, 2]]),
        call(Op::Distances(distances), Element::F32, &[powers; 2]),
        call(
            Op::DistanceGradient(distances, Side::Target),
            Element::F32,
            &[powers, powers, terms, terms],
        ),
        call(Op::Linear(fft), Element::F32, &[rows; 2]),
        call(Op::Stages(stages), Element::F32, &[rows, matrices]),
        call(
            Op::StageGradients(stages),
            Element::F32,
            &[rows, matrices, rows],
        ),
    ];
    for (form, shapes) in forms() {
        if let Form::Frames(frames) = form {
            let map = PowerMap {
                frames,
                count: shapes[2][1],
                exponent: 2.0,
                bank: None,
            };
            calls.push(call(Op::Powers(map.clone()), Element::F32, &shapes[..2]));
            calls.push(call(Op::PowerGradient(map), Element::F32, &shapes));
        }
        for output in [Operand::Signal, Operand::Weights, Operand::Result] {
            let map = BilinearMap {
                form: form.clone(),
                shapes: shapes.map(<[_]>::to_vec),
                output,
            };
            let inputs = map
                .inputs()
                .map(|input| vec![map.shape(input); map.parts(input)])
                .concat();
            calls.push(call(Op::from(&map), Element::F32, &inputs));
        }
    }
    for (map, inputs) in exact_maps() {
        calls.push(call(Op::Exact(map), Element::U32, &vec![rows; inputs]));
    }
    for (map, shapes) in maps_around_an_ntt() {
        calls.push(call(Op::Exact(map), Element::U32, &shapes));
    }
    calls
}

/// Each with the shapes of its inputs.
fn maps_around_an_ntt() -> [(ExactMap, Vec<&'static [usize]>); 4] {
    let limb = |(modulus, generator)| Limb {
        modulus,
        root: power(generator, (modulus - 1) / 8, modulus),
        shift: 1,
    };
    let ntt = NttParameters {
        len: 8,
        limbs: [(17, 3), (97, 5), (113, 3)].map(limb).into(),
        bit_reversed: true,
        in_pairs: false,
    };
    let (dim, limb_dim) = (1, Some(0));
    let op = UnaryOp::Permute(Permutation {
        dim,
        step: 5,
        offset: 2,
        has_signs: true,
        bit_reversed: true,
    });
    let conversion = BaseConversion {
        from: ntt.moduli(),
        onto: [193, 257].into(),
        limb_dim: 0,
        digit_len: 2,
        digit_dim: Some(1),
    };
    let division = Division {
        ntt: ntt.clone(),
        dropped: 2,
        rounds: false,
        limb_dim: 0,
        spectrum_dim: Some(dim),
    };
    [
        (
            ExactMap::Unary {
                op,
                moduli: ntt.moduli(),
                limb_dim,
            },
            vec![&[3, 8]],
        ),
        (
            ExactMap::Sum {
                dim,
                moduli: ntt.moduli(),
                limb_dim,
            },
            vec![&[3, 101]; 2],
        ),
        (ExactMap::Conversion(conversion), vec![&[3, 1, 8]]),
        (ExactMap::Division(division), vec![&[3, 8]]),
    ]
}

/// Each with the shapes of its signal, its weights and its result.
fn forms() -> [(Form, [&'static [usize]; 3]); 7] {
    let causal = Convolution {
        dim: 1,
        offset: 0,
        reversed: false,
        period: None,
        gates: [false; 2],
    };
    let frames = Frames {
        len: 8,
        hop: 4,
        pad: 4,
        reflect: true,
        interior_weight: 1.0,
        scale: 1.0,
    };
    let rotation = Rotation {
        dim: 1,
        shape: HadamardShape::sylvester(8),
        scale: 1.0,
        weights_last: false,
        weights_are_signs: false,
    };
    [
        (Form::Convolution(causal), [&[3, 8], &[3, 4], &[3, 8]]),
        (Form::Convolution(causal), [&[3, 20], &[3, 20], &[3, 20]]),
        (
            Form::Filter(Filter { dim: 1, len: 8 }),
            [&[3, 8], &[3, 5], &[3, 8]],
        ),
        (Form::Frames(frames), [&[2, 16], &[8], &[2, 5, 5]]),
        (Form::Rotation(rotation), [&[3, 8], &[1, 8], &[3, 8]]),
        (Form::Mix, [&[2, 3, 5], &[3, 2, 5], &[2, 2, 5]]),
        (Form::Matmul, [&[2, 3, 5], &[2, 5, 4], &[2, 3, 4]]),
    ]
}

/// Each with the number of its inputs.
fn exact_maps() -> [(ExactMap, usize); 5] {
    let (modulus, generator) = FIELD;
    let root = power(generator, (modulus - 1) / 8, modulus);
    let limbs = || {
        [Limb {
            modulus,
            root,
            shift: 1,
        }]
        .into()
    };
    let ntt = NttParameters {
        len: 8,
        limbs: limbs(),
        bit_reversed: false,
        in_pairs: false,
    };
    let (dim, limb_dim, moduli) = (1, None, [modulus].into());
    [
        (
            ExactMap::Ntt(NttMap {
                op: ExactOp::Multiply,
                ntt,
                dim,
                limb_dim,
            }),
            2,
        ),
        (
            ExactMap::Elementwise {
                op: ElementOp::Add,
                moduli,
                limb_dim,
            },
            2,
        ),
        (
            ExactMap::Convolution(ExactConvolution {
                dim,
                len: 8,
                limbs: limbs(),
                start: 0,
                output_len: 8,
            }),
            2,
        ),
        (
            ExactMap::Stages {
                dim,
                stage: Rule::Hadamard,
                modulus: None,
            },
            1,
        ),
        (
            ExactMap::Product {
                modulus: Some(modulus),
                scale: 1,
                ranks: Some(0),
            },
            2,
        ),
    ]
}
