//! Transforms by the [general kernel](GeneralPass), for calls too small to gain from their own.

mod bluestein;
mod factors;
mod flows;

pub use bluestein::chirp_table;

use super::{Builder, rows::Rows};
use crate::recipe::{
    Gain, GeneralEnd, GeneralPass, GeneralRound, GeneralTile, GeneralTurn, Memory, Phasor, Samples,
};
use crate::tile::Algebra;
use crate::{Element, Profile};

/// Every batch has at least this many axes, so that most layouts share a kernel.
const BATCH_AXES: usize = 3;

/// The passes of one length.
pub struct General {
    algebra: Algebra,
    len: usize,
    /// Whether one tile takes a real signal whole, as pairs of consecutive samples.
    is_packed: bool,
    pass_lens: Vec<usize>,
    tile: GeneralTile,
    compute: Element,
}

/// What happens between two ends.
#[allow(clippy::large_enum_variant, reason = "it is only ever an argument")]
enum Way {
    Forward,
    Backward,
    Round(GeneralTurn),
}

impl General {
    /// `None` if `len` has too large a prime factor.
    pub fn new(profile: &Profile, algebra: Algebra, len: usize, compute: Element) -> Option<Self> {
        let tile = Self::tile(profile, compute);
        let is_packed =
            algebra == Algebra::RealFourier && len.is_multiple_of(2) && len / 2 <= tile.capacity;
        Some(Self {
            algebra,
            len,
            is_packed,
            pass_lens: factors::pass_lens(len >> u32::from(is_packed), tile.capacity)?,
            tile,
            compute,
        })
    }

    /// The largest that the device holds, up to the profile's size.
    pub fn tile(profile: &Profile, compute: Element) -> GeneralTile {
        let (rules, limits, value_bytes) = (profile.general, &profile.limits, 2 * compute.size());
        let tile = |bits: u32| GeneralTile {
            capacity: 1 << bits,
            units: 1
                << ((1 << bits) / rules.unit_values)
                    .clamp(64, limits.max_units)
                    .ilog2(),
        };
        let most = (rules.tile_bytes / value_bytes).min(GeneralTile::MAX_CAPACITY);
        let least = 2 * GeneralRound::MAX_RADIX.next_power_of_two();
        let mut tiles = (least.ilog2()..=most.ilog2()).rev().map(tile);
        let fitting = tiles.find(|tile| tile.shared_len() * value_bytes <= limits.shared_bytes);
        fitting.unwrap_or(tile(least.ilog2()))
    }

    /// Whether so many `transforms` are few enough for it. A round trip counts as two.
    pub fn suits(&self, profile: &Profile, transforms: usize) -> bool {
        let bound = match self.pass_lens.len() {
            1 => profile.general.one_pass_values,
            _ => profile.general.passes_values,
        };
        transforms.saturating_mul(self.values()) < bound
    }

    fn values(&self) -> usize {
        self.pass_lens.iter().product()
    }

    /// Complex values as they lie in `memory`.
    fn plain_end(&self, memory: Memory) -> GeneralEnd {
        GeneralEnd {
            memory,
            samples: Some(Samples::Single),
            count: self.values(),
            mirror: None,
            real_len: None,
            gain: Gain::uniform(1.0),
            phasor: None,
            is_across: false,
        }
    }

    /// Launches every pass. A round trip turns back in its last pass, whose lines hold the same
    /// indices as those of a first pass.
    fn run(&self, builder: &mut Builder, rows: &Rows, [input, output]: [GeneralEnd; 2], way: Way) {
        let (mut lens, last) = (self.pass_lens.clone(), self.pass_lens.len() - 1);
        let (mut turn, is_backward) = match way {
            Way::Round(turn) => {
                lens.extend_from_within(..last);
                (Some(turn), false)
            }
            way => (None, matches!(way, Way::Backward)),
        };
        let mut ends = [input, output];
        for (end, neighbours) in ends.iter_mut().zip(rows.neighbours) {
            end.is_across = neighbours > 1;
        }
        let ([mut source, output], mut before) = (ends, 1);
        for (index, &len) in lens.iter().enumerate() {
            let turn = turn.take_if(|_| index == last);
            if turn.is_some() {
                before = 1;
            }
            let next = match index + 1 == lens.len() {
                true => output.clone(),
                false => GeneralEnd {
                    is_across: rows.interleaving() > 1,
                    ..self.plain_end(self.scratch(builder, rows, self.values()))
                },
            };
            let mut sink = next.clone();
            if index + 1 < lens.len() {
                sink.phasor = Some((Phasor::Twiddle, false));
            }
            let ends = [std::mem::replace(&mut source, next), sink];
            let pass = GeneralPass {
                rounds: [
                    self.rounds(len, is_backward),
                    turn.as_ref().map_or(Vec::new(), |_| self.rounds(len, true)),
                ],
                turn,
                ..self.pass(rows, ends, (len, self.values(), before))
            };
            builder.push(dealt_to_cubes(builder.profile, pass));
            before *= len;
        }
    }

    /// A pass with no rounds and one column. The lengths are the fields of those names.
    fn pass(
        &self,
        rows: &Rows,
        ends: [GeneralEnd; 2],
        (len, total, before): (usize, usize, usize),
    ) -> GeneralPass {
        GeneralPass {
            ends,
            turn: None,
            rounds: Default::default(),
            len,
            total,
            before,
            rows: rows.extents(),
            are_rows_first: rows.interleaving() > 1,
            columns: 1,
            tile: self.tile,
            compute: self.compute,
        }
    }

    /// Scratch memory for rows of `len` complex values. It has two parts, as a tensor has, so that a
    /// pass takes the same kernel whichever it meets.
    pub fn scratch(&self, builder: &mut Builder, rows: &Rows, len: usize) -> Memory {
        Memory::of(&[(); 2].map(|()| rows.scratch(builder, len, self.compute, 1)))
    }

    fn rounds(&self, len: usize, is_backward: bool) -> Vec<GeneralRound> {
        let mut rounds = Vec::from_iter(factors::radices(len).into_iter().map(GeneralRound::Radix));
        match (self.is_packed, is_backward) {
            (false, _) => {}
            (true, false) => rounds.push(GeneralRound::Unpack),
            (true, true) => rounds.insert(0, GeneralRound::Pack),
        }
        rounds
    }
}

/// Gives `pass` its columns, and its arrays the batch axes that the kernel expects.
fn dealt_to_cubes(profile: &Profile, mut pass: GeneralPass) -> Box<GeneralPass> {
    let [input, output] = &mut pass.ends;
    input.is_across |= pass.total > pass.len;
    output.is_across |= pass.before > 1;
    let least = match input.is_across || output.is_across {
        true => profile.general.adjacent_columns,
        false => 1,
    };
    let most = (pass.tile.capacity / pass.len).min(pass.tile.max_columns());
    let wanted = pass.lines().div_ceil(profile.general.cubes).max(least);
    pass.columns = wanted.next_power_of_two().min(1 << most.ilog2());

    let axes = pass.rows.len().max(BATCH_AXES);
    pass.rows.resize(axes, 1);
    let ends = pass.ends.iter_mut().map(|end| &mut end.memory);
    let memories = ends.chain(pass.turn.as_mut().map(|turn| &mut turn.memory));
    for stored in memories.flat_map(Memory::arrays_mut) {
        for view in &mut stored.views {
            view.row_strides.resize(axes, 0);
        }
    }
    Box::new(pass)
}
