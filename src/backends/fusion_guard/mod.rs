//! Keeps Burn's fusion from giving wrong values on a GPU.
//!
//! A fused kernel of Burn 0.22 handles several neighbouring elements in each unit, and picks a
//! vector size for each operand separately. It reads and writes the wrong elements in four cases:
//!
//! | Case | What the guard does |
//! |---|---|
//! | An axis of length 1 has a small stride, as after `swap_dims`, and the buffer is reused in place | It gives the axis the stride that a new tensor would have |
//! | An operand's rows allow a narrower vector than the kernel's, as with frames from `unfold` | It gives the kernel a dense copy |
//! | A block reads a tensor both as it is and through `swap_dims` or `reshape` | It ends the block before the view |
//! | `unfold` or `reshape` leaves a stride that suits wider vectors than a larger stride does. Unfused kernels misread this too | It replaces the view by a dense copy |
//!
//! Our own results and gradients pass through such kernels, and so do the functions that we compose
//! from Burn's operations. So the guard wraps each of Burn's fusers, for the whole program.
//! `tests/burn_alone.rs` fails once Burn has mended a case.

mod fuser;
mod handles;
mod strides;
mod views;

use burn_cubecl::CubeDevice;
use burn_cubecl_fusion::optim::{
    FusedOperation,
    elemwise::{ElementWiseFuser, ElemwiseOptimization},
    matmul::{MatmulFuser, MatmulOptimization},
    nhwc_relayout::{NHWCRelayoutFuser, NHWCRelayoutOptimization},
    reduce::{ReduceFuser, ReduceOptimization, ReduceSettings},
    reduce_broadcasted::{ReduceBroadcastedFuser, ReduceBroadcastedOptimization},
};

use fuser::{Guarded, GuardedFuser};

// Burn's registry closes at the first tensor operation, which may come before any call of ours.
ctor::declarative::ctor! {
    // SAFETY: this only allocates and takes an uncontended lock, which is sound before `main`.
    #[ctor(unsafe)]
    fn guard_every_fuser() {
        // They are in Burn's order, which breaks ties between fusers.
        guard::<ElemwiseOptimization>(|device| GuardedFuser::new(ElementWiseFuser::new(device)));
        guard::<MatmulOptimization>(|device| GuardedFuser::new(MatmulFuser::new(device)));
        guard::<ReduceOptimization>(|device| {
            GuardedFuser::new(ReduceFuser::new(device, ReduceSettings::Always))
        });
        guard::<ReduceBroadcastedOptimization>(|device| {
            GuardedFuser::new(ReduceBroadcastedFuser::new(device))
        });
        guard::<NHWCRelayoutOptimization>(|device| {
            GuardedFuser::new(NHWCRelayoutFuser::new(device))
        });
    }
}

/// Replaces Burn's fuser of `O` with a guarded one of the same name.
///
/// Whether fusion is on is a feature of Burn, which `cfg` cannot see. But `burn_cubecl::fusion`
/// exists only with it, and the inner import then hides the outer one.
#[allow(unused_imports, reason = "one of the two imports serves")]
fn guard<O: FusedOperation>(new_fuser: fn(CubeDevice) -> GuardedFuser<O>) {
    use without_fusion::*;
    {
        use burn_cubecl::*;

        struct Provider<O>(fn(CubeDevice) -> GuardedFuser<O>);

        impl<O: FusedOperation> fusion::OptimizationProvider for Provider<O> {
            type Operation = Guarded<O>;

            fn fuser(&self, device: &CubeDevice) -> fusion::CubeFuser {
                fusion::CubeFuser::new(self.0(device.clone()))
            }
        }

        fusion::remove(O::NAME)
            .and_then(|()| fusion::register(Provider(new_fuser)))
            .expect("burn-butterfly must load before the first tensor operation on a GPU");
    }
}

/// Takes the place of Burn's registry in a program that has no fusion, and so nothing to guard.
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
