//! Burn's list of fusers, which a program has only if fusion is on.

use std::marker::PhantomData;

use burn_cubecl::CubeDevice;
use burn_cubecl_fusion::optim::{CubeOptimization, FusedOperation};
use burn_fusion::OperationFuser;

use super::{fuser, fusion_guard};

// The list closes at the first tensor operation, which may come before any call of ours.
ctor::declarative::ctor! {
    // SAFETY: this only allocates and takes an uncontended lock, which is sound before `main`.
    #[ctor(unsafe)]
    fn register_fusers() {
        fusion_guard::guard_every_fuser();
        register::<fuser::Block, _>(fuser::Fuser::new);
    }
}

/// Adds the fuser whose blocks are an `O`, in place of any other of the same name.
///
/// Whether fusion is on is a feature of Burn, which `cfg` cannot see. But `burn_cubecl::fusion`
/// exists only with it, and the inner import then hides the outer one.
#[allow(unused_imports, reason = "one of the two imports serves")]
pub fn register<O: FusedOperation, F: OperationFuser<CubeOptimization> + 'static>(
    new_fuser: fn(CubeDevice) -> F,
) {
    use without_fusion::*;
    {
        use burn_cubecl::*;

        struct Provider<O, F>(fn(CubeDevice) -> F, PhantomData<fn() -> O>);

        impl<O: FusedOperation, F: OperationFuser<CubeOptimization> + 'static>
            fusion::OptimizationProvider for Provider<O, F>
        {
            type Operation = O;

            fn fuser(&self, device: &CubeDevice) -> fusion::CubeFuser {
                fusion::CubeFuser::new(self.0(device.clone()))
            }
        }

        fusion::remove(O::NAME)
            .and_then(|()| fusion::register(Provider::<O, F>(new_fuser, PhantomData)))
            .expect("burn-butterfly must load before the first tensor operation on a GPU");
    }
}

/// Takes the place of Burn's registry in a program that has no fusion.
#[allow(dead_code, reason = "Burn's own registry hides it")]
mod without_fusion {
    pub mod fusion {
        use std::convert::Infallible;

        pub trait OptimizationProvider {
            type Operation;

            fn fuser(&self, device: &burn_cubecl::CubeDevice) -> CubeFuser;
        }

        pub struct CubeFuser;

        impl CubeFuser {
            pub fn new<F>(_: F) -> Self {
                Self
            }
        }

        pub fn register(_: impl OptimizationProvider) -> Result<(), Infallible> {
            Ok(())
        }

        pub fn remove(_: &str) -> Result<(), Infallible> {
            Ok(())
        }
    }
}
