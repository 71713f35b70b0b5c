//! Arguments that hold no data, and describe the buffers that follow them.

use std::marker::PhantomData;

use cubecl::prelude::*;

/// An argument that binds `E` and `N` to a type and a width, for the arguments that follow it.
///
/// With CubeCL's `#[define]` a kernel would have to name the types of all its buffers, and could
/// not be generic over how many there are.
#[derive(CubeType)]
pub struct Types<E: Numeric, N: Size> {
    #[cube(comptime)]
    pub bound: (ElemType, usize),
    #[cube(comptime)]
    #[allow(dead_code, reason = "it only carries the parameters")]
    marker: PhantomData<(E, N)>,
}

impl<E: Numeric, N: Size> Types<E, N> {
    fn bind(scope: &Scope, (element, width): (ElemType, usize)) {
        scope.register_type::<E>(element);
        scope.register_size::<N>(width);
    }
}

#[cube]
impl<E: Numeric, N: Size> Types<E, N> {
    /// Binds `E` and `N` again, where several arguments go by the same names.
    pub fn restore(&self) {
        rebind::<E, N>(comptime![self.bound]);
    }
}

/// Binds `E` and `N` for the code that follows.
#[cube]
#[allow(
    unused_variables,
    clippy::extra_unused_type_parameters,
    reason = "only the expansion uses them"
)]
pub fn rebind<E: Numeric, N: Size>(#[comptime] types: (ElemType, usize)) {
    intrinsic!(|scope| Types::<E, N>::bind(scope, types))
}

impl<E: Numeric, N: Size> LaunchArg for Types<E, N> {
    type RuntimeArg = (ElemType, usize);
    type CompilationArg = (ElemType, usize);

    fn register(types: Self::RuntimeArg, launcher: &mut KernelLauncher) -> Self::CompilationArg {
        launcher.with_scope(|scope| Self::bind(scope, types));
        types
    }

    fn expand(types: &Self::CompilationArg, builder: &mut KernelBuilder) -> TypesExpand<E, N> {
        Self::bind(&builder.scope, *types);
        TypesExpand {
            bound: *types,
            marker: PhantomData,
        }
    }
}

/// An argument that declares the buffers after it read-only, though they are part of an output.
///
/// A kernel that fails to compile leaves its error on every buffer that it was declared to write.
/// On a cached table, that would fail every later launch too.
#[derive(CubeType)]
pub struct ReadOnly {}

impl LaunchArg for ReadOnly {
    type RuntimeArg = ();
    type CompilationArg = ();

    fn register((): (), launcher: &mut KernelLauncher) {
        launcher.declare_io(BufferIOAttr::ReadOnly);
    }

    fn expand((): &(), _: &mut KernelBuilder) -> ReadOnlyExpand {
        ReadOnlyExpand {}
    }
}
