//! The transforms of a filter or a convolution, by the general kernel or by their own.

use super::FourierPasses;
use crate::Element;
use crate::lower::{Builder, general::General, rows::Rows, sum::PartialSums};
use crate::recipe::{Flow, Gain, Memory, Port, Signal, Spectrum};
use crate::tile::{Algebra, Launches, Request, Trip};

/// The request of a transform whose spectrum stays in its last pass.
pub fn round_trip(
    algebra: Algebra,
    trip: Trip,
    len: usize,
    sizes: [usize; 2],
    rows: &Rows,
) -> Request {
    Request {
        trip,
        neighbours: [rows.interleaving(); 2],
        launches: match trip {
            Trip::Product => Launches::Separate,
            _ => Launches::MayChain,
        },
        ..Request::new(algebra, &[len], sizes)
    }
}

/// The passes of a length with no prime factor above 13.
pub enum RoundTrip {
    General(General),
    Own(FourierPasses),
}

impl RoundTrip {
    /// The kind that suits so many `rows`.
    pub fn new(builder: &Builder, request: Request, compute: Element, rows: usize) -> Self {
        Self::general(builder, &request, compute, rows)
            .unwrap_or_else(|| Self::Own(FourierPasses::smooth(builder, request, compute)))
    }

    /// `None` if the rows are too many.
    pub fn general(
        builder: &Builder,
        request: &Request,
        compute: Element,
        rows: usize,
    ) -> Option<Self> {
        let general = General::new(builder.profile, request.algebra, request.lens[0], compute)?;
        general
            .suits(builder.profile, 2 * rows)
            .then_some(Self::General(general))
    }

    pub fn signal(&self, port: impl Into<Port>) -> Signal {
        match self {
            Self::General(_) => Signal::plain(port),
            Self::Own(passes) => passes.signal(port),
        }
    }

    /// The spectrum at `port`, in natural order.
    pub fn spectrum(&self, port: impl Into<Port>, gain: Gain) -> Spectrum {
        match self {
            Self::General(_) => Spectrum {
                gain: Some(gain),
                ..Spectrum::plain(port)
            },
            Self::Own(passes) => passes.spectrum(port, gain),
        }
    }

    /// Scratch memory for spectra of `len` bins.
    pub fn scratch(&self, builder: &mut Builder, rows: &Rows, len: usize) -> Memory {
        match self {
            Self::General(general) => general.scratch(builder, rows, len),
            Self::Own(passes) => Memory::from(&rows.scratch(builder, len, passes.compute, 2)),
        }
    }

    /// Launches every pass. Partial results may wait in `array`, which is [scratch](Self::scratch).
    pub fn launch(&self, builder: &mut Builder, rows: &Rows, flow: Flow, array: Option<&Memory>) {
        match self {
            Self::General(general) => general.launch(builder, rows, flow),
            Self::Own(passes) => passes.launch(
                builder,
                rows,
                flow,
                array.map(|array| &array.values.views[0]),
            ),
        }
    }

    /// The products of the spectra of two signals, which have `len` bins, with the rows that they
    /// then have: the first `kept` axes, and one that is yet to be summed. With a `gain` they are in
    /// natural order, and that gain's conjugation is the first spectrum's.
    pub fn products(
        &self,
        builder: &mut Builder,
        (rows, kept): (&Rows, usize),
        signals: [Signal; 2],
        (len, gain): (usize, Option<Gain>),
    ) -> (Rows, Memory) {
        match self {
            Self::General(general) => {
                let gain = gain.unwrap_or(Gain::uniform(1.0));
                let mut products = general.products(builder, rows, signals, gain);
                for view in products.arrays_mut().flat_map(|spectra| &mut spectra.views) {
                    // In scratch memory the summed axes count on from the first of them.
                    view.row_strides.resize(kept + 1, 0);
                }
                (
                    rows.truncated(kept, rows.extents()[kept..].iter().product()),
                    products,
                )
            }
            Self::Own(passes) => {
                let partial = PartialSums::new(builder, rows, kept, len, passes.compute);
                let conjugates = gain.is_some_and(|gain| gain.conjugate);
                let sums = match gain {
                    Some(gain) => {
                        passes.spectrum(partial.accumulator(), gain.conjugated_if(conjugates))
                    }
                    None => Spectrum::plain(partial.accumulator()),
                };
                passes.add_products(builder, rows, (signals, conjugates), (&partial, sums));
                (partial.rows, Memory::from(&partial.view))
            }
        }
    }
}
