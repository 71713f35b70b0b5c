//! Rounds of the number-theoretic transform.

use butterfly_plan::tile::{Factor, Round};
use butterfly_plan::{arithmetic::Class, recipe::Constant};
use cubecl::prelude::*;

use super::{LimbTable, Multiplier, Word};
use crate::tile::{Algebra, AlgebraExpand, extend};

/// A transform starts from bounded values; see [`Modulus`](super::Modulus). Going backward they stay
/// bounded, and going forward they must be [settled](super::Modulus::settle).
///
/// A round's last [term](Round::terms) is merged into its butterflies, and each other one costs a
/// multiplication of the block.
#[derive(CubeType, CubeLaunch)]
pub struct Ntt<W: Word> {
    /// It holds the inverses, when going backward.
    pub table: LimbTable<W>,
    /// Whether a block's spectrum stays in the bit-reversed order that butterflies leave.
    #[cube(comptime)]
    pub bit_reversed: bool,
    /// Whether the stage on adjacent coefficients is left out.
    #[cube(comptime)]
    pub in_pairs: bool,
    /// A factor that the last stage of an inverse applies, where half of the values have one anyway.
    #[cube(comptime)]
    pub scale: Option<Constant>,
}

#[cube]
impl<W: Word> Algebra for Ntt<W> {
    type Value = W;
    type Word = W;

    fn pack(value: &W) -> W {
        *value
    }

    fn unpack(word: W) -> W {
        word
    }

