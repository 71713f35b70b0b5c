//! Complex tensors, as pairs of real ones.

mod arithmetic;

use burn::tensor::{DType, Device, Tensor};

use crate::operand;

/// A tensor of complex numbers.
///
/// Burn has no complex dtype, so this holds a real and an imaginary tensor. Gradients flow through
/// both as through any other tensor. `*` multiplies by a complex or a real tensor, and broadcasts.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::ComplexTensor;
///
/// let device = Device::flex();
/// let re = Tensor::<1>::from_floats([3.0], &device);
/// let im = Tensor::<1>::from_floats([4.0], &device);
/// let z = ComplexTensor::from_parts(re, im);
///
/// let power = z.clone() * z.conj();
/// assert_eq!(power.re().into_scalar::<f32>(), 25.0);
/// assert_eq!(power.im().into_scalar::<f32>(), 0.0);
/// ```
#[derive(Clone, Debug)]
pub struct ComplexTensor<const D: usize> {
    re: Tensor<D>,
    im: Tensor<D>,
}

impl<const D: usize> ComplexTensor<D> {
    /// The tensor `re + i·im`. Nothing is copied.
    ///
    /// # Panics
    ///
    /// If the parts differ in shape, dtype or device, or are not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn from_parts(re: Tensor<D>, im: Tensor<D>) -> Self {
        const FUNCTION: &str = "ComplexTensor::from_parts";
        operand::float(FUNCTION, "re", &re);
        operand::alike(FUNCTION, ("re", &re), ("im", &im));
        assert!(
            re.dims() == im.dims(),
            "{FUNCTION}: `re` has shape {:?} and `im` has shape {:?}; they must be the same",
            re.dims(),
            im.dims(),
        );
        Self { re, im }
    }

    /// For parts that one operation made, which are alike without a check.
    pub(crate) fn from_like_parts((re, im): (Tensor<D>, Tensor<D>)) -> Self {
        Self { re, im }
    }

    /// The real and the imaginary part.
    pub fn into_parts(self) -> (Tensor<D>, Tensor<D>) {
        (self.re, self.im)
    }

    /// The real part. It shares its storage with `self`.
    pub fn re(&self) -> Tensor<D> {
        self.re.clone()
    }

    /// The imaginary part. It shares its storage with `self`.
    pub fn im(&self) -> Tensor<D> {
        self.im.clone()
    }

    /// The length of each axis.
    pub fn dims(&self) -> [usize; D] {
        self.re.dims()
    }

    /// The dtype of each part.
    pub fn dtype(&self) -> DType {
        self.re.dtype()
    }

    /// The device that holds both parts.
    pub fn device(&self) -> Device {
        self.re.device()
    }
}

/// The imaginary part is one zero, broadcast.
///
/// # Panics
///
/// If the tensor is not F16, BF16, F32 or F64.
impl<const D: usize> From<Tensor<D>> for ComplexTensor<D> {
    #[track_caller]
    fn from(re: Tensor<D>) -> Self {
        operand::float("ComplexTensor::from", "re", &re);
        let zero = Tensor::<D>::zeros([1; D], (&re.device(), re.dtype()));
        let im = zero.expand(re.shape());
        Self { re, im }
    }
}
