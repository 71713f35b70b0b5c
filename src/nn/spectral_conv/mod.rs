//! The layer of the Fourier neural operator, on one, two and three axes.

mod one_axis;
mod three_axes;
mod two_axes;

use burn::module::{Content, Initializer, Param};
use burn::tensor::{Device, Tensor};
use butterfly_plan::op::{Direction, LinearMap, Transform};

pub use self::one_axis::{SpectralConv1d, SpectralConv1dConfig};
pub use self::three_axes::{SpectralConv3d, SpectralConv3dConfig};
pub use self::two_axes::{SpectralConv2d, SpectralConv2dConfig};
use super::complex_weights::complex_weights;
use crate::check::{self, Axes, Fourier, MAX_LEN, fourier_map};
use crate::precision::widen;
use crate::{Norm, ops};

/// The two parts of weights of shape `[in, out, modes...]`.
#[track_caller]
fn init<const D: usize>(
    function: &str,
    shape: [usize; D],
    initializer: &Initializer,
    device: &Device,
) -> [Param<Tensor<D>>; 2] {
    for (dim, &len) in shape.iter().enumerate() {
        let name = match dim {
            0 | 1 => format!("channels[{dim}]"),
            _ if D == 3 => "modes".to_owned(),
            _ => format!("modes[{}]", dim - 2),
        };
        check::length(function, &name, len);
    }
    check::elements(function, "`channels` and `modes`", &shape);
    [(); 2].map(|()| initializer.init_with(shape, Some(shape[0]), Some(shape[1]), device))
}

#[track_caller]
fn forward<const D: usize>(
    function: &str,
    input: Tensor<D>,
    weight_re: &Param<Tensor<D>>,
    weight_im: &Param<Tensor<D>>,
) -> Tensor<D> {
    let (re, im) = complex_weights(function, &input, weight_re, weight_im);
    let (shape, layer) = (input.dims(), re.dims());
    let (d_input, d_output) = (layer[0], layer[1]);
    assert!(
        shape[1] == d_input && shape[2..].iter().all(|len| (1..=MAX_LEN).contains(len)),
        "{function}: `input` has shape {shape:?}; it must be [batch, {d_input}, ...], with each \
         axis of the grid from 1 to 2^27 ({MAX_LEN})"
    );

    // The shape of the output, and that of its spectrum.
    let (mut output, mut kept) = (shape, shape);
    (output[1], kept[1], kept[D - 1]) = (d_output, d_output, shape[D - 1] / 2 + 1);
    for dim in 2..D {
        kept[dim] = kept[dim].min(layer[dim]);
    }
    check::extent(function, "`input`", &shape, 2..D);
    check::extent(function, "`input` and the output channels", &output, 2..D);
    let (real, complex) = analysis(function, shape, kept);
    let (real_back, complex_back) = synthesis(function, output, kept);

    let dtype = input.dtype();
    let spectrum = ops::complex(&real, widen(input));
    let apply = |spectrum, map| ops::complex(map, spectrum);
    let spectrum = complex.iter().fold(spectrum, apply);
    let weights = (lowest(re, kept), lowest(im, kept));
    let spectrum = ops::mix(spectrum, weights);
    let spectrum = complex_back.iter().fold(spectrum, apply);
    ops::real(&real_back, spectrum).cast(dtype)
}

/// The maps from a grid to its `kept` modes: the last axis's, then the others' in order. Each axis
/// is pruned before the next is transformed.
#[track_caller]
fn analysis<const D: usize>(
    function: &str,
    mut shape: [usize; D],
    kept: [usize; D],
) -> (LinearMap, Vec<LinearMap>) {
    let mut maps = Vec::with_capacity(D - 2);
    for dim in (2..D).rev() {
        let axis = Axes::One(dim as isize, None);
        let mut map = fourier_map(function, Fourier::Rfft, &shape, axis, Norm::Backward);
        if dim < D - 1 {
            map.transform = Transform::LowModes {
                direction: Direction::Forward,
                reads_modes: false,
            };
        }
        (map.axes[0].output_len, shape[dim]) = (kept[dim], kept[dim]);
        maps.push(map);
    }
    (maps.remove(0), maps)
}

/// The way back from [`analysis`], on which the last axis's map comes last.
#[track_caller]
fn synthesis<const D: usize>(
    function: &str,
    shape: [usize; D],
    kept: [usize; D],
) -> (LinearMap, Vec<LinearMap>) {
    let (real, complex) = analysis(function, shape, kept);
    let real = LinearMap {
        // An interior bin also stands for its conjugate.
        transform: Transform::ComplexToReal {
            direction: Direction::Inverse,
            interior_weight: 2.0,
        },
        scale: shape[2..].iter().map(|&len| 1.0 / len as f64).product(),
        ..real.adjoint()
    };
    (real, complex.iter().rev().map(LinearMap::adjoint).collect())
}

/// The weights of the `kept` modes. Nothing is sliced unless the grid has too few frequencies.
fn lowest<const D: usize>(mut weights: Tensor<D>, kept: [usize; D]) -> Tensor<D> {
    let layer = weights.dims();
    for dim in (2..D).filter(|&dim| kept[dim] < layer[dim]) {
        let start = match dim == D - 1 {
            true => 0,
            false => layer[dim] / 2 - kept[dim] / 2,
        };
        weights = weights.narrow(dim, start, kept[dim]);
    }
    weights
}

fn describe<const D: usize>(weight: &Param<Tensor<D>>, content: Content) -> Option<Content> {
    let shape: [usize; D] = weight.lazy_shape().dims();
    // As the configuration holds it.
    let modes = match &shape[2..] {
        [modes] => modes.to_string(),
        modes => format!("{modes:?}"),
    };
    content
        .add("ch_in", &shape[0])
        .add("ch_out", &shape[1])
        .add("modes", &modes)
        .optional()
}