    fn forward(
        &self,
        block: &Sequence<W>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<W> {
        let (paired, all) = comptime![stage_counts::<W>(round, self.in_pairs)];
        let twisted = self.twisted(block, entries, round);
        let early = self.stages::<Const<2>>(&twisted, entries, round, comptime![(0, paired, true)]);
        let late = self.stages::<Const<1>>(&early, entries, round, comptime![(paired, all, true)]);
        self.reordered(&late, round)
    }

    fn backward(
        &self,
        block: &Sequence<W>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<W> {
        let (paired, all) = comptime![stage_counts::<W>(round, self.in_pairs)];
        let reordered = self.reordered(block, round);
        let late =
            self.stages::<Const<1>>(&reordered, entries, round, comptime![(paired, all, false)]);
        let early = self.stages::<Const<2>>(&late, entries, round, comptime![(0, paired, false)]);
        self.twisted(&early, entries, round)
    }
}

/// How many of a round's first stages work on vectors of two neighbours, and how many it has.
///
/// The instructions are the same, but a kernel compiles several times faster: it has half as many
/// operations, and LLVM's strength reduction does not trace a vector back through every stage. The
/// high half of a 64-bit product is one instruction only for a scalar.
fn stage_counts<W>(round: &Round, in_pairs: bool) -> (usize, usize) {
    let all = stages(round, in_pairs);
    match size_of::<W>() {
        4 => (all.min(round.radix.ilog2() as usize - 1), all),
        _ => (0, all),
    }
}

fn holds_pairs(round: &Round, in_pairs: bool) -> bool {
    in_pairs && round.stride == 1
}

/// Whether it holds the widest butterflies, with which a forward transform starts.
fn is_outermost(round: &Round) -> bool {
    round.stride * round.radix == round.len
}

/// Whether a forward `stage` in `Spacious` words must reduce. Each adds B to a value's bound, which may
/// be 4B when a round starts, and a reduction leaves 2B.
fn reduces(round: &Round, stage: usize) -> bool {
    match is_outermost(round) {
        true => stage >= 3 && stage % 2 == 1,
        false => stage.is_multiple_of(2),
    }
}

fn stages(round: &Round, in_pairs: bool) -> usize {
    round.radix.ilog2() as usize - usize::from(holds_pairs(round, in_pairs))
}

#[cube]
impl<W: Word> Ntt<W> {
    /// This one, or `twin`, which has the same table. The compiler cannot tell that, so it moves no
    /// twiddle out of a loop that chooses between them. They would not fit the registers.
    pub fn or_twin(&self, twin: &Ntt<W>, is_this: bool) -> Ntt<W> {
        Ntt::<W> {
            table: LimbTable::<W> {
                entries: self.table.entries.clone(),
                pitch: select(is_this, self.table.pitch, twin.table.pitch),
                runs: self.table.runs.clone(),
                class: comptime![self.table.class],
            },
            bit_reversed: comptime![self.bit_reversed],
            in_pairs: comptime![self.in_pairs],
            scale: comptime![self.scale],
        }
    }

    /// Runs the stages from `range.0` up to `range.1`, or undoes them unless `range.2` holds.
    fn stages<N: Size>(
        &self,
        block: &Sequence<W>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
        #[comptime] range: (usize, usize, bool),
    ) -> Sequence<W> {
        let (first, end, is_forward) = comptime![range];
        if comptime![first == end] {
            block.clone()
        } else {
            let (modulus, lanes) = (self.table.modulus(), N::value().comptime());
            let mut values = vectors::<W, N>(block);
            #[unroll]
            for done in 0..end - first {
                let stage = comptime![if is_forward {
                    first + done
                } else {
                    end - 1 - done
                }];
                let gap = comptime![(round.radix >> (stage + 1)) / lanes];
                #[unroll]
                for group in 0..1usize << stage {
                    let scale = comptime![self.scale.filter(|_| stage == 0 && is_outermost(round))];
                    let twiddle = if comptime![scale.is_some()] {
                        self.table
                            .constant(comptime![scale.unwrap().with_twiddle()])
                    } else {
                        self.stage_twiddle(entries, round, stage, group)
                    };
                    #[unroll]
                    for low in 2 * group * gap..(2 * group + 1) * gap {
                        let (a, b) = (values[low], values[low + gap]);
                        if is_forward {
                            // The twist has left all values but the first bounded.
                            let is_twisted = comptime![low > 0 && round.terms().len() > 1];
                            let a = if comptime![stage == 0 && (is_twisted || is_outermost(round))]
                            {
                                a
                            } else if comptime![self.table.class != Class::Spacious] {
                                modulus.folded::<N>(a)
                            } else if comptime![reduces(round, stage)] {
                                modulus.loosened::<N>(a)
                            } else {
                                a
                            };
                            let b = modulus.products::<N>(b, twiddle);
                            values.insert(low, modulus.sums::<N>(a, b));
                            values.insert(low + gap, modulus.differences::<N>(a, b));
                        } else {
                            let difference = modulus.differences::<N>(a, b);
                            let sum = modulus.sums::<N>(a, b);
                            let sum = if comptime![scale.is_some()] {
                                modulus.products::<N>(
                                    sum,
                                    self.table.constant(comptime![scale.unwrap()]),
                                )
                            } else {
                                modulus.folded::<N>(sum)
                            };
                            values.insert(low, sum);
                            values.insert(low + gap, modulus.products::<N>(difference, twiddle));
                        }
                    }
                }
            }
            words::<W, N>(&values)
        }
    }

    /// The Montgomery products of two blocks that the last `round` has left. They are bounded.
    pub fn products(
        &self,
        a: &Sequence<W>,
        b: &Sequence<W>,
        entries: &Sequence<u32>,
        #[comptime] round: Option<&Round>,
    ) -> Sequence<W> {
        let modulus = self.table.modulus();
        let mut products = Sequence::<W>::new();
        if comptime![self.in_pairs] {
            let round = comptime![round.expect("pairs come from a round")];
            let stage = comptime![stages(round, true) - 1];
            #[unroll]
            for pair in 0..round.radix / 2 {
                // The last stage split x⁴ - w² into x² - w and x² + w.
                let product = modulus.pair_product(
                    (modulus.settle(a[2 * pair]), modulus.settle(a[2 * pair + 1])),
                    (modulus.settle(b[2 * pair]), modulus.settle(b[2 * pair + 1])),
                    self.stage_twiddle(entries, round, stage, comptime![pair / 2]),
                    comptime![pair % 2 == 1],
                );
                products.push(product.0);
                products.push(product.1);
            }
        } else {
            #[unroll]
            for slot in 0..a.len() {
                products.push(modulus.montgomery(modulus.settle(a[slot]), modulus.settle(b[slot])));
            }
        }
        products
    }

    /// Multiplies a block by the twiddles of every term but the last.
    fn twisted(
        &self,
        block: &Sequence<W>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<W> {
        let modulus = self.table.modulus();
        let mut values = Sequence::<W>::new();
        extend::<W>(&mut values, block);
        #[unroll]
        for term in 0..comptime![round.terms().len() - 1] {
            #[unroll]
            for q in 1..round.radix {
                let twiddle = self.twiddle(entries, round, term, comptime![q - 1]);
                let product = modulus.multiply(values[q], twiddle);
                values.insert(q, product);
            }
        }
        values
    }

    fn stage_twiddle(
        &self,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
        #[comptime] stage: usize,
        #[comptime] group: usize,
    ) -> Multiplier<W> {
        let term = comptime![round.terms().len() - 1];
        self.twiddle(
            entries,
            round,
            term,
            comptime![(1usize << stage) - 1 + group],
        )
    }

    fn twiddle(
        &self,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
        #[comptime] term: usize,
        #[comptime] row: usize,
    ) -> Multiplier<W> {
        let beyond = comptime![row * Factor::row_len(round.terms()[term])];
        self.table.twiddle(entries[term], beyond)
    }

    /// Between the order of the butterflies and that of the spectrum, either way.
    fn reordered(&self, block: &Sequence<W>, #[comptime] round: &Round) -> Sequence<W> {
        let mut values = Sequence::<W>::new();
        extend::<W>(&mut values, block);
        if comptime![!self.bit_reversed && !holds_pairs(round, self.in_pairs)] {
            #[unroll]
            for slot in 0..round.radix {
                values.insert(
                    slot,
                    block[comptime![butterfly_plan::field::reverse_bits(slot, round.radix)]],
                );
            }
        }
        values
    }
}

/// Each vector holds neighbouring words.
#[cube]
fn vectors<W: Word, N: Size>(words: &Sequence<W>) -> Sequence<Vector<W, N>> {
    let (count, lanes) = (words.len().comptime(), N::value().comptime());
    let mut vectors = Sequence::new();
    #[unroll]
    for index in 0..count / lanes {
        if comptime![lanes == 1] {
            vectors.push(Vector::<W, N>::new(words[index]));
        } else {
            let mut pair = Vector::<W, N>::new(words[2 * index]);
            pair.insert(1usize, words[2 * index + 1]);
            vectors.push(pair);
        }
    }
    vectors
}

#[cube]
fn words<W: Word, N: Size>(vectors: &Sequence<Vector<W, N>>) -> Sequence<W> {
    let (count, lanes) = (vectors.len().comptime(), N::value().comptime());
    let mut words = Sequence::new();
    #[unroll]
    for index in 0..count * lanes {
        words.push(vectors[comptime![index / lanes]].extract(comptime![index % lanes]));
    }
    words
}
