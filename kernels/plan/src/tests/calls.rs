//! Operations with the layouts of their inputs.

use std::iter::repeat_n;
use std::sync::Arc;

use crate::op::{
    Bank, Base, BaseConversion, BilinearMap, Convolution, Direction, Division, ElementOp,
    ExactConvolution, ExactMap, ExactOp, Filter, Form, Frames, HadamardShape, Limb, LinearMap,
    MapAxis, NttMap, NttParameters, Operand, Permutation, PowerMap, Rotation, Rule, StageMap,
    Transform, UnaryOp, Zeta,
};
use crate::{Element, Error, Layout, Op, Planner, Recipe, field};

pub const COMPLEX: Transform = Transform::Complex(Direction::Forward);
pub const REAL: Transform = Transform::RealToComplex {
    direction: Direction::Forward,
    interior_weight: 1.0,
};
/// BabyBear, which has roots of order 2^27.
const PRIME: u64 = 0x7800_0001;

#[derive(Clone, Debug)]
pub struct Call {
    pub op: Op,
    pub inputs: Vec<Layout>,
}

impl Call {
    fn new(op: Op, element: Element, shapes: &[&[usize]]) -> Self {
        let inputs = shapes
            .iter()
            .map(|shape| Layout::contiguous(element, shape))
            .collect();
        Self { op, inputs }
    }

    pub fn try_recipe(&self, planner: &Planner) -> Result<Recipe, Error> {
        let recipe = planner.recipe(&self.op, &self.inputs)?;
        recipe.check(&planner.profile().limits)?;
        Ok(recipe)
    }

