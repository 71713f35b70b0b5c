//! The checked calls on Burn tensors that [`Ntt`](super::Ntt) and [`Rns`](super::Rns) share.

use burn::tensor::{Int, Shape, Tensor};

use crate::check::{self, WordType};
use crate::map::{ElementOp, ExactMap, ExactOp, NttParameters};
use crate::{operand, ops};

/// One call of a public method.
pub(super) struct Call<'a> {
    pub function: &'static str,
    pub ntt: &'a NttParameters,
    pub limb_dim: Option<isize>,
}

impl Call<'_> {
    #[track_caller]
    pub fn transform<const D: usize>(
        self,
        op: ExactOp,
        x: Tensor<D, Int>,
        dim: isize,
    ) -> Tensor<D, Int> {
        let Self {
            function,
            ntt,
            limb_dim,
        } = self;
        let word = operand::word(function, "x", &x);
        let map = check::ntt_map(function, &x.dims(), word, dim, limb_dim, ntt, op);
        ops::exact_unary(&map, x)
    }

    #[track_caller]
    pub fn product<const D: usize>(
        self,
        op: ExactOp,
        [a, b]: [Tensor<D, Int>; 2],
        dim: isize,
    ) -> Tensor<D, Int> {
        let Self {
            function,
            ntt,
            limb_dim,
        } = self;
        let word = shared_word(function, &a, &b);
        let shapes = [&a.dims()[..], &b.dims()[..]];
        let checked = check::ntt_product_map(function, shapes, word, dim, limb_dim, ntt, op);
        binary(checked, a, b)
    }

    #[track_caller]
    pub fn elementwise<const D: usize>(
        self,
        op: ElementOp,
        [a, b]: [Tensor<D, Int>; 2],
    ) -> Tensor<D, Int> {
        let Self {
            function,
            ntt,
            limb_dim,
        } = self;
        let word = shared_word(function, &a, &b);
        let shapes = [&a.dims()[..], &b.dims()[..]];
        let checked = check::elementwise_map(function, shapes, word, limb_dim, ntt, op);
        binary(checked, a, b)
    }
}

#[track_caller]
fn shared_word<const D: usize>(function: &str, a: &Tensor<D, Int>, b: &Tensor<D, Int>) -> WordType {
    let word = operand::word(function, "a", a);
    operand::alike(function, ("a", a), ("b", b));
    word
}

fn binary<const D: usize>(
    (map, shape): (ExactMap, Vec<usize>),
    a: Tensor<D, Int>,
    b: Tensor<D, Int>,
) -> Tensor<D, Int> {
    ops::exact_binary(&map, expanded(a, &shape), expanded(b, &shape))
}

/// A view of `x` in a shape that it broadcasts to.
pub(super) fn expanded<const D: usize>(x: Tensor<D, Int>, shape: &[usize]) -> Tensor<D, Int> {
    match x.dims()[..] == *shape {
        true => x,
        false => x.expand(Shape::from(shape)),
    }
}
