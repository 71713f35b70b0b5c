//! A whole transform's loads and stores, as the general kernel takes them.

use super::{General, Way};
use crate::lower::{Builder, rows::Rows};
use crate::recipe::{
    Flow, Gain, GeneralEnd, GeneralTurn, Memory, Phasor, Samples, Signal, Spectrum, Weighting,
};
use crate::tile::Algebra;

impl General {
    /// Launches `flow`. Every spectrum is in natural order.
    pub fn launch(&self, builder: &mut Builder, rows: &Rows, flow: Flow) {
        let (ends, way) = match flow {
            Flow::Forward(signal, bins) => (
                [self.signal(signal, false), self.bins_out(bins)],
                Way::Forward,
            ),
            Flow::Backward(bins, signal) => (
                [self.bins_in(bins), self.signal(signal, true)],
                Way::Backward,
            ),
            Flow::Filter(input, response, output) => (
                [self.signal(input, false), self.signal(output, true)],
                self.turn(response, None),
            ),
            Flow::Trip(input, step, after, output) => (
                [self.signal(input, false), self.signal(output, true)],
                self.turn(step, Some(after)),
            ),
        };
        self.run(builder, rows, ends, way);
    }

    /// The product of the spectra of two signals, each in scratch memory. The first takes `gain`.
    pub fn products(
        &self,
        builder: &mut Builder,
        rows: &Rows,
        [first, second]: [Signal; 2],
        gain: Gain,
    ) -> Memory {
        let len = self.real_len().map_or(self.len, |len| len / 2 + 1);
        let [values, weights] = [(first, Some(gain)), (second, None)].map(|(signal, gain)| {
            let memory = self.scratch(builder, rows, len);
            let bins = Spectrum {
                gain,
                ..Spectrum::plain(memory.clone())
            };
            self.launch(builder, rows, Flow::Forward(signal, bins));
            memory.values
        });
        Memory {
            weighting: Weighting::Complex,
            ..Memory::weighted(values, weights)
        }
    }

    fn real_len(&self) -> Option<usize> {
        (self.algebra == Algebra::RealFourier).then_some(self.len)
    }

    fn signal(&self, signal: Signal, is_output: bool) -> GeneralEnd {
        let is_twisted = self.algebra == Algebra::TwistedFourier;
        GeneralEnd {
            samples: Some(match self.is_packed {
                true => Samples::Pairs,
                false => signal.samples,
            }),
            gain: Gain::uniform(1.0).conjugated_if(is_output),
            phasor: is_twisted.then_some((Phasor::Twist(self.len), true)),
            ..self.plain_end(signal.port.into_memory())
        }
    }

    fn bins(&self, bins: Spectrum) -> GeneralEnd {
        GeneralEnd {
            count: self.real_len().map_or(self.len, |len| len / 2 + 1),
            real_len: self.real_len(),
            gain: bins.gain.unwrap_or(Gain::uniform(1.0)),
            ..self.plain_end(bins.port.into_memory())
        }
    }

    fn bins_in(&self, bins: Spectrum) -> GeneralEnd {
        let end = self.bins(bins);
        GeneralEnd {
            mirror: self.real_len().map(|len| (end.count, len)),
            gain: end.gain.conjugated_if(true),
            ..end
        }
    }

    fn bins_out(&self, bins: Spectrum) -> GeneralEnd {
        let end = self.bins(bins);
        GeneralEnd {
            gain: self.unpacked(end.gain),
            ..end
        }
    }

    /// A product with `bins`, or the step that they compute if a gain follows it.
    pub(super) fn turn(&self, bins: Spectrum, after: Option<Gain>) -> Way {
        let before = bins.gain.unwrap_or(Gain::uniform(1.0));
        // Conjugating a bin before and after its product conjugates the response.
        let undoing = Gain::uniform(1.0).conjugated_if(before.conjugate);
        Way::Round(GeneralTurn {
            memory: bins.port.into_memory(),
            is_expression: after.is_some(),
            real_len: self.real_len(),
            gains: [
                self.unpacked(before),
                after.unwrap_or(undoing).conjugated_if(true),
            ],
        })
    }

    /// `gain`, for bins that unpacking may have doubled.
    fn unpacked(&self, gain: Gain) -> Gain {
        let factor = if self.is_packed { 0.5 } else { 1.0 };
        Gain {
            edge: gain.edge * factor,
            interior: gain.interior * factor,
            ..gain
        }
    }
}
