//! A convolution with no delay, by the tiling of Flash Inference (arXiv 2410.12982).
//!
//! Time is cut into periods as long as the kernel, and each period into halves, quarters and so on.
//! A sample and a later result lie in one short block, or else in just one pair of neighbouring
//! blocks: two periods, or the halves of a longer block. What the first of such a pair adds to the
//! second is a tile, and takes one filter.

use std::ops::Range;
use std::sync::Arc;

use burn::tensor::{AsIndex, Tensor};

use super::block::Block;
use super::chunk::{Format, MAX_CHUNK, cut, join, splice, with_len};
use super::history::History;
use super::partitions::{MIN_BLOCK, Partitions};
use crate::precision::widen;
use crate::{check, empty, features, operand};

/// On a GPU the host's calls set the pace, and a new block takes several. So a block holds up to this
/// many chunks, while it has at most so many samples in a row, and so many in all.
const GPU_BLOCK_CHUNKS: usize = 64;
const GPU_BLOCK_LEN: usize = 2048;
const GPU_BLOCK_VALUES: usize = 1 << 18;

/// [`filter::convolve`](crate::filter::convolve) of a signal that arrives in chunks, with no delay.
///
/// The results of [`push`](Self::push), joined, are those of
/// [`Mode::Causal`](crate::filter::Mode::Causal). With that of [`finish`](Self::finish) they are
/// those of [`Mode::Full`](crate::filter::Mode::Full).
///
/// For K taps a sample costs O(log² K) on average, in chunks of any size. Each partition of the
/// kernel is transformed when the stream first needs it, and clones share those spectra. The cost
/// is uneven: the chunk after each 2^m samples may filter those 2^m, up to K - 1 rounded up to a
/// power of two. Only a chunk longer than that, or a kernel of up to 64 taps, is convolved anew.
///
/// A NaN may spoil its own row, in its chunk and in those that start less than 4·K samples later.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::stream::Convolution;
///
/// let device = Device::flex();
/// let mut echo = Convolution::new(Tensor::<1>::from_floats([1.0, 0.0, 0.5], &device), 0);
/// let values = |y: Tensor<1>| y.try_into_vec_as::<f32>().unwrap();
/// assert_eq!(values(echo.push(Tensor::from_floats([2.0, 4.0], &device))), [2.0, 4.0]);
/// assert_eq!(values(echo.push(Tensor::from_floats([6.0], &device))), [7.0]);
/// assert_eq!(values(echo.finish()), [2.0, 3.0]);
/// ```
#[derive(Clone, Debug)]
pub struct Convolution<const D: usize> {
    format: Format<D>,
    kernel: Arc<Partitions<D>>,
    is_on_cpu: bool,
    /// The samples before `block`.
    history: History<D>,
    block: Option<Block<D>>,
    /// Where the present period starts.
    origin: usize,
    /// Nested blocks around the latest sample, the longest first. Each has the sums, for its
    /// results, over all samples before it.
    tiles: Vec<(Range<usize>, Tensor<D>)>,
}

impl<const D: usize> Convolution<D> {
    /// Starts a stream along `dim`. The other axes of `kernel` and of the chunks broadcast.
    ///
    /// # Panics
    ///
    /// If `dim` is not an axis of `kernel`, its length there is not from 1 to 2^26, or it is not F16,
    /// BF16, F32 or F64.
    #[track_caller]
    pub fn new(kernel: Tensor<D>, dim: impl AsIndex) -> Self {
        const FUNCTION: &str = "stream::Convolution::new";
        let shape = kernel.dims();
        operand::float(FUNCTION, "kernel", &kernel);
        let dim = check::axis(FUNCTION, &shape, dim.as_index());
        assert!(
            (1..=MAX_CHUNK).contains(&shape[dim]),
            "{FUNCTION}: `kernel` with shape {shape:?} has length {} along axis {dim}; it must be \
             from 1 to 2^26 ({MAX_CHUNK})",
            shape[dim],
        );
        check::extent(FUNCTION, "`kernel`", &shape, [dim]);
        Self {
            format: Format::of(("kernel", &kernel), dim),
            is_on_cpu: features::is_cpu(&kernel.device()),
            kernel: Arc::new(Partitions::new(widen(kernel), dim)),
            history: History::new(dim),
            block: None,
            origin: 0,
            tiles: Vec::new(),
        }
    }

    /// Takes the next samples, and returns one result for each.
    ///
    /// # Panics
    ///
    /// If `x` has more than 2^26 samples, its other axes do not broadcast with the kernel's or differ
    /// from the first chunk's, or it differs from the kernel in dtype or device.
    #[track_caller]
    pub fn push(&mut self, x: Tensor<D>) -> Tensor<D> {
        const FUNCTION: &str = "stream::Convolution::push";
        let (dim, len) = (self.format.dim, x.dims()[self.format.dim]);
        let shape = self.result_shape(FUNCTION, x.dims());
        self.format.admit(FUNCTION, &x);
        if shape.contains(&0) {
            self.history.skip(len);
            return match len > 0 && x.dims().contains(&0) {
                true => empty::reshaped(x, shape),
                false => self.format.zeros(shape),
            };
        }
        let x = widen(x);
        let sums = match self.is_short() || len > self.kernel.period() {
            true => self.at_once(FUNCTION, x),
            false => {
                // The chunk lies in at most two blocks of this length.
                let block = self.block_len(shape);
                let room = len.min(block - (self.position() - self.origin) % block);
                let pieces = [0..room, room..len].into_iter().filter(|at| !at.is_empty());
                let sums = pieces.map(|at| self.in_block(FUNCTION, block, cut(x.clone(), dim, at)));
                join(sums, dim)
            }
        };
        sums.cast(self.format.dtype)
    }

