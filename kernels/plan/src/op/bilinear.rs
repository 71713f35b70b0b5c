//! Maps that are linear in each of two float operands, closed under the gradient.
//!
//! A [`Form`] makes a result from a signal and weights. The gradient of either, given the result's,
//! is linear in that gradient and in the other operand. So one description serves all three maps,
//! which differ only in the [`Operand`] that they output.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::{HadamardShape, hashable};

/// A convolution is a direct sum, on every backend, if an operand has at most this many values.
/// The GPU's kernel has room for up to 32.
const MAX_DIRECT_LEN: usize = 16;

/// One of the three arrays of a [`Form`]. As an input, `Result` is the result's gradient.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Operand {
    /// What is transformed.
    Signal,
    /// A kernel, a response, a window or a matrix.
    Weights,
    /// What the form makes of the two.
    Result,
}

/// result\[t\] = Σ w\[j\]·signal\[t + `offset` - j\] along `dim`, the signal being zero off its ends.
///
/// The other axes of the signal and the weights broadcast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Convolution {
    /// The transformed axis.
    pub dim: usize,
    /// Anything from 0 to one less than the weights' length.
    pub offset: usize,
    /// Whether w is the weights backwards, as in a correlation.
    pub reversed: bool,
    /// The signal's index is taken modulo this. No operand is longer.
    pub period: Option<usize>,
    /// Whether the signal, and whether the result, has a gate: a further input of its shape, which
    /// multiplies it as it is read or written. Only where neither of the two is broadcast.
    pub gates: [bool; 2],
}

/// result = irfft(rfft(signal, `len`)·weights, `len`) along `dim`, cut to the result's length.
///
/// The weights are complex, with `len / 2 + 1` bins, and the other axes broadcast. The signal and
/// the result are at most `len` long, which has no prime factor above 13.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Filter {
    /// The transformed axis.
    pub dim: usize,
    /// The length of the Fourier transform.
    pub len: usize,
}

impl Filter {
    /// Whether `len` has only the prime factors that a filter may have.
    pub fn takes(len: usize) -> bool {
        crate::tile::is_smooth(len, 13)
    }
}

/// result\[b, f, k\] = `scale`·c·Σ w\[j\]·signal\[b, f·`hop` + j - `pad`\]·exp(-2πi·jk/`len`).
///
/// The signal is `[batch, samples]` and the complex result `[batch, frames, len / 2 + 1]`, with any
/// number of frames. w is the weights, `[taps]`, after `(len - taps) / 2` zeros and padded to `len`.
/// c is `interior_weight` for bins 0 < k < `len` / 2, and otherwise 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Frames {
    /// The length of the Fourier transform.
    pub len: usize,
    /// How far each frame lies after the one before.
    pub hop: usize,
    /// How far the first frame starts before the signal: at most `len / 2`.
    pub pad: usize,
    /// Whether the signal is mirrored about its first and last samples, rather than zero, off its
    /// ends. It is then longer than `pad`, and no frame reaches more than `pad` past its end.
    pub reflect: bool,
    /// c for the interior bins.
    pub interior_weight: f64,
    /// The factor on every result.
    pub scale: f64,
}

/// result = `scale`·H(weights ⊙ signal) along `dim`, or weights ⊙ `scale`·H(signal).
///
/// The weights have the signal's rank, with length 1 on every other axis.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rotation {
    /// The transformed axis.
    pub dim: usize,
    /// The matrix H.
    pub shape: HadamardShape,
    /// The factor on every result.
    pub scale: f64,
    /// Whether the weights come after the transform.
    pub weights_last: bool,
    /// Whether every weight is 1 or -1, so that a product with one is exact in the operands' type.
    pub weights_are_signs: bool,
}

impl Hash for Frames {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.len, self.hop, self.pad, hashable(self.scale)).hash(state);
    }
}

impl Hash for Rotation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.dim, &self.shape, self.weights_last).hash(state);
    }
}

