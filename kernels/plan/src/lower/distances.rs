//! The distances between two spectrograms, and their gradient.

use super::{Array, Builder};
use crate::op::{Distances, Side};
use crate::recipe::{Binding, Compared, Comparison, ComparisonWork, Memory};

/// The inputs are the two spectrograms.
pub fn terms(builder: &mut Builder, map: Distances, inputs: &[Array], output: &Array) {
    let compared = compared(map, inputs);
    let shares = builder.scratch(compared.compute, &[Compared::SUMS * compared.shares()]);
    let shares = Binding::new(shares.buffer, compared.compute, 1);
    for work in [
        ComparisonWork::Shares(shares),
        ComparisonWork::Terms(shares, row(output)),
    ] {
        let compared = compared.clone();
        builder.push(Box::new(Comparison { compared, work }));
    }
}

/// The inputs are the two spectrograms, the terms and their gradient.
pub fn gradient(
    builder: &mut Builder,
    (map, side): (Distances, Side),
    inputs: &[Array],
    output: &Array,
) {
    let work = ComparisonWork::Gradient {
        side,
        terms: [row(&inputs[2]), row(&inputs[3])],
        output: frames(output),
    };
    let compared = compared(map, inputs);
    builder.push(Box::new(Comparison { compared, work }));
}

fn compared(map: Distances, inputs: &[Array]) -> Compared {
    Compared {
        powers: [frames(&inputs[0]), frames(&inputs[1])],
        extents: [2, 1, 0].map(|dim| inputs[0].shape[dim]),
        min_power: map.min_power,
        compute: inputs[0].element.compute(),
    }
}

fn frames(spectrogram: &Array) -> Memory {
    Memory::from(&spectrogram.view(&[Some(1), Some(0)], &[2]))
}

fn row(terms: &Array) -> Memory {
    Memory::from(&terms.view(&[None], &[0]))
}
