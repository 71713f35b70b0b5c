//! Views as the arguments of an NTT's checked calls.

use butterfly_plan::op::ExactMap;
use ndarray::{Array, ArrayView, ArrayViewD, Dimension};

use crate::check::WordType;
use crate::cpu::{Word, exact, with_rank};
use crate::ntt::Words;

impl<I: Word, D: Dimension> Words for ArrayView<'_, I, D> {
    type Output = Array<I, D>;

    fn lens(&self) -> impl AsRef<[usize]> {
        self.shape()
    }

    fn word(&self, _: &str, _: &str) -> WordType {
        word_type::<I>()
    }

    fn unary(self, map: &ExactMap) -> Array<I, D> {
        with_rank(exact(map, &[self.into_dyn()]))
    }

    fn then(output: Array<I, D>, map: &ExactMap) -> Array<I, D> {
        output.view().unary(map)
    }

    fn binary(self, other: Self, map: &ExactMap, shape: &[usize]) -> Array<I, D> {
        with_rank(exact(
            map,
            &[expanded(&self, shape), expanded(&other, shape)],
        ))
    }
}

pub(super) fn word_type<I: Word>() -> WordType {
    WordType {
        bits: 8 * size_of::<I>() as u32,
        signed: I::IS_SIGNED,
    }
}

/// `x` in a shape that it broadcasts to.
pub(super) fn expanded<'a, I, D: Dimension>(
    x: &'a ArrayView<I, D>,
    shape: &[usize],
) -> ArrayViewD<'a, I> {
    x.broadcast(shape).expect("the shapes were checked")
}
