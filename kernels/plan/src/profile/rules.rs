//! The parts of a profile that affect only speed and rounding. The defaults were measured on an H100.

/// The sizes of a device's registers and memory accesses, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// The registers of one cube that can hold values. An H100 has 256 KiB, and the arithmetic
    /// needs nearly as many as the values do.
    pub register_bytes: usize,
    /// The registers of one unit that can hold values: 64 of its 255.
    pub unit_bytes: usize,
    /// A line of the L1 cache.
    pub line_bytes: usize,
    /// A sector, which is the least that global memory moves.
    pub sector_bytes: usize,
    /// One word from every bank of shared memory.
    pub banks_bytes: usize,
    /// An output's rows are padded to whole cache lines once they are this long.
    pub padded_row_bytes: usize,
}

impl Geometry {
    pub(super) const DEFAULT: Self = Self {
        register_bytes: 144 << 10,
        unit_bytes: 256,
        line_bytes: 128,
        sector_bytes: 32,
        banks_bytes: 128,
        padded_row_bytes: 4 << 10,
    };
}

/// The preferred shapes of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileRules {
    /// Short rows share a cube until it has about this many units.
    pub cube_units: usize,
    /// The fewest values in a unit. With fewer, too few loads are in flight to fill the memory bus.
    pub unit_values: usize,
    /// A tile of strided columns takes enough of them to fill a cache line, up to this many bytes.
    pub columns_tile_bytes: usize,
    /// The largest radix of a tile that is short of registers, such as that of a round trip.
    pub narrow_radix: usize,
    /// Frames come from the cache, where loads in runs this many times shorter still beat an exchange.
    pub cached_run_ratio: usize,
    /// A round trip's tile has a forward and an inverse transform, and so twice the code. Up to this
    /// many values it takes narrow radices, which compile faster. A longer one would need a further round.
    pub narrow_round_trip: usize,
    /// In a learned butterfly on rows of up to this many bytes, a unit works on several rows, and
    /// loads each matrix once for all of them.
    pub shared_weights_bytes: usize,
    /// The radix of such a tile.
    pub shared_weights_radix: usize,
    /// The bytes of values in a tile of a learned butterfly's backward pass.
    pub gradient_tile_bytes: usize,
}

impl TileRules {
    pub(super) const DEFAULT: Self = Self {
        cube_units: 128,
        unit_values: 16,
        columns_tile_bytes: 64 << 10,
        narrow_radix: 16,
        cached_run_ratio: 4,
        narrow_round_trip: 4096,
        shared_weights_bytes: 16 << 10,
        shared_weights_radix: 8,
        gradient_tile_bytes: 4 << 10,
    };
}

/// Which Fourier transforms take the general kernel, and the shape of its cubes.
///
/// It does about four times the work of a length's own kernel, which takes 0.3 to 1.5 s to compile.
/// A real signal's packed pair counts as one value, and a round trip counts each value twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GeneralRules {
    /// A call of one pass takes it below this many values, where the host is about as slow.
    pub one_pass_values: usize,
    /// The same for several passes. Their own kernels take longer to compile, and long rows more
    /// often change their length.
    pub passes_values: usize,
    /// The bytes of values in a tile.
    pub tile_bytes: usize,
    /// The values of a full tile for each unit.
    pub unit_values: usize,
    /// Lines share a cube once there would be more cubes than this.
    pub cubes: usize,
    /// A cube takes at least this many lines that lie side by side.
    pub adjacent_columns: usize,
}

impl GeneralRules {
    pub(super) const DEFAULT: Self = Self {
        one_pass_values: 5 << 19,
        passes_values: 1 << 22,
        tile_bytes: 32 << 10,
        unit_values: 8,
        cubes: 256,
        adjacent_columns: 4,
    };
}

/// The sizes, in bytes, that keep a chain's partial results in the L2 cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChainRules {
    /// The largest item that stays in the cache from one pass to the next.
    pub item_bytes: usize,
    /// The same for a round trip, which computes more and so gains less from the cache.
    pub round_trip_item_bytes: usize,
    /// Smaller items are grouped, and a group shares its counters.
    pub group_bytes: usize,
    /// How much data all passes work through while a group waits for its next pass. With less,
    /// cubes wait for each other. With more, the group leaves the cache.
    pub lag_bytes: usize,
    /// The part of the ring that no group needs, so that its writers rarely wait for its readers.
    pub spare_bytes: usize,
}

