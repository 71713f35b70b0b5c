//! The list of kernels, and what a launch of any of them tells about itself.

use std::fmt;

use super::{
    BaseProduct, BufferId, Clear, Comparison, Conversion, DirectSum, Elementwise, EnvelopeFactors,
    FixedRule, FourierWork, FramePowers, Garner, GeneralPass, GroupQuantizer, LearnedGradient,
    Matmul, Matrices, MatrixTable, Mix, NttWork, OverlapAdd, RankedProduct, ResidueSum, RowSum,
    ShortBlocks, SpectrumPowers, SpectrumProducts, SplicedRows, StagesWork, Steps, Synthesis,
    Unary, View, WordCopy,
};
use crate::Element;

macro_rules! launches {
    ($($(#[$doc:meta])* $variant:ident($arguments:ty),)*) => {
        /// One launch of a kernel.
        #[derive(Clone, Debug)]
        pub enum Launch {
            $($(#[$doc])* $variant($arguments),)*
        }

        impl Launch {
            /// What all kernels have in common.
            pub fn kernel(&self) -> &dyn Kernel {
                match self {
                    $(Self::$variant(arguments) => arguments,)*
                }
            }
        }

        $(impl From<$arguments> for Launch {
            fn from(arguments: $arguments) -> Self {
                Self::$variant(arguments)
            }
        })*
    };
}

launches! {
    /// Passes of a Fourier transform or a filter.
    Fourier(Steps<FourierWork>),
    /// A pass of a small Fourier transform or filter, whatever its length.
    General(Box<GeneralPass>),
    /// Passes of a Hadamard or a zeta transform.
    FixedStages(Steps<StagesWork<FixedRule>>),
    /// Passes of a learned butterfly.
    LearnedStages(Steps<StagesWork<Matrices>>),
    /// A pass of a number-theoretic transform or product.
    Ntt(Steps<NttWork>),
    /// The last pass of two transforms, whose spectra it multiplies and sums.
    SpectrumProducts(Box<SpectrumProducts>),
    /// A pass of a learned butterfly's gradients.
    LearnedGradient(Box<LearnedGradient>),
    /// The copying of learned matrices into a table.
    MatrixTable(MatrixTable),
    /// A product with a matrix of signs, and the stages of a Hadamard transform beside it.
    BaseProduct(Box<BaseProduct>),
    /// The Walsh-Hadamard transforms of short blocks, quantised.
    ShortBlocks(Box<ShortBlocks>),
    /// The quantisation of stored values.
    GroupQuantizer(Box<GroupQuantizer>),
    /// A product of complex matrices at each mode of a spectrum.
    Mix(Box<Mix>),
    /// A batch of products of complex matrices.
    Matmul(Box<Matmul>),
    /// A convolution as a direct sum.
    DirectSum(Box<DirectSum>),
    /// The overlap-add of frames.
    OverlapAdd(Box<OverlapAdd>),
    /// The inverse transform of frames, with their overlap-add.
    Synthesis(Box<Synthesis>),
    /// What an inverse STFT needs of its window.
    EnvelopeFactors(Box<EnvelopeFactors>),
    /// The transform of frames, with the bands of their power.
    FramePowers(Box<FramePowers>),
    /// The bands of stored spectra, or their gradient.
    SpectrumPowers(Box<SpectrumPowers>),
    /// A step towards the terms of an STFT loss, or their gradient.
    Comparison(Box<Comparison>),
    /// A sum over rows.
    RowSum(Box<RowSum>),
    /// Parts of a sum of shifted rows.
    SplicedRows(SplicedRows),
    /// Modular arithmetic on each element or pair.
    Elementwise(Box<Elementwise>),
    /// A product with a scalar, a power or a permutation, modulo each prime.
    Unary(Box<Unary>),
    /// Sums modulo each prime.
    ResidueSum(Box<ResidueSum>),
    /// A conversion of residues to other primes.
    Conversion(Box<Conversion>),
    /// The joining of residues into integers.
    Garner(Box<Garner>),
    /// Products of integers, or truncated products of polynomials.
    RankedProduct(Box<RankedProduct>),
    /// The zeroing of a buffer.
    Clear(Clear),
    /// The copying of part of a table into another.
    WordCopy(WordCopy),
}

/// What a launch tells about itself. It prints as what it computes.
pub trait Kernel: fmt::Display {
    /// Its cubes and units.
    fn grid(&self) -> Grid;

    /// Lists every use of memory, with the rows that the kernel will take.
    fn list_accesses(&self, accesses: &mut Accesses);

    /// Whether it can bind a buffer once for several arguments.
    fn shares_bindings(&self) -> bool {
        false
    }

    /// Every use of memory.
    fn accesses(&self) -> Vec<Access> {
        let mut accesses = Accesses(Vec::new());
        self.list_accesses(&mut accesses);
        accesses.0
    }
}

impl<K: Kernel> Kernel for Box<K> {
    fn grid(&self) -> Grid {
        K::grid(self)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        K::list_accesses(self, accesses);
    }

    fn shares_bindings(&self) -> bool {
        K::shares_bindings(self)
    }
}

/// The size of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The cubes in one layer.
    pub cubes: usize,
    /// The layers along the grid's third axis: one for each limb.
    pub layers: usize,
    /// The units of a cube along its two axes.
    pub units: [usize; 2],
    /// The shared memory of a cube that holds a tile, in bytes.
    pub shared_bytes: usize,
    /// The most rows or lines that the kernel numbers in 32 bits.
    pub lines: usize,
    /// The most outputs that the kernel numbers in the type of an address.
    pub outputs: usize,
}

impl Grid {
    /// The units in a cube of a kernel that has no tile.
    pub const UNITS: usize = 256;

    /// For a kernel with no tile, each of whose cubes makes `per_cube` of the `outputs`.
    pub(super) fn flat(outputs: usize, per_cube: usize) -> Self {
        Self {
            cubes: outputs.div_ceil(per_cube),
            layers: 1,
            units: [Self::UNITS, 1],
            shared_bytes: 0,
            lines: 0,
            outputs,
        }
    }
}

/// A buffer, as a kernel's argument types it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The buffer.
    pub buffer: BufferId,
    /// The type of its numbers.
    pub element: Element,
    /// The numbers that one access moves.
    pub width: usize,
}

impl Binding {
    /// A buffer of vectors of `width` numbers.
    pub fn new(buffer: BufferId, element: Element, width: usize) -> Self {
        Self {
            buffer,
            element,
            width,
        }
    }

    /// The size of one access, in bytes.
    pub fn vector_bytes(self) -> usize {
        self.width * self.element.size()
    }
}

/// One argument's use of a buffer.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// The buffer and its type.
    pub binding: Binding,
    /// The kernel stays below this many vectors from the buffer's start.
    pub end: u128,
    /// The vectors that it names, with any repeats.
    pub count: u128,
    /// The length of the longest batch axis, whose coordinates are 32-bit numbers.
    pub longest_axis: usize,
    /// For a view whose rows take turns in a ring, the ring's length.
    pub ring_len: Option<usize>,
    /// Whether the kernel writes through it.
    pub is_written: bool,
}

/// Collects a kernel's accesses.
pub struct Accesses(pub(super) Vec<Access>);

impl Accesses {
    /// Every position of `view` in a batch of these extents.
    pub(super) fn view(&mut self, view: &View, rows: &[usize], is_written: bool) -> &mut Access {
        let lens = rows
            .iter()
            .copied()
            .chain(view.axes.iter().map(|axis| axis.len));
        self.0.push_mut(Access {
            count: lens.map(|len| len as u128).fold(1, u128::saturating_mul),
            binding: view.binding,
            end: view.end(rows),
            longest_axis: rows.iter().copied().max().unwrap_or(1),
            ring_len: view.ring_len,
            is_written,
        })
    }

    pub(super) fn read(&mut self, view: &View, rows: &[usize]) {
        self.view(view, rows, false);
    }

    pub(super) fn write(&mut self, view: &View, rows: &[usize]) {
        self.view(view, rows, true);
    }

    /// The first `len` vectors of a buffer that the kernel indexes without a view.
    pub(super) fn prefix(&mut self, binding: Binding, len: usize, is_written: bool) {
        self.0.push(Access {
            binding,
            end: len as u128,
            count: len as u128,
            longest_axis: 1,
            ring_len: None,
            is_written,
        });
    }
}
