//! A transform, an element-wise step and the inverse, with the spectrum of the last axis in registers.

use std::iter::zip;

use super::{RoundTrip, along_axes, groups, round_trip, sizes};
use crate::Error;
use crate::lower::{Array, Builder, rows::Rows};
use crate::op::Direction::{self, Forward, Inverse};
use crate::op::{Filter, LinearMap, MapAxis, Transform};
use crate::recipe::{Flow, Gain, Memory};
use crate::tile::{Algebra, Trip};

/// Takes `input` through the first map, the step that `spectrum` stands for, and the second map.
pub fn there_and_back(
    builder: &mut Builder,
    maps: [&LinearMap; 2],
    [input, spectrum, output]: [Vec<Array>; 3],
) -> Result<(), Error> {
    let [there, back] = maps;
    require!(
        are_inverse(there, back),
        "the maps are not a transform and its inverse"
    );
    let (_, dims) = groups(builder, there, &input[0], &spectrum[0])
        .pop()
        .expect("a map has an axis");
    let index = there.axes.iter().position(|axis| axis.dim == dims[0]);
    let index = index.expect("a group holds the map's axes");
    let MapAxis { dim, len, .. } = there.axes[index];
    require!(
        dims.len() == 1 && Filter::takes(len),
        "the last axis shares its tile, or takes Bluestein's algorithm"
    );
    if there.axes.len() == 1 {
        last_axis(
            builder,
            (dim, len, there.transform.direction()),
            maps.map(gain),
            [&input, &spectrum, &output],
        );
        return Ok(());
    }

    let compute = output[0].element.compute();
    let is_real_image = input.len() == 1 && there.axes.len() == 2;
    let scratch = |builder: &mut Builder, len: usize| {
        let mut shape = spectrum[0].shape.clone();
        shape[dim] = len;
        // A complex inverse swaps the parts, which takes two arrays.
        match is_real_image {
            true => vec![builder.complex_scratch(compute, &shape)],
            false => Vec::from([(); 2].map(|()| builder.scratch(compute, &shape))),
        }
    };
    let [there_outside, back_outside] = maps.map(|map| {
        let mut outside = map.clone();
        outside.axes.remove(index);
        outside
    });
    let lens = [input[0].shape[dim].min(len), output[0].shape[dim]];
    let before = scratch(builder, lens[0]);
    let after = match lens[0] == lens[1] {
        true => before.clone(),
        false => scratch(builder, lens[1]),
    };
    let mut input = input;
    input.iter_mut().for_each(|part| part.shape[dim] = lens[0]);
    along_axes(builder, &there_outside, input, before.clone());
    last_axis(
        builder,
        (dim, len, there.transform.direction()),
        [Gain::uniform(1.0); 2],
        [&before, &spectrum, &after],
    );
    along_axes(builder, &back_outside, after, output);
    Ok(())
}

/// Whether every bin that `there` makes reaches `back`, and that one pads nothing.
fn are_inverse(there: &LinearMap, back: &LinearMap) -> bool {
    let are_opposite = matches!(
        (&there.transform, &back.transform),
        (Transform::Complex(Forward), Transform::Complex(Inverse))
            | (Transform::Complex(Inverse), Transform::Complex(Forward))
            | (
                Transform::RealToComplex {
                    direction: Forward,
                    ..
                },
                Transform::ComplexToReal {
                    direction: Inverse,
                    ..
                },
            )
    );
    let are_alike = |(index, (a, b)): (usize, (&MapAxis, &MapAxis))| {
        let bins = match index + 1 == there.axes.len() {
            true => there.transform.lens(a.len)[1],
            false => a.len,
        };
        (a.dim, a.len, a.output_len) == (b.dim, b.len, bins) && b.output_len <= b.len
    };
    are_opposite
        && there.axes.len() == back.axes.len()
        && zip(&there.axes, &back.axes).enumerate().all(are_alike)
}

fn gain(map: &LinearMap) -> Gain {
    Gain {
        interior: map.scale * map.transform.kernel_weight(),
        ..Gain::uniform(map.scale)
    }
}

fn last_axis(
    builder: &mut Builder,
    (dim, len, direction): (usize, usize, Direction),
    [there, back]: [Gain; 2],
    [input, spectrum, output]: [&[Array]; 3],
) {
    let rows = Rows::with_others(input, output, spectrum, &[dim]);
    let algebra = match input.len() * input[0].width {
        1 => Algebra::RealFourier,
        _ => Algebra::ComplexFourier,
    };
    let compute = output[0].element.compute();
    let [value_bytes, number_bytes] = sizes(input[0].element, compute);
    let request = round_trip(
        algebra,
        Trip::Stepped,
        len,
        [value_bytes, number_bytes * input[0].width],
        &rows,
    );
    let passes = RoundTrip::new(builder, request, compute, rows.count());
    let memory = |parts| {
        let mut views = rows.views(parts);
        // Swapping the parts everywhere swaps the two directions.
        if direction == Inverse {
            views.reverse();
        }
        Memory::of(&views)
    };
    let flow = Flow::Trip(
        passes.signal(memory(input)),
        passes.spectrum(memory(spectrum), there),
        back,
        passes.signal(memory(output)),
    );
    passes.launch(builder, &rows, flow, None);
}
