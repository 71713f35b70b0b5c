//! One transform of an axis, or of several that share a tile: direct, or by Bluestein's algorithm.

use super::passes::{FourierPasses, sizes};
use crate::Element;
use crate::lower::{Builder, rows::Rows};
use crate::op::{Direction, Transform};
use crate::recipe::{
    Binding, Bluestein, Chirp, Flow, FramePass, Gain, Port, Signal, Spectrum, Table, View,
};
use crate::tile::{Algebra, Launches, Request, SignalMemory, Trip};

/// A Fourier transform that is yet to be planned.
#[derive(Clone)]
pub struct Fft {
    pub transform: Transform,
    /// The length along each axis, the main one first.
    pub lens: Vec<usize>,
    pub scale: f64,
    /// The type of the whole operation's input.
    pub stored: Element,
    /// The type of the arithmetic.
    pub compute: Element,
    /// For several axes: the interleaving for which they were found to fit a tile.
    pub interleaving: Option<usize>,
    pub signal_memory: SignalMemory,
    pub launches: Launches,
}

/// An [`Fft`] with its passes.
pub struct PlannedFft {
    fft: Fft,
    pub passes: FourierPasses,
    /// If there is one, the passes are those of its convolution.
    bluestein: Option<Bluestein>,
}

impl Fft {
    pub fn new(
        transform: Transform,
        len: usize,
        scale: f64,
        [stored, compute]: [Element; 2],
    ) -> Self {
        Self {
            transform,
            lens: vec![len],
            scale,
            stored,
            compute,
            interleaving: None,
            signal_memory: SignalMemory::Unknown,
            launches: Launches::MayChain,
        }
    }

    /// Whether one tile holds all of its several axes.
    pub fn fits_a_tile(&self, builder: &Builder) -> bool {
        builder.plan(&self.request([1; 2])).is_some()
    }

    /// Several axes must fit one tile.
    pub fn plan(&self, builder: &Builder, rows: &Rows) -> PlannedFft {
        let planned = self.try_plan(builder, rows);
        planned.expect("axes are grouped only if they fit a tile")
    }

    /// `None` if it has several axes, and they do not fit one tile.
    pub fn try_plan(&self, builder: &Builder, rows: &Rows) -> Option<PlannedFft> {
        let (fft, compute, request) = (self.clone(), self.compute, self.request(rows.neighbours));
        if let Some(plan) = builder.plan(&request) {
            return Some(PlannedFft {
                fft,
                passes: FourierPasses {
                    request,
                    plan,
                    compute,
                },
                bluestein: None,
            });
        }
        let &[len] = &self.lens[..] else {
            return None;
        };
        let [inputs, outputs] = self.transform.lens(len);
        let bluestein = Bluestein {
            len,
            inputs,
            outputs,
        };
        let convolution = Request {
            lens: vec![bluestein.padded_len()],
            algebra: Algebra::ComplexFourier,
            trip: Trip::Round,
            neighbours: [request.interleaving(); 2],
            // As a chain these passes take up to 60% longer on an H100.
            launches: match request.launches {
                Launches::MayChain => Launches::Separate,
                launches => launches,
            },
            ..request
        };
        Some(PlannedFft {
            fft,
            passes: FourierPasses::smooth(builder, convolution, compute),
            bluestein: Some(bluestein),
        })
    }

    /// Which way the plan runs. A real transform conjugates its bins for the other direction.
    fn way(&self) -> Direction {
        match self.transform {
            Transform::RealToComplex { .. } => Direction::Forward,
            Transform::ComplexToReal { .. } => Direction::Inverse,
            _ => self.transform.direction(),
        }
    }

    /// For the interleaving of the input and of the output.
    fn request(&self, mut neighbours: [usize; 2]) -> Request {
        if self.way() == Direction::Inverse {
            neighbours.reverse();
        }
        let algebra = match self.transform.interior_weight() {
            Some(_) => Algebra::RealFourier,
            None => Algebra::ComplexFourier,
        };
        Request {
            neighbours: self.interleaving.map_or(neighbours, |fixed| [fixed; 2]),
            signal_memory: self.signal_memory,
            launches: self.launches,
            ..Request::new(algebra, &self.lens, sizes(self.stored, self.compute))
        }
    }
}

impl PlannedFft {
    /// The bounds that a [`Span`](crate::recipe::Span) needs, if the transform would otherwise read
    /// or write past its length, as Bluestein's convolution does.
    pub fn bounds(&self) -> Option<(usize, usize)> {
        self.bluestein.map(|bluestein| (0, bluestein.len))
    }

    /// Its pass, if it has only one and needs no convolution.
    pub fn single(&self, builder: &mut Builder) -> Option<FramePass> {
        self.bluestein
            .is_none()
            .then(|| self.passes.single(builder))?
    }

    pub fn launch(&self, builder: &mut Builder, rows: &Rows, ends: [Port; 2]) {
        let flow = self.flow(builder, rows, ends);
        self.passes.launch(builder, rows, flow, None);
    }

    /// The whole transform, from the first port to the second.
    pub fn flow(&self, builder: &mut Builder, rows: &Rows, [input, output]: [Port; 2]) -> Flow {
        let (fft, passes) = (&self.fft, &self.passes);
        if let Some(bluestein) = self.bluestein {
            return self.convolution(builder, rows, bluestein, [input, output]);
        }
        let gain = Gain {
            edge: fft.scale,
            interior: fft.scale * fft.transform.kernel_weight(),
            conjugate: fft.way() != fft.transform.direction(),
        };
        match fft.way() {
            Direction::Forward => {
                Flow::Forward(passes.signal(input), passes.spectrum(output, gain))
            }
            Direction::Inverse => {
                Flow::Backward(passes.spectrum(input, gain), passes.signal(output))
            }
        }
    }

    fn convolution(
        &self,
        builder: &mut Builder,
        rows: &Rows,
        bluestein: Bluestein,
        [input, output]: [Port; 2],
    ) -> Flow {
        let Self { fft, passes, .. } = self;
        let table = builder.table(Table::Chirp {
            bluestein,
            pass_lens: passes.plan.passes.iter().map(|pass| pass.lens[0]).collect(),
            element: fft.compute,
        });
        let end = |port: Port, scale: f64, halved: bool| {
            // The padded length is at least inputs + outputs - 2. Complex ends have half of that
            // each. A real signal has two thirds, and its half spectrum one third.
            let room = bluestein.padded_len() + 2;
            let (interior, bound) = match fft.transform.interior_weight() {
                None => (1.0, room / 2),
                Some(weight) if halved => (weight, room / 3 + 1),
                Some(_) => (1.0, 2 * room / 3),
            };
            let gain = Gain {
                edge: scale,
                interior: scale * interior,
                // The chirp is the forward one, so the inverse conjugates on the way in and out.
                conjugate: fft.transform.direction() == Direction::Inverse,
            };
            let len = bluestein.len;
            Signal {
                chirp: Some(Chirp {
                    table,
                    len,
                    gain,
                    halved,
                    bound,
                }),
                ..Signal::plain(port)
            }
        };
        let (binding, still) = (
            Binding::new(table, fft.compute, 2),
            vec![0; rows.extents().len()],
        );
        let response = View {
            start: bluestein.response_start(),
            ..View::dense(binding, still, bluestein.padded_len())
        };
        Flow::Filter(
            end(input, 1.0, bluestein.inputs < bluestein.outputs),
            Spectrum::plain(&response),
            end(output, fft.scale, bluestein.outputs < bluestein.inputs),
        )
    }
}
