//! The arithmetic that the transforms and convolutions are composed of, on checked arguments.

use burn::tensor::kind::Basic;
use burn::tensor::{Float, Int, Shape, Tensor};
use butterfly_plan::field;
use butterfly_plan::op::{ExactMap, HadamardShape, LinearMap, Rule, Transform};

use super::wrapping;
use crate::precision::widen;
use crate::{operand, ops};

/// Floats, or integers that wrap or have a modulus.
pub(crate) trait Algebra<K: Basic>: Copy {
    /// Panics unless the dtype of `x` suits this arithmetic.
    #[track_caller]
    fn check<const D: usize>(self, function: &str, argument: &str, x: &Tensor<D, K>);

    /// `steps` of `operands`, in the dtype that this arithmetic keeps between steps.
    fn composed<const D: usize>(
        self,
        operands: [Tensor<D, K>; 2],
        steps: impl FnOnce([Tensor<D, K>; 2]) -> Tensor<D, K>,
    ) -> Tensor<D, K> {
        steps(operands)
    }

    fn stages<const D: usize>(self, x: Tensor<D, K>, dim: usize, stage: Rule) -> Tensor<D, K>;

    /// Elementwise, with broadcasting.
    fn product<const D: usize>(self, a: Tensor<D, K>, b: Tensor<D, K>) -> Tensor<D, K>;

    /// out\[r\] = Σ a\[i\]·b\[r - i\] over i ≤ r, along the first axis of two tensors of one shape.
    fn ranked_product(self, a: Tensor<4, K>, b: Tensor<4, K>) -> Tensor<4, K>;

    /// XOR convolution, which each arithmetic divides by n in its own way.
    fn xor<const D: usize>(self, a: Tensor<D, K>, b: Tensor<D, K>, dim: usize) -> Tensor<D, K>;
}

#[derive(Clone, Copy)]
pub(crate) struct Floats;

impl Floats {
    fn scaled_stages<const D: usize>(
        x: Tensor<D>,
        dim: usize,
        stage: Rule,
        scale: f64,
    ) -> Tensor<D> {
        let len = x.dims()[dim];
        let transform = match stage {
            Rule::Hadamard => Transform::Hadamard(HadamardShape::sylvester(len)),
            Rule::Zeta(zeta) => Transform::Zeta(zeta),
        };
        ops::real(&LinearMap::along(dim, len, transform, scale), x)
    }
}

impl Algebra<Float> for Floats {
    fn check<const D: usize>(self, function: &str, argument: &str, x: &Tensor<D>) {
        operand::float(function, argument, x);
    }

    fn composed<const D: usize>(
        self,
        operands: [Tensor<D>; 2],
        steps: impl FnOnce([Tensor<D>; 2]) -> Tensor<D>,
    ) -> Tensor<D> {
        let dtype = operands[0].dtype();
        steps(operands.map(widen)).cast(dtype)
    }

    fn stages<const D: usize>(self, x: Tensor<D>, dim: usize, stage: Rule) -> Tensor<D> {
        Self::scaled_stages(x, dim, stage, 1.0)
    }

    fn product<const D: usize>(self, a: Tensor<D>, b: Tensor<D>) -> Tensor<D> {
        a * b
    }

    /// By Horner's rule: each step moves the sum up one rank.
    fn ranked_product(self, a: Tensor<4>, b: Tensor<4>) -> Tensor<4> {
        let ranks = a.dims()[0];
        let terms = |i| a.clone().narrow(0, i, 1) * b.clone().narrow(0, 0, ranks - i);
        let top = terms(ranks - 1);
        let zeros = top.zeros_like();
        (0..ranks - 1).rev().fold(top, |sum, i| {
            Tensor::cat(vec![zeros.clone(), sum], 0) + terms(i)
        })
    }

    fn xor<const D: usize>(self, a: Tensor<D>, b: Tensor<D>, dim: usize) -> Tensor<D> {
        let scale = (a.dims()[dim] as f64).recip();
        let [a, b] = [a, b].map(|x| self.stages(x, dim, Rule::Hadamard));
        Self::scaled_stages(a * b, dim, Rule::Hadamard, scale)
    }
}

