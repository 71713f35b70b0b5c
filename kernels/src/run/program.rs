//! A kernel made of steps of any types.
//!
//! `#[cube(launch)]` would need a function for every sequence of steps, and other names for the
//! element types of each. Here a step's arguments and its body are expanded before the next one's.

use std::{
    any::{Any, TypeId, type_name},
    cell::RefCell,
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    rc::Rc,
    sync::Arc,
};

use butterfly_plan::recipe::{self, Chain, Steps};
use butterfly_plan::tile::Pass;
use cubecl::{
    ir::{DeviceProperties, TargetProperties, settings::ExecutionMode},
    prelude::*,
};
use cubecl_common::device::ServiceId;

use super::{Binder, binder::batch_arg};
use crate::steps::tickets::{
    ShareLaunch, TicketExpand, Tickets, TicketsExpand, TicketsLaunch, take_turn,
};
use crate::steps::{SharedBuffer, Step, run_alone};
use crate::tile::{Algebra, Batch, Staging, StagingExpand};

type Register<A> = dyn FnOnce(&mut KernelLauncher) -> Box<dyn Body<A>>;

/// The arguments of a step that is yet to be launched.
pub struct Arguments<A: Algebra>(Box<Register<A>>);

impl<A: Algebra + 'static> Arguments<A> {
    /// Those of `planned`, which computes as `step` and stores to `sink`.
    pub fn new<S: Step<A, O>, O: LaunchArg, W>(
        planned: &recipe::Step<W>,
        step: S::RuntimeArg,
        sink: O::RuntimeArg,
    ) -> Self {
        let (pass, batch) = (
            planned.pass.clone(),
            batch_arg(&planned.pass, &planned.rows),
        );
        let register = move |launcher: &mut KernelLauncher| -> Box<dyn Body<A>> {
            launcher.declare_io(BufferIOAttr::ReadOnly);
            let step = S::register(step, launcher);
            let batch = Batch::register(batch, launcher);
            launcher.declare_io(BufferIOAttr::ReadWrite);
            let sink = O::register(sink, launcher);
            Box::new(Typed::<S, O> {
                parts: (step, batch, sink, pass),
                types: PhantomData,
            })
        };
        Self(Box::new(register))
    }
}

/// What the steps of a kernel share while it is built.
struct Context<A: Algebra> {
    /// The values in shared memory.
    staging_len: usize,
    /// Declared by the first step, whose arguments bind the type of its words.
    staging: Option<StagingExpand<A>>,
    chain: Option<(TicketsExpand, TicketExpand)>,
}

/// The compile-time part of a step.
trait Body<A: Algebra>: Any + Send + Sync {
    fn expand(&self, builder: &mut KernelBuilder, context: &mut Context<A>, index: usize);
    fn name(&self) -> &'static str;
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, state: &mut dyn Hasher);
}

struct Typed<S: LaunchArg, O: LaunchArg> {
    parts: (
        S::CompilationArg,
        <Batch as LaunchArg>::CompilationArg,
        O::CompilationArg,
        Arc<Pass>,
    ),
    types: PhantomData<fn(S, O)>,
}

impl<A: Algebra, O: LaunchArg, S: Step<A, O>> Body<A> for Typed<S, O> {
    fn expand(&self, builder: &mut KernelBuilder, context: &mut Context<A>, index: usize) {
        let (step, batch, sink, pass) = &self.parts;
        let step = S::expand(step, builder);
        let batch = Batch::expand(batch, builder);
        let mut sink = O::expand(sink, builder);
        let (scope, pass) = (&builder.scope, pass.clone());
        let declare = || Staging::<A>::__expand_with_len(scope, context.staging_len);
        let staging = context.staging.get_or_insert_with(declare);
        match &context.chain {
            None => run_alone::expand::<A, O, S>(scope, &step, &mut sink, staging, &batch, pass),
            Some((tickets, ticket)) => take_turn::expand::<A, O, S>(
                scope, &step, &mut sink, staging, &batch, tickets, ticket, index, pass,
            ),
        }
    }

    /// That of the step's type, with no path and no parameters.
    fn name(&self) -> &'static str {
        let path = type_name::<S>().split('<').next().unwrap_or_default();
        path.rsplit(':').next().unwrap_or_default()
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other
            .downcast_ref::<Self>()
            .is_some_and(|other| self.parts == other.parts)
    }

    fn feed(&self, mut state: &mut dyn Hasher) {
        (TypeId::of::<Self>(), &self.parts).hash(&mut state);
    }
}

/// What tells one kernel from another.
struct Program<A: Algebra> {
    shared: Vec<<SharedBuffer as LaunchArg>::CompilationArg>,
    tickets: Option<<Tickets as LaunchArg>::CompilationArg>,
    bodies: Vec<Box<dyn Body<A>>>,
    staging_len: usize,
}

