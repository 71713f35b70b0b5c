//! Cutting, joining and rearranging: Burn's operation of the same name, on each part.

use burn::tensor::{AsIndex, ReshapeArgs, SliceArg, Tensor};

use super::ComplexTensor;
use crate::{check, operand};

/// Each of these has the shapes and the panics of the [`Tensor`] method of its name.
impl<const D: usize> ComplexTensor<D> {
    /// The values that `slices` selects, as [`Tensor::slice`] does.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor, s};
    /// use burn_butterfly::ComplexTensor;
    ///
    /// let pairs = Tensor::<2>::from_floats([[1.0, 2.0], [3.0, 4.0]], &Device::flex());
    /// let z = ComplexTensor::<1>::from_interleaved(pairs);
    /// assert_eq!(z.slice(s![1..]).im().into_scalar::<f32>(), 4.0);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn slice(self, slices: impl SliceArg) -> Self {
        self.check_size("ComplexTensor::slice");
        let slices = slices.into_slices(&self.re.shape());
        self.map_parts(|part| part.slice(&slices))
    }

    /// A copy with `values` in the place that `slices` selects, as [`Tensor::slice_assign`] makes.
    ///
    /// # Panics
    ///
    /// Also if the dtypes or devices differ.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor, s};
    /// use burn_butterfly::ComplexTensor;
    ///
    /// let pairs = Tensor::<2>::from_floats([[1.0, 2.0], [3.0, 4.0]], &Device::flex());
    /// let z = ComplexTensor::<1>::from_interleaved(pairs);
    /// let z = z.clone().slice_assign(s![..1], z.slice(s![1..]).conj());
    /// assert_eq!(z.im().try_into_vec_as::<f32>().unwrap(), [-4.0, 4.0]);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn slice_assign(self, slices: impl SliceArg, values: Self) -> Self {
        const FUNCTION: &str = "ComplexTensor::slice_assign";
        operand::alike(FUNCTION, ("self", &self.re), ("values", &values.re));
        self.check_size(FUNCTION);
        let slices = slices.into_slices(&self.re.shape());
        let re = self.re.slice_assign(&slices, values.re);
        Self::from_like_parts((re, self.im.slice_assign(&slices, values.im)))
    }

    /// The same values in row-major order, in another shape, as [`Tensor::reshape`] gives them.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::ComplexTensor;
    ///
    /// let z = ComplexTensor::from(Tensor::<1>::ones([6], &Device::flex()));
    /// assert_eq!(z.reshape([2, -1]).dims(), [2, 3]);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn reshape<const D2: usize>(self, shape: impl ReshapeArgs<D2>) -> ComplexTensor<D2> {
        self.check_size("ComplexTensor::reshape");
        let re: Tensor<D2> = self.re.reshape(shape);
        let im = self.im.reshape(re.shape());
        ComplexTensor { re, im }
    }

    /// The tensor whose axis `i` is axis `axes[i]` of this one, as in [`Tensor::permute`].
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::ComplexTensor;
    ///
    /// let z = ComplexTensor::from(Tensor::<3>::ones([2, 3, 4], &Device::flex()));
    /// assert_eq!(z.permute([2, 0, 1]).dims(), [4, 2, 3]);
    /// ```
    #[must_use]
    pub fn permute(self, axes: [impl AsIndex; D]) -> Self {
        self.map_parts(|part| part.permute(axes))
    }

    /// Joins `tensors` along `dim`, as [`Tensor::cat`] does.
    ///
    /// # Panics
    ///
    /// Also if the dtypes or devices differ.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::ComplexTensor;
    ///
    /// let part = |value: f32| Tensor::<1>::from_floats([value], &Device::flex());
    /// let z = ComplexTensor::from_parts(part(3.0), part(4.0));
    /// let both = ComplexTensor::cat(vec![z.clone(), z.conj()], 0);
    /// assert_eq!(both.im().try_into_vec_as::<f32>().unwrap(), [4.0, -4.0]);
    /// ```
    #[track_caller]
    pub fn cat(tensors: Vec<Self>, dim: impl AsIndex) -> Self {
        const FUNCTION: &str = "ComplexTensor::cat";
        let Some(first) = tensors.first() else {
            panic!("{FUNCTION}: `tensors` is empty; it must hold at least one");
        };
        let mut joined = first.dims();
        let dim = check::axis(FUNCTION, &joined, dim.as_index());
        for (index, other) in tensors.iter().enumerate().skip(1) {
            let name = format!("tensors[{index}]");
            operand::alike(FUNCTION, ("tensors[0]", &first.re), (&name, &other.re));
            joined[dim] = joined[dim].saturating_add(other.dims()[dim]);
        }
        check::elements(FUNCTION, "`tensors`", &joined);
        let (re, im) = tensors.into_iter().map(Self::into_parts).unzip();
        Self::from_like_parts((Tensor::cat(re, dim), Tensor::cat(im, dim)))
    }
}
