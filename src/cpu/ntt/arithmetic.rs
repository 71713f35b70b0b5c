//! The arithmetic of a butterfly, for each [`Class`](super::modulus::Class) of prime.

use super::lanes::{Lanes, WideLanes};
use super::modulus::Factor;

type Pair<L> = [<L as Lanes>::Vector; 2];

/// A class's working ranges hold \[0, p), and are just that unless it says otherwise.
pub(super) trait Arithmetic<L: Lanes>: Copy {
    fn new(lanes: L, prime: L::Word) -> Self;

    fn lanes(self) -> L;

    /// a·w in \[0, p), for any a that the lanes can multiply.
    fn mul(self, a: L::Vector, factor: Factor<L::Vector>) -> L::Vector;

    /// (a + b, a - b), from the inverse's working range to the forward one.
    fn sum_and_difference(self, pair: Pair<L>) -> Pair<L>;

    /// (a + b·w, a - b·w), within the forward working range.
    #[inline(always)]
    fn forward(self, [a, b]: Pair<L>, twiddle: Factor<L::Vector>) -> Pair<L> {
        self.sum_and_difference([a, self.mul(b, twiddle)])
    }

    /// [`Self::forward`] from \[0, p).
    #[inline(always)]
    fn first_forward(self, pair: Pair<L>, twiddle: Factor<L::Vector>) -> Pair<L> {
        self.forward(pair, twiddle)
    }

    /// [`Self::forward`] to \[0, p).
    #[inline(always)]
    fn last_forward(self, pair: Pair<L>, twiddle: Factor<L::Vector>) -> Pair<L> {
        self.forward(pair, twiddle)
    }

    /// (a + b, (a - b)·w), within the inverse's working range.
    #[inline(always)]
    fn inverse(self, pair: Pair<L>, twiddle: Factor<L::Vector>) -> Pair<L> {
        let [sum, difference] = self.sum_and_difference(pair);
        [sum, self.mul(difference, twiddle)]
    }

    /// [`Self::inverse`] to \[0, p), with a factor for the sum as well.
    #[inline(always)]
    fn last_inverse(
        self,
        pair: Pair<L>,
        of_sum: Factor<L::Vector>,
        twiddle: Factor<L::Vector>,
    ) -> Pair<L> {
        let [sum, difference] = self.sum_and_difference(pair);
        [self.mul(sum, of_sum), self.mul(difference, twiddle)]
    }

    /// From the forward working range to \[0, p).
    #[inline(always)]
    fn normalize(self, _vectors: &mut [L::Vector]) {}
}

/// From \[0, 2·bound) to \[0, bound). Below the bound the difference wraps round, and the minimum
/// drops it.
#[inline(always)]
fn reduce<L: Lanes>(lanes: L, a: L::Vector, bound: L::Vector) -> L::Vector {
    lanes.min(a, lanes.sub(a, bound))
}

/// Harvey's butterflies, for p < R/4. The working ranges are \[0, 4p) forward and \[0, 2p) back,
/// which leaves one reduction in a butterfly.
#[derive(Clone, Copy)]
pub(super) struct Lazy<L: Lanes> {
    lanes: L,
    prime: L::Vector,
    twice_prime: L::Vector,
}

impl<L: Lanes> Arithmetic<L> for Lazy<L> {
    #[inline(always)]
    fn new(lanes: L, prime: L::Word) -> Self {
        let prime = lanes.repeat(&[prime]);
        Self {
            lanes,
            prime,
            twice_prime: lanes.add(prime, prime),
        }
    }

    #[inline(always)]
    fn lanes(self) -> L {
        self.lanes
    }

    #[inline(always)]
    fn mul(self, a: L::Vector, factor: Factor<L::Vector>) -> L::Vector {
        let Self { lanes, prime, .. } = self;
        reduce(lanes, lanes.shoup(a, factor, prime), prime)
    }

    #[inline(always)]
    fn sum_and_difference(self, [a, b]: Pair<L>) -> Pair<L> {
        let lanes = self.lanes;
        [
            lanes.add(a, b),
            lanes.sub(lanes.add(a, self.twice_prime), b),
        ]
    }

    #[inline(always)]
    fn forward(self, [a, b]: Pair<L>, twiddle: Factor<L::Vector>) -> Pair<L> {
        self.first_forward([reduce(self.lanes, a, self.twice_prime), b], twiddle)
    }

    /// This takes any a below 2p.
    #[inline(always)]
    fn first_forward(self, [a, b]: Pair<L>, twiddle: Factor<L::Vector>) -> Pair<L> {
        self.sum_and_difference([a, self.lanes.shoup(b, twiddle, self.prime)])
    }

