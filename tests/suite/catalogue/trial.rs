//! One call with its arguments, which runs on any device.

use std::fmt::{self, Debug};
use std::iter::zip;
use std::slice;
use std::sync::Arc;

use burn::tensor::{DType, Device, Gradients, Int, Tensor};
use burn_butterfly::ComplexTensor;
use ndarray::ArrayD;

use super::operand::{Operand, Source};
use super::{Choice, Outcome, Values, View};
use crate::support::sets::Ring;
use crate::support::{cotangent, download, download_parts, pair, upload_as};

/// Where a call works: `shape[dim]` is the length of its transform.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub shape: [usize; 4],
    pub dim: usize,
    pub dtype: DType,
}

impl Site {
    pub fn len(self) -> usize {
        self.shape[self.dim]
    }

    pub fn with_len(self, len: usize) -> [usize; 4] {
        let mut shape = self.shape;
        shape[self.dim] = len;
        shape
    }

    /// The shapes of two operands that broadcast. At first choice the rows share the second.
    pub fn broadcast(self, lens: [usize; 2], choice: &mut Choice) -> [[usize; 4]; 2] {
        let mut shapes = lens.map(|len| self.with_len(len));
        for axis in (0..4).filter(|&axis| axis != self.dim) {
            if let Some(operand) = choice.pick(&[Some(1), Some(1), None, None, Some(0)]) {
                shapes[operand][axis] = 1;
            }
        }
        shapes
    }
}

/// Which parts of a float output have a gradient.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// Nothing is tracked or held, so the call may work in place.
    None,
    Whole,
    FirstPart,
    LastPart,
}

#[allow(clippy::large_enum_variant, reason = "a call makes only one")]
pub enum Output {
    Floats(Vec<Tensor<4>>),
    Words(Tensor<4, Int>),
}

type Function = dyn Fn(&mut Arguments) -> Output + Send + Sync;

#[derive(Clone)]
pub struct Trial {
    what: String,
    function: Arc<Function>,
    pub dtype: DType,
    pub operands: Vec<Operand>,
    pub loss: Loss,
}

impl Trial {
    pub fn new(
        what: impl Debug,
        site: Site,
        operands: Vec<(Source, &[usize])>,
        function: impl Fn(&mut Arguments) -> Output + Send + Sync + 'static,
    ) -> Self {
        let operand = |((source, shape), seed)| Operand::new(source, shape, seed);
        Self {
            what: format!("{what:?} along {}", site.dim),
            function: Arc::new(function),
            dtype: site.dtype,
            operands: zip(operands, 1..).map(operand).collect(),
            loss: Loss::Whole,
        }
    }

    /// Gives each operand the view that `view` picks for its rank.
    pub fn with_views(mut self, mut view: impl FnMut(usize) -> View) -> Self {
        for operand in &mut self.operands {
            operand.set_view(view(operand.values.shape().len()));
        }
        self
    }

    /// Also checks that the result has the right dtype, and that no held input changes.
    pub fn run(&self, device: &Device) -> Outcome {
        let mut arguments = Arguments {
            operands: self.operands.iter(),
            device,
            dtype: self.dtype,
            is_held: self.loss != Loss::None,
            held: Vec::new(),
            leaves: Vec::new(),
        };
        let (output, gradients) = match (self.function)(&mut arguments) {
            Output::Words(words) => (Values::Words(Ring(self.dtype, None).download(words)), None),
            Output::Floats(parts) => {
                assert!(parts.iter().all(|part| part.dtype() == self.dtype), "dtype");
                let gradients = (!arguments.leaves.is_empty()).then(|| self.backward(&parts));
                (Values::Floats(download_parts(parts)), gradients)
            }
        };
        let of_leaf = |leaf: &Leaf| leaf(gradients.as_ref().unwrap());
        let gradients = arguments.leaves.iter().map(of_leaf).collect();
        for (operand, held) in zip(&self.operands, arguments.held) {
            assert!(held().is_same(&operand.values), "an input changed");
        }
        Outcome { output, gradients }
    }

    fn backward(&self, parts: &[Tensor<4>]) -> Gradients {
        let used = match self.loss {
            Loss::FirstPart => 0..1,
            Loss::LastPart => parts.len() - 1..parts.len(),
            _ => 0..parts.len(),
        };
        let weights = cotangent(parts.len(), &parts[0].dims());
        let term = |index: usize| {
            parts[index].clone() * upload_as(&weights[index], &parts[0].device(), self.dtype)
        };
        used.map(term).reduce(Tensor::add).unwrap().backward()
    }

