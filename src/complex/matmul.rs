//! The matrix product. It is an operation of our own, since Burn's may round to TF32 on CUDA.

use butterfly_plan::op::{BilinearMap, Form, Operand};

use super::ComplexTensor;
use crate::check::{self, MAX_ROWS};
use crate::{empty, operand, ops};

impl<const D: usize> ComplexTensor<D> {
    /// The matrix product over the last two axes: `y[i, k] = Σ self[i, j]·rhs[j, k]`.
    ///
    /// It and its gradients have the full precision of F32 or F64 on every device.
    ///
    /// # Shapes
    ///
    /// `[..., m, k]` and `[..., k, n]` give `[..., m, n]`. The leading axes broadcast.
    ///
    /// # Panics
    ///
    /// If the shapes are not of that form, the dtypes or devices differ, or an operand has more
    /// than 2^31 rows or columns, counting those of all its matrices.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::ComplexTensor;
    ///
    /// let pairs = Tensor::<3>::from_floats([[[1.0, 2.0], [0.0, 3.0]]], &Device::flex());
    /// let row = ComplexTensor::<2>::from_interleaved(pairs);
    /// let length_sqr = row.clone().matmul(row.conj().permute([1, 0]));
    /// assert_eq!(length_sqr.re().into_scalar::<f32>(), 14.0);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn matmul(self, rhs: Self) -> Self {
        const FUNCTION: &str = "ComplexTensor::matmul";
        operand::float(FUNCTION, "self", &self.re);
        operand::alike(FUNCTION, ("self", &self.re), ("rhs", &rhs.re));
        let (left, right) = (self.dims(), rhs.dims());
        let broadcasts = |dim: usize| left[dim] == right[dim] || left[dim] == 1 || right[dim] == 1;
        assert!(
            D >= 2 && left[D - 1] == right[D - 2] && (0..D - 2).all(broadcasts),
            "{FUNCTION}: `self` has shape {left:?} and `rhs` has shape {right:?}; they must be \
             [..., m, k] and [..., k, n], with leading axes that broadcast"
        );
        self.check_size(FUNCTION);
        check::elements(FUNCTION, "`rhs`", &right);
        let joined = |dim: usize| {
            if left[dim] == 1 {
                right[dim]
            } else {
                left[dim]
            }
        };
        let mut result: [usize; D] = std::array::from_fn(joined);
        (result[D - 2], result[D - 1]) = (left[D - 2], right[D - 1]);
        check::elements(FUNCTION, "`self` and `rhs`", &result);

        // An axis that only one operand has joins that one's rows or columns. Nothing is then
        // repeated, and the product itself sums the other's gradient over that axis.
        let (batch, own): (Vec<_>, Vec<_>) = (0..D - 2).partition(|&dim| left[dim] == right[dim]);
        let (rows, columns): (Vec<_>, Vec<_>) = own.iter().partition(|&&dim| right[dim] == 1);
        let groups = [batch, rows, columns];
        let order = [&groups[0][..], &groups[1], &[D - 2], &groups[2], &[D - 1]].concat();
        let folded = |shape: [usize; D]| {
            let len = |dims: &Vec<usize>| dims.iter().map(|&dim| shape[dim]).product::<usize>();
            let [batch, rows, columns] = groups.each_ref().map(len);
            vec![batch, rows * shape[D - 2], columns * shape[D - 1]]
        };
        let map = BilinearMap {
            form: Form::Matmul,
            shapes: [left, right, result].map(folded),
            output: Operand::Result,
        };
        assert!(
            map.shapes.iter().flatten().all(|&len| len <= MAX_ROWS),
            "{FUNCTION}: `self` has shape {left:?} and `rhs` has shape {right:?}; each must have at \
             most 2^31 ({MAX_ROWS}) rows and as many columns, counting those of all its matrices"
        );

        let order: [usize; D] = std::array::from_fn(|place| order[place]);
        let fold = |z: Self, operand| -> ComplexTensor<3> {
            z.map_parts(|part| empty::reshaped(part.permute(order), map.shape(operand)))
        };
        let (left, right) = (fold(self, Operand::Signal), fold(rhs, Operand::Weights));
        let product = ops::complex::<3>(&map, (left.into_parts(), right.into_parts()));
        let mut places = [0; D];
        (0..D).for_each(|place| places[order[place]] = place);
        let shape = order.map(|dim| result[dim]);
        ComplexTensor::from_like_parts(product)
            .map_parts(|part| empty::reshaped(part, shape).permute(places))
    }
}
