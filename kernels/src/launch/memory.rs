//! The host's side of what a Fourier pass reads and writes.

use std::borrow::Cow;

use cubecl::prelude::*;

use super::view::{Binding, View};
use crate::io::{self, Ends, Parts, Read, SpanKind, SpanLaunch, Stored, StoredLaunch, Write};

/// A name for the element type of a kernel's operand number `N`.
pub struct Operand<const N: usize>;

/// Becomes a kernel's [`Read`], whose element type goes by the name `O`.
pub trait Source: Sized {
    type Reader<O: 'static>: Read;

    /// The arrays that it binds first.
    fn views(&self) -> &[View] {
        &[]
    }

    /// Its real samples as complex ones, two in each access, if its memory allows that.
    fn in_pairs(&self, _len: usize) -> Option<Self> {
        None
    }

    /// For a kernel whose positions along each axis stay below `reach`, and whose first buffers
    /// are `bound`.
    fn reader<O: 'static>(self, reach: &[usize], bound: &[View]) -> RuntimeArg<Self::Reader<O>>;
}

/// Becomes a kernel's [`Write`]; see [`Source`].
pub trait Sink: Sized {
    type Writer<O: 'static>: Write;

    fn views(&self) -> &[View] {
        &[]
    }

    fn in_pairs(&self, _len: usize) -> Option<Self> {
        None
    }

    /// `bound` are the kernel's first buffers, which a pass that runs in place writes.
    fn writer<O: 'static>(self, reach: &[usize], bound: &[View]) -> RuntimeArg<Self::Writer<O>>;
}

/// The host's side of [`io::Span`].
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: isize,
    /// The batch axis that counts hops, and the hop.
    pub hops: Option<(usize, isize)>,
    /// The first position and how many, if not all that the transform has.
    pub bounds: Option<(usize, usize)>,
    pub ends: Ends,
    pub period: usize,
    pub reversed: bool,
}

/// The host's side of [`Stored`].
#[derive(Clone)]
pub struct Memory<'a> {
    pub views: Cow<'a, [View]>,
    pub parts: Parts,
    pub span: Span,
}

/// The host's side of [`io::Weighted`].
pub struct Weighted<'a> {
    pub samples: Memory<'a>,
    pub weights: Memory<'a>,
}

/// The host's side of [`io::Gated`].
pub struct Gated<'a> {
    values: Memory<'a>,
    gate: Option<Memory<'a>>,
}

/// The host's side of [`io::Sums`].
pub struct Sums<'a>(pub Memory<'a>);

type Device<O> = Stored<DynamicScalar<O>, DynamicSize<O>>;

impl Span {
    /// Whether every position is the sample of its own number.
    fn is_identity(&self) -> bool {
        self.start == 0 && self.is_shift() && !self.reversed
    }

    fn is_shift(&self) -> bool {
        self.hops.is_none() && self.bounds.is_none() && self.ends == Ends::Zeros
    }

    /// A position past every sample that the span may name, in a row of `len`.
    fn reach(&self, positions: usize, len: usize) -> usize {
        let is_inside = |start| self.is_shift() && start + positions <= len;
        match usize::try_from(self.start) {
            _ if self.is_identity() => positions,
            Ok(start) if is_inside(start) => len,
            _ => usize::MAX,
        }
    }

    fn arg(&self, len: usize) -> SpanLaunch {
        let (first, count) = self.bounds.unwrap_or_default();
        let kind = SpanKind {
            axis: self.hops.map(|(axis, _)| axis),
            bounded: self.bounds.is_some(),
            ends: self.ends,
            reversed: self.reversed,
        };
        let hop = self.hops.map_or(0, |(_, hop)| hop);
        // Negative numbers wrap, as the kernel's arithmetic does.
        SpanLaunch::new(
            self.start as u32,
            hop as u32,
            first as u32,
            count as u32,
            len as u32 - 1,
            self.period as u32,
            kind,
        )
    }
}

impl<'a> Memory<'a> {
    /// A real array, the two planes of a complex one, or one plane of pairs.
    pub fn of(views: &'a [View]) -> Self {
        let parts = match views {
            [View { width: 1, .. }] => Parts::Real,
            [_] => Parts::Vectors,
            _ => Parts::Planar,
        };
        Self {
            views: Cow::Borrowed(views),
            parts,
            span: Span::default(),
        }
    }

    pub fn with_span(self, span: Span) -> Self {
        Self { span, ..self }
    }

