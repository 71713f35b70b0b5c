//! The invariants of a [`LinearMap`].

use burn_ir::TensorIr;

use super::{Checked, are_floats, finite, have_shapes, is_integer, shape};
use crate::check::MAX_LEN;
use crate::map::{LinearMap, MapAxis, Transform};

pub fn check(map: &LinearMap, inputs: &[TensorIr]) -> Checked {
    let x = &inputs[0].shape[..];
    have_shapes(inputs, &vec![x; map.adjoint().output_parts()])?;
    let takes_samples =
        matches!(map.transform, Transform::RealToComplex { .. }) && map.axes.len() == 1;
    if !(takes_samples && is_integer(&inputs[0])) {
        are_floats(inputs)?;
    }
    finite("scale", map.scale)?;
    axes(&map.axes, x)?;

    match map.transform {
        Transform::Complex(_) => Ok(()),
        Transform::RealToComplex {
            interior_weight, ..
        }
        | Transform::ComplexToReal {
            interior_weight, ..
        } => finite("interior_weight", interior_weight),
        Transform::LowModes { reads_modes, .. } => {
            let axis = one_axis(map)?;
            let (modes, values) = match reads_modes {
                true => (axis.input_len, axis.output_len),
                false => (axis.output_len, axis.input_len),
            };
            require!(
                modes <= axis.len && values == axis.len,
                "{axis:?} must have at most `len` modes at one end, and `len` values at the other"
            );
            Ok(())
        }
        Transform::Hadamard(ref blocks) => shape::hadamard(x, whole_axis(map)?, blocks).map(drop),
        Transform::Zeta(_) => shape::stages(x, whole_axis(map)?).map(drop),
    }
}

fn axes(axes: &[MapAxis], x: &[usize]) -> Checked {
    shape::within("the number of axes", axes.len(), 1..=x.len())?;
    let (mut transformed, mut is_seen) = (x.to_vec(), vec![false; x.len()]);
    for axis in axes {
        let (dim, len) = (axis.dim, shape::axis(x, axis.dim)?);
        require!(!is_seen[dim], "the map names axis {dim} twice");
        require!(
            axis.input_len == len,
            "`input_len` = {} must be the length {len} of axis {dim}",
            axis.input_len,
        );
        shape::within("`len`", axis.len, 1..=MAX_LEN)?;
        (transformed[dim], is_seen[dim]) = (axis.len, true);
    }
    axes.iter()
        .try_for_each(|axis| shape::rows(&transformed, axis.dim, axis.len))
}

fn one_axis(map: &LinearMap) -> Checked<MapAxis> {
    let count = map.axes.len();
    require!(
        count == 1,
        "the map has {count} axes; this transform takes one"
    );
    Ok(map.axes[0])
}

fn whole_axis(map: &LinearMap) -> Checked<usize> {
    let axis = one_axis(map)?;
    require!(
        axis.input_len == axis.len && axis.output_len == axis.len,
        "{axis:?} must be neither cut nor padded"
    );
    Ok(axis.dim)
}
