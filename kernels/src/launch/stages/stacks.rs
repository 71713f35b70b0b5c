//! Learned stages whose rows do not all share their weights.

use std::slice;

use cubecl::std::tensor::TensorHandle;

use super::LearnedStages;
use crate::{
    Error,
    launch::{rows::Rows, view::View},
    plan::Request,
};

/// Whether the rows are divided into stacks, each of which has weights of its own.
#[derive(Clone, Copy)]
pub enum Stacks {
    None,
    /// The rows are `[batch, count, n]`.
    Several {
        count: usize,
        batch: usize,
    },
}

impl Stacks {
    /// Weights of five axes have the stack as their first.
    pub fn of(
        stages: &LearnedStages,
        weights: &TensorHandle,
        input: &TensorHandle,
    ) -> Result<Self, Error> {
        match (weights.shape().len(), &input.shape()[..]) {
            (5, &[batch, count, _]) if stages.per_pair && stages.dim == 2 => {
                Ok(Self::Several { count, batch })
            }
            (5, shape) => Err(Error::Arrays(format!(
                "stacks need a matrix for each pair along the last of three axes, not {stages:?} \
                 on shape {shape:?}"
            ))),
            _ => Ok(Self::None),
        }
    }

    pub fn count(self) -> usize {
        match self {
            Self::None => 1,
            Self::Several { count, .. } => count,
        }
    }

    /// The batch and the views of `arrays`, which `rows` was made from. Stacks become batch axis
    /// number `axis` of two, whatever the strides would let [`Rows`] merge.
    pub fn arrange<const N: usize>(
        self,
        rows: Rows,
        arrays: [&TensorHandle; N],
        axis: usize,
    ) -> (Rows, [View; N]) {
        let Self::Several { count, batch } = self else {
            let views = arrays.map(|array| rows.views(slice::from_ref(array)).remove(0));
            return (rows, views);
        };
        let (mut extents, mut dims) = ([count, batch], [Some(1), Some(0)]);
        extents.swap(0, axis);
        dims.swap(0, axis);
        let views = arrays.map(|array| View::new(array, &dims, &[2]));
        (Rows::with_extents(&extents, [1; 2]), views)
    }

    /// `request` for rows that [`arrange`](Self::arrange) has ordered with the same `axis`.
    pub fn request(self, request: Request, axis: usize) -> Request {
        match self {
            Self::None => request,
            Self::Several { .. } => Request {
                stack_axis: Some(axis),
                may_chain: false,
                ..request
            },
        }
    }
}
