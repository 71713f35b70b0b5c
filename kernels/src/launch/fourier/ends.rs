//! The host's side of the two ends of a Fourier pass.

use cubecl::{prelude::*, server::Handle};

use crate::{
    io::{self, ChirpLaunch, Folding, GainLaunch, Samples, SignalLaunch, SpectrumLaunch},
    launch::{
        memory::{Memory, Sink, Source},
        view::{View, complex_table_arg},
    },
    plan::{Pass, Plan, Request},
};

/// The host's side of [`Gain`](crate::io::Gain).
#[derive(Clone, Copy)]
pub struct Gain {
    pub edge: f64,
    pub interior: f64,
    pub conjugate: bool,
}

/// The host's side of [`Chirp`](crate::io::Chirp).
#[derive(Clone, Copy)]
pub struct Chirp<'a> {
    pub table: &'a Handle,
    pub len: usize,
    pub gain: Gain,
    pub halved: bool,
    pub bound: usize,
}

/// The host's side of [`io::Signal`].
pub struct Signal<'a, M> {
    pub memory: M,
    pub samples: Samples,
    pub chirp: Option<Chirp<'a>>,
    /// The kernel's positions along the main axis stay below this, if not the pass's own extent.
    pub reach: Option<usize>,
}

/// The host's side of [`io::Spectrum`].
pub struct Spectrum<M> {
    pub memory: M,
    pub gain: Option<Gain>,
    pub folding: Option<Folding>,
}

impl Gain {
    pub fn uniform(scale: f64) -> Self {
        Self {
            edge: scale,
            interior: scale,
            conjugate: false,
        }
    }

    fn arg(gain: Option<Self>, compute: ElemType) -> GainLaunch {
        let Self {
            edge,
            interior,
            conjugate,
        } = gain.unwrap_or(Self::uniform(1.0));
        let scalar = |value: f64| InputScalar::new(value, compute);
        let sign = if conjugate { -1.0 } else { 1.0 };
        GainLaunch::new(scalar(edge), scalar(interior), scalar(sign), gain.is_none())
    }
}

impl<'a> Signal<'a, Memory<'a>> {
    pub fn scratch(views: &'a [View]) -> Self {
        Self::plain(Memory::of(views))
    }
}

impl<M> Signal<'_, M> {
    pub fn plain(memory: M) -> Self {
        Self {
            memory,
            samples: Samples::Single,
            chirp: None,
            reach: None,
        }
    }

    /// The signal of `plan`, which was made for `request`.
    pub fn of(
        request: &Request,
        plan: &Plan,
        memory: M,
        in_pairs: fn(&M, usize) -> Option<M>,
    ) -> Self {
        if !request.packs_pairs() {
            return Self::plain(memory);
        }
        let len = request.lens[0];
        match plan
            .has_adjacent_pairs()
            .then(|| in_pairs(&memory, len))
            .flatten()
        {
            Some(pairs) => Self {
                reach: Some(len / 2),
                ..Self::plain(pairs)
            },
            None => Self {
                samples: Samples::Pairs,
                ..Self::plain(memory)
            },
        }
    }

    fn arg<F: Float, D: LaunchArg>(
        self,
        pass: &Pass,
        compute: ElemType,
        bound: &[View],
        bind: impl FnOnce(M, &[usize]) -> D::RuntimeArg,
    ) -> SignalLaunch<F, D> {
        let chirp = self.chirp.map(|chirp| {
            ChirpLaunch::new(
                (),
                complex_table_arg(chirp.table, compute, bound),
                chirp.len as u32,
                Gain::arg(Some(chirp.gain), compute),
                chirp.halved,
                chirp.bound,
            )
        });
        let reach = reach(self.reach.unwrap_or(pass.signal.extent), pass);
        SignalLaunch::new(bind(self.memory, &reach), chirp.into(), self.samples)
    }

    pub fn reader<F: Float, O: 'static>(
        self,
        pass: &Pass,
        compute: ElemType,
        bound: &[View],
    ) -> RuntimeArg<io::Signal<F, M::Reader<O>>>
    where
        M: Source,
    {
        self.arg(pass, compute, bound, |memory, reach| {
            memory.reader::<O>(reach, bound)
        })
    }

    pub fn writer<F: Float, O: 'static>(
        self,
        pass: &Pass,
        compute: ElemType,
        bound: &[View],
    ) -> RuntimeArg<io::Signal<F, M::Writer<O>>>
    where
        M: Sink,
    {
        self.arg(pass, compute, bound, |memory, reach| {
            memory.writer::<O>(reach, bound)
        })
    }
}

impl<'a> Spectrum<Memory<'a>> {
    pub fn scratch(views: &'a [View]) -> Self {
        Self::plain(Memory::of(views))
    }
}

impl<M> Spectrum<M> {
    pub fn plain(memory: M) -> Self {
        Self {
            memory,
            gain: None,
            folding: None,
        }
    }

    /// The spectrum of `plan`, which was made for `request`.
    pub fn of(request: &Request, plan: &Plan, memory: M, gain: Gain) -> Self {
        let folding = (request.real && !plan.has_adjacent_pairs()).then(|| Folding {
            lens: request.lens.clone(),
            period: plan.mirror_period,
        });
        Self {
            memory,
            gain: Some(gain),
            folding,
        }
    }

    pub fn reader<O: 'static>(
        self,
        pass: &Pass,
        compute: ElemType,
        bound: &[View],
    ) -> RuntimeArg<io::Spectrum<M::Reader<O>>>
    where
        M: Source,
    {
        let memory = self
            .memory
            .reader::<O>(&reach(pass.spectrum.extent, pass), bound);
        SpectrumLaunch::new(memory, Gain::arg(self.gain, compute), self.folding)
    }

    pub fn writer<O: 'static>(
        self,
        pass: &Pass,
        compute: ElemType,
        bound: &[View],
    ) -> RuntimeArg<io::Spectrum<M::Writer<O>>>
    where
        M: Sink,
    {
        let memory = self
            .memory
            .writer::<O>(&reach(pass.spectrum.extent, pass), bound);
        SpectrumLaunch::new(memory, Gain::arg(self.gain, compute), self.folding)
    }
}

/// How far a pass reaches along each axis.
fn reach(main: usize, pass: &Pass) -> Vec<usize> {
    [&[main], &pass.lens[1..]].concat()
}
