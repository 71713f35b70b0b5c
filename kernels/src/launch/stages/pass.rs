//! The one kernel of every algebra of stages, and the launching of its passes.

use std::{slice, sync::Arc};

use cubecl::prelude::*;

use crate::{
    Error,
    algebra::{Stages, StagesExpand},
    io::{Reals, RealsLaunch, Types},
    launch::{
        grid::Grid,
        memory::Operand,
        rows::Rows,
        step::{Queue, Scratch, Step, StepExpand},
        view::{Binding, View},
    },
    plan::{Pass, Plan, Request, Spectrum},
    tile::{self, Batch, Blocks, End, Staging},
};

/// The type of the arithmetic, and how many adjacent numbers make a value.
pub type Number = DynamicScalar<Pass>;
pub type Lanes = DynamicSize<Pass>;
pub type Value = Vector<Number, Lanes>;
/// A kernel's array number `N`.
pub type Array<const N: usize> =
    Reals<DynamicScalar<Operand<N>>, DynamicScalar<[Operand<N>; 1]>, Lanes>;

/// The host's side of [`Reals`].
#[derive(Clone, Copy)]
pub struct Endpoint<'a> {
    pub view: &'a View,
    pub diagonal: Option<&'a View>,
    pub scale: Option<f64>,
}

/// Launches the passes of one plan.
pub struct Passes<'a> {
    pub client: &'a Client,
    pub rows: &'a Rows,
    pub plan: &'a Plan,
    /// The type of the arithmetic.
    pub number: ElemType,
    /// Whether the stages run from the lowest bit up.
    pub ascending: bool,
}

/// For `lens` values like those of `input`, in stages that may run in any order.
pub fn request(lens: Vec<usize>, rows: &Rows, input: &View, number: ElemType) -> Request {
    Request {
        lens,
        spectrum: Spectrum::InPlaceCommuting,
        value_bytes: number.size() * input.width,
        element_bytes: input.element.size() * input.width,
        signal_neighbours: rows.input_neighbours,
        spectrum_neighbours: rows.output_neighbours,
        whole_axes: true,
        may_chain: true,
        ..Request::default()
    }
}

impl<'a> Endpoint<'a> {
    pub fn plain(view: &'a View) -> Self {
        Self {
            view,
            diagonal: None,
            scale: None,
        }
    }

    /// `first` are the kernel's first buffers, which it may be among.
    pub fn arg<const N: usize>(
        self,
        pass: &Pass,
        number: ElemType,
        first: &[View],
    ) -> RuntimeArg<Array<N>> {
        let reach = [&[pass.signal.extent], &pass.lens[1..]].concat();
        let position = first.iter().position(|first| first.binds_like(self.view));
        RealsLaunch::new(
            self.view
                .plane(&reach, position.map_or(Binding::Own, Binding::SameAs)),
            self.diagonal
                .map(|view| view.plane(&reach, Binding::Own))
                .into(),
            self.scale
                .map(|scale| InputScalar::new(scale, number))
                .into(),
        )
    }
}

