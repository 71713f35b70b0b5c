//! The kernels that add floats without a transform. Each adds in a fixed order.

use std::fmt;
use std::ops::Range;

use super::{Accesses, Binding, BufferId, Grid, Kernel, Memory};
use crate::Element;
use crate::op::Frames;

/// Zeroes the start of a buffer.
#[derive(Clone, Copy, Debug)]
pub struct Clear {
    /// The buffer.
    pub buffer: BufferId,
    /// How many vectors of [`Clear::VECTOR_BYTES`].
    pub len: usize,
}

impl Clear {
    /// The bytes that one unit writes.
    pub const VECTOR_BYTES: usize = 16;

    /// The buffer and its type.
    pub fn binding(&self) -> Binding {
        Binding::new(
            self.buffer,
            Element::U32,
            Self::VECTOR_BYTES / Element::U32.size(),
        )
    }
}

impl Kernel for Clear {
    fn grid(&self) -> Grid {
        Grid::flat(self.len, Grid::UNITS)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        accesses.prefix(self.binding(), self.len, true);
    }
}

impl fmt::Display for Clear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("zeroing")
    }
}

/// What a [`RowSum`] makes of its terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// Their sum.
    Sum,
    /// The largest real part, or a NaN if there is one.
    Largest,
}

/// Sums rows over the last batch axis. The terms are dealt to groups, and each group makes one sum.
#[derive(Clone, Debug)]
pub struct RowSum {
    /// The terms.
    pub terms: Memory,
    /// The number of terms, which is the length of their last batch axis.
    pub count: usize,
    /// The sums.
    pub sums: Memory,
    /// The batch of the sums, whose last axis counts the groups.
    pub rows: Vec<usize>,
    /// The length of a row.
    pub len: usize,
    /// What takes the place of a sum.
    pub reduction: Reduction,
    /// The type of the arithmetic.
    pub compute: Element,
}

impl Kernel for RowSum {
    /// A cube's first axis takes neighbouring sums, at least a sector of them. Its second axis
    /// shares the terms of each.
    fn grid(&self) -> Grid {
        // Each shape of cube is a kernel of its own.
        let slices = match self.count {
            ..16 => 1,
            16..128 => 8,
            _ => 32,
        };
        let across = Grid::UNITS / slices;
        Grid {
            units: [across, slices],
            lines: self.count,
            ..Grid::flat(self.rows.iter().product::<usize>() * self.len, across)
        }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        let term_rows = [&self.rows[..self.rows.len() - 1], &[self.count]].concat();
        self.terms.list_accesses(accesses, &term_rows, false);
        self.sums.list_accesses(accesses, &self.rows, true);
    }
}

impl fmt::Display for RowSum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reduction {
            Reduction::Sum => write!(f, "sums of {} rows", self.count),
            Reduction::Largest => write!(f, "the largest of {} rows", self.count),
        }
    }
}

/// Overlap-add, as a gather: each sample adds the windowed frames that cover it, in their order.
#[derive(Clone, Debug)]
pub struct OverlapAdd {
    /// The length, the hop and the padding of the frames.
    pub form: Frames,
    /// The frames, whose batch axes are the frame and the row.
    pub frames: Memory,
    /// Which of the signal's frames those are.
    pub frame_range: Range<usize>,
    /// The window.
    pub window: Memory,
    /// The signal.
    pub output: Memory,
    /// The window's length, if each sum is divided as an [`Envelope`](crate::op::Envelope) says.
    pub divides: Option<usize>,
    /// The samples that are written.
    pub samples: Range<usize>,
    /// The number of rows.
    pub rows: usize,
    /// The type of the arithmetic.
    pub compute: Element,
}

impl Kernel for OverlapAdd {
    fn grid(&self) -> Grid {
        let outputs = self.rows * self.samples.len();
        Grid {
            lines: outputs,
            ..Grid::flat(outputs, Grid::UNITS)
        }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        let frames = [self.frame_range.len().max(1), self.rows];
        self.frames.list_accesses(accesses, &frames, false);
        self.window.list_accesses(accesses, &frames, false);
        self.output.list_accesses(accesses, &[self.rows], true);
    }
}

impl fmt::Display for OverlapAdd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "overlap-add of {} frames", self.frame_range.len())
    }
}

/// How the units of a cube share a direct convolution.
///
/// A cube has `columns` jobs, each on a stretch of one row. The `lanes` units of a column take that
/// stretch in `turns`, with neighbouring positions in each turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DirectTile {
    /// The units of one column.
    pub lanes: usize,
    /// The jobs of one cube.
    pub columns: usize,
    /// The positions of one unit.
    pub turns: usize,
    /// The room for the short operand: a power of two.
    pub short: usize,
    /// Whether neighbours in memory belong to different rows, so that neighbouring units do too.
    pub interleaved: bool,
}

impl DirectTile {
    /// The positions of one stretch.
    pub fn stretch(&self) -> usize {
        self.lanes * self.turns
    }

    /// The most samples that one stretch meets.
    pub fn window(&self) -> usize {
        self.stretch() + self.short
    }

    /// How far apart a column's neighbouring values lie in shared memory.
    pub fn stride(&self) -> usize {
        if self.interleaved { self.columns } else { 1 }
    }
}

/// output\[t\] = Σ kernel\[j\]·signal\[t + `offset` - j\], for a short kernel or a short output.
///
/// A **term** is one stretch of one row. The terms that add to one row of the output are dealt to
/// groups, and a **job** is one group's share of one row.
#[derive(Clone, Debug)]
pub struct DirectSum {
    /// Whether the kernel is the short operand, and slides along the signal.
    pub slides: bool,
    /// The work of one cube.
    pub tile: DirectTile,
    /// The signal.
    pub signal: Memory,
    /// The kernel.
    pub kernel: Memory,
    /// The output, or each group's partial sum.
    pub output: Memory,
    /// The output's batch axes, and then the groups.
    pub job_extents: Vec<usize>,
    /// The batch axes that are summed over, and then the stretches of the kernel.
    pub term_extents: Vec<usize>,
    /// The stretches of the output.
    pub output_stretches: usize,
    /// Where the output starts in the full convolution.
    pub offset: isize,
    /// The period of the signal, if it has one.
    pub period: Option<usize>,
    /// The type of the arithmetic.
    pub compute: Element,
}

impl Kernel for DirectSum {
    fn grid(&self) -> Grid {
        let jobs: usize = self.job_extents.iter().product();
        let terms: usize = self.term_extents.iter().product();
        Grid {
            cubes: jobs.div_ceil(self.tile.columns) * self.output_stretches,
            lines: terms.max(jobs),
            ..Grid::flat(0, 1)
        }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        let kept = &self.job_extents[..self.job_extents.len() - 1];
        let rows = [kept, &self.term_extents].concat();
        self.signal.list_accesses(accesses, &rows, false);
        self.kernel.list_accesses(accesses, &rows, false);
        self.output.list_accesses(accesses, &self.job_extents, true);
    }
}

impl fmt::Display for DirectSum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = if self.slides { "kernel" } else { "output" };
        write!(f, "direct convolution with a short {short}")
    }
}
