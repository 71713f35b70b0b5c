//! An argument's values on the host, and the view that holds them on a device.

use std::iter::zip;

use burn::tensor::kind::Basic;
use burn::tensor::{Slice, Tensor};
use ndarray::{ArrayD, ArrayViewMutD, Axis};

use super::Choice;
use crate::support::sets::Ring;
use crate::support::{Parts, coarse};

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    Floats(Parts),
    Words(ArrayD<i128>),
}

impl Values {
    /// Only these positions along the first axis.
    pub fn rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Floats(parts) => {
                Self::Floats(parts.iter().map(|x| x.select(Axis(0), rows)).collect())
            }
            Self::Words(words) => Self::Words(words.select(Axis(0), rows)),
        }
    }

    /// As `==`, except that a NaN equals a NaN.
    pub fn is_same(&self, other: &Self) -> bool {
        let (Self::Floats(a), Self::Floats(b)) = (self, other) else {
            return self == other;
        };
        let mut pairs = zip(a.iter().flatten(), b.iter().flatten());
        self.shape() == other.shape() && pairs.all(|(a, b)| a == b || a.is_nan() && b.is_nan())
    }

    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Floats(parts) => parts[0].shape(),
            Self::Words(words) => words.shape(),
        }
    }

    /// Fills one position along the first axis with NaN, or for integers with 1.
    pub fn spoil_row(&mut self, row: usize) {
        match self {
            Self::Floats(parts) => {
                (parts.iter_mut()).for_each(|x| x.index_axis_mut(Axis(0), row).fill(f64::NAN));
            }
            Self::Words(words) => words.index_axis_mut(Axis(0), row).fill(1),
        }
    }
}

/// Where an argument's values come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// With the number of parts.
    Floats(usize),
    Words(Ring),
    /// 16-bit audio in an I32 tensor.
    Samples,
    /// Weights that must keep a call well conditioned.
    Fixed(ArrayD<f64>),
}

impl Source {
    pub fn values(&self, shape: &[usize], seed: u64) -> Values {
        match self {
            Self::Floats(parts) => Values::Floats(coarse(*parts, shape, seed)),
            Self::Words(ring) => Values::Words(ring.random(shape, seed)),
            Self::Samples => {
                Values::Words(coarse(1, shape, seed)[0].mapv(|x| (x * 32767.0) as i128))
            }
            Self::Fixed(values) => Values::Floats(vec![values.clone()]),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub source: Source,
    pub values: Values,
    pub view: View,
}

impl Operand {
    pub fn new(source: Source, shape: &[usize], seed: u64) -> Self {
        let (values, view) = (source.values(shape, seed), View::Dense);
        Self {
            source,
            values,
            view,
        }
    }

    /// A broadcast view changes the values, so fixed ones stay dense in its place.
    pub fn set_view(&mut self, view: View) {
        match (view, &self.source, &mut self.values) {
            (View::Broadcast(_), Source::Fixed(_), _) => return,
            (View::Broadcast(axis), _, Values::Floats(parts)) => {
                parts.iter_mut().for_each(|x| repeat_first(x, axis));
            }
            (View::Broadcast(axis), _, Values::Words(words)) => repeat_first(words, axis),
            _ => {}
        }
        self.view = view;
    }
}

fn repeat_first<T: Clone>(array: &mut ArrayD<T>, axis: usize) {
    let first = array.select(Axis(axis), &[0]);
    array.assign(&first);
}

/// Each names the axes that it concerns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Dense,
    Transposed(usize, usize),
    Flipped(usize),
    Stepped(usize),
    /// Cut from an axis with so many more positions before and after.
    Cut(usize, [usize; 2]),
    Broadcast(usize),
}

impl View {
    pub fn draw(rank: usize, choice: &mut Choice) -> Self {
        let [axis, other] = [(); 2].map(|()| choice.within(0..=rank - 1));
        let margins = [choice.pick(&[0, 1, 3, 8]), choice.pick(&[0, 1, 4])];
        choice.pick(&[
            Self::Dense,
            Self::Dense,
            Self::Dense,
            Self::Transposed(axis, other),
            Self::Transposed(axis, rank - 1),
            Self::Flipped(axis),
            Self::Stepped(axis),
            Self::Cut(axis, margins),
            Self::Cut(rank - 1, margins),
            Self::Broadcast(axis),
        ])
    }

    /// The array of which `values` are this view. What the view leaves out is `junk`.
    pub fn base<T: Clone>(self, values: &ArrayD<T>, junk: T) -> ArrayD<T> {
        let mut shape = values.shape().to_vec();
        match self {
            Self::Dense | Self::Flipped(_) => {}
            Self::Transposed(a, b) => shape.swap(a, b),
            Self::Stepped(axis) => shape[axis] *= 3,
            Self::Cut(axis, [before, after]) => shape[axis] += before + after,
            Self::Broadcast(axis) => return values.select(Axis(axis), &[0]),
        }
        let mut base = ArrayD::from_elem(shape, junk);
        self.of_array(base.view_mut(), values.shape())
            .assign(values);
        base
    }

    fn of_array<'a, T>(
        self,
        mut base: ArrayViewMutD<'a, T>,
        shape: &[usize],
    ) -> ArrayViewMutD<'a, T> {
        match self {
            Self::Dense | Self::Broadcast(_) => {}
            Self::Transposed(a, b) => base.swap_axes(a, b),
            Self::Flipped(axis) => base.invert_axis(Axis(axis)),
            Self::Stepped(axis) => {
                base.slice_axis_inplace(Axis(axis), ndarray::Slice::new(0, None, 3));
            }
            Self::Cut(axis, [before, _]) => {
                base.slice_axis_inplace(Axis(axis), (before..before + shape[axis]).into());
            }
        }
        base
    }

    pub fn of<const D: usize, K: Basic>(self, base: Tensor<D, K>, shape: &[usize]) -> Tensor<D, K> {
        match self {
            Self::Dense => base,
            Self::Transposed(a, b) => base.swap_dims(a, b),
            Self::Flipped(axis) => base.flip([axis as isize]),
            Self::Stepped(axis) => base.slice_dim(axis, Slice::new(0, None, 3)),
            Self::Cut(axis, [before, _]) => base.narrow(axis, before, shape[axis]),
            Self::Broadcast(_) => base.expand(<[usize; D]>::try_from(shape).unwrap()),
        }
    }
}