    /// The operands are reduced side by side, which makes a shorter chain than reducing the results.
    #[inline(always)]
    fn last_forward(self, mut pair: Pair<L>, twiddle: Factor<L::Vector>) -> Pair<L> {
        let Self { lanes, prime, .. } = self;
        self.normalize(&mut pair[..1]);
        Tight { lanes, prime }.forward(pair, twiddle)
    }

    #[inline(always)]
    fn inverse(self, pair: Pair<L>, twiddle: Factor<L::Vector>) -> Pair<L> {
        let [sum, difference] = self.sum_and_difference(pair);
        [
            reduce(self.lanes, sum, self.twice_prime),
            self.lanes.shoup(difference, twiddle, self.prime),
        ]
    }

    #[inline(always)]
    fn normalize(self, vectors: &mut [L::Vector]) {
        for a in vectors {
            *a = reduce(
                self.lanes,
                reduce(self.lanes, *a, self.twice_prime),
                self.prime,
            );
        }
    }
}

/// For p < R/2, such as BabyBear: a sum fits the word, but must be reduced at once.
#[derive(Clone, Copy)]
pub(super) struct Tight<L: Lanes> {
    lanes: L,
    prime: L::Vector,
}

impl<L: Lanes> Arithmetic<L> for Tight<L> {
    #[inline(always)]
    fn new(lanes: L, prime: L::Word) -> Self {
        let prime = lanes.repeat(&[prime]);
        Self { lanes, prime }
    }

    #[inline(always)]
    fn lanes(self) -> L {
        self.lanes
    }

    #[inline(always)]
    fn mul(self, a: L::Vector, factor: Factor<L::Vector>) -> L::Vector {
        let Self { lanes, prime } = self;
        reduce(lanes, lanes.shoup(a, factor, prime), prime)
    }

    #[inline(always)]
    fn sum_and_difference(self, [a, b]: Pair<L>) -> Pair<L> {
        let Self { lanes, prime } = self;
        let difference = lanes.sub(a, b);
        [
            reduce(lanes, lanes.add(a, b), prime),
            lanes.min(difference, lanes.add(difference, prime)),
        ]
    }
}

/// For any p < R, by Montgomery's multiplication, which never needs room for 2p.
#[derive(Clone, Copy)]
pub(super) struct Full<L: Lanes> {
    lanes: L,
    prime: L::Vector,
}

impl<L: Lanes> Full<L> {
    /// a - b in \[0, p), for a in \[0, p) and b in \[0, p\].
    #[inline(always)]
    fn sub(self, a: L::Vector, b: L::Vector) -> L::Vector {
        let Self { lanes, prime } = self;
        lanes.add(lanes.sub(a, b), lanes.if_less(a, b, prime))
    }
}

impl<L: Lanes> Arithmetic<L> for Full<L> {
    #[inline(always)]
    fn new(lanes: L, prime: L::Word) -> Self {
        let prime = lanes.repeat(&[prime]);
        Self { lanes, prime }
    }

    #[inline(always)]
    fn lanes(self) -> L {
        self.lanes
    }

    #[inline(always)]
    fn mul(self, a: L::Vector, factor: Factor<L::Vector>) -> L::Vector {
        let Self { lanes, prime } = self;
        let multiple = lanes.high_product(lanes.low_product(a, factor.quotient), prime);
        self.sub(lanes.high_product(a, factor.value), multiple)
    }

    #[inline(always)]
    fn sum_and_difference(self, [a, b]: Pair<L>) -> Pair<L> {
        [self.sub(a, self.lanes.sub(self.prime, b)), self.sub(a, b)]
    }
}

/// [`Full`] for p = 2^64 - 2^32 + 1, where 1/p = 2^32 + 1 mod R: shifts replace two products.
#[derive(Clone, Copy)]
pub(super) struct Goldilocks<L: Lanes>(Full<L>);

impl<L: WideLanes> Arithmetic<L> for Goldilocks<L> {
    #[inline(always)]
    fn new(lanes: L, prime: u64) -> Self {
        Self(Full::new(lanes, prime))
    }

    #[inline(always)]
    fn lanes(self) -> L {
        self.0.lanes
    }

    #[inline(always)]
    fn mul(self, a: L::Vector, factor: Factor<L::Vector>) -> L::Vector {
        let lanes = self.0.lanes;
        let [low, high] = lanes.wide_product(a, factor.value);
        let quotient = lanes.add(low, lanes.shift_left_32(low));
        // The high word of quotient·p. Its low word borrows just when the sum above carried.
        let borrow = lanes.if_less(quotient, low, lanes.repeat(&[u64::MAX]));
        let multiple = lanes.add(lanes.sub(quotient, lanes.shift_right_32(quotient)), borrow);
        self.0.sub(high, multiple)
    }

    #[inline(always)]
    fn sum_and_difference(self, pair: Pair<L>) -> Pair<L> {
        self.0.sum_and_difference(pair)
    }
}
