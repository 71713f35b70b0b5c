//! Which element of a tensor belongs to each element of a call's operand or result.

use std::iter::zip;

use burn_cubecl_fusion::CubeFusionHandle;
use burn_fusion::stream::Context;
use burn_ir::{BaseOperationIr as Base, OperationIr, TensorIr};

use crate::backends::fusion_guard::base;

/// The index along one axis: `start`, plus the index along another axis if it follows one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Index {
    pub follows: Option<usize>,
    pub start: usize,
}

/// The index along each axis of a tensor. An axis of length 1 follows none.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(pub Vec<Index>);

impl Place {
    /// Of a tensor whose axes follow these others.
    fn following(shape: &[usize], axes: impl Iterator<Item = usize>) -> Self {
        let index = |(&len, axis): (&usize, usize)| Index {
            follows: (len > 1).then_some(axis),
            start: 0,
        };
        Self(zip(shape, axes).map(index).collect())
    }

    /// Of the operand or the result itself.
    pub fn own(shape: &[usize]) -> Self {
        Self::following(shape, 0..)
    }

    /// Of the input of a view, in terms of the view's own axes. `None` for a slice with steps.
    pub fn in_view(view: &OperationIr, context: &Context<CubeFusionHandle>) -> Option<Self> {
        let shape = |tensor: &TensorIr| &context.tensors[&tensor.id].shape[..];
        let (from, to) = (shape(view.inputs().next()?), shape(view.outputs().next()?));
        Some(match base(view)? {
            Base::SwapDims(op) => {
                let mut axes = Vec::from_iter(0..from.len());
                axes.swap(op.dim1, op.dim2);
                Self::following(from, axes.into_iter())
            }
            Base::Permute(op) => {
                let axes =
                    (0..from.len()).filter_map(|dim| op.axes.iter().position(|&axis| axis == dim));
                Self::following(from, axes)
            }
            Base::Expand(_) => Self::following(from, to.len() - from.len()..),
            Base::Reshape(_) => {
                let mut long = (0..to.len()).filter(|&axis| to[axis] > 1);
                let axes = from
                    .iter()
                    .map(|&len| if len > 1 { long.next().unwrap_or(0) } else { 0 });
                Self::following(from, axes)
            }
            Base::Slice(op) => {
                let mut place = Self::own(from);
                for ((index, &len), placeholder) in zip(zip(&mut place.0, from), &op.ranges) {
                    let range = context.ranges[placeholder.start as usize];
                    index.start = (range.step == 1).then(|| range.to_range(len).start)?;
                }
                place
            }
            _ => return None,
        })
    }

    /// Of a view's input, if this is [that in the view](Self::in_view), and the view is at `outer`.
    pub fn within(&self, outer: &Self) -> Self {
        let index = |own: &Index| {
            let followed = own.follows.map_or(Index::default(), |axis| outer.0[axis]);
            Index {
                start: own.start + followed.start,
                ..followed
            }
        };
        Self(self.0.iter().map(index).collect())
    }

    pub fn follows(&self, axis: usize) -> bool {
        self.0.iter().any(|index| index.follows == Some(axis))
    }

    pub fn with_last_following(&self, axis: usize) -> Self {
        let mut place = self.clone();
        place.0[self.0.len() - 1].follows = Some(axis);
        place
    }

    /// Where the index along `axis` is `start`.
    pub fn at(&self, axis: usize, start: usize) -> Self {
        let index = |&own: &Index| match own.follows == Some(axis) {
            true => Index {
                follows: None,
                start,
            },
            false => own,
        };
        Self(self.0.iter().map(index).collect())
    }

    /// The converse of [`within`](Self::within), for a view of `rank` axes that repeats no element, and
    /// whose input is at `inner`.
    pub fn around(&self, inner: &Self, rank: usize) -> Self {
        let mut outer = vec![Index::default(); rank];
        for (own, &index) in zip(&self.0, &inner.0) {
            if let Some(axis) = own.follows {
                outer[axis] = index;
            }
        }
        Self(outer)
    }
}
