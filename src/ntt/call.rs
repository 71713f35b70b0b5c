//! The checked calls that [`Ntt`](super::Ntt) and [`Rns`](super::Rns) share, on tensors and on
//! the views of `cpu`.

use burn::tensor::{Int, Shape, Tensor};
use butterfly_plan::op::{ElementOp, ExactMap, ExactOp, NttParameters};

use crate::check::{self, WordType};
use crate::{operand, ops};

/// An argument that holds integers: a tensor or a view.
pub(crate) trait Words: Sized {
    type Output;

    fn lens(&self) -> impl AsRef<[usize]>;

    /// Panics unless the NTT takes this type.
    #[track_caller]
    fn word(&self, function: &str, argument: &str) -> WordType;

    /// Panics unless the arguments `a` and `b` can meet in one map.
    #[track_caller]
    fn alike(_function: &str, _a: &Self, _b: &Self) {}

    fn unary(self, map: &ExactMap) -> Self::Output;

    /// `map` of both, broadcast to `shape`.
    fn binary(self, other: Self, map: &ExactMap, shape: &[usize]) -> Self::Output;
}

/// One call of a public function.
pub(crate) struct Call<'a> {
    pub function: &'static str,
    pub ntt: &'a NttParameters,
    /// The argument of that name, which only the calls of an `Rns` have.
    pub limb_dim: Option<isize>,
}

impl Call<'_> {
    #[track_caller]
    pub fn transform<X: Words>(self, op: ExactOp, x: X, dim: isize) -> X::Output {
        let (function, ntt, limb_dim) = (self.function, self.ntt, self.limb_dim);
        let word = x.word(function, "x");
        let map = check::ntt_map(function, x.lens().as_ref(), word, dim, limb_dim, ntt, op);
        x.unary(&map)
    }

    #[track_caller]
    pub fn product<X: Words>(self, op: ExactOp, [a, b]: [X; 2], dim: isize) -> X::Output {
        let (function, ntt, limb_dim) = (self.function, self.ntt, self.limb_dim);
        let word = shared_word(function, &a, &b);
        let (map, shape) = {
            let lens = (a.lens(), b.lens());
            let shapes = [lens.0.as_ref(), lens.1.as_ref()];
            check::ntt_product_map(function, shapes, word, dim, limb_dim, ntt, op)
        };
        a.binary(b, &map, &shape)
    }

    #[track_caller]
    pub fn elementwise<X: Words>(self, op: ElementOp, [a, b]: [X; 2]) -> X::Output {
        let (function, ntt, limb_dim) = (self.function, self.ntt, self.limb_dim);
        let word = shared_word(function, &a, &b);
        let (map, shape) = {
            let lens = (a.lens(), b.lens());
            let shapes = [lens.0.as_ref(), lens.1.as_ref()];
            check::elementwise_map(function, shapes, word, limb_dim, ntt, op)
        };
        a.binary(b, &map, &shape)
    }
}

#[track_caller]
fn shared_word<X: Words>(function: &str, a: &X, b: &X) -> WordType {
    let word = a.word(function, "a");
    X::alike(function, a, b);
    word
}

impl<const D: usize> Words for Tensor<D, Int> {
    type Output = Self;

    fn lens(&self) -> impl AsRef<[usize]> {
        self.dims()
    }

    fn word(&self, function: &str, argument: &str) -> WordType {
        operand::word(function, argument, self)
    }

    fn alike(function: &str, a: &Self, b: &Self) {
        operand::alike(function, ("a", a), ("b", b));
    }

    fn unary(self, map: &ExactMap) -> Self {
        ops::exact(map, self)
    }

    fn binary(self, other: Self, map: &ExactMap, shape: &[usize]) -> Self {
        ops::exact(map, (expanded(self, shape), expanded(other, shape)))
    }
}

/// A view of `x` in a shape that it broadcasts to.
pub(super) fn expanded<const D: usize>(x: Tensor<D, Int>, shape: &[usize]) -> Tensor<D, Int> {
    match x.dims()[..] == *shape {
        true => x,
        false => x.expand(Shape::from(shape)),
    }
}
