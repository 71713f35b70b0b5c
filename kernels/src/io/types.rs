//! Element types that are chosen at launch.

use std::marker::PhantomData;

use cubecl::prelude::*;

/// An argument that binds `E` and `N` to a type and a width, for the arguments that follow it.
///
/// With CubeCL's `#[define]` a kernel would have to name the types of all its buffers, and could
/// not be generic over how many there are.
#[derive(CubeType)]
pub struct Types<E: Numeric, N: Size> {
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
            marker: PhantomData,
        }
    }
}
