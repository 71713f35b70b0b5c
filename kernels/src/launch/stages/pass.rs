//! The one kernel of every algebra of stages, and the launching of its passes.

use std::sync::Arc;

use cubecl::prelude::*;

use crate::{
    Error,
    algebra::{Stages, StagesExpand},
    io::{Reals, RealsLaunch, Types},
    launch::{
        grid::Grid,
        memory::Operand,
        rows::Rows,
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

    /// `first` is the kernel's first buffer, which a pass that runs in place writes.
    pub fn arg<const N: usize>(
        self,
        pass: &Pass,
        number: ElemType,
        first: Option<&View>,
    ) -> RuntimeArg<Array<N>> {
        let reach = [&[pass.signal.extent], &pass.lens[1..]].concat();
        let in_place = first.is_some_and(|first| first.binds_like(self.view));
        RealsLaunch::new(
            self.view.plane(&reach, Binding::same_if(in_place, 0)),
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
        // Partial results wait in the output, unless its type would round them.
        let scratch = (passes.len() > 1 && output.view.element != self.number).then(|| {
            let len = self.plan.scratch_len();
            self.rows
                .scratch(self.client, len, self.number, input.view.width)
        });
        let between = Endpoint::plain(scratch.as_ref().unwrap_or(output.view));
        for (index, pass) in passes.iter().enumerate() {
            let source = if index == 0 { input } else { between };
            let sink = if index + 1 == passes.len() {
                output
            } else {
                between
            };
            self.launch::<A>(grid, pass, index == 0, [source, sink], algebra());
        }
        Ok(())
    }

    pub fn launch<A: Stages<Number, Lanes>>(
        &self,
        grid: Grid,
        pass: &Arc<Pass>,
        is_first: bool,
        [source, sink]: [Endpoint; 2],
        algebra: A::RuntimeArg,
    ) {
        // SAFETY: each view lies inside its buffer, a plane guards the positions of a pass against
        // its view's length, and the algebra's table was made for this plan.
        unsafe {
            stages_pass::launch_unchecked::<A>(
                self.client,
                grid.cube_count(pass),
                grid.cube_dim(pass),
                grid.address_type,
                (self.number, source.view.width),
                source.arg::<0>(pass, self.number, None),
                sink.arg::<1>(pass, self.number, Some(source.view)),
                algebra,
                grid.batch(pass),
                pass.clone(),
                is_first,
                self.ascending,
            );
        }
    }
}

/// Where a pass reads, and where it writes.
pub fn ends(pass: &Pass, ascending: bool) -> [End<'_>; 2] {
    match ascending {
        true => [End::spectrum(pass), End::signal(pass)],
        false => [End::signal(pass), End::spectrum(pass)],
    }
}

#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]
fn stages_pass<A: Stages<Number, Lanes>>(
    _types: &Types<Number, Lanes>,
    input: &Array<0>,
    output: &mut Array<1>,
    algebra: &A,
    batch: &Batch,
    #[comptime] pass: Arc<Pass>,
    #[comptime] is_first: bool,
    #[comptime] ascending: bool,
) {
    let pass = comptime![&*pass];
    let ends = comptime![ends(pass, ascending)];
    let mut staging = Staging::<A>::new(&pass.tile);
    let loaded = tile::load::<Value, Array<0>>(input, batch, comptime![ends[0]]);
    let values = if is_first {
        entered::<A>(algebra, &loaded)
    } else {
        loaded
    };
    let results = if ascending {
        tile::backward::<A>(algebra, &mut staging, values, batch, pass, pass.tile.last())
    } else {
        tile::forward::<A>(algebra, &mut staging, values, batch, pass, pass.tile.last())
    };
    tile::store::<Value, Array<1>>(output, &results, batch, comptime![ends[1]]);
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
