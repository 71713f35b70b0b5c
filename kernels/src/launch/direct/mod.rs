//! A convolution as a direct sum, for a short kernel or a short output.
//!
//! A short kernel slides along the signal. A short output, such as that kernel's gradient, is a few
//! long sums. Either way a cube reads a stretch of the signal into shared memory once, and adds only
//! the terms that exist, so a NaN reaches no other value.

mod lags;
mod slide;
mod tile;

use cubecl::{prelude::*, std::tensor::TensorHandle};

use self::{
    lags::lags_kernel,
    slide::slide_kernel,
    tile::{CUBE_UNITS, Tile, WorkLaunch},
};
use super::{
    ConvolutionSpec,
    convolution::{Factor, Operands},
    grid::{address_type, check_rows, cube_count},
    memory::{Gated, Memory, Operand, Sink, Source, Span},
    rows::Rows,
    sum::sum_rows_into,
    view::View,
};
use crate::{Error, io::Ends};

/// The longest that the shorter of the kernel and the output may be. Registers and shared memory
/// hold that many values for each row.
const MAX_SHORT_LEN: usize = 32;
/// A long sum is shared out until there are about this many cubes.
const BUSY_CUBES: usize = 2048;
/// The fewest items that repay a partial sum of their own.
const MIN_STEPS: usize = 4;
/// The most items that one unit adds in turn, while memory allows. More would lose accuracy.
const MAX_STEPS: usize = 64;
/// Partial sums hold at most this many values.
const PARTIAL_VALUES: usize = 1 << 24;

/// As [`convolve`](super::convolve), where an input or the output has at most 32 values. A periodic
/// signal does not count as short.
pub fn convolve_directly(
    client: &Client,
    spec: &ConvolutionSpec,
    signal: &[TensorHandle],
    kernel: &[TensorHandle],
    output: &[TensorHandle],
) -> Result<(), Error> {
    let operands = Operands::new(client, spec, [signal, kernel, output])?;
    let (lens, dims) = (operands.lens, [spec.dim]);
    let [signal, kernel, output] =
        [&operands.signal, &operands.kernel, &operands.output].map(|factor| &factor.parts[..]);
    let mut rows = Rows::with_others(signal, output, kernel, &dims)?;
    if lens.kernel.min(lens.output) > MAX_SHORT_LEN {
        return Err(Error::Length {
            len: lens.kernel.min(lens.output),
            accepted: "a direct sum needs a kernel or an output of at most 32 values",
        });
    }
    if rows.count() == 0 {
        return Ok(());
    }
    check_rows(&rows)?;

    let is_shared = rows.repeat_in(&output[0]);
    let slides = lens.kernel <= lens.output && !(is_shared && lens.output <= MAX_SHORT_LEN);
    if !slides {
        rows = Rows::with_others(signal, kernel, output, &dims)?;
    }
    let kept = rows.sort_repeats_last(&output[0]);
    let job = Job {
        client,
        period: spec.period,
        operands: &operands,
        rows,
        kept,
        slides,
    };
    job.run()
}

struct Job<'a> {
    client: &'a Client,
    period: Option<usize>,
    operands: &'a Operands,
    rows: Rows,
    /// How many of the batch axes the output has. It is summed over the rest.
    kept: usize,
    /// Whether tiles divide the output, rather than the kernel.
    slides: bool,
}

