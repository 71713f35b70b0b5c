//! Fourier transforms, complex and real.

use std::{slice, sync::Arc};

use cubecl::{prelude::*, server::Handle, std::tensor::TensorHandle};

use super::{
    MAX_LEN,
    cache::{Tables, prepare},
    compute_type,
    fourier_kernel::{fourier_backward, fourier_forward},
    grid::Grid,
    rows::Rows,
    view::{Binding, View, table_arg},
};
use crate::{
    Error,
    algebra::FourierLaunch,
    io::{Folding, GainLaunch, Parts, Samples, SignalLaunch, SpectrumLaunch},
    plan::{Pass, Request, Spectrum},
};

/// The sign of the exponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// exp(-2πi·jk/n).
    Forward,
    /// exp(+2πi·jk/n).
    Inverse,
}

/// Which side of a transform is real. The real transforms keep bins k ≤ n/2 of their last axis,
/// and multiply those with 0 < k < n/2 by `interior_weight`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FourierKind {
    /// Two parts in, two out.
    Complex,
    /// One part in, two out.
    RealToComplex {
        /// The factor on interior bins.
        interior_weight: f64,
    },
    /// The real part of the sum over the kept bins, so a weight of 2 inverts `RealToComplex`.
    ComplexToReal {
        /// The factor on interior bins.
        interior_weight: f64,
    },
}

/// One transformed axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FourierAxis {
    /// Which axis of the arrays it is.
    pub dim: usize,
    /// The transform's length. The input is cut or padded to it, and the output may be shorter.
    pub len: usize,
}

/// A Fourier transform along some axes.
#[derive(Clone, Debug, PartialEq)]
pub struct FourierTransform {
    /// Which side is real.
    pub kind: FourierKind,
    /// The sign of the exponent.
    pub direction: Direction,
    /// The transformed axes.
    pub axes: Vec<FourierAxis>,
    /// The factor on every result.
    pub scale: f64,
}

/// Writes the transform of `input` to `output`. Each is a real array, or two for complex data.
pub fn fourier(
    client: &Client,
    transform: &FourierTransform,
    input: &[TensorHandle],
    output: &[TensorHandle],
) -> Result<(), Error> {
    let FourierTransform {
        kind,
        direction,
        scale,
        ..
    } = *transform;
    let (parts, flow, interior) = match kind {
        FourierKind::Complex => ((2, 2), direction, 1.0),
        FourierKind::RealToComplex { interior_weight } => {
            ((1, 2), Direction::Forward, interior_weight)
        }
        // The kernel sums over the whole spectrum, where each interior bin stands twice.
        FourierKind::ComplexToReal { interior_weight } => {
            ((2, 1), Direction::Inverse, interior_weight / 2.0)
        }
    };
    if (input.len(), output.len()) != parts {
        return Err(Error::Arrays(format!(
            "{kind:?} takes and gives {parts:?} parts"
        )));
    }
    let [FourierAxis { dim, len }] = transform.axes[..] else {
        return Err(Error::Arrays("exactly one axis is transformed".into()));
    };
    let rows = Rows::new(input, output, &[dim])?;
    let compute = compute_type(client, input[0].dtype)?;
    compute_type(client, output[0].dtype)?;
    if rows.count() == 0 {
        return Ok(());
    }

    let mut ends = [
        (input, rows.input_neighbours),
        (output, rows.output_neighbours),
    ];
    if flow == Direction::Inverse {
        ends.reverse();
    }
    let [(signal, signal_neighbours), (spectrum, spectrum_neighbours)] = ends;
    let real = kind != FourierKind::Complex;
    let request = Request {
        lens: vec![len],
        real,
        spectrum: Spectrum::Natural,
        value_bytes: 2 * compute.size(),
        element_bytes: input[0].dtype.size(),
        signal_neighbours,
        spectrum_neighbours,
    };
    let packed = request.packs_pairs();
    let prepared = (1..=MAX_LEN)
        .contains(&len)
        .then(|| prepare(client, request, Tables::Fourier(compute)))
        .flatten()
        .ok_or(Error::Length {
            len,
            accepted: "it must be from 1 to 2^30, with no prime factor above 13",
        })?;
    let plan = &prepared.plan;
    let (signal, spectrum) = (rows.views(signal), rows.views(spectrum));
    let grid = Grid::new(client, &rows, plan, signal.iter().chain(&spectrum))?;

    let last = plan.passes.len() - 1;
    let scratch =
        Vec::from_iter((last > 0).then(|| rows.scratch(client, plan.scratch_len(), compute, 2)));
    for step in 0..=last {
        let index = if flow == Direction::Forward {
            step
        } else {
            last - step
        };
        let samples = match (index, real, packed) {
            (0, true, true) => Samples::Pairs,
            (0, true, false) => Samples::Real,
            _ => Samples::Complex,
        };
        let folding = (real && index == last && samples != Samples::Pairs).then_some(Folding {
            len,
            period: plan.mirror_period,
        });
        let sign = if flow == direction { 1.0 } else { -1.0 };
        Launch {
            pass: &plan.passes[index],
            samples,
            folding,
            flow,
            signal: if index == 0 { &signal } else { &scratch },
            spectrum: if index == last { &spectrum } else { &scratch },
            table: &prepared.tables[index][0],
            gain: if index == last {
                [scale, scale * interior, sign]
            } else {
                [1.0; 3]
            },
            compute,
        }
        .run(client, &grid);
    }
    Ok(())
}