impl ChainRules {
    /// The shares of the cache that are fastest on an H100.
    pub fn for_l2(l2_bytes: usize) -> Self {
        let percent = |share: usize| l2_bytes * share / 100;
        Self {
            item_bytes: percent(16),
            round_trip_item_bytes: percent(3),
            group_bytes: 256 << 10,
            lag_bytes: percent(30),
            spare_bytes: percent(8),
        }
    }
}

/// The preferred tiles of a number-theoretic transform, whose time is set by its arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NttRules {
    /// A transform of up to this many bytes takes one pass.
    pub whole_tile_bytes: usize,
    /// The bytes in a block of such a tile, which set its radix.
    pub whole_block_bytes: usize,
    /// A longer transform takes tiles of this size, so that one cube's arithmetic overlaps the
    /// loads of another.
    pub part_tile_bytes: usize,
    /// The radix of those tiles.
    pub part_radix: usize,
    /// A round's twiddle factors are multiplied into one table, which saves a multiplication for
    /// each value, while a row of that table has at most this many entries over all limbs.
    pub merged_twiddles: usize,
    /// An RNS with fewer rows than this in each limb is planned as if it had `typical_limbs`.
    pub merging_rows: usize,
    /// See `merging_rows`.
    pub typical_limbs: usize,
    /// The most cosets that a zero-padded input is split into. Each has tables of its own.
    pub max_cosets: usize,
    /// In natural order, cosets interleave. They then need this many adjacent rows to write whole sectors.
    pub coset_neighbours: usize,
    /// A modular sum is cut into partial ones until about this many units have work.
    pub summing_units: usize,
}

impl NttRules {
    pub(super) const DEFAULT: Self = Self {
        whole_tile_bytes: 128 << 10,
        whole_block_bytes: 128,
        part_tile_bytes: 32 << 10,
        part_radix: 16,
        merged_twiddles: 1 << 16,
        merging_rows: 16,
        typical_limbs: 32,
        max_cosets: 16,
        coset_neighbours: 8,
        summing_units: 1 << 18,
    };
}

/// How a long signal is cut up, in samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SignalRules {
    /// The shortest segment of a convolution. Shorter ones spend more on addresses than they save.
    pub min_segment: usize,
    /// The longest segment that counts as one pass.
    pub max_segment: usize,
    /// From this many samples in all frames, the frames of an STFT that need no padding get a launch
    /// of their own, whose loads are cheaper.
    pub split_samples: usize,
    /// The samples in the frames that an inverse STFT holds at once, if they go through memory.
    pub chunk_samples: usize,
    /// A cube that adds up frames takes this many for each that its neighbour makes too.
    pub frames_per_overlap: usize,
    /// It takes as few as it can if there would be fewer cubes than this.
    pub synthesis_cubes: usize,
    /// Its tile has at least this many frames, if they fit.
    pub synthesis_columns: usize,
}

impl SignalRules {
    pub(super) const DEFAULT: Self = Self {
        min_segment: 1024,
        max_segment: 16384,
        split_samples: 1 << 24,
        chunk_samples: 1 << 24,
        frames_per_overlap: 8,
        synthesis_cubes: 512,
        synthesis_columns: 8,
    };
}

/// How long sums are shared among cubes. Each cube makes a partial sum, and another launch adds those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SumRules {
    /// The most terms of one sum that a cube adds. More would run long and lose accuracy.
    pub cube_terms: usize,
    /// The values in the partial sums of spectra: enough to occupy every multiprocessor, and few
    /// enough to stay in the L2 cache.
    pub spectrum_values: usize,
    /// A direct convolution is split until there are about this many cubes.
    pub direct_cubes: usize,
    /// The most values in its partial sums.
    pub direct_values: usize,
    /// A matrix product is split until there are about this many cubes.
    pub matmul_cubes: usize,
    /// The shared memory that one of those cubes fills with small matrices, in bytes.
    pub matmul_shared_bytes: usize,
    /// The values that the cubes of a learned butterfly's backward pass hold at once: two tiles for
    /// each multiprocessor.
    pub gradient_values: usize,
}

impl SumRules {
    pub(super) const DEFAULT: Self = Self {
        cube_terms: 8192,
        spectrum_values: 1 << 22,
        direct_cubes: 2048,
        direct_values: 1 << 24,
        matmul_cubes: 512,
        matmul_shared_bytes: 16 << 10,
        gradient_values: 1 << 18,
    };
}
