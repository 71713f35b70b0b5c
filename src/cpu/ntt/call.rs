//! The checked calls on views that the functions for an `Ntt` and for an `Rns` share.

use ndarray::{Array, ArrayView, ArrayViewD, Dimension};

use crate::check::{self, WordType};
use crate::cpu::{Word, exact, with_rank};
use crate::map::{ElementOp, ExactMap, ExactOp, NttParameters};

/// One call of a public function.
pub(super) struct Call<'a> {
    pub function: &'static str,
    pub ntt: &'a NttParameters,
    pub limb_dim: Option<isize>,
}

impl Call<'_> {
    #[track_caller]
    pub fn transform<I: Word, D: Dimension>(
        self,
        op: ExactOp,
        x: ArrayView<I, D>,
        dim: isize,
    ) -> Array<I, D> {
        let (word, ntt) = (word_type::<I>(), self.ntt);
        let map = check::ntt_map(self.function, x.shape(), word, dim, self.limb_dim, ntt, op);
        with_rank(exact(&map, &[x.into_dyn()]))
    }

    #[track_caller]
    pub fn product<I: Word, D: Dimension>(
        self,
        op: ExactOp,
        a: ArrayView<I, D>,
        b: ArrayView<I, D>,
        dim: isize,
    ) -> Array<I, D> {
        let (shapes, word) = ([a.shape(), b.shape()], word_type::<I>());
        let checked = check::ntt_product_map(
            self.function,
            shapes,
            word,
            dim,
            self.limb_dim,
            self.ntt,
            op,
        );
        binary(checked, a, b)
    }

    #[track_caller]
    pub fn elementwise<I: Word, D: Dimension>(
        self,
        op: ElementOp,
        a: ArrayView<I, D>,
        b: ArrayView<I, D>,
    ) -> Array<I, D> {
        let (shapes, word) = ([a.shape(), b.shape()], word_type::<I>());
        let checked =
            check::elementwise_map(self.function, shapes, word, self.limb_dim, self.ntt, op);
        binary(checked, a, b)
    }
}

pub(super) fn word_type<I: Word>() -> WordType {
    WordType {
        bits: 8 * size_of::<I>() as u32,
        signed: I::IS_SIGNED,
    }
}

fn binary<I: Word, D: Dimension>(
    (map, shape): (ExactMap, Vec<usize>),
    a: ArrayView<I, D>,
    b: ArrayView<I, D>,
) -> Array<I, D> {
    with_rank(exact(&map, &[expanded(&a, &shape), expanded(&b, &shape)]))
}

/// `x` in a shape that it broadcasts to.
pub(super) fn expanded<'a, I, D: Dimension>(
    x: &'a ArrayView<I, D>,
    shape: &[usize],
) -> ArrayViewD<'a, I> {
    x.broadcast(shape).expect("the shapes were checked")
}
