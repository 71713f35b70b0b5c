//! The checked calls that [`Ntt`](super::Ntt) and [`Rns`](super::Rns) share, on tensors and on
//! the views of `cpu`.

use burn::tensor::{Int, Shape, Tensor};
use butterfly_plan::op::{ElementOp, ExactMap, ExactOp, NttParameters};

use super::Domain;
use crate::check::bases::{self, Digits, Divisor};
use crate::check::residues::{self, Unary};
use crate::check::{self, WordType};
use crate::{Error, operand, ops};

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

    /// `map` of a result.
    fn then(output: Self::Output, map: &ExactMap) -> Self::Output;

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

    #[track_caller]
    pub fn each<X: Words>(self, op: Unary, x: X) -> X::Output {
        let map = residues::unary_map(&self, x.lens().as_ref(), x.word(self.function, "x"), op);
        x.unary(&map)
    }

    #[track_caller]
    pub fn sum<X: Words>(self, x: X, dim: isize) -> X::Output {
        let map = residues::sum_map(&self, x.lens().as_ref(), x.word(self.function, "x"), dim);
        x.unary(&map)
    }

    #[track_caller]
    pub fn dot<X: Words>(self, [a, b]: [X; 2], dim: isize) -> X::Output {
        let word = shared_word(self.function, &a, &b);
        let (map, shape) =
            residues::dot_map(&self, [a.lens().as_ref(), b.lens().as_ref()], word, dim);
        a.binary(b, &map, &shape)
    }

    #[track_caller]
    pub fn automorphism<X: Words>(
        self,
        x: X,
        k: i64,
        domain: Domain,
        dim: isize,
    ) -> Result<X::Output, Error> {
        let (shape, word) = (x.lens().as_ref().to_vec(), x.word(self.function, "x"));
        if domain == Domain::Coefficients || !self.ntt.in_pairs {
            return Ok(x.unary(&residues::automorphism_map(
                &self,
                (&shape, word),
                k,
                domain,
                dim,
            )?));
        }
        // A pair is no value at a point, so it would not only move.
        let map = residues::automorphism_map(&self, (&shape, word), k, Domain::Coefficients, dim)?;
        let [inverse, forward] = [ExactOp::Inverse, ExactOp::Forward]
            .map(|op| check::ntt_map(self.function, &shape, word, dim, None, self.ntt, op));
        Ok(X::then(X::then(x.unary(&inverse), &map), &forward))
    }

    #[track_caller]
    pub fn convert<X: Words>(
        self,
        x: X,
        digits: Option<Digits>,
        onto: &NttParameters,
    ) -> Result<X::Output, Error> {
        let word = x.word(self.function, "x");
        let map = bases::conversion_map(&self, (x.lens().as_ref(), word), digits, onto)?;
        Ok(x.unary(&map))
    }

    #[track_caller]
    pub fn divide<X: Words>(
        self,
        x: X,
        divisor: Divisor,
        domain: Domain,
        dim: isize,
    ) -> Result<X::Output, Error> {
        let word = x.word(self.function, "x");
        let map = bases::division_map(&self, (x.lens().as_ref(), word), divisor, domain, dim)?;
        Ok(x.unary(&map))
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

    fn then(output: Self, map: &ExactMap) -> Self {
        output.unary(map)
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
