//! The steps that run a Fourier plan in either direction, or there and back.

use std::sync::Arc;

use crate::Element;
use crate::lower::chains::{self, Between};
use crate::lower::{Builder, rows::Rows, sum::PartialSums};
use crate::recipe::{
    Binding, Flow, Folding, FourierWork, FramePass, Gain, Port, Samples, Signal, Spectrum,
    SpectrumProducts, Step, Table, View,
};
use crate::tile::{Plan, Request};

/// A plan of complex values, with what it was made for.
#[derive(Clone)]
pub struct FourierPasses {
    pub request: Request,
    pub plan: Arc<Plan>,
    /// The type of the arithmetic.
    pub compute: Element,
}

/// The sizes that a [`Request`] takes, for a signal that is stored as `stored`. An integer counts as
/// the nearest float that `compute` serves.
pub fn sizes(stored: Element, compute: Element) -> [usize; 2] {
    let size = compute.size();
    [2 * size, stored.size().clamp(size / 2, size)]
}

impl FourierPasses {
    /// For a length with no prime factor above 13.
    pub fn smooth(builder: &Builder, request: Request, compute: Element) -> Self {
        Self {
            plan: builder.smooth_plan(&request),
            request,
            compute,
        }
    }

    /// The signal at `port`. Real samples travel in pairs, in one access if memory allows that.
    pub fn signal(&self, port: impl Into<Port>) -> Signal {
        let signal = Signal::plain(port);
        if !self.request.packs_pairs() {
            return signal;
        }
        let memory = signal
            .port
            .memory()
            .filter(|_| self.plan.has_adjacent_pairs());
        match memory.and_then(|memory| memory.in_pairs(self.request.lens[0])) {
            Some(pairs) => Signal::plain(pairs),
            None => Signal {
                samples: Samples::Pairs,
                ..signal
            },
        }
    }

    /// The spectrum at `port`, in natural order.
    pub fn spectrum(&self, port: impl Into<Port>, gain: Gain) -> Spectrum {
        let is_folded = self.request.is_real() && !self.plan.has_adjacent_pairs();
        Spectrum {
            port: port.into(),
            gain: Some(gain),
            folding: is_folded.then(|| Folding {
                lens: self.request.lens.clone(),
                period: self.plan.mirror_period,
            }),
        }
    }

    /// Launches the whole plan. Partial results wait in `array`, or else in scratch memory.
    pub fn launch(&self, builder: &mut Builder, rows: &Rows, flow: Flow, array: Option<&View>) {
        let last = self.last();
        if last == 0 {
            let step = self.step(builder, rows, 0, flow);
            return chains::launch(builder, vec![step], None);
        }
        let ways = 1 + usize::from(matches!(flow, Flow::Filter(..) | Flow::Trip(..)));
        let work = (&*self.plan, ways * last + 1);
        let Between { view, chain } = match array {
            Some(view) => Between::array(builder, work, rows, view),
            None => Between::scratch(builder, work, rows, (self.compute, 2)),
        };
        let partial = || Signal::plain(&view);
        let (input, middle, output) = match flow {
            Flow::Forward(input, bins) => (Some(input), Flow::Forward(partial(), bins), None),
            Flow::Backward(bins, output) => (None, Flow::Backward(bins, partial()), Some(output)),
            Flow::Filter(input, response, output) => {
                let middle = Flow::Filter(partial(), response, partial());
                (Some(input), middle, Some(output))
            }
            Flow::Trip(input, step, gain, output) => {
                let middle = Flow::Trip(partial(), step, gain, partial());
                (Some(input), middle, Some(output))
            }
        };
        let mut steps = input.map_or(Vec::new(), |input| self.enter(builder, rows, input, &view));
        steps.push(self.step(builder, rows, last, middle));
        if let Some(output) = output {
            for index in (0..last).rev() {
                let signal = if index == 0 {
                    output.clone()
                } else {
                    partial()
                };
                let flow = Flow::Backward(Spectrum::plain(&view), signal);
                steps.push(self.step(builder, rows, index, flow));
            }
        }
        chains::launch(builder, steps, chain);
    }

    /// Adds the product of the spectra of two signals to `partial`, which `sums` describes.
    pub fn add_products(
        &self,
        builder: &mut Builder,
        rows: &Rows,
        (mut signals, conjugates_first): ([Signal; 2], bool),
        (partial, sums): (&PartialSums, Spectrum),
    ) {
        if self.last() > 0 {
            signals = signals.map(|signal| {
                let view = rows.scratch(builder, self.plan.scratch_len(), self.compute, 2);
                let steps = self.enter(builder, rows, signal, &view);
                chains::launch(builder, steps, None);
                Signal::plain(&view)
            });
        }
        let twiddles = self.twiddles(builder, self.last());
        builder.push(Box::new(SpectrumProducts {
            pass: self.plan.passes[self.last()].clone(),
            twiddles,
            signals,
            conjugates_first,
            rows: rows.extents(),
            sums,
            sum_rows: partial.rows.extents(),
        }));
    }

    /// Pass number `index` as a step.
    pub fn step(
        &self,
        builder: &mut Builder,
        rows: &Rows,
        index: usize,
        flow: Flow,
    ) -> Step<FourierWork> {
        Step {
            pass: self.plan.passes[index].clone(),
            rows: rows.extents(),
            work: FourierWork {
                flow,
                twiddles: self.twiddles(builder, index),
            },
        }
    }

    /// Every pass forward but the last, from `input` into `view`.
    fn enter(
        &self,
        builder: &mut Builder,
        rows: &Rows,
        input: Signal,
        view: &View,
    ) -> Vec<Step<FourierWork>> {
        let mut input = Some(input);
        let step = |index| {
            let signal = input.take().unwrap_or_else(|| Signal::plain(view));
            self.step(
                builder,
                rows,
                index,
                Flow::Forward(signal, Spectrum::plain(view)),
            )
        };
        (0..self.last()).map(step).collect()
    }

    /// The only pass, if there is but one.
    pub fn single(&self, builder: &mut Builder) -> Option<FramePass> {
        let [pass] = &self.plan.passes[..] else {
            return None;
        };
        Some(FramePass {
            pass: pass.clone(),
            twiddles: self.twiddles(builder, 0),
        })
    }

    fn twiddles(&self, builder: &mut Builder, index: usize) -> Binding {
        let table = Table::Twiddles(self.plan.passes[index].clone(), self.compute);
        Binding::new(builder.table(table), self.compute, 2)
    }

    fn last(&self) -> usize {
        self.plan.passes.len() - 1
    }
}
