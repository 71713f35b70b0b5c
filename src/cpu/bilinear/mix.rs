//! [`Form::Mix`](butterfly_plan::op::Form::Mix): a product of complex matrices at each mode.

use butterfly_plan::op::{BilinearMap, Operand};
use ndarray::{Array3, ArrayD, ArrayViewD, Axis, Zip};

use crate::cpu::{Float, vectorized};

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
    let modes = shape[2..].iter().product();
    let [mut re, mut im] = [(); 2].map(|()| Array3::<F>::zeros([shape[0], shape[1], modes]));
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
    let unfolded = |part: Array3<F>| part.into_shape_with_order(shape).expect("it is dense");
    vec![unfolded(re), unfolded(im)]
}

/// Dense copies of an operand's two parts.
fn matrices<F: Float>(
    parts: &[ArrayViewD<F>],
    transposed: bool,
    conjugated: bool,
) -> [ArrayD<F>; 2] {
    let [re, mut im] = [0, 1].map(|index| {
        let mut part = parts[index].view();
        if transposed {
            part.swap_axes(0, 1);
        }
        part.as_standard_layout().into_owned()
    });
    if conjugated {
        im.mapv_inplace(|value| -value);
    }
    [re, im]
}
