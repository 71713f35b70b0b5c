//! The kernels of an STFT loss.

use butterfly_plan::op::{Distances, Side};
use butterfly_plan::recipe::{Comparison, ComparisonWork};
use cubecl::prelude::*;

use super::on_grid;
use crate::run::{Binder, binder::DeviceMemory, storage};
use crate::steps::Operand;
use crate::steps::distances::{SpectrogramsLaunch, gradient_kernel, shares_kernel, terms_kernel};

type Own = DeviceMemory<Operand<0>>;
type Other = DeviceMemory<Operand<1>>;
type Terms = DeviceMemory<Operand<2>>;
type Gradient = DeviceMemory<Operand<3>>;
type Output = DeviceMemory<Operand<4>>;

/// It requires what [`launch`](super::launch) does.
pub unsafe fn comparison(binder: &Binder, Comparison { compared, work }: &Comparison) {
    let (compute, bins) = (storage(compared.compute), &compared.extents[..1]);
    let scalar = |value: f64| InputScalar::new(value, compute);
    let scale = scalar(0.5 / compared.count() as f64);
    let spectrograms = |own: Side| {
        SpectrogramsLaunch::new(
            binder.memory(&compared.powers[own as usize], bins),
            binder.memory(&compared.powers[1 - own as usize], bins),
            compared.extents.into_iter().collect(),
            compared.count(),
            scalar(compared.min_power),
        )
    };
    // SAFETY: the kernels keep to the spectrograms' elements, the cubes' shares and the terms.
    unsafe {
        match work {
            ComparisonWork::Shares(shares) => on_grid!(
                binder,
                shares_kernel::launch_unchecked::<Own, Other>,
                spectrograms(Side::Prediction),
                binder.buffer(*shares),
                compared.shares(),
                compute,
            ),
            ComparisonWork::Terms(shares, terms) => on_grid!(
                binder,
                terms_kernel::launch_unchecked::<Terms>,
                binder.buffer(*shares),
                binder.memory(terms, &[Distances::TERMS]),
                compared.shares(),
                scale,
                scalar(compared.compute.least_normal()),
                compute,
            ),
            ComparisonWork::Gradient {
                side,
                terms,
                output,
            } => on_grid!(
                binder,
                gradient_kernel::launch_unchecked::<Own, Other, Terms, Gradient, Output>,
                spectrograms(*side),
                binder.memory(&terms[0], &[Distances::TERMS]),
                binder.memory(&terms[1], &[Distances::TERMS]),
                binder.memory(output, bins),
                scale,
                *side == Side::Target,
                compute,
            ),
        }
    }
}
