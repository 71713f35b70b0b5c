//! Which unit holds which values of a tile.

/// A weight for each digit of a tile. A value's address, position or twiddle index is the sum of
/// its digits times such weights.
pub type LinearForm = Vec<usize>;

/// A tile's values, dealt to its units in blocks.
///
/// A block is the values that differ only in the held digit. Blocks are numbered by the spread
/// digits, and unit u holds blocks u, u + `units`, and so on. With 16 values as digits (a, b),
/// holding a and spreading b over 4 units, unit 1 holds (0, 1), (1, 1), (2, 1) and (3, 1).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Distribution {
    /// `None` when blocks are single values, on their way to or from global memory.
    pub held: Option<usize>,
    /// Each other digit with its extent, the fastest first.
    pub spread: Vec<(usize, usize)>,
    /// The units that hold blocks.
    pub units: usize,
    /// Whether the cube has more units than that.
    pub has_idle_units: bool,
}

/// `block / divisor % extent * weight`: one or several spread digits' share of a [`LinearForm`].
#[derive(Clone, Copy, Debug)]
pub struct Term {
    /// The product of the extents of the faster digits.
    pub divisor: usize,
    /// The product of the extents of the term's own digits.
    pub extent: usize,
    /// The weight of the term's fastest digit.
    pub weight: usize,
}

impl Term {
    /// The term's value at a block.
    pub fn at(&self, block: usize) -> usize {
        block / self.divisor % self.extent * self.weight
    }
}

impl Distribution {
    /// Deals blocks to a cube of `cube_units`. A few units stay idle if the others then step
    /// through whole digits from turn to turn, which spares each turn its divisions.
    pub(super) fn new(held: Option<usize>, spread: Vec<(usize, usize)>, cube_units: usize) -> Self {
        let blocks: usize = spread.iter().map(|&(_, extent)| extent).product();
        let (mut aligned, mut below) = (1, 1);
        for &(_, extent) in &spread {
            let is_slowest = below * extent == blocks;
            let whole = |&count: &usize| is_slowest || extent.is_multiple_of(count);
            let count = (1..=extent.min(cube_units / below)).rev().find(whole);
            aligned = count.map_or(aligned, |count| count * below);
            below *= extent;
        }
        // A further turn costs registers: one value in transit, but a whole block in a round.
        let turns = blocks.div_ceil(cube_units);
        let allowed = if held.is_some() {
            turns
        } else {
            turns + turns / 4
        };
        let units = if blocks.div_ceil(aligned) <= allowed {
            aligned
        } else {
            cube_units
        };
        Self {
            held,
            spread,
            units,
            has_idle_units: units < cube_units,
        }
    }

    /// The blocks in the tile.
    pub fn blocks(&self) -> usize {
        self.spread.iter().map(|&(_, extent)| extent).product()
    }

    /// The most blocks that a unit holds. It takes them in as many turns.
    pub fn turns(&self) -> usize {
        self.blocks().div_ceil(self.units)
    }

    /// Whether the blocks run out during this turn.
    pub fn is_ragged(&self, turn: usize) -> bool {
        (turn + 1) * self.units > self.blocks()
    }

    /// How much `form` grows from one value of a block to the next.
    pub fn stride(&self, form: &LinearForm) -> usize {
        self.held.map_or(0, |digit| form[digit])
    }

    /// `form` at the first value of a block.
    pub fn evaluate(&self, form: &LinearForm, block: usize) -> usize {
        self.terms(form).iter().map(|term| term.at(block)).sum()
    }

    /// The terms of `form`, merged where neighbouring digits count on from each other.
    pub fn terms(&self, form: &LinearForm) -> Vec<Term> {
        let mut terms: Vec<Term> = Vec::new();
        let mut divisor = 1;
        for &(digit, extent) in &self.spread {
            let weight = form[digit];
            match terms.last_mut() {
                _ if weight == 0 || extent == 1 => {}
                Some(last)
                    if last.divisor * last.extent == divisor
                        && last.weight * last.extent == weight =>
                {
                    last.extent *= extent;
                }
                _ => terms.push(Term {
                    divisor,
                    extent,
                    weight,
                }),
            }
            divisor *= extent;
        }
        terms
    }

    /// Whether `form` at this turn is its value at the first turn plus a constant, which the
    /// compiler folds into each access.
    pub fn is_separable(&self, form: &LinearForm, turn: usize) -> bool {
        let never_carries = |bound: usize| {
            self.units.is_multiple_of(bound)
                || bound.is_multiple_of(self.units)
                || bound == self.blocks()
        };
        let whole =
            |term: &Term| never_carries(term.divisor) && never_carries(term.divisor * term.extent);
        !self.is_ragged(turn) && self.terms(form).iter().all(whole)
    }

    /// How many units in a row touch consecutive addresses, when digits lie `strides` apart.
    pub(super) fn run(&self, strides: &LinearForm) -> usize {
        let mut run = 1;
        for &(digit, extent) in self.spread.iter().filter(|(_, extent)| *extent > 1) {
            if strides[digit] != run {
                break;
            }
            run *= extent;
        }
        run
    }
}
