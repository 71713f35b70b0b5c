//! Keeps Burn's fusion from giving wrong values on a GPU.
//!
//! A fused kernel of Burn 0.22 handles several neighbouring elements in each unit, and picks a
//! vector size for each operand separately. It reads or writes the wrong elements, or none, in six cases:
//!
//! | Case | What the guard does |
//! |---|---|
//! | An axis of length 1 has a small stride, as after `swap_dims`, and the buffer is reused in place | It gives the axis the stride that a new tensor would have |
//! | An operand's rows allow a narrower vector than the kernel's, as with frames from `unfold` | It gives the kernel a dense copy |
//! | A block reads a tensor both as it is and through `swap_dims` or `reshape` | It ends the block before the view |
//! | `unfold` or `reshape` leaves a stride that suits wider vectors than a larger stride does. Unfused kernels misread this too | It replaces the view by a dense copy |
//! | A result with an axis of length 1 shares a block with one that is empty there, and is never written | It runs that block unfused |
//! | A reduction whose result is dropped unread takes the vector size of its terms. Its kernel then misplaces or skips the other tensors that it writes | It ends the block before the drop |
//!
//! Our own results and gradients pass through such kernels, and so do the functions that we compose
//! from Burn's operations. So the guard wraps each of Burn's fusers, for the whole program.
//! `tests/burn_alone.rs` fails once Burn has mended one of these.

mod fuser;
mod handles;
mod stretches;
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

use self::fuser::{Guarded, GuardedFuser};
pub use self::{
    fuser::base,
    stretches::{Stretch, Unfused},
    strides::settle_unit_axes,
    views::{ReadyTail, Tail, Views},
};
use super::registry;

/// Replaces each of Burn's fusers with a guarded one. They are in Burn's order, which breaks ties.
pub fn guard_every_fuser() {
    guard(elementwise_fuser);
    guard::<MatmulOptimization>(|device| GuardedFuser::new(device, MatmulFuser::new));
    guard::<ReduceOptimization>(|device| {
        GuardedFuser::new(device, |device| {
            ReduceFuser::new(device, ReduceSettings::Always)
        })
        .reducing()
    });
    guard::<ReduceBroadcastedOptimization>(|device| {
        GuardedFuser::new(device, ReduceBroadcastedFuser::new).reducing()
    });
    guard::<NHWCRelayoutOptimization>(|device| GuardedFuser::new(device, NHWCRelayoutFuser::new));
}

/// Burn's element-wise fuser, with its guard.
pub type ElementwiseFuser = GuardedFuser<ElemwiseOptimization>;

pub fn elementwise_fuser(device: CubeDevice) -> ElementwiseFuser {
    GuardedFuser::new(device, ElementWiseFuser::new)
}

fn guard<O: FusedOperation>(new_fuser: fn(CubeDevice) -> GuardedFuser<O>) {
    registry::register::<Guarded<O>, _>(new_fuser);
}
