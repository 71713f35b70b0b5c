//! The device side of a [`Tile`](butterfly_plan::tile::Tile): loads, rounds, exchanges and stores.
//!
//! Nothing here knows an algebra, and no algebra knows where its values sit.

mod exchange;
mod index;
mod registers;
mod rounds;
mod site;
mod transfer;

pub use exchange::{Staging, StagingExpand};
pub use index::{evaluate, has_block};
pub use registers::{Blocks, Value, extend, push_parts, with_first};
pub use rounds::{Algebra, AlgebraExpand, backward, entries, forward};
pub use site::{Batch, BatchLaunch, Place, Site};
pub use transfer::{End, Load, LoadExpand, Store, StoreExpand, load, store};