    /// The same call on dense copies, on the CPU path, with floats in f64.
    pub fn reference(&self) -> Outcome {
        let mut dense = self.clone();
        (dense.operands.iter_mut()).for_each(|operand| operand.view = View::Dense);
        let takes_samples = matches!(self.operands[0].source, Source::Samples);
        if self.dtype.is_float() && !takes_samples {
            dense.dtype = DType::F64;
        }
        dense.run(&Device::flex())
    }

    /// Holds `found` to [`Self::reference`]: integers exactly, and floats to their dtype's rounding.
    pub fn assert_right(&self, found: &Outcome) {
        // A short result may be small by chance, but the error of its sums is not. The same call on
        // other values tells what size to expect.
        let typical = |seed: u64| {
            let mut other = self.clone();
            for (operand, seed) in zip(&mut other.operands, seed..) {
                operand.values = operand.source.values(operand.values.shape(), seed);
            }
            if other.loss != Loss::None {
                other.loss = Loss::Whole;
            }
            other.reference()
        };
        let others = || [10, 20, 30].map(typical).into();
        found.assert_matches(&self.reference(), others, self.dtype, &format!("{self:?}"));
    }

    pub fn check(&self, device: &Device) {
        self.assert_right(&self.run(device));
    }
}

impl Debug for Trial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let layouts = Vec::from_iter(self.operands.iter().map(|x| (x.values.shape(), x.view)));
        let (what, dtype, loss) = (&self.what, self.dtype, self.loss);
        write!(f, "{what} in {dtype:?} of {layouts:?}, loss {loss:?}")
    }
}

type Leaf = Box<dyn Fn(&Gradients) -> Values>;

/// Makes a call's tensors in turn, at the rank that it asks for.
pub struct Arguments<'a> {
    operands: slice::Iter<'a, Operand>,
    device: &'a Device,
    dtype: DType,
    is_held: bool,
    held: Vec<Box<dyn Fn() -> Values>>,
    leaves: Vec<Leaf>,
}

impl Arguments<'_> {
    pub fn parts<const D: usize>(&mut self) -> Vec<Tensor<D>> {
        let Operand { values, view, .. } = self.operands.next().unwrap();
        let Values::Floats(parts) = values else {
            unreachable!("the operand is of integers");
        };
        let tensor = |part: &ArrayD<f64>| {
            let base = upload_as::<D>(&view.base(part, f64::NAN), self.device, self.dtype);
            view.of(base, part.shape())
        };
        let tensors = Vec::from_iter(parts.iter().map(tensor));
        if !self.is_held {
            return tensors;
        }
        let tracked = |x: &Tensor<D>| Tensor::from_inner(x.clone()).require_grad();
        let leaves = Vec::from_iter(tensors.iter().map(tracked));
        let (kept, dtype) = (leaves.clone(), self.dtype);
        self.held.push(Box::new(move || {
            Values::Floats(download_parts(tensors.clone()))
        }));
        self.leaves.push(Box::new(move |gradients| {
            let gradient = |leaf: &Tensor<D>| {
                let gradient = leaf.grad(gradients).expect("an operand has no gradient");
                assert_eq!((gradient.dims(), gradient.dtype()), (leaf.dims(), dtype));
                download(gradient)
            };
            Values::Floats(kept.iter().map(gradient).collect())
        }));
        leaves
    }

    pub fn real<const D: usize>(&mut self) -> Tensor<D> {
        self.parts().remove(0)
    }

    pub fn complex<const D: usize>(&mut self) -> ComplexTensor<D> {
        pair(self.parts())
    }

    pub fn words<const D: usize>(&mut self) -> Tensor<D, Int> {
        let operand = self.operands.next().unwrap();
        let Values::Words(words) = &operand.values else {
            unreachable!("the operand is of floats");
        };
        let ring = match operand.source {
            Source::Words(ring) => ring,
            _ => Ring(DType::I32, None),
        };
        let base = ring.upload_to::<D>(&operand.view.base(words, 77), self.device);
        let tensor = operand.view.of(base, words.shape());
        if self.is_held {
            let kept = tensor.clone();
            self.held
                .push(Box::new(move || Values::Words(ring.download(kept.clone()))));
        }
        tensor
    }
}