/// Modulo an odd prime, or wrapping without one. Burn's own integer arithmetic does neither on
/// every backend, so all of it goes through exact maps.
#[derive(Clone, Copy)]
pub(crate) struct Integers(pub Option<u64>);

impl Integers {
    pub const WRAPPING: Self = Self(None);

    /// `scale`·a·b, with broadcasting.
    pub fn scaled_product<const D: usize>(
        self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        scale: u64,
    ) -> Tensor<D, Int> {
        let [a, b] = broadcast([a, b]);
        let map = ExactMap::Product {
            modulus: self.0,
            scale,
            ranks: None,
        };
        ops::exact(&map, (a, b))
    }

    pub fn times<const D: usize>(self, x: Tensor<D, Int>, scale: u64) -> Tensor<D, Int> {
        let one = Tensor::ones([1; D], (&x.device(), x.dtype()));
        self.scaled_product(x, one, scale)
    }

    /// `scale`·n times the XOR convolution.
    pub fn undivided_xor<const D: usize>(
        self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: usize,
        scale: u64,
    ) -> Tensor<D, Int> {
        let transform = |x| self.stages(x, dim, Rule::Hadamard);
        transform(self.scaled_product(transform(a), transform(b), scale))
    }
}

impl Algebra<Int> for Integers {
    fn check<const D: usize>(self, function: &str, argument: &str, x: &Tensor<D, Int>) {
        let word = operand::word(function, argument, x);
        if let Some(modulus) = self.0 {
            word.holds(function, argument, modulus);
        }
    }

    fn stages<const D: usize>(self, x: Tensor<D, Int>, dim: usize, stage: Rule) -> Tensor<D, Int> {
        let modulus = self.0;
        ops::exact(
            &ExactMap::Stages {
                dim,
                stage,
                modulus,
            },
            x,
        )
    }

    fn product<const D: usize>(self, a: Tensor<D, Int>, b: Tensor<D, Int>) -> Tensor<D, Int> {
        self.scaled_product(a, b, 1)
    }

    fn ranked_product(self, a: Tensor<4, Int>, b: Tensor<4, Int>) -> Tensor<4, Int> {
        let map = ExactMap::Product {
            modulus: self.0,
            scale: 1,
            ranks: Some(0),
        };
        ops::exact(&map, (a, b))
    }

    fn xor<const D: usize>(
        self,
        a: Tensor<D, Int>,
        b: Tensor<D, Int>,
        dim: usize,
    ) -> Tensor<D, Int> {
        let n = a.dims()[dim] as u64;
        match self.0 {
            Some(prime) => self.undivided_xor(a, b, dim, field::inverse(n, prime)),
            None => wrapping::xor(a, b, dim),
        }
    }
}

/// Views of both in the shape that they broadcast to.
fn broadcast<const D: usize, K: Basic>(operands: [Tensor<D, K>; 2]) -> [Tensor<D, K>; 2] {
    let [a, b] = operands.each_ref().map(Tensor::dims);
    let shape: [usize; D] =
        std::array::from_fn(|axis| if a[axis] == 1 { b[axis] } else { a[axis] });
    operands.map(|x| match x.dims() == shape {
        true => x,
        false => x.expand(Shape::from(shape)),
    })
}

/// `steps` of two operands as `[1, before, n, after]`, which leaves the first axis free whatever
/// their rank. Their result must not be empty.
pub(super) fn with_spare_axis<const D: usize, K: Basic>(
    operands: [Tensor<D, K>; 2],
    dim: usize,
    steps: impl FnOnce([Tensor<4, K>; 2]) -> Tensor<4, K>,
) -> Tensor<D, K> {
    let operands = broadcast(operands);
    let shape = operands[0].dims();
    let [before, after] = [&shape[..dim], &shape[dim + 1..]].map(|lens| lens.iter().product());
    steps(operands.map(|x| x.reshape([1, before, shape[dim], after]))).reshape(shape)
}

/// The transformed axis under [`with_spare_axis`].
pub(super) const SETS: usize = 2;