    /// Ends the stream, and returns the K - 1 results after its last sample. A stream that had no
    /// sample has none.
    pub fn finish(mut self) -> Tensor<D> {
        let shape = self.format.first.unwrap_or(self.kernel.dims());
        let len = match self.position() {
            0 => 0,
            _ => self.kernel.reach(),
        };
        self.push(self.format.zeros(with_len(shape, self.format.dim, len)))
    }

    #[track_caller]
    fn result_shape(&self, function: &str, x: [usize; D]) -> [usize; D] {
        let (dim, kernel) = (self.format.dim, self.kernel.dims());
        let rows = with_len(kernel, dim, 1);
        assert!(
            std::iter::zip(x, rows).all(|(a, b)| a == b || a == 1 || b == 1),
            "{function}: `x` with shape {x:?} and `kernel` with shape {kernel:?} do not \
             broadcast; along each axis but {dim} their lengths must be equal, or one must be 1"
        );
        let shape = std::array::from_fn(|axis| if x[axis] == 1 { rows[axis] } else { x[axis] });
        let longest = with_len(shape, dim, x[dim].max(kernel[dim]));
        check::extent(function, "`x` and `kernel`", &longest, [dim]);
        shape
    }

    fn is_short(&self) -> bool {
        self.kernel.reach() < 2 * MIN_BLOCK
    }

    /// The number of samples so far.
    fn position(&self) -> usize {
        self.block
            .as_ref()
            .map_or(self.history.end(), |block| block.next)
    }

    /// The length of the blocks for chunks of this shape.
    fn block_len(&self, shape: [usize; D]) -> usize {
        let dim = self.format.dim;
        let least = shape[dim].next_power_of_two();
        let rows: usize = with_len(shape, dim, 1).iter().product();
        let roomy = (GPU_BLOCK_VALUES / rows.next_power_of_two())
            .min(GPU_BLOCK_CHUNKS * least)
            .min(GPU_BLOCK_LEN)
            .min(self.kernel.period());
        least
            .max(MIN_BLOCK)
            .max(if self.is_on_cpu { 0 } else { roomy })
    }

    /// Convolves `x` and the samples that reach it, and starts a period after it.
    fn at_once(&mut self, function: &str, x: Tensor<D>) -> Tensor<D> {
        self.close_block();
        let (dim, start, reach) = (self.format.dim, self.history.end(), self.kernel.reach());
        let kept = match self.is_short() {
            true => reach,
            false => self.kernel.period(),
        };
        let (held, skipped) = (start.min(kept), start.min(reach));
        let end = held + x.dims()[dim];
        let pieces = [(0, self.history.take_from(start - held)), (held, Some(x))];
        let ranges = [held - skipped..end, end.saturating_sub(kept)..end];
        let [samples, latest] = splice(dim, pieces, ranges);
        self.origin = start - held + end;
        self.history.restart(self.origin, latest);
        self.tiles.clear();
        self.kernel
            .whole(function, samples.expect("a chunk has samples"), skipped)
    }

    /// The results of an `x` that lies in one block of length `len`.
    fn in_block(&mut self, function: &str, len: usize, x: Tensor<D>) -> Tensor<D> {
        if self
            .block
            .as_ref()
            .is_none_or(|block| block.range.len() != len || block.is_full())
        {
            self.close_block();
            self.block = Some(self.open_block(function, len));
        }
        let terms = self.kernel.within(function, len, x.clone());
        self.block.as_mut().expect("it is open").push(x, terms)
    }

    fn close_block(&mut self) {
        if let Some(samples) = self.block.take().and_then(Block::into_samples) {
            self.history.push(samples);
        }
    }

    /// The block of length `len` that the next sample lies in.
    fn open_block(&mut self, function: &str, len: usize) -> Block<D> {
        let next = self.history.end();
        if next == self.origin + self.kernel.period() {
            self.history.forget_before(self.origin);
            self.origin = next;
        }
        let first = next - (next - self.origin) % len;
        self.cover(first..first + len);
        let sums = self.earlier(first..first + len);
        let mut block = Block::new(self.format.dim, first..first + len, sums);
        // Chunks of another length may have begun it.
        if let Some(samples) = self.history.take_from(first) {
            block.push(samples.clone(), self.kernel.within(function, len, samples));
        }
        block
    }

    /// Leaves the tiles that together bring every earlier sample to `block`. While the chunks keep
    /// their size, at most one is missing.
    fn cover(&mut self, block: Range<usize>) {
        self.tiles
            .retain(|(tile, _)| tile.start <= block.start && block.end <= tile.end);
        if self.tiles.is_empty() && self.origin > 0 {
            self.add_tile(self.origin, self.kernel.period());
        }
        let mut start = self.tiles.last().map_or(self.origin, |last| last.0.start);
        while start < block.start {
            let len = 1 << (block.start - start).ilog2();
            start += len;
            self.add_tile(start, len);
        }
    }

    fn add_tile(&mut self, start: usize, len: usize) {
        let sums = self.kernel.onto_next(self.history.read(start - len..start));
        let sums = self
            .earlier(start..start + len)
            .into_iter()
            .fold(sums, Tensor::add);
        self.tiles.push((start..start + len, sums));
    }

    /// The innermost tile's sums for the results in `range`.
    fn earlier(&self, range: Range<usize>) -> Option<Tensor<D>> {
        let (tile, sums) = self.tiles.last()?;
        let part = range.start - tile.start..range.end - tile.start;
        Some(cut(sums.clone(), self.format.dim, part))
    }
}