    /// It has passed [`Recipe::check`].
    pub fn recipe(&self, planner: &Planner) -> Recipe {
        self.try_recipe(planner)
            .unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// With floats stored as `element`.
    pub fn stored_as(mut self, element: Element) -> Self {
        let floats = self
            .inputs
            .iter_mut()
            .filter(|input| input.element.is_float());
        floats.for_each(|input| input.element = element);
        self
    }

    /// With each input's axes in memory from the first to the last.
    pub fn column_major(mut self) -> Self {
        for input in &mut self.inputs {
            let reversed = Vec::from_iter(input.shape.iter().rev().copied());
            input.strides = Layout::contiguous(input.element, &reversed).strides;
            input.strides.reverse();
        }
        self
    }

    /// The call, and those of its gradients.
    pub fn with_gradients(self) -> Vec<Self> {
        let (element, shape) = (self.inputs[0].element, &self.inputs[0].shape);
        let gradients = match &self.op {
            Op::Linear(map) => vec![linear(map.adjoint(), &map.output_shape(shape))],
            Op::Bilinear(map) => map
                .inputs()
                .map(|input| bilinear(map.gradient(input)))
                .into(),
            Op::Stages(map) => {
                let shapes = [&shape[..], &self.inputs[1].shape, shape];
                vec![Self::new(Op::StageGradients(*map), element, &shapes)]
            }
            Op::Powers(map) => {
                let shapes = [
                    &shape[..],
                    &self.inputs[1].shape,
                    &map.output_shape(shape[0]),
                ];
                vec![Self::new(Op::PowerGradient(map.clone()), element, &shapes)]
            }
            _ => Vec::new(),
        };
        [vec![self], gradients].concat()
    }
}

fn linear(map: LinearMap, shape: &[usize]) -> Call {
    let shapes = vec![shape; map.transform.parts()[0]];
    Call::new(Op::Linear(map), Element::F32, &shapes)
}

fn bilinear(map: BilinearMap) -> Call {
    let parts = map
        .inputs()
        .into_iter()
        .flat_map(|input| repeat_n(input, map.parts(input)));
    let shapes = Vec::from_iter(parts.chain(map.gated()).map(|input| map.shape(input)));
    Call::new(Op::Bilinear(map.clone()), Element::F32, &shapes)
}

fn form(form: Form, shapes: [&[usize]; 3]) -> Call {
    let (shapes, output) = (shapes.map(<[_]>::to_vec), Operand::Result);
    bilinear(BilinearMap {
        form,
        shapes,
        output,
    })
}

/// A transform of the last `axes` axes.
pub fn fft(transform: Transform, shape: &[usize], axes: usize) -> Call {
    let axis = |dim: usize| MapAxis {
        dim,
        len: shape[dim],
        input_len: shape[dim],
        output_len: if dim + 1 == shape.len() {
            transform.lens(shape[dim])[1]
        } else {
            shape[dim]
        },
    };
    let axes = (shape.len() - axes..shape.len()).map(axis).collect();
    linear(
        LinearMap {
            transform,
            axes,
            scale: 1.0,
        },
        shape,
    )
}

/// A causal convolution of `[batch, 3, samples]` with a kernel for each channel.
pub fn convolution(batch: usize, samples: usize, taps: usize, is_gated: bool) -> Call {
    let convolution = Convolution {
        dim: 2,
        offset: 0,
        reversed: false,
        period: None,
        gates: [is_gated; 2],
    };
    let signal = &[batch, 3, samples];
    form(
        Form::Convolution(convolution),
        [signal, &[1, 3, taps], signal],
    )
}

pub fn filter(rows: usize, len: usize) -> Call {
    form(
        Form::Filter(Filter { dim: 1, len }),
        [&[rows, len], &[1, len / 2 + 1], &[rows, len]],
    )
}

pub fn stft(batch: usize, samples: usize, len: usize) -> Call {
    let (hop, pad) = (len.div_ceil(4), len / 2);
    let frames = Frames {
        len,
        hop,
        pad,
        reflect: true,
        interior_weight: 1.0,
        scale: 1.0,
    };
    let count = (samples + 2 * pad - len) / hop + 1;
    form(
        Form::Frames(frames),
        [&[batch, samples], &[len], &[batch, count, len / 2 + 1]],
    )
}

/// The powers of [`stft`], in bands of two bins.
pub fn powers(batch: usize, samples: usize, len: usize) -> Call {
    let Call {
        op: Op::Bilinear(stft),
        inputs,
    } = stft(batch, samples, len)
    else {
        unreachable!("an STFT is bilinear");
    };
    let Form::Frames(frames) = stft.form else {
        unreachable!("an STFT has frames");
    };
    let runs = Vec::from_iter(
        (0..=len / 2)
            .step_by(2)
            .map(|bin| bin..(bin + 2).min(len / 2 + 1)),
    );
    let bank = Bank {
        runs,
        weights: vec![0.5; len / 2 + 1],
    };
    let count = stft.shape(Operand::Result)[1];
    let map = PowerMap {
        frames,
        count,
        exponent: 2.0,
        bank: Some(bank.into()),
    };
    Call {
        op: Op::Powers(map),
        inputs,
    }
}

/// Planning reads only the order of a base, so its signs may be any.
pub fn rotation(rows: usize, order: usize, len: usize) -> Call {
    let signs = vec![1; order * order].into();
    let base = (order > 1).then_some(Base::unfactored(order, signs));
    let shape = HadamardShape {
        block: order * len,
        base,
    };
    let rotation = Rotation {
        dim: 1,
        shape,
        scale: 1.0,
        weights_last: false,
        weights_are_signs: false,
    };
    let signal = &[rows, order * len];
    form(
        Form::Rotation(rotation),
        [signal, &[1, order * len], signal],
    )
}

pub fn products([batch, terms, columns]: [usize; 3]) -> [Call; 2] {
    [
        form(
            Form::Mix,
            [
                &[batch, terms, 9, 5],
                &[terms, columns, 9, 5],
                &[batch, columns, 9, 5],
            ],
        ),
        form(
            Form::Matmul,
            [
                &[2, batch, terms],
                &[2, terms, columns],
                &[2, batch, columns],
            ],
        ),
    ]
}

/// With a matrix for each stage, for each pair, and for each pair of three stacks.
pub fn learned(rows: usize, len: usize) -> [Call; 3] {
    let steps = len.ilog2() as usize;
    let weights: [&[usize]; 3] = [
        &[steps, 2, 2],
        &[steps, len / 2, 2, 2],
        &[3, steps, len / 2, 2, 2],
    ];
    weights.map(|weights| {
        let map = StageMap {
            dim: 2,
            per_pair: weights.len() > 3,
            decreasing: false,
            transposed: false,
        };
        Call::new(Op::Stages(map), Element::F32, &[&[rows, 3, len], weights])
    })
}

fn limb(len: usize) -> Limb {
    let root = field::root_from_generator(len as u64, PRIME);
    Limb {
        modulus: PRIME,
        root,
        shift: 1,
    }
}

/// On rows of `input_len` coefficients.
pub fn ntt(op: ExactOp, [rows, input_len]: [usize; 2], len: usize, bit_reversed: bool) -> Call {
    let ntt = NttParameters {
        len,
        limbs: [limb(len)].into(),
        bit_reversed,
        in_pairs: false,
    };
    let map = ExactMap::Ntt(NttMap {
        op,
        ntt,
        dim: 1,
        limb_dim: None,
    });
    exact(
        map,
        &[rows, input_len],
        1 + usize::from(op == ExactOp::Multiply),
    )
}

fn exact(map: ExactMap, shape: &[usize], inputs: usize) -> Call {
    Call::new(Op::Exact(map), Element::I32, &vec![shape; inputs])
}

/// The maps around an NTT, on `limbs` rows of `len` residues that nearly fill `element`.
pub fn residue_maps(limbs: usize, len: usize, element: Element) -> Vec<Call> {
    let multiples = (1u64 << (8 * element.size() - 2)) / len as u64;
    let candidates = (1..multiples)
        .rev()
        .map(|multiple| multiple * len as u64 + 1);
    let primes = candidates.filter(|&value| field::is_odd_prime(value));
    let moduli: Arc<[u64]> = primes.take(limbs).collect();
    let limb = |&modulus: &u64| Limb {
        modulus,
        root: field::root_from_generator(len as u64, modulus),
        shift: 1,
    };
    let ntt = NttParameters {
        len,
        limbs: moduli.iter().map(limb).collect(),
        bit_reversed: true,
        in_pairs: false,
    };
    let unary = |op| ExactMap::Unary {
        op,
        moduli: moduli.clone(),
        limb_dim: Some(1),
    };
    let conversion = |digit_len, digit_dim| {
        ExactMap::Conversion(BaseConversion {
            from: moduli.clone(),
            onto: moduli[..2].into(),
            limb_dim: 1,
            digit_len,
            digit_dim,
        })
    };
    let division = |spectrum_dim| {
        ExactMap::Division(Division {
            ntt: ntt.clone(),
            dropped: limbs / 2,
            rounds: true,
            limb_dim: 1,
            spectrum_dim,
        })
    };
    let maps = [
        unary(UnaryOp::Scale(vec![3; limbs].into())),
        unary(UnaryOp::Permute(Permutation {
            dim: 2,
            step: 1,
            offset: 0,
            has_signs: true,
            bit_reversed: false,
        })),
        ExactMap::Sum {
            dim: 2,
            moduli: moduli.clone(),
            limb_dim: Some(1),
        },
        conversion(limbs, None),
        conversion(limbs / 2, Some(0)),
        division(None),
        division(Some(2)),
    ];
    let call = |map| Call::new(Op::Exact(map), element, &[&[1, limbs, len]]);
    maps.map(call).into()
}

/// The exact maps that are neither an NTT nor among the [`residue_maps`].
pub fn integer_maps(rows: usize, len: usize) -> [Call; 4] {
    let (shape, modulus) = (&[rows, len], Some(PRIME));
    let (op, moduli) = (ElementOp::Multiply, [PRIME].into());
    let limbs = [limb(len)].into();
    let convolution = ExactConvolution {
        dim: 1,
        len,
        limbs,
        start: len / 4,
        output_len: len.div_ceil(2),
    };
    [
        exact(
            ExactMap::Elementwise {
                op,
                moduli,
                limb_dim: None,
            },
            shape,
            2,
        ),
        exact(ExactMap::Convolution(convolution), shape, 2),
        exact(
            ExactMap::Stages {
                dim: 1,
                stage: Rule::Zeta(Zeta::SUBSET),
                modulus,
            },
            shape,
            1,
        ),
        exact(
            ExactMap::Product {
                modulus,
                scale: 1,
                ranks: Some(0),
            },
            shape,
            2,
        ),
    ]
}
