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

use cubecl::{
    ir::{DeviceProperties, TargetProperties, settings::ExecutionMode},
    prelude::*,
};
use cubecl_common::device::ServiceId;

use super::{
    Step, StepExpand,
    tickets::{TicketExpand, Tickets, TicketsExpand, take_turn},
};
use crate::{
    io::Types,
    launch::{
        memory::Operand,
        view::{View, table_arg},
    },
    plan::Pass,
    tile::{Algebra, Batch, Staging, StagingExpand},
};

/// A buffer that a kernel binds before its steps, which then name it by its position.
#[derive(CubeType, CubeLaunch)]
struct SharedBuffer {
    _types: Types<DynamicScalar<Operand<0>>, DynamicSize<Operand<0>>>,
    _data: Box<[Vector<DynamicScalar<Operand<0>>, DynamicSize<Operand<0>>>]>,
}

type Register<A> = dyn FnOnce(&mut KernelLauncher) -> Box<dyn Body<A>>;

/// The arguments of a step that is yet to be launched.
pub struct Arguments<A: Algebra> {
    pub pass: Arc<Pass>,
    register: Box<Register<A>>,
}

impl<A: Algebra + 'static> Arguments<A> {
    pub fn new<S: Step<A, O>, O: LaunchArg>(
        step: S::RuntimeArg,
        sink: O::RuntimeArg,
        batch: RuntimeArg<Batch>,
        pass: Arc<Pass>,
    ) -> Self {
        let own_pass = pass.clone();
        let register = move |launcher: &mut KernelLauncher| -> Box<dyn Body<A>> {
            launcher.declare_io(BufferIOAttr::ReadOnly);
            let step = S::register(step, launcher);
            let batch = Batch::register(batch, launcher);
            launcher.declare_io(BufferIOAttr::ReadWrite);
            let sink = O::register(sink, launcher);
            Box::new(Typed::<S, O> {
                parts: (step, batch, sink, own_pass),
                types: PhantomData,
            })
        };
        Self {
            pass,
            register: Box::new(register),
        }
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
            None => run::expand::<A, O, S>(scope, &step, &mut sink, staging, &batch, pass),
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

#[cube]
fn run<A: Algebra, O: CubeType, S: Step<A, O>>(
    step: &S,
    sink: &mut O,
    staging: &mut Staging<A>,
    batch: &Batch,
    #[comptime] pass: Arc<Pass>,
) {
    let results = step.compute(staging, batch, pass.clone());
    step.store(sink, &results, &*staging, batch, pass);
}

/// What tells one kernel from another.
pub struct Program<A: Algebra> {
    shared: Vec<<SharedBuffer as LaunchArg>::CompilationArg>,
    tickets: Option<<Tickets as LaunchArg>::CompilationArg>,
    bodies: Vec<Box<dyn Body<A>>>,
    staging_len: usize,
}

impl<A: Algebra + 'static> Program<A> {
    /// Launches one step, or several with their `tickets`. All have the same number of units, and
    /// the kernel's first buffers are `shared`.
    ///
    /// # Safety
    ///
    /// No step leaves its buffers.
    pub unsafe fn launch(
        client: &Client,
        cubes: CubeCount,
        address_type: AddressType,
        steps: Vec<Arguments<A>>,
        shared: &[View],
        tickets: Option<RuntimeArg<Tickets>>,
    ) {
        let units = CubeDim::new_1d(steps[0].pass.tile.units as u32);
        let settings = KernelSettings::new(units.into(), ExecutionMode::Unchecked, address_type);
        let mut launcher = KernelLauncher::new(settings.clone());
        launcher.with_scope(|scope| scope.state_mut().device_properties = Some(properties(client)));
        let staging_lens = steps.iter().map(|step| step.pass.tile.shared_len());
        // A step that writes one of these says so when it names it.
        launcher.declare_io(BufferIOAttr::ReadOnly);
        let shared = Vec::from_iter(shared.iter().map(|view| {
            let data = table_arg(&view.handle, view.element, view.width);
            let buffer = SharedBufferLaunch::new((view.element, view.width), data);
            SharedBuffer::register(buffer, &mut launcher)
        }));
        launcher.declare_io(BufferIOAttr::ReadWrite);
        let program = Self {
            staging_len: staging_lens.max().unwrap_or(1),
            shared,
            tickets: tickets.map(|tickets| Tickets::register(tickets, &mut launcher)),
            bodies: Vec::from_iter(steps.into_iter().map(|step| (step.register)(&mut launcher))),
        };
        let kernel = Kernel {
            program: Arc::new(program),
            settings,
            device: client.properties_shared(),
            target: client.target_properties_shared(),
        };
        launcher.launch(cubes, kernel, client);
    }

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
