//! What the public functions call: each takes Burn tensors to the adapter of their device.

mod execute;

use burn::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn::tensor::{DType, Int, Tensor};
use butterfly_plan::op::{BilinearMap, Form, Operand, QuantizedMap, TensorType, parts};
use butterfly_plan::{Element, Op};

pub use self::execute::{Execute, Operands};
use crate::features;

/// The real and the imaginary part of a complex tensor.
type Pair<const D: usize> = (Tensor<D>, Tensor<D>);

/// Runs an operation whose output is real.
pub fn real<const D: usize>(op: impl Into<Op>, inputs: impl Inputs) -> Tensor<D> {
    let [output] = parts(run(&op.into(), inputs).floats);
    Tensor::from_dispatch(output)
}

/// Runs an operation whose output is complex.
pub fn complex<const D: usize>(op: impl Into<Op>, inputs: impl Inputs) -> Pair<D> {
    two(op, inputs)
}

/// Runs an operation that has two real outputs.
pub fn two<const A: usize, const B: usize>(
    op: impl Into<Op>,
    inputs: impl Inputs,
) -> (Tensor<A>, Tensor<B>) {
    let [first, second] = parts(run(&op.into(), inputs).floats);
    (Tensor::from_dispatch(first), Tensor::from_dispatch(second))
}

/// Runs an operation that has any number of real outputs.
pub fn several<const D: usize>(op: Op, inputs: impl Inputs) -> impl Iterator<Item = Tensor<D>> {
    let outputs = run(&op, inputs).floats;
    outputs.into_iter().map(Tensor::from_dispatch)
}

/// Runs an operation whose output is integers.
pub fn exact<const D: usize>(op: impl Into<Op>, inputs: impl Inputs) -> Tensor<D, Int> {
    let [output] = parts(run(&op.into(), inputs).ints);
    Tensor::from_dispatch(output)
}

/// Runs a rotation whose output is a quantised tensor.
pub fn quantized<const D: usize>(map: &QuantizedMap, inputs: impl Inputs) -> Tensor<D> {
    Tensor::from_dispatch(Dispatch::quantized(map, served(inputs)))
}

/// [`Op::Largest`] along `dim`, which is not empty.
pub fn largest<const D: usize>(x: Tensor<D>, dim: usize) -> Tensor<D> {
    real(Op::Largest(dim), x)
}

/// [`Form::Mix`] of the two.
pub fn mix<const D: usize>(signal: Pair<D>, weights: Pair<D>) -> Pair<D> {
    let mut shapes = [&signal.0, &weights.0, &signal.0].map(|part| part.dims().to_vec());
    shapes[2][1] = shapes[1][1];
    let (form, output) = (Form::Mix, Operand::Result);
    complex(
        &BilinearMap {
            form,
            shapes,
            output,
        },
        (signal, weights),
    )
}

/// Panics unless this build serves the device of `inputs`.
fn served(inputs: impl Inputs) -> Operands<Dispatch> {
    let mut operands = Operands::floats(Vec::new());
    inputs.push_to(&mut operands);
    operands
        .iter()
        .map(|input| input.device())
        .for_each(|device| {
            features::require(&device);
            features::require_profile(&device);
        });
    operands
}

fn run(op: &Op, inputs: impl Inputs) -> Operands<Dispatch> {
    let operands = served(inputs);
    let promised = cfg!(debug_assertions).then(|| output_shapes(op, &operands));
    let outputs = Dispatch::run(op, operands);
    // Burn's fusion trusts declared shapes, so test builds hold every adapter to the operation's.
    debug_assert_eq!(
        promised,
        Some(
            outputs
                .iter()
                .map(|output| output.shape().to_vec())
                .collect()
        )
    );
    outputs
}

/// Panics if a public function has made an operation that is not valid.
fn output_shapes(op: &Op, inputs: &Operands<Dispatch>) -> Vec<Vec<usize>> {
    let shapes = Vec::from_iter(inputs.iter().map(DispatchTensor::shape));
    let types = Vec::from_iter(inputs.iter().zip(&shapes).map(|(input, shape)| TensorType {
        element: element(input.dtype()).expect("the call refuses other dtypes"),
        shape,
    }));
    op.validate(&types)
        .expect("the call makes a valid operation");
    op.outputs(&types).1
}

/// The inputs of an operation, in its order: a tensor, or an option, a list or a pair of inputs.
pub trait Inputs {
    fn push_to(self, operands: &mut Operands<Dispatch>);
}

impl<const D: usize> Inputs for Tensor<D> {
    fn push_to(self, operands: &mut Operands<Dispatch>) {
        operands.floats.push(self.into_dispatch());
    }
}

impl<const D: usize> Inputs for Tensor<D, Int> {
    fn push_to(self, operands: &mut Operands<Dispatch>) {
        operands.ints.push(self.into_dispatch());
    }
}

impl<T: Inputs> Inputs for Option<T> {
    fn push_to(self, operands: &mut Operands<Dispatch>) {
        if let Some(input) = self {
            input.push_to(operands);
        }
    }
}

impl<T: Inputs> Inputs for Vec<T> {
    fn push_to(self, operands: &mut Operands<Dispatch>) {
        self.into_iter().for_each(|input| input.push_to(operands));
    }
}

impl<A: Inputs, B: Inputs> Inputs for (A, B) {
    fn push_to(self, operands: &mut Operands<Dispatch>) {
        self.0.push_to(operands);
        self.1.push_to(operands);
    }
}

macro_rules! dtypes {
    ($($name:ident),*) => {
        /// The planner's name for `dtype`, if it is a plain number.
        pub fn element(dtype: DType) -> Option<Element> {
            match dtype {
                $(DType::$name => Some(Element::$name),)*
                _ => None,
            }
        }

        /// Burn's name for `element`.
        #[cfg(any(feature = "_gpu", feature = "remote"))]
        pub fn dtype(element: Element) -> DType {
            match element {
                $(Element::$name => DType::$name,)*
            }
        }
    };
}

dtypes!(
    F16, BF16, F32, Flex32, F64, I8, I16, I32, I64, U8, U16, U32, U64
);
