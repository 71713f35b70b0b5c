//! One call of a `Hadamard` matrix.

use std::iter::zip;

use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::hadamard::Hadamard;
use burn_butterfly::nn::HadamardRotation;
use burn_butterfly::{Norm, cpu};
use ndarray::{Array2, ArrayD, Axis};

use super::Transform;
use super::answer::*;
use super::floats::*;

/// Orthonormal.
#[derive(Clone, Copy, Debug)]
pub struct MatrixCall<'a> {
    pub matrix: &'a Hadamard,
    pub dim: isize,
    pub inverse: bool,
}

impl<'a> MatrixCall<'a> {
    /// The transform and its inverse.
    pub fn both(matrix: &'a Hadamard, dim: isize) -> [Self; 2] {
        [false, true].map(|inverse| Self {
            matrix,
            dim,
            inverse,
        })
    }

    /// Checks a layer with this matrix and learned scales: its output and both gradients.
    #[track_caller]
    pub fn check_layer(self, mut layer: HadamardRotation, rows: usize, on: (&Device, DType)) {
        let n = self.matrix.length();
        let signs = download(layer.signs.val().float());
        // Powers of two, whose reciprocals are exact in every dtype.
        let scale = random(&[n], 3).mapv(|x| (2.0 * x).round().exp2());
        let (x, dy) = (coarse(1, &[rows, n], 1), cotangent(1, &[rows, n]));
        let adjoint = Self {
            inverse: !self.inverse,
            ..self
        };
        let (output, dx, dscale) = if self.inverse {
            let (w, hx) = (&signs / &scale, self.on_cpu(&x).remove(0));
            let dx = adjoint.on_cpu(&[&dy[0] * &w]).remove(0);
            (&hx * &w, dx, -(hx * &dy[0] * w / &scale))
        } else {
            let (w, back) = (&signs * &scale, adjoint.on_cpu(&dy).remove(0));
            (
                self.on_cpu(&[&x[0] * &w]).remove(0),
                &back * &w,
                back * &x[0] * signs,
            )
        };
        let expected = Answer {
            output: vec![output],
            gradients: [vec![dx], vec![dscale.sum_axis(Axis(0))]],
        };
        let call = |mut x: Vec<Tensor<2>>, mut scale: Vec<Tensor<1>>| {
            layer.scale = Some(burn::module::Param::initialized(
                Default::default(),
                scale.remove(0),
            ));
            vec![if self.inverse {
                layer.inverse(x.remove(0))
            } else {
                layer.forward(x.remove(0))
            }]
        };
        Answer::of(call, &[x, vec![scale]], None, on).assert_matches(
            &expected,
            on.1,
            &format!("{self:?}"),
        );
    }
}

impl Transform for MatrixCall<'_> {
    fn on_tensors<const D: usize>(self, mut parts: Vec<Tensor<D>>) -> Vec<Tensor<D>> {
        vec![match self.inverse {
            false => self.matrix.forward(parts.remove(0), self.dim, Norm::Ortho),
            true => self.matrix.inverse(parts.remove(0), self.dim, Norm::Ortho),
        }]
    }

    fn on_cpu(self, input: &[ArrayD<f64>]) -> Parts {
        vec![match self.inverse {
            false => cpu::hadamard(self.matrix, &input[0], self.dim, Norm::Ortho),
            true => cpu::inverse_hadamard(self.matrix, &input[0], self.dim, Norm::Ortho),
        }]
    }

    /// Only the base comes from the library: it is every 2^m-th entry of the first block.
    fn by_definition(self, input: &[ArrayD<f64>]) -> Parts {
        let (block, order) = (self.matrix.block_length(), self.matrix.base_order());
        let width = block / order;
        let impulses = Array2::from_shape_fn((self.matrix.length(), order), |(i, j)| {
            f64::from(i == j * width)
        });
        let columns = cpu::hadamard(self.matrix, &impulses, 0, Norm::Backward);
        let entry = |i: usize, j: usize| {
            let (i, j) = if self.inverse { (j, i) } else { (i, j) };
            columns[[i / width * width, j / width]]
                * (-1f64).powi((i & j & (width - 1)).count_ones() as i32)
        };
        let mut output = input[0].clone();
        let axis = Axis(self.dim.rem_euclid(output.ndim() as isize) as usize);
        for (x, mut y) in zip(input[0].lanes(axis), output.lanes_mut(axis)) {
            for (i, y) in y.iter_mut().enumerate() {
                let terms = (0..block).map(|j| entry(i % block, j) * x[i / block * block + j]);
                *y = terms.sum::<f64>() / (block as f64).sqrt();
            }
        }
        vec![output]
    }
}