impl Job<'_> {
    fn run(&self) -> Result<(), Error> {
        let (lens, compute) = (self.operands.lens, self.operands.compute);
        let output_rows = self.rows.truncated(self.kept, 1);
        let neighbours = match self.slides && output_rows.count() == 1 {
            true => 1,
            false => self.rows.input_neighbours.max(self.rows.output_neighbours),
        };
        let (long, short) = match self.slides {
            true => (lens.output, lens.kernel.max(16)),
            false => (lens.kernel, lens.output.max(4)),
        };
        let tile = Tile::new(long, short, neighbours, compute.size());
        let tiles = long.div_ceil(tile.span());
        let [output_tiles, kernel_tiles] = if self.slides { [tiles, 1] } else { [1, tiles] };

        // An item is one tile of one row. Those that add to the same outputs are dealt to groups.
        let summed = self.rows.extents().skip(self.kept);
        let item_extents: Vec<usize> = summed.chain([kernel_tiles]).collect();
        let items = item_extents.iter().product::<usize>();
        let all_items = self.rows.count() * tiles;
        if all_items > 1 << 31 {
            return Err(Error::TooLarge("a direct sum takes at most 2^31 tiles"));
        }
        let steps = (all_items / (BUSY_CUBES * tile.columns)).clamp(MIN_STEPS, MAX_STEPS);
        let room = PARTIAL_VALUES / (output_rows.count() * lens.output);
        let groups = items.div_ceil(steps).min(room.max(1));
        let job_rows = self.rows.truncated(self.kept, groups);
        let work = WorkLaunch::new(
            job_rows.extents().map(|extent| extent as u32).collect(),
            job_rows.count() as u32,
            item_extents.iter().map(|&extent| extent as u32).collect(),
            items as u32,
            items.div_ceil(groups) as u32,
            output_tiles as u32,
            // A negative offset wraps, as the kernel's arithmetic does.
            lens.offset as u32,
            lens.kernel as u32,
            self.period.unwrap_or(0) as u32,
            self.period.map_or(lens.signal, |period| 3 * period) as u32,
        );
        let cubes = job_rows.count().div_ceil(tile.columns) * output_tiles;

        let output = output_rows.views(&self.operands.output.parts);
        let output_span = span(&self.operands.output);
        if groups == 1 {
            return self.launch(tile, cubes, work, Gated::of(&output, output_span));
        }
        let partial = [job_rows.scratch(self.client, lens.output, compute, 1)];
        self.launch(tile, cubes, work, Gated::of(&partial, Span::default()))?;
        let (terms, sums) = (Memory::of(&partial), Gated::of(&output, output_span));
        sum_rows_into(self.client, &job_rows, lens.output, terms, sums, compute)
    }

    fn launch(&self, tile: Tile, cubes: usize, work: WorkLaunch, sink: Gated) -> Result<(), Error> {
        type Array<const N: usize> = <Gated<'static> as Source>::Reader<Operand<N>>;
        let Operands { signal, kernel, .. } = self.operands;
        let views = [signal, kernel].map(|factor| self.rows.views(&factor.parts));
        let buffers = views.iter().flatten().chain(Sink::views(&sink));
        let longest = buffers.map(View::buffer_len).fold(0, usize::max);
        let signal_span = Span {
            ends: self.period.map_or(Ends::Zeros, |_| Ends::Periodic),
            period: self.period.unwrap_or(0),
            ..span(signal)
        };
        let launch = match self.slides {
            true => slide_kernel::launch_unchecked::<Array<0>, Array<1>, Array<2>>,
            false => lags_kernel::launch_unchecked::<Array<0>, Array<1>, Array<2>>,
        };
        let anywhere = &[usize::MAX];
        // SAFETY: each view lies inside its buffer for all of its rows, and guards every position.
        // The kernels clamp their jobs and items to the rows that there are.
        unsafe {
            launch(
                self.client,
                cube_count(self.client, cubes),
                CubeDim::new_1d(CUBE_UNITS as u32),
                address_type(self.client, longest)?,
                Gated::of(&views[0], signal_span).reader(anywhere, &[]),
                Gated::of(&views[1], span(kernel)).reader(anywhere, &[]),
                sink.writer(anywhere, &[]),
                work,
                tile,
                self.operands.compute,
            );
        }
        Ok(())
    }
}

fn span(factor: &Factor) -> Span {
    Span {
        reversed: factor.reversed,
        ..Span::default()
    }
}