    fn paired(&self, len: usize) -> Option<Self> {
        let pairs = self
            .span
            .is_identity()
            .then(|| self.views[0].in_pairs(len))??;
        Some(Self {
            views: vec![pairs].into(),
            parts: Parts::Vectors,
            span: self.span,
        })
    }

    fn arg<O: 'static>(&self, reach: &[usize], bound: &[View]) -> RuntimeArg<Device<O>> {
        let len = self.views[0].axes[0].len;
        let reach = [&[self.span.reach(reach[0], len)], &reach[1..]].concat();
        let plane = |view: &View| {
            let position = bound.iter().position(|other| other.binds_like(view));
            view.plane(&reach, position.map_or(Binding::Own, Binding::SameAs))
        };
        let span = (!self.span.is_identity()).then(|| self.span.arg(len));
        StoredLaunch::new(
            self.views.iter().map(plane).collect(),
            span.into(),
            self.parts,
        )
    }
}

impl Source for Memory<'_> {
    type Reader<O: 'static> = Device<O>;

    fn views(&self) -> &[View] {
        &self.views
    }

    fn in_pairs(&self, len: usize) -> Option<Self> {
        self.paired(len)
    }

    fn reader<O: 'static>(self, reach: &[usize], bound: &[View]) -> RuntimeArg<Device<O>> {
        self.arg(reach, bound)
    }
}

impl Sink for Memory<'_> {
    type Writer<O: 'static> = Device<O>;

    fn views(&self) -> &[View] {
        &self.views
    }

    fn in_pairs(&self, len: usize) -> Option<Self> {
        self.paired(len)
    }

    fn writer<O: 'static>(self, reach: &[usize], bound: &[View]) -> RuntimeArg<Device<O>> {
        self.arg(reach, bound)
    }
}

impl Source for Weighted<'_> {
    type Reader<O: 'static> = io::Weighted<Device<O>, Device<[O; 1]>>;

    fn views(&self) -> &[View] {
        &self.samples.views
    }

    fn in_pairs(&self, len: usize) -> Option<Self> {
        Some(Self {
            samples: self.samples.paired(len)?,
            weights: self.weights.paired(len)?,
        })
    }

    fn reader<O: 'static>(self, reach: &[usize], bound: &[View]) -> RuntimeArg<Self::Reader<O>> {
        let in_pairs = self.samples.parts == Parts::Vectors;
        io::WeightedLaunch::new(
            self.samples.reader(reach, bound),
            self.weights.reader(reach, &[]),
            in_pairs,
        )
    }
}

type GatedDevice<O> = io::Gated<Device<O>, Device<[O; 1]>>;

impl<'a> Gated<'a> {
    /// `span` of a real array, and of the gate that may follow it in `views`.
    pub fn of(views: &'a [View], span: Span) -> Self {
        let mut arrays = views.chunks(1).map(|view| Memory::of(view).with_span(span));
        Self {
            values: arrays.next().expect("an operand has an array"),
            gate: arrays.next(),
        }
    }

    fn arg<O: 'static>(self, reach: &[usize], bound: &[View]) -> RuntimeArg<GatedDevice<O>> {
        io::GatedLaunch::new(
            self.values.arg(reach, bound),
            self.gate.map(|gate| gate.arg(reach, &[])).into(),
        )
    }
}

impl Source for Gated<'_> {
    type Reader<O: 'static> = GatedDevice<O>;

    fn views(&self) -> &[View] {
        &self.values.views
    }

    fn reader<O: 'static>(self, reach: &[usize], bound: &[View]) -> RuntimeArg<GatedDevice<O>> {
        self.arg(reach, bound)
    }
}

impl Sink for Gated<'_> {
    type Writer<O: 'static> = GatedDevice<O>;

    fn views(&self) -> &[View] {
        &self.values.views
    }

    fn writer<O: 'static>(self, reach: &[usize], bound: &[View]) -> RuntimeArg<GatedDevice<O>> {
        self.arg(reach, bound)
    }
}

impl Sink for Sums<'_> {
    type Writer<O: 'static> = io::Sums<Device<O>>;

    fn views(&self) -> &[View] {
        &self.0.views
    }

    fn writer<O: 'static>(self, reach: &[usize], bound: &[View]) -> RuntimeArg<Self::Writer<O>> {
        io::SumsLaunch::new(self.0.writer(reach, bound))
    }
}
