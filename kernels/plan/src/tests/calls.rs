//! Operations with the layouts of their inputs.

mod exact;

use std::iter::repeat_n;

pub use self::exact::{integer_maps, ntt, residue_maps};
use crate::op::{
    Bank, Base, BilinearMap, Convolution, Direction, Filter, Form, Frames, HadamardShape,
    LinearMap, MapAxis, Operand, PowerMap, Rotation, StageMap, Transform,
};
use crate::{Element, Error, Layout, Op, Planner, Recipe};

pub const COMPLEX: Transform = Transform::Complex(Direction::Forward);
pub const REAL: Transform = Transform::RealToComplex {
    direction: Direction::Forward,
    interior_weight: 1.0,
};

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