/// How a result follows from a signal and weights.
#[derive(Clone, Debug, PartialEq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Form {
    /// A convolution or a correlation.
    Convolution(Convolution),
    /// A product with a frequency response.
    Filter(Filter),
    /// A short-time Fourier transform.
    Frames(Frames),
    /// A Hadamard transform beside a diagonal matrix.
    Rotation(Rotation),
    /// result\[b, o, m\] = Σ signal\[b, i, m\]·weights\[i, o, m\] over i. All three are complex, and m
    /// stands for one or more axes.
    Mix,
    /// result\[b, i, k\] = Σ signal\[b, i, j\]·weights\[b, j, k\] over j. All three are complex.
    Matmul,
}

/// One operand of a form from the other two. An output that the form broadcasts is summed.
///
/// The inputs are the parts of the other two operands, in [`Operand`]'s order, and then the gates. They
/// share a dtype with the output. Only the signal of [`Frames`] may be integers instead.
#[derive(Clone, Debug, PartialEq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BilinearMap {
    /// How the three operands are related.
    pub form: Form,
    /// The shape of each part of each operand, in [`Operand`]'s order.
    pub shapes: [Vec<usize>; 3],
    /// The operand that is computed.
    pub output: Operand,
}

impl BilinearMap {
    /// The shape of each part of `operand`.
    pub fn shape(&self, operand: Operand) -> &[usize] {
        &self.shapes[operand as usize]
    }

    /// How many real tensors an operand is: two if it is complex, the real part first.
    pub fn parts(&self, operand: Operand) -> usize {
        match (&self.form, operand) {
            (Form::Filter(_), Operand::Weights)
            | (Form::Frames(_), Operand::Result)
            | (Form::Mix | Form::Matmul, _) => 2,
            _ => 1,
        }
    }

    /// The operands that have a gate, in the order of those inputs.
    pub fn gated(&self) -> impl Iterator<Item = Operand> + use<> {
        let gates = match self.form {
            Form::Convolution(form) => form.gates,
            _ => [false; 2],
        };
        let operands = [Operand::Signal, Operand::Result].into_iter().zip(gates);
        operands.filter_map(|(operand, gated)| gated.then_some(operand))
    }

    /// The operands that the map reads.
    pub fn inputs(&self) -> [Operand; 2] {
        match self.output {
            Operand::Signal => [Operand::Weights, Operand::Result],
            Operand::Weights => [Operand::Signal, Operand::Result],
            Operand::Result => [Operand::Signal, Operand::Weights],
        }
    }

    /// Whether this is a convolution that is short enough for a direct sum. Its gradients then are.
    pub fn is_direct(&self) -> bool {
        let Form::Convolution(form) = self.form else {
            return false;
        };
        let [samples, taps, results] = self.shapes.each_ref().map(|shape| shape[form.dim]);
        let shortest = match form.period {
            // A periodic operand is never short. The signal is one here, and the result in a gradient.
            Some(_) => samples.max(results),
            None => samples.min(results),
        };
        shortest.min(taps) <= MAX_DIRECT_LEN
    }

    /// Cuts a convolution's weights to those that meet a sample in some result, and returns their
    /// range. The caller must cut the weights themselves to it.
    pub fn keep_reaching_taps(&mut self) -> Range<usize> {
        let Form::Convolution(form) = &mut self.form else {
            unreachable!("only a convolution has taps");
        };
        let [samples, taps, results] = self.shapes.each_ref().map(|shape| shape[form.dim]);
        if form.period.is_some() {
            return 0..taps;
        }
        let lags = (form.offset + 1).saturating_sub(samples)..taps.min(form.offset + results);
        form.offset -= lags.start;
        self.shapes[Operand::Weights as usize][form.dim] = lags.len();
        match form.reversed {
            true => taps - lags.end..taps - lags.start,
            false => lags,
        }
    }

    /// The map to the gradient of input `operand`. It reads the other input, and the output's
    /// gradient in the output's place.
    pub fn gradient(&self, operand: Operand) -> Self {
        Self {
            output: operand,
            ..self.clone()
        }
    }
}
