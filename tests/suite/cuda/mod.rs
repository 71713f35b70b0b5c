//! What only CUDA has: graphs, and several passes in one launch.

mod chains;
mod graphs;
