//! Which samples of a long row one transform covers: a frame, or a segment of a convolution.

use butterfly_plan::recipe::Beyond;
use cubecl::prelude::*;

/// The compile-time part of a [`Span`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SpanKind {
    /// The batch axis that counts hops.
    pub axis: Option<usize>,
    /// Whether only `count` of the transform's positions, from `first`, are in the span.
    pub bounded: bool,
    pub ends: Beyond,
    /// Whether the row is taken from its last sample to its first.
    pub reversed: bool,
}

/// Position p of a transform is sample p + `start` + hops·`hop`. The sum wraps, so that the samples
/// before a row are large numbers.
#[derive(CubeType, CubeLaunch)]
pub struct Span {
    pub start: u32,
    pub hop: u32,
    pub first: u32,
    pub count: u32,
    /// The row's last sample.
    pub last: u32,
    pub period: u32,
    #[cube(comptime)]
    pub kind: SpanKind,
}

#[cube]
impl Span {
    /// The sample at `position`, or a number above `last` if there is none.
    pub fn locate(&self, row: &Sequence<u32>, position: u32) -> u32 {
        let kind = comptime![self.kind];
        let start = if comptime![kind.axis.is_some()] {
            self.start + *row.index(comptime![kind.axis.unwrap()]) * self.hop
        } else {
            self.start
        };
        let inside = self.fold(start + position);
        let sample = if comptime![kind.reversed] {
            self.last - inside
        } else {
            inside
        };
        if comptime![kind.bounded] {
            select(position - self.first < self.count, sample, self.last + 1)
        } else {
            sample
        }
    }

    /// Of a sample and its images, the one inside the row is the least.
    fn fold(&self, sample: u32) -> u32 {
        match comptime![self.kind.ends] {
            Beyond::Zeros => sample,
            Beyond::Periodic => min(sample, min(sample + self.period, sample - self.period)),
            Beyond::Reflected => {
                let distance = min(sample, 0u32 - sample);
                min(distance, self.last * 2 - distance)
            }
        }
    }
}
