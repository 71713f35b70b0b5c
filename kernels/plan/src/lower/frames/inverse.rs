//! The inverse STFT: the adjoint in the signal, divided by the window's envelope.

use std::slice;

use super::Stft;
use crate::lower::{Array, Builder};
use crate::op::{BilinearMap, Envelope, Form};
use crate::recipe::{EnvelopeFactors, Memory, Stored, View, Weighting};

/// What happens to the sum of the windowed frames.
#[derive(Clone, Copy)]
pub enum Division<'a> {
    None,
    /// It is multiplied by the factors of an [`Envelope`].
    Factors(&'a Array),
    /// The kernel that adds the frames also adds the squared windows, and divides.
    InKernel,
}

impl Division<'_> {
    /// Where the sums go, if the signal lies in `view`.
    pub fn output(self, view: &View) -> Memory {
        let Self::Factors(factors) = self else {
            return view.into();
        };
        let [values, factors] =
            [view.clone(), factors.view(&[None], &[1])].map(|view| Stored::new(&[view]));
        Memory {
            weighting: Weighting::Masking,
            ..Memory::weighted(values, factors)
        }
    }
}

/// The inputs are the window and the two parts of the spectra.
pub fn istft(builder: &mut Builder, map: &BilinearMap, inputs: &[Array], output: &Array) {
    let Form::Frames(form) = map.form else {
        unreachable!("an inverse STFT has frames");
    };
    let (window, spectrum) = inputs.split_at(1);
    let stft = Stft::new(form, [slice::from_ref(output), window, spectrum]);
    // To divide in the kernel, each cube reads a whole frame's window, so the frame must be short.
    if stft.is_small(builder) && form.len <= Envelope::MAX_TAPS {
        return stft.synthesise(builder, Division::InKernel);
    }
    let shapes = [&window[0].shape[..], &[1, output.shape[1]]];
    let results = shapes.map(|shape| builder.scratch(stft.compute, shape));
    envelope(builder, Envelope::of(map), &window[0], &results);
    let [window, factors] = &results;
    Stft { window, ..stft }.synthesise(builder, Division::Factors(factors));
}

/// The outputs are the weights and the factors.
pub fn envelope(builder: &mut Builder, map: Envelope, window: &Array, outputs: &[Array]) {
    let row = |array: &Array| Memory::from(&array.view(&[None], &[array.shape.len() - 1]));
    builder.push(Box::new(EnvelopeFactors {
        map,
        taps: window.shape[0],
        window: row(window),
        weights: row(&outputs[0]),
        factors: row(&outputs[1]),
        compute: window.element.compute(),
    }));
}
