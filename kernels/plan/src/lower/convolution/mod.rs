//! Convolutions of real signals, as a direct sum or through the FFT.

mod direct;
mod segments;
mod spectral;

use self::segments::Lens;
use super::{Array, Builder, array::broadcast};
use crate::Element;
use crate::op::{BilinearMap, Convolution, Operand};

/// An array and the gate that may follow it, broadcast to the other operands' rows.
struct Gated {
    parts: Vec<Array>,
    /// Whether it is taken backwards.
    reversed: bool,
}

/// output\[t\] = Σ kernel\[j\]·signal\[t + offset - j\] along `dim`. Rows that fall on one row of the
/// output are summed. Unless the signal is periodic, the kernel is the shorter input.
struct Convolving {
    signal: Gated,
    kernel: Gated,
    output: Gated,
    dim: usize,
    lens: Lens,
    period: Option<usize>,
    compute: Element,
}

/// Both gradients of a convolution are convolutions too, with an operand taken backwards.
pub fn lower(builder: &mut Builder, map: &BilinearMap, form: Convolution, operands: [&[Array]; 3]) {
    let Convolution {
        dim,
        period,
        reversed,
        ..
    } = form;
    let [signal, weights, result] = broadcast(operands, dim);
    let [taps, results] = [&weights, &result].map(|parts| parts[0].shape[dim] as isize);
    let offset = form.offset as isize;
    let (factors, offset) = match map.output {
        Operand::Result => (
            [(signal, false), (weights, reversed), (result, false)],
            offset,
        ),
        Operand::Signal => (
            [(result, false), (weights, !reversed), (signal, false)],
            taps - 1 - offset,
        ),
        Operand::Weights => (
            [(signal, false), (result, true), (weights, !reversed)],
            results + offset - taps,
        ),
    };
    let [mut signal, mut kernel, output] =
        factors.map(|(parts, reversed)| Gated { parts, reversed });
    let len = |gated: &Gated| gated.parts[0].shape[dim];
    if period.is_none() && len(&kernel) > len(&signal) {
        std::mem::swap(&mut signal, &mut kernel);
    }
    let operands = Convolving {
        lens: Lens {
            signal: len(&signal),
            kernel: len(&kernel),
            output: len(&output),
            offset,
            periodic: period.is_some(),
        },
        compute: output.parts[0].element.compute(),
        signal,
        kernel,
        output,
        dim,
        period,
    };
    match map.is_direct() {
        true => direct::lower(builder, &operands),
        false => spectral::lower(builder, operands),
    }
}

impl Convolving {
    /// The parts of the signal, of the kernel and of the output.
    fn parts(&self) -> [&[Array]; 3] {
        [&self.signal, &self.kernel, &self.output].map(|gated| &gated.parts[..])
    }
}
