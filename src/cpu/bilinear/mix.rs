//! [`Form::Mix`](crate::map::Form::Mix): a product of complex matrices at each mode.

use ndarray::{Array3, ArrayD, ArrayViewD, Axis, Ix3, Zip};

use crate::cpu::{Float, vectorized};
use crate::map::{BilinearMap, Operand};

/// Each operand is output\[p, q\] = Σ left\[p, r\]·right\[q, r\], where a gradient conjugates the
/// input that is not the result's.
pub(super) fn mix<F: Float>(map: &BilinearMap, inputs: &[ArrayViewD<F>]) -> Vec<ArrayD<F>> {
    let (first, second) = inputs.split_at(2);
    let (left, right) = match map.output {
        Operand::Result => (matrices(first, false, false), matrices(second, true, false)),
        Operand::Signal => (matrices(second, false, false), matrices(first, false, true)),
        Operand::Weights => (matrices(first, true, true), matrices(second, true, false)),
    };
    let shape = map.shape(map.output);
    let (shape, modes) = ([shape[0], shape[1], shape[2]], shape[2]);
    let [mut re, mut im] = [(); 2].map(|()| Array3::<F>::zeros(shape));
    let run = left[0].len() / shape[0];
    let [left, right] = [&left, &right].map(|parts| {
        parts
            .each_ref()
            .map(|part| part.as_slice().expect("it is in standard layout"))
    });
    Zip::indexed(re.lanes_mut(Axis(2)))
        .and(im.lanes_mut(Axis(2)))
        .par_for_each(|(p, q), re, im| {
            let [re, im] = [re, im].map(|lane| lane.into_slice().expect("the last axis is dense"));
            vectorized(
                #[inline(always)]
                || {
                    for start in (0..run).step_by(modes) {
                        let [a, b] = left.map(|part| &part[p * run + start..][..modes]);
                        let [c, d] = right.map(|part| &part[q * run + start..][..modes]);
                        for m in 0..modes {
                            re[m] = re[m] + (a[m] * c[m] - b[m] * d[m]);
                            im[m] = im[m] + (a[m] * d[m] + b[m] * c[m]);
                        }
                    }
                },
            );
        });
    vec![re.into_dyn(), im.into_dyn()]
}

/// Dense copies of an operand's two parts.
fn matrices<F: Float>(
    parts: &[ArrayViewD<F>],
    transposed: bool,
    conjugated: bool,
) -> [Array3<F>; 2] {
    let [re, mut im] = [0, 1].map(|index| {
        let part = parts[index]
            .view()
            .into_dimensionality::<Ix3>()
            .expect("a mix has three axes");
        let order = if transposed { [1, 0, 2] } else { [0, 1, 2] };
        part.permuted_axes(order).as_standard_layout().into_owned()
    });
    if conjugated {
        im.mapv_inplace(|value| -value);
    }
    [re, im]
}