/// One pass, ready to launch.
struct Launch<'a> {
    pass: &'a Arc<Pass>,
    samples: Samples,
    folding: Option<Folding>,
    flow: Direction,
    signal: &'a [View],
    spectrum: &'a [View],
    table: &'a Handle,
    /// The fields of [`Gain`](crate::io::Gain).
    gain: [f64; 3],
    compute: ElemType,
}

impl Launch<'_> {
    fn run(self, client: &Client, grid: &Grid) {
        let pass = self.pass;
        let adjacent = self.samples == Samples::Pairs && pass.signal.spacing == 1;
        let pairs = adjacent
            .then(|| self.signal[0].in_pairs(pass.signal.extent))
            .flatten();
        let (signal, samples, reach) = match &pairs {
            Some(pairs) => (slice::from_ref(pairs), Samples::Complex, pass.lens[0]),
            None => (self.signal, self.samples, pass.signal.extent),
        };
        let in_place = std::ptr::eq(self.signal, self.spectrum);
        let types = [self.compute, signal[0].element, self.spectrum[0].element];

        // The two kernels differ only in which of the two arrays comes first.
        macro_rules! launch {
            ($kernel:ident, $source:expr, $sink:expr) => {
                // SAFETY: `Rows` checked that each view lies inside its buffer, a plane guards
                // a pass's positions against its view's length, and the table is this pass's.
                unsafe {
                    $kernel::launch_unchecked(
                        client,
                        grid.cube_count(pass),
                        grid.cube_dim(pass),
                        grid.address_type,
                        signal[0].width,
                        self.spectrum[0].width,
                        $source,
                        $sink,
                        FourierLaunch::new(table_arg(self.table, self.compute)),
                        grid.batch(pass),
                        pass.clone(),
                        types,
                    )
                }
            };
        }
        match self.flow {
            Direction::Forward => launch!(
                fourier_forward,
                SignalLaunch::new(parts(signal, reach, pass, false), samples),
                self.spectrum_arg(in_place)
            ),
            Direction::Inverse => launch!(
                fourier_backward,
                self.spectrum_arg(false),
                SignalLaunch::new(parts(signal, reach, pass, in_place), samples)
            ),
        }
    }

    fn spectrum_arg<E: Numeric, N: Size>(&self, in_place: bool) -> SpectrumLaunch<E, N> {
        let [edge, interior, sign] = self.gain.map(|gain| InputScalar::new(gain, self.compute));
        let parts = parts(
            self.spectrum,
            self.pass.spectrum.extent,
            self.pass,
            in_place,
        );
        SpectrumLaunch::new(parts, GainLaunch::new(edge, interior, sign), self.folding)
    }
}

/// For a pass that reaches `reach` along the main axis. `in_place` names the kernel's first
/// buffers again.
fn parts<E: Numeric, N: Size>(
    views: &[View],
    reach: usize,
    pass: &Pass,
    in_place: bool,
) -> RuntimeArg<Parts<E, N>> {
    let reach = [&[reach], &pass.lens[1..]].concat();
    let plane =
        |(index, view): (usize, &View)| view.plane(&reach, Binding::same_if(in_place, index));
    views.iter().enumerate().map(plane).collect()
}
