//! One transform of an axis, or of several that share a tile: direct, or by Bluestein's algorithm.

use super::passes::{FourierPasses, sizes};
use crate::Element;
use crate::lower::{Builder, general::General, rows::Rows};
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
        builder.has_plan(&self.request([1; 2]))
    }

    /// Launches it by the general kernel if `rows` are few enough, and otherwise by its own. `ends`
    /// is given the [bounds](PlannedFft::bounds).
    pub fn launch(
        &self,
        builder: &mut Builder,
        rows: &Rows,
        ends: impl FnOnce(Option<(usize, usize)>) -> [Port; 2],
    ) {
        match self.general(builder, rows) {
            Some((general, None)) => {
                builder.choose_general(&self.request(rows.neighbours), rows.count());
                let spectrum = |port, gain| Spectrum {
                    gain: Some(gain),
                    ..Spectrum::plain(port)
                };
                general.launch(
                    builder,
                    rows,
                    self.flow(ends(None), Signal::plain, spectrum),
                );
            }
            Some((general, Some(bluestein))) => {
                let ([input, output], [first, last]) = (ends(None), self.chirp_gains(bluestein));
                let ends = [(input.into_memory(), first), (output.into_memory(), last)];
                general.launch_bluestein(builder, rows, bluestein, ends);
            }
            None => {
                let planned = self.plan(builder, rows);
                planned.launch(builder, rows, ends(planned.bounds()));
            }
        }
    }

    /// Whether [`launch`](Self::launch) takes the general kernel.
    pub fn is_general(&self, builder: &Builder, rows: &Rows) -> bool {
        self.general(builder, rows).is_some()
    }

    fn general(&self, builder: &Builder, rows: &Rows) -> Option<(General, Option<Bluestein>)> {
        let (profile, bluestein) = (builder.profile, self.bluestein()?);
        let (general, bluestein) =
            match General::new(profile, self.algebra(), bluestein.len, self.compute) {
                Some(direct) => (direct, None),
                None => (
                    General::convolving(profile, bluestein, self.compute),
                    Some(bluestein),
                ),
            };
        let transforms = rows.count() << u32::from(bluestein.is_some());
        let entry = profile.entry_for_few(&self.request(rows.neighbours), rows.count());
        let suits = entry.map_or_else(
            || general.suits(profile, transforms),
            |entry| entry.choice.is_general(),
        );
        suits.then_some((general, bluestein))
    }

    /// With kernels of its own. Several axes must fit one tile.
    pub fn plan(&self, builder: &Builder, rows: &Rows) -> PlannedFft {
        let planned = self.try_plan(builder, rows);
        planned.expect("axes are grouped only if they fit a tile")
    }

    /// `None` if it has several axes, and they do not fit one tile.
    pub fn try_plan(&self, builder: &Builder, rows: &Rows) -> Option<PlannedFft> {
        let (fft, compute, request) = (self.clone(), self.compute, self.request(rows.neighbours));
        if let Some(plan) = builder.plan_rows(&request, Some(rows.count())) {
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
        let bluestein = self.bluestein()?;
        let convolution = Request {
            lens: vec![bluestein.padded_len()],
            algebra: Algebra::ComplexFourier,
            trip: Trip::Round,
            is_backward: false,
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

    /// `None` if it has several axes.
    fn bluestein(&self) -> Option<Bluestein> {
        let &[len] = &self.lens[..] else {
            return None;
        };
        let [inputs, outputs] = self.transform.lens(len);
        Some(Bluestein {
            len,
            inputs,
            outputs,
        })
    }

    /// The gains beside the first chirp and the second.
    fn chirp_gains(&self, bluestein: Bluestein) -> [Gain; 2] {
        let ends = [(1.0, bluestein.inputs), (self.scale, bluestein.outputs)];
        ends.map(|(scale, count)| {
            let weight = self
                .transform
                .interior_weight()
                .filter(|_| count < bluestein.len);
            Gain {
                edge: scale,
                interior: scale * weight.unwrap_or(1.0),
                // The chirp is the forward one, so the inverse conjugates on the way in and out.
                conjugate: self.transform.direction() == Direction::Inverse,
            }
        })
    }

    /// The transform with no convolution, between two ports that `signal` and `spectrum` describe.
    fn flow(
        &self,
        [input, output]: [Port; 2],
        signal: impl FnOnce(Port) -> Signal,
        spectrum: impl FnOnce(Port, Gain) -> Spectrum,
    ) -> Flow {
        let gain = Gain {
            edge: self.scale,
            interior: self.scale * self.transform.kernel_weight(),
            conjugate: self.way() != self.transform.direction(),
        };
        match self.way() {
            Direction::Forward => Flow::Forward(signal(input), spectrum(output, gain)),
            Direction::Inverse => Flow::Backward(spectrum(input, gain), signal(output)),
        }
    }

    fn algebra(&self) -> Algebra {
        match self.transform.interior_weight() {
            Some(_) => Algebra::RealFourier,
            None => Algebra::ComplexFourier,
        }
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
        Request {
            neighbours: self.interleaving.map_or(neighbours, |fixed| [fixed; 2]),
            signal_memory: self.signal_memory,
            launches: self.launches,
            is_backward: self.way() == Direction::Inverse,
            ..Request::new(self.algebra(), &self.lens, sizes(self.stored, self.compute))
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
    pub fn flow(&self, builder: &mut Builder, rows: &Rows, ends: [Port; 2]) -> Flow {
        let passes = &self.passes;
        match self.bluestein {
            Some(bluestein) => self.convolution(builder, rows, bluestein, ends),
            None => self.fft.flow(
                ends,
                |port| passes.signal(port),
                |port, gain| passes.spectrum(port, gain),
            ),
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
        let end = |port: Port, gain: Gain, halved: bool| {
            // The padded length is at least inputs + outputs - 2. Complex ends have half of that
            // each. A real signal has two thirds, and its half spectrum one third.
            let room = bluestein.padded_len() + 2;
            let bound = match fft.algebra() {
                Algebra::RealFourier if halved => room / 3 + 1,
                Algebra::RealFourier => 2 * room / 3,
                _ => room / 2,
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
        let [first, last] = fft.chirp_gains(bluestein);
        Flow::Filter(
            end(input, first, bluestein.inputs < bluestein.outputs),
            Spectrum::plain(&response),
            end(output, last, bluestein.outputs < bluestein.inputs),
        )
    }
}
