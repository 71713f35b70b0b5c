//! Runs Burn's element-wise operations inside the kernels of the transforms beside them.
//!
//! The [`Fuser`] takes a stretch of Burn's queue that holds only such operations, views and large
//! calls of ours. Burn caches that [`Block`] by a description with no sizes and no scalars. So a block
//! keeps only the graph, and each run reads the calls, shapes and strides anew.

mod block;
mod by_burn;
mod call;
mod followers;
mod formula;
mod graph;
pub mod listing;
mod place;
mod run;
mod search;
mod step;

pub use block::Block;
pub use search::Fuser;
