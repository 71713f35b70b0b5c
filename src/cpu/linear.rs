//! Runs a [`LinearMap`] as one pass for each of its axes.

use ndarray::{ArrayD, ArrayViewD};

use super::{Real, fourier, hadamard};
use crate::map::{LinearMap, MapAxis, Transform};

/// Applies `map` to its input parts, which share a shape. The outputs are in standard layout.
pub(crate) fn linear<F: Real>(map: &LinearMap, inputs: &[ArrayViewD<F>]) -> Vec<ArrayD<F>> {
    let mut passes = passes(map).into_iter();
    let (transform, axis) = passes.next().expect("a map has an axis");
    let first = along_axis(inputs, transform, axis, map.scale);
    passes.fold(first, |parts, (transform, axis)| {
        let views: Vec<_> = parts.iter().map(|part| part.view()).collect();
        along_axis(&views, transform, axis, 1.0)
    })
}

/// The transform of each axis, in the order that they run: a real axis is next to the real data.
fn passes(map: &LinearMap) -> Vec<(Transform, MapAxis)> {
    let along_others = match map.transform {
        Transform::RealToComplex { direction, .. } | Transform::ComplexToReal { direction, .. } => {
            Transform::Complex(direction)
        }
        Transform::Complex(_) | Transform::Hadamard => map.transform,
    };
    let mut passes: Vec<_> = map.axes.iter().map(|&axis| (along_others, axis)).collect();
    if let Some((along_last, _)) = passes.last_mut() {
        *along_last = map.transform;
    }
    if matches!(map.transform, Transform::RealToComplex { .. }) {
        passes.reverse();
    }
    passes
}

fn along_axis<F: Real>(
    inputs: &[ArrayViewD<F>],
    transform: Transform,
    axis: MapAxis,
    scale: f64,
) -> Vec<ArrayD<F>> {
    match transform {
        Transform::Complex(direction) => fourier::complex::<F, F>(inputs, axis, direction, scale),
        Transform::RealToComplex { .. } => fourier::from_real(inputs, axis, transform, scale),
        Transform::ComplexToReal { .. } => fourier::to_real(inputs, axis, transform, scale),
        Transform::Hadamard => hadamard::along_axis(inputs, axis, scale),
    }
}