impl Passes<'_> {
    /// The plan's passes, as they run.
    pub fn in_order(&self) -> Vec<&Arc<Pass>> {
        let mut passes: Vec<_> = self.plan.passes.iter().collect();
        if self.ascending {
            passes.reverse();
        }
        passes
    }

    pub fn run<A: Stages<Number, Lanes>>(
        &self,
        input: Endpoint,
        output: Endpoint,
        algebra: impl Fn() -> A::RuntimeArg,
    ) -> Result<(), Error> {
        let grid = Grid::new(self.client, self.rows, self.plan, [input.view, output.view])?;
        let passes = self.in_order();
        let scratch = Scratch {
            rows: self.rows,
            plan: self.plan,
            value: (self.number, input.view.width),
            steps: passes.len(),
        };
        let ends = [input.view, output.view].map(slice::from_ref);
        // Partial results wait in the output, unless its type would round them.
        let (between, chain) = if passes.len() > 1 && output.view.element != self.number {
            scratch.place(self.client, self.client.empty(scratch.bytes()), ends)
        } else {
            (
                output.view.clone(),
                scratch.chain_through(self.client, ends[1], ends),
            )
        };
        let (between, queue) = (
            Endpoint::plain(&between),
            chain.as_ref().map_or(Queue::Direct, Queue::Chain),
        );
        for (index, pass) in passes.iter().enumerate() {
            let source = if index == 0 { input } else { between };
            let sink = if index + 1 == passes.len() {
                output
            } else {
                between
            };
            self.push::<A>(queue, grid, (pass, index == 0), [source, sink], algebra());
        }
        if let Some(chain) = chain {
            chain.launch();
        }
        Ok(())
    }

    pub fn push<A: Stages<Number, Lanes>>(
        &self,
        queue: Queue<A>,
        grid: Grid,
        (pass, is_first): (&Arc<Pass>, bool),
        [source, sink]: [Endpoint; 2],
        algebra: A::RuntimeArg,
    ) {
        let step = StagesPassLaunch::new(
            (self.number, source.view.width),
            source.arg::<0>(pass, self.number, queue.first(&[])),
            algebra,
            is_first,
            self.ascending,
        );
        let sink = sink.arg::<1>(pass, self.number, queue.first(slice::from_ref(source.view)));
        // SAFETY: each view lies inside its buffer, a plane guards the positions of a pass against
        // its view's length, and the algebra's table was made for this plan.
        unsafe { queue.push::<StagesPass<A>, Array<1>>(grid, pass, step, sink) }
    }
}

/// Where a pass reads, and where it writes.
pub fn ends(pass: &Pass, ascending: bool) -> [End<'_>; 2] {
    match ascending {
        true => [End::spectrum(pass), End::signal(pass)],
        false => [End::signal(pass), End::spectrum(pass)],
    }
}

#[derive(CubeType, CubeLaunch)]
struct StagesPass<A: Stages<Number, Lanes>> {
    _types: Types<Number, Lanes>,
    input: Array<0>,
    algebra: A,
    #[cube(comptime)]
    is_first: bool,
    #[cube(comptime)]
    ascending: bool,
}

#[cube]
impl<A: Stages<Number, Lanes>> Step<A, Array<1>> for StagesPass<A> {
    fn compute(
        &self,
        staging: &mut Staging<A>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) -> Blocks<Value> {
        let pass = comptime![&*pass];
        let end = comptime![ends(pass, self.ascending)[0]];
        let loaded = tile::load::<Value, Array<0>>(&self.input, batch, end);
        let values = if comptime![self.is_first] {
            entered::<A>(&self.algebra, &loaded)
        } else {
            loaded
        };
        if comptime![self.ascending] {
            tile::backward::<A>(
                &self.algebra,
                staging,
                values,
                batch,
                pass,
                pass.tile.last(),
            )
        } else {
            tile::forward::<A>(
                &self.algebra,
                staging,
                values,
                batch,
                pass,
                pass.tile.last(),
            )
        }
    }

    fn store(
        &self,
        output: &mut Array<1>,
        results: &Blocks<Value>,
        _staging: &Staging<A>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) {
        let end = comptime![ends(&pass, self.ascending)[1]];
        tile::store::<Value, Array<1>>(output, results, batch, end);
    }
}

#[cube]
fn entered<A: Stages<Number, Lanes>>(algebra: &A, loaded: &Blocks<Value>) -> Blocks<Value> {
    let mut blocks = Sequence::new();
    #[unroll]
    for turn in 0..loaded.len() {
        let mut block = Sequence::new();
        #[unroll]
        for slot in 0..loaded.index(turn).len() {
            block.push(algebra.enter(loaded[turn][slot]));
        }
        blocks.push(block);
    }
    blocks
}
