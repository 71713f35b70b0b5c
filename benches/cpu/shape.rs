//! A tensor's shape and the axis to transform, written `64x256x64-axis1`. The default is the last.

use burn::tensor::{Element, TensorData};
use ndarray::ArrayView3;
use rand::SeedableRng;
use rand::rngs::StdRng;

/// Any shape, with the axes before the transformed one merged, and those after it.
#[derive(Clone, Copy)]
pub struct Shape {
    outer: usize,
    pub len: usize,
    inner: usize,
}

impl Shape {
    pub fn parse(text: &str) -> Option<Self> {
        let (dims, axis) = match text.split_once("-axis") {
            Some((dims, axis)) => (dims, Some(axis.parse().ok()?)),
            None => (text, None),
        };
        let dims = dims
            .split('x')
            .map(|dim| dim.parse().ok().filter(|&dim| dim > 0));
        let dims: Vec<usize> = dims.collect::<Option<_>>()?;
        let axis = axis.unwrap_or(dims.len() - 1);
        Some(Self {
            len: *dims.get(axis)?,
            outer: dims[..axis].iter().product(),
            inner: dims[axis + 1..].iter().product(),
        })
    }

    pub fn rows(self) -> usize {
        self.outer * self.inner
    }

    pub fn is_strided(self) -> bool {
        self.inner > 1
    }

    /// The same rows, each contiguous.
    pub fn on_last_axis(self) -> Self {
        Self {
            outer: self.rows(),
            len: self.len,
            inner: 1,
        }
    }

    /// Seeded values, one row after another.
    pub fn random_rows<T>(self, mut draw: impl FnMut(&mut StdRng) -> T) -> Vec<T> {
        let mut rng = StdRng::seed_from_u64(0);
        Vec::from_iter((0..self.rows() * self.len).map(|_| draw(&mut rng)))
    }

    /// The data of a tensor that has `rows` along its axis 1 of 3.
    pub fn data<T: Element>(self, rows: &[T]) -> TensorData {
        let values = swap_last_axes(rows, [self.outer, self.inner, self.len]);
        TensorData::new(values, [self.outer, self.len, self.inner])
    }

    /// The rows of a result, whose length may differ from the input's, one after another.
    pub fn rows_of<T: Copy>(self, values: &[T]) -> Vec<T> {
        swap_last_axes(values, [self.outer, values.len() / self.rows(), self.inner])
    }
}

/// Transposes each matrix of a stack.
pub fn swap_last_axes<T: Copy>(values: &[T], dims: [usize; 3]) -> Vec<T> {
    let stack = ArrayView3::from_shape(dims, values).expect("the values fill the shape");
    stack.permuted_axes([0, 2, 1]).iter().copied().collect()
}
