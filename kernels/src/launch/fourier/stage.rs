//! One stage of a Fourier transform: a single axis, or several that share a tile.

use std::sync::Arc;

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    Direction, FourierAxis, FourierKind,
    pass::{Chirp, Gain, Passes, Signal, Spectrum},
};
use crate::{
    Error,
    io::{Folding, Samples},
    launch::{
        cache::{Prepared, Tables, prepare},
        grid::Grid,
        rows::Rows,
        view::View,
    },
    plan::{self, Bluestein, Request},
};

#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub kind: FourierKind,
    pub direction: Direction,
    /// The main axis first.
    pub axes: &'a [FourierAxis],
    pub scale: f64,
    pub compute: ElemType,
    /// The size of a number in the whole transform's input.
    pub element_bytes: usize,
    /// For several axes: the interleaving for which they were found to fit a tile.
    pub neighbours: Option<usize>,
}

impl Stage<'_> {
    /// Whether one tile holds all of the stage's axes.
    pub fn fits_a_tile(&self, client: &Client) -> bool {
        self.prepare_direct(client, self.request([1; 2])).is_some()
    }

    /// `input` and `output` may be the same slice.
    pub fn run(
        &self,
        client: &Client,
        input: &[TensorHandle],
        output: &[TensorHandle],
    ) -> Result<(), Error> {
        let dims: Vec<usize> = self.axes.iter().map(|axis| axis.dim).collect();
        let rows = Rows::new(input, output, &dims)?;
        let request = self.request([rows.input_neighbours, rows.output_neighbours]);
        let (prepared, bluestein) = match self.prepare_direct(client, request.clone()) {
            Some(prepared) => (prepared, None),
            None => {
                let bluestein = self.bluestein();
                let tables = Tables::Bluestein(self.compute, bluestein);
                let prepared = prepare(client, bluestein.request(&request), tables);
                (
                    prepared.expect("padded lengths have plans"),
                    Some(bluestein),
                )
            }
        };

        let (sources, sinks) = (rows.views(input), rows.views(output));
        let in_place = std::ptr::eq(input, output);
        let ends = [&sources[..], if in_place { &sources } else { &sinks }];
        let passes = Passes {
            client,
            grid: Grid::new(client, &rows, &prepared.plan, sources.iter().chain(&sinks))?,
            prepared: &prepared,
            compute: self.compute,
        };
        let scratch = (passes.last() > 0)
            .then(|| rows.scratch(client, prepared.plan.scratch_len(), self.compute, 2));
        match bluestein {
            None => self.run_direct(&passes, &request, ends, scratch.as_slice()),
            Some(bluestein) => self.run_bluestein(&passes, bluestein, ends, scratch.as_slice()),
        }
        Ok(())
    }

    /// Which way a plan runs. A real transform conjugates its bins for the other direction.
    fn flow(&self) -> Direction {
        match self.kind {
            FourierKind::Complex => self.direction,
            FourierKind::RealToComplex { .. } => Direction::Forward,
            FourierKind::ComplexToReal { .. } => Direction::Inverse,
        }
    }

    /// From input and output to signal and spectrum.
    fn signal_first<T>(&self, [input, output]: [T; 2]) -> [T; 2] {
        match self.flow() {
            Direction::Forward => [input, output],
            Direction::Inverse => [output, input],
        }
    }

    fn request(&self, neighbours: [usize; 2]) -> Request {
        let neighbours = self.neighbours.map_or(neighbours, |fixed| [fixed; 2]);
        let [signal_neighbours, spectrum_neighbours] = self.signal_first(neighbours);
        Request {
            lens: self.axes.iter().map(|axis| axis.len).collect(),
            real: self.kind != FourierKind::Complex,
            spectrum: plan::Spectrum::Natural,
            value_bytes: 2 * self.compute.size(),
            element_bytes: self.element_bytes,
            signal_neighbours,
            spectrum_neighbours,
        }
    }

    fn prepare_direct(&self, client: &Client, request: Request) -> Option<Arc<Prepared>> {
        prepare(client, request, Tables::Fourier(self.compute))
    }

    fn run_direct(&self, passes: &Passes, request: &Request, ends: [&[View]; 2], scratch: &[View]) {
        let [signal, spectrum] = self.signal_first(ends);
        let plan = &passes.prepared.plan;
        let last = passes.last();

        let adjacent = request.packs_pairs() && last == 0;
        let pairs = adjacent
            .then(|| signal[0].in_pairs(request.lens[0]))
            .flatten();
        let signal = match &pairs {
            Some(_) => Signal {
                reach: Some(request.lens[0] / 2),
                ..Signal::scratch(pairs.as_slice())
            },
            None => Signal {
                samples: match request.real {
                    true if request.packs_pairs() => Samples::Pairs,
                    true => Samples::Real,
                    false => Samples::Complex,
                },
                ..Signal::scratch(signal)
            },
        };

        let folding = (request.real && !adjacent).then(|| Folding {
            lens: request.lens.clone(),
            period: plan.mirror_period,
        });
        let interior = match self.kind {
            FourierKind::Complex => 1.0,
            FourierKind::RealToComplex { interior_weight } => interior_weight,
            // The kernel sums over the whole spectrum, where each interior bin stands twice.
            FourierKind::ComplexToReal { interior_weight } => interior_weight / 2.0,
        };
        let spectrum = Spectrum {
            views: spectrum,
            gain: Gain {
                edge: self.scale,
                interior: self.scale * interior,
                conjugate: self.flow() != self.direction,
            },
            folding: folding.as_ref(),
        };

        let before = |index| {
            if index == 0 {
                signal
            } else {
                Signal::scratch(scratch)
            }
        };
        let after = |index| {
            if index == last {
                spectrum
            } else {
                Spectrum::scratch(scratch)
            }
        };
        match self.flow() {
            Direction::Forward => {
                (0..=last).for_each(|index| passes.forward(index, before(index), after(index)))
            }
            Direction::Inverse => (0..=last)
                .rev()
                .for_each(|index| passes.backward(index, after(index), before(index))),
        }
    }

    fn bluestein(&self) -> Bluestein {
        let len = self.axes[0].len;
        let (inputs, outputs) = self.kind.lens(len);
        Bluestein {
            len,
            inputs,
            outputs,
        }
    }

    fn run_bluestein(
        &self,
        passes: &Passes,
        bluestein: Bluestein,
        ends: [&[View]; 2],
        scratch: &[View],
    ) {
        let [chirp, response] = &passes.prepared.chirp[..] else {
            unreachable!("a convolution is prepared with its chirp");
        };
        let (inputs, outputs) = (bluestein.inputs, bluestein.outputs);
        // The padded length is at least inputs + outputs - 2, of which each end has a known share.
        let room = bluestein.padded_len() + 2;
        let end = |views, scale: f64, own: usize, other: usize| {
            let halved = own < other;
            let (samples, interior, bound) = match self.kind {
                FourierKind::Complex => (Samples::Complex, 1.0, room / 2),
                FourierKind::RealToComplex { interior_weight }
                | FourierKind::ComplexToReal { interior_weight }
                    if halved =>
                {
                    (Samples::Complex, interior_weight, room / 3 + 1)
                }
                _ => (Samples::Real, 1.0, 2 * room / 3),
            };
            let gain = Gain {
                edge: scale,
                interior: scale * interior,
                // The chirp is the forward one: the inverse conjugates on the way in and out.
                conjugate: self.direction == Direction::Inverse,
            };
            Signal {
                views,
                samples,
                chirp: Some(Chirp {
                    table: chirp,
                    len: bluestein.len,
                    gain,
                    halved,
                    bound,
                }),
                reach: None,
            }
        };
        let (input, output) = (
            end(ends[0], 1.0, inputs, outputs),
            end(ends[1], self.scale, outputs, inputs),
        );

        let source = |index| {
            if index == 0 {
                input
            } else {
                Signal::scratch(scratch)
            }
        };
        let sink = |index| {
            if index == 0 {
                output
            } else {
                Signal::scratch(scratch)
            }
        };
        let last = passes.last();
        for index in 0..last {
            passes.forward(index, source(index), Spectrum::scratch(scratch));
        }
        passes.convolve(source(last), response, sink(last));
        for index in (0..last).rev() {
            passes.backward(index, Spectrum::scratch(scratch), sink(index));
        }
    }
}