/// Launches one step, or a chain, with the `arguments` of each.
///
/// # Safety
///
/// As for [`launch`](super::launches::launch).
pub unsafe fn launch_steps<A: Algebra + 'static, W>(
    binder: &Binder,
    Steps { steps, chain }: &Steps<W>,
    arguments: impl FnMut(&recipe::Step<W>) -> Arguments<A>,
) {
    // A panic between the first argument and the launch would leave some for the thread's next one.
    let arguments = Vec::from_iter(steps.iter().map(arguments));
    let (client, units) = (binder.client, binder.cube_dim().into());
    let settings = KernelSettings::new(units, ExecutionMode::Unchecked, binder.address_type);
    let mut launcher = KernelLauncher::new(settings.clone());
    launcher.with_scope(|scope| scope.state_mut().device_properties = Some(properties(client)));
    // A step that writes one of these says so when it names it.
    launcher.declare_io(BufferIOAttr::ReadOnly);
    let shared = binder.shared_buffers();
    let shared = shared
        .map(|buffer| SharedBuffer::register(buffer, &mut launcher))
        .collect();
    launcher.declare_io(BufferIOAttr::ReadWrite);
    let tickets = chain
        .as_ref()
        .map(|chain| tickets_arg(binder, chain, steps));
    let program = Program {
        staging_len: steps
            .iter()
            .map(|step| step.pass.tile.shared_len())
            .fold(1, usize::max),
        shared,
        tickets: tickets.map(|tickets| Tickets::register(tickets, &mut launcher)),
        bodies: arguments
            .into_iter()
            .map(|step| step.0(&mut launcher))
            .collect(),
    };
    let kernel = Kernel {
        program: Arc::new(program),
        settings,
        device: client.properties_shared(),
        target: client.target_properties_shared(),
    };
    launcher.launch(binder.cube_count(), kernel, client);
}

fn tickets_arg<W>(binder: &Binder, chain: &Chain, steps: &[recipe::Step<W>]) -> TicketsLaunch {
    let (schedule, mut period) = (chain.schedule, 0);
    let share = |step| {
        let (lines, cubes) = chain.share(step);
        period += cubes;
        ShareLaunch::new((period - cubes) as u32, cubes as u32, lines as u32)
    };
    let shares = steps.iter().map(share).collect();
    TicketsLaunch::new(
        binder.buffer(chain.counters_binding()),
        period as u32,
        schedule.groups as u32,
        schedule.lag as u32,
        schedule.ring as u32,
        shares,
        chain.has_ring,
    )
}

impl<A: Algebra + 'static> Program<A> {
    fn name(&self) -> String {
        Vec::from_iter(self.bodies.iter().map(|body| body.name())).join("_")
    }
}

/// The device's properties as a scope holds them. A new copy would take an eighth of a small call.
fn properties(client: &Client) -> Rc<DeviceProperties> {
    thread_local! {
        static LAST: RefCell<Option<(ServiceId, Rc<DeviceProperties>)>> = const { RefCell::new(None) };
    }
    LAST.with_borrow_mut(|last| {
        last.take_if(|(device, _)| *device != client.service_id());
        let copy = || (client.service_id(), Rc::new(client.properties().clone()));
        last.get_or_insert_with(copy).1.clone()
    })
}

impl<A: Algebra + 'static> PartialEq for Program<A> {
    fn eq(&self, other: &Self) -> bool {
        let mut pairs = self.bodies.iter().zip(&other.bodies);
        self.shared == other.shared
            && self.tickets == other.tickets
            && self.staging_len == other.staging_len
            && pairs.all(|(own, other)| own.equals(other.as_ref()))
    }
}

impl<A: Algebra + 'static> Eq for Program<A> {}

impl<A: Algebra + 'static> Hash for Program<A> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.shared, &self.tickets, self.staging_len).hash(state);
        self.bodies.iter().for_each(|body| body.feed(state));
    }
}

impl<A: Algebra + 'static> fmt::Debug for Program<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}

struct Kernel<A: Algebra> {
    program: Arc<Program<A>>,
    settings: KernelSettings,
    device: Arc<DeviceProperties>,
    target: Arc<TargetProperties>,
}

impl<A: Algebra + 'static> KernelMetadata for Kernel<A> {
    fn id(&self) -> KernelId {
        KernelId::new::<Self>()
            .address_type(self.settings.address_type)
            .cube_dim(self.settings.cube_dim)
            .mode(self.settings.execution_mode)
            .info(self.program.clone())
    }

    fn address_type(&self) -> ElemType {
        self.settings.address_type.unsigned_type()
    }
}

impl<A: Algebra + 'static> CubeKernel for Kernel<A> {
    fn define(&self) -> KernelDefinition {
        let name = self.id().entrypoint_name(&self.program.name());
        let mut builder = KernelBuilder::new(self.settings.clone().kernel_name(name));
        builder.runtime_properties(self.target.as_ref().clone());
        builder.device_properties(&self.device);
        for buffer in &self.program.shared {
            SharedBuffer::expand(buffer, &mut builder);
        }
        let chain = self.program.tickets.as_ref().map(|tickets| {
            let tickets = Tickets::expand(tickets, &mut builder);
            let ticket = tickets.__expand_draw_method(&builder.scope);
            (tickets, ticket)
        });
        let mut context = Context {
            staging_len: self.program.staging_len,
            staging: None,
            chain,
        };
        for (index, body) in self.program.bodies.iter().enumerate() {
            body.expand(&mut builder, &mut context, index);
        }
        builder.build()
    }
}
