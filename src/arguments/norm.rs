//! How a transform and its inverse share the factor 1/n.

use butterfly_plan::op::Direction;

/// Which direction of a transform is scaled by 1/n, as in NumPy and PyTorch.
///
/// A transform followed by its inverse is the identity when both take the same `Norm`.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let ones = Tensor::<1>::ones([4], &Device::flex());
/// let first_bin = |norm| fft::rfft(ones.clone(), 0, None, norm).re().max().into_scalar::<f32>();
/// assert_eq!([Norm::Backward, Norm::Ortho, Norm::Forward].map(first_bin), [4.0, 2.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Norm {
    /// The forward transform is unscaled, and the inverse is scaled by 1/n.
    #[default]
    Backward,
    /// Both are scaled by 1/√n, so both keep the L2 norm.
    Ortho,
    /// The forward transform is scaled by 1/n, and the inverse is unscaled.
    Forward,
}

impl Norm {
    /// The factor on a transform of `points` values in all.
    pub(crate) fn scale(self, direction: Direction, points: f64) -> f64 {
        match (self, direction) {
            (Self::Ortho, _) => points.sqrt().recip(),
            (Self::Backward, Direction::Inverse) | (Self::Forward, Direction::Forward) => {
                points.recip()
            }
            (Self::Backward, Direction::Forward) | (Self::Forward, Direction::Inverse) => 1.0,
        }
    }
}
